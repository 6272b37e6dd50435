package verify_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/verify"
	"github.com/akshift/akshift/internal/xslices"
)

// stateOf returns the resources of some entries as planned_values, or the values of prior_state, has them.
func stateOf(entries ...jsondoc.Value) jsondoc.Value {
	stored := jsondoc.Array(entries...).Map(func(e jsondoc.Value) jsondoc.Value { return e.Without("change").With("values", e.Get("change.before")) })
	return jsondoc.Value{}.With("root_module.child_modules", jsondoc.Array(jsondoc.Value{}.With("resources", stored)))
}

func TestMalformedEntries(t *testing.T) {
	const unreadable = "plan-unreadable"
	cluster := func(actions string, edits ...string) jsondoc.Value {
		return planOf(planned("cluster", actions, edits...))
	}
	quiet, yes, no := planned("cluster", "no-op"), jsondoc.Bool(true), jsondoc.Bool(false)
	held := func(entries ...jsondoc.Value) jsondoc.Value {
		return planOf(entries...).With("prior_state.values", stateOf(quiet))
	}
	planCases{
		"null":            {planOf(jsondoc.Value{}), unreadable, "entry 1"},
		"no actions":      {cluster(""), unreadable, "actions"},
		"a new action":    {cluster("destroy"), unreadable, `["destroy"]`},
		"two in one":      {cluster("delete", `/change.actions=["delete create"]`, `/change.after={}`), unreadable, "actions"},
		"a read":          {cluster("read"), unreadable, "actions"},
		"a misspelt mode": {cluster("delete", `/mode="manged"`), unreadable, "manged"},
		"the wrong mode":  {cluster("delete", `/mode="data"`), unreadable, "mode"},
		"no type":         {cluster("delete", `/type=null`), unreadable, "no type"},
		"a misspelt type": {cluster("update", `/name="x"`, `/type="azurerm_kubernets_cluster"`), unreadable, "its address"},
		"no before":       {cluster("update", `/change.before=null`), unreadable, "before"},
		"no after":        {cluster("update", `/change.after=[]`), unreadable, "after"},
		"a false no-op":   {cluster("no-op", `kubernetes_version="1.34"`), unreadable, "values change"},
		"no ID":           {planOf(quiet, planned("subnet", "delete", `/change.before.id=null`)), unreadable, "no ID"},
		"no list of blocks": {
			cluster("update", `/change.before.default_node_pool={"vm_size": "D4"}`, `default_node_pool={"vm_size": "D8"}`), "change-unclassified", "",
		},
		"a data source":     {cluster("read", `/mode="data"`, `/address="data.azurerm_kubernetes_cluster.x"`), "", "only reads"},
		"only planned":      {planOf().With("planned_values", stateOf(quiet)), unreadable, "planned_values"},
		"only in the state": {held().With("complete", yes), unreadable, "prior_state"},
		"it, in OpenTofu":   {held(), unreadable, "prior_state"},
		"a refresh":         {held().With("complete", yes).With("applyable", no), "", ""},
		"a target":          {held().With("complete", no), "", "plan-partial"},
		"OpenTofu's target": {held(planned("resource_group", "no-op")), "", "plan-partial"},
		"a targeted subnet": {held(planned("subnet", "delete")).With("complete", no), "change-replaces", ""},
	}.run(t)

	plan := cluster("delete").String()
	for _, text := range []string{
		strings.TrimSuffix(plan, "}") + `,"resource_changes":[]}`, strings.TrimSuffix(plan, "}") + `,"Resource_Changes":[]}`,
		strings.Replace(plan, `["delete"]`, `["delete"],"ACTIONS":["no-op"]`, 1), strings.Replace(plan, `"name":"prod"`, `"name":"prod","name":"x"`, 1),
	} {
		if _, err := verify.Plan([]byte(text)); err == nil || !strings.Contains(err.Error(), "line 1 has a duplicate key") {
			t.Errorf("%s: got %v", text, err)
		}
	}
	checkPlan(t, planOf().String()+plan, "change-replaces", "[plan 2] module")
}

