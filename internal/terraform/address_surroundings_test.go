package terraform

import (
	"io"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/surroundings"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

func TestRoleAssignmentThatAModuleDeclares(t *testing.T) {
	c, access := testenv.Example(t, "orders-portal"), []aks.Part{aks.PartAccess}
	const pull = "module.aks.azurerm_role_assignment.pull"
	for name, tt := range map[string]struct {
		arguments string
		include   []aks.Part
		// outcome is the address of the AcrPull assignment, or the start of the reason why it has none.
		outcome string
		code    finding.Code
	}{
		"by the role's name":   {`role_definition_name = "acrpull"`, access, pull, finding.CodeValueUnknown},
		"by the role's GUID":   {`role_definition_id = "/providers/x/7f951dda-4ed3-4680-a7ca-43fe172d538d"`, access, pull, finding.CodeValueUnknown},
		"not included":         {`role_definition_name = "AcrPull"`, nil, "Not requested. Pass --include access", finding.FirstApplyHarms},
		"on another registry":  {"role_definition_name = \"AcrPull\"\nscope = \"/subscriptions/other\"", access, "", finding.FirstApplyChanges},
		"with an unknown role": {`role_definition_name = data.x.y.name`, access, "May be " + pull, finding.FirstApplyHarms},
	} {
		t.Run(name, func(t *testing.T) {
			dir := dirWith(t, map[string]string{
				"main.tf":       `module "aks" { source = "./aks" }`,
				"aks/main.tf":   string(Generate(c, Options{}).Files[1].Data),
				"aks/access.tf": "data \"x\" \"y\" {}\nresource \"azurerm_role_assignment\" \"pull\" {\n" + tt.arguments + "\n}\n",
			})
			address, err := source.ParseAddress("module.aks.azurerm_kubernetes_cluster.orders")
			if err != nil {
				t.Fatal(err)
			}
			options := EditorOptions{Root: source.Root{Dir: dir, Getenv: func(string) string { return "" }}, Progress: ui.NewWriter(io.Discard)}
			a, found, err := options.Adopt(t.Context(), c, address, tt.include, finding.Overrides{})
			if err != nil {
				t.Fatal(err)
			}
			item := xslices.First(a.Surroundings, func(i surroundings.Item) bool { return strings.Contains(i.Description, "AcrPull") })
			if got := item.As + item.Reason; !strings.HasPrefix(got, tt.outcome) || item.Pending() != (tt.outcome == "") {
				t.Errorf("its outcome is %q, want %q", got, tt.outcome)
			}
			if found = append(found, a.Pending...); !found.Contains(tt.code) {
				t.Errorf("found %v, want %s", found, tt.code)
			}
		})
	}
}
