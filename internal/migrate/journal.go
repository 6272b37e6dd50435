package migrate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/health"
	"github.com/akshift/akshift/internal/xslices"
)

// journalVersion rises only when an older release would misread the file.
const journalVersion = 1

// Journal records a migration. Which steps are done is always read from the
// cluster. The journal adds what the cluster cannot say: what it had before, and
// where to ask why an operation failed.
type Journal struct {
	Version int    `json:"akshiftJournal"`
	Cluster aks.ID `json:"cluster"`
	// UID tells the cluster from an earlier one with the same ID.
	UID          string     `json:"resourceUID,omitempty"`
	To           Target     `json:"to"`
	EngineBefore aks.Engine `json:"engineBefore"`
	// Engine and PodCIDR are what the migration ends with.
	Engine  aks.Engine `json:"engine"`
	PodCIDR string     `json:"podCidr,omitempty"`
	// Health is from before the first write. The first release recorded none.
	Health   *health.Record `json:"health,omitempty"`
	Entries  []Entry        `json:"steps"`
	Finished bool           `json:"finished"`
	// CodeUnproved is set from the end of a migration with code until the closing plan of that code passes.
	CodeUnproved bool `json:"codeUnproved,omitempty"`
}

// Entry records a step.
type Entry struct {
	Action Action `json:"action"`
	Title  string `json:"title,omitempty"`
	// Foreign is set for an operation that akshift found under way, and only waited for.
	Foreign bool `json:"foreign,omitempty"`
	// Settings are the step's. The first release wrote After alone, and reads nothing else.
	Settings aks.Changes `json:"settings,omitempty"`
	After    aks.Network `json:"after"`
	State    EntryState  `json:"state"`
	Started  time.Time   `json:"started,omitzero"`
	// Ended is when akshift saw Azure end it, and Passed when the gates after it passed.
	Ended  time.Time `json:"ended,omitzero"`
	Passed time.Time `json:"passed,omitzero"`
	// Gates are those that were last tried after it, and Stops the times at which gates stopped a run.
	Gates *GateSummary `json:"gates,omitempty"`
	Stops []GateStop   `json:"stops,omitempty"`
	// Waived are the findings that the gates passed only because they were accepted.
	Waived []finding.Code `json:"waived,omitempty"`
	// Operation is the URL to poll while the step runs. It is a secret.
	Operation string `json:"operation,omitempty"`
	Error     string `json:"error,omitempty"`
}

// GateStop records that the gates after a step did not pass.
type GateStop struct {
	At    time.Time      `json:"at"`
	Codes []finding.Code `json:"codes"`
}

// settings returns what the cluster shows once Azure has the step.
func (e *Entry) settings() aks.Changes {
	if len(e.Settings) == 0 {
		return e.After.To(e.After)
	}
	return e.Settings
}

// EntryState is how far a step has come.
type EntryState string

// The states, in order.
const (
	EntrySending  EntryState = "sending"
	EntryAccepted EntryState = "accepted"
	EntryDone     EntryState = "done"
	EntryFailed   EntryState = "failed"
)

// Unfinished reports whether there is a journal, and its migration has not ended.
func (j *Journal) Unfinished() bool { return j != nil && !j.Finished }

// latest returns the last entry of an unfinished migration, or nil.
func (j *Journal) latest() *Entry {
	if !j.Begun() {
		return nil
	}
	return &j.Entries[len(j.Entries)-1]
}

// open returns the step whose end was not recorded, or nil.
func (j *Journal) open() *Entry {
	if last := j.latest(); last != nil && (last.State == EntrySending || last.State == EntryAccepted) {
		return last
	}
	return nil
}

// running reports whether the operation on a busy cluster is that of the last step.
func (j *Journal) running(c *aks.Cluster) bool {
	open := j.open()
	return open != nil && open.settings().ShownBy(c)
}

// Begun reports whether the migration is unfinished, and Azure has had any of its steps.
func (j *Journal) Begun() bool { return j.Unfinished() && len(j.Entries) > 0 }

// paused reports whether the migration is unfinished, and its last step has passed the gates.
func (j *Journal) paused() bool { return j.Begun() && !j.latest().Passed.IsZero() }

// last returns the latest entry of an unfinished migration that matches, or nil.
func (j *Journal) last(match func(*Entry) bool) *Entry {
	if !j.Unfinished() {
		return nil
	}
	for i := range slices.Backward(j.Entries) {
		if match(&j.Entries[i]) {
			return &j.Entries[i]
		}
	}
	return nil
}

func (j *Journal) lastDone() *Entry {
	return j.last(func(e *Entry) bool { return e.State == EntryDone })
}

// sent reports whether Azure has had a step of akshift's own.
func (j *Journal) sent() bool { return j.last(func(e *Entry) bool { return !e.Foreign }) != nil }

// took reports whether Azure has had a step with one of the actions.
func (j *Journal) took(actions ...Action) bool {
	return j.last(func(e *Entry) bool { return slices.Contains(actions, e.Action) }) != nil
}

// installing reports whether the last step that changed anything installs an engine.
func (j *Journal) installing() bool {
	e := j.last(func(e *Entry) bool { return e.Action != Reconcile })
	return e != nil && (e.Action == ToCilium || e.Action == InstallCalico)
}

// leftServicePrincipal reports whether a step has taken the cluster off one.
func (j *Journal) leftServicePrincipal() bool {
	return j.last(func(e *Entry) bool {
		return slices.ContainsFunc(e.Settings, func(d aks.Change) bool { return slices.Equal(d.Path, identityType) && d.From.Is("", "None") })
	}) != nil
}

// history returns the entries with no secret in them.
func (j *Journal) history() []Entry {
	if j == nil {
		return []Entry{}
	}
	return xslices.Map(j.Entries, func(e Entry) Entry {
		e.Title, e.Settings, e.Operation = cmp.Or(e.Title, string(e.Action)), nil, ""
		return e
	})
}

// dropVoid removes the last entries if, as the cluster shows, Azure never had their steps or the
// user has gone back on them. Nor does someone else's failure count.
func (j *Journal) dropVoid(c *aks.Cluster) {
	for j.Begun() && j.void(j.latest(), c) {
		j.dropLatest()
	}
}

func (j *Journal) void(e *Entry, c *aks.Cluster) bool {
	switch {
	case e.Foreign && e.State == EntryFailed:
		return true
	case e.settings().ShownBy(c):
		return false
	case e.State == EntrySending:
		return true
	case e.State == EntryFailed: // The first release recorded a refusal as a failure, and with no time of its end.
		return e.Ended.IsZero()
	}
	return e.Action == RemoveEngine && !c.Working() && c.Network().Engine == j.EngineBefore && c.Network().Mode == e.After.Mode
}

func (j *Journal) dropLatest() { j.Entries = j.Entries[:len(j.Entries)-1] }

// LoadJournal returns the journal of c. It is nil if there is none, or Azure has had none of its steps.
func LoadJournal(path string, c *aks.Cluster) (*Journal, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var j Journal
	switch err := json.Unmarshal(data, &j); {
	case j.Version > journalVersion:
		return nil, errNewerFormat(path, j.Version, journalVersion)
	case err != nil || j.Version < 1 || j.EngineBefore == "":
		return nil, fmt.Errorf("%s is not a journal: move the file elsewhere, and choose the final policy engine with --policy", path)
	}
	if j.dropVoid(c); j.UID != c.UID() || len(j.Entries) == 0 {
		return nil, nil
	}
	return &j, nil
}

// Save writes the journal, for the user's eyes only.
func (j *Journal) Save(path string) error { return saveJSON(path, j, 0o600) }
