package policy

import (
	"path"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/network"
	"github.com/akshift/akshift/internal/xslices"
)

// This file has what migrate says of policies: a warning for each cause, about the cluster.

// Check compares the flows of a cluster's own policies. The command is one that lists them all.
func (m Migration) Check(stored *aks.Inventory, command string) (finding.List, error) {
	a, err := analyse(readStored(m.topology(), stored))
	if err != nil {
		return nil, err
	}
	byCause := map[Cause][]Flow{}
	flows := a.namer().flows(a.differences)
	for _, f := range flows {
		byCause[f.Cause] = append(byCause[f.Cause], f)
	}
	var found finding.List
	for _, cause := range xslices.Unique(xslices.Map(flows, func(f Flow) Cause { return f.Cause })) {
		flows, about := byCause[cause], explanations[cause]
		if about.code == finding.CiliumImplicitAllows && m.To.Engine == aks.Calico {
			about.code = finding.CalicoChanges
		}
		if about.code != "" {
			policies := xslices.Unique(xslices.Map(flows, func(f Flow) string { return f.Policy }))
			from, to, ports := flows[0].Ends()
			found.Add(finding.New(about.code, m.Cluster.Name(), "%s Affected policies: %s. One flow is from %s to %s, on %s.", explain(flows), some(policies), from, to, ports).
				Fix("`%s` lists the flows, and with --dir writes the policies that keep them.", command))
		}
	}
	// They are warnings, as is all that the comparison could have found.
	return append(found, xslices.Map(a.caveats(), finding.Finding.Soften)...), nil
}

// CalicoOnly reports policies that no engine will read.
func CalicoOnly(c *aks.Cluster, names []string) finding.Finding {
	return finding.New(finding.CalicoOnlyPolicies, c.Name(), "These policies will no longer be enforced: %s.", some(names))
}

// OnlySummaries says why the flows of a first release's snapshot are not compared.
const OnlySummaries = "the snapshot was taken by an earlier akshift release, which stored only a summary of each policy"

// FromSummaries returns the findings that the summaries of policies support, for when there is nothing else.
// A summary lacks selectors and exceptions, so they go by patterns.
func (m Migration) FromSummaries(inside aks.Inside) (found finding.List) {
	if m.To.Engine != aks.Cilium || m.From.Engine == aks.Cilium {
		return nil
	}
	t := m.topology()
	about := func(code finding.Code, message string, names []string) {
		if len(names) > 0 {
			found.Add(finding.New(code, m.Cluster.Name(), message, some(names)))
		}
	}
	about(finding.CiliumIPBlock, "These policies have an ipBlock that covers pods or nodes, unless its except list excludes them: %s.",
		inside.PolicyNames(func(p aks.Policy) bool { return t.reachesIn(network.ParseSet(p.IPBlocks...)) }))
	about(finding.CiliumPorts, "These policies use a named port: %s.", inside.PolicyNames(func(p aks.Policy) bool { return p.NamedPort }))
	about(finding.CiliumPorts, "These policies use endPort, which needs Kubernetes "+portRangesSince+": %s.",
		inside.PolicyNames(func(p aks.Policy) bool { return p.EndPort && t.oldCilium }))
	about(finding.CiliumImplicitAllows, "Traffic to a pod's own node becomes subject to these policies: %s.", inside.PolicyNames(func(p aks.Policy) bool { return p.Egress }))
	guarded := map[string]bool{}
	for _, name := range inside.PolicyNames(func(p aks.Policy) bool { return p.Ingress }) {
		guarded[path.Dir(name)] = true
	}
	about(finding.CiliumImplicitAllows, "External traffic to these Services becomes subject to the policies of their namespaces: %s.",
		xslices.Filter(inside.ExposedServices, func(service string) bool { return guarded[path.Dir(service)] }))
	return found
}
