package enginetest

// agent is what points one real program at the scripted model, with updates and telemetry off.
type agent struct {
	id, program string
	// installer is the address of its install script.
	installer string
	// env and files may use $URL and $KEY.
	env   string
	files map[string]string
}

func knownAgents() []agent {
	return []agent{{
		id: "claude-code", program: "claude", installer: "claude.ai/install.sh",
		// A subscription's token, because only then does Claude Code report when a usage limit lifts.
		env: `ANTHROPIC_BASE_URL=$URL CLAUDE_CODE_OAUTH_TOKEN=$KEY CLAUDE_CODE_MAX_RETRIES=2
			CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 DISABLE_AUTOUPDATER=1 DISABLE_TELEMETRY=1 DISABLE_ERROR_REPORTING=1`,
	}, {
		id: "codex", program: "codex", installer: "chatgpt.com/codex/install.sh",
		env: `SCRIPTED_API_KEY=$KEY`,
		files: map[string]string{".codex/config.toml": `model_provider = "scripted"
check_for_update_on_startup = false
cli_auth_credentials_store = "file"
chatgpt_base_url = "$URL/"
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, apps = false }

[model_providers.scripted]
name = "scripted"
base_url = "$URL/v1"
wire_api = "responses"
env_key = "SCRIPTED_API_KEY"
request_max_retries = 0
stream_max_retries = 2
`},
	}, {
		id: "pi", program: "pi", installer: "pi.dev/install.sh",
		env: `PI_OFFLINE=1`,
		files: map[string]string{
			".pi/agent/models.json": `{"providers": {"scripted": {"baseUrl": "$URL/v1", "api": "openai-completions", "apiKey": "$KEY", "models": [
				{"id": "first", "input": ["text", "image"], "cost": {"input": 1, "output": 2, "cacheRead": 0, "cacheWrite": 0}},
				{"id": "second"}]}}}`,
			".pi/agent/settings.json": `{"defaultProvider": "scripted", "defaultModel": "first", "cacheWarming": "off", "retry": {"baseDelayMs": 20}}`,
		},
	}, {
		id: "opencode", program: "opencode", installer: "opencode.ai/install",
		env: `OPENCODE_DISABLE_AUTOUPDATE=1 OPENCODE_DISABLE_MODELS_FETCH=1 OPENCODE_DISABLE_LSP_DOWNLOAD=1
			OPENCODE_DISABLE_DEFAULT_PLUGINS=1 OPENCODE_DISABLE_CLAUDE_CODE=1`,
		files: map[string]string{".config/opencode/opencode.json": `{
			"$schema": "https://opencode.ai/config.json",
			"model": "scripted/first", "enabled_providers": ["scripted"], "share": "disabled",
			"provider": {"scripted": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "$URL/v1", "apiKey": "$KEY"}, "models": {
				"first": {"limit": {"context": 100000, "output": 4096}, "modalities": {"input": ["text", "image"], "output": ["text"]}},
				"second": {"limit": {"context": 100000, "output": 4096}}}}}}`},
	}, {
		id: "gemini", program: "gemini",
		// Without the last, Google's sign-in library looks for a cloud metadata server.
		env: `GEMINI_API_KEY=$KEY GOOGLE_GEMINI_BASE_URL=$URL GEMINI_FORCE_FILE_STORAGE=true METADATA_SERVER_DETECTION=none`,
		files: map[string]string{".gemini/settings.json": `{
			"model": {"name": "gemini-2.5-pro"},
			"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 2},
			"privacy": {"usageStatisticsEnabled": false}, "telemetry": {"enabled": false},
			"security": {"auth": {"selectedType": "gemini-api-key"}}}`},
	}}
}
