package capz

import (
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
)

// mismatches returns the fields that CAPZ needs to equal the cluster's, and of which
// a comparison of requests says nothing, or too little.
func (l legacyCluster) mismatches(c *aks.Cluster, sends Resource) (found finding.List) {
	const key = "linuxProfile.ssh.publicKeys.0.keyData"
	if live := c.Property(key).Text(); live != "" && !l.keepsKey(c) && sends.Get("spec."+key).Text() != live {
		found.Add(l.Finding(finding.LegacyMismatch, "spec.sshPublicKey", "sshPublicKey is not the cluster's SSH key in base64. "+
			"It must match byte for byte, including any final newline.").
			Fix("Write `sshPublicKey: %s`.", encodeKey(live)))
	}
	if l.keepsKey(c) && l.Get("spec.sshPublicKey").Exists() {
		found.Add(l.Finding(finding.LegacyMismatch, "spec.sshPublicKey", "The cluster's tags suggest that this object already exists. "+
			"If the object is new instead, CAPZ replaces the SSH key with a random one.").
			Soften().Fix("Set sshPublicKey to the cluster's SSH key, in base64."))
	}
	for _, r := range []struct{ property, blocks, usual string }{
		{"networkProfile.serviceCidr", serviceBlocks, "10.0.0.0/16"}, {"networkProfile.podCidr", podBlocks, "10.244.0.0/16"},
	} {
		switch live := c.Property(r.property); {
		case live.Text() == "" || sends.Get("spec."+r.property).Exists():
		case l.capi.Exists() && live.Is(r.usual): // CAPZ sends none, and this is what AKS chooses.
		case !l.capi.Exists():
			found.Add(l.Finding(finding.ValueUnknown, "metadata.name", "No Cluster object in the manifests refers to this object, so %s is not known.", r.blocks).
				Fix("Verify this object together with its Cluster."))
		default:
			found.Add(l.capi.Finding(finding.LegacyMismatch, r.blocks, "%s is omitted, but the cluster has %s.", r.blocks, live).Fix("Write it as [%s].", live))
		}
	}
	if l.Get("spec.fleetsMember").Exists() && !strings.EqualFold(l.capiName, l.Name()) {
		found.Add(l.Finding(finding.LegacyMismatch, "spec.fleetsMember", "CAPZ would add a cluster to the fleet under the name of the Cluster object, "+
			"%s, which is not this cluster's name.", l.capiName).
			Fix("Name the Cluster %s, or leave fleetsMember out.", l.Name()))
	}
	return append(found, l.networkMismatches(c)...)
}

func (l legacyCluster) networkMismatches(c *aks.Cluster) (found finding.List) {
	live, subnet := c.NodeSubnetIDs(), l.subnet("")
	if len(live) == 0 || live[0].Within(c.NodeGroupID()) {
		return finding.List{l.Finding(finding.LegacyUnsupported, "spec.virtualNetwork", "This cluster uses a virtual network that AKS created. "+
			"CAPZ would instead use, or create, %s in %s.", l.vnet.Name(), l.vnet.Group())}
	}
	if !slices.ContainsFunc(live, subnet.Equal) {
		return finding.List{l.Finding(finding.LegacyMismatch, "spec.virtualNetwork", "virtualNetwork names %s, which CAPZ creates if it is missing. "+
			"The nodes are in %s.", subnet, live[0]).
			Fix("Write resourceGroup: %s, name: %s and subnet.name: %s.", live[0].Group(), live[0].Parent().Name(), live[0].Name())}
	}
	vnetRange, subnetRange := l.ranges()
	for _, r := range []struct {
		id          aks.ID
		field, cidr string
	}{{l.vnet, "virtualNetwork.cidrBlock", vnetRange}, {subnet, "virtualNetwork.subnet.cidrBlock", subnetRange}} {
		network, _ := c.Find(r.id)
		if ranges := network.AddressPrefixes(); len(ranges) > 0 && !slices.Contains(ranges, r.cidr) {
			found.Add(l.Finding(finding.LegacyMismatch, "spec."+r.field, "%s is %s, but %s has %s in Azure.", r.field, r.cidr, r.id.Name(), ranges[0]).
				Fix("Write %s.", ranges[0]))
		}
	}
	return found
}

// ownership says what CAPZ would take for its own, going by tags.
func (l legacyCluster) ownership(c *aks.Cluster) (found finding.List) {
	found.Add(l.Finding(finding.DeletedWithObject, "metadata.name", "With CAPZ's legacy API, deleting the Cluster object always deletes %s in Azure.", c.Name()).
		Fix("To stop managing the cluster, use only `akshift release --from capz-legacy`."))
	if pending := l.pendingTags(c); len(pending) > 0 {
		found.Add(l.Finding(finding.LegacyTagsPending, "metadata.name", "The cluster lacks the tags %s.", strings.Join(pending, ", ")))
	}
	for _, id := range slices.CompactFunc([]aks.ID{l.id.GroupID(), l.vnet.GroupID(), l.vnet}, aks.ID.Equal) {
		r, _ := c.Find(id)
		if !l.owns(r) {
			continue
		}
		found.Add(l.Finding(finding.GroupDeleted, "metadata.name", "A tag marks %s as owned by CAPZ, so deleting the Cluster object deletes it too.", id.Name()).
			Fix("Remove the tag %s%s from it.", aks.CAPZOwnerTag, l.capiName))
		if lost := l.overwrites(c, r); len(lost) > 0 {
			found.Add(l.Finding(finding.WipedByOmission, "metadata.name", "CAPZ owns %s, and would overwrite it without %s.", id.Name(), strings.Join(lost, ", ")).
				Fix("Do not let CAPZ own this resource. Only its tags can be preserved, in additionalTags."))
		}
	}
	return found
}

// overwrites returns what a resource group or network loses when CAPZ writes it.
func (l legacyCluster) overwrites(c *aks.Cluster, r aks.Resource) (lost []string) {
	for key, value := range r.Doc.Get("tags").Fields() {
		if !l.tags(r.Name()).Field(key).Equal(value) {
			lost = append(lost, "the tag "+key)
		}
	}
	if r.Kind() != aks.KindVNet {
		return lost
	}
	subnet, _ := c.Find(l.subnet(""))
	for _, part := range []struct {
		has  bool
		name string
	}{
		{len(r.AddressPrefixes()) > 1, "its other address ranges"},
		{!r.Property("dhcpOptions").IsZero(), "its DNS servers"},
		{!r.Property("ddosProtectionPlan").IsZero(), "its DDoS protection"},
		{!r.Property("virtualNetworkPeerings").IsZero(), "its peerings"},
		{subnet.Ref("routeTable.id") != "", "the subnet's route table"},
		{subnet.Ref("networkSecurityGroup.id") != "", "the subnet's security group"},
		{subnet.Ref("natGateway.id") != "", "the subnet's NAT gateway"},
		{subnet.Property("serviceEndpoints").Len() > l.Get("spec.virtualNetwork.subnet.serviceEndpoints").Len(), "the subnet's service endpoints"},
	} {
		if part.has {
			lost = append(lost, part.name)
		}
	}
	return lost
}
