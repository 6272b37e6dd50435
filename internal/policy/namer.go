package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/akshift/akshift/internal/network"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// namer turns differences into flows, and notes the endpoints that they name.
type namer struct {
	*world
	named map[string]Endpoint
	// inNamespace counts the workloads of each.
	inNamespace map[string]int
	// spelled and lists remember the names of addresses and of pods, as many flows have the same.
	spelled map[string]spelling
	lists   map[string][]string
}

// spelling is a set of addresses as the names of blocks, and as one text.
type spelling struct {
	blocks []string
	text   string
}

// longestBlock is the most characters that a block's name has. A list of threats would give it thousands of holes.
const longestBlock = 200

func (n *namer) spell(addresses network.Set) spelling {
	key := addresses.Key()
	if _, known := n.spelled[key]; !known {
		blocks := xslices.Map(addresses.Blocks(), func(b network.Block) string { return ui.Shorten(b.String(), longestBlock) })
		n.spelled[key] = spelling{blocks, strings.Join(blocks, ", ")}
	}
	return n.spelled[key]
}

func (w *world) namer() *namer {
	n := &namer{world: w, named: map[string]Endpoint{}, inNamespace: map[string]int{}, spelled: map[string]spelling{}, lists: map[string][]string{}}
	for _, e := range w.endpoints[firstPod:] {
		if !e.standIn {
			n.inNamespace[e.labels[namespaceName]]++
		}
	}
	return n
}

func byRule(a, b *rule) int {
	if a.policy != b.policy {
		return cmp.Or(cmp.Compare(a.policy.key(), b.policy.key()), cmp.Compare(a.policy.String(), b.policy.String()))
	}
	return slices.Index(a.policy.rules, a) - slices.Index(a.policy.rules, b)
}

// flows names differences, in the order of their policies. A stand-in that was made for another
// policy is left out, unless there is nothing else to show for a reason.
func (n *namer) flows(differences []*difference) []Flow {
	shown := map[reason]bool{}
	narrowed := xslices.Map(differences, func(d *difference) difference {
		own := *d
		own.subjects, own.peers = n.relevant(d.subjects, d.rule.policy), n.relevant(d.peers, d.rule.policy)
		shown[d.reason] = shown[d.reason] || len(own.subjects) > 0 && len(own.peers) > 0
		return own
	})
	var kept []difference
	for i, d := range narrowed {
		if !shown[d.reason] {
			if len(d.subjects) == 0 {
				d.subjects = differences[i].subjects
			}
			if len(d.peers) == 0 {
				d.peers = differences[i].peers
			}
		}
		if len(d.subjects) > 0 && len(d.peers) > 0 {
			kept = append(kept, d)
		}
	}
	kept = merged(kept)
	slices.SortStableFunc(kept, func(a, b difference) int {
		return cmp.Or(byRule(a.rule, b.rule), cmp.Compare(a.change, b.change), cmp.Compare(n.rank(a), n.rank(b)))
	})
	return xslices.Map(kept, n.flow)
}

// rank puts flows of workloads first, then those with places, then those of stand-ins only.
func (n *namer) rank(d difference) int {
	switch {
	case d.peers[0] < firstPod:
		return 1
	case n.endpoints[d.peers[0]].standIn || n.endpoints[d.subjects[0]].standIn:
		return 2
	}
	return 0
}

func (n *namer) relevant(endpoints []uint, p *policy) []uint {
	return xslices.Filter(endpoints, func(i uint) bool {
		e := n.endpoints[i]
		return i < firstPod || !e.standIn || e.name == anyOtherPod || slices.Contains(e.owners, p)
	})
}

// merged joins differences that differ only in their subjects, and then those that differ only in peers of one sort.
func merged(all []difference) []difference {
	type key struct {
		reason
		ends, ports, addresses string
	}
	join := func(all []difference, same func(difference) string, other func(*difference) *[]uint) (joined []difference) {
		at := map[key]int{}
		for _, d := range all {
			k := key{d.reason, same(d), d.ports.key(), d.addresses.Key()}
			if i, seen := at[k]; seen {
				list := other(&joined[i])
				*list = slices.Concat(*list, *other(&d))
			} else {
				at[k], joined = len(joined), append(joined, d)
			}
		}
		for i := range joined {
			list := other(&joined[i])
			*list = slices.Compact(slices.Sorted(slices.Values(*list)))
		}
		return joined
	}
	all = join(all, func(d difference) string { return listKey(d.peers) }, func(d *difference) *[]uint { return &d.subjects })
	sameSubjects := func(d difference) string {
		return fmt.Sprint(d.peers[0] < outside, d.peers[0] > outside, listKey(d.subjects))
	}
	return join(all, sameSubjects, func(d *difference) *[]uint { return &d.peers })
}

