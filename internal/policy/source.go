package policy

import (
	"cmp"
	"context"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/gitops"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// The objects come from the cluster, or from manifests.

// settle decides which engines to compare, given what is known of the cluster's inside.
func (r *Result) settle(o Options, inside aks.Inside) Migration {
	m := o.Migration
	if signs, own := OwnCalico(inside, m.From.Engine); own && o.Engine == "" && m.From.Engine != aks.Cilium {
		m.From.Engine = aks.Calico
		switch m.To.Engine {
		case aks.NoEngine: // AKS leaves that Calico alone.
			m.To.Engine = aks.Calico
		case aks.Cilium:
			r.Note(finding.New(finding.CalicoSelfManaged, m.Cluster.Name(), "%s akshift assumes that Calico enforces the policies today.", signs).
				Fix("Uninstall Calico before the move to Cilium. If Calico is not running, pass --from none."))
		}
	}
	m.From.Engine = cmp.Or(o.Engine, m.From.Engine)
	r.From, r.To = m.From, m.To
	return m
}

const takeSnapshot = "Read the cluster from Azure, pass --context, use a file made by `akshift snapshot --inside`, or give manifests as a PATH."

// readCluster returns nil if the cluster has no policy, or they are not known.
func (r *Result) readCluster(ctx context.Context, o Options, deps Deps) (*inventory, error) {
	c := o.Cluster
	deps.Inspect(ctx, c)
	inside := *cmp.Or(c.Inside, new(aks.Inside))
	m := r.settle(o, inside)
	notCompared := func(format string, args ...any) finding.Finding {
		return finding.New(finding.NotChecked, c.Name(), "The flows were not compared: "+format, args...).Fix(takeSnapshot)
	}
	switch failure := cmp.Or(inside.Unread[aks.TopicInventory], inside.Unread[aks.TopicPolicies], inside.Unread[aks.TopicCalico]); {
	case inside.Inventory != nil:
		for _, reason := range inside.Inventory.Unread {
			r.Note(finding.New(finding.NotChecked, c.Name(), "The flows were compared without some objects. Reading from Kubernetes failed: %s.", reason).
				Fix("Use a --context that is allowed to list these objects in all namespaces."))
		}
		return readStored(m.topology(), inside.Inventory), ctx.Err()
	case c.Inside == nil:
		r.Note(notCompared("the cluster's Kubernetes objects were not read."))
	case failure != "":
		r.Note(notCompared("reading from Kubernetes failed: %s.", failure).
			Fix("Run akshift where the API server can be reached, with a --context that is allowed to list policies in all namespaces. Or give manifests as a PATH."))
	case len(inside.Policies)+len(inside.CalicoPolicies) > 0:
		r.Read.Policies = len(inside.Policies) + len(inside.CalicoPolicies)
		r.Note(notCompared("%s.", OnlySummaries))
	}
	r.Note(m.FromSummaries(inside)...)
	if m.From.Engine == aks.Calico && m.To.Engine != aks.Calico && len(inside.CalicoPolicies) > 0 {
		r.Note(CalicoOnly(c, inside.CalicoPolicies))
	}
	return nil, ctx.Err()
}

// mention matches the kinds without which flows cannot be judged.
var mention = lazyregexp.New(`\bkind["']?\s*:\s*["']?(\w*Network(Policy|Set)|Service)\b`)

func (r *Result) readFiles(ctx context.Context, o Options, deps Deps) (*inventory, error) {
	repository, err := gitops.Load(o.Paths, gitops.Options{
		Relevant: mention.Match, Command: "policy", Sought: "network policy", Stdin: deps.Stdin, Warner: deps.Progress,
	})
	if err != nil {
		return nil, err
	}
	r.Note(xslices.FlatMap(repository.Files, func(f gitops.File) finding.List { return f.Findings })...)
	for _, f := range repository.Files {
		if f.SetAside != "" {
			r.SetAside = append(r.SetAside, SetAside{f.Path, f.SetAside})
		}
	}
	objects := deployed(ctx, repository, o.Namespace)
	workloads := kube.Workloads(xslices.Map(objects, func(o manifest.Object) kube.Object { return o.Object }))
	for i := range workloads {
		workloads[i].Addresses = nil // They were true only when the file was made.
	}
	inside := *cmp.Or(o.Cluster.Inside, new(aks.Inside))
	for _, object := range objects {
		if policyKinds[kindOf(object.Object)].dialect == aks.Calico {
			inside.CalicoPolicies = []string{object.Name()}
		}
	}
	inv := read(r.settle(o, inside).topology(), objects, workloads)
	if inside.Inventory != nil {
		inv.elsewhere = notAmong(inside.Inventory.Workloads, workloads)
	}
	inv.checkUnnamed(o.Cluster.Name(), objects)
	if inv.declared == 0 {
		r.Note(finding.New(finding.NotChecked, o.Cluster.Name(), "The flows were not compared: no network policy was found in %s.", ui.Some(o.Paths, 3, " and %d more")).
			Fix("Check the paths. To compare the cluster's own policies, omit PATH."))
	}
	return inv, nil
}

// deployed returns the objects of a repository, but for those of Flux or Argo CD whose folder was read.
func deployed(ctx context.Context, repository *gitops.Repository, namespace string) []manifest.Object {
	objects, coverage := xslices.FlatMap(repository.Deployments, func(d gitops.Deployment) []manifest.Object { return d.Objects }), repository.Coverage()
	objects = slices.DeleteFunc(objects, func(o manifest.Object) bool { return coverage.Covers(ctx, o) && !installsChart(o) })
	for i, o := range objects {
		if kind, isPolicy := policyKinds[kindOf(o.Object)]; namespace != "" && o.Namespace() == "" && o.Kind() != "" && (kind.namespaced || !isPolicy) {
			objects[i].Object = o.In(namespace)
		}
	}
	return objects
}

func notAmong(stored, given []aks.Workload) []aks.Workload {
	isGiven := map[workloadName]bool{}
	for _, w := range given {
		isGiven[nameOfWorkload(w)] = true
	}
	return xslices.Filter(stored, func(w aks.Workload) bool { return !isGiven[nameOfWorkload(w)] && !w.HostNetwork })
}

type workloadName struct{ kind, namespace, name string }

func nameOfWorkload(w aks.Workload) workloadName { return workloadName{w.Kind, w.Namespace, w.Name} }
