// Package terraform writes Terraform code for a cluster, and runs the user's
// terraform or tofu on it.
package terraform

import (
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/surroundings"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/terraform/syntax"
	"github.com/akshift/akshift/internal/xslices"
)

// Options says what to generate, and for where.
type Options struct {
	// Folder is what the code is added to. The zero Folder is an empty one.
	Folder Folder
	// Name is the cluster's name in the code. By default it follows its name in Azure.
	Name string
	// Group and Network import the resource group and the cluster's own
	// network. Otherwise the code only refers to them.
	Group, Network bool
	// Include lists the parts of the cluster's surroundings to import.
	Include []aks.Part
	// State is the folder's. Surroundings that it holds for other code are not imported.
	State State
	// Imported holds, by key, the other cluster whose code imports a resource.
	Imported map[string]aks.ID
}

// Code is the Terraform for one cluster.
type Code struct {
	// Files is empty if the provider cannot import the cluster.
	Files    []safefile.File
	Imports  []Import
	Settings []azurerm.Setting
	// Surroundings says what became of each.
	Surroundings []surroundings.Item
	Findings     finding.List

	// standalone is Files as they would be in an empty folder.
	standalone []safefile.File
}

// Import is a resource that the code imports.
type Import struct {
	Address string `json:"address"`
	ID      aks.ID `json:"id"`
}

func (i Import) target() string { return "-target=" + i.Address }

// Generate returns code that imports c and plans no change to it.
func Generate(c *aks.Cluster, opts Options) *Code {
	if blockers := Obstacles(c); len(blockers) > 0 {
		return &Code{Findings: blockers}
	}
	g := newGenerator(c, opts)
	if opts.Group {
		g.addGroup()
	}
	if opts.Network {
		g.addNetwork()
	}
	around := surroundings.Of(c, opts.Include...)
	g.surround(around, opts.Folder, g.addCluster)

	code := g.code(around)
	code.Findings = slices.Concat(
		folderFindings(opts.Folder, code),
		clusterFindings(c),
		g.findings,
		settingFindings(c, code.Settings, g.module.variables),
	)
	return code
}

// generator chooses the resources to import.
type generator struct {
	cluster  *aks.Cluster
	folder   Folder
	state    State
	imported map[string]aks.ID
	// own lists the addresses in the files that the new code replaces.
	own        []string
	translator *azurerm.Translator
	module     *module
	findings   finding.List
}

func newGenerator(c *aks.Cluster, opts Options) *generator {
	folder := opts.Folder.besides(c.ID())
	return &generator{
		cluster:    c,
		folder:     folder,
		state:      opts.State,
		imported:   opts.Imported,
		own:        opts.Folder.adoptedAddresses(c.ID()),
		translator: azurerm.NewTranslator(c, folder.major()),
		module:     newModule(c.ID(), opts.Name, folder),
	}
}

// code returns that of the resources which have been added, without findings.
func (g *generator) code(around []surroundings.Item) *Code {
	code := &Code{Settings: g.translator.Settings(), Surroundings: around}
	code.Files, code.standalone = g.module.files()
	code.Imports = xslices.Map(g.module.resources, func(r resource) Import { return Import{r.address(), r.ImportID()} })
	return code
}

func (g *generator) add(typ azurerm.Type, r aks.Resource) {
	g.module.add(g.translator.Translate(typ, r), r.Name())
}

func (g *generator) skip(code finding.Code, id aks.ID, format string, args ...any) {
	g.findings = append(g.findings, finding.New(code, id.Name(), format, args...))
}

