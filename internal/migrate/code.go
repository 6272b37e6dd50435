package migrate

import (
	"context"
	"slices"

	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
)

// CodeResult is what became of the user's code.
type CodeResult struct {
	editor.Preview
	// Stops holds the plans that were made ahead of the first write, and Proved is set if they passed.
	Stops     []editor.StopPlan `json:"stops,omitempty"`
	Proved    bool              `json:"proved"`
	Rehearsal *editor.Rehearsal `json:"rehearsal,omitempty"`
	Proof     *editor.Proof     `json:"result,omitempty"`
}

// previewEdit finds the cluster in the user's code, and works the edit out.
func (m *migration) previewEdit(ctx context.Context) error {
	c := m.cluster
	if m.OpenEditor == nil {
		if len(m.Steps) > 0 {
			m.Note(finding.New(finding.CodeNotGiven, c.Name(), "No --terraform folder was given."))
		}
		return nil
	}
	opened, found, err := m.OpenEditor(ctx, c)
	m.Note(found...)
	if opened == nil {
		return err
	}
	preview, found, err := opened.Preview(m.Settings())
	m.editor, m.Code = opened, &CodeResult{Preview: preview}
	m.Note(found...)
	return err
}

// checkCode is the last thing before the first write to Azure.
func (m *migration) checkCode() error {
	if m.editor == nil || m.sent {
		return nil
	}
	m.Findings = slices.DeleteFunc(m.Findings, func(shown finding.Finding) bool {
		return slices.ContainsFunc(m.postponed, func(f finding.Finding) bool { return f.Soften() == shown })
	})
	return m.Check(slices.Concat(m.postponed, m.editor.CheckFiles()), nil)
}

func (m *migration) proveEdit(ctx context.Context) error {
	if m.editor == nil {
		return nil
	}
	proof, found, err := m.editor.Prove(ctx)
	m.Code.Proof = &proof
	return m.Check(found, err)
}
