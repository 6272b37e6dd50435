package migrate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/policy"
	"github.com/akshift/akshift/internal/shell"
)

// These checks ask what happens to network policy.

func allPolicies(inside aks.Inside) []string {
	return append(inside.PolicyNames(func(aks.Policy) bool { return true }), inside.CalicoPolicies...)
}

// lostEngine guards against ending with no engine because an earlier run removed
// it, and its journal is on another machine.
func (i *inspection) lostEngine() {
	p := i.plan
	if p.goal.To != Overlay || p.goal.Engine != "" || p.From.Engine != aks.NoEngine || i.journal != nil {
		return
	}
	f := i.about(finding.EngineUnknown, "The cluster has no policy engine. akshift cannot tell whether it never had one, or an interrupted migration on another machine removed it.")
	inside := i.known()
	if signs := slices.Concat(inside.Remnants, allPolicies(inside)); len(signs) > 0 {
		f.Message += " These objects suggest that the cluster had a policy engine: " + some(signs) + "."
		i.add(f)
		return
	}
	// Removing an engine writes "none". A cluster that lacks the field has had none removed.
	removable := i.Property("networkProfile.networkPolicy").Is(string(aks.NoEngine))
	for _, topic := range []aks.Topic{aks.TopicPolicies, aks.TopicCalico, aks.TopicRemnants} {
		switch failed := inside.Unread[topic] != ""; {
		case removable && (failed || slices.Contains(inside.Unasked, topic)):
			i.inside(topic, "whether an earlier run removed a policy engine, which does not matter if you pass --policy")
		case failed, i.Inside == nil:
			i.add(f.Soften())
		}
	}
}

func (i *inspection) enforcement() {
	p := i.plan
	var change string
	switch gap := slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Unenforced }); {
	case p.engineBefore == aks.NoEngine && p.To.Engine != aks.NoEngine:
		change = p.To.Engine.Title() + " will start to enforce"
	case gap && p.To.Engine == aks.NoEngine:
		change = "Nothing will enforce"
	case gap:
		change = "Until " + p.To.Engine.Title() + " runs on every node, nothing enforces"
	default:
		return
	}
	i.inside(aks.TopicPolicies, "network policies")
	inside := i.inside(aks.TopicCalico, "Calico's own policies")
	if _, own := i.ownCalico(); own && p.To.Engine == aks.Cilium {
		change, inside.CalicoPolicies = "Cilium will take over from any self-managed Calico, and enforce", nil
	}
	if names := allPolicies(inside); len(names) > 0 {
		i.add(i.about(finding.PolicyEnforcement, "%s these policies: %s.", change, some(names)))
	}
}

// removeCalicoFirst offers a step of its own for that, in the modes from which a plan has one.
var removeCalicoFirst = map[aks.Mode]string{
	aks.Overlay: " Or remove Calico first, with --to overlay --policy none. That reimages every node once more, and network policy is not enforced in between.",
	aks.NodeSubnet: " Or remove Calico first, with --to overlay --policy none. That also moves the cluster to overlay permanently, " +
		"reimages every node twice more, and network policy is not enforced in between.",
}

func (i *inspection) calico() {
	p := i.plan
	if p.Takes(InstallCalico) && i.DualStack() && p.To.Mode == aks.Overlay {
		i.add(i.about(finding.DualStackUnsupported, "The plan ends with Calico.").Fix("Pass --policy cilium or --policy none."))
	}
	if p.Takes(InstallCalico) && i.AutoProvisions() {
		i.add(i.about(finding.AutoProvisioning, "Node auto-provisioning is enabled, and does not support Calico.").Fix("Pass --policy cilium or --policy none."))
	}
	if signs, own := i.ownCalico(); own && p.Takes(ToCilium) {
		i.add(i.about(finding.CalicoSelfManaged, "%s If that Calico stays installed, two policy engines will run.", signs))
		i.calicoKinds()
	}
	if p.engineBefore != aks.Calico {
		return
	}
	switch {
	case p.To.Engine == aks.Calico && p.From.Mode == aks.Kubenet:
		i.add(i.about(finding.CalicoChanges, "On Azure CNI, Calico may delay a new pod's outbound traffic for a moment.").
			Fix("Check that pods retry their first connections."))
	case p.To.Engine == aks.Calico:
	case p.Takes(RemoveEngine), p.From.Engine == aks.NoEngine:
		i.add(i.about(finding.CalicoChanges, "Calico's custom resources stay in the cluster after Calico is removed."))
	case p.Takes(ToCilium) && p.From.Engine == aks.Calico:
		i.add(i.about(finding.CalicoChanges, "Cilium replaces Calico in one step. In that step, node drains have been known to get stuck on calico-typha.").
			Fix("If a drain gets stuck on calico-typha, delete its PodDisruptionBudget in calico-system.%s", removeCalicoFirst[p.From.Mode]))
	}
	if p.To.Engine != aks.Calico {
		i.calicoKinds()
	}
}

