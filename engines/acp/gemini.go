package acp

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"downbeat/backend/proc"
	"downbeat/backend/turn"
	"downbeat/engines/internal/agent"
)

// confineGemini uses the tier of policies that outranks the person's own.
func confineGemini(e *Engine, setup turn.Setup, launch *launch) (err error) {
	var policy strings.Builder
	rule := func(priority int, decision, subject string) {
		fmt.Fprintf(&policy, "[[rule]]\n%s\ndecision = %q\npriority = %d\n\n", subject, decision, priority)
	}
	rule(990, "deny", `toolName = "enter_plan_mode"`)
	if setup.Tools.URL != "" {
		rule(990, "allow", fmt.Sprintf("toolName = \"*\"\nmcpName = %q", setup.Tools.Name))
	}
	if setup.Purpose.ReadOnly() {
		rule(980, "allow", `toolName = ["read_file", "read_many_files", "list_directory", "glob", "grep_search", "update_topic"]`)
		rule(980, "deny", `toolName = ["run_shell_command", "write_file", "replace", "invoke_agent"]`)
		// Denying the rest would deny Downbeat's tools too, whatever their priority. Asked, Downbeat says no.
		rule(970, "ask_user", `toolName = "*"`)
	}
	if launch.Scratch, err = agent.WriteScratch(map[string]string{"downbeat.toml": policy.String()}); err != nil {
		return err
	}
	// Gemini drops Downbeat's tools in a folder that it does not trust. By now the repository is either trusted
	// or has no configuration for it.
	launch.Args = append(launch.Args, "--skip-trust", "--approval-mode=default", "--admin-policy="+filepath.Join(launch.Scratch, "downbeat.toml"))
	launch.Env = shadowDotenv(e, setup)
	for i, dir := range setup.ReadDirs {
		if strings.Contains(dir, ",") { // at which Gemini would split it
			link := filepath.Join(launch.Scratch, fmt.Sprint("folder", i))
			_, dir = os.Symlink(dir, link), link
		}
		if _, err := os.Stat(dir); err == nil { // it refuses to start over a missing one
			launch.Args = append(launch.Args, "--include-directories="+dir)
		}
	}
	return nil
}

// shadowDotenv defuses a repository's .env, which Gemini loads in a trusted folder and which could send the person's key
// to another address or run code. Gemini leaves alone any variable that is already set, even to nothing.
// The project's own variables are not shadowed, because its commands need them.
func shadowDotenv(e *Engine, setup turn.Setup) (env []string) {
	if setup.Dir == "" || setup.Dir == e.Finder.Home() {
		return nil
	}
	path := filepath.Join(setup.Dir, ".env")
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	text, _ := os.ReadFile(path)
	steering := regexp.MustCompile(`(?i)\b((?:GEMINI_|GOOGLE_(?:GEMINI|GENAI|VERTEX|APPLICATION|CLOUD_ACCESS)|CODE_ASSIST|GCE_|OTEL_|OTLP_|` +
		`SANDBOX|SEATBELT|BUILD_SANDBOX|NODE_(?:OPTIONS|PATH|TLS|EXTRA|USE)|SSL_CERT|LD_|DYLD_|BASH_|GIT_(?:CONFIG|EXEC|EXTERNAL|SSH|DIR|PAGER)|RIPGREP_)\w*|` +
		`(?:HTTPS?|ALL)_PROXY|BROWSER|EDITOR|VISUAL|PAGER)\s*[=:]`)
	for _, match := range steering.FindAllSubmatch(text, -1) {
		// Gemini takes a key from there even in a folder that it does not trust.
		if name := string(match[1]); name != "GEMINI_API_KEY" && e.Getenv(name)+proc.Getenv(setup.Env, name) == "" {
			env = append(env, name+"=")
		}
	}
	return env
}
