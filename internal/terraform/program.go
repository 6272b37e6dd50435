package terraform

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/shell"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/xslices"
)

// Program is the user's terraform or tofu, with the environment to run it in.
//
// It is run directly. The terraform-exec library rewrites the environment, and
// dropping TF_WORKSPACE there would apply to another state than the user's.
type Program struct {
	Path string
	Env  []string

	// named is set if the user chose it.
	named bool
	// terragrunt is set if that starts it, and is the path of terragrunt.
	terragrunt string
	// workspace and dataDir are "" to leave them to Env.
	workspace, dataDir string
	// varFiles are absolute paths, and vars are KEY=VALUE. A value may be secret.
	varFiles, vars []string
	// inputs are the values of the code's variables, wherever they are set. Any may be secret.
	inputs []string
}

// FindProgram returns the named program or, with no name, the first of
// terraform and tofu that is on PATH.
func FindProgram(name string, env []string) (Program, error) {
	names := []string{"terraform", "tofu"}
	if name != "" {
		names = []string{name}
	}
	for _, candidate := range names {
		if path, err := exec.LookPath(candidate); err == nil {
			return Program{Path: absolute(path), Env: env, named: name != ""}, nil
		}
	}
	return Program{}, fmt.Errorf("cannot find %s: install it, or name the program with --terraform-bin", strings.Join(names, " or "))
}

// For returns p as the user runs it on a root module: with its variables, in its workspace, and
// for a Terragrunt unit through terragrunt.
func (p Program) For(root source.Root) (Program, error) {
	p = p.withVarFiles(root.VarFiles)
	p.workspace, p.vars = root.Workspace, root.Vars
	if !root.IsUnit() {
		return p, nil
	}
	path, err := exec.LookPath("terragrunt")
	if err != nil {
		return p, fmt.Errorf("cannot find terragrunt: install it, because %s is a Terragrunt unit", root.Dir)
	}
	p.terragrunt = absolute(path)
	return p, nil
}

// withVarFiles returns p with other var files: those under which the code was found to describe a cluster.
func (p Program) withVarFiles(paths []string) Program {
	p.varFiles = xslices.Map(paths, absolute)
	return p
}

// Name returns what the program is called.
func (p Program) Name() string {
	return strings.TrimSuffix(filepath.Base(cmp.Or(p.terragrunt, p.Path)), ".exe")
}

// commandLine returns the start of one that a user can paste, to run a subcommand on a root module or a unit.
func (p Program) commandLine(root source.Root, subcommand string) string {
	name := "terraform"
	if p.Path != "" {
		name = p.Name()
	}
	line := shell.Join(name, "-chdir="+root.Dir)
	if root.IsUnit() {
		if line = shell.Join("terragrunt", "run", "--working-dir", root.Dir, "--"); p.named {
			line = "TG_TF_PATH=" + shell.Quote(p.Path) + " " + line
		}
	}
	if workspace := root.WorkspaceName(); workspace != defaultWorkspace {
		line = "TF_WORKSPACE=" + shell.Quote(workspace) + " " + line
	}
	return line + " " + subcommand
}

// shutdownTime is how long an interrupted program gets to save its state and
// release its lock.
const shutdownTime = 2 * time.Minute

// run runs a subcommand in dir, and returns its standard output.
func (p Program) run(ctx context.Context, dir, subcommand string, args ...string) ([]byte, error) {
	args = slices.Concat(strings.Fields(subcommand), []string{"-no-color"}, p.variablesFor(ctx, dir, subcommand), args)
	if p.terragrunt != "" {
		args = append([]string{"run", "--"}, args...)
	}
	return p.execute(ctx, dir, subcommand, args)
}

// execute starts the program with exactly these arguments. An error names the subcommand alone.
func (p Program) execute(ctx context.Context, dir, subcommand string, args []string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, cmp.Or(p.terragrunt, p.Path), args...)
	cmd.Dir, cmd.Env = dir, p.environment()
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, shutdownTime
	detach(cmd)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, fmt.Errorf("%s %s failed (%w):\n%s", p.Name(), subcommand, err, p.redact(strings.TrimSpace(stderr.String())))
	}
	return stdout.Bytes(), nil
}

// Init prepares dir for planning.
func (p Program) Init(ctx context.Context, dir string, args ...string) error {
	_, err := p.run(ctx, dir, "init", append([]string{"-input=false"}, args...)...)
	return err
}

// Plan makes and saves a plan of dir. The caller must discard it.
func (p Program) Plan(ctx context.Context, dir string, args ...string) (*Plan, error) {
	plan, err := p.planUntilStopped(ctx, dir, args...)
	if err == nil && plan.stopped != nil {
		return nil, errors.Join(plan.stopped, plan.Discard())
	}
	return plan, err
}

// planUntilStopped is [Program.Plan], but for a plan that prevent_destroy ends: it returns that as
// far as it got.
func (p Program) planUntilStopped(ctx context.Context, dir string, args ...string) (_ *Plan, err error) {
	// A saved plan holds the cluster's credentials, so it stays out of dir.
	private, err := safefile.TempDir("akshift-plan-")
	if err != nil {
		return nil, err
	}
	plan := &Plan{program: p, dir: dir, file: filepath.Join(private, "plan"), content: new(tfjson.Plan)}
	defer func() {
		if err != nil {
			err = errors.Join(err, plan.Discard())
		}
	}()
	if _, err := p.run(ctx, dir, "plan", append([]string{"-input=false", "-out=" + plan.file}, args...)...); err != nil {
		if !strings.Contains(err.Error(), "prevent_destroy") {
			return nil, err
		}
		if plan.stopped = err; !exists(plan.file) {
			return plan, nil
		}
	}
	if plan.JSON, err = p.Show(ctx, dir, plan.file); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(plan.JSON, plan.content); err != nil {
		return nil, fmt.Errorf("cannot read the plan that %s made: %w", p.Name(), err)
	}
	return plan, nil
}

// Show returns a saved plan as JSON. The folder must be the one that it was made in.
func (p Program) Show(ctx context.Context, dir, file string) ([]byte, error) {
	printed, err := p.run(ctx, dir, "show", "-json", absolute(file))
	return p.document(printed, "format_version"), err
}

// absolute returns path as it is if the current folder is gone, and leaves the error to its use.
func absolute(path string) string {
	abs, _ := filepath.Abs(path)
	return cmp.Or(abs, path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
