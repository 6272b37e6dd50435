package capz_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
)

// Where the fixture embeds its ASO objects, and what CAPZ makes of them.
const (
	inPlane = "AzureASOManagedControlPlane spec.resources.0."
	inPool  = "AzureASOManagedMachinePool spec.resources.0."
	cluster = "ManagedCluster spec."
	pool    = "ManagedClustersAgentPool spec."
)

func TestWhatEachObjectStandsFor(t *testing.T) {
	const detach = "{" + policyKey + ": detach-on-delete}"
	for name, tc := range map[string]struct {
		fixture string
		set     fields
		want    []string
	}{
		"embedded": {"embedded", nil, []string{
			"rg on skip, from team/infra, goes with the Cluster",
			"rg/shop on manage, from team/plane, goes with the Cluster",
			"rg/shop/system on manage, from team/pool, goes with the Cluster",
		}},
		"the Namespace's policy yields to the object's": {"embedded", fields{"Namespace metadata.annotations": detach}, []string{
			"rg on skip, from team/infra, goes with the Cluster",
			"rg/shop on detach-on-delete, from team/plane, goes with the Cluster",
			"rg/shop/system on detach-on-delete, from team/pool, goes with the Cluster",
		}},
		"another Namespace's policy": {"embedded", fields{"Namespace metadata": "{name: other, annotations: " + detach + "}"}, []string{
			"rg on skip, from team/infra, goes with the Cluster",
			"rg/shop on manage, from team/plane, goes with the Cluster",
			"rg/shop/system on manage, from team/pool, goes with the Cluster",
		}},
		"the group is adopted with its cluster": {"annotated", nil, []string{
			"rg on manage, from team/rg, goes with the Cluster",
			"rg/shop on manage, from team/shop, goes with the Cluster",
			"rg/shop/system on manage, from team/shop-system, goes with the Cluster",
		}},
		"ASO alone": {"annotated", fields{"ManagedCluster metadata.annotations": detach, "ManagedClustersAgentPool metadata.annotations": "null"}, []string{
			"rg on manage, from team/rg",
			"rg/shop on detach-on-delete, from team/shop",
			"rg/shop/system on manage, from team/shop-system",
		}},
		"the legacy API manages, whatever a patch says": {
			"legacy", fields{plane + "asoManagedClusterPatches": "['metadata: {annotations: " + detach + "}']"},
			[]string{
				"rg/shop on manage, from team/shop, goes with the Cluster",
				"rg/shop/system on manage, from team/system, goes with the Cluster",
			},
		},
	} {
		short := strings.NewReplacer(groupID, "rg", "/providers/Microsoft.ContainerService/managedClusters", "", "/agentPools", "")
		var got []string
		for _, r := range graph(t, tc.fixture, tc.set).Expand(shop(t)) {
			line := fmt.Sprintf("%s on %s, from %s", short.Replace(string(r.ID)), r.Policy, r.Source().Key())
			if r.Owned {
				line += ", goes with the Cluster"
			}
			got = append(got, line)
			expect(t, name+": legacy", r.Legacy(), tc.fixture == "legacy")
		}
		expect(t, name, got, tc.want)
	}
}

