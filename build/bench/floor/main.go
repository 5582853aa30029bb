//go:build desktop

// Floor is an empty Wails window that shows the page in the folder it is given: what any app on this stack must pay.
package main

import (
	"log"
	"os"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
)

func main() {
	if err := wails.Run(&options.App{Title: "Floor", Width: 1440, Height: 860, AssetServer: &assetserver.Options{Assets: os.DirFS(os.Args[1])}}); err != nil {
		log.Fatal(err)
	}
}
