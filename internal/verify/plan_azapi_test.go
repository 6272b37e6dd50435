package verify_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/verify"
)

const (
	clusterAPI = `"Microsoft.ContainerService/managedClusters@2026-03-01"`
	poolAPI    = `"Microsoft.ContainerService/managedClusters/agentpools@2026-03-01"`
	kubeletID  = group + "-ids/providers/Microsoft.ManagedIdentity/userAssignedIdentities/kubelet"
)

// armCluster is shaped as the Verified Module leaves a cluster: with nulls, and a few exported values.
func armCluster(actions string, edits ...string) jsondoc.Value {
	return entry("azapi_resource", jsondoc.MustParse(`{
		"id": "`+prod+`", "name": "prod", "parent_id": "`+group+`", "type": `+clusterAPI+`, "location": "westeurope", "tags": {"a": "1", "b": "2"},
		"identity": [{"type": "UserAssigned", "identity_ids": ["`+kubeletID+`"], "principal_id": ""}],
		"sensitive_body": null, "sensitive_body_version": {"properties.windowsProfile.adminPassword": "1"},
		"body": {"sku": {"name": "Base", "tier": "Free"}, "extendedLocation": null, "properties": {
			"dnsPrefix": "prod", "kubernetesVersion": "1.33", "networkProfile": {"networkPlugin": "kubenet", "podCidr": "10.244.0.0/16", "networkPolicy": null},
			"servicePrincipalProfile": {"clientId": "msi", "secret": "hunter2"},
			"agentPoolProfiles": [{"name": "system", "mode": "System", "vmSize": "D4", "count": 3, "vnetSubnetID": "`+subnet+`", "maxPods": null}]}},
		"output": {"properties": {"currentKubernetesVersion": "1.33.2", "nodeResourceGroup": "nodes",
			"addonProfiles": {"azureKeyvaultSecretsProvider": {"enabled": true, "config": {"rotationPollInterval": "2m"}}}}}}`), actions, edits...)
}

func armPool(actions string, edits ...string) jsondoc.Value {
	return entry("azapi_resource", jsondoc.MustParse(`{"id": "`+prod+`/agentPools/work", "name": "work", "parent_id": "`+prod+`", "type": `+poolAPI+`,
		"body": {"properties": {"vmSize": "D4", "enableAutoScaling": true, "minCount": 1, "maxCount": 3, "nodeTaints": ["a=b:NoSchedule"]}}}`),
		actions, append(edits, `/address="azapi_resource.work"`)...)
}

// armOther is any other azapi resource.
func armOther(kind, id, body, actions string, edits ...string) jsondoc.Value {
	attributes := jsondoc.MustParse(`{"id": "` + id + `", "type": "` + kind + `@2025-01-01", "body": ` + body + `}`)
	return entry("azapi_resource", attributes, actions, append(edits, `/address="azapi_resource.other"`)...)
}

// armPatch merges properties into the cluster.
func armPatch(actions, properties string, edits ...string) jsondoc.Value {
	attributes := jsondoc.MustParse(`{"resource_id": "` + prod + `", "type": ` + clusterAPI + `, "body": {"properties": ` + properties + `}}`)
	return entry("azapi_update_resource", attributes, actions, edits...)
}

func armAction(name, actions string, edits ...string) jsondoc.Value {
	attributes := jsondoc.MustParse(`{"resource_id": "` + prod + `", "type": ` + clusterAPI + `, "action": "` + name + `", "method": "POST", "when": "apply"}`)
	return entry("azapi_resource_action", attributes, actions, edits...)
}

// version1 returns an entry as azapi 1 has it, with JSON in strings.
func version1(v jsondoc.Value) jsondoc.Value {
	for _, path := range []string{"change.before.body", "change.after.body", "change.before.output", "change.after.output"} {
		if value := v.Get(path); value.Exists() {
			v = v.With(path, jsondoc.String(value.String()))
		}
	}
	return v
}

