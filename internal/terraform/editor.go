package terraform

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/statedir"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// Editor keeps the user's own Terraform in step with a cluster that changes outside it. It is an
// [editor.Editor] that edits the network and the identity, and leaves any other setting to the user.
type Editor struct {
	EditorOptions
	program Program
	cluster *aks.Cluster
	code    *source.Cluster
	state   State
	// unread says why the state could not be read.
	unread error
	// goal is that of the preview, and manual is set if that left the edit to the user.
	goal   source.Goal
	manual bool
	// identityMoved is set once the cluster has shown the identity of the goal.
	identityMoved bool
}

// EditorOptions says where the code is, and what will be asked of its [Editor].
type EditorOptions struct {
	Root source.Root
	// Dir is the folder of Root as the user typed it.
	Dir         string
	FindProgram func() (Program, error)
	// Live is set if the cluster was read from Azure, and so the state may be read too.
	Live, WillRehearse, WillApply bool
	StateDir                      statedir.Dir
	Progress                      ui.Progress
}

// Open finds the code for a cluster. If there is none, it returns a finding and no editor.
func (o EditorOptions) Open(ctx context.Context, c *aks.Cluster) (editor.Editor, finding.List, error) {
	e := &Editor{EditorOptions: o, cluster: c}
	hasState, err := e.readState(ctx)
	if err != nil {
		return nil, nil, err
	}
	found, err := e.findCode()
	if err != nil || len(found) > 0 {
		return nil, found, err
	}
	if hasState && e.willImport() {
		o.Progress.Warn("the state of %s, in the workspace %s, does not hold %s, so --apply adds an import block: "+
			"if another state holds it, select that one first", o.Root.Dir, o.Root.WorkspaceName(), c.Name())
	}
	return e, nil, nil
}

func (e *Editor) findCode() (finding.List, error) {
	root, c, state := e.Root, e.cluster, e.state
	code, err := root.Find(c.ID(), state.addressOf(c.ID()))
	if missing, ok := errors.AsType[*source.NotFoundError](err); ok {
		return finding.List{finding.New(finding.CodeNotFound, root.Dir, "%s.", missing.Reason)}, nil
	}
	if err != nil {
		return nil, err
	}
	for _, h := range state.instances() {
		switch {
		case h.Address != code.Address:
		case h.ID.Equal(c.ID()):
			code.AppliedPodCIDR = state.doc.Get(h.path + ".attributes.network_profile.0.pod_cidr").Text()
		default:
			return finding.List{finding.New(finding.CodeNotFound, root.Dir, "%s has its name, and in the state is another cluster: %s.", h.Address, h.ID).
				Fix("Name this cluster's own folder, and select its workspace and backend there.")}, nil
		}
	}
	e.code = code
	return nil, nil
}

// Preview implements [editor.Editor].
func (e *Editor) Preview(settings aks.Changes) (editor.Preview, finding.List, error) {
	e.goal = e.goalOf(settings)
	edit, err := e.code.Edit(e.goal)
	if err != nil {
		return editor.Preview{}, nil, err
	}
	for _, d := range settings.Differing() {
		if !aks.InNetwork(d.Path) && (!inIdentity(d) || e.goal.Identity == source.Identity{}) {
			other := editor.ManualEdit{At: e.code.At, Name: d.Property(), Value: d.To.String(), Why: "it edits only the network and the managed identity"}
			edit.Manual = append(edit.Manual, other)
		}
	}
	e.manual = len(edit.Manual) > 0

	preview := editor.Preview{Address: e.code.Address, Diff: diff(edit.Files), ManualEdits: append([]editor.ManualEdit{}, edit.Manual...)}
	var found finding.List
	for _, h := range edit.Manual {
		found.Add(finding.New(finding.CodeNeedsHandEdit, e.code.Address, "%s: set %s to %s for this cluster. akshift does not, as %s.", h.At, h.Name, h.Value, h.Why))
	}
	if len(edit.Files)+len(edit.Manual) > 0 {
		found.Add(finding.New(finding.PausePipeline, e.code.Root.Dir, "Any copy of this code without the edit will plan to replace or change the cluster."))
		if !e.code.Guarded {
			found.Add(finding.New(finding.CodeUnguarded, e.code.Address, "The resource at %s has no prevent_destroy.", e.code.At))
		}
	}
	return preview, found, nil
}

// goalOf returns what the code must say for the cluster to have some settings.
func (e *Editor) goalOf(settings aks.Changes) source.Goal {
	goal := source.Goal{Network: settings.Network(e.cluster)}
	if slices.ContainsFunc(settings, inIdentity) {
		goal.Identity = identityOf(settings.Apply(e.cluster.Doc))
	}
	return goal
}

func inIdentity(d aks.Change) bool { return d.Path.HasPrefix(jsondoc.Path{"identity"}) }

// identityOf returns the managed identity in a cluster's document. AKS takes at most one.
func identityOf(cluster jsondoc.Value) source.Identity {
	switch kind, id := cluster.Get("identity.type"), (&aks.Cluster{Resource: aks.Resource{Doc: cluster}}).UserIdentity(); {
	case kind.Is("SystemAssigned"):
		return source.Identity{Type: "SystemAssigned"}
	case kind.Is("UserAssigned") && id != "":
		return source.Identity{Type: "UserAssigned", ID: id}
	}
	return source.Identity{}
}

func diff(files []safefile.Change) string {
	var all strings.Builder
	for _, file := range files {
		all.WriteString(source.Diff(file.Path, file.Old, file.New))
	}
	return all.String()
}

// Write implements [editor.Editor].
func (e *Editor) Write(settings aks.Changes) ([]string, error) {
	if e.manual {
		return nil, nil
	}
	goal := e.goalOf(settings)
	moved := goal.Identity.Equal(e.goal.Identity)
	undone := e.identityMoved && !moved && slices.ContainsFunc(settings, inIdentity)
	e.identityMoved = e.identityMoved || moved
	if !moved && !undone {
		goal.Identity = source.Identity{} // Its step is yet to come.
	}

	edit, err := e.code.Edit(goal)
	if err == nil && len(edit.Manual) > 0 && goal.Network.Engine == aks.NoEngine {
		// Code that names an engine too early plans an update. Code that stays on
		// the old mode for want of that edit plans a replacement.
		goal.Network.Engine = e.goal.Network.Engine
		edit, err = e.code.Edit(goal)
	}
	switch {
	case err != nil:
		return nil, err
	case undone && (goal.Identity == source.Identity{} || len(edit.Manual) > 0):
		return nil, fmt.Errorf("%s: the cluster has its old identity again, and akshift cannot put that block back: restore it from version control", e.code.At)
	}
	return writeEdit(edit.Files)
}

func writeEdit(files []safefile.Change) ([]string, error) {
	if err := safefile.Apply(files...); err != nil {
		return nil, err
	}
	return xslices.Map(files, func(c safefile.Change) string { return c.Path }), nil
}

// editAt returns what Write would change, from the code as it was previewed, once the cluster has some settings.
func (e *Editor) editAt(settings aks.Changes) ([]safefile.Change, error) {
	if e.manual {
		return nil, nil
	}
	edit, err := e.code.Edit(e.goalOf(settings))
	return edit.Files, err
}

// CheckFiles implements [editor.Editor].
func (e *Editor) CheckFiles() finding.List { return nil }
