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
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/terraform/syntax"
)

// Identity is a cluster's managed identity. The zero value is none.
type Identity struct {
	// Type is SystemAssigned or UserAssigned, and ID is set for the latter.
	Type string
	ID   aks.ID
}

// Equal reports whether the two are one identity.
func (id Identity) Equal(other Identity) bool { return id.Type == other.Type && id.ID.Equal(other.ID) }

// ids returns the value of identity_ids.
func (id Identity) ids() syntax.Expr {
	if id.ID == "" {
		return "null"
	}
	return syntax.Strings(id.ID.Canonical())
}

// setIdentity makes the code say an identity, unless that is zero. It returns the same as manual
// edits, and whether it could make them.
func (e *draft) setIdentity(id Identity) (_ []editor.ManualEdit, ok bool) {
	in := e.resource(e.original)
	if id == (Identity{}) || e.says(in, id) {
		return nil, true
	}
	why, readers := e.identityObstacle(in), e.principalReaders(in, id)
	if why == "" && len(readers) > 0 {
		why = "other code reads the principal of the old identity"
	}
	if why == "" && (!e.rewriteIdentity(id.setType, id.setIDs) || !e.says(e.resource(e.revision), id)) {
		why = "the code there cannot be edited safely"
	}
	return append(e.identityEdits(in, id, cmp.Or(why, goesWithOthers)), readers...), why == ""
}

// says reports whether a cluster's code is known to give it an identity.
func (c *Cluster) says(in *instance, id Identity) bool {
	blocks := in.nested("identity")
	if len(blocks) != 1 || blocks[0].doubt != nil || in.mayHave("service_principal") {
		return false
	}
	in, attrs := blocks[0].in, Attributes(blocks[0].body, "type", "identity_ids")
	list := in.value(attrs["identity_ids"])
	if !list.IsWhollyKnown() {
		return false
	}
	return strings.EqualFold(text(in.value(attrs["type"])), id.Type) && id.ID.Equal(c.resolved(strings.Join(texts(list), ",")))
}

func (in *instance) mayHave(block string) bool { return len(in.nested(block)) > 0 }

// identityBlock returns the identity or service_principal block, if there is just one, written
// out in Terraform's own syntax. Otherwise it returns nil.
func (in *instance) identityBlock() *hclsyntax.Block {
	body, native := in.block.bodies[0].(*hclsyntax.Body)
	if !native || in.mayHave("identity") == in.mayHave("service_principal") {
		return nil
	}
	for _, b := range body.Blocks {
		if b.Type == "identity" || b.Type == "service_principal" {
			return b
		}
	}
	return nil
}

// identityObstacle returns why the identity cannot be edited where it is, or "".
func (e *draft) identityObstacle(in *instance) string {
	if in.foreign {
		return "the block is inside a downloaded module"
	}
	if why := e.obstacle([]*instance{in}, nil); why != "" {
		return why
	}
	b := in.identityBlock()
	if b == nil {
		return "the block is dynamic, in JSON, or missing"
	}
	for _, attr := range b.Body.Attributes {
		if b.Type == "identity" && len(attr.Expr.Variables()) > 0 {
			return "its value is computed"
		}
	}
	return ""
}

// rewriteIdentity makes changes to the identity block, one after another, and reports whether
// the code could be read after each.
func (e *draft) rewriteIdentity(changes ...func([]byte, *hclsyntax.Block) []byte) bool {
	for _, change := range changes {
		b := e.resource(e.revision).identityBlock()
		next := e.with(b.TypeRange.Filename, func(src []byte) []byte { return change(src, b) })
		if !next.parses() {
			return false
		}
		e.revision = next
	}
	return true
}

// setType makes a block an identity block of the right type.
func (id Identity) setType(src []byte, b *hclsyntax.Block) []byte {
	typ, attrs := syntax.String(id.Type), b.Body.Attributes
	client, secret := attrs["client_id"], attrs["client_secret"]
	switch {
	case attrs["type"] != nil:
		return replacement(attrs["type"].Expr.Range()).write(src, typ)
	case client == nil || secret == nil:
		return src
	}
	return applyCuts(src, []cut{
		{b.TypeRange.Start.Byte, b.TypeRange.End.Byte, []byte("identity")},
		{client.SrcRange.Start.Byte, client.SrcRange.End.Byte, []byte("type = " + typ)},
		linesOf(src, secret.SrcRange),
	})
}

