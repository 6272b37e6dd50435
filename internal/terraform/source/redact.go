package source

import (
	"bytes"
	"cmp"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/akshift/akshift/internal/lazyregexp"
)

const hidden = "(sensitive value)"

// Diff returns the change of a file as a unified diff with no secret in it. The lines are compared
// before they are redacted, so a change of a hidden value still shows as one.
func Diff(path string, before, after []byte, public ...string) string {
	name := filepath.ToSlash(path)
	// It fails only for edits that do not fit the text.
	diff, _ := udiff.ToUnifiedDiff(name, name, string(before), udiff.Lines(string(before), string(after)), udiff.DefaultContextLines)
	shown := string(Redact(path, before, public...))
	removed, added := strings.SplitAfter(shown, "\n"), strings.SplitAfter(string(Redact(path, after, public...)), "\n")
	growth := 0
	for _, hunk := range diff.Hunks {
		at := hunk.FromLine - 1
		for i, line := range hunk.Lines {
			switch line.Kind {
			case udiff.Insert:
				hunk.Lines[i].Content, growth = added[at+growth], growth+1
				// A comment that was hidden beside a secret stays so when that goes.
				if m := loneComment.FindStringSubmatch(line.Content); m != nil && bytes.Contains(before, []byte(m[1])) && !strings.Contains(shown, m[1]) {
					hunk.Lines[i].Content = strings.Replace(line.Content, m[1], m[2]+" "+hidden, 1)
				}
			case udiff.Delete:
				hunk.Lines[i].Content, at, growth = removed[at], at+1, growth-1
			case udiff.Equal:
				hunk.Lines[i].Content, at = removed[at], at+1
			}
		}
	}
	return diff.String()
}

var loneComment = lazyregexp.New(`^\s*((#|//|/\*).*\S)`)

// Redact returns a file for display. Every line keeps its number.
//
// Terraform code loses what looks like a secret. Any other file is one of values, and loses every
// comment and literal but those that an edit is about, or that are public. One that does not parse
// loses everything.
func Redact(path string, src []byte, public ...string) []byte {
	find := literalsOfHCL
	switch strings.ToLower(filepath.Ext(path)) {
	case ".tf", ".tofu":
		find = secretsOfCode
	case ".json":
		find = literalsOfJSON
	case ".yaml", ".yml":
		find = literalsOfYAML
	}
	spans, ok := find(src)
	if !ok {
		spans = []span{{0, len(src)}}
	}
	return hide(src, slices.DeleteFunc(spans, func(s span) bool { return slices.Contains(public, string(src[s.start:s.end])) }))
}

// span is a range of bytes.
type span struct{ start, end int }

// textOfLine matches a line without the space around it.
var textOfLine = lazyregexp.New(`\S(?:.*\S)?`)

// hide replaces what each line has of some spans, which do not overlap.
func hide(src []byte, spans []span) (shown []byte) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	done := 0
	for _, s := range spans {
		shown = append(append(shown, src[done:s.start]...), textOfLine.ReplaceAllLiteral(src[s.start:s.end], []byte(hidden))...)
		done = s.end
	}
	return append(shown, src[done:]...)
}

var (
	editWords  = []string{"", "/", "true", "false", "null", "none", "kubenet", "azure", "overlay", "calico", "cilium", "systemassigned", "userassigned"}
	resourceID = lazyregexp.New(`(?i)^/subscriptions/[\w-]+(/[\pL\pN_.()-]+)*$`)
)

// aboutEdit reports whether a literal is of a kind that akshift's edits set, none of which is a secret.
func aboutEdit(literal string) bool {
	_, err := netip.ParsePrefix(literal)
	return err == nil || slices.Contains(editWords, strings.ToLower(literal)) || resourceID.MatchString(literal)
}
