package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/gitops"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// Manifests is [Cluster] for objects that are in no repository.
func Manifests(c *aks.Cluster, objects []manifest.Object) (*Report, error) {
	return Cluster(c, gitops.Change{Head: &gitops.Repository{Deployments: []gitops.Deployment{{Objects: objects}}}})
}

// Cluster says what the manifests of a repository would do to one cluster. It fails if all of
// them were read, and none is about that cluster.
func Cluster(c *aks.Cluster, change gitops.Change) (*Report, error) {
	return newVerification(change).cluster(c)
}

func (v *verification) cluster(c *aks.Cluster) (*Report, error) {
	now, before := v.head.about(c), v.base.about(c)
	described := v.compare(c, now, before, "")
	r := v.finish(target{c, now}, target{c, before})
	if !described && !r.settlesNothing(c.Name()) {
		return nil, nothingAbout(c, v.head.clusters())
	}
	return r, nil
}

// settlesNothing is for a report in which no cluster was compared. It reports whether a finding says
// why, and then adds another, so that to accept the first does not make it safe.
func (r *Report) settlesNothing(subject string) bool {
	if r.Findings.Verdict() == finding.Undecided {
		r.add(finding.New(finding.ValueUnknown, subject, "None of the input that could be read describes a cluster to compare with.").Fix("Resolve the other findings first."))
	}
	return r.Findings.Verdict() != finding.Safe
}

func nothingAbout(c *aks.Cluster, others []string) error {
	name := c.ID().Short()
	if len(others) == 0 {
		return fmt.Errorf("the manifests contain no ASO or CAPZ object for %s: check the paths", name)
	}
	return fmt.Errorf("the manifests do not describe %s, only %s: check the paths, and each object's azureName and owner", name, ui.Some(others, 10, ""))
}

// Reader returns the cluster with an ID, a group/name or a name.
type Reader func(ctx context.Context, ref string) (*aks.Cluster, error)

// readers is how many clusters are read at a time.
const readers = 8

// Repository says what manifests would do to each cluster that they describe, or did in the base.
// One that cannot be read is undecided. It fails if all of them were read, and describe none.
func Repository(ctx context.Context, change gitops.Change, read Reader) (*Report, error) {
	v := newVerification(change)
	refs := xslices.Unique(slices.Concat(v.head.clusters(), v.base.clusters()))
	clusters, errs := make([]*aks.Cluster, len(refs)), make([]error, len(refs))
	var workers errgroup.Group
	workers.SetLimit(readers)
	for i, ref := range refs {
		workers.Go(func() error {
			clusters[i], errs[i] = read(ctx, ref)
			return ctx.Err()
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	compared := map[string]bool{}
	for i, c := range clusters {
		if errs[i] != nil {
			v.unread(refs[i], errs[i])
		} else if !compared[c.ID().Key()] {
			compared[c.ID().Key()], v.Clusters = true, append(v.Clusters, c.ID())
			v.compare(c, v.head.about(c), v.base.about(c), c.ID())
		}
	}
	r := v.finish(target{}, target{})
	if len(refs) == 0 && !r.settlesNothing("the manifests") {
		return nil, errors.New("the manifests contain no ASO or CAPZ cluster: check the paths")
	}
	return r, nil
}
