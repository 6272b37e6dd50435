package syntax

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/xslices"
)

// Expr is an expression. Convert only references, keywords and numbers to it:
// text from a document goes through [String].
type Expr string

// Tall reports whether e takes several lines.
func (e Expr) Tall() bool { return strings.Contains(string(e), "\n") }

func (e Expr) indented(margin string) string {
	return strings.ReplaceAll(strings.ReplaceAll(string(e), "\n", "\n"+margin), "\n"+margin+"\n", "\n\n")
}

// String is a string that stays text, whatever it holds.
func String[S ~string](text S) Expr {
	return Expr(hclwrite.TokensForValue(cty.StringVal(string(text))).Bytes())
}

// Bool is true or false.
func Bool(b bool) Expr { return Expr(strconv.FormatBool(b)) }

// Template is a string made of text around the value of an expression.
func Template(before string, value Expr, after string) Expr {
	start, end := String(before), String(after)
	return start[:len(start)-1] + "${" + value + "}" + end[1:]
}

// Call is a function call.
func Call(name string, args ...Expr) Expr { return Expr(name) + "(" + commas(args) + ")" }

// Index is e[key].
func (e Expr) Index(key Expr) Expr { return e + "[" + key + "]" }

// Commented is an item of a [Column] with a comment above it.
func (e Expr) Commented(text string) Expr { return Expr(comment(text)) + "\n" + e }

// List is a list, on one line if it is short.
func List(items ...Expr) Expr {
	const longestInline = 60
	if inline := "[" + commas(items) + "]"; !inline.Tall() && (len(items) < 2 || len(inline) <= longestInline) {
		return inline
	}
	return Column(items...)
}

// Strings is a [List] of strings.
func Strings[S ~string](texts ...S) Expr { return List(xslices.Map(texts, String)...) }

// Column is a list with a line for each item.
func Column(items ...Expr) Expr {
	var out strings.Builder
	for _, item := range items {
		out.WriteString(indent + item.indented(indent) + ",\n")
	}
	return Expr("[\n" + out.String() + "]")
}

// Object is an object with the attributes of a body.
func Object(b *Body) Expr {
	if len(b.entries) == 0 {
		return "{}"
	}
	var out strings.Builder
	b.write(&out, indent)
	return Expr("{\n" + out.String() + "}")
}

var (
	plainKey = lazyregexp.New(`^[A-Za-z_][\w-]*$`)
	// keywords are identifiers that cannot stand unquoted as a key.
	keywords = []string{"for", "null", "true", "false"}
)

// Map is an [Object] whose keys users chose. They are all quoted if one must be.
func Map(b *Body) Expr {
	odd := func(e entry) bool { return !plainKey.MatchString(e.head) || slices.Contains(keywords, e.head) }
	if !slices.ContainsFunc(b.entries, odd) {
		return Object(b)
	}
	var quoted Body
	for _, e := range b.entries {
		quoted.Set(string(String(e.head)), e.value)
	}
	return Object(&quoted)
}

func commas(items []Expr) Expr { return Expr(xslices.Join(items, ", ")) }
