// Package profiles keeps the models that the built-in engine can use. Their keys stay in the system keychain.
package profiles

import (
	"context"
	"crypto/rand"
	"log/slog"
	"slices"
	"strings"

	"gorm.io/gorm"

	"downbeat/backend/fault"
	"downbeat/backend/proc"
	"downbeat/backend/secrets"
	"downbeat/backend/store"
	"downbeat/backend/turn"
)

// FeedProfiles entries say that the list of profiles changed.
const FeedProfiles = "profiles"

// The roles that a profile can serve.
const (
	Conversation = "conversation"
	Worker       = "worker"
)

const maxProfiles = 100

// Service is safe for concurrent use.
type Service struct {
	// Changed, if set, is called after each change.
	Changed func(ctx context.Context) error

	store     *store.Store
	keychain  secrets.Keychain
	env       []string
	providers []turn.Provider
}

// New does no I/O. env is where keys named by a variable are read.
func New(db *store.Store, keychain secrets.Keychain, env []string, providers []turn.Provider) *Service {
	return &Service{store: db, keychain: keychain, env: env, providers: providers}
}

type row struct {
	Name         string `gorm:"primaryKey"`
	Provider     string
	BaseURL      string
	Model        string
	KeyEnv       string
	KeyID        string
	Conversation bool
	Worker       bool
}

func (row) TableName() string { return "model_profiles" }

func (r row) profile() turn.Profile {
	return turn.Profile{
		Name: r.Name, Provider: r.Provider, BaseURL: r.BaseURL, Model: r.Model,
		KeyEnv: r.KeyEnv, StoredKey: r.KeyID != "", Conversation: r.Conversation, Worker: r.Worker,
	}
}

// Providers are the kinds of API that a profile can name.
func (s *Service) Providers() []turn.Provider { return slices.Clone(s.providers) }

// List returns the profiles by name.
func (s *Service) List(ctx context.Context) ([]turn.Profile, error) {
	var rows []row
	err := s.store.Read(ctx).Order("name").Find(&rows).Error
	profiles := []turn.Profile{}
	for _, r := range rows {
		profiles = append(profiles, r.profile())
	}
	return profiles, err
}

func find(db *gorm.DB, name string) (found row, err error) {
	if err = db.Where("name = ?", name).Limit(1).Find(&found).Error; err == nil && found.Name == "" {
		err = fault.New(fault.NotFound, "There is no model called %q.", name)
	}
	return found, err
}

// Add saves a new profile. The first one takes both roles.
func (s *Service) Add(ctx context.Context, draft Draft) (turn.Profile, error) {
	return s.save(ctx, row{}, draft)
}

// Update changes a profile. A draft with no key keeps the stored one, unless the address changes.
func (s *Service) Update(ctx context.Context, name string, draft Draft) (turn.Profile, error) {
	old, err := find(s.store.Read(ctx), name)
	if err != nil {
		return turn.Profile{}, err
	}
	return s.save(ctx, old, draft)
}

func (s *Service) save(ctx context.Context, old row, draft Draft) (turn.Profile, error) {
	next, key, err := s.check(old, draft)
	if err != nil {
		return turn.Profile{}, err
	}
	if key != "" {
		// With the address beside it, the key goes nowhere else even if the database is edited or replaced.
		next.KeyID = "model-" + rand.Text()
		if err := s.keychain.Set(ctx, next.KeyID, next.BaseURL+" "+key); err != nil {
			return turn.Profile{}, fault.New(fault.CodeOf(err),
				"%w Downbeat never writes a key to disk; you can name an environment variable that holds it instead.", err)
		}
	}
	err = s.write(ctx, func(tx *store.Tx) error {
		if old.Name != "" {
			current, err := find(tx.DB, old.Name)
			if err != nil {
				return err
			}
			if current.KeyID != old.KeyID {
				return fault.New(fault.Stale, "The model %q was changed meanwhile. Open it again.", old.Name)
			}
			next.Conversation, next.Worker = current.Conversation, current.Worker
			if err := tx.Delete(&current).Error; err != nil {
				return err
			}
		}
		if _, err := find(tx.DB, next.Name); err == nil {
			return fault.New(fault.Invalid, "There is already a model called %q. Choose another name.", next.Name)
		}
		var count int64
		if err := tx.Model(&row{}).Count(&count).Error; err != nil {
			return err
		}
		if count >= maxProfiles {
			return fault.New(fault.Invalid, "There are %d models already. Remove one first.", maxProfiles)
		}
		if count == 0 {
			next.Conversation, next.Worker = true, true
		}
		return tx.Create(&next).Error
	})
	if next.KeyID != old.KeyID {
		unused := old.KeyID
		if err != nil {
			unused = next.KeyID
		}
		s.forget(ctx, unused)
	}
	return next.profile(), err
}

