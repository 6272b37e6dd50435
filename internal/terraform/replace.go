package terraform

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/xslices"
)

// Replacement puts plain resources in the place of a call of Azure/aks/azurerm.
type Replacement struct {
	// Module is the address of the call.
	Module string `json:"module"`
	// Instances has all that the state holds under it. It is empty once the replacement is applied.
	Instances []Instance `json:"instances"`
	// Providers are those that Terraform needs once more, to forget their resources.
	Providers []string `json:"providers"`
	// Diff is the edit of the user's own files. It is empty if that has been made.
	Diff string `json:"diff"`

	// Code has the new files, and imports of what the state lacks. It has no files if they have been written.
	Code Code `json:"-"`
	// Edits are the changes of Diff.
	Edits []safefile.Change `json:"-"`

	cluster *aks.Cluster
	state   State
	call    *source.ModuleCall
	// main is the cluster in the state, and code the cluster in the code.
	main held
	code *source.Cluster
}

// Instance is a resource instance of the module, and what becomes of it.
type Instance struct {
	Address string `json:"address"`
	Fate    Fate   `json:"fate"`
	// To is where it is moved.
	To string `json:"to,omitempty"`
	// Reason says why it is forgotten, or why it is kept though Azure does not hold it.
	Reason string `json:"reason,omitempty"`
}

// Fate is what becomes of an [Instance].
type Fate string

// The fates. Nothing is destroyed.
const (
	Moved     Fate = "moved"
	Forgotten Fate = "forgotten"
)

// ReplaceOptions says which call to replace.
type ReplaceOptions struct {
	Root source.Root
	Call *source.ModuleCall
	// Name is as in [Options].
	Name  string
	State State
}

// Replace works out how a cluster leaves the module, and writes nothing. It is an error if the state
// does not show where the cluster is.
func Replace(c *aks.Cluster, opts ReplaceOptions) (*Replacement, finding.List, error) {
	call, state := opts.Call, opts.State
	r := &Replacement{Module: call.Address, Instances: []Instance{}, Providers: []string{}, cluster: c, state: state, call: call}
	r.main = xslices.First(state.instances(), func(h held) bool {
		return h.ID.Equal(c.ID()) && strings.HasPrefix(h.Address, call.Address+"."+string(azurerm.Cluster)+".")
	})
	if r.main.Address == "" {
		return r, nil, r.notHeld(opts.Root)
	}

	folder, err := ReadFolder(opts.Root.Dir)
	if err != nil {
		return r, nil, err
	}
	address := r.main.Address
	if call.Gone() {
		if found := r.readFates(folder); len(found) > 0 {
			return r, found, nil
		}
		address, _ = call.Follow(address)
	}
	r.code, err = opts.Root.Find(c.ID(), address)
	if missing, ok := errors.AsType[*source.NotFoundError](err); ok {
		return r, finding.List{notFound(opts.Root, missing)}, nil
	}
	if err != nil || call.Gone() {
		return r, nil, err
	}
	if found := slices.Concat(Obstacles(c), r.unsettled(folder)); len(found) > 0 {
		return r, found, nil
	}
	return r, slices.Concat(r.callFindings(folder), r.write(folder, opts.Name)), nil
}

// notHeld says why the module does not hold the cluster, or returns nil if the cluster has left it.
func (r *Replacement) notHeld(root source.Root) error {
	state := fmt.Sprintf("the state of %s (workspace %s)", root.Dir, root.WorkspaceName())
	holder, name := r.state.addressOf(r.cluster.ID()), r.cluster.Name()
	outer, _, inModule := strings.Cut(holder, "."+string(azurerm.Cluster)+".")
	switch {
	case holder == "":
		return fmt.Errorf("%s does not contain %s: select the cluster's backend and workspace, or adopt the cluster without --replace-module", state, name)
	case inModule && strings.Contains(withoutKeys(outer), ".module."):
		return fmt.Errorf("%s has %s in %s, which is inside another module: %s", state, name, outer, source.RootCallsOnly)
	case inModule:
		return fmt.Errorf("%s has %s under %s, not under %s: pass --replace-module '%[3]s'", state, name, outer, r.Module)
	case !r.call.Gone() || len(r.state.under(r.Module)) > 0:
		return fmt.Errorf("%s has %s as %s, not under %s", state, name, holder, r.Module)
	}
	return nil
}

// readFates takes them, and the imports, from the blocks in the code, which the user may have edited.
func (r *Replacement) readFates(folder Folder) (found finding.List) {
	for _, file := range folder.files {
		if file.adopted.Equal(r.cluster.ID()) {
			r.Code.Imports = append(r.Code.Imports, file.imports...)
		}
	}
	for _, h := range r.state.under(r.Module) {
		switch to, forgotten := r.call.Follow(h.Address); {
		case forgotten && h.Address != r.main.Address:
			r.forget(h, "")
		case !forgotten && !source.Within(to, r.Module):
			r.Instances = append(r.Instances, Instance{h.Address, Moved, to, keptBecause[h.typ]})
		default:
			found.Add(finding.New(finding.ModuleStateUnsettled, h.Address, "The module call was removed, but no moved block moves this resource out of the module.").
				Fix("Do not apply. Restore the call of %s, and run the same command again.", r.Module))
		}
	}
	return found
}

