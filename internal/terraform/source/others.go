package source

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/xslices"
)

// This file finds who else uses a cluster's code. Code is presumed to be shared with whatever the
// repository shows or leaves room for: other var files, workspaces, pipelines, roots and units.

// others are the deployments beside the user's own, as they are on disk.
type others struct {
	// siblings run the same root, and neighbours another one. all has those that are only presumed last.
	siblings, neighbours, all []*evaluation
	// selectors are sets of inputs that may tell the user's deployment from its siblings, such as var.stage.
	selectors [][]string
}

func (c *Cluster) findOthers() *others {
	ours := c.original.evaluate(c.chosen())
	in := ours.root.at(c.codeAddress)
	// In a fresh evaluation, what has been looked up is what the identity is made of. A subscription
	// that is given as such is part of the login.
	in.fullName()
	inName := ours.inputs()
	s := survey{ours: ours, address: c.codeAddress, repo: c.repo, identity: in.identity()}
	inputs := xslices.Filter(ours.inputs(), func(name string) bool {
		return slices.Contains(inName, name) || !strings.Contains(strings.ToLower(name), "subscription")
	})
	s.ours.clusters() // Its own failures are no sign that another deployment cannot exist.

	o := new(others)
	shown := s.inVarFiles(inputs)
	presumed := s.presumed(inputs, len(shown) > 0)
	o.siblings, o.neighbours = slices.Concat(shown, presumed), s.inOtherRoots()
	o.all = slices.Concat(shown, o.neighbours, presumed)
	strs := xslices.Filter(inputs, func(name string) bool { return name[0] != '$' && text(ours.root.values[name]) != "" })
	varied := xslices.Filter(append(slices.Clip(strs), workspaceInput), func(input string) bool {
		return slices.ContainsFunc(o.siblings, func(e *evaluation) bool { return !e.root.lookUp(input, nil).RawEquals(ours.root.lookUp(input, nil)) })
	})
	const mostInKey = 3
	if o.selectors = slices.Collect(slices.Chunk(varied, 1)); len(varied) > 1 && len(varied) <= mostInKey {
		o.selectors = append(o.selectors, varied)
	}
	return o
}

// survey is the search for other deployments.
type survey struct {
	ours     *evaluation
	address  string
	identity identity
	repo     *repository
	// rivalled lists the given var files that other environments have their own versions of.
	rivalled []string
}

// hasOther reports whether a deployment of the same root makes another cluster than ours at its address, or does not make ours.
func (s *survey) hasOther(e *evaluation) bool {
	in := e.root.at(s.address)
	if in == nil {
		return len(e.clusters()) > 0
	}
	return e.apart || !in.identity().same(s.identity)
}

func (s *survey) inVarFiles(inputs []string) (all []*evaluation) {
	if s.ours.unit != nil {
		return nil
	}
	var candidates []*deployment
	if len(s.ours.VarFiles) > 0 {
		bare := &deployment{Root: s.ours.Root, label: "without a var file"}
		bare.VarFiles = nil
		candidates = append(candidates, bare)
	}
	given := xslices.Map(s.ours.VarFiles, s.ours.real)
	for _, files := range s.repo.environments(s.ours.root.module) {
		if !slices.ContainsFunc(files, func(f varFile) bool { return slices.Contains(given, s.ours.real(f.path)) }) {
			d, replaced := s.ours.withFiles(files)
			candidates, s.rivalled = append(candidates, d), append(s.rivalled, replaced...)
		}
	}
	// With the values of our own pipeline, another environment would seem to share what is keyed by them.
	piped := slices.ContainsFunc(inputs, s.piped) || s.hasOther(s.suppose([]string{workspaceInput}, another, false))
	for _, d := range candidates {
		e := s.ours.evaluate(d)
		in := e.root.at(s.address)
		incomplete := in != nil && !in.get("name").IsKnown() && len(e.unset()) > 0 && len(d.VarFiles)+len(given) > 0
		namesake := in != nil && in.identity().same(s.identity)
		borrowed := in != nil && s.borrowsName(in, inputs)
		if !incomplete && !borrowed && s.hasOther(e) && (!namesake || !piped) {
			all = append(all, e)
		}
	}
	return all
}

// borrowsName reports whether another deployment has our cluster's name from our last var file, which is no other cluster's.
func (s *survey) borrowsName(in *instance, inputs []string) bool {
	last := len(s.ours.varFiles) - 1
	names := func(input string) bool { return s.ours.varFileWith(strings.TrimPrefix(input, "var.")) == last }
	return len(s.ours.VarFiles) > 1 && slices.Contains(in.VarFiles, s.ours.varFiles[last].path) && slices.ContainsFunc(inputs, names) &&
		in.get("name").RawEquals(s.ours.root.at(s.address).get("name"))
}

// piped reports whether an input has its value from outside the files, or none at all.
func (s *survey) piped(input string) bool {
	variable := s.ours.root.blocks[input]
	if variable == nil {
		return true
	}
	_, from := s.ours.external(variable.typ)
	_, given := s.ours.rootInput(variable)
	return from != "" || !given && (variable.attrs["default"] == nil || s.repo.pipelineSets(variable.typ))
}

// another is a value that no input has.
const another = "another-deployment"

