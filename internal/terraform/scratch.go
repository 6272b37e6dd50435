package terraform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/terraform/syntax"
	"github.com/akshift/akshift/internal/xslices"
)

const (
	defaultDataDir   = ".terraform"
	defaultWorkspace = "default"
	stateFile        = "terraform.tfstate"
)

// scratch is a root module in a [mirror], with a local state of its own. Nothing is ever applied
// in it.
type scratch struct {
	*mirror
	program Program
	// dir is the copy of the root module.
	dir string
	// initArgs are the options of init, and backendFile is where that records the backend.
	initArgs    []string
	backendFile string
	// edit is how the copy differs from the user's code.
	edit  []safefile.Change
	plans []*Plan
}

// newScratch copies the code, and overrides its backend. The program is the one for the user's own
// folder. The caller must remove the scratch.
func newScratch(ctx context.Context, p Program, code *source.Cluster) (_ *scratch, err error) {
	root := code.Root
	p = p.withVarFiles(root.VarFiles)
	working, err := p.workingDir(ctx, root.Dir)
	if err != nil {
		return nil, err
	}
	dataDir := cmp.Or(p.getenv("TF_DATA_DIR"), defaultDataDir)
	if !filepath.IsAbs(dataDir) {
		dataDir = filepath.Join(working, dataDir)
	}
	m, err := newMirror()
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, m.remove())
		}
	}()

	s := &scratch{mirror: m, dir: m.path(root.Dir), initArgs: installedProviders(dataDir)}
	s.program = p.withInputArgsOnly().without([]string{"TF_DATA_DIR=", "TG_DOWNLOAD_DIR=", "TERRAGRUNT_DOWNLOAD="}, nil)
	selected, _ := os.ReadFile(filepath.Join(dataDir, "environment")) // The default workspace has none.
	s.program.workspace = cmp.Or(p.workspace, p.getenv("TF_WORKSPACE"), strings.TrimSpace(string(selected)))
	s.program.varFiles = xslices.Map(p.varFiles, m.path)
	originals := slices.Concat([]string{code.Repository, root.Dir}, p.varFiles)
	if !root.IsUnit() { // The dependencies of a unit would share its data folder.
		s.program.dataDir = m.path(dataDir)
		originals = append(originals, filepath.Join(dataDir, "modules"))
	}
	for _, original := range originals {
		if err := m.add(ctx, original); err != nil {
			return nil, err
		}
	}
	return s, errors.Join(m.markRepository(root.Dir), s.overrideBackend())
}

// installedProviders returns the options with which init takes the providers from a data folder,
// if that has any, and downloads none.
func installedProviders(dataDir string) []string {
	installed := absolute(filepath.Join(dataDir, "providers"))
	if found, _ := fs.Glob(os.DirFS(installed), "*/*/az*"); len(found) == 0 {
		return nil
	}
	return []string{"-plugin-dir=" + installed}
}

func (s *scratch) statePath() string { return filepath.Join(s.root, "state", stateFile) }

// overrideBackend leaves the copy with an empty local backend, and no trace of another. Other
// folders keep the copies of their local states, which the code may read.
func (s *scratch) overrideBackend() error {
	workspaces := filepath.Dir(s.statePath())
	var body syntax.Body
	body.Block("terraform").Block("backend", "local").Set("path", syntax.String(s.statePath())).Set("workspace_dir", syntax.String(workspaces))
	err := errors.Join(
		os.MkdirAll(filepath.Join(workspaces, cmp.Or(s.program.workspace, defaultWorkspace)), 0o700),
		os.RemoveAll(filepath.Join(s.dir, stateFile)),
		os.RemoveAll(filepath.Join(s.dir, stateFile+".d")),
		writeOverride(s.dir, &body),
		s.setEdit(nil),
	)
	if s.program.dataDir != "" {
		err = errors.Join(err, os.RemoveAll(filepath.Join(s.program.dataDir, stateFile)))
	}
	return err
}

