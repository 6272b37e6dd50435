package ui

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/akshift/akshift/internal/lazyregexp"
)

// proseWidth is where sentences wrap, unless the terminal is narrower.
const proseWidth = 100

// Writer writes text for people. It remembers the first error, so that callers
// check once. Each call but JSON is written whole, even from several goroutines.
type Writer struct {
	// Width is the terminal's, or 0 for a file or pipe.
	Width int
	// Live means that a line can be redrawn, so that [Writer.Status] shows.
	Live  bool
	color bool

	mu  sync.Mutex
	out io.Writer
	err error
	// status is the text that stands below all that was written, until it is replaced.
	status string
}

// NewWriter returns a Writer that uses no colour.
func NewWriter(out io.Writer) *Writer { return &Writer{out: out} }

// Err returns the first error in writing.
func (w *Writer) Err() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}

// Write writes bytes as they are: for code and data, never for messages.
func (w *Writer) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.status != "" {
		w.emit(string(p), w.status)
	} else if w.err == nil {
		_, w.err = w.out.Write(p)
	}
	return len(p), w.err
}

func (w *Writer) write(text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.emit(text, w.status)
}

// emit erases the old status, writes text, and draws the new status below it.
func (w *Writer) emit(text, status string) {
	if n := strings.Count(w.status, "\n"); n > 0 {
		text = fmt.Sprintf("\x1b[%dA\x1b[J", n) + text
	}
	w.status = status
	if w.err == nil {
		_, w.err = io.WriteString(w.out, text+status)
	}
}

// Style is a colour or a weight.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

func (w *Writer) paint(style Style, text string) string {
	if !w.color || style == Plain {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

var styleCode = lazyregexp.New(`\x1b\[[0-9;]*m`)

// Unstyled returns another program's output without the codes for colour and weight.
func Unstyled(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return styleCode.ReplaceAllString(text, "")
}

// Break writes an empty line.
func (w *Writer) Break() { w.write("\n") }

// Line writes one line, unwrapped, so that it can be copied.
func (w *Writer) Line(style Style, format string, args ...any) {
	w.write(w.paint(style, Escape(fmt.Sprintf(format, args...))) + "\n")
}

// Heading starts a section. It wraps only on a terminal.
func (w *Writer) Heading(format string, args ...any) {
	w.Break()
	if w.Width == 0 {
		w.Line(Bold, format, args...)
		return
	}
	for _, line := range wrap(Escape(fmt.Sprintf(format, args...)), w.Width) {
		w.Line(Bold, "%s", line)
	}
}

// Prose writes sentences after a lead, such as an indent or a label, and wraps
// them under their own start.
func (w *Writer) Prose(lead, format string, args ...any) {
	width := proseWidth
	if w.Width > 0 {
		width = min(w.Width, width)
	}
	var b strings.Builder
	for i, line := range wrap(Escape(fmt.Sprintf(format, args...)), width-columns(lead)) {
		if i == 1 {
			lead = strings.Repeat(" ", columns(lead))
		}
		b.WriteString(lead + line + "\n")
	}
	w.write(b.String())
}

// Text writes lines that keep their breaks, such as another program's message.
func (w *Writer) Text(text string) {
	for line := range strings.Lines(text) {
		w.Line(Plain, "%s", untab(line))
	}
}

// JSON writes v for programs.
func (w *Writer) JSON(v any) error {
	return streamJSON(w, v, jsontext.EscapeForHTML(false), jsontext.WithIndent("  "))
}

// streamJSON writes v and a line end as package json would, but in pieces: the report on a fleet is
// tens of megabytes.
func streamJSON(w io.Writer, v any, options ...json.Options) error {
	out := bufio.NewWriterSize(w, 64<<10)
	if err := json.MarshalWrite(out, v, jsonv1.DefaultOptionsV1(), json.JoinOptions(options...)); err != nil {
		return err
	}
	_ = out.WriteByte('\n') // Flush reports its error.
	return out.Flush()
}

// Diff writes a unified diff.
func (w *Writer) Diff(diff string) {
	styles := map[byte]Style{'+': Green, '-': Red, '@': Cyan}
	for line := range strings.Lines(diff) {
		w.Line(styles[line[0]], "  %s", untab(line))
	}
}

// untab returns a line without its end, and with spaces for the tabs that [Escape] would spell out.
func untab(line string) string {
	return strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")
}
