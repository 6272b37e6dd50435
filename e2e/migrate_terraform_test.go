package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/terraform"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/twin"
)

// migrated is the JSON of migrate.
type migrated struct {
	Applied   []string
	Arrived   bool
	Findings  finding.List
	Terraform struct {
		Proved    bool
		Rehearsal struct{ WithoutEdit, WithEdit *terraform.Outcome }
		Result    struct {
			Plan       terraform.Outcome
			ImportFile string
			Backup     string `json:"stateBackup"`
		}
	}
}

func hasCode(findings finding.List, code finding.Code) bool {
	return slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Code == code })
}

// oldCode is a cluster as a team wrote it years ago: a module, variables, and a
// provider with a login of its own.
const oldCode = `
provider "azurerm" {
  features {}
  use_msi = false
}

variable "plugin" { default = "kubenet" }
variable "policy" {}

resource "terraform_data" "prefix" {
  input = "sandbox-dns"
}

module "aks" {
  source = "./aks"
  plugin = var.plugin
  policy = var.policy
  prefix = terraform_data.prefix.input
}
`

const oldModule = `
variable "plugin" {}
variable "policy" {}
variable "prefix" {}

resource "azurerm_kubernetes_cluster" "this" {
  name                      = "sandbox"
  resource_group_name       = "sandbox_group"
  location                  = "westus2"
  dns_prefix                = var.prefix
  automatic_upgrade_channel = "patch"

  default_node_pool {
    name                 = "agentpool"
    auto_scaling_enabled = true
    min_count            = 2
    max_count            = 5
    upgrade_settings { max_surge = "10%" }
  }

  identity { type = "SystemAssigned" }

  network_profile {
    network_plugin = var.plugin # retiring
    network_policy = var.policy
  }
}
`

func calicoSandbox(t *testing.T) *aks.Cluster {
	t.Helper()
	return testenv.Edit(testenv.Example(t, "sandbox-az"), testenv.Edits{"networkProfile.networkPolicy": `"calico"`})
}

// withOldCode writes the old code, and puts the cluster in its state if asked.
func (w *workspace) withOldCode(c *aks.Cluster, inState bool) {
	w.Helper()
	w.write("main.tf", oldCode)
	w.write("aks/main.tf", oldModule)
	w.write("terraform.tfvars", "policy = \"calico\"\n")
	if inState {
		w.write("import.tf", "import {\n to = module.aks.azurerm_kubernetes_cluster.this\n id = \""+string(c.ID())+"\"\n}\n")
		w.run(0, "terraform", "init")
		w.run(0, "terraform", "apply", "-auto-approve")
		w.run(0, "rm", "import.tf")
	}
}

var toCilium = []string{"migrate", "sandbox", "--to", "cilium", "--terraform", ".", "--allow-unchecked", "--poll-interval", "10ms"}

func TestCalicoReachesCiliumWithAnEmptyPlan(t *testing.T) {
	t.Parallel()
	for _, provider := range []string{"azurerm@4.65.0", "azurerm@4.74.0"} {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			slowUnless(t, provider == "azurerm@4.74.0")
			w, c := newWorkspace(t), calicoSandbox(t)
			w.useProviders(provider)
			azure := w.serve(c)
			w.withOldCode(c, true)
			azure.Behave(twin.Behaviour{Reads: 3, Quirks: true})

			var got migrated
			before := w.read("terraform.tfstate") + w.read("aks/main.tf")
			w.akshift(0, &got, append(toCilium, "--rehearse")...)
			compared := got.Terraform.Rehearsal
			if len(compared.WithoutEdit.Changes) != 1 || compared.WithoutEdit.Changes[0].Action != "replace" || !compared.WithEdit.Empty() {
				t.Errorf("the rehearsal plans %s, and after the edit %s", compared.WithoutEdit, compared.WithEdit)
			}
			if len(azure.Writes()) > 0 || w.read("terraform.tfstate")+w.read("aks/main.tf") != before || !hasCode(got.Findings, finding.CodeUnguarded) {
				t.Fatalf("the rehearsal changed something, or did not warn: %v %v", azure.Writes(), got.Findings)
			}

			w.akshift(0, &got, append(toCilium, "--apply", "--yes")...)
			if len(azure.Writes()) != 3 || !got.Arrived {
				t.Errorf("the writes are %v, want three", azure.Writes())
			}
			// With no refresh, only an updated state gives an empty plan.
			w.run(0, "terraform", "plan", "-detailed-exitcode", "-refresh=false")
			w.run(0, "terraform", "plan", "-detailed-exitcode")
			backup, err := os.Stat(got.Terraform.Result.Backup)
			if err != nil || backup.Mode().Perm() != 0o600 || strings.HasPrefix(got.Terraform.Result.Backup, w.dir) {
				t.Errorf("the backup is %s (%v)", got.Terraform.Result.Backup, err)
			}
		})
	}
}

func TestCodeIsMendedAfterAMigrationByHand(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	c := testenv.Edit(calicoSandbox(t), testenv.Edits{
		"networkProfile.networkPlugin": `"azure"`, "networkProfile.networkPluginMode": `"overlay"`,
		"networkProfile.networkDataplane": `"cilium"`, "networkProfile.networkPolicy": `"cilium"`,
	})
	azure := w.serve(c)
	w.withOldCode(c, false)
	var got migrated
	w.akshift(0, &got, append(toCilium, "--apply", "--yes")...)
	if result := got.Terraform.Result; len(azure.Writes()) > 0 || len(result.Plan.Imports) != 1 || !result.Plan.Empty() {
		t.Errorf("the writes are %v and the result %+v, want none and one import", azure.Writes(), result)
	}
}

