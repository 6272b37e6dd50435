package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/akshift/akshift/internal/adopt"
	"github.com/akshift/akshift/internal/safefile"
	tfsource "github.com/akshift/akshift/internal/terraform/source"
)

// terraformFlags are those of adopt for Terraform.
type terraformFlags struct{ codeFlags }

func (f *terraformFlags) declare(cmd *cobra.Command, opts *adopt.Options) {
	flags := cmd.Flags()
	flags.StringVar(&opts.Address, "address", "", "import into the resource at this `ADDRESS` in your existing code in --dir, and edit its inputs")
	flags.StringVar(&opts.ReplaceModule, "replace-module", "", "edit your code in --dir to replace the call of Azure/aks/azurerm at this `ADDRESS` with plain resources")
	f.declareInputs(cmd, "--dir")
	cmd.MarkFlagsMutuallyExclusive("address", "replace-module")
}

func (f *terraformFlags) check(o *adoptCommand) error {
	f.Dir = o.opts.Dir
	edits := o.opts.Address+o.opts.ReplaceModule != ""
	switch {
	case !o.to.Terraform:
		return only(o.cmd, false, "--to terraform", "rehearse", "terraform-bin", "address", "replace-module", "var-file", "var")
	case o.consent.apply && f.Dir == "":
		return usagef("--apply needs --dir, the folder whose state the cluster is imported into")
	case edits && f.Dir == "":
		return usagef("--dir is required: give the folder in which you run terraform plan")
	case edits && !safefile.IsFolder(f.Dir):
		return fmt.Errorf("there is no folder %s: give --dir the folder in which you run terraform plan", f.Dir)
	}
	return cmp.Or(only(o.cmd, f.Dir != "", "--dir", "var-file", "var"), checkAddress(o), f.checkInputs())
}

func checkAddress(o *adoptCommand) error {
	switch {
	case !o.cmd.Flags().Changed("address"):
		return nil
	case o.opts.Address == "":
		return usagef("--address is empty: give it a value, or leave it out")
	}
	if _, err := tfsource.ParseAddress(o.opts.Address); err != nil {
		return usagef("--address %v", err)
	}
	return only(o.cmd, false, "new code, and not with --address", "name")
}
