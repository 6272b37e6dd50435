package azurerm

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

// Config is a block of the user's code, as far as it can be evaluated.
type Config interface {
	// Attribute returns null for one that is not set. Spelt reports whether the code names it all the same.
	Attribute(name string) (v cty.Value, spelt bool)
	// Blocks returns those of a type, if it is known which there are.
	Blocks(typ string) (all []Config, known bool)
	// Value returns all of the block, for display.
	Value() cty.Value
	// Ignores reports whether the resource's ignore_changes covers a path, which has no indexes.
	Ignores(path []string) bool
}

// Comparison is what a plan of one resource's code would show, worked out without Terraform.
type Comparison struct {
	Differences []Difference
	// Unknown lists where the code does not tell its value, and Unread where Azure's is missing.
	Unknown, Unread []Location
	// Skipped lists the settings that are not compared.
	Skipped []Skip
}

// Skip is a setting that is not compared.
type Skip struct {
	Location
	Live   jsondoc.Value
	Reason Reason
	Detail string
}

// Release reports whether the code's provider may be a release of azurerm, or a later one.
type Release func(version string) bool

// Compare returns how code differs from the live resource.
func (r Resource) Compare(code Config, release Release) Comparison {
	c := comparer{Comparison: new(Comparison), release: release, code: code}
	c.fields(r.fields)
	c.Differences = grouped(c.Differences)
	return *c.Comparison
}

// comparer compares one block.
type comparer struct {
	*Comparison
	release Release
	code    Config
	// blocks is the way to it in the code, and inState in the state.
	blocks, inState jsondoc.Path
}

func (c comparer) fields(fields []field) {
	for _, f := range fields {
		if f.block != nil {
			c.nested(f)
		} else {
			c.attribute(f)
		}
	}
}

// differ adds a difference, unless the code ignores changes there or its provider knows nothing of it.
func (c comparer) differ(f field, d Difference) {
	if d.Resource, d.Property = f.id, f.path; d.statePath == nil {
		d.statePath = c.inState.Join(f.name)
	}
	live := d.Live
	if d.Sensitive {
		live = jsondoc.Value{}
	}
	switch release := introduced(d.Location); {
	case c.code.Ignores(d.Names()):
		c.Skipped = append(c.Skipped, Skip{d.Location, live, Unpinned, "This attribute is in ignore_changes."})
	case release != "" && !c.release(release):
		if !Blank(live) {
			c.Skipped = append(c.Skipped, Skip{d.Location, live, NoAttribute, "This attribute needs azurerm " + release + ". An older version may omit it from an update, and Azure may then keep it or reset it."})
		}
	default:
		c.Differences = append(c.Differences, d)
	}
}

func (c comparer) unknown(l Location) {
	if !c.code.Ignores(l.Names()) {
		c.Unknown = append(c.Unknown, l)
	}
}

var unset = Fix{Action: Set, Value: Value(jsondoc.Value{}), Holds: cty.Value.IsNull}

func (c comparer) attribute(f field) {
	at := Location{Blocks: c.blocks, Name: c.spelling(f.name)}
	code, _ := c.code.Attribute(at.Name)
	d := Difference{Location: at, Code: JSON(code), Live: f.state, Sensitive: f.attribute.isSensitive}
	if code.IsNull() && !f.attribute.isComputed {
		d.Code = f.attribute.fallback
	}
	d.planned = d.Code
	switch {
	case f.why != nil && *f.why == holdsSecret && !code.IsNull() && code.IsWhollyKnown() && !f.holdsRedacted(d.Code, f.state):
		d.Sensitive, d.Note = true, holdsSecret.detail
		c.differ(f, d)
	case f.why != nil && f.why.reason == Unreadable && !code.IsNull(): // The ledger reports the secret.
	case f.why != nil && f.why.reason == Unpinned && code.IsNull() && f.quiet:
		c.Skipped = append(c.Skipped, Skip{at, f.state, Unpinned, f.why.detail})
	case f.state.Type() == jsondoc.TypeObject && f.why == nil && code.IsKnown() && (!code.IsNull() || !f.quiet):
		c.entries(f, at, entriesOf(code))
	case !code.IsWhollyKnown(), f.mayBeElsewhere(d.Code):
		c.unknown(at)
	case f.why != nil && (f.why != &misspelt || code.IsNull() || JSON(code).Equal(f.written)):
		c.unheld(f, d, code)
	case !f.holds(code):
		d.Fixes = f.fixes()
		c.differ(f, d)
	}
}

