// Command serve runs the scripted model for tests and benchmarks that are not written in Go:
//
//	serve DIR [ENGINE...]
//
// It makes a throwaway home in DIR with those agents installed, prints {url, home, bin, env} as one line of JSON,
// and serves until its standard input closes. POST /script adds a JSON array of rules, POST /release/NAME ends a
// hold, and GET /requests lists what the agents sent.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"downbeat/engines/enginetest"
)

func main() {
	if err := serve(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func serve(args []string) error {
	if len(args) == 0 {
		return errors.New("usage: serve DIR [ENGINE...]")
	}
	model := enginetest.NewModel()
	defer model.Close()
	home, err := enginetest.NewHome(args[0], model.URL, args[1:]...)
	if err != nil {
		return err
	}
	env := map[string]string{}
	for _, pair := range home.Env {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	if err := json.NewEncoder(os.Stdout).Encode(map[string]any{"url": model.URL, "home": home.Dir, "bin": home.Bin, "env": env}); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}
