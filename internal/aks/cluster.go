// Package aks models a cluster as its Azure Resource Manager (ARM) document,
// kept whole, with typed accessors for what akshift reasons about. It does no
// I/O.
package aks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

// Resource is an ARM document: id, name, properties and so on.
type Resource struct {
	Doc jsondoc.Value
}

// ID returns the resource's ID in canonical form.
func (r Resource) ID() ID { return r.rawID().Canonical() }

// Key returns that of the ID.
func (r Resource) Key() string { return r.rawID().Key() }

// rawID returns the ID as the document spells it, which serves wherever letter case does not matter.
func (r Resource) rawID() ID { return ID(r.Doc.Get("id").Text()) }

// Name returns the last part of the ID. The document's own name may be
// missing, or spelled another way.
func (r Resource) Name() string { return r.rawID().Name() }

// Kind returns the resource's type.
func (r Resource) Kind() Kind { return r.rawID().Kind() }

// Property returns the value at a dotted path below "properties".
func (r Resource) Property(path string) jsondoc.Value { return r.Doc.Get("properties").Get(path) }

// Ref returns the resource ID held by a property, or "" if there is none.
func (r Resource) Ref(path string) ID { return idIn(r.Property(path)) }

func idIn(v jsondoc.Value) ID { return ID(v.Text()).Canonical() }

// State returns the provisioning state: Succeeded, Updating, Failed and so on.
func (r Resource) State() string { return r.Property("provisioningState").Text() }

// Succeeded reports whether the last operation on the resource succeeded.
func (r Resource) Succeeded() bool { return r.Property("provisioningState").Is("Succeeded") }

// Busy reports whether an operation on the resource is under way.
func (r Resource) Busy() bool { return busy(r.Property("")) }

func busy(properties jsondoc.Value) bool {
	return !properties.Get("provisioningState").Is("", "Succeeded", "Failed", "Canceled")
}

// Stopped reports whether a cluster or pool is powered off.
func (r Resource) Stopped() bool { return r.Property("powerState.code").Is("Stopped") }

// Cluster is a managed cluster with what is known of the resources around it. Make
// one with [Catalog.Cluster], which leaves no secret in it.
type Cluster struct {
	// Resource is the cluster's own document, node pools included.
	Resource
	// Related holds its children, resource groups, locks, networks and surroundings, by ID.
	Related []Resource
	// Shares names another user of each resource around it that is known to have one.
	Shares []Share
	// Grants are the roles that the cluster's identity has on its network.
	Grants []Grant
	// Quotas are the subscription's vCPU limits in the cluster's region.
	Quotas []Quota
	// Inside is what Kubernetes said, or nil if it was not asked.
	Inside *Inside
	// Listed names the parts that were read in full. For any other part,
	// finding nothing in Related proves nothing.
	Listed []Part
	// Unread says why reads from Azure failed.
	Unread []Unread
}

// Part is a collection around a cluster that Azure lists in one request.
type Part string

// The parts. The values are stored in snapshots.
const (
	PartPools         Part = "agentPools"
	PartGroup         Part = "resourceGroup"
	PartMaintenance   Part = "maintenanceConfigurations"
	PartExtensions    Part = "extensions"
	PartTrustedAccess Part = "trustedAccessRoleBindings"
	PartFleet         Part = "fleetMembership"
	PartLocks         Part = "locks"
	PartNetwork       Part = "network"
	PartGrants        Part = "roleAssignments"
	PartQuota         Part = "quota"

	PartIdentities Part = "identities"
	PartAccess     Part = "access"
	PartMonitoring Part = "monitoring"
	PartFlux       Part = "flux"
	PartDNS        Part = "dns"
	PartOutbound   Part = "outbound"
	// PartShares is the other clusters of the subscription, and whatever else uses a data collection rule.
	PartShares Part = "shares"
)

// Surroundings lists the parts that are read only to adopt a cluster, or to save it.
var Surroundings = []Part{PartIdentities, PartAccess, PartMonitoring, PartFlux, PartDNS, PartOutbound, PartShares}

// Unread records a read that Azure refused or failed.
type Unread struct {
	Part Part `json:"part"`
	// Scope is the resource that was read, or under which a list was asked for.
	Scope ID `json:"scope"`
	// Permission is the Azure action that the read needs.
	Permission string `json:"permission"`
	Reason     string `json:"reason"`
}

// Knows reports whether part was read in full.
func (c *Cluster) Knows(part Part) bool { return slices.Contains(c.Listed, part) }

// Failures returns the reads of a part that failed.
func (c *Cluster) Failures(part Part) []Unread {
	return xslices.Filter(c.Unread, func(u Unread) bool { return u.Part == part })
}

// All returns the related resources of one kind.
func (c *Cluster) All(kind Kind) []Resource {
	return xslices.Filter(c.Related, func(r Resource) bool { return r.Kind() == kind })
}

// Find returns the related resource with this ID. It finds a subnet inside its
// virtual network too.
func (c *Cluster) Find(id ID) (Resource, bool) {
	if id.Kind() == KindSubnet {
		if vnet, ok := c.Find(id.Parent()); ok {
			subnet, ok := xslices.Find(vnet.Property("subnets").Items(), func(v jsondoc.Value) bool { return Resource{v}.rawID().Equal(id) })
			return Resource{subnet}, ok
		}
	}
	return Among(c.Related, id)
}

// Nested returns the resources in an array property, such as the "subnets" of
// a virtual network.
func (r Resource) Nested(path string) []Resource {
	return xslices.Map(r.Property(path).Items(), func(item jsondoc.Value) Resource { return Resource{item} })
}

