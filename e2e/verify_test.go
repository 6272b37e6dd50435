package e2e

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/verify"
)

// trapCode is the code of the cluster that trapCluster returns.
const trapCode = `
provider "azurerm" {
  features {}
}

resource "terraform_data" "later" {}

resource "azurerm_kubernetes_cluster" "this" {
  name                      = "sandbox"
  resource_group_name       = "sandbox_group"
  location                  = "westus2"
  dns_prefix                = "sandbox-dns"
  automatic_upgrade_channel = "patch"
  tags                      = { team = "a" }

  default_node_pool {
    name                 = "agentpool"
    auto_scaling_enabled = true
    min_count            = 2
    max_count            = 5
    upgrade_settings {
      max_surge                = "10%"
      drain_timeout_in_minutes = 30
    }
  }

  identity { type = "SystemAssigned" }

  linux_profile {
    admin_username = "azureuser"
    ssh_key { key_data = "ssh-rsa AAAA\n" }
  }

  api_server_access_profile {
    virtual_network_integration_enabled = true
    subnet_id                           = "` + apiSubnet + `"
  }

  network_profile {
    network_plugin = "kubenet"
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "work" {
  for_each              = toset(["work"])
  name                  = each.key
  kubernetes_cluster_id = azurerm_kubernetes_cluster.this.id
  mode                  = "System"
  node_labels           = { tier = "work" }
}
`

const apiSubnet = "/subscriptions/7e000000-0000-4000-8000-000000000009/resourceGroups/g/providers/Microsoft.Network/virtualNetworks/v/subnets/api"

func trapCluster(t *testing.T) *aks.Cluster {
	t.Helper()
	c := testenv.Edit(testenv.Example(t, "sandbox-az"), testenv.Edits{
		"/tags": `{"team": "a"}`, "agentPoolProfiles.0.upgradeSettings.drainTimeoutInMinutes": "30",
		"linuxProfile":           `{"adminUsername": "azureuser", "ssh": {"publicKeys": [{"keyData": "ssh-rsa AAAA\n"}]}}`,
		"apiServerAccessProfile": `{"enableVnetIntegration": true, "subnetId": "` + apiSubnet + `"}`,
	})
	work := jsondoc.MustParse(`{"properties": {"mode": "System", "osType": "Linux", "vmSize": "Standard_D4s_v5", "count": 1, "nodeLabels": {"tier": "work"}}}`)
	c.Resource = c.WithPool(aks.Pool{Resource: aks.Resource{Doc: work}.WithID(c.ID().Child("agentPools", "work"))})
	return c
}

type trap struct {
	// edits holds pairs of old and new text, and live what has changed in Azure.
	edits []string
	live  testenv.Edits
	// code is that of the one blocker, or "" if there is none. says is in some finding.
	code finding.Code
	says string
}

