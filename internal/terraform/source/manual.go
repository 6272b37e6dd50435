package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/editor"
)

// explain returns what the user must do in a deployment, in the place of a draft that cannot
// stand. Its lines are those of the files on disk.
func (d *draft) explain(ours *evaluation, goal Goal) (manual []editor.ManualEdit) {
	settings, unmet, effect := d.settings(ours, goal), d.unmet(ours, goal), ""
	if len(unmet) == 0 {
		effect = d.sideEffect(ours, d.revision)
	}
	for _, s := range settings {
		same := func(other setting) bool { return other.name == s.name && other.address == s.address }
		failed := slices.ContainsFunc(unmet, same)
		if !failed && !slices.ContainsFunc(d.made, same) {
			continue
		}
		// Made alone, the edit shows its place before any other has moved that.
		alone := &search{Cluster: d.Cluster, deployment: ours.deployment, setting: s, others: settings, last: bypass, refactors: true}
		edited := alone.run(d.original)
		m := d.byHand(ours.root.at(s.address), s, alone.refusal)
		switch {
		case failed:
			m.Why = cmp.Or(d.refused[s.name].why, m.Why)
		case edited != nil && effect != "" && d.sideEffect(ours, edited) == effect:
			m.Why, m.Module = effect, ""
			if m.Shared && alone.why != effect {
				m.Why += ", and " + alone.why
			}
			m.Shared = m.Shared || strings.HasPrefix(effect, sharedWith)
		case alone.why != "":
			m.Why, m.Module = goesWithOthers+", and "+alone.why, ""
		default:
			m.Why, m.Module = goesWithOthers, ""
		}
		manual = append(manual, m)
	}
	if effect != "" && len(manual) > 0 && !slices.ContainsFunc(manual, func(m editor.ManualEdit) bool { return strings.HasPrefix(m.Why, effect) }) {
		manual[0].Why = effect
	}
	return manual
}

// byHand returns the place where a person would give a resource a setting, and what keeps akshift from it.
func (c *Cluster) byHand(in *instance, s setting, tried refusal) editor.ManualEdit {
	value := s.values()[0]
	m := editor.ManualEdit{At: c.At, Name: s.name, Why: tried.why, Shared: tried.why != ""}
	trail := s.trace(in)
	end := slices.IndexFunc(trail.ends, func(end deadEnd) bool { return end.label != "" })
	switch places := trail.ranked(); {
	case tried.site != nil:
		m.At, m.Name = tried.at, tried.name
		if tried.value != cty.NilVal {
			value = tried.value
		}
	case end >= 0 && !s.current(in).IsKnown(), end >= 0 && trail.ends[end].expr == nil:
		m.At, m.Name, m.Why = trail.ends[end].at, trail.ends[end].label, trail.ends[end].why
	case in.foreign && s.current(in).IsKnown():
		m.Module, m.Why = in.download(), "no input of that module reaches it"
	case in.lacksProfile():
		m.Name, m.Why, m.Shared = profileBlock+"."+s.name, "the block must be added, and other clusters use the resource", true
	case len(places) > 0:
		at := places[max(slices.IndexFunc(places, func(p place) bool { return p.rank != aSwitch }), 0)]
		m.At, m.Name, m.Why = at.at, at.name, "its own edit there did not reach the cluster: look at the types and conditions on the way too"
		if !s.current(in).IsKnown() {
			m.Why = cmp.Or(in.unreadable, "its value is computed")
		}
	default:
		m.Why = "its value is computed"
	}
	if m.Value = string(exprOf(value)); s.name == "pod_cidrs" && m.Module == "" {
		m.Name = "the first item of " + m.Name
	}
	return m
}

// download names the downloaded module that holds an instance, with its source and version.
func (in *instance) download() string {
	if call := in.own(); call != nil {
		return call.blockAddress() + " (" + call.downloadedFrom().String() + ")"
	}
	from, _ := in.unit.source()
	return "the unit's module (" + from.String() + ")"
}
