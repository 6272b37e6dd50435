package aks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

// Mode is where pods get their addresses.
type Mode string

// The modes. A document with no network profile has the zero Mode.
const (
	Kubenet    Mode = "kubenet"
	NodeSubnet Mode = "node-subnet"
	PodSubnet  Mode = "pod-subnet"
	Overlay    Mode = "overlay"
	OwnCNI     Mode = "own-cni"
)

// Engine is what enforces network policy, as Azure spells it.
type Engine string

// The engines.
const (
	NoEngine Engine = "none"
	NPM      Engine = "azure"
	Calico   Engine = "calico"
	Cilium   Engine = "cilium"
)

// Title returns the engine's name in a sentence.
func (e Engine) Title() string {
	return cmp.Or(engineTitles[e], string(e))
}

var engineTitles = map[Engine]string{NoEngine: "no policy engine", NPM: "Azure NPM", Calico: "Calico", Cilium: "Cilium"}

// Network is what a migration changes.
type Network struct {
	Mode Mode `json:"mode"`
	// Engine is Cilium whenever the data plane is.
	Engine  Engine `json:"engine"`
	PodCIDR string `json:"podCidr,omitempty"`
}

func (n Network) String() string { return string(n.Mode) + " with " + n.Engine.Title() }

var (
	networkProfile    = jsondoc.Split("properties.networkProfile")
	podCIDR, podCIDRs = networkProfile.Join("podCidr"), networkProfile.Join("podCidrs")
)

// networkField is one of those in networkProfile that make up a [Network], with its value for one.
type networkField struct {
	name  string
	value func(Network) string
}

var networkFields = []networkField{
	{"networkPlugin", func(n Network) string { return plugins[n.Mode] }},
	{"networkPluginMode", func(n Network) string { return map[Mode]string{Overlay: "overlay"}[n.Mode] }},
	{"podCidr", func(n Network) string { return n.PodCIDR }},
	{"networkDataplane", func(n Network) string { return map[bool]string{true: "cilium", false: "azure"}[n.Engine == Cilium] }},
	{"networkPolicy", func(n Network) string { return string(n.Engine) }},
}

var plugins = map[Mode]string{Kubenet: "kubenet", NodeSubnet: "azure", PodSubnet: "azure", Overlay: "azure", OwnCNI: "none"}

// To returns every field that makes up a network, on the way from n to another.
func (n Network) To(after Network) Changes {
	return xslices.Map(networkFields, func(f networkField) Change {
		return Change{Path: networkProfile.Join(f.name), From: jsondoc.Optional(f.value(n)), To: jsondoc.Optional(f.value(after))}
	})
}

// InNetwork reports whether the setting at a path of a cluster is part of its [Network].
func InNetwork(path jsondoc.Path) bool {
	within := func(f networkField) bool { return path[len(networkProfile):].HasPrefix(jsondoc.Path{f.name}) }
	return path.HasPrefix(networkProfile) && slices.ContainsFunc(networkFields, within) || InPodRange(path)
}

// InPodRange reports whether the setting at a path of a cluster is the part of its [Network]
// that says which addresses pods get.
func InPodRange(path jsondoc.Path) bool { return path.HasPrefix(podCIDR) || path.HasPrefix(podCIDRs) }

// explicit returns the document with its network spelled out. Azure leaves some of those
// fields out, and has several spellings for one network.
func (c *Cluster) explicit() jsondoc.Value { return Network{}.To(c.Network()).Apply(c.Doc) }

