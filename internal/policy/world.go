package policy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/network"
	"github.com/akshift/akshift/internal/xslices"
)

// endpoint is pods that are alike to every policy.
type endpoint struct {
	name   string
	labels labels
	// ports holds the last number that a container gives each name, which is Cilium's, and shadowed any others.
	ports    map[portName]int
	shadowed map[portName][]int
	// addresses are those of its pods today. With none, it may have any in the pod range.
	addresses network.Set
	// standIn is set if it stands for pods that may come, and owners are then the policies that it was made for.
	standIn bool
	owners  []*policy
	// asked is what a stand-in was made to meet, if that is more than a namespace's name.
	asked term
}

// world is the endpoints between which flows are compared. A set of them is a bitset of their
// indexes, in which the first few are the places.
type world struct {
	*inventory
	endpoints []*endpoint
	pods      *bitset.BitSet
	// index holds the pods with each value of each label.
	index map[label]map[string][]uint
	// numbers holds the pods with each number for a port's name, and agreed the number if the workloads have just one.
	numbers map[portName]map[int]*bitset.BitSet
	agreed  map[portName]int
	// madeUp holds the numbers that stand-ins have for names that settle on none.
	madeUp map[portRange]portName
	// onHost are the workloads on the nodes' own network.
	onHost []*endpoint
	// dns and tunnel hold CoreDNS and konnectivity-agent.
	dns, tunnel *bitset.BitSet
}

// maxEndpoints bounds the workloads and stand-ins, since each pair of them is compared.
const maxEndpoints = 15_000

var errTooLarge = fmt.Errorf("the workloads and the hypothetical pods for the policies' selectors make more than %d endpoints", maxEndpoints)

const systemNamespace = "kube-system"

// AKS runs these on every cluster, and manifests do not show them.
var (
	coreDNS = aks.Workload{
		Kind: "Deployment", Namespace: systemNamespace, Name: "coredns", ServiceAccount: "coredns", Labels: map[string]string{"k8s-app": "kube-dns"},
		Ports: []aks.NamedPort{{Name: "dns", Protocol: "UDP", Number: 53}, {Name: "dns-tcp", Protocol: "TCP", Number: 53}, {Name: "metrics", Protocol: "TCP", Number: 9153}},
	}
	konnectivity = aks.Workload{
		Kind: "Deployment", Namespace: systemNamespace, Name: "konnectivity-agent", ServiceAccount: "konnectivity-agent",
		Labels: map[string]string{"app": "konnectivity-agent"},
	}
)

func selectorOf(w aks.Workload) selector {
	return selector{append(labelsOf(ofPod, w.Labels).term(), namespaceName.is(w.Namespace))}
}

func newWorld(inv *inventory) (*world, error) {
	w := &world{inventory: inv, endpoints: make([]*endpoint, firstPod), pods: bitset.New(0), index: map[label]map[string][]uint{}}
	w.addWorkloads()
	w.agreed = agreedNumbers(slices.Concat(w.endpoints[firstPod:], xslices.Map(inv.elsewhere, w.endpointOf)))
	w.addStandIns()
	if len(w.endpoints) > maxEndpoints {
		return nil, errTooLarge
	}
	w.nameStandInPorts()
	w.indexPorts()
	w.dns, w.tunnel = w.workloadsOf(selectorOf(coreDNS)), w.workloadsOf(selectorOf(konnectivity))
	return w, nil
}

func (w *world) indexPorts() {
	w.numbers = map[portName]map[int]*bitset.BitSet{}
	for i := range w.pods.EachSet() {
		e := w.endpoints[i]
		for name, last := range e.ports {
			if w.numbers[name] == nil {
				w.numbers[name] = map[int]*bitset.BitSet{}
			}
			for _, number := range append([]int{last}, e.shadowed[name]...) {
				w.numbers[name][number] = cmp.Or(w.numbers[name][number], bitset.New(0)).Set(i)
			}
		}
	}
}

func (w *world) add(e *endpoint) {
	i := uint(len(w.endpoints))
	w.endpoints = append(w.endpoints, e)
	w.pods.Set(i)
	for l, value := range e.labels {
		if w.index[l] == nil {
			w.index[l] = map[string][]uint{}
		}
		w.index[l][value] = append(w.index[l][value], i)
	}
}

