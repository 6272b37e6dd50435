// Package cli is the command line: flags, wiring, views and exit codes. Each command is an options
// struct, a constructor, and a run method that calls the procedure in its feature's package.
package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/ui"
)

// The exit codes.
const (
	exitDone      = 0
	exitUnsafe    = 1
	exitFailed    = 2
	exitUndecided = 3
)

// Main runs akshift as a process, and returns its exit code.
func Main() int {
	delayFirstCollection()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	handleSignals(stop)
	return Run(ctx, os.Args[1:], os.Environ(), ui.System())
}

// handleSignals calls stop when the process is asked to end, so that it cleans up. A second
// interrupt, or SIGQUIT, removes the temporary folders and ends the process at once.
func handleSignals(stop func()) {
	// A reader that leaves must not kill a run in the middle of its work.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	signals := make(chan os.Signal, 8)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT)
	if !signal.Ignored(syscall.SIGHUP) { // It is, under nohup.
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		interrupted := false
		for sig := range signals {
			switch {
			case sig == syscall.SIGHUP: // A terminal that closes may send several, and nobody is there to insist.
				stop()
			case sig != syscall.SIGQUIT && !interrupted:
				interrupted = true
				stop()
			default:
				safefile.RemoveTempDirs()
				die(sig)
			}
		}
	}()
}

// die ends the process as a signal does that has no handler.
func die(sig os.Signal) {
	signal.Reset(sig)
	if self, err := os.FindProcess(os.Getpid()); err != nil || self.Signal(sig) != nil {
		os.Exit(exitFailed) // Windows cannot send one.
	}
}

// Run runs one command line in an environment of KEY=VALUE entries, and returns
// its exit code.
func Run(ctx context.Context, args, env []string, term *ui.Terminal) int {
	a := &app{Terminal: term, env: env}
	root := newRoot(a)
	root.SetArgs(append([]string{}, args...)) // Given nil, cobra reads os.Args.
	root.SetOut(term.Out)
	root.SetErr(term.Err)
	a.addHelp(root)
	cmd, err := root.ExecuteContextC(ctx)
	if writeErr := term.Out.Err(); writeErr != nil && finding.Failure(err) == nil {
		err = writeErr
	}
	if a.lastLines != nil {
		defer a.lastLines(finding.Failure(err) != nil)
	}

	switch _, misused := errors.AsType[usageError](err); {
	case err == nil:
		return exitDone
	case errors.Is(err, finding.ErrUnsafe):
		return exitUnsafe
	case errors.Is(err, finding.ErrUndecided):
		return exitUndecided
	case errors.Is(err, syscall.EPIPE) && term.Out.Err() != nil: // The reader has had enough.
	case errors.Is(err, context.Canceled):
		term.Err.Failed("interrupted: run the same command again to continue")
	case misused || !a.started:
		term.Err.Failed(strings.TrimSpace(err.Error()))
		term.Err.Line(ui.Plain, "See `%s --help`.", cmd.CommandPath())
	default:
		term.Err.Failed(err.Error())
	}
	return exitFailed
}

// app is what all commands share.
type app struct {
	*ui.Terminal
	env   []string
	debug bool
	// started is set once the command line has been understood.
	started bool
	// lastLines, if not nil, prints what must follow all else, even the report of an error.
	lastLines func(failed bool)
}

// getenv returns the last value of a variable, as a child process would see it.
func (a *app) getenv(name string) (value string) {
	for _, entry := range a.env {
		if v, ok := strings.CutPrefix(entry, name+"="); ok {
			value = v
		}
	}
	return value
}

// runs adapts a run method to cobra.
func (a *app) runs(run func(context.Context, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		a.started = true
		return run(cmd.Context(), args)
	}
}

// command is what the struct of each command embeds.
type command struct {
	*app
	cmd    *cobra.Command
	output format
}

// report prints a result, as JSON or with its view, and returns the verdict on it.
func (c command) report(result any, view func(), verdict error) error {
	if c.output == formatJSON {
		return errors.Join(c.Out.JSON(result), verdict)
	}
	view()
	return verdict
}

// beside returns where text goes that belongs with a result: to standard output, unless that holds another format.
func (c command) beside() *ui.Writer {
	if c.output != formatText {
		return c.Err
	}
	return c.Out
}
