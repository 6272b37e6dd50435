package terraform

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/xslices"
)

func wantText(t *testing.T, code string, present, absent []string) {
	t.Helper()
	flat := strings.Join(strings.Fields(code), " ")
	for _, text := range slices.Concat(present, absent) {
		if got := strings.Contains(flat, text); got != slices.Contains(present, text) {
			t.Errorf("the presence of %q is %t in\n%s", text, got, code)
		}
	}
}

func TestReplaceAccountsForEveryInstance(t *testing.T) {
	x := exit{
		files: map[string]string{"own.tf": `resource "azurerm_kubernetes_cluster_node_pool" "mine" { name = "batch" }`},
		state: map[string]string{
			`@.azurerm_kubernetes_cluster_node_pool.node_pool["a.b"]`:  withID(paymentsID + "/agentPools/apps"),
			`@.azurerm_kubernetes_cluster_node_pool.node_pool["gone"]`: withID(paymentsID + "/agentPools/gone"),
			"@.azapi_update_resource.aks_cluster_post_create":          withID(paymentsID),
			"@.azurerm_public_ip.egress":                               withID(paymentsGroup + "/providers/Microsoft.Network/publicIPAddresses/out"),
			"@.data.azurerm_client_config.this":                        withID("x"),
			"@.module.ssh-key.local_file.private_key[0]":               withID("1", `"content": "hunter2"`),
			"@.module.ssh-key.tls_private_key.ssh":                     withID("2", `"algorithm": "RSA"`, `"private_key_pem": "hunter2"`),
			"azapi_resource.flux":                                      withID(paymentsID + "/providers/Microsoft.KubernetesConfiguration/extensions/flux"),
			"module.aks_dev.null_resource.keeper":                      withID("3"),
		},
	}
	r, found := x.write(t)
	fates := func(r *Replacement) []string {
		return xslices.Map(r.Instances, func(in Instance) string {
			return strings.TrimPrefix(in.Address, "module.aks.") + " " + string(in.Fate) + " " + in.To
		})
	}
	want := []string{
		"azapi_update_resource.aks_cluster_post_create forgotten ",
		"azurerm_kubernetes_cluster.main moved azurerm_kubernetes_cluster.payments_prod",
		`azurerm_kubernetes_cluster_node_pool.node_pool["a.b"] moved azurerm_kubernetes_cluster_node_pool.payments_prod_apps`,
		`azurerm_kubernetes_cluster_node_pool.node_pool["gone"] forgotten `,
		"azurerm_public_ip.egress forgotten ",
		"module.ssh-key.local_file.private_key[0] forgotten ",
		"module.ssh-key.tls_private_key.ssh moved tls_private_key.payments_prod_ssh",
	}
	if !slices.Equal(fates(r), want) || !slices.Equal(r.Providers, []string{"azure/azapi", "hashicorp/local"}) {
		t.Errorf("the fates are\n%s\nwith the providers %v", strings.Join(fates(r), "\n"), r.Providers)
	}
	imports := xslices.Map(r.Code.Imports, func(i Import) string { return i.ID.Name() })
	if !slices.Equal(imports, []string{"backup", "payments-prod"}) {
		t.Errorf("the imports are %v, want the binding and the fleet member, which nothing holds", imports)
	}
	for code, want := range map[finding.Code][]string{
		finding.ResourceForgotten: {`module.aks.azurerm_kubernetes_cluster_node_pool.node_pool["gone"]`, "module.aks.azurerm_public_ip.egress"},
		finding.ResourceLeftAlone: {"batch", "flux"},
	} {
		got := xslices.Map(xslices.Filter(found, func(f finding.Finding) bool { return f.Code == code }), func(f finding.Finding) string { return f.Subject })
		if !slices.Equal(got, want) {
			t.Errorf("%s is about %v, want %v", code, got, want)
		}
	}
	wantText(t, x.read(t, "payments_prod.tf"), []string{`algorithm = "RSA"`}, []string{"hunter2", `"batch"`, "cluster_extension"})

	again, _ := x.write(t)
	if !slices.Equal(fates(again), want) || !slices.Equal(again.Code.Imports, r.Code.Imports) || len(again.Code.Files)+len(again.Edits) > 0 {
		t.Errorf("a second run gives %+v, want the same fates and imports, and no file", again)
	}
}

