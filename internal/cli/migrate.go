package cli

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/gitops"
	"github.com/akshift/akshift/internal/migrate"
	"github.com/akshift/akshift/internal/operator"
	"github.com/akshift/akshift/internal/shell"
	"github.com/akshift/akshift/internal/statedir"
	"github.com/akshift/akshift/internal/terraform"
)

type migrateCommand struct {
	command
	source  selection
	kube    kubeFlags
	accept  acceptance
	consent consent
	pace    pace
	waves   waveFlags

	goal            goalFlags
	control         controlFlags
	code            clusterCodeFlags
	rehearse, abort bool
	// rendered is shared by the clusters of a fleet, whose manifests may be in one folder.
	rendered gitops.Cache
}

func newMigrate(a *app) *cobra.Command {
	o := &migrateCommand{command: command{app: a}}
	o.cmd = &cobra.Command{
		Use:   "migrate CLUSTER... --to overlay|cilium",
		Short: "Move a cluster from kubenet to Azure CNI Overlay and Cilium",
		Long: `Plan the fewest steps that move a cluster to Azure CNI Overlay or Cilium, and run
the preflight checks. Without --apply, nothing in Azure changes.

--to cilium moves a kubenet cluster to overlay too, but leaves an Azure CNI
cluster in its current network mode. For both, pass --to overlay --policy cilium.

With --apply, akshift repeats the preflight checks before each step. After each
step it waits until everything that was healthy is healthy again. The move cannot
be undone, and each step reimages every node. After any interruption, run the same
command again: akshift never repeats a finished step.

For change control, -o markdown writes a change record to attach to a ticket.
--save-plan writes the steps to a file for approval, and --from-plan runs only
the steps in that file.

A --gate command gets the cluster and the step in these environment variables:
AKSHIFT_CLUSTER, AKSHIFT_CLUSTER_ID, AKSHIFT_RESOURCE_GROUP, AKSHIFT_SUBSCRIPTION,
AKSHIFT_STEP and AKSHIFT_PHASE.

Terraform code that still specifies the old network plans to replace the cluster.
With --terraform or --code, akshift tests its edit of the code with a real plan
before the first step, and edits the code as soon as Azure accepts each step.
--write only edits the code: do not apply that code until the cluster has migrated.

Azure Service Operator sends the old network to Azure again unless its objects
have the reconcile policy skip. With --manifests, akshift guides you through three
commits: set skip, set the new network, and remove skip. Each commit must reach
the live objects in the --management-context before the next. The exit code is 3
until the last commit is applied.

Several clusters migrate in waves, after one canary cluster. Blocked clusters are
skipped, and after the first failure no further cluster is started.`,
		Example: `  # See the plan and the results of the preflight checks
  akshift migrate rg-payments-prod/payments-prod --to cilium

  # Rehearse against a local ARM simulator, and test the code edit with real plans
  akshift migrate rg-payments-prod/payments-prod --to cilium --terraform infra --rehearse

  # Only edit the code, for a pull request
  akshift migrate rg-payments-prod/payments-prod --to cilium --terraform infra --write

  # Write the change request
  akshift migrate rg-payments-prod/payments-prod --to cilium --terraform infra --save-plan plan.json -o markdown

  # Run the approved plan, with a health gate of your own
  akshift migrate rg-payments-prod/payments-prod --from-plan plan.json --terraform infra --gate ./smoke-test --apply

  # Under Flux or Argo CD: run this, commit the files that it lists, and run it again
  akshift migrate rg-payments-prod/payments-prod --to cilium --manifests clusters/payments --management-context hub --apply

  # Migrate a fleet in waves, three clusters at a time
  akshift migrate --tag team=web --to overlay --wave-tag environment --waves dev,staging,prod --parallel 3 --code code.yaml --apply`,
		RunE: a.runs(o.run),
	}
	flags := o.cmd.Flags()
	o.goal.declare(o.cmd)
	o.control.declare(o.cmd)
	flags.BoolVar(&o.abort, "abort", false, "with --apply, ask Azure to abort the operation that is in progress")
	flags.BoolVar(&o.rehearse, "rehearse", false, "run the steps against a local ARM simulator, and test the code edit")
	o.code.declare(o.cmd, "update the Terraform root module in this `FOLDER` as the cluster migrates")
	o.consent.declare(o.cmd, "run the migration in Azure")
	o.pace.declare(o.cmd, 15*time.Second, 0, "Azure")
	o.waves.declare(o.cmd)
	o.kube.declareInside(o.cmd)
	o.accept.declare(o.cmd)
	o.accept.declareAllowUnchecked(o.cmd)
	o.output.declare(o.cmd, formatMarkdown)
	o.source.declare(a, o.cmd)
	return o.cmd
}

