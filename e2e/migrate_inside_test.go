package e2e

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/twin"
)

const workloads = `
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
apiVersion: v1
kind: Node
metadata: {name: node0, labels: {kubernetes.azure.com/agentpool: agentpool, kubernetes.azure.com/cluster: MC_sandbox_group_sandbox_westus2}}
spec: {unschedulable: true}
status: {conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: db-0, namespace: shop, labels: {app: db}}
spec: {nodeName: node0, containers: [{name: db, image: db}]}
status: {phase: Running, podIP: 10.244.0.7}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: db, namespace: shop}
spec: {maxUnavailable: 0, selector: {matchLabels: {app: db}}}
status: {expectedPods: 1, disruptionsAllowed: 0, currentHealthy: 1, desiredHealthy: 1}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: covers-nothing, namespace: shop}
spec: {maxUnavailable: 0, selector: {matchLabels: {app: gone}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: azure-ip-masq-agent-config, namespace: kube-system}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: azure-ip-masq-agent-config, namespace: shop}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: egress, namespace: shop}
spec: {podSelector: {}, egress: [{to: [{ipBlock: {cidr: 0.0.0.0/0}}], ports: [{port: dns}, {port: 1, endPort: 9}]}]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: ready, namespace: shop}
spec: {podSelector: {}, ingress: [{from: [{ipBlock: {cidr: 0.0.0.0/0}}, {namespaceSelector: {}}], ports: [{port: 80}]}]}
---
{apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}, spec: {type: NodePort, ports: [{port: 80}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: local, namespace: shop}, spec: {type: NodePort, externalTrafficPolicy: Local, ports: [{port: 80}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: autoscaler, namespace: shop}
spec:
  selector: {matchLabels: {a: b}}
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: "registry.invalid/cluster-autoscaler:v1.34.1"}, {name: b, image: "nginx/kubernetes-ingress:1.0"}]}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: globalnetworkpolicies.crd.projectcalico.org}
spec:
  group: crd.projectcalico.org
  scope: Cluster
  names: {kind: GlobalNetworkPolicy, plural: globalnetworkpolicies}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`

func TestInsideARealAPIServer(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	server := w.startAPIServer(new(envtest.Environment))
	server.create(workloads)
	w.eventually("Calico's type is served", func() bool {
		_, err := server.Apply(t.Context(), kube.New(kube.Type{APIVersion: "crd.projectcalico.org/v1", Kind: "GlobalNetworkPolicy"}.In("", "deny-all")))
		return err == nil
	})
	c := testenv.Edit(calicoSandbox(t), testenv.Edits{"fqdn": `"127.0.0.1"`})
	azure := w.serve(c)

	t.Run("facts", func(t *testing.T) {
		w := w.forTest(t)
		w.run(0, binary, "snapshot", "sandbox", "--inside", "--file", "saved.json")
		want := &aks.Inside{
			Nodes:        []aks.Node{{Name: "node0", Pool: "agentpool", Ready: true}},
			TightBudgets: []string{"shop/db"}, MasqConfigs: []string{"azure-ip-masq-agent-config"},
			Policies: []aks.Policy{
				{Name: "shop/egress", IPBlocks: []string{"0.0.0.0/0"}, NamedPort: true, EndPort: true, Ingress: true, Egress: true},
				{Name: "shop/ready", Ingress: true},
			},
			CalicoPolicies: []string{"deny-all"}, ExposedServices: []string{"shop/web"},
			Controllers: []aks.Controller{{Kind: aks.Autoscaler, Name: "shop/autoscaler", Version: "v1.34.1"}},
			Remnants:    []string{"crd.projectcalico.org"},
		}
		saved := testenv.Cluster(t, w.dir+"/saved.json").Inside
		saved.Inventory = nil // The test of policy judges it by what it gives.
		if diff := cmp.Diff(want, saved); diff != "" {
			t.Error(diff)
		}
		var got migrated
		w.akshift(1, &got, "migrate", "sandbox", "--to", "cilium")
		for _, code := range []finding.Code{finding.BudgetBlocksDrain, finding.MasqConfig, finding.PolicyEnforcement, finding.CalicoOnlyPolicies, finding.CiliumIPBlock} {
			if !hasCode(got.Findings, code) {
				t.Errorf("%s is not among %v", code, got.Findings)
			}
		}
	})

	t.Run("another cluster's context is not used", func(t *testing.T) {
		w := w.forTest(t)
		other := w.save(testenv.Edit(calicoSandbox(t), testenv.Edits{"nodeResourceGroup": `"MC_other"`}))
		for _, flags := range [][]string{{"--kubeconfig", server.kubeconfig}, {"--context", server.Context}} {
			var got migrated
			if w.akshift(3, &got, slices.Concat([]string{"migrate", other, "--to", "cilium"}, flags)...); hasCode(got.Findings, finding.BudgetBlocksDrain) {
				t.Errorf("with %s it looked inside: %v", flags, got.Findings)
			}
		}
	})

	t.Run("a stuck drain, Ctrl-C, and the end", func(t *testing.T) {
		w := w.forTest(t)
		args := []string{
			"migrate", "sandbox", "--to", "cilium", "--pod-cidr", "100.64.0.0/16", "--apply", "--yes", "--allow-unchecked", "--poll-interval", "20ms",
			"--accept", "pdb-blocks-drain,ip-masq-config,policy-enforcement",
		}
		azure.Behave(twin.Behaviour{Reads: 40})
		const stuck = "the drain of node0 is stuck: the PodDisruptionBudget shop/db blocks the eviction of the pod shop/db-0"
		if code := w.signalAt(stuck, os.Interrupt, args...); code != 3 {
			t.Errorf("Ctrl-C gives the exit code %d", code)
		}
		azure.Behave(twin.Behaviour{Reads: 1})
		var got migrated
		w.akshift(1, &got, args...)
		if len(azure.Writes()) != 2 || !hasCode(got.Findings, finding.PodsOutsideOverlay) {
			t.Errorf("it ends with %+v after the writes %v; want a pod outside the new range", got, azure.Writes())
		}
		// The migration does not go on until the cluster is well, or someone says that it is.
		w.run(1, binary, args...)
		w.run(0, binary, append(args, "--accept", "pods-outside-overlay,engine-not-running")...)
		if w.run(0, binary, args...); len(azure.Writes()) != 3 {
			t.Errorf("Azure got the writes %v", azure.Writes())
		}
	})
}

// signalAt runs akshift, signals it once it has printed some text, and returns its exit code.
func (w *workspace) signalAt(text string, signal os.Signal, args ...string) int {
	w.Helper()
	cmd := exec.CommandContext(w.Context(), binary, args...)
	cmd.Dir, cmd.Env = w.dir, w.env
	stderr, err := cmd.StderrPipe()
	w.check(err)
	w.check(cmd.Start())
	var printed strings.Builder
	signalled := false
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if fmt.Fprintln(&printed, lines.Text()); !signalled && strings.Contains(lines.Text(), text) {
			signalled = cmd.Process.Signal(signal) == nil
		}
	}
	if err := cmd.Wait(); !signalled {
		w.Fatalf("akshift ended (%v) and never said %q:\n%s", err, text, &printed)
	}
	return cmd.ProcessState.ExitCode()
}
