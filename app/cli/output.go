package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"unicode"

	"golang.org/x/term"

	"downbeat/backend/fault"
)

const maxStdin = 16 << 20

// print writes value with --json, and otherwise text.
func (s *session) print(value any, text string) error {
	if s.json {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	}
	if text == "" {
		return nil
	}
	_, err := fmt.Println(printable(strings.TrimRight(text, "\n")))
	return err
}

// say tells the person something beside the result.
func say(format string, args ...any) {
	fmt.Fprintln(os.Stderr, printable(fmt.Sprintf(format, args...)))
}

// printable keeps text from tickets and agents from acting on the terminal, or from hiding part of itself there.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069') {
			return '\uFFFD'
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// table lines up one row of cells for each item, or says none.
func table[T any](items []T, none string, cells func(T) []string) string {
	if len(items) == 0 {
		return none
	}
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, item := range items {
		fmt.Fprintln(w, strings.Join(cells(item), "\t"))
	}
	_ = w.Flush()
	return out.String()
}

func atTerminal() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

// orStdin reads standard input in place of "-".
func orStdin(text string) (string, error) {
	if text != "-" {
		return text, nil
	}
	data, err := io.ReadAll(io.LimitReader(os.Stdin, maxStdin+1))
	if len(data) > maxStdin {
		return "", fault.New(fault.Invalid, "standard input is over %d MB", maxStdin>>20)
	}
	return string(data), err
}