func TestVerifyExplainsRealPlans(t *testing.T) {
	t.Parallel()
	const kubenet, overlay = `network_plugin = "kubenet"`, `network_plugin = "azure"` + "\n" + `network_plugin_mode = "overlay"` + "\n"
	migrated := testenv.Edits{"networkProfile.networkPlugin": `"azure"`, "networkProfile.networkPluginMode": `"overlay"`}
	cilium := testenv.Edits{"networkProfile.networkDataplane": `"cilium"`, "networkProfile.networkPolicy": `"cilium"`}
	maps.Copy(cilium, migrated)
	byProvider := map[string]map[string]trap{
		"azurerm@4.65.0": {"too old": {edits: []string{kubenet, overlay}, code: finding.ChangeReplaces, says: "too old to migrate in place"}},
		"azurerm@4.74.0": {
			"no change":        {},
			"harmless":         {edits: []string{`team = "a"`, `team = "b", later = terraform_data.later.id`, "max_count            = 5", "max_count = 6"}, says: "max_count: 5 → 6"},
			"mended":           {live: migrated, edits: []string{kubenet, overlay}},
			"moved":            {edits: []string{`node_pool" "work"`, `node_pool" "moved"`, `resource "terraform_data"`, "moved {\nfrom = azurerm_kubernetes_cluster_node_pool.work\nto = azurerm_kubernetes_cluster_node_pool.moved\n}\n" + `resource "terraform_data"`}},
			"still kubenet":    {live: migrated, code: finding.ChangeReplaces, says: "migrated to overlay outside Terraform"},
			"no data plane":    {live: cilium, edits: []string{kubenet, overlay}, code: finding.ChangeReplaces, says: `defaults to "azure"`},
			"pod range":        {edits: []string{kubenet, kubenet + "\n" + `pod_cidr = "10.9.0.0/16"`}, code: finding.ChangeReplaces, says: "cannot change an existing pod CIDR"},
			"drain timeout":    {edits: []string{"drain_timeout_in_minutes = 30", ""}, code: finding.ChangeReplaces, says: "leaves out an upgrade setting"},
			"server's subnet":  {edits: []string{"subnet_id ", "# subnet_id"}, code: finding.ChangeReplaces, says: "API server's subnet"},
			"newline":          {edits: []string{`AAAA\n`, "AAAA"}, code: finding.ChangeReplaces, says: "newline"},
			"default pool":     {edits: []string{`"agentpool"`, `"work"`}, code: finding.ChangeReplaces, says: "wrong default node pool"},
			"renamed":          {edits: []string{`node_pool" "work"`, `node_pool" "renamed"`}, code: finding.ChangeReplaces, says: "moved block"},
			"rebuild":          {edits: []string{"min_count ", "vm_size = \"Standard_D8s_v5\"\nmin_count "}, code: finding.ChangeRebuilds, says: "vm_size"},
			"reimage":          {edits: []string{kubenet, kubenet + "\n" + `network_policy = "calico"`}, code: finding.ChangeReimages, says: "Every node pool"},
			"overlay":          {edits: []string{kubenet, overlay}, code: finding.ChangeIrreversible, says: "akshift migrate"},
			"one step":         {edits: []string{kubenet, overlay + "network_data_plane = \"cilium\"\nnetwork_policy = \"cilium\""}, code: finding.ChangeRejected, says: "in one update"},
			"autoscaled count": {edits: []string{"min_count ", "node_count = 5\nmin_count "}, code: finding.ApplyFails, says: "while it is autoscaled"},
			"limits left":      {edits: []string{"auto_scaling_enabled = true", ""}, code: finding.ApplyFails, says: "cannot have min_count or max_count"},
			"no tags":          {edits: []string{"tags ", "# tags"}, code: finding.WipedByOmission, says: "team"},
			"unknown":          {edits: []string{"node_labels ", "vm_size = terraform_data.unmade.id\nnode_labels ", `"later" {}`, `"unmade" {}`}, code: finding.ValueUnknown, says: "vm_size"},
			"prevented":        {live: migrated, edits: []string{"identity {", "lifecycle { prevent_destroy = true }\nidentity {"}, code: finding.PlanErrored},
		},
	}
	if n := len(byProvider["azurerm@4.65.0"]) + len(byProvider["azurerm@4.74.0"]); n != 22 {
		t.Errorf("there are %d plans, and docs/testing.md says 22", n)
	}
	for provider, traps := range byProvider {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			w, c := newWorkspace(t), trapCluster(t)
			w.useProviders(provider)
			azure := w.serve(c)
			w.importTrapCluster("terraform", c)
			for name, tc := range traps {
				t.Run(name, func(t *testing.T) {
					azure.Put(tc.live.On(c.Resource))
					w.forTest(t).verifyTrap(tc)
				})
			}
		})
	}
}

func (w *workspace) importTrapCluster(program string, c *aks.Cluster) {
	w.write("main.tf", trapCode)
	w.write("import.tf", "import {\nto = azurerm_kubernetes_cluster.this\nid = \""+string(c.ID())+"\"\n}\n"+
		"import {\nto = azurerm_kubernetes_cluster_node_pool.work[\"work\"]\nid = \""+string(c.ID())+"/agentPools/work\"\n}\n")
	w.run(0, program, "init")
	w.run(0, program, "apply", "-auto-approve")
	w.write("import.tf", "")
}

func (w *workspace) verifyTrap(tc trap) {
	w.write("main.tf", trapCode)
	for i := 0; i < len(tc.edits); i += 2 {
		w.edit("main.tf", tc.edits[i], tc.edits[i+1])
	}
	planExit, exit := 0, 1
	switch tc.code {
	case "":
		exit = 0
	case finding.ValueUnknown:
		exit = 3
	case finding.PlanErrored:
		planExit = 1
	}
	w.run(planExit, "terraform", "plan", "-out=plan")
	var report verify.Report
	w.akshift(exit, &report, "verify", "--plan", "plan")
	grave := slices.DeleteFunc(slices.Clone(report.Findings), func(f finding.Finding) bool { return f.Severity == finding.Info })
	says := slices.ContainsFunc(report.Findings, func(f finding.Finding) bool { return strings.Contains(f.Message+f.Remedy, tc.says) })
	if tc.says != "" && !says || tc.code != "" && (grave[0].Code != tc.code || len(grave) > 1 && tc.code != finding.PlanErrored) {
		w.Errorf("want %s alone, with %q: got %v", tc.code, tc.says, report.Findings)
	}
}

