package source

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/akshift/akshift/internal/lazyregexp"
)

// onlyReference matches a string that is one reference, as code in JSON and templates write it.
var onlyReference = lazyregexp.New(`^\$\{[A-Za-z_][\w-]*(\.[\w-]+)+\}$`)

// literalsOfJSON finds what to hide in JSON.
func literalsOfJSON(src []byte) (spans []span, ok bool) {
	decoder := jsontext.NewDecoder(bytes.NewReader(src), jsontext.AllowDuplicateNames(true))
	for {
		if kind := decoder.PeekKind(); kind != '"' && kind != '0' {
			if _, err := decoder.ReadToken(); err != nil {
				return spans, errors.Is(err, io.EOF)
			}
			continue
		}
		raw, err := decoder.ReadValue()
		if err != nil {
			return nil, false
		}
		end := int(decoder.InputOffset())
		s := span{end - len(raw), end}
		if raw.Kind() == '"' {
			s = span{s.start + 1, s.end - 1}
		}
		within, read := decoder.StackIndex(decoder.StackDepth())
		isKey, literal := within == '{' && read%2 == 1, src[s.start:s.end]
		if !isKey && !aboutEdit(string(literal)) && !onlyReference.Match(literal) {
			spans = append(spans, s)
		}
	}
}