// writeOverride adds an override file that beats those in a folder: they apply in the order of
// their names.
func writeOverride(dir string, body *syntax.Body) error {
	names, err := source.Files(dir)
	if err != nil {
		return err
	}
	return writeFile(filepath.Join(dir, slices.Max(append(names, "zzzz"))+"_akshift_override.tf"), body.Bytes())
}

// setEdit makes the copy the user's code with this edit, and without the one before.
func (s *scratch) setEdit(edit []safefile.Change) (err error) {
	for _, file := range s.edit {
		err = errors.Join(err, s.write(file.Path, file.Old))
	}
	for _, file := range edit {
		err = errors.Join(err, s.write(file.Path, file.New))
	}
	if s.edit = edit; err != nil || s.program.terragrunt == "" {
		return err
	}
	return dropRemoteState(filepath.Join(s.dir, unitFile))
}

// init installs the providers and modules.
func (s *scratch) init(ctx context.Context) error {
	if err := s.program.Init(ctx, s.dir, s.initArgs...); err != nil {
		return err
	}
	working, err := s.program.workingDir(ctx, s.dir)
	if err != nil {
		return err
	}
	s.backendFile = filepath.Join(cmp.Or(s.program.dataDir, filepath.Join(working, defaultDataDir)), stateFile)
	return s.checkBackend()
}

// initWithState is [scratch.init] for a state that may need providers which the code does not.
func (s *scratch) initWithState(ctx context.Context, state jsondoc.Value) error {
	if err := s.init(ctx); err != nil {
		return err
	}
	if err := s.setState(ctx, state); err != nil {
		return err
	}
	return s.init(ctx)
}

// checkBackend returns an error unless init has recorded the scratch backend.
func (s *scratch) checkBackend() error {
	data, _ := os.ReadFile(s.backendFile) // No record is no scratch backend.
	record, _ := jsondoc.Parse(data)
	if backend := record.Get("backend"); backend.Get("type").Text() != "local" || backend.Get("config.path").Text() != s.statePath() {
		return fmt.Errorf("the scratch copy still uses the code's own backend (%s), so akshift did not write a state to it", cmp.Or(backend.Get("type").Text(), "unknown"))
	}
	return nil
}

// setState replaces the scratch state. The program writes it, as it may have to be encrypted.
func (s *scratch) setState(ctx context.Context, state jsondoc.Value) error {
	if !state.Exists() {
		return nil
	}
	path := filepath.Join(s.root, "pushed.tfstate")
	if err := errors.Join(s.checkBackend(), writeFile(path, []byte(state.String()))); err != nil {
		return err
	}
	_, err := s.program.run(ctx, s.dir, "state push", "-force", "-lock=false", path)
	return err
}

// plan plans the copy. The saved plan goes with the scratch.
func (s *scratch) plan(ctx context.Context, args ...string) (*Plan, error) {
	plan, err := s.program.planUntilStopped(ctx, s.dir, append([]string{"-lock=false"}, args...)...)
	if err == nil {
		s.plans = append(s.plans, plan)
	}
	return plan, err
}

// refreshed returns the state as it was read for a plan, which had these targets.
func (s *scratch) refreshed(ctx context.Context, plan *Plan, targets []string) (State, error) {
	state, err := plan.priorState()
	switch {
	case errors.Is(err, errEncrypted):
		if err := s.checkBackend(); err != nil {
			return State{}, err
		}
		if _, err := s.program.run(ctx, s.dir, "refresh", append([]string{"-input=false", "-lock=false"}, targets...)...); err != nil {
			return State{}, err
		}
		return s.program.State(ctx, s.dir)
	case err != nil || plan.stopped == nil:
		return state, err
	}
	// The plan did not get as far as what depends on the resource that stopped it.
	if err := s.setState(ctx, state.doc); err != nil {
		return State{}, err
	}
	if plan, err = s.plan(ctx, append([]string{"-refresh-only"}, targets...)...); err != nil {
		return State{}, err
	}
	return plan.priorState()
}

func (s *scratch) remove() error {
	return errors.Join(append(xslices.Map(s.plans, (*Plan).Discard), s.mirror.remove())...)
}
