package snapshot_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/snapshot"
	"github.com/akshift/akshift/internal/xslices"
)

// gather reads inputs named a, b and so on. It returns the error, or else the number of
// clusters, the origin of the first, and the warnings.
func gather(set *snapshot.Set, inputs ...string) string {
	var told warnings
	for i, input := range inputs {
		if err := set.Read(string(rune('a'+i)), strings.NewReader(input)); err != nil {
			return err.Error()
		}
	}
	members, err := set.Members(&told)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%d from %s %q", len(members), members[0].Origin, []string(told))
}

// rows returns, as a JSON array, Resource Graph's rows for the clusters in a range of numbers.
func rows(from, to int) string {
	var all []string
	for i := from; i < to; i++ {
		all = append(all, fmt.Sprintf(`{"id": "%s%d", "subscriptionId": "s", "properties": {"kubernetesVersion": "1.33"}}`, shop, i))
	}
	return "[" + strings.Join(all, ",") + "]"
}

// page returns a page as az graph query prints it.
func page(from, to, total int, more bool) string {
	token := map[bool]string{true: `"more"`, false: "null"}[more]
	return fmt.Sprintf("{\"total_records\": %d, \"count\": %d, \"skip_token\": %s, \"data\": %s}\n", total, to-from, token, rows(from, to))
}

