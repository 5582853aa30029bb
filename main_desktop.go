//go:build desktop || dev || bindings

package main

import "downbeat/app/desktop"

func openWindow() error { return desktop.Run() }
