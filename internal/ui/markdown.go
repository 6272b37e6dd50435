package ui

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/xslices"
)

// Markdown returns text that stays text in Markdown, even in a table. An entity
// neither starts markup nor, as a backslash would, leaves a mention or a link working.
func Markdown(text string) string {
	var b strings.Builder
	previous := ' '
	for _, r := range Escape(text) {
		switch {
		case r == '_' && (unicode.IsLetter(previous) || unicode.IsDigit(previous)):
			b.WriteRune(r) // It could only end emphasis, and none can start.
		case r == '@', r == '#':
			b.WriteString(string(r) + "&#8203;") // A space of no width.
		case strings.ContainsRune("\\`*_[]<>|&~$!", r), r == '/' && previous == ':':
			fmt.Fprintf(&b, "&#%d;", r)
		default:
			b.WriteRune(r)
		}
		previous = r
	}
	return b.String()
}

// MarkdownHeading writes a heading of plain text. Only a title, of level 1, has no empty line above it.
func (w *Writer) MarkdownHeading(level int, text string) {
	if level > 1 {
		w.Break()
	}
	w.write(strings.Repeat("#", level) + " " + Markdown(text) + "\n")
}

// MarkdownParagraph writes sentences, in which `backticks` hold commands.
func (w *Writer) MarkdownParagraph(text string) { w.write("\n" + withCode(text) + "\n") }

// MarkdownList writes sentences as the items of a list.
func (w *Writer) MarkdownList(items []string) {
	w.Break()
	for _, item := range items {
		w.write("- " + withCode(item) + "\n")
	}
}

// withCode is [Markdown] that keeps each pair of backticks as a code span, in which all is text.
func withCode(text string) string {
	parts := strings.Split(text, "`")
	for i, part := range parts {
		switch {
		case len(parts)%2 == 0 || i > 0 && i < len(parts)-1 && part == "":
			return Markdown(text) // The backticks are no simple pairs.
		case i%2 == 1:
			parts[i] = Escape(part)
		default:
			parts[i] = Markdown(part)
		}
	}
	return strings.Join(parts, "`")
}

// MarkdownCode writes lines in a fence that none of them can close.
func (w *Writer) MarkdownCode(language, code string) {
	fence := "```"
	for strings.Contains(code, fence) {
		fence += "`"
	}
	w.write("\n" + fence + language + "\n")
	w.Text(code)
	w.write(fence + "\n")
}

// MarkdownTable writes rows of plain text under a header, if there are any.
func (w *Writer) MarkdownTable(header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	line := func(cells []string) string {
		return "| " + strings.Join(xslices.Map(cells, Markdown), " | ") + " |\n"
	}
	w.write("\n" + line(header) + strings.Repeat("| --- ", len(header)) + "|\n")
	for _, row := range rows {
		w.write(line(row))
	}
}

// MarkdownFindings writes findings as a table, if there are any.
func (w *Writer) MarkdownFindings(list finding.List) {
	var rows [][]string
	for _, f := range list {
		where := f.Subject
		if f.File != "" {
			where += fmt.Sprintf(" (%s:%d)", f.File, f.Line)
		}
		rows = append(rows, []string{label(f), string(f.Code), where, f.Message, strings.ReplaceAll(f.Remedy, "`", "")})
	}
	w.MarkdownTable([]string{"Severity", "Code", "Subject", "Finding", "Remedy"}, rows)
}
