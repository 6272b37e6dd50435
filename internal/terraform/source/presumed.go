package source

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/xslices"
)

// This file makes the deployments that the repository leaves room for, and does not show.

// token matches what azd, envsubst or a pipeline's task replaces in a var file before Terraform reads it.
var token = lazyregexp.New(`\$\{\w+\}|\$\([\w.]+\)|#\{[\w.]+\}#?|__\w+__`)

// piped reports whether an input has its value from outside the files, or none at all.
func (s *survey) piped(input string) bool {
	variable := s.ours.root.blocks[input]
	if variable == nil {
		return true
	}
	_, external := s.ours.external(variable.typ)
	value, given := s.ours.rootInput(variable)
	_, overridden := s.ours.pipelines.overrides(s.ours, variable.typ)
	return external || token.MatchString(text(value)) || !given && variable.attrs["default"] == nil || overridden && !s.ours.inGivenFile(variable.typ)
}

var environmentName = lazyregexp.New(`(?i)(^|[._])(env|environment|stage|workspace|deployment)($|_)`)

// selectsEnvironment reports whether a variable looks as if it is there to be given other values.
func (s *survey) selectsEnvironment(input string) bool {
	lists := func(b *hcl.Block) bool {
		condition := attribute(b.Body, "condition")
		return condition != nil && slices.Contains(s.ours.analyse(condition.Expr).calls, "contains")
	}
	return environmentName.MatchString(input) || slices.ContainsFunc(Blocks(s.ours.root.blocks[input].bodies[0], "validation"), lists) || s.chooses(input)
}

// chooses reports whether an input picks one of several entries or files by its name.
func (s *survey) chooses(input string) bool {
	choices := s.choices([]string{input}, byOption)
	return choices.Len() > 1 && choices.Has(text(s.ours.root.lookUp(input, nil)))
}

// choices returns the values that the code names for some inputs.
func (s *survey) choices(inputs []string, how variation) sets.Set[string] {
	unnamed := s.suppose(inputs, another, how)
	s.hasOther(unnamed)
	unnamed.clusters()
	return unnamed.choices
}

// stageFolder matches the name of an environment in a path. Its group is the part that longer and shorter forms share.
var stageFolder = lazyregexp.New(`(?i)(?:^|[/\\_.-])(dev|test|stag|stg|prod|prd|qa|uat|sandbox|demo)(?:elopment|e|ing|uction)?(?:$|[/\\_.-])`)

// ownsFolder reports whether the root is a unit, or its folder is named after the cluster's environment.
func (s *survey) ownsFolder() bool {
	stage := stageFolder.FindStringSubmatch(relative(s.repo.top, s.ours.absolute(s.ours.Dir)))
	return s.ours.unit != nil || stage != nil && strings.Contains(s.identity.name, strings.ToLower(stage[1]))
}

// another is a value that no input has.
const another = "another-deployment"

// variation is the way in which another deployment may get another value for an input.
type variation int

const (
	fixed variation = iota
	// byOption keeps our var files, and byFile has its own in their place.
	byOption
	byFile
)

// variationOf presumes more of an input the less the repository shows. Var files of other environments show it all.
func (s *survey) variationOf(input string, hasSiblings bool) variation {
	signs := s.ours.pipelines
	switch {
	case s.piped(input):
		return byOption
	case hasSiblings:
		return fixed
	case s.ours.inGivenFile(strings.TrimPrefix(input, "var.")):
		return byFile
	case s.ownsFolder(), len(s.ours.VarFiles) > 0, text(s.ours.root.values[input]) == "":
		return fixed
	case signs.varFiles, signs.states != "":
		return byOption
	case !s.selectsEnvironment(input):
		return fixed
	case s.ours.varFileWith(strings.TrimPrefix(input, "var.")) >= 0:
		return byFile
	}
	return byOption
}

// presumed returns the deployments that would come of other values for the inputs which make up the cluster's name.
func (s *survey) presumed(inputs []string, hasSiblings bool) (all []*evaluation) {
	// Options that have one value change together, and so does all that is in files.
	groups := map[string][]string{s.ours.workspace: {workspaceInput}}
	var inFiles []string
	piped := slices.ContainsFunc(inputs, s.piped)
	for _, input := range inputs {
		switch value := cmp.Or(text(s.ours.root.values[input]), input); s.variationOf(input, hasSiblings) {
		case byOption:
			groups[value] = append(groups[value], input)
		case byFile:
			// A switch tells no clusters apart where options do.
			if text(s.ours.root.values[input]) != "" || !piped {
				inFiles = append(inFiles, input)
			}
		case fixed:
		}
	}
	for _, value := range slices.Sorted(maps.Keys(groups)) {
		all = append(all, s.vary(groups[value], byOption)...)
	}
	if len(inFiles) > 0 {
		all = append(all, s.vary(inFiles, byFile)...)
	}
	if len(all) == 0 && !hasSiblings && !s.ownsFolder() {
		return s.inOtherStates()
	}
	return all
}

