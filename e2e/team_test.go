package e2e

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/twin"
)

// httpBackend is a remote state, which notes each request that is not a read.
type httpBackend struct {
	mu     sync.Mutex
	state  []byte
	writes []string
}

func (b *httpBackend) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if r.Method == http.MethodGet {
		_, _ = w.Write(b.state)
		return
	}
	b.writes = append(b.writes, r.Method)
	if r.Method == http.MethodPost {
		b.state, _ = io.ReadAll(r.Body)
	}
}

// takeWrites returns those since the last call.
func (b *httpBackend) takeWrites() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	writes := b.writes
	b.writes = nil
	return writes
}

// teamCode is a cluster with a second pool. It reads a file from above its folder.
const teamCode = `
provider "azurerm" {
  features {}
}

variable "plugin" {}
variable "mode" { default = null }
variable "pod_cidr" { default = null }
variable "prefix_file" {}

resource "azurerm_kubernetes_cluster" "this" {
  name                      = "sandbox"
  resource_group_name       = "sandbox_group"
  location                  = "westus2"
  dns_prefix                = file(var.prefix_file)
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
    network_plugin      = var.plugin
    network_plugin_mode = var.mode
    pod_cidr            = var.pod_cidr
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "work" {
  name                  = "work"
  kubernetes_cluster_id = azurerm_kubernetes_cluster.this.id
  auto_scaling_enabled  = true
  min_count             = 2
  max_count             = 5
  upgrade_settings { max_surge = "10%" }
}
`

const (
	teamCluster = "azurerm_kubernetes_cluster.this"
	teamPool    = "azurerm_kubernetes_cluster_node_pool.work"
	teamValues  = "plugin = \"kubenet\"\nmode = null\npod_cidr = null\n"
)

// The programs that a team runs.
const (
	withTerraform  = "terraform"
	withTofu       = "tofu"
	withTerragrunt = "terragrunt"
)

// team is a Git repository with a remote state, whose folder infra holds one cluster.
type team struct {
	*workspace
	program string
	cluster *aks.Cluster
	azure   *twin.Server
	backend *httpBackend
	// backendConfig is the settings of that backend.
	backendConfig string
	// code is the file with the resources, and values the one with their variables.
	code, values string
	// args are those of akshift, besides the cluster and the code.
	args []string
	// tfArgs go to each run of the program by the team itself.
	tfArgs []string
	// bin is the value of --terraform-bin, and temp is TMPDIR.
	bin, temp string
}

func newTeam(t *testing.T, program string) *team {
	t.Helper()
	c := testenv.Example(t, "sandbox-az")
	work := testenv.Edits{"mode": `"User"`}.On(c.Pools()[0].Resource).WithID(c.ID().Child("agentPools", "work"))
	c.Resource = c.WithPool(aks.Pool{Resource: work})
	m := &team{
		workspace: newWorkspace(t), program: program, bin: program, cluster: c, backend: new(httpBackend), temp: t.TempDir(),
		code: "infra/main.tf", values: "infra/terraform.tfvars", args: []string{"--to", "overlay"},
	}
	// Terragrunt sends no telemetry unless it is given an exporter.
	m.env = append(m.env, "TMPDIR="+m.temp, "TG_TELEMETRY_TRACE_EXPORTER=none", "TG_TELEMETRY_METRIC_EXPORTER=none")
	m.azure = m.serve(c)
	server := httptest.NewServer(m.backend)
	t.Cleanup(server.Close)
	m.backendConfig = fmt.Sprintf("address = %q\nlock_address = %[1]q\nunlock_address = %[1]q\n", server.URL)
	m.run(0, "git", "init", "--quiet")
	m.write("dns-prefix", "sandbox-dns")

	if program != withTerragrunt {
		m.write(m.code, teamCode)
		m.write(m.values, teamValues+"prefix_file = \"../dns-prefix\"\n")
		m.useBackend("backend \"http\" {\n" + m.backendConfig + "}")
		return m
	}
	m.code, m.values, m.bin = "modules/aks/main.tf", "infra/terragrunt.hcl", withTerraform
	m.env = append(m.env, "TG_TF_PATH="+withTerraform)
	m.write(m.code, teamCode)
	m.useBackend(`backend "http" {}`)
	m.write("root.hcl", "remote_state {\nbackend = \"http\"\nconfig = {\n"+m.backendConfig+"}\n}\n")
	m.write(m.values, `
include "root" { path = find_in_parent_folders("root.hcl") }

terraform {
  source = "../modules/aks"
}

inputs = {
`+teamValues+`prefix_file = "${get_repo_root()}/dns-prefix"
}
`)
	return m
}

// beside returns the path of a file in the folder of the resources.
func (m *team) beside(name string) string { return filepath.Join(filepath.Dir(m.code), name) }

func (m *team) useBackend(block string) {
	m.write(m.beside("backend.tf"), "terraform {\n"+block+"\n}\n")
}

func (m *team) add(file, text string) { m.write(file, m.read(file)+text+"\n") }

// addToCluster puts text into the cluster's resource block.
func (m *team) addToCluster(text string) { m.edit(m.code, "  identity {", text+"\n  identity {") }

// tf runs the team's program in its folder, which must succeed.
func (m *team) tf(args ...string) string {
	m.Helper()
	args = slices.Concat(args, m.tfArgs)
	if m.program == withTerragrunt {
		return m.run(0, m.program, slices.Concat([]string{"run", "--working-dir", "infra", "--"}, args)...)
	}
	return m.run(0, m.program, append([]string{"-chdir=infra"}, args...)...)
}

func (m *team) importBlocks() string {
	id := m.cluster.ID().Canonical()
	return fmt.Sprintf("import {\nto = %s\nid = %q\n}\nimport {\nto = %s\nid = %q\n}\n", teamCluster, id, teamPool, id.Child("agentPools", "work"))
}

// adopt puts the cluster and its pool into the state.
func (m *team) adopt(args ...string) {
	m.Helper()
	m.write("infra/import.tf", m.importBlocks())
	m.tf(append([]string{"apply", "-auto-approve"}, args...)...)
	m.run(0, "rm", "infra/import.tf")
}

// changeInAzure changes the cluster behind Terraform's back.
func (m *team) changeInAzure(edits testenv.Edits) {
	m.cluster = testenv.Edit(m.cluster, edits)
	m.azure.Put(m.cluster.Resource)
}

// intercept has akshift run a shell script, which gets the arguments and may change them, before each
// run of Terraform.
func (m *team) intercept(script string) {
	m.Helper()
	program, err := exec.LookPath(m.bin)
	m.check(err)
	m.bin = filepath.Join(m.TempDir(), m.bin)
	m.check(os.WriteFile(m.bin, fmt.Appendf(nil, "#!/bin/sh\n%s\nexec %s \"$@\"\n", script, program), 0o755))
}

// migrate returns the arguments of akshift. Only the checks inside the cluster may go unchecked.
func (m *team) migrate(more ...string) []string {
	code := []string{"migrate", "sandbox", "--terraform", "infra", "--terraform-bin", m.bin, "--accept", "not-checked:sandbox", "--poll-interval", "10ms"}
	return slices.Concat(code, m.args, more)
}

// files returns the content of the repository, less what the programs keep for themselves.
func (m *team) files() map[string]string {
	m.Helper()
	files := map[string]string{}
	m.check(fs.WalkDir(os.DirFS(m.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.Type().IsRegular():
			files[name] = m.read(name)
		}
		return nil
	}))
	return files
}
