package policy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/gitops"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

// inventory is the objects of a cluster or of manifests, read.
type inventory struct {
	*topology
	// complete is set if these are all that the cluster has.
	complete bool
	// declared counts all policies. Of those, policies holds what could be read, and ignored what no engine reads.
	declared          int
	policies, ignored []*policy
	workloads         []aks.Workload
	// elsewhere are the cluster's workloads that manifests lack. Only the numbers of their named ports count.
	elsewhere []aks.Workload
	// namespaces holds the labels of those whose object was read.
	namespaces   map[string]labels
	services     []*service
	serviceNamed map[serviceName]*service
	webhooks     []webhook
	// tiers holds Calico's by name, and lastTier is the last that has a policy.
	tiers    map[string]tier
	lastTier tier
	sets     []networkSet

	// unread says what could not be evaluated, and setAside what has no bearing on flows.
	unread   finding.List
	setAside []SetAside
	// noFix, if set, says why a fix might allow more than was allowed.
	noFix error
}

// SetAside is a file or an object that has no part in the comparison.
type SetAside struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// groupKind names a kind in any version. Calico's two groups count as one.
type groupKind struct{ group, kind string }

const (
	standardGroup = "networking.k8s.io"
	calicoGroup   = "projectcalico.org"
	ciliumGroup   = "cilium.io"
)

func kindOf(o kube.Object) groupKind {
	return groupKind{strings.Replace(o.Ref().Group(), kube.CalicoGroup, calicoGroup, 1), o.Kind()}
}

// policyKinds has the reader of each kind of policy.
var policyKinds = map[groupKind]struct {
	dialect    aks.Engine
	namespaced bool
	read       func(*inventory, *policy) error
}{
	{standardGroup, "NetworkPolicy"}:     {"", true, (*inventory).readStandard},
	{calicoGroup, "NetworkPolicy"}:       {aks.Calico, true, (*inventory).readCalico},
	{calicoGroup, "GlobalNetworkPolicy"}: {aks.Calico, false, (*inventory).readCalico},
	{ciliumGroup, ciliumKind}:            {aks.Cilium, true, (*inventory).readCilium},
	{ciliumGroup, ciliumClusterwideKind}: {aks.Cilium, false, (*inventory).readCilium},
}

// contextKinds has the reader of each kind that policies refer to.
var contextKinds = map[groupKind]func(*inventory, manifest.Object) error{
	{"", "Namespace"}:                 (*inventory).readNamespace,
	{"", "Service"}:                   (*inventory).readService,
	{calicoGroup, "Tier"}:             (*inventory).readTier,
	{calicoGroup, "NetworkSet"}:       (*inventory).readNetworkSet,
	{calicoGroup, "GlobalNetworkSet"}: (*inventory).readNetworkSet,

	{"admissionregistration.k8s.io", "ValidatingWebhookConfiguration"}: (*inventory).readWebhooks,
	{"admissionregistration.k8s.io", "MutatingWebhookConfiguration"}:   (*inventory).readWebhooks,
}

// calicoNamespaces hold Calico itself, whose flows are not the user's.
var calicoNamespaces = []string{"calico-system", "calico-apiserver", "tigera-operator"}

func read(t *topology, objects []manifest.Object, workloads []aks.Workload) *inventory {
	inv := &inventory{topology: t, namespaces: map[string]labels{}, serviceNamed: map[serviceName]*service{}, tiers: map[string]tier{defaultTier.name: defaultTier}}
	inv.workloads = xslices.Filter(workloads, func(w aks.Workload) bool { return !slices.Contains(calicoNamespaces, w.Namespace) })
	var policies []manifest.Object
	// A network set has the labels of its namespace, wherever that stands.
	isNamespace := func(o manifest.Object) bool { return o.IsA(kube.Namespace) }
	for _, o := range slices.Concat(xslices.Filter(objects, isNamespace), slices.DeleteFunc(slices.Clone(objects), isNamespace)) {
		kind := kindOf(o.Object)
		_, isPolicy := policyKinds[kind]
		switch {
		case slices.Contains(calicoNamespaces, o.Namespace()) && kind.group == calicoGroup:
			inv.skip(o, "It is in one of Calico's system namespaces.")
		case isPolicy:
			policies = append(policies, o)
		case contextKinds[kind] != nil:
			inv.cannotRead(o, contextKinds[kind](inv, o))
		default:
			inv.readOther(o)
		}
	}
	if inv.service(systemNamespace, kubeDNS.name) == nil {
		inv.addService(kubeDNS)
	}
	inv.lastTier = inv.tiers[defaultTier.name]
	for _, o := range policies {
		if t, known := inv.tiers[o.Get("spec.tier").Text()]; known && t.compare(inv.lastTier) > 0 {
			inv.lastTier = t
		}
	}
	inv.readPolicies(policies)
	inv.markFixes()
	return inv
}