// NodeGroupID returns the resource group that AKS made for the nodes, or "" if
// the document names none.
func (c *Cluster) NodeGroupID() ID {
	name := c.Property("nodeResourceGroup").Text()
	if name == "" {
		return ""
	}
	return GroupID(c.rawID().Subscription(), name)
}

// LongTermSupport reports whether a cluster has that support plan.
func (r Resource) LongTermSupport() bool { return r.Property("supportPlan").Is("AKSLongTermSupport") }

// Automatic reports whether this is an AKS Automatic cluster.
func (c *Cluster) Automatic() bool { return c.Doc.Get("sku.name").Is("Automatic") }

// AutoUpgrades reports whether AKS moves the Kubernetes version by itself.
func (c *Cluster) AutoUpgrades() bool {
	return !c.Property("autoUpgradeProfile.upgradeChannel").Is("", "none", "node-image")
}

// HasIdentity reports whether the cluster uses a managed identity. If so, its
// servicePrincipalProfile is only a placeholder.
func (c *Cluster) HasIdentity() bool { return !c.Doc.Get("identity.type").Is("", "None") }

// WithPools returns the cluster and each of its pools, which all have a state.
func (c *Cluster) WithPools() []Resource {
	return append([]Resource{c.Resource}, xslices.Map(c.Pools(), func(p Pool) Resource { return p.Resource })...)
}

// Working reports whether an operation on the cluster or on any pool is under way.
func (c *Cluster) Working() bool { return c.Busy() || slices.ContainsFunc(c.Profiles(), busy) }

// Version returns the Kubernetes version that the control plane runs.
func (c *Cluster) Version() string {
	return cmp.Or(c.Property("currentKubernetesVersion").Text(), c.Property("kubernetesVersion").Text())
}

// Hosts returns the names under which the API server is known.
func (c *Cluster) Hosts() []string {
	hosts := []string{c.Property("fqdn").Text(), c.Property("privateFQDN").Text(), c.Property("azurePortalFQDN").Text()}
	return slices.DeleteFunc(xslices.Map(hosts, strings.ToLower), func(host string) bool { return host == "" })
}

// Addon reports whether the add-on of this name is on.
func (c *Cluster) Addon(name string) bool {
	return c.Property("addonProfiles." + name + ".enabled").True()
}

// AutoProvisions reports whether AKS adds nodes that belong to no pool.
func (c *Cluster) AutoProvisions() bool { return c.Property("nodeProvisioningProfile.mode").Is("Auto") }

// PrincipalID returns the object ID of the cluster's managed identity, or "".
func (c *Cluster) PrincipalID() string {
	for _, identity := range c.Doc.Get("identity.userAssignedIdentities").Fields() {
		return identity.Get("principalId").Text()
	}
	return c.Doc.Get("identity.principalId").Text()
}

// UserIdentity returns the cluster's user-assigned identity, or "".
func (c *Cluster) UserIdentity() ID {
	return ID(cmp.Or(c.Doc.Get("identity.userAssignedIdentities").Keys()...)).Canonical()
}

// UID tells the cluster from an earlier one with the same ID. It may be empty.
func (c *Cluster) UID() string { return c.Property("resourceUID").Text() }

// WithID returns r under another ID, or another spelling of its own.
func (r Resource) WithID(id ID) Resource { return Resource{r.Doc.With("id", jsondoc.String(id))} }

// CAPZOwnerTag starts the tag by which CAPZ's legacy API marks what it owns. The
// name of the Cluster API cluster follows.
const CAPZOwnerTag = "sigs.k8s.io_cluster-api-provider-azure_cluster_"

// CAPZOwner returns the Cluster API cluster that a tag names as the resource's
// owner, or "".
func (r Resource) CAPZOwner() string {
	for key, value := range r.Doc.Get("tags").Fields() {
		if name, ok := strings.CutPrefix(key, CAPZOwnerTag); ok && value.Is("owned") {
			return name
		}
	}
	return ""
}

// OwnedByCAPZ reports whether a tag names that Cluster API cluster as an owner of the resource.
func (r Resource) OwnedByCAPZ(cluster string) bool {
	return r.Doc.Get("tags").Field(CAPZOwnerTag + cluster).Is("owned")
}

// Location returns the region's name, without the spaces and capitals of its title.
func (r Resource) Location() string {
	return strings.ToLower(strings.ReplaceAll(r.Doc.Get("location").Text(), " ", ""))
}

// InstalledByAKS reports whether r is an extension that AKS itself manages.
func (r Resource) InstalledByAKS() bool {
	return r.Kind() == KindExtension && (r.Property("isSystemExtension").True() || strings.HasPrefix(r.Name(), "aks-managed-"))
}

// Cloud returns the cloud of the resource's region, as azurerm names it.
func (r Resource) Cloud() string {
	switch region := r.Location(); {
	case strings.HasPrefix(region, "china"):
		return "china"
	case strings.HasPrefix(region, "usgov"), strings.HasPrefix(region, "usdod"):
		return "usgovernment"
	}
	return "public"
}

// Issuer returns the URL of the cluster's OIDC issuer, or "" if that is off.
func (c *Cluster) Issuer() string {
	if !c.Property("oidcIssuerProfile.enabled").True() {
		return ""
	}
	return c.Property("oidcIssuerProfile.issuerURL").Text()
}

// Among returns the one of resources that has this ID.
func Among(resources []Resource, id ID) (Resource, bool) {
	return xslices.Find(resources, func(r Resource) bool { return r.rawID().Equal(id) })
}
