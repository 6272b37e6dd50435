package policy

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

func repeated(n int, text string) string { return strings.Join(testenv.Numbered(n, text), "") }

// BenchmarkGrowthReaders starts from parsed objects.
func BenchmarkGrowthReaders(b *testing.B) {
	policies := func(inv *inventory) int { return len(inv.policies) }
	allowing := func(inv *inventory) int {
		return len(xslices.Filter(inOrder(inv.policies), func(r *rule) bool { return r.action == allow && (!r.block.Empty() || len(r.pods) > 0) }))
	}
	for _, tc := range []struct {
		name      string
		manifests func(n int) string
		count     func(*inventory) int
	}{
		{"NetworkPolicies", func(n int) string {
			return repeated(n, standard("ns-#/p", "podSelector: {matchLabels: {app: a#}}, ingress: [{from: [{ipBlock: {cidr: 10.0.@/32}}], ports: [{port: http}]}]"))
		}, policies},
		{"Calico policies", func(n int) string {
			return repeated(n, calico("ns-#/p", `selector: "app == 'a#'", ingress: [{action: Allow, source: {selector: "tier in {'a', 'b'}"}}]`))
		}, policies},
		{"Cilium policies", func(n int) string {
			return repeated(n, cilium("ns-#/p", "endpointSelector: {matchLabels: {app: a#}}, ingress: [{fromEndpoints: [{matchLabels: {app: web}}]}]"))
		}, policies},
		{"rules of one policy", func(n int) string {
			return standard("shop/p", "podSelector: {}, ingress: ["+repeated(n, "{from: [{podSelector: {matchLabels: {app: a#}}}]},")+"]")
		}, allowing},
		{"address blocks of one rule", func(n int) string {
			return standard("shop/p", "podSelector: {}, ingress: [{from: ["+repeated(n, "{ipBlock: {cidr: 11.@.0/25}},")+"]}]")
		}, func(inv *inventory) int {
			return xslices.Sum(inOrder(inv.policies), func(r *rule) int { return len(r.block.Blocks()) })
		}},
		{"Services, each in a rule", func(n int) string {
			return repeated(n, serviceOf("shop/s#", "selector: {app: a#}, ports: [{port: 80}]")+calico("shop/p#", "egress: [{action: Allow, destination: {services: {name: s#}}}]"))
		}, func(inv *inventory) int { return allowing(inv) - len(inv.unread) }},
		{"network sets", func(n int) string {
			return repeated(n, object("projectcalico.org/v3", "GlobalNetworkSet", "s#", "role: threat", "spec: {nets: [11.@.0/25]}")) +
				calico("p", `egress: [{action: Deny, destination: {selector: "role == 'threat'"}}]`)
		}, func(inv *inventory) int { return len(inv.sets) }},
		{"namespaces and workloads", func(n int) string {
			return repeated(n, namespace("ns-#", "team: t#")+pod("ns-#/web", "app: web", "", "http 8080"))
		}, func(inv *inventory) int { return min(len(inv.workloads), len(inv.namespaces)) }},
	} {
		testenv.Growth(b, tc.name, 200, func(b *testing.B, n int) func() {
			b.Helper()
			objects, err := manifest.Read("in.yaml", strings.NewReader(tc.manifests(n)))
			if err != nil {
				b.Fatal(err)
			}
			t := migration(b, calicoToCilium, nil).topology()
			return func() {
				inv := read(t, objects, kube.Workloads(xslices.Map(objects, func(o manifest.Object) kube.Object { return o.Object })))
				if got := tc.count(inv); got != n {
					b.Fatalf("it reads %d, want %d: %v", got, n, inv.unread)
				}
			}
		})
	}
}

// team spells a namespace with 20 workloads and 6 policies. The flows that change stay within it, or
// have a node or a client at one end, so that the result grows as the input does. In [largeCluster] every
// tenth workload loses its way to every other, and the result grows with the square.
func team(engine aks.Engine) string {
	text := namespace("team-#", "team: team-#") + serviceOf("team-#/front", "type: LoadBalancer, selector: {app: app-0}, ports: [{port: 443, targetPort: http}]")
	text += strings.Join(xslices.Map(testenv.Numbered(20, "app-#"), func(app string) string { return pod("team-#/"+app, "app: "+app, "", "http 8080") }), "")
	text += standard("team-#/deny", "podSelector: {}, policyTypes: [Ingress]") +
		standard("team-#/front", "podSelector: {matchLabels: {app: app-0}}, ingress: [{from: [{podSelector: {}}]}]") +
		standard("team-#/back", "podSelector: {matchLabels: {app: app-1}}, ingress: [{from: [{podSelector: {matchLabels: {app: app-0}}}], ports: [{port: http}]}]") +
		standard("team-#/out", "podSelector: {matchLabels: {app: app-2}}, policyTypes: [Egress], egress: [{to: [{ipBlock: {cidr: 198.18.@/32}}]}]") +
		standard("team-#/peers", "podSelector: {matchLabels: {app: app-3}}, ingress: [{from: [{namespaceSelector: {matchLabels: {team: team-#}}}]}]")
	if engine == aks.Calico {
		return text + calico("team-#/db", `selector: "app == 'app-4'", ingress: [{action: Deny, source: {selector: "app == 'app-0'"}}, {action: Allow, source: {selector: "has(app)"}}]`)
	}
	return text + standard("team-#/db", "podSelector: {matchLabels: {app: app-4}}, ingress: [{from: [{podSelector: {}}]}]")
}

// BenchmarkGrowthRun times what [BenchmarkRun] does, for 200 and 2,000 workloads.
func BenchmarkGrowthRun(b *testing.B) {
	for _, way := range [][2]aks.Network{calicoToCilium, npmToOverlay} {
		testenv.Growth(b, "namespaces from "+way[0].Engine.Title(), 10, func(b *testing.B, n int) func() {
			b.Helper()
			job := running(b, way, repeated(n, team(way[0].Engine)), 6*n)
			return func() {
				if flows := job(); flows < n {
					b.Fatalf("%d flows differ in %d namespaces", flows, n)
				}
			}
		})
	}
}

// running returns a job that does all from reading some manifests to the checked fix, and the result
// as JSON. The job returns how many flows differ.
func running(b *testing.B, way [2]aks.Network, manifests string, policies int) func() int {
	b.Helper()
	path := filepath.Join(b.TempDir(), "cluster.yaml")
	if err := os.WriteFile(path, []byte(manifests), 0o600); err != nil {
		b.Fatal(err)
	}
	options, out := Options{Migration: migration(b, way, nil), Paths: []string{path}}, ui.NewWriter(io.Discard)
	return func() int {
		r, err := Run(b.Context(), options, Deps{Progress: out})
		if err != nil || r.Read.Policies != policies || r.Fix == nil || out.JSON(r) != nil {
			b.Fatal(err, r.Read)
		}
		b.ReportMetric(float64(len(r.Flows)), "flows")
		return len(r.Flows)
	}
}
