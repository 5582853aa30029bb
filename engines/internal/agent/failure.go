package agent

import (
	"fmt"
	"net/http"
	"time"

	"downbeat/backend/turn"
	"downbeat/engines/internal/report"
)

// Failure explains a turn that the agent's provider refused. status is the HTTP status, or 0 if unknown.
func (s *Session) Failure(status int, text string) error {
	switch status {
	case http.StatusUnauthorized:
		return s.base.SignedOut(text)
	case http.StatusTooManyRequests:
		return s.Limit(text, 0)
	}
	failure := &turn.Failure{Message: fmt.Sprintf("%s could not finish: %s", s.Title, report.Line(text)), Details: text}
	if report.Overflowed(text) {
		failure.Refusal = report.ContextExceeded
	} else if status >= http.StatusBadRequest {
		failure.Refusal = report.ProviderError
	}
	return failure
}

// Limit is a usage limit that lifts at a Unix time, or 0 if the agent did not say.
func (s *Session) Limit(text string, liftsAt int64) error {
	failure := &turn.Failure{Message: s.Title + " has reached a usage limit. Wait for it to lift, or use another agent.", Details: text, Limited: true}
	if liftsAt > 0 {
		failure.LiftsAt = time.Unix(liftsAt, 0)
	}
	return failure
}
