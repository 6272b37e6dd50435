package verify_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/verify"
)

const (
	group  = "/subscriptions/s/resourceGroups/g"
	subnet = group + "/providers/Microsoft.Network/virtualNetworks/v/subnets/nodes"
	prod   = group + "/providers/Microsoft.ContainerService/managedClusters/prod"
)

// live holds the attributes of each resource, by the last word of its type.
var live = map[string]string{
	"cluster": `{"id": "` + prod + `", "name": "prod", "kubernetes_version": "1.33", "current_kubernetes_version": "1.33.2", "tags": {"a": "1", "b": "2"},
		"default_node_pool": [{"name": "system", "vm_size": "D4", "vnet_subnet_id": "` + subnet + `", "kubelet_config": []}],
		"network_profile": [{"network_plugin": "kubenet", "network_policy": "", "network_data_plane": "azure", "pod_cidr": "10.244.0.0/16"}],
		"service_principal": [{"client_id": "c", "client_secret": "hunter2"}], "azure_active_directory_role_based_access_control": []}`,
	"cluster_node_pool":              `{"id": "` + prod + `/agentPools/work", "name": "work", "kubernetes_cluster_id": "` + prod + `", "node_taints": ["a=b:NoSchedule"]}`,
	"resource_group":                 `{"id": "` + group + `", "name": "g"}`,
	"subnet_route_table_association": `{"subnet_id": "` + subnet + `"}`,
	"subnet":                         `{"id": "` + subnet + `", "address_prefixes": ["10.0.0.0/24"]}`,
}

// planned returns a resource's change: its actions, and edits as path=JSON. The paths
// start at the change, or else at the values after it.
func planned(typ, actions string, edits ...string) jsondoc.Value {
	before := jsondoc.MustParse(live[typ])
	if typ = "azurerm_" + typ; strings.Contains(typ, "cluster") {
		typ = strings.Replace(typ, "_", "_kubernetes_", 1)
	}
	return entry(typ, before, actions, edits...)
}

// entry is [planned] for any type and attributes.
func entry(typ string, attributes jsondoc.Value, actions string, edits ...string) jsondoc.Value {
	v := jsondoc.Object(jsondoc.Fields{
		"address": jsondoc.String(`module.m["k"].` + typ + ".x"), "mode": jsondoc.String("managed"), "type": jsondoc.String(typ),
		"change": jsondoc.Object(jsondoc.Fields{"actions": jsondoc.Strings(strings.Fields(actions)...), "before": attributes, "after": attributes}),
	})
	switch actions {
	case "create":
		v = v.Without("change.before").Without("change.after.id").With("change.after_unknown.id", jsondoc.Bool(true))
	case "delete":
		v = v.Without("change.after")
	}
	for _, e := range edits {
		path, value, _ := strings.Cut(e, "=")
		path, whole := strings.CutPrefix(path, "/")
		if !whole {
			path = "change.after." + path
		}
		v = v.With(path, jsondoc.MustParse(value))
	}
	return v
}

func planOf(changes ...jsondoc.Value) jsondoc.Value {
	return jsondoc.MustParse(`{"format_version": "1.2", "planned_values": {}}`).With("resource_changes", jsondoc.Array(changes...))
}

