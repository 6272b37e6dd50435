package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/xslices"
)

// OccupiedError says that the code has another cluster at an address.
type OccupiedError struct {
	At editor.Position
	// Reason is the end of a sentence whose subject is the address.
	Reason string
}

func (e *OccupiedError) Error() string { return e.Reason }

// Place returns the resource at an address, for a live cluster that is to be imported there. If the for_each or
// count on the way lacks the key, the code gets an entry for it, which is the first edit of [Cluster.Code]. So does
// an entry that lacks what the code requires. Its errors include [NotFoundError], [OccupiedError] and [EntryError].
func (r Root) Place(a Address, live azurerm.Resource) (*Cluster, error) {
	c, asked, err := r.read(live.ID)
	if err != nil {
		return nil, err
	}
	if len(asked.root.blocks) == 0 {
		return nil, c.missing([]*evaluation{asked})
	}
	c.Address, c.codeAddress = a.String(), a.String()
	c.index(asked)
	c.readImports(asked)
	way, err := asked.wayTo(a)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(way[len(way)-1].checkProvider(live.ID), asked.checkVacant(a, live.ID)); err != nil {
		return nil, err
	}
	if len(r.VarFiles) == 0 {
		c.Unused = c.otherEnvironments(asked)
	}
	e := entry{Cluster: c, address: a, live: live, before: asked, prefix: a.entry().String()}
	c.entry = e.covering()
	if e.isComplete(asked) {
		c.take(way[len(way)-1])
		return c, nil
	}
	return c, e.add()
}

// otherEnvironments returns the var files with which the root makes other clusters, or other settings.
func (c *Cluster) otherEnvironments(asked *evaluation) []string {
	others := xslices.Filter(c.candidates(asked)[1:], func(e *evaluation) bool { return len(asked.parts().changed(e.parts())) > 0 })
	return xslices.FlatMap(others, func(e *evaluation) []string { return e.VarFiles })
}

// checkProvider returns an error if a resource's provider is for another subscription than a cluster's.
func (in *instance) checkProvider(id aks.ID) error {
	if in.mayBeIn(id) {
		return nil
	}
	return &NotFoundError{
		Reason: fmt.Sprintf("Its provider is for the subscription %s, and %s is in %s", in.subscription(), id.Name(), id.Subscription()),
		Remedy: "Give a folder, a var file and an address whose provider is for the cluster's subscription. " +
			"Or omit --address: akshift then generates separate code and a provider block for the cluster.",
	}
}

// checkVacant returns an error if the code shows another cluster at an address, or lacks a variable to show any.
func (e *evaluation) checkVacant(a Address, id aks.ID) error {
	fresh := e.evaluate(e.deployment)
	way, _, _ := fresh.follow(a)
	if len(way) == len(a) {
		in := way[len(way)-1]
		if in.get("name").IsKnown() && in.other(id) != "" {
			at, _ := Code{now: fresh}.Origin(a.String(), azurerm.Location{Name: "name"})
			return &OccupiedError{at, in.other(id)}
		}
	}
	unknown := len(way) < len(a) || !way[len(way)-1].get("name").IsKnown()
	if unknown && fresh.mistyped != "" {
		return &NotFoundError{Reason: "Terraform rejects " + fresh.mistyped, Remedy: CorrectType}
	}
	if unset := fresh.unset(); len(unset) > 0 && unknown {
		return &NotFoundError{Reason: fmt.Sprintf("The resource at %s cannot be evaluated, because there is no value for %s", a, strings.Join(unset, " or ")), Remedy: passVariables}
	}
	for _, i := range e.importBlocks() {
		if i.To == a.String() && i.ID != "" && !i.ID.Equal(id) {
			return &OccupiedError{i.At, "has an import block for " + string(i.ID)}
		}
	}
	return nil
}

// entry returns the start of an address that stands for one cluster: up to its last key, or else its last call.
func (a Address) entry() Address {
	for i, step := range slices.Backward(a) {
		if step.key != cty.NilVal {
			return a[:i+1]
		}
	}
	return a[:max(len(a)-1, 1)]
}

// Adoption is what the edits for an import go by, besides the code.
type Adoption struct {
	// Held reports whether the state has a resource.
	Held func(address string) bool
	// Compare returns the differences of a resource in some code, if that stands for the cluster or a child of it.
	Compare func(code Code, address string) (_ []azurerm.Difference, paired bool)
}

