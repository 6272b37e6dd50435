package terraform

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/xslices"
)

const (
	identities = "/subscriptions/s/resourceGroups/rg/providers/Microsoft.ManagedIdentity/userAssignedIdentities/"
	ownID      = `"` + identities + `own"`

	systemBlock    = `identity { type = "SystemAssigned" }`
	principalBlock = "service_principal {\n    client_id     = \"app\"\n    client_secret = \"hunter2\"\n  }"
	ownBlock       = "identity {\n    type         = \"UserAssigned\"\n    identity_ids = [" + ownID + "]\n  }"
)

// The identities of a cluster before the step, as Azure shows them.
const (
	systemAssigned   = `{"type": "SystemAssigned"}`
	servicePrincipal = `null`
)

func clusterCode(block string) string {
	return "resource \"azurerm_kubernetes_cluster\" \"main\" {\n  name = \"prod\"\n\n  " + block + "\n}\n"
}

func blockWithIDs(ids string) string { return strings.Replace(ownBlock, "["+ownID+"]", ids, 1) }

func moduleCode(arguments string) string {
	return "module \"aks\" {\n  source = \"Azure/aks/azurerm\"\n  cluster_name = \"prod\"\n  resource_group_name = \"rg\"\n  " + arguments + "\n}\n"
}

// identityStep is the previewed move of the cluster prod to the identity own.
type identityStep struct {
	*Editor
	settings aks.Changes
	preview  editor.Preview
}

func previewIdentity(t *testing.T, identity, code string) identityStep {
	t.Helper()
	c := &aks.Cluster{Resource: testenv.Edits{
		"/identity": identity, "networkProfile.networkPlugin": `"kubenet"`,
	}.On(aks.Resource{}).WithID(aks.ClusterID("s", "rg", "prod"))}
	// Azure spells it so, and azurerm refuses that.
	id := strings.Replace(identities, "resourceGroups", "resourcegroups", 1) + "own"
	s := identityStep{settings: aks.Changes{
		{Path: jsondoc.Path{"identity", "type"}, From: c.Doc.Get("identity.type"), To: jsondoc.String("UserAssigned")},
		{Path: jsondoc.Path{"identity", "userAssignedIdentities", id}, To: jsondoc.MustParse("{}")},
	}}
	for old, value := range c.Doc.Get("identity.userAssignedIdentities").Fields() {
		if !strings.EqualFold(old, id) {
			s.settings = append(s.settings, aks.Change{Path: jsondoc.Path{"identity", "userAssignedIdentities", old}, From: value})
		}
	}
	root := source.Root{Dir: dirWith(t, map[string]string{"main.tf": code}), Getenv: func(string) string { return "" }}
	s.Editor = &Editor{EditorOptions: EditorOptions{Root: root}, cluster: c}
	found, err := s.findCode()
	if err != nil || len(found) > 0 {
		t.Fatal(found, err)
	}
	if s.preview, _, err = s.Preview(s.settings); err != nil {
		t.Fatal(err)
	}
	return s
}

// wantAfter writes settings, and requires that the code is then as wanted.
func (s identityStep) wantAfter(t *testing.T, settings aks.Changes, want string) {
	t.Helper()
	if _, err := s.Write(settings); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, string(testenv.Read(t, filepath.Join(s.Root.Dir, "main.tf")))); diff != "" {
		t.Error(diff)
	}
}

func TestIdentityIsEdited(t *testing.T) {
	crlf := strings.NewReplacer("\n", "\r\n", "  name", "\tname").Replace
	const lookalikes = "\nlocals {\n  a = azurerm_kubernetes_cluster.main.kubelet_identity[0].object_id\n" +
		"  b = azurerm_kubernetes_cluster.main.identity[0].type\n  c = azurerm_linux_web_app.main.identity[0].principal_id\n}\n"
	const variable = `variable "app_secret" { default = "hunter2" }` + "\n"
	for name, tc := range map[string]struct{ identity, code, want string }{
		"beside a secret":     {systemAssigned, clusterCode(systemBlock) + variable, clusterCode(ownBlock) + variable},
		"on one line":         {systemAssigned, clusterCode(systemBlock), clusterCode(ownBlock)},
		"beside look-alikes":  {systemAssigned, clusterCode(systemBlock) + lookalikes, clusterCode(ownBlock) + lookalikes},
		"a service principal": {servicePrincipal, clusterCode(principalBlock), clusterCode(ownBlock)},
		"stale code":          {`{"type": "UserAssigned", "userAssignedIdentities": {` + ownID + `: {}}}`, clusterCode(principalBlock), clusterCode(ownBlock)},
		"another identity": {
			`{"type": "UserAssigned", "userAssignedIdentities": {"` + identities + `old": {}}}`,
			clusterCode(blockWithIDs(`["` + identities + `old"]`)), clusterCode(ownBlock),
		},
		"comments and CRLF": {
			systemAssigned,
			crlf(clusterCode("identity { # a\n    # b\n    type = \"SystemAssigned\" # c\n  }")),
			crlf(clusterCode("identity { # a\n    # b\n    type = \"UserAssigned\" # c\n    identity_ids = [" + ownID + "]\n  }")),
		},
		"a secret in many forms": {
			servicePrincipal,
			crlf(clusterCode("service_principal {\n    # client_secret = \"hunter1\"\n    client_secret = trimspace(<<-EOT\n      hunter2\n    EOT\n    ) # hunter3\n    client_id = var.app # a\n  }")),
			crlf(clusterCode("identity {\n    # client_secret = \"hunter1\"\n    type = \"UserAssigned\" # a\n    identity_ids = [" + ownID + "]\n  }")),
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := previewIdentity(t, tc.identity, tc.code)
			if shown := fmt.Sprint(s.preview); strings.Contains(shown, "hunter") || !strings.Contains(s.preview.Diff, ownID) {
				t.Errorf("the preview is %s", shown)
			}
			s.wantAfter(t, s.settings, tc.want)
		})
	}
}

