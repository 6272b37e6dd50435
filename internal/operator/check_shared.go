package operator

import (
	"context"
	"slices"
	"sync"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/surroundings"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// This file holds the checks of what others may use too: the Namespace and the ResourceGroup.

// checkGroup sees that CAPZ takes over no ResourceGroup object that owns others.
// Kubernetes would delete those with the Cluster, whatever the group's own policy.
func (a *Adoption) checkGroup(ctx context.Context) (finding.List, error) {
	group := a.existing(a.cluster.ID().GroupID())
	taken := a.opts.Route.inPlace || a.opts.Route.embeds && group.Name() == a.objects.Cluster.Get("spec.owner.name").Text()
	if !taken || !group.Exists() {
		return nil, nil
	}
	others, err := a.dependants(ctx, group)
	if len(others) == 0 {
		return nil, err
	}
	return finding.List{finding.New(finding.GroupDeleted, group.Ref().String(), "CAPZ would take ownership of this ResourceGroup, "+
		"so deleting the Cluster object would also delete the objects that it owns: %s.", ui.Some(others, 10, "")).
		Fix("Adopt the cluster into a namespace of its own.")}, nil
}

// dependants names the objects of others that a ResourceGroup owns.
func (a *Adoption) dependants(ctx context.Context, group kube.Object) (names []string, _ error) {
	objects, err := a.everything(ctx, a.namespace)
	idOf := aso.IDs(objects, a.cluster.ID())
	for _, o := range objects {
		if serves(group, o) && !aso.Concerns(o, idOf(o), a.cluster.ID()) && !a.describes(o) {
			names = append(names, nameOf(o))
		}
	}
	return names, err
}

// spareGroup takes the ResourceGroup out of the files if others have it, as [Adoption.Observe] leaves it alone.
func (a *Adoption) spareGroup(ctx context.Context) (finding.List, error) {
	live := a.existing(a.cluster.ID().GroupID())
	if !a.writesFiles() || a.opts.Route.capi || !live.Exists() || !a.describes(live) || a.opts.Folder.has(live) {
		return nil, nil
	}
	others, err := a.dependants(ctx, live)
	switch {
	case len(others) > 0:
		return a.leaveOut(live, "This ResourceGroup object already exists, and owns %s.", ui.Some(others, 10, "")), err
	case live.Annotation(aso.PolicyAnnotation) != string(aso.Skip):
		return a.leaveOut(live, "This ResourceGroup object already exists, and its reconcile policy is not skip."), err
	}
	return nil, err
}

// spareNamespace takes the Namespace out of the files if others are in it or apply it.
func (a *Adoption) spareNamespace(ctx context.Context) (finding.List, error) {
	if !a.writesFiles() || !a.namespaceObject().Exists() {
		return nil, nil
	}
	live, err := a.Get(ctx, kube.Namespace.In("", a.namespace))
	if err != nil || !live.Exists() {
		return nil, err
	}
	others, err := a.strangers(ctx)
	switch committed := a.opts.Folder.has(live); {
	case len(others) > 0 && a.opts.Manage: // That is a blocker already.
	case len(others) > 0 && committed:
		f := finding.New(finding.NamespacePolicy, live.Ref().String(), "%s sets this Namespace's reconcile policy, but the namespace also contains %s.", a.opts.Folder.dir, ui.Some(others, 10, ""))
		return finding.List{f.Fix("Choose another --namespace. Or remove the Namespace from the folder; if it has been applied, " +
			"first make sure that it will not be pruned.")}, err
	case len(others) > 0:
		return a.leaveOut(live, "This namespace also contains %s. Stage two will need a namespace without other objects.", ui.Some(others, 10, "")), err
	case live.AppliedBy() != "" && !committed:
		return a.leaveOut(live, "This Namespace is applied by %s. Stage two will need the reconcile policy %s to be set there.", live.AppliedBy(), aso.Detach), err
	}
	return nil, err
}

func (a *Adoption) writesFiles() bool { return a.opts.GitOps || a.opts.Folder != nil }

// leaveOut takes the counterpart of a live object out of the files, and says why.
func (a *Adoption) leaveOut(live kube.Object, format string, args ...any) finding.List {
	for i, f := range a.Files {
		a.Files[i].Objects = xslices.Filter(f.Objects, func(o kube.Object) bool { return !o.IsA(live.Ref().Type) || o.Name() != live.Name() })
	}
	return finding.List{finding.New(finding.SharedObjectLeftOut, live.Ref().String(), format, args...)}
}

// strangers names the objects of others in the namespace. Those that have to do with the cluster or are in the
// same folder do not count, unless the Namespace's new policy would change theirs.
func (a *Adoption) strangers(ctx context.Context) (others []string, _ error) {
	namespace, err := a.Get(ctx, kube.Namespace.In("", a.namespace))
	if err != nil {
		return nil, err
	}
	unaffected := func(o kube.Object) bool {
		detached := aso.PolicyOf(o, namespace) == aso.Detach
		return o.Annotation(aso.PolicyAnnotation) != "" || detached && (a.opts.Manage || a.opts.Folder.has(o))
	}
	related := func(o kube.Object, id aks.ID) bool {
		return aso.Concerns(o, id, a.cluster.ID()) || id.Equal(a.cluster.ID().GroupID()) ||
			slices.ContainsFunc(a.Surroundings(), func(i surroundings.Item) bool { return aso.StandsFor(o, i) })
	}
	outside, err := a.outsiders(ctx, func(o kube.Object) bool { return a.opts.Folder.has(o) && unaffected(o) })
	applied := a.Objects()
	idOf := sync.OnceValue(func() func(kube.Object) aks.ID { return aso.IDs(outside.among, a.cluster.ID()) })
	for _, o := range outside.objects {
		ours := a.describes(o) || slices.ContainsFunc(applied, func(other kube.Object) bool { return sameObject(o, other) })
		if harmless := ours || unaffected(o) && related(o, idOf()(o)); !harmless {
			others = append(others, nameOf(o))
		}
	}
	for _, m := range outside.clusters {
		own := func(live capz.Resource) bool {
			return live.ID.Equal(a.cluster.ID()) && sameObject(live.By.Object, m.By.Object) && sameObject(live.ASO(), m.ASO())
		}
		if !slices.ContainsFunc(a.live, own) {
			others = append(others, nameOf(m.By.Object))
		}
	}
	return others, err
}

// outsiders is what a namespace holds besides the siblings, which are the same for each cluster of a folder.
type outsiders struct {
	// objects are those of ASO, and among has the siblings too.
	objects, among []kube.Object
	// clusters are the ManagedClusters that objects of CAPZ lead to.
	clusters []capz.Resource
}

func (a *Adoption) outsiders(ctx context.Context, sibling func(kube.Object) bool) (outsiders, error) {
	return recall(a.memo.outsiders, a.namespace, func() (outsiders, error) {
		all, err := a.everything(ctx, a.namespace)
		return outsiders{
			objects: xslices.Filter(all, func(o kube.Object) bool { return !sibling(o) }), among: all,
			clusters: xslices.Filter(a.held, func(m capz.Resource) bool { return m.Namespace() == a.namespace && !sibling(m.ASO()) }),
		}, err
	})
}

// honoursNamespace is the first release of ASO that reads a policy on a Namespace.
const honoursNamespace = "v2.15.0"

// checkNamespace sees that a policy on the Namespace would protect this cluster, and
// reach nothing else.
func (a *Adoption) checkNamespace(ctx context.Context) (found finding.List, _ error) {
	if !a.opts.Manage || !a.opts.Route.GuardsNamespace() {
		return nil, nil
	}
	switch release, err := aso.Release(ctx, a.Client); {
	case err != nil:
		return nil, err
	case release == "":
		found.Add(finding.New(finding.NamespacePolicy, a.Context, "The CRDs do not show which ASO release is installed, "+
			"so ASO may ignore the reconcile policy on the Namespace."))
	case aks.Older(release, honoursNamespace):
		found.Add(finding.New(finding.NamespacePolicy, a.Context, "The management cluster runs ASO %s, which ignores the reconcile policy on a Namespace.", release))
	}
	others, err := a.strangers(ctx)
	if len(others) > 0 {
		found.Add(finding.New(finding.NamespacePolicy, "Namespace "+a.namespace, "This namespace also contains %s.", ui.Some(others, 10, "")))
	}
	return found, err
}

// Guarded says whether the namespace has its policy, for objects that are about to
// leave skip by other hands than akshift's.
func (a *Adoption) Guarded(ctx context.Context) (finding.List, error) {
	namespace, err := a.Get(ctx, kube.Namespace.In("", a.namespace))
	policy := aso.PolicyOf(kube.Object{}, namespace)
	// If the files lift the Namespace's skip too, the objects stay on that until they do.
	lifted := policy == aso.Skip && a.opts.GitOps && a.namespaceObject().Exists()
	if err != nil || !a.opts.Route.GuardsNamespace() || policy == aso.Detach || lifted {
		return nil, err
	}
	return finding.List{finding.New(finding.NamespacePolicy, "Namespace "+a.namespace, "This Namespace does not have the reconcile policy detach-on-delete.").
		Fix("Apply stage one, or annotate the namespace. After that, deleting any object in the namespace leaves its resource in Azure: "+
			"`%s annotate namespace %s %s=%s`",
			a.Kubectl(), a.namespace, aso.PolicyAnnotation, aso.Detach)}, nil
}
