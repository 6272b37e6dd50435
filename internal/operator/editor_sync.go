package operator

import (
	"cmp"
	"errors"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/gitops"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/verify"
	"github.com/akshift/akshift/internal/xslices"
)

var _ editor.Syncer = (*Editor)(nil)

// Compare implements [editor.Syncer].
func (e *Editor) Compare(selected editor.Selection) (editor.Comparison, finding.List, error) {
	d, err := e.Draft()
	if err != nil {
		return editor.Comparison{}, nil, err
	}
	report, err := d.Verify(e.cluster)
	if err != nil {
		return editor.Comparison{}, nil, err
	}
	s := d.survey()
	for i, found := range s.drift {
		switch {
		case !selected(found.Drift):
			s.drift[i].Fix = editor.NotSelected
		case found.held != "":
			s.drift[i].Fix, s.drift[i].Why = editor.ByHand, found.held
		default:
			s.drift[i].Fix = editor.Edited
		}
	}
	d.sync(s)
	e.synced = d
	return editor.Comparison{
		Address: s.address(), Drift: xslices.Unique(xslices.Map(s.drift, func(found drift) editor.Drift { return found.Drift })),
		LeftAlone: xslices.Unique(s.leftAlone), Diff: d.Diff(), Files: d.Changes(),
	}, append(openQuestions(report), s.findings...), nil
}

// notOpen lists what verify says that is drift here, or that is not about how the manifests differ from the cluster.
var notOpen = []finding.Code{finding.PoolMissing, finding.CountMissing, finding.GroupDeleted}

// openQuestions returns what verify could not read or compare, and what it would stop that no edit here mends.
func openQuestions(report *verify.Report) (found finding.List) {
	for _, f := range report.Findings.Without(notOpen...) {
		switch {
		case f.Code == finding.ValueUnknown: // Even a harmless value may differ.
			f.Severity = finding.Unchecked
			found.Add(f)
		case f.Change != nil && f.Code != finding.VariableUnset:
		case f.Severity == finding.Blocker, f.Severity == finding.Unchecked, f.Code == finding.FileNotApplied:
			found.Add(f)
		}
	}
	return found
}

// rounds is how often settings are edited. One edit can make another necessary, as when a new block gets defaults.
const rounds = 4

// sync makes the edits for the drift that is selected, and leaves to the user that which is still there afterwards.
func (d *Draft) sync(first *survey) {
	pending := xslices.Filter(first.drift, func(found drift) bool { return found.Fix == editor.Edited })
	if len(pending) == 0 {
		return
	}
	why := map[driftKey]string{}
	tried := slices.Clone(first.drift)
	now := first
	for round := 0; len(pending) > 0 && round < rounds; round++ {
		d.copySettings(now, pending, why)
		d.addMissing(pending, why)
		now = d.survey()
		pending = xslices.Filter(now.drift, func(found drift) bool { return found.held == "" && !slices.ContainsFunc(tried, found.is) })
		tried = append(tried, pending...)
	}
	for i, found := range first.drift {
		if found.Fix == editor.Edited && slices.ContainsFunc(now.drift, found.is) {
			first.drift[i].Fix, first.drift[i].Why = editor.ByHand, cmp.Or(why[found.key], found.advice)
		}
	}
}

// copySettings makes the edits for the settings among some drift, and notes why any is refused.
func (d *Draft) copySettings(s *survey, pending []drift, why map[driftKey]string) {
	var edits []manifest.Edit
	for _, m := range s.Resources {
		own := settingsOf(m, pending)
		if len(own) > 0 {
			from, settings := d.withScaling(m, xslices.Map(own, func(found drift) jsondoc.Path { return found.setting }))
			more, _ := copied(s.Comparison, m, d.unpinned(m, from), settings)
			edits = append(edits, more...)
		}
	}
	refused := d.Set(edits...)
	for _, m := range s.Resources {
		for _, found := range settingsOf(m, pending) {
			why[found.key] = obstacle(s.Comparison, m, found.setting, refused)
		}
	}
}

// unpinned returns a resource to copy from without the versions that AKS upgrades by itself, so that a stale one
// goes. The legacy API needs a version.
func (d *Draft) unpinned(m verify.Compared, from aks.Resource) aks.Resource {
	for _, field := range aso.KindOf(m.ASO()).Floating(d.cluster, m.Live) {
		if slices.Contains(versions, field) && !m.Legacy() {
			from.Doc = from.Doc.Without("properties." + field)
		}
	}
	return from
}

func settingsOf(m verify.Compared, all []drift) []drift {
	return xslices.Filter(all, func(found drift) bool { return found.setting != nil && found.key.resource == m.ID.Key() })
}

// obstacle says why a setting was not edited, if that is known.
func obstacle(c verify.Comparison, m verify.Compared, setting jsondoc.Path, refused []gitops.Refusal) string {
	edits, left := copied(c, m, m.Live, []jsondoc.Path{setting})
	if len(left) > 0 {
		return left[0].Why
	}
	for _, e := range edits {
		for _, r := range refused {
			switch {
			case r.Object.Ref() != e.Object.Ref(), !r.Path.HasPrefix(e.Path) && !e.Path.HasPrefix(r.Path):
			case errors.Is(r.Err, gitops.ErrOverridden):
				return r.Why
			default:
				return r.Why + " " + setByHand
			}
		}
	}
	return ""
}

var (
	count, autoscaling = jsondoc.Split("properties.count"), jsondoc.Split("properties.enableAutoScaling")
	minCount, maxCount = jsondoc.Split("properties.minCount"), jsondoc.Split("properties.maxCount")
)

// withScaling returns the resource to copy settings from, and the settings. Autoscaling comes and goes with its
// limits. The count of an autoscaled pool goes, or under CAPZ, which needs one, is brought up to date.
func (d *Draft) withScaling(m verify.Compared, settings []jsondoc.Path) (aks.Resource, []jsondoc.Path) {
	live := m.Live
	uncounted := isAutoscaledCount(m, count) && !m.Owned && aso.KindOf(m.By.Object) != aso.Cluster
	if uncounted {
		live.Doc = live.Doc.WithPath(count, jsondoc.Value{})
	}
	switch {
	case !slices.ContainsFunc(settings, autoscaling.HasPrefix):
		return live, settings
	case !uncounted && stopped(d.cluster, live):
		return live, append(settings, minCount, maxCount)
	}
	return live, append(settings, minCount, maxCount, count)
}
