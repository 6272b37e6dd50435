package source

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/xslices"
)

// probe is what evaluating a deployment shows of the values that its inputs can have.
type probe struct {
	// choices are the names that the code compares [another] to, or looks it up among.
	choices sets.Set[string]
	// failures are the places where a key or a file was missing.
	failures sets.Set[hcl.Range]
	// unreadable says where and why a file of values could not be read or decoded, if one could not.
	unreadable string
	// mistyped names the first value that does not fit its variable's type, and says why.
	mistyped string
}

// noteMistyped notes the error of converting a variable's value. One that only lacks an attribute may yet be completed.
func (s *scope) noteMistyped(variable *block, typ cty.Type, err error) {
	why := err.Error()
	if strings.HasSuffix(why, " required") {
		return
	}
	if typ.HasDynamicTypes() && strings.Contains(why, "all ") {
		why += "; if the type of a map or a list contains `any`, all its entries must have the same shape, so declare the type in full"
	}
	s.mistyped = cmp.Or(s.mistyped, fmt.Sprintf("the value of %s, which does not fit the type at %s (%s)", variable.address, positionOf(variable.at), why))
}

// CorrectType is the remedy for a value that does not fit its type.
const CorrectType = "Correct the value or the type, so that `terraform plan` accepts it."

// newlyMistyped says, as the end of a sentence, which value no longer fits its type after an edit. It may be "".
func newlyMistyped(before, after *evaluation) string {
	if before.mistyped != "" || after.mistyped == "" {
		return ""
	}
	return "Terraform would then reject " + after.mistyped
}

var readers = []string{"file", "templatefile", "jsondecode", "yamldecode", "read_terragrunt_config"}

func (in *instance) observe(a *analysis, ctx *hcl.EvalContext, diags hcl.Diagnostics) {
	for _, d := range diags {
		if call, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](d); ok && in.unreadable == "" && slices.Contains(readers, call.CalledFunctionName()) {
			in.unreadable = fmt.Sprintf("%s at %s fails (%v)", call.CalledFunctionName(), positionOf(*d.Subject), call.FunctionCallError())
		}
		if d.Subject != nil && slices.Contains([]string{"Invalid index", "Error in function call"}, d.Summary) {
			in.failures = insert(in.failures, *d.Subject)
		}
	}
	if len(in.supposed) == 0 {
		return
	}
	values := xslices.Map(a.refs, func(ref hcl.Traversal) cty.Value {
		v, _ := (&hclsyntax.ScopeTraversalExpr{Traversal: ref}).Value(ctx)
		return v
	})
	if slices.ContainsFunc(values, func(v cty.Value) bool { return strings.EqualFold(text(v), another) }) {
		for _, collection := range a.collections {
			v, _ := collection.Value(ctx)
			values = append(values, v)
		}
		names := xslices.FlatMap(values, func(v cty.Value) []string {
			if isMapping(v) {
				return slices.Collect(maps.Keys(fields(v)))
			}
			return texts(v)
		})
		in.choices = insert(in.choices, xslices.Filter(slices.Concat(names, a.strings), hclsyntax.ValidIdentifier)...).Delete(another)
	}
}

// missFile notes the names that would find a file, if it is missing for want of one for [another].
func (e *evaluation) missFile(path string) {
	before, after, found := strings.Cut(path, another)
	if !found {
		return
	}
	matches, _ := filepath.Glob(before + "*" + after)
	for _, match := range matches {
		e.choices = insert(e.choices, strings.TrimSuffix(strings.TrimPrefix(match, before), after))
	}
}

func insert[T comparable](set sets.Set[T], items ...T) sets.Set[T] {
	if set == nil {
		return sets.New(items...)
	}
	return set.Insert(items...)
}

// possibleBeside reports whether a presumed deployment could be planned, if the user's own can.
func (e *evaluation) possibleBeside(ours *evaluation) bool {
	e.clusters()
	return e.err == nil && ours.failures.IsSuperset(e.failures)
}
