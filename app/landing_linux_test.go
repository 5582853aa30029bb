package app_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"downbeat/backend/backlog"
	"downbeat/backend/delivery"
	"downbeat/backend/fault"
	"downbeat/backend/forge"
	"downbeat/backend/git/gittest"
	"downbeat/backend/ledger"
	"downbeat/backend/proc"
	"downbeat/backend/tools"
	"downbeat/backend/turn"
	script "downbeat/engines/enginetest"
	"downbeat/engines/enginetest/suite"
)

// shop is a published repository whose tickets Claude Code delivers.
type shop struct {
	*machine
	repo, colleague gittest.Repo
	project         backlog.Project
}

func newShop(t *testing.T) shop {
	s := shop{machine: newMachine(t, "claude-code"), repo: gittest.New(t)}
	s.colleague = s.repo.Publish()
	s.project = must(s.Backlog.CreateProject(t.Context(), backlog.NewProject{Name: "Web", Prefix: "WEB", Folder: s.repo.Dir, Repo: s.repo.Dir}))
	return s
}

func (s shop) homeFile(name, text string) {
	must(0, script.WriteFile(filepath.Join(proc.Getenv(s.Env, "HOME"), name), text))
}

func (s shop) deliver(key string, replies ...script.Reply) (delivery.Target, delivery.Attempt) {
	ctx := s.t.Context()
	must(s.Tools.Call(ctx, tools.Call{Actor: ledger.Person(s.project.ID)}, "create_ticket", json.RawMessage(`{"title":"Guest cart","body":"It's \"easy\" & $free"}`)))
	s.model.Script(script.On("Work on "+key, replies...))
	started := must(s.Delivery.Start(ctx, delivery.StartRequest{ProjectID: s.project.ID, Key: key, Mode: turn.ModeBypass}))
	must(s.Conductor.Wait(ctx, started.ThreadID))
	target := delivery.Target{ProjectID: s.project.ID, Key: key}
	return target, must(s.Delivery.Worktree(ctx, target))
}

// host stands in for both services' APIs, for the repository acme/web.
type host struct {
	mu     sync.Mutex
	opened []string
}

func (h *host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	defer h.mu.Unlock()
	const request = `{"number":7,"iid":7,"html_url":"https://host.invalid/7","web_url":"https://host.invalid/7","state":%q,"head":{"sha":"abc"}}`
	const log = "\x1b[31mFAIL\x1b[0m cart_test ```\n"
	path := strings.NewReplacer("/repos/acme/web/", "", "/api/v4/projects/acme%2Fweb/", "").Replace(r.URL.EscapedPath())
	answer, known := map[string]string{
		"pulls": fmt.Sprintf(request, "open"), "merge_requests": fmt.Sprintf(request, "opened"),
		"commits/abc/check-runs": `{"check_runs":[{"id":5,"name":"test","conclusion":"failure","app":{"slug":"github-actions"}}]}`,
		"commits/abc/status":     `{"statuses":[{"context":"deploy","state":"pending"}]}`,
		"pulls/7/reviews":        `[{"id":1,"body":"","state":"APPROVED"}]`,
		"pulls/7/comments":       `[{"id":1,"body":"Rename this","path":"cart.js","line":1,"user":{"login":"reviewer"}}]`,
		"issues/7/comments":      `[{"id":1,"body":"Unseen remark"}]`,
		"actions/jobs/5/logs":    log, "jobs/5/trace": log,
		"merge_requests/7/pipelines": `[{"id":3}]`,
		"pipelines/3/jobs":           `[{"id":5,"name":"test","status":"failed"},{"id":6,"name":"deploy","status":"running"}]`,
		"merge_requests/7/notes": `[{"id":3,"body":"Unseen remark"},{"id":2,"body":"added 1 commit","system":true},
			{"id":1,"body":"Rename this","author":{"username":"reviewer"},"position":{"new_path":"cart.js","new_line":1}}]`,
	}[path]
	if w.Header().Set("Content-Type", "text/plain"); answer != log {
		w.Header().Set("Content-Type", "application/json")
	}
	switch listing := path == "pulls" || path == "merge_requests"; {
	case !strings.Contains(r.Header.Get("Authorization")+r.Header.Get("Private-Token"), "made-up"):
		w.WriteHeader(http.StatusUnauthorized)
		answer = `{"message":"401 Unauthorized"}`
	case !known:
		w.WriteHeader(http.StatusNotFound)
	case r.Method == http.MethodPost:
		h.opened = append(h.opened, string(must(io.ReadAll(r.Body))))
	case listing && h.opened != nil && strings.Contains(r.URL.RawQuery, "web-1-guest-cart"):
		answer = "[" + answer + "]"
	case listing:
		answer = "[]"
	}
	_, _ = io.WriteString(w, answer)
}

