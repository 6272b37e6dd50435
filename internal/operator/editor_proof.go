package operator

import (
	"context"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/verify"
	"github.com/akshift/akshift/internal/xslices"
)

// SyncPlan is what verify says that the manifests would do.
type SyncPlan struct {
	// Changes holds its findings about what would change, and Open those about what it could not tell.
	Changes finding.List `json:"changes"`
	Open    finding.List `json:"open"`
}

// Empty implements [editor.Plan].
func (p SyncPlan) Empty() bool { return len(p.Changes)+len(p.Open) == 0 }

func (p SyncPlan) String() string {
	if p.Empty() {
		return "no changes"
	}
	var parts []string
	if len(p.Changes) > 0 {
		what := xslices.Map(p.Changes, func(f finding.Finding) string { return strings.TrimSpace(f.Subject + " " + f.Change.Attribute) })
		parts = append(parts, "would change "+ui.Some(xslices.Unique(what), 5, " and %d more"))
	}
	if len(p.Open) > 0 {
		parts = append(parts, ui.Count(len(p.Open), "unchecked finding"))
	}
	return strings.Join(parts, "; ")
}

// RehearseSync implements [editor.Syncer].
func (e *Editor) RehearseSync(context.Context) (editor.Plan, finding.List, error) {
	plan, err := e.synced.plan()
	return plan, nil, err
}

// Prove implements [editor.Syncer]. Manifests have no state, and a comparison has told of the open questions.
func (e *Editor) Prove(context.Context) (editor.Proof, finding.List, error) {
	d, err := e.Draft()
	if err != nil {
		return editor.Proof{}, nil, err
	}
	plan, err := d.plan()
	return editor.Proof{Plan: plan}, nil, err
}

func (d *Draft) plan() (SyncPlan, error) {
	report, err := d.Verify(d.cluster)
	if err != nil {
		return SyncPlan{}, err
	}
	// CAPZ sends the count of an autoscaled pool only until its object has a status, which a deployed one has.
	counted := xslices.Filter(d.Compare().Resources, func(m verify.Compared) bool { return m.Owned && aks.Pool{Resource: m.Live}.Autoscaled() })
	open := openQuestions(report)
	changes := xslices.Filter(report.Findings, func(f finding.Finding) bool {
		return f.Change != nil && f.Code != finding.ValueUnknown && f.Code != finding.VariableUnset &&
			(f.Change.Attribute != "count" || !slices.ContainsFunc(counted, func(m verify.Compared) bool { return resourceOf(m) == f.Subject }))
	})
	return SyncPlan{Changes: changes, Open: xslices.Filter(open, func(f finding.Finding) bool { return f.Severity != finding.Warning })}, nil
}