func (o *migrateCommand) check(args []string) error {
	if err := o.control.parse(o.cmd, o.consent.apply); err != nil {
		return err
	}
	saved := o.control.approved
	switch {
	case o.goal.To == "" && !o.abort && saved == nil:
		return usagef("choose a target: --to overlay or --to cilium")
	case o.abort && o.rehearse:
		return usagef("--abort cannot be rehearsed")
	case o.abort && o.code.write:
		return usagef("--abort cannot be combined with --write, because it edits no code")
	case o.abort && (o.output == formatMarkdown || o.control.savePlan != ""):
		return usagef("--abort cannot be combined with --save-plan or -o markdown, because it has no plan to save and no change record")
	case saved != nil && o.waves.tag == "" && len(o.waves.order) == 0:
		o.waves.tag, o.waves.order = saved.WaveTag, saved.Waves
	}
	many := o.source.many(args)
	return cmp.Or(o.goal.parse(), o.source.check(args), only(o.cmd, !many, "one cluster", "abort", "context"), only(o.cmd, many, "several clusters", "wave-tag", "waves", "parallel"),
		o.waves.check(), o.pace.check(), o.code.check(o.cmd, o.consent.apply), o.consent.check(o.app, args))
}

func (o *migrateCommand) run(ctx context.Context, args []string) error {
	if err := o.check(args); err != nil {
		return err
	}
	opts := migrate.Options{
		Goal: o.goal.Goal, Rehearse: o.rehearse, Apply: o.consent.apply, Write: o.code.write, Overrides: o.accept.Overrides, Pace: o.pace.Pace,
		Gates: o.control.gates, Limits: o.control.limits, Approved: o.control.approved,
	}
	if o.source.many(args) {
		return o.runFleet(ctx, args, opts)
	}
	// A file can name the cluster to change, but only Azure says how it is now.
	c, err := o.source.current(ctx, args[0], o.consent.apply)
	if err != nil {
		return err
	}
	if err := o.code.locate(c.ID()); err != nil {
		return err
	}
	opts.Cluster = c
	deps := o.deps(c.ID(), o.source.source, &stepLines{Writer: o.Err})
	deps.Confirm = o.consent.ask(o.app, c.ID())
	if o.abort {
		return o.runAbort(ctx, opts, deps)
	}
	view := &migrationView{migrateCommand: o}
	deps.Present = view.present
	result, err := migrate.Run(ctx, opts, deps)
	o.endWith(codeWarning(result), func() nextSteps { return o.nextOf(result) })
	if err != nil {
		view.fail(result, err)
		return err
	}
	if err := o.savePlan(result.SavedPlan(opts.Gates)); err != nil {
		return err
	}
	view.conclude(result)
	return o.report(result, func() { o.writeChangeRecord(result, nil) }, result.Findings.Err())
}

// savePlan writes the file of --save-plan, if that was given. The plan is nil if it is blocked.
func (o *migrateCommand) savePlan(plan *migrate.SavedPlan) error {
	switch path := o.control.savePlan; {
	case path == "":
	case plan == nil:
		o.Err.Warn("the plan is blocked, so %s was not written", path)
	default:
		if err := plan.Save(path); err != nil {
			return err
		}
		o.control.saved = true
		o.Err.Done("saved the plan in %s", path)
	}
	return nil
}

// deps returns what the migration of a cluster from a source works with, alone or in a fleet.
func (o *migrateCommand) deps(cluster aks.ID, from source, progress migrate.Progress) migrate.Deps {
	deps := migrate.Deps{Azure: from.client, Inspect: o.kube.inspector(&from), StateDir: statedir.Find(o.getenv), Progress: progress}
	deps.Shell = func(ctx context.Context, command string, env []string) (string, error) {
		return shell.Run(ctx, command, slices.Concat(o.env, env))
	}
	switch location, listed := o.code.locations[cluster.Key()]; {
	case location.Manifests != "":
		deps.OpenEditor = o.manifestsOptions(location.Manifests, &from).Open
	case listed:
		deps.OpenEditor = terraform.EditorOptions{
			Root: o.root(location), Dir: location.Dir, FindProgram: o.code.program.finder(o.app),
			Live: from.client != nil, WillRehearse: o.rehearse, WillApply: o.consent.apply,
			StateDir: deps.StateDir, Progress: progress,
		}.Open
	case o.code.file != nil:
		deps.OpenEditor = o.code.file.Unlisted
	}
	return deps
}

// manifestsOptions returns those for the manifests of a cluster from a source.
func (o *migrateCommand) manifestsOptions(dir string, from *source) operator.MigrationOptions {
	opts := operator.MigrationOptions{EditorOptions: operator.EditorOptions{Dir: dir, Warner: o.Err, Cache: &o.rendered}, Connect: o.kube.operatorOf(from)}
	if from.client != nil {
		opts.Read = from.client.Cluster
	}
	return opts
}

func (o *migrateCommand) runAbort(ctx context.Context, opts migrate.Options, deps migrate.Deps) error {
	writeAbortPlan(o.beside(), opts.Cluster, opts.Apply)
	result, err := migrate.Abort(ctx, opts, deps)
	if err != nil {
		return err
	}
	return o.report(result, func() {}, nil)
}