// addWorkloads leaves out the labels that only tell one pod of a workload from the next, unless something selects by them.
func (w *world) addWorkloads() {
	used := map[label]bool{}
	for _, s := range w.selectors() {
		for _, l := range s.labels() {
			used[l] = true
		}
	}
	alike := map[string]*endpoint{}
	add := func(workload aks.Workload) {
		e := w.endpointOf(workload)
		maps.DeleteFunc(e.labels, func(l label, _ string) bool { return !used[l] && l.hidden() })
		switch key := fmt.Sprint(e.name, e.labels, e.ports, e.shadowed); {
		case workload.HostNetwork:
			w.onHost = append(w.onHost, e)
		case alike[key] != nil:
			alike[key].addresses = alike[key].addresses.Union(e.addresses)
		default:
			alike[key] = e
			w.add(e)
		}
	}
	for _, workload := range w.workloads {
		add(workload)
	}
	if w.selected(selectorOf(coreDNS), false).None() {
		add(coreDNS)
	}
	if w.tunnelled && w.selected(selectorOf(konnectivity), false).None() {
		add(konnectivity)
	}
}

func (w *world) endpointOf(workload aks.Workload) *endpoint {
	e := &endpoint{
		name:   workload.Kind + " " + workload.Namespace + "/" + workload.Name,
		labels: w.labelsOfNamespace(workload.Namespace), ports: map[portName]int{}, shadowed: map[portName][]int{},
		addresses: network.ParseSet(workload.Addresses...).Intersect(w.podRanges[before].Set),
	}
	maps.Copy(e.labels, labelsOf(ofPod, workload.Labels))
	e.labels[serviceAccount] = cmp.Or(workload.ServiceAccount, "default")
	for _, port := range workload.Ports {
		if p := slices.Index(protocols, port.Protocol); p >= 0 && port.Number > 0 && port.Number <= lastPort {
			name := portName{protocol(p), port.Name}
			if earlier := e.ports[name]; earlier != 0 {
				e.shadowed[name] = append(e.shadowed[name], earlier)
			}
			e.ports[name] = port.Number
		}
	}
	return e
}

// agreedNumbers returns the number of each port name that some pods have, or 0 if they differ.
func agreedNumbers(pods []*endpoint) map[portName]int {
	agreed := map[portName]int{}
	for _, pod := range pods {
		for name, number := range pod.ports {
			if earlier, seen := agreed[name]; seen && earlier != number {
				number = 0
			}
			agreed[name] = number
		}
	}
	return agreed
}

// selected returns the pods that a selector matches. Cilium sees fewer of their labels. It also
// tries a selector on nodes and outside addresses, which have no labels, and so pass negated tests.
func (w *world) selected(s selector, byCilium bool) *bitset.BitSet {
	all := bitset.New(0)
	for _, t := range s {
		matched := w.pods.Clone()
		if byCilium && len(t) > 0 {
			matched.FlipRange(0, firstPod)
		}
		for _, r := range t {
			passed := bitset.New(0)
			if !byCilium || !r.hidden() {
				w.addPassed(passed, r)
			}
			if r.negated {
				matched.InPlaceDifference(passed)
			} else {
				matched.InPlaceIntersection(passed)
			}
		}
		all.InPlaceUnion(matched)
	}
	return all
}

// addPassed adds the pods whose label passes a requirement's test.
func (w *world) addPassed(to *bitset.BitSet, r requirement) {
	if r.operator == exists && r.always() {
		to.InPlaceUnion(w.pods)
		return
	}
	values := r.values
	if r.operator != in {
		values = xslices.Filter(slices.Collect(maps.Keys(w.index[r.label])), r.test)
	}
	for _, value := range values {
		for _, i := range w.index[r.label][value] {
			to.Set(i)
		}
	}
}

// workloadsOf returns the pods that a selector matches, without the stand-ins.
func (w *world) workloadsOf(s selector) *bitset.BitSet {
	matched := w.selected(s, false)
	for i := range matched.Clone().EachSet() {
		matched.SetTo(i, !w.endpoints[i].standIn)
	}
	return matched
}

// portsOn returns some ports together with the numbers that a pod has for some names.
func (e *endpoint) portsOn(numbers ports, names []portName) ports {
	for _, name := range names {
		if number := e.ports[name]; number != 0 {
			numbers = numbers.union(name.protocol.port(number))
		}
	}
	return numbers
}

// shadowedPorts returns the numbers that a pod has for some names besides the last of each.
func (e *endpoint) shadowedPorts(names []portName) (all ports) {
	for _, name := range names {
		all = all.union(xslices.Map(e.shadowed[name], name.protocol.port)...)
	}
	return all
}
