package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/gitops"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

const (
	// earlierPolicy is the annotation that holds an object's policy from before skip. It is in the
	// manifests and in no journal, so that every checkout lifts skip to the same policy.
	earlierPolicy = "akshift/policy-before-skip"
	// noPolicy is its value for an object that had none.
	noPolicy = "none"
)

// stage is one of the three commits.
type stage struct {
	// edit changes the manifests, and returns what is left to the user.
	edit func(*Draft, []pair) []editor.ManualEdit
	// lag says what a live object lacks of its manifest, in a sentence that lacks the subject, or returns "".
	lag func(manifest kube.Object, live liveObject) string
	// fields are those of an object that the commit is about.
	fields []jsondoc.Path
}

// Skip implements [editor.Operated].
func (m *Migration) Skip(ctx context.Context) (editor.Commit, finding.List, error) {
	commit, _, found, err := m.look(ctx, stage{putOnSkip, skipLag, []jsondoc.Path{policyPath}})
	return commit, found, err
}

func putOnSkip(d *Draft, pairs []pair) []editor.ManualEdit {
	var edits []manifest.Edit
	comparison := d.Compare()
	for _, p := range pairs {
		earlier := p.Annotation(earlierPolicy)
		if p.Policy != aso.Skip {
			earlier = cmp.Or(p.Annotation(aso.PolicyAnnotation), earlier, noPolicy)
		}
		// The commit takes over a policy that only the live object has, and lifting would then remove it.
		detached := func(o liveObject) bool { return o.Annotation(aso.PolicyAnnotation) == string(aso.Detach) }
		if earlier == noPolicy && slices.ContainsFunc(p.live, detached) {
			earlier = string(aso.Detach)
		}
		if earlier != "" {
			edits = append(edits, comparison.Edits(p.Resource, aso.WithPolicy(p.ASO(), aso.Skip).Annotate(earlierPolicy, earlier), p.Live)...)
		}
	}
	refused := d.Set(edits...)
	left := xslices.Map(refused, manualEdit)
	// Nothing is written now, and once the user has put an object on skip, its old policy is gone.
	for _, note := range xslices.Filter(edits, func(e manifest.Edit) bool { return e.Path[len(e.Path)-1] == earlierPolicy }) {
		own := xslices.Filter(refused, func(r gitops.Refusal) bool { return r.Object.Ref() == note.Object.Ref() })
		if len(own) > 0 && !slices.ContainsFunc(own, func(r gitops.Refusal) bool { return slices.Equal(r.Path, note.Path) }) {
			left = append(left, manualEdit(gitops.Refusal{Edit: note, At: own[0].At, Why: "Add this annotation next to the reconcile policy. " +
				"Commit 3 uses it to restore the policy."}))
		}
	}
	return left
}

func skipLag(manifest kube.Object, live liveObject) string {
	switch earlier := manifest.Annotation(earlierPolicy); {
	case live.policy() != aso.Skip:
		return fmt.Sprintf("has the reconcile policy %s.", live.policy())
	case live.skipIsByHand():
		return fmt.Sprintf("has the reconcile policy skip, but %s did not set it, so it may be reverted at any time.", live.appliedBy())
	case earlier != "" && live.Annotation(earlierPolicy) != earlier: // This tells also where the applier leaves no mark.
		return "has the reconcile policy skip, but not from this commit."
	}
	return ""
}

// Set implements [editor.Operated].
func (m *Migration) Set(ctx context.Context, settings aks.Changes) (editor.Commit, finding.List, error) {
	commit, _, found, err := m.look(ctx, stage{
		edit:   func(d *Draft, _ []pair) []editor.ManualEdit { return d.SetSettings(m.complete(settings)) },
		lag:    func(manifest kube.Object, live liveObject) string { return settingsLag(settings, manifest, live) },
		fields: xslices.Map(settings, func(s aks.Change) jsondoc.Path { return aso.Cluster.Request(m.object.ASO()).Origin(s.Path) }),
	})
	return commit, found, err
}

