package operator

import (
	"context"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/twin"
	"github.com/akshift/akshift/internal/verify"
	"github.com/akshift/akshift/internal/xslices"
)

// MigrationOptions says where the manifests of a cluster are, and where they are applied.
type MigrationOptions struct {
	EditorOptions
	// Connect returns the management cluster.
	Connect func(context.Context, *aks.Cluster) (*kube.Client, error)
	// Read returns the cluster as it is now. It is nil if that came from a file.
	Read func(context.Context, aks.ID) (*aks.Cluster, error)
}

// Migration is the [editor.Operated] for manifests of ASO and CAPZ.
type Migration struct {
	files   *Editor
	options MigrationOptions
	// object is the ManagedCluster, as the manifests had it when they were opened.
	object verify.Compared
	// goal holds the settings of the last preview, and preview its answer.
	goal    aks.Changes
	preview editor.Preview
}

var _ editor.Operated = (*Migration)(nil)

// Open reads the manifests. If no commit to them can carry a migration, it returns why, and no editor.
func (o MigrationOptions) Open(ctx context.Context, c *aks.Cluster) (editor.Editor, finding.List, error) {
	files, found, err := o.EditorOptions.Open(ctx, c)
	if err != nil {
		return nil, found, err
	}
	d, err := files.Draft()
	if err != nil {
		return nil, found, err
	}
	m := &Migration{files: files, options: o, object: xslices.First(operated(d), isCluster)}
	if obstacles := m.obstacles(d); len(obstacles) > 0 {
		return nil, append(found, obstacles...), nil
	}
	return m, found, nil
}

// operated returns the objects of the cluster and its pools: those through which the operator starts operations on it.
func operated(d *Draft) []verify.Compared {
	return xslices.Filter(d.Compare().Resources, func(o verify.Compared) bool {
		inline := aso.KindOf(o.By.Object) == aso.Cluster
		return isCluster(o) || aso.KindOf(o.ASO()) == aso.Pool && !inline
	})
}

func isCluster(o verify.Compared) bool { return aso.KindOf(o.ASO()) == aso.Cluster }

func (m *Migration) obstacles(d *Draft) finding.List {
	refuse := func(format string, args ...any) finding.Finding {
		return m.object.Source().Finding(finding.ManifestsUnsupported, "metadata.name", format, args...)
	}
	switch o := m.object; {
	case !o.Exists():
		found, _, _ := judge(d, m.files.cluster) // Open has seen that this does not fail.
		missing := finding.New(finding.ManifestsUnsupported, m.files.Dir, "akshift could not render a ManagedCluster for %s from this folder.", m.files.cluster.Name())
		return append(found, missing.Fix("Pass the folder that is applied for the cluster. `akshift verify` shows how it reads each file."))
	case o.Legacy():
		return finding.List{refuse("CAPZ's legacy API has no skip reconcile policy, and its webhook rejects changes to the network plugin, " +
			"network policy and data plane.").
			Fix("Release the cluster with `akshift release --from capz-legacy`, migrate it, and adopt it with `akshift adopt --to capz`.")}
	case o.Owned && !o.By.Exists():
		return finding.List{copyInNoFile(o, "the objects that it generates for this one")}
	case o.Rival:
		return finding.List{refuse("The manifests have more than one version of the cluster.").Fix("Pass the folder of the version that is applied.")}
	}
	return nil
}

// copyInNoFile returns the blocker for an object that CAPZ has adopted.
func copyInNoFile(o verify.Compared, holder string) finding.Finding {
	return o.Finding(finding.ManifestsUnsupported, "metadata.name", "CAPZ keeps a copy of the spec in %s. "+
		"Editing these files does not change that copy, so CAPZ would restore the old network settings.", holder).
		Fix("Replace these objects with CAPZ's own, with the reconcile policy skip, and commit them: `akshift adopt --to capz` writes them. " +
			"Or release the cluster first.")
}

// Describes implements [editor.Operated].
func (m *Migration) Describes(claim aks.Claim) bool { return declares(m.object, claim.Object) }

// complete adds to some settings what Azure changes with them: a cluster that gets an identity loses its service principal.
func (m *Migration) complete(settings aks.Changes) aks.Changes {
	after := aks.Cluster{Resource: aks.Resource{Doc: settings.Apply(jsondoc.Object(nil))}}
	if !after.HasIdentity() || m.object.Get("spec.servicePrincipalProfile.clientId").Is("", "msi") {
		return settings
	}
	placeholder := jsondoc.Value{}.With("clientId", jsondoc.String("msi"))
	return append(slices.Clip(settings), aks.Change{Path: jsondoc.Split("properties.servicePrincipalProfile"), To: placeholder})
}

// draftWith returns the manifests with some settings, and what is left to the user.
func (m *Migration) draftWith(settings aks.Changes) (*Draft, []editor.ManualEdit, error) {
	d, err := m.files.Draft()
	if err != nil {
		return nil, nil, err
	}
	return d, d.SetSettings(m.complete(settings)), nil
}

