package e2e

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/testenv"
)

// byCommit is clusters that reach a namespace only through the folder hub, which Flux applies.
// Each has a pool system of 3 nodes, and the autoscaled pools apps and batch.
type byCommit struct {
	*scene
	clusters []*aks.Cluster
}

func (s *apiServer) byCommit(t *testing.T, namespace string, names ...string) *byCommit {
	t.Helper()
	w, model := newWorkspace(t), testenv.Example(t, "payments-prod")
	b := new(byCommit)
	for _, short := range names {
		group, name, _ := strings.Cut(short, "/")
		b.clusters = append(b.clusters, &aks.Cluster{Resource: model.WithID(aks.ClusterID(model.ID().Subscription(), namespace+"-"+group, name))})
	}
	b.scene = &scene{apiServer: s.in(w), workspace: w, azure: w.serve(b.clusters...), cluster: b.clusters[0], namespace: namespace}
	b.grant(namespace, model)
	return b
}

// commit applies the folder as Flux would, lets the controllers work, and returns what kustomize has built.
func (b *byCommit) commit() string {
	b.Helper()
	built := b.run(0, "kustomize", "build", "hub")
	for _, o := range b.objects(built) {
		b.check((&flux{server: b.apiServer}).apply(b.TB.Context(), o))
	}
	for range 2 { // CAPZ takes a count back once the pool has a status.
		b.applyEmbedded()
		for _, o := range b.operated(b.TB.Context(), b.namespace) {
			if aso.Unready(o) != "" {
				b.check(b.setStatus(o.Ref(), condition("True", "Succeeded", "", o)))
			}
		}
	}
	return built
}

// applyEmbedded stands for CAPZ. It gives a pool the replicas of its MachinePool, or one node, unless the pool is autoscaled
// and has a status. No such default may reach an object that is not on skip.
func (b *byCommit) applyEmbedded() {
	b.Helper()
	for _, typ := range []kube.Type{capz.Infrastructure, capz.ControlPlane, capz.Pool} {
		owners, err := b.List(b.TB.Context(), typ, b.namespace)
		b.check(err)
		for _, owner := range owners {
			for _, item := range owner.Get("spec.resources").Items() {
				o := kube.Object{Value: item}.In(b.namespace)
				if typ == capz.Pool && (!o.Get("spec.enableAutoScaling").True() || !b.get(o.Ref()).Has("status")) {
					replicas := b.get(capz.MachinePool.In(b.namespace, owner.Name())).Get("spec.replicas")
					if !replicas.Exists() && o.Annotation(aso.PolicyAnnotation) != "skip" {
						b.Errorf("%s is scaled to one node", o.Ref())
					}
					o = o.Set("spec.count", jsondoc.Int(max(replicas.Int(), 1)))
				}
				b.check(b.sendAs(b.TB.Context(), "capz-manager", types.ApplyPatchType, o.Ref(), ownedBy(o, owner).Value))
			}
		}
	}
}

func (b *byCommit) namespacePolicy() string {
	b.Helper()
	return b.get(kube.Namespace.In("", b.namespace)).Annotation(aso.PolicyAnnotation)
}

// adoptAll runs a stage for the fleet, and returns the report.
func (b *byCommit) adoptAll(exit int, flags string) string {
	b.Helper()
	return b.run(exit, binary, strings.Fields("adopt --all --context envtest --dir hub --namespace "+b.namespace+" "+flags)...)
}

// otherLines returns those of a build that are not about a policy.
func otherLines(built string) []string {
	return slices.DeleteFunc(strings.Split(built, "\n"), func(line string) bool {
		return strings.Contains(line, "reconcile-policy: ") || strings.TrimSpace(line) == "annotations:"
	})
}

func fleetByCommit(b *byCommit, route, lifted string) {
	b.adoptAll(0, "--to "+route)
	first := filepath.Join("hub", b.cluster.ID().Slug())
	b.edit(first+"/cluster.yaml", "\n  namespace: "+b.namespace+"\n", "\n  namespace: "+b.namespace+" # ours\n")
	b.write(first+"/nodes/all.yaml", strings.ReplaceAll(b.read(first+"/pools.yaml"), "\n", "\r\n"))
	b.run(0, "rm", first+"/pools.yaml")
	b.edit(first+"/kustomization.yaml", "pools.yaml", "nodes/all.yaml")
	b.write("hub/kustomization.yaml", b.read("hub/kustomization.yaml")+"labels:\n  - pairs: {team: platform}\n")
	if route == "capz" && !strings.Contains(b.adoptAll(3, "--to capz --manage"), "first-stage-pending") {
		b.Error("the second stage did not wait for the first")
	}
	observed := b.commit()
	b.wantPolicies(map[string]int{"skip": 2 + 12}) // Two groups, and three clusters with three pools each.

	// One cluster has changed in Azure since.
	b.azure.Put(testenv.Edits{"/tags.owner": `"web"`}.On(b.clusters[1].Resource))
	if report := b.adoptAll(1, "--to "+route+" --manage"); strings.Count(report, "not written") != 1 {
		b.Fatalf("want one cluster blocked:\n%s", report)
	}
	b.commit()
	b.wantPolicies(map[string]int{"skip": 2 + 4, lifted: 8})
	b.run(0, binary, "sync", string(b.clusters[1].ID()), "--manifests", "hub", "--write")
	if report := b.adoptAll(3, "--to "+route+" --manage"); !strings.Contains(report, "live-object-differs") {
		b.Errorf("the second stage did not wait for the sync to be applied:\n%s", report)
	}
	b.commit()
	if report := b.adoptAll(0, "--to "+route+" --manage"); !strings.Contains(report, "stay unchanged") {
		b.Errorf("the live objects were not verified:\n%s", report)
	}
	managed := b.commit()
	b.wantPolicies(map[string]int{"skip": 2, lifted: 12})

	synced := slices.DeleteFunc(otherLines(managed), func(line string) bool { return strings.HasSuffix(line, "owner: web") })
	if !slices.Equal(otherLines(observed), synced) || !strings.Contains(b.read(first+"/cluster.yaml"), "# ours") {
		b.Errorf("the second stage has changed more than policies:\n%s", managed)
	}
	counts := map[string]int{}
	for _, o := range b.operated(b.TB.Context(), b.namespace) {
		if aso.KindOf(o) == aso.Pool {
			counts[aso.AzureName(o)+" "+o.Get("spec.count").Text()]++
		}
	}
	if want := map[string]int{"system 3": 3, "apps ": 3, "batch ": 3}; !maps.Equal(counts, want) {
		b.Errorf("the operator would send the counts %v, want %v", counts, want)
	}
	if got, want := b.namespacePolicy(), map[string]string{"capz": "detach-on-delete"}[route]; got != want {
		b.Errorf("the namespace is on %q, want %q", got, want)
	}
	b.run(0, binary, "verify", "--manifests", "hub", "--fail-on", "in-place")
	b.run(0, binary, "verify", string(b.cluster.ID()), first, "--fail-on", "in-place")
	b.wantNoWrite()
}

