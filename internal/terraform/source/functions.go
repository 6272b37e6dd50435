package source

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty-funcs/cidr"
	"github.com/hashicorp/go-cty-funcs/collection"
	"github.com/hashicorp/go-cty-funcs/crypto"
	"github.com/hashicorp/go-cty-funcs/encoding"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/customdecode"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/akshift/akshift/internal/xslices"
)

// functions are those of Terraform's that read no file. A call of any other is unknown.
var functions = &hcl.EvalContext{Functions: map[string]function.Function{
	"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "floor": stdlib.FloorFunc, "max": stdlib.MaxFunc, "min": stdlib.MinFunc,
	"parseint": stdlib.ParseIntFunc, "pow": stdlib.PowFunc,

	"chomp": stdlib.ChompFunc, "format": stdlib.FormatFunc, "formatlist": stdlib.FormatListFunc, "indent": stdlib.IndentFunc,
	"join": stdlib.JoinFunc, "lower": stdlib.LowerFunc, "regex": stdlib.RegexFunc, "regexall": stdlib.RegexAllFunc,
	"split": stdlib.SplitFunc, "strrev": stdlib.ReverseFunc, "substr": stdlib.SubstrFunc, "title": stdlib.TitleFunc,
	"trim": stdlib.TrimFunc, "trimprefix": stdlib.TrimPrefixFunc, "trimspace": stdlib.TrimSpaceFunc,
	"trimsuffix": stdlib.TrimSuffixFunc, "upper": stdlib.UpperFunc,

	"chunklist": stdlib.ChunklistFunc, "coalesce": collection.CoalesceFunc, "coalescelist": stdlib.CoalesceListFunc,
	"compact": stdlib.CompactFunc, "concat": stdlib.ConcatFunc, "contains": stdlib.ContainsFunc, "distinct": stdlib.DistinctFunc,
	"element": stdlib.ElementFunc, "flatten": stdlib.FlattenFunc, "keys": stdlib.KeysFunc, "merge": stdlib.MergeFunc,
	"range": stdlib.RangeFunc, "reverse": stdlib.ReverseListFunc, "setintersection": stdlib.SetIntersectionFunc,
	"setproduct": stdlib.SetProductFunc, "setsubtract": stdlib.SetSubtractFunc, "setunion": stdlib.SetUnionFunc,
	"slice": stdlib.SliceFunc, "sort": stdlib.SortFunc, "values": stdlib.ValuesFunc, "zipmap": stdlib.ZipmapFunc,

	"base64decode": encoding.Base64DecodeFunc, "base64encode": encoding.Base64EncodeFunc, "csvdecode": stdlib.CSVDecodeFunc,
	"jsonencode": stdlib.JSONEncodeFunc, "md5": crypto.Md5Func, "sha1": crypto.Sha1Func, "sha256": crypto.Sha256Func,
	"cidrhost": cidr.HostFunc, "cidrsubnet": cidr.SubnetFunc, "cidrsubnets": cidr.SubnetsFunc,

	"tobool": stdlib.MakeToFunc(cty.Bool), "tonumber": stdlib.MakeToFunc(cty.Number), "tostring": stdlib.MakeToFunc(cty.String),
	"tolist": stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)), "tomap": stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
	"toset":     stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
	"sensitive": stdlib.MakeToFunc(cty.DynamicPseudoType), "nonsensitive": stdlib.MakeToFunc(cty.DynamicPseudoType),

	// No library has these as Terraform does.
	"alltrue": fold(cty.True, cty.Value.And), "anytrue": fold(cty.False, cty.Value.Or),
	"startswith": predicate(strings.HasPrefix), "endswith": predicate(strings.HasSuffix), "strcontains": predicate(strings.Contains),
	"basename": onPath(filepath.Base), "dirname": onPath(filepath.Dir),
	"length": define(1, length), "lookup": define(2, lookup), "one": define(1, one), "replace": define(3, replace),
	"try": onExpressions(try), "can": onExpressions(can),

	unlessFalse: define(0, func(args []cty.Value) (cty.Value, error) { return cty.BoolVal(keyText(args[0]) != "false"), nil }),
	onceKnown: define(0, func(args []cty.Value) (cty.Value, error) {
		if !args[1].IsKnown() {
			return cty.DynamicVal, nil
		}
		return args[0], nil
	}),
}}

