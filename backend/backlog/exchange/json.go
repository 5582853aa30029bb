package exchange

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"downbeat/backend/fault"
)

// jsonFile reads values one at a time, knowing the line on which each begins.
type jsonFile struct {
	*json.Decoder
	batch         *Batch
	text          string
	counted, line int
}

func (b *Batch) openJSON(text string) *jsonFile {
	return &jsonFile{Decoder: json.NewDecoder(strings.NewReader(text)), batch: b, text: text, line: 1}
}

// where names the place of the next value.
func (f *jsonFile) where() string {
	offset := len(f.text) - len(strings.TrimLeft(f.text[f.InputOffset():], " \t\r\n,:"))
	f.line, f.counted = f.line+strings.Count(f.text[f.counted:offset], "\n"), offset
	return f.batch.at(f.line)
}

// next decodes one value, and returns its place.
func (f *jsonFile) next(into any) (where string, err error) {
	where = f.where()
	err = f.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return where, fault.New(fault.Invalid, "%s: %q cannot be a JSON %s", where, wrong.Field, wrong.Value)
	}
	return where, f.explain(err)
}

func (f *jsonFile) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fault.New(fault.Invalid, "%s: the file ends in the middle of the JSON. Export it again", f.batch.at(f.line))
	}
	// The decoder's own offset leaves out what it read as tokens, so the value is scanned again.
	line := f.line
	if syntax, ok := errors.AsType[*json.SyntaxError](json.NewDecoder(strings.NewReader(f.text[f.counted:])).Decode(new(struct{}))); ok {
		line += strings.Count(f.text[f.counted:f.counted+int(syntax.Offset)-1], "\n")
	}
	return fault.New(fault.Invalid, "%s: this is not valid JSON (%v)", f.batch.at(line), err)
}

// expect reads one bracket or brace.
func (f *jsonFile) expect(delimiter json.Delim) error {
	where := f.where()
	token, err := f.Token()
	if err == nil && token != delimiter {
		return fault.New(fault.Invalid, "%s: expected %s here", where, delimiter)
	}
	return f.explain(err)
}

// each calls read for every element of an array.
func (f *jsonFile) each(read func() error) error {
	if err := f.expect('['); err != nil {
		return err
	}
	for f.More() {
		if err := read(); err != nil {
			return err
		}
	}
	return f.expect(']')
}

func (f *jsonFile) ended() bool { return strings.TrimSpace(f.text[f.InputOffset():]) == "" }

// readObjects tells Downbeat's export from Beads' lines by the keys of the first object.
func (b *Batch) readObjects(text string) error {
	f := b.openJSON(text)
	for _, err := f.Token(); err == nil && f.More(); {
		var key json.Token
		if key, err = f.Token(); key == "downbeat" || key == "tickets" {
			return b.readOwn(text)
		}
		if err == nil {
			err = f.Decode(new(json.RawMessage))
		}
	}
	return b.readBeads(text)
}
