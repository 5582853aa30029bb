package profiles

import (
	"cmp"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"downbeat/backend/fault"
	"downbeat/backend/turn"
)

// Draft is a profile as the person typed it.
type Draft struct {
	Name     string `json:"name"`
	Provider string `json:"provider"`
	// BaseURL may be empty for a provider that has its own.
	BaseURL string `json:"baseUrl"`
	Model   string `json:"model"`
	// Give Key, which goes to the keychain, or KeyEnv.
	Key    string `json:"key"`
	KeyEnv string `json:"keyEnv"`
}

// check returns the row to save and any new key. Its errors never quote what might be a misplaced key.
func (s *Service) check(old row, draft Draft) (next row, key string, err error) {
	invalid := func(format string, args ...any) (row, string, error) {
		return row{}, "", fault.New(fault.Invalid, format, args...)
	}
	next = row{
		Name: strings.TrimSpace(draft.Name), Provider: strings.ToLower(strings.TrimSpace(draft.Provider)),
		Model: strings.TrimSpace(draft.Model), KeyEnv: strings.TrimPrefix(strings.TrimSpace(draft.KeyEnv), "$"),
	}
	key = strings.Trim(strings.TrimSpace(strings.TrimPrefix(draft.Key, "\ufeff")), `"'`)
	at := slices.IndexFunc(s.providers, func(p turn.Provider) bool { return p.ID == next.Provider })
	switch {
	case next.Name == "" || len(next.Name) > 100 || strings.ContainsFunc(next.Name, unicode.IsControl):
		return invalid("Give the model a name of one line and at most 100 bytes.")
	case at < 0:
		var ids []string
		for _, provider := range s.providers {
			ids = append(ids, provider.ID)
		}
		return invalid("Choose a provider: %s.", strings.Join(ids, ", "))
	case next.Model == "" || len(next.Model) > 200:
		return invalid("Give the model's id as its provider writes it, in at most 200 bytes.")
	case key != "" && next.KeyEnv != "":
		return invalid("Give either a key or an environment variable, not both.")
	case len(key) > 2000 || strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }):
		return invalid("That is not a key: it has spaces or unusual characters, or is over 2,000 long. Copy it again.")
	case next.KeyEnv != "" && !regexp.MustCompile(`^[A-Z_][A-Z0-9_]{0,99}$`).MatchString(next.KeyEnv):
		return invalid("Give the name of the environment variable, in capitals such as MY_API_KEY, and not the key itself.")
	}
	provider := s.providers[at]
	address, err := parseAddress(cmp.Or(strings.TrimSpace(draft.BaseURL), provider.BaseURL))
	if err != nil {
		return row{}, "", err
	}
	next.BaseURL = address.String()

	if key == "" && next.KeyEnv == "" && old.KeyID != "" {
		if next.BaseURL != old.BaseURL {
			return invalid("A key goes only to the address it was given for. Enter the key again to use it with %s, or add a new model.", address.Host)
		}
		next.KeyID = old.KeyID
	}
	switch keyed := key != "" || next.KeyEnv != "" || next.KeyID != ""; {
	case !keyed && provider.BaseURL != "":
		return invalid("%s needs a key. Enter one, or name an environment variable that holds it.", provider.Title)
	case keyed && address.Scheme == "http" && !nearby(address.Hostname()):
		return invalid("The key would cross the internet unencrypted. Use an https address.")
	}
	return next, key, nil
}

func parseAddress(text string) (*url.URL, error) {
	address, err := url.Parse(text)
	switch {
	case err != nil || len(text) > 400 || address.Hostname() == "" || (address.Scheme != "http" && address.Scheme != "https"):
		return nil, fault.New(fault.Invalid, "Give the server's address with http:// or https://, such as http://localhost:11434/v1.")
	case address.User != nil || address.RawQuery != "" || address.Fragment != "":
		return nil, fault.New(fault.Invalid, "The address cannot hold a password or a query, because it is saved to disk. Put the key in its own field.")
	}
	address.Path = strings.TrimRight(address.Path, "/")
	return address, nil
}

// nearby hosts are this machine or its own network, where local model servers rarely have a certificate.
func nearby(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.IsPrivate()
	}
	return !strings.Contains(host, ".") || strings.HasSuffix(host, ".local") || strings.HasSuffix(host, ".internal")
}
