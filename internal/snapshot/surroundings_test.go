package snapshot_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/snapshot"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/xslices"
)

func readDocuments(t *testing.T, documents ...jsondoc.Value) *aks.Cluster {
	t.Helper()
	clusters, err := snapshot.Read("estate.json", strings.NewReader(strings.Join(xslices.Map(documents, jsondoc.Value.String), "\n")))
	if err != nil {
		t.Fatal(err)
	}
	return clusters[0]
}

func TestSurroundingsAsTheCLIPrintsThem(t *testing.T) {
	c := testenv.Example(t, "orders-portal")
	respell := strings.NewReplacer("publicIPAllocationMethod", "publicIpAllocationMethod", "publicIPAddressVersion", "publicIpAddressVersion")
	documents := []jsondoc.Value{c.Doc}
	for _, r := range c.Related {
		flat := r.Doc.Without("properties").Merge(r.Property("")).With("type", r.Doc.Get("type")).With("resourceGroup", jsondoc.String("rg"))
		if r.Kind() == aks.KindRoleDefinition { // Its own "type" clashes with the resource's.
			flat = r.Doc
		}
		documents = append(documents, jsondoc.MustParse(respell.Replace(flat.String())))
	}
	unrelated := func(id aks.ID, edits testenv.Edits) jsondoc.Value { return edits.On(aks.Resource{}).WithID(id).Doc }
	in := c.ID().GroupID().Child("providers")
	documents = append(documents,
		unrelated(in.Child(string(aks.KindRegistry), "acr"), testenv.Edits{"adminUserEnabled": "false"}),
		unrelated(c.PrivateZoneID().Child("SOA", "@"), testenv.Edits{"ttl": "3600"}),
		unrelated(in.Child(string(aks.KindIdentity), "id-other"), testenv.Edits{"principalId": `"ab"`}),
		unrelated(in.Child(string(aks.KindIdentity), "id-other/federatedIdentityCredentials/ci"), testenv.Edits{"issuer": `"https://ci.example.com"`}),
		unrelated(in.Child(string(aks.KindRoleAssignment), "1"), testenv.Edits{"principalId": `"ab"`, "roleDefinitionId": `"/x"`}),
		unrelated("/providers/Microsoft.Management/managementGroups/all/providers/Microsoft.Authorization/roleAssignments/2", testenv.Edits{}),
	)
	texts := func(c *aks.Cluster) []string {
		return xslices.Map(c.Related, func(r aks.Resource) string { return r.Doc.String() })
	}
	if diff := cmp.Diff(texts(c), texts(readDocuments(t, documents...))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestFluxConfigurationKeepsNoSecret(t *testing.T) {
	c := testenv.Example(t, "orders-portal")
	flux := testenv.Edits{
		"gitRepository.url":                        `"https://hunter2@git.example.com/deploy"`,
		"configurationProtectedSettings":           `{"httpsKey": "hunter2"}`,
		"azureBlob":                                `{"accountKey": "hunter2", "sasToken": "hunter2", "url": "https://st.example.com/?sig=hunter2"}`,
		"azureBlob.servicePrincipal":               `{"clientSecret": "hunter2", "clientCertificate": "hunter2", "clientCertificatePassword": "hunter2"}`,
		"kustomizations.apps.postBuild.substitute": `{"db_password": "hunter2", "region": "north"}`,
		"bucket.url":                               `"https://contoso@dev.azure.com/contoso/p/_git/r"`,
		"kustomizations.apps.path":                 `"https://contoso@dev.azure.com/contoso/p;Password=hunter2"`,
		"ociRepository.url":                        `"https://hunter2@dev.azure.com/contoso/p/_git/r"`,
	}.On(c.All(aks.KindFlux)[0])
	saved, err := snapshot.Marshal(readDocuments(t, c.Doc, flux.Doc))
	if text := string(saved); err != nil || strings.Contains(text, "hunter2") || !strings.Contains(text, `"north"`) || !strings.Contains(text, "contoso@") {
		t.Errorf("saved %s (error: %v), want the variables and no secret", saved, err)
	}
}