func TestReplaceKeepsWhatOnlyTheStateKnows(t *testing.T) {
	const workspace = paymentsGroup + "/providers/Microsoft.OperationalInsights/workspaces/logs"
	const subnet = "/subscriptions/36f675cc-81e7-4ef5-a8e2-5d940ed90475/resourceGroups/rg-payments-network" +
		"/providers/Microsoft.Network/virtualNetworks/vnet-payments-prod/subnets/snet-aks-nodes"
	x := exit{
		files: map[string]string{"payments_prod.tf": `
resource "azurerm_subnet_route_table_association" "nodes" {}
data "azurerm_subnet" "nodes" {}
resource "azurerm_resource_group" "later" {}`},
		state: map[string]string{
			"@.azurerm_kubernetes_cluster.main": strings.Replace(mainAttributes, "rg-payments-prod", "RG-Payments-Prod", 1) +
				`, "dependencies": ["azurerm_subnet_route_table_association.nodes", "data.azurerm_subnet.nodes"]`,
			"@.azurerm_log_analytics_workspace.main[0]": withID(workspace, `"resource_group_name": "rg-payments-prod"`, `"primary_shared_key": "hunter2"`,
				`"local_authentication_disabled": true`, `"internet_ingestion_enabled": true`, `"tags": {"pin": "hunter2"}`,
				`"identity": [{"type": "SystemAssigned", "principal_id": "computed", "identity_ids": []}]`) +
				`, "sensitive_attributes": [[{"type": "get_attr", "value": "tags"}]]`,
			`@.azurerm_role_assignment.acr["x"]`: withID("r", `"principal_id": "p"`, `"skip_service_principal_aad_check": true`,
				`"role_definition_id": "both"`, `"role_definition_name": "AcrPull"`, `"description": "see https://me:hunter2@wiki"`),
			"azurerm_subnet_route_table_association.nodes": withID(subnet),
			`data.azurerm_subnet.nodes["a"]`:               withID(subnet),
			"azurerm_resource_group.later":                 withID(paymentsGroup),
		},
	}
	x.write(t)
	wantText(t, x.read(t, "payments_prod_2.tf"), []string{
		`resource_group_name = "RG-Payments-Prod"`, `vnet_subnet_id = data.azurerm_subnet.nodes["a"].id`,
		"local_authentication_enabled = false", `identity { type = "SystemAssigned" }`, "written to the code. tags,", "written to the code. description,",
		`role_definition_name = "AcrPull" principal_id = "p" skip_service_principal_aad_check = true`,
	}, []string{"hunter2", "internet_ingestion", "role_definition_id", "azurerm_resource_group.later", "association", "local.snet"})
}

func TestReplaceNamesTheSurroundings(t *testing.T) {
	const (
		identities = paymentsGroup + "/providers/Microsoft.ManagedIdentity/userAssignedIdentities/"
		workspace  = "/subscriptions/9531985d-5d9d-49f8-9818-e811892f902b/resourceGroups/rg-monitoring" +
			"/providers/Microsoft.OperationalInsights/workspaces/log-prod-westeurope"
	)
	x := exit{state: map[string]string{
		"@.azurerm_log_analytics_workspace.main[0]": withID(workspace),
		`@.azurerm_role_assignment.acr["x"]`:        withID("r", `"principal_id": "451abd81-f1d6-4ed6-97f5-e837d70820fe"`),
		"azurerm_user_assigned_identity.kubelet":    withID(identities + "id-payments-prod-kubelet"),
	}}
	r, _ := x.write(t)
	got := map[string]string{}
	for _, item := range r.Surroundings() {
		got[item.ID.Name()] = item.As + item.Reason
	}
	for name, want := range map[string]string{
		"log-prod-westeurope":            "azurerm_log_analytics_workspace.payments_prod",
		"id-payments-prod-kubelet":       "Already managed in this folder as azurerm_user_assigned_identity.kubelet.",
		"id-payments-prod-control-plane": "Not created by the module.",
	} {
		if got[name] != want {
			t.Errorf("%s has %q, want %q", name, got[name], want)
		}
	}
	wantText(t, x.read(t, "payments_prod.tf"), []string{"principal_id = azurerm_kubernetes_cluster.payments_prod.kubelet_identity[0].object_id"}, nil)
}

func TestReplaceKnowsTheModule(t *testing.T) {
	for from, known := range map[string]bool{
		"azure/aks/azurerm": true, "registry.terraform.io/Azure/aks/azurerm": true, "registry.opentofu.org/Azure/aks/azurerm//v4": true,
		"github.com/Azure/terraform-azurerm-aks?ref=11.0.0": true, "git@github.com:Azure/terraform-azurerm-aks.git": true,
		"git::https://github.com/Azure/terraform-azurerm-aks.git//v4?ref=9.4.1": true, "git::ssh://git@github.com/Azure/terraform-azurerm-aks": true,
		"./vendor/Azure/aks/azurerm": false,
	} {
		x := exit{files: map[string]string{
			"main.tf":                          strings.Replace(retiredCall, "Azure/aks/azurerm", from, 1),
			"vendor/Azure/aks/azurerm/main.tf": `resource "azurerm_kubernetes_cluster" "main" { name = "payments-prod" }`,
		}}
		r, found, err := x.try(t)
		if err != nil || len(r.Edits) != 1 || found.Contains(finding.ModuleNotRecognized) == known {
			t.Errorf("%s gives %v, %v", from, found, err)
		}
	}
}