func TestClusterMutator(t *testing.T) {
	const (
		version     = "AzureASOManagedControlPlane spec.version"
		network     = "Cluster spec.clusterNetwork"
		noAccounts  = inPlane + "spec.disableLocalAccounts"
		credentials = inPlane + "spec.operatorSpec.secrets"
	)
	refused := finding.ManifestRefused
	expectExpansions(t, "embedded", map[string]expansion{
		"version from the control plane": {set: fields{version: "v1.34.2"}, want: fields{cluster + "kubernetesVersion": "1.34.2"}},
		"version left alone":             {set: fields{inPlane + "spec.kubernetesVersion": `"1.33"`}, want: fields{cluster + "kubernetesVersion": `"1.33"`}},
		"versions agree":                 {set: fields{version: "v1.34.2", inPlane + "spec.kubernetesVersion": "1.34.2"}},
		"versions conflict":              {set: fields{version: "v1.34.2", inPlane + "spec.kubernetesVersion": "1.33.0"}, code: refused, words: "kubernetesVersion"},

		"ranges from the first blocks": {
			set:  fields{network: "{pods: {cidrBlocks: [10.1.0.0/16, 10.2.0.0/16]}, services: {cidrBlocks: [10.3.0.0/16]}}"},
			want: fields{cluster + "networkProfile": "{podCidr: 10.1.0.0/16, serviceCidr: 10.3.0.0/16}"},
		},
		"ranges conflict": {
			set:  fields{network: "{pods: {cidrBlocks: [10.1.0.0/16]}}", inPlane + "spec.networkProfile.podCidr": "10.2.0.0/16"},
			code: refused, words: "podCidr",
		},
		"ranges of a namesake Cluster": {
			set:  fields{network: "{pods: {cidrBlocks: [10.1.0.0/16]}}", "Cluster metadata.namespace": "other"},
			want: fields{cluster + "networkProfile": "null"},
		},

		"embedded pools": {set: fields{inPlane + "spec.agentPoolProfiles": "[{name: system}]"}, code: refused, words: "pools"},

		"no local accounts":          {set: fields{noAccounts: "true", credentials: "{userCredentials: {name: shop-user}}"}},
		"nor a user's kubeconfig":    {set: fields{noAccounts: "true"}, code: refused, words: "userCredentials"},
		"or one in CAPZ's Secret":    {set: fields{noAccounts: "true", credentials: "{userCredentials: {name: shop-kubeconfig}}"}, code: refused, words: "a Secret other than"},
		"or an admin's as well":      {set: fields{noAccounts: "true", credentials: "{userCredentials: {name: u}, adminCredentials: {name: a}}"}, code: refused, words: "adminCredentials"},
		"a version that CAPZ lacks":  {set: fields{inPlane + "apiVersion": "containerservice.azure.com/v20260501"}, code: refused, words: "v20260501"},
		"an older version":           {set: fields{inPlane + "apiVersion": "containerservice.azure.com/v1api20240901"}},
		"a policy that bars pausing": {set: fields{inPlane + "metadata.annotations": "{" + policyKey + ": detach-on-delete}"}, code: finding.NamespacePolicy, words: "paused"},
	})
}

func TestPoolMutator(t *testing.T) {
	const (
		replicas   = "MachinePool spec.replicas"
		version    = "MachinePool spec.template.spec.version"
		scaler     = "MachinePool metadata.annotations"
		autoscaled = inPool + "spec.enableAutoScaling"
		policy     = inPool + "metadata.annotations"
		skip       = "{" + policyKey + ": skip}"
		count      = pool + "count"
	)
	refused := finding.ManifestRefused
	expectExpansions(t, "embedded", map[string]expansion{
		"count from replicas":     {want: fields{count: "3"}},
		"no replicas is one node": {set: fields{replicas: "null"}, want: fields{count: "1"}},
		"zero replicas is none":   {set: fields{replicas: "0"}, want: fields{count: "0"}},
		"counts conflict":         {set: fields{inPool + "spec.count": "4"}, code: refused, words: "spec.count"},
		"no MachinePool":          {set: fields{"MachinePool": ""}, want: fields{count: "null"}, code: finding.ValueUnknown, words: "MachinePool"},

		"autoscaled, with no status yet": {set: fields{autoscaled: "true"}, want: fields{count: "3"}},
		"autoscaled, after skip":         {set: fields{autoscaled: "true", policy: skip}, want: fields{count: "null"}},
		"fixed, after skip":              {set: fields{policy: skip}, want: fields{count: "3"}},
		"scaled by another":              {set: fields{scaler: "{" + scalerKey + ": other}", policy: skip}, want: fields{count: "null"}},
		"no longer scaled by AKS":        {set: fields{scaler: "{" + scalerKey + ": aks}", policy: skip}, want: fields{count: "3"}},
		"scaled by AKS and another":      {set: fields{scaler: "{" + scalerKey + ": other}", autoscaled: "true"}, code: refused, words: "AKS autoscales"},

		"a full version":  {set: fields{version: "v1.34.2"}, want: fields{pool + "orchestratorVersion": "1.34.2"}},
		"a minor version": {set: fields{version: "v1.34"}, code: refused, words: "full version"},
	})
}