func TestPlans(t *testing.T) {
	update := func(edits ...string) jsondoc.Value { return planOf(planned("cluster", "update", edits...)) }
	quiet := planned("cluster", "no-op")
	planCases{
		"nothing":             {planOf(), "", ""},
		"forgetting":          {planOf(planned("cluster", "forget")), "", ""},
		"a tag taken out":     {update(`tags.a=null`), "", "in-place update"},
		"the running version": {update(`kubernetes_version="1.33.2"`), "", ""},
		"an unknown tag":      {update(`/change.after_unknown={"tags": {"a": true}, "fqdn": true}`), "", "not known yet"},
		"all tags":            {update(`tags=null`), "wiped-by-omission", "a, b"},
		"a tag from outside": {
			update(`tags.a=null`).With("resource_drift", jsondoc.Array(planned("cluster", "update", `/change.before.tags.a=null`))), "wiped-by-omission", "removes a.",
		},
		"taints":              {planOf(planned("cluster_node_pool", "update", `node_taints=[]`)), "wiped-by-omission", ""},
		"an upgrade":          {update(`kubernetes_version="1.34"`), "change-irreversible", ""},
		"a downgrade":         {update(`kubernetes_version="1.32"`), "change-rejected", ""},
		"Entra ID":            {update(`azure_active_directory_role_based_access_control=[{"tenant_id": "t"}]`), "change-irreversible", ""},
		"an empty block":      {update(`default_node_pool.0.kubelet_config=[{}]`), "change-rebuilds", "the apply fails"},
		"an old name":         {update(`default_node_pool.0.enable_host_encryption=true`), "change-rebuilds", ""},
		"a new attribute":     {update(`warp_drive=true`), "change-unclassified", "warp_drive"},
		"an unknown subnet":   {update(`default_node_pool.0.vnet_subnet_id=null`, `/change.after_unknown={"default_node_pool": [{"vnet_subnet_id": true}]}`), "value-unknown", ""},
		"an unknown block":    {update(`network_profile=null`, `/change.after_unknown={"network_profile": true}`), "value-unknown", ""},
		"a secret":            {update(`service_principal.0.client_secret="hunter2 too"`), "change-reimages", "a sensitive value"},
		"a marked value":      {update(`tags.a="hunter2"`, `/change.after_sensitive={"tags": {"a": true}}`), "", "a sensitive value"},
		"a proxy password":    {update(`http_proxy_config=[{"http_proxy": "http://u:hunter2@proxy"}]`), "change-reimages", "a sensitive value"},
		"an autoscaled count": {update(`default_node_pool.0.auto_scaling_enabled=true`, `default_node_pool.0.max_count=5`, `default_node_pool.0.node_count=3`), "apply-fails", "while it is autoscaled"},
		"a pool's own count":  {planOf(planned("cluster_node_pool", "update", `auto_scaling_enabled=true`, `max_count=5`, `node_count=3`)), "", ""},
		"limits left behind":  {planOf(planned("cluster_node_pool", "update", `auto_scaling_enabled=false`, `max_count=5`)), "apply-fails", "cannot have min_count or max_count"},
		"crossed limits":      {planOf(planned("cluster_node_pool", "update", `auto_scaling_enabled=true`, `min_count=6`, `max_count=5`)), "apply-fails", "Raise"},
		"an unknown limit":    {planOf(planned("cluster_node_pool", "update", `auto_scaling_enabled=true`, `/change.after_unknown={"max_count": true}`)), "", ""},
		"no override":         {update(`/change.before.upgrade_override=[{"force_upgrade_enabled": false}]`), "apply-fails", "cannot be removed"},
		"free cost analysis":  {update(`cost_analysis_enabled=true`, `sku_tier="Free"`), "apply-fails", "Free tier"},
		"two channels":        {update(`automatic_upgrade_channel="node-image"`, `node_os_upgrade_channel="None"`), "apply-fails", "NodeImage"},
		"an unsent policy":    {update(`network_profile.0.network_policy="calico"`), "change-reimages", "does not send a new network policy"},
		"a lost host group": {
			update(`/change.before.default_node_pool.0.host_group_id="h"`, `default_node_pool.0.host_group_id="h"`, `default_node_pool.0.vm_size="D8"`), "change-rebuilds", "without its gpu_driver and host_group_id",
		},
		"a licence":        {update(`/change.before.windows_profile=[{"admin_username": "a"}]`, `windows_profile=[{"admin_username": "a", "license": "Windows_Server"}]`), "change-unclassified", "empty password"},
		"an error":         {planOf().With("errored", jsondoc.Bool(true)), "plan-errored", ""},
		"a deferral":       {planOf().With("deferred_changes", jsondoc.Array(jsondoc.Value{}.With("resource_change", quiet))), "plan-incomplete", ""},
		"a taint":          {planOf(planned("cluster", "delete create", `/action_reason="replace_because_tainted"`)), "change-replaces", "untaint"},
		"a rename":         {planOf(planned("cluster", "delete"), planned("cluster", "create", `/address="new"`, `/change.before=null`)), "change-replaces", "moved block"},
		"its group":        {planOf(quiet, planned("resource_group", "delete")), "change-replaces", ""},
		"its subnet":       {planOf(quiet, planned("subnet", "update", `address_prefixes=["10.1.0.0/24"]`)), "change-rejected", ""},
		"new routes":       {planOf(quiet, planned("subnet_route_table_association", "create", `/change.before=null`)), "change-unclassified", "routes"},
		"another group":    {planOf(quiet, planned("resource_group", "delete", `/change.before.id="`+group+`2"`)), "", "No cluster in this plan"},
		"a tag of 0":       {update(`/change.before.tags={"a": "false"}`, `tags={"a": "0"}`), "", `{"a":"false"} → {"a":"0"}`},
		"a lost 0":         {update(`/change.before.tags={"a": "0"}`, `tags={"b": "0"}`), "", `{"a":"0"} → {"b":"0"}`},
		"an empty tag":     {update(`/change.before.tags={"a": ""}`, `tags={"b": ""}`), "", `{"a":""} → {"b":""}`},
		"a label of false": {planOf(pool("update", `/change.before.node_labels={"spot": "false"}`, `node_labels={}`)), "wiped-by-omission", "spot"},
		"a surge of 0": {
			planOf(pool("update", `/change.before.upgrade_settings=[{"max_surge": ""}]`, `upgrade_settings=[{"max_surge": "0"}]`)), "", `max_surge: not set → "0"`,
		},
		"an autoscaler's false": {
			update(`/change.before.auto_scaler_profile=[{"max_graceful_termination_sec": "0"}]`, `auto_scaler_profile=[{}]`), "", `"0" → not set`,
		},
		"an old provider's pod range": {
			planOf(planned("cluster", "delete create", `/change.replace_paths=[["network_profile", 0, "pod_cidr"]]`,
				`/change.before.network_profile=[{"network_plugin": "azure", "pod_cidr": ""}]`,
				`network_profile=[{"network_plugin": "azure", "network_plugin_mode": "overlay", "pod_cidr": "10.8.0.0/16"}]`)),
			"change-replaces", "Use azurerm 4.66 or later. Or migrate with `akshift migrate",
		},
	}.run(t)
}

