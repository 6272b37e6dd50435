package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/release"
	"github.com/akshift/akshift/internal/statedir"
	"github.com/akshift/akshift/internal/target"
	"github.com/akshift/akshift/internal/xslices"
)

type releaseCommand struct {
	command
	source  source
	accept  acceptance
	consent consent

	from      targetFlag
	code      codeFlags
	kube      kubeFlags
	namespace string
	pace      pace
}

func newRelease(a *app) *cobra.Command {
	o := &releaseCommand{command: command{app: a}}
	o.cmd = &cobra.Command{
		Use:   "release CLUSTER --from MANAGER",
		Short: "Stop managing a cluster with Terraform, ASO or Cluster API, without deleting it",
		Long: `Show how a cluster would be removed from Terraform, ASO or Cluster API, and with
--apply remove it. release never writes to Azure, so the cluster keeps running.

In Terraform, akshift replaces the cluster and its child resources with removed
blocks. --write makes only that edit, for a pull request.

With ASO or Cluster API, akshift sets the reconcile policy of every object to
skip and reads it back before it deletes any object. It stops if Flux, Argo CD or
a ClusterClass would recreate the objects or restore their policy.`,
		Example: `  # See the edit, then make it and remove the cluster from the state
  akshift release rg-payments-prod/payments-prod --from terraform --terraform infra
  akshift release rg-payments-prod/payments-prod --from terraform --terraform infra --apply

  # Delete the objects of Cluster API, and keep the cluster
  akshift release rg-payments-prod/payments-prod --from capz --context management --apply`,
		Args: takes(1, 1, "one CLUSTER"),
		RunE: a.runs(o.run),
	}
	cmd := o.cmd
	releasable := xslices.Filter(target.All, func(t target.Target) bool { return t.Release != nil })
	o.from.declare(cmd, "from", "the `MANAGER` to release the cluster from", releasable)
	cmd.Flags().StringVarP(&o.namespace, "namespace", "n", "", "look only in this `NAMESPACE`")
	o.code.declare(cmd, "the `FOLDER` of the Terraform code that manages the cluster")
	o.kube.declare(cmd, "the management cluster, by default the current one")
	o.pace.declare(cmd, 2*time.Second, 10*time.Minute, "the operators")
	o.consent.declare(cmd, "release the cluster")
	o.accept.declare(cmd)
	o.output.declare(cmd)
	o.source.declare(a, cmd)
	return cmd
}

func (o *releaseCommand) check(args []string) error {
	switch {
	case o.from.Name == "":
		return usagef("--from is required: name the tool that manages the cluster, such as --from terraform")
	case o.from.Terraform && o.code.Dir == "":
		return usagef("--terraform is required: give the folder of the code that manages the cluster")
	}
	return cmp.Or(only(o.cmd, o.from.Terraform, "--from terraform", "terraform", "write"), only(o.cmd, o.from.Route != nil, "ASO and CAPZ", "namespace"),
		o.code.check(o.consent.apply), o.pace.check(), o.consent.check(o.app, args))
}

func (o *releaseCommand) run(ctx context.Context, args []string) error {
	if err := o.check(args); err != nil {
		return err
	}
	c, err := o.source.cluster(ctx, args[0])
	if err != nil {
		return err
	}
	result, err := release.Run(ctx, release.Options{
		Cluster: c, From: o.from.Name, Plan: o.from.Release, Root: o.root(o.code.Location), Namespace: o.namespace,
		Apply: o.consent.apply, Write: o.code.write, Overrides: o.accept.Overrides,
	}, release.Deps{
		FindTerraform: o.code.program.finder(o.app), OpenManagement: o.kube.opener(o.app, o.Err, o.pace),
		StateDir: statedir.Find(o.getenv), Progress: o.Err, Present: o.present, Confirm: o.consent.ask(o.app, c.ID()),
	})
	if err != nil {
		return err
	}
	return o.report(result, func() { o.view(result) }, result.Findings.Err())
}

func (o *releaseCommand) present(r release.Result) {
	w := o.beside()
	if r.Terraform != nil && r.Terraform.Diff != "" {
		w.Heading("The edit:")
		w.Diff(r.Terraform.Diff)
	}
	if len(r.Objects) > 0 {
		w.Heading("To delete in the context %s, after setting the reconcile policy to skip:", r.Context)
		writeList(w, r.Objects)
		if o.consent.apply && !o.consent.yes && !r.Stopped() { // Warnings belong before the question.
			o.Err.Findings(r.Findings)
		}
	}
}

func (o *releaseCommand) view(r release.Result) {
	o.Out.Findings(r.Findings)
	switch {
	case r.Released:
		o.Out.Heading("%s is released, and unchanged in Azure.", r.ID.Name())
	case len(r.Edited) > 0 && r.Findings.Contains(finding.ReferenceRemains):
		o.Out.Heading("The code is edited. It cannot be planned until you remove the references listed above.")
	case len(r.Edited) > 0:
		o.Out.Heading("The code is edited, and the state is unchanged. To release the cluster, apply the code, or run this command with --apply instead of --write.")
	case r.Holds && o.code.write && !r.Stopped():
		o.Out.Heading("The code needs no edit. Next: run the same command with --apply instead of --write.")
	case r.Findings.Contains(finding.ReferenceRemains) && !o.consent.apply && !r.Stopped():
		o.Out.Heading("Next: change the references listed above, then run the same command with --apply.")
	case r.Holds && !o.consent.apply && !r.Stopped():
		o.Out.Heading("Next: run the same command with --apply.")
	}
}
