package source

import (
	"bytes"
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/terraform/syntax"
	"github.com/akshift/akshift/internal/xslices"
)

// Successors is what takes the place of a module.
type Successors struct {
	// Outputs has an expression for each output that has one, by its name. It may have one for an
	// entry of a map too, as name["key"].
	Outputs map[string]syntax.Expr
	// Resources are the addresses that stand for the module in a depends_on.
	Resources []syntax.Expr
	// Stays is set if the call has other instances.
	Stays bool
}

// HasOthers reports whether the code may make other instances of the call, when it makes a cluster.
func (c *ModuleCall) HasOthers(cluster *Cluster) bool {
	root := cluster.resource(cluster.original).root
	return slices.ContainsFunc(root.instances(root.blocks[c.Block]), func(in *instance) bool {
		// A count that cannot be worked out is taken for a switch.
		return in.address() != c.Address && (in.key.IsKnown() || c.block.attrs["count"] == nil)
	})
}

// Replace returns the edit that takes the call out, and has the code refer to its successors. The
// file of the call comes last, so that an interrupted edit can be worked out again.
func (c *ModuleCall) Replace(cluster *Cluster, with Successors) *Removal {
	if why := c.obstacle(with); why != "" {
		return &Removal{Obstacle: why}
	}
	e := callEdit{ModuleCall: c, Successors: with, cuts: map[string][]cut{}}
	e.cutCall()
	for _, m := range c.Moves {
		// What it once moved into the module has left it.
		if Within(m.To, c.Address) && !isJSON(m.At.File) {
			e.cutBlock(m.header)
		}
	}
	for _, path := range c.root.files {
		e.rewriteFile(path)
	}

	edited := c.code
	for _, path := range slices.Sorted(maps.Keys(e.cuts)) {
		if why := cmp.Or(cluster.commonCode(path), c.code.notSource(path)); why != "" {
			return &Removal{Obstacle: why}
		}
		edited = edited.with(path, func(src []byte) []byte { return withoutBlankEnd(src, applyCuts(src, e.cuts[path])) })
	}
	if !edited.parses() {
		return &Removal{Obstacle: "the edited code would not parse"}
	}
	holdsCall := func(file safefile.Change) bool { return file.Path == c.block.at.Filename }
	files := edited.changes()
	last := xslices.Filter(files, holdsCall)
	slices.SortFunc(e.remaining, func(a, b Reference) int { return cmp.Or(comparePositions(a.At, b.At), cmp.Compare(a.To, b.To)) })
	return &Removal{Files: append(slices.DeleteFunc(files, holdsCall), last...), References: slices.Compact(e.remaining)}
}

func (c *ModuleCall) obstacle(with Successors) string {
	switch {
	case isJSON(c.block.at.Filename):
		return c.block.at.Filename + " is in JSON, and akshift removes blocks only from HCL files"
	case len(c.block.bodies) > 1:
		return c.Block + " has an override file"
	case with.Stays && (c.block.attrs["for_each"] == nil || text(c.key) == ""):
		return c.Block + " has other instances, and one instance can be excluded only from a for_each"
	}
	return ""
}

func isJSON(path string) bool { return filepath.Ext(path) == ".json" }

// withoutBlankEnd returns an edited file without the empty lines that cutting its last block left.
func withoutBlankEnd(before, after []byte) []byte {
	kept := bytes.TrimRight(after, "\r\n")
	if len(kept) == 0 {
		return []byte{}
	}
	return slices.Concat(kept, before[len(bytes.TrimRight(before, "\r\n")):])
}

// ownFilter matches the expression with which a for_each leaves instances out. It serves for a map and a set alike.
var ownFilter = lazyregexp.New(`(?s)^{\s*for key, value in\b.*:\s*key => value\s+if key != [^|?]*}$`)

// filter returns the condition of a for_each that leaves instances out, or nil.
func (c *ModuleCall) filter() hcl.Expression {
	if attr := c.block.attrs["for_each"]; attr != nil && text(c.key) != "" {
		if loop, ok := attr.Expr.(*hclsyntax.ForExpr); ok && loop.CondExpr != nil && ownFilter.MatchString(c.code.text(loop.Range())) {
			return loop.CondExpr
		}
	}
	return nil
}

// Key returns that of the instance if it is a name, and otherwise "".
func (c *ModuleCall) Key() string { return text(c.key) }

func (c *ModuleCall) exclusion() string { return "key != " + string(syntax.String(text(c.key))) }

// callEdit gathers the edit of [ModuleCall.Replace].
type callEdit struct {
	*ModuleCall
	Successors
	// cuts are by file, and gone has the blocks among them.
	cuts      map[string][]cut
	gone      []hcl.Range
	remaining []Reference
}

func (e *callEdit) put(at hcl.Range, code string) {
	e.cuts[at.Filename] = append(e.cuts[at.Filename], cut{at.Start.Byte, at.End.Byte, []byte(code)})
}

func (e *callEdit) cutBlock(header hcl.Range) {
	e.cuts[header.Filename] = append(e.cuts[header.Filename], e.code.cutOf(header, nil))
	e.gone = append(e.gone, header)
}

func (e *callEdit) cutCall() {
	if !e.Stays {
		e.cutBlock(e.block.at)
		return
	}
	if filter := e.filter(); filter != nil {
		e.insert(filter.Range().Filename, filter.Range().End, " && "+e.exclusion())
		return
	}
	at := e.block.attrs["for_each"].Expr.Range()
	e.insert(at.Filename, at.Start, "{ for key, value in ")
	e.insert(at.Filename, at.End, " : key => value if "+e.exclusion()+" }")
}

func (e *callEdit) insert(path string, at hcl.Pos, code string) {
	e.put(hcl.Range{Filename: path, Start: at, End: at}, code)
}
