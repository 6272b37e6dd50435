package source

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/xslices"
)

// Cluster is the resource in a root module that stands for one AKS cluster. It keeps the code as
// it was first read.
type Cluster struct {
	Address string
	// At is the resource block, or the user's call of the module that holds it.
	At editor.Position
	// Guarded is set if it has prevent_destroy, and Azapi if it is an azapi_resource.
	Guarded, Azapi bool
	// APIVersion is that of an azapi_resource, if it is known.
	APIVersion string
	// Assumed is set if its name is computed, and it was taken because no other resource can be the cluster.
	Assumed bool
	// Pools maps the names of its pools in the code to their addresses.
	Pools map[string]string
	// Imported lists the addresses that the root module has an import block for.
	Imported []string
	// Root has the var files under which the code describes this cluster.
	Root Root
	// Unused lists the var files that [Root.Strict] ruled out, and that would give the cluster other settings.
	Unused []string
	// Modules are the folders on the way from the root module to the resource.
	Modules []string
	// Absent lists the local modules that are missing, each once.
	Absent []Absent
	// Repository is the absolute path of a folder that holds all that the code reads.
	Repository string
	// SharedWith names another environment that is run from the same root module, if there may be one.
	SharedWith string
	// ImportFile, if set, is where new import blocks go. It need not exist.
	ImportFile string

	id aks.ID
	// entry is set by [Root.Place], and reports whether an instance comes with the cluster.
	entry func(*instance) bool
	// codeAddress is the address with [*] for each key that is computed.
	codeAddress string
	original    *revision
	repo        *repository
	// ours are the deployments that the user may mean, as they are on disk. All make this cluster.
	ours []*evaluation
	*others
}

// chosen returns the deployment of [Cluster.Root].
func (c *Cluster) chosen() *deployment { return c.ours[len(c.ours)-1].deployment }

// resource returns the cluster in a revision of that deployment, or nil.
func (c *Cluster) resource(r *revision) *instance {
	if r == c.original {
		return c.ours[len(c.ours)-1].root.at(c.codeAddress)
	}
	return r.evaluate(c.chosen()).root.at(c.codeAddress)
}

// Find returns the resource for a cluster. It goes by its address in state if
// that is not "", else by an import block, else by its name and resource group.
func (r Root) Find(id aks.ID, address string) (*Cluster, error) {
	c, asked, err := r.read(id)
	if err != nil {
		return nil, err
	}
	if asked.tooLarge() {
		return nil, fmt.Errorf("%s declares more than %d resource instances, which is akshift's limit: migrate without --terraform, and edit the code by hand", r.Dir, mostInstances)
	}
	c.Address = address
	c.index(asked)
	c.readImports(asked)

	matches, err := c.match(c.candidates(asked))
	if err != nil {
		return nil, err
	}
	in := matches[len(matches)-1]
	c.codeAddress, c.Address = in.address(), cmp.Or(c.Address, in.address())
	if strings.Contains(c.Address, "[*]") {
		return nil, &NotFoundError{Reason: "The keys of " + c.Address + " are computed" + lacking(in) + ", and the state does not contain the cluster", Several: true}
	}
	c.take(matches...)
	return c, nil
}

// read returns a cluster that is yet to be found, and the root as it is on disk.
func (r Root) read(id aks.ID) (*Cluster, *evaluation, error) {
	r.Dir, r.Workspace = filepath.Clean(r.Dir), r.WorkspaceName()
	c := &Cluster{id: id, Pools: map[string]string{}, original: &revision{disk: newDisk(r.Dir)}}
	r.VarFiles = xslices.Map(r.VarFiles, c.original.name)
	asked := c.original.evaluate(&deployment{Root: r})
	return c, asked, cmp.Or(asked.err, asked.checkCalls(asked.root.module, nil, map[string]bool{}))
}

// index lists the repository around the root.
func (c *Cluster) index(asked *evaluation) {
	c.repo = c.original.index(asked.Dir, append(slices.Clip(asked.VarFiles), asked.workDir))
	asked.pipelines = c.repo.pipelines(asked.root.module, asked.absolute(asked.Dir))
}

