package policy

import (
	"cmp"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/network"
	"github.com/akshift/akshift/internal/xslices"
)

// Cause is the difference between two networks that changes a flow.
type Cause string

// The causes.
const (
	IPBlock           Cause = "ip-block"
	PodRange          Cause = "pod-range"
	OwnNode           Cause = "own-node"
	LoadBalancer      Cause = "load-balancer"
	NamedPort         Cause = "named-port"
	EndPort           Cause = "end-port"
	SCTP              Cause = "sctp"
	IdentityLabel     Cause = "identity-label"
	NamespaceSelector Cause = "namespace-selector"
	PolicyTypes       Cause = "policy-types"
	CalicoKind        Cause = "calico-kind"
	CiliumKind        Cause = "cilium-kind"
	Enforcement       Cause = "enforcement"
	// TheFix is for a flow that a policy of the fix changes, where another part of it is missing.
	TheFix Cause = "fix"
)

// explanation is what there is to say of a cause.
type explanation struct {
	// why completes a sentence, and remedy says what to do where the fix does nothing.
	why, remedy string
	// ifOpened, if set, is the remedy for a flow that is opened.
	ifOpened string
	// guess, if the cause may rest on one, says what is not established.
	guess string
	// code is the one under which migrate reports it, if no other check of migrate does.
	code finding.Code
}

var explanations = map[Cause]explanation{
	IPBlock: {
		why:    "Under Cilium an ipBlock never matches a pod or a node",
		remedy: "Select the intended pods by label. Nodes need the entities host and remote-node in a CiliumNetworkPolicy.",
		code:   finding.CiliumIPBlock,
	},
	PodRange: {
		why:      "Pods get addresses in a new range, so an ipBlock matches different pods",
		remedy:   "Select those pods by their labels.",
		ifOpened: "Exclude the new pod range from the ipBlock with except, or choose another range with --pod-cidr.",
		code:     finding.PolicyPodRange,
	},
	OwnNode: {
		why:    "Azure NPM always lets a pod reach its own node, but other policy engines apply egress policy to that traffic",
		remedy: "Allow the nodes: under Cilium with the entity host, and under Calico with an ipBlock.",
		code:   finding.CiliumImplicitAllows,
	},
	LoadBalancer: {
		why:      "Policy engines differ in how ingress policy applies to a Service with externalTrafficPolicy: Cluster",
		remedy:   "Allow the target port from any source, or set externalTrafficPolicy: Local and allow the clients' ranges.",
		ifOpened: "If these clients should have access, accept this finding. If not, restrict them with loadBalancerSourceRanges.",
		guess:    "whether Calico and Cilium see a node or the client as the source of a load balancer's traffic",
		code:     finding.CiliumImplicitAllows,
	},
	NamedPort: {
		why:    "Cilium resolves a named port to one number per pod, and in egress rules to one number for the whole cluster. It ignores an egress port name that pods map to different numbers",
		remedy: "Replace the port's name with its number.",
		code:   finding.CiliumPorts,
	},
	EndPort: {
		why:    "Before Kubernetes " + portRangesSince + " AKS runs a Cilium version that ignores endPort",
		remedy: "Upgrade Kubernetes first, or list the ports.",
		code:   finding.CiliumPorts,
	},
	SCTP: {
		why:    "Cilium drops SCTP traffic unless SCTP support is enabled",
		remedy: "Stay with Calico, or move that traffic to another protocol.",
		guess:  "whether AKS has SCTP disabled, as Microsoft's test settings do",
		code:   finding.CiliumPorts,
	},
	IdentityLabel: {
		why:    "Cilium ignores some pod labels",
		remedy: "Select by another label.",
		guess:  "whether AKS keeps Cilium's default list of ignored labels",
		code:   finding.CiliumSelectors,
	},
	NamespaceSelector: {
		why:    "Under Cilium a namespaceSelector with only NotIn or DoesNotExist also matches nodes and external addresses",
		remedy: "Add the expression {key: kubernetes.io/metadata.name, operator: Exists} to the namespaceSelector.",
		guess:  "whether AKS keeps Cilium 1.18's default of not tying selectors to the local cluster",
		code:   finding.CiliumSelectors,
	},
	PolicyTypes: {
		why:    "Cilium applies the rules of a direction that policyTypes does not list",
		remedy: "Delete those rules, which do nothing today, or add their direction to policyTypes.",
		code:   finding.CiliumSelectors,
	},
	CalicoKind: {
		why:    "Only Calico enforces this kind of policy",
		remedy: "Rewrite it as a NetworkPolicy or a CiliumNetworkPolicy.",
	},
	CiliumKind: {
		why:    "Only Cilium enforces this kind of policy",
		remedy: "Check that the policy allows what you intend.",
	},
	Enforcement: {
		why:      "No policy engine enforces this policy before the migration",
		remedy:   "The policy is not enforced today, so check that it allows what you intend. To compare with a policy engine that the cluster had earlier, pass --from.",
		ifOpened: "End with a policy engine, by passing --policy calico or --policy cilium.",
	},
	TheFix: {
		why:    "This policy belongs to a generated fix that is incomplete, or was generated for different policies",
		remedy: "Write the fix again, with --dir and --force.",
	},
}

