package terraform

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/shell"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/xslices"
)

// Held says what holds a cluster in a root module already, or may. It reads the code and the local state, and
// runs nothing. The files that akshift wrote for the cluster do not count, nor do the addresses of the new code.
func Held(root source.Root, cluster aks.ID, newCode []Import) (finding.List, error) {
	folder, err := ReadFolder(root.Dir)
	if err != nil {
		return nil, err
	}
	own := slices.Concat(xslices.Map(newCode, func(i Import) string { return i.Address }), folder.adoptedAddresses(cluster))
	h := &holding{root: root, cluster: cluster, own: own}
	return h.find(func(path string) bool {
		return absolute(filepath.Dir(path)) == absolute(root.Dir) && folder.file(filepath.Base(path)).adopted.Equal(cluster)
	}), nil
}

// holding is the search for the holders of a cluster.
type holding struct {
	root    source.Root
	cluster aks.ID
	// own lists the addresses at which the cluster may be.
	own []string
	// state is that of the root's workspace, if stateRead is set.
	state     State
	stateRead bool
}

func (h *holding) find(passOver func(file string) bool) (found finding.List) {
	if !exists(h.root.Dir) {
		return nil
	}
	if found = h.inStates(); found.Has(finding.Blocker) {
		return found
	}
	holders, err := h.root.Holders(h.cluster, passOver)
	if err != nil {
		return append(found, h.unchecked(h.root.Dir, "The folder's modules could not be read, and may contain %s: %v", h.cluster.Name(), sentence(err)))
	}
	for _, holder := range holders {
		if h.counts(holder) {
			found.Add(h.inCode(holder).At(holder.At.File, holder.At.Line))
		}
	}
	return found
}

// counts reports whether a holder in the code is neither the adoption's own, nor known to be another cluster.
func (h *holding) counts(holder source.Holder) bool {
	certain := holder.Doubt == ""
	switch {
	case holder.Workspace != "" && certain: // It has a state of its own, whatever its address.
		return true
	case slices.ContainsFunc(h.own, holder.MayBeAt):
		return false
	}
	return h.state.idAt(holder.Address) == "" || len(holder.VarFiles) > 0 && certain
}

// inStates looks in the state that has been read, and in the local state of each workspace.
func (h *holding) inStates() (found finding.List) {
	look := func(state State, name string) {
		if address := state.addressOf(h.cluster); address != "" && !slices.Contains(h.own, address) && !found.Has(finding.Blocker) {
			f := finding.New(finding.AlreadyInTerraform, h.cluster.Name(), "%s already has the cluster as %s.", name, address)
			found.Add(f.Fix("%s", h.remedy(source.Holder{Address: address, Imported: true})))
		}
	}
	look(h.state, "The state")
	own, paths := h.root.LocalState()
	h.stateRead = h.stateRead || own != ""
	for _, path := range paths {
		state, err := readStateFile(path)
		if err != nil {
			h.stateRead = h.stateRead && path != own
			found.Add(h.unchecked(path, "This state could not be read, and may contain %s: %v", h.cluster.Name(), sentence(err)))
		}
		if look(state, path); path == own && len(h.state.Raw) == 0 {
			h.state = state
		}
	}
	return found
}

// readStateFile reads a state of the local backend, which need not exist.
func readStateFile(path string) (State, error) {
	raw, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return State{}, err
	}
	state, err := parseState(raw, filepath.Dir(path))
	if state.doc.Has("encrypted_data") {
		return State{}, errors.New("it is encrypted")
	}
	return state, err
}

func (h *holding) unchecked(subject, format string, args ...any) finding.Finding {
	return finding.New(finding.NotChecked, subject, format, args...).Fix("If the cluster is not there, pass --allow-unchecked.")
}

func (h *holding) inCode(holder source.Holder) finding.Finding {
	name, with, files := h.cluster.Name(), "The", strings.Join(holder.VarFiles, " and ")
	switch {
	case holder.Workspace != "" && files != "":
		with = "In a workspace named " + holder.Workspace + " and with " + files + ", the"
	case holder.Workspace != "":
		with = "In a workspace named " + holder.Workspace + ", the"
	case files != "":
		with = "With " + files + ", the"
	}
	switch {
	case holder.Unlikely:
		return finding.New(finding.ModuleUnread, holder.Address, "This module call was not searched for %s, because %s.", name, holder.Doubt)
	case holder.Absent:
		return finding.New(finding.NotChecked, holder.Address, "This module call may contain %s, but %s.", name, holder.Doubt).
			Fix("Run `terraform init` in %s, or check out the repository's submodules. If the module is for another cluster, pass --allow-unchecked.", h.root.Dir)
	case holder.Mistyped:
		return finding.New(finding.NotChecked, holder.Address, "This resource may be %s: %s.", name, holder.Doubt).Fix("%s", source.CorrectType)
	case holder.Doubt != "":
		return finding.New(finding.NotChecked, holder.Address, "This resource may be %s: %s.", name, holder.Doubt).
			Fix("Pass the --var-file and --var that you plan with. If it is another cluster, pass --allow-unchecked.")
	}
	verb := "declares"
	if holder.Imported {
		verb = "imports"
	}
	return finding.New(finding.AlreadyInTerraform, name, "%s folder %s the cluster as %s.", with, verb, holder.Address).Fix("%s", h.remedy(holder))
}

// remedy says what to do in the place of adopting a cluster again. A holder in a state counts as imported.
func (h *holding) remedy(holder source.Holder) string {
	address := holder.Address
	files := strings.Join(xslices.Map(holder.VarFiles, func(path string) string { return " --var-file " + shell.Quote(path) }), "")
	sync := "run `akshift sync` on the cluster with `" + shell.Join("--terraform", h.root.Dir) + files + "`"
	adopt := "run this command with `" + shell.Join("--address", address) + files + "`"
	if _, err := source.ParseAddress(strings.ReplaceAll(address, "[*]", "")); err != nil { // Such as an azapi_resource.
		adopt = fmt.Sprintf("add an import block with `to = %s` and `id = %q`, and apply once the plan only imports", address, h.cluster)
	} else if strings.Contains(address, "[*]") {
		adopt = "run this command with --address, and replace the * with the cluster's key"
	}
	var remedy string
	switch {
	case holder.Imported:
		remedy = "To update that code to match the cluster, " + sync + "."
	case h.stateRead && len(holder.VarFiles) == 0 && holder.Workspace == "":
		remedy = "The cluster is not in the state. To import it, " + adopt + "."
	default:
		remedy = "If the cluster is in a state, " + sync + ". If it is in no state, " + adopt + "."
	}
	if call := h.root.RetiredCall(address); call != "" {
		remedy += " To replace the retired module Azure/aks/azurerm, run this command with `" + shell.Join("--replace-module", call) + files + "`."
	}
	unless := "the code is for another cluster with the same name"
	if holder.Workspace != "" {
		remedy, unless = "Select that workspace. "+remedy, "there is no such workspace, or "+unless
	}
	if !holder.Imported {
		remedy += " If " + unless + ", pass --accept already-in-terraform."
	}
	return remedy
}
