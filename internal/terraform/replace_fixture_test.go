package terraform

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/testenv"
)

const (
	paymentsGroup = "/subscriptions/36f675cc-81e7-4ef5-a8e2-5d940ed90475/resourceGroups/rg-payments-prod"
	paymentsID    = paymentsGroup + "/providers/Microsoft.ContainerService/managedClusters/payments-prod"

	retiredCall = `module "aks" {
  source              = "Azure/aks/azurerm"
  version             = "11.5.0"
  cluster_name        = "payments-prod"
  resource_group_name = "rg-payments-prod"
}
`
	mainAttributes = `"attributes": {"id": "` + paymentsID + `", "default_node_pool": [{"name": "system"}]}`
)

// exit is a root module whose state holds payments-prod under the retired module.
type exit struct {
	// module is module.aks unless it is set.
	module string
	// files has main.tf with retiredCall, unless it has another.
	files map[string]string
	// state has the fields of instances by their addresses, in which @ is the module. It has the cluster, unless it says otherwise.
	state map[string]string
	// varFile is the name of one of the files.
	varFile string

	dir string
}

var instanceAddress = regexp.MustCompile(`^(?:(module\..*?)\.)?(data\.)?(\w+)\.([\w-]+)(?:\[(.*)\])?$`)

func (x *exit) parsedState(t *testing.T) State {
	t.Helper()
	instances := map[string]string{"@.azurerm_kubernetes_cluster.main": mainAttributes}
	maps.Copy(instances, x.state)
	resources := jsondoc.Fields{}
	for address, fields := range instances {
		if fields == "" {
			continue
		}
		m := instanceAddress.FindStringSubmatch(strings.ReplaceAll(address, "@", x.module))
		provider, _, _ := strings.Cut(m[3], "_")
		resources[address] = jsondoc.MustParse(fmt.Sprintf(
			`{"module": %q, "mode": %q, "type": %q, "name": %q, "provider": %q, "instances": [{"index_key": %s, %s}]}`,
			m[1], cmp.Or(strings.TrimSuffix(m[2], "."), "managed"), m[3], m[4],
			`provider["registry.terraform.io/`+strings.Replace("hashicorp/"+provider, "hashicorp/azapi", "azure/azapi", 1)+`"]`, cmp.Or(m[5], "null"), fields))
	}
	var sorted []jsondoc.Value
	for _, resource := range jsondoc.Object(resources).Fields() {
		sorted = append(sorted, resource)
	}
	return stateOf(jsondoc.Value{}.With("resources", jsondoc.Array(sorted...)))
}

func (x *exit) try(t *testing.T) (*Replacement, finding.List, error) {
	t.Helper()
	if x.dir == "" {
		files := map[string]string{"main.tf": retiredCall, ".git/HEAD": ""}
		maps.Copy(files, x.files)
		x.module, x.dir = cmp.Or(x.module, "module.aks"), dirWith(t, files)
	}
	root := source.Root{Dir: x.dir, Getenv: func(string) string { return "" }}
	if x.varFile != "" {
		root.VarFiles = []string{filepath.Join(x.dir, x.varFile)}
	}
	call, err := root.ModuleCall(x.module)
	if err != nil {
		return nil, nil, err
	}
	return Replace(testenv.Example(t, "payments-prod"), ReplaceOptions{Root: root, Call: call, State: x.parsedState(t)})
}

// write works out the replacement, which must have no blocker, and writes it.
func (x *exit) write(t *testing.T) (*Replacement, finding.List) {
	t.Helper()
	r, found, err := x.try(t)
	if err != nil || found.Has(finding.Blocker) {
		t.Fatal(err, found)
	}
	if err := cmp.Or(safefile.WriteAll(x.dir, r.Code.Files), safefile.Apply(r.Edits...)); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadFolder(x.dir); err != nil {
		t.Fatal(err)
	}
	return r, found
}

func (x *exit) read(t *testing.T, name string) string {
	t.Helper()
	return string(testenv.Read(t, filepath.Join(x.dir, name)))
}

// withID returns the fields of an instance that has an ID, and maybe more attributes.
func withID(id aks.ID, more ...string) string {
	return `"attributes": {` + strings.Join(append(more, `"id": "`+string(id)+`"`), ", ") + `}`
}

// callWith returns retiredCall with one more line.
func callWith(line string) string { return strings.Replace(retiredCall, "{\n", "{\n  "+line+"\n\n", 1) }
