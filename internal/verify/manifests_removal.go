package verify

import (
	"fmt"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/gitops"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

// removal is what becomes of a resource whose object leaves the manifests.
type removal struct {
	member
	Finding finding.Finding
}

// removals returns what a change does to a cluster by what it takes out of the manifests.
func (v *verification) removals(family *family, before, now description) (all []removal) {
	// kept holds each object that still has a part in the cluster, with its deployment.
	kept := map[manifest.Name]*gitops.Deployment{}
	successors := map[string]member{}
	for _, m := range slices.Concat(now.own, now.used) {
		successors[m.ID.Key()] = m
		for _, owner := range v.head.Owners(m.Resource) {
			if name := manifest.NameOf(owner.Object); kept[name] == nil {
				kept[name] = v.head.entryOf(owner).deployment
			}
		}
	}
	for _, m := range slices.Concat(now.own, now.used) {
		kept[manifest.NameOf(m.ASO())] = m.entry.deployment
	}
	for _, was := range slices.Concat(before.own, before.used) {
		if v.base.obscured(was.entry) || !family.exists(was) {
			continue
		}
		if f, removed := v.removal(was, successors[was.ID.Key()], kept); removed {
			all = append(all, removal{was, f})
		}
	}
	// What goes with its cluster or its group needs no finding of its own.
	deletions := xslices.Filter(all, func(r removal) bool {
		return r.ID.Kind() != aks.KindPool && r.Finding.Severity == finding.Blocker && r.Finding.Code == finding.ChangeReplaces // A pool holds nothing.
	})
	return slices.DeleteFunc(all, func(r removal) bool {
		return slices.ContainsFunc(deletions, func(above removal) bool { return r.ID.Within(above.ID) && !r.ID.Equal(above.ID) })
	})
}

// exists reports whether a member's resource is in Azure, or may be.
func (f *family) exists(m member) bool {
	c := f.cluster
	_, found := f.live[m.ID.Key()]
	return found || manifest.Variable.MatchString(m.ID.Name()) || !m.ID.Within(c.ID()) || m.ID.Kind() != aks.KindPool && !c.Knows(parts[m.ID.Kind()])
}

// removal returns the finding about a member of the base, if its object is deleted or is no longer what it was.
// The successor is what stands for the same resource now, if anything does.
func (v *verification) removal(was, successor member, kept map[manifest.Name]*gitops.Deployment) (finding.Finding, bool) {
	chain := v.base.Owners(was.Resource)
	if !was.Legacy() { // The legacy API makes its objects by itself.
		chain = slices.Insert(chain, 0, was.Object)
	}
	var moved finding.List
	for _, o := range chain {
		switch f, leaves := v.departure(was, successor, o, kept[manifest.NameOf(o.Object)]); {
		case leaves && f.Severity == finding.Unchecked:
			moved.Add(f)
		case leaves:
			return f, true
		}
	}
	if len(moved) > 0 {
		return moved[0], true
	}
	if successor.Exists() || v.base.unfollowedNow(was.entry.deployment, v.head) {
		return finding.Finding{}, false
	}
	return was.Source().Finding(finding.ManifestRefused, "metadata.name", "This object described %s, and no longer does. "+
		"An object's Azure name and its owner are immutable.", was.ID.Name()).
		Fix("Keep the object as it was, and add another for the new resource."), true
}

// departure returns the finding about a member of the base if an object that it needs, or its own,
// leaves the deployment that it was in. To is the one that has it now, or nil.
func (v *verification) departure(was, successor member, o manifest.Object, to *gitops.Deployment) (_ finding.Finding, leaves bool) {
	holder := v.base.entryOf(o)
	from := holder.deployment
	if stays := v.base.successor(o, holder); stays != nil {
		to = stays.deployment
	}
	renamed := !successor.Exists() || successor.Name() != was.Name()
	switch {
	case v.base.obscured(holder), v.base.unfollowedNow(from, v.head): // Those are undecided by themselves.
		return finding.Finding{}, false
	case to != nil && from.By.Exists() && to.By.Ref() == from.By.Ref():
		return v.brokenChain(was, from, to)
	case from.By.Exists() && !renamed && !successor.entry.deployment.By.Exists() && (to == nil || !to.By.Exists()):
		return v.pruning(was, v.prunes(from, o), noLongerApplies(from.By, o)), true
	case to == nil && o.Namespace() == "" && !renamed && successor.Namespace() != "" && !o.IsA(kube.Namespace):
		return was.Source().Finding(finding.ValueUnknown, "metadata.name", "This object had no namespace, and now has %s. "+
			"If it was applied to a different namespace, pruning it there deletes %s.",
			successor.Namespace(), was.ID.Name()).Fix("Check which namespace the live object is in. If it is the same one, accept this finding with --accept."), true
	case to == nil:
		return v.pruning(was, v.prunes(from, o), whatIsGone(was, successor, o)), true
	}
	return handover(was, o, from.Name, to.Name), to.Name != from.Name && v.mayPrune(from, to) && v.prunes(from, o) && was.Policy == aso.Manage
}

// brokenChain is [verification.departure] for the objects of controllers through which a deployment is applied.
func (v *verification) brokenChain(was member, from, to *gitops.Deployment) (_ finding.Finding, leaves bool) {
	chain := from.Controllers()
	for i, parent := range from.Through {
		if slices.ContainsFunc(to.Through, func(o manifest.Object) bool { return o.Ref() == parent.Ref() }) {
			continue
		}
		child := chain[i+1]
		prunes := gitops.Prunes(parent, v.base.controllers[parent.Ref()], child.Object)
		for j := i + 1; j < len(from.Through); j++ {
			prunes = prunes && gitops.Prunes(chain[j], manifest.Object{}, chain[j+1].Object)
		}
		prunes = prunes && gitops.Prunes(from.By, manifest.Object{}, was.entry.Object.Object)
		if len(to.Through) >= len(from.Through) {
			return handover(was, child, parent.Ref().String(), to.Through[i].Ref().String()), prunes && was.Policy == aso.Manage
		}
		return v.pruning(was, prunes, noLongerApplies(parent, child)), true
	}
	return finding.Finding{}, false
}

func noLongerApplies(by, o manifest.Object) string {
	return fmt.Sprintf("The %s no longer applies the %s", subjectOf(by), subjectOf(o))
}

func handover(was member, o manifest.Object, from, to string) finding.Finding {
	return was.Source().Finding(finding.ValueUnknown, "metadata.name", "%s moves from %s to %s. If the first prunes it before the second takes it over, %s is deleted.",
		subjectOf(o), from, to, was.ID.Name()).Fix("Set the reconcile policy detach-on-delete on the objects, and apply that before you move them.")
}

// prunes reports whether an object of the base is deleted when it leaves its deployment.
func (v *verification) prunes(from *gitops.Deployment, o manifest.Object) bool {
	var next manifest.Object
	if d := v.base.next[from.Name]; d != nil {
		next = d.By
	}
	return gitops.Prunes(from.By, next, v.base.entryOf(o).Object.Object)
}

// mayPrune reports whether an object that moves leaves a deployment behind, and not only a folder that is renamed.
func (v *verification) mayPrune(from, to *gitops.Deployment) bool {
	return from.By.Exists() || slices.ContainsFunc(v.base.unfollowedFolders, func(folder string) bool { return inFolder(from.Name, folder) }) ||
		from.Rendered && (v.base.next[from.Name] != nil || v.base.folders[to.Name] && !to.By.Exists())
}

// whatIsGone says how a member of the base loses an object, which may be its own.
func whatIsGone(was, successor member, gone manifest.Object) string {
	switch source := was.Source(); {
	case gone.Ref() != source.Ref() && gone.Ref() != was.Ref():
		return fmt.Sprintf("This object belongs to the %s, which is removed from the manifests", subjectOf(gone))
	case successor.Exists():
		return fmt.Sprintf("This object is now the %s, which Kubernetes treats as a different object", successor.Source().Ref())
	case gone.Ref() != source.Ref():
		return fmt.Sprintf("This object's %s is removed from the manifests", subjectOf(gone))
	}
	return "This object is removed from the manifests"
}

// pruning returns the finding that says what happened to an object, and what comes of it for a member.
func (v *verification) pruning(was member, prunes bool, what string) finding.Finding {
	source, policy := was.Source(), was.Policy
	// A change to the Namespace is applied before anything is pruned.
	if namespace := v.head.Namespace(was.Object); namespace.Exists() && aso.PolicyOf(was.ASO(), namespace.Object) == aso.Manage {
		policy = aso.Manage
	}
	switch {
	case policy != aso.Manage:
		return source.Finding(finding.ObjectRemoved, "metadata.name", "%s. Its reconcile policy is %s, so %s stays in Azure.", what, policy, was.ID.Name())
	case !prunes:
		return source.Finding(finding.ObjectRemoved, "metadata.name", "%s. The object is not pruned, so %s stays in Azure until someone deletes the object.", what, was.ID.Name())
	}
	f := source.Finding(finding.ChangeReplaces, "metadata.name", "%s. Its reconcile policy in the base is manage, so pruning it deletes %s in Azure.", what, was.ID.Name())
	f.Change = &finding.Change{Impact: string(aks.Replaces)}
	if was.Legacy() {
		return f.Fix("Restore the object. With the legacy API, only `akshift release --from capz-legacy` stops managing a cluster safely.")
	}
	return f.Fix("To keep %s, restore the object, or first apply the reconcile policy detach-on-delete to it.", was.ID.Name())
}
