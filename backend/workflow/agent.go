package workflow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"downbeat/backend/fault"
)

const interruptedNote = "You were interrupted while working on the message below. Check what is already done, then finish it.\n\n"

// conversation is how far an agent step has come. It is journalled before each turn and at each question.
type conversation struct {
	Session string     `json:"session"`
	History []Exchange `json:"history,omitempty"`
	// Sessions counts those that this execution has opened.
	Sessions int `json:"sessions"`
	Retries  int `json:"retries"`
	Repairs  int `json:"repairs"`
	// Attempt is what this attempt has used, and Total what all have.
	Attempt Cost `json:"attempt"`
	Total   Cost `json:"total"`
	// Either a message is on its way to the agent, or its questions wait for the person, or no attempt has begun.
	Sending   string     `json:"sending,omitempty"`
	Questions []Question `json:"questions,omitempty"`
}

// agentStep is one execution of an agent step.
type agentStep struct {
	frame
	n      *Node
	prompt string
	conversation
}

func (f frame) agent(ctx context.Context, n *Node, prompt string, cost *Cost) (any, error) {
	s := &agentStep{frame: f, n: n, prompt: prompt}
	defer func() { *cost = s.Total }()
	if strings.TrimSpace(prompt) == "" {
		return nil, errors.New("its prompt is empty")
	}
	if err := s.recall(); err != nil {
		return nil, err
	}
	for {
		result, err := s.attempt(ctx)
		if err == nil {
			return result, s.release()
		}
		if pauses(ctx, err) {
			return nil, err
		}
		if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Kind == ContextExceeded && n.Agent.KeepSession {
			// A fresh session would lack the very history that the step keeps.
			err = final{err}
		}
		s.Host.Dispose(s.Session)
		s.conversation = conversation{Sessions: s.Sessions, Retries: s.Retries + 1, Total: s.Total}
		if err := cmp.Or(s.save(), s.backOff(ctx, n, s.Retries-1, err)); err != nil {
			if pauses(ctx, err) {
				return nil, err
			}
			// Resuming after a failure gives the step all its attempts again.
			s.Retries = 0
			return nil, cmp.Or(s.save(), s.keep(), err)
		}
	}
}

// keptPath is where the journal has the session that a step keeps. Each item of a foreach has its own.
func (s *agentStep) keptPath() string { return s.lane + s.n.Name + "#kept" }

func (s *agentStep) recall() error {
	if state := s.journal.recall(s.path + s.n.Name).state; state != nil {
		if err := json.Unmarshal(state, &s.conversation); err != nil {
			return err
		}
		if s.Sending != "" && !strings.HasPrefix(s.Sending, interruptedNote) {
			s.Sending = interruptedNote + s.Sending
		}
		return nil
	}
	kept := s.journal.recall(s.keptPath()).state
	if kept == nil || !s.n.Agent.KeepSession {
		return nil
	}
	return json.Unmarshal(kept, &s.conversation)
}

func (s *agentStep) save() error { return s.journal.write(s.path+s.n.Name, entryState, s.conversation) }

func (s *agentStep) keep() error {
	if !s.n.Agent.KeepSession {
		return nil
	}
	return s.journal.write(s.keptPath(), entryState, conversation{Session: s.Session, History: s.History})
}

func (s *agentStep) release() error {
	if !s.n.Agent.KeepSession {
		s.Host.Dispose(s.Session)
		return nil
	}
	s.mu.Lock()
	s.kept[s.keptPath()] = s.Session
	s.mu.Unlock()
	return s.keep()
}

// attempt takes turns in one session until the agent gives a result, asks, or has used up its repairs.
func (s *agentStep) attempt(ctx context.Context) (any, error) {
	if s.Session == "" {
		s.Sessions++
		s.Session = fmt.Sprintf("%s%s#%d", s.path, s.n.Name, s.Sessions)
	}
	if s.Sending == "" && s.Questions == nil {
		s.Sending = s.prompt + s.terms()
	}
	for {
		if s.Questions != nil {
			answers, err := s.await(s.n, s.Questions)
			if err != nil {
				return nil, err
			}
			s.Questions, s.Sending = nil, "The person answered: "+asText(answers)+"\nGo on with the step."
		}
		reply, err := s.turn(ctx)
		if err != nil {
			return nil, err
		}
		result, violation := s.judge(reply)
		switch {
		case s.Questions != nil:
			if err := s.save(); err != nil {
				return nil, err
			}
		case violation == nil:
			return result, nil
		case s.Repairs >= s.n.repairs():
			return nil, fmt.Errorf("the agent gave no valid result after %d repairs: %w", s.Repairs, violation)
		default:
			s.Repairs, s.Sending = s.Repairs+1, "That turn did not complete the step: "+violation.Error()+"."+s.terms()
		}
	}
}