var unknownFunction = define(0, func([]cty.Value) (cty.Value, error) { return cty.DynamicVal, nil })

func hasFunction(ctx *hcl.EvalContext, name string) bool {
	for ; ctx != nil; ctx = ctx.Parent() {
		if _, ok := ctx.Functions[name]; ok {
			return true
		}
	}
	return false
}

// define makes a function whose first n arguments are required, known and not null.
func define(n int, f func([]cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		Params:   slices.Repeat([]function.Parameter{{Type: cty.DynamicPseudoType}}, n),
		VarParam: &function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true},
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl:     func(args []cty.Value, _ cty.Type) (cty.Value, error) { return f(args) },
	})
}

func predicate(test func(s, part string) bool) function.Function {
	return define(2, func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(test(keyText(args[0]), keyText(args[1]))), nil
	})
}

func onPath(f func(string) string) function.Function {
	return define(1, func(args []cty.Value) (cty.Value, error) {
		return cty.StringVal(filepath.ToSlash(f(text(args[0])))), nil
	})
}

func fold(empty cty.Value, combine func(a, b cty.Value) cty.Value) function.Function {
	return define(1, func(args []cty.Value) (cty.Value, error) {
		all := empty
		for _, item := range args[0].Elements() {
			all = combine(all, item)
		}
		return all, nil
	})
}

func length(args []cty.Value) (cty.Value, error) {
	if args[0].Type() == cty.String {
		return stdlib.Strlen(args[0])
	}
	return args[0].Length(), nil
}

// lookup takes null for a default, or none, and a map with unknown values.
func lookup(args []cty.Value) (cty.Value, error) {
	v, diags := hcl.Index(args[0], args[1], nil)
	switch {
	case !diags.HasErrors():
		return v, nil
	case isPartial(args[0]):
		return cty.DynamicVal, nil
	case len(args) > 2:
		return args[2], nil
	}
	return cty.NilVal, diags
}

func one(args []cty.Value) (cty.Value, error) {
	if args[0].LengthInt() > 1 {
		return cty.NilVal, errors.New("more than one item")
	}
	return valueAt(args[0], "0"), nil
}

// replace takes what stands between slashes for a regular expression.
func replace(args []cty.Value) (cty.Value, error) {
	if old := text(args[1]); len(old) > 1 && old[0] == '/' && old[len(old)-1] == '/' {
		return stdlib.RegexReplace(args[0], cty.StringVal(old[1:len(old)-1]), args[2])
	}
	return stdlib.Replace(args[0], args[1], cty.StringVal(keyText(args[2])))
}

// onExpressions makes a function that evaluates its own arguments.
func onExpressions(f func([]*customdecode.ExpressionClosure) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{Type: customdecode.ExpressionClosureType},
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			return f(xslices.Map(args, customdecode.ExpressionClosureFromVal))
		},
	})
}

// try differs from HCL's in two ways. It keeps the known parts of a result, and it does not
// take akshift's own ignorance for an error that would select the next argument.
func try(args []*customdecode.ExpressionClosure) (cty.Value, error) {
	for _, arg := range args {
		if v, ok := attempt(arg); ok {
			return v, nil
		}
	}
	return cty.NilVal, errors.New("no argument succeeded")
}

func can(args []*customdecode.ExpressionClosure) (cty.Value, error) {
	v, ok := attempt(args[0])
	if ok && !v.IsKnown() {
		return cty.UnknownVal(cty.Bool), nil
	}
	return cty.BoolVal(ok), nil
}

// attempt evaluates an expression, and reports whether Terraform may.
func attempt(arg *customdecode.ExpressionClosure) (cty.Value, bool) {
	v, diags := arg.Value()
	if !diags.HasErrors() {
		return v, true
	}
	ignorant := slices.ContainsFunc(diags, func(d *hcl.Diagnostic) bool { return d.Summary == "Call to unknown function" })
	for _, ref := range arg.Expression.Variables() {
		for n := range ref {
			part, _ := ref[:n+1].TraverseAbs(arg.EvalContext)
			ignorant = ignorant || isPartial(part) && (n+1 == len(ref) || !part.Type().HasAttribute(stepName(ref[n+1])))
		}
	}
	return cty.DynamicVal, ignorant
}

// isPartial reports whether a value is an object that has more attributes than are spelt out.
func isPartial(v cty.Value) bool { return v.Type().IsObjectType() && v.Type().HasAttribute(more) }
