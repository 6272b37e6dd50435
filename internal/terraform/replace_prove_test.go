package terraform

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/xslices"
)

func TestJudgeReplacement(t *testing.T) {
	r := Replacement{
		Module:    "module.aks",
		Instances: []Instance{{Address: "module.aks.a.main", Fate: Moved, To: "a.new"}, {Address: "module.aks.a.keeper", Fate: Forgotten}},
		Code:      Code{Imports: []Import{{Address: "a.pool"}}},
	}
	change := func(address, from, fields string) string {
		return fmt.Sprintf(`{"mode": "managed", "address": %q, "previous_address": %q, "change": {%s}}`, address, from, fields)
	}
	const update, quiet = `"actions": ["update"], "before": {"n": 1}, "after": `, `"actions": ["no-op"]`
	move := change("a.new", "module.aks.a.main", quiet)
	for _, tc := range []struct {
		changes       []string
		outputs, want string
		stopped       error
	}{
		{changes: []string{move, change("module.aks.a.keeper", "", `"actions": ["forget"]`), change("a.pool", "", quiet+`, "importing": {}`)}},
		{changes: []string{change("a.new", "module.aks.a.main", update+`{"n": 1}`)}, outputs: `"o": {` + update + `{"n": 1}}`},
		{changes: []string{change("a.new", "module.aks.a.main", update+`{"n": 2}`)}, want: "update it, changing n"},
		{changes: []string{change("a.new", "module.aks.a.main", update+`{"n": 1}, "after_unknown": {"m": true}`)}, want: "update it"},
		{changes: []string{change("a.other", "module.aks.a.main", quiet)}, want: "move it"},
		{changes: []string{change("module.aks.a.main", "", `"actions": ["forget"]`)}, want: "forget it"},
		{changes: []string{move, change("module.aks.a.keeper", "", `"actions": ["delete"]`)}, want: "delete it"},
		{changes: []string{move, change("a.other", "", quiet+`, "importing": {}`)}, want: "import it"},
		{changes: []string{move}, outputs: `"o": {` + update + `{"n": 2}}`, want: "update it"},
		{changes: []string{move}, stopped: errors.New("prevent_destroy"), want: "destroy a resource, and is blocked by prevent_destroy"},
		{want: "not move it to a.new"},
	} {
		plan := &Plan{content: new(tfjson.Plan), stopped: tc.stopped}
		text := `{"format_version": "1.2", "resource_changes": [` + strings.Join(tc.changes, ",") + `], "output_changes": {` + tc.outputs + `}}`
		if err := json.Unmarshal([]byte(text), plan.content); err != nil {
			t.Fatal(err)
		}
		_, found := r.Judge(plan)
		refusals := xslices.Map(found.Without(finding.SensitivityChanges), func(f finding.Finding) string { return f.Message })
		if got := strings.TrimSuffix(strings.TrimPrefix(strings.Join(refusals, " "), "The plan would "), "."); got != tc.want {
			t.Errorf("%s\ngives %q, want %q", text, got, tc.want)
		}
	}
}
