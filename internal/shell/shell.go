// Package shell writes commands that people can copy, and runs those that they typed.
package shell

import (
	"strings"

	"github.com/akshift/akshift/internal/xslices"
)

// plain holds the characters that mean nothing to a shell.
const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-"

// Quote returns text as one word of a POSIX shell.
func Quote[S ~string](text S) string {
	if text != "" && strings.TrimLeft(string(text), plain) == "" {
		return string(text)
	}
	return "'" + strings.ReplaceAll(string(text), "'", `'\''`) + "'"
}

// Join returns a command line.
func Join(words ...string) string {
	return strings.Join(xslices.Map(words, Quote), " ")
}
