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

var errNamespaceUnknown = errors.New("what the fix may allow depends on the namespace of policies or network sets that do not specify one")

// checkUnnamed notes it if the flows depend on where the objects that name no namespace are applied.
func (inv *inventory) checkUnnamed(cluster string, objects []manifest.Object) {
	own := xslices.Filter(inv.policies, func(p *policy) bool { return !p.fix })
	placed := xslices.Filter(objects, func(o manifest.Object) bool {
		return slices.Contains([]groupKind{{"", "Service"}, {calicoGroup, "NetworkSet"}}, kindOf(o.Object)) || isWorkload(o)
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
		inv.unread.Add(finding.New(finding.NotChecked, cluster, "Flows depend on the namespace of these objects, which do not specify one and were compared as if in default: %s.", some(xslices.Map(unnamed, nameOf))).
			Fix("Pass --namespace with the namespace that they are applied to."))
	default:
		return
	}
	if slices.ContainsFunc(unnamed, func(o manifest.Object) bool { return o.Get("kind").Is("NetworkPolicy", "NetworkSet", ciliumKind) }) {
		inv.noFix = errNamespaceUnknown
	}
}

// tellsNamespacesApart reports whether a policy that is in no namespace applies in only some, whether
// it denies some, or whether it names the default one as a peer's.
func (inv *inventory) tellsNamespacesApart(p *policy) bool {
	if p.namespace != "" { // In another namespace, its own is no longer mistaken for one that it names.
		p = &policy{Object: p.Object, dialect: p.dialect, namespace: anyValue}
		_ = policyKinds[kindOf(p.Object.Object)].read(inv, p) // It was read before.
	}
	narrows := func(r requirement) bool {
		return r.label != namespaceName || r.operator != exists && !slices.Contains(r.values, anyValue)
	}
	isDefault := func(r requirement) bool {
		return r.label == namespaceName && slices.Contains(r.values, kube.DefaultNamespace)
	}
	return slices.ContainsFunc(p.rules, func(r *rule) bool {
		return r.subject.asks(narrows) || r.action != allow && r.pods.asks(narrows) || r.pods.asks(isDefault)
	})
}

// asks reports whether the selector has such a requirement of a namespace.
func (s selector) asks(such func(requirement) bool) bool {
	return slices.ContainsFunc(s, func(t term) bool { return slices.ContainsFunc(t.of(ofNamespace), such) })
}
