// Package ui is how akshift talks to people: results on standard output,
// progress on standard error, and one prompt.
//
// Names, tags and messages come from clusters and from other programs, so all
// text is escaped on its way out.
package ui

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// Terminal holds the streams of a run.
type Terminal struct {
	In       io.Reader
	Out, Err *Writer
	// Interactive is set if a person can answer a prompt.
	Interactive bool
}

// System returns the streams of the process.
func System() *Terminal {
	t := &Terminal{In: os.Stdin, Out: fileWriter(os.Stdout), Err: fileWriter(os.Stderr)}
	t.Interactive = term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd()))
	return t
}

func fileWriter(f *os.File) *Writer {
	w := NewWriter(f)
	width, _, err := term.GetSize(int(f.Fd()))
	if err != nil {
		return w
	}
	w.Width = width
	w.Live = os.Getenv("TERM") != "dumb" && enableEscapes(f)
	w.color = w.Live && os.Getenv("NO_COLOR") == ""
	return w
}

// Confirm asks the user to type a word, and returns an error unless they do.
func (t *Terminal) Confirm(ctx context.Context, what, word string) error {
	t.Err.write("\n" + t.Err.paint(Bold, Escape(fmt.Sprintf("To continue, type %s (%s): ", what, word))))
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(t.In).ReadString('\n')
		answer <- strings.TrimSpace(line)
	}()
	select {
	case <-ctx.Done():
		t.Err.Break()
		return ctx.Err()
	case got := <-answer:
		if got != word {
			return errors.New("not confirmed, so nothing was applied")
		}
		return nil
	}
}
