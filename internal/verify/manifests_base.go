package verify

import (
	"path"
	"slices"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/gitops"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

// baseline is the survey of a base, with what the head has in its place.
type baseline struct {
	*survey
	// given is set if there is a base, and shared if it has a file in common with the head, which hides what that lost.
	given, shared bool
	// unread holds the files that could be read only in the head, and pending the paths of those that could only here.
	unread  []gitops.File
	pending map[string]bool
	// folders holds those that have a file that was read.
	folders map[string]bool
	// next holds the head's deployments by name, and deployed its objects by those.
	next     map[string]*gitops.Deployment
	deployed map[deployedName]*entry
	// controllers holds the objects by which those are applied.
	controllers map[kube.Ref]manifest.Object
	// unfollowedFolders holds those that a controller of the base applies in a way that akshift does not follow.
	unfollowedFolders []string
}

type deployedName struct {
	manifest.Name
	deployment string
}

// newBaseline takes nil for no base.
func newBaseline(base *gitops.Repository, head *survey) *baseline {
	b := &baseline{
		survey: newSurvey(base), given: base != nil,
		pending: map[string]bool{}, folders: map[string]bool{}, next: map[string]*gitops.Deployment{}, deployed: map[deployedName]*entry{},
		controllers: map[kube.Ref]manifest.Object{},
	}
	if base == nil {
		return b
	}
	for name, e := range head.written {
		b.deployed[deployedName{name.Name, e.deployment.Name}] = e
	}
	for i, d := range head.Deployments {
		b.next[d.Name], b.controllers[d.By.Ref()] = &head.Deployments[i], d.By
	}
	for _, e := range b.entries {
		if !b.follows(e) {
			b.unfollowedFolders = append(b.unfollowedFolders, gitops.Folders(e.Object)...)
		}
	}
	counterparts := map[string]gitops.File{}
	read := map[string]bool{}
	for _, f := range head.Files {
		counterparts[f.Original], read[f.Real] = f, f.SetAside == "" && f.Real != ""
	}
	for _, f := range b.Files {
		counterpart := counterparts[f.Original]
		b.pending[f.Path] = counterpart.Pending
		if f.SetAside == "" {
			b.shared, b.folders[path.Dir(f.Original)] = b.shared || read[f.Real], true
		}
		if f.Findings.Has(finding.Unchecked) && !counterpart.Findings.Has(finding.Unchecked) {
			f.Findings = xslices.Map(f.Findings, inBase)
			b.unread = append(b.unread, f)
		}
	}
	return b
}

func inBase(f finding.Finding) finding.Finding {
	f.Message = "In the base: " + f.Message
	return f.Fix("akshift cannot tell what the change removes from this file. Check that yourself, then accept this finding with --accept.")
}

// complete reports whether a base shows all that there was of a cluster.
func (b *baseline) complete(d description) bool {
	return b.given && !b.shared && len(b.unread) == 0 && len(d.own) > 0 &&
		!slices.ContainsFunc(d.own, func(m member) bool { return b.obscured(m.entry) })
}

// successor returns the head's entry for an object of an entry, in the same deployment, or nil.
func (b *baseline) successor(o manifest.Object, e *entry) *entry {
	return b.deployed[deployedName{manifest.NameOf(o.Object), e.deployment.Name}]
}

// unfollowedNow reports whether the head has the controller's object of a deployment, and akshift did
// not follow it there because of how it reads its folder.
func (b *baseline) unfollowedNow(d *gitops.Deployment, head *survey) bool {
	controller := b.entryOf(d.By)
	if !d.By.Exists() || controller == nil {
		return false
	}
	next := b.successor(d.By, controller)
	return next != nil && !head.follows(next) && head.appliesClusters(next.Object)
}

// obscured reports whether the head may have an entry's object in what it could not render.
func (b *baseline) obscured(e *entry) bool {
	next := b.next[e.deployment.Name]
	return next != nil && next.Failed || b.pending[e.Place(nil).File]
}

// finishBase accounts for the objects that are only in the base, and for what could not be read there alone.
func (v *verification) finishBase(t target) {
	for _, e := range v.base.entries {
		if len(e.findings) == 0 && !v.base.obscured(e) {
			e.findings = v.unreadChange(e, t)
		}
		if in := inputOf(e.Object); len(e.findings) > 0 {
			in.Name += " in the base"
			v.judge(in, e.findings...)
		}
	}
	for _, f := range v.base.unread {
		v.judge(Input{Type: File, Name: f.Path + " in the base"}, f.Findings...)
	}
}

// unreadChange says if the head removes or changes an object of the base that akshift cannot judge.
func (v *verification) unreadChange(e *entry, t target) finding.List {
	successor := v.base.successor(e.Object, e)
	unfollowed := !v.base.follows(e) || successor != nil && !v.head.follows(successor)
	switch {
	case unfollowed && v.base.appliesClusters(e.Object) && (successor == nil || !successor.Get("spec").Equal(e.Get("spec"))):
		return finding.List{e.Finding(finding.NotRendered, "spec", "This object is changed or removed, "+
			"and may apply a cluster's objects in a way that akshift cannot render.").
			Fix("Check whether the change prunes any of those objects. If it does not, accept this finding with --accept.")}
	case successor != nil, e.judged:
		return nil
	}
	found := v.base.unreadFindings(e)
	if len(found) == 0 {
		_, found = v.unjudged(v.base.survey, e, t)
	}
	if !found.Has(finding.Unchecked) || found.Contains(finding.ClusterUnread) {
		return xslices.Filter(found, func(f finding.Finding) bool { return f.Code == finding.ClusterUnread })
	}
	return finding.List{e.Finding(finding.NotRendered, "", "This object is removed from the manifests, "+
		"and may have described a cluster or a node pool. In the base: %s", found[0].Message).
		Fix("Check what the object deployed. If that can be deleted, accept this finding with --accept.")}
}