// fixes returns the ways to make an attribute hold the live value.
func (f field) fixes() []Fix {
	set := Fix{Action: Set, Value: Value(f.state), Holds: f.holds, Wanted: f.inState}
	switch valid := f.state.Exists() && f.attribute.valid(f.state); {
	case f.why == &misspelt:
		return []Fix{{Action: Set, Value: Value(f.written), Holds: func(v cty.Value) bool { return JSON(v).Equal(f.written) }}}
	case f.written.Exists(), valid && (!empty(f.state) || f.state.Type() == jsondoc.TypeBool):
		return []Fix{set}
	case valid:
		return []Fix{unset, set}
	}
	return []Fix{unset}
}

// unheld compares an attribute that must not hold the live value, or cannot.
func (c comparer) unheld(f field, d Difference, code cty.Value) {
	if d.Companion = f.holds(code); d.Companion && (code.IsNull() || len(f.attribute.exceptions) == 0) {
		return
	}
	ignore := Fix{Action: IgnoreChanges}
	switch d.Note, d.Sensitive = f.why.detail, d.Sensitive || f.why.reason == Unreadable; {
	case f.why.detail == poolStopped: // It will be started again, so no edit is right.
		if d.Companion {
			return
		}
	case d.Companion:
		d.Fixes, d.Optional = []Fix{unset}, f.why.reason == Unpinned
	case f.why.detail == movedByChannel && aks.Older(d.Live.Text(), d.Code.Text()) && !aks.Alias(d.Live.Text(), d.Code.Text()):
		d.Note = "The code has a later version than the cluster, so an upgrade may be intended."
	case f.why.detail == movedByChannel:
		d.Note, d.Fixes = movedByChannel+" While the attribute is in ignore_changes, changing it does not upgrade the cluster.", []Fix{ignore, unset}
	case !f.quiet:
		d.Fixes = []Fix{ignore}
	case f.why.reason == Unpinned: // The value in the code still says how to make the resource anew.
		d.Fixes = []Fix{ignore, unset}
	default:
		d.Fixes = []Fix{unset, ignore}
	}
	c.differ(f, d)
}

// entries compares a map key by key.
func (c comparer) entries(f field, at Location, code map[string]cty.Value) {
	keys := slices.AppendSeq(f.state.Keys(), maps.Keys(code))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		at.Inner = jsondoc.Path{key}
		value, live := code[key], f.state.Field(key)
		entry := f
		entry.path = f.path.Join(key)
		d := Difference{Location: at, Code: JSON(value), Live: live, planned: f.state.WithField(key, JSON(value))}
		switch secret := aks.IsRedacted(live); {
		case secret && value != cty.NilVal:
			if d.Sensitive, d.Note = true, holdsSecret.detail; !value.IsKnown() || entry.holdsRedacted(d.Code, live) {
				continue
			}
		case value != cty.NilVal && !value.IsKnown():
			c.unknown(at)
			continue
		case f.holdsEntry(value, key):
			continue
		case secret:
			d.Sensitive, d.Note, d.Fixes = true, holdsSecret.detail, []Fix{{Action: IgnoreChanges}}
		default:
			d.Fixes = []Fix{{Action: Set, Value: Value(live), Holds: func(v cty.Value) bool { return f.holdsEntry(v, key) }}}
		}
		c.differ(entry, d)
	}
}

