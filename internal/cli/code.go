package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/spf13/cobra"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/codemap"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/terraform"
	tfsource "github.com/akshift/akshift/internal/terraform/source"
)

// terraformFlag is the value of --terraform-bin.
type terraformFlag string

func (f *terraformFlag) declare(cmd *cobra.Command) {
	cmd.Flags().StringVar((*string)(f), "terraform-bin", "", "the `PROGRAM` to run, by default terraform, or tofu if terraform is not installed")
}

func (f terraformFlag) finder(a *app) func() (terraform.Program, error) {
	return func() (terraform.Program, error) { return terraform.FindProgram(string(f), a.env) }
}

// codeFlags point at Terraform code that the user already has.
type codeFlags struct {
	codemap.Location
	program terraformFlag
	write   bool
}

func (c *codeFlags) declare(cmd *cobra.Command, usage string) {
	flags := cmd.Flags()
	flags.StringVar(&c.Dir, "terraform", "", usage)
	flags.BoolVar(&c.write, "write", false, "only edit the code, for a pull request; change nothing else")
	c.declareInputs(cmd, "that code")
}

// declareInputs declares the flags that say how the code is planned.
func (c *codeFlags) declareInputs(cmd *cobra.Command, code string) {
	flags := cmd.Flags()
	flags.StringArrayVar(&c.VarFiles, "var-file", nil, "a `FILE` of variables that you plan "+code+" with; can be repeated")
	flags.StringArrayVar(&c.Vars, "var", nil, "a variable that you plan "+code+" with, as `KEY=VALUE`; can be repeated")
	c.program.declare(cmd)
}

func (c *codeFlags) check(apply bool) error {
	switch {
	case c.write && apply:
		return usagef("--write edits only the code, and --apply edits it too: pass one of them")
	case c.Dir == "" && len(c.VarFiles) > 0:
		return usagef("--var-file needs --terraform")
	case c.Dir == "" && len(c.Vars) > 0:
		return usagef("--var needs --terraform")
	case c.Dir != "" && !safefile.IsFolder(c.Dir):
		return fmt.Errorf("there is no folder %s: give --terraform the folder in which you run terraform plan", c.Dir)
	}
	return c.checkInputs()
}

func (c *codeFlags) checkInputs() error {
	for i, entry := range c.Vars {
		if key, _, ok := strings.Cut(entry, "="); !ok || !hclsyntax.ValidIdentifier(key) {
			return usagef("--var number %d is not KEY=VALUE; it is not shown, because it may be a secret", i+1)
		}
	}
	for i, path := range c.VarFiles {
		// People type it as they do for Terraform, from inside the folder.
		if _, err := os.Stat(path); err != nil && !filepath.IsAbs(path) {
			path = filepath.Join(c.Dir, path)
		}
		if _, err := os.Stat(path); err != nil {
			return fmt.Errorf("there is no file %s, here or in %s", c.VarFiles[i], c.Dir)
		}
		c.VarFiles[i] = filepath.Clean(path)
	}
	return nil
}

func (a *app) root(l codemap.Location) tfsource.Root {
	return tfsource.Root{Dir: filepath.Clean(l.Dir), VarFiles: l.VarFiles, Vars: l.Vars, Workspace: l.Workspace, Getenv: a.getenv}
}

// clusterCodeFlags say where the code of each selected cluster is.
type clusterCodeFlags struct {
	codeFlags
	path string
	// file is the content of path.
	file *codemap.File
	// locations is set by locate. It stays nil if no code was given.
	locations codemap.Locations
}

func (c *clusterCodeFlags) declare(cmd *cobra.Command, usage string) {
	c.codeFlags.declare(cmd, usage)
	cmd.Flags().StringVar(&c.Manifests, "manifests", "", "the `FOLDER` of the cluster's ASO or CAPZ manifests, instead of --terraform")
	cmd.Flags().StringVar(&c.path, "code", "", "a YAML `FILE` that says where each cluster's code is, instead of --terraform")
}

func (c *clusterCodeFlags) check(cmd *cobra.Command, apply bool) (err error) {
	switch {
	case c.path == "" && cmd.Flags().Changed("code"):
		return usagef("--code is empty: give it a value, or leave it out")
	case c.Manifests == "" && cmd.Flags().Changed("manifests"):
		return usagef("--manifests is empty: give it a value, or leave it out")
	case c.Manifests != "" && c.Dir+c.path != "":
		return usagef("a cluster has one kind of code: pass one of --terraform, --manifests and --code")
	case c.Manifests != "" && !safefile.IsFolder(c.Manifests):
		return fmt.Errorf("there is no folder %s: give --manifests the folder that is applied for this cluster", c.Manifests)
	case c.path != "" && (c.Dir != "" || len(c.VarFiles)+len(c.Vars) > 0):
		return usagef("--code already gives each cluster's folder, var files and variables: drop --terraform, --var-file and --var")
	case c.write && !c.given():
		return usagef("--write needs --terraform, --manifests or --code")
	}
	if err = c.codeFlags.check(apply); err == nil && c.path != "" {
		c.file, err = codemap.Load(c.path)
	}
	return err
}

func (c *clusterCodeFlags) given() bool { return c.path+c.Dir+c.Manifests != "" }

func (c *clusterCodeFlags) locate(clusters ...aks.ID) (err error) {
	switch {
	case c.file != nil:
		c.locations, err = c.file.Locate(clusters)
	case c.given():
		c.locations = codemap.Everywhere(c.Location, clusters)
	}
	return err
}
