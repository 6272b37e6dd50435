// Package shell writes commands that people can copy, and runs those that they typed.
package shell

import (
	"strings"

	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/xslices"
)

var plain = lazyregexp.New(`^[\w@%+=:,./-]+$`)

// Quote returns text as one word of a POSIX shell.
func Quote[S ~string](text S) string {
	if plain.MatchString(string(text)) {
		return string(text)
	}
	return "'" + strings.ReplaceAll(string(text), "'", `'\''`) + "'"
}

// Join returns a command line.
func Join(words ...string) string {
	return strings.Join(xslices.Map(words, Quote), " ")
}
