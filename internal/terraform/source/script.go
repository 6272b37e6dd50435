package source

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/xslices"
)

// This file looks for signs in the text of scripts and pipelines, whatever their language. A false
// sign costs a longer edit, and a missed one changes another cluster, so the patterns are generous.

// gap is what may stand between an option and its value: quotes, a line break, or the marks of a list.
const gap = `[\s="',][\s"',\\^\x60-]*`

var (
	commentLine = lazyregexp.New(`(?m)^[ \t]*#.*`)

	varOption      = lazyregexp.New(`-var` + gap + `(\w[\w-]*)=`)
	varFileOption  = lazyregexp.New(`-var-file` + gap + `([^\s"',]+)`)
	varEnvironment = lazyregexp.New(`TF_VAR_(\w+)["']?\s*[=:]`)
	// varLine matches a line of a var file, and varBlock the input in which a GitHub action takes such lines.
	varLine  = lazyregexp.New(`(?m)(?:^|["'])[ \t]*(\w[\w-]*)(?: *=|\\?":)`)
	varBlock = lazyregexp.New(`\bvariables: *\|`)

	// varFileWrite matches a line that writes a var file which Terraform reads unasked, or keeps its
	// path for later. Its groups are the command, and the file's folder and name.
	varFileWrite = lazyregexp.New(`(?im)([^=>-]>>?|(?:^|\s)\w+=|\b(?:cp|mv|ln|tee|sed|copy|(?:copy|move)-item|(?:set|add)-content|out-file)\s(?:.*\s)?)` +
		`[ "']*([^\s"'=>]*[/\\])?(terraform|[\w.-]+\.auto)\.tfvars(?:\.json)?(?:[\s"';]|$)`)
	sampleCopy = lazyregexp.New(`(?i)^(cp|mv|copy).*(` + sampleWord + `)`)

	// stateChoice matches the choice of a workspace, or of a state, by a variable that names the environment.
	stateChoice = lazyregexp.New(`(?i)(?:workspace (?:select|new) (?:-\S+ )*|-backend-config` + gap + `key=)[^\s$]*\$[({ ]*[\w.]*(env|environment|stage)(?:[^\w.]|\.tfstate|$)`)
)

// mayShowValues is a quick test of a file. One that is larger is data, or a program.
func mayShowValues(src []byte) bool {
	const largestScript = 1 << 20
	has := func(word string) bool { return bytes.Contains(src, []byte(word)) }
	return len(src) <= largestScript && slices.ContainsFunc([]string{"TF_VAR_", "-var", ".tfvars", "terraform"}, has)
}

// script is a file of commands, without its comments.
type script struct {
	*repository
	path, text string
}

func (repo *repository) script(path string, src []byte) script {
	return script{repo, path, commentLine.ReplaceAllString(string(src), "")}
}

// find returns the last place of each text that a pattern's first group matches.
func (s script) find(pattern *lazyregexp.Regexp) map[string]editor.Position {
	found, line, counted := map[string]editor.Position{}, 1, 0
	for _, match := range pattern.FindAllStringSubmatchIndex(s.text, -1) {
		line, counted = line+strings.Count(s.text[counted:match[2]], "\n"), match[2]
		found[s.text[match[2]:match[3]]] = editor.Position{File: s.name(s.path), Line: line}
	}
	return found
}

// read takes in what a script shows of the root module in dir.
func (p *pipelines) read(s script, dir string) {
	maps.Copy(p.options, s.find(varOption))
	maps.Copy(p.environment, s.find(varEnvironment))
	for path := range s.find(varFileOption) {
		p.varFiles = p.varFiles || !isAutomatic(path)
	}
	if stateChoice.MatchString(s.text) {
		p.states = "with another of the states that " + s.name(s.path) + " selects"
	}
	writes := xslices.Filter(varFileWrite.FindAllStringSubmatch(s.text, -1), func(match []string) bool {
		return !sampleCopy.MatchString(match[1]) && !s.runsElsewhere(match[2], dir)
	})
	if len(writes) > 0 || varBlock.MatchString(s.text) {
		maps.Copy(p.written, s.find(varLine))
	}
	// An .auto.tfvars often has only the secrets.
	p.varFiles = p.varFiles || slices.ContainsFunc(writes, func(match []string) bool { return match[3] == "terraform" })
}

// runsElsewhere reports whether some text names the folder of other code, and neither dir nor its parent.
func (repo *repository) runsElsewhere(text, dir string) bool {
	names := func(folder string) bool {
		return folder != repo.top && strings.Contains(text, filepath.ToSlash(relative(repo.top, folder)))
	}
	return !names(dir) && !names(filepath.Dir(dir)) && slices.ContainsFunc(slices.Collect(maps.Keys(repo.folders)), names)
}
