package acp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"downbeat/backend/turn"
	"downbeat/engines/internal/agent"
)

// openCodeAgent is defined for each launch, so that none of the person's agents and their permissions is in effect.
const openCodeAgent = "downbeat"

// confineOpenCode deals with two defaults: OpenCode asks for nothing, and serves an open HTTP API beside ACP.
func confineOpenCode(e *Engine, setup turn.Setup, launch *launch) (err error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	api := openCodeAPI{address: free.Addr().String(), password: rand.Text()}
	_ = free.Close()
	_, port, _ := net.SplitHostPort(api.address)
	if launch.Scratch, err = agent.WriteScratch(map[string]string{"instructions.md": setup.Instructions}); err != nil {
		return err
	}
	// The last rule that matches wins, and JSON puts "*" first. A subagent would not inherit these rules.
	permission := agent.Object{"*": "ask", "task": "deny", "question": "deny", "plan_enter": "deny", "plan_exit": "deny"}
	if setup.Purpose.ReadOnly() {
		permission["*"], permission["external_directory"], permission["webfetch"] = "deny", "ask", "ask"
	}
	for _, tool := range []string{"read", "grep", "glob", "list", "todowrite", "skill", "invalid", setup.Tools.Name + "_*"} {
		permission[tool] = "allow"
	}
	config := agent.Object{}
	_ = json.Unmarshal([]byte(e.Getenv("OPENCODE_CONFIG_CONTENT")), &config)
	config["agent"] = agent.Object{openCodeAgent: agent.Object{"mode": "primary", "permission": permission}}
	config["default_agent"], config["instructions"] = openCodeAgent, []string{filepath.Join(launch.Scratch, "instructions.md")}
	content, _ := json.Marshal(config)

	launch.Args = append(launch.Args, "--hostname=127.0.0.1", "--port="+port, "--mdns=false")
	launch.waiting = api.waiting
	launch.Env = []string{"OPENCODE_CONFIG_CONTENT=" + string(content), "OPENCODE_SERVER_USERNAME=downbeat", "OPENCODE_SERVER_PASSWORD=" + api.password}
	if !setup.TrustDir { // for folders above this one; it does not stop plugins
		launch.Env = append(launch.Env, "OPENCODE_DISABLE_PROJECT_CONFIG=1")
	}
	if setup.Purpose == survey { // keeps an empty session out of the person's list
		launch.Env = append(launch.Env, "OPENCODE_DB=:memory:")
	}
	return nil
}

func freeOpenCodeModel(model string) bool {
	return strings.HasPrefix(model, "opencode/") && (strings.HasSuffix(model, "/big-pickle") || strings.HasSuffix(model, "-free"))
}

type openCodeAPI struct{ address, password string }

// waiting asks the HTTP API, because over ACP OpenCode says nothing while it waits, even for hours.
func (api openCodeAPI) waiting(ctx context.Context, sessionID string) *wait {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+api.address+"/session/status", nil)
	if err != nil {
		return nil
	}
	request.SetBasicAuth("downbeat", api.password)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	var statuses map[string]struct {
		Type, Message string
		Attempt       int
		Next          int64
	}
	_ = json.NewDecoder(response.Body).Decode(&statuses)
	if status := statuses[sessionID]; status.Type == "retry" {
		return &wait{status.Attempt, status.Message, time.UnixMilli(status.Next)}
	}
	return nil
}