// setIDs adds, changes or removes the identity_ids of a block.
func (id Identity) setIDs(src []byte, b *hclsyntax.Block) []byte {
	switch attr := b.Body.Attributes["identity_ids"]; {
	case attr == nil && id.ID == "":
		return src
	case attr == nil:
		return inBody(b.Body, "identity_ids").(nativeSite).write(src, id.ids())
	case id.ID == "":
		return applyCuts(src, []cut{linesOf(src, attr.SrcRange)})
	default:
		return replacement(attr.Expr.Range()).write(src, id.ids())
	}
}

// linesOf returns the cut that removes the whole lines of a range.
func linesOf(src []byte, r hcl.Range) cut {
	return cut{
		start: bytes.LastIndexByte(src[:r.Start.Byte], '\n') + 1,
		end:   r.End.Byte + bytes.IndexByte(src[r.End.Byte:], '\n') + 1,
	}
}

// identityEdits spells an identity out for the user, at the places in their own code that are
// nearest to the resource.
func (e *draft) identityEdits(in *instance, id Identity, why string) []editor.ManualEdit {
	edit := func(block, name string, value syntax.Expr) editor.ManualEdit {
		h := editor.ManualEdit{At: e.At, Name: block + "." + name, Value: string(value), Why: why}
		blocks := in.nestedOrNot(block)
		if len(blocks) == 0 {
			return h
		}
		t := newTracer(null)
		t.attribute(blocks[0].in, blocks[0].body, name, nil)
		switch attr := attribute(blocks[0].body, name); {
		case in.foreign && len(t.places) > 0:
			h.At, h.Name = t.places[0].at, t.places[0].name
		case in.foreign:
		case attr != nil:
			h.At = positionOf(attr.Range)
		default:
			h.At = positionOf(blocks[0].body.MissingItemRange())
		}
		return h
	}
	edits := []editor.ManualEdit{edit("identity", "type", syntax.String(id.Type)), edit("identity", "identity_ids", id.ids())}
	if in.mayHave("service_principal") {
		removal := edit("service_principal", "client_id", `""`)
		if !in.foreign {
			removal.Name, removal.Value = "service_principal", "nothing (remove the block)"
		}
		edits = append(edits, removal)
	}
	return edits
}

// identityRead matches a read of a cluster's identity or service principal, or of the output that
// Azure/aks/azurerm has for the former. Its group is the attribute that is read, if just one is.
var identityRead = lazyregexp.New(`\.(?:identity|cluster_identity|service_principal)\b(?:\[[^\]]*\]|\.[0*])?(?:\.(\w+))?`)

// principalReaders returns an edit for each attribute that may read the principal that a cluster
// loses with a user-assigned identity: beside the resource, or through the modules that hold it.
func (e *draft) principalReaders(in *instance, id Identity) (edits []editor.ManualEdit) {
	readsPrincipal := func(match [][]byte) bool { return !slices.Contains([]string{"type", "identity_ids"}, string(match[1])) }
	for holder := in.own(); holder != nil && id.ID != ""; holder = holder.caller {
		attrs := slices.Collect(maps.Values(holder.locals))
		for _, b := range holder.blocks {
			attrs = append(attrs, b.everything()...)
		}
		for _, attr := range attrs {
			code := []byte(holder.text(attr.Expr.Range()))
			if holder.block.usedIn(attr) && slices.ContainsFunc(identityRead.FindAllSubmatch(code, -1), readsPrincipal) {
				edits = append(edits, editor.ManualEdit{
					At: positionOf(attr.Range), Name: attr.Name, Value: "the matching attribute of the identity " + id.ID.Name(),
					Why: "the cluster's service_principal block, and the principal_id and tenant_id in its identity block, become empty",
				})
			}
		}
	}
	slices.SortFunc(edits, func(a, b editor.ManualEdit) int { return comparePositions(a.At, b.At) })
	return edits
}
