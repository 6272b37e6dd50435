package source

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

const unitFile = "terragrunt.hcl"

// terragruntConfig is a file of Terragrunt's: a unit's own, or one that it includes or reads.
type terragruntConfig struct {
	scope *scope
	path  string
	body  *hclsyntax.Body
	// dir is the folder that it is evaluated for: that of the file which includes it, or else its own.
	dir      string
	includes []include
	// depth ends a circle of files that read each other.
	depth  int
	others memo[string, result[*terragruntConfig]]
}

type include struct {
	name, strategy string
	*terragruntConfig
}

func (e *evaluation) loadConfig(path, dir string, depth int) (*terragruntConfig, error) {
	const deepest = 8
	if depth > deepest {
		return nil, errors.New(path + " includes or reads itself: correct its paths")
	}
	if _, err := e.open(path); err != nil {
		return nil, err
	}
	body, err := e.parse(path)
	native, ok := body.(*hclsyntax.Body)
	if err != nil || !ok {
		return nil, cmp.Or(err, errors.New(path+" is in JSON, which akshift does not read for Terragrunt"))
	}
	c := &terragruntConfig{path: path, body: native, dir: dir, depth: depth}
	c.scope = &scope{module: newModule(filepath.Dir(path), nil, body), evaluation: e, config: c}
	c.scope.context = c.functions()
	for _, b := range native.Blocks {
		if b.Type != "include" {
			continue
		}
		file := text(c.get(b.Body, "path"))
		if file == "" {
			return nil, errors.New(positionOf(b.DefRange()).String() + ": akshift cannot determine which file this includes: check that the file exists")
		}
		included, err := e.loadConfig(e.name(resolve(dir, file)), dir, depth+1)
		if err != nil {
			return nil, err
		}
		c.includes = append(c.includes, include{strings.Join(b.Labels, ""), text(c.get(b.Body, "merge_strategy")), included})
	}
	c.scope.values, c.scope.topInstance = nil, nil // What was evaluated so far did not see the includes.
	return c, nil
}

func (c *terragruntConfig) get(body hcl.Body, name string) cty.Value {
	return c.scope.top().value(attribute(body, name))
}

// merged returns the includes that count, in order of rising precedence, and then the file itself.
func (c *terragruntConfig) merged() []include {
	all := slices.DeleteFunc(slices.Clone(c.includes), func(i include) bool { return i.strategy == "no_merge" })
	return append(all, include{terragruntConfig: c})
}

// inputs returns the object of inputs. It is partial if some are not known even by name.
func (c *terragruntConfig) inputs() cty.Value {
	return c.scope.values.get("inputs", func() cty.Value {
		all := map[string]cty.Value{}
		for _, from := range slices.Backward(c.merged()) {
			given := from.get(from.body, "inputs")
			if !given.IsKnown() {
				// It may set any that a file of higher precedence does not.
				all[more] = cty.DynamicVal
				break
			}
			all = fields(overlay(given, cty.ObjectVal(all), strings.HasPrefix(from.strategy, "deep")))
		}
		return cty.ObjectVal(all)
	})
}

// overlay returns the fields of two objects. Those of the second win.
func overlay(under, over cty.Value, deep bool) cty.Value {
	all := fields(under)
	for name, v := range fields(over) {
		if deep && isMapping(v) && isMapping(all[name]) {
			v = overlay(all[name], v, deep)
		}
		all[name] = v
	}
	return cty.ObjectVal(all)
}

// value returns the file as other files see it.
func (c *terragruntConfig) value() cty.Value {
	locals := map[string]cty.Value{}
	for name := range maps.Keys(c.scope.locals) {
		locals[name] = c.scope.lookUp("local."+name, nil)
	}
	return cty.ObjectVal(map[string]cty.Value{"locals": cty.ObjectVal(locals), "inputs": c.inputs(), more: cty.DynamicVal})
}

// included returns the file that a reference such as include.root.locals leads to, and the rest of the reference.
func (c *terragruntConfig) included(ref []string) (*terragruntConfig, []string) {
	for _, i := range c.includes {
		switch {
		case ref[0] != "include" || len(ref) < 2:
		case i.name == ref[1]:
			return i.terragruntConfig, ref[2:]
		case i.name == "":
			return i.terragruntConfig, ref[1:]
		}
	}
	return nil, nil
}

// lookUp returns the value of a name that is no local. The outputs of a dependency are unknown.
func (c *terragruntConfig) lookUp(name string) cty.Value {
	if file, rest := c.included(strings.Split(name, ".")); file != nil {
		return valueAt(file.value(), rest...)
	}
	return cty.DynamicVal
}

// other returns a file that this one reads.
func (c *terragruntConfig) other(file string) (*terragruntConfig, error) {
	path := c.scope.name(resolve(c.dir, file))
	read := c.others.get(path, func() result[*terragruntConfig] {
		return resultOf(c.scope.loadConfig(path, filepath.Dir(path), c.depth+1))
	})
	return read.value, read.err
}

// source returns where the unit's module comes from, and the attribute that says so, which may be nil.
func (c *terragruntConfig) source() (from origin, attr *hcl.Attribute) {
	for _, file := range c.merged() {
		for _, b := range file.scope.settings {
			if given := attribute(b.Body, "source"); given != nil {
				from, attr = origin{source: cmp.Or(text(file.scope.top().value(given)), c.scope.text(given.Expr.Range()))}, given
			}
		}
	}
	if address, err := url.Parse(from.source); err == nil && address.Scheme == "tfr" {
		from = origin{strings.TrimPrefix(address.Host+address.Path, "/"), address.Query().Get("version")}
	}
	return from, attr
}

// loadUnit finds the root module of a Terragrunt unit. It returns the var files that Terraform reads unasked, given the unit's own.
func (e *evaluation) loadUnit(own []string) []string {
	dir := e.workDir
	if e.unit, e.err = e.loadConfig(filepath.Join(dir, unitFile), dir, 0); e.err != nil {
		return nil
	}
	switch from, attr := e.unit.source(); {
	case attr == nil:
	case from.local() || filepath.IsAbs(from.source):
		e.workDir = e.name(resolve(dir, from.source))
		own = append(e.automaticVarFiles(e.workDir), own...)
	default:
		e.workDir, e.root.foreign = cachedModule(dir), true
		if e.workDir == "" {
			e.workDir, e.root.module = dir, model(from)
			return own
		}
	}
	if m, err := e.use(e.workDir); !errors.Is(err, os.ErrNotExist) {
		e.root.module, e.err = m, err
	}
	return own
}

// cachedModule returns the folder in which Terragrunt last ran a unit, or "".
func cachedModule(unit string) (dir string) {
	var newest int64
	for _, path := range glob(filepath.Join(unit, ".terragrunt-cache"), "*/*/"+unitFile, "*/*/*/"+unitFile, "*/*/*/*/"+unitFile, "*/*/*/*/*/"+unitFile) {
		manifest, err := os.Stat(filepath.Join(filepath.Dir(path), ".terragrunt-module-manifest"))
		if err == nil && manifest.ModTime().UnixNano() > newest {
			dir, newest = filepath.Dir(path), manifest.ModTime().UnixNano()
		}
	}
	return dir
}