// install points the real gh, or the real glab where the machine has it, at the stand-in, and returns how to sign in.
// Debian has no glab, so there a script with the same flags takes its place.
func (s shop) install(program string, api *host) (signIn func()) {
	bin, _, _ := strings.Cut(proc.Getenv(s.Env, "PATH"), ":")
	path, missing := exec.LookPath(program)
	if missing == nil {
		must(0, os.Symlink(path, filepath.Join(bin, program)))
	}
	server := httptest.NewUnstartedServer(api)
	s.t.Cleanup(server.Close)
	if program == forge.GitHub {
		suite.Want(s.t, missing == nil, "gh installed by build/setup.sh test", missing)
		socket := filepath.Join(gittest.TempDir(s.t), "s")
		_ = server.Listener.Close()
		server.Listener = must(net.Listen("unix", socket))
		server.Start()
		s.homeFile(".config/gh/config.yml", "http_unix_socket: "+socket+"\n")
		return func() { s.homeFile(".config/gh/hosts.yml", "github.localhost:\n  user: me\n  oauth_token: made-up\n") }
	}
	server.Start()
	if missing != nil {
		must(0, script.WriteFile(filepath.Join(bin, program), `#!/bin/sh
			exec curl --fail --silent --show-error ${4:+--data-binary @-} -H "Private-Token: $(sed -n 's/ *token: //p' ~/.config/glab-cli/config.yml)" `+server.URL+`/api/v4/"$3"`))
	}
	configure := func(token string) {
		s.homeFile(".config/glab-cli/config.yml", fmt.Sprintf(
			"check_update: false\ntelemetry: false\nhosts:\n  gitlab.localhost:\n    api_protocol: http\n    api_host: %s\n    token: %s\n", server.Listener.Addr(), token))
	}
	configure("expired")
	return func() { configure("made-up") }
}

func TestATicketLandsByPullRequest(t *testing.T) {
	for program, hostName := range map[string]string{forge.GitHub: "github.localhost", forge.GitLab: "gitlab.localhost"} {
		t.Run(program, func(t *testing.T) {
			s, api, ctx := newShop(t), &host{}, t.Context()
			address := "git@" + hostName + ":acme/web.git"
			s.repo.Git("config", "url."+s.repo.Git("remote", "get-url", "origin")+".insteadOf", address)
			s.repo.Git("remote", "set-url", "origin", address)
			signIn := s.install(program, api)
			target, attempt := s.deliver("WEB-1", script.Write("cart.js", "one\n"))
			pushed := func() string {
				s.colleague.Git("fetch", "--quiet")
				return s.colleague.Git("show", "origin/"+attempt.Branch+":cart.js")
			}

			_, err := s.Forge.Publish(ctx, target, "")
			suite.Want(t, fault.CodeOf(err) == fault.Refused, "nothing pushed from a board that lands locally", err)
			must(0, s.Forge.SetLanding(ctx, attempt.BoardID, program))
			_, err = s.Forge.Publish(ctx, target, "")
			suite.Want(t, strings.Contains(fmt.Sprint(err), "was pushed, but") && strings.Contains(fmt.Sprint(err), "auth login") && pushed() == "one", "a push, and the cause", fmt.Sprint(err))

			signIn()
			request := must(s.Forge.Publish(ctx, target, ""))
			status := must(s.Forge.Status(ctx, target))
			suite.Want(t, request.Number == 7 && len(status.Checks) == 2 && len(status.Comments) == 2, "the request", status)
			suite.Want(t, status.Checks[0].State == forge.Failed && status.Checks[1].State == forge.Pending, "its checks", status)

			s.model.Script(script.On("Rename this", script.Run("echo two > cart.js && git commit --quiet --all --amend --no-edit")))
			must(s.Conductor.Wait(ctx, must(s.Forge.SendFeedback(ctx, target, []string{status.Comments[0].ID})).ThreadID))
			told := s.model.Last().Text("user")
			suite.Want(t, strings.Contains(told, "````\nFAIL cart_test") && strings.Contains(told, `reviewer commented on "cart.js"`) && !strings.Contains(told, "Unseen"), "the log and the shown comment", told[max(0, len(told)-900):])
			must(s.Forge.Publish(ctx, target, ""))
			suite.Want(t, pushed() == "two" && len(must(s.Forge.Status(ctx, target)).Comments) == 1, "the fix pushed", nil)
			api.mu.Lock()
			defer api.mu.Unlock()
			suite.Want(t, len(api.opened) == 1 && strings.Contains(api.opened[0], `It's \"easy\"`), "one request", api.opened)

			s.colleague.Git("switch", "--quiet", attempt.Branch)
			s.colleague.Commit("Help out", "cart.js", "theirs\n")
			s.colleague.Git("push", "--quiet")
			s.repo.At(attempt.Dir).Git("commit", "--quiet", "--amend", "--message", "Reworded")
			_, err = s.Forge.Publish(ctx, target, "")
			suite.Want(t, err != nil && pushed() == "theirs", "someone else's commit kept", fmt.Sprint(err))
		})
	}
}

