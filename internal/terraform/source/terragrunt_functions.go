package source

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// functions returns Terraform's, and those of Terragrunt's that run nothing.
func (c *terragruntConfig) functions() *hcl.EvalContext {
	e := c.scope.evaluation
	dir, own, top := e.absolute(c.dir), e.absolute(filepath.Dir(c.path)), gitRoot(e.absolute(c.dir))
	// parent is the folder of the included file: this one, or the one that is named.
	parent := func(args []cty.Value) string {
		for _, i := range c.includes {
			if len(args) == 0 || text(args[0]) == i.name {
				return e.absolute(filepath.Dir(i.path))
			}
		}
		return own
	}
	ctx := e.functionsIn(c.dir).NewChild()
	ctx.Functions = map[string]function.Function{
		"find_in_parent_folders": define(0, func(args []cty.Value) (cty.Value, error) { return findInParents(dir, args) }),
		"read_terragrunt_config": define(1, func(args []cty.Value) (cty.Value, error) {
			file, err := c.other(text(args[0]))
			if err != nil {
				return orDefault(args, err)
			}
			return file.value(), nil
		}),
		"read_tfvars_file": define(1, func(args []cty.Value) (cty.Value, error) {
			file, err := e.readVarFile(e.name(resolve(dir, text(args[0]))))
			all := map[string]cty.Value{}
			for name, attr := range file.values {
				all[name], _ = attr.Expr.Value(nil)
			}
			encoded, _ := functions.Functions["jsonencode"].Call([]cty.Value{cty.ObjectVal(all)})
			return encoded, err
		}),
		"get_env": define(1, func(args []cty.Value) (cty.Value, error) {
			if v := cmp.Or(e.supposed["$"+text(args[0])], e.Getenv(text(args[0]))); v != "" || len(args) > 1 {
				e.root.values.get("$"+text(args[0]), func() cty.Value { return cty.StringVal(cmp.Or(v, text(args[len(args)-1]))) })
				return e.root.values["$"+text(args[0])], nil
			}
			return cty.DynamicVal, nil
		}),
	}
	for name, path := range map[string]func([]cty.Value) string{
		"get_terragrunt_dir":          func([]cty.Value) string { return dir },
		"get_original_terragrunt_dir": func([]cty.Value) string { return e.absolute(e.Dir) },
		"get_parent_terragrunt_dir":   parent,
		"get_repo_root":               func([]cty.Value) string { return top },
		"get_path_to_repo_root":       func([]cty.Value) string { return relative(dir, top) },
		"get_path_from_repo_root":     func([]cty.Value) string { return relative(top, dir) },
		"path_relative_to_include":    func(args []cty.Value) string { return relative(parent(args), dir) },
		"path_relative_from_include":  func(args []cty.Value) string { return relative(dir, parent(args)) },
	} {
		ctx.Functions[name] = define(0, func(args []cty.Value) (cty.Value, error) {
			if path(args) == "" {
				return cty.DynamicVal, nil
			}
			return cty.StringVal(filepath.ToSlash(path(args))), nil
		})
	}
	return ctx
}

// relative returns the way from one folder to another, or "" if there is none.
func relative(from, to string) string {
	path, _ := filepath.Rel(from, to)
	return path
}

func findInParents(dir string, args []cty.Value) (cty.Value, error) {
	name := unitFile
	if len(args) > 0 {
		name = text(args[0])
	}
	for ; dir != filepath.Dir(dir) && name != ""; dir = filepath.Dir(dir) {
		path := filepath.Join(filepath.Dir(dir), name)
		if _, err := os.Stat(path); err == nil {
			return cty.StringVal(filepath.ToSlash(path)), nil
		}
	}
	return orDefault(args, os.ErrNotExist)
}

// orDefault returns a function's second argument or, if there is none, an error.
func orDefault(args []cty.Value, err error) (cty.Value, error) {
	if len(args) > 1 {
		return args[1], nil
	}
	return cty.NilVal, err
}
