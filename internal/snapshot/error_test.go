package snapshot_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/snapshot"
)

const (
	showAgain     = "; save it again with: az aks show -g GROUP -n NAME -o json"
	snapshotAgain = "; take the snapshot again with: akshift snapshot CLUSTER"
	tooLarge      = "the input is over the limit of 256 MiB or 16 million values; split it, for instance with: az aks list -g GROUP -o json"
	tooDeep       = "the input is nested over the limit of 200 levels" + showAgain
)

// shopWith returns a small cluster whose second line holds more fields.
func shopWith(fields string) string {
	return `{"id": "` + shop + `", "kubernetesVersion": "1.30",` + "\n" + fields + "}\n"
}

// aliasBomb returns YAML in which each line stands for ten of the one before.
func aliasBomb() string {
	bomb := []byte("a0: &a0 x\n")
	for i := range 30 {
		bomb = fmt.Appendf(bomb, "a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 10))
	}
	return string(bomb)
}

var badInputs = []struct{ name, input, want string }{
	{"empty", "", "1:1: the input is empty" + showAgain},
	{"only a warning", "\ufeffWARNING: Preview.\r\n\r\n", "1:1: the input is empty" + showAgain},
	{"cut off in a string", "{\n  \"name\": \"sh", "2:14: the JSON is cut off" + showAgain},
	{"cut off in a literal", "{\n  \"tags\": nu", "2:13: the JSON is cut off" + showAgain},
	{"cut off after a warning", "WARNING: Preview.\n[{", "2:3: the JSON is cut off" + showAgain},
	{"trailing comma", `{"é": 1,}`, "1:9: invalid JSON: expected a key in double quotes, found '}'" + showAgain},
	{"no comma in an object", "{\"a\": 1\n \"b\": 2}", `2:2: invalid JSON: expected ',' or '}', found '"'` + showAgain},
	{"wrong bracket", `[1}`, "1:3: invalid JSON: expected ',' or ']', found '}'" + showAgain},
	{"no colon", `{"a" 1}`, "1:6: invalid JSON: expected ':', found '1'" + showAgain},
	{"no value", "{\"a\":\n}", "2:1: invalid JSON: expected a value, found '}'" + showAgain},
	{"bare version", `{"a": 1.30.2}`, "1:7: invalid JSON: expected a value, found '1'" + showAgain},
	{"words run together", `{} truefalse {}`, "1:4: invalid JSON: expected a value, found 't'" + showAgain},
	{"open string", "{\"a\": \"b,\n\"c\": 1}", `1:10: invalid JSON: expected a closing quote, found '\n'` + showAgain},
	{"bad escape", `{"a": "C:\dir"}`, "1:7: invalid JSON: this string has a bad backslash escape" + showAgain},
	{"bad YAML", "a: 1\nb: c: d\n", "2:1: the input is neither JSON nor valid YAML: mapping values are not allowed in this context" + showAgain},
	{"two encodings", "{\"é\": \"\xe9\"}", "1:8: the input mixes UTF-8 with another encoding, which starts here" + showAgain},
	{"-o table", "Name    Location\n------  ----------\nshop    westeurope\n", "1:1: this is the output of -o table or Format-Table, which leaves out most settings" + showAgain},
	{"-o tsv", "None\tNone\t1\tshop\n", "1:1: this is the output of -o tsv, which leaves out most settings" + showAgain},
	{"code fence", "```json\n{}\n```\n", "1:1: this is a Markdown code fence, which is not part of the document" + showAgain},
	{"comment", "// prod\n{}", "1:1: this is a comment, which JSON does not allow" + showAgain},
	{"az failed", "ERROR: Please run 'az login'.\n", `1:1: az failed with "ERROR: Please run 'az login'."` + showAgain},
	{"Azure failed", `{"error": {"code": "NotFound", "message": "Gone"}}`, `1:1: this is an error from Azure: "NotFound: Gone"` + showAgain},
	{"ConvertTo-Json", shopWith(`"networkProfile": "@{podCidr=x}"`), "2:19: PowerShell's ConvertTo-Json cut off the settings below this point, because its -Depth was too low" + showAgain},

	{"prose", "hello", "1:1: expected a cluster or another Azure resource, found a string" + showAgain},
	{"no ID", "name: shop\n", `1:1: this document has no "id", so it is not a cluster as Azure returns it` + showAgain},
	{"bad ID", `{"id": "shop"}`, "1:8: the id is not of the form /subscriptions/ID/resourceGroups/GROUP/providers/TYPE/NAME" + showAgain},
	{"empty list", "[]", "1:1: the input contains no cluster" + showAgain},
	{"group alone", `{"id": "` + group + `"}`, "1:1: the input contains no cluster, only other resources such as " + group + showAgain},
	{
		"disk", `{"id": "` + group + `/providers/Microsoft.Compute/disks/d"}`,
		`1:1: "` + group + `/providers/Microsoft.Compute/disks/d" is neither a cluster nor a related resource that akshift reads` + showAgain,
	},
	{
		"pool alone", `{"id": "` + shop + `/agentPools/a", "mode": "User"}`,
		"1:1: " + shop + "/agentPools/a belongs to " + shop + ", which is not in the input; remove it, or add the output of: az aks show --subscription 11111111-2222-4333-8444-555555555555 -g rg -n shop -o json",
	},
	{"az resource list", `[{"id": "` + shop + `", "properties": null}]`, "1:2: this is only a summary of shop, without its agentPoolProfiles" + showAgain},
	{
		"missing page", `{"value": [], "nextLink": "https://next"}`,
		"1:27: this list is incomplete: it has 0 items, and the next page does not follow it; append the remaining pages to the file, or list the clusters with: az aks list --subscription ID -o json",
	},

	{
		"missing page of role assignments", `{"nextLink": "https://next", "value": [{"id": "` + group + `/providers/Microsoft.Authorization/roleAssignments/a"}]}`,
		"1:14: this list is incomplete: it has 1 item, and the next page does not follow it; save it again with: az role assignment list --all -o json",
	},

	{"wrong type", shopWith(`"agentPoolProfiles": [{"name": "a", "count": "3"}]`), `2:46: "count" is a string, but should be a number` + showAgain},
	{"half flattened", shopWith(`"properties": {"networkProfile": {}}`), fmt.Sprintf(`1:%d: "kubernetesVersion" belongs inside "properties"`, len(shop)+33) + showAgain},
	{"repeated key", shopWith(`"fqdn": "a", "fqdn": "b"`), `2:14: the key "fqdn" appears twice` + showAgain},
	{"repeated key, escaped", shopWith(`"a": 1, "\u0061": 1`), `2:9: the key "a" appears twice` + showAgain},
	{"repeated pool", shopWith(`"agentPoolProfiles": [{"name": "a"}, {"name": "A"}]`), `2:47: two node pools are named "A"` + showAgain},
	{
		"two versions", shopWith(`"fqdn": "a"`) + shopWith(`"fqdn": "b"`),
		"3:1: " + shop + " is also on line 1, and the two differ in properties.fqdn; leave out the one that is out of date",
	},

	{"deep JSON", strings.Repeat("[", 100_000), "1:201: " + tooDeep},
	{"deep YAML", strings.Repeat("- ", 300) + "x", "1:401: " + tooDeep},
	{"very deep YAML", "a: " + strings.Repeat("[", 100_000), "1:1: " + tooDeep},
	{"long YAML", strings.Repeat("- 1\n", 4_000_001), "1:1: this YAML is over the limit of 4 million lines, commas and brackets; split it, or use JSON"},
	{"alias bomb", aliasBomb(), "9:10: " + tooLarge},
	{"alias cycle", "a: &a [*a]", "1:8: this YAML alias refers to a key, or to a value that contains the alias" + showAgain},

	{"newer snapshot", `{"akshiftSnapshot": 2}`, "1:21: this snapshot has format version 2, and this akshift reads up to version 1; upgrade akshift"},
	{"no version", `{"akshiftSnapshot": "one"}`, "1:21: the format version must be a whole number from 1 up" + snapshotAgain},
	{"null version", `{"akshiftSnapshot": null}`, "1:21: the format version must be a whole number from 1 up" + snapshotAgain},
	{"partial snapshot", `{"akshiftSnapshot": 1, "cluster": {}, "listed": []}`, `1:1: this snapshot has no "related"` + snapshotAgain},
}

func TestBadInput(t *testing.T) {
	for _, tt := range badInputs {
		t.Run(tt.name, func(t *testing.T) {
			_, err := snapshot.Read("in", strings.NewReader(tt.input))
			if got, want := fmt.Sprint(err), "in:"+tt.want; got != want {
				t.Errorf("\n got %s\nwant %s", got, want)
			}
		})
	}
}

// endless is input that never ends.
type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestEndlessInput(t *testing.T) {
	_, err := snapshot.Read("in", endless{})
	if got, want := fmt.Sprint(err), "in:1:1: "+tooLarge; got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}
