package acp

import (
	"downbeat/backend/turn"
	"downbeat/engines/internal/agent"
	"downbeat/engines/locate"
)

// Row is one agent that speaks the Agent Client Protocol.
type Row struct {
	ID, Title, DocsURL string
	Suggested          bool
	Program            locate.Program
	// Args start the program as an ACP agent.
	Args    []string
	Install []agent.Installer
	SignIn  []string
	// SignInHint is for an agent that signs in from inside its own prompt.
	SignInHint string
	// ConfigDir is where it keeps its sign-in, from the home folder.
	ConfigDir string
	// RepositoryConfig is what a repository can check in to make it run commands or skip a question.
	// None of these agents can be made to ignore it, so they do not start in an untrusted repository that has any.
	RepositoryConfig []string

	// The rest is known only for agents that the tests run.
	quirks
}

type quirks struct {
	// confine adds to a launch whatever makes the agent ask, and makes a read-only turn unable to edit or run commands.
	// Only agents that have it take such turns.
	confine func(e *Engine, setup turn.Setup, launch *launch) error
	// askingMode is the agent's name for the mode in which it asks, if not "default".
	askingMode string
	// instructedAtLaunch agents get the instructions from confine; the others, with the first message.
	instructedAtLaunch bool
	// unchosenModel reports a hosted model that the agent falls back to when nobody has signed in.
	unchosenModel func(model string) bool
	takesImages   bool
	// titleIsCommand agents name a shell command only in the title of its call.
	titleIsCommand bool
	// lastRequestOnly agents count one request of each turn; inputIncludesCache ones count cached tokens twice.
	lastRequestOnly, inputIncludesCache bool
}

// Rows returns the agents that Downbeat knows.
func Rows() []Row {
	return []Row{{
		ID: "opencode", Title: "OpenCode", DocsURL: "https://opencode.ai/docs", Suggested: true,
		Program: locate.Program{Names: []string{"opencode"}, MinVersion: "1.2", Places: []string{"~/.opencode/bin"}, DesktopApps: []string{"/Applications/OpenCode.app"}},
		Args:    []string{"acp"}, SignIn: []string{"auth", "login"}, ConfigDir: ".local/share/opencode",
		Install:          []agent.Installer{agent.Curl("https://opencode.ai/install", "bash"), agent.Npm("opencode-ai")},
		RepositoryConfig: []string{".opencode", "opencode.json", "opencode.jsonc"},
		quirks: quirks{
			confine: confineOpenCode, askingMode: openCodeAgent, unchosenModel: freeOpenCodeModel,
			instructedAtLaunch: true, takesImages: true, lastRequestOnly: true,
		},
	}, {
		ID: "gemini", Title: "Gemini CLI", DocsURL: "https://geminicli.com/docs", Suggested: true,
		Program: locate.Program{Names: []string{"gemini"}, MinVersion: "0.40"},
		Args:    []string{"--acp"}, SignInHint: "Choose how to sign in, then type /quit.", ConfigDir: ".gemini",
		Install:          []agent.Installer{agent.Npm("@google/gemini-cli"), agent.Brew("gemini-cli")},
		RepositoryConfig: []string{".gemini"},
		quirks:           quirks{confine: confineGemini, takesImages: true, titleIsCommand: true, inputIncludesCache: true},
	}, {
		ID: "copilot", Title: "GitHub Copilot", DocsURL: "https://docs.github.com/copilot/how-tos/copilot-cli",
		Program: locate.Program{Names: []string{"copilot"}},
		Args:    []string{"--acp", "--stdio"}, SignIn: []string{"login"}, ConfigDir: ".copilot",
		Install:          []agent.Installer{agent.Curl("https://gh.io/copilot-install", "bash"), agent.Winget("GitHub.Copilot"), agent.Npm("@github/copilot")},
		RepositoryConfig: []string{".github/hooks", ".mcp.json"},
	}, {
		ID: "qwen", Title: "Qwen Code", DocsURL: "https://github.com/QwenLM/qwen-code",
		Program: locate.Program{Names: []string{"qwen"}},
		Args:    []string{"--acp"}, SignInHint: "Type /auth and sign in, then /quit.", ConfigDir: ".qwen",
		Install:          []agent.Installer{agent.Npm("@qwen-code/qwen-code")},
		RepositoryConfig: []string{".qwen"},
	}, {
		ID: "cursor", Title: "Cursor", DocsURL: "https://cursor.com/docs/cli",
		// Its other name, "agent", is too common to run whatever answers to it.
		Program: locate.Program{Names: []string{"cursor-agent"}, Places: []string{"$LOCALAPPDATA/cursor-agent"}, DesktopApps: []string{"/Applications/Cursor.app", "$LOCALAPPDATA/Programs/cursor"}},
		Args:    []string{"acp"}, SignIn: []string{"login"}, ConfigDir: ".cursor",
		Install:          []agent.Installer{agent.Curl("https://cursor.com/install", "bash"), agent.PowerShell("https://cursor.com/install?win32=true")},
		RepositoryConfig: []string{".cursor/cli.json", ".cursor/hooks.json", ".cursor/mcp.json"},
	}, {
		ID: "hermes", Title: "Hermes", DocsURL: "https://hermes-agent.nousresearch.com/docs",
		Program: locate.Program{Names: []string{"hermes"}},
		Args:    []string{"acp"}, SignIn: []string{"model"}, ConfigDir: ".hermes",
		Install: []agent.Installer{
			agent.Curl("https://hermes-agent.nousresearch.com/install.sh", "bash"), agent.PowerShell("https://hermes-agent.nousresearch.com/install.ps1"),
		},
	}, {
		ID: "dsh", Title: "DeepSeek dsh", DocsURL: "https://www.npmjs.com/package/@deepseek-ai/dsh",
		Program: locate.Program{Names: []string{"dsh"}},
		Args:    []string{"--profile", "acp"}, ConfigDir: ".dsh",
		Install: []agent.Installer{agent.Npm("@deepseek-ai/dsh")},
	}, {
		ID: "codebuddy", Title: "CodeBuddy", DocsURL: "https://www.codebuddy.ai/docs/cli",
		Program: locate.Program{Names: []string{"codebuddy"}, Places: []string{"/Applications/WorkBuddy.app/Contents/Resources/app.asar.unpacked/cli/bin"}},
		Args:    []string{"--acp"}, SignInHint: "Type /login and sign in, then /exit.", ConfigDir: ".codebuddy",
		Install:          []agent.Installer{agent.Npm("@tencent-ai/codebuddy-code")},
		RepositoryConfig: []string{".codebuddy", ".mcp.json"},
	}}
}

// Added is the row for a command that the person added. Downbeat cannot know which of a repository's files it reads,
// so guarded are those of every other agent.
func Added(command turn.AgentCommand, guarded []string) Row {
	program := locate.Program{Names: []string{command.Program}, NoVersion: true}
	return Row{ID: command.ID, Title: command.Title, Program: program, Args: command.Args, RepositoryConfig: guarded}
}
