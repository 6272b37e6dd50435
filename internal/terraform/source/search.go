package source

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/xslices"
)

// target is what a search is to bring about in one resource.
type target interface {
	// trace returns the places that may do it, and values what to try at one, the best first.
	trace(*instance) *trail
	values(place) []cty.Value
	// done reports whether the edit of a place has done it.
	done(p place, before, after *instance) bool
	// conflict says whether a step of the edit does more.
	conflict(before, after *revision) refusal
	// variable describes a new one for a place that is shared.
	variable(place) variable
}

// search looks for the edit that reaches a target in one deployment, and changes no other.
type search struct {
	*Cluster
	deployment *deployment
	address    string
	target     target
	// last is the least natural kind of place to try. inPlace rules out new variables and the like.
	last    rank
	inPlace bool

	// refusal holds the first place that has the wanted effect, and why it was not taken, if it was not.
	refusal
	trials int
}

// refusal is a place that has the wanted effect, and more.
type refusal struct {
	place
	why string
	// within is set if it also reaches something else in the same deployment.
	within bool
	// final is set if no other place may be tried, as that would get round what the authors meant.
	final bool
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
	for _, p := range s.target.trace(in).ranked() {
		if s.trials++; s.trials > mostTrials || s.final {
			return nil
		}
		// A reference is bypassed only if what it leads to is shared, or for an import.
		if p.rank > s.last || p.rank == bypass && (len(shared) == 0 && s.deployment.adoption == nil || len(done) > 0) {
			continue
		}
		next := s.try(r, in, p)
		if next == nil {
			continue
		}
		refused := s.target.conflict(r, next)
		if s.deployment.adoption != nil && p.in != nil && p.in.isOneOfMany() {
			refused.why, refused.within = cmp.Or(refused.why, "the block is shared by any number of clusters"), true
		}
		if refused.place = p; s.site == nil || refused.final {
			s.refusal = refused
		}
		if refused.why == "" {
			return next
		}
		shared = append(shared, refused)
	}
	if s.inPlace || s.final {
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

// try returns the code with a value at a place, if that reaches the target, or else nil.
func (s *search) try(r *revision, before *instance, p place) *revision {
	values := []cty.Value{p.value}
	if p.value == cty.NilVal {
		values = xslices.Filter(xslices.Map(s.target.values(p), p.share), func(v cty.Value) bool { return v != cty.NilVal })
	}
	for _, value := range values {
		v := withValueAt(p.base, p.path, value)
		if !v.IsWhollyKnown() {
			continue
		}
		next := r.with(p.site.file(), func(src []byte) []byte { return p.site.set(src, v) })
		if !next.parses() {
			continue
		}
		now := next.evaluate(s.deployment)
		if after := now.root.at(s.address); after != nil && s.target.done(p, before, after) {
			return next
		}
		if why := newlyMistyped(before.evaluation, now); why != "" && s.site == nil && p.rank == natural {
			p.value = value
			s.refusal = refusal{place: p, why: why}
		}
	}
	return nil
}
