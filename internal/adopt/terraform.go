package adopt

import (
	"context"
	"errors"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/surroundings"
	"github.com/akshift/akshift/internal/terraform"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// TerraformResult is what [Terraform] adds to a [Result].
type TerraformResult struct {
	Imports  []terraform.Import `json:"imports"`
	Settings Settings           `json:"settings"`
	// Rehearsal and Plan are what the plans of --rehearse and --apply would do.
	Rehearsal *terraform.Summary `json:"rehearsal,omitempty"`
	Plan      *terraform.Summary `json:"plan,omitempty"`
	// Edit is set with --address, and Replacement with --replace-module.
	Edit        *Edit        `json:"edit,omitempty"`
	Replacement *Replacement `json:"replacement,omitempty"`
	// Program is what made those.
	Program terraform.Program `json:"-"`
}

// Settings says how much of a cluster its Terraform holds.
type Settings struct {
	Managed   int               `json:"managed"`
	Unmanaged []azurerm.Setting `json:"unmanaged"`
}

func (s *Settings) add(all []azurerm.Setting) {
	unmanaged := xslices.Filter(all, func(s azurerm.Setting) bool { return !s.Managed() })
	s.Managed, s.Unmanaged = s.Managed+len(all)-len(unmanaged), append(s.Unmanaged, unmanaged...)
}

// Terraform is the [Generator] of resources with import blocks.
func Terraform(ctx context.Context, j *Job) (_ Code, err error) {
	j.TerraformResult = &TerraformResult{Settings: Settings{Unmanaged: []azurerm.Setting{}}}
	if j.Rehearse || j.Apply {
		if j.Program, err = j.FindTerraform(); err != nil {
			return Code{}, err
		}
	}
	switch {
	case j.Address != "":
		return j.intoAddress(ctx)
	case j.ReplaceModule != "":
		return j.replaceModule(ctx)
	}
	return j.newCode(ctx)
}

// newCode returns files of the cluster's own.
func (j *Job) newCode(ctx context.Context) (_ Code, err error) {
	var folder terraform.Folder
	if j.Dir != "" {
		if folder, err = terraform.ReadFolder(j.Dir); err != nil {
			return Code{}, err
		}
	}
	state, err := j.stateOfOthers(ctx, folder)
	if err != nil {
		return Code{}, err
	}
	code := terraform.Generate(j.Cluster, terraform.Options{
		Folder: folder, State: state, Imported: j.Imported, Name: j.Name, Include: j.Include,
		Group:   j.Group || j.All && j.alone("group", j.Cluster.ID().GroupID()),
		Network: j.Network || j.All && j.alone("network", xslices.Map(j.Cluster.SubnetIDs(), aks.ID.Parent)...),
	})
	j.Surroundings = append([]surroundings.Item{}, code.Surroundings...)
	j.Imports = append([]terraform.Import{}, code.Imports...)
	j.Settings.add(code.Settings)
	held, err := j.heldAlready()
	if err != nil {
		return Code{}, err
	}
	j.Note(held...)
	j.Note(code.Findings...)
	if j.Imported != nil {
		for _, i := range code.Imports {
			j.Imported[i.ID.Key()] = j.ID
		}
	}

	rehearse := func(ctx context.Context) error {
		j.Progress.Acting("planning with %s against a local ARM simulator that serves %s", j.Program.Name(), j.Cluster.Name())
		summary, found, err := j.Program.Rehearse(ctx, j.Cluster, code, folder)
		j.Rehearsal = &summary
		return j.Check(found, err)
	}
	return Code{Files: code.Files, Rehearse: rehearse, ApplyFolder: j.importIntoState}, nil
}

// alone reports whether no other cluster is known to use the resources of a part, and otherwise says which does.
func (j *Job) alone(part string, ids ...aks.ID) bool {
	id, shared := xslices.Find(ids, func(id aks.ID) bool { return j.Cluster.SharedWith(id) != "" })
	if shared {
		j.Note(finding.New(finding.ResourceNotAdopted, id.Name(), "The cluster %s also uses this resource, so it is not imported.", j.Cluster.SharedWith(id).Short()).
			Fix("To import it with this cluster, pass --include all,%s. Import it with only one of the clusters that use it.", part))
	}
	return !shared
}

// importIntoState applies the plan of the folder, if all that it does is to import.
func (j *Job) importIntoState(ctx context.Context) (err error) {
	if len(j.Root.VarFiles)+len(j.Root.Vars) > 0 {
		if j.Program, err = j.Program.For(j.Root); err != nil {
			return err
		}
	}
	j.Progress.Acting("planning with %s in %s", j.Program.Name(), j.Dir)
	if err := j.Program.Init(ctx, j.Dir); err != nil {
		return err
	}
	plan, err := j.Program.Plan(ctx, j.Dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, plan.Discard()) }()
	j.Plan = new(plan.Summary())
	if err := j.Check(plan.ImportFindings(), nil); err != nil {
		return err
	}
	if len(j.Plan.Imports) == 0 {
		j.Progress.Done("nothing to import: every resource is already in the Terraform state")
		return nil
	}

	j.Progress.Done("planned: %s", j.Plan)
	if err := j.Confirm(ctx, j.Result); err != nil {
		return err
	}
	if err := plan.Apply(ctx); err != nil {
		return err
	}
	j.Applied = true
	j.Progress.Done("imported %s", ui.Count(len(j.Plan.Imports), "resource"))
	return nil
}
