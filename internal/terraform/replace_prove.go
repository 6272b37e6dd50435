package terraform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/twin"
	"github.com/akshift/akshift/internal/xslices"
)

// removedSince has the first release of each program that takes a lifecycle block in a removed block.
var removedSince = map[string]string{"Terraform": "1.7.0", "OpenTofu": "1.10.0"}

var versionLine = lazyregexp.New(`(?m)^(Terraform|OpenTofu) v(\d+\.\d+\.\d+)`)

// CheckRemoved returns a blocker if the program cannot read the removed block of a [Replacement].
func (p Program) CheckRemoved(ctx context.Context, dir string) (finding.List, error) {
	printed, err := p.execute(ctx, dir, "version", []string{"version"})
	if err != nil {
		return nil, err
	}
	match := versionLine.FindStringSubmatch(string(printed))
	if match == nil {
		return nil, fmt.Errorf("%s does not identify itself as Terraform or OpenTofu: point --terraform-bin at one of them", p.Path)
	}
	if product, release := match[1], match[2]; !source.Admits(release, ">= "+removedSince[product]) {
		f := finding.New(finding.TerraformTooOld, p.Name(), "The installed version is %s %s, and the code needs %s.", product, release, removedSince[product])
		return finding.List{f}, nil
	}
	return nil, nil
}

// Plan plans the user's folder, which must have the files by now. The caller must discard the plan.
func (r *Replacement) Plan(ctx context.Context, p Program) (*Plan, error) {
	return p.withVarFiles(r.code.Root.VarFiles).planUntilStopped(ctx, r.code.Root.Dir)
}

// Rehearse plans a scratch copy of the code, with the new files and a copy of the state. With live
// set that is the whole plan against Azure. Otherwise it is that of the module's successors against a twin.
func (r *Replacement) Rehearse(ctx context.Context, p Program, live bool) (_ Summary, _ finding.List, err error) {
	s, err := newScratch(ctx, p, r.code)
	if err != nil {
		return Summary{}, nil, err
	}
	defer func() { err = errors.Join(err, s.remove()) }()
	added := xslices.Map(r.Code.Files, func(f safefile.File) safefile.Change {
		return safefile.Change{Path: filepath.Join(r.code.Root.Dir, f.Name), New: f.Data}
	})
	if err := s.setEdit(append(added, r.Edits...)); err != nil {
		return Summary{}, nil, err
	}

	planCopy := r.planAgainstTwin
	if live {
		planCopy = r.planAgainstAzure
	}
	plan, err := planCopy(ctx, s)
	if err != nil {
		return Summary{}, nil, err
	}
	summary, found := r.Judge(plan)
	return summary, found, nil
}

func (r *Replacement) planAgainstAzure(ctx context.Context, s *scratch) (*Plan, error) {
	if err := s.initWithState(ctx, r.state.doc); err != nil {
		return nil, err
	}
	return s.plan(ctx)
}

func (r *Replacement) planAgainstTwin(ctx context.Context, s *scratch) (*Plan, error) {
	if err := canTrustTwin(); err != nil {
		return nil, err
	}
	targets, err := r.targetsIn(s)
	if err != nil {
		return nil, err
	}
	server, err := twin.Start(r.cluster)
	if err != nil {
		return nil, err
	}
	defer server.Close()
	server.ImplyNamedBy(r.cluster.ID())

	// The twin knows little but the cluster, so only that and its pools are read anew.
	state, err := (&Editor{program: s.program, cluster: r.cluster, code: r.code, state: r.state}).refreshed(ctx, s, server)
	if err != nil {
		return nil, err
	}
	// A provider that could reach the real world is not started, even to forget a resource.
	resources := slices.DeleteFunc(slices.Clone(state.Get("resources").Items()), func(resource jsondoc.Value) bool {
		return source.Within(resource.Get("module").Text(), r.Module) && !isOffline(resource.Get("type").Text())
	})
	if err := overrideLogins(s, r.code.Needs().Providers); err != nil {
		return nil, err
	}
	s.program = s.program.without(realWorld, harmless)
	if err := s.initWithState(ctx, state.With("resources", jsondoc.Array(resources...))); err != nil {
		return nil, err
	}
	s.program = s.program.confinedTo(server, s.root)
	plan, err := s.plan(ctx, append(targets, "-refresh=false")...)
	if err == nil {
		plan.content.OutputChanges = nil // They have the twin's credentials.
	}
	return plan, err
}

