package verify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/gitops"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

// verification compares the objects of a repository with clusters, and then accounts for all of them.
type verification struct {
	*Report
	head *survey
	base *baseline
	// unreadClusters holds why a cluster could not be read, by its name in lower case, and nil once that is reported.
	unreadClusters map[string]error
	// noted holds the entries that were compared with a cluster.
	noted []*entry
}

func newVerification(change gitops.Change) *verification {
	return verificationOf(newSurvey(change.Head), change.Base)
}

func verificationOf(head *survey, base *gitops.Repository) *verification {
	return &verification{Report: newReport(), head: head, base: newBaseline(base, head), unreadClusters: map[string]error{}}
}

func (v *verification) unread(ref string, err error) { v.unreadClusters[strings.ToLower(ref)] = err }

// compare judges the objects that are about a cluster, or were, and reports whether there are any.
// Its findings carry the label.
func (v *verification) compare(c *aks.Cluster, now, before description, label aks.ID) bool {
	note := func(e *entry, found ...finding.Finding) {
		e.judged, v.noted = true, append(v.noted, e)
		for _, f := range found {
			f.Cluster = string(label)
			e.findings.Add(f)
		}
	}

	variables := newVariableCheck(c, now.own)
	family := newFamily(c, xslices.Map(now.own, func(m member) capz.Resource { return variables.unset(m.Resource) }))
	deployed := map[string]bool{}
	for _, m := range before.own {
		deployed[m.ID.Key()], m.entry.judged = true, true
	}
	first := map[string]member{}
	for i, m := range now.own {
		sources := v.head.sources(m)
		for _, e := range sources {
			note(e, variables.findings(e.Object)...)
		}
		v.Checked = append(v.Checked, subjectOf(m.Source()))
		other, taken := first[m.ID.Key()]
		if !taken {
			first[m.ID.Key()] = m
		} else if note(m.entry, conflict(m, other)...); m.Equal(other.Value) {
			continue
		}
		found := slices.Concat(m.Findings, aso.KindOf(m.ASO()).VersionFindings(m.Object), newObject(family.siblings[i], family).findings())
		found = append(variables.without(found, m.Resource, sources), policyFindings(m.Resource, v.head.Namespace(m.Object))...)
		if deployed[m.ID.Key()] {
			found = withoutFirstCount(found, m)
		}
		note(m.entry, v.head.forOwnGroup(found, c, now)...)
	}
	for _, m := range now.used {
		if found := detachments(m, c); len(found) > 0 {
			note(m.entry, found...)
		}
	}

	removed := map[string]bool{}
	for _, r := range v.removals(family, before, now) {
		removed[r.ID.Key()] = true
		v.Checked = append(v.Checked, subjectOf(r.Source()))
		note(r.entry, r.Finding)
	}
	if len(now.own) > 0 {
		note(now.own[0].entry, v.missingPools(c, now, before, removed)...)
	}
	return len(now.own) > 0 || len(removed) > 0
}

// sources returns the entries that a member's request is made from: its own, and its MachinePool and Cluster.
func (s *survey) sources(m member) []*entry {
	all := []*entry{m.entry}
	for _, owner := range s.Owners(m.Resource) {
		if aso.KindOf(owner.Object) == nil {
			all = append(all, s.entryOf(owner))
		}
	}
	return xslices.Unique(all)
}

// finish accounts for every file and object, and returns the report.
func (v *verification) finish(now, before target) *Report {
	v.account(v.head.Files, v.head.entries, now)
	v.finishBase(before)
	return v.Report
}

// account enters files and objects of the head in the report.
func (v *verification) account(files []gitops.File, entries []*entry, now target) {
	for _, f := range files {
		if in := (Input{Type: File, Name: f.Path}); f.SetAside == "" {
			v.judge(in, f.Findings...)
		} else {
			v.add(f.Findings...)
			v.setAside(in, f.SetAside)
		}
	}
	for _, e := range entries {
		found := slices.Concat(e.findings, v.head.unreadFindings(e))
		reason := ""
		if e.judged {
			found.Add(append(capz.VersionFindings(e.Object), capz.MissingFields(e.Object)...)...)
		} else if len(found) == 0 {
			reason, found = v.unjudged(v.head, e, now)
		}
		if reason != "" {
			v.setAside(inputOf(e.Object), reason)
		} else {
			v.judge(inputOf(e.Object), found...)
		}
	}
	v.Checked = slices.Compact(v.Checked)
}

func inputOf(o manifest.Object) Input {
	at := o.Place(nil)
	return Input{Type: Object, Name: subjectOf(o), File: at.File, Line: at.Line}
}

// subjectOf names an object, or a document that is none.
func subjectOf(o manifest.Object) string {
	return cmp.Or(strings.TrimSpace(o.Kind()+" "+o.Name()), o.Place(nil).File)
}
