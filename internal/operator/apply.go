package operator

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/poll"
)

// Objects returns what [Adoption.Observe] applies, or annotates in place. Under GitOps it is what the files hold.
func (a *Adoption) Objects() []kube.Object {
	if a.opts.Route.inPlace && !a.opts.GitOps {
		return append(a.inPlace(), a.placed(a.objects.Around...)...)
	}
	return a.placed(manifest.Objects(a.observing().Files)...)
}

// observing returns the adoption with every object on skip, unless it is for others to apply.
func (a *Adoption) observing() *Manifests {
	if a.opts.GitOps {
		return a.Manifests
	}
	opts := a.opts
	opts.Manage = false
	return Generate(a.cluster, opts)
}

// Observe applies the objects on skip, and waits until the operator has read Azure.
// On the legacy route there is no skip, and it waits until CAPZ has written.
func (a *Adoption) Observe(ctx context.Context) (finding.List, error) {
	if namespace, err := a.Get(ctx, kube.Namespace.In("", a.namespace)); err == nil && !namespace.Exists() {
		if _, err := a.Apply(ctx, kube.New(kube.Namespace.In("", a.namespace))); err != nil {
			return nil, err
		}
	}
	return a.opts.Route.observe(a, ctx)
}

// takeOver first puts the objects that exist on skip, as CAPZ takes them over one at a time and
// with changes.
func (a *Adoption) takeOver(ctx context.Context) (finding.List, error) {
	if err := a.setPolicy(ctx, aso.Skip, a.present()...); err != nil {
		return nil, err
	}
	return a.applyOnSkip(ctx)
}

func (a *Adoption) applyOnSkip(ctx context.Context) (finding.List, error) {
	if err := a.applyAll(ctx, a.Objects()); err != nil {
		return nil, err
	}
	return a.awaitReady(ctx)
}

// present returns those of the ASO objects that existed before.
func (a *Adoption) present() []kube.Object {
	return slices.DeleteFunc(a.managed(), func(o kube.Object) bool {
		return !slices.ContainsFunc(a.live, func(m capz.Resource) bool { return !m.By.Exists() && sameObject(m.ASO(), o) })
	})
}

func (a *Adoption) applyAll(ctx context.Context, objects []kube.Object) error {
	for _, o := range objects {
		// Other clusters may share a resource group's object, whose policy is then not ours to set.
		if aso.KindOf(o) == aso.Group && sameObject(a.existing(a.cluster.ID().GroupID()), o) {
			a.Done("%s exists, and is left as it is", o.Ref())
			continue
		}
		if _, err := a.Apply(ctx, o); err != nil {
			return err
		}
		a.Done("applied %s", o.Ref())
	}
	return nil
}

// managed returns the ASO objects of the cluster and its children, under their live names.
func (a *Adoption) managed() []kube.Object {
	if a.opts.Route.inPlace {
		return a.inPlace()[1:]
	}
	objects := a.placed(a.objects.All()[1:]...)
	if a.opts.Route.legacy {
		objects[0] = objects[0].Set("metadata.name", jsondoc.String(a.cluster.Name()))
	}
	return objects
}

func (a *Adoption) awaitReady(ctx context.Context) (finding.List, error) {
	a.Waiting("waiting for the operator")
	left, err := a.await(ctx, a.managed(), func(o kube.Object) string {
		if a.opts.Route.legacy && o.Exists() && o.Annotation(aso.PolicyAnnotation) == string(aso.Skip) {
			return "CAPZ has not taken it over yet"
		}
		return aso.Unready(o)
	})
	if err == nil && len(left) == 0 {
		a.Done("every object is ready")
	}
	return left, err
}

// setPolicy puts live objects on a policy, or on none.
func (m *ManagementCluster) setPolicy(ctx context.Context, p aso.Policy, objects ...kube.Object) error {
	for _, o := range objects {
		if _, err := m.Patch(ctx, o.Ref(), kube.Annotating(aso.PolicyAnnotation, string(p))); err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}

// Manage lets the operator write, if its live objects would change nothing in the
// cluster as it now is. Any finding that the user has not accepted stops it.
func (a *Adoption) Manage(ctx context.Context, now *aks.Cluster, overrides finding.Overrides) (finding.List, error) {
	a.Acting("comparing what the operator would send with the cluster")
	live, err := a.tidy(ctx, now)
	if err != nil {
		return nil, err
	}
	fresh := Generate(now, a.opts)
	found := slices.DeleteFunc(fresh.Findings, func(f finding.Finding) bool { return f.Severity != finding.Blocker || slices.Contains(a.Findings, f) })
	found.Add(fresh.verified(live)...)
	if overrides.Apply(found).Verdict() != finding.Safe {
		return found, nil
	}

	want := aso.Detach
	if a.opts.Route.GuardsNamespace() {
		want = ""
		if _, err := a.Patch(ctx, kube.Namespace.In("", a.namespace), kube.Annotating(aso.PolicyAnnotation, string(aso.Detach))); err != nil {
			return nil, err
		}
		if unguarded, err := a.Guarded(ctx); err != nil || len(unguarded) > 0 {
			return append(found, unguarded...), err
		}
		a.Done("the namespace %s has the reconcile policy detach-on-delete", a.namespace)
	}
	if a.opts.Route.embeds {
		if err := a.applyAll(ctx, a.placed(manifest.Objects(a.Files)...)); err != nil {
			return nil, err
		}
	}
	// CAPZ cannot remove a policy that another manager also wrote.
	if err := a.setPolicy(ctx, want, a.managed()...); err != nil {
		return nil, err
	}
	// A change of policy leaves the old condition standing until the operator acts.
	if err := poll.Sleep(ctx, a.Interval); err != nil {
		return nil, err
	}
	a.Waiting("waiting for the operator to write")
	left, err := a.await(ctx, a.managed(), func(o kube.Object) string {
		if policy := o.Annotation(aso.PolicyAnnotation); policy != string(want) {
			return "its reconcile policy is still " + policy
		}
		return aso.Unready(o)
	})
	return append(found, left...), err
}

// tidy takes from the live objects what only served to adopt them, and would now be
// sent again and again. It returns them as they are to be verified.
func (a *Adoption) tidy(ctx context.Context, c *aks.Cluster) (live []kube.Object, _ error) {
	for _, planned := range a.managed() {
		o, err := a.Get(ctx, planned.Ref())
		for field, stale := range map[string]bool{"agentPoolProfiles": true, "count": o.Get("spec.enableAutoScaling").True()} {
			if err == nil && stale && o.Get("spec."+field).Exists() {
				o, err = a.Patch(ctx, o.Ref(), kube.Removing("spec", field))
			}
		}
		if err != nil {
			return nil, err
		}
		if aso.KindOf(o) == aso.Cluster && !o.Get("status.id").Exists() {
			o = o.Set("status.id", jsondoc.String(c.ID()))
		}
		live = append(live, aso.WithPolicy(o, aso.Detach).Annotate(capz.AdoptAnnotation, ""))
	}
	return live, nil
}
