package verify

import (
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/gitops"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

// focus holds the inputs that may have a finding when a cluster that they are not about is verified. With
// it, to verify each cluster of a fleet by itself does not go through all the other clusters each time.
type focus struct {
	files []gitops.File
	// doubtful holds the entries that may have one for any cluster, and namesakes the
	// others by the name of their cluster, in lower case.
	doubtful  []*entry
	namesakes map[string][]*entry
}

func newFocus(s *survey) *focus {
	f := &focus{namesakes: map[string][]*entry{}}
	f.files = xslices.Filter(s.Files, func(file gitops.File) bool { return len(file.Findings) > 0 })
	v := verificationOf(s, nil)
	stranger := target{anyCluster, description{own: []member{{Resource: capz.Resource{ID: anyCluster.ID()}}}}}
	hasVariable := func(m capz.Resource) bool { return manifest.Variable.MatchString(string(m.Cluster())) }
	for _, e := range s.entries {
		if _, found := v.unjudged(s, e, stranger); len(found) > 0 || len(s.unreadFindings(e)) > 0 || slices.ContainsFunc(e.resources, hasVariable) {
			f.doubtful = append(f.doubtful, e)
			continue
		}
		for _, m := range e.resources {
			name := strings.ToLower(m.Cluster().Name())
			f.namesakes[name] = append(f.namesakes[name], e)
		}
	}
	return f
}

// Verify returns the findings of [Cluster] with no base. Its report may leave out inputs that have none.
func (v *Survey) Verify(c *aks.Cluster) (*Report, error) {
	run, focus := verificationOf(v.sorted, nil), v.focus()
	defer func() {
		for _, e := range run.noted {
			e.judged, e.findings = false, nil
		}
	}()
	now := v.sorted.about(c)
	if !now.has(c.ID()) { // Then an object of any name may be meant for it.
		return run.cluster(c)
	}
	run.compare(c, now, description{}, "")
	run.account(focus.files, inOrder(slices.Concat(run.noted, focus.doubtful, focus.namesakes[strings.ToLower(c.Name())])), target{c, now})
	return run.Report, nil
}