func TestVerifyReadsTerragrunt(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.env = append(w.env, "TG_TF_PATH=terraform", "TG_NON_INTERACTIVE=true")
	for unit, config := range map[string]string{"first": "", "second": `dependencies { paths = ["../first"] }`} {
		w.write(unit+"/terragrunt.hcl", config)
		w.write(unit+"/main.tf", `resource "terraform_data" "x" { count = 100 }`) // Its plan is logged in several pieces.
	}
	w.run(0, "terragrunt", "run", "--all", "--", "plan", "-out=plan")
	// Terragrunt passes on the output of -json as it is, and puts its prefix before that of -json=true.
	shows := []string{"pretty -json", "pretty -json=true", "key-value -json=true", "json -json=true", "bare -json"}
	check := func(show string, terragruntExit, exit, plans int) {
		format, flag, _ := strings.Cut(show, " ")
		w.write("log", w.run(terragruntExit, "sh", "-c", "terragrunt --log-format "+format+" run --all -- show "+flag+" plan 2>&1"))
		var report verify.Report
		if w.akshift(exit, &report, "verify", "--plan", "log"); report.Counts.SetAside != 100*plans {
			t.Errorf("%s: want %d plans, got %v", show, plans, report.Counts)
		}
	}
	for _, show := range shows {
		check(show, 0, 0, 2)
	}
	w.run(0, "find", "second", "-name", "plan", "-delete")
	for _, show := range shows {
		check(show, 1, 3, 1)
	}
}

func TestVerifyAccountsForPartialPlans(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"terraform", "tofu"} {
		t.Run(program, func(t *testing.T) {
			w, c := newWorkspace(t), trapCluster(t)
			w.serve(c)
			w.importTrapCluster(program, c)
			for flag, want := range map[string]struct {
				exit, inputs int
				code         finding.Code
			}{"-target=terraform_data.later": {0, 1, finding.PlanPartial}, "-destroy": {1, 3, finding.ChangeReplaces}} {
				w.run(0, program, "plan", flag, "-out=plan")
				var report verify.Report
				w.akshift(want.exit, &report, "verify", "--plan", "plan", "--terraform-bin", program)
				if len(report.Inputs) != want.inputs || len(report.Findings) != 1 || report.Findings[0].Code != want.code {
					t.Errorf("%s: got %v and %v", flag, report.Inputs, report.Findings)
				}
			}
		})
	}
}

func TestSARIFFollowsItsSchema(t *testing.T) {
	w := newWorkspace(t)
	example := testenv.Repo(t, "examples/payments-prod.json")[0]
	w.run(0, binary, "adopt", example, "--to", "aso", "--dir", "my objects")
	for exit, edit := range []string{"", "maxPods: 1"} {
		if edit != "" {
			w.edit("my objects/pools.yaml", "maxPods: ", edit)
		}
		// The library validates its own encoding, so it must know every field, and have the schema's defaults.
		text := w.run(exit, binary, "verify", example, "my objects", "-o", "sarif")
		dec := json.NewDecoder(strings.NewReader(text))
		dec.DisallowUnknownFields()
		log, err := sarif.FromString(text)
		w.check(errors.Join(err, dec.Decode(new(sarif.Report))))
		run := log.Runs[0]
		run.Language, run.Tool.Driver.Language, run.NewlineSequences = "en-US", "en-US", []string{"\n"}
		w.check(log.Validate())
		if results := run.Results; edit != "" && *results[0].Locations[0].PhysicalLocation.ArtifactLocation.URI != "my%20objects/pools.yaml" {
			t.Errorf("got %v", results)
		}
	}
}

func TestReleaseFromTerraform(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"terraform", "tofu"} {
		t.Run(program, func(t *testing.T) {
			w := newWorkspace(t)
			azure := w.serve(testenv.Example(t, "payments-prod"))
			w.run(0, binary, "adopt", "payments-prod", "--to", "terraform", "--dir", ".", "--include", "group", "--apply", "--yes", "--terraform-bin", program)
			w.write("outputs.tf", "output \"id\" {\n  value = azurerm_kubernetes_cluster.payments_prod.id\n}\n")
			release := "release payments-prod --from terraform --terraform . --apply --terraform-bin " + program
			w.operate(3, release, finding.ReferenceRemains)
			w.write("outputs.tf", "")
			if !w.operate(0, release).Released || len(azure.Writes()) > 0 {
				t.Errorf("not released, or Azure got %v", azure.Writes())
			}
			if held := w.run(0, program, "state", "list"); held != "azurerm_resource_group.rg_payments_prod\n" {
				t.Errorf("the state holds %s", held)
			}
			w.run(0, program, "plan", "-detailed-exitcode")
		})
	}
}
