package snapshot_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/snapshot"
	"github.com/akshift/akshift/internal/testenv"
)

// The IDs of the cluster in testdata, and of what might be around it.
const (
	group = "/subscriptions/11111111-2222-4333-8444-555555555555/resourceGroups/rg"
	shop  = group + "/providers/Microsoft.ContainerService/managedClusters/shop"
	vnet  = group + "/providers/Microsoft.Network/virtualNetworks/net"
)

func fixture(tb testing.TB, name string) string {
	tb.Helper()
	return string(testenv.Read(tb, "testdata/"+name))
}

func readAll(tb testing.TB, input string) []*aks.Cluster {
	tb.Helper()
	clusters, err := snapshot.Read("in", strings.NewReader(input))
	if err != nil {
		tb.Fatal(err)
	}
	return clusters
}

func readOne(tb testing.TB, input string) *aks.Cluster {
	tb.Helper()
	clusters := readAll(tb, input)
	if len(clusters) != 1 {
		tb.Fatalf("got %d clusters, want 1", len(clusters))
	}
	return clusters[0]
}

func marshal(tb testing.TB, c *aks.Cluster) string {
	tb.Helper()
	data, err := snapshot.Marshal(c)
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

// inputForms returns the cluster of testdata/arm.json in every form of input.
func inputForms(tb testing.TB) map[string]string {
	tb.Helper()
	arm, az, yaml := fixture(tb, "arm.json"), fixture(tb, "az.json"), fixture(tb, "typed.yaml")
	encode := func(e encoding.Encoding) string {
		text, err := e.NewEncoder().String(strings.ReplaceAll(arm, "\n", "\r\n"))
		if err != nil {
			tb.Fatal(err)
		}
		return text
	}
	row := strings.Replace(arm, `"Microsoft.ContainerService/ManagedClusters",`, `"microsoft.containerservice/managedclusters",
		"kind": "", "managedBy": "", "plan": null, "resourceGroup": "rg", "subscriptionId": "s", "tenantId": "t",`, 1)
	const pool = `{
		"id": "` + shop + `/agentPools/spot", "name": "spot", "resourceGroup": "rg", "mode": "User", "spotMaxPrice": -1.0,
		"type": "Microsoft.ContainerService/managedClusters/agentPools", "typePropertiesType": "VirtualMachineScaleSets",
		"nodeLabels": {"osSku": "on"}, "tags": {"enableFips": "no"}, "vnetSubnetId": null}`
	stale := strings.Replace(arm, `"spotMaxPrice": -1`, `"spotMaxPrice": 0.5`, 1)

	return map[string]string{
		"ARM body":             arm,
		"az aks show":          az,
		"az aks list":          "[" + az + "]",
		"ARM list":             `{"value": [` + arm + `], "nextLink": null}`,
		"ARM list in pages":    `{"value": [], "nextLink": "https://next"} {"value": [` + arm + `]}`,
		"Resource Graph":       `{"count": 1, "data": [` + row + `], "skip_token": null, "total_records": 1}`,
		"Graph table":          `{"totalRecords": 1, "count": 1, "data": ` + asTable(jsondoc.MustParse(row)) + `}`,
		"Invoke-AzRestMethod":  `{"StatusCode": 200, "Method": "GET", "Content": ` + jsondoc.String(arm).String() + `}`,
		"list of many kinds":   `[{"id": "` + group + `/providers/Microsoft.Compute/disks/d"}, ` + az + `]`,
		"cluster, then a pool": stale + pool,
		"pools, then cluster":  "[" + pool + "]" + stale,
		"twice, in two forms":  arm + az,
		"local time":           strings.Replace(az, "2027-01-01T00:00:00+00:00", "2026-12-31 19:00:00-05:00", 1),
		"exponent":             strings.Replace(az, "128", "1.28E+02", 1),
		"YAML":                 yaml,
		"YAML stream":          "---\n" + yaml + "---\n" + pool + "\n---\n",
		"UTF-8 with a BOM":     encode(unicode.UTF8BOM),
		"joined, with BOMs":    encode(unicode.UTF8BOM) + "\ufeff" + pool,
		"joined in mid-line":   strings.TrimSpace(arm) + "\ufeff" + pool,
		"UTF-16LE":             encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"UTF-16BE":             encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"UTF-16 with no BOM":   encode(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)),
		"UTF-32":               encode(utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)),
		"Windows-1252":         encode(charmap.Windows1252),
		"az warning":           "WARNING: An extension alters this command.\nIt says so twice.\n" + az,
		"az warning in colour": "\x1b[93mAn extension alters this command.\x1b[0m\n" + az,
		"az warning afterward": az + "WARNING: There is an update.\n",
		"az warning over YAML": "WARNING: An extension alters this command.\n" + yaml,
		"PowerShell warning":   "az : WARNING: Preview.\r\nAt line:1 char:1\r\n+ az aks show\r\n \r\n" + az,
	}
}

