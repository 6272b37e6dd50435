package terraform

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/surroundings"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/xslices"
)

// This file brings what belongs to a cluster into an [Adoption].

func (p pair) asImport() Import { return Import{p.Address, p.id} }

func (p pair) canImport() bool { return p.Type != azurerm.Patch }

// addChildren gives each child that the code lacks an instance of the block for its kind. Failing that, a pool gets
// a block of its own. It returns a finding for each child that stays out.
func (c *comparison) addChildren() (found finding.List) {
	for _, r := range c.missing {
		if _, doubtful := c.mayHold(r); doubtful {
			continue // The finding about that resource says so.
		}
		if why := c.addInstance(r); why != "" {
			found.Add(finding.New(finding.ResourceNotAdopted, r.Name(), "This resource is not imported: %s.", why))
		}
	}
	return found
}

func (c *comparison) addInstance(r aks.Resource) (why string) {
	typ, label := childKinds[r.Kind()].typ, ""
	if address := c.state.addressOf(r.ID()); address != "" {
		return "the state has it as " + address + ", but that address is not in the code"
	}
	if r.Kind() == aks.KindPool {
		if why := azurerm.PoolObstacle(aks.Pool{Resource: r}); why != "" {
			return why
		}
		if elsewhere := c.found.HeldElsewhere(r.Name()); elsewhere != "" {
			return "the code in " + elsewhere + " may already manage it"
		}
		label = identifier(c.cluster.Name() + "_" + r.Name())
	}
	live := c.translator.Translate(typ, r)
	live.Items = c.release.Spelt(nil, azurerm.Item{Items: live.Items}).Items
	for edited := range c.edited.Additions(live, label) {
		if c.edited.Refuses(edited) == "" {
			c.edited = edited
			return ""
		}
	}
	return "no module input adds another " + string(typ) + " for this cluster"
}

// pairGroup takes the cluster's resource group along, if that comes with the cluster in the code.
func (c *comparison) pairGroup() (found finding.List) {
	id := c.cluster.ID().GroupID()
	r, declared := xslices.Find(c.edited.Companions(), func(r source.Companion) bool { return r.Type == azurerm.Group && r.ID.Equal(id) })
	switch live, read := c.cluster.Find(id); {
	case !declared, c.state.Holds(r.Address):
	case read:
		c.pairs = append(c.pairs, c.pair(c.cluster, r.Resource, live.WithID(id)))
	default:
		c.pairs = append(c.pairs, pair{r.Resource, id, unread{}})
		f := finding.New(finding.NotChecked, r.Address, "The resource group is imported without being compared with the code, because the input does not contain it.")
		found.Add(f.Fix(readInFull).At(r.At.File, r.At.Line))
	}
	return found
}

// addImports adds a block for each resource that neither the state nor another block has.
func (c *comparison) addImports() (found finding.List) {
	for _, p := range xslices.Filter(c.pairs, pair.canImport) {
		block, imported := xslices.Find(c.edited.ImportBlocks(), func(i source.Import) bool { return i.To == p.Address })
		switch id := cmp.Or(c.state.idAt(p.Address), block.ID); {
		case id != "" && !id.Equal(p.id):
			found.Add(finding.New(finding.AddressTaken, p.Address, "The state or an import block has %s at this address, but the code has %s.", id, p.id.Name()))
		case id != "":
		case imported || c.edited.Imports(p.Address):
			found.Add(finding.New(finding.CodeValueUnknown, p.Address, "An existing import block may be for this resource, but the block's key or id is computed."))
		default:
			if f := c.addImport(p.asImport()); f.Code != "" {
				found.Add(f)
			}
		}
	}
	return found
}

