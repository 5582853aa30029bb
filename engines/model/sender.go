package model

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"downbeat/backend/fault"
	"downbeat/backend/turn"
	"downbeat/engines/internal/report"
	"downbeat/engines/model/provider"
)

const (
	maxRetries      = 5
	maxReplacements = 3
	// maxWait is the longest pause within a turn. A longer one is a limit, for the conductor to wait out.
	maxWait = time.Minute
)

// watcher is the part of a turn's host that sees a request's progress.
type watcher interface {
	report.RetryHost
	Text(delta string)
	Activity(what string)
	Usage(total turn.Usage)
}

type unwatched struct{}

func (unwatched) Text(string)         {}
func (unwatched) DropText()           {}
func (unwatched) Emit(turn.Block)     {}
func (unwatched) Activity(string)     {}
func (unwatched) Usage(turn.Usage)    {}
func (unwatched) Retrying(turn.Retry) {}

// sender makes the requests of one turn.
type sender struct {
	profiles turn.Profiles
	hooks    []turn.ModelHook
	watcher  watcher
	profile  turn.Profile
	// room is the bytes of conversation to send, and earlier how many of the messages come from before this turn.
	room, earlier int
	usage         turn.Usage
}

// send fits the conversation to the model, and gives hooks their say.
func (s *sender) send(ctx context.Context, whole turn.ModelRequest) (reply turn.ModelReply, err error) {
	next := turn.ModelSender(s.retry)
	for _, hook := range slices.Backward(s.hooks) {
		if inner := next; hook.Around != nil {
			next = func(ctx context.Context, request turn.ModelRequest) (turn.ModelReply, error) {
				return hook.Around(ctx, request, inner)
			}
		}
	}
	whole.Profile = s.profile
	request := whole
	request.Messages = fit(whole.Messages, s.earlier, s.room)
	for replaced := 0; ; {
		err = fault.Guard(func() (err error) { reply, err = next(ctx, copied(request)); return err })
		if err == nil || ctx.Err() != nil {
			return reply, err
		}
		if failure, ok := errors.AsType[*provider.Error](err); ok && failure.Kind == provider.TooLong {
			room := size(request.Messages) / 2
			if shorter := fit(whole.Messages, s.earlier, room); size(shorter) < size(request.Messages) {
				s.watcher.DropText()
				s.room, request.Messages = room, shorter
				continue
			}
		}
		err = explain(err, request.Profile)
		var instead *turn.ModelRequest
		for _, hook := range s.hooks {
			if hook.Failed != nil && instead == nil && replaced < maxReplacements {
				listen(func() { instead = hook.Failed(ctx, copied(request), err) })
			}
		}
		if instead == nil {
			return reply, err
		}
		s.watcher.DropText()
		if instead.Profile.Name != s.profile.Name {
			s.watcher.Emit(turn.Block{Kind: turn.KindNote, Text: fmt.Sprintf("%s failed, so %s takes over.", s.profile.Name, instead.Profile.Name)})
		}
		replaced++
		s.profile, request = instead.Profile, *instead
	}
}

// copied keeps a hook's changes out of the turn's own lists.
func copied(request turn.ModelRequest) turn.ModelRequest {
	request.Messages, request.Tools = slices.Clone(request.Messages), slices.Clone(request.Tools)
	return request
}

func (s *sender) retry(ctx context.Context, request turn.ModelRequest) (reply turn.ModelReply, err error) {
	key, err := s.profiles.Key(ctx, request.Profile)
	if err != nil {
		return reply, &turn.Failure{Message: err.Error(), Need: turn.NeedModel}
	}
	var retries report.Retries
	defer func() { retries.End(s.watcher, err == nil) }()
	for attempt := 1; ; attempt++ {
		s.watcher.Activity("Thinking")
		reply, err = provider.Send(ctx, request, key, func(text string) {
			if text == "" {
				s.watcher.Activity("Thinking")
				return
			}
			retries.End(s.watcher, true)
			s.watcher.Text(text)
		})
		s.count(reply, err)
		failure, _ := errors.AsType[*provider.Error](err)
		wait, worthIt := pause(failure, attempt)
		if !worthIt {
			return reply, err
		}
		retries.Note(s.watcher, maxRetries, failure.Message, wait)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return reply, ctx.Err()
		}
	}
}

func (s *sender) count(reply turn.ModelReply, err error) {
	if reply.Tokens != nil {
		s.usage.Tokens = s.usage.Tokens.Plus(*reply.Tokens)
	}
	if (reply.Tokens == nil) == (err == nil) { // answered but not counted, or counted only up to a cut
		s.usage.Partial = true
	}
	if s.usage.Tokens != (turn.Tokens{}) {
		s.watcher.Usage(s.usage)
	}
}

// pause says whether a failure is worth another attempt, and after how long.
func pause(failure *provider.Error, attempt int) (wait time.Duration, worthIt bool) {
	switch {
	case failure == nil || attempt > maxRetries:
		return 0, false
	case failure.Kind == provider.Unreachable: // more often a wrong address than a blip
		worthIt = attempt == 1
	default:
		worthIt = failure.Kind == provider.Transient || failure.Kind == provider.RateLimited
	}
	if !failure.RetryAt.IsZero() {
		wait = max(0, time.Until(failure.RetryAt))
		return wait, worthIt && wait <= maxWait
	}
	wait = 500 * time.Millisecond << (attempt - 1)
	return wait - rand.N(wait/4), worthIt
}

func explain(err error, profile turn.Profile) error {
	cause, ok := errors.AsType[*provider.Error](err)
	if !ok {
		return err
	}
	failure := &turn.Failure{Details: cause.Message}
	say := func(need turn.Need, format string, args ...any) {
		failure.Need, failure.Message = need, fmt.Sprintf(format, args...)
	}
	switch cause.Kind {
	case provider.WrongKey:
		say(turn.NeedModel, "%s refused the key for %q. Check it in the model settings.", profile.BaseURL, profile.Name)
	case provider.WrongModel:
		say(turn.NeedModel, "%s has no model %q. Check the model's id in the model settings.", profile.BaseURL, profile.Model)
	case provider.WrongAddress:
		say(turn.NeedModel, "%s does not answer like a model API (%s). Check the address in the model settings.", profile.BaseURL, report.Line(cause.Message))
	case provider.Unreachable:
		say(turn.NeedService, "Could not reach %s. Check that the server is running, and its address in the model settings.", profile.BaseURL)
	case provider.TooLong:
		failure.Refusal = report.ContextExceeded
		say("", "This message is too long for %q, even without the earlier ones. Shorten it, or choose a larger model.", profile.Name)
	case provider.RateLimited, provider.OutOfQuota:
		say("", "%q has reached a limit: %s", profile.Name, report.Line(cause.Message))
		failure.Limited, failure.LiftsAt = true, cause.RetryAt
	default:
		failure.Refusal = report.ProviderError
		say("", "%q could not answer: %s", profile.Name, report.Line(cause.Message))
	}
	return failure
}
