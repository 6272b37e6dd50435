package azure

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/twin"
	"github.com/akshift/akshift/internal/xslices"
)

// surrounded reads clusters with their surroundings, through one client, and returns the last.
func surrounded(t *testing.T, server *twin.Server, ids ...aks.ID) (c *aks.Cluster) {
	t.Helper()
	config := configFor(t, server)
	config.Surroundings = true
	client := connect(t, config)
	for _, id := range ids {
		var err error
		if c, err = client.Cluster(t.Context(), id); err != nil {
			t.Fatal(err)
		}
	}
	return c
}

func requestsFor(server *twin.Server, pathEnd string) int {
	return len(xslices.Filter(server.Requests(), func(r twin.Request) bool { return strings.HasSuffix(r.Path, pathEnd) }))
}

func TestSurroundingsAreReadOnlyIfAsked(t *testing.T) {
	c := example(t, "orders-portal.json")
	server := serve(t, c)
	got := fetch(t, server, c.ID())
	for _, r := range server.Requests() {
		for _, word := range []string{"Insights", "ManagedIdentity", "fluxConfigurations", "privateDnsZones", "publicIP", "roleDefinitions", "Graph"} {
			if strings.Contains(r.Path, word) {
				t.Errorf("asked for %s", r)
			}
		}
	}
	if slices.ContainsFunc(aks.Surroundings, got.Knows) {
		t.Errorf("listed %v, want none of the surroundings", got.Listed)
	}
}

func TestRefusedSurroundingsHaveAzuresReason(t *testing.T) {
	c := example(t, "orders-portal.json")
	const refusal = `{"error": {"code": "ResourceTypeNotSupported", "message": "Not in this region."}}`
	for path, part := range map[string]aks.Part{
		"/userAssignedIdentities":         aks.PartIdentities,
		"/id-orders":                      aks.PartIdentities,
		"/federatedIdentityCredentials":   aks.PartIdentities,
		"ResourceGraph/resources":         aks.PartAccess,
		"/diagnosticSettings":             aks.PartMonitoring,
		"/dataCollectionRuleAssociations": aks.PartMonitoring,
		"/MSCI-northeurope-orders":        aks.PartMonitoring,
		"/fluxConfigurations":             aks.PartFlux,
		".azmk8s.io":                      aks.PartDNS,
		"/pip-orders-egress":              aks.PartOutbound,
		"/managedClusters":                aks.PartShares,
		"/associations":                   aks.PartShares,
	} {
		t.Run(path, func(t *testing.T) {
			server := serve(t, c)
			server.Inject(twin.Fault{PathEndsWith: path, Status: http.StatusBadRequest, Body: refusal})
			got := surrounded(t, server, c.ID())
			if want := slices.DeleteFunc(slices.Clone(c.Listed), func(p aks.Part) bool { return p == part }); !slices.Equal(got.Listed, want) {
				t.Errorf("listed %v, want %v", got.Listed, want)
			}
			for _, u := range got.Unread {
				if u.Reason != "400 ResourceTypeNotSupported: Not in this region" {
					t.Errorf("the reason is %q", u.Reason)
				}
			}
		})
	}
}

func TestRolesAreFoundWithoutARoleOnTheSubscription(t *testing.T) {
	c := example(t, "orders-portal.json")
	server := serve(t, c)
	server.Inject(twin.Fault{PathEndsWith: c.ID().Subscription() + "/providers/" + string(aks.KindRoleAssignment), Status: http.StatusForbidden})
	got := surrounded(t, server, c.ID())
	// Of the nine, one is on the node resource group.
	if n := len(got.All(aks.KindRoleAssignment)); n != 8 || got.Knows(aks.PartAccess) {
		t.Errorf("found %d role assignments, and all are known: %t; want 8 and false", n, got.Knows(aks.PartAccess))
	}
}

func TestRoleOnAManagementGroupSpoilsNoList(t *testing.T) {
	c := example(t, "orders-portal.json")
	server := serve(t, c)
	server.Inject(twin.Fault{PathEndsWith: "/roleAssignments", Status: http.StatusOK, Body: `{"value": [{
		"id": "/providers/Microsoft.Management/managementGroups/all/providers/Microsoft.Authorization/roleAssignments/1",
		"properties": {"principalId": "` + c.PrincipalID() + `"}
	}]}`})
	if got := surrounded(t, server, c.ID()); !got.Knows(aks.PartAccess) {
		t.Errorf("unread: %v", got.Unread)
	}
}

func TestRolesOfAServicePrincipalAreUnread(t *testing.T) {
	c := testenv.Edit(example(t, "sandbox-az.json"), testenv.Edits{"/identity": "null", "identityProfile": "null"})
	if got := surrounded(t, serve(t, c), c.ID()).Failures(aks.PartAccess); len(got) != 1 || !strings.Contains(got[0].Reason, "service principal") {
		t.Errorf("unread: %v, want the roles of the service principal", got)
	}
}

func TestWhatOthersUseTooIsShared(t *testing.T) {
	c := example(t, "orders-portal.json")
	other := testenv.Edits{
		"/identity": c.Doc.Get("identity").String(), "apiServerAccessProfile.privateDNSZone": `"` + strings.ToLower(string(c.PrivateZoneID())) + `"`,
	}.On(example(t, "sandbox-az.json").WithID(aks.ClusterID(c.ID().Subscription(), "rg-billing", "billing")))
	association := c.All(aks.KindDCRAssociation)[0]
	machine := aks.GroupID("elsewhere", "rg").Child("providers/Microsoft.Compute/virtualMachines/vm")
	server := serve(t, c)
	server.Put(other, association.WithID(machine.Child("providers", string(aks.KindDCRAssociation), "logs")))

	got := xslices.Map(surrounded(t, server, other.ID(), c.ID()).Shares, func(s aks.Share) string { return s.Resource.Name() + " " + s.With.Name() })
	want := []string{"MSCI-northeurope-orders vm", "id-orders billing", "orders.privatelink.northeurope.azmk8s.io billing"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	for _, list := range []string{"/managedClusters", "/userAssignedIdentities", "/id-orders/federatedIdentityCredentials"} {
		if n := requestsFor(server, list); n != 1 {
			t.Errorf("asked %d times for %s for two clusters, want once", n, list)
		}
	}
}

func TestSearchForCredentialsIsBounded(t *testing.T) {
	c := example(t, "orders-portal.json")
	server := serve(t, c)
	for i := range maxIdentities {
		id := aks.GroupID(c.ID().Subscription(), "rg-apps").Child("providers", string(aks.KindIdentity), fmt.Sprint("id-", i))
		server.Put(c.All(aks.KindIdentity)[0].WithID(id))
	}
	got := surrounded(t, server, c.ID())
	if n := requestsFor(server, "/federatedIdentityCredentials"); n != 5 || len(got.All(aks.KindFederation)) != 3 {
		t.Errorf("%d requests found %d credentials, want 5 and the 3 in the cluster's group", n, len(got.All(aks.KindFederation)))
	}
	if unread := got.Failures(aks.PartIdentities); len(unread) != 1 || !strings.Contains(unread[0].Reason, "only those in the resource group rg-orders") {
		t.Errorf("unread: %v, want the limit named", unread)
	}
}
