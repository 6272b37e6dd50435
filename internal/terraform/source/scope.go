package source

import (
	"iter"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/akshift/akshift/internal/xslices"
)

// scope is one instance of a module in an evaluation, or one file of Terragrunt's.
type scope struct {
	*module
	*evaluation
	// caller is the call that leads here, or nil. callPath names all the calls, as "a.b.".
	caller   *instance
	callPath string
	// foreign is set if the code is not to be edited: downloaded, a model of such code, or sealed.
	foreign bool
	// config is set in a file of Terragrunt's.
	config *terragruntConfig
	// context has the functions.
	context *hcl.EvalContext
	// values holds what has been evaluated, by the name that refers to it.
	values      memo[string, cty.Value]
	expanded    memo[*block, []*instance]
	topInstance *instance
}

// instance is where an expression is evaluated: one instance of a block or, with
// no block, the top of a module.
type instance struct {
	*scope
	block *block
	// key and each are set under count or for_each. They are unknown if that is.
	key, each cty.Value
	// iterators are those of the dynamic blocks and for expressions around.
	iterators map[string]iterator
	// inner is the module that a call leads to.
	inner   *scope
	results memo[hcl.Expression, cty.Value]
	loops   memo[*hclsyntax.ForExpr, map[string]*instance]
}

func (s *scope) top() *instance {
	if s.topInstance == nil {
		s.topInstance = &instance{scope: s}
	}
	return s.topInstance
}

// address returns the instance's address in state.
func (in *instance) address() string { return in.blockAddress() + subscript(in.key) }

// blockAddress returns the address of all the instances of the block.
func (in *instance) blockAddress() string { return in.prefix() + in.block.address }

// prefix returns what the addresses in a scope start with.
func (s *scope) prefix() string {
	if s.caller == nil {
		return ""
	}
	return s.caller.address() + "."
}

// get returns the value of one of the block's attributes.
func (in *instance) get(name string) cty.Value { return in.value(in.block.attrs[name]) }

func (in *instance) is(typ string) bool { return in.block.kind == "resource" && in.block.typ == typ }

// own returns the instance itself or, if that is in a downloaded module, the user's call of the
// module. It is nil if a Terragrunt unit downloads the root module.
func (in *instance) own() *instance {
	for in != nil && in.foreign {
		in = in.caller
	}
	return in
}

// mostInstances is the limit for one deployment.
const mostInstances = 200_000

func (e *evaluation) tooLarge() bool {
	for range e.root.walk() {
		if e.instanceCount > mostInstances {
			return true
		}
	}
	return false
}

func (s *scope) instances(b *block) []*instance {
	return s.expanded.get(b, func() []*instance {
		if s.instanceCount > mostInstances {
			return nil
		}
		s.expanded.get(b, func() []*instance { return nil }) // The answer for a count that refers to its own block.
		all := s.expand(b)
		s.instanceCount += len(all)
		return all
	})
}

func (s *scope) expand(b *block) (all []*instance) {
	add := func(key, each cty.Value) { all = append(all, &instance{scope: s, block: b, key: key, each: each}) }
	count, forEach := b.attrs["count"], b.attrs["for_each"]
	n, err := convert.Convert(s.top().value(count), cty.Number)
	switch set := s.top().value(forEach); {
	case count == nil && forEach == nil:
		add(cty.NilVal, cty.NilVal)
	case err == nil && isSet(n):
		total, _ := n.AsBigFloat().Int64()
		for i := range min(total, mostInstances+1) {
			add(cty.NumberIntVal(i), cty.DynamicVal)
		}
	case isCollection(set):
		for key, each := range set.Elements() {
			add(key, each)
		}
	default:
		add(cty.DynamicVal, cty.DynamicVal)
	}
	return all
}

// child returns the module instance that a call leads to, or nil.
func (in *instance) child() *scope {
	if in.inner != nil || in.block.kind != "module" {
		return in.inner
	}
	if m := in.callee(in.block); m != nil {
		in.inner = &scope{
			module: m, evaluation: in.evaluation, context: in.context,
			caller: in, callPath: in.callPath + in.block.typ + ".",
			foreign: in.foreign || in.block.origin().downloaded() || in.sealed.Has(m.dir),
		}
	}
	return in.inner
}

