package capz

import (
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/lazyregexp"
)

var validName = lazyregexp.New(`^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`)

// LegacyLimits returns the reasons why the legacy API cannot, or should not, take a cluster.
func LegacyLimits(c *aks.Cluster) (found finding.List) {
	stop := func(format string, args ...any) {
		found.Add(finding.New(finding.LegacyUnsupported, c.Name(), format, args...))
	}
	if !validName.MatchString(c.Name()) || reserved(c.Name()) {
		stop("The control plane's object must have the cluster's name, and Kubernetes or CAPZ refuses that name.")
	}
	if !fullVersion.MatchString(c.Version()) {
		stop("CAPZ needs the full Kubernetes version, and the document gives %q.", c.Version())
	}
	if c.Property("disableLocalAccounts").True() && c.Property("aadProfile.adminGroupObjectIDs").Len() == 0 {
		stop("Local accounts are off and there is no admin group. CAPZ could then neither log in nor update its own object.")
	}
	odd := func(p aks.Pool) bool {
		return !p.Property("mode").Is("System", "User") || p.Property("vmSize").Text() == ""
	}
	if _, ok := c.FirstSystemPool(); !ok || slices.ContainsFunc(c.Pools(), odd) {
		stop("CAPZ needs a system pool, and for every pool one machine size and the mode System or User.")
	}
	switch subnets := c.NodeSubnetIDs(); {
	case len(subnets) == 0 || subnets[0].Within(c.NodeGroupID()):
		stop("Its virtual network is in the node resource group, where AKS made it.")
	case len(subnets) > 1:
		stop("Its pools are in %d subnets.", len(subnets))
	case subnets[0].Subscription() != c.ID().Subscription():
		stop("Its virtual network is in another subscription.")
	default:
		found.Add(sharing(c, subnets[0].Parent())...)
	}
	return found
}

// sharing reports what else is in the cluster's network.
func sharing(c *aks.Cluster, id aks.ID) (found finding.List) {
	vnet, known := c.Find(id)
	if !known {
		return finding.List{finding.New(finding.PartUnread, id.Name(), "The network was not read, so others may use it. "+
			"Its ranges are left to CAPZ's defaults, which are not sent to a network that CAPZ does not own.")}
	}
	var others []string
	own, nodeGroup := c.SubnetIDs(), c.NodeGroupID()
	for _, subnet := range vnet.Nested("subnets") {
		used := slices.ContainsFunc(own, subnet.ID().Equal)
		foreign := slices.ContainsFunc(subnet.Nested("ipConfigurations"), func(ip aks.Resource) bool { return !ip.ID().Within(nodeGroup) })
		if !used || foreign {
			others = append(others, subnet.Name())
		}
	}
	if len(others) > 0 {
		found.Add(finding.New(finding.LegacySharedNetwork, id.Name(), "These subnets are not the cluster's alone: %s.", strings.Join(others, ", ")))
	}
	return found
}
