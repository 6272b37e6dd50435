package ui

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html"
	"io"
	"strings"
)

// Each page starts with these.
var (
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// Page is a report in one HTML file. Its policy lets it load nothing, and run no script but its
// own, which must put the data on the page only as text.
type Page struct {
	// HTML has the placeholders {{policy}}, {{style}}, {{script}}, {{summary}} and {{data}}.
	HTML, Style, Script string
}

// Write writes the page with a summary that needs no script, and with data as JSON.
func (p Page) Write(w io.Writer, summary string, data any) error {
	// A checkout on Windows may have changed the line ends, and a browser hashes its own.
	unix := strings.NewReplacer("\r\n", "\n").Replace
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(unix(text)))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	style, script := pageStyle+p.Style, pageScript+p.Script
	fill := strings.NewReplacer(
		"{{policy}}", fmt.Sprintf("default-src 'none'; img-src data:; style-src %s; script-src %s", hash(style), hash(script)),
		"{{style}}", style, "{{script}}", script, "{{summary}}", html.EscapeString(summary),
	)
	before, after, _ := strings.Cut(p.HTML, "{{data}}")
	if _, err := fill.WriteString(w, before); err != nil {
		return err
	}
	if err := streamJSON(w, data); err != nil { // It escapes "<", so the element cannot be ended.
		return err
	}
	_, err := fill.WriteString(w, after)
	return err
}