// nested compares the blocks of one type.
func (c comparer) nested(f field) {
	at := Location{Blocks: c.blocks, Name: f.name}
	code, known := c.code.Blocks(f.name)
	switch {
	case !known:
		c.unknown(at)
		return
	case f.unread:
		if len(code) > 0 && !c.code.Ignores(at.Names()) {
			c.Unread = append(c.Unread, at)
		}
		return
	case f.why == &notReadBack:
		c.notReadBack(f, code)
		return
	case len(code) == 0 && f.quiet:
		c.omitted(f, at)
		return
	case c.superseded(f.name):
		c.unknown(at)
		return
	}
	pairs := c.pair(f, code)
	states := f.value().Items()
	differ := func(d Difference) {
		if f.why != nil {
			d.Note, d.Fixes = f.why.detail, []Fix{{Action: IgnoreChanges}}
		}
		c.differ(f, d)
	}
	for i, block := range slices.Backward(code) { // A removal then moves no block that is still to come.
		if !slices.Contains(pairs, i) {
			value := JSON(block.Value())
			differ(Difference{Location: at, Block: true, Code: value, Fixes: []Fix{{Action: RemoveBlock, Index: i}}, planned: jsondoc.Array(append(slices.Clip(states), value)...)})
		}
	}
	for i, live := range f.blocks {
		if pairs[i] >= 0 {
			c.inside(f, code, pairs[i], i).fields(live.fields)
			continue
		}
		d := Difference{Location: at, Block: true, Live: JSON(live.item.Content()), Fixes: []Fix{{Action: AddBlock, Block: c.spelt(live.item)}}}
		d.planned = jsondoc.Array(slices.Delete(slices.Clone(states), i, i+1)...)
		d.Sensitive = slices.ContainsFunc(live.fields, func(f field) bool { return f.attribute != nil && f.attribute.isSensitive && !empty(f.state) })
		differ(d)
	}
}

// notReadBack compares a block whose state is what was last applied. An edit would plan an update, so there is none.
func (c comparer) notReadBack(f field, code []Config) {
	if len(code) == 0 || len(f.blocks) == 0 || c.code.Ignores([]string{f.name}) {
		return
	}
	n := len(c.Differences)
	c.inside(f, code, 0, 0).fields(f.blocks[0].fields)
	for i := range c.Differences[n:] {
		c.Differences[n+i].Fixes, c.Differences[n+i].Note = nil, "The provider never reads this block back from Azure, and sends it only when the code changes or after an import."
	}
}

// inside returns the comparer for a block of the code and one of the state.
func (c comparer) inside(f field, code []Config, inCode, inState int) comparer {
	c.code, c.blocks, c.inState = code[inCode], c.blocks.Join(f.name, strconv.Itoa(inCode)), c.inState.Join(f.name, strconv.Itoa(inState))
	return c
}

// pair returns, for each live block, the index of the one in the code that stands for it, or -1. In a set,
// equal blocks find each other first.
func (c comparer) pair(f field, code []Config) []int {
	pairs := slices.Repeat([]int{-1}, len(f.blocks))
	equal := func(inCode, inState int) bool {
		trial := c.inside(f, code, inCode, inState)
		trial.Comparison = new(Comparison)
		trial.fields(f.blocks[inState].fields)
		return len(trial.Differences) == 0
	}
	for _, exactly := range []bool{f.block.isSet, false} {
		for i := range pairs {
			for j := range code {
				if pairs[i] < 0 && !slices.Contains(pairs, j) && (!exactly || equal(j, i)) {
					pairs[i] = j
				}
			}
		}
	}
	return pairs
}

// omitted is for a computed block that the code lacks. The provider then takes any live value but one:
// it plans the default data plane, and so to replace a cluster that has Cilium.
func (c comparer) omitted(f field, at Location) {
	const dataPlane = "0.network_data_plane"
	if !f.value().Get(dataPlane).Is(string(aks.Cilium)) {
		return
	}
	block := f.blocks[0].item
	block.Items = xslices.Filter(block.Items, func(item Item) bool {
		return item.Name == "network_policy" || slices.ContainsFunc(f.blocks[0].fields, func(f field) bool { return f.name == item.Name && !f.quiet })
	})
	c.differ(f, Difference{
		Location: at, Block: true, Live: JSON(block.Content()), Fixes: []Fix{{Action: AddBlock, Block: c.spelt(block)}},
		planned: f.value().With(dataPlane, jsondoc.String("azure")),
	})
}

// Content returns a block as an object. A type of block that it has several of is a list.
func (i Item) Content() cty.Value {
	all := map[string]cty.Value{}
	for _, item := range i.Items {
		switch {
		case item.Name == "":
		case !item.Block:
			all[item.Name] = Value(item.Value)
		case !item.Repeats:
			all[item.Name] = item.Content()
		case all[item.Name] == cty.NilVal:
			all[item.Name] = cty.TupleVal([]cty.Value{item.Content()})
		default:
			all[item.Name] = cty.TupleVal(append(all[item.Name].AsValueSlice(), item.Content()))
		}
	}
	return cty.ObjectVal(all)
}

// PropertyName returns the property as people write it.
func (d Difference) PropertyName() string {
	return strings.TrimPrefix(strings.TrimPrefix(d.Property.String(), "properties"), ".")
}
