package source

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/xslices"
)

// Code is a cluster's code with some edits, which are not on disk. It never changes: an edit returns another.
type Code struct {
	cluster *Cluster
	now     *evaluation
}

// Code returns the code as it was read. Applied holds attributes that the code does not tell, by the
// address of a resource or a data source. It may be nil.
func (c *Cluster) Code(applied map[string]map[string]cty.Value) Code {
	ours := *c.chosen()
	ours.applied = map[string]map[string]cty.Value{}
	maps.Copy(ours.applied, applied)
	own := map[string]cty.Value{}
	maps.Copy(own, applied[c.Address])
	own["id"], ours.applied[c.codeAddress] = cty.StringVal(string(c.id)), own
	return Code{c, c.original.evaluate(&ours)}
}

// after returns the code of another revision.
func (c Code) after(r *revision) Code { return Code{c.cluster, r.evaluate(c.now.deployment)} }

// Changes returns the edits so far.
func (c Code) Changes() []safefile.Change { return c.now.changes() }

// Resource is the cluster in the code, or one of its children.
type Resource struct {
	// Address has [*] for a key that is computed.
	Address string
	Type    azurerm.Type
	// Kind is "" for a module that is not at hand, and is given the cluster's ID.
	Kind aks.Kind
	At   editor.Position
	// Name is as much of the start of its name as is known.
	Name string
	// Doubt is the end of a sentence, if it is not known which resource this is, or whether it is this cluster's.
	Doubt string
	// Unread names the module that holds it, if that is not at hand.
	Unread string
}

// Config returns the code of the resource at an address.
func (c Code) Config(address string) azurerm.Config { return config{resource: c.now.root.at(address)} }

// Resources returns the cluster, and then what belongs to it or may.
func (c Code) Resources() []Resource {
	cluster := c.now.root.at(c.cluster.codeAddress)
	all := []Resource{cluster.resource()}
	for in := range c.now.root.walkToParts() {
		if r, ours := c.child(in); ours {
			all = append(all, r)
		}
	}
	return all
}

func (in *instance) resource() Resource {
	r := Resource{Address: in.address(), Type: azurerm.Type(in.block.typ), At: in.position(), Name: knownPrefix(in.get("name"))}
	if r.Kind = azurerm.Kinds[r.Type]; in.isAzapi() {
		name, _, _ := strings.Cut(in.armType(), "@")
		r.Kind = aks.Kind(name)
	}
	if in.foreign && in.dir == "" { // It is a model, which knows only the network and the identity.
		r.Unread = in.download()
	}
	return r
}

// child returns an instance as a resource, unless it is known to be no child of the cluster.
func (c Code) child(in *instance) (r Resource, ours bool) {
	isOurs := func(v cty.Value) bool { return c.cluster.id.Equal(c.cluster.resolved(text(v))) }
	if in.block.kind == "module" && in.child() == nil {
		for _, attr := range in.block.attrs {
			ours = ours || isOurs(in.value(attr))
		}
		return Resource{Address: in.address(), At: in.position(), Unread: in.absent().Source}, ours
	}
	if !in.isChild() {
		return r, false
	}
	attr := ownerAttributes[in.block.typ]
	switch r = in.resource(); {
	case in.is(patchType) && c.cluster.resolved(text(in.get(attr))).Within(c.cluster.id):
		r.Name = aks.ID(text(in.get(attr))).Name()
	case in.get(attr).IsKnown() && !isOurs(in.get(attr)):
		return r, false
	case !in.get(attr).IsKnown() && strings.Contains(strings.ReplaceAll(in.describe(attr), "data."+clusterType, ""), clusterType+"."):
		return r, false // The ID of ours is known, so it names another.
	case in.key != cty.NilVal && !in.key.IsKnown():
		r.Doubt = "its for_each or count keys are computed" + lacking(in)
	case !in.get(attr).IsKnown():
		r.Doubt = "its " + attr + " is computed"
	case !in.get("name").IsKnown():
		r.Doubt = "its name is computed" + lacking(in)
	}
	return r, true
}

// Origin returns where the code has the value for a place in a resource, or would have it. If that value is
// not known, why is the end of a sentence that says so.
func (c Code) Origin(address string, l azurerm.Location) (at editor.Position, why string) {
	in := c.unsealed().now.root.at(address)
	holder, _ := config{resource: in}.at(l.Blocks)
	at = in.position()
	if blocks := holder.nested(l.Name); len(blocks) > 0 && !in.foreign {
		return positionOf(blocks[0].body.MissingItemRange()), "its for_each is computed"
	} else if holder.body != nil && !in.foreign {
		at = positionOf(holder.body.MissingItemRange())
	}
	trail := holder.trace(newTracer(null), l.Name, l.Inner)
	places := xslices.Filter(trail.places, func(p place) bool { return p.rank != aSwitch })
	if len(places) > 0 {
		at = places[max(slices.IndexFunc(places, func(p place) bool { return !isInsertion(p.site) }), 0)].at
	}
	if i := slices.IndexFunc(trail.ends, func(end deadEnd) bool { return end.label != "" }); i >= 0 {
		why = trail.ends[i].why
	}
	return at, cmp.Or(why, in.unreadable, "its value is computed")
}