func (i *inspection) ownCalico() (signs string, found bool) {
	return policy.OwnCalico(i.known(), i.plan.engineBefore)
}

func (i *inspection) calicoKinds() {
	if names := i.inside(aks.TopicCalico, "Calico's own policies").CalicoPolicies; len(names) > 0 {
		i.add(policy.CalicoOnly(i.Cluster, names))
	}
}

// flows compares what the policies allow before and after. Policies that nothing enforced are
// taken as Kubernetes specifies them, which is how Calico reads them.
func (i *inspection) flows() {
	p := i.plan
	m := policy.Migration{Cluster: i.Cluster, From: p.From, To: p.To}
	if _, own := i.ownCalico(); own || p.engineBefore == aks.NoEngine {
		m.From.Engine = aks.Calico
	} else {
		m.From.Engine = p.engineBefore
	}
	if p.To.Engine == aks.NoEngine || m.Steady() {
		return
	}
	inside := i.inside(aks.TopicPolicies, "network policies")
	if len(inside.Policies) > 0 && p.Takes(ToCilium) {
		i.inside(aks.TopicServices, "exposed services")
	}
	// All that the comparison can find is warnings, so the verdict does not wait for it.
	notCompared := func(what, why string) {
		i.add(i.about(finding.NotChecked, "%s %s.", what, why).Fix("%s", readFromAzure).Soften())
	}
	why := cmp.Or(inside.Unread[aks.TopicInventory], policy.OnlySummaries)
	if inside.Inventory != nil {
		found, err := m.Check(inside.Inventory, i.policyCommand(m))
		i.findings.Add(found...)
		if len(inside.Inventory.Unread) > 0 {
			notCompared("The flows were compared without some objects:", strings.Join(inside.Inventory.Unread, "; "))
		}
		if err == nil {
			return
		}
		why = err.Error()
	}
	if len(allPolicies(inside)) > 0 {
		notCompared("The flows were not compared:", why)
		i.findings.Add(m.FromSummaries(inside)...)
	}
}

// policyCommand returns the one that makes the same comparison.
func (i *inspection) policyCommand(m policy.Migration) string {
	args := []string{"akshift", "policy", i.ID().Short(), "--subscription", i.ID().Subscription(), "--to", string(i.plan.goal.To)}
	if i.plan.goal.To == Overlay {
		args = append(args, "--policy", string(m.To.Engine))
	}
	if m.To.PodCIDR != m.From.PodCIDR {
		args = append(args, "--pod-cidr", m.To.PodCIDR)
	}
	if m.From.Engine != i.plan.From.Engine {
		args = append(args, "--from", string(m.From.Engine))
	}
	return shell.Join(args...)
}

var ciliumChecks = checks{func(p *Plan) bool { return p.Takes(ToCilium) }, []func(*inspection){
	(*inspection).ciliumSupport, (*inspection).ciliumBehaviour,
}}

func (i *inspection) ciliumSupport() {
	if pools := poolNames(i.pools, aks.Pool.Windows); pools != "" {
		i.add(i.about(finding.CiliumWindows, "The cluster has Windows nodes in %s.", pools))
	}
	if i.AutoProvisions() {
		i.add(i.about(finding.AutoProvisioning, "Node auto-provisioning is enabled.").
			Fix("Set the CPU limit of each NodePool to 0, remove their nodes, and run `%s --node-provisioning-mode Manual`. No node is then added for pending pods, so enable auto-provisioning again after the migration.", az(i.Cluster, "aks update")))
	}
}

func (i *inspection) ciliumBehaviour() {
	i.add(i.about(finding.CiliumBehaviour, "Cilium replaces kube-proxy, and network policy does not apply to pods on the host network."))
	if pools := poolNames(i.pools, aks.Pool.LocalDNS); pools != "" && i.known().Inventory == nil {
		i.add(i.about(finding.CiliumImplicitAllows, "LocalDNS runs on %s, and pods under an egress policy will need a rule to reach it.", pools))
	}
}