// terms tell the agent how the step takes its report.
func (s *agentStep) terms() (text string) {
	if schema, _ := s.n.result.asArguments(); schema != nil {
		text += "\n\nReport only by calling " + SubmitResult + ", then end your turn; nothing you write is taken as the result. Its arguments must fit: " + asText(schema)
	}
	if s.n.Agent.Asks {
		text += "\n\nIf you need something that only the person knows, call " + SubmitQuestions + " instead and end your turn; the answers will be your next message."
	}
	return text
}

func (s *agentStep) turn(ctx context.Context) (Reply, error) {
	if err := s.save(); err != nil {
		return Reply{}, err
	}
	agent := s.n.Agent
	request := Request{Session: s.Session, History: s.History, Step: s.ids + s.n.Name, Path: s.path + s.n.Name, ReadOnly: agent.ReadOnly, Asks: agent.Asks, Message: s.Sending}
	request.Engine, request.Model = resolveModel(agent.Engine, agent.Model, s.engine, s.model)
	request.Result, _ = s.n.result.asArguments()
	ctx, request.Meter = s.startMeter(ctx, s.n.Timeout, agent.MaxTokens, s.Attempt)
	var reply Reply
	err := fault.Guard(func() (err error) {
		reply, err = s.Host.Turn(ctx, request)
		return err
	})
	request.Meter.Spent(reply.Tokens)
	took, overrun := request.Meter.stop()
	for _, cost := range []*Cost{&s.Attempt, &s.Total} {
		cost.Tokens, cost.Time, cost.Engine = cost.Tokens+reply.Tokens, cost.Time+took, cmp.Or(reply.Engine, cost.Engine)
	}
	if err = cmp.Or(overrun, err); err != nil {
		return reply, err
	}
	said := reply.Text
	for _, call := range reply.Calls {
		said += "\n" + call.Tool + " " + string(call.Args)
	}
	s.History, s.Sending = append(s.History, Exchange{s.Sending, strings.TrimSpace(said)}), ""
	return reply, nil
}

// judge takes the first valid submission, which sets s.Questions if it asks. Nothing else is ever output, except the
// reply of a step that has no schema.
func (s *agentStep) judge(reply Reply) (result any, violation error) {
	schema, wrapped := s.n.result.asArguments()
	for _, call := range reply.Calls {
		switch args, err := decode(call.Args); {
		case call.Tool == SubmitQuestions && !s.n.Agent.Asks:
			violation = errors.New("this step cannot ask questions")
		case call.Tool == SubmitQuestions:
			if s.Questions, violation = readQuestions(args); violation == nil {
				return nil, nil
			}
		case call.Tool != SubmitResult || schema == nil:
		default:
			if fields, _ := args.(map[string]any); wrapped {
				args = fields["result"]
			}
			if err = cmp.Or(err, s.n.result.check(args)); err == nil {
				return args, nil
			}
			violation = fmt.Errorf("the arguments of %s were not valid: %w", SubmitResult, err)
		}
	}
	switch {
	case violation != nil:
		return nil, violation
	case schema != nil:
		return nil, errors.New(SubmitResult + " was not called")
	}
	return reply.Text, nil
}

func readQuestions(args any) ([]Question, error) {
	var given struct{ Questions []Question }
	check, err := newContract(QuestionsSchema())
	if err = cmp.Or(err, check.check(args), Convert(args, &given)); err == nil {
		err = checkQuestions(given.Questions)
	}
	if err != nil {
		return nil, fmt.Errorf("the arguments of %s were not valid: %w", SubmitQuestions, err)
	}
	return given.Questions, nil
}