func (s *Service) write(ctx context.Context, change func(tx *store.Tx) error) error {
	err := s.store.Write(ctx, func(tx *store.Tx) error {
		tx.Touch(FeedProfiles, 0, "")
		return change(tx)
	})
	if err == nil && s.Changed != nil {
		if err := s.Changed(ctx); err != nil {
			slog.Warn("could not pass on a change of models", "error", err)
		}
	}
	return err
}

func (s *Service) forget(ctx context.Context, keyID string) {
	if keyID == "" {
		return
	}
	if err := s.keychain.Delete(context.WithoutCancel(ctx), keyID); err != nil {
		slog.Warn("could not remove an unused key from the keychain", "entry", keyID, "error", err)
	}
}

// Remove deletes a profile and its key. Its roles go to nobody, because another profile may be another company's.
func (s *Service) Remove(ctx context.Context, name string) error {
	var old row
	err := s.write(ctx, func(tx *store.Tx) (err error) {
		if old, err = find(tx.DB, name); err != nil {
			return err
		}
		return tx.Delete(&old).Error
	})
	if err == nil {
		s.forget(ctx, old.KeyID)
	}
	return err
}

// Assign gives a role to a profile.
func (s *Service) Assign(ctx context.Context, role, name string) error {
	if role != Conversation && role != Worker {
		return fault.New(fault.Invalid, "There is no role %q. Use %s or %s.", role, Conversation, Worker)
	}
	return s.write(ctx, func(tx *store.Tx) error {
		if _, err := find(tx.DB, name); err != nil {
			return err
		}
		return tx.Model(&row{}).Where("TRUE").Update(role, gorm.Expr("name = ?", name)).Error
	})
}

// Key implements turn.Profiles. It is for the engine alone: no edge may pass it on.
func (s *Service) Key(ctx context.Context, profile turn.Profile) (string, error) {
	saved, err := find(s.store.Read(ctx), profile.Name)
	switch {
	case err != nil:
		return "", err
	case saved.BaseURL != profile.BaseURL:
		return "", fault.New(fault.Stale, "The address of the model %q has changed. Try again.", saved.Name)
	case saved.KeyEnv != "":
		key := strings.TrimSpace(proc.Getenv(s.env, saved.KeyEnv))
		if key == "" {
			err = fault.New(fault.NotReady, "The model %q takes its key from %s, which is not set for Downbeat. Set it and start Downbeat again.", saved.Name, saved.KeyEnv)
		}
		return key, err
	case saved.KeyID == "":
		return "", nil
	}
	entry, err := s.keychain.Get(ctx, saved.KeyID)
	if err != nil && fault.CodeOf(err) != fault.NotFound {
		return "", err
	}
	key, forThisAddress := strings.CutPrefix(entry, saved.BaseURL+" ")
	if !forThisAddress {
		return "", fault.New(fault.NotReady, "The keychain has no key for the model %q at %s. Enter it again in the model settings.", saved.Name, saved.BaseURL)
	}
	return key, nil
}
