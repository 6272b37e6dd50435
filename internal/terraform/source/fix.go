package source

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/terraform/azurerm"
)

// Differences returns those of the resource at an address.
type Differences func(address string) []azurerm.Difference

// Fix returns the code with a difference ended. If it cannot be, it says what a person would do. The
// edit changes nothing else in any deployment, but that it may end other differences too.
func (c Code) Fix(address string, d azurerm.Difference, all Differences) (Code, *editor.ManualEdit) {
	var first *editor.ManualEdit
	for _, fix := range d.Fixes {
		f := &fixer{Code: c, address: address, Location: d.Location, fix: fix, note: d.Note, all: all}
		if next := fixers[fix.Action](f); next != nil {
			return c.after(next), nil
		}
		first = cmp.Or(first, &f.manual)
	}
	return c, first
}

var fixers = map[azurerm.Action]func(*fixer) *revision{
	azurerm.Set:           (*fixer).set,
	azurerm.AddBlock:      (*fixer).addBlock,
	azurerm.RemoveBlock:   (*fixer).removeBlock,
	azurerm.IgnoreChanges: (*fixer).ignoreChanges,
}

// fixer makes one edit of one resource.
type fixer struct {
	Code
	address string
	azurerm.Location
	fix  azurerm.Fix
	note string
	all  Differences
	// added, if set, reports whether an address is that of a resource which the edit is to add.
	added func(address string) bool
	// manual is set by the first search that fails.
	manual editor.ManualEdit
}

// holder returns the block that holds the location, in a revision of the resource.
func (f *fixer) holder(in *instance) config {
	holder, _ := config{resource: in}.at(f.Blocks)
	return holder
}

func (f *fixer) resource() *instance { return f.now.root.at(f.address) }

// aim is a [target] of a fixer's.
type aim struct {
	*fixer
	places func(*instance) *trail
	// tries is nil if each place has its own value.
	tries func(place) []cty.Value
	holds func(*instance) bool
	// input describes a new variable, but for a switch.
	input variable
}

func (a aim) trace(in *instance) *trail  { return a.places(in) }
func (a aim) values(p place) []cty.Value { return a.tries(p) }

func (a aim) done(p place, before, after *instance) bool {
	// The name of an environment selects more than akshift can see.
	selectsStage := p.rank == aSwitch && p.value.Type() == cty.Bool && before.revision == a.now.revision && (environmentName.MatchString(p.name) || stageFolder.MatchString(p.name))
	_, there := config{resource: after}.at(a.Blocks)
	return !selectsStage && there && a.holds(after)
}

func (a aim) variable(p place) variable {
	if p.rank == aSwitch && p.value.Type() == cty.Bool {
		name := strings.TrimSuffix(a.input.name, "_enabled")
		return variable{name + "_enabled", "Whether there is " + name + ".", cty.Bool}
	}
	if p.inList && a.input.typ.IsListType() {
		return variable{strings.TrimSuffix(a.input.name, "s"), a.input.description, a.input.typ.ElementType()}
	}
	return a.input
}

// search returns the revision in which the aim is reached, or nil.
func (a aim) search(from *revision, last rank, inPlace bool) (*revision, refusal) {
	s := &search{Cluster: a.cluster, deployment: a.now.deployment, address: a.address, target: a, last: last, inPlace: inPlace}
	next := s.run(from)
	if in := from.evaluate(a.now.deployment).root.at(a.address); next == nil && a.manual.Why == "" {
		a.manual = a.cluster.byHand(in, a.Name, null, a.trace(in), s.refusal)
		if s.value != cty.NilVal && s.value.RawEquals(cty.EmptyTupleVal) {
			a.manual.Value = "[]"
		}
		if a.manual.At == a.cluster.At || a.manual.At.File == "" || from != a.now.revision {
			a.manual.At, a.manual.Name = a.resource().position(), a.Attribute()
		}
	}
	return next, s.refusal
}

// check returns an edit that needed no search if it does the job and no more, and otherwise nil. Shared is
// set if it does more.
func (f *fixer) check(next *revision, holds func(*instance) bool) (_ *revision, shared bool) {
	refused := refusal{why: "the code there cannot be edited safely", final: true}
	if next.parses() {
		if in := next.evaluate(f.now.deployment).root.at(f.address); in != nil && holds(in) {
			refused = f.conflict(f.now.revision, next)
		}
	}
	if f.refuse(refused.why); refused.why != "" {
		return nil, !refused.final
	}
	return next, false
}

func (f *fixer) refuse(why string) {
	if in := f.resource(); f.manual.Why == "" && why != "" {
		if f.manual = (editor.ManualEdit{At: in.position(), Name: f.Attribute(), Why: why}); in.foreign {
			f.manual.Module = in.download()
		}
	}
}