func isOffline(typ string) bool {
	return slices.ContainsFunc(offline, func(prefix string) bool { return strings.HasPrefix(typ, prefix) })
}

// targetsIn returns the options that narrow the plan of a scratch copy to the module and its
// successors. It is an error if that plan could still reach the real world.
func (r *Replacement) targetsIn(s *scratch) ([]string, error) {
	root := r.code.Root
	root.Dir = s.dir
	edited, err := root.ModuleCall(r.Module)
	if err != nil {
		return nil, err
	}
	addresses := xslices.Map(r.Code.Imports, func(i Import) string { return i.Address })
	for _, in := range r.Instances {
		to, _ := edited.Follow(in.Address)
		addresses = append(addresses, in.Address, to)
	}
	targets := xslices.Map(xslices.Unique(addresses), func(address string) string { return "-target=" + address })

	address, _ := edited.Follow(r.main.Address)
	code, err := root.Find(r.cluster.ID(), address)
	if err != nil {
		return nil, err
	}
	if typ, found := xslices.Find(code.Needs().Types, func(typ string) bool { return !isOffline(typ) }); found {
		return nil, fmt.Errorf("%s depends on %s, which cannot be redirected to the local simulator: "+
			"give the live cluster's name instead of the file", address, typ)
	}
	return targets, nil
}

// Judge returns what a plan would do, and a blocker for each thing in it that the replacement does
// not list, and for each move that it lacks.
func (r *Replacement) Judge(plan *Plan) (summary Summary, found finding.List) {
	summary = Summary{Imports: plan.Summary().Imports, Changes: []Change{}}
	refuse := func(address, what string) {
		found.Add(finding.New(finding.PlanNotMovesOnly, address, "The plan would %s.", what))
	}
	planned := map[string]bool{}
	for _, rc := range plan.content.ResourceChanges {
		from := cmp.Or(rc.PreviousAddress, rc.Address)
		planned[from] = true
		change, changes := changeOf(rc)
		if changes && marksOnly(rc.Change) {
			found.Add(finding.New(finding.SensitivityChanges, rc.Address, "The plan shows an update only because some values change their sensitivity."))
			change, changes = Change{Address: rc.Address, Action: "move"}, from != rc.Address
		}
		if changes {
			summary.Changes = append(summary.Changes, change)
		}
		listed := xslices.First(r.Instances, func(in Instance) bool { return in.Address == from })
		switch {
		case rc.Change.Importing != nil && !slices.ContainsFunc(r.Code.Imports, func(i Import) bool { return i.Address == rc.Address }):
			refuse(rc.Address, "import it")
		case !changes, change.Action == "move" && listed.To == rc.Address, change.Action == "forget" && listed.Fate == Forgotten:
		default:
			refuse(rc.Address, change.onIt())
		}
	}
	for _, change := range plan.Summary().Changes {
		if name, ok := strings.CutPrefix(change.Address, "output."); ok && !marksOnly(plan.content.OutputChanges[name]) {
			summary.Changes = append(summary.Changes, change)
			refuse(change.Address, change.onIt())
		}
	}
	switch {
	case found.Has(finding.Blocker):
	case plan.stopped != nil:
		refuse(r.Module, "destroy a resource, and is blocked by prevent_destroy")
	default:
		for _, in := range xslices.Filter(r.Instances, func(in Instance) bool { return in.Fate == Moved && !planned[in.Address] }) {
			refuse(in.Address, "not move it to "+in.To)
		}
	}
	return summary, found
}

// marksOnly reports whether an update changes no value, but only which ones are sensitive. Terraform
// applies such an update to the state alone.
func marksOnly(change *tfjson.Change) bool {
	for _, unknown := range jsondoc.From(change.AfterUnknown).Leaves() {
		if unknown.True() {
			return false
		}
	}
	return change.Actions.Update() && jsondoc.From(change.Before).Equal(jsondoc.From(change.After))
}