var errCalicoUnread = errors.New("a policy of Calico's could not be read, and may deny what a fix would allow")

func (inv *inventory) readPolicies(objects []manifest.Object) {
	seen := map[string]*policy{}
	for _, o := range objects {
		kind := policyKinds[kindOf(o.Object)]
		p := &policy{Object: o, dialect: kind.dialect, tier: inv.tiers[defaultTier.name], order: standardOrder}
		if kind.namespaced {
			p.namespace = namespaceOf(o)
		}
		inv.declared++
		if p.dialect != "" && !slices.Contains(inv.engines[:], p.dialect) {
			inv.ignored = append(inv.ignored, p)
			inv.skip(o, "Only "+p.dialect.Title()+" enforces this kind, and it runs neither before nor after the migration.")
			continue
		}
		if first := seen[p.String()]; first != nil {
			if at := first.Place(nil); !first.Get("spec").Equal(p.Get("spec")) || !first.Get("specs").Equal(p.Get("specs")) {
				inv.unread.Add(p.finding(finding.NotChecked, nil, "This policy differs from the policy with the same name at %s:%d. Only that one was compared.", at.File, at.Line).
					Fix("Give only the paths that one cluster deploys, such as one kustomize overlay."))
			}
			continue
		}
		seen[p.String()] = p
		err := kind.read(inv, p)
		if p.Name() == "" {
			err = invalid(jsondoc.Path{"metadata", "name"}, "is missing")
		}
		if err != nil {
			inv.cannotRead(o, err)
			if p.dialect == aks.Calico {
				inv.noFix = errCalicoUnread
			}
			continue
		}
		inv.policies = append(inv.policies, p)
		for _, r := range xslices.UniqueBy(p.rules, func(r *rule) string { return r.field.String() + r.unread }) {
			if r.unread != "" {
				inv.unread.Add(p.finding(finding.NotChecked, r.field, "%s was not compared, because akshift does not evaluate %s.", fieldName(r.field), r.unread).
					Fix("Work out by hand what this rule needs after the migration, then pass --allow-unchecked."))
			}
		}
	}
	slices.SortStableFunc(inv.policies, func(a, b *policy) int {
		return cmp.Or(cmp.Compare(a.key(), b.key()), cmp.Compare(a.String(), b.String()))
	})
}

// embedsPolicy matches JSON with a policy in it, as Kyverno's rules have, and not one that only names the kind.
var embedsPolicy = lazyregexp.New(`(?s)"kind":"\w*NetworkPolicy".*"(podSelector|selector)"|"(podSelector|selector)".*"kind":"\w*NetworkPolicy"`)

