package e2e

import (
	"encoding/json"
	"net/netip"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/twin"
	"github.com/akshift/akshift/internal/xslices"
)

// liveCluster is a cluster on kubenet and Calico whose updates in the twin drain and replace its
// two nodes. It runs a shop, in which the Deployment legacy has never been ready.
type liveCluster struct {
	*workspace
	pool  *nodePool
	azure *twin.Server
}

func startLiveCluster(t *testing.T) *liveCluster {
	t.Helper()
	w := newWorkspace(t)
	cluster := testenv.Edit(calicoSandbox(t), testenv.Edits{"fqdn": `"127.0.0.1"`})
	cluster.Quotas = []aks.Quota{{Name: "cores", Limit: 100}, {Name: "standardDSv2Family", Limit: 100}}
	vnet := cluster.NodeGroupID().Child("providers", string(aks.KindVNet), "aks-vnet")
	cluster.Related = append(cluster.Related, testenv.Edits{
		"addressSpace.addressPrefixes": `["10.224.0.0/12"]`,
		"subnets":                      `[{"id": "` + string(vnet) + `/subnets/aks-subnet", "name": "aks-subnet", "properties": {"addressPrefix": "10.224.0.0/16"}}]`,
	}.On(aks.Resource{}).WithID(vnet))
	c := &liveCluster{
		workspace: w,
		pool:      &nodePool{Client: w.startControlPlane(), drainTimeout: time.Minute, ciliumImage: "cilium"},
		azure:     w.serve(cluster),
	}
	c.check(c.pool.provision(t.Context(), cluster))
	c.azure.Behave(twin.Behaviour{Work: func(before, after aks.Resource) error {
		return c.pool.update(t.Context(), &aks.Cluster{Resource: before}, &aks.Cluster{Resource: after})
	}})
	c.deploy(
		namespace("shop"),
		deployment("shop", "web", "web", 3), service("shop", "web"), budget("shop", "web", 1),
		statefulSet("shop", "db", "db", 2),
		daemonSet("shop", "logs", "logs"),
		deployment("shop", "legacy", brokenImage, 1),
	)
	return c
}

// deploy creates objects, and waits until their status says that they run.
func (c *liveCluster) deploy(objects ...client.Object) {
	c.Helper()
	for _, o := range objects {
		c.check(c.pool.Create(c.Context(), o))
	}
	for _, o := range objects {
		c.eventually(o.GetName()+" runs", func() bool {
			c.check(c.pool.Get(c.Context(), client.ObjectKeyFromObject(o), o))
			return settled(o)
		})
	}
}

func settled(o client.Object) bool {
	switch o := o.(type) {
	case *appsv1.Deployment:
		return o.Status.AvailableReplicas == *o.Spec.Replicas || o.Spec.Template.Spec.Containers[0].Image == brokenImage
	case *appsv1.StatefulSet:
		return o.Status.AvailableReplicas == *o.Spec.Replicas
	case *appsv1.DaemonSet:
		return o.Status.NumberAvailable > 0 && o.Status.NumberUnavailable == 0
	case *policyv1.PodDisruptionBudget:
		return o.Status.ExpectedPods > 0 && o.Status.CurrentHealthy == o.Status.ExpectedPods
	}
	return true
}

func (c *liveCluster) nodes() []corev1.Node {
	c.Helper()
	var nodes corev1.NodeList
	c.check(c.pool.List(c.Context(), &nodes))
	return nodes.Items
}

var liveMigration = []string{"migrate", "sandbox", "--to", "cilium", "--pod-cidr", "100.64.0.0/16", "--apply", "--yes", "--poll-interval", "250ms"}

// migrateUntil repeats the move to Cilium, with a short timeout, until a blocker with some code stops
// it. On a busy machine a run may end earlier, in a step or while pods return.
func (c *liveCluster) migrateUntil(code finding.Code, subject string, writes int) (got migrated) {
	c.Helper()
	args := append(slices.Clone(liveMigration), "--timeout", "10s", "-o", "json")
	c.eventually(subject+" alone stops the run", func() bool {
		cmd := exec.CommandContext(c.Context(), binary, args...)
		cmd.Dir, cmd.Env, got = c.dir, c.env, migrated{}
		out, _ := cmd.Output()
		c.check(json.Unmarshal(out, &got))
		blockers := xslices.Filter(got.Findings, func(f finding.Finding) bool { return f.Severity == finding.Blocker })
		if len(c.azure.Writes()) > writes {
			c.Fatalf("Azure got the writes %v, want %d", c.azure.Writes(), writes)
		}
		return cmd.ProcessState.ExitCode() == 1 && len(blockers) == 1 && blockers[0].Code == code && blockers[0].Subject == subject
	})
	return got
}