func TestReplaceBlocks(t *testing.T) {
	type files = map[string]string
	byVariable := strings.Replace(retiredCall, `"payments-prod"`, "var.name", 1) + `variable "name" {}`
	for want, x := range map[string]exit{
		"module-reference-remains module.aks.local_dns_config out.tf:2": {files: files{"out.tf": "\nlocals { a = module.aks.local_dns_config }"}},
		"module-reference-remains module.aks out.tf:1":                  {files: files{"out.tf": "locals { a = module.aks }"}},
		"module-reference-remains module.aks out.tf.json:2":             {files: files{"out.tf.json": "{\"output\": {\"a\":\n{\"depends_on\": [\"module.aks\"]}}}"}},
		"module-reference-remains module.aks main.tf:9": {
			module: `module.aks["prod"]`, state: files{`module.aks["dev"].null_resource.a`: withID("1")},
			files: files{"main.tf": callWith(`for_each = toset(["prod"])`) + "locals { a = module.aks[local.b].aks_id }"},
		},
		"module-call-by-hand module.aks main.tf:1":      {files: files{"override.tf": `module "aks" { prefix = "x" }`}},
		"module-call-by-hand module.aks main.tf.json:1": {files: files{"main.tf": "", "main.tf.json": `{"module": {"aks": {"source": "Azure/aks/azurerm"}}}`}},
		"module-call-by-hand module.aks[0] main.tf:1":   {module: "module.aks[0]", files: files{"main.tf": callWith("count = 2")}},
		"module-shared module.aks main.tf:1": {
			files: files{"main.tf": byVariable, "prod.tfvars": `name = "payments-prod"`, "dev.tfvars": `name = "payments-dev"`}, varFile: "prod.tfvars",
		},
		"module-shared module.aks main.tf:2":                      {files: files{"main.tf": "\n" + strings.Replace(retiredCall, `-prod"`, `-${terraform.workspace}"`, 1)}},
		"module-state-unsettled module.aks.null_resource.tainted": {state: files{"@.null_resource.tainted": `"status": "tainted"`}},
		"module-state-unsettled module.aks.null_resource.deposed": {state: files{"@.null_resource.deposed": `"deposed": "00000001"`}},
		"module-state-unsettled module.aks.azurerm_kubernetes_cluster.main": {
			state: files{"@.azurerm_kubernetes_cluster.main": strings.Replace(mainAttributes, "system", "rotating", 1)},
		},
		"module-state-unsettled a.b moved.tf:1": {files: files{"moved.tf": "moved {\nfrom = a.b\nto = module.aks.a.b\n}"}, state: files{"a.b": withID("1")}},
		"module-state-unsettled module.aks.null_resource.unsaved": {
			files: files{"main.tf": "moved {\nfrom = module.aks.azurerm_kubernetes_cluster.main\nto = azurerm_kubernetes_cluster.a\n}\nremoved { from = module.aks }"},
			state: files{"@.null_resource.unsaved": withID("1")},
		},
		"provider-too-old": {files: files{lockFile: `provider "registry.terraform.io/hashicorp/azurerm" { version = "3.117.1" }`}},
	} {
		t.Run(want, func(t *testing.T) {
			_, found, err := x.try(t)
			var got []string
			for _, f := range xslices.Filter(found, func(f finding.Finding) bool { return f.Severity == finding.Blocker }) {
				place := strings.TrimPrefix(fmt.Sprintf("%s:%d", filepath.Base(f.File), f.Line), ".:0")
				got = append(got, strings.Join(strings.Fields(fmt.Sprint(f.Code, " ", strings.TrimPrefix(f.Subject, x.dir), " ", place)), " "))
			}
			if err != nil || !slices.Equal(got, []string{want}) {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
}

func TestReplaceNeedsTheClusterInTheState(t *testing.T) {
	heldAs := func(address string) map[string]string {
		return map[string]string{"@.azurerm_kubernetes_cluster.main": "", address: mainAttributes}
	}
	for want, x := range map[string]exit{
		"(workspace default) does not contain payments-prod":   {state: heldAs("data.azurerm_kubernetes_cluster.a")},
		`pass --replace-module 'module.k8s["a"]'`:              {state: heldAs(`module.k8s["a"].azurerm_kubernetes_cluster.main`)},
		`pass --replace-module 'module.aks["a"]'`:              {state: heldAs(`module.aks["a"].azurerm_kubernetes_cluster.main`)},
		"in module.aks.module.inner, which is inside":          {state: heldAs(`module.aks.module.inner.azurerm_kubernetes_cluster.main`)},
		"as azurerm_kubernetes_cluster.a, not under":           {state: heldAs("azurerm_kubernetes_cluster.a")},
		"module.platform.module.aks is inside another module":  {module: "module.platform.module.aks"},
		"is not a module call: give module.aks":                {module: "module.aks.azurerm_kubernetes_cluster.main"},
		"aks is not the address of a module call, such as mod": {module: "aks"},
	} {
		if _, _, err := x.try(t); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	left := exit{files: map[string]string{"main.tf": ""}, state: heldAs("azurerm_kubernetes_cluster.a")}
	if r, _, err := left.try(t); err != nil || !r.Done() {
		t.Errorf("once it has left, got %+v, %v", r, err)
	}
}
