package verify

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/snapshot"
	"github.com/akshift/akshift/internal/terraform/azurerm"
)

// planFile is what counts in the output of `terraform show -json`. Values stay
// unparsed until they are needed, as most of a large plan is about other things.
type planFile struct {
	FormatVersion string `json:"format_version"`
	Errored       bool   `json:"errored"`
	// Complete and Applyable are nil for OpenTofu, and for Terraform before 1.8.
	Complete  *bool `json:"complete"`
	Applyable *bool `json:"applyable"`
	// PlannedValues tells a plan from a state.
	PlannedValues *struct {
		Root module[instance] `json:"root_module"`
	} `json:"planned_values"`
	PriorState struct {
		Values struct {
			Root module[stored] `json:"root_module"`
		} `json:"values"`
	} `json:"prior_state"`
	Changes  []planned `json:"resource_changes"`
	Drift    []planned `json:"resource_drift"`
	Deferred []struct {
		Change planned `json:"resource_change"`
	} `json:"deferred_changes"`
	Invocations         []invocation `json:"action_invocations"`
	DeferredInvocations []struct {
		Invocation invocation `json:"action_invocation"`
	} `json:"deferred_action_invocations"`

	// unit tells the plan from others in the same input.
	unit string
}

// module is a tree of resources.
type module[R any] struct {
	Resources []R         `json:"resources"`
	Children  []module[R] `json:"child_modules"`
}

func (m module[R]) all() []R {
	all := slices.Clip(m.Resources)
	for _, child := range m.Children {
		all = append(all, child.all()...)
	}
	return all
}

// instance names a resource instance.
type instance struct {
	Address string       `json:"address"`
	Mode    string       `json:"mode"`
	Type    azurerm.Type `json:"type"`
	Name    string       `json:"name"`
}

// The modes that write. Terraform gives an action none.
const (
	managed = "managed"
	invoked = "action"
)

// stored is an instance in the state.
type stored struct {
	instance
	Values    jsontext.Value `json:"values"`
	Sensitive jsontext.Value `json:"sensitive_values"`
}

// unchanged returns s as the plan would list it, had it been planned.
func (s stored) unchanged() *planned {
	return &planned{instance: s.instance, Change: plannedChange{
		Actions: []string{"no-op"}, Before: s.Values, After: s.Values, BeforeSensitive: s.Sensitive, AfterSensitive: s.Sensitive,
	}}
}

// planned is the change to one resource instance.
type planned struct {
	instance
	PreviousAddress string        `json:"previous_address"`
	Reason          string        `json:"action_reason"`
	Change          plannedChange `json:"change"`
}

type plannedChange struct {
	Actions         []string        `json:"actions"`
	Before          jsontext.Value  `json:"before"`
	After           jsontext.Value  `json:"after"`
	AfterUnknown    jsontext.Value  `json:"after_unknown"`
	BeforeSensitive jsontext.Value  `json:"before_sensitive"`
	AfterSensitive  jsontext.Value  `json:"after_sensitive"`
	ReplacePaths    []jsondoc.Value `json:"replace_paths"`
	Importing       *struct{}       `json:"importing"`
}

// does reports whether the plan has all of the actions for the resource.
func (p *planned) does(actions ...string) bool {
	return !slices.ContainsFunc(actions, func(a string) bool { return !slices.Contains(p.Change.Actions, a) })
}

// writes reports whether the apply sends the values that the resource has after the change.
func (p *planned) writes() bool { return p.does("create") || p.does("update") }

// invocation is an action block that the apply runs.
type invocation struct {
	instance
	Config  jsontext.Value `json:"config_values"`
	Unknown jsontext.Value `json:"config_unknown"`
}

// creation returns i as the creation of a resource that does the same.
func (i invocation) creation() *planned {
	i.Mode = invoked
	return &planned{instance: i.instance, Change: plannedChange{Actions: []string{"create"}, After: i.Config, AfterUnknown: i.Unknown}}
}

func parsed(raw jsontext.Value) jsondoc.Value {
	v, _ := jsondoc.Parse(raw) // It was valid as a part of the plan, or is missing.
	return v
}

// IsBinaryPlan reports whether data starts as the file that `plan -out` writes.
func IsBinaryPlan(data []byte) bool { return bytes.HasPrefix(data, []byte("PK\x03\x04")) }

const remakePlan = "make a plan with `terraform plan -out=plan && terraform show -json plan > plan.json`"

// readPlans returns the plans in data, and findings about any that may be missing from it.
func readPlans(data []byte) (plans []*planFile, gaps finding.List, err error) {
	if data, err = snapshot.UTF8(data); err != nil {
		return nil, nil, fmt.Errorf("%w: %s", err, remakePlan)
	}
	switch plans, err = decodePlans(data); {
	case err == nil && len(plans) > 1:
		gaps.Add(finding.New(finding.PlanPartial, "the input", "The input contains %d plans, and does not show whether another plan failed.", len(plans)).
			Fix("Check the exit code of the command that made the plans. With Terragrunt, also pass its log, by adding 2>&1."))
	case err == nil:
	case bytes.Contains(data[:min(len(data), 100)], []byte(`"@level"`)):
		err = errors.New("it is the log of `plan -json`, which contains no values: " + remakePlan)
	case bytes.HasPrefix(data, []byte("[command]")):
		err = errors.New("it contains the log of the setup-terraform action's wrapper: set terraform_wrapper to false")
	case isTerragruntLog(data):
		return readTerragruntLog(data)
	}
	return plans, gaps, err
}

// decodePlans reads one or more plans, and nothing else.
func decodePlans(data []byte) (plans []*planFile, err error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowInvalidUTF8(true))
	for {
		p := new(planFile)
		// With this option, keys that differ only in case count as repeated.
		switch err := json.UnmarshalDecode(decoder, p, json.MatchCaseInsensitiveNames(true)); {
		case errors.Is(err, io.EOF) && len(plans) == 0:
			return nil, errors.New("it is empty: " + remakePlan)
		case errors.Is(err, io.EOF):
			return plans, nil
		case err != nil:
			return nil, errors.New(explain(err, data) + ": " + remakePlan)
		case p.FormatVersion == "", p.PlannedValues == nil && p.Changes == nil && !p.Errored:
			return nil, errors.New("it is not a plan: " + remakePlan)
		case !strings.HasPrefix(p.FormatVersion, "0.") && !strings.HasPrefix(p.FormatVersion, "1."):
			return nil, fmt.Errorf("its format is version %s, and this akshift reads version 1: upgrade akshift", p.FormatVersion)
		}
		plans = append(plans, p)
	}
}

// explain stands in for the text of a decoding error, which may quote a secret.
func explain(err error, data []byte) string {
	syntax, malformed := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "it is truncated"
	case !malformed:
		return "it is not a plan"
	}
	line := bytes.Count(data[:min(int(syntax.ByteOffset), len(data))], []byte("\n")) + 1
	if errors.Is(err, jsontext.ErrDuplicateName) {
		return fmt.Sprintf("line %d has a duplicate key, which hides one of its values", line)
	}
	return fmt.Sprintf("line %d is not JSON", line)
}
