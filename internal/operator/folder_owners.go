package operator

import (
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/verify"
	"github.com/akshift/akshift/internal/xslices"
)

// ownership returns what the folder itself shows to be wrong with the owners of a cluster's objects.
func (f *Folder) ownership(m *Manifests) finding.List {
	comparison := f.survey.Compare(m.cluster)
	return slices.Concat(renamedOwners(comparison), f.renamedProviders(comparison), f.sharedGroup(m, comparison))
}

// renamedOwners finds the objects whose owner is in the folder, but not by the name that they give. An owner
// that is merely absent may be applied from elsewhere.
func renamedOwners(comparison verify.Comparison) (found finding.List) {
	for _, m := range comparison.Resources {
		name := m.Get("spec.owner.name").Text()
		if name == "" || m.Legacy() || comparison.Owner(m.Object).Exists() {
			continue
		}
		parent := m.ID.Parent()
		if isCluster(m) {
			parent = m.ID.GroupID()
		}
		owner := xslices.First(comparison.Resources, func(other verify.Compared) bool { return other.ID.Equal(parent) })
		if owner.Exists() && owner.Name() != name {
			found.Add(m.Finding(finding.OwnerRenamed, "spec.owner.name", "This object's owner is %s, but the %s is rendered as %s.", name, owner.Kind(), owner.Name()))
		}
	}
	return found
}

// renamedProviders finds the references of Cluster API that miss an object of CAPZ by a prefix or a suffix, so that nothing refers to that.
func (f *Folder) renamedProviders(comparison verify.Comparison) (found finding.List) {
	providers := xslices.Map(comparison.Resources, func(m verify.Compared) manifest.Object { return m.By })
	names := xslices.Unique(xslices.Map(providers, manifest.Object.Name))
	for _, o := range xslices.FlatMap(names, func(name string) []manifest.Object { return f.written[name] }) {
		for _, ref := range capz.References(o) {
			name := ref.Get("name").Text()
			meant := xslices.First(providers, func(p manifest.Object) bool {
				return ref.Get("kind").Is(p.Kind()) && p.Key() == o.Key() && p.Name() != name && strings.Contains(p.Name(), name)
			})
			if meant.Exists() && !comparison.Find(meant.Ref().Type, name, o).Exists() {
				found.Add(o.Finding(finding.OwnerRenamed, "spec", "This object refers to %s, but the %s is rendered as %s.", name, meant.Kind(), meant.Name()))
			}
		}
	}
	return found
}

// sharedGroup is [Adoption.checkGroup] by what the folder shows.
func (f *Folder) sharedGroup(m *Manifests, comparison verify.Comparison) finding.List {
	group := xslices.First(comparison.Resources, func(r verify.Compared) bool { return sameObject(r.ASO(), m.objects.Group) })
	if !group.Exists() || !group.By.Exists() && !m.opts.Route.inPlace {
		return nil
	}
	others := xslices.Filter(f.owned[group.Name()], func(o manifest.Object) bool {
		ours := slices.ContainsFunc(comparison.Resources, func(r verify.Compared) bool { return sameObject(r.ASO(), o.Object) })
		return !ours && o.Namespace() == group.Namespace() && sameObject(comparison.Owner(o).Object, group.ASO())
	})
	if len(others) == 0 {
		return nil
	}
	names := xslices.Map(others, func(o manifest.Object) string { return nameOf(o.Object) })
	return finding.List{group.Finding(finding.GroupShared, "metadata.name", "This ResourceGroup object also owns %s.", ui.Some(names, 10, ""))}
}
