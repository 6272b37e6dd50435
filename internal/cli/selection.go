package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/azure"
	"github.com/akshift/akshift/internal/fleet"
	"github.com/akshift/akshift/internal/parallel"
	"github.com/akshift/akshift/internal/ui"
)

// selection is a source of many clusters: those that the arguments name, or else those
// in Azure, less those that a filter leaves out.
type selection struct {
	source
	filter fleet.Filter
	all    bool
	cmd    *cobra.Command
}

func (s *selection) declare(a *app, cmd *cobra.Command) {
	s.source.declare(a, cmd)
	s.cmd = cmd
	cmd.Flag("subscription").Usage += "; can be repeated to select several clusters"
	flags := cmd.Flags()
	flags.StringArrayVar(&s.filter.Tags, "tag", nil, "select the clusters with this tag: `KEY=VALUE`, or KEY; can be repeated")
	flags.StringSliceVar(&s.filter.Groups, "group", nil, "select the clusters in this resource `GROUP`")
	flags.StringSliceVar(&s.filter.Locations, "location", nil, "select the clusters in this `REGION`")
	flags.StringSliceVar(&s.filter.Names, "match", nil, "select the clusters whose name matches this `PATTERN`, such as 'web-*'")
	flags.BoolVar(&s.all, "all", false, "select every cluster in the files, or that the login can see")
}

// many reports whether the command line is about a fleet, even if that has one cluster.
func (s *selection) many(args []string) bool {
	f := s.filter
	return len(args) > 1 || s.all || len(f.Tags)+len(f.Groups)+len(f.Locations)+len(f.Names) > 0
}

// check refuses a command line that names no cluster.
func (s *selection) check(args []string) error {
	if len(args) == 0 && !s.many(args) {
		return usagef("name a CLUSTER, or select several with --all, --tag, --group, --location or --match")
	}
	return nil
}

// narrows refuses a flag that seems to narrow the selection and would not, such as one
// that is given an unset shell variable.
func (s *selection) narrows(args []string) error {
	for _, name := range []string{"subscription", "group", "location", "match"} {
		if flag := s.cmd.Flag(name); flag.Changed && flag.Value.String() == "[]" {
			return usagef("--%s is empty: give it a value, or leave it out", name)
		}
	}
	if s.pick != "" && len(args) == 0 {
		return usagef("--cluster picks from a file: to select by name in Azure, use --match")
	}
	return nil
}

// selected is a cluster of a selection.
type selected struct {
	*aks.Cluster
	// live is set if it was read from Azure.
	live bool
}

// How many subscriptions, and how many clusters in depth, are read at a time.
const (
	subscriptionsAtOnce = 8
	clustersAtOnce      = 8
)

// each calls visit with each selected cluster, from several goroutines, and returns what
// could not be read at all. Unless deep is set, a cluster that is found in Azure comes
// with its network and locks alone.
func (s *selection) each(ctx context.Context, args []string, deep bool, visit func(selected)) ([]fleet.Gap, error) {
	if err := s.narrows(args); err != nil {
		return nil, err
	}
	s.filter.Subscriptions = s.subscriptions
	for i, region := range s.filter.Locations {
		s.filter.Locations[i] = strings.ReplaceAll(region, " ", "")
	}
	if len(args) == 0 {
		return s.inAzure(ctx, deep, visit)
	}
	var named []selected
	seen := map[string]bool{}
	for _, ref := range args {
		found, err := s.named(ctx, ref)
		if err != nil {
			return nil, err
		}
		for _, c := range found {
			if key := c.ID().Key(); !seen[key] && s.filter.Wants(c.Resource) {
				named, seen[key] = append(named, selected{c, !isFile(ref)}), true
			}
		}
	}
	parallel.Each(named, clustersAtOnce, visit)
	return nil, ctx.Err()
}

func (s *selection) named(ctx context.Context, ref string) ([]*aks.Cluster, error) {
	if isFile(ref) && s.pick == "" {
		return s.file(ref)
	}
	c, err := s.cluster(ctx, ref)
	return []*aks.Cluster{c}, err
}