func (n *namer) flow(d difference) Flow {
	field := d.rule.field
	if d.rule.blockField != nil && (d.cause == IPBlock || d.cause == PodRange) {
		field = d.rule.blockField
	}
	f := Flow{
		Change: d.change, Ports: d.ports.describe(n.madeUp), Direction: d.rule.direction.String(),
		Location: d.rule.policy.locate(field), Cause: d.cause,
		Sources: n.names(d.subjects, d.rule.direction == egress), Destinations: n.peerNames(d),
	}
	if d.guess {
		f.Guess = cmp.Or(explanations[d.cause].guess, explanations[LoadBalancer].guess)
	}
	if !d.addresses.Empty() && d.peers[0] != outside {
		f.Addresses = n.spell(d.addresses).text
	}
	f.why, f.remedy = d.explain(f.Addresses != "", n.rangeOf(min(d.peers[0], firstPod), before).Minus(d.addresses))
	sources, destinations := d.subjects, d.peers
	if d.rule.direction == ingress {
		f.Sources, f.Destinations, sources, destinations = f.Destinations, f.Sources, destinations, sources
	}
	if d.change == Cut {
		f.Breaks = n.breaks(sources, destinations, d.ports)
	}
	return f
}

// breaks names what the cluster itself needs of some flows.
func (n *namer) breaks(sources, destinations []uint, on ports) (what []string) {
	servesDNS := func(i uint) bool { return n.dns.Test(i) || i == localDNSOnNode || i == localDNSAddress }
	if on.overlaps(dnsPorts) && slices.ContainsFunc(destinations, servesDNS) {
		what = append(what, "DNS")
	}
	if !n.tunnelled || !slices.ContainsFunc(sources, n.tunnel.Test) {
		return what
	}
	for _, hook := range n.webhooks {
		s := n.service(hook.namespace, hook.service)
		if s != nil && slices.ContainsFunc(destinations, func(i uint) bool {
			return i >= firstPod && s.backends.matches(n.endpoints[i].labels) && on.overlaps(n.endpoints[i].portsOn(s.targets(hook.port)))
		}) {
			what = append(what, "the webhook "+hook.configuration)
		}
	}
	return xslices.Unique(what)
}

func (n *namer) peerNames(d difference) (names []string) {
	switch {
	case d.service != nil:
		return []string{n.note(Endpoint{"clients of " + d.service.String(), Outside, ""})}
	case d.peers[0] >= firstPod:
		return n.names(d.peers, d.rule.direction == ingress)
	case d.peers[0] == outside:
		return xslices.Map(n.spell(d.addresses).blocks, func(name string) string { return n.note(Endpoint{name, Outside, ""}) })
	}
	for _, p := range d.peers {
		name := [...]string{ownNode: "its own node", otherNodes: "any other node", localDNSOnNode: "LocalDNS", localDNSAddress: "LocalDNS"}[p]
		names = append(names, n.note(Endpoint{name, Node, ""}))
	}
	if d.peers[0] <= otherNodes {
		for _, e := range n.onHost {
			names = append(names, n.note(Endpoint{e.name + " (host network)", Node, ""}))
		}
	}
	return xslices.Unique(names)
}

// longestList is the most pods that a flow lists before it names whole namespaces in their place.
const longestList = 50

func (n *namer) names(pods []uint, asSources bool) []string {
	key := strconv.FormatBool(asSources) + listKey(pods)
	if n.lists[key] == nil {
		n.lists[key] = n.list(pods, asSources)
	}
	return n.lists[key]
}

// list spells pods. A stand-in for some labels is left out beside a workload that has those, or
// beside the stand-in for any other pod of its namespace.
func (n *namer) list(pods []uint, asSources bool) []string {
	workloads, among := xslices.Filter(pods, func(i uint) bool { return !n.endpoints[i].standIn }), map[string]int{}
	for _, i := range workloads {
		if len(workloads) > longestList {
			among[n.endpoints[i].labels[namespaceName]]++
		}
	}
	standIns := pods[len(workloads):]
	pods = xslices.Filter(pods, func(i uint) bool {
		e := n.endpoints[i]
		has := func(j uint) bool { return e.asked.matches(n.endpoints[j].labels) }
		plain := func(j uint) bool {
			return n.endpoints[j].asked == nil && n.endpoints[j].labels[namespaceName] == e.labels[namespaceName]
		}
		return e.asked == nil || !slices.ContainsFunc(workloads, has) && !slices.ContainsFunc(standIns, plain)
	})
	return xslices.Unique(xslices.Map(pods, func(i uint) string {
		e := n.endpoints[i]
		namespace := e.labels[namespaceName]
		switch {
		case invented(namespace):
			return n.note(Endpoint{e.name, StandIn, ""})
		case e.standIn:
			return n.note(Endpoint{e.name, StandIn, namespace})
		case asSources && n.tunnelled && n.tunnel.Test(i):
			return n.note(Endpoint{"the API server (" + e.name + ")", Workload, namespace})
		case among[namespace] > 1 && among[namespace] == n.inNamespace[namespace]:
			return n.note(Endpoint{"every workload in " + namespace, Workload, namespace})
		}
		return n.note(Endpoint{e.name, Workload, namespace})
	}))
}

// note returns the one copy of an endpoint's name.
func (n *namer) note(e Endpoint) string {
	if _, known := n.named[e.Name]; !known {
		n.named[e.Name] = e
	}
	return n.named[e.Name].Name
}
