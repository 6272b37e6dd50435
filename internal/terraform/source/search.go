package source

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// search looks for the edit that gives one resource one setting, and gives it to no other.
type search struct {
	*Cluster
	deployment *deployment
	setting
	// others are all the settings of the goal. No switch may undo one.
	others []setting
	// last is the least natural kind of place to try.
	last rank
	// refactors allows for new variables and the like. optional is set if the code is right without the edit.
	refactors, optional bool

	// refusal holds the first place that has the wanted effect, and why it was not taken, if it was not.
	refusal
	trials int
}

// refusal is a place that has the wanted effect, and more.
type refusal struct {
	place
	why string
	// within is set if it also reaches another instance in the same deployment.
	within bool
}

// run returns the edited code, or nil.
func (s *search) run(r *revision) *revision { return s.from(r, nil) }

// from tries each place. If those that work are all shared, it refactors one, and starts over.
// Done names the refactorings so far. None is made twice.
func (s *search) from(r *revision, done []string) *revision {
	const mostTrials = 200
	in := r.evaluate(s.deployment).root.at(s.address)
	if in == nil {
		return nil
	}
	var shared []refusal
	for _, p := range s.trace(in).ranked() {
		if s.trials++; s.trials > mostTrials {
			return nil
		}
		// A reference is bypassed only if what it leads to is shared.
		if p.rank > s.last || p.rank == bypass && (len(shared) == 0 || len(done) > 0) {
			continue
		}
		next := s.try(r, in, p)
		if next == nil {
			continue
		}
		refused := s.conflict(s.deployment, r, next)
		if refused.place = p; s.site == nil {
			s.refusal = refused
		}
		if refused.why == "" {
			return next
		}
		shared = append(shared, refused)
	}
	if !s.refactors {
		return nil
	}
	for _, refused := range shared {
		for _, refactored := range s.refactorings(r, refused, done) {
			if next := s.from(refactored.revision, append(slices.Clip(done), refactored.kind)); next != nil {
				return next
			}
		}
	}
	return nil
}

// try returns the code with a value at a place, if that gives the resource the setting, or else nil.
func (s *search) try(r *revision, before *instance, p place) *revision {
	values := s.values()
	if p.value != cty.NilVal {
		values = []cty.Value{p.value}
	}
	for _, v := range values {
		if v = withValueAt(p.base, p.path, v); !v.IsWhollyKnown() {
			continue
		}
		next := r.with(p.site.file(), func(src []byte) []byte { return p.site.set(src, v) })
		if !next.parses() {
			continue
		}
		after := next.evaluate(s.deployment).root.at(s.address)
		if after != nil && (s.said(after) || !s.optional && p.rank == aSwitch && s.met(after)) && s.harmless(p, before, after) {
			return next
		}
	}
	return nil
}

// harmless reports whether a switch, or an edit that is not needed, leaves all else as it is. A switch
// that is there for the network may do more, which the user is then told.
func (s *search) harmless(p place, before, after *instance) bool {
	if p.rank != aSwitch && !s.optional {
		return true
	}
	undone := func(other setting) bool {
		return other.address == s.address && other.met(before) && !other.met(after)
	}
	if slices.ContainsFunc(s.others, undone) || p.rank == aSwitch && s.optional {
		return false
	}
	return p.rank == aSwitch && aboutNetwork.MatchString(p.name) || s.ownEffect(before.evaluation, after.evaluation) == ""
}
