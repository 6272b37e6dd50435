package policy

import (
	"errors"
	"path"
	"slices"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

// What names no namespace is compared in the default one. That stands for any, unless the input tells namespaces apart.

var errNamespaceUnknown = errors.New("what it may allow depends on the namespace of policies that name none")

// checkUnnamed notes it if the flows depend on where the objects that name no namespace are applied.
func (inv *inventory) checkUnnamed(cluster string, objects []manifest.Object) {
	own := xslices.Filter(inv.policies, func(p *policy) bool { return !p.fix })
	placed := xslices.Filter(objects, func(o manifest.Object) bool {
		return kindOf(o.Object) == groupKind{"", "Service"} || o.IsA(kube.Pod) || o.PodTemplate().Exists()
	})
	for _, p := range xslices.Filter(own, func(p *policy) bool { return p.namespace != "" }) {
		placed = append(placed, p.Object)
	}
	unnamed := xslices.Filter(placed, func(o manifest.Object) bool { return o.Namespace() == "" })
	byUser := xslices.Filter(own, func(p *policy) bool { return p.lacksNamespace() && writtenFor(p.Object) == "" })
	folders := xslices.Unique(xslices.Map(byUser, func(p *policy) string { return path.Dir(p.Place(nil).File) }))
	switch {
	case len(folders) > 1:
		inv.unread.Add(finding.New(finding.NotChecked, cluster, "The policies in these folders name no namespace, and were compared as if they shared one: %s.", some(folders)).
			Fix("Give one folder at a time, or --namespace if they do share one."))
	case len(unnamed) == 0:
		return
	case len(unnamed) < len(placed) || slices.ContainsFunc(own, inv.tellsNamespacesApart):
		inv.unread.Add(finding.New(finding.NotChecked, cluster, "Flows depend on the namespace of these, which name none and were compared in default: %s.", some(xslices.Map(unnamed, nameOf))).
			Fix("Pass --namespace with the one that they are applied to."))
	default:
		return
	}
	if slices.ContainsFunc(own, (*policy).lacksNamespace) {
		inv.noFix = errNamespaceUnknown
	}
}

// tellsNamespacesApart reports whether a policy applies in only some namespaces though it is in none, or names the default one as a peer's.
func (inv *inventory) tellsNamespacesApart(p *policy) bool {
	if p.namespace == "" {
		return p.asks(func(r *rule) selector { return r.subject }, func(r requirement) bool { return r.label != namespaceName || r.operator != exists })
	}
	// In another namespace, its own is no longer mistaken for the one that it names.
	moved := &policy{Object: p.Object, dialect: p.dialect, namespace: anyValue}
	_ = policyKinds[kindOf(p.Object.Object)].read(inv, moved) // It was read before.
	return moved.asks(func(r *rule) selector { return r.pods }, func(r requirement) bool {
		return r.label == namespaceName && slices.Contains(r.values, kube.DefaultNamespace)
	})
}

// asks reports whether one of the policy's selectors has such a requirement of a namespace.
func (p *policy) asks(of func(*rule) selector, such func(requirement) bool) bool {
	return slices.ContainsFunc(p.rules, func(r *rule) bool {
		return slices.ContainsFunc(of(r), func(t term) bool { return slices.ContainsFunc(t.of(ofNamespace), such) })
	})
}
