package snapshot

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/ui"
)

const (
	byteOrderMark = "\ufeff"
	whitespace    = " \t\r\n" + byteOrderMark
)

// plainText returns data as UTF-8, without what shells and az add around the
// documents. Every line keeps its number. It takes ownership of data.
func plainText(data []byte, d dialect) (string, error) {
	data, err := decode(data)
	if err != nil {
		return "", err
	}
	text := unsafe.String(unsafe.SliceData(data), len(data)) // A copy would double the memory of a large input.
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	if strings.Contains(text, "\x1b") {
		text = ui.Unstyled(yellowLine.ReplaceAllString(text, "WARNING: "))
	}
	return withoutLog(text, d)
}

var (
	// With colour on, az prints a warning in yellow and leaves out the label.
	yellowLine = lazyregexp.New(`(?m)^\x{feff}?(\x1b\[0m)?\x1b\[(1;)?[39]3m`)
	tableRule  = lazyregexp.New(`^\s*-+( +--+)+\s*$`)
)

// withoutLog blanks the warnings of az, which 2>&1 puts between documents. It
// refuses a text in which az reports an error, since a document is missing.
func withoutLog(text string, d dialect) (string, error) {
	text = strings.TrimPrefix(text, byteOrderMark)
	if !strings.Contains(text, "WARNING:") && !strings.Contains(text, "ERROR: ") && !strings.Contains(text, byteOrderMark) {
		return text, nil
	}
	var out strings.Builder
	out.Grow(len(text))
	number, warned := 0, false
	// A warning may run over several lines. Only JSON, which starts at the
	// margin, shows where it ends.
	isJSON := !d.kubectl && (strings.Contains(text, "\n{") || strings.Contains(text, "\n["))
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimPrefix(line, byteOrderMark)
		// Windows PowerShell puts the command's name before its standard error.
		logged := strings.TrimPrefix(line, "az : ")
		switch {
		case strings.HasPrefix(logged, "ERROR: "):
			return "", position{number, 1}.fault("az failed with %q", aks.RedactText(strings.TrimSpace(logged)))
		case d.incomplete != nil && (strings.HasPrefix(logged, "WARNING: Unable to paginate") || strings.HasPrefix(logged, "WARNING: The query included more")):
			if err := d.incomplete(position{number, 1}.fault("az warned that this Resource Graph result is incomplete").advise(listEach)); err != nil {
				return "", err
			}
			warned = true
		case strings.HasPrefix(logged, "WARNING:"):
			warned = true
		case !isJSON, strings.HasPrefix(line, "{"), strings.HasPrefix(line, "["):
			warned = false
		}
		if warned {
			line = "\n"
		}
		out.WriteString(line)
	}
	return out.String(), nil
}

// lookAlike names what text starts with, if that is a common mistake of which
// the YAML parser would make no sense. It returns "" for any other text.
func lookAlike(text string) string {
	first, rest, _ := strings.Cut(text, "\n")
	second, _, _ := strings.Cut(rest, "\n")
	switch {
	case tableRule.MatchString(second):
		return "the output of -o table or Format-Table, which leaves out most settings"
	case strings.Count(strings.TrimSpace(first), "\t") > 1 && !strings.HasPrefix(first, "#"):
		return "the output of -o tsv, which leaves out most settings"
	case strings.HasPrefix(first, "```"):
		return "a Markdown code fence, which is not part of the document"
	case strings.HasPrefix(first, "//"), strings.HasPrefix(first, "/*"):
		return "a comment, which JSON does not allow"
	}
	return ""
}

// Warner is told of input that may have been misread.
type Warner interface {
	Warn(format string, args ...any)
}

// WarnIfGuessed warns if data is taken for Windows-1252, which it is when it is not Unicode.
func WarnIfGuessed(w Warner, name string, data []byte) {
	if e, _ := encodingOf(data); e == charmap.Windows1252 {
		w.Warn("%s is not UTF-8, so it was read as Windows-1252, which garbles other alphabets: save it as UTF-8", name)
	}
}

// UTF8 returns text, in any of the encodings that [Read] takes, as plain UTF-8.
func UTF8(data []byte) ([]byte, error) {
	data, err := decode(data)
	if err != nil {
		return nil, errors.New("it mixes two encodings")
	}
	return bytes.TrimPrefix(data, []byte(byteOrderMark)), nil
}

func decode(data []byte) ([]byte, error) {
	e, err := encodingOf(data)
	if e == nil {
		return data, err
	}
	return e.NewDecoder().Bytes(data)
}

// encodingOf returns nil for UTF-8. It recognises UTF-16 and UTF-32 by a byte order mark,
// or else by the zero bytes of the first character, which is ASCII in every form of input.
func encodingOf(data []byte) (encoding.Encoding, error) {
	starts := func(prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) }
	switch {
	case len(data) < 4:
	case starts("\x00\x00"):
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), nil
	case data[2] == 0 && data[3] == 0:
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), nil
	case starts("\xfe\xff"), data[0] == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), nil
	case starts("\xff\xfe"), data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), nil
	}
	if utf8.Valid(data) {
		return nil, nil
	}
	// Windows-1252 hardly ever forms a UTF-8 sequence by chance. A file with
	// both was joined from two, and either reading would garble a part of it.
	if bytes.ContainsFunc(data, func(r rune) bool { return r >= utf8.RuneSelf && r != utf8.RuneError }) {
		stray := bytes.IndexRune(data, utf8.RuneError)
		return nil, positionIn(string(data), stray).fault("the input mixes UTF-8 with another encoding, which starts here")
	}
	return charmap.Windows1252, nil
}