const otherTeam = `{apiVersion: resources.azure.com/v1api20200601, kind: ResourceGroup, metadata: {name: %[1]s-rg, namespace: %[1]s}, spec: {location: x}}
---
{apiVersion: containerservice.azure.com/v1api20250801, kind: ManagedCluster, metadata: {name: theirs, namespace: %[1]s},
 spec: {location: x, owner: {name: %[1]s-rg}}}`

const webhookThatIsDown = `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: down}, webhooks: [{
  name: down.example.com, clientConfig: {url: "https://127.0.0.1:1/"}, sideEffects: None, admissionReviewVersions: [v1],
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: judged}},
  rules: [{apiGroups: [containerservice.azure.com], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]}]}`

func TestHandoverByCommits(t *testing.T) {
	w := newWorkspace(t)
	server := w.startManagement(w.currentASO())
	for route, lifted := range map[string]string{"aso": "detach-on-delete", "capz": ""} {
		t.Run("a fleet to "+route, func(t *testing.T) {
			fleetByCommit(server.byCommit(t, "to-"+route, "web/prod", "web/test", "data/prod"), route, lifted)
		})
	}

	t.Run("a namespace and a group that others have", func(t *testing.T) {
		b := server.byCommit(t, "common", "rg/ours")
		b.create(fmt.Sprintf(otherTeam, b.namespace))
		_, err := b.Patch(t.Context(), kube.Namespace.In("", b.namespace), kube.Annotating(aso.PolicyAnnotation, "skip"))
		b.check(err)
		b.adopt(1, "--to capz --context envtest --dir refused", finding.GroupDeleted)
		b.adopt(0, "--to aso --context envtest --dir hub", finding.SharedObjectLeftOut)
		if built := b.run(0, "kustomize", "build", "hub"); strings.Contains(built, "kind: ResourceGroup") {
			t.Errorf("the group of the others is in the files:\n%s", built)
		}

		// A fleet's clusters take no group over, and so get as far as the namespace.
		b.run(0, "rm", "-r", "hub")
		b.adoptAll(0, "--to capz")
		b.commit()
		if report := b.adoptAll(1, "--to capz --manage"); !strings.Contains(report, "ManagedCluster theirs") || b.namespacePolicy() != "skip" {
			t.Errorf("the namespace is on %q after:\n%s", b.namespacePolicy(), report)
		}

		// Files that were written with no management cluster at hand start no write either, and are found out later.
		b.run(0, "rm", "-r", "hub")
		b.run(0, binary, "adopt", "--all", "--to", "capz", "--dir", "hub", "--namespace", b.namespace)
		b.commit()
		if report := b.adoptAll(1, "--to capz"); !strings.Contains(report, "namespace-policy") || b.namespacePolicy() != "skip" {
			t.Errorf("the namespace is on %q after:\n%s", b.namespacePolicy(), report)
		}
	})

	t.Run("the dry run", func(t *testing.T) {
		b := server.byCommit(t, "judged", "rg/ours")
		b.adopt(0, "--to aso --context envtest --dir hub")
		b.edit("hub/cluster.yaml", "\nmetadata:\n", "\nmetadata:\n  lables: {team: web}\n")
		b.adopt(1, "--to aso --context envtest --dir hub --manage", finding.ManifestRefused)

		b.create(webhookThatIsDown)
		b.eventually("the webhook is called", func() bool {
			return b.DryRun(t.Context(), b.objects(fmt.Sprintf(otherTeam, b.namespace))[1]) != nil
		})
		b.adopt(3, "--to aso --context envtest", finding.NotChecked)
		b.adopt(0, "--to aso --context envtest --allow-unchecked")

		b.create(fmt.Sprintf(`{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s}}
---
{apiVersion: v1, kind: Secret, metadata: {name: aso-controller-settings, namespace: %[1]s}, stringData: {AZURE_SUBSCRIPTION_ID: %[2]s}}`,
			aso.Namespace, b.cluster.ID().Subscription()))
		b.namespace = "absent"
		if found := b.adopt(3, "--to aso --context envtest", finding.NotChecked).Findings; !strings.Contains(found[0].Remedy, "create namespace absent") {
			t.Errorf("the findings are %v", found)
		}
		b.adopt(0, "--to capz --context envtest") // Its files make the namespace.
	})
}
