package desktop

import (
	"context"
	"slices"

	"github.com/wailsapp/wails/v2/pkg/runtime"
)

const minWidth, minHeight = 1000, 640

// place is where the window was, and how large when not maximised.
type place struct {
	X         int  `json:"x"`
	Y         int  `json:"y"`
	Width     int  `json:"width"`
	Height    int  `json:"height"`
	Maximised bool `json:"maximised"`
}

func (r remembered) place() place {
	if r.Place == nil {
		return place{X: -1, Y: -1, Width: 1440, Height: 860}
	}
	return *r.Place
}

// restorePosition leaves the window centred when its old place is not on this screen.
func restorePosition(ctx context.Context, old place) {
	if old.Maximised || old.X < 0 || old.Y < 0 {
		return
	}
	screens, _ := runtime.ScreenGetAll(ctx)
	if slices.ContainsFunc(screens, func(screen runtime.Screen) bool {
		return screen.IsCurrent && old.X+old.Width/2 < screen.Size.Width && old.Y+old.Height/2 < screen.Size.Height
	}) {
		runtime.WindowSetPosition(ctx, old.X, old.Y)
	}
}

func (m *memory) notePlace(ctx context.Context) {
	now := m.read().place()
	now.Maximised = runtime.WindowIsMaximised(ctx)
	if runtime.WindowIsNormal(ctx) {
		now.X, now.Y = runtime.WindowGetPosition(ctx)
		now.Width, now.Height = runtime.WindowGetSize(ctx)
	}
	m.change(func(state *remembered) { state.Place = &now })
}
