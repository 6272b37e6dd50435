package terraform

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/terraform/syntax"
	"github.com/akshift/akshift/internal/twin"
)

// offline lists the providers that a rehearsal can run: azurerm is pointed at the
// twin, and the rest reach nothing.
var offline = []string{"azurerm_", "random_", "null_", "tls_private_key", "time_", "local_", "terraform_data"}

// Rehearse implements [editor.Editor].
func (e *Editor) Rehearse(ctx context.Context, server *twin.Server) (editor.Rehearsal, finding.List, error) {
	edits := [][]safefile.Change{nil, e.previewed.Files}
	if e.manual {
		edits = edits[:1]
	}
	outcomes, err := e.planCopies(ctx, server, edits...)
	if err != nil {
		return editor.Rehearsal{}, nil, err
	}
	plans := editor.Rehearsal{WithoutEdit: outcomes[0]}
	if !e.manual {
		plans.WithEdit = outcomes[1]
	}
	if e.manual || plans.WithEdit.Empty() {
		return plans, nil, nil
	}
	f := finding.New(finding.CodeNotQuiet, e.code.Address, "In the rehearsal, the plan after the edit shows %s.", plans.WithEdit)
	return plans, finding.List{f.Fix("Resolve the drift between the code and the cluster before you migrate.")}, nil
}

// rehearseLive is the way out for code that cannot be rehearsed with a cluster file.
const rehearseLive = "give the live cluster's name instead of the file, or rehearse without --terraform"

// planCopies plans scratch copies of the code and the state against a twin, with each of some edits.
func (e *Editor) planCopies(ctx context.Context, server *twin.Server, edits ...[]safefile.Change) (outcomes []Outcome, err error) {
	e.Progress.Acting("planning copies of %s with %s against the local simulator", e.Dir, e.program.Name())
	needs := e.code.Needs()
	for _, typ := range needs.Types {
		if !slices.ContainsFunc(offline, func(prefix string) bool { return strings.HasPrefix(typ, prefix) }) {
			return nil, fmt.Errorf("%s depends on %s, which cannot be redirected to the local simulator: %s", e.code.Address, typ, rehearseLive)
		}
	}
	if err := canTrustTwin(); err != nil {
		return nil, err
	}
	s, err := newScratch(ctx, e.program, e.code)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.remove()) }()
	server.ImplyNamedBy(e.cluster.ID())
	if err := e.confine(ctx, s, server, needs); err != nil {
		return nil, err
	}

	for _, edit := range edits {
		if err := s.setEdit(edit); err != nil {
			return nil, err
		}
		// The rest of the state is not refreshed, as the twin knows little but the cluster.
		outcome, err := e.planCluster(ctx, s.program, s.dir, "-refresh=false")
		if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes, nil
}

// confine makes the twin the only Azure of a scratch, and gives that a state with the twin's cluster.
func (e *Editor) confine(ctx context.Context, s *scratch, server *twin.Server, needs source.Needs) error {
	if err := overrideLogins(s, needs.Providers); err != nil {
		return err
	}
	// With no state, a subnet or the like would be planned anew, and its ID would not be known.
	var named []Import
	for _, address := range slices.Sorted(maps.Keys(needs.Named)) {
		if _, exists := server.Get(needs.Named[address]); exists && len(e.state.of(e.cluster.ID())) == 0 && !slices.Contains(e.code.Imported, address) {
			named = append(named, Import{address, needs.Named[address]})
		}
	}
	if _, err := e.addImports(s.dir, named...); err != nil {
		return err
	}
	s.program = s.program.without(realWorld, harmless)
	if err := s.init(ctx); err != nil {
		return err
	}
	s.program = s.program.confinedTo(server, s.root)
	state, err := e.refreshed(ctx, s, server)
	if err != nil {
		return err
	}
	return s.setState(ctx, state)
}

// overrideLogins unsets all that the provider blocks say of logins, so that the twin's variables apply.
func overrideLogins(s *scratch, providers []source.ProviderBlock) (err error) {
	for _, provider := range providers {
		var file syntax.Body
		body := file.Block("provider", provider.Name)
		for _, name := range provider.Attributes {
			switch name {
			case "alias":
				body.Set(name, syntax.String(provider.Alias))
			case "subscription_id", "version", "features":
			default:
				body.Set(name, "null")
			}
		}
		err = errors.Join(err, writeOverride(s.path(provider.Dir), &file))
	}
	return err
}

// refreshed returns the state with the cluster and its pools read anew. It has a
// configuration with no resources refresh a state that holds those alone.
func (e *Editor) refreshed(ctx context.Context, s *scratch, server *twin.Server) (jsondoc.Value, error) {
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
	p, dir := Program{Path: e.program.Path, Env: e.program.Env}, filepath.Join(s.root, "refresh")
	var code syntax.Body
	code.Block("provider", defaultProvider).Block("features")
	err := errors.Join(
		writeFile(filepath.Join(dir, "main.tf"), code.Bytes()),
		writeFile(filepath.Join(dir, stateFile), []byte(state.With("resources", jsondoc.Array(resources...)).Without("outputs").Without("check_results").String())),
	)
	if err != nil {
		return state, err
	}
	if err := p.initScratch(ctx, dir, e.code.Root.Dir); err != nil {
		return state, err
	}
	p = p.confinedTo(server, s.root)
	if _, err := p.run(ctx, dir, "apply", "-input=false", "-refresh-only", "-auto-approve"); err != nil {
		return state, err
	}
	fresh, err := p.State(ctx, dir)
	for _, h := range fresh.instances() {
		if i := slices.IndexFunc(ours, func(old held) bool { return old.ID.Equal(h.ID) }); i >= 0 {
			state = state.With(ours[i].path+".attributes", fresh.doc.Get(h.path+".attributes"))
		}
	}
	return state, err
}