func TestOtherTypes(t *testing.T) {
	other := func(typ, id, actions string, edits ...string) jsondoc.Value {
		return entry("azurerm_"+typ, jsondoc.MustParse(`{"id": "`+id+`"}`), actions, edits...)
	}
	const key = "https://vault.example/keys/etcd/1"
	user := func(actions string, edits ...string) jsondoc.Value {
		attributes := jsondoc.MustParse(live["cluster"]).With("identity", jsondoc.MustParse(`[{"identity_ids": ["`+kubeletID+`"]}]`)).
			With("key_management_service", jsondoc.MustParse(`[{"key_vault_key_id": "`+key+`"}]`))
		return entry("azurerm_kubernetes_cluster", attributes, actions, edits...)
	}
	identity := func(actions string) jsondoc.Value { return other("user_assigned_identity", kubeletID, actions) }
	extension := other("kubernetes_cluster_extension", prod+"/providers/Microsoft.KubernetesConfiguration/extensions/e", "delete")
	flux := prod + "/providers/Microsoft.KubernetesConfiguration/fluxConfigurations/f"
	planCases{
		"Automatic":            {planOf(other("kubernetes_automatic_cluster", prod, "update", `x=1`)), "change-unclassified", ""},
		"its end":              {planOf(other("kubernetes_automatic_cluster", prod, "delete")), "change-replaces", ""},
		"a safeguard":          {planOf(other("kubernetes_cluster_deployment_safeguard", "", "create", `kubernetes_cluster_id="`+prod+`"`)), "change-unclassified", ""},
		"it, on a new one":     {planOf(user("create"), other("kubernetes_cluster_deployment_safeguard", "", "create")), "", "would be created"},
		"Flux":                 {planOf(other("kubernetes_flux_configuration", flux, "update")), "", "workloads"},
		"its deletion":         {planOf(other("kubernetes_flux_configuration", flux, "delete")), "change-replaces", ""},
		"a fleet":              {planOf(other("kubernetes_fleet_manager", group+"/providers/Microsoft.ContainerService/fleets/f", "update")), "", "set-aside"},
		"diagnostics":          {planOf(user("no-op"), other("monitor_diagnostic_setting", prod+"|logs", "delete")), "", "set-aside"},
		"an extension's group": {planOf(extension, planned("resource_group", "delete")), "change-replaces", ""},
		"an association":       {planOf(user("no-op"), other("subnet_other_association", subnet, "delete")), "change-unclassified", ""},
		"the identity":         {planOf(user("no-op"), identity("delete")), "dependency-deleted", "kubernetes_cluster.x depends on it"},
		"a new one":            {planOf(user("update", `identity=[{}]`), identity("delete create")), "dependency-deleted", ""},
		"the last one":         {planOf(user("update", `identity.0.identity_ids=["`+kubeletID+`2"]`), identity("delete")), "", "removes it from"},
		"its group":            {planOf(user("no-op"), other("resource_group", group+"-ids", "delete")), "dependency-deleted", ""},
		"that group's tags":    {planOf(user("no-op"), other("resource_group", group+"-ids", "update", `/change.before.tags={"a": "1"}`)), "", "set-aside"},
		"another identity":     {planOf(user("no-op"), other("user_assigned_identity", kubeletID+"2", "delete")), "", "set-aside"},
		"the key of etcd":      {planOf(user("no-op"), other("key_vault_key", key, "delete")), "dependency-deleted", ""},
	}.run(t)
}

