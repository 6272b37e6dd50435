package source

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/lazyregexp"
)

// removal is an attribute, a block, a key or an item that goes. Its comments stay.
type removal hcl.Range

func (r removal) file() string { return r.Filename }

var (
	// restOfLine matches what may follow an entry that has its lines to itself. Its group is a comment.
	restOfLine = lazyregexp.New(`^[ \t]*,?[ \t]*((?:#|//)[^\r\n]*|/\*[^\r\n]*\*/)?[ \t]*(?:\r?\n|$)`)
	nextComma  = lazyregexp.New(`^\s*,[ \t]*`)
	lastComma  = lazyregexp.New(`,\s*$`)
	emptyLine  = lazyregexp.New(`^[ \t]*\r?\n`)
	// opening and closing match a line after or before which no empty one belongs.
	opening = lazyregexp.New(`(^|\n[ \t]*|[{\[])[ \t]*\r?\n$`)
	closing = lazyregexp.New(`^[ \t]*[}\]]|^$`)
)

func (r removal) set(src []byte, _ cty.Value) []byte {
	start, end, margin := r.Start.Byte, r.End.Byte, marginAt(src, r.Start.Byte)
	line, rest := bytes.LastIndexByte(src[:start], '\n')+1, restOfLine.FindSubmatch(src[end:])
	isLast := !nextComma.Match(src[end:])
	ownsLines := line+len(margin) == start && rest != nil
	switch comma := lastComma.FindIndex(src[:start]); {
	case isLast && comma != nil && (!ownsLines || strings.HasSuffix(r.Filename, ".json")):
		return keepingComments(src, comma[0], end, "")
	case !ownsLines:
		return keepingComments(src, start, end+len(nextComma.Find(src[end:])), "")
	}
	end += len(rest[0])
	if comments := commentsIn(src[start:end]); len(comments) > 0 {
		return splice(src, line, end, linesOfComments(comments, margin, lineEnding(src)))
	}
	before, after := src[:line], src[end:]
	if line == 0 || opening.Match(before) {
		after = after[len(emptyLine.Find(after)):]
	}
	if closing.Match(after) {
		before = bytes.TrimRight(before, " \t\r\n")
		after = slices.Concat([]byte(lineEnding(src)), after)
	}
	return slices.Concat(before, after)
}

// keepingComments is [splice] for code. Comments that would be lost go above the line.
func keepingComments(src []byte, start, end int, text string) []byte {
	lost := slices.DeleteFunc(commentsIn(src[start:end]), func(comment string) bool { return strings.Contains(text, comment) })
	line := bytes.LastIndexByte(src[:start], '\n') + 1
	return splice(splice(src, start, end, text), line, line, linesOfComments(lost, marginAt(src, start), lineEnding(src)))
}

func commentsIn(code []byte) (comments []string) {
	tokens, _ := hclsyntax.LexConfig(code, "", hcl.InitialPos)
	for _, t := range tokens {
		if t.Type == hclsyntax.TokenComment {
			comments = append(comments, strings.TrimSpace(string(t.Bytes)))
		}
	}
	return comments
}

func linesOfComments(comments []string, margin, newline string) string {
	var lines strings.Builder
	for _, comment := range comments {
		lines.WriteString(margin + comment + newline)
	}
	return lines.String()
}
