package operator

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/poll"
)

const (
	// releasing marks a paused Cluster, which may outlive the objects that tell whose it is.
	releasing = "akshift/releasing"
	// blockMove is on an object of the legacy API until CAPZ has paused its ASO objects.
	blockMove = "clusterctl.cluster.x-k8s.io/block-move"
	// deleteForMove lets the last system pool of a Cluster past CAPZ's webhook.
	deleteForMove = "clusterctl.cluster.x-k8s.io/delete-for-move"
)

// releaseAction returns findings for what it gave up waiting for.
type releaseAction func(*Release, context.Context) (finding.List, error)

// Run lets go. It deletes nothing until every ASO object reads back as on skip, and
// returns findings for what it gave up waiting for.
func (r *Release) Run(ctx context.Context) (left finding.List, err error) {
	for _, action := range r.from.release {
		left, err = action(r, ctx)
		if err != nil || len(left) > 0 {
			break
		}
	}
	return left, err
}

// skipEmbedded puts skip on CAPZ's copies, whose policy would overwrite the live one.
func (r *Release) skipEmbedded(ctx context.Context) (finding.List, error) {
	for _, planned := range r.CAPI {
		err := r.retry(ctx, planned.Ref(), func(o kube.Object) error {
			items := o.Get(capz.Resources).Map(func(v jsondoc.Value) jsondoc.Value { return aso.WithPolicy(kube.Object{Value: v}, aso.Skip).Value })
			if items.Len() == 0 {
				return nil
			}
			const version = "metadata.resourceVersion"
			_, err := r.Patch(ctx, o.Ref(), jsondoc.Value{}.With(capz.Resources, items).With(version, o.Get(version)))
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// pause stops CAPZ, which under the legacy API would put manage back.
func (r *Release) pause(ctx context.Context) (finding.List, error) {
	for _, o := range r.CAPI {
		if o.IsA(capz.Cluster) {
			if _, err := r.Patch(ctx, o.Ref(), kube.Annotating(releasing, string(r.cluster)).With("spec.paused", jsondoc.Bool(true))); err != nil {
				return nil, err
			}
			r.Done("paused %s; never resume it", o.Ref())
		}
	}
	return r.await(ctx, r.CAPI, func(o kube.Object) string {
		if o.Get("metadata.annotations").Has(blockMove) {
			return "CAPZ has not paused it yet"
		}
		return ""
	})
}

func notOnSkip(o kube.Object) string {
	if policy := o.Annotation(aso.PolicyAnnotation); o.Exists() && policy != string(aso.Skip) {
		return fmt.Sprintf("something has set its reconcile policy back to %q", policy)
	}
	return ""
}

func (r *Release) skip(ctx context.Context) (finding.List, error) {
	if err := r.setPolicy(ctx, aso.Skip, r.ASO...); err != nil {
		return nil, err
	}
	// A controller that was at work just then may still write the old policy.
	if err := poll.Sleep(ctx, r.Interval); err != nil {
		return nil, err
	}
	left, err := r.await(ctx, r.ASO, notOnSkip)
	if err == nil && len(left) == 0 {
		r.Done("confirmed that every ASO object has the reconcile policy skip")
	}
	return left, err
}

// retry calls write with the live object, if there is one, until it has not changed meanwhile.
func (m *ManagementCluster) retry(ctx context.Context, ref kube.Ref, write func(kube.Object) error) error {
	for tries := 1; ; tries++ { // RetryOnConflict would report an interruption as the last conflict.
		o, err := m.Get(ctx, ref)
		if err == nil && o.Exists() {
			err = write(o)
		}
		if !apierrors.IsConflict(err) || tries == 10 {
			return err
		}
	}
}

func (r *Release) awaitGone(ctx context.Context, objects ...kube.Object) (finding.List, error) {
	left, err := r.await(ctx, objects, func(o kube.Object) string {
		if o.Exists() {
			return "its controller has not removed its finalizer yet"
		}
		return ""
	})
	for _, o := range objects {
		if err == nil && len(left) == 0 {
			r.Done("deleted %s", o.Ref())
		}
	}
	return left, err
}

func (r *Release) deleteASO(ctx context.Context) (finding.List, error) {
	for _, planned := range r.ASO {
		err := r.retry(ctx, planned.Ref(), func(o kube.Object) error {
			if problem := notOnSkip(o); problem != "" {
				return fmt.Errorf("%s was not deleted, because %s: stop whatever does that, and run the same command again", o.Ref(), problem)
			}
			return r.Delete(ctx, o)
		})
		if err != nil {
			return nil, err
		}
	}
	return r.awaitGone(ctx, r.ASO...)
}

// deleteCAPI deletes the Cluster, and then whatever its controllers have left.
func (r *Release) deleteCAPI(ctx context.Context) (finding.List, error) {
	for _, o := range r.CAPI {
		if err := r.Delete(ctx, kube.New(o.Ref())); err != nil {
			return nil, err
		}
		if left, err := r.awaitGone(ctx, o); err != nil || len(left) > 0 {
			return left, err
		}
	}
	return nil, nil
}

// deletePaused deletes objects that no controller will finalize.
func (r *Release) deletePaused(ctx context.Context) (finding.List, error) {
	for _, o := range r.CAPI {
		_, err := r.Patch(ctx, o.Ref(), kube.Annotating(deleteForMove, "true"))
		if err == nil {
			err = r.Delete(ctx, kube.New(o.Ref()))
		}
		if err == nil {
			_, err = r.Patch(ctx, o.Ref(), kube.Removing("metadata", "finalizers"))
		}
		if err != nil && !apierrors.IsNotFound(err) {
			return nil, err
		}
	}
	return r.awaitGone(ctx, r.CAPI...)
}
