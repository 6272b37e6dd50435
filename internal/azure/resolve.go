package azure

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// maxSuggestions is how many clusters an error names.
const maxSuggestions = 5

// Resolve returns the ID of the cluster that ref names: a resource ID,
// group/name, or a name that is unique in the subscription. Only the last takes
// a request, so the cluster may turn out not to exist.
func (c *Client) Resolve(ctx context.Context, ref string) (aks.ID, error) {
	id := aks.ID("/" + strings.Trim(ref, "/ ")).Canonical()
	steps := strings.Split(ref, "/")
	switch {
	case id.Valid() && id.Kind() == aks.KindCluster:
		return id, nil
	case len(steps) > 2 || !aks.ClusterID("any", steps[0], steps[len(steps)-1]).Valid():
		return "", fmt.Errorf("%q does not identify a cluster: give its name, its resource group and name as group/name, or a resource ID that ends in managedClusters/NAME", ref)
	case c.subscription == "":
		return "", fmt.Errorf("no subscription is selected to look up %q in: pass --subscription, set AZURE_SUBSCRIPTION_ID, or give the cluster's resource ID", ref)
	case len(steps) == 2:
		return aks.ClusterID(c.subscription, steps[0], steps[1]), nil
	}
	return c.lookUp(ctx, ref)
}

func (c *Client) lookUp(ctx context.Context, name string) (aks.ID, error) {
	clusters, err := c.List(ctx, aks.SubscriptionID(c.subscription), aks.KindCluster)
	if err != nil {
		return "", err
	}
	var same, near []aks.ID
	for _, cluster := range clusters {
		switch id := cluster.ID(); {
		case strings.EqualFold(id.Name(), name):
			same = append(same, id)
		case distance(id, name) <= 2 || strings.Contains(strings.ToLower(id.Name()), strings.ToLower(name)):
			near = append(near, id)
		}
	}
	switch {
	case len(same) == 1:
		return same[0], nil
	case len(same) > 1:
		return "", fmt.Errorf("%d clusters in subscription %s are named %q: choose from %s", len(same), c.subscription, name, suggest(same, name))
	case len(near) > 0:
		return "", fmt.Errorf("no cluster in subscription %s is named %q: did you mean %s?", c.subscription, name, suggest(near, name))
	}
	return "", fmt.Errorf("subscription %s has no cluster named %q that this login can read: check the name, or pass --subscription", c.subscription, name)
}

func distance(id aks.ID, name string) int {
	return levenshtein.Distance(strings.ToLower(id.Name()), strings.ToLower(name), nil)
}

// suggest lists clusters as group/name, the nearest to name first.
func suggest(ids []aks.ID, name string) string {
	slices.SortFunc(ids, func(a, b aks.ID) int {
		return cmp.Or(distance(a, name)-distance(b, name), cmp.Compare(a.Key(), b.Key()))
	})
	return ui.Some(xslices.Map(ids, aks.ID.Short), maxSuggestions, ", or %d more")
}
