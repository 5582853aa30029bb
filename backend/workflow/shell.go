package workflow

import (
	"errors"
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func valueName(i int) string { return fmt.Sprint("DOWNBEAT_VALUE_", i+1) }

// scriptFor puts a reference to an environment variable where each value goes, quoted to suit its place.
// The values themselves never become part of the script.
func scriptFor(around []string) (string, error) {
	var draft strings.Builder
	starts := map[int]int{}
	for i, text := range around {
		if draft.WriteString(text); i < len(around)-1 {
			starts[draft.Len()] = i
			draft.WriteString("${" + valueName(i) + "}")
		}
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(draft.String()), "")
	if err != nil {
		return "", fmt.Errorf("the command is not valid shell: %w", err)
	}
	quotes := map[int]string{}
	var path []syntax.Node
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			path = path[:len(path)-1]
			return true
		}
		for start, i := range starts {
			if format := quoting(node, path, start); format != "" {
				quotes[i] = format
			}
		}
		path = append(path, node)
		return true
	})
	script := around[0]
	for i, text := range around[1:] {
		if quotes[i] == "" {
			return "", errors.New("a value cannot go there in a command (in arithmetic, a comment, a quoted here-document, or right after \\ or $). Put it in an argument")
		}
		script += fmt.Sprintf(quotes[i], "${"+valueName(i)+"}") + text
	}
	return script, nil
}

// quoting returns how to write the reference that starts at offset, if node is what holds it and that is safe.
func quoting(node syntax.Node, path []syntax.Node, offset int) (format string) {
	switch node := node.(type) {
	case *syntax.SglQuoted:
		if !node.Dollar && int(node.Pos().Offset()) < offset && offset < int(node.End().Offset()) {
			format = `'"%s"'`
		}
	case *syntax.ParamExp:
		if int(node.Pos().Offset()) != offset {
			return ""
		}
		format = `"%s"`
		_, quoted := path[len(path)-1].(*syntax.DblQuoted)
		if redirect, ok := path[len(path)-2].(*syntax.Redirect); quoted || ok && redirect.Hdoc == path[len(path)-1] {
			format = "%s"
		}
	}
	for _, outer := range path {
		switch outer.(type) {
		case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop, *syntax.TestClause, *syntax.ParamExp:
			// Shells evaluate what they find there.
			return ""
		}
	}
	return format
}
