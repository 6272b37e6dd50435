package aks

import (
	"strings"

	"github.com/akshift/akshift/internal/lazyregexp"
)

// A value in a command line or a log is in quotes, or one word. A header may start it with a scheme.
const commandValue = `(?:(?:Bearer|Basic|[Tt]oken) +)?(\\?"[^"]*"|'[^']*'|[^\s"'&;,}]+)`

var (
	// namedValue matches name=value, a flag with its value and, as in a header or in JSON, name: value.
	namedValue = lazyregexp.New(`(?:([?&]code|[\w.-]+)(?:=|\\?"?: *)|(?:^|\s)-([\w-]+) +)` + commandValue)
	// userFlag matches curl's user and password. Docker's flag of that name takes numbers.
	userFlag = lazyregexp.New(`((?:^|\s)(?:-u *|--user[ =]+)["']?[^\s:\d][^\s:]*:)('[^']*'|"[^"$]*"|[^\s"'$][^\s"']*)`)
)

// RedactCommand is [RedactText] for a command line that a user typed, or for its output. It also
// removes each value that has a secret's name. One that the shell takes from a variable stays.
func RedactCommand(text string) string {
	text = urlToken.ReplaceAllString(RedactText(text), "${1}"+Redaction+"@")
	text = userFlag.ReplaceAllString(text, "${1}"+Redaction)
	var b strings.Builder
	for at := namedValue.FindStringSubmatchIndex(text); at != nil; at = namedValue.FindStringSubmatchIndex(text) {
		name, value := strings.TrimLeft(text[max(at[2], at[4]):max(at[3], at[5])], "-"), text[at[6]:at[7]]
		secret := strings.EqualFold(name, "Authorization") || secretField(name, strings.Trim(value, `"'`))
		b.WriteString(text[:at[6]])
		// A harmless value is read on, as it may hold further names.
		if text = text[at[6]:]; secret && !strings.HasPrefix(strings.TrimPrefix(value, `"`), "$") {
			b.WriteString(Redaction)
			text = text[len(value):]
		}
	}
	return b.String() + text
}
