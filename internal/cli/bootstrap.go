package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/azure"
	"github.com/akshift/akshift/internal/bootstrap"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/statedir"
)

type bootstrapCommand struct {
	command
	source  source
	accept  acceptance
	consent consent
	kube    kubeFlags
	pace    pace

	opts             bootstrap.Options
	manages          []string
	scope, location  string
	aso, certManager chartFlags
	terraform        terraformFlag
}

// chartFlags say where a chart comes from.
type chartFlags struct{ source, version string }

func (f *chartFlags) declare(cmd *cobra.Command, name, of string, chart bootstrap.Chart) {
	cmd.Flags().StringVar(&f.source, name, "", "take the chart of "+of+" from this `SOURCE`: a mirror's URL, a folder or a .tgz")
	cmd.Flags().StringVar(&f.version, name+"-version", "", "the `VERSION` of that chart, by default "+chart.Version)
}

func newBootstrap(a *app) *cobra.Command {
	o := &bootstrapCommand{command: command{app: a}, scope: "group"}
	o.cmd = &cobra.Command{
		Use:   "bootstrap CLUSTER",
		Short: "Install Azure Service Operator on a cluster, and prove that it works",
		Long: `Install Azure Service Operator with workload identity: the OIDC issuer, an
identity, its roles, a federated credential, cert-manager and the operator.

With no flag, show what exists and the az and helm commands for the rest. --dir
writes it as Terraform. --apply runs that, and ends by having the operator act on
a resource group. --check follows the login of any installation, link by link.`,
		Example: `  # See what it takes
  akshift bootstrap rg-platform/management

  # Install it, with the roles to manage one other cluster
  akshift bootstrap rg-platform/management --for rg-payments-prod/payments-prod --dir aso --apply

  # Write a new management cluster with the operator on it
  akshift bootstrap rg-platform/management --new --location westeurope --dir management

  # Find out why it does not work
  akshift bootstrap rg-platform/management --check`,
		Args: takes(1, 1, "one CLUSTER"),
		RunE: a.runs(o.run),
	}
	cmd, flags := o.cmd, o.cmd.Flags()
	flags.StringVar(&o.opts.Dir, "dir", "", "write the installation as Terraform into this `FOLDER`")
	flags.BoolVar(&o.opts.Force, "force", false, "overwrite files whose content differs")
	flags.BoolVar(&o.opts.CheckOnly, "check", false, "check an installation, and write nothing")
	flags.BoolVar(&o.opts.New, "new", false, "also make the cluster, its network and its resource group")
	flags.StringVar(&o.location, "location", "", "with --new, the `REGION`")
	flags.StringArrayVar(&o.manages, "for", nil, "grant the roles to manage this `CLUSTER`, in the place of one on the operator's own group; can be repeated")
	oneOf(cmd, &o.scope, "scope", "the `SCOPE` of the role", "group", "subscription")
	flags.StringVar(&o.opts.Role, "role", bootstrap.DefaultRole, "the `ROLE` on groups or the subscription")
	flags.StringArrayVar(&o.opts.Patterns, "crd-pattern", nil, "also install the definitions that match this `PATTERN`, such as network.azure.com/*")
	flags.StringVarP(&o.opts.Namespace, "namespace", "n", "", "the operator's `NAMESPACE`, by default where it is, or azureserviceoperator-system")
	o.aso.declare(cmd, "aso-chart", "the operator", bootstrap.ASOChart)
	o.certManager.declare(cmd, "cert-manager-chart", "cert-manager", bootstrap.CertManagerChart)
	o.consent.declare(cmd, "install, with your terraform or tofu in --dir")
	o.kube.declare(cmd, "the cluster, by default one that leads to it, or else credentials from Azure")
	o.pace.declare(cmd, 5*time.Second, 30*time.Minute, "the operator")
	o.terraform.declare(cmd)
	o.accept.declare(cmd)
	o.output.declare(cmd)
	o.source.declare(a, cmd)
	return cmd
}

var (
	crdPattern = lazyregexp.New(`^(\*|[\w.*?-]+/[\w*?]+)$`)
	newName    = lazyregexp.New(`^(?:([\w().-]{1,89}[\w()-])/)?([A-Za-z0-9](?:[\w-]{0,52}[A-Za-z0-9])?)$`)
)

