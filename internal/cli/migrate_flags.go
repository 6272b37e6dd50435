package cli

import (
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/migrate"
)

// goalFlags say where a migration goes.
type goalFlags struct {
	migrate.Goal
	podCIDR, identity string
}

// declareNetwork declares those that say which network to end with.
func (g *goalFlags) declareNetwork(cmd *cobra.Command) {
	oneOf(cmd, &g.To, "to", "the `TARGET` to move to", migrate.Overlay, migrate.Cilium)
	oneOf(cmd, &g.Engine, "policy", "the policy `ENGINE` after the migration (by default a cluster that had an engine still has one)", aks.Calico, aks.Cilium, aks.NoEngine)
	cmd.Flags().StringVar(&g.podCIDR, "pod-cidr", "", "the overlay's pod `RANGE` in CIDR notation; by default kubenet's range is kept, or akshift proposes one")
}

func (g *goalFlags) declare(cmd *cobra.Command) {
	g.declareNetwork(cmd)
	cmd.Flags().StringVar(&g.identity, "identity", "", "the resource `ID` of a user-assigned managed identity to move the cluster to first, if it has none")
	cmd.Flags().BoolVar(&g.Reconcile, "reconcile", false, "first finish a failed or aborted operation, by an update that changes nothing")
}

func (g *goalFlags) parse() error {
	if g.To == migrate.Cilium && g.Engine != "" && g.Engine != aks.Cilium {
		return usagef("Cilium is its own policy engine: drop --policy, or pass --to overlay")
	}
	if g.identity != "" {
		if g.Identity = aks.ID(strings.TrimRight(strings.TrimSpace(g.identity), "/")).Canonical(); !g.Identity.Valid() || g.Identity.Kind() != aks.KindIdentity {
			return usagef("--identity takes the resource ID of a user-assigned identity, which ends in /providers/%s/NAME, and got %s", aks.KindIdentity, g.identity)
		}
	}
	if g.podCIDR != "" {
		p, err := netip.ParsePrefix(g.podCIDR)
		switch {
		case err != nil || !p.Addr().Is4():
			return usagef("--pod-cidr %s is not an IPv4 range such as 100.64.0.0/16", g.podCIDR)
		case p != p.Masked():
			return usagef("--pod-cidr %s is not the first address of its range: did you mean %s?", p, p.Masked())
		}
		g.PodCIDR = p
	}
	return nil
}

// controlFlags are those of change control: gates, limits and saved plans.
type controlFlags struct {
	gates                      migrate.Gates
	limits                     migrate.Limits
	notAfter, savePlan, source string
	// approved is the content of source.
	approved *migrate.SavedPlan
	// saved is set once savePlan is written.
	saved bool
}

func (c *controlFlags) declare(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&c.gates.Commands, "gate", nil, "a shell `COMMAND` that must succeed before the first step and after each step; can be repeated")
	flags.DurationVar(&c.gates.Soak, "soak", 0, "the `TIME` for which all health gates must keep passing after each step, such as 30m")
	flags.IntVar(&c.limits.Steps, "steps", 0, "stop after this `NUMBER` of steps, with exit code 3")
	flags.StringVar(&c.notAfter, "not-after", "", "start no step after this `TIME`, such as 2027-01-16T04:00:00+01:00, and exit with 3")
	flags.StringVar(&c.savePlan, "save-plan", "", "write the plan to this `FILE`, for approval")
	flags.StringVar(&c.source, "from-plan", "", "run only the steps that --save-plan wrote to this `FILE`")
}

func (c *controlFlags) parse(cmd *cobra.Command, apply bool) (err error) {
	switch {
	case c.gates.Soak < 0:
		return usagef("--soak must not be negative")
	case cmd.Flags().Changed("steps") && c.limits.Steps < 1:
		return usagef("--steps must be at least 1")
	case slices.ContainsFunc(c.gates.Commands, func(command string) bool { return strings.TrimSpace(command) == "" }):
		return usagef("a --gate is empty, and would pass whatever happens: give it a command")
	case c.savePlan != "" && (apply || c.source != ""):
		return usagef("--save-plan only plans: once the file is approved, run it with --from-plan and --apply")
	}
	// An unset variable in a pipeline must not turn a control off.
	for _, name := range []string{"not-after", "save-plan", "from-plan", "identity"} {
		if flag := cmd.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
			return usagef("--%s is empty: give it a value, or leave it out", name)
		}
	}
	if c.notAfter != "" {
		// RFC 3339 also allows lower case, and a space for the T.
		if c.limits.NotAfter, err = time.Parse(time.RFC3339, strings.Replace(strings.ToUpper(strings.TrimSpace(c.notAfter)), " ", "T", 1)); err != nil {
			return usagef("--not-after %s is not a time with seconds and a zone (RFC 3339), such as 2027-01-16T04:00:00Z or 2027-01-16T05:00:00+01:00", c.notAfter)
		}
	}
	switch {
	case c.savePlan != "":
		err = migrate.CheckSavedPlanPath(c.savePlan)
	case c.source != "":
		c.approved, err = migrate.LoadSavedPlan(c.source)
	}
	return err
}