// ForAdoption returns the code for edits that leave a module as it is, if it is told which cluster or pool to make. They
// go into its inputs, and may change more than one setting of what comes with the cluster.
func (c Code) ForAdoption(a Adoption) Code {
	d := *c.now.deployment
	d.sealed, d.adoption = sets.New[string](), &a
	// In a fresh evaluation, what has been looked up is what the name is made of.
	cluster := c.now.evaluate(c.now.deployment).root.at(c.cluster.codeAddress)
	cluster.get("name")
	told := map[string]bool{}
	for s := cluster.scope; s != nil; s = s.outer() {
		told[s.dir] = len(s.inputs()) > 0 || s.caller != nil && s.caller.key != cty.NilVal && s.caller.block.attrs["for_each"] != nil
	}
	for _, s := range c.scopes()[1:] {
		if isTold, onTheWay := told[s.dir]; !s.foreign && (isTold || !onTheWay) {
			d.sealed.Insert(s.dir)
		}
	}
	return Code{c.cluster, c.now.evaluate(&d)}
}

// Refuses names, as the end of a sentence, a validation or a precondition that fails only in edited code. It may be "".
func (c Code) Refuses(edited Code) string { return refused(c.now, edited.now) }

// outer returns the scope of the call that leads to s, or nil.
func (s *scope) outer() *scope {
	if s.caller == nil {
		return nil
	}
	return s.caller.scope
}

// unsealed returns the same code with every module of the user's open to view.
func (c Code) unsealed() Code {
	if c.now.sealed == nil {
		return c
	}
	d := *c.now.deployment
	d.sealed = nil
	return Code{c.cluster, c.now.evaluate(&d)}
}

// Companion is a resource that comes with a cluster, and is none of its children.
type Companion struct {
	Resource
	// ID is "" unless its names tell it, and no other resource of the code has the same.
	ID aks.ID
}

// Companions returns the other resources of the cluster's entry or module, and any that the edit has brought about.
func (c Code) Companions() (all []Companion) {
	uses := map[string]int{}
	for in := range c.now.root.walk() {
		if id := c.cluster.resolved(text(in.id())); in.block.kind == "resource" {
			uses[id.Key()]++
			if _, isChild := c.child(in); !isChild && in.address() != c.cluster.codeAddress && c.cluster.entry(in) {
				r := in.resource()
				r.At = positionOf(in.block.at)
				all = append(all, Companion{r, id})
			}
		}
	}
	for i, r := range all {
		if uses[r.ID.Key()] > 1 {
			all[i].ID = ""
		}
	}
	return all
}

// adoptionMayChange reports whether an adoption may change an argument on the way to another. That must be of a resource
// which comes with the cluster and is in no state, and must not cease to agree with Azure.
func (c Code) adoptionMayChange(key argumentKey, now *evaluation) bool {
	a, in := c.now.adoption, cmp.Or(now.root.at(key.address), c.now.root.at(key.address))
	switch {
	case a == nil || in == nil || a.Held(key.address):
		return false
	case !in.isCluster() && (!in.isChild() || in.is(patchType)):
		return c.cluster.entry(in)
	case key.path == "" || now.root.at(key.address) == nil || c.now.root.at(key.address) == nil:
		return false
	}
	before, paired := a.Compare(c, key.address)
	after, _ := a.Compare(Code{c.cluster, now}, key.address)
	at := func(d azurerm.Difference) bool { return key.isAt(d.Location) || key.isAround(d.Location) }
	return paired && (slices.ContainsFunc(before, at) || !slices.ContainsFunc(after, at))
}

// isAround reports whether an argument is a block or a list that a location is in, or the other way round.
func (key argumentKey) isAround(l azurerm.Location) bool {
	path, names := strings.Join(withoutIndexes(strings.Split(key.path, ".")), "."), strings.Join(l.Names(), ".")
	return strings.HasPrefix(names+".", path+".") || strings.HasPrefix(path+".", names+".")
}

// isOneOfMany reports whether an instance is of a block whose for_each makes clusters, even if it makes only one so far.
func (in *instance) isOneOfMany() bool {
	if in.block == nil || in.block.attrs["for_each"] == nil {
		return false
	}
	return slices.Contains(in.mayHoldClusters(in.module), in.block)
}