func settingsLag(settings aks.Changes, manifest kube.Object, live liveObject) string {
	if aso.KindOf(manifest) != aso.Cluster {
		return ""
	}
	written := aso.Cluster.Request(manifest).Body
	// CAPZ may be yet to apply its copy, or refuse to.
	for _, o := range []kube.Object{live.Object, live.asEmbedded()} {
		request := aso.Cluster.Request(o)
		for _, s := range settings.Missing(&aks.Cluster{Resource: aks.Resource{Doc: request.Body}}) {
			// What both leave out is for verify to judge.
			has := request.Body.GetPath(s.Path)
			if !slices.ContainsFunc(request.Unknown, s.Path.HasPrefix) && (has.Exists() || written.GetPath(s.Path).Exists()) {
				return fmt.Sprintf("has %s %s, but the cluster has %s.", s.Property(), spelled(has), spelled(s.To))
			}
		}
	}
	return ""
}

func spelled(v jsondoc.Value) string {
	if !v.Exists() {
		return "unset"
	}
	return cmp.Or(v.Text(), "set")
}

// Lift implements [editor.Operated].
func (m *Migration) Lift(ctx context.Context) (editor.Commit, finding.List, error) {
	commit, pairs, found, err := m.look(ctx, stage{liftSkip, liftLag, []jsondoc.Path{policyPath}})
	for _, p := range pairs {
		if commit.Landed() && isCluster(p.Compared) && slices.ContainsFunc(p.live, func(o liveObject) bool { return o.policy() == aso.Skip }) {
			found.Add(p.Finding(finding.StaysOnSkip, "metadata.name", "This object has the new network settings, but its reconcile policy is skip, "+
				"which akshift did not set."))
		}
	}
	return commit, found, err
}

var errUnknownPolicy = errors.New("its value is not a reconcile policy, so set a policy on the object, and remove this annotation")

func liftSkip(d *Draft, pairs []pair) (left []editor.ManualEdit) {
	var edits []manifest.Edit
	comparison := d.Compare()
	for _, p := range pairs {
		lifted := p.Annotate(earlierPolicy, "")
		switch earlier := aso.Policy(p.Annotation(earlierPolicy)); {
		case earlier == "", p.Annotation(aso.PolicyAnnotation) != string(aso.Skip): // The user has chosen.
		case earlier == noPolicy:
			lifted = aso.WithPolicy(lifted, "")
		case earlier == aso.Detach, earlier == aso.Manage:
			lifted = aso.WithPolicy(lifted, earlier)
		default: // The operator would take it for manage.
			left = append(left, manualEdit(gitops.Refuse(manifest.Edit{Object: p.Object, Path: kube.AnnotationPath(earlierPolicy)}, errUnknownPolicy)))
		}
		edits = append(edits, comparison.Edits(p.Resource, lifted, p.Live)...)
	}
	return append(left, d.set(edits)...)
}

func liftLag(manifest kube.Object, live liveObject) string {
	switch want, has := manifest.Annotation(aso.PolicyAnnotation), live.Annotation(aso.PolicyAnnotation); {
	case live.Annotation(earlierPolicy) != "":
		return fmt.Sprintf("still has the reconcile policy %s.", live.policy())
	case has == string(aso.Skip) && want != has:
		// An apply removes no field that someone else owns too.
		owners := cmp.Or(strings.Join(live.FieldManagers(policyPath), " and "), "someone else")
		return fmt.Sprintf("has the reconcile policy skip, which its manifest does not set. It was set by %s, and stays until it is removed there too.", owners)
	case want != "" && want != has:
		return fmt.Sprintf("has the reconcile policy %s, but its manifest has %s.", live.policy(), want)
	}
	return ""
}

// look works out what remains of a commit, and returns the objects as they are on disk.
func (m *Migration) look(ctx context.Context, s stage) (commit editor.Commit, pairs []pair, found finding.List, _ error) {
	d, err := m.files.Draft()
	if err != nil {
		return commit, nil, nil, err
	}
	pairs, found = m.pairUp(ctx, operated(d))
	if commit.ManualEdits = xslices.Unique(s.edit(d, pairs)); len(commit.ManualEdits) == 0 {
		commit.Diff, commit.Files = d.Diff(), d.Changes()
	}
	for _, p := range pairs {
		files := xslices.Unique(xslices.Map(s.fields, func(field jsondoc.Path) string { return p.Place(field).File }))
		if isCluster(p.Compared) && len(p.live) == 0 {
			commit.Lagging = append(commit.Lagging, editor.Lag{Object: nameOf(p.ASO()), Why: "was not seen in a management cluster.", Files: files})
		}
		for _, live := range p.live {
			if why := s.lag(p.ASO(), live); why != "" {
				commit.Lagging = append(commit.Lagging, editor.Lag{Object: live.Ref().String(), Why: why, Files: files})
			}
		}
	}
	return commit, pairs, found, nil
}
