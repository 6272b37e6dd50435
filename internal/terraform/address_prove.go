package terraform

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/xslices"
)

// Rehearse plans a scratch copy of the code with the edit, for the cluster and its children alone. A live cluster
// is planned with a copy of the state, and one from a file against the twin.
func (a *Adoption) Rehearse(ctx context.Context) (Summary, finding.List, error) {
	plan, found, err := a.syncer.RehearseSync(ctx)
	outcome, planned := plan.(Outcome)
	if !planned {
		return Summary{}, found, err
	}
	for i, f := range found {
		found[i] = finding.New(finding.PlanNotImportsOnly, f.Subject, "%s", f.Message).Fix("%s", f.Remedy)
	}
	// The others are those that a copy with no state needs.
	outcome.Imports = xslices.Filter(outcome.Imports, func(i Import) bool { return hasAddress(a.Imports, i.Address) })
	if len(found) == 0 {
		found = a.leftOut(outcome.Imports)
	}
	return outcome.Summary, found, nil
}

// Plan plans the whole folder, which must have the edit. It returns a blocker for each thing but an import that
// the plan would do to a resource. The caller must discard the plan.
func (a *Adoption) Plan(ctx context.Context) (*Plan, Summary, finding.List, error) {
	plan, err := a.syncer.program.planUntilStopped(ctx, a.syncer.Root.Dir)
	if err != nil {
		return nil, Summary{}, nil, fmt.Errorf("the plan of the edited code failed: %w", err)
	}
	// The outputs of code with one more cluster are bound to change, and are in the state alone.
	summary := plan.Summary()
	summary.Changes = xslices.Filter(summary.Changes, func(c Change) bool { return !isOutput(c.Address) })
	found := xslices.Filter(plan.ImportFindings(), func(f finding.Finding) bool { return !isOutput(f.Subject) })
	for i, f := range found {
		if f.Code == finding.PlanNotImportsOnly {
			found[i].Remedy = "Resolve the folder's other pending changes and the other findings. Or run this command without --apply, and plan and apply the code yourself."
		}
	}
	switch {
	case len(found) > 0:
	case plan.stopped != nil:
		found.Add(finding.New(finding.PlanNotImportsOnly, a.Address, "The plan would replace or delete a resource, and is blocked by prevent_destroy."))
	default:
		found = a.leftOut(summary.Imports)
	}
	return plan, summary, found, nil
}

// State returns the state as it was before the adoption, which may be empty.
func (a *Adoption) State() State { return a.syncer.state }

// leftOut returns a blocker for each resource that neither the state has nor a plan imports. A plan
// without them would pass for a proof.
func (a *Adoption) leftOut(planned []Import) (found finding.List) {
	for _, i := range a.Imports {
		imported := slices.ContainsFunc(planned, func(other Import) bool { return other.Address == i.Address && other.ID.Equal(i.ID) })
		if !imported && !a.syncer.state.Holds(i.Address) {
			found.Add(finding.New(finding.PlanNotImportsOnly, i.Address, "The plan does not import %s at this address.", i.ID.Name()).
				Fix("Check the import blocks, and check that TF_CLI_ARGS has no -target."))
		}
	}
	return found
}

func hasAddress(imports []Import, address string) bool {
	return slices.ContainsFunc(imports, func(i Import) bool { return i.Address == address })
}

func isOutput(address string) bool { return strings.HasPrefix(address, "output.") }
