package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/poll"
	"github.com/akshift/akshift/internal/target"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// usageError is a command line that makes no sense.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// takes checks the number of arguments, and names them if it is wrong.
func takes(fewest, most int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < fewest || len(args) > most {
			return usagef("%s takes %s, but got %s", cmd.Name(), what, ui.Count(len(args), "argument"))
		}
		return nil
	}
}

// choice is a flag that takes words from a fixed set.
type choice[T ~string] struct {
	allowed []T
	kind    string
	get     func() string
	set     func(T)
}

func (c choice[T]) String() string { return c.get() }
func (c choice[T]) Type() string   { return c.kind }

func (c choice[T]) Set(text string) error {
	words := []string{text}
	if c.kind == "strings" {
		words = strings.Split(text, ",")
	}
	for _, word := range words {
		i := slices.IndexFunc(c.allowed, func(a T) bool { return strings.EqualFold(string(a), strings.TrimSpace(word)) })
		if i < 0 {
			return fmt.Errorf("choose from %s", xslices.Join(c.allowed, ", "))
		}
		c.set(c.allowed[i])
	}
	return nil
}

// declare gives the flag its validation, help and completion.
func (c choice[T]) declare(cmd *cobra.Command, name, usage string) {
	name, short, _ := strings.Cut(name, ",")
	cmd.Flags().VarP(c, name, short, usage+": "+xslices.Join(c.allowed, ", "))
	// It fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(strings.Fields(xslices.Join(c.allowed, " ")), cobra.ShellCompDirectiveNoFileComp))
}

// oneOf declares a flag that takes one word. The name may end in ",x" for a short form.
func oneOf[T ~string](cmd *cobra.Command, p *T, name, usage string, allowed ...T) {
	choice[T]{allowed, "string", func() string { return string(*p) }, func(v T) { *p = v }}.declare(cmd, name, usage)
}

// someOf declares a flag that takes several words, repeated or with commas.
func someOf[T ~string](cmd *cobra.Command, p *[]T, name, usage string, allowed ...T) {
	choice[T]{allowed, "strings", func() string { return xslices.Join(*p, ",") }, func(v T) { *p = append(*p, v) }}.declare(cmd, name, usage)
}

// format is the value of --output.
type format string

const (
	formatText     format = "text"
	formatJSON     format = "json"
	formatMarkdown format = "markdown"
	formatCSV      format = "csv"
	formatHTML     format = "html"
	formatSARIF    format = "sarif"
)

func (f *format) declare(cmd *cobra.Command, more ...format) {
	*f = formatText
	oneOf(cmd, f, "output,o", "the output `FORMAT`", append([]format{formatText, formatJSON}, more...)...)
}

// acceptance is the value of --accept, and of --allow-unchecked.
type acceptance struct{ finding.Overrides }

func (a *acceptance) declare(cmd *cobra.Command) {
	cmd.Flags().Var(a, "accept", "override findings with this `CODE`; CODE:WHAT overrides only those about one subject or attribute; can be repeated")
	_ = cmd.RegisterFlagCompletionFunc("accept", completeCodes)
}

func (a *acceptance) declareAllowUnchecked(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.AllowUnchecked, "allow-unchecked", false, "continue even if some checks could not run")
}

func (a *acceptance) String() string {
	cases := xslices.Map(a.Cases, func(c finding.Case) finding.Code { return c.Code + ":" + finding.Code(c.What) })
	return xslices.Join(slices.Concat(a.Codes, cases), ",")
}

func (a *acceptance) Type() string { return "codes" }

func (a *acceptance) Set(text string) error {
	for word := range strings.SplitSeq(text, ",") {
		code, what, narrowed := strings.Cut(word, ":")
		rule, err := lookUpRule(code)
		if err != nil {
			return err
		}
		if rule.Final {
			return fmt.Errorf("%s cannot be overridden. %s", rule.Code, rule.Remedy)
		}
		if narrowed {
			a.Cases = append(a.Cases, finding.Case{Code: rule.Code, What: strings.TrimSpace(what)})
		} else {
			a.Codes = append(a.Codes, rule.Code)
		}
	}
	return nil
}

// consent holds the flags that allow a command to change something.
type consent struct {
	apply, yes bool
}

func (c *consent) declare(cmd *cobra.Command, usage string) {
	cmd.Flags().BoolVar(&c.apply, "apply", false, usage)
	cmd.Flags().BoolVar(&c.yes, "yes", false, "with --apply, skip the confirmation prompt; this does not override any finding")
}

// check refuses, before any work is done, an --apply that nobody could confirm.
func (c consent) check(a *app, args []string) error {
	if c.apply && !c.yes && (!a.Interactive || slices.Contains(args, stdin)) {
		return usagef("--apply asks for confirmation, but there is no terminal to prompt on: pass --yes")
	}
	return nil
}

// ask returns the function that has the user confirm with the cluster's name.
func (c consent) ask(a *app, cluster aks.ID) func(context.Context) error {
	return func(ctx context.Context) error {
		if c.yes {
			return nil
		}
		return a.Confirm(ctx, "the cluster's name", cluster.Name())
	}
}

// pace holds the flags of commands that wait.
type pace struct{ poll.Pace }

func (p *pace) declare(cmd *cobra.Command, interval, timeout time.Duration, awaited string) {
	cmd.Flags().DurationVar(&p.Interval, "poll-interval", interval, "the `TIME` between status checks while waiting")
	cmd.Flags().DurationVar(&p.Timeout, "timeout", timeout, "stop waiting for "+awaited+" after this `TIME`, such as 90m, with exit code 3")
}

func (p pace) check() error {
	if p.Interval <= 0 {
		return usagef("--poll-interval must be more than zero")
	}
	return nil
}

// only returns an error if one of the flags was given, and their condition does not hold.
func only(cmd *cobra.Command, holds bool, condition string, flags ...string) error {
	for _, name := range flags {
		if !holds && cmd.Flags().Changed(name) {
			return usagef("--%s is only for %s", name, condition)
		}
	}
	return nil
}

// targetFlag is the row that a flag names. Its Name is empty if the flag was not given.
type targetFlag struct{ target.Target }

func (f *targetFlag) declare(cmd *cobra.Command, name, usage string, rows []target.Target) {
	names := xslices.Map(rows, func(t target.Target) string { return t.Name })
	set := func(name string) { f.Target = rows[slices.Index(names, name)] }
	choice[string]{names, "string", func() string { return f.Name }, set}.declare(cmd, name, usage)
}

// summaries lists targets for a command's help.
func summaries(rows []target.Target) string {
	cells := xslices.Map(rows, func(t target.Target) []string { return []string{"  " + t.Name, t.Summary} })
	return strings.Join(ui.Columns(cells), "\n")
}
