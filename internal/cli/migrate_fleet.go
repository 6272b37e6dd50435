package cli

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/fleet"
	"github.com/akshift/akshift/internal/migrate"
	"github.com/akshift/akshift/internal/shell"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// waveFlags order the migration of a fleet.
type waveFlags struct {
	tag      string
	order    []string
	parallel int
}

func (f *waveFlags) declare(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.tag, "wave-tag", "", "with several clusters, the `TAG` whose values group them into waves")
	cmd.Flags().StringSliceVar(&f.order, "waves", nil, "the `VALUES` of that tag in order, such as dev,staging,prod; other clusters go last")
	cmd.Flags().IntVar(&f.parallel, "parallel", 1, "the `NUMBER` of clusters of a wave to migrate at a time")
}

func (f waveFlags) check() error {
	switch {
	case (f.tag == "") != (len(f.order) == 0):
		return usagef("--wave-tag and --waves go together, as in --wave-tag environment --waves dev,staging,prod")
	case f.parallel < 1:
		return usagef("--parallel must be at least 1")
	}
	return nil
}

// fits refuses what looks like a typing mistake: a wave with no cluster, beside a
// cluster with no wave. That cluster would go last, after production.
func (f waveFlags) fits(clusters []fleet.Selected) error {
	empty, stray := slices.Clone(f.order), aks.ID("")
	for _, c := range clusters {
		value, _ := fleet.Tag(c.Resource, f.tag)
		its := func(wave string) bool { return strings.EqualFold(wave, value) }
		if empty = slices.DeleteFunc(empty, its); !slices.ContainsFunc(f.order, its) {
			stray = cmp.Or(stray, c.ID())
		}
	}
	if len(empty) > 0 && stray != "" {
		return usagef("no selected cluster has the tag %s=%s, and %s is in no wave: correct --wave-tag or --waves, or leave %[2]s out", f.tag, empty[0], stray.Short())
	}
	return nil
}

func (o *migrateCommand) runFleet(ctx context.Context, args []string, each migrate.Options) error {
	clusters, gaps, err := o.source.whole(ctx, args)
	if err == nil && len(gaps) == 0 {
		err = o.waves.fits(clusters)
	}
	if err == nil {
		err = o.code.locate(xslices.Map(clusters, func(c fleet.Selected) aks.ID { return c.ID() })...)
	}
	if err == nil && each.Apply {
		_, err = o.source.azure(ctx)
	}
	if err != nil {
		return err
	}
	table := &waveTable{Writer: o.Err, goal: fleet.Rehearsed}
	if each.Apply {
		table.goal = fleet.Migrated
	}
	opts := fleet.Options{Clusters: clusters, Unread: gaps, Migration: each, Code: o.code.locations, WaveTag: o.waves.tag, Waves: o.waves.order, Parallel: o.waves.parallel}
	result, err := fleet.Run(ctx, opts, fleet.Deps{
		Azure: o.source.client, Progress: table, Confirm: o.confirmFleet,
		Migration: func(m *fleet.Member) migrate.Deps {
			return o.deps(m.ID, o.source.sourceOf(m.Selected), &waveRow{Progress: ui.NewWriter(io.Discard), table: table, member: m})
		},
	})
	o.endWith(fleetCodeWarnings(result), func() nextSteps { return o.nextOfFleet(result) })
	if err != nil {
		return err
	}
	if err := o.savePlan(result.SavedPlan(opts)); err != nil {
		return err
	}
	view := o.viewFleet
	if o.output == formatMarkdown {
		view = o.writeFleetRecord
	}
	return o.report(result, func() { view(result) }, result.Err())
}

func (o *migrateCommand) confirmFleet(ctx context.Context, r fleet.Result, warnings finding.List) error {
	writeFleet(o.Err, r)
	o.writeFleetEdits(o.Err, r)
	o.Err.Findings(warnings)
	if o.consent.yes {
		return nil
	}
	return o.Confirm(ctx, "the number of clusters to migrate", strconv.Itoa(len(r.Scheduled())))
}

var fleetColumns = []string{"Wave", "Cluster", "State", "Steps", "Reimages", "Findings"}