// readOther accounts for an object of a kind that akshift does not read.
func (inv *inventory) readOther(o manifest.Object) {
	kind := kindOf(o.Object)
	notEvaluated := func(message, remedy string) {
		at := o.Place(nil)
		inv.unread.Add(finding.New(finding.NotChecked, nameOf(o), "%s", message).At(at.File, at.Line).Fix("%s", remedy))
	}
	switch {
	case kind.group == calicoGroup && strings.HasPrefix(kind.kind, "Staged"):
		inv.skip(o, "Calico does not enforce a staged policy.")
	case kind == groupKind{calicoGroup, "HostEndpoint"}:
		notEvaluated("A HostEndpoint makes Calico apply policy to a node itself. Those flows were not compared, and AKS documents no equivalent for Cilium.",
			"Protect the nodes with a network security group, then pass --allow-unchecked.")
	case kind.group == "policy.networking.k8s.io":
		notEvaluated("akshift does not evaluate this kind, which Calico may enforce and Cilium 1.18 does not.",
			"Rewrite it as a CiliumClusterwideNetworkPolicy, then pass --allow-unchecked.")
	case strings.HasSuffix(strings.ToLower(kind.kind), "networkpolicy"), o.Get("spec.podSelector").Exists() && o.Get("spec.policyTypes").Exists():
		notEvaluated(fmt.Sprintf("akshift knows no kind %s in the apiVersion %q.", kind.kind, o.Ref().APIVersion),
			"A standard policy is a NetworkPolicy of networking.k8s.io/v1. If this object is meant for another tool, pass --allow-unchecked.")
	case installsChart(o):
		notEvaluated("This object installs a Helm chart, whose policies and Services were not read.",
			"Compare the live cluster's policies, by omitting PATH, or pipe the rendered chart in with - as a PATH. To continue without it, pass --allow-unchecked.")
	case gitops.Deploys(o):
		notEvaluated("This object deploys a folder that is not among the paths, or is in another repository. Its policies and Services were not read.",
			"Give that folder as a PATH too. To continue without it, pass --allow-unchecked.")
	case !o.IsA(kube.CRD) && embedsPolicy.MatchString(o.Get("spec").String()):
		notEvaluated("This object embeds a network policy that a controller may create. That policy was not read.",
			"Compare the live cluster's policies, by omitting PATH. To continue without it, pass --allow-unchecked.")
	case kind.kind == "":
		inv.skip(o, "It has no kind.")
	case !isWorkload(o):
		inv.skip(o, "Its kind does not affect flows.")
	}
}

func isWorkload(o manifest.Object) bool { return o.IsA(kube.Pod) || o.PodTemplate().Exists() }

func installsChart(o manifest.Object) bool {
	umbrella := o.Get("dependencies").Len() > 0 && slices.Contains([]string{"Chart.yaml", "requirements.yaml"}, path.Base(o.Place(nil).File))
	return umbrella || o.Kind() == "HelmRelease" || gitops.Deploys(o) && strings.Contains(o.Get("spec").String(), `"chart":`)
}

func (inv *inventory) skip(o manifest.Object, reason string) {
	inv.setAside = append(inv.setAside, SetAside{nameOf(o), reason})
}

// cannotRead notes an error, if there is one.
func (inv *inventory) cannotRead(o manifest.Object, err error) {
	if err == nil {
		return
	}
	field, remedy := fieldOf(err), "Correct it, and run again."
	if manifest.Variable.MatchString(err.Error() + o.At(field).Text()) {
		remedy = "Fill in the variable, as with envsubst, and pipe the result in with - as a PATH."
	}
	at := o.Place(field)
	inv.unread.Add(finding.New(finding.NotChecked, nameOf(o), "This object was not compared: %v.", err).At(at.File, at.Line).Fix("%s", remedy))
}

func (inv *inventory) readNamespace(o manifest.Object) error {
	all := labelsOf(ofNamespace, kube.Texts(o.Get("metadata.labels")))
	maps.Copy(all, inv.namespaces[o.Name()])
	inv.namespaces[o.Name()] = all
	return nil
}

// labelsOfNamespace returns those of any namespace. One that is only named still exists.
func (inv *inventory) labelsOfNamespace(name string) labels {
	all := labels{}
	maps.Copy(all, inv.namespaces[name])
	all[namespaceName] = name
	return all
}

func namespaceOf(o manifest.Object) string { return cmp.Or(o.Namespace(), kube.DefaultNamespace) }

// nameOf names an object, or the place of a document that is none.
func nameOf(o manifest.Object) string {
	if o.Kind() == "" {
		return fmt.Sprintf("%s:%d", o.Place(nil).File, o.Place(nil).Line)
	}
	return o.Kind() + " " + path.Join(o.Namespace(), o.Name())
}

// finding starts one about a field of the policy.
func (p *policy) finding(code finding.Code, field jsondoc.Path, format string, args ...any) finding.Finding {
	at := p.Place(field)
	return finding.New(code, p.key(), format, args...).At(at.File, at.Line)
}
