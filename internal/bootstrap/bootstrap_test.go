package bootstrap

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/testenv"
)

func TestGrants(t *testing.T) {
	host, payments := testenv.Example(t, "sandbox-az"), testenv.Example(t, "payments-prod")
	outside := testenv.Edit(payments, testenv.Edits{
		"/identity.userAssignedIdentities": `{"/subscriptions/s/resourcegroups/ids/providers/Microsoft.ManagedIdentity/userAssignedIdentities/plane": {"clientId": "c"}}`,
	})
	const forPayments = "Contributor on the resource group rg-payments-prod; "
	const forProof = "; Reader on the resource group sandbox_group" // It is in another subscription.
	for want, opts := range map[string]Spec{
		"Contributor on the resource group sandbox_group":                                                                            {},
		"Owner on the subscription " + host.ID().Subscription():                                                                      {Subscription: true, Role: "Owner", For: []*aks.Cluster{host}},
		forPayments + "Network Contributor on rg-payments-network/snet-aks-nodes" + forProof:                                         {For: []*aks.Cluster{payments, payments}},
		forPayments + "Managed Identity Operator on ids/plane; Network Contributor on rg-payments-network/snet-aks-nodes" + forProof: {For: []*aks.Cluster{outside}},
	} {
		var got []string
		for _, g := range New(host, opts).Grants {
			got = append(got, g.Role+" on "+g.Where())
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCodeFitsEachProviderSchema(t *testing.T) {
	planned := Planned(aks.ClusterID(AnySubscription, "g", "n"), "chinanorth3")
	for release, provider := range testenv.Providers(t) {
		for _, in := range []*Install{New(planned, Spec{New: true}), New(testenv.Example(t, "sandbox-az"), Spec{})} {
			for _, f := range in.Files() {
				if filepath.Ext(f.Name) != ".tf" {
					continue
				}
				for _, fault := range provider.Faults(f.Data) {
					t.Errorf("%s, %s: %s", release, f.Name, fault)
				}
			}
		}
	}
	if code := New(planned, Spec{New: true}).operator().Bytes(); !bytes.Contains(code, []byte("management.chinacloudapi.cn")) {
		t.Errorf("the operator is not told its cloud:\n%s", code)
	}
}

func TestChartSources(t *testing.T) {
	t.Chdir(t.TempDir())
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	files, description := tar.NewWriter(zipped), []byte("version: 2.19.0\n")
	err := files.WriteHeader(&tar.Header{Name: "aso/Chart.yaml", Size: int64(len(description))})
	_, written := files.Write(description)
	if err := errors.Join(err, written, files.Close(), zipped.Close(), os.WriteFile("aso.tgz", archive.Bytes(), 0o644)); err != nil {
		t.Fatal(err)
	}
	for _, tc := range [][3]string{
		{"oci://mirror.example/charts/azure-service-operator/", "2.19.0", "{oci://mirror.example/charts azure-service-operator 2.19.0}"},
		{"aso.tgz", "", "/aso.tgz 2.19.0}"},
		{"aso.tgz", "2.20.0", "is version 2.19.0"},
		{"", "2.22", "is not an exact version"},
		{"", ">=2.20.0", "is not an exact version"},
		{"https://mirror.example/charts?sig=hunter2", "", "must not contain credentials"},
		{"absent", "", "is not a Helm chart"},
		{"https://u:hunter2@mirror.example", "", "must not contain credentials"},
	} {
		if got := fmt.Sprint(ASOChart.From(tc[0], tc[1])); !strings.Contains(got, tc[2]) || strings.Contains(got, "hunter2") {
			t.Errorf("%s: got %s, want %s", tc[0], got, tc[2])
		}
	}
}

func TestAnUpgradeDoesNotSkipAMajorVersion(t *testing.T) {
	seen := &Seen{Operator: kube.New(kube.Deployment.In(aso.Namespace, "operator")).Set("metadata.labels", jsondoc.MustParse(`{"app.kubernetes.io/version": "v2.20.0"}`))}
	for version, want := range map[string]bool{"2.20.1": false, "v2.21.0": false, "2.22.0": true, "3.1.0": true} {
		if got := New(testenv.Example(t, "sandbox-az"), Spec{ASO: Chart{Version: version}}).Obstacles(seen); (len(got) > 0) != want {
			t.Errorf("%s: got %v", version, got)
		}
	}
}
