package surroundings_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/surroundings"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/xslices"
)

func TestWhoseItIs(t *testing.T) {
	orders := testenv.Example(t, "orders-portal")
	billing := aks.ClusterID(orders.ID().Subscription(), "rg-billing", "billing")
	sharing := func(id aks.ID) *aks.Cluster {
		c := testenv.Edit(orders, nil)
		c.Shares = []aks.Share{{Resource: id, With: billing}}
		return c
	}
	assigning := func(principal string, scope aks.ID) *aks.Cluster {
		c := testenv.Edit(orders, nil)
		a := testenv.Edits{"principalId": strconv.Quote(strings.ToUpper(principal)), "roleDefinitionId": `"/roleDefinitions/custom"`}.On(aks.Resource{})
		c.Related = append(c.Related, a.WithID(scope.Child("providers", string(aks.KindRoleAssignment), "1")))
		return c
	}
	workload := xslices.First(orders.Principals(), func(p aks.Principal) bool { return p.Identity.Name() == "id-orders-api" }).ObjectID
	hubZone := aks.GroupID("hub", "dns").Child("providers", string(aks.KindPrivateZone), "hub.azmk8s.io")
	bare := &aks.Cluster{Resource: orders.Resource}

	const own = ""
	for _, tt := range []struct {
		c                   *aks.Cluster
		description, reason string
	}{
		{orders, "identity id-orders, of the control plane", own},
		{sharing(orders.UserIdentity()), "identity id-orders,", "Also used by rg-billing/billing"},
		{bare, "identity id-orders,", "could not be read"},
		{orders, "identity orders-agentpool, of the kubelet", "node resource group"},
		{orders, "identity id-orders-api, of workloads", own},
		{orders, "identity id-external-dns,", "Also trusts another OIDC issuer"},
		{orders, "federated credential id-external-dns/orders, for system:serviceaccount:dns:external-dns", own},
		{orders, "federated credential id-external-dns/billing", "issuer other than the cluster's"},

		{orders, "role assignment AcrPull on container registry acrshared, to the kubelet", own},
		{orders, "role assignment Network Contributor on virtualNetworks/vnet-orders/subnets/nodes, to the control plane", own},
		{sharing(orders.UserIdentity()), "role assignment Network Contributor", "share the identity id-orders"},
		{orders, "role assignment DNS Zone Contributor", "share the identity id-external-dns"},
		{orders, "role assignment Contributor on resource group MC_", "where AKS assigns"},
		{assigning(workload, orders.NodeGroupID()), "role assignment custom on resource group MC_", own},
		{assigning(workload, billing), "role assignment custom on managedClusters/billing, to id-orders-api", "adopted with that cluster"},
		{assigning("ab", orders.ID()), "role assignment custom on the cluster, to principal ab", own},
		{assigning(workload, orders.ID().SubscriptionID()), "role assignment custom on subscription " + orders.ID().Subscription(), own},

		{orders, "data collection rule MSCI-", own},
		{sharing(orders.All(aks.KindDCR)[0].ID()), "data collection rule MSCI-", "Also used by"},
		{sharing(orders.All(aks.KindDCR)[0].ID()), "data collection rule association ContainerInsightsExtension", own},
		{orders, "private DNS zone orders.", own},
		{testenv.Edit(orders, testenv.Edits{"apiServerAccessProfile.privateDNSZone": `"` + string(hubZone) + `"`}), "private DNS zone hub.", "another subscription"},
		{orders, "outbound IP address pip-orders-egress", own},
		{testenv.Example(t, "sandbox-az"), "outbound IP address", "node resource group"},
		{orders, "container registry acrshared", "other clusters may use it"},
		{orders, "key vault kv-orders", "May be shared with other clusters"},
	} {
		items := xslices.Filter(surroundings.Of(tt.c, surroundings.Parts...), func(i surroundings.Item) bool {
			return strings.HasPrefix(i.Description, tt.description)
		})
		if len(items) != 1 || items[0].Pending() != (tt.reason == own) || !strings.Contains(items[0].Reason, tt.reason) {
			t.Errorf("%s: got %q, want one with the reason %q", tt.description, xslices.Map(items, func(i surroundings.Item) string { return i.Reason }), tt.reason)
		}
	}
}

func TestOnlyIncludedPartsArePending(t *testing.T) {
	pending := xslices.Filter(surroundings.Of(testenv.Example(t, "orders-portal"), aks.PartFlux, aks.PartOutbound), surroundings.Item.Pending)
	got := xslices.Map(pending, func(i surroundings.Item) string { return i.Description })
	if want := []string{"outbound IP address pip-orders-egress", "Flux configuration orders"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFindingNothingIsNoEvidence(t *testing.T) {
	orders := testenv.Example(t, "orders-portal")
	adopted := surroundings.Of(orders, surroundings.Parts...)
	for i, item := range adopted {
		if item.Pending() {
			adopted[i].Adopt("it")
		}
	}
	if found := surroundings.Findings(orders, adopted); len(found) > 0 {
		t.Errorf("with everything read, found %v", found)
	}
	for part, want := range map[aks.Part]string{
		aks.PartAccess: "that the input does not include: role assignments.",
		aks.PartShares: "whether other clusters use id-orders, id-orders-api, orders.privatelink",
	} {
		c := testenv.Edit(orders, nil)
		c.Listed = slices.DeleteFunc(slices.Clone(c.Listed), func(p aks.Part) bool { return p == part })
		if found := surroundings.Findings(c, adopted); len(found) != 1 || !strings.Contains(found[0].Message, want) {
			t.Errorf("without %s, found %v, want %q", part, found, want)
		}
		c.Unread = []aks.Unread{{Part: part, Scope: c.ID(), Permission: "read", Reason: "400 BadRequest: not here"}}
		if found := surroundings.Findings(c, adopted); len(found) != 1 || !strings.HasSuffix(found[0].Remedy, "400 BadRequest: not here") {
			t.Errorf("with %s refused, found %v, want Azure's reason", part, found)
		}
	}
}
