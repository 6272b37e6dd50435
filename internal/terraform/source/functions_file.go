package source

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/akshift/akshift/internal/xslices"
)

// functionsIn returns all functions for code that runs in a folder. They read files as they are edited.
func (e *evaluation) functionsIn(dir string) *hcl.EvalContext {
	ctx := functions.NewChild()
	path := func(v cty.Value) string { return e.name(resolve(dir, text(v))) }
	ctx.Functions = map[string]function.Function{
		"abspath":    onPath(func(path string) string { return e.absolute(resolve(dir, path)) }),
		"jsondecode": e.decoder("json", stdlib.JSONDecodeFunc),
		"yamldecode": e.decoder("yaml", yaml.YAMLDecodeFunc),
		"file": define(1, func(args []cty.Value) (cty.Value, error) {
			src, err := e.open(path(args[0]))
			return cty.StringVal(string(src)), err
		}),
		"fileexists": define(1, func(args []cty.Value) (cty.Value, error) {
			_, err := e.open(path(args[0]))
			return cty.BoolVal(err == nil), nil
		}),
		"fileset": define(2, func(args []cty.Value) (cty.Value, error) {
			names, err := doublestar.Glob(os.DirFS(path(args[0])), filepath.ToSlash(filepath.Clean(text(args[1]))), doublestar.WithFilesOnly(), doublestar.WithNoFollow())
			switch {
			case strings.Contains(text(args[1]), ".."):
				return cty.DynamicVal, nil
			case err != nil:
				return cty.NilVal, err
			case len(names) == 0:
				return cty.SetValEmpty(cty.String), nil
			}
			return cty.SetVal(xslices.Map(names, cty.StringVal)), nil
		}),
		"templatefile": define(2, func(args []cty.Value) (cty.Value, error) {
			src, err := e.open(path(args[0]))
			if err != nil {
				return cty.NilVal, err
			}
			template, diags := hclsyntax.ParseTemplate(src, path(args[0]), hcl.InitialPos)
			inner := functions.NewChild()
			inner.Variables = fields(args[1])
			if v, failed := template.Value(inner); !diags.HasErrors() && !failed.HasErrors() {
				return v, nil
			}
			return cty.DynamicVal, nil
		}),
	}
	return ctx
}

// decoder returns a function that decodes each text once, however many deployments read it.
func (d *disk) decoder(format string, decode function.Function) function.Function {
	return define(1, func(args []cty.Value) (cty.Value, error) {
		decoded := d.decoded.get([2]string{format, text(args[0])}, func() result[cty.Value] { return resultOf(decode.Call(args)) })
		return decoded.value, decoded.err
	})
}