func (o *bootstrapCommand) validate(args []string) (err error) {
	switch {
	case o.opts.CheckOnly && (o.consent.apply || o.opts.Dir != "" || o.opts.New):
		return usagef("--check writes nothing: leave out --apply, --dir and --new")
	case o.consent.apply && o.opts.Dir == "":
		return usagef("--apply needs --dir, the folder whose state will hold the installation")
	case o.opts.New && o.location == "":
		return usagef("--new needs --location, such as --location westeurope")
	case o.opts.New && !newName.MatchString(args[0]):
		return usagef("with --new, CLUSTER is a name or group/name, of up to 54 letters, digits, hyphens and underscores")
	}
	for pattern := range strings.SplitSeq(strings.Join(append(o.opts.Patterns, "*"), ";"), ";") {
		if !crdPattern.MatchString(pattern) {
			return usagef("--crd-pattern %q is not GROUP/KIND, such as network.azure.com/*", pattern)
		}
	}
	o.opts.Subscription = o.scope == "subscription"
	if o.opts.ASO, err = bootstrap.ASOChart.From(o.aso.source, o.aso.version); err != nil {
		return err
	}
	o.opts.CertManager, err = bootstrap.CertManagerChart.From(o.certManager.source, o.certManager.version)
	return cmp.Or(err, only(o.cmd, o.opts.New, "--new", "location"), kubeName("namespace", o.opts.Namespace, validation.IsDNS1123Label),
		o.pace.check(), o.consent.check(o.app, args))
}

func (o *bootstrapCommand) run(ctx context.Context, args []string) error {
	if err := o.validate(args); err != nil {
		return err
	}
	c, err := o.cluster(ctx, args[0])
	if err != nil {
		return err
	}
	for _, ref := range o.manages {
		other := o.source
		other.pick = ""
		managed, err := other.cluster(ctx, ref)
		if err != nil {
			return err
		}
		o.opts.For = append(o.opts.For, managed)
	}
	o.opts.Cluster, o.opts.Apply, o.opts.Context = c, o.consent.apply, o.kube.Context
	o.opts.Overrides, o.opts.Pace = o.accept.Overrides, o.pace.Pace
	result, err := bootstrap.Run(ctx, o.opts, bootstrap.Deps{
		Azure: o.source.client, Connect: o.connect, FindTerraform: o.terraform.finder(o.app), StateDir: statedir.Find(o.getenv),
		Getenv: o.getenv, Progress: o.Err, Present: o.presentPlan, Confirm: o.confirm,
	})
	if err != nil {
		return err
	}
	return o.report(result, func() { o.view(result) }, result.Findings.Err())
}

func (o *bootstrapCommand) connect(ctx context.Context, c *aks.Cluster) (*kube.Client, error) {
	if !o.kube.reaches(&o.source) {
		return nil, azure.ErrOffline
	}
	return o.kube.into(ctx, &o.source, c)
}

// cluster reads the cluster, or describes the one to make.
func (o *bootstrapCommand) cluster(ctx context.Context, ref string) (*aks.Cluster, error) {
	if !o.opts.New {
		return o.source.current(ctx, ref, o.consent.apply)
	}
	o.opts.NewIn = o.source.subscription()
	subscription := cmp.Or(o.opts.NewIn, o.getenv("AZURE_SUBSCRIPTION_ID"), o.getenv("ARM_SUBSCRIPTION_ID"))
	if o.consent.apply {
		client, err := o.source.azure(ctx)
		if err != nil {
			return nil, err
		}
		if subscription = client.Subscription(); subscription == "" {
			return nil, fmt.Errorf("no subscription in which to make %s: pass --subscription", ref)
		}
	}
	if subscription == "" && len(o.manages) > 0 {
		return nil, usagef("--new with --for needs --subscription, since the roles depend on it")
	}
	names := newName.FindStringSubmatch(ref)
	id := aks.ClusterID(cmp.Or(subscription, bootstrap.AnySubscription), cmp.Or(names[1], "rg-"+names[2]), names[2])
	return bootstrap.Planned(id, o.location), nil
}