// explain says why flows change, and what to do about it. With partly, they change only at some
// addresses of their peers, and not at the rest.
func (r reason) explain(partly bool, rest network.Set) (why, remedy string) {
	about := explanations[r.cause]
	why, remedy = about.why, about.remedy
	if r.change == Opened {
		remedy = cmp.Or(about.ifOpened, remedy)
	}
	switch {
	case r.cause == Enforcement && r.change == Opened:
		why = "No policy engine enforces this policy after the migration"
	case r.cause == IdentityLabel:
		tests := slices.Concat(slices.Concat(r.rule.subject...), slices.Concat(r.rule.pods...))
		why += ", such as " + xslices.First(tests, func(r requirement) bool { return r.hidden() }).key
	case partly && r.change == Cut && network.IPv6.Covers(rest):
		remedy = "If the rule should also cover IPv6, add an ipBlock such as ::/0. The fix can then keep these flows."
	case partly && r.change == Cut:
		remedy = "If no pod or node has those addresses, as with a private endpoint or an internal load balancer, accept this finding. " + remedy
	}
	return why, remedy
}

// blamed is a reason, and the ports that change for it.
type blamed struct {
	reason
	ports ports
}

// blame finds the rules that change some ports of a cell: first denials that apply on one side only,
// then such allows, then such isolation. What is left was let past the policies by one engine, for
// a cause that the caller knows, and goes to those that isolate the pod.
func (c *comparison) blame(p *profile, cell *cell, change Change, changed ports, bypass Cause) (all []blamed) {
	if len(changed) == 0 {
		return nil
	}
	has := change.allowedIn()
	matched := [2][]clause{p.matched(cell, before), p.matched(cell, after)}
	// A fix isolates no pod that a policy of the user's does not, unless it stands for one of Calico's.
	isolates := func(fix bool) func(clause) bool {
		return func(cl clause) bool { return cl.action == isolate && cl.policy.fix == fix }
	}
	if slices.ContainsFunc(matched[after], isolates(false)) {
		matched[after] = slices.DeleteFunc(matched[after], isolates(true))
	}
	add := func(r *rule, cause Cause, some ports) {
		if len(some) > 0 {
			all = append(all, blamed{reason{change: change, cause: cause, rule: r, guess: explanations[cause].guess != ""}, some})
		}
	}
	if c.engines[has.other()].cilium() { // Unless a rule asks for SCTP, its loss is not worth a word.
		for _, cl := range matched[has] {
			if cl.namesSCTP && cl.action == allow {
				add(cl.rule, SCTP, changed.intersect(cl.ports).intersect(sctp.all()))
			}
		}
		changed = changed.minus(sctp.all())
	}
	for _, round := range []struct {
		when    phase
		actions []action
	}{{has.other(), []action{deny}}, {has, []action{allow, pass}}, {has.other(), []action{isolate}}} {
		rest := changed
		for _, cl := range matched[round.when] {
			if slices.Contains(round.actions, cl.action) && changed.overlaps(cl.ports) {
				some := changed.intersect(cl.ports).minus(portsOf(cl.rule, matched[round.when.other()]))
				add(cl.rule, c.causeOf(p, cell, cl, round.when, some), some)
				rest = rest.minus(some)
			}
		}
		changed = rest
	}
	for _, cl := range matched[has.other()] {
		if cl.action == isolate {
			add(cl.rule, bypass, changed)
		}
	}
	return all
}

// portsOf returns those of a rule among some clauses.
func portsOf(r *rule, clauses []clause) (all ports) {
	for _, cl := range clauses {
		if cl.rule == r {
			all = all.union(cl.ports)
		}
	}
	return all
}

// causeOf says why a clause matches some ports of a cell in one phase, and not in the other.
func (c *comparison) causeOf(p *profile, cell *cell, cl clause, when phase, some ports) Cause {
	there := c.engines[when.other()]
	same, applies := xslices.Find(p.clauses[when.other()], func(other clause) bool { return other.rule == cl.rule })
	switch {
	case there.kind == aks.NoEngine:
		return Enforcement
	case cl.only == aks.Calico && !there.reads(cl.rule):
		return CalicoKind
	case cl.policy.fix && !applies:
		return TheFix
	case cl.policy.dialect == aks.Cilium:
		return CiliumKind
	case !there.reads(cl.rule):
		return PolicyTypes
	case !applies:
		return IdentityLabel
	case same.boundRule.matches(cell.peer, cell.at[when.other()]) && some.overlaps(cl.rule.ports):
		return EndPort
	case same.boundRule.matches(cell.peer, cell.at[when.other()]):
		return NamedPort
	case cl.byLabel.Test(cell.peer) && cell.peer < firstPod:
		return NamespaceSelector
	case cl.byLabel.Test(cell.peer):
		return IdentityLabel
	case there.cilium():
		return IPBlock
	}
	return PodRange
}
