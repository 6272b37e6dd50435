package operator

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/poll"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// ManagementCluster is a cluster that runs the operators.
type ManagementCluster struct {
	*kube.Client
	ui.Progress
	poll.Pace
	memo memo
}

// inventory reads the objects that can stand for clusters, and the Namespaces of those,
// in one namespace or in all.
func (m *ManagementCluster) inventory(ctx context.Context, namespace string) (capz.Graph, error) {
	all, err := recall(m.memo.listings, "inventory "+namespace, func() ([]kube.Object, error) { return m.readInventory(ctx, namespace) })
	return manifest.Of(all...), err
}

func (m *ManagementCluster) readInventory(ctx context.Context, namespace string) ([]kube.Object, error) {
	var all []kube.Object
	for _, kind := range aso.Kinds {
		found, err := m.ListAny(ctx, kind.Group, kind.Name, namespace, kind.Preferred()...)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	for _, typ := range capz.Types {
		found, err := m.ListAny(ctx, typ.Group(), typ.Kind, namespace, typ.Version())
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	for _, name := range sets.List(sets.New(xslices.Map(all, kube.Object.Namespace)...)) {
		// If it is hidden, its objects count as managed, which is the worse.
		if o, err := m.Get(ctx, kube.Namespace.In("", name)); err == nil {
			all = append(all, o)
		}
	}
	return all, nil
}

// everything reads the ASO objects of every kind in a namespace.
func (m *ManagementCluster) everything(ctx context.Context, namespace string) ([]kube.Object, error) {
	return recall(m.memo.listings, "everything "+namespace, func() ([]kube.Object, error) { return m.readEverything(ctx, namespace) })
}

func (m *ManagementCluster) readEverything(ctx context.Context, namespace string) (all []kube.Object, _ error) {
	types, err := m.Types(ctx, aso.IsGroup)
	for _, typ := range types {
		found, err := m.List(ctx, typ, namespace)
		if err != nil {
			return nil, err
		}
		all = append(all, xslices.Filter(found, func(o kube.Object) bool { return o.Namespace() != "" })...)
	}
	return all, err
}

// await reads objects until lacks finds nothing wrong with any, and shows what it
// finds. At the time limit it returns a finding for each that is left.
func (m *ManagementCluster) await(ctx context.Context, objects []kube.Object, lacks func(kube.Object) string) (finding.List, error) {
	var left finding.List
	looks, shown := 0, map[kube.Ref]string{}
	err := m.Until(ctx, func() (bool, error) {
		left = nil
		looks++
		for _, ref := range xslices.Map(objects, kube.Object.Ref) {
			o, err := m.Get(ctx, ref)
			if err != nil {
				return false, err
			}
			problem := lacks(o)
			if problem == "" {
				continue
			}
			f := finding.New(finding.NotReady, ref.String(), "This object is not ready: %s.", strings.TrimSuffix(problem, "."))
			if aso.Failed(o) && problem == aso.Unready(o) {
				f.Severity = finding.Blocker
			}
			left.Add(f)
			if looks > 1 && shown[ref] != problem {
				shown[ref] = problem
				m.Waiting("%s: %s", ref, problem)
			}
		}
		return len(left) == 0 || left.Has(finding.Blocker), nil
	})
	if err != nil {
		return nil, err
	}
	return left, nil
}

// sameObject reports whether two objects are one, in whichever versions.
func sameObject(a, b kube.Object) bool { return a.IsA(b.Ref().Type) && a.Key() == b.Key() }

// serves reports whether a ResourceGroup owns another object, or is about to.
func serves(group, other kube.Object) bool {
	return other.OwnedBy(group) || other.Get("spec.owner.name").Text() == group.Name()
}

// capzOwner returns the kind of the CAPZ object that owns o, or "".
func capzOwner(o kube.Object) string { return capzOwnerRef(o).Kind }

// capzOwnerRef names the CAPZ object that owns o. It has no kind if none does.
func capzOwnerRef(o kube.Object) kube.Ref {
	refs := xslices.Map(o.Owners(), func(owner jsondoc.Value) kube.Ref {
		return kube.Object{Value: owner}.Ref().In(o.Namespace(), owner.Get("name").Text())
	})
	return xslices.First(refs, func(ref kube.Ref) bool { return ref.Group() == capz.ControlPlane.Group() })
}