// remaining returns what the first apply of the edited code would do besides the imports.
func (c *comparison) remaining() (all []editor.Drift) {
	edited := *c
	edited.found, edited.masked = c.edited, c.edited.Masked()
	for _, p := range c.pairs {
		for _, d := range edited.describe(p, c.compare(c.edited, p).Differences) {
			tried := xslices.First(c.drift, func(t editor.Drift) bool { return t.Resource == d.Resource && t.Attribute == d.Attribute })
			d.Why = cmp.Or(tried.Why, "This setting shares an input with another setting. Give it an input of its own.")
			all = append(all, d)
		}
		if !p.canImport() && !c.state.Holds(p.Address) {
			all = append(all, editor.Drift{
				Resource: p.Address, At: p.At, Impact: aks.InPlace, Effect: "This resource cannot be imported, so the apply sends its body to Azure.",
				Why: "Accept the change, or disable the resource for this cluster.",
			})
		}
	}
	for _, r := range c.twice {
		all = append(all, editor.Drift{
			Resource: r.Address, Name: r.Name, At: r.At, Impact: aks.Rejected, Harmful: true, Effect: "Another block declares this node pool too.",
			Why: "An import uses the first system node pool as default_node_pool, so remove that node pool from the list of additional node pools.",
		})
	}
	for _, r := range c.gone {
		all = append(all, created(r))
	}
	for _, r := range c.edited.Companions() {
		paired := slices.ContainsFunc(c.pairs, func(p pair) bool { return p.Address == r.Address })
		if !paired && !c.state.Holds(r.Address) && !c.edited.Imports(r.Address) {
			all = append(all, c.besides(r))
		}
	}
	for i := range all {
		all[i].Fix = editor.ByHand
	}
	return all
}

func created(r source.Resource) editor.Drift {
	return editor.Drift{
		Resource: r.Address, Name: r.Name, At: r.At, Impact: aks.InPlace, Effect: "Azure has no " + r.Name + ", so the apply creates it.",
		Why: "If you do not want the resource, remove it from this cluster's inputs.",
	}
}

// besides returns what the first apply does about a resource that comes with the cluster.
func (c *comparison) besides(r source.Companion) editor.Drift {
	d := editor.Drift{
		Resource: r.Address, At: r.At, Impact: aks.NoImpact, Effect: "The code declares this resource along with the cluster. The apply creates it, unless it is already in the state.",
		Why: "If the resource already exists, add an import block for it. Otherwise accept the change, or disable the resource for this cluster.",
	}
	fits := func(i surroundings.Item) bool { return i.Resource.Doc.Exists() && c.mayStandFor(r, i) }
	if item, ok := xslices.Find(surroundings.Of(c.cluster), fits); ok {
		d.Impact, d.Harmful = aks.Rejected, true
		d.Effect = "This resource matches the existing " + item.Description + ". The apply fails to create it, unless it is already in the state."
		d.Why = fmt.Sprintf("Pass --include %s, or add an import block with to = %s and id = %q.", item.Part, r.Address, importID(item.ID))
		return d
	}
	if id := c.inUse(r.ID); id != "" {
		d.Impact, d.Harmful, d.Effect = aks.Rejected, true, "The cluster already uses this resource. The apply fails to create it, unless it is already in the state."
		d.Why = fmt.Sprintf("If nothing else manages it, add an import block with to = %s and id = %q.", r.Address, id.Canonical())
	}
	return d
}

// inUse returns an ID as the cluster has it, or "" if the cluster does not refer to it.
func (c *comparison) inUse(id aks.ID) aks.ID {
	for path, leaf := range c.cluster.Doc.Leaves() {
		for _, text := range append(slices.Clip(path), leaf.Text()) {
			if id != "" && id.Equal(aks.ID(text)) {
				return aks.ID(text)
			}
		}
	}
	return ""
}

// unpinned returns the settings that the code leaves alone: those of sync, and those that it leaves to Azure.
func (c *comparison) unpinned(remaining []editor.Drift) []editor.LeftAlone {
	all := c.leftAlone()
	for _, p := range c.pairs {
		live, translated := p.live.(interface {
			Unset(azurerm.Config) []azurerm.Skip
		})
		if !translated {
			continue
		}
		for _, s := range live.Unset(c.edited.Config(p.Address)) {
			about := func(resource, setting string) bool { return resource == p.Address && isWithin(setting, s.String()) }
			changes := slices.ContainsFunc(remaining, func(d editor.Drift) bool { return about(d.Resource, d.Attribute) })
			if !changes && !slices.ContainsFunc(all, func(l editor.LeftAlone) bool { return about(l.Resource, l.Setting) }) {
				all = append(all, editor.LeftAlone{Resource: p.Address, Setting: s.String(), Reason: editor.Floating, Detail: leftToAzure})
			}
		}
	}
	return all
}

const leftToAzure = "The code does not set these attributes, so the provider keeps their live values."

// unread is a live resource of which only the ID is known.
type unread struct{}

func (unread) State() jsondoc.Value { return jsondoc.Value{} }
func (unread) Compare(azurerm.Config, azurerm.Release) azurerm.Comparison {
	return azurerm.Comparison{}
}
