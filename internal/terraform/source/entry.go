package source

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/xslices"
)

// entry is the item of a for_each or a count that makes one cluster, while it is added or completed.
type entry struct {
	*Cluster
	address Address
	// prefix is the start of the address that the entry makes.
	prefix string
	live   azurerm.Resource
	// before is the code as it is on disk.
	before *evaluation
}

// key returns the entry's, or zero if the address has none.
func (e entry) key() cty.Value {
	own := e.address.entry()
	return own[len(own)-1].key
}

// covering returns a test of whether an instance comes with the entry: it is inside it, or has its key beside it, or is new.
func (e entry) covering() func(*instance) bool {
	own, keysKnown := e.address.entry(), sync.OnceValue(e.keysWereKnown)
	around := strings.TrimSuffix(e.prefix, own[len(own)-1].String())
	return func(in *instance) bool {
		for holder := in; holder != nil; holder = holder.caller {
			beside := holder.prefix() == around && text(holder.key) != "" && text(holder.key) == text(e.key())
			if beside || holder.address() == e.prefix {
				return true
			}
		}
		return !strings.Contains(in.address(), "[*]") && e.before.root.at(in.address()) == nil && keysKnown()
	}
}

// keysWereKnown reports whether the code on disk tells which clusters it makes.
func (e entry) keysWereKnown() bool {
	_, s, b := e.before.follow(e.address)
	return b == nil || !slices.ContainsFunc(s.instances(b), func(in *instance) bool { return subscript(in.key) == "[*]" })
}

// isComplete reports whether the code makes the cluster, and the entry has all that is required of it.
func (e entry) isComplete(now *evaluation) bool {
	way, _, _ := now.follow(e.address)
	if len(way) < len(e.address) {
		return false
	}
	return len(e.gather(now, way).missing()) == 0
}

// add writes the entry at each place where one could go, and takes the first edit that changes nothing else.
func (e entry) add() error {
	way, _ := e.before.wayTo(e.address)
	made, _, b := e.before.follow(e.address)
	sites := []site{nil} // The entry is there, and is only to be completed.
	if b != nil {
		if sites = way[len(made)].entrySites(); !e.keysWereKnown() {
			sites = append([]site{nil}, sites...)
		}
	}
	var first error
	for _, at := range sites {
		edited, lacking := e.write(at)
		if len(edited.edits) == 0 && len(lacking) == 0 {
			continue
		}
		err := e.take(edited, lacking)
		if err == nil {
			return nil
		}
		first = cmp.Or(first, err)
	}
	if first != nil || b == nil {
		return cmp.Or(first, e.byHand(e.before.revision, "its trial edit did not change the cluster resource", "Complete the entry."))
	}
	return e.nowhere(way[len(made)])
}

// entrySites returns where the entry for an instance could go, which the code does not make yet.
func (in *instance) entrySites() []site {
	t, collection := appending(), in.block.attrs["for_each"]
	key := keyText(in.key)
	if collection != nil {
		in.traceKey(t)
		t.follow(in.top(), collection.Expr, []string{key})
		t.follow(in.top(), collection.Expr, []string{key, another}) // This gets through a merge with defaults.
	} else if list := argumentOf("length", in.block.attrs["count"].Expr); list != nil {
		t.follow(in.top(), list, []string{key})
	}
	places := xslices.Filter(t.places, func(p place) bool { return p.rank == natural })
	return xslices.Unique(xslices.Map(places, func(p place) site { return p.site }))
}

// traceKey follows the key of an instance that for_each does not make yet, if that would come of one more item of a list.
func (in *instance) traceKey(t tracer) {
	collection, found := in.block.attrs["for_each"].Expr, len(t.places)
	switch keys := in.top().eval(collection); {
	case !isCollection(keys), slices.Contains(in.instances(in.block), in):
	case keys.Type().IsSetType():
		t.follow(in.top(), cmp.Or(argumentOf("toset", collection), collection), []string{keyText(keys.Length())})
	default:
		t.key = true
		t.follow(in.top(), collection, []string{keyText(in.key)})
	}
	t.places = append(t.places[:found], xslices.Filter(t.places[found:], func(p place) bool { return isListItem(p.site) })...)
}