// asTable returns a row as Resource Graph's table format has it.
func asTable(row jsondoc.Value) string {
	var columns, cells []string
	for key, cell := range row.Fields() {
		columns, cells = append(columns, `{"name": "`+key+`"}`), append(cells, cell.String())
	}
	return `{"columns": [` + strings.Join(columns, ",") + `], "rows": [[` + strings.Join(cells, ",") + `]]}`
}

func TestEveryFormGivesTheSameCluster(t *testing.T) {
	want := &aks.Cluster{
		Resource: aks.Resource{Doc: jsondoc.MustParse(fixture(t, "arm.json"))},
		Listed:   []aks.Part{aks.PartPools},
	}
	for name, input := range inputForms(t) {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(marshal(t, want), marshal(t, readOne(t, input))); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

type warnings []string

func (w *warnings) Warn(format string, args ...any) { *w = append(*w, fmt.Sprintf(format, args...)) }

func TestOnlyWindows1252GetsAWarning(t *testing.T) {
	for name, input := range inputForms(t) {
		var got warnings
		if _, err := snapshot.Read("in", strings.NewReader(input), &got); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if warned := len(got) > 0; warned != (name == "Windows-1252") {
			t.Errorf("%s: got the warnings %q", name, got)
		}
	}
}

func TestByteOrderMarkInTextStays(t *testing.T) {
	c := readOne(t, shopWith("\"tags\": {\"a\ufeff\": \"\ufeffb\"}"))
	if got := c.Doc.Get("tags").Field("a\ufeff").Text(); got != "\ufeffb" {
		t.Errorf("got %q in %s", got, c.Doc)
	}
}

func TestListed(t *testing.T) {
	const (
		cluster = `{"id": "` + shop + `", "agentPoolProfiles": [{"name": "a", "vnetSubnetId": "` + vnet + `/subnets/nodes"}]}`
		window  = `{"id": "` + shop + `/maintenanceConfigurations/default", "timeInWeek": []}`
		routes  = group + "/providers/Microsoft.Network/routeTables/egress"
		network = `{"id": "` + vnet + `", "addressSpace": {}, "subnets": [{"id": "` + vnet + `/subnets/nodes", "routeTable": {"id": "` + routes + `"}}]}`
	)
	for _, tt := range []struct{ name, more, want string }{
		{"a window may have siblings", window, "[agentPools]"},
		{"a list of windows is whole", "[" + window + "]", "[agentPools maintenanceConfigurations]"},
		{"an empty list is of no kind", "[]", "[agentPools]"},
		{"resource group", `{"id": "` + group + `"}`, "[agentPools resourceGroup]"},
		{"network without its route table", network, "[agentPools]"},
		{"whole network", network + `{"id": "` + routes + `", "routes": []}`, "[agentPools network]"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if got := fmt.Sprint(readOne(t, cluster+tt.more).Listed); got != tt.want {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
}

func TestSecretsNeverSurvive(t *testing.T) {
	const (
		secrets = `"kubernetesVersion": "1.30",
			"servicePrincipalProfile": {"secret": "hunter2"},
			"windowsProfile": {"adminPassword": "hunter2"},
			"aadProfile": {"serverAppSecret": "hunter2"},
			"httpProxyConfig": {"httpProxy": "http://me:hunter2@proxy:3128/"},
			"addonProfiles": {"x": {"config": {"token": "hunter2"}}}`
		cluster   = `{"id": "` + shop + `", "tags": {"docs": "https://b.example/?sig=hunter2"}, "properties": {` + secrets + `}}`
		extension = `{"id": "` + shop + `/providers/Microsoft.KubernetesConfiguration/extensions/x", "properties": {
			"extensionType": "x",
			"configurationSettings": {"db.password": "hunter2"},
			"configurationProtectedSettings": {"region": "hunter2"}}}`
		unread = `{"reason": "cannot reach http://me:hunter2@proxy"}`
	)
	for name, input := range map[string]string{
		"ARM":             cluster + extension,
		"az":              `{"id": "` + shop + `", ` + secrets + `}`,
		"YAML":            "---\n" + cluster + "\n---\n" + extension,
		"edited snapshot": `{"akshiftSnapshot": 1, "listed": [], "cluster": ` + cluster + `, "related": [` + extension + `], "unread": [` + unread + `]}`,
		"half flattened":  `{"id": "` + shop + `", ` + secrets + `, "properties": {"kubernetesVersion": "1.30"}}`,
		"cut off":         cluster[:strings.LastIndex(cluster, `"`)],
		"wrong type":      `{"id": "` + shop + `", "kubernetesVersion": "1.30", "servicePrincipalProfile": "hunter2"}`,
		"failed az":       "ERROR: cannot reach http://me:hunter2@proxy\n",
		"error body":      `{"code": "Bad", "message": "cannot reach http://me:hunter2@proxy"}`,
		"YAML alias":      "secret: *hunter2\n",
	} {
		t.Run(name, func(t *testing.T) {
			clusters, err := snapshot.Read("in", strings.NewReader(input))
			shown := fmt.Sprint(err)
			if err == nil {
				shown = marshal(t, clusters[0])
			}
			if strings.Contains(shown, "hunter2") {
				t.Errorf("the secret is in:\n%s", shown)
			}
		})
	}
}
