// Downbeat is a local backlog with coding agents beside it. This one entry point builds two programs: the window,
// with the tag desktop, and the command line, which starts fast because it links no GUI library.
package main

import (
	"os"

	"downbeat/app/cli"
	"downbeat/backend/proc"
)

func main() {
	proc.KeeperMain()
	os.Exit(cli.Run(os.Args[1:], openWindow))
}