// walk returns every instance of a resource, data source or call, in s and below.
func (s *scope) walk() iter.Seq[*instance] {
	return s.walkOnly(func(m *module) []*block { return m.objects })
}

func (s *scope) walkOnly(blocks func(*module) []*block) iter.Seq[*instance] {
	return func(yield func(*instance) bool) {
		for _, b := range blocks(s.module) {
			for _, in := range s.instances(b) {
				if !yield(in) {
					return
				}
				if in.child() == nil {
					continue
				}
				for inner := range in.child().walkOnly(blocks) {
					if !yield(inner) {
						return
					}
				}
			}
		}
	}
}

// walkToClusters is [scope.walk] for the blocks that may be or hold a cluster. It costs little
// in a large module, which matters as it runs for each deployment.
func (s *scope) walkToClusters() iter.Seq[*instance] { return s.walkOnly(s.mayHoldClusters) }

// walkToParts also comes to the pools and other children of clusters.
func (s *scope) walkToParts() iter.Seq[*instance] {
	return s.walkOnly(func(m *module) []*block { return s.mayHold(m, true) })
}

func (r *revision) mayHoldClusters(m *module) []*block { return r.mayHold(m, false) }

// holding is the question of what in a module may be a cluster, or with children a part of one.
type holding struct {
	*module
	children bool
}

func (r *revision) mayHold(m *module, children bool) []*block {
	return r.holders.get(holding{m, children}, func() []*block {
		r.holders.get(holding{m, children}, func() []*block { return nil }) // The answer for a module that calls itself.
		return xslices.Filter(m.objects, func(b *block) bool {
			if b.kind != "module" {
				return b.mayBeCluster() || children && b.kind == "resource" && ownerAttributes[b.typ] != ""
			}
			if !b.origin().local() {
				return true
			}
			child, err := r.module(b.origin().folder(m.dir))
			return err != nil || len(child.files) == 0 || len(r.mayHold(child, children)) > 0
		})
	})
}

// at returns the instance at an address, or the call of a module that is not at hand. It may be nil.
func (s *scope) at(address string) *instance {
	rest := strings.TrimPrefix(address, s.prefix())
	for _, b := range s.objects {
		if !strings.HasPrefix(rest, b.address) {
			continue
		}
		all := s.instances(b)
		switch i := slices.IndexFunc(all, func(in *instance) bool { return within(address)(in.address()) }); {
		case i < 0:
		case all[i].child() != nil && all[i].address() != address:
			return all[i].child().at(address)
		default:
			return all[i]
		}
	}
	return nil
}

// within returns a test of whether an address is that of a block, or inside it.
func within(address string) func(block string) bool {
	return func(block string) bool {
		rest, ok := strings.CutPrefix(strings.Trim(address, `"`), block)
		return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
	}
}

// mayBe reports whether an address matches a pattern, in which [*] stands for any key.
func mayBe(pattern, address string) bool {
	return matches(pattern, address, func(rest string) bool { return rest == "" })
}

// mayBeWithin reports whether an address is that of an instance, or inside it. That may have [*] for a key.
func mayBeWithin(address, instance string) bool {
	return matches(instance, address, func(rest string) bool { return rest == "" || rest[0] == '.' })
}

// matches reports whether an address starts with a pattern, and goes on with a rest that fits.
func matches(pattern, address string, fits func(rest string) bool) bool {
	head, tail, anyKey := strings.Cut(pattern, "[*]")
	rest, ok := strings.CutPrefix(address, head)
	if !ok || !anyKey {
		return ok && fits(rest)
	}
	// A key may have brackets of its own, so each is tried as its end.
	for more := strings.HasPrefix(rest, "["); more; {
		if _, rest, more = strings.Cut(rest, "]"); more && matches(tail, rest, fits) {
			return true
		}
	}
	return false
}