func TestAzapiBodies(t *testing.T) {
	const at, first = "body.properties.", "body.properties.agentPoolProfiles.0."
	update := func(edits ...string) jsondoc.Value { return planOf(armCluster("update", edits...)) }
	unknown := func(path string) []string { return []string{path + "=null", "/change.after_unknown." + path + "=true"} }
	overlay := []string{at + `networkProfile.networkPlugin="azure"`, at + `networkProfile.networkPluginMode="overlay"`}
	window := armOther(string(aks.KindMaintenance), prod+"/maintenanceConfigurations/default", `{"properties": {"maintenanceWindow": {"durationHours": 4}}}`,
		"update", at+"maintenanceWindow.durationHours=6")
	planCases{
		"a tier":            {update(`body.sku.tier="Standard"`, `output=null`, `/change.after_unknown.output=true`), "", `body.sku.tier: "Free" → "Standard"`},
		"an API version":    {update(`type="Microsoft.ContainerService/managedClusters@2026-04-01"`), "", ""},
		"a tag taken out":   {update(`tags.a=null`), "", "in-place update"},
		"all tags":          {update(`tags=null`), "wiped-by-omission", "removes a, b"},
		"an upgrade":        {update(at + `kubernetesVersion="1.34"`), "change-irreversible", ""},
		"the exported one":  {update(at + `kubernetesVersion="1.33.2"`), "", ""},
		"overlay":           {update(overlay...), "change-irreversible", "akshift migrate"},
		"overlay in 1.x":    {planOf(version1(armCluster("update", overlay...))), "change-irreversible", "akshift migrate"},
		"a fixed setting":   {update(at + `dnsPrefix="other"`), "change-rejected", `set body.properties.dnsPrefix to "prod"`},
		"a new setting":     {update(at + `warpDrive=true`), "change-unclassified", "warpDrive"},
		"no identity":       {update(`identity=[]`), "", `"UserAssigned" → "None"`},
		"first configured":  {update(first + `maxPods=30`), "value-unknown", "does not show the live value"},
		"first switched on": {update(at + `oidcIssuerProfile.enabled=true`), "change-irreversible", "has this value already"},
		"as exported":       {update(at + `nodeResourceGroup="nodes"`), "", ""},
		"not as exported":   {update(at + `nodeResourceGroup="other"`), "change-rejected", ""},

		"a pool inside":      {update(first + `vmSize="D8"`), "change-rejected", "body.properties.agentPoolProfiles[0].vmSize"},
		"its count":          {update(first + `count=4`), "", "3 → 4"},
		"another inside":     {update(at + `agentPoolProfiles=[{"name": "more"}]`), "change-rejected", "cannot add a node pool"},
		"a pool":             {planOf(armPool("update", at+`maxCount=5`)), "", "3 → 5"},
		"a pool's taints":    {planOf(armPool("update", at+`nodeTaints=null`)), "wiped-by-omission", ""},
		"a pool's deletion":  {planOf(armPool("delete")), "change-replaces", ""},
		"a maintenance hour": {planOf(window), "", "4 → 6"},

		"an unknown body":    {update(unknown("body")...), "value-unknown", "whole body"},
		"an unknown tier":    {update(append(unknown("body.sku.tier"), append(unknown("location"), unknown("tags")...)...)...), "", "not known yet"},
		"an unknown prefix":  {update(unknown(at + "dnsPrefix")...), "value-unknown", ""},
		"an unknown profile": {update(unknown(at + "aadProfile")...), "value-unknown", ""},
		"an unknown subnet": {
			update(first+"vnetSubnetID=null", `/change.after_unknown.body.properties.agentPoolProfiles=[{"vnetSubnetID": true}]`), "value-unknown", "[0].vnetSubnetID",
		},

		"a secret":         {update(at + `servicePrincipalProfile.secret="hunter2 too"`), "change-reimages", "a sensitive value"},
		"a marked value":   {update(at+`dnsPrefix="hunter2"`, `/change.after_sensitive.body.properties.dnsPrefix=true`), "change-rejected", "a sensitive value"},
		"a marked key":     {update(`tags.hunter2="x"`, `/change.after_sensitive.tags=true`), "", "a sensitive value"},
		"a marked output":  {update(`/change.before.output.properties.nodeResourceGroup="hunter2"`, at+`nodeResourceGroup="x"`, `/change.before_sensitive.output=true`), "change-rejected", ""},
		"a marked range":   {update(append(overlay, at+`networkProfile.podCidr="hunter2"`, `/change.after_sensitive.body.properties.networkProfile.podCidr=true`)...), "change-irreversible", ""},
		"a marked string":  {planOf(version1(armCluster("update", first+`vmSize="hunter2"`, `/change.after_sensitive.body=true`))), "change-rejected", ""},
		"a sensitive body": {update(`sensitive_body={"properties": {"dnsPrefix": "hunter2"}}`), "change-rejected", "a sensitive value"},
		"a new password":   {update(`sensitive_body_version={"properties.windowsProfile.adminPassword": "2"}`), "change-reimages", "adminPassword"},
		"nothing shown":    {update(`output=null`, `/change.after_unknown.output=true`), "change-unclassified", "sensitive_body"},
		"no object":        {update(`body="hunter2"`), "plan-unreadable", ""},
		"two spellings":    {update(`body={"properties": {"DnsPrefix": "other", "dnsPrefix": "prod"}}`), "plan-unreadable", ""},

		"a replacement": {planOf(armCluster("delete create", `body="hunter2"`, `/change.replace_paths=[["body"]]`)), "change-replaces", "A change to body"},
		"its group":     {planOf(armCluster("no-op"), planned("resource_group", "delete")), "change-replaces", ""},
		"azapi's group": {planOf(planned("cluster", "no-op"), armOther(string(aks.KindGroup), group, "{}", "delete")), "change-replaces", ""},
		"its subnet":    {planOf(version1(armCluster("no-op")), armOther(string(aks.KindSubnet), subnet, "{}", "delete")), "change-replaces", ""},
		"other subnets": {planOf(armCluster("no-op"), armOther(string(aks.KindSubnet), subnet+"2", "{}", "delete")), "", "No cluster in this plan uses it"},
		"a lock":        {planOf(armOther(string(aks.KindLock), prod+"/providers/Microsoft.Authorization/locks/l", "{}", "delete")), "", "set-aside"},
		"a namespace":   {planOf(armOther(string(aks.KindCluster)+"/managedNamespaces", prod+"/managedNamespaces/n", "{}", "update")), "", "workloads"},
		"a new child":   {planOf(armOther(string(aks.KindCluster)+"/loadBalancers", prod+"/loadBalancers/l", "{}", "update")), "change-unclassified", ""},
	}.run(t)
}