// forget notes that an instance leaves the state. With no reason, it gives that of the type.
func (r *Replacement) forget(h held, reason string) {
	if reason == "" {
		reason, _ = whyForgotten(h.typ)
	}
	r.Instances = append(r.Instances, Instance{Address: h.Address, Fate: Forgotten, Reason: reason})
	if name, _ := r.state.providerOf(h); name != providerSource && !strings.HasPrefix(name, "builtin/") {
		r.Providers = slices.Sorted(slices.Values(xslices.Unique(append(r.Providers, name))))
	}
}

// unsettled finds what the next apply would do to the module's instances, whatever the new code says.
func (r *Replacement) unsettled(folder Folder) (found finding.List) {
	add := func(subject, format string, args ...any) {
		found.Add(finding.New(finding.ModuleStateUnsettled, subject, format, args...))
	}
	for _, h := range r.state.under(r.Module) {
		switch instance := r.state.doc.Get(h.path); {
		case instance.Has("deposed"):
			add(h.Address, "A failed replacement of this resource left a deposed object in the state.")
		case instance.Get("status").Is("tainted"):
			add(h.Address, "This resource is tainted.")
		}
	}
	if _, ok := r.defaultPool(); !ok {
		add(r.main.Address, "The default node pool in the state is %s, but the cluster has no node pool with that name.", r.defaultPoolName())
	}
	for _, m := range r.call.Moves {
		near := func(address string) bool { return source.Within(address, r.Module) || source.Within(r.Module, address) }
		pending := slices.ContainsFunc(r.state.instances(), func(h held) bool { return m.Takes(h.Address) })
		ours := folder.file(filepath.Base(m.At.File)).adopted.Equal(r.cluster.ID())
		if pending && !ours && (near(m.From) || near(m.To)) {
			found.Add(finding.New(finding.ModuleStateUnsettled, m.From, "The moved block to %s has not been applied yet.", m.To).At(m.At.File, m.At.Line))
		}
	}
	return found
}

func (r *Replacement) defaultPoolName() string {
	return r.state.attributes(r.main).Get(azurerm.DefaultPoolBlock + ".0.name").Text()
}

// defaultPool returns the one that the state names, which need not be the one that an import takes.
func (r *Replacement) defaultPool() (aks.Pool, bool) {
	return xslices.Find(r.asInState().Pools(), func(p aks.Pool) bool { return p.Name() == r.defaultPoolName() })
}

// asInState returns the cluster with its ID in the state's letter case. In another, the provider would replace it.
func (r *Replacement) asInState() *aks.Cluster {
	c := *r.cluster
	c.Resource = c.WithID(r.main.ID)
	return &c
}

// callFindings says why the call should stay.
func (r *Replacement) callFindings(folder Folder) (found finding.List) {
	at := r.call.At()
	if from, retired := r.call.Source(); !retired {
		found.Add(finding.New(finding.ModuleNotRecognized, r.Module, "The module's source is %s.", from).At(at.File, at.Line))
	}
	if r.code.SharedWith != "" {
		found.Add(finding.New(finding.ModuleShared, r.Module, "The edit would also affect %s.", r.code.SharedWith).At(at.File, at.Line))
	}
	if why := folder.unsupportedProvider(); why != "" {
		found.Add(finding.New(finding.ProviderTooOld, folder.Dir, "%s.", why).
			Fix("With the module in place, allow azurerm %s, run `terraform init -upgrade`, and apply until the plan is empty. "+
				"Before version 11 the module needs azurerm 3, unless its source ends in //v4.", oldestProvider))
	}
	return found
}

// write works out the new files, and the edit of the user's.
func (r *Replacement) write(folder Folder, name string) finding.List {
	plain := r.plainResources(folder, name)
	stays := r.call.HasOthers(r.code) || len(r.state.under(r.call.Block)) > len(r.state.under(r.Module))
	edit := r.call.Replace(r.code, source.Successors{Outputs: plain.outputs(), Resources: plain.inAzure(), Stays: stays})
	if at := r.call.At(); edit.Obstacle != "" {
		return finding.List{finding.New(finding.ModuleCallByHand, r.Module, "akshift cannot edit the code, because %s.", edit.Obstacle).At(at.File, at.Line)}
	}
	// The edit's own literals are the key that it leaves out, and the zero that it compares a length to.
	r.Edits, r.Diff = edit.Files, diff(edit.Files, r.call.Key(), "0")
	r.Code = Code{Files: plain.files(stays), Imports: plain.imports, Settings: plain.settings()}

	found := slices.Concat(clusterFindings(r.cluster), plain.findings, settingFindings(r.cluster, r.Code.Settings, plain.module.variables))
	for _, ref := range edit.References {
		found.Add(finding.New(finding.ModuleReferenceRemains, ref.To, "No attribute of the plain resources is equivalent to this reference.").At(ref.At.File, ref.At.Line))
	}
	return found
}

// Done reports whether the state holds nothing under the module any more.
func (r *Replacement) Done() bool { return r.main.Address == "" }