func (s *selection) inAzure(ctx context.Context, deep bool, visit func(selected)) (gaps []fleet.Gap, _ error) {
	client, err := s.azure(ctx)
	if err != nil {
		return nil, err
	}
	var subscriptions []string
	for _, id := range s.subscriptions {
		subscriptions = append(subscriptions, strings.ToLower(id))
	}
	slices.Sort(subscriptions)
	if subscriptions = slices.Compact(subscriptions); len(subscriptions) == 0 {
		var refusal error
		if subscriptions, refusal, err = client.Subscriptions(ctx); err != nil {
			return nil, err
		} else if refusal != nil {
			s.app.Err.Warn("Azure Resource Graph did not answer, so every subscription is listed: %v", refusal)
		}
	}
	s.app.Err.Acting("reading %s", ui.Count(len(subscriptions), "subscription"))
	var mu sync.Mutex
	var read, clusters int
	record := func(scope aks.ID, err error, counter *int) {
		mu.Lock()
		defer mu.Unlock()
		if *counter++; err != nil {
			gaps = append(gaps, fleet.Gap{Scope: scope, Reason: err.Error()})
		}
		s.app.Err.Status(fmt.Sprintf("%s subscriptions, %s", ui.Bar(read, len(subscriptions)), ui.Count(clusters, "cluster")))
	}
	defer s.app.Err.Status()

	estate := &azure.Estate{Client: client}
	parallel.Each(subscriptions, subscriptionsAtOnce, func(name string) {
		subscription := aks.SubscriptionID(name)
		found, err := estate.Clusters(ctx, subscription, s.filter.Wants)
		if !deep {
			found = estate.Surround(ctx, found)
		}
		parallel.Each(found, clustersAtOnce, func(c *aks.Cluster) {
			whole, err := c, error(nil)
			if deep {
				whole, err = client.Cluster(ctx, c.ID())
			}
			if err == nil {
				visit(selected{whole, true})
			}
			record(c.ID(), err, &clusters)
		})
		record(subscription, err, &read)
	})
	slices.SortFunc(gaps, func(a, b fleet.Gap) int { return cmp.Compare(a.Scope, b.Scope) })
	return gaps, ctx.Err()
}

// whole returns the selected clusters in order of ID, each read in depth.
func (s *selection) whole(ctx context.Context, args []string) (clusters []selected, gaps []fleet.Gap, err error) {
	var mu sync.Mutex
	gaps, err = s.each(ctx, args, true, func(c selected) {
		mu.Lock()
		defer mu.Unlock()
		clusters = append(clusters, c)
	})
	if err == nil && len(clusters) == 0 && len(gaps) == 0 {
		err = errors.New("no cluster is selected: see what there is with `akshift scan`")
	}
	slices.SortFunc(clusters, func(a, b selected) int { return cmp.Compare(a.ID().Key(), b.ID().Key()) })
	return clusters, append([]fleet.Gap{}, gaps...), err
}

// sourceOf returns a source for the work on one cluster of the selection.
func (s *selection) sourceOf(a *app, c selected) source {
	one := s.source
	if one.app = a; !c.live {
		one.client = nil
	}
	return one
}

// quiet returns a for work whose output would drown a fleet's.
func (a *app) quiet() *app {
	muted := *a
	muted.Terminal = &ui.Terminal{Out: ui.NewWriter(io.Discard), Err: ui.NewWriter(io.Discard)}
	return &muted
}

// writeGaps lists what could not be read.
func writeGaps(w *ui.Writer, gaps []fleet.Gap) {
	const most = 20
	if len(gaps) > 0 {
		w.Heading("Not read")
	}
	for _, gap := range gaps[:min(len(gaps), most)] {
		w.Prose("  ", "%s: %s.", gap.Scope, gap.Reason)
	}
	if len(gaps) > most {
		w.Prose("  ", "And %d more, which -o json lists.", len(gaps)-most)
	}
}
