package terraform

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/xslices"
)

// pairing says which resource in the code stands for which in Azure.
type pairing struct {
	translator *azurerm.Translator
	// pairs starts with the cluster, if that can be compared.
	pairs []pair
	// gone is what Azure lacks, and missing what the code does.
	gone    []source.Resource
	missing []aks.Resource
	// twice holds the pools that another block stands for too, such as default_node_pool.
	twice []source.Resource
	// unlisted is in the code, and of a kind that was not read from Azure. unpaired cannot be compared for want of code or of a name.
	unlisted, unpaired []source.Resource
	// imports reports whether the state that counts for an address is that after an import.
	imports func(address string) bool
}

type pair struct {
	source.Resource
	id   aks.ID
	live interface {
		State() jsondoc.Value
		Compare(azurerm.Config, azurerm.Release) azurerm.Comparison
	}
}

// pair returns the resource of the code with a live one.
func (p *pairing) pair(c *aks.Cluster, r source.Resource, live aks.Resource) pair {
	switch {
	case r.Type == azurerm.Generic, r.Type == azurerm.Patch:
	case p.imports(r.Address):
		return pair{r, live.ID(), azurerm.Imported{Resource: p.translator.Translate(r.Type, live)}}
	default:
		return pair{r, live.ID(), p.translator.Translate(r.Type, live)}
	}
	body := azurerm.Body{Type: r.Type, Live: live, Cluster: c}
	if live.Kind() == aks.KindCluster {
		body.Beside = azurerm.NewTranslator(c, 0).Translate(azurerm.Cluster, live)
	}
	return pair{r, live.ID(), body}
}

// childKinds lists the children that have a resource of their own, and the part of a cluster that lists them.
var childKinds = map[aks.Kind]struct {
	typ  azurerm.Type
	part aks.Part
}{
	aks.KindPool:          {typ: azurerm.Pool},
	aks.KindExtension:     {azurerm.Extension, aks.PartExtensions},
	aks.KindTrustedAccess: {azurerm.TrustedAccess, aks.PartTrustedAccess},
	aks.KindFleetMember:   {azurerm.FleetMember, aks.PartFleet},
}

func newPairing(e *Editor, code source.Code) pairing {
	c, resources := e.cluster, code.Resources()
	folder, _ := ReadFolder(e.Root.Dir) // What is wrong with it is for Terraform to say.
	p := pairing{translator: azurerm.NewTranslator(c, folder.major())}
	p.imports = func(address string) bool { return e.adopts && !e.state.Holds(address) }
	cluster := resources[0]
	if cluster.Unread != "" || cluster.Type != azurerm.Cluster && cluster.Type != azurerm.Generic {
		p.unpaired = resources[:1]
		return p
	}
	// The provider finds the default pool by its name, and failing that, or on import, takes the first system pool.
	if blocks, _ := code.Config(cluster.Address).Blocks(azurerm.DefaultPoolBlock); len(blocks) > 0 && !p.imports(cluster.Address) {
		name, _ := blocks[0].Attribute("name")
		if pool, found := xslices.Find(c.Pools(), func(p aks.Pool) bool { return p.Name() == azurerm.JSON(name).Text() }); found {
			p.translator.DefaultPool = pool
		}
	}
	p.pairs = []pair{p.pair(c, cluster, c.Resource)}
	inside := []string{p.translator.DefaultPool.Name()}
	if cluster.Type == azurerm.Generic {
		inside = azurerm.PoolNames(code.Config(cluster.Address))
	}
	p.missing = slices.DeleteFunc(slices.Concat(c.WithPools(), c.Related), func(r aks.Resource) bool {
		return childKinds[r.Kind()].typ == "" || r.Kind() == aks.KindPool && slices.Contains(inside, r.Name())
	})
	for _, r := range resources[1:] {
		p.add(c, r, e.state.idAt(r.Address))
	}
	p.missing = slices.DeleteFunc(p.missing, func(r aks.Resource) bool { return r.Kind() == aks.KindExtension && r.InstalledByAKS() })
	return p
}

// add finds a child of the code's in Azure. Its ID is known if the state holds it.
func (p *pairing) add(c *aks.Cluster, r source.Resource, id aks.ID) {
	if r.Doubt != "" && id != "" {
		if !id.Within(c.ID()) && r.Kind != aks.KindFleetMember {
			return
		}
		r.Name, r.Doubt = id.Name(), ""
	}
	kinds := append(slices.Collect(maps.Keys(childKinds)), aks.KindCluster, aks.KindMaintenance)
	r.Kind = cmp.Or(xslices.First(kinds, func(k aks.Kind) bool { return strings.EqualFold(string(k), string(r.Kind)) }), r.Kind)
	named := func(live aks.Resource) bool { return live.Kind() == r.Kind && strings.EqualFold(live.Name(), r.Name) }
	live, exists := xslices.Find(append(c.WithPools(), c.Related...), named)
	switch part := childKinds[r.Kind].part; {
	case r.Doubt != "" || r.Unread != "" || !slices.Contains(kinds, r.Kind):
		p.unpaired = append(p.unpaired, r)
	case exists && r.Type == azurerm.Pool && !slices.ContainsFunc(p.missing, named):
		p.twice = append(p.twice, r)
	case exists:
		p.pairs, p.missing = append(p.pairs, p.pair(c, r, live)), slices.DeleteFunc(p.missing, named)
	case part != "" && !c.Knows(part), r.Kind == aks.KindMaintenance && !c.Knows(aks.PartMaintenance):
		p.unlisted = append(p.unlisted, r)
	default:
		p.gone = append(p.gone, r)
	}
}

// mayHold returns a resource of the code that cannot be compared, and may be a live one.
func (p pairing) mayHold(live aks.Resource) (source.Resource, bool) {
	return xslices.Find(p.unpaired, func(r source.Resource) bool {
		return (r.Kind == "" || strings.EqualFold(string(r.Kind), string(live.Kind()))) && strings.HasPrefix(live.Name(), r.Name)
	})
}
