package cli

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/migrate"
	"github.com/akshift/akshift/internal/policy"
)

type policyCommand struct {
	command
	policy.Options
	source source
	goal   goalFlags
	kube   kubeFlags
	accept acceptance
}

func newPolicy(a *app) *cobra.Command {
	o := &policyCommand{command: command{app: a}}
	o.cmd = &cobra.Command{
		Use:   "policy CLUSTER [PATH...] --to TARGET",
		Short: "Check network policies for traffic that a migration would block, and generate a fix",
		Long: `Compare the connections (flows) that network policies allow before and after a
migration. Each flow that is cut or opened is reported, with the policy and line
that cause it. The exit code is 1 if any flow differs, and 3 if some flows could
not be compared.

Policies, workloads, namespaces and Services are read from the manifests at each
PATH, which needs no login. With no PATH they are read from the cluster, or from a
snapshot that was taken with --inside. Nothing is written to the cluster.

--dir writes the fix: additional policies that keep the flows. The subfolder before
has NetworkPolicies to apply before the migration. The subfolder after has Cilium
policies to apply as soon as Cilium runs.`,
		Example: `  akshift policy rg-payments-prod/payments-prod --to cilium --dir fix

  # In a pull request, with no login
  akshift policy payments.json clusters/payments --to cilium -o markdown

  # As an HTML matrix of namespaces
  akshift policy payments.json --to cilium -o html > flows.html`,
		Args: takes(1, math.MaxInt, "a CLUSTER, and any number of PATHs"),
		RunE: a.runs(o.run),
	}
	o.goal.declareNetwork(o.cmd)
	oneOf(o.cmd, &o.Engine, "from", "the policy `ENGINE` before the migration (by default the current one; azure means Azure NPM)", aks.Calico, aks.NPM, aks.NoEngine)
	o.cmd.Flags().StringVarP(&o.Namespace, "namespace", "n", "", "the `NAMESPACE` for manifests that do not specify one")
	o.cmd.Flags().StringVar(&o.Dir, "dir", "", "write the fix (additional network policies) into this `FOLDER`")
	o.cmd.Flags().BoolVar(&o.Force, "force", false, "overwrite files of the fix whose content differs")
	o.kube.declare(o.cmd, "the cluster, by default a context that points to it, or else credentials from Azure")
	o.accept.declare(o.cmd)
	o.accept.declareAllowUnchecked(o.cmd)
	o.output.declare(o.cmd, formatMarkdown, formatHTML)
	o.source.declare(a, o.cmd)
	return o.cmd
}

func (o *policyCommand) check(args []string) error {
	switch {
	case o.goal.To == "":
		return usagef("choose a target: --to overlay or --to cilium")
	case o.Namespace != "" && len(validation.IsDNS1123Label(o.Namespace)) > 0:
		return usagef("--namespace %s is not a valid namespace name, which has only lower-case letters, digits and hyphens", o.Namespace)
	case args[0] == stdin && slices.Contains(args[1:], stdin):
		return usagef("only one of the cluster and the manifests can come from standard input")
	}
	return cmp.Or(o.goal.parse(), only(o.cmd, o.Dir != "", "--dir", "force"), only(o.cmd, len(args) > 1, "a PATH", "namespace"),
		only(o.cmd, len(args) == 1, "the cluster's own policies, not for a PATH", "context", "kubeconfig"))
}

func (o *policyCommand) run(ctx context.Context, args []string) error {
	if err := o.check(args); err != nil {
		return err
	}
	c, err := o.source.cluster(ctx, args[0])
	if err != nil {
		return err
	}
	ends := migrate.Ends(c, o.goal.Goal)
	o.Migration, o.Obstacles = policy.Migration{Cluster: c, From: ends.From, To: ends.To}, ends.Preflight
	o.Paths, o.Overrides = args[1:], o.accept.Overrides
	inspect := func(ctx context.Context, c *aks.Cluster) { o.kube.inspector(&o.source)(ctx, c) }
	result, err := policy.Run(ctx, o.Options, policy.Deps{Inspect: inspect, Stdin: o.In, Progress: o.Err})
	if err != nil {
		return err
	}
	return errors.Join(o.show(result), result.Findings.Err())
}
