package capz_test

import (
	"slices"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/testenv"
)

func TestLegacyObjectsAgainstTheLiveCluster(t *testing.T) {
	mismatch := finding.LegacyMismatch
	key := testenv.Edits{"linuxProfile.ssh.publicKeys": `[{"keyData": "ssh-rsa AA\n"}]`}
	for name, tc := range map[string]struct {
		live  testenv.Edits
		set   fields
		code  finding.Code
		words string
	}{
		"the key, byte for byte":      {key, fields{plane + "sshPublicKey": "c3NoLXJzYSBBQQo="}, "", ""},
		"the key without its newline": {key, fields{plane + "sshPublicKey": "c3NoLXJzYSBBQQ=="}, mismatch, "sshPublicKey"},
		"no key":                      {key, nil, "", ""},
		"a random key":                {key, fields{plane + "sshPublicKey": `""`}, mismatch, "If the object is new"},

		"no pod range":    {testenv.Edits{"networkProfile.podCidr": `"10.99.0.0/16"`}, nil, mismatch, "pods.cidrBlocks"},
		"the usual range": {testenv.Edits{"networkProfile.podCidr": `"10.244.0.0/16"`}, nil, "", ""},
		"no Cluster":      {nil, fields{"Cluster": ""}, finding.ValueUnknown, "services.cidrBlocks"},
		"no network":      {nil, fields{plane + "virtualNetwork": "null"}, mismatch, "virtualNetworks/shop/subnets/shop, which CAPZ creates"},
		"a default range": {nil, fields{plane + "virtualNetwork.cidrBlock": "null"}, mismatch, "10.0.0.0/8, but own has 10.224.0.0/12"},
		"AKS's network":   {testenv.Edits{"nodeResourceGroup": `"rg"`}, nil, finding.LegacyUnsupported, "that AKS created"},
		"no tags yet":     {testenv.Edits{"/tags": `{"Name": "shop"}`}, nil, finding.LegacyTagsPending, ownerTag},

		"another cluster's objects": {key, fields{plane + "resourceGroupName": "other"}, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			resources := graph(t, "legacy", tc.set).Expand(testenv.Edit(shop(t), tc.live))
			expectFinding(t, findings(resources), tc.code, tc.words)
		})
	}
}

func TestLegacyAlwaysDeletesTheCluster(t *testing.T) {
	resources := graph(t, "legacy", nil).Expand(shop(t))
	expectFinding(t, first(t, resources, "ManagedCluster").Findings, finding.DeletedWithObject, "always deletes shop")
}

func TestLegacyOwnsWhatHasItsTag(t *testing.T) {
	tagged := func(name, tags string, more testenv.Edits) *aks.Cluster {
		return testenv.EditRelated(t, testenv.EditRelated(t, shop(t), name, testenv.Edits{"/tags": tags}), name, more)
	}
	const owned = `{"` + ownerTag + `": "owned", "team": "web"}`
	for name, tc := range map[string]struct {
		live *aks.Cluster
		set  fields
		// lost is what CAPZ would send the resource without.
		deleted bool
		lost    string
	}{
		"shared":                    {live: tagged("own", `{"`+ownerTag+`": "shared"}`, nil)},
		"another Cluster's":         {live: tagged("own", `{"`+ownerTag+`2": "owned"}`, nil)},
		"a group":                   {live: tagged("rg", owned, nil), deleted: true, lost: "without the tag team."},
		"a group whose tag is kept": {live: tagged("rg", owned, nil), set: fields{plane + "additionalTags": "{team: web}"}, deleted: true},
		"a network": {
			live: tagged("own", owned, testenv.Edits{
				"dhcpOptions.dnsServers":             `["10.224.0.4"]`,
				"subnets.0.properties.routeTable.id": `"` + groupID + `/providers/Microsoft.Network/routeTables/egress"`,
			}),
			deleted: true, lost: "without the tag team, its DNS servers, the subnet's route table.",
		},
	} {
		t.Run(name, func(t *testing.T) {
			found := findings(graph(t, "legacy", tc.set).Expand(tc.live))
			rest := slices.DeleteFunc(slices.Clone(found), func(f finding.Finding) bool { return f.Code == finding.GroupDeleted })
			expect(t, "deleting the Cluster object deletes it too", len(rest) < len(found), tc.deleted)
			if tc.lost == "" {
				expectFinding(t, rest, "", "")
			} else {
				expectFinding(t, rest, finding.WipedByOmission, tc.lost)
			}
		})
	}
}
