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
	for id, r := range e.inForce(policies) {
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

// inForce returns the rules that the engine applies. Under Cilium a denial beats every allow.
func (e *engine) inForce(policies []*policy) []*rule {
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
			numbers = r.listed
		}
		switch subject := e.endpoints[pod]; {
		case d == egress:
			all = append(all, xslices.FlatMap(r.names, func(name portName) []clause { return e.egressTo(r, name) })...)
		case e.cilium():
			numbers = subject.portsOn(numbers, r.names)
		default:
			numbers = subject.portsOn(numbers, r.names).union(subject.shadowedPorts(r.names))
		}
		all = append(all, clause{boundRule: r, ports: numbers})
	}
	return all
}

// egressTo returns the clauses for a port's name. Cilium looks it up in one table for the whole
// cluster, and skips it if that has several numbers. Of a name that only stand-ins have, nothing is known.
func (e *engine) egressTo(r *boundRule, name portName) []clause {
	switch number, known := e.agreed[name]; {
	case !e.cilium() || !known:
		return xslices.Map(slices.Sorted(maps.Keys(e.numbers[name])), func(number int) clause {
			return clause{r, e.numbers[name][number], name.protocol.port(number)}
		})
	case number != 0:
		return []clause{{boundRule: r, ports: name.protocol.port(number)}}
	}
	return nil
}

// matches reports whether the rule's peers take in an endpoint at an address.
func (r *boundRule) matches(peer uint, at netip.Addr) bool {
	return r.byLabel.Test(peer) || !r.block.Empty() && r.byAddress.Test(peer) && r.block.Contains(at)
}

func (c clause) matches(peer uint, at netip.Addr) bool {
	return c.isAmong(peer) && c.boundRule.matches(peer, at)
}

func (c clause) isAmong(peer uint) bool { return c.among == nil || c.among.Test(peer) }

// implicit reports whether the engine lets all traffic with a place through, whatever the policies say.
func (e *engine) implicit(peer uint, d direction) bool {
	return peer == ownNode && d == ingress || e.kind == aks.NPM && d == egress && (host|1<<localDNSAddress).has(min(peer, firstPod))
}

// allowed returns the ports on which a pod may talk with a peer, given the clauses that match the two.
func (e *engine) allowed(matched []clause, peer uint, d direction) ports {
	if e.implicit(peer, d) {
		matched = xslices.Filter(matched, func(c clause) bool { return e.cilium() && c.action == deny })
	}
	var decided [isolate]ports
	undecided, isolated := e.portsOf(peer, d), false
	for i, c := range matched {
		if c.action == isolate {
			isolated = true
		} else if undecided.overlaps(c.ports) {
			decided[c.action], undecided = decided[c.action].union(undecided.intersect(c.ports)), undecided.minus(c.ports)
		}
		if endOfTier := i+1 == len(matched) || matched[i+1].policy.tier != c.policy.tier; endOfTier {
			if isolated {
				undecided = nil
			}
			undecided, decided[pass], isolated = undecided.union(decided[pass]), nil, false
		}
	}
	allowed := decided[allow].union(undecided)
	if e.cilium() {
		return allowed.minus(sctp.all())
	}
	return allowed
}