// Preview implements [editor.Editor].
func (m *Migration) Preview(settings aks.Changes) (editor.Preview, finding.List, error) {
	d, left, err := m.draftWith(settings)
	if err != nil {
		return editor.Preview{}, nil, err
	}
	m.goal, m.preview = settings, editor.Preview{Address: nameOf(m.object.Source().Object), ManualEdits: append([]editor.ManualEdit{}, left...)}
	if len(left) == 0 {
		m.preview.Diff = d.Diff()
	}
	m.preview.Ahead = !m.preview.Needed() && !settings.ShownBy(m.files.cluster)
	return m.preview, xslices.Map(left, func(e editor.ManualEdit) finding.Finding {
		return finding.New(finding.ManifestsNeedHandEdit, m.preview.Address, "%s must become %s. %s", e.Name, e.Value, e.Why).At(e.At.File, e.At.Line)
	}), nil
}

// CheckFiles implements [editor.Editor]. That the files have changed is no obstacle: each edit is
// worked out anew, and verify judges them before skip is lifted.
func (m *Migration) CheckFiles() (found finding.List) {
	for _, path := range m.preview.Paths() {
		if err := safefile.CheckWritable(path); err != nil {
			found.Add(finding.New(finding.ManifestsNotWritable, path, "%v.", err))
		}
	}
	return found
}

// Write implements [editor.Editor]. Files that are ahead stay so, as that does no harm on skip.
func (m *Migration) Write(settings aks.Changes) ([]string, error) {
	if m.preview.Ahead || len(m.preview.ManualEdits) > 0 {
		return nil, nil
	}
	d, left, err := m.draftWith(settings)
	if err != nil || len(left) > 0 {
		return nil, err
	}
	if err := safefile.Apply(d.Changes()...); err != nil {
		return nil, err
	}
	return xslices.Map(d.Changes(), func(c safefile.Change) string { return c.Path }), nil
}

// ProveAhead implements [editor.Editor]. Its findings are those of the last stop, the only one at
// which skip is lifted. It proves no edit that is left to the user.
func (m *Migration) ProveAhead(_ context.Context, stops []editor.Stop) (plans []editor.StopPlan, found finding.List, _ error) {
	for i, stop := range stops {
		after := *m.files.cluster
		after.Doc = m.complete(stop.Settings).Apply(after.Doc)
		rehearsal, objections, err := m.rehearse(stop.Settings, &after)
		if err != nil {
			return nil, nil, err
		}
		plan := editor.StopPlan{After: stop.After, Plan: rehearsal.WithEdit}
		if i == len(stops)-1 {
			plan.WithoutEdit, found = rehearsal.WithoutEdit, objections
		}
		if plan.Plan != nil {
			plans = append(plans, plan)
		}
	}
	return plans, found, nil
}

// Rehearse implements [editor.Editor].
func (m *Migration) Rehearse(_ context.Context, server *twin.Server) (editor.Rehearsal, finding.List, error) {
	after := *m.files.cluster
	live, _ := server.Get(after.ID())
	after.Resource = live.Redacted()
	return m.rehearse(m.goal, &after)
}

// rehearse judges the manifests against a cluster, without the edit for some settings and with it.
func (m *Migration) rehearse(settings aks.Changes, after *aks.Cluster) (r editor.Rehearsal, found finding.List, _ error) {
	d, err := m.files.Draft()
	if err == nil {
		_, r.WithoutEdit, err = judge(d, after)
	}
	if err == nil && len(d.SetSettings(m.complete(settings))) == 0 {
		found, r.WithEdit, err = judge(d, after)
	}
	return r, found, err
}

// Prove implements [editor.Editor].
func (m *Migration) Prove(ctx context.Context) (editor.Proof, finding.List, error) {
	d, err := m.files.Draft()
	c := m.files.cluster
	if err == nil && m.options.Read != nil {
		c, err = m.options.Read(ctx, c.ID())
	}
	if err != nil {
		return editor.Proof{}, nil, err
	}
	found, outcome, err := judge(d, c)
	return editor.Proof{Plan: outcome}, found, err
}

// Outcome is what verify says that the operator would do to a cluster and its children.
type Outcome struct {
	// Impact is that of the worst change that could be classified.
	Impact  aks.Impact      `json:"impact"`
	Verdict finding.Verdict `json:"verdict"`
}

// Empty implements [editor.Plan].
func (o Outcome) Empty() bool { return o.Impact == aks.NoImpact && o.Verdict == finding.Safe }

func (o Outcome) String() string {
	switch {
	case o.Impact != aks.NoImpact:
		return "a change with the impact " + string(o.Impact)
	case !o.Empty():
		return "no change that akshift could classify"
	}
	return "no change"
}

// judge verifies manifests against a cluster. It leaves out the warnings that are about no change.
func judge(d *Draft, c *aks.Cluster) (finding.List, editor.Plan, error) {
	report, err := d.Verify(c)
	if err != nil {
		return nil, nil, err
	}
	matters := func(f finding.Finding) bool {
		return f.Change != nil || slices.Contains([]finding.Severity{finding.Blocker, finding.Unchecked}, f.Severity)
	}
	return xslices.Filter(report.Findings, matters), Outcome{report.Impact, report.Findings.Verdict()}, nil
}

func nameOf(o kube.Object) string { return o.Kind() + " " + o.Name() }
