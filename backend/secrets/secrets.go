// Package secrets keeps secrets in the system's keychain, and nowhere else.
package secrets

import (
	"context"
	"errors"
	"time"

	"github.com/zalando/go-keyring"

	"downbeat/backend/fault"
)

const service = "Downbeat"

// Keychain stores secrets by name. Get gives fault.NotFound for an unknown name, and every method gives
// fault.NotReady when the keychain is missing or locked.
type Keychain interface {
	Get(ctx context.Context, name string) (string, error)
	Set(ctx context.Context, name, secret string) error
	Delete(ctx context.Context, name string) error
}

// System is the operating system's keychain.
type System struct {
	// Patience is how long a locked keychain may wait for its password; zero means 30 seconds.
	Patience time.Duration
}

// Get implements Keychain.
func (s System) Get(ctx context.Context, name string) (string, error) {
	return s.call(ctx, func() (string, error) { return keyring.Get(service, name) })
}

// Set implements Keychain.
func (s System) Set(ctx context.Context, name, secret string) error {
	_, err := s.call(ctx, func() (string, error) { return "", keyring.Set(service, name, secret) })
	return err
}

// Delete implements Keychain. Deleting what is not there succeeds.
func (s System) Delete(ctx context.Context, name string) error {
	_, err := s.call(ctx, func() (string, error) { return "", keyring.Delete(service, name) })
	if fault.CodeOf(err) == fault.NotFound {
		return nil
	}
	return err
}

// call gives up on the library, which takes no context and blocks for as long as an unlock prompt is open.
func (s System) call(ctx context.Context, do func() (string, error)) (string, error) {
	type answer struct {
		secret string
		err    error
	}
	answered := make(chan answer, 1)
	go func() {
		secret, err := do()
		answered <- answer{secret, err}
	}()
	if s.Patience == 0 {
		s.Patience = 30 * time.Second
	}
	select {
	case got := <-answered:
		return got.secret, explain(got.err)
	case <-time.After(s.Patience):
		return "", fault.New(fault.NotReady, "The system keychain did not answer; it is probably locked. Unlock it and try again.")
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, keyring.ErrNotFound):
		return fault.New(fault.NotFound, "The system keychain does not hold this secret.")
	case errors.Is(err, keyring.ErrSetDataTooBig):
		return fault.New(fault.Invalid, "The secret is too long for the system keychain.")
	}
	return fault.New(fault.NotReady, "The system keychain is missing or locked (%w).", err)
}
