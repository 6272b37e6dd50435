package source

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/terraform/syntax"
	"github.com/akshift/akshift/internal/xslices"
)

// Removal is the edit that makes Terraform let go of a cluster and its children.
type Removal struct {
	// Addresses names the blocks that give way to removed blocks.
	Addresses []string
	Files     []safefile.Change
	// Obstacle, if set, says why there is no such edit.
	Obstacle string
	// Others lists what else is in a module that goes as a whole.
	Others []string
	// References is where the code still refers to what is removed.
	References []Reference
}

// Reference is a use of a resource or a module.
type Reference struct {
	At editor.Position
	To string
}

// ownerAttributes maps the types that can belong to a cluster to the attribute that names it.
var ownerAttributes = map[string]string{
	poolType:                               "kubernetes_cluster_id",
	"azurerm_kubernetes_cluster_extension": "cluster_id",
	"azurerm_kubernetes_cluster_trusted_access_role_binding": "kubernetes_cluster_id",
	"azurerm_kubernetes_fleet_member":                        "kubernetes_cluster_id",
	azapiType:                                                "parent_id",
	patchType:                                                "resource_id",
}

// isChild reports whether an instance is of a type that belongs to a cluster.
func (in *instance) isChild() bool {
	if in.isAzapi() {
		typ := strings.ToLower(in.armType())
		return strings.HasPrefix(typ, strings.ToLower(string(aks.KindCluster))) && (in.is(patchType) || !in.isCluster()) || isKind(typ, aks.KindExtension)
	}
	return in.block.kind == "resource" && ownerAttributes[in.block.typ] != ""
}

// Remove returns the edit that lets go of the cluster. The state, if there is one,
// says of each address of a child's type whether it belongs to this cluster.
func (c *Cluster) Remove(state map[string]bool) (*Removal, error) {
	cluster, r := c.resource(c.original), new(Removal)
	if cluster.own() == nil {
		return &Removal{Obstacle: "all of the Terragrunt unit's code is downloaded from its source"}, nil
	}
	removed := []*instance{cluster.own()}
	goes := func(in *instance) bool {
		return slices.ContainsFunc(removed, func(other *instance) bool { return other.block == in.own().block })
	}
	for in := range cluster.root.walk() {
		if held, inState := state[in.address()]; in.isChild() && (held || !inState && c.owns(cluster, in)) && !goes(in) {
			removed = append(removed, in.own())
		}
	}
	if r.Obstacle = c.obstacle(removed, state); r.Obstacle != "" {
		return r, nil
	}
	for in := range cluster.root.walk() {
		if in.foreign && in.block.kind == "resource" && !in.isCluster() && !in.isChild() && goes(in) {
			r.Others = append(r.Others, in.address())
		}
	}

	cuts := map[string][]cut{}
	for _, in := range removed {
		r.Addresses = append(r.Addresses, in.blockAddress())
		block := new(syntax.Body)
		block.Block("removed").Set("from", syntax.Expr(in.block.address)).Block("lifecycle").Set("destroy", syntax.Bool(false))
		cuts[in.block.at.Filename] = append(cuts[in.block.at.Filename], c.original.cutOf(in.block.at, block.Bytes()))
	}
	for _, b := range cluster.root.imports {
		// Terraform refuses an import into a block that is gone.
		if to := attribute(b.Body, "to"); to != nil && slices.ContainsFunc(r.Addresses, within(cluster.text(to.Expr.Range()))) {
			cuts[b.DefRange.Filename] = append(cuts[b.DefRange.Filename], c.original.cutOf(b.DefRange, nil))
		}
	}
	edited := c.original
	for _, path := range slices.Sorted(maps.Keys(cuts)) {
		if strings.HasSuffix(path, ".json") {
			return &Removal{Obstacle: path + " is in JSON, and akshift removes blocks only from HCL files"}, nil
		}
		edited = edited.with(path, func(src []byte) []byte { return applyCuts(src, cuts[path]) })
		r.Files = append(r.Files, edited.edits[edited.real(path)])
	}
	var err error
	r.References, err = edited.references(removed)
	return r, err
}

// owns reports whether a child names the cluster, by its ID or through the code.
func (c *Cluster) owns(cluster, child *instance) bool {
	owner := ownerAttributes[child.block.typ]
	return child.refersTo(owner, cluster) || c.id.Equal(c.resolved(text(child.get(owner))))
}

// obstacle returns why changing the blocks of some instances would reach another cluster, or "".
func (c *Cluster) obstacle(instances []*instance, state map[string]bool) string {
	for _, in := range instances {
		if other := c.otherUser(in.block); other != "" {
			return "the block also declares other clusters: " + other
		}
		if why := cmp.Or(c.commonCode(in.block.at.Filename), in.notSource(in.block.at.Filename)); why != "" {
			return why
		}
		if len(in.block.bodies) > 1 {
			return in.block.address + " has an override file"
		}
		for _, address := range slices.Sorted(maps.Keys(state)) {
			if !state[address] && within(address)(in.blockAddress()) {
				return address + " belongs to another cluster, and comes from the same block"
			}
		}
	}
	return ""
}

// cutOf returns the cut that puts some code in the place of a top-level block.
func (r *revision) cutOf(header hcl.Range, with []byte) cut {
	c := cut{start: header.Start.Byte, with: bytes.TrimSpace(with)}
	file, _ := r.parse(header.Filename) // It was parsed with its module.
	if native, ok := file.(*hclsyntax.Body); ok {
		// The body of a block on one line ends before its brace.
		c.end = xslices.First(native.Blocks, func(b *hclsyntax.Block) bool { return b.Range().ContainsOffset(c.start) }).Range().End.Byte
	}
	return c
}

// references finds the uses of some instances' blocks in the code of their modules.
func (r *revision) references(instances []*instance) (found []Reference, _ error) {
	for _, in := range instances {
		for _, path := range in.files {
			body, err := r.parse(path)
			if err != nil {
				return nil, err
			}
			for _, attr := range attributesBelow(body) {
				for _, ref := range attr.Expr.Variables() {
					if referent(steps(ref)) == in.block.address {
						found = append(found, Reference{positionOf(ref.SourceRange()), in.block.address})
					}
				}
			}
		}
	}
	slices.SortFunc(found, func(a, b Reference) int { return comparePositions(a.At, b.At) })
	return slices.Compact(found), nil
}