func pool(actions string, edits ...string) jsondoc.Value {
	return planned("cluster_node_pool", actions, edits...)
}

// planCases holds plans, each with the codes of its blockers and undecided findings, and words that its report must have.
type planCases map[string]struct {
	plan       jsondoc.Value
	want, says string
}

func (cases planCases) run(t *testing.T) {
	t.Helper()
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) { checkPlan(t, tc.plan.String(), tc.want, tc.says) })
	}
}

func checkPlan(t *testing.T, text, want, says string) {
	t.Helper()
	r, err := verify.Plan([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	said := fmt.Sprint(r.Findings, r.Inputs)
	if got := strings.Join(grave(r), " "); got != want || !strings.Contains(said, says) || strings.Contains(jsondoc.From(r).String(), "hunter2") {
		t.Errorf("got %q, want %q and the words %q, and no secret:\n%s", got, want, says, said)
	}
}

func TestRootCauseIsNamedOnce(t *testing.T) {
	r, err := verify.Plan([]byte(planOf(
		planned("cluster_node_pool", "delete create", `/change.replace_paths=[["kubernetes_cluster_id"]]`),
		planned("cluster", "delete create", `/change.replace_paths=[["location"]]`),
		planned("resource_group", "delete create", `name="h"`, `/change.replace_paths=[["name"]]`),
	).String()))
	if err != nil || len(r.Findings) != 1 || !strings.Contains(r.Findings[0].Message, `name: "g" → "h"`) || !strings.Contains(r.Findings[0].Message, "node_pool") {
		t.Errorf("got %v, %v", r, err)
	}
}

func TestFailOnMovesTheLineAndNoAccident(t *testing.T) {
	plan := planOf(planned("cluster", "update", `tags=null`, `sku_tier="Standard"`, `default_node_pool.0.vm_size="D8"`)).String()
	for line, want := range map[aks.Impact]string{
		aks.InPlace: "change-in-place change-rebuilds wiped-by-omission", aks.Rebuilds: "change-rebuilds wiped-by-omission", aks.Replaces: "wiped-by-omission",
	} {
		r, _ := verify.Plan([]byte(plan))
		if r.FailOn(line); strings.Join(grave(r), " ") != want {
			t.Errorf("%s: got %v", line, grave(r))
		}
	}
}

func TestPlanFiles(t *testing.T) {
	plan := planOf(planned("cluster", "delete")).String()
	wide := []byte("\xff\xfe")
	for _, unit := range utf16.Encode([]rune(plan + "\r\n")) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, text := range []string{"\ufeff" + plan, string(wide)} {
		if r, err := verify.Plan([]byte(text)); err != nil || !r.Findings.Has(finding.Blocker) {
			t.Errorf("%.9q: got %v, %v", text, r, err)
		}
	}
	for text, want := range map[string]string{
		"": "empty", plan[:200]: "truncated", "Terraform will perform": "line 1 is not JSON", `{"@level": "info"}` + "\n{}": "the log",
		"{\n\"a\": 1,\n}": "line 2 is not JSON", "[command]/bin/terraform-bin show -json plan\n" + plan: "terraform_wrapper",
		`{"format_version": "1.0", "values": {}}`: "not a plan", `[]`: "not a plan", `{"format_version": "2.0", "planned_values": {}}`: "upgrade",
	} {
		if _, err := verify.Plan([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzPlan(f *testing.F) {
	f.Add(planOf(planned("cluster", "update", `tags=null`, `default_node_pool.0.vm_size="D8"`), planned("subnet", "delete")).String())
	f.Add(planOf(planned("cluster", "delete create", `/change.replace_paths=[["network_profile", 0, "pod_cidr"], ["default_node_pool"], []]`)).String())
	for _, harm := range harms {
		f.Add(planOf(armCluster("no-op"), harm).String())
	}
	f.Fuzz(func(t *testing.T, text string) {
		if r, err := verify.Plan([]byte(text)); err == nil && !slices.Contains(aks.Scale, r.Impact) {
			t.Errorf("the impact is %q", r.Impact)
		}
	})
}
