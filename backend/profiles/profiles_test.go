package profiles_test

import (
	"context"
	"strings"
	"testing"

	"downbeat/backend/fault"
	"downbeat/backend/profiles"
	"downbeat/backend/secrets"
	"downbeat/backend/secrets/secretstest"
	"downbeat/backend/store"
	"downbeat/backend/store/storetest"
	"downbeat/backend/turn"
)

const key = "sk-planted-0123456789"

func service(t *testing.T, keychain secrets.Keychain) (*profiles.Service, *store.Store) {
	db := storetest.New(t)
	providers := []turn.Provider{{ID: "hosted", Title: "Hosted", BaseURL: "https://api.example.invalid"}, {ID: "own"}}
	return profiles.New(db, keychain, []string{"MY_KEY=" + key}, providers), db
}

func draft(name string) profiles.Draft {
	return profiles.Draft{Name: name, Provider: "hosted", Model: "m", Key: " " + key + "\r\n"}
}

func TestRolesAndKeysFollowAProfileThroughItsLife(t *testing.T) {
	keychain := &secretstest.Memory{}
	s, _ := service(t, keychain)
	ctx := t.Context()
	first, err := s.Add(ctx, draft("First"))
	if err != nil || !first.Conversation || !first.Worker || !first.StoredKey {
		t.Fatalf("got %+v, %v", first, err)
	}
	if _, err := s.Add(ctx, draft("FIRST")); fault.CodeOf(err) != fault.Invalid || keychain.Count() != 1 {
		t.Fatalf("a repeated name gave %v and left %d keys", err, keychain.Count())
	}
	second, _ := s.Add(ctx, profiles.Draft{Name: "Second", Provider: "own", BaseURL: "http://localhost:1/v1/", Model: "m", KeyEnv: "$MY_KEY"})
	if err := s.Assign(ctx, profiles.Worker, "second"); err != nil {
		t.Fatal(err)
	}
	renamed, err := s.Update(ctx, "First", profiles.Draft{Name: "Renamed", Provider: "hosted", Model: "other"})
	if err != nil || !renamed.Conversation || renamed.Worker {
		t.Fatalf("got %+v, %v", renamed, err)
	}
	for _, profile := range []turn.Profile{renamed, second} {
		if got, err := s.Key(ctx, profile); got != key {
			t.Errorf("%s: got %q, %v", profile.Name, got, err)
		}
	}
	if err := s.Remove(ctx, "Renamed"); err != nil || keychain.Count() != 0 {
		t.Fatalf("removing gave %v and left %d keys", err, keychain.Count())
	}
	if left, _ := s.List(ctx); len(left) != 1 || !left[0].Worker || left[0].Conversation {
		t.Errorf("got %+v", left)
	}
}

func TestAKeyGoesOnlyToItsOwnAddress(t *testing.T) {
	s, db := service(t, &secretstest.Memory{})
	ctx := t.Context()
	profile, _ := s.Add(ctx, draft("A"))
	profile.BaseURL = "https://other.example.invalid"
	if _, err := s.Update(ctx, "A", profiles.Draft{Name: "A", Provider: "hosted", Model: "m", BaseURL: profile.BaseURL}); fault.CodeOf(err) != fault.Invalid {
		t.Errorf("moving the address without the key gave %v", err)
	}
	if got, err := s.Key(ctx, profile); got != "" || err == nil {
		t.Errorf("asked for another address, got %q", got)
	}
	_ = db.Write(ctx, func(tx *store.Tx) error {
		return tx.Exec("UPDATE model_profiles SET base_url = ?", profile.BaseURL).Error
	})
	if got, err := s.Key(ctx, profile); got != "" || fault.CodeOf(err) != fault.NotReady {
		t.Errorf("after the database was edited, got %q, %v", got, err)
	}
}

func TestABadDraftNamesItsCauseButNeverTheKey(t *testing.T) {
	s, _ := service(t, &secretstest.Memory{})
	for cause, change := range map[string]func(*profiles.Draft){
		"a name":             func(d *profiles.Draft) { d.Name = " " },
		"hosted, own":        func(d *profiles.Draft) { d.Provider = "other" },
		"model's id":         func(d *profiles.Draft) { d.Model = "" },
		"needs a key":        func(d *profiles.Draft) { d.Key = "" },
		"Copy it again":      func(d *profiles.Draft) { d.Key = "Bearer " + key },
		"not the key itself": func(d *profiles.Draft) { d.Key, d.KeyEnv = "", key },
		"http:// or":         func(d *profiles.Draft) { d.BaseURL = "localhost:11434" },
		"saved to disk":      func(d *profiles.Draft) { d.BaseURL = "https://example.invalid/?key=" + key },
		"unencrypted":        func(d *profiles.Draft) { d.BaseURL = "http://example.invalid" },
	} {
		bad := draft("A")
		change(&bad)
		if _, err := s.Add(t.Context(), bad); fault.CodeOf(err) != fault.Invalid || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), key) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

type absent struct{ secrets.Keychain }

func (absent) Set(context.Context, string, string) error {
	return fault.New(fault.NotReady, "No keychain.")
}

func TestWithNoKeychainNothingIsSaved(t *testing.T) {
	s, _ := service(t, absent{})
	_, err := s.Add(t.Context(), draft("A"))
	saved, _ := s.List(t.Context())
	if fault.CodeOf(err) != fault.NotReady || !strings.Contains(err.Error(), "environment variable") || len(saved) != 0 {
		t.Errorf("got %v and %v", err, saved)
	}
}
