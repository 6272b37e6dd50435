package policy

import (
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// caveats returns what could not be compared, and what rests on nothing but a guess.
func (a *analysis) caveats() (found finding.List) {
	if a.steady() {
		return nil
	}
	found.Add(slices.Concat(a.unread, xslices.FlatMap(a.policies, (*policy).orphaned))...)
	doubts := xslices.UniqueBy(a.doubts, func(d *difference) *policy { return d.rule.policy })
	slices.SortFunc(doubts, func(a, b *difference) int { return byRule(a.rule, b.rule) })
	for _, d := range doubts {
		if d.unknownPort {
			found.Add(d.rule.policy.finding(finding.NotChecked, d.rule.field, "Whether the clients of %s are allowed depends on the number of a named port, and the input has no workload behind that Service.",
				d.service).Fix("Give the workload's manifest too. Or compare the live cluster's policies, by omitting PATH."))
			continue
		}
		field := d.rule.blockField
		if field == nil {
			field = d.rule.field
		}
		found.Add(d.rule.policy.finding(finding.NotChecked, field, "Flows change if pods or nodes have addresses in %s, and the input does not include their address ranges.",
			ui.Shorten(d.addresses.String(), 80)).Fix("Read the cluster from Azure, or from a file made by `akshift snapshot`."))
	}
	for _, flows := range byPolicy(a.namer().flows(a.undeclared)) {
		_, to, ports := flows[0].Ends()
		found.Add(finding.New(finding.CiliumPorts, flows[0].Policy, "Cilium allows the number of a named port on all pods that the rule selects, including pods that do not declare that name: %s on %s.",
			to, ports).At(flows[0].File, flows[0].Line).Fix("If that allows too much, select only the pods that declare the port."))
	}
	if a.engines[after] == aks.Cilium {
		found.Add(slices.Concat(xslices.FlatMap(a.policies, a.unknownNames), xslices.FlatMap(a.policies, a.onHostNetwork))...)
	}
	return found
}

// unknownNames reports egress to a port's name that none of its peers in the input has, while one of the cluster may.
func (a *analysis) unknownNames(p *policy) (found finding.List) {
	for _, r := range p.rules {
		if r.direction == ingress || len(r.names) == 0 || a.complete {
			continue
		}
		peers := a.workloadsOf(a.atMost(r).pods).AppendTo(nil)
		unknown := xslices.Filter(r.names, func(n portName) bool {
			return !slices.ContainsFunc(peers, func(i uint) bool { return a.endpoints[i].ports[n] != 0 })
		})
		if len(unknown) > 0 {
			found.Add(p.finding(finding.NotChecked, r.field, "Cilium ignores the named port %s if pods map that name to different numbers. No destination in the input declares the port, so akshift cannot tell.", unknown[0].name).
				Fix("Replace the name with its number. Or compare the live cluster's policies, by omitting PATH."))
		}
	}
	return found
}

func (a *analysis) onHostNetwork(p *policy) finding.List {
	selected := xslices.Filter(a.onHost, func(e *endpoint) bool {
		return slices.ContainsFunc(p.rules, func(r *rule) bool { return r.subject.matches(e.labels) })
	})
	if len(selected) == 0 || p.fix {
		return nil
	}
	names := xslices.Unique(xslices.Map(selected, func(e *endpoint) string { return e.name }))
	return finding.List{p.finding(finding.PolicyHostNetwork, specField, "Cilium will not apply this policy to %s, on the host network. akshift assumes, but has not confirmed, that the policy does not apply there today either.",
		ui.Some(names, namesShown, " and %d more"))}
}

// assumptions returns what the comparison took for granted, and the input cannot show.
func (a *analysis) assumptions() (all []string) {
	if a.steady() {
		return []string{}
	}
	rules := inOrder(a.own)
	var named []string
	for _, r := range rules {
		if r.direction == egress && a.engines[after] == aks.Cilium && !a.complete && a.elsewhere == nil {
			agreed := xslices.Filter(r.names, func(n portName) bool { return a.agreed[n] != 0 })
			named = append(named, xslices.Map(agreed, func(n portName) string { return n.name })...)
		}
	}
	unnamed := xslices.Filter(a.policies, (*policy).lacksNamespace)
	tied := xslices.Filter(rules, func(r *rule) bool { return r.only == aks.Calico && r.action == deny && r.policy.order == standardOrder })
	all = []string{}
	for _, assumption := range []struct {
		holds bool
		text  string
	}{
		{len(named) > 0, "No pod outside the input maps these port names to a different number. Otherwise Cilium would ignore them in egress rules: " + some(xslices.Unique(named)) + "."},
		{len(unnamed) > 0, "All objects without a namespace are in the same namespace, which is shown as default. Pass --namespace to name it."},
		{len(tied) > 0, "At order 1000, Calico evaluates its own policies and standard NetworkPolicies in order of name. Calico releases differ in this."},
		{
			a.engines[before] != aks.Cilium && slices.ContainsFunc(a.policies, func(p *policy) bool { return p.dialect == aks.Cilium }),
			"The Cilium policies in the input are applied. You can apply them only once Cilium runs, and until you do, the flows that depend on them differ.",
		},
	} {
		if assumption.holds {
			all = append(all, assumption.text)
		}
	}
	return all
}
