package source

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/akshift/akshift/internal/xslices"
)

// Root is a root module, and the way in which the user runs Terraform on it.
type Root struct {
	Dir string
	// VarFiles are the paths of the -var-file options. With none, each .tfvars
	// file in and just below Dir is taken for one environment.
	VarFiles []string
	// Vars are the -var options, each as KEY=VALUE.
	Vars []string
	// Workspace is "" for the one that is selected.
	Workspace string
	// Getenv gives the variables that Terraform would see.
	Getenv func(string) string
}

// IsUnit reports whether the folder is a Terragrunt unit.
func (r Root) IsUnit() bool {
	_, err := os.Stat(filepath.Join(r.Dir, "terragrunt.hcl"))
	return err == nil
}

// WorkspaceName returns the name of the workspace that counts.
func (r Root) WorkspaceName() string {
	selected, _ := os.ReadFile(filepath.Join(r.Dir, ".terraform", "environment"))
	return cmp.Or(r.Workspace, r.Getenv("TF_WORKSPACE"), strings.TrimSpace(string(selected)), "default")
}

// environment is one way to run a root module. The same code is often run with
// several sets of variables, each for another cluster.
type environment struct {
	varFiles  []string
	workspace string
	getenv    func(string) string
	values    hcl.Attributes
	// last is the body of the file whose values win, if there is any.
	last hcl.Body
	// lastPath is that file.
	lastPath string
	// chosen is set if the user may mean this one.
	chosen bool
}

// anotherWorkspace stands for the workspaces that are not selected.
const anotherWorkspace = "another-workspace"

func (l *loader) environments(r Root) ([]*environment, error) {
	automatic := glob(r.Dir, "terraform.tfvars", "terraform.tfvars.json", "*.auto.tfvars", "*.auto.tfvars.json")
	others := glob(r.Dir, "*.tfvars", "*.tfvars.json", "*/*.tfvars", "*/*.tfvars.json", "*/*/*.tfvars")
	envs := []*environment{
		{varFiles: r.VarFiles, workspace: r.WorkspaceName(), chosen: true},
		{varFiles: r.VarFiles, workspace: anotherWorkspace},
	}
	for _, path := range others {
		given := slices.ContainsFunc(r.VarFiles, func(other string) bool { return realPath(other) == realPath(path) })
		if !slices.Contains(automatic, path) && !given && !strings.Contains(path, ".terraform"+string(filepath.Separator)) {
			envs = append(envs, &environment{varFiles: append(r.commonVarFiles(), path), workspace: r.WorkspaceName(), chosen: len(r.VarFiles) == 0})
		}
	}
	for _, env := range envs {
		env.getenv, env.values = r.Getenv, hcl.Attributes{}
		if env.workspace == anotherWorkspace {
			env.getenv = func(string) string { return "" } // Its pipeline sets other values.
		}
		for _, path := range slices.Concat(automatic, env.varFiles) {
			body, err := l.parse(path)
			if err != nil {
				return nil, err
			}
			values, _ := body.JustAttributes()
			maps.Copy(env.values, values)
			env.last, env.lastPath = body, path
		}
	}
	return envs, nil
}

// commonVarFiles returns those that other environments may be run with too: all
// but the last.
func (r Root) commonVarFiles() []string {
	return slices.Clone(r.VarFiles[:max(len(r.VarFiles)-1, 0)])
}

// owns reports whether a file is for this root module alone: in its folder once
// links are followed, or the last var file.
func (r Root) owns(path string) bool {
	inside, err := filepath.Rel(realPath(r.Dir), realPath(path))
	return err == nil && filepath.IsLocal(inside) || len(r.VarFiles) > 0 && path == r.VarFiles[len(r.VarFiles)-1]
}

// realPath returns an absolute path with no links in it, as far as that can be told.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	target, _ := filepath.EvalSymlinks(path)
	return cmp.Or(target, path)
}

// rivals reports whether two environments give some variable different values.
func (env *environment) rivals(other *environment) bool {
	for name, attr := range env.values {
		if theirs := other.values[name]; theirs != nil {
			a, _ := attr.Expr.Value(nil)
			b, _ := theirs.Expr.Value(nil)
			if !a.RawEquals(b) {
				return true
			}
		}
	}
	return false
}

// glob matches patterns below dir, whose own name may hold any character.
func glob(dir string, patterns ...string) []string {
	return xslices.FlatMap(patterns, func(pattern string) []string {
		names, _ := fs.Glob(os.DirFS(dir), pattern)
		return xslices.Map(names, func(name string) string { return filepath.Join(dir, name) })
	})
}

// config is a root module as it was read at one moment.
type config struct {
	*loader
	// scopes holds the root module in each environment.
	scopes []*scope
}

func (r Root) load(edited map[string][]byte) (*config, error) {
	c := &config{loader: newLoader(r.Dir, edited)}
	root, err := c.load(r.Dir, nil, false)
	if err != nil {
		return nil, err
	}
	envs, err := c.environments(r)
	c.scopes = xslices.Map(envs, func(env *environment) *scope { return newScope(root, env, nil) })
	return c, err
}
