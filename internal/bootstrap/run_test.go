package bootstrap

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/azure"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/ui"
)

// The first release began its sample with another comment than the one in the frozen script.
func TestFirstReleaseIsRecognisedByItsTerraformAlone(t *testing.T) {
	root := t.TempDir()
	frozen := txtar.Parse(testenv.Read(t, testenv.Repo(t, "cmd/akshift/testdata/script/bootstrap/first_release.txtar")[0]))
	if err := txtar.Write(frozen, root); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(root, "aso", "sample.yaml")
	_, object, _ := strings.Cut(string(testenv.Read(t, path)), "\n")
	sample := "# To try the operator: kubectl apply -f sample.yaml\n" + object
	if err := os.WriteFile(path, []byte(sample), 0o644); err != nil {
		t.Fatal(err)
	}

	spec := Spec{For: []*aks.Cluster{testenv.Example(t, "payments-prod")}, ASO: ASOChart, CertManager: CertManagerChart}
	result, err := Run(t.Context(), Options{Spec: spec, Cluster: testenv.Example(t, "sandbox-az"), Dir: filepath.Dir(path)}, Deps{
		Connect:  func(context.Context, *aks.Cluster) (*kube.Client, error) { return nil, azure.ErrOffline },
		Progress: ui.NewWriter(io.Discard),
	})
	if err != nil || !result.Findings.Contains(finding.CodeOfEarlierRelease) {
		t.Errorf("the folder was not recognised: %v", err)
	}
	if got := string(testenv.Read(t, path)); got != sample {
		t.Errorf("the sample was rewritten:\n%s", got)
	}
}
