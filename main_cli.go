//go:build !desktop && !dev && !bindings

package main

import "downbeat/app/cli"

func openWindow() error { return cli.StartDesktop() }
