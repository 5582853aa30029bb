package acp

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"downbeat/backend/fault"
	"downbeat/backend/turn"
	"downbeat/engines/internal/agent"
	"downbeat/engines/internal/prompt"
)

// maxFollowUps bounds how often one turn goes on to tell the agent why it was declined.
const maxFollowUps = 3

// session cannot be steered: the protocol has no way to learn when an agent has read a second prompt.
type session struct {
	*agent.Session
	quirks
	waiting func(ctx context.Context, sessionID string) *wait
	offers  offers
	opened  opened
	// instructions are those still to be sent.
	instructions string
	// toolless is set until the person has been told that the agent cannot reach Downbeat's tools.
	toolless bool
	// cost is the session's total, nil until the agent states one.
	cost  *float64
	state turnState

	mu      sync.Mutex
	reasons []string
}

type turnState struct {
	usage      turn.Usage
	costBefore *float64
	messageID  string
	followUps  int
	calls      map[string]*toolCall
	announced  bool
	// limit is set once the turn has been cancelled because the agent would have waited out a usage limit.
	limit error
}

// Turn implements turn.Session.
func (s *session) Turn(ctx context.Context, input turn.Input, host turn.Host) turn.Result {
	parts, err := prompt.Parts(input)
	if _, files := prompt.Join(parts); len(files) > 0 && !s.offers.AgentCapabilities.PromptCapabilities.Image {
		err = fault.New(fault.Invalid, "%s does not take images. Send the message without them.", s.Title)
	}
	if err != nil {
		return turn.Failed(err)
	}
	begin := func(t *agent.Turn) {
		s.state = turnState{calls: map[string]*toolCall{}, costBefore: s.cost}
		if s.cost == nil && s.Setup.Resume == "" {
			s.state.costBefore = new(0.0)
		}
		s.takeReasons()
		if s.toolless {
			s.toolless = false
			t.Emit(turn.Block{Kind: turn.KindNote, Text: s.Title + " cannot use MCP servers over HTTP, so it has none of Downbeat's tools."})
		}
		s.prompt(prompt.Instructed(s.instructions, prompt.Literal(parts)), t)
		if s.waiting != nil {
			t.Go(func(ctx context.Context) { s.watchRetries(ctx, t) })
		}
	}
	return s.Run(ctx, host, begin, s.cancel)
}

func (s *session) cancel() { s.Notify("session/cancel", agent.Object{"sessionId": s.opened.SessionID}) }

// watchRetries shows an agent's silent retries, and turns a long wait into a limit, which the conductor can park on.
func (s *session) watchRetries(ctx context.Context, t *agent.Turn) {
	var last wait
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
		pause := s.waiting(ctx, s.opened.SessionID)
		if pause == nil || *pause == last {
			continue
		}
		last = *pause
		s.Between(t, func() {
			if delay := time.Until(pause.until); delay < 2*time.Minute {
				t.Retries.Note(t, 0, pause.reason, max(0, delay))
				return
			}
			s.state.limit = s.Limit(pause.reason, pause.until.Unix())
			s.cancel()
		})
	}
}

func (s *session) prompt(parts []prompt.Part, t *agent.Turn) {
	var blocks []agent.Object
	for _, part := range parts {
		if part.Type == "" {
			blocks = append(blocks, agent.Object{"type": "text", "text": part.Text})
		} else {
			blocks = append(blocks, agent.Object{"type": "image", "data": part.Data, "mimeType": part.Type})
		}
	}
	t.Activity("Thinking")
	s.Request(agent.RPC("session/prompt", agent.Object{"sessionId": s.opened.SessionID, "prompt": blocks}), func(reply agent.Reply) {
		if current, _ := s.Current(); current == t {
			s.answered(reply, t)
		}
	})
}

