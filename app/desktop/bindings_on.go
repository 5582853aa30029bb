//go:build bindings

package desktop

// Wails generates the bindings by running the program, which must then leave the person's data alone.
const generatingBindings = true
