package fleet

import (
	"slices"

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
}

// Check returns the verdict on a report as an error, and says which clusters it rests on.
func (g Gate) Check(r *Report, log ui.Progress) error {
	names := func(rows []Row) string {
		return ui.Some(xslices.Map(rows, func(row Row) string { return row.ID.Short() }), 5, " and %d more")
	}
	if failed := xslices.Filter(r.Clusters, g.fails); len(failed) > 0 {
		log.Warn("--fail-on matches %s: %s", ui.Count(len(failed), "cluster"), names(failed))
		return finding.ErrUnsafe
	}
	unknown := xslices.Filter(r.Clusters, func(row Row) bool { return len(row.UnknownBy(g.Horizon)) > 0 })
	if len(unknown) > 0 {
		log.Warn("the retirements up to %s could not all be checked for %s. In %s: %s",
			g.Horizon, names(unknown), unknown[0].Name, unknown[0].UnknownBy(g.Horizon)[0].Reason)
	}
	if len(unknown) > 0 || len(r.Unread) > 0 || len(r.Clusters) == 0 && len(g.States) > 0 { // A misspelt filter must not pass.
		return finding.ErrUndecided
	}
	return nil
}

func (g Gate) fails(row Row) bool {
	retires := row.RetiresByDefault()
	if g.Horizon != "" {
		retires = row.RetiresBy(g.Horizon)
	}
	return slices.ContainsFunc(g.States, func(state string) bool {
		return state == string(row.Verdict) || state == string(row.Network.Mode) || state == Retiring && retires
	})
}
