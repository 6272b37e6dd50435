package policy

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

func textOf(f *Fix) string {
	return "---\n" + xslices.Join(xslices.Map(f.Files, func(f safefile.Text) string { return f.Content }), "---\n")
}

// objectsOf returns each policy of a fix as its kind, name and spec.
func objectsOf(t *testing.T, f *Fix) []string {
	t.Helper()
	objects, err := manifest.Read("fix", strings.NewReader(textOf(f)))
	if err != nil {
		t.Fatal(err)
	}
	return xslices.Map(objects, func(o manifest.Object) string { return nameOf(o) + " " + o.Get("spec").String() })
}

func TestWhatTheFixWrites(t *testing.T) {
	toPods := to("{to: [" + block(kubenetRange) + "]}")
	const toEveryPod = `{"egress":[{"to":[{"namespaceSelector":{}}]}],"podSelector":{},"policyTypes":["Egress"]}`
	dns := `selector: "projectcalico.org/namespace != 'kube-system'", egress: [{action: Allow, destination: {services: {namespace: kube-system, name: kube-dns}}}]`
	for name, tc := range map[string]struct {
		way       [2]aks.Network
		manifests string
		want      []string
	}{
		"a name of the user's is not taken": {
			calicoToCilium, standard("shop/p", toPods) + standard("shop/p-akshift", denyIngress), []string{"NetworkPolicy shop/p-akshift-2 " + toEveryPod},
		},
		"a source with no namespace gives it none": {calicoToCilium, standard("/p", toPods), []string{"NetworkPolicy p-akshift " + toEveryPod}},
		"one rule for the node serves a namespace": {
			npmToCilium, standard("shop/all", to("")) + standard("shop/web", "podSelector: {matchLabels: {app: web}}, policyTypes: [Egress]"),
			[]string{`CiliumNetworkPolicy shop/all-akshift {"egress":[{"toEntities":["host"]}],"endpointSelector":{}}`},
		},
		"a load balancer keeps its limit on clients": {
			npmToCilium, standard("shop/p", denyIngress) + `---
{apiVersion: v1, kind: Service, spec: {type: LoadBalancer, selector: {app: web}, ports: [{port: 80}]},
 metadata: {namespace: shop, name: web, annotations: {service.beta.kubernetes.io/azure-allowed-ip-ranges: "203.0.113.0/24, 198.51.100.7/32"}}}`,
			[]string{
				`NetworkPolicy shop/p-akshift {"ingress":[{"from":[{"ipBlock":{"cidr":"198.51.100.7/32"}},{"ipBlock":{"cidr":"203.0.113.0/24"}}],"ports":[{"port":80,"protocol":"TCP"}]}],` +
					`"podSelector":{"matchLabels":{"app":"web"}},"policyTypes":["Ingress"]}`,
				`CiliumNetworkPolicy shop/p-akshift {"endpointSelector":{"matchLabels":{"k8s:app":"web"}},` +
					`"ingress":[{"fromEntities":["remote-node"],"toPorts":[{"ports":[{"port":"80","protocol":"TCP"}]}]}]}`,
			},
		},
		"a global policy has a copy where pods are isolated": {
			calicoToCilium, standard("shop/p", to("")) + standard("lab/p", denyIngress) + calico("dns", dns),
			[]string{
				`NetworkPolicy shop/global-policies-akshift {"egress":[{"ports":[{"port":53,"protocol":"TCP"},{"port":53,"protocol":"UDP"}],` +
					`"to":[{"namespaceSelector":{"matchLabels":{"kubernetes.io/metadata.name":"kube-system"}},"podSelector":{"matchLabels":{"k8s-app":"kube-dns"}}}]}],"podSelector":{},"policyTypes":["Egress"]}`,
				`CiliumClusterwideNetworkPolicy dns-akshift {"egress":[{"toEndpoints":[{"matchLabels":{"k8s:io.kubernetes.pod.namespace":"kube-system","k8s:k8s-app":"kube-dns"}}],` +
					`"toPorts":[{"ports":[{"port":"53","protocol":"TCP"},{"port":"53","protocol":"UDP"}]}]}],"endpointSelector":{"matchExpressions":[` +
					`{"key":"k8s:io.kubernetes.pod.namespace","operator":"NotIn","values":["kube-system"]},{"key":"k8s:io.kubernetes.pod.namespace","operator":"Exists"}]}}`,
			},
		},
		"and none by labels that are not known": {
			calicoToCilium, standard("shop/p", denyIngress) + calico("ssh", `namespaceSelector: "env != 'prod'", ingress: [{action: Allow}]`),
			[]string{`CiliumClusterwideNetworkPolicy ssh-akshift {"endpointSelector":{"matchExpressions":[` +
				`{"key":"k8s:io.cilium.k8s.namespace.labels.env","operator":"NotIn","values":["prod"]},{"key":"k8s:io.kubernetes.pod.namespace","operator":"Exists"}]},` +
				`"ingress":[{"fromEndpoints":[{"matchExpressions":[{"key":"k8s:io.kubernetes.pod.namespace","operator":"Exists"}]}]},{"fromCIDRSet":[{"cidr":"0.0.0.0/0"}]},{"fromEntities":["remote-node"]}]}`},
		},
		"a tier with no policy does not stop a Pass": {
			calicoToCilium, object("projectcalico.org/v3", "Tier", "baseline", "", "spec: {order: 10000000}") + calico("shop/p", "ingress: [{action: Pass, protocol: UDP}]"),
			[]string{`NetworkPolicy shop/p-akshift {"ingress":[{"ports":[{"protocol":"UDP"}]}],"podSelector":{},"policyTypes":["Ingress"]}`},
		},
		"what is stored with no types isolates both ways": {
			calicoToCilium, object("crd.projectcalico.org/v1", "NetworkPolicy", "shop/p", "", "spec: {ingress: [{action: Allow}]}"),
			[]string{`NetworkPolicy shop/p-akshift {"ingress":[{}],"podSelector":{},"policyTypes":["Ingress","Egress"]}`},
		},
	} {
		r := run(t, migration(t, tc.way, nil), tc.manifests)
		if got := objectsOf(t, r.Fix); !slices.Equal(got, tc.want) || !r.Fix.Whole {
			t.Errorf("%s: it is whole: %t, and has:\n%s", name, r.Fix.Whole, strings.Join(got, "\n"))
		}
	}
}

