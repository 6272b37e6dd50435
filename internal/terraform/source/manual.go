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
		alone := networkTarget{s, d.Cluster, ours.deployment, settings, false}.searchUpTo(bypass)
		edited := alone.run(d.original)
		m := d.manualEdit(ours.root.at(s.address), s, alone.refusal)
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

// manualEdit returns what a person would do to give a resource a setting.
func (c *Cluster) manualEdit(in *instance, s setting, tried refusal) editor.ManualEdit {
	m := c.byHand(in, s.name, s.current(in), s.trace(in), tried)
	if m.Value = string(exprOf(cmp.Or(tried.value, s.values(place{})[0]))); in.lacksProfile() && !in.foreign && tried.site == nil {
		m.Name, m.Why, m.Shared = profileBlock+"."+s.name, "the block must be added, and other clusters use the resource", true
	}
	if s.name == "pod_cidrs" && m.Module == "" {
		m.Name = "the first item of " + m.Name
	}
	return m
}

// byHand returns the place where a person would change a value of a resource, and what keeps akshift from it.
func (c *Cluster) byHand(in *instance, name string, current cty.Value, trail *trail, tried refusal) editor.ManualEdit {
	m := editor.ManualEdit{At: c.At, Name: name, Why: tried.why, Shared: tried.why != "" && !tried.final}
	end := slices.IndexFunc(trail.ends, func(end deadEnd) bool { return end.label != "" })
	switch places := trail.ranked(); {
	case tried.site != nil:
		m.At, m.Name = tried.at, tried.name
	case end >= 0 && !current.IsKnown(), end >= 0 && trail.ends[end].expr == nil:
		m.At, m.Name, m.Why = trail.ends[end].at, trail.ends[end].label, trail.ends[end].why
	case in.foreign && current.IsKnown():
		m.Module, m.Why = in.download(), "that module has no input for it"
	case len(places) > 0:
		at := places[max(slices.IndexFunc(places, func(p place) bool { return p.rank != aSwitch }), 0)]
		m.At, m.Name, m.Why = at.at, at.name, "its trial edit there did not change the cluster resource: check the variable types and conditions in between"
		if !current.IsKnown() || at.rank == bypass {
			m.Why = cmp.Or(in.unreadable, "its value is computed")
		}
	default:
		m.Why = "its value is computed"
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
