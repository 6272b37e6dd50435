package cli

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/gitops"
	"github.com/akshift/akshift/internal/verify"
)

type verifyCommand struct {
	command
	source source
	accept acceptance

	plan, dir string
	terraform terraformFlag
	failOn    aks.Impact

	manifests, live []string
	base            string
}

func newVerify(a *app) *cobra.Command {
	o := &verifyCommand{command: command{app: a}, failOn: aks.Reimages}
	o.cmd = &cobra.Command{
		Use:   "verify [CLUSTER PATH...]",
		Short: "Show what a Terraform plan or manifests would do to a running cluster",
		Long: `Compare a Terraform plan or manifests with the running cluster, and give each change
an impact. From least to most disruptive, the impacts are
none, in-place, reimages, rebuilds, irreversible, rejected and replaces.

The exit code is 1 if a change has the --fail-on impact or a worse one, or looks like
an accident, such as tags that are removed because they were omitted. It is 3 if a
change cannot be classified, or part of the input cannot be read. Otherwise it is 0.

Pass a CLUSTER and its manifests to check one cluster, --manifests to check every
cluster that the manifests describe, or --plan to check a Terraform plan, which needs
no Azure login. Manifests are Azure Service Operator or Cluster API objects, in files,
in folders or on standard input. akshift renders them as they are deployed: with
kustomize, and with Flux's patches and variables.`,
		Example: `  terraform plan -out=plan && akshift verify --plan plan

  # Check one cluster, including the objects that the change removes
  akshift verify rg-payments-prod/payments-prod clusters/payments --base origin/main

  # Check every cluster in a repository, and allow Kubernetes upgrades
  akshift verify --manifests . --base origin/main \
    --accept change-irreversible:kubernetesVersion,change-reimages:orchestratorVersion

  # Write a comment for a pull request
  akshift verify --plan plan.json -o markdown`,
		RunE: a.runs(o.run),
	}
	flags := o.cmd.Flags()
	flags.Var((*planFlag)(&o.plan), "plan", "the plan `FILE`: the output of terraform show -json, or a saved plan from terraform plan -out")
	flags.StringVar(&o.dir, "terraform", "", "the `FOLDER` in which a saved plan was made; by default the plan's folder if it is initialized, "+
		"or else the current one")
	flags.StringArrayVar(&o.manifests, "manifests", nil, "check every cluster that the manifests at this `PATH` describe; more paths can follow as arguments")
	flags.StringArrayVar(&o.live, "live", nil, "with --manifests, read the clusters from this `FILE` and not from Azure; can be repeated")
	flags.StringVar(&o.base, "base", "", "the Git `REVISION`, or the folder, with the manifests that are deployed now; shows what a change removes")
	oneOf(o.cmd, &o.failOn, "fail-on", "fail on changes with this `IMPACT` or a worse one", aks.Scale[1:]...)
	o.terraform.declare(o.cmd)
	o.accept.declare(o.cmd)
	o.output.declare(o.cmd, formatMarkdown, formatSARIF)
	o.source.declare(a, o.cmd)
	return o.cmd
}

func (o *verifyCommand) check(args []string) error {
	whole := len(o.manifests) > 0
	clusters, paths := o.live, slices.Concat(o.manifests, args)
	if !whole && len(args) > 0 {
		clusters, paths = args[:1], args[1:]
	}
	switch {
	case o.plan != "" && len(args) > 0:
		return usagef("--plan takes no CLUSTER or PATH, because a plan already contains the live values")
	case o.plan == "" && !whole && len(args) < 2:
		return usagef("say what to verify: --plan FILE for a Terraform plan, CLUSTER PATH... for the manifests of one cluster, " +
			"or --manifests PATH... for those of every cluster")
	case slices.Contains(clusters, stdin) && slices.Contains(paths, stdin):
		return usagef("only one of the cluster and the manifests can come from standard input")
	case o.base == "" && o.cmd.Flags().Changed("base"):
		return usagef("--base is empty: give a Git revision or a folder")
	}
	return errors.Join(only(o.cmd, o.plan == "", "manifests, not for --plan", "manifests", "base"), only(o.cmd, whole, "--manifests", "live"),
		only(o.cmd, !whole, "one CLUSTER, not for --manifests", "cluster"))
}

func (o *verifyCommand) run(ctx context.Context, args []string) (err error) {
	if err := o.check(args); err != nil {
		return err
	}
	var report *verify.Report
	input := o.plan
	switch {
	case o.plan != "":
		report, err = o.verifyPlan(ctx)
	case len(o.manifests) > 0:
		input = o.manifests[0]
		report, err = o.verifyRepository(ctx, slices.Concat(o.manifests, args))
	default:
		input = args[1]
		report, err = o.verifyCluster(ctx, args[0], args[1:])
	}
	if err != nil {
		return err
	}
	report.FailOn(o.failOn)
	report.Findings = o.accept.Apply(report.Findings)
	return errors.Join(o.show(report, filepath.ToSlash(input)), report.Findings.Err())
}

func (o *verifyCommand) load(ctx context.Context, paths []string) (gitops.Change, error) {
	return gitops.LoadChange(ctx, paths, o.base, gitops.Options{Relevant: verify.Relevant, Stdin: o.In, Warner: o.Err})
}

func (o *verifyCommand) verifyCluster(ctx context.Context, ref string, paths []string) (*verify.Report, error) {
	change, err := o.load(ctx, paths)
	if err != nil {
		return nil, err
	}
	c, err := o.source.cluster(ctx, ref)
	if err != nil {
		return nil, err
	}
	return verify.Cluster(c, change)
}

func (o *verifyCommand) verifyRepository(ctx context.Context, paths []string) (*verify.Report, error) {
	change, err := o.load(ctx, paths)
	if err != nil {
		return nil, err
	}
	read, err := o.source.reader(ctx, o.live)
	if err != nil {
		return nil, err
	}
	return verify.Repository(ctx, change, read)
}