func TestAdoptAnnotation(t *testing.T) {
	const newest = "containerservice.azure.com/v20260501"
	expectExpansions(t, "annotated", map[string]expansion{
		"a count is kept":            {want: fields{pool + "count": "3"}},
		"no count is one node":       {set: fields{pool + "count": "null"}, want: fields{pool + "count": "1"}},
		"no count, and not adopted":  {set: fields{pool + "count": "null", "ManagedClustersAgentPool metadata.annotations": "null"}, want: fields{pool + "count": "null"}},
		"owner by ID":                {set: fields{cluster + "owner": "{armId: " + groupID + "}"}, code: finding.ManifestRefused, words: "by name"},
		"owner by ID, not adopted":   {set: fields{cluster + "owner": "{armId: " + groupID + "}", "ManagedCluster metadata.annotations": "null"}},
		"a version that CAPZ lowers": {set: fields{"ManagedCluster apiVersion": newest}, code: finding.SettingOmitted, words: "v1api20250801"},
	})
}

func TestCountDefaulted(t *testing.T) {
	for fixture, field := range map[string]string{"embedded": "MachinePool spec.replicas", "legacy": "MachinePool spec.replicas", "annotated": pool + "count"} {
		for count, want := range map[string]bool{"1": false, "null": true} {
			resources := graph(t, fixture, fields{field: count}).Expand(shop(t))
			expect(t, fixture+" with "+count, first(t, resources, "ManagedClustersAgentPool").CountDefaulted, want)
		}
	}
}

func TestFieldsPointToWhereTheyWereWritten(t *testing.T) {
	for _, tc := range []struct{ fixture, field, want string }{
		{"embedded", pool + "count", "spec.replicas"},
		{"embedded", pool + "azureName", "spec.resources.0.spec.azureName"},
		{"legacy", cluster + "kubernetesVersion", "spec.version"},
		{"legacy", cluster + "networkProfile.serviceCidr", "spec.clusterNetwork.services.cidrBlocks"},
		{"legacy", cluster + "storageProfile", "spec.asoManagedClusterPatches"}, // Only a patch can set it.
		{"legacy", pool + "vmSize", "spec.sku"},
		{"legacy", pool + "vnetSubnetReference", "spec.virtualNetwork"},
	} {
		kind, path, _ := strings.Cut(tc.field, " ")
		at := first(t, graph(t, tc.fixture, nil).Expand(shop(t)), kind).Place(jsondoc.Split(path))
		expect(t, tc.fixture+": "+tc.field, at.File+" "+at.Field.String(), "testdata/"+tc.fixture+".yaml "+tc.want)
	}
}

func TestFamily(t *testing.T) {
	const label = "{cluster.x-k8s.io/cluster-name: shop}"
	for name, tc := range map[string]struct {
		set  fields
		want []string
	}{
		"by references":                   {nil, []string{"shop", "infra", "plane", "machines", "pool"}},
		"another Cluster's pool":          {fields{"MachinePool spec.clusterName": "blog"}, []string{"shop", "infra", "plane"}},
		"a namesake in another namespace": {fields{"MachinePool metadata.namespace": "other"}, []string{"shop", "infra", "plane"}},
		"by label, the Cluster gone":      {fields{"Cluster": "", "AzureASOManagedControlPlane metadata.labels": label}, []string{"plane", "machines", "pool"}},
		"orphans are no family":           {fields{"Cluster": ""}, []string{"plane"}},
	} {
		g := graph(t, "embedded", tc.set)
		var got []string
		for _, o := range g.Index().Family(g.All(capz.ControlPlane)[0]) {
			got = append(got, o.Name())
		}
		expect(t, name, got, tc.want)
	}
}