// take makes a resource the cluster's, as it is in each of some deployments.
func (c *Cluster) take(matches ...*instance) {
	in := matches[len(matches)-1]
	c.ours = xslices.Map(matches, func(in *instance) *evaluation { return in.evaluation })
	c.describe(in)
	c.others = c.findOthers()
	for _, e := range slices.Concat(c.siblings, c.neighbours, c.empty) {
		if c.SharedWith == "" && (e.Dir == in.Dir || in.unit == nil && e.used.Has(in.root.module)) {
			c.SharedWith = "the same code " + e.label
		}
	}
}

func (c *Cluster) readImports(e *evaluation) {
	for _, b := range e.root.imports {
		attrs := Attributes(b.Body, "to", "id")
		if attrs["to"] == nil {
			continue
		}
		to := strings.Trim(e.text(attrs["to"].Expr.Range()), `"`)
		c.Imported = append(c.Imported, to)
		if c.Address == "" && c.id.Equal(aks.ID(text(e.root.top().value(attrs["id"])))) {
			c.Address = to
		}
	}
}

// candidates returns the deployments that the user may mean.
func (c *Cluster) candidates(asked *evaluation) []*evaluation {
	all := []*evaluation{c.original.evaluate(asked.deployment)}
	if len(asked.VarFiles) > 0 || asked.unit != nil {
		return all
	}
	for _, files := range c.repo.environments(asked.root.module) {
		if !slices.ContainsFunc(files, func(f varFile) bool { return f.body == nil }) {
			d, _ := asked.withFiles(files)
			all = append(all, c.original.evaluate(d))
		}
	}
	return all
}

// match returns the cluster's resource in each of the deployments that make it.
func (c *Cluster) match(candidates []*evaluation) ([]*instance, error) {
	var named, possible, addressed []*instance
	for i, e := range candidates {
		for in := range e.root.walkToClusters() {
			if !in.isCluster() || in.is(patchType) || c.Address != "" && !mayBe(in.address(), c.Address) {
				continue
			}
			name, group := in.get("name"), in.group()
			switch inGroup := group == "" || strings.EqualFold(group, c.id.Group()); {
			case inGroup && strings.EqualFold(text(name), c.id.Name()):
				named = append(named, in)
			case inGroup && !name.IsKnown() && strings.HasPrefix(strings.ToLower(c.id.Name()), strings.ToLower(knownPrefix(name))) && lacking(in) == "":
				possible = append(possible, in)
			case c.Address != "" && i == 0 && len(candidates) == 1:
				// With var files to choose from, the address alone does not tell which is meant.
				addressed = append(addressed, in)
			}
		}
	}
	matches := named
	if len(matches) == 0 {
		matches, c.Assumed = slices.Concat(possible, addressed), c.Address == ""
	}
	if len(matches) > 1 && len(matches[0].VarFiles) == 0 && len(matches[len(matches)-1].VarFiles) > 0 && matches[0].lacksInput() {
		// Code that needs a var file describes nothing without one.
		matches = xslices.Filter(matches, func(in *instance) bool { return len(in.VarFiles) > 0 })
	}
	if len(matches) == 0 {
		return nil, c.missing(candidates)
	}
	if matches[0].Strict {
		return c.strictly(matches)
	}
	return matches, ambiguity(matches)
}

// strictly narrows the matches for [Root.Strict].
func (c *Cluster) strictly(all []*instance) ([]*instance, error) {
	matches := xslices.Filter(all, func(in *instance) bool { return in.mayBeIn(c.id) })
	if len(matches) == 0 {
		return nil, &NotFoundError{
			Reason: fmt.Sprintf("%s has this cluster's name, but its provider is for the subscription %s", all[0].address(), all[0].subscription()),
			Remedy: "Give the folder and the var file for the subscription " + c.id.Subscription() + ".",
		}
	}
	if err := ambiguity(matches); err != nil || len(matches[0].VarFiles) > 0 {
		return matches, err
	}
	for _, other := range matches[1:] {
		if len(matches[0].parts().changed(other.parts())) > 0 {
			c.Unused = append(c.Unused, other.VarFiles...)
		}
	}
	return matches[:1], nil
}

// lacksInput reports whether a variable of the root module has neither a value nor a default.
func (e *evaluation) lacksInput() bool {
	return slices.ContainsFunc(e.root.ofKind("variable"), func(b *block) bool { return !e.root.input(b).IsKnown() })
}

