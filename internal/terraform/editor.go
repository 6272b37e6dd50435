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
// [editor.Editor] that edits the network and the identity of a migration, and the base of a [Syncer].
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
	// pending is set if the cluster does not have the network of the goal yet.
	pending bool
	// previewed is the whole edit. written holds what Write has made of the previewed code so far, by path.
	previewed source.Edit
	written   map[string]safefile.Change
	// paths lists the files of the edits that have been worked out, for any stop.
	paths []string
	// changed is the first file that someone else has been seen to change.
	changed string
	// shownIdentity is the one that Write was last given.
	shownIdentity source.Identity
	// appliedPodCIDR is the pod range in the state.
	appliedPodCIDR string
	// children, if sync has set them, take the place of the pools of the code.
	children []child
	// adopts is set if the code is to import what the state lacks, and is compared with the state that comes of that.
	adopts bool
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
	e, found, err := o.open(ctx, c)
	if e == nil {
		return nil, found, err
	}
	return e, nil, nil
}

func (o EditorOptions) open(ctx context.Context, c *aks.Cluster) (*Editor, finding.List, error) {
	e := &Editor{EditorOptions: o, cluster: c}
	hasState, err := e.readState(ctx)
	if err != nil {
		return nil, nil, err
	}
	found, err := e.findCode()
	if err != nil || len(found) > 0 {
		return nil, found, err
	}
	if hasState && e.Live && e.willImport() {
		o.Progress.Warn("the state of %s (workspace %s) does not contain %s, so --apply adds an import block: "+
			"if the cluster is in another state, select that workspace or backend first", o.Root.Dir, o.Root.WorkspaceName(), c.Name())
	}
	return e, nil, nil
}

func (e *Editor) findCode() (finding.List, error) {
	root, c, state := e.Root, e.cluster, e.state
	code, err := root.Find(c.ID(), state.addressOf(c.ID()))
	if missing, ok := errors.AsType[*source.NotFoundError](err); ok {
		return finding.List{notFound(root, missing)}, nil
	}
	if err != nil {
		return nil, err
	}
	for _, h := range state.instances() {
		switch {
		case h.Address != code.Address:
		case h.ID.Equal(c.ID()):
			e.appliedPodCIDR = state.doc.Get(h.path + ".attributes.network_profile.0.pod_cidr").Text()
		default:
			return finding.List{finding.New(finding.CodeNotFound, root.Dir, "%s has this cluster's name, but in the state it is another cluster: %s.", h.Address, h.ID).
				Fix("Give this cluster's own folder, and select its workspace and backend there.")}, nil
		}
	}
	e.code, e.program.inputs = code, code.Inputs()
	return nil, nil
}

func notFound(root source.Root, missing *source.NotFoundError) finding.Finding {
	f := finding.New(finding.CodeNotFound, root.Dir, "%s.", missing.Reason)
	if missing.Remedy != "" {
		return f.Fix("%s", missing.Remedy)
	}
	return f
}

// Preview implements [editor.Editor].
func (e *Editor) Preview(settings aks.Changes) (editor.Preview, finding.List, error) {
	e.pending = settings.Network(e.cluster) != e.cluster.Network()
	e.goal = e.goalOf(settings)
	edit := e.code.Edit(e.goal)
	for _, d := range settings.Differing() {
		if !aks.InNetwork(d.Path) && (!inIdentity(d) || e.goal.Identity == source.Identity{}) {
			other := editor.ManualEdit{At: e.code.At, Name: d.Property(), Value: d.To.String(), Why: "it can edit only the network settings and the managed identity"}
			edit.Manual = append(edit.Manual, other)
		}
	}
	e.manual, e.previewed = len(edit.Manual) > 0, edit
	e.paths = xslices.Map(edit.Files, func(c safefile.Change) string { return c.Path })

	limits := e.providerLimits()
	preview := editor.Preview{Address: e.code.Address, Diff: diff(edit.Files), ManualEdits: append([]editor.ManualEdit{}, edit.Manual...)}
	preview.Ahead = e.isAhead() && e.code.Edit(e.goalOf(settings.As(e.cluster))).Needed()
	if preview.Needed() || preview.Ahead {
		preview.EarlyApply = e.earlyApply(limits)
	}
	return preview, slices.Concat(e.editFindings(edit), ignoredByGit(e.paths), e.checkProvider(limits), e.codeFindings()), nil
}

