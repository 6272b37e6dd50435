package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/xslices"
)

// Goal is what a cluster's code must say.
type Goal struct {
	Network aks.Network
	// KeepsPodCIDR is set if the code is known to have that network's pod range, however it computes it.
	KeepsPodCIDR bool
	// Profile holds the other attributes that a new network_profile must have, since their defaults are not the cluster's.
	Profile map[string]string
	// Identity is zero to leave the identity as it is.
	Identity Identity
}

// Edit is a change to some files.
type Edit struct {
	// Files is empty if there is anything to do by hand: half of an edit is worse
	// than none.
	Files  []safefile.Change
	Manual []editor.ManualEdit
	// Makeshift is set if it changes a default or a branch of a conditional, for want of a better place.
	Makeshift bool
}

// Needed reports whether there is anything to change.
func (e Edit) Needed() bool { return len(e.Files)+len(e.Manual) > 0 }

// Edit returns the edit that makes the code, as it was first read, describe a goal.
func (c *Cluster) Edit(goal Goal) Edit {
	d := &draft{Cluster: c, revision: c.original, refused: map[string]refusal{}}
	stands := true
	for _, ours := range c.ours {
		d.setNetwork(ours.deployment, c.settings(ours, goal), goal)
	}
	network := *d
	for _, ours := range c.ours {
		stands = stands && len(d.unmet(ours, goal)) == 0 && c.sideEffect(ours, d.revision) == ""
	}
	identity, edited := d.setIdentity(goal.Identity)
	if stands && edited {
		return Edit{Files: d.changes(), Makeshift: d.makeshift}
	}
	// What could have been done must then be done by hand as well.
	manual := append(xslices.FlatMap(c.ours, func(ours *evaluation) []editor.ManualEdit { return network.explain(ours, goal) }), identity...)
	slices.SortStableFunc(manual, func(a, b editor.ManualEdit) int {
		return cmp.Compare(strings.Count(a.Why, goesWithOthers), strings.Count(b.Why, goesWithOthers))
	})
	return Edit{Manual: xslices.UniqueBy(manual, func(m editor.ManualEdit) [2]string { return [2]string{m.At.String(), m.Name} })}
}

const goesWithOthers = "it must be made together with the other changes"

// settings returns what the cluster's resource must say in a deployment, and each that patches it.
func (c *Cluster) settings(e *evaluation, goal Goal) []setting {
	cluster := e.root.at(c.codeAddress)
	all := settingsFor(cluster, goal)
	for in := range e.root.walkToClusters() {
		if in.is(patchType) && in.isCluster() && c.owns(cluster, in) && len(all) > 0 && (cluster.key == cty.NilVal || cluster.key.RawEquals(in.key)) {
			all = append(all, settingsFor(in, goal)...)
		}
	}
	return all
}

// draft holds the code as edited so far.
type draft struct {
	*Cluster
	*revision
	// made holds the settings that have been edited, and refused why others could not be, by name.
	made      []setting
	refused   map[string]refusal
	makeshift bool
}

// setNetwork makes one deployment say some settings, as far as it can. One edit can open the way
// for another, or spoil it, so it goes round: at first with the natural places, and then with all.
func (d *draft) setNetwork(ours *deployment, settings []setting, goal Goal) {
	d.addProfile(ours, settings, goal)
	type attempt struct {
		on      *revision
		setting int
		last    rank
	}
	tried := map[attempt]bool{}
	for _, last := range []rank{natural, natural, bypass, bypass} {
		for i, s := range settings {
			if this := (attempt{d.revision, i, last}); !tried[this] && !s.met(d.evaluate(ours).root.at(s.address)) {
				tried[this] = true
				d.set(networkTarget{s, d.Cluster, ours, settings, false}, last)
			}
		}
	}
	for _, s := range settings {
		// An earlier step may have set the policy to null.
		in := d.evaluate(ours).root.at(s.address)
		if s.wanted && s.current(in).IsNull() && (len(d.made) > 0 || s.name == "network_policy" && s.spelt(in)) {
			d.set(networkTarget{s, d.Cluster, ours, settings, true}, natural)
		}
	}
}

func (d *draft) set(t networkTarget, last rank) {
	s := t.searchUpTo(last)
	if next := s.run(d.revision); next != nil {
		d.revision, d.made, d.makeshift = next, append(d.made, t.setting), d.makeshift || s.rank == fallback
	} else {
		d.refused[t.name] = s.refusal
	}
}

// unmet returns the settings that a deployment of the draft still lacks.
func (d *draft) unmet(ours *evaluation, goal Goal) []setting {
	after := d.evaluate(ours.deployment)
	return xslices.Filter(d.settings(ours, goal), func(s setting) bool { return !s.met(after.root.at(s.address)) })
}