// ambiguity returns an error unless the instances can all be one cluster.
func ambiguity(matches []*instance) error {
	for i, a := range matches {
		for _, b := range matches[i+1:] {
			contradicted := func(f varFile) bool { return slices.ContainsFunc(b.varFiles, f.contradicts) }
			switch {
			case a.address() != b.address():
				return &NotFoundError{Reason: fmt.Sprintf("Both %s and %s may have this cluster's name", a.address(), b.address()), Several: true}
			case slices.ContainsFunc(a.givenFiles(), contradicted), b.apart && len(a.VarFiles) == 0, !a.identity().same(b.identity()):
				files := func(in *instance) string { return cmp.Or(strings.Join(in.VarFiles, " with "), "the defaults") }
				return &NotFoundError{
					Reason: fmt.Sprintf("Both %s and %s declare a cluster with this name", files(a), files(b)), Several: true,
					Remedy: "Choose one with --var-file.",
				}
			}
		}
	}
	return nil
}

// describe fills in what is known of the cluster's resource.
func (c *Cluster) describe(in *instance) {
	c.Root, c.Azapi, c.At = in.Root, in.isAzapi(), in.position()
	_, c.APIVersion, _ = strings.Cut(text(in.get("type")), "@")
	for _, lifecycle := range in.nested("lifecycle") {
		c.Guarded = in.value(attribute(lifecycle.body, "prevent_destroy")).RawEquals(cty.True)
	}
	for holder := in; holder != nil; holder = holder.caller {
		if holder.dir != "" {
			c.Modules = append(c.Modules, holder.dir)
		}
	}
	for other := range in.root.walk() {
		if other.block.kind == "module" && other.child() == nil && !other.block.origin().downloaded() && !other.foreign {
			c.Absent = append(c.Absent, other.absent())
		}
		if name := other.poolOf(in); name != "" {
			c.Pools[name] = other.address()
		}
	}
	c.Absent = xslices.UniqueBy(c.Absent, func(a Absent) string { return a.Source })
	read := slices.Concat(xslices.Map(in.used.UnsortedList(), func(m *module) string { return in.absolute(m.dir) }), slices.Collect(maps.Keys(in.opened)))
	dir := in.absolute(in.Dir)
	c.Repository = commonFolder(cmp.Or(gitRoot(dir), dir), xslices.Filter(read, func(path string) bool { return !isVarFile(path) || in.unit != nil })...)
}

// position returns that of the block or, if that is not the user's, of what brings its module in.
func (in *instance) position() editor.Position {
	if own := in.own(); own != nil {
		return positionOf(own.block.at)
	}
	_, source := in.unit.source()
	return positionOf(source.Range)
}

// poolOf returns the instance's name if it is a pool that refers to a cluster, or else "".
func (in *instance) poolOf(cluster *instance) string {
	if !in.is(poolType) || in.scope != cluster.scope || cluster.key != cty.NilVal || !in.refersTo("kubernetes_cluster_id", cluster) {
		return ""
	}
	return text(in.get("name"))
}

// Inputs returns the strings that the root module's variables are given, but for those that are known to be no secret.
func (c *Cluster) Inputs() (all []string) {
	e := c.ours[len(c.ours)-1]
	for _, variable := range e.root.ofKind("variable") {
		given, _ := e.rootInput(variable)
		leaves(given, nil, func(_ []string, v cty.Value) { all = append(append(all, text(v)), texts(v)...) })
	}
	return slices.DeleteFunc(all, func(value string) bool {
		return aboutEdit(value) || strings.Contains(c.id.Key(), strings.ToLower(value))
	})
}

// Changed returns a file that is not as it was read and then written, or "".
func (c *Cluster) Changed(written []safefile.Change) string {
	expected := c.original
	for _, file := range written {
		expected = expected.with(file.Path, func([]byte) []byte { return file.New })
	}
	for _, e := range c.ours {
		e.everything()
		if !slices.Equal(e.automaticVarFiles(e.name(e.Dir)), new(disk).automaticVarFiles(e.name(e.Dir))) {
			return e.Dir
		}
		paths := e.opened.UnsortedList()
		for m := range e.used {
			if names, _ := Files(m.dir); len(names) != len(m.files) {
				return m.dir
			}
			paths = append(paths, m.files...)
		}
		slices.Sort(paths)
		for _, path := range paths {
			was, _ := expected.read(path)
			if now, _ := readFile(path); !slices.Equal(was, now) {
				return c.original.name(path)
			}
		}
	}
	return ""
}