func (g *generator) addCluster() {
	c := g.cluster
	g.add(azurerm.Cluster, c.Resource)
	for _, pool := range c.Pools() {
		switch obstacle := azurerm.PoolObstacle(pool); {
		case pool.Name() == g.translator.DefaultPool.Name():
		case obstacle != "":
			g.skip(finding.ResourceNotAdopted, pool.ID(), "This node pool is not imported: %s.", obstacle)
		default:
			g.add(azurerm.Pool, pool.Resource)
		}
	}
	for _, r := range c.All(aks.KindMaintenance) {
		if !slices.ContainsFunc(azurerm.MaintenanceNames, func(name string) bool { return strings.EqualFold(name, r.Name()) }) {
			g.skip(finding.ResourceNotAdopted, r.ID(), "This maintenance configuration is not imported: the azurerm provider has no block for one with this name.")
		}
	}
	for _, r := range c.All(aks.KindExtension) {
		if r.InstalledByAKS() {
			g.skip(finding.ResourceLeftAlone, r.ID(), "AKS installs and manages this extension.")
		} else {
			g.add(azurerm.Extension, r)
		}
	}
	for _, r := range c.All(aks.KindTrustedAccess) {
		g.add(azurerm.TrustedAccess, r)
	}
	for _, r := range c.All(aks.KindFleetMember) {
		g.add(azurerm.FleetMember, r)
	}
}

func (g *generator) addGroup() { g.addShared(azurerm.Group, g.cluster.ID().GroupID()) }

// addNetwork adds the subnets that the cluster uses, their virtual networks,
// and what is attached to them. Other subnets belong to others.
func (g *generator) addNetwork() {
	subnets := g.cluster.SubnetIDs()
	if len(subnets) == 0 {
		g.skip(finding.ResourceLeftAlone, g.cluster.ID(), "AKS created this cluster's virtual network and manages it, so there is no network to import.")
	}
	for _, id := range subnets {
		g.addShared(azurerm.VNet, id.Parent())
		subnet, added := g.addShared(azurerm.Subnet, id)
		if !added {
			continue
		}
		for _, attached := range subnet.Attachments() {
			typ, link := azurerm.NSG, azurerm.NSGLink
			if attached.Kind() == aks.KindRouteTable {
				typ, link = azurerm.RouteTable, azurerm.RouteTableLink
			}
			g.addShared(typ, attached)
			if !attached.Within(g.cluster.NodeGroupID()) {
				g.add(link, subnet)
			}
		}
	}
}

// addShared adds a resource that others may use too, unless it has an owner.
func (g *generator) addShared(typ azurerm.Type, id aks.ID) (r aks.Resource, added bool) {
	if g.module.mentioned[id.Key()] {
		return r, false
	}
	g.module.mentioned[id.Key()] = true
	r, found := g.cluster.Find(id)
	switch holder := g.folder.holder(typ, id); {
	case id.Within(g.cluster.NodeGroupID()):
		g.skip(finding.ResourceLeftAlone, id, "This resource is in the node resource group, which AKS manages.")
	case holder != "":
		g.skip(finding.ResourceLeftAlone, id, "The Terraform code in this folder already manages this resource as %s.", holder)
	case g.imported[id.Key()] != "":
		g.skip(finding.ResourceLeftAlone, id, "This resource is already imported by the code for the cluster %s.", g.imported[id.Key()].Short())
	case !found:
		g.findings = append(g.findings, finding.New(finding.ResourceNotAdopted, id.Name(), "The input does not include %s, so it is not imported.", id).
			Fix("Read the cluster from Azure with the Reader role on this resource, or add its ARM JSON to the cluster file."))
	default:
		if typ == azurerm.Group {
			// The provider takes the name from the import ID, and the cluster's
			// resource_group_name must match the cluster's ID letter for letter.
			r = r.WithID(id)
		}
		if other := g.cluster.SharedWith(id); other != "" {
			g.skip(finding.ResourceShared, id, "The cluster %s also uses this resource.", other.Short())
		}
		g.add(typ, r)
		return r, true
	}
	return r, false
}

// Declare adds to a file the resources of a cluster that is yet to be made, with its
// resource group and network. Where given has an expression for an attribute of a
// type, that stands in the place of the value.
func Declare(f *syntax.Body, c *aks.Cluster, given map[azurerm.Type]map[string]syntax.Expr) {
	g := newGenerator(c, Options{})
	g.addGroup()
	g.addNetwork()
	g.addCluster()
	w := newWriter(g.module)
	for _, r := range g.module.resources {
		w.given = given[r.Type]
		w.resource(f.Block("resource", string(r.Type), r.label), r)
	}
}
