package policy

import (
	"cmp"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/network"
	"github.com/akshift/akshift/internal/xslices"
)

// fixer works out the policies that keep the flows of a migration. It only adds policies, and
// leaves the user's own as they are.
type fixer struct {
	*world
	// rules are those that the engine before applies, in its order.
	rules []*rule
	most  map[*rule]traffic
	// covered holds the subjects that have got the rule for their node, or for a Service's clients.
	covered map[coverage]selector
	// byNumber remembers the pods of a term with each number for a name.
	byNumber map[namedPeers]map[int]selector

	pieces  []piece
	omitted []Omitted
}

// piece is a rule of the fix.
type piece struct {
	traffic
	// rule is the user's that it stands for, and gives its direction.
	rule   *rule
	action action
}

type coverage struct {
	namespace string
	service   *service
}

func newFixer(was *engine, policies []*policy) *fixer {
	return &fixer{
		world: was.world, rules: xslices.Filter(inOrder(policies), was.reads),
		most: map[*rule]traffic{}, covered: map[coverage]selector{}, byNumber: map[namedPeers]map[int]selector{},
	}
}

func (f *fixer) toCilium() bool { return f.engines[after] == aks.Cilium }

// mend adds the pieces for some differences, and for each of Calico's policies that Cilium will not read.
func (f *fixer) mend(differences []*difference) {
	translating := f.engines[before] == aks.Calico && f.toCilium()
	if translating {
		f.translate()
	}
	cuts := xslices.Filter(differences, func(d *difference) bool {
		return d.change == Cut && (d.rule.only == "" || d.rule.only == aks.Calico && !translating)
	})
	// The widest subjects go first, so that they spare the narrower ones a rule.
	slices.SortStableFunc(cuts, func(a, b *difference) int {
		return cmp.Or(len(a.rule.subject[0])-len(b.rule.subject[0]), byRule(a.rule, b.rule))
	})
	for _, cut := range xslices.Unique(xslices.Map(cuts, func(d *difference) reason { return reason{cause: d.cause, rule: d.rule, service: d.service} })) {
		f.restore(cut)
	}
}

// restore adds what one rule loses for one cause.
func (f *fixer) restore(cut reason) {
	r := cut.rule
	t := f.atLeast(r)
	switch fromNPM := f.engines[before] == aks.NPM && f.toCilium(); {
	case cut.cause == IPBlock, cut.cause == PodRange:
		byBlock := *r
		byBlock.pods = nil
		inside := f.atLeast(&byBlock)
		t.peers = peers{pods: inside.pods, places: inside.places}
		f.keep(r, t)
	case cut.cause == NamedPort:
		t.ports = nil
		f.keep(r, t)
	case cut.cause == EndPort:
		t.ports, t.names = r.ports.minus(r.listed), nil
		f.keep(r, t)
	case cut.cause == OwnNode && fromNPM:
		f.once(r, nil, traffic{t.subject, peers{places: host}, allPorts, nil})
	case cut.cause == LoadBalancer && fromNPM:
		numbers, names := cut.service.targets(0)
		backends := xslices.Filter(selector{cut.service.backends}, func(t term) bool { return !slices.ContainsFunc(t, requirement.unspeakable) })
		f.once(r, cut.service, traffic{t.subject.and(backends), peers{block: cut.service.clients, places: remoteNode}, numbers, names})
	}
}

// once adds traffic that NPM allows by itself, unless its subjects have it already.
func (f *fixer) once(r *rule, s *service, t traffic) {
	key := coverage{r.policy.namespace, s}
	if rest, ok := t.subject.without(f.covered[key], selector.and); ok && len(rest) == 0 {
		return
	}
	f.covered[key] = append(f.covered[key], t.subject...)
	f.add(r, allow, t)
	if s == nil && f.localDNS {
		f.add(r, allow, traffic{t.subject, peers{block: localDNSAddresses}, dnsPorts, nil})
	}
}

// translate restates each of Calico's rules. An allow is restated without what earlier rules deny, so
// that order no longer matters. A denial then needs restating only to hold back a standard policy.
func (f *fixer) translate() {
	for i, r := range f.rules {
		switch {
		case r.only != aks.Calico:
		case r.policy.tier.name != defaultTier.name:
			f.omit(r, "Cilium has no tiers.")
		case r.action == pass:
			f.omit(r, "Cilium has no Pass action.")
		case r.action == isolate:
			f.checkSelectors(r)
			f.pieces = append(f.pieces, piece{traffic{subject: f.atLeast(r).subject}, r, isolate})
		case r.action == allow:
			f.keep(r, f.atLeast(r))
		case slices.ContainsFunc(f.rules[i:], func(later *rule) bool { return later.only == "" && later.action == allow && f.meet(r, later) }):
			f.keep(r, f.atLeast(r))
		}
	}
	for _, p := range f.policies {
		for _, field := range p.logs {
			f.omitted = append(f.omitted, Omitted{p.locate(field), "Cilium has no Log action. No flow depends on this rule.", true})
		}
	}
}

