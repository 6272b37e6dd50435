package snapshot

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/akshift/akshift/internal/aks"
)

// position is a place in the input. Both numbers count from 1, columns in
// characters.
type position struct{ line, column int }

var start = position{1, 1}

// positionIn returns the position of a byte offset.
func positionIn(text string, offset int) position {
	before := text[:offset]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return position{strings.Count(before, "\n") + 1, utf8.RuneCountInString(line) + 1}
}

// inputError says what is wrong with the input, where, and what to do. The
// input may hold secrets, so it quotes keys and IDs but never a setting.
type inputError struct {
	at      position
	problem string
	remedy  string
	// kind is nil, or one of the errors below.
	kind error
}

var (
	// ErrLimit is in the chain of an error about input that is too large or too deep.
	ErrLimit       = errors.New("over the limit")
	errRepeatedKey = errors.New("repeated key")
)

func (e *inputError) Unwrap() error { return e.kind }

func (e *inputError) of(kind error) *inputError {
	e.kind = kind
	return e
}

func (e *inputError) Error() string {
	return fmt.Sprintf("%d:%d: %s; %s", e.at.line, e.at.column, e.problem, e.remedy)
}

// fault returns an error at p, whose remedy is to save the cluster again.
func (p position) fault(format string, args ...any) *inputError {
	return (&inputError{at: p, problem: fmt.Sprintf(format, args...)}).remake(aks.KindCluster)
}

// remake sets the remedy to the command that prints this kind of resource.
func (e *inputError) remake(kind aks.Kind) *inputError {
	return e.advise("save it again with: az " + forms[kind].command + " -o json")
}

func (e *inputError) advise(remedy string) *inputError {
	e.remedy = remedy
	return e
}

func tooLarge(at position) *inputError {
	return at.fault("the input is over the limit of %d MiB or %d million values", MaxBytes>>20, maxValues/1_000_000).
		advise("split it, for instance with: az aks list -g GROUP -o json").of(ErrLimit)
}

func tooDeep(at position) *inputError {
	return at.fault("the input is nested over the limit of %d levels", maxDepth).of(ErrLimit)
}

func repeatedKey(at position, key string) *inputError {
	return at.fault("the key %q appears twice", key).of(errRepeatedKey)
}
