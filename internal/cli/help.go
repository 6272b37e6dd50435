package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// addHelp gives root its help, its completion and its hints for unknown flags. The
// streams must be set first, because cobra's completion command keeps them.
func (a *app) addHelp(root *cobra.Command) {
	root.SetHelpFunc(func(cmd *cobra.Command, _ []string) { writeHelp(a.Out, cmd) })
	root.SetFlagErrorFunc(hintAtFlag)
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { completeValue(cmd, flag) })
		switch cmd.Name() {
		case "help":
			cmd.Use, cmd.Short, cmd.Long = "help [COMMAND]", "Show the help of a command", ""
			cmd.Example = "  akshift help migrate"
			cmd.Args = func(_ *cobra.Command, args []string) error {
				_, _, err := root.Find(args)
				return err
			}
		case "completion":
			cmd.Use, cmd.Short = "completion SHELL", "Print a shell completion script"
			cmd.Long = cmd.Short + ". To load it in every new shell, follow `akshift completion SHELL --help`."
			cmd.Example = "  source <(akshift completion bash)\n  akshift completion zsh --help"
			// Otherwise a misspelt shell gets the help for its script, with exit code 0.
			cmd.RunE = func(*cobra.Command, []string) error { return usagef("name a SHELL: bash, zsh, fish or powershell") }
		}
	}
}

// writeHelp writes a command's help to fit the terminal.
func writeHelp(w *ui.Writer, cmd *cobra.Command) {
	if cmd.Long == "" {
		w.Prose("", "%s.", cmd.Short)
	}
	writeDescription(w, cmd.Long)
	w.Heading("Usage:")
	w.Line(ui.Plain, "  %s", cmd.UseLine())
	if cmd.Example != "" {
		w.Heading("Examples:")
		w.Text(cmd.Example)
	}
	shown := xslices.Filter(cmd.Commands(), func(sub *cobra.Command) bool { return !sub.Hidden })
	commands := xslices.Map(shown, func(sub *cobra.Command) []string { return []string{sub.Name(), sub.Short} })
	if len(commands) > 0 {
		w.Heading("Commands:")
		w.Table("  ", nil, commands)
	}
	w.Heading("Flags:")
	w.Text(cmd.Flags().FlagUsagesWrapped(w.Width))
}

var (
	// paragraph matches lines that start at the margin, or any one other line.
	paragraph = lazyregexp.New(`(?m)^\S.*(\n\S.*)*|^.*`)
	// term matches the start of a line in a list of terms and their meanings.
	term = lazyregexp.New(`^ +\S+  +`)
)

// writeDescription wraps paragraphs and lists anew, and leaves commands as they are.
func writeDescription(w *ui.Writer, text string) {
	if text == "" {
		return
	}
	for _, part := range paragraph.FindAllString(strings.TrimSpace(text), -1) {
		if command, ok := strings.CutPrefix(part, "\t"); ok {
			w.Line(ui.Plain, "  %s", command)
			continue
		}
		lead := term.FindString(part)
		w.Prose(lead, "%s", strings.ReplaceAll(part[len(lead):], "\n", " "))
	}
}

// completeValue has the shell offer paths only where the flag's help asks for one.
func completeValue(cmd *cobra.Command, flag *pflag.Flag) {
	directive := cobra.ShellCompDirectiveNoFileComp
	switch value, _ := pflag.UnquoteUsage(flag); value {
	case "", "FILE", "PROGRAM", "SOURCE", "CLUSTER":
		return
	case "FOLDER":
		directive = cobra.ShellCompDirectiveFilterDirs
	}
	// It fails only for a flag that has its own completion.
	_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(nil, directive))
}

// hintAtFlag adds to the error for an unknown flag what may have been meant.
func hintAtFlag(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	switch name := unknown.GetSpecifiedName(); {
	case name == "dry-run" && cmd.Flag("apply") != nil:
		return fmt.Errorf("%w: remove it, since every run is a dry run unless you pass --apply", err)
	case (name == "g" || name == "resource-group") && cmd.Flag("cluster") != nil:
		return fmt.Errorf("%w: give the resource group with the cluster, as group/name", err)
	case len(name) > 1:
		nearest, likeness := "", 0.7
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if l := levenshtein.Match(name, flag.Name, nil); l > likeness {
				nearest, likeness = flag.Name, l
			}
		})
		if nearest != "" {
			return fmt.Errorf("%w: did you mean --%s?", err, nearest)
		}
	}
	return err
}