func TestPages(t *testing.T) {
	const (
		query = `az graph query -q "resources | where type =~ 'microsoft.containerservice/managedclusters' | order by id asc" --first 1000 -o json`
		once  = "; list all clusters with: " + query
		paged = "; list all clusters with this command, and append any further pages with --skip 1000, --skip 2000 and so on: " + query
		lacks = "a:1:19: this Resource Graph result is incomplete: it has "
		bare  = ` from a ["a has Resource Graph rows without the total count, so akshift cannot tell whether rows are missing: prefer the whole output of az graph query"]`
		link  = `{"nextLink": "https://arm.example/subscriptions/11111111-2222-4333-8444-555555555555/providers/Microsoft.ContainerService/managedClusters?p=2", "value": `
		cut   = "a:1:14: this list is incomplete: it has 2 items, and the next page does not follow it; append the remaining pages to the file, " +
			"or list the clusters with: az aks list --subscription 11111111-2222-4333-8444-555555555555 -o json"
	)
	const (
		full = "a:1:1: these 100 Resource Graph rows exactly fill a page and come without the total count, so rows are probably missing; " +
			"append the next page to this file, or a line with [] if there are no more rows, or list all clusters with this command, " +
			"and append any further pages with --skip 1000, --skip 2000 and so on: " + query
		endsEmpty = ` from a ["a has a list that ends in an empty page, so akshift cannot tell whether that is the last page or another list: check that no page is missing"]`
		token     = "a:1:48: this list is incomplete: it has 3 items, and the next page does not follow it" + paged
	)
	lines := func(from, to int) string {
		return strings.ReplaceAll(strings.Trim(rows(from, to), "[]"), "},{", "}\n{")
	}
	elsewhere := func(text string, n int) string { return strings.Replace(text, "/11111111-", "/21111111-", n) }
	linked := link + rows(0, 2) + "}"
	first, second, last := page(0, 2, 5, true), page(2, 4, 5, true), page(4, 5, 5, false)
	for _, tt := range []struct {
		name   string
		inputs []string
		want   string
	}{
		{"whole", []string{page(0, 5, 5, false)}, "5 from a []"},
		{"no token", []string{page(0, 1, 250, false)}, lacks + "1 of 250 rows" + once},
		{"over one page", []string{page(0, 1, 2500, true)}, lacks + "1 of 2500 rows" + paged},
		{"appended", []string{first + second + last}, "5 from a []"},
		{"files in any order", []string{last, first, second}, "5 from a []"},
		{"a page missing between", []string{first + last}, lacks + "3 of 5 rows" + once},
		{"a page twice for another", []string{first, first, last}, lacks + "3 of 5 rows" + once},
		{"another query does not fill it", []string{first, page(2, 5, 3, false)}, lacks + "2 of 5 rows" + once},
		{"two whole queries of one size", []string{first + second + last, page(5, 9, 5, true) + page(9, 10, 5, false)}, "10 from a []"},
		{
			"two first pages of one size", []string{page(0, 2, 4, true) + page(2, 4, 4, true)},
			"a:1:19: the Resource Graph pages that state a total of 4 have 4 different rows, and do not add up to whole results" + once,
		},
		{"REST", []string{`{"totalRecords":  3, "$skipToken": "x", "resultTruncated": "false", "data": ` + rows(0, 2) + "}"}, lacks + "2 of 3 rows" + once},
		{"REST, whole", []string{`{"totalRecords": 2, "resultTruncated": "false", "data": ` + rows(0, 2) + "}"}, "2 from a []"},
		{"truncated", []string{`{"resultTruncated": "true", "data": ` + rows(0, 2) + "}"}, "a:1:21: Resource Graph truncated this result after 2 rows" + paged},
		{
			"table", []string{`{"totalRecords":  2, "data": {"columns": [{"name": "id"}, {"name": "properties"}], "rows": [["` + shop + `", {"networkProfile": {}}]]}}`},
			lacks + "1 of 2 rows" + once,
		},
		{
			"az warned", []string{"WARNING: Unable to paginate the results of the query.\n" + page(0, 1, 1, false)},
			"a:1:1: az warned that this Resource Graph result is incomplete; list the clusters of each subscription with: az aks list --subscription ID -o json",
		},
		{"bare rows", []string{rows(0, 99)}, "99" + bare},
		{"a token and no more rows", []string{page(0, 3, 3, true)}, token},
		{"a token and a total of 0", []string{page(0, 3, 0, true)}, token},
		{"each page counts itself", []string{page(0, 3, 3, true) + page(3, 5, 2, false)}, "5 from a []"},
		{"a page, then the whole", []string{first + page(0, 5, 5, false)}, "5 from a []"},
		{"a page beside the whole", []string{first, page(0, 5, 5, false)}, `5 from a ["a and b have 2 clusters in common, counted once: rg/shop0, rg/shop1"]`},
		{"a page beside another whole", []string{first, page(1, 6, 5, false)}, lacks + "2 of 5 rows" + once},
		{"past the end", []string{page(0, 5, 5, false) + page(5, 5, 5, false)}, "5 from a []"},
		{"past the end in its own file", []string{page(0, 5, 5, false), page(5, 5, 5, false)}, "5 from a []"},
		{"only an empty page", []string{page(5, 5, 5, false)}, lacks + "0 of 5 rows" + once},
		{
			"a whole query and a last page", []string{first + second + last + page(9, 10, 5, false)},
			"a:1:19: the Resource Graph pages that state a total of 5 have 6 different rows, and do not add up to whole results" + once,
		},
		{
			"halves of two subscriptions", []string{page(0, 2, 4, true), elsewhere(page(2, 4, 4, false), -1)},
			`4 from a ["a has Resource Graph pages that add up only with those of another subscription, so they may be parts of different results: ` +
				`check that one query made them all"]`,
		},
		{"one query over two subscriptions", []string{page(0, 2, 4, true), elsewhere(page(2, 4, 4, false), 1)}, "4 from a []"},
		{
			"queries that overlap", []string{first + second + last + page(1, 5, 5, true) + page(5, 6, 5, false)},
			`6 from a ["a has pages of Resource Graph results that overlap, so akshift cannot tell whether rows are missing: prefer the output of one query"]`,
		},

		{"a full page of bare rows", []string{rows(0, 100)}, full},
		{"a full page as JSON lines", []string{lines(0, 100)}, full},
		{"a full page as data", []string{`{"data": ` + rows(0, 100) + "}"}, full},
		{"a full page from Windows PowerShell", []string{`{"value": ` + rows(0, 100) + `, "Count": 100}`}, full},
		{"a full page with a null token", []string{`{"SkipToken": null, "Data": ` + rows(0, 100) + "}"}, "100" + bare},
		{"JSON lines", []string{lines(0, 101)}, "101" + bare},
		{"one row", []string{lines(0, 1)}, "1 from a []"},
		{"bare pages", []string{rows(0, 100) + rows(100, 200) + rows(200, 203)}, "203" + bare},
		{"a full page, then an empty one", []string{rows(0, 100) + "\n[]"}, "100" + bare},
		{"a full page, then one row", []string{rows(0, 100) + lines(100, 101)}, "101" + bare},
		{"a full page, then some of it", []string{rows(0, 100) + rows(0, 3)}, full},
		{"a full page beside other rows", []string{rows(0, 100), rows(100, 103)}, full},
		{"a full page, then the whole", []string{rows(0, 100) + page(0, 101, 101, false)}, "101 from a []"},

		{"an empty ARM page follows", []string{linked + `{"value": []}`}, "2" + endsEmpty},
		{"an empty ARM page between", []string{linked + link + `[]} {"value": ` + rows(2, 3) + "}"}, "3 from a []"},
		{"a Resource Graph result follows", []string{linked + page(2, 3, 1, false)}, cut},
		{"a part of the same page follows", []string{linked + `{"value": ` + rows(0, 1) + "}"}, cut},
		{"the list starts again", []string{linked + linked + `{"value": ` + rows(2, 3) + "}"}, "3 from a []"},
		{"ARM pages", []string{link + rows(0, 2) + `} {"value": ` + rows(2, 3) + "}"}, "3 from a []"},
		{"an ARM page alone", []string{link + rows(0, 2) + "}"}, cut},
		{"another subscription's list follows", []string{link + rows(0, 2) + `} {"value": ` + strings.Replace(rows(2, 3), "1", "2", 1) + "}"}, cut},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if got := gather(new(snapshot.Set), tt.inputs...); got != tt.want {
				t.Errorf("\n got %s\nwant %s", got, tt.want)
			}
		})
	}
}

