package terraform

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/terraform/syntax"
	"github.com/akshift/akshift/internal/twin"
	"github.com/akshift/akshift/internal/xslices"
)

// offline lists the providers that a rehearsal can run: azurerm is pointed at the
// twin, and the rest reach nothing.
var offline = []string{"azurerm_", "random_", "null_", "tls_private_key", "time_", "local_", "terraform_data"}

// Rehearse implements [editor.Editor].
func (e *Editor) Rehearse(ctx context.Context, server *twin.Server) (editor.Rehearsal, finding.List, error) {
	e.Progress.Acting("planning copies of %s with %s against the model", e.Dir, e.program.Name())
	plans, err := e.planCopies(ctx, server)
	if err != nil || plans.WithEdit == nil || plans.WithEdit.Empty() {
		return plans, nil, err
	}
	f := finding.New(finding.CodeNotQuiet, e.code.Address, "In the rehearsal, the plan after the edit shows %s.", plans.WithEdit)
	return plans, finding.List{f.Fix("Bring the code and the cluster into agreement before you migrate.")}, nil
}

// planCopies plans scratch copies of the code and the state against a twin, first as the code is
// and then with the edit.
func (e *Editor) planCopies(ctx context.Context, server *twin.Server) (c editor.Rehearsal, _ error) {
	p := e.program
	needs := e.code.Needs()
	for _, typ := range needs.Types {
		if !slices.ContainsFunc(offline, func(prefix string) bool { return strings.HasPrefix(typ, prefix) }) {
			return c, fmt.Errorf("%s depends on %s, which a rehearsal cannot point away from the real world: rehearse without --terraform", e.code.Address, typ)
		}
	}
	root, err := newScratch()
	if err != nil {
		return c, err
	}
	defer os.RemoveAll(root)
	s := scratchCopy{root}
	dir := s.path(e.code.Root.Dir)
	if err := s.fill(needs, e.code.Root); err != nil {
		return c, err
	}
	if _, err := e.addImports(dir); err != nil {
		return c, err
	}
	if err := p.initScratch(ctx, dir, e.code.Root.Dir); err != nil {
		return c, err
	}
	confined := p.confinedTo(server, root)
	state, err := e.refreshed(ctx, p, confined, filepath.Join(root, "refresh"), dir)
	if err != nil {
		return c, err
	}
	if err := confined.install(ctx, dir, e.code.Root.WorkspaceName(), state); err != nil {
		return c, err
	}

	// The rest of the state is not refreshed, as the twin knows only the cluster.
	args := []string{"-refresh=false"}
	for _, path := range e.code.Root.VarFiles {
		args = append(args, "-var-file="+s.path(path))
	}
	c.WithoutEdit, err = e.plan(ctx, confined, dir, args)
	if err != nil || e.manual {
		return c, err
	}
	edit := e.code.Edit(e.goal)
	for _, file := range edit.Files {
		err = errors.Join(err, writeFile(s.path(file.Path), file.New))
	}
	if err != nil {
		return c, err
	}
	c.WithEdit, err = e.plan(ctx, confined, dir, args)
	return c, err
}

// refreshed returns the state with the cluster and its pools read anew. It has a
// configuration with no resources refresh a state that holds those alone.
func (e *Editor) refreshed(ctx context.Context, p, confined Program, dir, providersFrom string) (jsondoc.Value, error) {
	state, ours := e.state.doc, e.state.of(e.cluster.ID())
	if len(ours) == 0 {
		return state, nil
	}
	var resources []jsondoc.Value
	for i, h := range ours {
		resources = append(resources, jsondoc.Object(jsondoc.Fields{
			"mode": jsondoc.String("managed"), "type": jsondoc.String(h.typ), "name": jsondoc.String(fmt.Sprint("r", i)),
			"provider":  jsondoc.String(`provider["` + providerSource + `"]`),
			"instances": jsondoc.Array(state.Get(h.path).Without("index_key").Without("dependencies")),
		}))
	}
	var code syntax.Body
	code.Block("provider", defaultProvider).Block("features")
	err := errors.Join(
		writeFile(filepath.Join(dir, "main.tf"), code.Bytes()),
		writeFile(filepath.Join(dir, stateFile), []byte(state.With("resources", jsondoc.Array(resources...)).Without("outputs").Without("check_results").String())),
	)
	if err != nil {
		return state, err
	}
	if err := p.initScratch(ctx, dir, providersFrom); err != nil {
		return state, err
	}
	if _, err := confined.run(ctx, dir, "apply", "-input=false", "-refresh-only", "-auto-approve"); err != nil {
		return state, err
	}
	fresh, err := confined.State(ctx, dir)
	for _, h := range fresh.instances() {
		if i := slices.IndexFunc(ours, func(old held) bool { return old.ID.Equal(h.ID) }); i >= 0 {
			state = state.With(ours[i].path+".attributes", fresh.doc.Get(h.path+".attributes"))
		}
	}
	return state, err
}

const stateFile = "terraform.tfstate"

// install makes a state that of a workspace in a scratch folder, and selects it.
func (p Program) install(ctx context.Context, dir, workspace string, state jsondoc.Value) error {
	if workspace != "default" {
		if _, err := p.run(ctx, dir, "workspace new", workspace); err != nil {
			return err
		}
		dir = filepath.Join(dir, stateFile+".d", workspace)
	}
	if !state.Exists() {
		return nil
	}
	return writeFile(filepath.Join(dir, stateFile), []byte(state.String()))
}

// scratchCopy mirrors the user's folders below a root, so that relative paths
// between them still hold.
type scratchCopy struct{ root string }

func (s scratchCopy) path(original string) string {
	absolute, _ := filepath.Abs(original)
	return filepath.Join(s.root, "copy", absolute)
}

// fill copies the code, and overrides its backend and its providers' logins.
func (s scratchCopy) fill(needs source.Needs, root source.Root) error {
	errs := xslices.Map(append([]string{root.Dir}, filepath.Join(root.Dir, ".terraform", "modules")), s.copyTree)
	for _, path := range root.VarFiles {
		errs = append(errs, copyFile(path, s.path(path)))
	}
	overrides := map[string]*syntax.Body{root.Dir: {}}
	overrides[root.Dir].Block("terraform").Block("backend", "local")
	for _, provider := range needs.Providers {
		if overrides[provider.Dir] == nil {
			overrides[provider.Dir] = new(syntax.Body)
		}
		body := overrides[provider.Dir].Block("provider", provider.Name)
		for _, name := range provider.Attributes {
			switch name {
			case "alias":
				body.Set(name, syntax.String(provider.Alias))
			case "subscription_id", "version", "features":
			default:
				body.Set(name, "null") // So the twin's variables apply.
			}
		}
	}
	for dir, body := range overrides {
		// Overrides apply in the order of their names.
		errs = append(errs, writeFile(filepath.Join(s.path(dir), "zzzz_akshift_override.tf"), body.Bytes()))
	}
	return errors.Join(errs...)
}

// copyTree copies a folder, without state, hidden folders or large files.
func (s scratchCopy) copyTree(dir string) error {
	const largest = 16 << 20
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil {
			return err
		}
		skipped := strings.Contains(entry.Name(), ".tfstate")
		if entry.IsDir() && name != "." && (skipped || strings.HasPrefix(entry.Name(), ".")) {
			return fs.SkipDir
		}
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && !skipped && info.Mode().IsRegular() && info.Size() <= largest {
			return copyFile(path, s.path(path))
		}
		return nil
	})
}
