package policy

import (
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/xslices"
)

// With externalTrafficPolicy: Cluster, any node takes a Service's traffic and passes it on. NPM
// lets that past every ingress policy. Calico is taken to see a node as its source. Whether Cilium
// sees a node or the client has not been established, so it must allow both.

// exposures returns the Services that lead to each pod in that way.
func (c *comparison) exposures() map[uint][]*service {
	all := map[uint][]*service{}
	for _, s := range c.services {
		if s.viaNodes {
			for pod := range c.selected(selector{s.backends}, false).EachSet() {
				all[pod] = append(all[pod], s)
			}
		}
	}
	return all
}

// judgesClients reports whether the engine applies ingress policy to such traffic.
func (e *engine) judgesClients() bool { return e.kind == aks.Calico || e.cilium() }

// compareClients records the flows that change from the clients of some Services to one of their
// pods. It returns the ports on which those reach it before, whatever its policies say.
func (c *comparison) compareClients(p *profile, pod uint, services []*service) (unjudged ports) {
	was, will := c.engines[before], c.engines[after]
	for _, s := range services {
		targets := c.endpoints[pod].portsOn(s.targets(0)).minus(sctp.all())
		if !was.judgesClients() {
			unjudged = unjudged.union(targets)
		}
		if was.kind != will.kind && (was.judgesClients() || will.judgesClients()) {
			c.compareService(p, pod, s, targets)
		}
	}
	return unjudged
}

func (c *comparison) compareService(p *profile, pod uint, s *service, targets ports) {
	nodes := xslices.Filter(p.cells, func(cell *cell) bool { return cell.peer == otherNodes })
	clients := xslices.Filter(p.cells, func(cell *cell) bool {
		return cell.peer == outside && c.engines[after].cilium() && cell.addresses[after].Overlaps(s.clients)
	})
	// always returns the ports that all of some cells allow.
	always := func(cells []*cell, when phase) ports {
		allowed := targets
		for _, cell := range cells {
			allowed = allowed.intersect(cell.allowed[when])
		}
		return allowed
	}
	had := targets
	if c.engines[before].judgesClients() {
		had = always(nodes, before)
	}
	// A cut is certain if policy did not apply before, and Cilium denies both the node and a client.
	doubtful := always(nodes, after).union(always(clients, after))
	if c.engines[before].judgesClients() || !c.engines[after].cilium() {
		doubtful = allPorts
	}
	// A policy and a Service may mean one port, the one by its name and the other by its number.
	own := c.endpoints[pod]
	unknownPort := own.standIn && c.workloadsOf(selector{s.backends}).None() && slices.ContainsFunc(p.clauses[after], func(cl clause) bool {
		return slices.ContainsFunc(own.portsOn(nil, cl.names).minus(targets), func(r portRange) bool { _, madeUp := c.madeUp[r]; return madeUp })
	})
	for _, cell := range append(nodes, clients...) {
		has := targets.intersect(cell.allowed[after])
		for _, b := range slices.Concat(c.blame(p, cell, Cut, had.minus(has), LoadBalancer), c.blame(p, cell, Opened, has.minus(had), LoadBalancer)) {
			if b.cause == IPBlock {
				b.cause = LoadBalancer
			}
			b.unknownPort = unknownPort
			b.service, b.guess = s, b.guess && b.cause != LoadBalancer
			c.recordClients(b.reason, pod, b.ports.minus(doubtful))
			b.guess = true
			c.recordClients(b.reason, pod, b.ports.intersect(doubtful))
		}
	}
}

// recordClients records a Service's clients under the nodes that pass their traffic on.
func (c *comparison) recordClients(why reason, pod uint, changed ports) {
	reasons := []reason{why}
	c.record(&shift{reasons: reasons, key: c.keyOf(reasons)}, pod, outcomeOf([]uint{otherNodes}, changed))
}
