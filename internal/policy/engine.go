package policy

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/xslices"
)

// engine is a policy engine with some policies. All that engines do differently is in this file,
// but for how they see a load balancer's clients.
type engine struct {
	*world
	kind aks.Engine
	// when says which pod range it has.
	when phase
	// rules holds those that apply to each pod, by direction, in the order in which they are tried.
	rules [2][][]*boundRule
}

// boundRule is a rule with the endpoints that it matches under one engine.
type boundRule struct {
	*rule
	// id is its place among the engine's rules.
	id int
	// byLabel holds the peers that it matches at any address, and byAddress those that its block can match.
	byLabel, byAddress *bitset.BitSet
}

// clause is a rule for the peers that have the same ports under it.
type clause struct {
	*boundRule
	// among, if not nil, narrows its peers.
	among *bitset.BitSet
	ports ports
}

func (w *world) engine(kind aks.Engine, when phase, policies []*policy) *engine {
	e := &engine{world: w, kind: kind, when: when}
	for _, d := range directions {
		e.rules[d] = make([][]*boundRule, len(w.endpoints))
	}
	byAddress := w.pods.Clone().FlipRange(0, firstPod)
	if e.cilium() {
		byAddress = bitset.New(0).Set(outside).Set(localDNSAddress)
	}
	for id, r := range e.inOrder(policies) {
		bound := &boundRule{r, id, w.selected(r.pods, e.cilium()), byAddress}
		for p := range firstPod {
			if r.places.has(p) {
				bound.byLabel.Set(p)
			}
		}
		for pod := range w.selected(r.subject, e.cilium()).Intersection(w.pods).EachSet() {
			e.rules[r.direction][pod] = append(e.rules[r.direction][pod], bound)
		}
	}
	return e
}

func (e *engine) cilium() bool { return e.kind == aks.Cilium }

// reads reports whether the engine applies a rule at all.
func (e *engine) reads(r *rule) bool {
	return e.kind != aks.NoEngine && cmp.Or(r.only, e.kind) == e.kind
}

// inOrder returns the rules that the engine applies. Under Cilium a denial beats every allow.
func (e *engine) inOrder(policies []*policy) []*rule {
	rules := xslices.Filter(inOrder(policies), func(r *rule) bool { return e.reads(r) && r.unread == "" })
	if !e.cilium() {
		return rules
	}
	denies := func(r *rule) bool { return r.action == deny }
	return slices.Concat(xslices.Filter(rules, denies), slices.DeleteFunc(rules, denies))
}

// inOrder returns the rules of policies as Calico would try them.
func inOrder(policies []*policy) []*rule {
	return xslices.FlatMap(slices.SortedStableFunc(slices.Values(policies), (*policy).compare), func(p *policy) []*rule { return p.rules })
}

// clauses returns those of the rules that apply to a pod.
func (e *engine) clauses(pod uint, d direction) (all []clause) {
	for _, r := range e.rules[d][pod] {
		numbers := r.ports
		if e.cilium() && e.oldCilium {
			numbers = xslices.Map(numbers, portRange.withoutEnd)
		}
		switch {
		case d == ingress:
			numbers = e.endpoints[pod].portsOn(numbers, r.names)
		case e.cilium(): // It has one table of names for the whole cluster, and skips a name with several numbers.
			numbers = (&endpoint{ports: e.agreed}).portsOn(numbers, r.names)
		default:
			for _, name := range r.names {
				for _, number := range slices.Sorted(maps.Keys(e.numbers[name])) {
					all = append(all, clause{r, e.numbers[name][number], name.protocol.port(number)})
				}
			}
		}
		all = append(all, clause{boundRule: r, ports: numbers})
	}
	return all
}

// withoutEnd returns what is left of a range for a Cilium that does not know endPort.
func (r portRange) withoutEnd() portRange {
	if !r.whole() {
		r.last = r.first
	}
	return r
}

// matches reports whether the rule's peers take in an endpoint at an address.
func (r *boundRule) matches(peer uint, at netip.Addr) bool {
	return r.byLabel.Test(peer) || r.byAddress.Test(peer) && r.block.Contains(at)
}

func (c clause) matches(peer uint, at netip.Addr) bool {
	return (c.among == nil || c.among.Test(peer)) && c.boundRule.matches(peer, at)
}

// implicit reports whether the engine lets all traffic with a place through, whatever the policies say.
func (e *engine) implicit(peer uint, d direction) bool {
	return peer == ownNode && d == ingress || e.kind == aks.NPM && d == egress && (host|1<<localDNSAddress).has(min(peer, firstPod))
}

// allowed returns the ports on which a pod may talk with a peer, given the clauses that match the two.
func (e *engine) allowed(matched []clause, peer uint, d direction) ports {
	if e.implicit(peer, d) {
		matched = xslices.Filter(matched, func(c clause) bool { return e.cilium() && c.action == deny })
	}
	var allowed, passed ports
	undecided, isolated := e.portsOf(peer, d), false
	for i, c := range matched {
		switch hit := undecided.intersect(c.ports); c.action {
		case isolate:
			isolated = true
		case allow:
			allowed, undecided = allowed.union(hit), undecided.minus(hit)
		case pass:
			passed, undecided = passed.union(hit), undecided.minus(hit)
		case deny:
			undecided = undecided.minus(hit)
		}
		if endOfTier := i+1 == len(matched) || matched[i+1].policy.tier != c.policy.tier; endOfTier {
			if isolated {
				undecided = nil
			}
			undecided, passed, isolated = undecided.union(passed), nil, false
		}
	}
	if allowed = allowed.union(undecided); e.cilium() {
		return allowed.minus(sctp.all())
	}
	return allowed
}
