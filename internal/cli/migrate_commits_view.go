package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/pflag"

	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/fleet"
	"github.com/akshift/akshift/internal/migrate"
	"github.com/akshift/akshift/internal/shell"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// titledDiff is the edit of one commit.
type titledDiff struct{ title, diff string }

// commitDiffs returns the edits that are ahead of a cluster's manifests, in order.
func commitDiffs(r *migrate.ManifestsResult) []titledDiff {
	var own string
	if r.Commit != nil {
		own = r.Commit.Diff
	}
	all := []titledDiff{{"Commit 2 of 3: the new network", r.Diff}}
	switch r.Stage {
	case migrate.StageSkip:
		all = slices.Insert(all, 0, titledDiff{"Commit 1 of 3: set skip", own})
	case migrate.StageLift:
		all = append(all, titledDiff{"Commit 3 of 3: remove skip", own})
	}
	return xslices.Filter(all, func(d titledDiff) bool { return d.diff != "" })
}

// writeCommits prints the edits of something's manifests, and what verify makes of them.
func writeCommits(w *ui.Writer, of string, r *migrate.ManifestsResult) {
	for _, d := range commitDiffs(r) {
		w.Heading("%s, for %s", d.title, of)
		w.Diff(d.diff)
	}
	if len(r.Stops) > 0 {
		w.Heading("What the operator would do to %s if skip were removed after each step", of)
	}
	for _, stop := range r.Stops {
		w.Prose("  ", "%s: %s.", stop.After, stop.Plan)
	}
	if plans := r.Rehearsal; plans != nil {
		w.Heading("What the operator would do once the cluster has migrated")
		writeRehearsalPlans(w, plans)
	}
	if r.Proof != nil {
		w.Heading("Without skip, the operator makes %s.", r.Proof.Plan)
	}
}

// commits writes the section of a change record about manifests.
func (r changeRecord) commits() {
	m := r.Manifests
	r.w.MarkdownHeading(r.level, "Commits")
	r.w.MarkdownParagraph("The migration of " + m.Address + " takes three commits: set the reconcile policy to skip, set the new network, and remove skip. The current stage is: " + string(m.Stage) + ".")
	for _, d := range commitDiffs(m) {
		r.w.MarkdownParagraph(d.title + ".")
		r.w.MarkdownCode("diff", d.diff)
	}
	r.w.MarkdownTable([]string{"After", "The operator would make"}, xslices.Map(m.Stops, func(s editor.StopPlan) []string { return []string{s.After, s.Plan.String()} }))
	if plans := m.Rehearsal; plans != nil {
		r.w.MarkdownParagraph("Without the edit, it would make " + plans.WithoutEdit.String() + ".")
	}
	if m.Proof != nil {
		r.w.MarkdownParagraph("Without skip, the operator makes " + m.Proof.Plan.String() + ".")
	}
}

// commitsConclusion sums up a run that has ended between two commits, and returns "" for any other.
func commitsConclusion(r migrate.Result) string {
	name := r.Cluster.Name()
	switch m := r.Manifests; {
	case m.At(migrate.StageSkip) && r.Stop == nil:
		return "Not started: akshift has not yet seen commit 1 on the live objects of " + name + "."
	case m.At(migrate.StageNetwork, migrate.StageLift):
		return name + " is on " + r.To.String() + ". Not finished: its manifests still need a commit."
	}
	return ""
}

// nextSteps is the last lines of a migration with manifests.
type nextSteps struct {
	paragraphs []string
	command    string
}

// nextOf returns those for one cluster.
func (o *migrateCommand) nextOf(r migrate.Result) nextSteps {
	if r.Manifests == nil || r.Manifests.Next == nil {
		return nextSteps{}
	}
	next := r.Manifests.Next
	return nextSteps{[]string{next.Text + " " + next.Then}, o.again(next.Flag)}
}

// nextOfFleet returns those for several clusters. Their command writes to Azure only if no edit comes first.
func (o *migrateCommand) nextOfFleet(r fleet.Result) (next nextSteps) {
	var flag string
	for _, m := range r.Members {
		if m.Manifests != nil && m.Manifests.Next != nil && m.State != fleet.Blocked {
			next.paragraphs = append(next.paragraphs, m.ID.Short()+": "+m.Manifests.Next.Text)
			if flag != migrate.ApplyFlag {
				flag = cmp.Or(m.Manifests.Next.Flag, flag)
			}
		}
	}
	switch {
	case len(next.paragraphs) == 0:
		return next
	case slices.ContainsFunc(r.Members, func(m *fleet.Member) bool { return m.Manifests.Writable() }):
		return nextSteps{append(next.paragraphs, "To edit the files, run:"), o.again(migrate.WriteFlag)}
	}
	return nextSteps{append(next.paragraphs, "Once every commit is applied, run:"), o.again(flag)}
}

// again returns this command line with another flag in the place of --write and --rehearse. One that has
// --apply keeps it, as that serves every stage.
func (o *migrateCommand) again(flag string) string {
	words := append([]string{"akshift", o.cmd.Name()}, o.cmd.Flags().Args()...)
	o.cmd.Flags().Visit(func(f *pflag.Flag) {
		name, values := f.Name, []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		switch {
		case name == "write", name == "rehearse", name == "apply":
			return
		case name == "save-plan" && o.control.saved:
			name = "from-plan"
		}
		for _, value := range values {
			switch f.NoOptDefVal {
			case "":
				words = append(words, "--"+name, value)
			case value:
				words = append(words, "--"+name)
			}
		}
	})
	if o.consent.apply {
		flag = migrate.ApplyFlag
	}
	return shell.Join(xslices.Filter(append(words, flag), func(word string) bool { return word != "" })...)
}

func (n nextSteps) write(w *ui.Writer) {
	for _, text := range n.paragraphs {
		w.Break()
		w.Prose("", "%s", text)
	}
	if n.command != "" {
		w.Line(ui.Plain, "  %s", n.command)
	}
}

func (n nextSteps) writeMarkdown(w *ui.Writer) {
	if n.command == "" {
		return
	}
	w.MarkdownHeading(2, "What to do next")
	for _, text := range n.paragraphs {
		w.MarkdownParagraph(text)
	}
	w.MarkdownCode("sh", n.command)
}
