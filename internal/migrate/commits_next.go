package migrate

import (
	"fmt"
	"strings"

	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/xslices"
)

// Next is what the user is to do after a run that leaves a migration with manifests unfinished.
type Next struct {
	// Text is in sentences, and Then leads to the command.
	Text string `json:"text"`
	Then string `json:"-"`
	// Flag is the one that the command then needs, if any.
	Flag string `json:"flag,omitempty"`
}

// The flags of a [Next].
const (
	WriteFlag = "--write"
	ApplyFlag = "--apply"
)

var commitNumbers = map[Stage]int{StageSkip: 1, StageMigrate: 2, StageNetwork: 2, StageLift: 3}

func (m *migration) commitMessage(stage Stage) string {
	name := m.cluster.Name()
	return map[Stage]string{
		StageSkip:    "Set the reconcile policy of " + name + " to skip for its migration",
		StageNetwork: "Move " + name + " to " + m.To.String(),
		StageLift:    "Restore the reconcile policy of " + name,
	}[stage]
}

// guide says, however the run has ended, what remains of a migration with manifests.
func (m *migration) guide() {
	r := m.Manifests
	if !r.Unfinished() {
		return
	}
	if m.Findings.Has(finding.Blocker) && r.Commit != nil && !r.Commit.Written {
		r.Commit = nil
	}
	r.Stale, r.Next = m.moved() && m.codeDiffers, m.next()
	if m.Findings.Contains(finding.ManagerUnread) {
		r.Next.Text += " The next run needs a --management-context in which akshift can read the objects."
	}
	m.Note(m.about(finding.CommitPending, "%s", m.describeStage()))
}

// describeStage says what the stage waits for.
func (m *migration) describeStage() string {
	r := m.Manifests
	state := map[Stage]string{
		StageSkip:    "akshift changes nothing in Azure until a commit has set the reconcile policy of the cluster's objects to skip.",
		StageMigrate: "The cluster's objects must keep the reconcile policy skip until the cluster has migrated.",
		StageNetwork: "The cluster has migrated, but its objects do not have the new network yet.",
		StageLift:    "The cluster has migrated, but its objects still have the reconcile policy skip.",
	}[r.Stage]
	if r.Commit == nil {
		return state
	}
	// Once an edit is made, it goes without saying that every object lacks it.
	lags := r.Commit.Lagging
	if r.Commit.Diff != "" {
		lags = lags[:min(len(lags), 1)]
	}
	return strings.Join(append([]string{state}, xslices.Map(lags, func(l editor.Lag) string { return l.Object + " " + l.Why })...), " ")
}

func (m *migration) next() *Next {
	const thenRun, onceApplied = "Then run:", "Once the commit is applied, run:"
	r := m.Manifests
	commit, heading := r.Commit, fmt.Sprintf("Commit %d of 3", commitNumbers[r.Stage])
	afterwards := map[Stage]string{StageSkip: ApplyFlag, StageNetwork: WriteFlag}[r.Stage]
	switch {
	case r.Stage == StageMigrate && m.Findings.Has(finding.Blocker):
		return &Next{m.whileMigrating() + " Clear the blockers.", thenRun, ApplyFlag}
	case r.Stage == StageMigrate:
		return &Next{m.whileMigrating(), "To continue the migration in Azure, run:", ApplyFlag}
	case commit == nil && r.Stage == StageSkip:
		return &Next{"Clear the blockers before the first commit.", thenRun, WriteFlag}
	case commit == nil:
		return &Next{"Keep the reconcile policy skip for now. Resolve the findings, and commit the changes: `akshift sync` updates manifests that have drifted from the cluster.", thenRun, WriteFlag}
	case len(commit.ManualEdits) > 0:
		edits := xslices.Map(commit.ManualEdits, func(e editor.ManualEdit) string {
			return fmt.Sprintf("At %s, %s must become %s. %s", e.At, e.Name, e.Value, e.Why)
		})
		return &Next{fmt.Sprintf("%s must be made and pushed by hand. %s", heading, strings.Join(edits, " ")), onceApplied, afterwards}
	case r.Writable():
		return &Next{heading + " is not written yet.", "To edit the files, run:", WriteFlag}
	}
	text := fmt.Sprintf("%s, %q: commit and push %s", heading, commit.Message, strings.Join(commit.Files, ", "))
	if len(m.code.Edited) == 0 {
		text += ", if you have not already"
	}
	return &Next{text + ".", onceApplied, afterwards}
}

func (m *migration) whileMigrating() string {
	switch {
	case len(m.code.Edited) > 0:
		return fmt.Sprintf("Keep the reconcile policy skip. While it is set, you may commit %s.", strings.Join(m.code.Edited, ", "))
	case !m.Resumed && !m.Started && len(m.Steps) > 0:
		return "Commit 1 of 3 is applied: the objects have the reconcile policy skip."
	}
	return "Keep the reconcile policy skip for now."
}
