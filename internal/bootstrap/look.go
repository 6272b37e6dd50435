package bootstrap

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/azure"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/xslices"
)

const (
	helmRelease = "meta.helm.sh/release-name"
	capiLabel   = "cluster.x-k8s.io/provider"
)

// Seen is what exists of an installation.
type Seen struct {
	// Azure and Kubernetes say which side could be read.
	Azure, Kubernetes bool
	// Created is set once a cluster that is to be made exists.
	Created bool

	Identity    aks.Resource
	Federations []aks.Resource
	// Assignments holds the identity's roles by the subscription that lists them, as its
	// own or as inherited.
	Assignments map[aks.ID][]aks.Resource

	// Providers are the registered resource providers, and nil if they could not be read.
	Providers []string

	CertManager, Namespace bool
	// Operator is its Deployment, and Settings its Secret.
	Operator, Settings kube.Object
}

// whole reports whether enough was read for [Install.Obstacles] to tell whose a Helm release is.
func (s *Seen) whole() bool { return s.Kubernetes && (s.Azure || !s.Operator.Exists()) }

// LookInAzure reads an identity, whom it trusts, and its roles in its own subscription
// and in those of some scopes.
func (s *Seen) LookInAzure(ctx context.Context, client *azure.Client, identity aks.ID, scopes []aks.ID) (err error) {
	if s.Identity, err = client.Get(ctx, identity); azure.Answered(err, http.StatusNotFound) {
		s.Azure = true
		return nil
	}
	if err == nil {
		s.Federations, err = client.List(ctx, identity, aks.KindFederation)
	}
	subscriptions := append(xslices.Map(scopes, aks.ID.SubscriptionID), identity.SubscriptionID())
	slices.Sort(subscriptions)
	s.Assignments = map[aks.ID][]aks.Resource{}
	for _, subscription := range slices.CompactFunc(subscriptions, aks.ID.Equal) {
		if err == nil {
			s.Assignments[subscription], err = client.Assignments(ctx, subscription, s.Identity.Property("principalId").Text())
		}
	}
	s.Azure = err == nil
	return err
}

// LookInside finds the operator, in whichever namespace, and cert-manager.
func (s *Seen) LookInside(ctx context.Context, client *kube.Client, namespace string) error {
	deployments, err := client.List(ctx, kube.Deployment, "")
	if err != nil {
		return err
	}
	if s.Operator = xslices.First(deployments, isOperator); s.Operator.Exists() {
		if s.Settings, err = client.Get(ctx, kube.Secret.In(s.Operator.Namespace(), aso.Settings)); err != nil {
			return err
		}
	}
	// Its definitions outlive it, so they prove nothing.
	s.CertManager = slices.ContainsFunc(deployments, func(d kube.Object) bool {
		return runs(d, "cert-manager-controller") || d.Label("app.kubernetes.io/name") == "cert-manager" || d.Name() == "cert-manager"
	})
	found, err := client.Get(ctx, kube.Namespace.In("", cmp.Or(namespace, s.Operator.Namespace(), aso.Namespace)))
	s.Namespace, s.Kubernetes = found.Exists(), err == nil
	return err
}

func isOperator(d kube.Object) bool {
	return strings.HasSuffix(d.Name(), "azureserviceoperator-controller-manager") || runs(d, "azureserviceoperator")
}

func runs(d kube.Object, image string) bool {
	return slices.ContainsFunc(d.Images(), func(full string) bool {
		name, _ := kube.SplitImage(full)
		return name == image
	})
}

// release returns that of the installed operator, or "".
func (s *Seen) release() string {
	for _, image := range s.Operator.Images() {
		if name, tag := kube.SplitImage(image); name == "azureserviceoperator" && numbered(tag) != nil {
			return tag
		}
	}
	return s.Operator.Label("app.kubernetes.io/version")
}

func sameRelease(a, b string) bool { return strings.TrimPrefix(a, "v") == strings.TrimPrefix(b, "v") }

// numbered returns the numbers of a release such as v2.19.0, or nil if it lacks any of the three.
func numbered(release string) *version.Version {
	if v, err := version.ParseGeneric(release); err == nil && len(v.Components()) >= 3 {
		return v
	}
	return nil
}

// builtInRoles holds the GUIDs of the roles that akshift grants by default, or is asked to.
var builtInRoles = map[string]string{
	"Contributor":               aks.RoleContributor,
	"Owner":                     aks.RoleOwner,
	reader:                      "acdd72a7-3385-48ef-bd42-f606fba81ae7",
	"Network Contributor":       aks.RoleNetworkContributor,
	"Managed Identity Operator": "f1a07417-d97a-45cb-824c-7a7467783830",
}

// assignment returns the ID of the one that is just this grant, or "".
func (s *Seen) assignment(g Grant) aks.ID {
	all := slices.Concat(slices.Collect(maps.Values(s.Assignments))...)
	return xslices.First(all, func(a aks.Resource) bool { return a.Ref("scope").Equal(g.Scope) && roleOf(a) == g.Role }).ID()
}

// trusts reports whether a federated credential takes the tokens of a cluster.
func trusts(federation aks.Resource, c *aks.Cluster) bool {
	return federation.Property("issuer").Text() == c.Issuer() && slices.Contains(federation.Property("audiences").Texts(), audience)
}

// Obstacles returns what an existing operator puts in the way.
func (in *Install) Obstacles(seen *Seen) (found finding.List) {
	operator := seen.Operator
	if !operator.Exists() {
		return nil
	}
	name := operator.Ref().String()
	if operator.Label(capiLabel) != "" || operator.Namespace() == capz.Namespace {
		return finding.List{finding.New(finding.OperatorOfCAPZ, name, "This ASO was installed as part of CAPZ.")}
	}
	have, want := seen.release(), in.ASO.Version
	to, _ := version.ParseGeneric(want) // It is nil unless there are two numbers.
	switch from := numbered(have); {
	case from == nil:
		found.Add(finding.New(finding.UpgradeSkips, name, "The version of the installed ASO could not be determined.").Fix("Upgrade ASO with the tool that installed it."))
	case aks.Older(want, have):
		found.Add(finding.New(finding.UpgradeSkips, name, "ASO %s is installed, so %s would be a downgrade.", have, want).Fix("Pass --aso-chart-version %s.", strings.TrimPrefix(have, "v")))
	case to == nil, to.Minor() > from.Minor()+1, to.Major() != from.Major():
		found.Add(finding.New(finding.UpgradeSkips, name, "ASO %s is installed, so upgrading to %s would skip a minor version.", have, want).Fix("Pass --aso-chart-version 2.%d.0, and then upgrade one minor version at a time.", from.Minor()+1))
	}
	switch ours := seen.Identity.Property("clientId"); {
	case operator.Namespace() != in.Namespace:
		found.Add(finding.New(finding.AlreadyClaimed, name, "ASO already runs in another namespace, and a cluster can run only one ASO.").Fix("Remove --namespace, or pass --namespace %s.", operator.Namespace()))
	case ours.Exists() && ours.Is(seen.Settings.Data("AZURE_CLIENT_ID")), !seen.Azure:
	case operator.Annotation(helmRelease) == "":
		found.Add(finding.New(finding.AlreadyClaimed, name, "This ASO was not installed with Helm, so akshift cannot take it over as a Helm release.").Fix("Test it with `akshift bootstrap --check`, and upgrade it with the tool that installed it."))
	default:
		found.Add(finding.New(finding.OperatorInstalled, name, "The installed ASO does not log in as the managed identity %s.", in.Identity.Name()))
	}
	return found
}
