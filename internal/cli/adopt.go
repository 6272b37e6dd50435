package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/akshift/akshift/internal/adopt"
	"github.com/akshift/akshift/internal/statedir"
	"github.com/akshift/akshift/internal/target"
	"github.com/akshift/akshift/internal/ui"
)

type adoptCommand struct {
	command
	source  selection
	accept  acceptance
	consent consent

	to        targetFlag
	opts      adopt.Options
	parts     partsFlags
	terraform terraformFlags
	operator  operatorFlags
}

func newAdopt(a *app) *cobra.Command {
	o := &adoptCommand{command: command{app: a}}
	o.cmd = &cobra.Command{
		Use:   "adopt CLUSTER... --to TARGET",
		Short: "Generate Terraform or manifests for a running cluster, without changing it",
		Long: `Generate code for a cluster, its node pools and its other child resources, and
report each setting that the code does not manage. The report also lists related
resources, such as managed identities and role assignments. --include adopts
those too.

` + summaries(target.All) + `

With ASO or CAPZ, the objects start with the reconcile policy skip, so the
operator only reads from Azure. --manage lets the operator write, after akshift
has verified that its first write changes nothing.

Without --dir the code goes to standard output, and the report to standard error.
If there is a blocker, nothing is written and the exit code is 1. Several clusters
each get a folder in --dir.`,
		Example: `  # Generate Terraform, and plan it against a local simulator of the cluster
  akshift adopt rg-payments-prod/payments-prod --to terraform --dir infra --rehearse

  # Import the cluster and all its related resources into the state
  akshift adopt rg-payments-prod/payments-prod --to terraform --dir infra --include all --apply

  # Add the cluster to a module of your own, instead of generating resources
  akshift adopt rg-payments-prod/payments-prod --to terraform --dir infra --address 'module.aks["payments"].azurerm_kubernetes_cluster.this'

  # Replace a call of the retired module Azure/aks/azurerm with plain resources
  akshift adopt rg-payments-prod/payments-prod --to terraform --dir infra --replace-module module.aks

  # Have Cluster API observe the cluster, and later manage it
  akshift adopt rg-payments-prod/payments-prod --to capz --namespace payments --apply
  akshift adopt rg-payments-prod/payments-prod --to capz --namespace payments --apply --manage`,
		RunE: a.runs(o.run),
	}
	cmd, flags := o.cmd, o.cmd.Flags()
	o.to.declare(cmd, "to", "the `TARGET` that will manage the cluster", target.All)
	flags.StringVar(&o.opts.Dir, "dir", "", "write the code into this `FOLDER`, which may contain other code")
	flags.StringVar(&o.opts.Name, "name", "", "the cluster's `NAME` in the code, by default its name in Azure")
	flags.BoolVar(&o.opts.Force, "force", false, "overwrite files whose content differs")
	flags.BoolVar(&o.opts.Rehearse, "rehearse", false, "first plan a copy of the Terraform code against a local simulator; --address and --replace-module plan a live cluster against Azure")
	o.parts.declare(cmd)
	o.consent.declare(cmd, "import into the state of --dir, or apply the objects to the management cluster")
	o.terraform.declare(cmd, &o.opts)
	o.operator.declare(cmd)
	o.accept.declare(cmd)
	o.accept.declareAllowUnchecked(cmd)
	o.output.declare(cmd)
	o.source.declare(a, cmd)
	o.source.config.Surroundings = true
	return cmd
}

func (o *adoptCommand) check(args []string) error {
	if o.to.Name == "" {
		return usagef("--to is required: name the tool that will manage the cluster, such as --to terraform")
	}
	return cmp.Or(
		o.source.check(args),
		only(o.cmd, !o.source.many(args), "one cluster", "apply", "name", "address", "replace-module"),
		o.parts.check(o),
		o.terraform.check(o),
		o.operator.check(o),
		o.consent.check(o.app, args),
	)
}

func (o *adoptCommand) run(ctx context.Context, args []string) error {
	if err := o.check(args); err != nil {
		return err
	}
	opts := o.opts
	opts.To, opts.Generate, opts.Apply, opts.Overrides = o.to.Name, o.to.Generate, o.consent.apply, o.accept.Overrides
	o.parts.set(&opts)
	opts.Root = o.root(o.terraform.Location)
	opts.Operator, opts.AskManagement = o.operator.Options, o.operator.kube.given()
	if o.source.many(args) {
		return o.runFleet(ctx, args, opts)
	}

	// What is about to be written to is judged as it is now, whatever a file says.
	c, err := o.source.current(ctx, args[0], opts.Apply && o.to.Route != nil && opts.Operator.Writes())
	if err != nil {
		return err
	}
	opts.Cluster = c
	result, err := adopt.Run(ctx, opts, o.deps(o.source.source, o.Err))
	if err != nil {
		return err
	}
	return o.report(result, func() { o.view(result) }, result.Findings.Err())
}

func (o *adoptCommand) deps(from source, progress ui.Progress) adopt.Deps {
	return adopt.Deps{
		Azure:          from.client,
		FindTerraform:  o.terraform.program.finder(o.app),
		StateDir:       statedir.Find(o.getenv),
		OpenManagement: o.operator.kube.opener(o.app, progress, o.operator.pace),
		Progress:       progress,
		Confirm: func(ctx context.Context, r adopt.Result) error {
			o.present(r)
			return o.consent.ask(o.app, r.ID)(ctx)
		},
	}
}