// Network returns the network that the document displays. While an operation
// runs, or after it failed, that is not the network of the nodes.
func (c *Cluster) Network() Network {
	profile := c.Property("networkProfile")
	n := Network{
		Engine:  Engine(strings.ToLower(cmp.Or(profile.Get("networkPolicy").Text(), string(NoEngine)))),
		PodCIDR: cmp.Or(profile.Get("podCidr").Text(), profile.Get("podCidrs.0").Text()),
	}
	if profile.Get("networkDataplane").Is("cilium") {
		n.Engine = Cilium
	}
	switch plugin := profile.Get("networkPlugin"); {
	case plugin.Is("kubenet"):
		n.Mode = Kubenet
	case plugin.Is("none"):
		n.Mode = OwnCNI
	case !plugin.Is("azure"):
	case profile.Get("networkPluginMode").Is("overlay"):
		n.Mode = Overlay
	case slices.ContainsFunc(c.Profiles(), func(p jsondoc.Value) bool { return p.Get("podSubnetID").Text() != "" }):
		n.Mode = PodSubnet
	default:
		n.Mode = NodeSubnet
	}
	return n
}

// Kubenet reports whether the cluster uses the kubenet network plugin.
func (c *Cluster) Kubenet() bool { return c.Property("networkProfile.networkPlugin").Is("kubenet") }

// DualStack reports whether pods have IPv6 addresses too.
func (c *Cluster) DualStack() bool { return c.Property("networkProfile.ipFamilies").Len() > 1 }

// NodeSubnetIDs returns the subnets of the nodes: those that the pools name, or
// else the one that AKS made, if that is known.
func (c *Cluster) NodeSubnetIDs() []ID { return distinct(xslices.Map(c.Profiles(), c.subnetOf)) }

// SubnetOf returns the subnet of a pool's nodes, or "" if it is not known.
func (c *Cluster) SubnetOf(pool Pool) ID { return c.subnetOf(pool.Property("")) }

func (c *Cluster) subnetOf(profile jsondoc.Value) ID {
	if id := idIn(profile.Get("vnetSubnetID")); id != "" {
		return id
	}
	for _, vnet := range c.All(KindVNet) {
		if vnet.ID().Within(c.NodeGroupID()) {
			return vnet.ID().Child("subnets", "aks-subnet")
		}
	}
	return ""
}

// AddressPrefixes returns the ranges of a virtual network, a subnet, or the
// other end of a peering.
func (r Resource) AddressPrefixes() []string {
	for _, path := range []string{"addressSpace", "", "remoteVirtualNetworkAddressSpace", "remoteAddressSpace"} {
		if prefixes := r.Property(path).Get("addressPrefixes").Texts(); len(prefixes) > 0 {
			return prefixes
		}
	}
	return strings.Fields(r.Property("addressPrefix").Text())
}

// SubnetIDs returns, sorted and once each, the subnets that the cluster's
// document names: for nodes, pods, the API server and an application gateway.
// It is empty for most clusters, whose network AKS made in the node resource
// group.
func (c *Cluster) SubnetIDs() []ID {
	ids := []ID{
		c.Ref("apiServerAccessProfile.subnetId"),
		c.Ref("addonProfiles.ingressApplicationGateway.config.subnetId"),
	}
	virtualNodes := c.Property("addonProfiles.aciConnectorLinux.config.SubnetName").Text()
	for _, profile := range c.Profiles() {
		nodes := idIn(profile.Get("vnetSubnetID"))
		ids = append(ids, nodes, idIn(profile.Get("podSubnetID")))
		if nodes.Valid() && virtualNodes != "" {
			ids = append(ids, nodes.Parent().Child("subnets", virtualNodes))
		}
	}
	return distinct(slices.DeleteFunc(ids, func(id ID) bool { return id == "" || id.Kind() != KindSubnet }))
}

// Attachments returns the route table and the network security group of a
// subnet, where it has them.
func (r Resource) Attachments() []ID {
	return distinct([]ID{r.Ref("routeTable.id"), r.Ref("networkSecurityGroup.id")})
}

// distinct sorts ids, and drops repeats and those that are not valid.
func distinct(ids []ID) []ID {
	ids = slices.DeleteFunc(ids, func(id ID) bool { return !id.Valid() })
	slices.SortStableFunc(ids, ID.Compare)
	return slices.CompactFunc(ids, ID.Equal)
}
