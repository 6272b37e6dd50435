package fleet

import (
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/retirement"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// Retiring is the state of a cluster that uses a feature which Azure retires.
const Retiring = "retiring"

// Gate is what makes a scan fail. The zero Gate fails no cluster.
type Gate struct {
	// States holds verdicts, network modes and [Retiring].
	States []string
	// Horizon is the last day that counts for [Retiring]. With none, a fixed list of features counts.
	Horizon retirement.Date
	// AllowUnchecked passes a cluster whose retirements within the horizon could not all be checked.
	AllowUnchecked bool
}

// Check returns the verdict on a report as an error, and says what it rests on.
func (g Gate) Check(r *Report, log ui.Progress) error {
	var failed, doubtful []string
	undecided := len(r.Unread) > 0 || len(r.Clusters) == 0 && len(g.States) > 0 // A misspelt filter must not pass.
	for _, row := range r.Clusters {
		reasons, doubts := g.judge(row)
		switch {
		case len(reasons) > 0:
			failed = append(failed, row.ID.Short()+" ("+strings.Join(reasons, ", ")+")")
		case row.Network.Mode == "" && slices.Contains(g.States, string(aks.Kubenet)):
			doubtful, undecided = append(doubtful, row.ID.Short()+" (its network plugin is not known)"), true
		case len(doubts) > 0:
			doubtful = append(doubtful, row.ID.Short()+" ("+strings.TrimSuffix(doubts[0], ".")+")")
			undecided = undecided || g.Horizon != "" && !g.AllowUnchecked
		}
	}
	list := func(what string, clusters []string) {
		const most = 5
		for _, cluster := range clusters[:min(len(clusters), most)] {
			log.Warn("%s %s", what, cluster)
		}
		if len(clusters) > most {
			log.Warn("%s %d more", what, len(clusters)-most)
		}
	}
	list("--fail-on matches", failed)
	list("--fail-on could not fully check", doubtful)
	switch {
	case len(failed) > 0:
		return finding.ErrUnsafe
	case undecided:
		return finding.ErrUndecided
	}
	return nil
}

// judge returns why a cluster fails, and why it may fail for all that is known.
func (g Gate) judge(row Row) (reasons, doubts []string) {
	reasons = xslices.Filter(g.States, func(state string) bool { return state == string(row.Verdict) || state == string(row.Network.Mode) })
	if !slices.Contains(g.States, Retiring) {
		return reasons, nil
	}
	ending, doubts := row.Within(g.Horizon)
	return append(reasons, xslices.Map(ending, dated)...), doubts
}
