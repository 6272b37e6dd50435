package snapshot

import (
	"errors"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/lazyregexp"
)

// parseJSON reads documents that stand one after another. It adds to a count of values.
func parseJSON(text string, values *int) ([]node, error) {
	r := newJSONReader(text)
	r.Guard, r.values = r, values
	var documents []node
	for {
		from := r.next()
		v, err := r.Decode()
		if errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, r.explain(err)
		}
		documents = append(documents, node{Value: v, locate: func(path jsondoc.Path) position {
			return positionIn(text, from+newJSONReader(text[from:]).seek(path))
		}})
	}
}

// jsonReader keeps a decoder to the limits, and says where things are in its text.
type jsonReader struct {
	*jsondoc.Decoder
	text   string
	values *int // read so far
}

func newJSONReader(text string) *jsonReader {
	return &jsonReader{Decoder: jsondoc.NewDecoder(strings.NewReader(withoutMarks(text)), len(text)), text: text}
}

// withoutMarks blanks the byte order marks that joining files leaves between tokens. Spaces of their
// length keep the offsets. A mark inside a string stays.
func withoutMarks(text string) string {
	if !strings.Contains(text, byteOrderMark) {
		return text
	}
	return stringOrMark.ReplaceAllStringFunc(text, func(match string) string {
		if match == byteOrderMark {
			return "   "
		}
		return match
	})
}

var stringOrMark = lazyregexp.New(`"(?:[^"\\\n]|\\.)*"|` + byteOrderMark)

// Admit implements [jsondoc.Guard].
func (r *jsonReader) Admit(kind jsontext.Kind) error {
	*r.values++
	switch {
	case *r.values > maxValues && kind != jsontext.KindInvalid:
		return tooLarge(positionIn(r.text, r.next()))
	case opens(kind) && r.StackDepth() == maxDepth:
		return tooDeep(positionIn(r.text, r.next()))
	case r.StackDepth() == 0 && r.runsOn():
		return r.expectedValue(r.literalStart())
	}
	return nil
}

// Repeated implements [jsondoc.Guard].
func (r *jsonReader) Repeated(key string, offset int) error {
	return repeatedKey(positionIn(r.text, offset), key)
}

func opens(kind jsontext.Kind) bool {
	return kind == jsontext.KindBeginObject || kind == jsontext.KindBeginArray
}

// next returns the offset of the next token.
func (r *jsonReader) next() int { return r.skip(int(r.InputOffset()), whitespace+",:") }

// atLiteral reports whether a whole literal stands from the next token to the first byte that may follow one.
const literalCharacters = "truefalsnE-+.0123456789"

// literalStart returns the offset of the last token if that is a literal, and else that of its end.
func (r *jsonReader) literalStart() int {
	return len(strings.TrimRight(r.text[:r.InputOffset()], literalCharacters))
}

// runsOn reports whether the last token is a literal that is only the start of a word. The
// library takes 1.30 out of 1.30.2, and blames the rest.
func (r *jsonReader) runsOn() bool {
	end := int(r.InputOffset())
	return r.literalStart() < end && end < len(r.text) && r.skip(end, whitespace+",]}") == end
}

// skip returns the first offset from at that holds none of the characters.
func (r *jsonReader) skip(at int, characters string) int {
	return len(r.text) - len(strings.TrimLeft(r.text[at:], characters))
}

// seek follows path into a document that is known to parse, and returns the offset that it leads to.
func (r *jsonReader) seek(path jsondoc.Path) int {
	at := 0
	for _, step := range path {
		if !r.enter(step) {
			break
		}
		at = r.next()
	}
	return at
}

// enter moves from the start of an array or object to that of one of its values.
func (r *jsonReader) enter(step string) bool {
	token, err := r.ReadToken()
	kind := token.Kind()
	for i := 0; err == nil && opens(kind); i++ {
		name := jsondoc.String(strconv.Itoa(i))
		if kind == jsontext.KindBeginObject {
			name, _ = r.Decode() // It fails only at the object's end, as skipping then does.
		}
		if next := r.PeekKind(); name.Is(step) {
			return next != jsontext.KindEndObject && next != jsontext.KindEndArray
		}
		err = r.SkipValue()
	}
	return false
}

// explain words a syntax error by what should have come after the last good token. The
// library's own text may quote several characters of a secret.
func (r *jsonReader) explain(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return err
	}
	if r.runsOn() {
		return r.expectedValue(r.literalStart())
	}
	within, tokens := r.StackIndex(r.StackDepth())
	wantsKey := within == jsontext.KindBeginObject && tokens%2 == 0
	var separator, what string
	switch {
	case tokens == 0, !opens(within):
	case within == jsontext.KindBeginArray:
		separator, what = ",", "',' or ']'"
	case wantsKey:
		separator, what = ",", "',' or '}'"
	default:
		separator, what = ":", "':'"
	}
	at := r.skip(int(r.InputOffset()), whitespace)
	if !strings.HasPrefix(r.text[at:], separator) {
		return r.expected(at, what)
	}

	at = r.skip(at+len(separator), whitespace)
	inString, stop := strings.HasPrefix(r.text[at:], `"`), int(syntax.ByteOffset)
	switch {
	case inString && errors.Is(err, io.ErrUnexpectedEOF):
		return r.expected(len(r.text), "a closing quote")
	case inString && r.text[stop] == '\\':
		return positionIn(r.text, at).fault("invalid JSON: this string has a bad backslash escape")
	case inString:
		return r.expected(stop, "a closing quote")
	case wantsKey:
		return r.expected(at, "a key in double quotes")
	}
	return r.expectedValue(at)
}

func (r *jsonReader) expectedValue(at int) error {
	if r.skip(at, literalCharacters) == len(r.text) {
		at = len(r.text) // The text ends inside a literal.
	}
	return r.expected(at, "a value")
}

func (r *jsonReader) expected(at int, what string) error {
	if r.skip(at, whitespace) == len(r.text) {
		return positionIn(r.text, at).fault("the JSON is cut off")
	}
	found, _ := utf8.DecodeRuneInString(r.text[at:])
	return positionIn(r.text, at).fault("invalid JSON: expected %s, found %q", what, found)
}
