package migrate

import (
	"context"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/xslices"
)

// CodeResult is what became of the user's code.
type CodeResult struct {
	editor.Preview
	// Stops holds the plans that were made ahead of the first write, and Proved is set if they passed.
	Stops     []editor.StopPlan `json:"stops,omitempty"`
	Proved    bool              `json:"proved"`
	Rehearsal *editor.Rehearsal `json:"rehearsal,omitempty"`
	// Edited lists the files that this run changed.
	Edited []string      `json:"edited"`
	Proof  *editor.Proof `json:"result,omitempty"`
	// Stale is set if the run ends with Azure ahead of this copy of the code.
	Stale bool `json:"stale"`
	// Warning says, in sentences, which code must not be applied now.
	Warning string `json:"warning,omitempty"`

	// Unfinished is set if an earlier run took the last step, and its closing plan did not pass.
	Unfinished bool `json:"-"`
}

// Edit returns what became of the code, of either kind. It is nil if there is none.
func (r Result) Edit() *CodeResult {
	if r.Manifests != nil {
		return r.Manifests.CodeResult
	}
	return r.Code
}

// CodeFindings returns the findings that are about the user's code.
func (r Result) CodeFindings() finding.List {
	return xslices.Filter(r.Findings, func(f finding.Finding) bool { return slices.Contains(r.aboutCode, f) })
}

func (m *migration) noteOfCode(found ...finding.Finding) {
	m.NoteNew(found...)
	m.aboutCode.Add(m.Overrides.Apply(found)...)
}

// previewEdit finds the cluster in the user's code, and works the edit out.
func (m *migration) previewEdit(ctx context.Context) error {
	c := m.cluster
	if m.OpenEditor == nil {
		if len(m.Steps) > 0 {
			m.Note(finding.New(finding.CodeNotGiven, c.Name(), "No --terraform folder was given."))
			m.Note(staleManifests(c)...)
		}
		return nil
	}
	opened, found, err := m.OpenEditor(ctx, c)
	m.noteOfCode(found...)
	if opened == nil {
		return err
	}
	// Between two steps, code that lacks the last may still have all that Azure displays.
	keptUp := false
	if m.Resumed && len(m.Steps) > 0 {
		soFar, _, err := opened.Preview(m.Settings().As(c))
		keptUp = err == nil && !soFar.Needed()
	}
	preview, found, err := opened.Preview(m.Settings())
	m.editor, m.codeDiffers = opened, preview.Needed() && !keptUp
	m.code = &CodeResult{Preview: preview, Edited: []string{}}
	if m.manifests, _ = opened.(editor.Operated); m.manifests != nil {
		m.Manifests = &ManifestsResult{CodeResult: m.code, Stage: StageSkip}
	} else {
		m.Code, m.code.Unfinished = m.code, m.journal != nil && m.journal.CodeUnproved
	}
	m.noteOfCode(found...)
	return err
}

// checkCode is the last thing before each write to Azure.
func (m *migration) checkCode(ctx context.Context) error {
	if m.editor == nil {
		return nil
	}
	softened := xslices.Map(m.postponed, finding.Finding.Soften)
	m.Findings = xslices.Filter(m.Findings, func(f finding.Finding) bool { return !slices.Contains(softened, f) })
	m.noteOfCode(slices.Concat(m.postponed, m.editor.CheckFiles())...)
	m.postponed = nil
	return m.Check(nil, m.checkSkip(ctx))
}

// writeEdit notes the settings that Azure shows, and brings the code into step with them.
func (m *migration) writeEdit(shown aks.Changes) error {
	m.displayed = shown.Network(m.cluster)
	if m.editor == nil {
		return nil
	}
	err := m.edit(shown)
	if err != nil {
		advice := "do not apply the Terraform code: it"
		if m.manifests != nil {
			advice = "keep the reconcile policy skip: the manifests"
		}
		m.Progress.Warn("%s could not be edited to specify %s: %v", advice, outcome(m.displayed, shown), err)
	}
	return err
}

// writeWholeEdit makes the previewed edit, for a pull request. A blocker stops it, since an apply of
// that code would start the migration. A check that could not run does not: --apply runs it again.
func (m *migration) writeWholeEdit() error {
	if m.editor == nil || m.byHand() || m.Findings.Has(finding.Blocker) {
		return nil
	}
	if m.noteOfCode(m.editor.CheckFiles()...); m.Findings.Has(finding.Blocker) {
		return nil
	}
	err := m.edit(m.Settings())
	m.codeIsFinal = err == nil && m.code.Needed()
	return err
}

// edit makes the code say some settings, unless that is left to the user.
func (m *migration) edit(settings aks.Changes) error {
	paths, err := m.editor.Write(settings)
	for _, path := range paths {
		m.Progress.Done("edited %s to specify %s", path, outcome(settings.Network(m.cluster), settings))
	}
	m.code.Edited = xslices.Unique(append(m.code.Edited, paths...))
	m.codeDiffers = err != nil || m.byHand()
	return err
}
