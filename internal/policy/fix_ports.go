package policy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/akshift/akshift/internal/xslices"
)

// maxListed is the longest range of ports that a fix lists one by one.
const maxListed = 256

// listable returns the ports that the engine after can be given in a list. An old Cilium gets each
// port of a range by itself, so the result is only for writing out.
func (f *fixer) listable(r *rule, all ports) ports {
	if all = all.intersect(comparedPorts); f.toCilium() {
		all = all.minus(sctp.all())
	}
	if !f.toCilium() || !f.oldCilium {
		return all
	}
	return xslices.FlatMap(all, func(p portRange) (listed ports) {
		switch {
		case p.whole():
			return ports{p}
		case p.last-p.first >= maxListed:
			f.omit(r, fmt.Sprintf("Before Kubernetes %s a range of ports must be listed, and %s has more than %d.", portRangesSince, ports{p}, maxListed))
			return nil
		}
		for number := p.first; number <= p.last; number++ {
			listed = append(listed, p.protocol.port(number)...)
		}
		return listed
	})
}

// maxNumbered is the most workloads that a fix selects one by one for a port's name.
const maxNumbered = 100

// withNumbers restates the named ports of an egress rule for Cilium. A name that no workload has stays.
func (f *fixer) withNumbers(r *rule, t traffic) []traffic {
	if !f.toCilium() || r.direction == ingress {
		return []traffic{t}
	}
	all := []traffic{t}
	all[0].names = nil
	for _, name := range t.names {
		if _, known := f.agreed[name]; !known {
			all = append(all, traffic{subject: t.subject, peers: peers{pods: t.pods}, names: []portName{name}})
			continue
		}
		var numbered []traffic
		for _, peer := range t.pods {
			byNumber := f.numbered(peer, name)
			for _, number := range slices.Sorted(maps.Keys(byNumber)) {
				numbered = append(numbered, traffic{subject: t.subject, peers: peers{pods: byNumber[number]}, ports: name.protocol.port(number)})
			}
		}
		if xslices.Sum(numbered, func(t traffic) int { return len(t.pods) }) > maxNumbered {
			f.omit(r, fmt.Sprintf("It would take more than %d selectors to give each workload its own number for the port %s.", maxNumbered, name.name))
			continue
		}
		all = append(all, numbered...)
	}
	return all
}

type namedPeers struct {
	term string
	name portName
}

// numbered splits a term by the number for a name: not at all if its pods have one, and otherwise by workload.
func (f *fixer) numbered(t term, name portName) map[int]selector {
	key := namedPeers{t.key(), name}
	if known := f.byNumber[key]; known != nil {
		return known
	}
	byNumber := map[int]selector{}
	f.byNumber[key] = byNumber
	if number, agreed := f.numberOf(t, name); agreed {
		byNumber[number] = selector{t}
		return byNumber
	}
	for i := range f.workloadsOf(selector{t}).EachSet() {
		if number := f.endpoints[i].ports[name]; number != 0 {
			byNumber[number] = append(byNumber[number], f.narrowed(t, f.endpoints[i], name)...)
		}
	}
	for number, pods := range byNumber {
		byNumber[number] = pods.and(everyPod)
	}
	return byNumber
}

// numberOf returns the number that all pods of a term have for a name, if they have one, and it is not made up.
func (f *fixer) numberOf(t term, name portName) (number int, agreed bool) {
	pods := f.selected(selector{t}, false)
	first, found := pods.NextSet(0)
	if !found {
		return 0, false
	}
	number = f.endpoints[first].ports[name]
	_, madeUp := f.madeUp[name.protocol.port(number)[0]]
	return number, number != 0 && !madeUp && f.numbers[name][number].IsSuperSet(pods)
}

// lastingLabels are those that a workload is least likely to change with its next release.
var lastingLabels = []string{"app.kubernetes.io/name", "app", "k8s-app", "app.kubernetes.io/component", "component", "app.kubernetes.io/instance"}

// narrowed adds a workload's labels to a term until all of its pods have the workload's number for a name.
func (f *fixer) narrowed(t term, workload *endpoint, name portName) selector {
	own := slices.DeleteFunc(workload.labels.term().of(ofPod), requirement.unspeakable)
	rank := func(r requirement) uint { return uint(slices.Index(lastingLabels, r.key)) } // Not found is last.
	slices.SortStableFunc(own, func(a, b requirement) int { return cmp.Compare(rank(a), rank(b)) })
	t = append(slices.Clone(t), namespaceName.is(workload.labels[namespaceName]))
	for _, r := range own {
		t = append(t, r)
		if _, agreed := f.numberOf(t, name); agreed {
			return selector{t}
		}
	}
	return nil
}