// shouted returns v with its keys in upper case.
func shouted(v jsondoc.Value) jsondoc.Value {
	switch v.Type() {
	case jsondoc.TypeArray:
		return v.Map(shouted)
	case jsondoc.TypeObject:
		fields := jsondoc.Fields{}
		for key, field := range v.Fields() {
			fields[strings.ToUpper(key)] = shouted(field)
		}
		return jsondoc.Object(fields)
	}
	return v
}

func TestTheCaseOfKeysHidesNothing(t *testing.T) {
	const at = "body.properties."
	overlay := `{"networkPlugin": "azure", "networkPluginMode": "overlay", "podCidr": "10.244.0.0/16"}`
	for name, tc := range map[string]struct {
		entry      jsondoc.Value
		want, says string
	}{
		"no change":     {armCluster("update"), "", ""},
		"overlay":       {armCluster("update", at+"networkProfile="+overlay), "change-irreversible", "akshift migrate"},
		"it in a patch": {armPatch("update", `{"networkProfile": {"networkPlugin": "kubenet"}}`, at+"networkProfile="+overlay), "change-irreversible", ""},
		"a skip":        {armCluster("update", at+`kubernetesVersion="1.36"`), "change-rejected", "skip"},
		"no version":    {armCluster("update", at+`kubernetesVersion="latest"`), "change-rejected", "not a Kubernetes version"},
		"a secret":      {armCluster("update", at+`servicePrincipalProfile.secret="hunter2 too"`), "change-reimages", ""},
		"a pool inside": {armCluster("update", at+`agentPoolProfiles.0.vmSize="D8"`), "change-rejected", ""},
		"a limit":       {armPool("update", at+`minCount=6`), "change-rejected", "greater than maxCount"},
		"a new key":     {armPool("update", at+`powerState.code="Stopped"`), "change-reimages", "stops every node"},
	} {
		const body = "change.after.body"
		for _, e := range []jsondoc.Value{tc.entry, tc.entry.With(body, shouted(tc.entry.Get(body)))} {
			t.Run(name, func(t *testing.T) { checkPlan(t, planOf(e).String(), tc.want, tc.says) })
		}
	}
}

