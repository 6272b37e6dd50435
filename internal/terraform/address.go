package terraform

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/surroundings"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/xslices"
)

// Adoption is the edit that imports a cluster at an address of the user's own code.
type Adoption struct {
	Address string `json:"address"`
	// Diff is the whole edit, without secrets. If the entry is left to the user, it is as much of that as is known.
	Diff string `json:"diff"`
	// Entry is what for_each must give, if that is left to the user and no file takes it.
	Entry string `json:"entry,omitempty"`
	// Remaining is what the first apply would do besides the imports.
	Remaining []editor.Drift `json:"remaining"`
	// LeftAlone lists the settings that the code does not pin.
	LeftAlone []editor.LeftAlone `json:"leftAlone"`

	// Imports lists the resources that the code stands for. It is empty if there is no edit at all.
	Imports  []Import          `json:"-"`
	Settings []azurerm.Setting `json:"-"`
	Files    []safefile.Change `json:"-"`
	// Surroundings says what became of each. Those that are included and that the code does not declare are pending.
	Surroundings []surroundings.Item `json:"-"`
	// Pending holds the findings about the first apply that need not keep the edit from being written.
	Pending finding.List `json:"-"`
	// Managed counts the settings that the code holds.
	Managed int `json:"-"`

	syncer *Syncer
}

// Adopt works out the edit that imports a cluster at an address. It writes nothing.
func (o EditorOptions) Adopt(ctx context.Context, c *aks.Cluster, address source.Address, include []aks.Part, overrides finding.Overrides) (*Adoption, finding.List, error) {
	a := &Adoption{Address: address.String(), Remaining: []editor.Drift{}, LeftAlone: []editor.LeftAlone{}, Imports: []Import{}}
	a.Surroundings = surroundings.Of(c, include...)
	if blockers := Obstacles(c); len(blockers) > 0 {
		return a, blockers, nil
	}
	e := &Editor{EditorOptions: o, cluster: c, adopts: true}
	stateRead, err := e.readState(ctx)
	if err != nil {
		return nil, nil, err
	}
	h := &holding{root: o.Root, cluster: c.ID(), own: []string{a.Address}, state: e.state, stateRead: stateRead}
	found := h.find(func(string) bool { return false })
	e.state = h.state
	if id := e.state.idAt(a.Address); id != "" && !id.Equal(c.ID()) {
		return a, append(found, finding.New(finding.AddressTaken, a.Address, "The state has another cluster at this address: %s.", id)), nil
	}
	if overrides.Apply(found).Has(finding.Blocker) {
		return a, found, nil
	}

	folder, _ := ReadFolder(o.Root.Dir) // What is wrong with it is for Place to say.
	live := azurerm.NewTranslator(c, folder.major()).Translate(azurerm.Cluster, c.Resource)
	e.code, err = o.Root.Place(address, live)
	if f, explained := a.explain(err, live); explained {
		return a, append(found, f), nil
	}
	if err != nil {
		return nil, nil, err
	}
	e.program.inputs = e.code.Inputs()
	e.code.ImportFile = filepath.Join(o.Root.Dir, importsFile(identifier(c.Name())))
	return a, append(found, a.edit(e, h, folder)...), nil
}

// explain returns the finding for an error of [source.Root.Place], if there is one.
func (a *Adoption) explain(err error, live azurerm.Resource) (_ finding.Finding, explained bool) {
	if missing, ok := errors.AsType[*source.NotFoundError](err); ok {
		return finding.New(finding.CodeNotFound, a.Address, "%s.", missing.Reason).Fix("%s", missing.Remedy), true
	}
	if taken, ok := errors.AsType[*source.OccupiedError](err); ok {
		f := finding.New(finding.AddressTaken, a.Address, "The resource at this address %s, so it is not %s.", taken.Reason, live.ID.Short())
		return f.At(taken.At.File, taken.At.Line), true
	}
	if entry, ok := errors.AsType[*source.EntryError](err); ok {
		a.Entry, a.Diff = entry.Entry, diff(entry.Draft, publicIn(azurerm.Imported{Resource: live}.State())...)
		f := finding.New(finding.EntryByHand, a.Address, "akshift cannot write the cluster's entry, because %s.", entry.Reason)
		return f.Fix("%s", entry.Remedy).At(entry.At.File, entry.At.Line), true
	}
	return finding.Finding{}, false
}