func TestUnpushedCommitsOfThePersonAreNotPublished(t *testing.T) {
	s := newShop(t)
	s.repo.Commit("Private", "private.txt", "x")
	target, attempt := s.deliver("WEB-1", script.Write("cart.js", "one\n"))
	must(0, s.Forge.SetLanding(t.Context(), attempt.BoardID, forge.GitHub))
	_, err := s.Forge.Publish(t.Context(), target, "")
	suite.Want(t, strings.Contains(fmt.Sprint(err), "would publish them too"), "a refusal", fmt.Sprint(err))
}

func TestEachWorktreeHasAPortAndItsDevServerEndsWhenItLands(t *testing.T) {
	s, ctx := newShop(t), t.Context()
	board := s.project.Boards[0].ID
	must(0, s.Delivery.SaveCommands(ctx, board, delivery.Commands{
		Setup: []string{"echo $PORT > setup-port"}, Dev: []string{`printf '\033[1mon http://localhost:%s/app\n' $PORT; cat`},
	}, false))
	first, attempt := s.deliver("WEB-1", script.Run("echo $PORT > agent-port"))
	second, other := s.deliver("WEB-2")
	port := s.repo.At(attempt.Dir).Read("setup-port")
	suite.Want(t, len(port) > 1 && s.repo.At(attempt.Dir).Read("agent-port") == port && s.repo.At(other.Dir).Read("setup-port") != port, "one port each", port)

	must(0, s.DevServers.Run(ctx, first))
	must(0, s.DevServers.Run(ctx, second))
	url := "http://localhost:" + strings.TrimSpace(port) + "/app"
	suite.Eventually(t, "its address", func() bool { return s.DevServers.State(attempt.ID).URL == url })
	suite.Want(t, s.DevServers.State(attempt.ID).Log == "on "+url+"\n", "a plain log", s.DevServers.State(attempt.ID))
	must(s.Delivery.Merge(ctx, delivery.MergeRequest{Target: first}))
	suite.Eventually(t, "it to end", func() bool { return !s.DevServers.State(attempt.ID).Running })
	suite.Want(t, s.DevServers.State(other.ID).Running, "the other still running", nil)
	s.DevServers.Stop(other.ID)

	bin, _, _ := strings.Cut(proc.Getenv(s.Env, "PATH"), ":")
	for _, name := range []string{"code", "xdg-terminal-exec"} {
		must(0, script.WriteFile(filepath.Join(bin, name), "#!/bin/sh\nmkdir opened-"+name+"\n"))
	}
	must(0, s.DevServers.OpenEditor(ctx, second))
	must(0, s.DevServers.OpenTerminal(ctx, second))
	suite.Eventually(t, "both to open there", func() bool { return len(must(filepath.Glob(other.Dir+"/opened-*"))) == 2 })

	must(0, s.Delivery.SaveCommands(ctx, board, delivery.Commands{Dev: []string{"true"}}, true))
	s.repo.Write(".downbeat/config.yaml", "dev: [touch untrusted]\n")
	err := s.DevServers.Run(ctx, second)
	suite.Want(t, fault.CodeOf(err) == fault.Untrusted, "a changed command refused", err)
}
