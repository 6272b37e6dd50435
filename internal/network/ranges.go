package network

import (
	"net/netip"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/xslices"
)

// Use is what an address range is for.
type Use string

// The uses.
const (
	UseServices Use = "services"
	UseVNet     Use = "virtual network"
	UseSubnet   Use = "subnet"
	UsePeer     Use = "peered network"
	// UseRoute is a network that a route leads to, such as one on premises.
	UseRoute Use = "route"
	UsePods  Use = "pods"

	UseDNS     Use = "DNS server"
	UseProxy   Use = "HTTP proxy"
	UseNextHop Use = "next hop"
)

// Host reports whether the use is that of one address, which the cluster depends on.
func (u Use) Host() bool { return u == UseDNS || u == UseProxy || u == UseNextHop }

// Range is an address range around a cluster.
type Range struct {
	Prefix netip.Prefix `json:"prefix"`
	Use    Use          `json:"use"`
	Name   string       `json:"name,omitempty"`
}

func (r Range) String() string {
	return strings.TrimSpace(string(r.Use)+" "+r.Name) + " (" + r.Prefix.String() + ")"
}

// Around returns the ranges that a cluster's pods must stay clear of, as far as
// they are known.
func Around(c *aks.Cluster) (ranges []Range) {
	add := func(use Use, name string, texts ...string) {
		for _, p := range Prefixes(texts...) {
			ranges = append(ranges, Range{p, use, name})
		}
	}
	add(UseServices, "", append(c.Property("networkProfile.serviceCidrs").Texts(), c.Property("networkProfile.serviceCidr").Text())...)
	add(UseDNS, "gMSA", strings.Split(c.Property("windowsProfile.gmsaProfile.dnsServer").Text(), ",")...)
	if c.Inside != nil {
		add(UseDNS, "CoreDNS", c.Inside.Forwarders...)
	}
	for _, proxy := range []string{"httpProxy", "httpsProxy"} {
		add(UseProxy, c.Name(), aroundHost.ReplaceAllString(c.Property("httpProxyConfig").Get(proxy).Text(), ""))
	}
	related, seen := c.Index(), sets.New[string]()
	// Node subnets share their virtual network, and often their route table.
	once := func(id aks.ID) (r aks.Resource) {
		if !seen.Has(id.Key()) {
			seen.Insert(id.Key())
			r, _ = related.Find(id)
		}
		return r
	}
	for _, id := range c.NodeSubnetIDs() {
		vnet := once(id.Parent())
		add(UseVNet, vnet.Name(), vnet.AddressPrefixes()...)
		add(UseDNS, vnet.Name(), vnet.Property("dhcpOptions.dnsServers").Texts()...)
		own, _ := related.Find(id)
		for _, subnet := range append(vnet.Nested("subnets"), own) {
			add(UseSubnet, subnet.Name(), subnet.AddressPrefixes()...)
		}
		for _, peering := range vnet.Nested("virtualNetworkPeerings") {
			peerID := peering.Ref("remoteVirtualNetwork.id")
			peer, _ := related.Find(peerID)
			add(UsePeer, peerID.Name(), append(peering.AddressPrefixes(), peer.AddressPrefixes()...)...)
		}
		for _, route := range OwnRoutes(c, once(own.Ref("routeTable.id"))) {
			add(UseNextHop, route.Doc.Get("name").Text(), route.Property("nextHopIpAddress").Text())
			// A route for all of a private space says nothing about what is in use.
			if p := Prefixes(route.AddressPrefixes()...); len(p) > 0 && p[0].Bits() > 12 {
				add(UseRoute, route.Doc.Get("name").Text(), p[0].String())
			}
		}
	}
	return xslices.Unique(ranges)
}

// aroundHost matches all of a URL but its host. With its login redacted, a URL does not parse.
var aroundHost = lazyregexp.New(`^(\w+://)?(.*@)?|[:/].*`)

// OwnRoutes returns the routes of a table that kubenet did not write for a node.
func OwnRoutes(c *aks.Cluster, table aks.Resource) []aks.Resource {
	routes := table.Nested("routes")
	if len(routes) == 0 {
		return routes
	}
	pods := Prefixes(c.Network().PodCIDR)
	return slices.DeleteFunc(routes, func(route aks.Resource) bool {
		to := Prefixes(route.AddressPrefixes()...)
		if len(to) == 0 {
			return false
		}
		inRange := len(pods) > 0 && pods[0].Overlaps(to[0])
		named := nodeRoute.MatchString(route.Doc.Get("name").Text())
		return to[0].Bits() == nodeBits && (inRange || named) || to[0].Addr().Is6() && named
	})
}

// nodeRoute matches the name of kubenet's route to a node, which starts with the node's own.
var nodeRoute = lazyregexp.New(`^aks-[a-z0-9]+-\d`)
