package verify_test

import (
	"testing"

	"github.com/akshift/akshift/internal/jsondoc"
)

func TestKubernetesObjectsInPlans(t *testing.T) {
	const undecided = "change-unclassified"
	object := func(actions string, edits ...string) jsondoc.Value {
		pool := `{"manifest": {"apiVersion": "containerservice.azure.com/v1api20240901", "kind": "ManagedClustersAgentPool"}}`
		return planOf(entry("kubernetes_manifest", jsondoc.MustParse(pool), actions, edits...))
	}
	text := func(kind, actions string, edits ...string) jsondoc.Value {
		return planOf(entry("kubectl_manifest", jsondoc.MustParse(`{"yaml_body": "kind:\t`+kind+`\nspec: hunter2"}`), actions, edits...))
	}
	planCases{
		"ASO's":          {object("update", `manifest.spec.count=2`), undecided, "may change a cluster"},
		"a new one":      {object("create"), undecided, ""},
		"its deletion":   {object("delete"), undecided, "may delete a cluster"},
		"left alone":     {object("no-op"), "", "sends nothing"},
		"CAPZ's":         {text("AzureManagedControlPlane", "create"), undecided, ""},
		"another for it": {text("MachinePool", "update", `yaml_body="kind: ConfigMap"`), undecided, ""},
		"a workload":     {text("Deployment", "update"), "", "does not describe a cluster"},
		"an unknown one": {text("Deployment", "create", `yaml_body=null`, `/change.after_unknown.yaml_body=true`), "value-unknown", ""},
	}.run(t)
}