func TestAPickedClusterNeedsNoOtherClusters(t *testing.T) {
	const warned = `; only the chosen cluster is used"]`
	windows := func(cluster, link string) string {
		return `{"nextLink": ` + link + `, "value": [{"id": "` + cluster + `/maintenanceConfigurations/a"}]}`
	}
	for _, tt := range []struct{ name, input, want string }{
		{"a counted page", page(2, 4, 4, false), "it has 2 of 4 rows" + warned},
		{"a full page", rows(0, 100), "rows are probably missing" + warned},
		{"a linked page", `{"nextLink": "x", "value": ` + rows(0, 2) + "}", "does not follow it" + warned},
		{"az warned", "WARNING: Unable to paginate the results of the query.\n" + page(0, 1, 1, false), "is incomplete" + warned},
		{"an empty page", page(4, 4, 4, false), "it has 0 of 4 rows; list all"},
		{"a page of windows", page(0, 1, 1, false) + windows(shop+"0", `"x"`), "does not follow it; save it again"},
		{
			"another cluster's windows follow", page(0, 2, 2, false) + windows(shop+"0", `"https://arm.example`+shop+`0"`) + windows(shop+"1", "null"),
			"does not follow it; save it again",
		},
		{
			"a counted page of windows", page(0, 1, 1, false) + `{"total_records": 2, "data": [{"id": "` + shop + `0/maintenanceConfigurations/a"}]}`,
			"it has 1 of 2 rows; list all",
		},
	} {
		if got := gather(&snapshot.Set{Picked: true}, tt.input); !strings.Contains(got, tt.want) {
			t.Errorf("%s:\n got %s\nwant %s", tt.name, got, tt.want)
		}
	}
}