func (e *Editor) editFindings(edit source.Edit) (found finding.List) {
	for _, m := range edit.Manual {
		f := finding.New(finding.CodeNeedsHandEdit, e.code.Address, "%s.", manualStep(m))
		switch {
		case m.Module != "":
			f = f.Fix("Release a version of the module that has an input for %s, or upgrade to a version that has one. Then run the same command again.", m.Name)
		case m.Shared:
			f = f.Fix("Keep the shared value for the other clusters: add a variable whose default is the old value, and set the variable for this cluster only. Then run the same command again.")
		}
		found.Add(f)
	}
	if edit.Needed() {
		found.Add(finding.New(finding.PausePipeline, e.code.Root.Dir, "Any copy of this code without the edit will plan to replace or change the cluster."))
		if !e.code.Guarded {
			found.Add(finding.New(finding.CodeUnguarded, e.code.Address, "The resource at %s has no prevent_destroy.", e.code.At))
		}
	}
	return found
}

// manualStep says what the user must do, without a full stop.
func manualStep(m editor.ManualEdit) string {
	if m.Module != "" {
		return fmt.Sprintf("%s: %s has no input for %s, which must become %s. The module needs a new release first", m.At, m.Module, m.Name, m.Value)
	}
	return fmt.Sprintf("%s: set %s to %s for this cluster. akshift cannot make this edit, because %s", m.At, m.Name, m.Value, m.Why)
}

// codeFindings says what else there is to know of the code.
func (e *Editor) codeFindings() (found finding.List) {
	if e.code.Assumed {
		found.Add(finding.New(finding.CodeAssumed, e.code.Address, "The name at %s is computed, and may be %s.", e.code.At, e.cluster.Name()))
	}
	for _, m := range e.code.Absent {
		found.Add(finding.New(finding.ModuleMissing, m.Address, "Its source %s has no Terraform files.", m.Source).At(m.At.File, m.At.Line))
	}
	if e.cluster.Kubenet() && e.goal.Network.Mode == aks.Overlay {
		for _, r := range e.code.InRouteTable(e.cluster.NodeGroupID().Name()) {
			found.Add(finding.New(finding.RouteTableDeleted, r.To, "This resource needs the route table in %s, which the migration deletes. After that, an apply of this code fails.", e.cluster.NodeGroupID().Name()).
				Fix("Before the next apply, move the resource to a route table of your own, or remove it from the code.").At(r.At.File, r.At.Line))
		}
	}
	return found
}

// goalOf returns what the code must say for the cluster to have some settings.
func (e *Editor) goalOf(settings aks.Changes) source.Goal {
	goal := source.Goal{Network: settings.Network(e.cluster), Profile: map[string]string{}}
	// Code that has yet to be migrated is taken to have the live range. The proof would show if it has not.
	goal.KeepsPodCIDR = goal.Network.PodCIDR == e.appliedPodCIDR || e.pending && goal.Network.PodCIDR == e.cluster.Network().PodCIDR
	if slices.ContainsFunc(settings, inIdentity) {
		goal.Identity = identityOf(settings.Apply(e.cluster.Doc))
	}
	for _, d := range profileDefaults {
		if live := e.cluster.Property("networkProfile." + d.property); live.Text() != "" && !live.Is(d.value) {
			goal.Profile[d.attribute] = live.Text()
		}
	}
	return goal
}

// profileDefaults are the other attributes that a new network_profile sets, unless it says otherwise.
var profileDefaults = []struct{ attribute, property, value string }{
	{"outbound_type", "outboundType", "loadBalancer"},
	{"load_balancer_sku", "loadBalancerSku", "standard"},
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

// diff shows an edit. Of the values in it that could be secrets, it shows those that are public.
func diff(files []safefile.Change, public ...string) string {
	var all strings.Builder
	for _, file := range files {
		all.WriteString(source.Diff(file.Path, file.Old, file.New, public...))
	}
	return all.String()
}
