package snapshot_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/snapshot"
)

func TestOtherFormsAreNamed(t *testing.T) {
	const (
		subscription = "--subscription 11111111-2222-4333-8444-555555555555"
		showShop     = "; save the cluster with: az aks show " + subscription + " -g rg -n shop -o json\n" +
			"Or, in PowerShell: (Invoke-AzRestMethod -Path '" + shop + "?api-version=2025-10-01').Content"
		object   = "this is an Azure PowerShell object (from Get-AzAksCluster, Get-AzResource or the like), which leaves out settings"
		template = "1:1: this is an ARM deployment template, which has no resource IDs and does not show the live state"
		state    = "1:1: this is Terraform state, which has only the settings that the provider knows"
		list     = "1:1: this is PowerShell's list output (Format-List), which leaves out settings"
		csv      = "1:1: this is CSV, which cannot hold a cluster's nested settings"
		exported = `{"contentVersion": "1.0.0.0", "parameters": {"managedClusters_shop_name": {"defaultValue": "shop"}}, "resources": [
			{"type": "Microsoft.ContainerService/managedClusters", "name": "[parameters('managedClusters_shop_name')]"},
			{"type": "Microsoft.ContainerService/managedClusters/agentPools", "name": "[concat('shop', '/a')]"}]}`
	)
	cmdlet := func(id string) string { return `{"Id": "` + id + `", "KubernetesVersion": "1.33"}` }
	for _, tt := range []struct{ name, input, want string }{
		{"Get-AzAksCluster", cmdlet(shop), "1:1: " + object + showShop},
		{"several", "[" + cmdlet(shop) + "," + cmdlet(shop+"2") + "]", "1:2: " + object + "; list the clusters with: az aks list " + subscription + " -o json"},
		{
			"several subscriptions", "[" + cmdlet(shop) + "," + cmdlet(strings.Replace(shop, "1", "2", 1)) + "]",
			"1:2: " + object + "; list the clusters of each subscription with: az aks list --subscription ID -o json",
		},
		{
			"a name that needs quotes", cmdlet(strings.Replace(shop, "/rg/", "/it's $(x)/", 1)),
			"1:1: " + object + "; save the cluster with: az aks show " + subscription + ` -g 'it'\''s $(x)' -n shop -o json`,
		},
		{"ToJsonString", `{"id": "` + shop + `", "resourceGroupName": "rg", "agentPoolProfiles": []}`, "1:1: " + object + showShop},
		{"Get-AzResource", `{"ResourceId": "` + shop + `", "Properties": {"kubernetesVersion": "1.33"}}`, "1:1: " + object + showShop},
		{"Get-AzVirtualNetwork", shopWith(`"fqdn": "a"`) + cmdlet(vnet), "3:1: " + object + "; save it again with: az network vnet show --ids ID -o json"},
		{"Get-AzResourceGroup", `{"ResourceId": "` + group + `"}`, "1:1: " + object + "; save it again with: az group show -n GROUP -o json"},
		{
			"a failed Invoke-AzRestMethod", `{"StatusCode": 404, "Content": "{\"error\": {\"code\": \"NotFound\", \"message\": \"Gone\"}}"}`,
			`1:32: this is an error from Azure: "NotFound: Gone"` + showAgain,
		},
		{"an empty response", `{"StatusCode": 204, "Content": ""}`, "1:32: the Content of this response is not one valid JSON document" + showAgain},
		{
			"a hash table past the depth", shopWith(`"networkProfile": "System.Collections.Hashtable"`),
			"2:19: PowerShell's ConvertTo-Json cut off the settings below this point, because its -Depth was too low" + showAgain,
		},
		{"Format-List", "\r\nProvisioningState : Succeeded\r\nId                : " + shop + "\r\n", list + showShop},
		{"Format-List, wrapped", "Fqdn : a\nId   : " + strings.TrimSuffix(shop, "op") + "\n       op\nName : shop\n", list + showShop},
		{"Format-Table", "\nName Location\n---- --------\nshop westeurope\n", "2:1: this is the output of -o table or Format-Table, which leaves out most settings" + showAgain},
		{"Export-Csv", "\"Id\",\"Name\"\r\n\"" + shop + "\",\"shop\"\r\n", csv + showShop},
		{"Export-Csv with its type", "#TYPE Microsoft.Azure.Commands.Aks.Models.PSKubernetesCluster\nName\nshop\n", csv + showAgain},
		{"Export-Clixml", `<Objs Version="1.1.0.1"><S N="Id">` + shop + `</S></Objs>`, "1:1: this is PowerShell's XML (Export-Clixml), which akshift cannot read" + showShop},

		{"portal export", exported, template + "; save the cluster with: az aks show -g GROUP -n shop -o json"},
		{"ARM's export", `{"template": ` + exported + `}`, template + "; save the cluster with: az aks show -g GROUP -n shop -o json"},
		{"az group export", strings.Replace(exported, `"defaultValue": "shop"`, `"type": "String"`, 1), template + showAgain},
		{"a template with a comment", strings.Replace(exported, "[\n", "[ // The cluster.\n", 1), template + showAgain},
		{
			"one resource of a template", `{"type": "Microsoft.ContainerService/managedClusters", "apiVersion": "2025-10-01", "kind": "Base", "name": "shop"}`,
			strings.Replace(template, "is an", "is a resource of an", 1) + "; save the cluster with: az aks show -g GROUP -n shop -o json",
		},
		{
			"Bicep", "// Exported.\nparam name string = 'shop'\nresource aks 'Microsoft.ContainerService/managedClusters@2025-10-01' = {\n  name: name\n}\n",
			"1:1: this is a Bicep file, which has no resource IDs and does not show the live state" + showAgain,
		},
		{"state", `{"terraform_version": "1.9.0", "resources": [{"instances": [{"attributes": {"id": "` + shop + `"}}]}]}`, state + showShop},
		{"plan", `{"terraform_version": "1.9.0", "planned_values": {}}`, "1:1: this is a Terraform plan; check it with: akshift verify --plan FILE"},
		{"code", "resource \"azurerm_kubernetes_cluster\" \"this\" {\n}\n", "1:1: this is Terraform code, which does not show the live state" + showAgain},
		{"manifest", "apiVersion: v1\nkind: Secret\ntype: Opaque\n", "1:1: this is a Kubernetes manifest; check ASO or CAPZ manifests with: akshift verify --manifests FILE"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			_, err := snapshot.Read("in", strings.NewReader(tt.input))
			if got, want := fmt.Sprint(err), "in:"+tt.want; got != want {
				t.Errorf("\n got %s\nwant %s", got, want)
			}
		})
	}
}