func fleetRows(r fleet.Result) [][]string {
	return xslices.Map(r.Members, func(m *fleet.Member) []string {
		reimages := xslices.Sum(m.Steps, func(s migrate.Step) int { return s.Reimages })
		found := cmp.Or(m.Error, codes(m.Findings.Without(finding.CodeNotGiven)))
		return []string{cmp.Or(m.Wave, "-"), m.ID.Short(), string(m.State), strings.Join(xslices.Map(m.Steps, briefStep), ", "), strconv.Itoa(reimages), found}
	})
}

// briefStep returns a step's action, and the pod range if the step chooses one.
func briefStep(s migrate.Step) string {
	if s.After.PodCIDR != s.Before.PodCIDR {
		return string(s.Action) + " " + s.After.PodCIDR
	}
	return string(s.Action)
}

func writeFleet(w *ui.Writer, r fleet.Result) {
	w.Break()
	w.Table("", fleetColumns, fleetRows(r))
	writeGaps(w, r.Unread)
}

func (o *migrateCommand) viewFleet(r fleet.Result) {
	w := o.Out
	writeFleet(w, r)
	if !o.consent.apply {
		o.writeFleetEdits(w, r)
		w.Findings(r.Warnings)
	}
	if r.Count(fleet.Rehearsed) > 0 {
		w.Break()
		w.Prose("", "The rehearsal ran against a local ARM simulator. It does not show what Azure will accept.")
	}
	if left := xslices.Filter(r.Members, func(m *fleet.Member) bool { return m.State == fleet.Blocked || m.State == fleet.Unchecked }); len(left) > 0 {
		w.Break()
		w.Prose("", "Skipped: %s, blocked or unchecked. For the reasons, add -o markdown, or plan one cluster at a time, as in `%s`",
			ui.Count(len(left), "cluster"), shell.Join("akshift", "migrate", string(left[0].ID), "--to", string(r.To())))
	}
	stuck := r.Stuck()
	for _, m := range r.Members {
		if m.Stop != nil || m == stuck {
			w.Findings(xslices.Filter(m.Findings, func(f finding.Finding) bool { return finding.List{f}.Err() != nil }))
			writeStop(w, m.Stop)
		} else if found := m.Migration.CodeFindings(); o.consent.apply && found.Err() != nil {
			w.Heading("The code of %s", m.ID.Short())
			w.Findings(found)
		}
		if code := m.Code; code != nil && code.Proof != nil && code.Proof.ImportFile != "" {
			w.Break()
			w.Prose("", "%s: "+importPending, m.ID.Short(), code.Proof.ImportFile)
		}
	}
	if summary := o.fleetConclusion(r); summary != "" {
		w.Heading("%s", summary)
	}
}

func (o *migrateCommand) fleetConclusion(r fleet.Result) string {
	apply := o.consent.apply
	switch stuck, ready := r.Stuck(), r.Count(fleet.Ready, fleet.Rehearsed); {
	case o.code.write:
		edited := xslices.Filter(r.Members, func(m *fleet.Member) bool { return m.Migration.Edit() != nil && len(m.Migration.Edit().Edited) > 0 })
		return "Edited the code of " + ui.Count(len(edited), "cluster") + ", and changed nothing else."
	case stuck != nil:
		return "Stopped at " + stuck.ID.Short() + ". Fix that cluster, then run the same command, with --reconcile if a step failed."
	case r.Incomplete():
		return "Nothing is started, because part of the selection could not be read. Run the same command again, or exclude that part with --subscription or a filter."
	case r.Holding() != nil:
		return "Not started: no cluster migrates until the objects of every cluster have the reconcile policy skip, which keeps the waves in order."
	case apply && ready+r.Count(fleet.Running, fleet.Paused) > 0:
		return "Not finished. Run the same command to continue."
	case ready == 0 && r.Count(fleet.Committing) > 0:
		return "Not finished: the manifests of " + ui.Count(r.Count(fleet.Committing), "migrated cluster") + " still need a commit."
	case apply:
		return "Migrated: " + ui.Count(r.Count(fleet.Migrated), "cluster") + "."
	case ready > 0:
		return "Ready: " + ui.Count(ready, "cluster") + ". Add --apply to run the migration."
	}
	return ""
}
