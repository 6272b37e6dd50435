package operator

import (
	"context"
	"path"
	"slices"

	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/verify"
	"github.com/akshift/akshift/internal/xslices"
)

// pair is an object in the manifests, with the live ones that are made from it.
type pair struct {
	verify.Compared
	live []liveObject
}

// pairUp finds the live objects of some in the manifests. If it cannot, a finding says why.
func (m *Migration) pairUp(ctx context.Context, objects []verify.Compared) (pairs []pair, found finding.List) {
	c := m.files.cluster
	live, err := m.readLive(ctx)
	if err != nil {
		live = nil
		found.Add(finding.New(finding.ManagerUnread, c.Name(), "The cluster's objects in the management cluster could not be read: %s.", kube.Reason(err)).Fix(giveManagementContext))
	}
	for _, o := range objects {
		p := pair{o, xslices.Filter(live, func(l liveObject) bool { return l.Kind() == o.Kind() && declares(o, l.Key()) })}
		for _, l := range p.live {
			if isCluster(o) && l.owner.Exists() && !o.By.Exists() {
				found.Add(copyInNoFile(o, "the "+l.owner.Ref().String()))
			}
		}
		if err == nil && isCluster(o) && len(p.live) == 0 {
			found.Add(finding.New(finding.ManagerUnread, c.Name(), "The management cluster has no %s for this cluster.", nameOf(o.ASO())).Fix(giveManagementContext))
		}
		pairs = append(pairs, p)
	}
	if !slices.ContainsFunc(objects, isCluster) {
		found.Add(finding.New(finding.ManifestsUnsupported, m.files.Dir, "The ManagedCluster of %s is no longer in this folder.", c.Name()).Fix("Restore the object."))
	}
	return pairs, found
}

const giveManagementContext = "Pass the --management-context in which the operator runs, as a user who can read its objects. " +
	"akshift treats a commit as applied only once it sees the result there."

// readLive reads the objects of the cluster, and the pools that are beside them.
func (m *Migration) readLive(ctx context.Context) ([]liveObject, error) {
	client, err := m.options.Connect(ctx, m.files.cluster)
	if err != nil {
		return nil, err
	}
	clusters, err := readClusters(ctx, client, m.files.cluster.ID())
	if err != nil {
		return nil, err
	}
	var pools []kube.Object
	for _, cluster := range clusters {
		all, err := client.ListAny(ctx, aso.Pool.Group, aso.Pool.Name, cluster.Namespace(), aso.Pool.Preferred()...)
		if err != nil {
			return nil, err
		}
		idOf := aso.IDs(append(all, cluster.Object), m.files.cluster.ID())
		pools = append(pools, xslices.Filter(all, func(o kube.Object) bool { return idOf(o).Within(m.files.cluster.ID()) })...)
	}
	live, err := withSurroundings(ctx, client, xslices.UniqueBy(pools, kube.Object.Key))
	return append(clusters, live...), err
}

// declares reports whether an object in the manifests is the one with a key. If it has no namespace, what applies it gives it one.
func declares(o verify.Compared, key string) bool {
	return key == o.Key() || o.Namespace() == "" && path.Base(key) == o.Name()
}
