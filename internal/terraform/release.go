package terraform

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/shell"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/terraform/source"
)

// Release makes Terraform let go of a cluster.
type Release struct {
	// Addresses names the blocks that give way to removed blocks.
	Addresses []string `json:"addresses"`
	// Diff is the edit, as a unified diff. It is empty if that has been made.
	Diff string `json:"diff"`

	root  source.Root
	files []safefile.Change
	// held lists the addresses of the cluster and its children in the state.
	held  []string
	state State
}

// PlanRelease finds the edit that lets go of a cluster. The program and the state may be zero.
func (p Program) PlanRelease(root source.Root, cluster aks.ID, state State) (*Release, finding.List, error) {
	r := &Release{Addresses: []string{}, root: root, state: state}
	belongs := map[string]bool{}
	for _, h := range state.instances() {
		kind := azurerm.Kinds[h.typ]
		if strings.HasPrefix(string(h.typ), "azapi_") && h.ID.Valid() {
			kind = h.ID.Kind()
		}
		if strings.HasPrefix(string(kind), "Microsoft.ContainerService/") || kind == aks.KindExtension {
			belongs[h.Address] = h.ID.Within(cluster) || cluster.Equal(aks.ID(state.doc.Get(h.path+".attributes.kubernetes_cluster_id").Text()))
			if belongs[h.Address] {
				r.held = append(r.held, h.Address)
			}
		}
	}
	code, err := root.Find(cluster, state.addressOf(cluster))
	if err == nil && code.Assumed {
		err = &source.NotFoundError{Reason: "The name of " + code.Address + " is computed, and the state does not confirm that it is " + cluster.Name(), Several: true}
	}
	if missing, ok := errors.AsType[*source.NotFoundError](err); ok {
		switch {
		case len(r.held) > 0: // The edit is made. A plan will tell whether it is the right one.
			return r, nil, nil
		case missing.Several, missing.Unread && len(state.instances()) == 0:
			return r, finding.List{notFound(root, missing)}, nil
		}
		return r, finding.List{finding.New(finding.NothingToRelease, root.Dir, "%s.", missing.Reason)}, nil
	}
	if err != nil {
		return nil, nil, err
	}
	removal, err := code.Remove(belongs)
	if err != nil {
		return nil, nil, err
	}
	r.root, r.files, r.Diff, r.Addresses = code.Root, removal.Files, diff(removal.Files), append(r.Addresses, removal.Addresses...)

	var found finding.List
	if removal.Obstacle != "" {
		addresses := r.held
		if len(addresses) == 0 {
			addresses = []string{code.Address}
		}
		found.Add(finding.New(finding.ReleaseByHand, code.Address, "akshift cannot edit the code, because %s.", removal.Obstacle).
			Fix("Pause any pipeline that applies this code. Run `%s %s`, and remove this cluster from the code or its variables. "+
				"Until you remove it, an apply tries to create the cluster again.", p.commandLine(r.root, "state rm"), shell.Join(addresses...)))
	}
	if len(removal.Others) > 0 {
		found.Add(finding.New(finding.ReleaseTakesOthers, code.Address, "The cluster's module can only be released as a whole, which also releases %s.", strings.Join(removal.Others, ", ")).
			Fix("Pass --accept release-takes-others, and import those resources elsewhere if you want Terraform to manage them."))
	}
	for _, ref := range removal.References {
		found.Add(finding.New(finding.ReferenceRemains, ref.To, "After the edit, the code still refers to this resource here.").At(ref.At.File, ref.At.Line))
	}
	return r, found, nil
}

// Empty reports whether there is nothing to do.
func (r *Release) Empty() bool { return len(r.files)+len(r.held) == 0 }

// InState reports whether the state holds anything to forget.
func (r *Release) InState() bool { return len(r.held) > 0 }

// Edit writes the edit, and returns the files that it changed.
func (r *Release) Edit() ([]string, error) { return writeEdit(r.files) }

// Forget plans the edited code, and applies that plan if all it does is to forget the
// cluster. It backs the state up first, and reports whether it applied.
func (r *Release) Forget(ctx context.Context, p Program, backUp func([]byte) (string, error)) (applied bool, found finding.List, err error) {
	plan, err := p.withVarFiles(r.root.VarFiles).Plan(ctx, r.root.Dir)
	if err != nil {
		return false, nil, err
	}
	defer func() { err = errors.Join(err, plan.Discard()) }()
	summary := plan.Summary()
	var others []string
	for _, c := range summary.Changes {
		if c.Action != "forget" && !strings.HasPrefix(c.Address, "output.") {
			others = append(others, c.String())
		}
	}
	for _, i := range summary.Imports {
		others = append(others, "import "+i.Address)
	}
	for _, address := range r.held {
		i := slices.IndexFunc(summary.Changes, func(c Change) bool { return c.Address == address })
		if i < 0 || summary.Changes[i].Action != "forget" {
			what := "keep " + address
			if i >= 0 {
				what = summary.Changes[i].String()
			}
			found.Add(finding.New(finding.ReleaseByHand, address, "The plan would %s, instead of only removing it from the state.", what).
				Fix("Do not apply. Replace its resource block with a removed block that has destroy = false."))
		}
	}
	if len(found) == 0 && len(others) > 0 {
		found.Add(finding.New(finding.ReleasePending, r.root.Dir, "The plan removes the cluster from the state, but would also %s. It was not applied.", strings.Join(others, "; ")))
	}
	if len(found) > 0 {
		return false, found, nil
	}
	if _, err := backUp(r.state.Raw); err != nil {
		return false, nil, err
	}
	return true, nil, plan.Apply(ctx)
}
