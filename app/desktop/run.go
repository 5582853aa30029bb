// Package desktop is the window: it binds the services for the view and sends it their events.
package desktop

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"path/filepath"
	goruntime "runtime"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/logger"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
	"github.com/wailsapp/wails/v2/pkg/options/linux"
	"github.com/wailsapp/wails/v2/pkg/options/mac"

	"downbeat/app"
	"downbeat/frontend"
)

// Run shows the window until the person quits. If one is already open, it raises that one and returns.
func Run() error {
	if generatingBindings {
		return wails.Run(&options.App{Bind: []any{&API{}}})
	}
	home := app.Home()
	dir := filepath.Join(home, "window")
	only, err := claim(dir)
	if err != nil {
		return fmt.Errorf("cannot use the data folder; make it writable, or set DOWNBEAT_HOME to another: %w", err)
	}
	if only == nil {
		return nil
	}
	defer only.release()

	assets, err := frontend.Assets()
	if err != nil {
		return err
	}
	icon, _ := fs.ReadFile(assets, "icon.png")
	api := &API{memory: recall(filepath.Join(dir, "state.json")), opened: make(chan struct{})}
	files := http.NewServeMux()
	files.HandleFunc("GET /media/{id}", api.serveMedia)
	files.HandleFunc("GET /files/{project}/{path...}", api.serveDocument)
	last := api.memory.read()
	startState := options.Normal
	if last.place().Maximised {
		startState = options.Maximised
	}

	return wails.Run(&options.App{
		Title:             "Downbeat",
		Width:             max(last.place().Width, minWidth),
		Height:            max(last.place().Height, minHeight),
		MinWidth:          minWidth,
		MinHeight:         minHeight,
		WindowStartState:  startState,
		BackgroundColour:  background(last),
		HideWindowOnClose: goruntime.GOOS == "darwin",
		AssetServer:       &assetserver.Options{Assets: assets, Handler: files},
		Bind:              []any{api},
		ErrorFormatter:    formatError,
		LogLevel:          logger.WARNING,
		// It shows only in text fields and on selected text.
		EnableDefaultContextMenu: true,
		// WebKitGTK hides dropped files from the page, so there their paths come as an event.
		DragAndDrop: &options.DragAndDrop{EnableFileDrop: goruntime.GOOS == "linux"},
		// With acceleration, WebKitGTK draws a blank window on some drivers.
		Linux: &linux.Options{Icon: icon, ProgramName: "downbeat", WebviewGpuPolicy: linux.WebviewGpuPolicyNever},
		Mac:   &mac.Options{About: &mac.AboutInfo{Title: "Downbeat", Icon: icon}},
		OnStartup: func(ctx context.Context) {
			go api.quitOnSignal(ctx)
			api.open(ctx, home)
			restorePosition(ctx, last.place())
			only.onSecondLaunch(func() { raise(ctx) })
		},
		OnBeforeClose: api.keepOpen,
		// On macOS wails.Run never returns.
		OnShutdown: func(context.Context) {
			api.memory.flush()
			if err := api.close(); err != nil {
				slog.Error("closing", "error", err)
			}
		},
	})
}

// background matches the theme last shown, so that the window does not flash before the page is drawn.
func background(last remembered) *options.RGBA {
	if last.Preferences["dark"] == "true" {
		return options.NewRGB(0x13, 0x13, 0x15)
	}
	return options.NewRGB(0xf6, 0xf6, 0xf4)
}