func (s *session) answered(reply agent.Reply, t *agent.Turn) {
	if err := cmp.Or(s.state.limit, s.failure(reply.Err)); err != nil {
		t.End(err)
		return
	}
	var result struct {
		StopReason string
		Usage      *struct{ InputTokens, OutputTokens, ThoughtTokens, CachedReadTokens, CachedWriteTokens int64 }
	}
	s.Decode(reply.Data, &result)
	s.announce(t)
	if used := result.Usage; used != nil {
		if s.inputIncludesCache {
			used.InputTokens -= used.CachedReadTokens
		}
		s.state.usage.Tokens = s.state.usage.Tokens.Plus(turn.Tokens{
			Input: used.InputTokens, Output: used.OutputTokens + used.ThoughtTokens, CacheRead: used.CachedReadTokens, CacheWrite: used.CachedWriteTokens,
		})
		s.state.usage.Partial = s.lastRequestOnly && len(s.state.calls) > 0
		// After resuming, what the session had cost before is unknown; and a model with no price costs 0.
		if before := s.state.costBefore; s.cost != nil && before != nil && *s.cost > *before {
			s.state.usage.CostUSD = new(*s.cost - *before)
		}
		t.Usage(s.state.usage)
	}
	switch result.StopReason {
	case "cancelled":
		t.EndWith(turn.Result{Stop: turn.StopCancelled})
	case "max_tokens", "max_turn_requests":
		t.EndWith(turn.Result{Stop: turn.StopBudget})
	case "refusal":
		t.End(s.Failure(0, "the model declined to answer"))
	default:
		s.instructions = ""
		// A denial cannot carry its reason, so that follows as a message.
		if reasons := s.takeReasons(); reasons != nil && !t.Stopping() && s.state.followUps < maxFollowUps {
			s.state.followUps++
			t.EndText()
			s.prompt([]prompt.Part{{Text: prompt.Declined(strings.Join(reasons, "\n"))}}, t)
			return
		}
		t.End(nil)
	}
}

func (s *session) takeReasons() (reasons []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	reasons, s.reasons = s.reasons, nil
	return reasons
}

func (s *session) announce(t *agent.Turn) {
	if !s.state.announced {
		s.state.announced = true
		t.SessionStarted(s.opened.SessionID)
	}
}

func (s *session) handle(message agent.Message, t *agent.Turn) (known bool) {
	switch message.Method {
	case "session/update":
		s.update(message, t)
	case "session/request_permission":
		s.permission(message, t)
	default:
		return false
	}
	return true
}

func (s *session) update(message agent.Message, t *agent.Turn) {
	var p struct {
		Update struct {
			SessionUpdate, MessageID string
			Content                  struct {
				Type, Text, MimeType string
				Data                 []byte
			}
			Cost *struct {
				Amount   float64
				Currency string
			}
		}
	}
	if !s.Decode(message.Params, &p) {
		return
	}
	update := p.Update
	if update.Cost != nil && update.Cost.Currency == "USD" {
		s.cost = &update.Cost.Amount
	}
	if t == nil { // such as the history that loading a session replays
		return
	}
	switch update.SessionUpdate {
	case "agent_message_chunk":
		s.announce(t)
		t.Retries.End(t, true)
		if update.MessageID != s.state.messageID {
			s.state.messageID = update.MessageID
			t.EndText()
		}
		if content := update.Content; content.Type == "image" {
			_, extension, _ := strings.Cut(content.MimeType, "/")
			if err := t.Publish("image."+extension, content.Data, ""); err != nil {
				t.Emit(turn.Block{Kind: turn.KindNote, Text: fmt.Sprintf("%s made an image that cannot be shown: %s", s.Title, err)})
			}
		} else if !strings.HasPrefix(content.Text, "[MODE_UPDATE] ") { // how Gemini reports a mode
			t.Text(content.Text)
		}
	case "agent_thought_chunk":
		s.thought(update.Content.Text, t)
	case "tool_call", "tool_call_update":
		s.announce(t)
		t.Retries.End(t, true)
		s.toolUpdate(message, t)
	case "usage_update", "plan", "user_message_chunk", "available_commands_update", "current_mode_update", "config_option_update", "session_info_update":
	default:
		s.Skip("session/update " + update.SessionUpdate)
	}
}

// thought also picks out Gemini's retries, which it reports as thinking.
func (s *session) thought(text string, t *agent.Turn) {
	var retry []string
	if strings.Contains(text, "[Retry ") {
		retry = regexp.MustCompile(`(?s)\[Retry \d+/(\d+)\] (.*?)\s*(?:Retrying in (\d+)s.*)?$`).FindStringSubmatch(text)
	}
	if retry == nil {
		t.Activity("Thinking")
		return
	}
	limit, _ := strconv.Atoi(retry[1])
	seconds, _ := strconv.Atoi(retry[3])
	t.Retries.Note(t, limit, retry[2], time.Duration(seconds)*time.Second)
}
