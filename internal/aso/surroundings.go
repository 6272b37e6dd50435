package aso

import (
	"cmp"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/surroundings"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

const (
	identityGroup = "managedidentity.azure.com"
	insightsGroup = "insights.azure.com"
)

// The kinds of a cluster's surroundings. akshift writes these, and judges none.
var (
	Flux = &Kind{Group: Extension.Group, Name: "FluxConfiguration", ARM: aks.KindFlux, own: "v1api20241101"}

	Surroundings = []*Kind{
		{Group: identityGroup, Name: "UserAssignedIdentity", ARM: aks.KindIdentity, own: "v1api20230131"},
		{Group: identityGroup, Name: "FederatedIdentityCredential", ARM: aks.KindFederation, own: "v1api20230131"},
		{Group: "authorization.azure.com", Name: "RoleAssignment", ARM: aks.KindRoleAssignment, own: "v1api20220401"},
		{Group: insightsGroup, Name: "DiagnosticSetting", ARM: aks.KindDiagnostics, own: "v1api20210501preview"},
		{Group: insightsGroup, Name: "DataCollectionRule", ARM: aks.KindDCR, own: "v1api20230311"},
		{Group: insightsGroup, Name: "DataCollectionRuleAssociation", ARM: aks.KindDCRAssociation, own: "v1api20230311"},
		Flux,
		{Group: networkGroup, Name: "PrivateDnsZone", ARM: aks.KindPrivateZone, own: "v1api20240601"},
		{Group: networkGroup, Name: "PublicIPAddress", ARM: aks.KindPublicIP, own: "v1api20240301"},
		{Group: networkGroup, Name: "PublicIPPrefix", ARM: aks.KindPublicIPPrefix, own: "v1api20240301"},
	}
)

// surround adds an object for each of the included surroundings.
func (g *generator) surround() {
	g.Surroundings = surroundings.Of(g.cluster, g.Include...)
	for i, item := range g.Surroundings {
		if item.Pending() {
			g.addSurrounding(&g.Surroundings[i])
		}
	}
	if len(g.Around) > 0 {
		groups := xslices.Unique(xslices.Map(g.Around, func(o kube.Object) string { return o.Ref().Group() }))
		g.Findings.Add(finding.New(finding.SurroundingsObserved, g.cluster.Name(), "The operator only reads the %s for the cluster's related "+
			"resources. It needs the CRDs of %s.", ui.Count(len(g.Around), "object"), strings.Join(groups, ", ")))
	}
}

func (g *generator) addSurrounding(item *surroundings.Item) {
	kind := xslices.First(Surroundings, func(k *Kind) bool { return k.ARM == item.ID.Kind() })
	if obstacle := g.obstacle(kind, item.ID); obstacle != "" {
		item.Leave("It is left out: %s.", obstacle)
		g.Findings.Add(finding.New(finding.ResourceNotAdopted, item.ID.Name(), "The %s is left out: %s.", item.Description, obstacle))
		return
	}
	r := item.Resource
	if kind.ARM == aks.KindRoleAssignment {
		r.Doc = r.Doc.Without("properties.scope") // That is its owner.
	}
	// An owner that is named by its ID is no owner in Kubernetes, so no deletion reaches these objects.
	o, losses := g.describe(kind, g.childName(kind, item.Name, item.ID.Key()), r, reference(item.ID.Parent()))
	lost := xslices.Map(xslices.Filter(losses, func(l Loss) bool { return !l.Default }), func(l Loss) string { return l.Property })
	if kind == Flux && hasOwnCredential(r) {
		lost = append(lost, "the credential for its source, which Azure never returns")
	}
	if len(lost) > 0 {
		g.Findings.Add(finding.New(finding.SurroundingIncomplete, o.Ref().String(), "The object's spec leaves out %s.", strings.Join(lost, ", ")))
	}
	g.Around = append(g.Around, o)
	item.Adopt(o.Ref().String())
}

// hasOwnCredential reports whether Azure may hold a key for a Flux configuration's source, and not a Secret in the cluster.
func hasOwnCredential(r aks.Resource) bool {
	has := func(path string) bool { return !r.Property(path).IsZero() }
	blobKey := has("azureBlob") && !has("azureBlob.localAuthRef") && !has("azureBlob.managedIdentity")
	return blobKey || slices.ContainsFunc([]string{"configurationProtectedSettings", "repositoryPublicKey", "gitRepository.httpsUser", "bucket.accessKey"}, has)
}

// obstacle says why there can be no object for a resource around the cluster, or returns "".
func (g *generator) obstacle(kind *Kind, id aks.ID) string {
	if !id.Within(g.cluster.ID().SubscriptionID()) {
		return "it is in another subscription, and the operator's credential is valid for one subscription only"
	}
	return g.Without[kind]
}

// StandsFor reports whether an object describes one of a cluster's surroundings, under any name of its own.
func StandsFor(o kube.Object, item surroundings.Item) bool {
	kind, owner := kindAmong(Surroundings, o), o.Get("spec.owner.armId")
	return kind != nil && kind.ARM == item.ID.Kind() && (!owner.Exists() || owner.Is(string(item.ID.Parent()))) &&
		strings.EqualFold(cmp.Or(o.Get("spec.azureName").Text(), o.Name()), item.ID.Name())
}