func TestAzapiPatches(t *testing.T) {
	const version = `{"kubernetesVersion": "1.33"}`
	onPool := []string{`resource_id=null`, `parent_id="` + prod + `"`, `name="system"`, `type=` + poolAPI}
	later := []string{`resource_id=null`, `/change.after_unknown.resource_id=true`}
	lookUp := planned("cluster", "read", `/mode="data"`, `/address="data.azurerm_kubernetes_cluster.x"`, `/change.before=null`)
	planCases{
		"an upgrade":        {planOf(armPatch("update", version, `body.properties.kubernetesVersion="1.34"`)), "change-irreversible", ""},
		"less of it":        {planOf(armPatch("update", `{"publicNetworkAccess": "Disabled", "nodeResourceGroup": "n"}`, `body.properties.publicNetworkAccess=null`)), "", ""},
		"its end":           {planOf(armPatch("delete", version)), "", "sends nothing"},
		"harmless, unseen":  {planOf(armPatch("create", `{"disableLocalAccounts": true}`)), "", "in-place update"},
		"dangerous, unseen": {planOf(armPatch("create", version)), "value-unknown", "does not show the live value"},
		"a default, unseen": {planOf(armPatch("create", `{"enableFIPS": false}`, onPool...)), "value-unknown", ""},
		"a network, unseen": {planOf(armPatch("create", `{"networkProfile": {"networkPolicy": "none"}}`)), "value-unknown", ""},
		"as azapi has it":   {planOf(armCluster("no-op"), armPatch("create", version)), "", ""},
		"as azurerm has it": {planOf(planned("cluster", "no-op"), armPatch("create", version)), "", ""},
		"overlay by a patch": {
			planOf(planned("cluster", "no-op"), armPatch("create", `{"networkProfile": {"networkPlugin": "azure", "networkPluginMode": "overlay"}}`)),
			"change-irreversible", "",
		},
		"the first pool":     {planOf(armCluster("no-op"), armPatch("create", `{"vmSize": "D4", "count": 4}`, onPool...)), "", "3 → 4"},
		"its size":           {planOf(planned("cluster", "no-op"), armPatch("create", `{"vmSize": "D8"}`, onPool...)), "change-rejected", `"D4" → "D8"`},
		"it, in the cluster": {planOf(armCluster("no-op"), armPatch("create", `{"agentPoolProfiles": [{"name": "system", "vmSize": "D8"}]}`)), "change-rejected", ""},
		"another's secret": {
			planOf(armCluster("no-op", `/change.before.body.properties.dnsPrefix="hunter2"`, `body.properties.dnsPrefix="hunter2"`, `/change.before_sensitive.body=true`),
				armPatch("create", `{"dnsPrefix": "x"}`)), "change-rejected", "",
		},
		"a new cluster":      {planOf(armCluster("create"), armPatch("create", version, later...)), "", "that the same plan creates"},
		"or one looked up":   {planOf(armCluster("create"), lookUp, armPatch("create", version, later...)), "value-unknown", ""},
		"nothing in the way": {planOf(armPatch("create", "{}", `body=null`)), "change-unclassified", "sensitive_body"},
		"of an identity":     {planOf(armCluster("no-op"), armPatch("delete", "{}", `/change.before.resource_id="`+kubeletID+`"`)), "", "set-aside"},
	}.run(t)
}