// edit gives the cluster its values, adds its children and gives them theirs, and imports them all.
func (a *Adoption) edit(e *Editor, h *holding, folder Folder) (found finding.List) {
	everything := func(editor.Drift) bool { return true }
	var c *comparison
	differences := func(code source.Code, address string) ([]azurerm.Difference, bool) {
		return c.differencesAt(code, address)
	}
	c = newComparison(e, e.code.Code(e.state.applied()).ForAdoption(source.Adoption{Held: e.state.Holds, Compare: differences}))
	c.editSettings(everything) // Where the cluster and a new pool want different values of one input, the cluster has its way.
	edits := c.drift
	found = c.addChildren()

	c = newComparison(e, c.edited)
	found.Add(c.pairGroup()...)
	c.editSettings(everything)
	edits = append(edits, c.drift...)
	c.found = c.edited
	c.editSettings(everything) // This tells why the rest is left.
	if edits = append(edits, c.drift...); e.state.Holds(a.Address) && slices.ContainsFunc(edits, isEdited) {
		f := finding.New(finding.AlreadyInTerraform, e.cluster.Name(), "The state already has the cluster as %s, and the code has drifted from the cluster.", a.Address)
		found.Add(f.Fix("%s", h.remedy(source.Holder{Address: a.Address, Imported: true})))
	}
	found.Add(c.pairSurroundings(a.Surroundings, folder)...)
	found.Add(c.addImports()...)

	a.Remaining, a.Files = append(a.Remaining, c.remaining()...), c.edited.Changes()
	a.Diff, a.Settings, a.LeftAlone = diff(a.Files, c.public()...), c.translator.Settings(), append(a.LeftAlone, c.unpinned(a.Remaining)...)
	a.Managed = len(xslices.Filter(a.Settings, func(s azurerm.Setting) bool { return s.Managed() && !a.leaves(c.pairs, s) }))
	a.Imports = xslices.Map(xslices.Filter(c.pairs, pair.canImport), pair.asImport)
	e.children, a.syncer = c.children(), &Syncer{Editor: e, last: c, files: a.Files}
	for _, i := range a.Imports {
		if c.edited.Imports(i.Address) {
			e.code.Imported = append(e.code.Imported, i.Address)
		}
	}
	c.found = c.edited
	paths := xslices.Map(a.Files, func(c safefile.Change) string { return c.Path })
	found = slices.Concat(found, xslices.Map(a.Remaining, firstApply), c.openQuestions(), c.adoptionFindings(a.Settings), ignoredByGit(paths))
	a.Pending = append(xslices.Filter(found, isPending), c.unreadWindows()...)
	return slices.DeleteFunc(found, isPending)
}

// isPending reports whether a finding is about work that remains, or a change that is known to do no harm.
func isPending(f finding.Finding) bool {
	return f.Code == finding.ImportByHand || f.Code == finding.FirstApplyChanges && f.Change.Impact != string(aks.Unclassified)
}

// unreadWindows returns a finding if the first apply may remove maintenance windows that the input does not show.
func (c *comparison) unreadWindows() (found finding.List) {
	ignored := func(block string) bool { return c.edited.Config(c.code.Address).Ignores([]string{block}) }
	all := ignored("maintenance_window") && ignored("maintenance_window_auto_upgrade") && ignored("maintenance_window_node_os")
	if !all && !c.cluster.Knows(aks.PartMaintenance) && !c.state.Holds(c.code.Address) {
		found.Add(finding.New(finding.NotChecked, c.code.Address, "Maintenance windows were not read. The first apply deletes any maintenance window that is not in the code.").
			Fix("%s If the cluster has none, pass --allow-unchecked.", readInFull))
	}
	return found
}

// leaves reports whether the code leaves a setting to Azure, or has another value for it.
func (a *Adoption) leaves(pairs []pair, s azurerm.Setting) bool {
	address := cmp.Or(xslices.First(pairs, func(p pair) bool { return p.id == s.Resource }).Address, a.Address)
	covers := func(resource, attribute string) bool { return resource == address && isWithin(s.Attribute, attribute) }
	return slices.ContainsFunc(a.LeftAlone, func(l editor.LeftAlone) bool { return covers(l.Resource, l.Setting) }) ||
		slices.ContainsFunc(a.Remaining, func(d editor.Drift) bool { return covers(d.Resource, d.Attribute) })
}

// isWithin reports whether an attribute is another, or is inside that.
func isWithin(attribute, outer string) bool {
	rest, ok := strings.CutPrefix(attribute, outer)
	return ok && outer != "" && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// differencesAt returns those of the resource at an address, if that stands for a live one.
func (c *comparison) differencesAt(code source.Code, address string) (_ []azurerm.Difference, paired bool) {
	p, paired := xslices.Find(c.pairs, func(p pair) bool { return p.Address == address })
	if !paired {
		return nil, false
	}
	return c.compare(code, p).Differences, true
}

// refusal says in a sentence why an adoption cannot have an edit that does its job, or returns "".
func (c *comparison) refusal(code, edited source.Code) string {
	if !c.adopts {
		return ""
	}
	if why := code.Refuses(edited); why != "" {
		return "akshift cannot set the cluster's value, because " + why + "."
	}
	return ""
}

func isEdited(d editor.Drift) bool { return d.Fix == editor.Edited }

// firstApply returns the finding for something that the edit has left to the first apply.
func firstApply(d editor.Drift) finding.Finding {
	if d.Harmful {
		return d.Finding(finding.FirstApplyHarms)
	}
	return d.Finding(finding.FirstApplyChanges)
}

// adoptionFindings says what else there is to know of the code, as plain adoption would.
func (c *comparison) adoptionFindings(settings []azurerm.Setting) (found finding.List) {
	found = slices.Concat(c.codeFindings(), settingFindings(c.cluster, settings, nil))
	if !c.code.Guarded {
		found.Add(finding.New(finding.CodeUnguarded, c.code.Address, "The resource has no prevent_destroy.").
			Fix("Add `lifecycle { prevent_destroy = true }` to it."))
	}
	return found
}