// inOtherStates returns a deployment that differs in nothing but its state and its login, if there are signs of one.
func (s *survey) inOtherStates() []*evaluation {
	e := s.suppose([]string{workspaceInput}, another, byOption)
	switch e.apart = true; {
	case s.ours.workspace != defaultWorkspace, hasWorkspaces(s.ours.Dir):
	case s.ours.pipelines.states != "":
		e = s.ours.evaluate(&deployment{Root: s.ours.Root, apart: true, label: s.ours.pipelines.states, copied: s.ours.VarFiles})
	default:
		return nil
	}
	if !e.possibleBeside(s.ours) {
		return nil
	}
	return []*evaluation{e}
}

func hasWorkspaces(dir string) bool {
	entries, _ := os.ReadDir(filepath.Join(dir, "terraform.tfstate.d"))
	return len(entries) > 0
}

// vary returns the deployments with other values for some inputs: one that the code does not name, and each that it does.
func (s *survey) vary(inputs []string, how variation) (all []*evaluation) {
	choices := s.choices(inputs, how)
	for _, value := range append(sets.List(choices), another) {
		e := s.suppose(inputs, value, how)
		// If the code does not even name our own value, it has names that akshift has not found.
		blind := value == another && !choices.Has(text(s.ours.root.lookUp(inputs[0], nil)))
		if s.hasOther(e) && (e.possibleBeside(s.ours) || blind) {
			all = append(all, e)
		}
		if s.isEmpty(e) && e.possibleBeside(s.ours) {
			s.empty = append(s.empty, e)
		}
	}
	// A name from the code says most in a message, but it may be a guess.
	slices.Reverse(all)
	return all
}

// goesWith reports whether a given var file is there for one value of an input alone. If it is not,
// the deployments with other values read it too.
func (s *survey) goesWith(file varFile, input string) bool {
	value, rivalled := text(s.ours.root.lookUp(input, nil)), slices.Contains(s.rivalled, file.path)
	switch {
	case value == "", token.MatchString(value):
		return rivalled
	case strings.Contains(words(relative(s.repo.top, s.ours.absolute(file.path))), words(value)):
		return true
	}
	// A file that gives part of the name goes with every workspace, which gives the rest.
	names := func(input string) bool { return file.values[strings.TrimPrefix(input, "var.")] != nil }
	return input == workspaceInput && rivalled && !slices.ContainsFunc(s.inName, names)
}

var (
	punctuation = lazyregexp.New(`[^a-z0-9]+`)
	longStage   = strings.NewReplacer(" development ", " dev ", " production ", " prod ", " staging ", " stage ")
)

// words returns a path or a name as words in lower case, each with a space on both sides.
func words(name string) string {
	return longStage.Replace(punctuation.ReplaceAllString(" "+strings.ToLower(name)+" ", " "))
}

func (s *survey) suppose(inputs []string, value string, how variation) *evaluation {
	d := &deployment{Root: s.ours.Root, supposed: map[string]string{}, label: "where " + inputs[0] + " has another value"}
	for _, input := range inputs {
		if text(s.ours.root.lookUp(input, nil)) == "" {
			d.apart = true
		} else {
			d.supposed[input] = value
		}
	}
	for _, file := range s.ours.givenFiles() {
		if slices.ContainsFunc(inputs, func(input string) bool { return s.goesWith(file, input) }) {
			d.copied = append(d.copied, file.path)
		}
	}
	switch {
	case how == byFile:
		last := slices.Max(xslices.Map(inputs, func(input string) int { return s.ours.varFileWith(strings.TrimPrefix(input, "var.")) }))
		d.copied, d.label = append(d.copied, s.ours.varFiles[last].path), "under other var files"
	case inputs[0] == workspaceInput && value == another:
		d.label = "in other workspaces"
	case inputs[0] == workspaceInput:
		d.label = "in the workspace " + value
	}
	return s.ours.evaluate(d)
}
