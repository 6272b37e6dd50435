package capz

import (
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/lazyregexp"
)

var validName = lazyregexp.New(`^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`)

// LegacyLimits returns the reasons why the legacy API cannot, or should not, take a cluster.
func LegacyLimits(c *aks.Cluster) (found finding.List) {
	stop := func(format string, args ...any) {
		found.Add(finding.New(finding.LegacyUnsupported, c.Name(), format, args...))
	}
	if !validName.MatchString(c.Name()) || reserved(c.Name()) {
		stop("The AzureManagedControlPlane must be named after the cluster, and Kubernetes or CAPZ rejects that name.")
	}
	if !fullVersion.MatchString(c.Version()) {
		stop("CAPZ needs the full Kubernetes version, and the cluster reports only %q.", c.Version())
	}
	if c.Property("disableLocalAccounts").True() && c.Property("aadProfile.adminGroupObjectIDs").Len() == 0 {
		stop("Local accounts are disabled and there is no admin group, so CAPZ could neither log in to the cluster nor update its AzureManagedControlPlane.")
	}
	system := func(pool jsondoc.Value) bool { return pool.Get("mode").Is("System") }
	odd := func(pool jsondoc.Value) bool {
		return !pool.Get("mode").Is("System", "User") || pool.Get("vmSize").Text() == ""
	}
	if pools := c.Profiles(); !slices.ContainsFunc(pools, system) || slices.ContainsFunc(pools, odd) {
		stop("CAPZ needs a system node pool, and every node pool must have a single VM size and the mode System or User.")
	}
	switch subnets := c.NodeSubnetIDs(); {
	case len(subnets) == 0 || subnets[0].Within(c.NodeGroupID()):
		stop("The cluster's virtual network is the one that AKS created in the node resource group. The legacy API needs a virtual network of your own.")
	case len(subnets) > 1:
		stop("The cluster's node pools are in %d subnets. The legacy API supports one.", len(subnets))
	case subnets[0].Subscription() != c.ID().Subscription():
		stop("The cluster's virtual network is in another subscription, which the legacy API does not support.")
	default:
		found.Add(sharing(c, subnets[0].Parent())...)
	}
	return found
}

// sharing reports what else is in the cluster's network.
func sharing(c *aks.Cluster, id aks.ID) (found finding.List) {
	vnet, known := c.Find(id)
	if !known {
		return finding.List{finding.New(finding.PartUnread, id.Name(), "The virtual network was not read, so akshift cannot tell whether anything else uses it. "+
			"The manifests leave its address ranges to CAPZ's defaults, which CAPZ does not send to a virtual network that it does not own.")}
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
		found.Add(finding.New(finding.LegacySharedNetwork, id.Name(), "CAPZ's legacy API needs a virtual network that only this cluster uses. These subnets are unused by the cluster, or shared: %s.", strings.Join(others, ", ")))
	}
	return found
}