func TestIdentityThatTheCodeSaysIsLeftAlone(t *testing.T) {
	const arguments = ` "azurerm_user_assigned_identity" "it" {` + "\n  name = \"own\"\n  resource_group_name = \"RG\"\n}\n"
	for name, code := range map[string]string{
		"a literal":     clusterCode(blockWithIDs(`["` + identities + `OWN"]`)),
		"a resource":    clusterCode(blockWithIDs("[azurerm_user_assigned_identity.it.id]")) + "resource" + arguments,
		"a data source": clusterCode(blockWithIDs("local.ids")) + "data" + arguments + "locals { ids = [data.azurerm_user_assigned_identity.it.id] }",
		"a module":      moduleCode("identity_type = \"UserAssigned\"\nidentity_ids = [azurerm_user_assigned_identity.it.id]") + "resource" + arguments,
	} {
		t.Run(name, func(t *testing.T) {
			s := previewIdentity(t, systemAssigned, code)
			if s.preview.Diff != "" || len(s.preview.ManualEdits) > 0 {
				t.Errorf("the preview is %+v", s.preview)
			}
			s.wantAfter(t, s.settings.Reversed(), code)
			s.wantAfter(t, s.settings, code)
		})
	}
}

func TestIdentityIsLeftToTheUser(t *testing.T) {
	for name, tc := range map[string]struct {
		code, why string
		// edits has the line and the name of each.
		edits string
	}{
		"computed": {
			clusterCode(`identity { type = var.type }`),
			"its value is computed", "4 identity.type, 4 identity.identity_ids",
		},
		"a namesake in another group": {
			clusterCode(blockWithIDs("[azurerm_user_assigned_identity.it.id]")) +
				"resource \"azurerm_user_assigned_identity\" \"it\" {\n name = \"own\"\n resource_group_name = \"other\"\n}",
			"its value is computed", "5 identity.type, 6 identity.identity_ids",
		},
		"dynamic": {
			clusterCode("dynamic \"identity\" {\n for_each = [1]\n content { type = \"SystemAssigned\" }\n}"),
			"dynamic", "6 identity.type, 6 identity.identity_ids",
		},
		"shared": {
			strings.Replace(clusterCode(principalBlock), `name = "prod"`, "name = each.key\nfor_each = toset([\"prod\", \"test\"])", 1),
			`other clusters: azurerm_kubernetes_cluster.main["test"]`, "1 identity.type, 1 identity.identity_ids, 6 service_principal",
		},
		"in a module": {
			moduleCode("client_id = \"app\"\nclient_secret = \"hunter2\""),
			"inside a downloaded module", "1 identity_type, 1 identity_ids, 5 client_id",
		},
		"a service principal that other code reads": {
			clusterCode(principalBlock) + "output \"client\" { value = azurerm_kubernetes_cluster.main.service_principal[0].client_id }",
			"other code reads", "1 identity.type, 1 identity.identity_ids, 5 service_principal, 9 value",
		},
		"read by other code": {
			clusterCode(systemBlock) + "resource \"azurerm_role_assignment\" \"a\" {\n principal_id = azurerm_kubernetes_cluster.main.identity[0].principal_id\n}\n" +
				"output \"all\" { value = one(azurerm_kubernetes_cluster.main.identity) }",
			"other code reads", "4 identity.type, 4 identity.identity_ids, 7 principal_id, 9 value",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := previewIdentity(t, systemAssigned, tc.code)
			edits := xslices.Map(s.preview.ManualEdits, func(h editor.ManualEdit) string { return fmt.Sprint(h.At.Line, " ", h.Name) })
			if strings.Join(edits, ", ") != tc.edits || !strings.Contains(s.preview.ManualEdits[0].Why, tc.why) || strings.Contains(fmt.Sprint(s.preview), "hunter") {
				t.Errorf("the preview is %+v", s.preview)
			}
			s.wantAfter(t, s.settings, tc.code)
		})
	}
}

func TestIdentityFollowsAzureBack(t *testing.T) {
	code := clusterCode("identity {\n    type = \"SystemAssigned\"\n  }")
	s := previewIdentity(t, systemAssigned, code)
	s.wantAfter(t, s.settings.Reversed(), code)
	s.wantAfter(t, s.settings, clusterCode(ownBlock))
	s.wantAfter(t, nil, clusterCode(ownBlock))
	s.wantAfter(t, s.settings.Reversed(), code)
}

func TestServicePrincipalIsPutBack(t *testing.T) {
	s := previewIdentity(t, servicePrincipal, clusterCode(principalBlock))
	s.wantAfter(t, s.settings.Reversed(), clusterCode(principalBlock))
	s.wantAfter(t, s.settings, clusterCode(ownBlock))
	s.wantAfter(t, s.settings.Reversed(), clusterCode(principalBlock))
}
