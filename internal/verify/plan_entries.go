package verify

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/xslices"
)

// This file lists the entries of a plan, and finds those that Terraform would not have written.

// qualify returns a name that is unique among the plans of an input.
func (f *planFile) qualify(name string) string {
	if f.unit == "" {
		return name
	}
	return "[" + f.unit + "] " + name
}

// resources returns the entries of the plan, and the resources that only its state holds.
func (f *planFile) resources() (entries, unplanned []*resource) {
	drift, listed := map[string]*planned{}, make(map[string]bool, len(f.Changes))
	for i := range f.Drift {
		drift[f.Drift[i].Address] = &f.Drift[i]
	}
	add := func(p *planned, deferred bool) *resource {
		name := p.Address
		if name == "" {
			name = fmt.Sprint("entry ", len(entries)+1)
		}
		listed[p.Address] = true
		if p.PreviousAddress != "" {
			listed[p.PreviousAddress] = true
		}
		entries = append(entries, &resource{planned: p, plan: f, subject: f.qualify(name), drift: drift[p.Address], deferred: deferred})
		return entries[len(entries)-1]
	}
	for i := range f.Changes {
		add(&f.Changes[i], false)
	}
	for i := range f.Deferred {
		add(&f.Deferred[i].Change, true)
	}
	for _, i := range f.Invocations {
		add(i.creation(), false)
	}
	for _, d := range f.DeferredInvocations {
		add(d.Invocation.creation(), true)
	}
	if f.PlannedValues != nil && !f.Errored {
		for _, i := range f.PlannedValues.Root.all() {
			if i.Mode == managed && i.inAzure() && !listed[i.Address] {
				add(&planned{instance: i}, false).flaw = "This resource is in planned_values, but not in resource_changes."
			}
		}
	}
	for _, s := range f.PriorState.Values.Root.all() {
		switch {
		case listed[s.Address] || !s.inAzure():
		case s.Mode == managed && f.coversState():
			add(&planned{instance: s.instance}, false).flaw = "This resource is in prior_state, but not in resource_changes. " +
				"Unless the plan is refresh-only, that hides a deletion."
		case s.Type == actionType && s.Mode != managed: // It has sent its request while the plan was made.
			add(s.unchanged(), false)
		default:
			unplanned = append(unplanned, &resource{planned: s.unchanged(), plan: f, subject: f.qualify(s.Address)})
		}
	}
	return entries, unplanned
}

// coversState reports whether each managed resource in the state must have an entry.
func (f *planFile) coversState() bool {
	switch {
	case f.Errored, f.Applyable != nil && !*f.Applyable, len(f.Changes) == 0 && len(f.Invocations) > 0:
		return false
	case f.Complete != nil:
		return *f.Complete
	}
	return len(f.Changes) == 0 // With some, it may have been made with -target.
}

// findings returns those about the plan as a whole.
func (f *planFile) findings(unplanned []*resource) (found finding.List) {
	subject := f.qualify("the plan")
	left := xslices.Filter(unplanned, func(r *resource) bool { return r.Mode == managed })
	switch {
	case f.Errored:
		found.Add(finding.New(finding.PlanErrored, subject, "Terraform did not finish the plan, so an apply may do more than the plan shows."))
	case f.Complete != nil && !*f.Complete:
		found.Add(finding.New(finding.PlanPartial, subject, "The plan is not complete: it was made with -target, or defers changes."))
	case f.Complete == nil && len(left) > 0:
		found.Add(finding.New(finding.PlanPartial, subject, "The plan leaves out %s, so it may have been made with -target or -exclude.", left[0].Address))
	}
	return found
}

// actionLists holds each list of actions that the format has, and whether it needs values before and after.
var actionLists = map[string]struct{ before, after bool }{
	"no-op": {}, "forget": {}, "create": {after: true}, "delete": {before: true}, "update": {true, true},
	"delete create": {true, true}, "create delete": {true, true}, "forget create": {after: true}, "create forget": {after: true},
}

// malformed says why an entry cannot be trusted, or returns "".
func (r *resource) malformed() string {
	c := r.Change
	needs, known := actionLists[strings.Join(c.Actions, " ")]
	readOnly := slices.Contains([]string{"data", "ephemeral"}, r.Mode)
	switch {
	case r.Address == "":
		return "This entry has no address."
	case r.Type == "":
		return "This entry has no type."
	case r.Name != "" && !strings.Contains("."+r.Address, "."+string(r.Type)+"."+r.Name):
		return "This entry's type and name do not match its address."
	case readOnly && strings.Contains(r.Address, r.Mode+"."+string(r.Type)+"."), r.Mode == invoked && strings.Contains(r.Address, "action."):
		return ""
	case r.Mode != managed:
		return fmt.Sprintf("This entry's mode is %q, which does not match its address.", r.Mode)
	case r.deferred:
		return ""
	case !known || slices.ContainsFunc(c.Actions, func(a string) bool { return strings.Contains(a, " ") }):
		return fmt.Sprintf("This entry's actions are %q, which akshift does not know.", c.Actions)
	case !r.inAzure():
		return ""
	case needs.before && !hasAttributes(c.Before):
		return "This entry has no values before the change."
	case needs.after && c.After.Kind() != '{', r.does("update") && !hasAttributes(c.After):
		return "This entry has no values after the change."
	case len(c.Actions) == 1 && r.does("create") && hasAttributes(c.Before):
		return "This entry creates a resource, but already has values before the change."
	case r.does("no-op") && !bytes.Equal(c.Before, c.After) && !parsed(c.Before).Equal(parsed(c.After)):
		return "This entry has no action, but its values change."
	}
	return ""
}

// hasAttributes reports whether raw is an object with something in it.
func hasAttributes(raw jsontext.Value) bool { return raw.Kind() == '{' && bytes.ContainsRune(raw, '"') }
