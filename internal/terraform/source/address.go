package source

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/shell"
	"github.com/akshift/akshift/internal/xslices"
)

// Address is that of one instance of azurerm_kubernetes_cluster: the module calls on the way, and then the resource.
type Address []step

// step is one instance of a block. Its key is zero without count or for_each.
type step struct {
	block string
	key   cty.Value
}

func (s step) String() string { return s.block + subscript(s.key) }

// String returns the address as the state spells it.
func (a Address) String() string { return strings.Join(xslices.Map(a, step.String), ".") }

// bareKey matches a key that has lost its quotes, or has single ones.
var bareKey = lazyregexp.New(`\['?([^\]"'*]*[^\]"'*\d][^\]"'*]*)'?\]`)

// ParseAddress reads an address. Its error says what to write instead.
func ParseAddress(text string) (a Address, _ error) {
	const example = `'module.aks["prod"].` + clusterType + `.this'`
	text = strings.TrimSpace(text)
	ref, diags := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
	if quoted := bareKey.ReplaceAllString(text, `["$1"]`); diags.HasErrors() && quoted != text {
		return nil, fmt.Errorf("%s lacks double quotes around a key, perhaps because the shell removed them: write %s", text, shell.Quote(quoted))
	}
	for len(ref) >= 2 && !diags.HasErrors() && !isIndex(ref[0]) && !isIndex(ref[1]) {
		next := step{block: stepName(ref[0]) + "." + stepName(ref[1])}
		if ref = ref[2:]; len(ref) > 0 && isIndex(ref[0]) {
			next.key, ref = ref[0].(hcl.TraverseIndex).Key, ref[1:]
		}
		a = append(a, next)
		switch typ, _, _ := strings.Cut(next.block, "."); {
		case typ == "module" && len(ref) == 0:
			return nil, fmt.Errorf("%s is a module: add its resource, as in %s", text, shell.Quote(a.String()+"."+clusterType+".this"))
		case typ == "module":
		case typ == "data":
			return nil, fmt.Errorf("%s is a data source, which cannot be imported into: name a resource of the type %s", text, clusterType)
		case typ != clusterType:
			return nil, fmt.Errorf("%s has the type %s, and akshift imports a cluster only into %s", text, typ, clusterType)
		case len(ref) == 0:
			return a, nil
		default:
			ref = nil
		}
	}
	return nil, fmt.Errorf("%s is not the address of one resource, such as %s", text, example)
}

func isIndex(step hcl.Traverser) bool {
	_, ok := step.(hcl.TraverseIndex)
	return ok
}

// withKey returns the instance of a block that has a key.
func (s *scope) withKey(b *block, key cty.Value) (*instance, bool) {
	return xslices.Find(s.instances(b), func(in *instance) bool { return subscript(in.key) == subscript(key) })
}

// follow returns the instance for each step of an address, as far as the code has them. The block is that of the
// first step without one, and is nil if there is no such block either.
func (e *evaluation) follow(a Address) (way []*instance, s *scope, b *block) {
	s = e.root
	for _, next := range a {
		if s == nil {
			return way, nil, nil
		}
		if b = s.blocks[next.block]; b == nil {
			return way, s, nil
		}
		in, found := s.withKey(b, next.key)
		if !found {
			return way, s, b
		}
		way, s = append(way, in), in.child()
	}
	return way, nil, nil
}

// wayTo returns the instance of each step of an address. Where the code makes none, it is what one would be,
// with an unknown each.value. The error says why there can be none.
func (e *evaluation) wayTo(a Address) (way []*instance, _ error) {
	s := e.root
	for i, next := range a {
		b := s.blocks[next.block]
		if b == nil {
			return nil, s.lacks(next.block)
		}
		if err := b.takes(a, i); err != nil {
			return nil, err
		}
		in, found := s.withKey(b, next.key)
		if !found {
			in = &instance{scope: s, block: b, key: next.key, each: cty.DynamicVal}
		}
		if way, s = append(way, in), in.child(); b.kind == "module" && (s == nil || s.dir == "") {
			return nil, in.absent().notFound("terraform", nil)
		}
	}
	return way, nil
}

// lacks returns the error for a block that a module does not have.
func (s *scope) lacks(name string) error {
	err := &NotFoundError{Reason: "The code has no " + s.prefix() + name, Remedy: "Give the folder in which you run terraform plan, and the address of a resource in its code."}
	if has := xslices.Map(s.mayHoldClusters(s.module), func(b *block) string { return s.prefix() + b.address }); len(has) > 0 {
		err.Remedy = "Correct the address. The code declares clusters at " + strings.Join(has, ", ") + "."
	}
	return err
}

// takes returns an error unless the key in a step of an address is of the kind that the block's instances have.
func (b *block) takes(a Address, i int) error {
	key, corrected := a[i].key, append(Address{}, a...)
	var reason string
	switch isName, isNumber := key != cty.NilVal && key.Type() == cty.String, key != cty.NilVal && key.Type() == cty.Number; {
	case b.attrs["for_each"] != nil && !isName:
		reason, corrected[i].key = "has for_each, so its key is a name in double quotes", cty.StringVal("KEY")
		if isNumber {
			corrected[i].key = cty.StringVal(keyText(key))
		}
	case b.attrs["count"] != nil && !isNumber:
		reason, corrected[i].key = "has count, so its key is a number", cty.Zero
	case b.attrs["for_each"] == nil && b.attrs["count"] == nil && key != cty.NilVal:
		reason, corrected[i].key = "has neither for_each nor count, and so no key", cty.NilVal
	default:
		return nil
	}
	return &NotFoundError{
		Reason: fmt.Sprintf("%s at %s %s", b.address, positionOf(b.at), reason),
		Remedy: "Write the address as " + shell.Quote(corrected.String()) + ".",
	}
}