func TestTemplateDeployments(t *testing.T) {
	const cluster, storage = `{"type": "Microsoft.ContainerService/managedClusters"}`, `{"type": "Microsoft.Storage/storageAccounts"}`
	template := func(resource string) string { return `{"resources": [` + resource + `]}` }
	deploy := func(content, actions string, edits ...string) jsondoc.Value {
		attributes := jsondoc.Of(jsondoc.Fields{"resource_group_name": jsondoc.String("G"), "template_content": jsondoc.Optional(content)})
		return entry("azurerm_resource_group_template_deployment", attributes, actions, edits...)
	}
	stack := func(actions string, edits ...string) jsondoc.Value {
		const kind = "Microsoft.Resources/deploymentStacks"
		return armOther(kind, group+"/providers/"+kind+"/s", `{"properties": {"template": `+template(cluster)+`}}`, actions, edits...)
	}
	nested := `{"type": "Microsoft.Resources/deployments", "properties": {"template": {"resources": {"aks": ` + cluster + `}}}}`
	planCases{
		"a cluster":      {planOf(deploy(template(cluster), "update")), "change-unclassified", "contains a cluster"},
		"in a module":    {planOf(deploy(template(nested), "create")), "change-unclassified", "contains a cluster"},
		"unchanged":      {planOf(deploy(template(cluster), "no-op")), "", "set-aside"},
		"deleted":        {planOf(deploy(template(cluster), "delete")), "change-replaces", ""},
		"storage":        {planOf(deploy(template(storage), "delete create")), "", "contains no cluster"},
		"a reference":    {planOf(deploy(template(`{"existing": true, `+cluster[1:]), "update")), "", "contains no cluster"},
		"a link":         {planOf(deploy("", "update")), "change-unclassified", "does not show"},
		"Complete":       {planOf(planned("cluster", "no-op"), deploy(template(storage), "update", `deployment_mode="Complete"`)), "change-unclassified", "Complete"},
		"it, elsewhere":  {planOf(deploy(template(storage), "update", `deployment_mode="Complete"`)), "", "set-aside"},
		"a stack's end":  {planOf(stack("delete")), "change-unclassified", ""},
		"out of a stack": {planOf(stack("update", `body.properties.template=`+template(storage))), "change-unclassified", ""},
	}.run(t)
}

// harms are entries of which each makes a plan unsafe, beside an unchanged kubenet cluster.
var harms = []jsondoc.Value{
	planned("cluster", "delete"), planned("cluster", "delete create", `location="x"`), planned("cluster", "update", `kubernetes_version="1.34"`),
	pool("delete"), pool("update", `vm_size="D8"`), planned("subnet", "delete"), planned("resource_group", "delete"),
	routeTable("update", `route=[`+toFirewall+`]`), armCluster("update", `body.properties.dnsPrefix="x"`), armPool("delete"),
	version1(armPool("update", `body.properties.vmSize="D8"`)), armAction("stop", "create"),
	armPatch("create", `{"oidcIssuerProfile": {"enabled": true}}`),
}

// damages each keep the harm of an entry, or make it unreadable.
var damages = strings.Fields(`address=null mode=null mode="data" mode="Managed" mode=7 type=null type="" type="azurerm_other" type=[]
	change=null change=[] change.actions=null change.actions=[] change.actions=[""] change.actions=["Delete"] change.actions="update"
	change.actions=["read"] change.actions=["no-op"] change.actions=["no-op","delete"] change.after_sensitive=true change.importing={}
	change.after=null change.after={} change.after="x" change.after_unknown=1 action_reason="x" extra={"actions":["no-op"]}`)

// wrappers each keep the harm of a plan's text, or make it unreadable.
var wrappers = []func(t *rapid.T, text string) string{
	func(_ *rapid.T, text string) string { return planOf().String() + text },
	func(_ *rapid.T, text string) string { return text + "\n" + planOf().String() },
	func(_ *rapid.T, text string) string { return "\ufeff" + text + "\r\n" },
	func(_ *rapid.T, text string) string { return "[" + text + "]" },
	func(_ *rapid.T, text string) string { return `{"plan":` + text + "}" },
	func(_ *rapid.T, text string) string { return strings.NewReplacer(`\/`, `\/`, "/", `\/`).Replace(text) },
	func(_ *rapid.T, text string) string {
		return strings.ReplaceAll(text, `"resource_changes"`, `"resource_change"`)
	},
	func(t *rapid.T, text string) string {
		key := rapid.SampledFrom([]string{"resource_changes", "change", "actions", "type", "mode", "before", "after"}).Draw(t, "key")
		again := rapid.SampledFrom([]string{key, strings.ToUpper(key)}).Draw(t, "spelling")
		return strings.ReplaceAll(text, `"`+key+`":`, `"`+again+`":null,"`+key+`":`)
	},
	func(t *rapid.T, text string) string {
		line := logFormats[rapid.SampledFrom([]string{"pretty", "colours", "key-value", "json", "bare"}).Draw(t, "format")]
		return line("info", "a", "Initializing") + line("stdout", "a", planOf().String()) + line("stdout", "b", text)
	},
	func(t *rapid.T, text string) string { // It is broken in two, or loses bytes that its syntax needs.
		at := rapid.IntRange(1, len(text)-1).Draw(t, "at")
		return text[:at] + rapid.SampledFrom([]string{"\n", "\x00", "\n09:30:00.250 INFO   done\n"}).Draw(t, "break") + text[at:]
	},
}