func TestActions(t *testing.T) {
	invoke := func(typ string, config jsondoc.Value) jsondoc.Value {
		block := jsondoc.MustParse(`{"address": "action.` + typ + `.x", "type": "` + typ + `", "name": "x"}`)
		return planOf().With("action_invocations", jsondoc.Array(block.With("config_values", config)))
	}
	query := func(name string, edits ...string) jsondoc.Value {
		return armAction(name, "read", append(edits, `/mode="data"`, `/address="data.azapi_resource_action.x"`)...)
	}
	planCases{
		"credentials":        {planOf(armAction("listClusterAdminCredential", "create")), "", "only reads"},
		"a GET":              {planOf(armAction("upgradeProfiles/default", "create", `method="GET"`)), "", "only reads"},
		"a stop":             {planOf(armAction("stop", "create")), "change-reimages", "every node"},
		"a stop forgotten":   {planOf(armAction("stop", "delete")), "", "sends no request"},
		"a stop for later":   {planOf(armAction("stop", "create", `when="destroy"`)), "", "sends no request"},
		"a stop at last":     {planOf(armAction("stop", "delete", `/change.before.when="destroy"`)), "change-reimages", ""},
		"a deletion":         {planOf(armAction("", "create", `method="DELETE"`)), "change-replaces", ""},
		"new certificates":   {planOf(armAction("rotateClusterCertificates", "create")), "change-rebuilds", "downtime"},
		"a pool by its path": {planOf(armAction("agentPools/work", "create", `method="DELETE"`)), "change-replaces", ""},
		"a data source":      {planOf(query("stop")), "change-unclassified", "data source"},
		"one that has run":   {planOf().With("prior_state.values", stateOf(query("stop"))), "change-unclassified", "data source"},
		"one that lists":     {planOf(query("listClusterUserCredential", `method=null`, `/change.after_unknown.method=true`)), "", "only reads"},
		"a command":          {planOf(armAction("runCommand", "create")), "change-unclassified", ""},
		"an unknown one":     {planOf(armAction("", "create", `method="GET"`, `/change.after_unknown.method=true`)), "change-unclassified", ""},
		"another service":    {planOf(armAction("stop", "create", `resource_id="`+kubeletID+`"`)), "", "neither a cluster nor"},
		"a block":            {invoke("azapi_resource_action", armAction("stop", "create").Get("change.after")), "change-reimages", ""},
		"an unknown block":   {invoke("azurerm_restart", jsondoc.MustParse(`{"target": "`+prod+`"}`)), "change-unclassified", ""},
		"another block":      {invoke("aws_lambda_invoke", jsondoc.MustParse(`{}`)), "", "set-aside"},
	}.run(t)
}

func TestViolationsInPlans(t *testing.T) {
	crossed := []string{`auto_scaling_enabled=true`, `min_count=6`, `max_count=5`}
	const at = "body.properties."
	planCases{
		"a new pool":       {planOf(pool("create", crossed...)), "change-rejected", "min_count: not set → 6"},
		"an unknown limit": {planOf(pool("create", append(crossed, `max_count=null`, `/change.after_unknown.max_count=true`)...)), "", ""},
		"azapi's new pool": {planOf(armPool("create", at+`minCount=6`)), "change-rejected", at + "minCount"},
		"azapi's pool":     {planOf(armPool("update", at+`minCount=6`)), "change-rejected", at + "minCount: 1 → 6"},
		"azapi's unknown":  {planOf(armPool("update", at+`minCount=6`, at+`maxCount=null`, `/change.after_unknown.`+at+`maxCount=true`)), "", ""},
		"a negative limit": {planOf(armPool("create", at+`minCount=null`, at+`maxCount=-1`)), "change-rejected", "cannot be negative"},
		"no version":       {planOf(armCluster("update", at+`kubernetesVersion="1.34.x"`)), "change-rejected", "not a Kubernetes version"},
		"it, in a patch":   {planOf(armPatch("create", `{"kubernetesVersion": "latest"}`)), "change-rejected", "not a Kubernetes version"},
		"inside a cluster": {
			planOf(armCluster("create", at+`agentPoolProfiles=[{"name": "a"}, {"name": "b", "minCount": 2, "maxCount": 1}]`)), "change-rejected", "[1].minCount",
		},
	}.run(t)
}

func TestFailOnStopsANewPool(t *testing.T) {
	for _, created := range []jsondoc.Value{pool("create"), armPool("create")} {
		for line, want := range map[aks.Impact][]string{aks.InPlace: {"creates-resource"}, aks.Reimages: nil} {
			r, _ := verify.Plan([]byte(planOf(created).String()))
			if r.FailOn(line); !slices.Equal(grave(r), want) {
				t.Errorf("%s, %s: got %v", created.Get("type"), line, r.Findings)
			}
		}
	}
}
