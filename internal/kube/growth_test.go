package kube_test

import (
	"testing"
	"time"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/testenv"
)

func BenchmarkGrowth(b *testing.B) {
	const (
		meta   = `"metadata": {"namespace": "shop", "name": "app-#", "labels": {"app": "app-#", "kubernetes.azure.com/managedby": "aks"}}`
		pod    = `{` + meta + `, "spec": {"nodeName": "node-#", "containers": [{"image": "mirror-#.test/app"}]}, "status": {"podIPs": [{"ip": "10.244.@"}]}}`
		budget = `{` + meta + `, "spec": {"selector": {"matchLabels": {"app": "app-#"}}}, "status": {"expectedPods": 1, "disruptionsAllowed": 0}}`
		policy = `{` + meta + `, "spec": {"policyTypes": ["Ingress"], "ingress": [{"from": [{"ipBlock": {"cidr": "10.0.@/32"}}], "ports": [{"port": "http"}]}]}}`
		node   = `{"metadata": {"name": "node-#", "creationTimestamp": "2020-01-01T00:00:00Z"}, "spec": {"unschedulable": true}}`
	)
	running := func(image string) string {
		return `{` + meta + `, "spec": {"replicas": 1, "template": {"spec": {"containers": [{"image": "` + image + `"}]}}}}`
	}
	inside := func(count func(*aks.Inside) int) func(*kube.Client) int {
		return func(c *kube.Client) int { return count(c.Inside(b.Context())) }
	}
	for _, tc := range []struct {
		name string
		// objects has the pattern for each list, and read returns how many of them it has found.
		objects map[string]string
		read    func(*kube.Client) int
	}{
		{"nodes", map[string]string{"nodes": node}, inside(func(i *aks.Inside) int { return len(i.Nodes) })},
		{"budgets", map[string]string{"poddisruptionbudgets": budget}, inside(func(i *aks.Inside) int { return len(i.TightBudgets) })},
		{"ConfigMaps", map[string]string{"configmaps": `{"metadata": {"name": "ip-masq-agent-#"}}`}, inside(func(i *aks.Inside) int { return len(i.MasqConfigs) })},
		{"Services", map[string]string{"services": `{` + meta + `, "spec": {"type": "NodePort"}}`}, inside(func(i *aks.Inside) int { return len(i.ExposedServices) })},
		{"Deployments", map[string]string{"deployments": running("alb-controller:1.8.0")}, inside(func(i *aks.Inside) int { return len(i.Controllers) })},
		{"DaemonSets", map[string]string{"daemonsets": running("ztunnel:1.24.0")}, inside(func(i *aks.Inside) int { return len(i.Agents) })},
		{"pods", map[string]string{"pods": pod}, inside(func(i *aks.Inside) int { return len(i.Mirrors) })},
		{"policies", map[string]string{"networkpolicies": policy}, inside(func(i *aks.Inside) int { return len(i.Policies) })},
		{"inventory", map[string]string{"networkpolicies": policy, "pods": pod}, inside(func(i *aks.Inside) int { return len(i.Inventory.Workloads) })},
		{"draining nodes", map[string]string{"nodes": node}, func(c *kube.Client) int {
			rollout, _ := c.Rollout(b.Context(), time.Now())
			return len(rollout.Draining)
		}},
	} {
		testenv.Growth(b, tc.name, 1000, func(b *testing.B, n int) func() {
			b.Helper()
			lists := testenv.Lists{}
			for plural, pattern := range tc.objects {
				lists[plural] = testenv.Numbered(n, pattern)
			}
			client := clientsOf(b, lists)
			return func() {
				if got := tc.read(client()); got != n {
					b.Fatalf("it finds %d, want %d", got, n)
				}
			}
		})
	}
	testenv.Growth(b, "budgets and pods in a stuck drain", 1000, func(b *testing.B, n int) func() {
		b.Helper()
		client := clientsOf(b, testenv.Lists{"poddisruptionbudgets": testenv.Numbered(n, budget), "pods": testenv.Numbered(n, pod)})
		return func() {
			if got, err := client().Holdouts(b.Context(), []string{"node-1", "node-2"}); len(got) != 2 {
				b.Fatal(got, err)
			}
		}
	})
}

// clientsOf returns a function that makes a new client each time, so that no rate limit carries over.
func clientsOf(b *testing.B, lists testenv.Lists) func() *kube.Client {
	b.Helper()
	config := kube.Config{Kubeconfig: lists.Serve(b), Getenv: env(nil)}
	return func() *kube.Client {
		client, err := kube.Connect(config)
		if err != nil {
			b.Fatal(err)
		}
		return client
	}
}