func (f *fixer) conflict(before, after *revision) refusal {
	c, now, whole := f.cluster, after.evaluate(f.now.deployment), after.since(f.now.revision)
	why := c.wouldNotLast(whole)
	if f.now.adoption == nil { // An adoption sets values that a condition wants together, and asks [Code.Refuses] afterwards.
		why = cmp.Or(why, refused(f.now, now))
	}
	if why != "" {
		return refusal{why: why, final: true}
	}
	for _, key := range f.now.everything().changed(now.everything()) {
		if !f.mayChange(key, now) {
			return refusal{why: key.effect(), within: true}
		}
	}
	if f.fix.Action == azurerm.RemoveBlock || f.fix.Action == azurerm.Set && f.fix.Value.IsNull() {
		if why := broken(f.now, now); why != "" {
			return refusal{why: why, final: true}
		}
	}
	if refused := c.sharing(before, after, (*evaluation).parts); refused.why != "" {
		return refused
	}
	// A refactoring on the way may have touched other files than the last step.
	if other := cmp.Or(c.reached(before.since(f.now.revision), after, (*evaluation).parts), c.readElsewhere(whole)); other != "" {
		return refusal{why: sharedWith + other}
	}
	return refusal{}
}

// mayChange reports whether an argument that an edit changes is the one to fix, is ignored, or had a
// difference that is now gone.
func (f *fixer) mayChange(key argumentKey, now *evaluation) bool {
	if f.adoptionMayChange(key, now) {
		return true
	}
	if f.added != nil {
		return f.added(key.address)
	}
	if key.address == f.address && key.isAt(f.Location) {
		return true
	}
	in := now.root.at(key.address)
	if in == nil || key.path == "" || f.all == nil {
		return false
	}
	return in.ignores(withoutIndexes(strings.Split(key.path, "."))) || slices.ContainsFunc(f.all(key.address), func(d azurerm.Difference) bool {
		if !key.isAt(d.Location) {
			return false
		}
		holder, there := config{resource: in}.at(d.Blocks)
		if d.Block {
			was, _ := config{resource: f.now.root.at(key.address)}.at(d.Blocks)
			return there && len(holder.nested(d.Name)) != len(was.nested(d.Name))
		}
		return there && slices.ContainsFunc(d.Fixes, func(fix azurerm.Fix) bool { return holder.satisfies(d.Location, fix) })
	})
}

// isAt reports whether an argument is at a location or inside it, in whichever block of its type. A
// map is an argument of its own while it is empty.
func (key argumentKey) isAt(l azurerm.Location) bool {
	path := strings.Join(withoutIndexes(strings.Split(key.path, ".")), ".")
	attribute := strings.Join(withoutIndexes(l.Blocks.Join(l.Name)), ".")
	whole := strings.Join(withoutIndexes(strings.Split(l.Path().String(), ".")), ".")
	return strings.HasPrefix(path+".", whole+".") || strings.HasPrefix(path, attribute) && strings.HasPrefix(whole, path+".")
}

func withoutIndexes(path []string) []string {
	return slices.DeleteFunc(slices.Clone(path), func(step string) bool {
		_, err := strconv.Atoi(step)
		return err == nil
	})
}

const entraBlock = "azure_active_directory_role_based_access_control"

// input describes a variable for the location.
func (f *fixer) input(typ cty.Type) variable {
	name, of := f.Name, "the AKS cluster"
	if f.Name == "body" {
		name = snakeCase(f.Inner[min(max(len(f.Inner)-2, 1), len(f.Inner)-1):])
	}
	if n := len(f.Blocks); n > 0 && f.Blocks[n-2] != profileBlock {
		name = strings.Replace(f.Blocks[n-2], entraBlock, "entra", 1) + "_" + strings.TrimPrefix(name, f.Blocks[n-2]+"_")
	}
	if n := len(f.Blocks); n > 2 && f.Blocks[0] == azurerm.DefaultPoolBlock {
		name = azurerm.DefaultPoolBlock + "_" + f.Name
	}
	if in := f.resource(); in.isChild() {
		if of = in.block.address; in.key == cty.NilVal {
			name = of[strings.LastIndex(of, ".")+1:] + "_" + name
		}
	}
	return variable{name, "The " + strings.Join(withoutIndexes(f.Blocks.Join(f.Name)), ".") + " of " + of + ".", typ}
}

var wordStart = lazyregexp.New(`([a-z0-9])([A-Z])`)

// snakeCase returns a name in Terraform's style for a path of ARM's.
func snakeCase(path []string) string {
	return strings.Trim(punctuation.ReplaceAllString(strings.ToLower(wordStart.ReplaceAllString(strings.Join(withoutIndexes(path), "_"), "${1}_$2")), "_"), "_")
}