// migrate runs the move to Cilium. The exit code, and the count of all writes so far, must be as wanted.
func (c *liveCluster) migrate(code, writes int, flags ...string) (got migrated) {
	c.Helper()
	if c.akshift(code, &got, slices.Concat(liveMigration, flags)...); len(c.azure.Writes()) != writes {
		c.Fatalf("Azure got the writes %v, want %d\n%s\n%v", c.azure.Writes(), writes, c.stderr, got.Findings)
	}
	return got
}

// wantSubjects requires that the findings with a code are about exactly these subjects.
func (c *liveCluster) wantSubjects(got migrated, code finding.Code, want ...string) {
	c.Helper()
	found := xslices.Filter(got.Findings, func(f finding.Finding) bool { return f.Code == code })
	if subjects := xslices.Map(found, func(f finding.Finding) string { return f.Subject }); !slices.Equal(subjects, want) {
		c.Errorf("%s is about %q, want %q, among %v", code, subjects, want, got.Findings)
	}
}

// wantMessage requires a finding with a code, whose message holds some text.
func (c *liveCluster) wantMessage(got migrated, code finding.Code, text string) {
	c.Helper()
	if !slices.ContainsFunc(got.Findings, func(f finding.Finding) bool { return f.Code == code && strings.Contains(f.Message, text) }) {
		c.Errorf("no %s says %q, among %v", code, text, got.Findings)
	}
}

func TestDrainsOfAHealthyCluster(t *testing.T) {
	t.Parallel()
	c := startLiveCluster(t)
	got := c.migrate(0, 3)
	c.wantMessage(got, finding.WorkloadAlreadyUnhealthy, "Deployment/shop/legacy")

	// Each of three steps replaced both nodes.
	names := xslices.Map(c.nodes(), func(n corev1.Node) string { return n.Name })
	if diff := cmp.Diff([]string{"aks-agentpool-vmss000006", "aks-agentpool-vmss000007"}, names); diff != "" {
		t.Error(diff)
	}
	var pods corev1.PodList
	c.check(c.pool.List(t.Context(), &pods))
	running := map[string]int{}
	for _, pod := range pods.Items {
		if address, _ := netip.ParseAddr(pod.Status.PodIP); netip.MustParsePrefix("100.64.0.0/16").Contains(address) {
			running[pod.Labels["k8s-app"]]++
		}
	}
	delete(running, "legacy") // Nothing waits for it.
	if diff := cmp.Diff(map[string]int{"web": 3, "db": 2, "logs": 2, "cilium": 2}, running); diff != "" {
		t.Errorf("the pods in the overlay when akshift ends: %s", diff)
	}
}

func TestDrainThatABudgetBlocks(t *testing.T) {
	t.Parallel()
	c := startLiveCluster(t)
	c.deploy(statefulSet("shop", "queue", "queue", 1), budget("shop", "queue", 0))
	c.pool.drainTimeout = 15 * time.Second
	c.wantSubjects(c.migrate(1, 0), finding.BudgetBlocksDrain, "shop/queue")
	time.Sleep(time.Second) // A node from the second in which a step starts counts as reimaged.

	got := c.migrate(1, 1, "--accept", "pdb-blocks-drain")
	stuck := regexp.MustCompile(`the drain of aks-agentpool-vmss00000[01] is stuck: the PodDisruptionBudget shop/queue blocks the eviction of the pod shop/queue-0`)
	if !stuck.MatchString(c.stderr) {
		t.Errorf("the budget and its pod are not named in:\n%s", c.stderr)
	}
	c.wantMessage(got, finding.StepFailed, "evicting shop/queue-0")
}

func TestDrainThatLeavesAWorkloadDown(t *testing.T) {
	t.Parallel()
	c := startLiveCluster(t)
	// A label that someone put on the nodes by hand goes with them.
	for _, node := range c.nodes() {
		c.check(c.pool.Patch(t.Context(), &node, mergePatch(`{"metadata": {"labels": {"disk": "fast"}}}`)))
	}
	cache := deployment("shop", "cache", "cache", 2)
	cache.Spec.Template.Spec.NodeSelector = map[string]string{"disk": "fast"}
	c.deploy(cache)

	c.migrateUntil(finding.WorkloadUnhealthy, "Deployment/shop/cache", 1)
	// It was healthy before the first run, so the second must not take it for one that was always ill.
	c.wantSubjects(c.migrate(1, 1, "--timeout", "5s"), finding.WorkloadUnhealthy, "Deployment/shop/cache")

	c.check(c.pool.Patch(t.Context(), cache, mergePatch(`{"spec": {"template": {"spec": {"nodeSelector": null}}}}`)))
	c.migrate(0, 3)
}

func TestDrainsThatEndWithoutAnEngine(t *testing.T) {
	t.Parallel()
	c := startLiveCluster(t)
	c.pool.ciliumImage = brokenImage
	c.wantMessage(c.migrateUntil(finding.EngineNotRunning, "Cilium", 3), finding.EngineNotRunning, "aks-agentpool-vmss000007")
}
