package policy

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
)

// largeCluster spells workloads that each have their own labels and port, 20 to a namespace, and half
// as many policies. Of every ten policies one denies all, and three have an ipBlock that holds pods.
func largeCluster(workloads int, engine aks.Engine) string {
	random := rand.New(rand.NewPCG(1, 2))
	key := func(i int) string { return fmt.Sprintf("team-%d/app-%d", i/20, i) }
	selector := func(i int) string { return fmt.Sprintf("{matchLabels: {app: app-%d}}", i) }
	peer := func() string {
		i := random.IntN(workloads)
		return fmt.Sprintf("{namespaceSelector: {matchLabels: {team: team-%d}}, podSelector: %s}", i/20, selector(i))
	}
	var text strings.Builder
	for i := range workloads {
		if i%20 == 0 {
			text.WriteString(namespace(fmt.Sprint("team-", i/20), fmt.Sprint("team: team-", i/20)))
			text.WriteString(serviceOf(key(i+2), fmt.Sprintf("type: LoadBalancer, selector: {app: app-%d}, ports: [{port: 443, targetPort: http}]", i+2)))
		}
		text.WriteString(pod(key(i), fmt.Sprintf("app: app-%d, tier: tier-%d", i, i%3), "", fmt.Sprint("http ", 1024+i)))
		own := "podSelector: " + selector(i)
		switch i % 20 {
		case 0:
			text.WriteString(standard(key(i), "podSelector: {}, policyTypes: [Ingress]"))
		case 2:
			text.WriteString(standard(key(i), own+", ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8}}], ports: [{port: http}]}]"))
		case 4, 6:
			text.WriteString(standard(key(i), own+", policyTypes: [Egress], egress: [{to: [{ipBlock: {cidr: 0.0.0.0/0, except: [169.254.169.254/32]}}]}]"))
		case 8, 10, 12, 14:
			text.WriteString(standard(key(i), fmt.Sprintf("%s, ingress: [{from: [%s, %s], ports: [{port: http}]}], egress: [{to: [%s, %s]}, {to: [{ipBlock: {cidr: 198.18.%d.0/24}}]}]",
				own, peer(), peer(), peer(), peer(), i%256)))
		case 16:
			text.WriteString(standard(key(i), own+", ingress: [{from: [{namespaceSelector: {}}], ports: [{port: http}]}]"))
		case 18:
			if engine == aks.Calico {
				text.WriteString(calico(key(i), fmt.Sprintf(`selector: "app == 'app-%d'", ingress: [{action: Deny, source: {selector: "tier == 'tier-0'"}}, {action: Allow}]`, i)))
			} else {
				text.WriteString(standard(key(i), own+", ingress: [{from: [{podSelector: {}}]}]"))
			}
		}
	}
	return text.String()
}

// globalPolicies spells policies of Calico's for every pod, each with a peer, a port and an address of its own.
func globalPolicies(n int) (text string) {
	for i := range n {
		text += calico(fmt.Sprint("g", i), fmt.Sprintf(`order: %d, egress: [{action: Allow, protocol: TCP, destination: {selector: "app == 'app-%[1]d'", ports: [%d]}},
			{action: Allow, destination: {nets: [203.0.113.%[1]d/32]}}]`, i, 1024+i))
	}
	return text
}

// BenchmarkRun times all from reading the manifests to the checked fix, and the result as JSON.
func BenchmarkRun(b *testing.B) {
	for _, size := range []struct {
		way               [2]aks.Network
		workloads, global int
	}{{calicoToCilium, 200, 0}, {calicoToCilium, 2000, 0}, {npmToOverlay, 2000, 0}, {calicoToCilium, 2000, 10}, {calicoToCilium, 2000, 50}} {
		engine, policies := size.way[0].Engine, size.workloads/2+size.global
		b.Run(fmt.Sprintf("%s/%d workloads/%d policies/%d global", engine, size.workloads, policies, size.global), func(b *testing.B) {
			job := running(b, size.way, largeCluster(size.workloads, engine)+globalPolicies(size.global), policies)
			for b.Loop() {
				job()
			}
		})
	}
}
