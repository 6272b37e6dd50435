package operator

import (
	"cmp"
	"context"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

// Fit returns options that suit what the management cluster serves: the best version,
// unless one was asked for, and no kind of child that it lacks.
func (m *ManagementCluster) Fit(ctx context.Context, opts Options) (Options, error) {
	served, err := m.Served(ctx, aso.Cluster.Group, aso.Cluster.Name, opts.Route.Versions...)
	chosen := opts.Version == ""
	if chosen && slices.Contains(opts.Route.Versions, served.Version()) {
		opts.Version = served.Version()
	}
	if old, failure := m.Serves(ctx, capz.OldSign); old && chosen && opts.Route.embeds {
		opts.Version = aso.OldestVersion
	} else {
		err = cmp.Or(err, failure)
	}
	opts.Without = map[*aso.Kind]string{}
	kinds := aso.Children
	if len(opts.Include) > 0 {
		kinds = slices.Concat(kinds, aso.Surroundings)
	}
	for _, kind := range kinds {
		ok, failure := m.Serves(ctx, kind.Beside(cmp.Or(opts.Version, aso.DefaultVersion)))
		if err = cmp.Or(err, failure); !ok {
			opts.Without[kind] = "the management cluster does not serve its kind in this API version"
		}
	}
	return opts, err
}

// Adoption is manifests on their way into one namespace of a management cluster.
type Adoption struct {
	*ManagementCluster
	*Manifests
	namespace string
	// live is what the management cluster had about the cluster when it was checked, and held is [liveIndex.held].
	live, held []capz.Resource
	// LiveVerified is set if the cluster and its pools have live objects, and those were verified as the files are.
	LiveVerified bool
}

// Check says what stands in the way of an adoption. It writes nothing.
func (m *ManagementCluster) Check(ctx context.Context, manifests *Manifests) (*Adoption, finding.List, error) {
	a := &Adoption{ManagementCluster: m, Manifests: manifests, namespace: cmp.Or(manifests.opts.Namespace, m.Namespace)}
	var found finding.List
	for _, check := range []func(context.Context) (finding.List, error){
		a.checkTypes, a.checkRelease, a.checkClaims, a.checkInPlace, a.checkCredential, a.checkSecrets,
		a.checkGroup, a.checkNamespace, a.spareGroup, a.spareNamespace, a.checkFirstStage, a.checkLive, a.checkObjects,
	} {
		more, err := check(ctx)
		switch {
		case apierrors.IsForbidden(err):
			found.Add(finding.New(finding.ManagerUnread, a.Context, "%v.", err))
		case err != nil:
			return nil, nil, err
		}
		found.Add(more...)
	}
	return a, a.adviseRewriting(found), nil
}

// placed returns objects in the namespace.
func (a *Adoption) placed(objects ...kube.Object) []kube.Object {
	objects = xslices.Filter(objects, func(o kube.Object) bool { return o.Exists() && !o.IsA(kube.Namespace) })
	return xslices.Map(objects, func(o kube.Object) kube.Object { return o.In(a.namespace) })
}

func (a *Adoption) checkTypes(ctx context.Context) (found finding.List, _ error) {
	objects := a.placed(slices.Concat(manifest.Objects(a.Files), a.objects.All())...)
	types := xslices.Map(objects, func(o kube.Object) kube.Type { return o.Ref().Type })
	if a.opts.Route.inPlace {
		types = append(types, capz.Cluster, capz.ControlPlane)
	}
	for _, typ := range xslices.Unique(types) {
		served, err := a.Served(ctx, typ.Group(), typ.Kind, typ.Version())
		switch {
		case err != nil:
			return nil, err
		case served == (kube.Type{}):
			found.Add(finding.New(finding.TypeNotServed, a.Context, "The management cluster has no CRD for %s in %s.", typ.Kind, typ.Group()))
		case served != typ:
			found.Add(finding.New(finding.TypeNotServed, a.Context, "The management cluster serves %s as %s, but not as %s.", typ.Kind, served.Version(), typ.Version()).
				Fix("Upgrade the operator, or remove --aso-version so that akshift chooses a served version."))
		}
	}
	return found, nil
}

// checkRelease sees that CAPZ knows the version that its ASO serves. An older CAPZ cannot
// embed it, and writes its own objects in a version that lacks settings.
func (a *Adoption) checkRelease(ctx context.Context) (finding.List, error) {
	if !a.opts.Route.capi || a.opts.Version == aso.OldestVersion {
		return nil, nil
	}
	if old, err := a.Serves(ctx, capz.OldSign); err != nil || !old {
		return nil, err
	}
	f := finding.New(finding.CAPZTooOld, a.Context, "The management cluster serves ManagedCluster as %s, so its CAPZ is older than 1.26 and cannot use %s.", capz.OldSign.Version(), aso.DefaultVersion).
		Fix("Upgrade CAPZ, or pass --to capz --aso-version %s.", aso.OldestVersion)
	if a.opts.Route.inPlace && !a.opts.Manage { // Nothing is sent yet.
		f = f.Soften()
	}
	return finding.List{f}, nil
}

func (a *Adoption) checkClaims(ctx context.Context) (found finding.List, _ error) {
	index, hidden := a.indexed(ctx, "", a.cluster)
	if apierrors.IsForbidden(hidden) { // Its own namespace still tells the most.
		var err error
		if index, err = a.indexed(ctx, a.namespace, a.cluster); err != nil {
			return nil, err
		}
	}
	ours := capz.Graph(manifest.Of(a.placed(manifest.Objects(a.Files)...)...))
	expanded := ours.Expand(a.cluster)
	names := append(xslices.Map(expanded, capz.Resource.Name), xslices.Map(a.objects.All(), kube.Object.Name)...)
	a.live, a.held = index.about(a.cluster, names), index.held
	for _, other := range a.live {
		if f, claimed := a.claim(other, expanded); claimed && !slices.Contains(found, f) {
			found.Add(f)
		}
	}
	for _, o := range ours.All(capz.Cluster) {
		plane := func(cluster manifest.Object) string {
			return cluster.Get("spec.controlPlaneRef.kind").Text() + cluster.Get("spec.controlPlaneRef.name").Text()
		}
		if other := index.Find(capz.Cluster, o.Name(), o); other.Exists() && plane(other) != plane(o) {
			found.Add(finding.New(finding.AlreadyClaimed, o.Ref().String(), "A Cluster object with this name already exists, "+
				"and has a different control plane."))
		}
	}
	return found, hidden
}

// claim says whether a live object is in the way of ours.
func (a *Adoption) claim(other capz.Resource, ours []capz.Resource) (finding.Finding, bool) {
	claimed := func(format string, args ...any) (finding.Finding, bool) {
		return finding.New(finding.AlreadyClaimed, other.Source().Ref().String(), format, args...), true
	}
	route, concerns := a.opts.Route, aso.Concerns(other.ASO(), other.ID, a.cluster.ID())
	here := other.Namespace() == a.namespace
	i := slices.IndexFunc(ours, func(m capz.Resource) bool { return sameObject(m.ASO(), other.ASO()) })
	ownerKind := capzOwner(other.ASO())
	switch {
	case route.legacy && here && strings.HasPrefix(ownerKind, "AzureManaged"):
		return finding.Finding{}, false // Its control plane is judged, under its own name.
	case i >= 0 && !ours[i].ID.Equal(other.ID) && !other.Legacy():
		return claimed("This object has the name that akshift would use, but describes %s.", other.ID)
	case i >= 0 && route.inPlace && other.By.Exists() && other.ID.Kind() == aks.KindGroup && !a.adopts(other.By.Name()),
		i >= 0 && route.embeds && other.By.Exists() && !sameObject(other.By.Object, ours[i].By.Object):
		return claimed("This object already embeds the %s %s.", other.Kind(), other.Name())
	case !concerns:
		return finding.Finding{}, false
	case route.inPlace && here && !other.Legacy() && (i >= 0 || !a.opts.GitOps):
		return finding.Finding{}, false // It is annotated in place.
	case i >= 0 && (other.Source().IsA(ours[i].Source().Ref().Type) || route.embeds && !other.Legacy()):
		return finding.Finding{}, false // It is from an earlier run, or from --to aso.
	}
	f, _ := claimed("This object also describes %s, with the reconcile policy %s.", other.ID.Name(), other.Policy)
	if other.Policy == aso.Skip && i < 0 {
		f = f.Soften()
	}
	return f, true
}

// adopts reports whether CAPZ gives this name to what it builds around the cluster.
func (a *Adoption) adopts(name string) bool { return a.existing(a.cluster.ID()).Name() == name }

// existing returns the ASO object in the namespace that stands for a resource, or an absent one.
// Files reach only an object of the same name.
func (a *Adoption) existing(id aks.ID) kube.Object {
	stands := func(m capz.Resource) bool {
		return !m.By.Exists() && m.Namespace() == a.namespace && m.ID.Equal(id) && (!a.opts.GitOps || a.describes(m.ASO()))
	}
	return xslices.First(a.live, stands).ASO()
}

// describes reports whether a live ASO object has the name of one in the manifests.
func (a *Adoption) describes(live kube.Object) bool {
	ours := a.placed(slices.Concat(a.objects.All(), manifest.Objects(a.Files))...)
	return slices.ContainsFunc(ours, func(o kube.Object) bool { return sameObject(o, live) })
}

func (a *Adoption) checkCredential(ctx context.Context) (finding.List, error) {
	if a.opts.Route.legacy {
		return nil, nil // CAPZ makes it from the AzureClusterIdentity.
	}
	candidates := []kube.Ref{kube.Secret.In(a.namespace, cmp.Or(a.opts.Credential, a.existing(a.cluster.ID()).Annotation(aso.CredentialAnnotation)))}
	if candidates[0].Name == "" {
		candidates = []kube.Ref{
			kube.Secret.In(a.namespace, aso.NamespaceCredential),
			kube.Secret.In(aso.Namespace, aso.Settings), kube.Secret.In(capz.Namespace, aso.Settings),
		}
	}
	for _, ref := range candidates {
		secret, err := a.Get(ctx, ref)
		switch {
		case err != nil:
			return nil, err
		case !secret.Exists() || ref.Name == aso.Settings && secret.Data(aso.SubscriptionKey) == "":
		default:
			if fault := aso.CredentialFault(secret, a.cluster.ID().Subscription()); fault != "" {
				return finding.List{finding.New(finding.CredentialMissing, ref.String(), "%s", fault)}, nil
			}
			return nil, nil
		}
	}
	return finding.List{finding.New(finding.CredentialMissing, candidates[0].String(), "This Secret does not exist, "+
		"and the operator has no other credential to fall back on.")}, nil
}

// checkSecrets looks for what the operator needs once it writes.
func (a *Adoption) checkSecrets(ctx context.Context) (found finding.List, _ error) {
	if !a.opts.Writes() {
		return nil, nil
	}
	for _, ref := range a.objects.Secrets {
		ref.Namespace = a.namespace
		if secret, err := a.Get(ctx, ref); err != nil {
			return nil, err
		} else if !secret.Exists() {
			found.Add(finding.New(finding.SecretMissing, ref.String(), "This Secret does not exist."))
		}
	}
	return found, nil
}

// checkFirstStage stands for the wait of [Adoption.Observe], where others lift skip.
func (a *Adoption) checkFirstStage(ctx context.Context) (found finding.List, _ error) {
	if !a.opts.GitOps || !a.opts.Manage {
		return nil, nil
	}
	for _, o := range a.placed(append([]kube.Object{a.objects.Cluster}, a.objects.Pools...)...) {
		live, err := a.Get(ctx, o.Ref())
		switch subject, problem := o.Ref().String(), strings.TrimSuffix(aso.Unready(live), "."); {
		case err != nil:
			return found, err
		case aso.Failed(live):
			f := finding.New(finding.NotReady, subject, "This object is not ready: %s.", problem)
			f.Severity = finding.Blocker
			found.Add(f)
		case a.opts.Route.inPlace && capzOwner(live) == "":
			found.Add(finding.New(finding.FirstStagePending, subject, "CAPZ has not adopted this object yet."))
		case a.opts.Route.capi && o.Get("spec.enableAutoScaling").True() && problem != "":
			found.Add(finding.New(finding.FirstStagePending, subject, "The node pool is autoscaled, and its object is not ready: %s.", problem))
		}
	}
	return found, nil
}
