package exchange

import "strings"

// fromJiraMarkup converts the parts of Jira's markup that Markdown would misread: code, headings and lists.
// A numbered list there begins with #, for one.
func fromJiraMarkup(text string) string {
	lines, inCode := strings.Split(withFences(text), "\n"), false
	for i, line := range lines {
		inCode = inCode != (line == "```")
		marker, rest, _ := strings.Cut(strings.TrimLeft(line, " "), " ")
		switch {
		case inCode:
			continue
		case len(marker) == 3 && marker[0] == 'h' && marker[1] >= '1' && marker[1] <= '6' && marker[2] == '.':
			line = strings.Repeat("#", int(marker[1]-'0')) + " " + rest
		case marker != "" && rest != "" && strings.Trim(marker, "#*") == "":
			bullet := "- "
			if strings.HasSuffix(marker, "#") {
				bullet = "1. "
			}
			line = strings.Repeat("   ", len(marker)-1) + bullet + rest
		}
		if strings.Contains(line, "{{") && strings.Contains(line, "}}") {
			line = strings.ReplaceAll(strings.ReplaceAll(line, "{{", "`"), "}}", "`")
		}
		lines[i] = line
	}
	return strings.Join(lines, "\n")
}

// withFences puts a fence, on a line of its own, in place of each {code}, {code:java} and {noformat}.
func withFences(text string) string {
	var out strings.Builder
	for i, piece := range strings.Split(text, "{") {
		tag, rest, closed := strings.Cut(piece, "}")
		switch name, _, _ := strings.Cut(tag, ":"); {
		case i == 0:
			out.WriteString(piece)
		case closed && (name == "code" || name == "noformat"):
			if out.Len() > 0 && !strings.HasSuffix(out.String(), "\n") {
				out.WriteString("\n")
			}
			out.WriteString("```\n" + strings.TrimPrefix(rest, "\n"))
		default:
			out.WriteString("{" + piece)
		}
	}
	return strings.TrimSpace(out.String())
}
