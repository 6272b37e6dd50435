package terraform

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/xslices"
)

func TestHeld(t *testing.T) {
	const ours, theirs = "11111111-1111-4111-8111-111111111111", "22222222-2222-4222-8222-222222222222"
	id, namesake := aks.ClusterID(ours, "rg-shop", "shop"), aks.ClusterID(theirs, "rg-shop", "shop")
	cluster := func(name, group string) string {
		return fmt.Sprintf("resource \"azurerm_kubernetes_cluster\" \"this\" {\nname = %s\nresource_group_name = %s\n}\n", name, group)
	}
	module := "-- root/aks/main.tf --\nvariable \"name\" {}\nvariable \"group\" { default = \"rg-shop\" }\n" + cluster("var.name", "var.group")
	call := func(arguments string) string {
		return "-- root/main.tf --\nmodule \"aks\" {\nsource = \"./aks\"\n" + arguments + "\n}\n"
	}
	remote := func(from, arguments string) string {
		return fmt.Sprintf("-- root/main.tf --\nmodule \"aks\" {\nsource = %q\n%s\n}\n", from, arguments)
	}
	other := func(from, arguments string) string {
		return strings.Replace(remote(from, arguments), `"aks"`, `"this"`, 1)
	}
	state := func(path string, id aks.ID) string {
		return fmt.Sprintf(`-- root/%s --
{"resources": [{"module": "module.aks", "mode": "managed", "type": "azurerm_kubernetes_cluster", "name": "this", "instances": [{"attributes": {"id": %q}}]}]}
`, path, id)
	}
	const (
		held        = "blocker already-in-terraform"
		unchecked   = "unchecked not-checked"
		byAddress   = "The cluster is not in the state. To import it, run this command with `--address module.aks.azurerm_kubernetes_cluster.this`."
		bySync      = "To update that code to match the cluster, run `akshift sync` on the cluster with `--terraform root`."
		unread      = "warning terraform-module-unread"
		backend     = "terraform {\nbackend \"azurerm\" {}\n}\n"
		computed    = `name = data.azurerm_key_vault_secret.name.value`
		byWorkspace = "for_each = toset(local.names[terraform.workspace])\nname = each.key"
		onlyLive    = `count = terraform.workspace == "live" ? 1 : 0`
		azapi       = "resource \"azapi_resource\" \"aks\" {\ntype = \"Microsoft.ContainerService/managedClusters@2025-01-01\"\nname = \"shop\"\n}\n"
		retired     = "cluster_name = \"shop\"\nresource_group_name = \"rg-shop\""
		downloaded  = "-- root/.terraform/modules/modules.json --\n" + `{"Modules": [{"Key": "aks", "Source": %q, "Dir": "aks"}]}` + "\n"
	)
	for name, tc := range map[string]struct{ files, want, says string }{
		"in the root":               {"-- root/main.tf --\n" + cluster(`"shop"`, `"RG-shop"`), held, "as azurerm_kubernetes_cluster.this."},
		"in a module":               {module + call(`name = "Shop"`), held, byAddress},
		"in another group":          {module + call("name = \"shop\"\ngroup = \"rg-test\""), "", ""},
		"with another name":         {module + call(`name = "shop-2"`), "", ""},
		"switched off":              {module + call("name = \"shop\"\ncount = 0"), "", ""},
		"a data source":             {"-- root/main.tf --\n" + strings.Replace(cluster(`"shop"`, `"rg-shop"`), "resource", "data", 1), "", ""},
		"by for_each":               {module + call("for_each = toset([\"dev\", \"shop\"])\nname = each.key"), held, `'module.aks["shop"].azurerm_kubernetes_cluster.this'`},
		"by terraform.tfvars":       {module + call("name = var.name") + "variable \"name\" {}\n-- root/terraform.tfvars --\nname = \"shop\"\n", held, byAddress},
		"by another var file":       {module + call("name = var.name") + "variable \"name\" {}\n-- root/a.tfvars --\nname = \"a\"\n-- root/b.tfvars --\nname = \"shop\"\n", held, "--var-file root/b.tfvars"},
		"by no var file":            {module + call("name = var.name") + "variable \"name\" {}\n-- root/a.tfvars --\nname = \"a\"\n", "", ""},
		"a variable is lacking":     {module + call("name = var.name") + "variable \"name\" {}\n", unchecked, "no value for var.name"},
		"a computed name":           {module + call(computed), unchecked, "its name is computed"},
		"with another start":        {module + call(`name = "test-${random_id.x.hex}"`), "", ""},
		"the state has another":     {module + call(computed) + state("terraform.tfstate", namesake), "", ""},
		"the state has it":          {module + call(computed) + state("terraform.tfstate", id), held, bySync},
		"another workspace":         {module + call(`name = "dev"`) + state("terraform.tfstate.d/live/terraform.tfstate", id), held, "live/terraform.tfstate already has the cluster"},
		"a state at a path":         {module + call(`name = "dev"`) + "terraform {\nbackend \"local\" { path = \"our.state\" }\n}\n" + state("our.state", id), held, bySync},
		"a broken state":            {module + call(`name = "dev"`) + "-- root/terraform.tfstate --\n{\n", unchecked, "could not be read"},
		"a remote state":            {module + call(`name = "shop"`) + "terraform {\nbackend \"azurerm\" {}\n}\n", held, "If the cluster is in a state, run `akshift sync`"},
		"another subscription":      {module + call(`name = "shop"`) + fmt.Sprintf("provider \"azurerm\" { subscription_id = %q }\n", theirs), "", ""},
		"an import of another":      {module + call(`name = "shop"`) + fmt.Sprintf("import {\nto = module.aks.azurerm_kubernetes_cluster.this\nid = %q\n}\n", namesake), "", ""},
		"an import by for_each":     {module + call("for_each = toset([\"a\"])\n"+computed) + fmt.Sprintf("import {\nfor_each = { a = %q }\nto = module.aks[each.key].azurerm_kubernetes_cluster.this\nid = each.value\n}\n", id), held, `imports the cluster as module.aks["a"]`},
		"in a nested module":        {module + remote("./outer", "") + "-- root/outer/main.tf --\nmodule \"inner\" {\nsource = \"../aks\"\nname = \"shop\"\n}\n", held, "module.aks.module.inner."},
		"a broken module":           {call("") + "-- root/aks/main.tf --\nresource {\n", unchecked, "aks/main.tf:1"},
		"downloaded":                {module + remote("team/cluster/azurerm", `name = "shop"`) + fmt.Sprintf(downloaded, "team/cluster/azurerm"), held, byAddress},
		"not downloaded, of AKS":    {remote("team/aks/azurerm", computed), unchecked, "terraform init"},
		"given the name":            {remote("team/platform/azurerm", `clusters = { a = { name = "shop" } }`), unchecked, "terraform init"},
		"of something else":         {remote("Azure/vnet/azurerm", `name = "hub"`), unread, ""},
		"the name as a key":         {other("git::https://git.example/platform.git", `clusters = { shop = { size = 1 } }`), unchecked, "terraform init"},
		"the name in a set":         {other("team/platform/azurerm", `aks_names = toset(["shop"])`), unchecked, "terraform init"},
		"for each cluster":          {other("team/platform/azurerm", "for_each = local.clusters") + "locals { clusters = { shop = 1 } }\n", unchecked, "terraform init"},
		"the name in a var file":    {other("team/platform/azurerm", "clusters = var.all") + "variable \"all\" {}\n-- root/a.tfvars --\nall = { shop = 1 }\n", unchecked, "terraform init"},
		"given node pools":          {other("team/platform/azurerm", `node_pools = {}`), unchecked, "terraform init"},
		"named for Kubernetes":      {other("git::https://git.example/terraform-azurerm-kubernetes.git?ref=v1", ""), unchecked, "terraform init"},
		"a naming module":           {other("Azure/naming/azurerm", `suffix = ["shop"]`), unread, ""},
		"a namesake database":       {other("team/postgres/azurerm", `name = "shop"`), unread, ""},
		"a namespace module":        {other("git::https://git.example/kubernetes-namespace.git", `name = "shop"`), unread, ""},
		"for the cluster's inside":  {other("team/namespace/kubernetes", `cluster = "shop"`), unread, ""},
		"named by the workspace":    {module + call(`name = terraform.workspace`) + backend, held, "In a workspace named shop, "},
		"grouped by the workspace":  {module + call("name = \"shop\"\ngroup = \"r${terraform.workspace}\"") + backend, held, "named g-shop, "},
		"the workspace, changed":    {module + call(`name = replace(terraform.workspace, "-", "")`), held, "named shop, "},
		"no workspace fits":         {module + call(`name = "test-${terraform.workspace}"`) + backend, "", ""},
		"in a workspace's map":      {module + call(byWorkspace) + `locals { names = { default = [], live = ["shop"] } }`, held, "Select that workspace. If the cluster is in a state"},
		"in no workspace's map":     {module + call(byWorkspace) + `locals { names = { default = [], live = ["blog"] } }`, "", ""},
		"on in one workspace":       {module + call("name = \"shop\"\n"+onlyLive) + state("terraform.tfstate", namesake), held, "named live, "},
		"computed in a workspace":   {module + call(computed+"\n"+onlyLive), unchecked, "its name is computed"},
		"by azapi":                  {"-- root/main.tf --\n" + azapi, held, fmt.Sprintf("add an import block with `to = azapi_resource.aks` and `id = %q`", id)},
		"a value of the wrong type": {module + call("name = var.names[0]") + "variable \"names\" {\ntype = list(string)\ndefault = 1\n}\n", unchecked, "Terraform rejects the value of var.names"},
		"the retired module":        {remote("Azure/aks/azurerm", retired), held, "--replace-module module.aks`"},
		"retired and downloaded":    {module + remote("Azure/aks/azurerm", `name = "shop"`) + fmt.Sprintf(downloaded, "Azure/aks/azurerm"), held, "--replace-module module.aks`"},
		"retired, in the state":     {remote("Azure/aks/azurerm", computed) + state("terraform.tfstate", id), held, "--replace-module module.aks`"},
		"retired, for another":      {remote("Azure/aks/azurerm", strings.Replace(retired, `"shop"`, `"dev"`, 1)), "", ""},
		"akshift's own file":        {fmt.Sprintf("-- root/shop.tf --\n# %s.\n# %s\n\n", headline, id) + cluster(`"shop"`, `"rg-shop"`), "", ""},
		"no folder":                 {"", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			if err := txtar.Write(txtar.Parse([]byte(tc.files)), "."); err != nil {
				t.Fatal(err)
			}
			found, err := Held(source.Root{Dir: "root", Getenv: func(string) string { return "" }}, id, nil)
			got := xslices.Join(xslices.Map(found, func(f finding.Finding) string { return fmt.Sprint(f.Severity, " ", f.Code) }), ", ")
			if err != nil || got != tc.want || got != "" && !strings.Contains(found[0].Message+found[0].Remedy, tc.says) {
				t.Errorf("got %+v and the error %v, want %q, saying %q", found, err, tc.want, tc.says)
			}
		})
	}
}