func TestCopiesAreComparedAlikeInOneInputAndInTwo(t *testing.T) {
	const identity = group + "/providers/Microsoft.ManagedIdentity/userAssignedIdentities/i"
	identities := func(entries string) string { return `"identity": {"userAssignedIdentities": {` + entries + `}}` }
	for _, tt := range []struct{ a, b, differ string }{
		{`"eTag": "1"`, `"eTag": "2"`, ""},
		{identities(`"` + identity + `": {"clientId": "c"}`), identities(`"` + strings.ToLower(identity) + `": {"clientId": "c"}`), ""},
		{identities(`"` + identity + `": {}`), identities(""), "identity.userAssignedIdentities." + identity},
		{`"agentPoolProfiles": [{"name": "a", "count": 1}, {"name": "b"}]`, `"agentPoolProfiles": [{"name": "b"}, {"name": "a", "count": 1}]`, ""},
		{
			`"agentPoolProfiles": [{"name": "a", "count": 1}, {"name": "b"}]`, `"agentPoolProfiles": [{"name": "b", "count": 1}, {"name": "a"}]`,
			"properties.agentPoolProfiles.a.count",
		},
		{`"networkProfile": {"loadBalancerSku": "Standard"}`, `"networkProfile": {"loadBalancerSku": "standard"}`, ""},
		{`"tags": {"env": "Prod"}`, `"tags": {"env": "prod"}`, "tags.env"},
		{`"agentPoolProfiles": [{"name": "a", "nodeTaints": ["a=b:NoSchedule"]}]`, `"agentPoolProfiles": [{"name": "a", "nodeTaints": ["a=B:NoSchedule"]}]`, "properties.agentPoolProfiles.a.nodeTaints.0"},
		{`"location": "West Europe"`, `"location": "westeurope"`, ""},
		{`"location": "West Europe"`, `"location": "northeurope"`, "location"},
		{`"fqdn": "a", "type": "Microsoft.ContainerService/managedClusters", "kind": "Base"`, `"fqdn": "a"`, ""},
		{`"kind": "Automatic"`, `"kind": "Base"`, "kind"},
	} {
		a, b := shopWith(tt.a), shopWith(tt.b)
		want := "1 from a ["
		if tt.differ != "" {
			want = "the two differ in " + tt.differ
		}
		for _, inputs := range [][]string{{a, b}, {a + b}, {marshal(t, readOne(t, a)) + marshal(t, readOne(t, b))}} {
			if got := gather(new(snapshot.Set), inputs...); !strings.Contains(got, want) {
				t.Errorf("%q:\n got %s\nwant %s", inputs, got, want)
			}
		}
	}
}

func TestTheFullestCopyWinsInAnyOrder(t *testing.T) {
	const owner, windows = `{"id": "` + group + `"}`, `[{"id": "` + shop + `/maintenanceConfigurations/a"}]`
	cluster := shopWith(`"fqdn": "a"`)
	x, y, all := cluster+owner, cluster+windows, cluster+owner+windows
	for origin, inputs := range map[string][]string{"a": {all, x, y}, "b": {x, all, y}, "c": {x, y, all}} {
		if got := gather(new(snapshot.Set), inputs...); !strings.HasPrefix(got, "1 from "+origin) {
			t.Errorf("got %s, want the copy in %s", got, origin)
		}
		saved := xslices.Map(inputs, func(input string) string { return marshal(t, readOne(t, input)) })
		if got := len(readOne(t, strings.Join(saved, "")).Related); got != 2 {
			t.Errorf("snapshots in one input: got %d related resources, want 2", got)
		}
	}
}

func TestOneInputMustHaveAllItsPages(t *testing.T) {
	if _, err := snapshot.Read("in", strings.NewReader(page(0, 1, 250, false))); !strings.Contains(fmt.Sprint(err), "1 of 250 rows") {
		t.Errorf("got %v", err)
	}
}

func TestSearchAzGraphAddsNothingToACluster(t *testing.T) {
	c := readOne(t, strings.Replace(rows(0, 1), "{", `{"ResourceId": "x", `, 1))
	if got := fmt.Sprint(c.Doc.Keys()); got != "[id properties]" {
		t.Errorf("got the keys %s", got)
	}
}

