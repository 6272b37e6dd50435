package operator

import (
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/gitops"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/verify"
	"github.com/akshift/akshift/internal/xslices"
)

// Lift works out the second stage for clusters that the folder holds. It returns the manifests of each as
// they then are, verified against it, and the edits of the files. It writes nothing.
func (f *Folder) Lift(clusters []*aks.Cluster, opts Options) ([]*Manifests, []safefile.Change, error) {
	draft, err := gitops.NewDraft(f.dir, f.options, func(r *gitops.Repository) []manifest.Object {
		return xslices.FlatMap(clusters, verify.NewSurvey(r).Objects)
	})
	if err != nil {
		return nil, nil, err
	}
	before := f.showing(draft.Repository)
	lifts := xslices.Map(clusters, func(c *aks.Cluster) *lift { return before.planLift(c, opts) })
	edits := xslices.FlatMap(lifts, func(l *lift) []manifest.Edit { return l.edits })
	refused := draft.Set(xslices.UniqueBy(edits, keyOf)...) // Clusters may share a Namespace.

	after, overridden := f.showing(draft.Repository), draft.Overridden(jsondoc.Path{"spec"}, policyPath)
	bystanders := before.bystanders(lifts)
	manifests := xslices.Map(lifts, func(l *lift) *Manifests {
		m := after.Manifests(l.cluster, opts)
		m.Findings = slices.Concat(l.obstacles, l.refusals(refused), l.reaches(bystanders))
		if len(m.Findings) == 0 {
			m.Findings = slices.Concat(after.verified(m), after.ownership(m), overridden)
		}
		m.Findings = m.adviseRewriting(m.Findings)
		return m
	})
	return manifests, draft.Changes(), nil
}

// lift is the second stage of one cluster.
type lift struct {
	cluster   *aks.Cluster
	resources []verify.Compared
	// namespace is absent unless its policy changes.
	namespace manifest.Object
	edits     []manifest.Edit
	obstacles finding.List
}

// editKey tells an edit of one field from that of another.
type editKey struct{ scope, object, path string }

func keyOf(e manifest.Edit) editKey {
	return editKey{e.Object.Scope, e.Object.Ref().String(), e.Path.String()}
}

func (f *Folder) planLift(c *aks.Cluster, opts Options) *lift {
	comparison := f.survey.Compare(c)
	l := &lift{cluster: c, obstacles: f.Manifests(c, opts).Findings}
	l.resources = xslices.Filter(comparison.Resources, func(m verify.Compared) bool {
		return aso.KindOf(m.ASO()) != aso.Group && aso.KindOf(m.By.Object) != aso.Cluster
	})
	cluster := xslices.First(l.resources, isCluster)
	if cluster.Annotation(earlierPolicy) != "" {
		migrating := cluster.Finding(finding.PolicyNotEdited, "metadata.annotations", "This object's reconcile policy is skip because a migration is in progress.")
		l.obstacles.Add(migrating.Fix("Finish the migration with `akshift migrate`. Its last commit restores the reconcile policy."))
	}
	if len(l.obstacles) > 0 {
		return l
	}

	policy := aso.Detach
	if opts.Route.GuardsNamespace() {
		policy = ""
		if namespace := comparison.Namespace(cluster.Object); namespace.Exists() && namespace.Annotation(aso.PolicyAnnotation) != string(aso.Detach) {
			l.namespace, l.edits = namespace, namespace.EditsTo(aso.WithPolicy(namespace.Object, aso.Detach).Value)
		}
	}
	for _, m := range l.resources {
		lifted := m.Annotate(capz.AdoptAnnotation, "")
		if m.Policy == aso.Skip { // Any other is the team's choice.
			lifted = aso.WithPolicy(lifted, policy)
		}
		l.edits = slices.Concat(l.edits, comparison.Edits(m.Resource, lifted, m.Live), comparison.Unpin(m.Resource))
	}
	return l
}

// refusals returns a blocker for each of the lift's edits that could not be made.
func (l *lift) refusals(refused []gitops.Refusal) (found finding.List) {
	for _, r := range refused {
		if slices.ContainsFunc(l.edits, func(e manifest.Edit) bool { return keyOf(e) == keyOf(r.Edit) }) {
			change := "must be removed"
			if r.Value.Exists() {
				change = "must become " + r.Value.Text()
			}
			found.Add(finding.New(finding.PolicyNotEdited, nameOf(r.Object.Object), "%s %s. %s", r.Path, change, r.Why).At(r.At.File, r.At.Line))
		}
	}
	return found
}

// bystanders names, by namespace, the ASO objects that have no policy of their own and are in none of the lifts.
func (f *Folder) bystanders(lifts []*lift) map[string][]string {
	lifted := map[manifest.Name]bool{}
	for _, m := range xslices.FlatMap(lifts, func(l *lift) []verify.Compared { return l.resources }) {
		lifted[manifest.NameOf(m.ASO())] = true
	}
	names := map[string][]string{}
	for _, o := range xslices.FlatMap(f.objects(), capz.Contents) {
		if aso.IsGroup(o.Ref().Group()) && o.Annotation(aso.PolicyAnnotation) == "" && !lifted[manifest.NameOf(o.Object)] {
			names[o.Namespace()] = append(names[o.Namespace()], nameOf(o.Object))
		}
	}
	return names
}

// reaches returns a blocker if the Namespace's new policy would hold for objects that were not verified.
func (l *lift) reaches(bystanders map[string][]string) finding.List {
	others := slices.Concat(bystanders[l.namespace.Name()], bystanders[""]) // One that names no namespace may go to any.
	if !l.namespace.Exists() || len(others) == 0 {
		return nil
	}
	f := l.namespace.Finding(finding.NamespacePolicy, "metadata.annotations", "Changing this Namespace's reconcile policy would also change the policy of %s.", ui.Some(others, 10, ""))
	return finding.List{f.Fix("Set a reconcile policy on each of those objects, or give the cluster its own namespace.")}
}

// verified returns what stands against letting the operator write a cluster's manifests as the folder has them.
func (f *Folder) verified(m *Manifests) finding.List {
	c := m.cluster
	generated := aso.Generate(c, aso.Options{Version: m.opts.Route.Versions[0]})
	found := xslices.Filter(generated.Findings, func(f finding.Finding) bool {
		return f.Code == finding.ClusterUnsettled || f.Code == finding.SecretReferenced && len(m.objects.Secrets) > 0
	})
	if m.opts.Route.capi {
		found.Add(capz.Findings(c)...)
	}
	if found.Contains(finding.PoolUnsupported) {
		return found
	}
	report, err := f.survey.Verify(c)
	if err != nil {
		return append(found, finding.New(finding.ManifestRefused, c.Name(), "The objects do not describe the cluster: %v.", err))
	}
	report.FailOn(aks.InPlace)
	if m.opts.Route.GuardsNamespace() && !m.namespaceObject().Exists() { // The live Namespace decides, and is checked.
		report.Findings = report.Findings.Without(finding.DeletedWithObject)
	}
	for _, drift := range aso.Harden(report.Findings) {
		if drift.Code == finding.GroupDeleted {
			drift.Severity = finding.Blocker
		}
		if drift.Change != nil && drift.Severity == finding.Blocker || drift.Code == finding.PoolMissing {
			drift = drift.Fix("To update the files to match Azure, run `%s`. Make your own changes after stage two.", f.syncCommand(c))
		}
		found.Add(drift)
	}
	return append(aso.Harden(found), m.countFindings()...)
}
