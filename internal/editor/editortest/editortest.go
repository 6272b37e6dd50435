// Package editortest has an editor for the tests of procedures.
package editortest

import (
	"context"
	"errors"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/twin"
	"github.com/akshift/akshift/internal/xslices"
)

// Editor is an [editor.Editor] for code that is one line, which names a network.
type Editor struct {
	// Path is the file of that line, and Says the network in it.
	Path string
	Says aks.Network
	// ByHand leaves every edit to the user.
	ByHand bool
	// Unproved is why no plan can be made ahead, Objections what one finds, and Obstacles what CheckFiles does.
	Unproved              error
	Objections, Obstacles finding.List
	// Drifted fails the closing plan.
	Drifted bool
	// Called is told the name of each call, and an error from it fails a Write.
	Called func(method string) error
	// Stops holds those of the last proof.
	Stops []editor.Stop

	cluster *aks.Cluster
	goal    aks.Network
}

// Plan is an [editor.Plan].
type Plan string

// The plans of an [Editor].
const (
	NoChange    Plan = "no change"
	Replacement Plan = "a replacement"
)

func (p Plan) String() string { return string(p) }

// Empty implements [editor.Plan].
func (p Plan) Empty() bool { return p == NoChange }

func planOf(code, cluster aks.Network) Plan {
	if code == cluster {
		return NoChange
	}
	return Replacement
}

// Open returns the editor, for a cluster.
func (e *Editor) Open(_ context.Context, c *aks.Cluster) (editor.Editor, finding.List, error) {
	e.cluster = c
	return e, nil, e.Called("Open")
}

// Preview implements [editor.Editor].
func (e *Editor) Preview(settings aks.Changes) (editor.Preview, finding.List, error) {
	preview := editor.Preview{Address: "the code", EarlyApply: "An apply would start it."}
	switch e.goal = settings.Network(e.cluster); {
	case e.ByHand:
		preview.ManualEdits = []editor.ManualEdit{{Name: "network", Value: e.goal.String()}}
		return preview, finding.List{finding.New(finding.CodeNeedsHandEdit, preview.Address, "It is computed.")}, nil
	case e.Says != e.goal:
		preview.Diff = "--- " + e.Path + "\n+++ " + e.Path + "\n-" + e.Says.String() + "\n+" + e.goal.String() + "\n"
	default:
		preview.Ahead = e.Says != e.cluster.Network()
	}
	return preview, nil, nil
}

// ProveAhead implements [editor.Editor].
func (e *Editor) ProveAhead(_ context.Context, stops []editor.Stop) ([]editor.StopPlan, finding.List, error) {
	e.Stops = stops
	switch err := errors.Join(e.Called("ProveAhead"), e.Unproved); {
	case err != nil:
		return nil, nil, err
	case e.ByHand && e.Says != e.goal:
		return []editor.StopPlan{{After: stops[0].After, Plan: Replacement}}, notQuiet(), nil
	}
	plans := xslices.Map(stops, func(s editor.Stop) editor.StopPlan { return editor.StopPlan{After: s.After, Plan: NoChange} })
	plans[len(plans)-1].WithoutEdit = planOf(e.Says, e.goal)
	return plans, e.Objections, nil
}

func notQuiet() finding.List {
	return finding.List{finding.New(finding.CodeNotQuiet, "the code", "The plan shows a replacement.")}
}

// CheckFiles implements [editor.Editor].
func (e *Editor) CheckFiles() finding.List {
	_ = e.Called("CheckFiles")
	return e.Obstacles
}

// Write implements [editor.Editor].
func (e *Editor) Write(settings aks.Changes) ([]string, error) {
	network := settings.Network(e.cluster)
	if e.ByHand || e.Says == network {
		return nil, nil
	}
	if err := e.Called("Write"); err != nil {
		return nil, err
	}
	e.Says = network
	return []string{e.Path}, nil
}

// Prove implements [editor.Editor].
func (e *Editor) Prove(context.Context) (editor.Proof, finding.List, error) {
	if err := e.Called("Prove"); err != nil {
		return editor.Proof{}, nil, err
	}
	if e.Drifted || e.Says != e.goal {
		return editor.Proof{Plan: Replacement}, notQuiet(), nil
	}
	return editor.Proof{Plan: NoChange}, nil, nil
}

// Rehearse implements [editor.Editor].
func (e *Editor) Rehearse(context.Context, *twin.Server) (editor.Rehearsal, finding.List, error) {
	return editor.Rehearsal{WithoutEdit: planOf(e.Says, e.goal), WithEdit: NoChange}, nil, e.Called("Rehearse")
}
