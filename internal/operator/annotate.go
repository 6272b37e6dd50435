package operator

import (
	"context"
	"slices"

	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
)

// inPlace returns the ASO objects of the annotation route, owners first: the live one
// where there is one, and otherwise a new one on skip, under its live owner.
func (a *Adoption) inPlace() []kube.Object {
	planned := a.placed(a.observing().objects.All()...)
	objects, renamed := slices.Clone(planned), map[string]string{}
	idOf := aso.IDs(planned, a.cluster.ID())
	for i, o := range planned {
		owner := aso.Cluster
		if aso.KindOf(o) == aso.Cluster {
			owner = aso.Group
		}
		live := a.existing(idOf(o))
		switch name := renamed[owner.Name]; {
		case live.Exists():
			objects[i], renamed[o.Kind()] = live, live.Name()
		case name != "" && o.Get("spec.owner.name").Exists():
			objects[i] = o.Set("spec.owner.name", jsondoc.String(name))
		}
	}
	return objects
}

// checkInPlace sees that CAPZ can adopt the objects that exist.
func (a *Adoption) checkInPlace(context.Context) (found finding.List, _ error) {
	if !a.opts.Route.inPlace {
		return nil, nil
	}
	for _, o := range a.inPlace() {
		if kind := aso.KindOf(o); (kind == aso.Cluster || kind == aso.Pool) && !o.Get("spec.owner.name").Exists() {
			found.Add(finding.New(finding.ManifestRefused, o.Ref().String(), "This object's owner is given by ID. "+
				"CAPZ can adopt it only with an owner given by name, and the owner cannot be changed.").
				Fix("Release the objects with `akshift release --from aso`, and adopt again."))
		}
	}
	return found, nil
}

// annotate has CAPZ build its objects around those of ASO. No object is annotated
// before all are on skip and every pool has its count.
func (a *Adoption) annotate(ctx context.Context) (finding.List, error) {
	if err := a.applyAll(ctx, a.placed(a.objects.Around...)); err != nil {
		return nil, err
	}
	objects := a.inPlace()
	cluster, pools := objects[1], objects[2:2+len(a.objects.Pools)]
	for i, o := range objects {
		var err error
		if safe := a.secured(o, i-2); o.Get("metadata.uid").Exists() {
			_, err = a.Patch(ctx, o.Ref(), o.PatchTo(safe.Value))
		} else {
			_, err = a.Apply(ctx, safe.Annotate(capz.AdoptAnnotation, ""))
		}
		if err != nil {
			return nil, err
		}
		a.Done("%s has the reconcile policy skip", o.Ref())
	}
	if left, err := a.awaitReady(ctx); err != nil || len(left) > 0 {
		return left, err
	}

	// CAPZ finds a pool's Cluster through the owner that it gives the ManagedCluster.
	for _, stage := range [][]kube.Object{{cluster}, pools} {
		for _, o := range stage {
			if _, err := a.Patch(ctx, o.Ref(), kube.Annotating(capz.AdoptAnnotation, "true")); err != nil {
				return nil, err
			}
			a.Done("annotated %s", o.Ref())
		}
		left, err := a.await(ctx, stage, func(o kube.Object) string {
			if capzOwner(o) == "" {
				return "CAPZ has not adopted it yet"
			}
			return ""
		})
		if err != nil || len(left) > 0 {
			return left, err
		}
	}
	return a.awaitReady(ctx)
}

// secured returns an object as it is safe for CAPZ to adopt. For a pool, index is its place among the cluster's.
func (a *Adoption) secured(o kube.Object, index int) kube.Object {
	safe := aso.WithPolicy(o, aso.Skip)
	switch {
	case capzOwner(o) != "":
	case aso.KindOf(o) == aso.Cluster:
		safe = capz.WithCredentials(a.cluster, safe)
	case aso.KindOf(o) == aso.Pool:
		safe = safe.Set("spec.count", jsondoc.Int(a.cluster.Pools()[index].Count()))
	}
	return safe
}
