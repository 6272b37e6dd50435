package terraform

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/xslices"
)

// Plan is a saved plan.
type Plan struct {
	program   Program
	dir, file string
	content   *tfjson.Plan
	// JSON is the plan as `show -json` prints it. It holds secrets.
	JSON []byte
	// stopped is the error with which prevent_destroy ended the plan, if it did.
	stopped error
}

// Apply applies this very plan. Terraform refuses if the state has moved on.
func (p *Plan) Apply(ctx context.Context) error {
	args := []string{"-input=false"}
	if _, err := p.priorState(); errors.Is(err, errEncrypted) && p.program.terragrunt == "" {
		args = append(args, p.program.variableOptions()...) // The key may be among them.
	}
	_, err := p.program.run(ctx, p.dir, "apply", append(args, p.file)...)
	return err
}

var errEncrypted = errors.New("the saved plan is encrypted")

// priorState returns the state that the plan starts from: refreshed, and with its imports and moves
// made. A saved plan is a ZIP archive that holds it, unless OpenTofu has encrypted that.
func (p *Plan) priorState() (State, error) {
	archive, err := zip.OpenReader(p.file)
	if errors.Is(err, zip.ErrFormat) {
		return State{}, errEncrypted
	}
	if err != nil {
		return State{}, err
	}
	defer archive.Close()
	raw, err := fs.ReadFile(archive, "tfstate")
	if err != nil {
		return State{}, err
	}
	return parseState(raw, "the saved plan")
}

// Discard removes the saved plan.
func (p *Plan) Discard() error { return os.RemoveAll(filepath.Dir(p.file)) }

// Summary is what a plan would do. It holds no values, as they may be secret.
type Summary struct {
	Imports []Import `json:"imports"`
	// Changes is everything but imports.
	Changes []Change `json:"changes"`
}

// Change is a planned action on a resource or an output.
type Change struct {
	Address string `json:"address"`
	// Action is create, update, replace, delete, forget or move.
	Action string `json:"action"`
	// Attributes are those that an update changes, or that force a replacement.
	Attributes []string `json:"attributes,omitempty"`
}

func (c Change) destroys() bool { return c.Action == "delete" || c.Action == "replace" }

func (c Change) String() string {
	if len(c.Attributes) == 0 {
		return c.Action + " " + c.Address
	}
	return c.Action + " " + c.Address + " (" + strings.Join(c.Attributes, ", ") + ")"
}

// onIt is the change without its address, such as "update it, changing tags".
func (c Change) onIt() string {
	if len(c.Attributes) == 0 {
		return c.Action + " it"
	}
	return c.Action + " it, changing " + strings.Join(c.Attributes, ", ")
}

func (s Summary) String() string {
	return fmt.Sprintf("%d to import, %d to change", len(s.Imports), len(s.Changes))
}

// Summary returns what the plan would do.
func (p *Plan) Summary() Summary {
	s := Summary{Imports: []Import{}, Changes: []Change{}}
	for _, r := range p.content.ResourceChanges {
		if r.Change.Importing != nil {
			s.Imports = append(s.Imports, Import{r.Address, aks.ID(r.Change.Importing.ID)})
		}
		if change, ok := changeOf(r); ok {
			s.Changes = append(s.Changes, change)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.content.OutputChanges)) {
		if actions := p.content.OutputChanges[name].Actions; !actions.NoOp() {
			s.Changes = append(s.Changes, Change{Address: "output." + name, Action: string(actions[0])})
		}
	}
	return s
}

// changeOf returns what a plan does to a managed resource, if anything.
func changeOf(r *tfjson.ResourceChange) (Change, bool) {
	switch actions := r.Change.Actions; {
	case r.Mode == tfjson.DataResourceMode:
	case actions.Replace():
		return Change{r.Address, "replace", replacedBy(r.Change)}, true
	case !actions.NoOp():
		return Change{r.Address, string(actions[0]), changedAttributes(r.Change)}, true
	case r.PreviousAddress != "" && r.PreviousAddress != r.Address:
		return Change{Address: r.Address, Action: "move"}, true
	}
	return Change{}, false
}

// replacedBy returns the paths of the attributes that force a replacement.
func replacedBy(change *tfjson.Change) []string {
	dotted := func(path jsondoc.Value) string { return jsondoc.Path(path.Texts()).String() }
	return xslices.Map(jsondoc.From(change.ReplacePaths).Items(), dotted)
}

// changedAttributes returns the paths of the known values that differ.
func changedAttributes(change *tfjson.Change) []string {
	before, after, unknown := jsondoc.From(change.Before), jsondoc.From(change.After), jsondoc.From(change.AfterUnknown)
	if !before.Exists() || !after.Exists() {
		return nil
	}
	var paths []string
	var compare func(path jsondoc.Path, before, after, unknown jsondoc.Value)
	compare = func(path jsondoc.Path, before, after, unknown jsondoc.Value) {
		switch {
		case unknown.True(), before.Equal(after), before.IsZero() && after.IsZero() && before.Len() == after.Len():
		case after.Len() == 0 || before.Len() != after.Len() && len(path) > 0 && after.Type() == jsondoc.TypeArray:
			paths = append(paths, path.String())
		default:
			for step, child := range after.Children() {
				compare(path.Join(step), before.Child(step), child, unknown.Child(step))
			}
			for step := range before.Fields() {
				if !after.Has(step) && !unknown.Child(step).Exists() {
					paths = append(paths, path.Join(step).String())
				}
			}
		}
	}
	compare(nil, before, after, unknown)
	return paths
}

// ImportFindings returns a blocker for each thing but an import that the plan
// would do, and for a cluster that is in its state under another address.
func (p *Plan) ImportFindings() (found finding.List) {
	for _, c := range p.Summary().Changes {
		found = append(found, finding.New(finding.PlanNotImportsOnly, c.Address, "The plan would %s.", c.onIt()))
	}
	holders := map[string]*tfjson.ResourceChange{}
	surrounding := slices.Collect(maps.Values(azurerm.Surroundings))
	for _, r := range p.content.ResourceChanges {
		id := idBefore(r)
		around := slices.Contains(surrounding, azurerm.Type(r.Type))
		if r.Type != string(azurerm.Cluster) && !around || r.Mode != tfjson.ManagedResourceMode || id == "" {
			continue
		}
		// Surroundings that the state holds twice already are no concern of an import.
		if other := holders[id.Key()]; other != nil && (!around || cmp.Or(r.Change.Importing, other.Change.Importing) != nil) {
			found.Add(finding.New(finding.AlreadyInTerraform, id.Name(), "Both %s and %s would manage this resource.", other.Address, r.Address))
		}
		holders[id.Key()] = r
	}
	return found
}