func TestADamagedPlanIsNeverSafe(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("15")
		t.Cleanup(func() { _ = seed.Value.Set("0") })
	}
	bystanders := []jsondoc.Value{
		entry("random_id", jsondoc.MustParse(`{"id": "1"}`), "delete"), entry("azurerm_storage_account", jsondoc.MustParse(`{"name": "s"}`), "create"),
		armAction("listClusterUserCredential", "create"), pool("no-op"),
	}
	rapid.Check(t, func(t *rapid.T) {
		for _, harm := range harms {
			entries := append(rapid.SliceOfN(rapid.SampledFrom(bystanders), 0, 3).Draw(t, "others"), planned("cluster", "no-op"), harm)
			for i, e := range entries {
				entries[i] = e.With("name", jsondoc.String(fmt.Sprint("n", i))).With("address", jsondoc.String(fmt.Sprint(e.Get("type").Text(), ".n", i)))
			}
			state, last := stateOf(entries...), &entries[len(entries)-1]
			for _, damage := range rapid.SliceOfN(rapid.SampledFrom(damages), 0, 1).Draw(t, "damage") {
				path, value, _ := strings.Cut(damage, "=")
				*last = last.With(path, jsondoc.MustParse(value))
			}
			entries = rapid.Permutation(entries).Draw(t, "order")
			text := planOf(entries...).With("prior_state.values", state).String()
			if r, err := verify.Plan([]byte(text)); err == nil {
				checkInputs(t, r, entries)
			}
			for _, wrap := range rapid.SliceOfN(rapid.SampledFrom(wrappers), 0, 2).Draw(t, "wrappers") {
				text = wrap(t, text)
			}
			if r, err := verify.Plan([]byte(text)); err == nil && r.Findings.Verdict() == finding.Safe {
				t.Fatalf("safe, with %v:\n%s", r.Inputs, text)
			}
		}
	})
}

// No value of the wrong shape, anywhere in an entry, stops the entry from being accounted for.
func TestEveryShapeIsAccountedFor(t *testing.T) {
	for _, harm := range harms {
		paths := map[string]jsondoc.Path{}
		for path := range harm.Get("change.after").Leaves() {
			for n := range path {
				paths[path[:n+1].String()] = slices.Clone(path[:n+1])
			}
		}
		for _, path := range paths {
			for _, side := range []string{"before", "after", "after_unknown", "after_sensitive"} {
				shaped := harm.WithPath(jsondoc.Path{"change", side}.Join(path...), jsondoc.Bool(true))
				if r, err := verify.Plan([]byte(planOf(armCluster("no-op"), shaped).String())); err != nil || len(r.Inputs) != 2 {
					t.Fatalf("%s: got %v, %v", shaped, r, err)
				}
			}
		}
	}
}

// checkInputs holds a report to one input for each entry, with a reason unless it was judged.
func checkInputs(t *rapid.T, r *verify.Report, entries []jsondoc.Value) {
	want := jsondoc.Array(entries...).Pluck("address")
	if i := slices.Index(want, ""); i >= 0 {
		want[i] = fmt.Sprint("entry ", i+1)
	}
	got := xslices.Map(r.Inputs, func(in verify.Input) string { return in.Name })
	unexplained := slices.ContainsFunc(r.Inputs, func(in verify.Input) bool { return (in.Outcome == verify.Judged) != (in.Reason == "") })
	if !slices.Equal(got, want) || unexplained || r.Counts.Judged+r.Counts.SetAside+r.Counts.Undecided != len(want) {
		t.Fatalf("got %v and %v, want %v", r.Inputs, r.Counts, want)
	}
}