// presumed returns the deployments that would come of other values for the inputs which make up the cluster's name.
func (s *survey) presumed(inputs []string, hasSiblings bool) (all []*evaluation) {
	// Inputs that have one value change together.
	groups := map[string][]string{s.ours.workspace: {workspaceInput}}
	var inFiles []string
	for _, input := range inputs {
		value := text(s.ours.root.values[input])
		switch i := s.ours.varFileWith(strings.TrimPrefix(input, "var.")); {
		case s.piped(input):
			groups[cmp.Or(value, input)] = append(groups[cmp.Or(value, input)], input)
		case !hasSiblings && i >= len(s.ours.varFiles)-len(s.ours.VarFiles):
			inFiles = append(inFiles, input)
		}
	}
	for _, value := range slices.Sorted(maps.Keys(groups)) {
		all = append(all, s.vary(groups[value], false)...)
	}
	if len(inFiles) > 0 {
		all = append(all, s.vary(inFiles, true)...)
	}
	if len(all) == 0 && !hasSiblings && s.ours.unit == nil && (s.ours.workspace != defaultWorkspace || hasWorkspaces(s.ours.Dir)) {
		// A workspace may differ in nothing but its login.
		e := s.suppose([]string{workspaceInput}, another, false)
		if e.apart = true; e.possibleBeside(s.ours) {
			all = append(all, e)
		}
	}
	return all
}

func hasWorkspaces(dir string) bool {
	entries, _ := os.ReadDir(filepath.Join(dir, "terraform.tfstate.d"))
	return len(entries) > 0
}

// vary returns the deployments with other values for some inputs: one that the code does not name, and each that it does.
func (s *survey) vary(inputs []string, inFiles bool) (all []*evaluation) {
	unnamed := s.suppose(inputs, another, inFiles)
	s.hasOther(unnamed)
	unnamed.clusters()
	for _, value := range append(sets.List(unnamed.choices), another) {
		e := s.suppose(inputs, value, inFiles)
		if s.hasOther(e) && e.possibleBeside(s.ours) {
			all = append(all, e)
		}
	}
	// A name from the code says most in a message, but it may be a guess.
	slices.Reverse(all)
	return all
}

func (s *survey) suppose(inputs []string, value string, inFiles bool) *evaluation {
	d := &deployment{Root: s.ours.Root, supposed: map[string]string{}, label: "where " + inputs[0] + " has another value"}
	for _, input := range inputs {
		current := s.ours.root.lookUp(input, nil)
		if text(current) == "" {
			d.apart = true
			continue
		}
		d.supposed[input] = value
		for _, file := range s.ours.givenFiles() {
			if strings.Contains(strings.ToLower(file.path), strings.ToLower(text(current))) {
				d.copied = append(d.copied, file.path)
			}
		}
	}
	d.copied = append(d.copied, xslices.Unique(s.rivalled)...)
	switch {
	case inFiles:
		last := slices.Max(xslices.Map(inputs, func(input string) int { return s.ours.varFileWith(strings.TrimPrefix(input, "var.")) }))
		d.copied, d.label = append(d.copied, s.ours.varFiles[last].path), "under other var files"
	case inputs[0] == workspaceInput && value == another:
		d.label = "in other workspaces"
	case inputs[0] == workspaceInput:
		d.label = "in the workspace " + value
	}
	return s.ours.evaluate(d)
}

func (s *survey) inOtherRoots() (all []*evaluation) {
	ours, dir := s.ours, s.ours.absolute(s.ours.Dir)
	outside := xslices.Filter(xslices.Map(ours.VarFiles, ours.absolute), func(path string) bool { return !inside(dir, path) })
	for _, other := range s.repo.roots(dir, slices.ContainsFunc(ours.opened.UnsortedList(), isData), outside) {
		if other == ours.absolute(ours.workDir) {
			continue
		}
		root := Root{Dir: ours.name(other), Workspace: ours.workspace, Getenv: ours.Getenv}
		bare := ours.evaluate(&deployment{Root: root, label: "in " + root.Dir})
		var own []*evaluation
		if bare.unit == nil && bare.err == nil {
			for _, files := range s.repo.environments(bare.root.module) {
				root.VarFiles = paths(files)
				own = append(own, ours.evaluate(&deployment{Root: root, label: bare.label + " under " + files[0].path}))
			}
		}
		if bare.clusters(); len(own) == 0 || len(bare.unset()) == 0 {
			own = append(own, bare)
		}
		all = append(all, own...)
	}
	return all
}

// inputs returns the root module's variables that have been looked up, and as $NAME the
// environment variables that Terragrunt has.
func (e *evaluation) inputs() []string {
	return xslices.Filter(slices.Sorted(maps.Keys(e.root.values)), func(name string) bool {
		return strings.HasPrefix(name, "$") || strings.HasPrefix(name, "var.") && e.root.blocks[name] != nil
	})
}

// unset returns those of the variables that have no value.
func (e *evaluation) unset() []string {
	return xslices.Filter(e.inputs(), func(name string) bool {
		b := e.root.blocks[name]
		if b == nil {
			return false
		}
		_, given := e.rootInput(b)
		return !given && b.attrs["default"] == nil
	})
}
