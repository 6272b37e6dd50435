package terraform

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/xslices"
)

// environment returns the variables of a run. Of two with one name, the later counts.
func (p Program) environment() []string {
	if p.terragrunt != "" {
		p = p.forOneUnit()
	}
	env := append(slices.Clip(p.Env), "TF_IN_AUTOMATION=1", "CHECKPOINT_DISABLE=1")
	if p.workspace != "" {
		env = append(env, "TF_WORKSPACE="+p.workspace)
	}
	if p.dataDir != "" {
		env = append(env, "TF_DATA_DIR="+p.dataDir)
	}
	// This is how they reach the subcommands that have no -var.
	return append(env, xslices.Map(p.vars, func(v string) string { return "TF_VAR_" + v })...)
}

func (p Program) getenv(name string) string {
	for _, entry := range slices.Backward(p.Env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// without returns p without the variables that start with one of drop, except
// those that start with one of keep.
func (p Program) without(drop, keep []string) Program {
	p.Env = slices.DeleteFunc(slices.Clone(p.Env), func(variable string) bool {
		starts := func(prefix string) bool { return strings.HasPrefix(strings.ToUpper(variable), prefix) }
		return slices.ContainsFunc(drop, starts) && !slices.ContainsFunc(keep, starts)
	})
	return p
}

// variablesFor returns the options for the code's variables, if a subcommand takes them. A plan
// always does, and a saved one holds its own. Which others do depends on the program and its
// version, so its help decides.
func (p Program) variablesFor(ctx context.Context, dir, subcommand string) []string {
	options := p.variableOptions()
	switch {
	case subcommand == "plan" || subcommand == "refresh":
		return options
	case subcommand == "apply" || p.terragrunt != "" || len(options) == 0:
		return nil
	}
	help, _ := p.execute(ctx, dir, subcommand, append(strings.Fields(subcommand), "-help")) // The run itself reports a broken program.
	if !bytes.Contains(help, []byte("-var-file")) {
		return nil
	}
	return options
}

func (p Program) variableOptions() []string {
	files := xslices.Map(p.varFiles, func(path string) string { return "-var-file=" + path })
	return append(files, xslices.Map(p.vars, func(v string) string { return "-var=" + v })...)
}

// shortestSecret is the length below which a value is hidden only beside its name. Hiding every
// "1" or "dev" would garble a message.
const shortestSecret = 4

const shortestBareSecret = 12

// quotedCode matches the lines in which a diagnostic quotes code, and the values that it refers to.
// Either may be secret, and the line above them says where to look.
var quotedCode = lazyregexp.New(`(?m)^ +(?:\d+:|├─|│ \S+ is ).*\n`)

// redact returns what the program printed without the values of variables, the code that it
// quotes, and the secrets in URLs.
func (p Program) redact(text string) string {
	longestFirst := func(a, b string) int { return cmp.Compare(len(valueOf(b)), len(valueOf(a))) }
	for _, v := range slices.SortedFunc(slices.Values(p.vars), longestFirst) {
		value := valueOf(v)
		if len(value) >= shortestSecret {
			text = strings.ReplaceAll(text, value, aks.Redaction)
		} else {
			text = strings.ReplaceAll(text, v, strings.TrimSuffix(v, value)+aks.Redaction)
		}
	}
	for _, value := range p.inputs {
		// A short value out of quotes is more likely a word of the message.
		if text = strings.ReplaceAll(text, `"`+value+`"`, `"`+aks.Redaction+`"`); len(value) >= shortestBareSecret {
			text = strings.ReplaceAll(text, value, aks.Redaction)
		}
	}
	return aks.RedactText(quotedCode.ReplaceAllString(text, ""))
}

func valueOf(assignment string) string {
	_, value, _ := strings.Cut(assignment, "=")
	return value
}

const (
	shellWord = `(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+`
	// inputOption matches the name of one that says what to plan with, and not what or where.
	inputOption = `['"]?--?(?:var|var-file|plugin-dir|parallelism)['"]?`
)

var (
	argument    = lazyregexp.New(inputOption + `\s+` + shellWord + `|` + shellWord)
	isInputArgs = lazyregexp.New(`^` + inputOption + `[=\s]`).MatchString
)

// withInputArgsOnly returns p with TF_CLI_ARGS and its like cut down to the code's inputs. Others,
// such as -backend-config, -state and -target, would lead a scratch copy to the real state, or
// narrow its plan.
func (p Program) withInputArgsOnly() Program {
	p.Env = xslices.Map(p.Env, func(entry string) string {
		name, value, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(strings.ToUpper(name), "TF_CLI_ARGS") {
			return entry
		}
		return name + "=" + strings.Join(xslices.Filter(argument.FindAllString(value, -1), isInputArgs), " ")
	})
	return p
}