func TestOneClusterInTwoInputs(t *testing.T) {
	const (
		same   = `1 from a ["a and b have 1 cluster in common, counted once: rg/shop"]`
		differ = "rg/shop is in both a and b, and the two differ in %s: leave out the one that is out of date"
		fuller = `1 from %s ["%[1]s and %s have 1 cluster in common, counted once: rg/shop; using %[1]s, which has more of the related resources"]`
		owner  = `{"id": "` + group + `", "location": "westeurope"}`
	)
	window := func(name string) string { return `{"id": "` + shop + `/maintenanceConfigurations/` + name + `"}` }
	az := fixture(t, "az.json")
	saved := marshal(t, readOne(t, az+owner))
	withFacts := func(facts string) string { return strings.Replace(saved, "{", `{"facts": `+facts+",", 1) }
	for _, tt := range []struct{ name, a, b, want string }{
		{"the same", az, az, same},
		{"two forms", az, fixture(t, "arm.json"), same},
		{"spelled in two ways", shopWith(`"eTag": "1", "addonProfiles": {}`), strings.Replace(shopWith(`"eTag": "2"`), "resourceGroups", "resourcegroups", 1), same},
		{"a setting", shopWith(`"dnsPrefix": "a", "azurePortalFQDN": "a"`), shopWith(`"dnsPrefix": "b", "azurePortalFQDN": "b"`), fmt.Sprintf(differ, "properties.dnsPrefix")},
		{"a state", shopWith(`"provisioningState": "Failed"`), shopWith(`"provisioningState": "Succeeded"`), fmt.Sprintf(differ, "properties.provisioningState")},
		{"a tag with no text", shopWith(`"fqdn": "a"`), shopWith(`"fqdn": "a", "tags": {"etag": ""}`), fmt.Sprintf(differ, "tags.etag")},
		{"a related resource", saved, az + strings.Replace(owner, "west", "north", 1), fmt.Sprintf(differ, "location of "+group)},
		{
			"two whole lists", az + "[" + window("x") + "]", az + "[" + window("x") + "," + window("y") + "]",
			fmt.Sprintf(differ, "whether "+shop+"/maintenanceConfigurations/y exists"),
		},
		{"facts", withFacts(`{"quotas": [{}]}`), withFacts(`{"quotas": [{}, {}]}`), fmt.Sprintf(differ, "facts.quotas")},
		{"more parts first", saved, az, fmt.Sprintf(fuller, "a", "b")},
		{"more parts last", az, saved, fmt.Sprintf(fuller, "b", "a")},
		{"more facts", saved, withFacts(`{"quotas": [{}]}`), fmt.Sprintf(fuller, "b", "a")},
		{
			"other parts", saved, az + window("x"),
			"rg/shop is in both a and b, and only the first has the part resourceGroup, only the second " + shop + "/maintenanceConfigurations/x: " +
				"leave one out, or take one snapshot with: akshift snapshot CLUSTER",
		},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if got := gather(new(snapshot.Set), tt.a, tt.b); got != tt.want {
				t.Errorf("\n got %s\nwant %s", got, tt.want)
			}
		})
	}
}

func TestAFilterHidesOnlyWhatItLeavesOutOfBothInputs(t *testing.T) {
	wants := func(r aks.Resource) bool { return r.Doc.Get("tags.env").Is("", "prod") }
	for _, tt := range []struct {
		stages []string
		want   string
	}{
		{[]string{"dev", "prod"}, "differ in tags.env"},
		{[]string{"prod", "dev"}, "differ in tags.env"},
		{[]string{"dev", "test"}, "1 from c []"},
	} {
		inputs := xslices.Map(tt.stages, func(stage string) string { return shopWith(`"tags": {"env": "` + stage + `"}`) })
		if got := gather(&snapshot.Set{Wants: wants}, append(inputs, page(0, 1, 1, false))...); !strings.Contains(got, tt.want) {
			t.Errorf("%s: got %s, want %s", tt.stages, got, tt.want)
		}
	}
}
