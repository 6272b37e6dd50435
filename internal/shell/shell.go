// Package shell writes commands that people can copy, and runs those that they typed.
package shell

import (
	"strings"

	"github.com/akshift/akshift/internal/xslices"
)

// special reports whether a character may mean something to a shell.
func special(r rune) bool {
	alphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	return !alphanumeric && !strings.ContainsRune("/-._@%+=:,", r)
}

// Quote returns text as one word of a POSIX shell.
func Quote[S ~string](text S) string {
	if text != "" && !strings.ContainsFunc(string(text), special) {
		return string(text)
	}
	return "'" + strings.ReplaceAll(string(text), "'", `'\''`) + "'"
}

// Join returns a command line.
func Join(words ...string) string {
	return strings.Join(xslices.Map(words, Quote), " ")
}
