package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/fleet"
	"github.com/akshift/akshift/internal/snapshot"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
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
	flags.BoolVar(&s.all, "all", false, "select every cluster in the files or, with no file, every cluster that you can read in Azure")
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
		return usagef("--cluster chooses a cluster from a file: to select by name in Azure, use --match")
	}
	return nil
}

// each calls visit with each selected cluster, from several goroutines, and returns what
// could not be read at all. For deep, see [fleet.Discover].
func (s *selection) each(ctx context.Context, args []string, deep bool, visit func(fleet.Selected)) ([]fleet.Gap, error) {
	if err := s.narrows(args); err != nil {
		return nil, err
	}
	s.filter.Subscriptions = s.subscriptions
	s.filter.Locations = xslices.Map(s.filter.Locations, strings.NewReplacer(" ", "").Replace)
	if len(args) == 0 {
		client, err := s.azure(ctx)
		if err != nil {
			return nil, err
		}
		return fleet.Discover(ctx, client, s.filter, deep, s.app.Err, visit)
	}
	set := snapshot.Set{Wants: s.filter.Wants, IgnoreShares: !deep, Picked: s.pick != ""}
	add := s.addAll
	if set.Picked {
		add = s.addPicked
	}
	if err := add(ctx, &set, args); err != nil {
		return nil, err
	}
	members, err := set.Members(s.app.Err)
	if err != nil {
		return nil, err
	}
	if !deep {
		collectLessOften(len(members))
	}
	fleet.Drain(members, func(m snapshot.Member) { visit(fleet.Selected{Cluster: m.Cluster, Live: m.Origin == inAzure}) })
	return nil, ctx.Err()
}

// inAzure is the origin of a cluster that came from no file.
const inAzure = "Azure (live)"

// addAll reads the clusters that the arguments name.
func (s *selection) addAll(ctx context.Context, set *snapshot.Set, args []string) error {
	for _, ref := range args {
		if isFile(ref) {
			if err := s.open(ref, set.Read); err != nil {
				return err
			}
			continue
		}
		c, err := s.cluster(ctx, ref)
		if err != nil {
			return err
		}
		set.Add(inAzure, c)
	}
	return nil
}

// addPicked reads the cluster that --cluster names from each file that has it.
func (s *selection) addPicked(_ context.Context, set *snapshot.Set, files []string) error {
	var all []*aks.Cluster
	for _, path := range files {
		if !isFile(path) {
			return errNothingToPick(path)
		}
		clusters, err := s.file(set, path)
		if err != nil {
			return err
		}
		if all = append(all, clusters...); !slices.ContainsFunc(clusters, s.picks) {
			continue
		}
		c, err := s.choose(clusters, path)
		if err != nil {
			return err
		}
		set.Add(path, c)
	}
	if len(all) == 0 || slices.ContainsFunc(all, s.picks) { // The set refuses pages that are all empty.
		return nil
	}
	_, err := s.choose(all, strings.Join(files, ", "))
	return err
}

// whole returns the selected clusters in order of ID, each read in depth.
func (s *selection) whole(ctx context.Context, args []string) (clusters []fleet.Selected, gaps []fleet.Gap, err error) {
	var mu sync.Mutex
	gaps, err = s.each(ctx, args, true, func(c fleet.Selected) {
		mu.Lock()
		defer mu.Unlock()
		clusters = append(clusters, c)
	})
	if err == nil && len(clusters) == 0 && len(gaps) == 0 {
		err = errors.New("no cluster is selected: list the clusters with `akshift scan`")
	}
	slices.SortFunc(clusters, func(a, b fleet.Selected) int { return cmp.Compare(a.ID().Key(), b.ID().Key()) })
	return clusters, append([]fleet.Gap{}, gaps...), err
}

// sourceOf returns a source for the work on one cluster of the selection.
func (s *selection) sourceOf(c fleet.Selected) source {
	one := s.source
	if !c.Live {
		one.client = nil
	}
	return one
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
		w.Prose("  ", "And %d more. Use -o json to list them all.", len(gaps)-most)
	}
}