// write returns the code with the entry at a site, which may be nil, and with each required field that it still lacks.
// Lacking names those for which there is no value.
func (e entry) write(at site) (r *revision, lacking []string) {
	const mostFields = 200
	r = e.before.revision
	for range mostFields {
		now := r.evaluate(e.before.deployment)
		way, err := now.wayTo(e.address)
		if err != nil {
			break
		}
		draft := e.gather(now, way)
		sites := draft.missing()
		if at != nil {
			sites = []site{at}
		}
		next := r
		lacking = nil
		for _, s := range sites {
			value, unknown := draft.valueFor(s)
			if s == at && value == cty.NilVal {
				value = cty.EmptyObjectVal
			}
			if lacking = append(lacking, unknown...); value != cty.NilVal && value.IsWhollyKnown() {
				next = r.with(s.file(), func(src []byte) []byte { return s.set(src, value) })
				break
			}
		}
		if !next.parses() || len(next.since(r).edits) == 0 {
			break
		}
		if r, at = next, nil; len(sites) == 1 && len(lacking) > 0 {
			break
		}
	}
	return r, lacking
}

// take makes an edit the start of the cluster's code, if it makes the cluster and changes nothing else.
func (e entry) take(edited *revision, lacking []string) error {
	now := edited.evaluate(e.before.deployment)
	way, _, _ := now.follow(e.address)
	switch mistyped := newlyMistyped(e.before, now); {
	case len(lacking) > 0:
		names := strings.Join(xslices.Unique(lacking), ", ")
		return e.byHand(edited, "the cluster has no setting that supplies "+names, "Make the edit above, with a value for "+names+".")
	case mistyped != "":
		return e.byHand(edited, mistyped, "Change the type so that it accepts the entry above.")
	case len(way) < len(e.address):
		return e.byHand(edited, "its trial edit there does not produce the key "+string(exprOf(e.key())), "Make the edit above, with whatever else the keys depend on.")
	}
	c := *e.Cluster
	c.original, c.Pools = edited, map[string]string{}
	c.take(way[len(way)-1])
	if why := cmp.Or(e.wouldNotLast(edited), refused(e.before, now), e.sideEffect(&c, now)); why != "" {
		return e.byHand(edited, why, "Make the edit above in the right place, for this cluster only.")
	}
	*e.Cluster = c
	return nil
}

// sideEffect says what else the entry changes, in this deployment or in another, or returns "".
func (e entry) sideEffect(c *Cluster, now *evaluation) string {
	covers, keysKnown := e.covering(), e.keysWereKnown()
	for _, key := range e.before.everything().changed(now.everything()) {
		if in := cmp.Or(now.root.at(key.address), e.before.root.at(key.address)); keysKnown && (in == nil || !covers(in)) {
			return key.effect()
		}
	}
	for _, other := range c.all {
		if len(e.before.revision.evaluate(other.deployment).parts().changed(other.parts())) > 0 {
			return "the same code would also create the cluster " + other.label
		}
	}
	return ""
}

// gather traces the values of the cluster, and what the code requires, to where the entry has them or would.
func (e entry) gather(now *evaluation, way []*instance) *entryDraft {
	d := &entryDraft{gathering: gathering{entry: keyText(cmp.Or(e.key(), null))}}
	cluster := config{resource: way[len(way)-1]}
	d.content(cluster, e.live.Items)
	// One input may give several values, and these must be right.
	for _, name := range [][2]string{{"resource_group_name", e.id.Group()}, {"name", e.id.Name()}} {
		t := d.tracer()
		t.text = name[1]
		d.add(cluster.trace(t, name[0], nil), cty.StringVal(name[1]))
	}
	for _, in := range way {
		if in.block.attrs["for_each"] != nil {
			t := d.tracer()
			in.traceKey(t)
			d.add(t.trail, in.key)
		}
	}
	d.requireByTypes()
	covers := e.covering()
	for in := range now.root.walk() {
		if covers(in) {
			d.requireByFailures(in)
		}
	}
	return d
}