func TestRehearsalRefusesAProviderThatItCannotRedirect(t *testing.T) {
	t.Parallel()
	w, c := newWorkspace(t), calicoSandbox(t)
	w.withOldCode(c, false)
	w.edit("main.tf", `input = "sandbox-dns"`, `input = data.azuread_group.admins.display_name`)
	w.write("groups.tf", `data "azuread_group" "admins" {}`)
	if w.run(2, binary, "migrate", w.save(c), "--to", "cilium", "--terraform", ".", "--rehearse"); !strings.Contains(w.stderr, "depends on azuread_group") {
		t.Errorf("it says %s", w.stderr)
	}
}

// namedByCluster reads what a cluster names through data sources, and fails if one gives another value.
const namedByCluster = `
data "azurerm_client_config" "me" {}
data "azurerm_subscription" "this" {}
data "azurerm_resource_group" "own" { name = "sandbox_group" }

locals {
  group = "shared"
  found = [
    data.azurerm_virtual_network.it.id, data.azurerm_subnet.it.id, data.azurerm_user_assigned_identity.it.id,
    data.azurerm_log_analytics_workspace.it.id, data.azurerm_public_ip.it.id, data.azurerm_route_table.it.id,
    data.azurerm_private_dns_zone.it.id, data.azurerm_dns_zone.it.id,
  ]
  right = alltrue(concat([for id in local.found : startswith(id, "${data.azurerm_subscription.this.id}/resourceGroups/shared/")], [
    data.azurerm_client_config.me.tenant_id == "6513270e-269e-4d37-b2a7-4de452e6b438",
    data.azurerm_resource_group.own.location == "westus2",
    data.azurerm_user_assigned_identity.it.principal_id == "1de00000-0000-4000-8000-000000000001",
  ]))
}

data "azurerm_subnet" "it" {
  name                 = "it-1"
  virtual_network_name = "it-1"
  resource_group_name  = local.group
}
`

func TestRehearsalOfAFileAnswersDataSources(t *testing.T) {
	t.Parallel()
	w, c := newWorkspace(t), calicoSandbox(t)
	w.serve(c)
	w.withOldCode(c, true)
	for _, typ := range []string{"virtual_network", "user_assigned_identity", "log_analytics_workspace", "public_ip", "route_table", "private_dns_zone", "dns_zone"} {
		name := map[bool]string{true: "it.example", false: "it-1"}[strings.HasSuffix(typ, "zone")]
		w.write(typ+".tf", fmt.Sprintf("data \"azurerm_%s\" \"it\" {\nname = %q\nresource_group_name = local.group\n}\n", typ, name))
	}
	w.write("named.tf", namedByCluster)
	w.edit("main.tf", "terraform_data.prefix.input", `local.right ? "sandbox-dns" : "another"`)

	// The provider does not read this property, so the cluster's resource needs no more code.
	shared := aks.GroupID(c.ID().Subscription(), "shared")
	id := func(typ string) aks.ID { return shared.Child("providers", typ) }
	c = testenv.Edit(c, testenv.Edits{"named": jsondoc.Object(jsondoc.Fields{
		"ids": jsondoc.Strings(
			id("Microsoft.Network/virtualNetworks/it-1/subnets/it-1"), id("Microsoft.OperationalInsights/workspaces/it-1"),
			id("Microsoft.Network/publicIPAddresses/it-1"), id("Microsoft.Network/routeTables/it-1"),
			id("Microsoft.Network/privateDnsZones/it.example"), id("Microsoft.Network/dnsZones/it.example"),
		),
		string(id("Microsoft.ManagedIdentity/userAssignedIdentities/it-1")): jsondoc.MustParse(`{"principalId": "1de00000-0000-4000-8000-000000000001"}`),
	}).String()})

	var got migrated
	before := w.read("terraform.tfstate")
	w.akshift(0, &got, "migrate", w.save(c), "--to", "cilium", "--terraform", ".", "--allow-unchecked", "--rehearse")
	compared := got.Terraform.Rehearsal
	if len(compared.WithoutEdit.Changes) != 1 || compared.WithoutEdit.Changes[0].Action != "replace" || !compared.WithEdit.Empty() || w.read("terraform.tfstate") != before {
		t.Errorf("the rehearsal plans %s, and after the edit %s, or it changed the state", compared.WithoutEdit, compared.WithEdit)
	}
}

func TestRehearsalOfAFileRefusesTerragrunt(t *testing.T) {
	t.Parallel()
	m := newTeam(t, withTerragrunt)
	m.run(2, binary, "migrate", m.save(m.cluster), "--to", "overlay", "--terraform", "infra", "--rehearse")
	if _, err := os.Stat(filepath.Join(m.dir, "infra/.terragrunt-cache")); err == nil || !strings.Contains(m.stderr, "give the live cluster's name") {
		t.Errorf("it starts terragrunt, or says %s", m.stderr)
	}
}
