package verify_test

import "testing"

func TestAPoolIsHeldAgainstItsCluster(t *testing.T) {
	const at, running = "body.properties.", `{"kubernetesVersion": "1.33"}`
	quiet, upgrade := planned("cluster", "no-op"), planned("cluster", "update", `kubernetes_version="1.34"`)
	later := []string{`kubernetes_cluster_id=null`, `/change.after_unknown.kubernetes_cluster_id=true`}
	ahead := armPool("create", at+`orchestratorVersion="1.34"`)
	planCases{
		"Windows on kubenet": {planOf(quiet, pool("create", `os_type="Windows"`)), "change-rejected", "os_type"},
		"both new":           {planOf(planned("cluster", "create"), pool("create", append(later, `os_type="Windows"`)...)), "change-rejected", "kubenet"},
		"no cluster":         {planOf(pool("create", `os_type="Windows"`)), "", ""},
		"a Spot system pool": {planOf(pool("create", `mode="System"`, `priority="Spot"`)), "change-rejected", "Spot"},
		"no node":            {planOf(pool("create", `mode="System"`, `auto_scaling_enabled=true`, `min_count=0`, `max_count=3`)), "change-rejected", "min_count"},
		"a default pool": {
			planOf(planned("cluster", "create", `default_node_pool.0.min_count=3`, `default_node_pool.0.max_count=2`)),
			"change-rejected", "default_node_pool[0].min_count",
		},
		"ahead":           {planOf(quiet, pool("create", `orchestrator_version="1.34"`)), "change-rejected", "newer version than its control plane"},
		"with an upgrade": {planOf(upgrade, pool("create", `orchestrator_version="1.34"`)), "change-irreversible", ""},
		"azapi, ahead":    {planOf(armCluster("no-op"), ahead), "change-rejected", "newer version than its control plane"},
		"with a patch":    {planOf(armCluster("no-op"), armPatch("update", running, at+`kubernetesVersion="1.34"`), ahead), "change-irreversible", ""},
		"an unknown plane": {
			planOf(planned("cluster", "update", `kubernetes_version=null`, `/change.after_unknown.kubernetes_version=true`), pool("create", `orchestrator_version="1.34"`)),
			"value-unknown", "",
		},
	}.run(t)
}
