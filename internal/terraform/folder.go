package terraform

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/xslices"
)

// Folder is what a root module declares, as far as code added to it must know.
type Folder struct {
	Dir   string
	files []sourceFile
	// locked is the azurerm release in the lock file, if any.
	locked string
}

type sourceFile struct {
	name string
	// adopted is the cluster that akshift wrote the file for, if it did.
	adopted aks.ID
	// names holds all that the file declares, as code refers to it.
	names        []string
	resources    []declaration
	imports      []Import
	providers    []provider
	requirement  *requirement
	callsModules bool
}

// declaration is a resource block, with the attributes that identify it in Azure.
type declaration struct {
	typ     azurerm.Type
	address string
	attrs   hcl.Attributes
}

// mayBe reports whether no name that the block spells out differs from that of an imported resource.
func (d declaration) mayBe(imported aks.ID) bool {
	name, group := source.Literal(d.attrs["name"]), source.Literal(d.attrs["resource_group_name"])
	id := aks.ID(strings.ReplaceAll(string(imported), "|", "/"))
	return (name == "" || strings.EqualFold(name, id.Name())) && (group == "" || strings.EqualFold(group, id.Group()))
}

const lockFile = ".terraform.lock.hcl"

// ReadFolder reads the Terraform files in dir, which need not exist.
func ReadFolder(dir string) (Folder, error) {
	names, err := source.Files(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Folder{}, err
	}
	folder := Folder{Dir: dir}
	for _, name := range append(names, lockFile) {
		path := filepath.Join(dir, name)
		src, err := os.ReadFile(path)
		if name == lockFile && errors.Is(err, fs.ErrNotExist) {
			break
		}
		if err != nil {
			return Folder{}, err
		}
		body, err := source.Parse(path, src)
		switch {
		case err != nil:
			return Folder{}, fmt.Errorf("%w\nakshift must parse this file to avoid name collisions: fix it, or choose another folder", err)
		case name == lockFile:
			folder.locked = lockedRelease(body)
		default:
			folder.files = append(folder.files, readSource(name, src, body))
		}
	}
	return folder, nil
}

func readSource(name string, src []byte, body hcl.Body) sourceFile {
	f := sourceFile{name: name}
	if rest, ok := bytes.CutPrefix(src, []byte("# "+headline)); ok {
		if lines := strings.SplitN(string(rest), "\n", 3); len(lines) == 3 {
			f.adopted = aks.ID(strings.Trim(lines[1], "# \r"))
		}
	}
	for _, b := range source.Blocks(body, "resource", "type", "name") {
		d := declaration{azurerm.Type(b.Labels[0]), b.Labels[0] + "." + b.Labels[1],
			source.Attributes(b.Body, "name", "resource_group_name", "virtual_network_name")}
		f.resources, f.names = append(f.resources, d), append(f.names, d.address)
	}
	for _, b := range source.Blocks(body, "variable", "name") {
		f.names = append(f.names, "var."+b.Labels[0])
	}
	for _, b := range source.Blocks(body, "locals") {
		locals, _ := b.Body.JustAttributes()
		for name := range locals {
			f.names = append(f.names, "local."+name)
		}
	}
	// An address that is imported to, moved or removed is spoken for.
	for _, b := range slices.Concat(source.Blocks(body, "import"), source.Blocks(body, "moved"), source.Blocks(body, "removed")) {
		attrs := source.Attributes(b.Body, "to", "from", "id")
		to, from := sourceText(src, attrs["to"]), sourceText(src, attrs["from"])
		f.names = append(f.names, to, from)
		if id := aks.ID(source.Literal(attrs["id"])); id != "" {
			f.imports = append(f.imports, Import{to, id})
		}
	}
	f.callsModules = len(source.Blocks(body, "module", "name")) > 0
	f.providers, f.requirement = readProviders(body), readRequirement(body)
	return f
}

// besides returns the folder without the files that akshift wrote for this
// cluster, which the new code replaces.
func (f Folder) besides(cluster aks.ID) Folder {
	f.files = xslices.Filter(f.files, func(s sourceFile) bool { return !s.adopted.Equal(cluster) })
	return f
}

// adoptedAddresses returns those of the resources in the files that akshift wrote for a cluster.
func (f Folder) adoptedAddresses(cluster aks.ID) []string {
	f.files = xslices.Filter(f.files, func(s sourceFile) bool { return s.adopted.Equal(cluster) })
	return xslices.Map(f.resources(), func(d declaration) string { return d.address })
}

// file returns the file of this name, or the zero sourceFile.
func (f Folder) file(name string) sourceFile {
	return xslices.First(f.files, func(s sourceFile) bool { return strings.EqualFold(s.name, name) })
}

func (f Folder) resources() []declaration {
	return xslices.FlatMap(f.files, func(s sourceFile) []declaration { return s.resources })
}

// holder returns the address under which the folder holds a resource, or "".
// It goes by import blocks, and then by names.
func (f Folder) holder(typ azurerm.Type, id aks.ID) string {
	var imported []string
	for _, file := range f.files {
		for _, i := range file.imports {
			if i.ID.Equal(id) && strings.Contains(i.Address, string(typ)+".") {
				return i.Address
			}
			imported = append(imported, i.Address)
		}
	}
	// A name that is not spelled out could be any.
	may := func(attr *hcl.Attribute, name string) bool {
		spelled := f.nameIn(attr)
		return spelled == "" || strings.EqualFold(spelled, name)
	}
	return xslices.First(f.resources(), func(d declaration) bool {
		return d.typ == typ && !slices.Contains(imported, d.address) && strings.EqualFold(source.Literal(d.attrs["name"]), id.Name()) &&
			may(d.attrs["resource_group_name"], id.Group()) && may(d.attrs["virtual_network_name"], id.Parent().Name())
	}).address
}

// nameIn returns the name that an attribute spells out, or takes from another
// resource that does.
func (f Folder) nameIn(attr *hcl.Attribute) string {
	if attr == nil {
		return ""
	}
	if ref, diags := hcl.AbsTraversalForExpr(attr.Expr); !diags.HasErrors() && len(ref) == 3 {
		label, _ := ref[1].(hcl.TraverseAttr)
		if d, ok := xslices.Find(f.resources(), func(d declaration) bool { return d.address == ref.RootName()+"."+label.Name }); ok {
			return source.Literal(d.attrs["name"])
		}
	}
	return source.Literal(attr)
}

func sourceText(src []byte, attr *hcl.Attribute) string {
	if attr == nil {
		return ""
	}
	return strings.Trim(string(attr.Expr.Range().SliceBytes(src)), `"`)
}