// keep adds a part of a rule, without what earlier rules decide otherwise.
func (f *fixer) keep(r *rule, t traffic) {
	f.checkSelectors(r)
	f.checkBlock(r)
	decided := f.precedence(r)
	for _, part := range f.withNumbers(r, t) {
		pieces, ok := part.without(decided)
		if !ok {
			f.omit(r, "The rule overlaps too many earlier rules to be translated into policies that have no order.")
		}
		byName := traffic{subject: part.subject, peers: part.peers, names: part.names}
		if slices.ContainsFunc(decided, func(u traffic) bool { return !u.ports.all() && byName.overlaps(u) }) {
			f.omit(r, "The rule uses a named port, and an earlier rule has a different action for some port numbers.")
		}
		for _, piece := range pieces {
			f.add(r, r.action, piece)
		}
	}
}

// precedence returns the traffic that gets another verdict before it comes to a rule.
func (f *fixer) precedence(r *rule) (decided []traffic) {
	if f.engines[before] != aks.Calico {
		return nil
	}
	var passed []*rule
	for _, earlier := range f.rules[:slices.Index(f.rules, r)] {
		sameTier := earlier.policy.tier == r.policy.tier
		switch {
		case earlier.action == r.action, earlier.action == isolate && (sameTier || r.action == deny), !f.meet(r, earlier):
		case earlier.action == pass && !sameTier:
			passed = append(passed, earlier)
		default:
			decided = append(decided, f.decidedBy(earlier, passed, r.action)...)
		}
	}
	return decided
}

// decidedBy returns at most what a rule decides, of the traffic that its tier has not passed on before it.
func (f *fixer) decidedBy(r *rule, passed []*rule, against action) []traffic {
	t := f.atMostOf(r)
	if against == allow && len(t.pods) > 0 { // Until the migration, a block would let those pods in again.
		t.block = t.block.Union(f.podRanges[before].Set)
	}
	passed = xslices.Filter(passed, func(p *rule) bool { return p.policy.tier == r.policy.tier })
	if pieces, ok := t.without(xslices.Map(passed, f.atLeast)); ok {
		return pieces
	}
	return []traffic{t}
}

// meet reports whether two rules may match the same flow.
func (f *fixer) meet(a, b *rule) bool {
	return a.direction == b.direction && a.policy.mayMeet(b.policy) && f.atMostOf(a).overlaps(f.atMostOf(b))
}

func (f *fixer) atMostOf(r *rule) traffic {
	if _, known := f.most[r]; !known {
		f.most[r] = f.atMost(r)
	}
	return f.most[r]
}

func (f *fixer) omit(r *rule, reason string) {
	f.omitted = append(f.omitted, Omitted{r.policy.locate(r.field), reason, false})
}

func (f *fixer) checkSelectors(r *rule) {
	switch both := slices.Concat(r.subject, r.pods); {
	case r.unread != "" && r.action == allow:
		f.omit(r, "akshift does not evaluate "+r.unread+". Under Cilium, the fix blocks traffic that only this rule allows.")
	case r.unread != "":
		f.omit(r, "akshift does not evaluate "+r.unread+".")
	case both.has(requirement.substring):
		f.omit(r, "Only Calico can select by a substring of a label value.")
	case both.has(requirement.unspeakable):
		f.omit(r, "The rule selects by a label that Cilium ignores, or that Kubernetes does not allow.")
	}
}

func (f *fixer) checkBlock(r *rule) {
	check := func(what string, addresses network.Set) {
		switch {
		case !r.block.Overlaps(addresses) || r.block.Covers(addresses):
		case r.block.Covers(addresses.Intersect(network.IPv4)):
			f.omit(r, "The rule's ranges cover the IPv4 addresses of "+what+" and not their IPv6 ones. A rule for all "+what+" would match both.")
		default:
			f.omit(r, "The rule's ranges cover only some of the addresses that "+what+" may have. A rule for all "+what+" would match more.")
		}
	}
	if !r.pods.all() {
		check("pods", f.podRanges[before].Set)
	}
	if f.toCilium() {
		check("nodes", f.nodes.Set)
	}
}

// add adds a piece, with its ports as the engine after can take them.
func (f *fixer) add(r *rule, a action, t traffic) {
	if !t.ports.all() {
		t.ports = f.listable(r, t.ports)
	}
	if !t.empty() {
		f.pieces = append(f.pieces, piece{t, r, a})
	}
}