func TestRulesThatAreNotKeptAreNamed(t *testing.T) {
	tier := object("projectcalico.org/v3", "Tier", "guard", "", "spec: {order: 1}")
	for want, manifests := range map[string]string{
		"spec.ingress[0]: Cilium has no tiers.":                           tier + calico("p", "tier: guard, ingress: [{action: Deny}]"),
		"spec.ingress[0]: Only Calico can select by a substring":          calico("p", `ingress: [{action: Allow, source: {selector: "app ends with 'x'"}}]`),
		"spec.ingress[0]: The rule selects by a label that Cilium":        calico("p", `ingress: [{action: Allow, source: {selector: "has(pod-template-hash)"}}]`),
		"spec.ingress[0]: The rule's ranges cover only some":              calico("p", "ingress: [{action: Allow, source: {nets: [10.244.7.0/24]}}]"),
		"Under Cilium, the fix blocks traffic that only this rule allows": calico("p", "egress: [{action: Allow, destination: {services: {namespace: default, name: kubernetes}}}]"),
		"spec.serviceAccountSelector: akshift does not evaluate":          calico("p", `serviceAccountSelector: "has(a)"`) + calico("q", "selector: has(b)"),
		"spec.ingress[1]: The rule uses a named port, and an earlier rule": calico("p",
			"ingress: [{action: Deny, protocol: TCP, destination: {ports: [22]}}, {action: Allow, protocol: TCP, destination: {ports: [http]}}]"),
	} {
		fix := run(t, migration(t, calicoToCilium, nil), manifests).Fix
		if got := xslices.Join(xslices.Map(fix.Omitted, func(o Omitted) string { return o.Field + ": " + o.Reason }), "\n"); !strings.Contains(got, want) || fix.Whole {
			t.Errorf("want %q, and got %q", want, got)
		}
	}
}

