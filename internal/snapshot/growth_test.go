package snapshot_test

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/snapshot"
	"github.com/akshift/akshift/internal/testenv"
)

// numbered joins n copies of a text, each with its number for every "#".
func numbered(text string, n int, separator string) string {
	copies := make([]string, n)
	for i := range copies {
		copies[i] = strings.ReplaceAll(text, "#", fmt.Sprint(i))
	}
	return strings.Join(copies, separator)
}

// sandbox returns an example cluster as az prints it, on one line and with a "#" in its ID.
func sandbox(b *testing.B) string {
	b.Helper()
	text := jsondoc.MustParse(string(testenv.Read(b, testenv.Repo(b, "examples/sandbox-az.json")[0]))).String()
	return strings.Replace(text, "managedClusters/sandbox", "managedClusters/c#", 1)
}

func BenchmarkGrowth(b *testing.B) {
	one := sandbox(b)
	asYAML, err := yaml.JSONToYAML([]byte(one))
	if err != nil {
		b.Fatal(err)
	}
	const (
		cluster    = `{"id": "` + shop + `", "kubernetesVersion": "1.33", "oidcIssuerProfile": {"enabled": true, "issuerUrl": "https://issuer.example/"}}`
		pool       = `{"id": "` + shop + `/agentPools/p#", "mode": "User", "vmSize": "Standard_D4s_v5", "vnetSubnetId": "` + vnet + `/subnets/s#"}`
		subnet     = `{"id": "` + vnet + `/subnets/s#", "addressPrefix": "10.0.0.0/24"}`
		network    = `{"id": "` + vnet + `", "addressSpace": {}}`
		identity   = group + "/providers/Microsoft.ManagedIdentity/userAssignedIdentities/i#"
		onNetwork  = `{"id": "` + shop + `#", "agentPoolProfiles": [{"name": "a", "vnetSubnetId": "` + vnet + `/subnets/s#"}]}`
		identities = `{"id": "` + identity + `", "principalId": "p#"}
			{"id": "` + identity + `/federatedIdentityCredentials/c", "issuer": "https://issuer.example/"}
			{"id": "` + group + `/providers/Microsoft.Authorization/roleAssignments/a#", "principalId": "p#", "roleDefinitionId": "/r"}`
	)
	clusters := func(all []*aks.Cluster) int { return len(all) }
	related := func(all []*aks.Cluster) int { return len(all[0].Related) / 3 }
	// whole counts the clusters whose network is known.
	whole := func(all []*aks.Cluster) (n int) {
		for _, c := range all {
			if c.Knows(aks.PartNetwork) && len(c.Shares) > 0 {
				n++
			}
		}
		return n
	}
	for _, tt := range []struct {
		name  string
		usual int
		input func(n int) string
		// count finds the size again in what was read.
		count func([]*aks.Cluster) int
	}{
		{"JSON array", 500, func(n int) string { return "[" + numbered(one, n, ",") + "]" }, clusters},
		{"JSON lines", 500, func(n int) string { return numbered(one, n, "\n") }, clusters},
		{"YAML", 200, func(n int) string { return numbered(string(asYAML), n, "---\n") }, clusters},
		{"Resource Graph pages", 500, func(n int) string {
			return numbered(fmt.Sprintf(`{"total_records": %d, "data": [%s]}`, n, one), n, "\n")
		}, clusters},
		{"snapshots", 500, func(n int) string {
			return numbered(strings.Replace(marshal(b, readOne(b, strings.Replace(one, "c#", "cN", 1))), "Clusters/cN", "Clusters/c#", 1), n, "")
		}, clusters},
		{"node pools", 500, func(n int) string { return cluster + network + numbered(pool+subnet, n, "\n") }, func(all []*aks.Cluster) int {
			return len(all[0].Pools())
		}},
		{"related resources", 500, func(n int) string { return cluster + numbered(identities, n, "\n") }, related},
		{"one network and resource group", 300, func(n int) string { return network + numbered(onNetwork+subnet, n, "\n") }, whole},
	} {
		testenv.Growth(b, tt.name, tt.usual, func(b *testing.B, n int) func() {
			b.Helper()
			input := tt.input(n)
			return func() {
				if got := tt.count(readAll(b, input)); got != n {
					b.Fatalf("got %d, want %d", got, n)
				}
			}
		})
	}
}

// BenchmarkGrowthOfInputs gives each cluster in two files.
func BenchmarkGrowthOfInputs(b *testing.B) {
	one := sandbox(b)
	testenv.Growth(b, "files", 200, func(b *testing.B, n int) func() {
		b.Helper()
		inputs := strings.Split(numbered(one, n, "\n"), "\n")
		return func() {
			var set snapshot.Set
			var told warnings
			for i := range 2 * n {
				if err := set.Read(fmt.Sprint(i), strings.NewReader(inputs[i%n])); err != nil {
					b.Fatal(err)
				}
			}
			if members, err := set.Members(&told); err != nil || len(members) != n || len(told) != n {
				b.Fatalf("got %d clusters, %d warnings and %v", len(members), len(told), err)
			}
		}
	})
}
