package cli

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/azure"
	"github.com/akshift/akshift/internal/snapshot"
	"github.com/akshift/akshift/internal/verify"
	"github.com/akshift/akshift/internal/xslices"
)

// reader returns the function that reads a cluster by name: from the files, or from Azure if there are none.
func (s *source) reader(ctx context.Context, files []string) (verify.Reader, error) {
	if len(files) == 0 {
		client, err := s.azure(ctx)
		if err != nil {
			return nil, fmt.Errorf("%w\nWith --live, the clusters are read from files and no login is needed", err)
		}
		return func(ctx context.Context, ref string) (*aks.Cluster, error) { return s.search(ctx, client, ref) }, nil
	}
	var set snapshot.Set
	for _, path := range xslices.Unique(files) {
		if err := s.open(path, set.Read); err != nil {
			return nil, err
		}
	}
	members, err := set.Members(s.app.Err)
	if err != nil {
		return nil, err
	}
	byRef := map[string][]*aks.Cluster{}
	for _, m := range members {
		for _, ref := range []string{m.Name(), m.ID().Short(), string(m.ID())} {
			byRef[strings.ToLower(ref)] = append(byRef[strings.ToLower(ref)], m.Cluster)
		}
	}
	return func(_ context.Context, ref string) (*aks.Cluster, error) {
		return onlyOne(byRef[strings.ToLower(ref)], "the --live files")
	}, nil
}

// search reads a cluster from whichever of the user's subscriptions has it.
func (s *source) search(ctx context.Context, client *azure.Client, ref string) (*aks.Cluster, error) {
	id, err := client.Resolve(ctx, ref)
	if err != nil {
		return nil, err
	}
	ids := []aks.ID{id}
	if !aks.ID(ref).Valid() && len(s.subscriptions) > 1 {
		ids = xslices.Map(xslices.Unique(s.subscriptions), func(subscription string) aks.ID { return aks.ClusterID(subscription, id.Group(), id.Name()) })
	}
	s.app.Err.Acting("reading %s from Azure", id.Name())
	var found []*aks.Cluster
	for _, id := range ids {
		switch c, err := client.Cluster(ctx, id); {
		case err == nil:
			found = append(found, c)
		case !azure.Answered(err, http.StatusNotFound):
			return nil, err
		}
	}
	return onlyOne(found, xslices.Join(xslices.Map(ids, aks.ID.SubscriptionID), ", "))
}

func onlyOne(clusters []*aks.Cluster, where string) (*aks.Cluster, error) {
	switch len(clusters) {
	case 0:
		return nil, fmt.Errorf("there is no such cluster in %s", where)
	case 1:
		return clusters[0], nil
	}
	return nil, fmt.Errorf("%d clusters have that name in %s", len(clusters), where)
}
