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
	cmd.Flags().StringVar(&f.source, name, "", "install "+of+" from the Helm chart at this `SOURCE`: a mirror's URL, a folder or a .tgz")
	cmd.Flags().StringVar(&f.version, name+"-version", "", "the chart `VERSION` for "+of+", by default "+chart.Version)
}

func newBootstrap(a *app) *cobra.Command {
	o := &bootstrapCommand{command: command{app: a}, scope: "group"}
	o.cmd = &cobra.Command{
		Use:   "bootstrap CLUSTER",
		Short: "Install Azure Service Operator on a cluster, and test that it works",
		Long: `Install Azure Service Operator (ASO) with workload identity. The installation
consists of the cluster's OIDC issuer, a managed identity, its role assignments,
a federated credential, cert-manager and ASO itself.

With no flag, show which of these exist, and print the az and helm commands that
create the rest. --dir writes the installation as Terraform. --apply runs that
Terraform, and then tests ASO by having it reconcile a resource group.

--check diagnoses an existing installation, even one that akshift did not make.
It checks each link in the chain from the OIDC issuer to ASO's pods and CRDs.`,
		Example: `  # Show what exists, and the commands that install the rest
  akshift bootstrap rg-platform/management

  # Install ASO, with the roles to manage one other cluster
  akshift bootstrap rg-platform/management --for rg-payments-prod/payments-prod --dir aso --apply

  # Write Terraform for a new management cluster that runs ASO
  akshift bootstrap rg-platform/management --new --location westeurope --dir management

  # Find out why an installation does not work
  akshift bootstrap rg-platform/management --check`,
		Args: takes(1, 1, "one CLUSTER"),
		RunE: a.runs(o.run),
	}
	cmd, flags := o.cmd, o.cmd.Flags()
	flags.StringVar(&o.opts.Dir, "dir", "", "write the installation as Terraform into this `FOLDER`")
	flags.BoolVar(&o.opts.Force, "force", false, "overwrite existing files that have different content")
	flags.BoolVar(&o.opts.CheckOnly, "check", false, "diagnose an existing installation, and change nothing")
	flags.BoolVar(&o.opts.New, "new", false, "also create the cluster, its virtual network and its resource group")
	flags.StringVar(&o.location, "location", "", "with --new, the Azure `REGION` of the cluster")
	flags.StringArrayVar(&o.manages, "for", nil, "give ASO the roles to manage this `CLUSTER`, instead of a role on the resource group of its own cluster; can be repeated")
	oneOf(cmd, &o.scope, "scope", "the `SCOPE` of ASO's role assignment, a resource group or the whole subscription", "group", "subscription")
	flags.StringVar(&o.opts.Role, "role", bootstrap.DefaultRole, "the `ROLE` to give ASO on resource groups or the subscription")
	flags.StringArrayVar(&o.opts.Patterns, "crd-pattern", nil, "also install the CRDs that match this `PATTERN`, such as network.azure.com/*")
	flags.StringVarP(&o.opts.Namespace, "namespace", "n", "", "ASO's `NAMESPACE`, by default the one that it already runs in, or else azureserviceoperator-system")
	o.aso.declare(cmd, "aso-chart", "ASO", bootstrap.ASOChart)
	o.certManager.declare(cmd, "cert-manager-chart", "cert-manager", bootstrap.CertManagerChart)
	o.consent.declare(cmd, "install ASO, by running your terraform or tofu in --dir")
	o.kube.declare(cmd, "the cluster; by default a context that points to it, or else credentials from Azure")
	o.pace.declare(cmd, 5*time.Second, 30*time.Minute, "ASO")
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
		return usagef("--check only reads, so it cannot be combined with --apply, --dir or --new")
	case o.consent.apply && o.opts.Dir == "":
		return usagef("--apply needs --dir, the folder for the installation's Terraform code and state")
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
			return nil, fmt.Errorf("no subscription is selected to create %s in: pass --subscription", ref)
		}
	}
	if subscription == "" && len(o.manages) > 0 {
		return nil, usagef("--new with --for needs --subscription, since the role assignments depend on the new cluster's subscription")
	}
	names := newName.FindStringSubmatch(ref)
	id := aks.ClusterID(cmp.Or(subscription, bootstrap.AnySubscription), cmp.Or(names[1], "rg-"+names[2]), names[2])
	return bootstrap.Planned(id, o.location), nil
}
