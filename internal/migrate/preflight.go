package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// inspection is one run of the checks. Each check is a method that adds findings.
type inspection struct {
	*aks.Cluster
	plan     *Plan
	journal  *Journal
	findings finding.List

	// These are what many checks ask of the cluster, worked out once.
	pools     []aks.Pool
	related   aks.Index
	nodeGroup aks.ID
	subnetIDs []aks.ID
	// poolsIn holds the pools by the key of their subnet.
	poolsIn map[string][]aks.Pool

	// skipped holds, by what is missing, the checks that could not run.
	skipped []skip
}

type skip struct {
	missing, remedy string
	checks          []string
}

// checks are those for the plans that need them. Each file of checks lists its own.
type checks struct {
	needed func(*Plan) bool
	run    []func(*inspection)
}

func hasSteps(p *Plan) bool     { return len(p.Steps) > 0 }
func takesOverlay(p *Plan) bool { return p.Takes(ToOverlay) }

// preflight runs all the checks that the plan needs.
func preflight(c *aks.Cluster, plan *Plan, journal *Journal) finding.List {
	i := &inspection{
		Cluster: c, plan: plan, journal: journal,
		pools: c.Pools(), related: c.Index(), nodeGroup: c.NodeGroupID(), subnetIDs: c.NodeSubnetIDs(), poolsIn: map[string][]aks.Pool{},
	}
	for _, pool := range i.pools {
		subnet := c.SubnetOf(pool).Key()
		i.poolsIn[subnet] = append(i.poolsIn[subnet], pool)
	}
	for _, group := range []checks{stateChecks, updateChecks, headroomChecks, networkChecks, overlayChecks, ciliumChecks, addonChecks} {
		if group.needed(plan) {
			for _, check := range group.run {
				check(i)
			}
		}
	}
	for _, s := range i.skipped {
		f := finding.New(finding.NotChecked, c.Name(), "%s Not checked: %s.", s.missing, strings.Join(s.checks, ", ")).Fix("%s", s.remedy)
		if s.missing == olderSnapshot { // It keeps the verdict that it had. No write rests on a file.
			f = f.Soften()
		}
		i.add(f)
	}
	return xslices.Unique(i.findings)
}

// add notes a finding. Several checks may come to the same one.
func (i *inspection) add(f finding.Finding) { i.findings.Add(f) }

// about starts a finding about the cluster.
func (i *inspection) about(code finding.Code, format string, args ...any) finding.Finding {
	return finding.New(code, i.Name(), format, args...)
}

// skip records that a check could not run.
func (i *inspection) skip(check, missing, remedy string) {
	at := slices.IndexFunc(i.skipped, func(s skip) bool { return s.missing == missing })
	if at < 0 {
		at, i.skipped = len(i.skipped), append(i.skipped, skip{missing: missing, remedy: remedy})
	}
	if s := &i.skipped[at]; !slices.Contains(s.checks, check) {
		s.checks = append(s.checks, check)
	}
}

const (
	readFromAzure = "Read the cluster from Azure, or from a file made by `akshift snapshot --inside`."
	olderSnapshot = "The snapshot was taken by an earlier akshift release, which read less from Kubernetes."
)

// knows reports whether a part was read from Azure, and skips the check if not.
func (i *inspection) knows(part aks.Part, check string) bool {
	if !i.Knows(part) {
		i.lacks(part, string(part), check)
	}
	return i.Knows(part)
}

func (i *inspection) lacks(part aks.Part, what, check string) {
	if failed := i.Failures(part); len(failed) > 0 {
		u := failed[0]
		i.skip(check, fmt.Sprintf("Reading %s failed: %s.", what, u.Reason), fmt.Sprintf("akshift needs the permission %s on %s.", u.Permission, u.Scope))
	} else {
		i.skip(check, "The input does not include some of the cluster's related Azure resources.", readFromAzure)
	}
}

// need returns a network resource, and skips the check if it was not read.
func (i *inspection) need(id aks.ID, check string) (aks.Resource, bool) {
	r, ok := i.related.Find(id)
	if !ok {
		i.lacks(aks.PartNetwork, "the network", check)
	}
	return r, ok
}

// nodeSubnets returns the subnets of the nodes, and skips the check if any was not read.
func (i *inspection) nodeSubnets(check string) []aks.Resource {
	ids := i.subnetIDs
	if len(ids) == 0 {
		i.lacks(aks.PartNetwork, "the network", check)
	}
	var subnets []aks.Resource
	for _, id := range ids {
		if subnet, ok := i.need(id, check); ok {
			subnets = append(subnets, subnet)
		}
	}
	return subnets
}

// vnetIDs returns the virtual networks of some subnets, once each.
func vnetIDs(subnets []aks.ID) []aks.ID {
	return xslices.UniqueBy(xslices.Map(subnets, aks.ID.Parent), aks.ID.Key)
}

// ownNetwork reports whether the user, and not AKS, made the network.
func (i *inspection) ownNetwork() bool {
	return slices.ContainsFunc(i.subnetIDs, func(id aks.ID) bool { return !id.Within(i.nodeGroup) })
}

// inside returns what Kubernetes said. If that leaves out the topic, it skips the check.
func (i *inspection) inside(topic aks.Topic, check string) aks.Inside {
	if i.Inside == nil {
		i.skip(check, "The cluster's Kubernetes objects were not read.", "Read the cluster from Azure, pass --context, or use a file made by `akshift snapshot --inside`.")
		return aks.Inside{}
	}
	if slices.Contains(i.Inside.Unasked, topic) {
		i.skip(check, olderSnapshot, readFromAzure)
	}
	if reason := i.Inside.Unread[topic]; reason != "" {
		i.skip(check, "Reading from Kubernetes failed: "+reason+".", "Run akshift where the API server can be reached, with a --context that is allowed to list these objects in all namespaces.")
	}
	return *i.Inside
}

// known returns what Kubernetes said, for a check that other evidence can carry.
func (i *inspection) known() aks.Inside { return *cmp.Or(i.Inside, new(aks.Inside)) }

// poolNames names the pools that match: "pool a", or "pools a, b". It returns ""
// if none does.
func poolNames(pools []aks.Pool, match func(aks.Pool) bool) string {
	names := xslices.Map(xslices.Filter(pools, match), aks.Pool.Name)
	switch len(names) {
	case 0:
		return ""
	case 1:
		return "node pool " + names[0]
	}
	return "node pools " + some(names)
}

// some lists the first few names.
func some(names []string) string { return ui.Some(names, 8, " and %d more") }
