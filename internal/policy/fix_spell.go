package policy

import (
	"cmp"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/network"
	"github.com/akshift/akshift/internal/xslices"
)

// This file spells the pieces of a fix in the two dialects.

func (d *draft) standardSpec() jsondoc.Value {
	spec := jsondoc.Fields{"podSelector": labelSelector(d.subject, ownKey)}
	var types []string
	for _, direction := range directions {
		if rules, has := d.sections[direction.String()]; has {
			if types = append(types, direction.policyType()); len(rules) > 0 {
				spec[direction.String()] = jsondoc.Array(rules...)
			}
		}
	}
	spec["policyTypes"] = jsondoc.Strings(types...)
	return jsondoc.Object(spec)
}

func (d *draft) ciliumSpec() jsondoc.Value {
	subject := d.subject
	if d.namespace == "" {
		subject = subject.inSomeNamespace()
	}
	spec := jsondoc.Fields{"endpointSelector": labelSelector(subject, ciliumKey)}
	for section, rules := range d.sections {
		if len(rules) == 0 { // An empty rule allows nothing.
			rules = []jsondoc.Value{jsondoc.Object(jsondoc.Fields{})}
		}
		spec[section] = jsondoc.Array(rules...)
	}
	return jsondoc.Object(spec)
}

// inSomeNamespace returns a term that Cilium cannot take for one of nodes, or of the policy's own namespace.
func (t term) inSomeNamespace() term {
	if slices.ContainsFunc(t.of(ofNamespace), func(r requirement) bool { return !r.negated }) {
		return t
	}
	return append(slices.Clone(t), namespaceName.exists())
}

func ownKey(l label) string { return l.key }

func ciliumKey(l label) string {
	if l.scope == ofNamespace && l != namespaceName {
		return "k8s:" + namespacePrefix + l.key
	}
	return "k8s:" + cmp.Or(ciliumKeys[l], l.key)
}

func labelSelector(t term, key func(label) string) jsondoc.Value {
	s := metav1.LabelSelector{MatchLabels: map[string]string{}}
	for _, r := range t {
		op := metav1.LabelSelectorOpIn
		switch {
		case r.operator == exists && r.negated:
			op = metav1.LabelSelectorOpDoesNotExist
		case r.operator == exists:
			op = metav1.LabelSelectorOpExists
		case r.negated:
			op = metav1.LabelSelectorOpNotIn
		case len(r.values) == 1:
			s.MatchLabels[key(r.label)] = r.values[0]
			continue
		}
		s.MatchExpressions = append(s.MatchExpressions, metav1.LabelSelectorRequirement{Key: key(r.label), Operator: op, Values: r.values})
	}
	return jsondoc.From(s)
}

// standardRules returns the one rule of a NetworkPolicy for some peers of a piece, or none.
func standardRules(p piece, namespace string, to peers) []jsondoc.Value {
	if len(to.pods) == 0 && to.block.Empty() {
		return nil
	}
	rule := jsondoc.Fields{}
	if to.places != everyPlace {
		list := xslices.Map(to.pods, func(t term) jsondoc.Value { return standardPeerOf(t, namespace) })
		for _, block := range to.block.Blocks() {
			list = append(list, jsondoc.Object(jsondoc.Fields{"ipBlock": jsondoc.From(block)}))
		}
		rule[p.rule.direction.preposition()] = jsondoc.Array(list...)
	}
	if !p.ports.all() {
		rule["ports"] = jsondoc.Array(portList(p.traffic, jsondoc.Value{}, jsondoc.Int)...)
	}
	return []jsondoc.Value{jsondoc.Object(rule)}
}

func standardPeerOf(t term, namespace string) jsondoc.Value {
	peer := jsondoc.Fields{}
	own := slices.Equal(t.namespaces(), []string{namespace})
	if own || len(t.of(ofPod)) > 0 {
		peer["podSelector"] = labelSelector(t.of(ofPod), ownKey)
	}
	if len(t.of(ofNamespace)) > 0 {
		t = t.inSomeNamespace()
	}
	if !own {
		peer["namespaceSelector"] = labelSelector(t.of(ofNamespace), ownKey)
	}
	return jsondoc.Object(peer)
}

// portList spells ports as both dialects do, but for how they write a number, and all of a protocol's.
func portList(t traffic, all jsondoc.Value, number func(int) jsondoc.Value) (list []jsondoc.Value) {
	for _, r := range t.ports {
		port := jsondoc.Object(nil).With("protocol", jsondoc.String(r.protocol.String())).With("port", all)
		if !r.whole() {
			port = port.With("port", number(r.first))
		}
		if !r.whole() && r.last > r.first {
			port = port.With("endPort", jsondoc.Int(r.last))
		}
		list = append(list, port)
	}
	for _, n := range t.names {
		list = append(list, jsondoc.Object(jsondoc.Fields{"protocol": jsondoc.String(n.protocol.String()), "port": jsondoc.String(n.name)}))
	}
	return list
}

func ciliumPeerOf(t term, namespace string) jsondoc.Value {
	if slices.Equal(t.namespaces(), []string{namespace}) {
		return labelSelector(slices.Concat(t.of(ofPod), t.of(ofServiceAccount)), ciliumKey)
	}
	return labelSelector(t.inSomeNamespace(), ciliumKey)
}

// maxCiliumPorts is the most that Cilium takes in one list.
const maxCiliumPorts = 40

// ciliumRules returns a rule for each kind of peer, as Cilium takes no two kinds in one.
func ciliumRules(p piece, namespace string, to peers) (rules []jsondoc.Value) {
	add := func(kind string, list []jsondoc.Value, on traffic) {
		if len(list) == 0 || len(on.ports)+len(on.names) == 0 {
			return
		}
		rule := jsondoc.Object(nil).With(p.rule.direction.preposition()+kind, jsondoc.Array(list...))
		if !on.ports.all() {
			all := portList(on, jsondoc.String("0"), func(n int) jsondoc.Value { return jsondoc.String(strconv.Itoa(n)) })
			rule = rule.With("toPorts", jsondoc.Array(xslices.Map(slices.Collect(slices.Chunk(all, maxCiliumPorts)), func(some []jsondoc.Value) jsondoc.Value {
				return jsondoc.Object(jsondoc.Fields{"ports": jsondoc.Array(some...)})
			})...))
		}
		rules = append(rules, rule)
	}
	add("Endpoints", xslices.Map(to.pods, func(t term) jsondoc.Value { return ciliumPeerOf(t, namespace) }), p.traffic)
	add("CIDRSet", xslices.Map(to.block.Blocks(), func(b network.Block) jsondoc.Value { return jsondoc.From(b) }), p.traffic)
	var nodes []jsondoc.Value
	switch {
	case p.rule.direction == ingress: // A pod's own node always gets in.
	case to.places.has(ownNode):
		nodes = append(nodes, jsondoc.String("host"))
	case to.places.has(localDNSOnNode):
		add("Entities", jsondoc.Strings("host").Items(), traffic{ports: p.ports.intersect(dnsPorts)})
	}
	if to.places.has(otherNodes) {
		nodes = append(nodes, jsondoc.String("remote-node"))
	}
	add("Entities", nodes, p.traffic)
	return rules
}