func TestAFixThatItsSourceHasOutgrownIsReported(t *testing.T) {
	m := migration(t, calicoToCilium, nil)
	fix := textOf(run(t, m, standard("shop/p", from(block(kubenetRange)))).Fix)
	if r := run(t, m, standard("shop/p", denyIngress)+fix); len(r.Findings) != 1 || r.Findings[0].Subject != "shop/p-akshift" || r.Flows[0].Change != Opened {
		t.Errorf("beside a stricter source it finds %v", r.Findings)
	}
	if r := run(t, m, fix); len(r.Findings) != 1 || r.Findings[0].Code != finding.PolicyFixOrphaned {
		t.Errorf("by itself it finds %v", r.Findings)
	}
}

func TestAFixThatCompletesAnOpenedFlowSaysSo(t *testing.T) {
	opens := standard("lab/in", from("{ipBlock: {cidr: 0.0.0.0/0, except: [10.20.0.0/23]}}"))
	r := run(t, migration(t, subnetToOverlay, nil), opens+standard("shop/out", to("{to: ["+block("10.20.0.0/23")+"]}")))
	if want := []string{"The fix allows one end of some flows, and these policies open the other end after the migration. Correct these policies first: lab/in."}; !slices.Equal(r.Fix.Cautions, want) || r.Fix.Whole {
		t.Errorf("its cautions are %q", r.Fix.Cautions)
	}
}

func TestCautionsAndAssumptions(t *testing.T) {
	for want, manifests := range map[string]string{
		"Apply them in the same namespace as their sources": standard("/p", from(block(kubenetRange))),
		"which is shown as default":                         standard("/p", denyIngress),
		"what Calico now allows at a later order":           calico("shop/p", "ingress: [{action: Allow, protocol: TCP}]"),
		"and so drops ICMP":                                 calico("shop/p", "ingress: [{action: Deny, protocol: TCP}, {action: Allow}]"),
		"At order 1000":                                     calico("shop/p", "order: 1000, ingress: [{action: Deny}]"),
		"would ignore them in egress rules: http.":          web + standard("shop/p", to("{to: [{podSelector: {}}], ports: [{port: http}]}")),
		"You can apply them only once Cilium runs":          cilium("shop/p", "endpointSelector: {}, ingress: [{fromEntities: [all]}]"),
	} {
		r := run(t, migration(t, calicoToCilium, nil), manifests)
		said := r.Assumptions
		if r.Fix != nil {
			said = append(said, r.Fix.Cautions...)
		}
		if !strings.Contains(strings.Join(said, " "), want) {
			t.Errorf("want %q, and got %q", want, said)
		}
	}
}

func TestManifestsWithWhatASnapshotKnows(t *testing.T) {
	m := migration(t, calicoToCilium, nil)
	m.Cluster.Inside = &aks.Inside{Inventory: &aks.Inventory{Workloads: []aks.Workload{
		{Kind: "Deployment", Namespace: "lab", Name: "api", Ports: []aks.NamedPort{{Name: "http", Protocol: "TCP", Number: 80}}},
	}}}
	manifests := pod("/web", "app: web", "", "http 8080") + standard("/p", to("{to: [{podSelector: {}}], ports: [{port: http}]}"))
	r, err := Run(t.Context(), Options{Migration: m, Paths: []string{"-"}, Namespace: "shop"}, Deps{Stdin: strings.NewReader(manifests), Progress: ui.NewWriter(io.Discard)})
	if err != nil || r.Findings.Verdict() != finding.Unsafe || r.Flows[0].Policy != "shop/p" || r.Flows[0].Cause != NamedPort {
		t.Errorf("%v, with %v", err, r.Findings)
	}
}
