//go:build !linux

package desktop

import "context"

// followColourScheme has nothing to add where the web view follows the system by itself.
func followColourScheme(context.Context, func(dark bool)) {}
