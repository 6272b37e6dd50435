package operator

import (
	"context"
	"fmt"
	"slices"

	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

// checkLive stands for the comparison of [Adoption.Manage], where others lift skip. What applies the files
// may patch them, so it finds the changes that the live objects would make and the files would not.
func (a *Adoption) checkLive(ctx context.Context) (finding.List, error) {
	if !a.opts.GitOps || !a.opts.Manage {
		return nil, nil
	}
	namespace := a.liveNamespace()
	if a.opts.Route.embeds { // CAPZ may not have passed a change on yet.
		found, _, err := a.compareLive(ctx, namespace, manifest.Objects(a.Files))
		if err != nil || len(found) > 0 {
			return found, err
		}
	}
	found, complete, err := a.compareLive(ctx, namespace, a.objects.All())
	a.LiveVerified = complete
	return found, err
}

// liveNamespace returns that of the cluster's live object. What applies the files may put them in another than they name.
func (a *Adoption) liveNamespace() string {
	namespaces := xslices.Map(xslices.Filter(a.live, func(m capz.Resource) bool {
		return m.ID.Equal(a.cluster.ID()) && m.Name() == a.Name()
	}), capz.Resource.Namespace)
	if len(namespaces) == 0 || slices.Contains(namespaces, a.namespace) {
		return a.namespace
	}
	return namespaces[0]
}

// compareLive verifies objects with the specs that they have in a namespace. Complete is set if each is there.
func (a *Adoption) compareLive(ctx context.Context, namespace string, objects []kube.Object) (found finding.List, complete bool, _ error) {
	written := xslices.UniqueBy(a.placed(objects...), manifest.NameOf)
	applied, differs, complete := slices.Clone(written), false, true
	for i, o := range written {
		if !isReferable(o) {
			live, err := a.counterpart(ctx, o.In(namespace))
			if err != nil {
				return nil, false, err
			}
			if live.Exists() {
				applied[i] = o.Set("spec", a.settledSpec(live, o))
			}
			complete, differs = complete && live.Exists(), differs || !applied[i].Equal(o.Value)
		}
	}
	if !differs {
		return nil, complete, nil
	}
	referable := a.placed(a.opts.Folder.referable(a.namespace, slices.Concat(written, applied))...)
	verified := func(objects []kube.Object) finding.List {
		return a.verified(xslices.UniqueBy(slices.Concat(objects, referable), manifest.NameOf))
	}
	explained := verified(written)
	for _, f := range verified(applied) {
		same := func(other finding.Finding) bool { return other.Subject == f.Subject && other.Message == f.Message }
		if !slices.ContainsFunc(explained, same) {
			difference := finding.New(finding.LiveDiffers, f.Subject, "The live object in the namespace %s of %s differs: %s", namespace, a.Context, f.Message)
			difference.Change = f.Change
			found.Add(difference)
		}
	}
	return found, complete, nil
}

// counterpart returns the live object of the same name, in the same version, or an absent one.
func (a *Adoption) counterpart(ctx context.Context, o kube.Object) (kube.Object, error) {
	if served, err := a.Serves(ctx, o.Ref().Type); err != nil || !served {
		return kube.Object{}, err
	}
	byName, err := recall(a.memo.named, fmt.Sprint(o.Ref().Type, o.Namespace()), func() (map[string]kube.Object, error) {
		all, err := a.List(ctx, o.Ref().Type, o.Namespace())
		named := map[string]kube.Object{}
		for _, live := range all {
			named[live.Name()] = live
		}
		return named, err
	})
	return byName[o.Name()], err
}

// settledSpec returns that of a live object once CAPZ and the second stage have done their part.
func (a *Adoption) settledSpec(live, written kube.Object) jsondoc.Value {
	spec := live.Get("spec")
	switch {
	case !a.opts.Route.capi:
		return spec
	case spec.Get("enableAutoScaling").True():
		return spec.Without("count")
	case a.opts.Route.embeds && !spec.Has("count"): // It comes from the MachinePool, which is compared too.
		spec = spec.With("count", written.Get("spec.count"))
	}
	return spec.Without("agentPoolProfiles")
}

// isReferable reports whether an object only serves to resolve the references of a cluster's own.
func isReferable(o kube.Object) bool {
	kind := aso.KindOf(o)
	return kind == aso.Group || kind == nil && aso.Referable(o) || o.IsA(kube.ConfigMap)
}

// referable returns the objects of the folder, which may be nil, that some in a namespace may refer to, directly or not.
func (f *Folder) referable(namespace string, from []kube.Object) (objects []kube.Object) {
	seen := map[string]bool{}
	for queue := slices.Clone(from); f != nil && len(queue) > 0; queue = queue[1:] {
		for path, name := range queue[0].Get("spec").Leaves() {
			if len(path) == 0 || path[len(path)-1] != "name" || seen[name.Text()] {
				continue
			}
			seen[name.Text()] = true
			for _, o := range f.written[name.Text()] {
				if isReferable(o.Object) && mayMeet(o.Namespace(), namespace) {
					objects, queue = append(objects, o.Object), append(queue, o.Object)
				}
			}
		}
	}
	return objects
}
