package policy

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/network"
	"github.com/akshift/akshift/internal/xslices"
)

// draft is an object of the fix.
type draft struct {
	draftKey
	subject term
	// sections holds the rules by their list's name. A direction with none only isolates.
	sections map[string][]jsondoc.Value
}

type draftKey struct {
	source *policy
	// when says whether it is a NetworkPolicy, for before the migration, or one of Cilium's.
	when               phase
	namespace, subject string
}

// writer gathers the pieces of a fix into objects.
type writer struct {
	*fixer
	drafts []*draft
	byKey  map[draftKey]*draft
	// isolated holds, by direction, the namespaces that have a policy for it.
	isolated [2][]string
}

// objects returns those of the fix, by when they are to be applied.
func (f *fixer) objects() (objects [2][]kube.Object) {
	w := &writer{fixer: f, byKey: map[draftKey]*draft{}}
	for _, r := range f.rules {
		if r.action == isolate && r.policy.namespace != "" && !slices.Contains(w.isolated[r.direction], r.policy.namespace) {
			w.isolated[r.direction] = append(w.isolated[r.direction], r.policy.namespace)
		}
	}
	for _, p := range f.pieces {
		for _, subject := range p.subject {
			w.place(p, subject)
		}
	}
	slices.SortStableFunc(w.drafts, func(a, b *draft) int {
		return cmp.Or(cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.source.Name(), b.source.Name()))
	})
	taken := map[kube.Ref]int{}
	for _, d := range w.drafts {
		objects[d.when] = append(objects[d.when], d.object(taken))
	}
	return objects
}

// place writes as much of a piece as it can as a NetworkPolicy, and the rest in one of Cilium's kinds.
func (w *writer) place(p piece, subject term) {
	standard := p.action != deny && len(subject.of(ofServiceAccount)) == 0
	namespaces := subject.namespaces()
	if !standard || namespaces == nil {
		for _, namespace := range orClusterwide(namespaces) {
			w.write(p, after, namespace, subject, ciliumRules(p, p.peers))
		}
	}
	if !standard {
		return
	}
	some, rest := w.split(p.peers)
	for _, namespace := range namespaces {
		w.write(p, before, namespace, subject, standardRules(p, namespace, some))
		if p.action == allow {
			w.write(p, after, namespace, subject, ciliumRules(p, rest))
		}
	}
	// A clusterwide policy comes only afterwards. Until then, each namespace that isolates pods needs its own copy.
	for _, namespace := range w.isolated[p.rule.direction] {
		if namespaces == nil && p.action == allow && subject.of(ofNamespace).matches(w.labelsOfNamespace(namespace)) {
			w.write(p, before, namespace, subject, standardRules(p, namespace, some))
		}
	}
}

func orClusterwide(namespaces []string) []string {
	if namespaces == nil {
		return []string{""}
	}
	return namespaces
}

// namespaces returns those that a term lists, if that is all that it asks of them.
func (t term) namespaces() []string {
	if asked := t.of(ofNamespace); len(asked) == 1 && asked[0].label == namespaceName && asked[0].operator == in && !asked[0].negated {
		return asked[0].values
	}
	return nil
}

// split returns the peers that a NetworkPolicy can name, and the others. It has nodes only as a part of everything.
func (w *writer) split(all peers) (standard, rest peers) {
	if all.pods.all() && all.block.Covers(w.universe) && all.places.has(otherNodes) {
		return anyone, peers{}
	}
	byAccount := func(t term) bool { return len(t.of(ofServiceAccount)) > 0 }
	return peers{pods: slices.DeleteFunc(slices.Clone(all.pods), byAccount), block: all.block},
		peers{pods: xslices.Filter(all.pods, byAccount), places: all.places}
}

func (w *writer) write(p piece, when phase, namespace string, subject term, rules []jsondoc.Value) {
	if len(rules) == 0 && p.action != isolate || when == after && !w.toCilium() {
		return
	}
	if namespace != "" {
		subject = slices.Concat(subject.of(ofPod), subject.of(ofServiceAccount))
	}
	key := draftKey{p.rule.policy, when, namespace, subject.key()}
	d := w.byKey[key]
	if d == nil {
		d = &draft{key, subject, map[string][]jsondoc.Value{}}
		w.byKey[key], w.drafts = d, append(w.drafts, d)
	}
	section := p.rule.direction.String() + map[action]string{deny: "Deny"}[p.action]
	d.sections[section] = xslices.UniqueBy(append(d.sections[section], rules...), jsondoc.Value.String)
}

// longestStem leaves room in a name's 253 characters for its ending.
const longestStem = 230

// object names a draft for its source, with a number if that name is taken.
func (d *draft) object(taken map[kube.Ref]int) kube.Object {
	typ, spec := kube.NetworkPolicy, d.standardSpec()
	if d.when == after {
		typ, spec = kube.Type{APIVersion: ciliumGroup + "/v2", Kind: ciliumKind}, d.ciliumSpec()
	}
	if d.namespace == "" {
		typ.Kind = ciliumClusterwideKind
	}
	stem := d.source.Name()
	ref := typ.In(d.namespace, strings.TrimRight(stem[:min(len(stem), longestStem)], ".-")+"-akshift")
	if taken[ref]++; taken[ref] > 1 {
		ref.Name += "-" + strconv.Itoa(taken[ref])
	}
	return kube.New(ref).Annotate(kube.FixAnnotation, d.source.String()).Set("spec", spec)
}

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
	return "k8s:" + cmp.Or(ciliumKeys[l], map[scope]string{ofNamespace: namespacePrefix}[l.scope]+l.key)
}

func labelSelector(t term, key func(label) string) jsondoc.Value {
	s := metav1.LabelSelector{MatchLabels: map[string]string{}}
	for _, r := range t {
		op := map[bool]metav1.LabelSelectorOperator{false: metav1.LabelSelectorOpIn, true: metav1.LabelSelectorOpNotIn}[r.negated]
		if r.operator == exists {
			op = map[bool]metav1.LabelSelectorOperator{false: metav1.LabelSelectorOpExists, true: metav1.LabelSelectorOpDoesNotExist}[r.negated]
		}
		if op == metav1.LabelSelectorOpIn && len(r.values) == 1 {
			s.MatchLabels[key(r.label)] = r.values[0]
		} else {
			s.MatchExpressions = append(s.MatchExpressions, metav1.LabelSelectorRequirement{Key: key(r.label), Operator: op, Values: r.values})
		}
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

// maxCiliumPorts is the most that Cilium takes in one list.
const maxCiliumPorts = 40

// ciliumRules returns a rule for each kind of peer, as Cilium takes no two kinds in one.
func ciliumRules(p piece, to peers) (rules []jsondoc.Value) {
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
	add("Endpoints", xslices.Map(to.pods, func(t term) jsondoc.Value { return labelSelector(t.inSomeNamespace(), ciliumKey) }), p.traffic)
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
