package source

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/xslices"
)

// Holder is a resource or a module call that holds a cluster, or may.
type Holder struct {
	Address string
	At      editor.Position
	// VarFiles are those with which it does, if the root was given none.
	VarFiles []string
	// Workspace is the one in which it does, if that is not the root's.
	Workspace string
	// Imported is set if an import block gives it the cluster's ID.
	Imported bool
	// Doubt is the end of a sentence, if the code does not tell whether it is the cluster.
	Doubt string
	// Mistyped is set if the doubt comes of a value that does not fit its type.
	Mistyped bool
	// Absent is set for a call whose module is not at hand, and Unlikely if nothing in it suggests this cluster.
	Absent, Unlikely bool
}

// MayBeAt reports whether the holder is at an address, or may be.
func (h Holder) MayBeAt(address string) bool {
	return mayBe(h.Address, address) || h.Absent && within(address)(h.Address)
}

// Holders returns what holds a cluster in the code, or may: with the variables of the root and, if it has no
// var file, with each that fits; in its workspace, and in the others that the code suggests. It passes over
// the blocks in some files.
func (r Root) Holders(id aks.ID, passOver func(file string) bool) ([]Holder, error) {
	c, asked, err := r.read(id)
	if err != nil {
		return nil, err
	}
	counts := func(b *block) bool { return !passOver(b.at.Filename) }
	if !slices.ContainsFunc(asked.mayHoldClusters(asked.root.module), counts) {
		return nil, nil
	}
	c.index(asked)
	asked.clusters() // Its own failures are no sign that another workspace cannot exist.
	candidates := c.candidates(asked)
	var all []Holder
	elsewhere := xslices.FlatMap(candidates, func(e *evaluation) []*evaluation { return e.otherWorkspaces(id) })
	for _, e := range slices.Concat(candidates, elsewhere) {
		imports := xslices.Filter(e.importBlocks(), func(i Import) bool { return i.ID != "" && !passOver(i.At.File) })
		for in := range e.root.walkToClusters() {
			h, may := in.holder(id, imports)
			if h.Doubt != "" && len(e.VarFiles) == 0 && len(candidates) > 1 && !h.Absent && lacking(in) != "" {
				continue // Code that needs a var file describes nothing without one.
			}
			if h.Workspace = e.supposed[workspaceInput]; h.Workspace != "" && h.Doubt != "" && !e.possibleBeside(asked) {
				continue // The code fails there, so that is no workspace of its own.
			}
			if len(r.VarFiles) == 0 {
				h.VarFiles = e.VarFiles
			}
			if may && counts(in.block) {
				all = append(all, h)
			}
		}
	}
	unlikely := func(h Holder) bool { return h.Unlikely }
	all = slices.Concat(slices.DeleteFunc(slices.Clone(all), unlikely), xslices.Filter(all, unlikely)) // One deployment that suggests it is enough.
	return xslices.UniqueBy(all, func(h Holder) string { return h.Address + h.Doubt }), nil
}

// holder returns an instance as the holder of a cluster, unless it is known to be none.
func (in *instance) holder(id aks.ID, imports []Import) (_ Holder, may bool) {
	h := Holder{Address: in.address(), At: in.position()}
	imported, found := xslices.Find(imports, func(i Import) bool { return i.ID.Equal(id) && mayBeWithin(i.To, h.Address) })
	switch absent := in.block.kind == "module" && in.child() == nil; {
	case !absent && (!in.isCluster() || in.is(patchType)):
		return h, false
	case found:
		h.Address, h.Imported = imported.To, true
		return h, true
	case absent:
		h.Absent, h.Unlikely = true, !in.suggests(id.Name())
		h.Address, h.Doubt = in.blockAddress(), "its module "+in.block.origin().String()+" is not on disk"
		return h, true
	case slices.ContainsFunc(imports, func(i Import) bool { return i.To == h.Address }), in.other(id) != "":
		return h, false
	case text(in.get("name")) == "":
		h.Doubt = "its name is computed" + lacking(in)
		if in.mistyped != "" {
			h.Doubt, h.Mistyped = "its name is not known, because Terraform rejects "+in.mistyped, true
		}
	}
	return h, true
}

// other says, as the end of a sentence, what shows that a resource is another cluster than one. It may be "".
func (in *instance) other(id aks.ID) string {
	name, group := in.get("name"), cmp.Or(in.group(), id.Group())
	switch start := knownPrefix(name); {
	case !strings.EqualFold(group, id.Group()), text(name) != "" && !strings.EqualFold(start, id.Name()):
		return "is " + strings.TrimPrefix(in.group()+"/"+cmp.Or(text(name), "a cluster"), "/")
	case !strings.HasPrefix(strings.ToLower(id.Name()), strings.ToLower(start)):
		return "has a name that starts with " + start
	case !in.mayBeIn(id):
		return "has a provider for the subscription " + in.subscription()
	}
	return ""
}

// RetiredCall returns the address of the call of Azure/aks/azurerm that an address is in, or "".
func (r Root) RetiredCall(address string) string {
	_, asked, err := r.read("")
	if err != nil {
		return ""
	}
	for in := range asked.root.walkToClusters() {
		if in.block.kind == "module" && aksModule.MatchString(in.block.origin().source) && mayBeWithin(address, in.address()) {
			return in.blockAddress()
		}
	}
	return ""
}

// LocalState returns the file in which the local backend keeps the state of the root's workspace, and
// those of all workspaces. Both are empty if the root has another backend.
func (r Root) LocalState() (own string, all []string) {
	_, asked, err := r.read("")
	if err != nil || asked.unit != nil {
		return "", nil
	}
	const file = "terraform.tfstate"
	path, workspaces := file, file+".d"
	for _, settings := range asked.root.settings {
		backends := Blocks(settings.Body, "backend", "type")
		if len(Blocks(settings.Body, "cloud")) > 0 || len(backends) > 0 && backends[0].Labels[0] != "local" {
			return "", nil
		}
		for _, b := range backends {
			path, workspaces = cmp.Or(Literal(attribute(b.Body, "path")), path), cmp.Or(Literal(attribute(b.Body, "workspace_dir")), workspaces)
		}
	}
	own, workspaces = resolve(r.Dir, path), resolve(r.Dir, workspaces)
	all = append([]string{own}, glob(workspaces, "*/"+file)...)
	if name := r.WorkspaceName(); name != defaultWorkspace {
		own = filepath.Join(workspaces, name, file)
	}
	return own, all
}
