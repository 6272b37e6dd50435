package cli

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/akshift/akshift/internal/fleet"
	"github.com/akshift/akshift/internal/migrate"
	"github.com/akshift/akshift/internal/retirement"
	"github.com/akshift/akshift/internal/shell"
)

type scanCommand struct {
	command
	selection selection
	accept    acceptance
	kube      kubeFlags

	deep    bool
	to      migrate.Target
	failOn  []string
	horizon string
	asOf    string
	// allowUnchecked is for the gate alone: it changes no verdict.
	allowUnchecked bool
}

func newScan(a *app) *cobra.Command {
	o := &scanCommand{command: command{app: a}}
	o.cmd = &cobra.Command{
		Use:   "scan [CLUSTER|FILE...]",
		Short: "List clusters with their retirement dates, and what blocks their migration",
		Long: `Report on every cluster that the login can see, or on those named: its network,
what it uses that Azure retires and when, the moves that resolve those, whether it
can leave kubenet, which tool seems to manage it, and what it can be adopted into.
A scan changes nothing.

By default akshift only lists clusters and networks, so the checks that need the
Kubernetes API or per-cluster reads are reported as unchecked. --deep runs them.

The exit code is 0 if everything was read, 3 if something was not, and 1 if a
cluster matches --fail-on.

--fail-on retiring --horizon 90d fails for any retirement within 90 days, or already
past. Without --horizon it fails for a fixed list, whatever the dates: kubenet, NPM,
availability sets, the Basic load balancer, Open Service Mesh, Ubuntu 20.04 and
22.04, Azure Linux 2.0, Flatcar, and Windows Server 2019, 2022 and Annual Channel.`,
		Example: `  akshift scan

  # What ends when for one cluster, and the moves in order
  akshift scan rg-payments-prod/payments-prod

  # A report to pass around
  akshift scan --tag environment=prod --deep -o html > fleet.html

  # In CI: fail if anything loses support within six months
  akshift scan --fail-on retiring --horizon 6m`,
		RunE: a.runs(o.run),
	}
	o.cmd.Flags().BoolVar(&o.deep, "deep", false, "read each cluster in full, and query its Kubernetes API")
	o.cmd.Flags().StringVar(&o.asOf, "as-of", "", "count the days left from this `DATE`, by default today")
	o.cmd.Flags().StringVar(&o.kube.Kubeconfig, "kubeconfig", "", "with --deep, the kubeconfig `FILE`, by default as for kubectl")
	oneOf(o.cmd, &o.to, "to", "check every cluster's migration to this `TARGET`, not only that of kubenet clusters to overlay", migrate.Overlay, migrate.Cilium)
	someOf(o.cmd, &o.failOn, "fail-on", "exit with 1 if any cluster is in one of these `STATES`", "kubenet", fleet.Retiring, string(fleet.Blocked), string(fleet.Unchecked))
	o.cmd.Flags().StringVar(&o.horizon, "horizon", "", "with --fail-on retiring, fail for whatever ends within this `PERIOD`, such as 90d, 12w, 6m or 1y, or by a date")
	o.cmd.Flags().BoolVar(&o.allowUnchecked, "allow-unchecked", false, "with --horizon, do not exit with 3 for retirements that could not be checked")
	o.accept.declare(o.cmd)
	o.output.declare(o.cmd, formatCSV, formatMarkdown, formatHTML)
	o.selection.declare(a, o.cmd)
	return o.cmd
}

func (o *scanCommand) run(ctx context.Context, args []string) error {
	day, gate, err := o.parse()
	if err != nil {
		return err
	}
	var mu sync.Mutex
	var rows []fleet.Row
	var partly []fleet.Gap
	gaps, err := o.selection.each(ctx, args, o.deep, func(c fleet.Selected) {
		if source := o.selection.sourceOf(c); o.deep && o.kube.reaches(&source) {
			o.kube.lookInside(ctx, &source, c.Cluster)
		}
		row := fleet.Describe(c.Cluster, fleet.Criteria{To: o.to, Overrides: o.accept.Overrides, Day: day})
		mu.Lock()
		defer mu.Unlock()
		rows, partly = append(rows, row), append(partly, fleet.Gaps(c.Cluster)...)
	})
	if err != nil {
		return err
	}
	if len(rows) == 0 {
		o.Err.Warn("no cluster is selected")
	}
	scan := fleet.Scan{Version: version(), Arguments: append([]string{}, args...), Flags: givenFlags(o.cmd), Deep: o.deep}
	report := fleet.NewReport(scan, rows, append(gaps, partly...), day)
	if err := o.write(report); err != nil {
		return err
	}
	return gate.Check(report, o.Err)
}

func (o *scanCommand) parse() (day time.Time, gate fleet.Gate, err error) {
	day, gate = time.Now().UTC(), fleet.Gate{States: o.failOn, AllowUnchecked: o.allowUnchecked}
	if o.asOf != "" {
		if day, err = time.Parse(time.DateOnly, o.asOf); err != nil {
			return day, gate, usagef("--as-of %s is not a date such as 2027-01-31", o.asOf)
		}
	}
	if o.cmd.Flags().Changed("horizon") {
		var ok bool
		if gate.Horizon, ok = retirement.Horizon(o.horizon, day); !ok {
			return day, gate, usagef("--horizon %q is not a period such as 90d, 12w, 6m or 1y, or a date such as 2027-06-30", o.horizon)
		}
	}
	return day, gate, cmp.Or(
		only(o.cmd, slices.Contains(o.failOn, fleet.Retiring), "--fail-on retiring", "horizon"),
		only(o.cmd, gate.Horizon != "", "--fail-on retiring with --horizon", "allow-unchecked"),
	)
}

// givenFlags returns the flags of a command line in order of name, as a shell would take them.
func givenFlags(cmd *cobra.Command) []string {
	given := []string{}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if repeated, ok := flag.Value.(pflag.SliceValue); ok {
			values = repeated.GetSlice()
		}
		for _, value := range values {
			switch name := "--" + flag.Name; flag.NoOptDefVal {
			case "":
				given = append(given, shell.Join(name, value))
			case value:
				given = append(given, name)
			default:
				given = append(given, name+"="+value)
			}
		}
	})
	return given
}
