// Package media keeps the files attached to messages, named by their content.
package media

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"mime"
	"net/http"
	"os"
	"path/filepath"

	"downbeat/backend/fault"
	"downbeat/backend/turn"
)

// MaxSize is the largest file kept, in bytes.
const MaxSize = 20 << 20

// Store is a folder of files.
type Store struct{ dir string }

// New returns the store in dir, which is made by the first Put.
func New(dir string) *Store { return &Store{dir} }

// Put stores data. Its type comes from its content, never from its name.
func (s *Store) Put(name string, data []byte) (turn.Media, error) {
	if len(data) == 0 || len(data) > MaxSize {
		return turn.Media{}, fault.New(fault.Invalid, "%s has %d bytes. An attachment must not be empty or over %d MB", name, len(data), MaxSize>>20)
	}
	sum := sha256.Sum256(data)
	item := turn.Media{ID: hex.EncodeToString(sum[:]), Name: filepath.Base(name), Type: typeOf(data), Size: int64(len(data))}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return item, err
	}
	// Written beside its place and renamed, so that an id never names half a file.
	file, err := os.CreateTemp(s.dir, "part-*")
	if err != nil {
		return item, err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return item, err
	}
	return item, os.Rename(file.Name(), s.Path(item.ID))
}

func typeOf(data []byte) string {
	name, _, _ := mime.ParseMediaType(http.DetectContentType(data))
	return name
}

// Path is where a file is kept.
func (s *Store) Path(id string) string { return filepath.Join(s.dir, filepath.Base(id)) }

// Get returns a file and its type.
func (s *Store) Get(id string) (data []byte, mediaType string, err error) {
	if data, err = os.ReadFile(s.Path(id)); err != nil {
		return nil, "", fault.New(fault.NotFound, "that attachment is no longer stored. Attach it again")
	}
	return data, typeOf(data), nil
}
