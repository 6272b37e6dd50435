package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/drift"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/fleet"
	"github.com/akshift/akshift/internal/gitops"
	"github.com/akshift/akshift/internal/operator"
	"github.com/akshift/akshift/internal/statedir"
	"github.com/akshift/akshift/internal/terraform"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

type syncCommand struct {
	command
	source  selection
	accept  acceptance
	consent consent

	code     clusterCodeFlags
	only     []string
	rehearse bool
	// rendered serves all the clusters of a fleet.
	rendered gitops.Cache
}

func newSync(a *app) *cobra.Command {
	o := &syncCommand{command: command{app: a}}
	o.cmd = &cobra.Command{
		Use:   "sync CLUSTER... --terraform DIR",
		Short: "Detect drift, and edit existing code to match the live cluster",
		Long: `List each setting that has drifted between the code and the cluster, say what
applying the stale code would do, and show the edit that makes the code match.
sync never writes to Azure. With a cluster file it needs no login, no terraform
init and no state.

--write edits each value where it is set, such as in a var file, a local or a
module input. It does not pin values that Azure changes by itself, such as an
autoscaled node count. It writes no secret, and changes no other cluster.

Drift is harmful if applying the stale code would disrupt the cluster, or remove
something such as a tag. The exit code is 0 for no drift, 1 for harmful drift, and
3 for other drift or a value that could not be compared. With --write, only the
remaining drift counts.`,
		Example: `  # See the drift, or check for it every night
  akshift sync rg-payments-prod/payments-prod --terraform infra --var-file prod.tfvars

  # Test the edit with a real plan, then write it
  akshift sync rg-payments-prod/payments-prod --terraform infra --rehearse --write

  # Update only the Kubernetes version and the node pool "batch"
  akshift sync rg-payments-prod/payments-prod --manifests clusters/payments --only kubernetesVersion --only batch --write

  # Update several clusters, and print a pull request description
  akshift sync --tag team=web --code code.yaml --write -o markdown`,
		RunE: a.runs(o.run),
	}
	flags := o.cmd.Flags()
	o.code.declare(o.cmd, "the `FOLDER` of the cluster's Terraform code")
	flags.StringArrayVar(&o.only, "only", nil, "edit only the attribute, property or node pool at this `PATH`; can be repeated")
	flags.BoolVar(&o.rehearse, "rehearse", false, "test the edit on a copy of the code: Terraform with a real plan, manifests with verify")
	o.consent.declare(o.cmd, "write the edit, test it, then back up and refresh the Terraform state")
	o.accept.declare(o.cmd)
	o.accept.declareAllowUnchecked(o.cmd)
	o.output.declare(o.cmd, formatMarkdown)
	o.source.declare(a, o.cmd)
	return o.cmd
}

func (o *syncCommand) check(args []string) error {
	if err := cmp.Or(o.source.check(args), o.code.check(o.cmd, o.consent.apply)); err != nil {
		return err
	}
	o.only = xslices.Map(o.only, strings.TrimSpace)
	switch {
	case !o.code.given():
		return usagef("say where the code is, with --terraform, --manifests or --code")
	case o.cmd.Flags().Changed("only") && (len(o.only) == 0 || slices.Contains(o.only, "")):
		return usagef("--only is empty: give it a value, or leave it out")
	}
	return o.consent.check(o.app, args)
}

func (o *syncCommand) run(ctx context.Context, args []string) error {
	if err := o.check(args); err != nil {
		return err
	}
	if o.source.many(args) {
		return o.runFleet(ctx, args)
	}
	c, err := o.source.cluster(ctx, args[0])
	if err != nil {
		return err
	}
	if err := o.code.locate(c.ID()); err != nil {
		return err
	}
	result, err := o.sync(ctx, fleet.Selected{Cluster: c, Live: !isFile(args[0])})
	if err != nil {
		return err
	}
	return o.report(result, func() { o.view(result) }, result.Findings.Err())
}

// sync runs the procedure for one cluster, alone or in a fleet.
func (o *syncCommand) sync(ctx context.Context, c fleet.Selected) (drift.Result, error) {
	if o.consent.apply && !c.Live && o.code.locations[c.ID().Key()].Dir != "" { // The state is refreshed from Azure, so a file only names the cluster.
		live, err := o.source.again(ctx, c.Cluster)
		if err != nil {
			return drift.Result{ID: c.ID()}, err
		}
		c = fleet.Selected{Cluster: live, Live: true}
	}
	return drift.Run(ctx, drift.Options{
		Cluster: c.Cluster, Only: o.only, Write: o.code.write, Rehearse: o.rehearse, Apply: o.consent.apply, Overrides: o.accept.Overrides,
	}, drift.Deps{Open: o.opener(c.Live), StateDir: statedir.Find(o.getenv), Progress: o.Err, Present: o.present, Confirm: o.consent.ask(o.app, c.ID())})
}

// opener returns the function that finds a cluster's code. Live is set if the cluster was read from Azure.
func (o *syncCommand) opener(live bool) func(context.Context, *aks.Cluster) (editor.Syncer, finding.List, error) {
	return func(ctx context.Context, c *aks.Cluster) (editor.Syncer, finding.List, error) {
		switch location, listed := o.code.locations[c.ID().Key()]; {
		case !listed:
			return nil, o.code.file.NoEntry(c), nil
		case location.Manifests != "":
			code, found, err := operator.EditorOptions{Dir: location.Manifests, Warner: o.Err, Cache: &o.rendered}.Open(ctx, c)
			if code == nil {
				return nil, found, err
			}
			return code, found, err
		default:
			return terraform.EditorOptions{
				Root: o.root(location), Dir: location.Dir, FindProgram: o.code.program.finder(o.app),
				Live: live, WillRehearse: o.rehearse, WillApply: o.consent.apply, StateDir: statedir.Find(o.getenv), Progress: o.Err,
			}.OpenSync(ctx, c)
		}
	}
}

// fleetSync is the JSON of a run over several clusters.
type fleetSync struct {
	Clusters []memberSync `json:"clusters"`
	Unread   []fleet.Gap  `json:"unread"`
}

type memberSync struct {
	drift.Result
	// Error says why the job could not be done.
	Error string `json:"error,omitempty"`
}

// runFleet takes one cluster after another, as they may share files. One that fails stops no other.
func (o *syncCommand) runFleet(ctx context.Context, args []string) error {
	clusters, gaps, err := o.source.whole(ctx, args)
	if err != nil {
		return err
	}
	if err := o.code.locate(xslices.Map(clusters, func(c fleet.Selected) aks.ID { return c.ID() })...); err != nil {
		return err
	}
	result, failures := fleetSync{Clusters: []memberSync{}, Unread: gaps}, 0
	var all finding.List
	for _, c := range clusters {
		r, err := o.sync(ctx, c)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		member := memberSync{Result: r}
		if err != nil {
			member.Error, failures = err.Error(), failures+1
		}
		if o.output == formatText {
			o.writeOutcome(member)
		}
		result.Clusters, all = append(result.Clusters, member), append(all, r.Findings...)
	}
	verdict := all.Err()
	switch {
	case failures > 0:
		verdict = fmt.Errorf("sync failed for %s", ui.Count(failures, "cluster"))
	case len(gaps) > 0:
		verdict = cmp.Or(verdict, finding.ErrUndecided)
	}
	return o.report(result, func() { o.viewFleet(result) }, verdict)
}
