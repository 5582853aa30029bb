package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// Each process that has the database open locks a file named after itself. Together these are a shared lock
// whose holders can be named.
func (s *Store) registerUser() error {
	name := fmt.Sprintf("%s %s (process %d)", rand.Text()[:8], filepath.Base(os.Args[0]), os.Getpid())
	s.user = flock.New(s.Path("locks", "users", name))
	return s.user.Lock()
}

func (s *Store) unregisterUser() error {
	if s.user == nil {
		return nil
	}
	err := s.user.Close()
	if removal := os.Remove(s.user.Path()); !errors.Is(removal, os.ErrNotExist) {
		err = errors.Join(err, removal)
	}
	return err
}

// otherUsers also clears the files of processes that died. It runs under the open lock, so none can join meanwhile.
func (s *Store) otherUsers() (names []string) {
	files, _ := os.ReadDir(s.Path("locks", "users"))
	for _, file := range files {
		lock := flock.New(s.Path("locks", "users", file.Name()))
		if free, _ := lock.TryLock(); free {
			_ = lock.Close()
			_ = os.Remove(lock.Path())
			continue
		}
		_, name, _ := strings.Cut(file.Name(), " ")
		names = append(names, name)
	}
	return names
}
