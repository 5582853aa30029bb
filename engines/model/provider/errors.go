package provider

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"downbeat/engines/internal/report"
)

// Kind says what would cure a failed request.
type Kind int

// The kinds of failure.
const (
	Refused     Kind = iota // nothing that Downbeat can tell
	Transient               // trying again
	RateLimited             // waiting
	OutOfQuota              // money, or a new period
	TooLong                 // a shorter request
	WrongKey
	WrongModel
	WrongAddress
	Unreachable
)

// Error is a failed request.
type Error struct {
	Kind    Kind
	Message string
	// RetryAt is zero unless the server stated a time.
	RetryAt time.Time
}

func (e *Error) Error() string { return e.Message }

func unreachable(err error) *Error {
	dial, _ := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	if untrusted || errors.Is(err, http.ErrSchemeMismatch) {
		return &Error{Kind: WrongAddress, Message: err.Error()}
	}
	if dial != nil && dial.Op == "dial" {
		return &Error{Kind: Unreachable, Message: dial.Error()}
	}
	return &Error{Kind: Transient, Message: err.Error()}
}

// refusal classes a response that is not a stream. A status of 0 is an error sent in the middle of one.
func refusal(status int, header http.Header, body []byte) *Error {
	matches := func(pattern string) bool { return regexp.MustCompile("(?i)" + pattern).Match(body) }
	e := &Error{Message: messageIn(body), RetryAt: retryAt(header)}
	if status != 0 {
		e.Message = strings.TrimSuffix(fmt.Sprintf("%d %s", status, e.Message), " ")
	}
	switch {
	case status == http.StatusUnauthorized || matches(`api key not valid`):
		e.Kind = WrongKey
	case status == http.StatusPaymentRequired || matches(`insufficient_quota|credit.balance|spend_limit|specified (workspace )?API usage limits`):
		e.Kind = OutOfQuota
	case status == http.StatusTooManyRequests || (status == 0 && matches(`rate.limit`)):
		e.Kind = RateLimited
	case status == http.StatusRequestEntityTooLarge || report.Overflowed(string(body)):
		e.Kind = TooLong
	case status == 0 || status >= 500 || status == http.StatusRequestTimeout || status == http.StatusConflict:
		e.Kind = Transient
	case matches(`model_not_found|model\b[^.]{0,200}(not found|not exist)|(invalid|unknown|not a valid) model`) ||
		(status == http.StatusNotFound && json.Valid(body) && matches(`model`)):
		e.Kind = WrongModel
	case status < 400 || status == http.StatusNotFound || status == http.StatusMethodNotAllowed:
		e.Kind = WrongAddress
	case status == http.StatusForbidden:
		e.Kind = WrongKey
	}
	return e
}

func messageIn(body []byte) string {
	var nested struct {
		Error   struct{ Message string }
		Message string
	}
	var flat struct{ Error string }
	_, _ = json.Unmarshal(body, &nested), json.Unmarshal(body, &flat)
	text := strings.TrimSpace(string(body))
	if strings.HasPrefix(text, "<") {
		text = "a web page"
	}
	return cmp.Or(nested.Error.Message, flat.Error, nested.Message, text)
}

func retryAt(header http.Header) time.Time {
	after := func(name string, unit time.Duration) (time.Time, bool) {
		count, err := strconv.ParseFloat(header.Get(name), 64)
		return time.Now().Add(time.Duration(count * float64(unit))), err == nil && count >= 0 && count < 1e9
	}
	if at, ok := after("Retry-After-Ms", time.Millisecond); ok {
		return at
	}
	if at, ok := after("Retry-After", time.Second); ok {
		return at
	}
	at, _ := http.ParseTime(header.Get("Retry-After"))
	return at
}
