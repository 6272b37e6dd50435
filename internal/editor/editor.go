// Package editor says what akshift needs in order to keep a user's own code true to a cluster,
// whatever tool that code is for.
package editor

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/twin"
)

// Editor edits the code of one cluster. It is given settings, and makes the code say their new
// values, whatever the code says now.
type Editor interface {
	// Preview returns the edit, and what to know before the cluster has the settings. It writes
	// nothing, and comes before the other methods. If it is called again, the last call counts.
	Preview(aks.Changes) (Preview, finding.List, error)
	// ProveAhead asks the code's own tool, on scratch copies, what it would plan at each stop: with
	// the code as Write will leave it there, and the cluster as it will be. The last stop is the
	// previewed one. If the preview left anything to the user, the code is planned as it is.
	ProveAhead(context.Context, []Stop) ([]StopPlan, finding.List, error)
	// CheckFiles finds what would keep Write from making the edit that was previewed and proved.
	// What Write has changed since is no obstacle.
	CheckFiles() finding.List
	// Write makes an edit on the way to the previewed one, and returns the files that it changed.
	// It changes none if the preview left anything to the user.
	Write(aks.Changes) (paths []string, _ error)
	// Prove asks the code's own tool whether the code agrees with the live cluster.
	Prove(context.Context) (Proof, finding.List, error)
	// Rehearse asks the same of copies of the code, without the previewed edit and with it,
	// against a twin that has the settings.
	Rehearse(context.Context, *twin.Server) (Rehearsal, finding.List, error)
}

// Preview is an edit that has not been made.
type Preview struct {
	// Address is the cluster's name in the code.
	Address string `json:"address"`
	// Diff is the whole edit, as a unified diff.
	Diff        string       `json:"diff"`
	ManualEdits []ManualEdit `json:"manualEdits"`
	// Ahead is set if the code has the settings already, and so disagrees with the cluster as it is now.
	Ahead bool `json:"ahead,omitempty"`
	// EarlyApply is a sentence that says what the edited code would do to the cluster as it is now.
	EarlyApply string `json:"earlyApply,omitempty"`
}

// Needed reports whether the code lacks anything of the settings.
func (p Preview) Needed() bool { return p.Diff != "" || len(p.ManualEdits) > 0 }

// Paths returns the files of the diff.
func (p Preview) Paths() (paths []string) {
	for line := range strings.Lines(p.Diff) {
		if path, ok := strings.CutPrefix(line, "+++ "); ok {
			paths = append(paths, filepath.FromSlash(strings.TrimSuffix(path, "\n")))
		}
	}
	return paths
}

// ManualEdit is a change that is left to the user.
type ManualEdit struct {
	At Position `json:"at"`
	// Name is what the value is called there, and Value what it must become.
	Name  string `json:"name"`
	Value string `json:"value"`
	Why   string `json:"why"`
	// Shared is set if other clusters use that place too.
	Shared bool `json:"shared,omitempty"`
	// Module, if set, is the downloaded module that has no input for it.
	Module string `json:"module,omitempty"`
}

// Position is a line of a file.
type Position struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p Position) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Plan is what a tool says that applying the code would do to the cluster and its pools.
type Plan interface {
	fmt.Stringer
	// Empty reports whether that is nothing.
	Empty() bool
}

// Stop is a point at which a run can end.
type Stop struct {
	// After names the step before it.
	After string
	// Settings are those of all steps so far.
	Settings aks.Changes
}

// StopPlan is the tool's answer for a [Stop].
type StopPlan struct {
	After string `json:"after"`
	Plan  Plan   `json:"plan"`
	// WithoutEdit is the plan of the code as it is. Only the last stop of a rehearsal has it.
	WithoutEdit Plan `json:"withoutEdit,omitempty"`
}

// Proof is the tool's answer for the live cluster.
type Proof struct {
	Plan Plan `json:"plan"`
	// ImportFile is set if the tool did not know the cluster yet, and a file now imports it.
	ImportFile string `json:"importFile,omitempty"`
	// Backup is set if the tool's state was refreshed, and holds the one before.
	Backup string `json:"stateBackup,omitempty"`
}

// Rehearsal is the tool's answers for a cluster that has the settings.
type Rehearsal struct {
	WithoutEdit Plan `json:"withoutEdit"`
	// WithEdit is nil if the edit is left to the user.
	WithEdit Plan `json:"withEdit,omitempty"`
}
