package policy

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/xslices"
)

// A stand-in is a pod that does not run today, and could. With them a policy gets its finding
// even where nothing runs, and its fix is checked for more than today's workloads.

// ownedTerm is a term of a policy's selectors, or with no owner a Service's.
type ownedTerm struct {
	term
	owner *policy
}

func (inv *inventory) selectors() (all []ownedTerm) {
	for _, p := range inv.policies {
		terms := xslices.FlatMap(p.rules, func(r *rule) selector { return slices.Concat(r.subject, r.pods) })
		for _, t := range xslices.UniqueBy(terms, term.key) {
			all = append(all, ownedTerm{t, p})
		}
	}
	for _, s := range inv.services {
		if s.viaNodes || slices.ContainsFunc(inv.webhooks, s.serves) {
			all = append(all, ownedTerm{term: s.backends})
		}
	}
	return all
}

func (s *service) serves(h webhook) bool { return s.namespace == h.namespace && s.name == h.service }

// anyOtherPod is the name of the stand-in that has no label, in a namespace that nothing names.
const anyOtherPod = "any other pod"

// addStandIns adds that one, one with no label for each namespace that has a policy, the cases of
// each selector, and the combinations in which one policy could hide what happens to another.
func (w *world) addStandIns() {
	made := map[string]*endpoint{}
	add := func(t term, owner *policy) {
		e, possible := w.standInFor(t)
		if !possible || len(w.endpoints) > maxEndpoints {
			return
		}
		if made[e.name] == nil {
			made[e.name] = e
			w.add(e)
		}
		made[e.name].owners = append(made[e.name].owners, owner)
	}
	add(nil, nil)
	for _, s := range w.selectors() {
		if s.owner != nil && s.owner.namespace != "" {
			add(term{namespaceName.is(s.owner.namespace)}, s.owner)
		}
		for _, t := range s.cases() {
			add(t, s.owner)
		}
	}
	for _, s := range slices.Concat(w.inNamedNamespaces(), w.apart(), w.together()) {
		add(s.term, s.owner)
	}
}

// inNamedNamespaces puts the subjects of a policy for namespaces with some labels into each
// namespace that has a policy, and whose labels are not known.
func (w *world) inNamedNamespaces() (all []ownedTerm) {
	named := xslices.Filter(xslices.Unique(xslices.Map(w.policies, func(p *policy) string { return p.namespace })), func(name string) bool {
		return name != "" && w.namespaces[name] == nil
	})
	for _, s := range w.subjects() {
		if s.byNamespaceLabels() {
			for _, t := range s.cases() {
				all = append(all, xslices.Map(named, func(name string) ownedTerm {
					return ownedTerm{append(slices.Clone(t), namespaceName.is(name)), s.owner}
				})...)
			}
		}
	}
	return all
}

func (t term) byNamespaceLabels() bool {
	return slices.ContainsFunc(t.of(ofNamespace), func(r requirement) bool { return r.label != namespaceName })
}

func (inv *inventory) subjects() []ownedTerm {
	return xslices.FlatMap(inv.policies, func(p *policy) []ownedTerm {
		terms := xslices.UniqueBy(xslices.FlatMap(p.rules, func(r *rule) selector { return r.subject }), term.key)
		return xslices.Map(terms, func(t term) ownedTerm { return ownedTerm{t, p} })
	})
}

// apart returns for each subject one that has the labels by which other policies rule pods out, and
// such peers for each policy with a block. Selectors could otherwise make up for what it loses.
func (w *world) apart() (all []ownedTerm) {
	rulesOut := func(s ownedTerm) bool {
		return s.owner != nil && slices.ContainsFunc(s.of(ofPod), func(r requirement) bool { return r.negated })
	}
	subjects := w.subjects()
	negativeSubjects, negatives := xslices.Filter(subjects, rulesOut), xslices.Filter(w.selectors(), rulesOut)
	for _, s := range subjects {
		all = append(all, s.outside(xslices.Filter(negativeSubjects, func(other ownedTerm) bool { return other.owner != s.owner })))
	}
	for _, p := range w.policies {
		if p.namespace != "" && slices.ContainsFunc(p.rules, func(r *rule) bool { return r.blockField != nil }) {
			all = append(all, ownedTerm{nil, p}.outside(negatives), ownedTerm{term{namespaceName.is(p.namespace)}, p}.outside(negatives))
		}
	}
	return all
}

// outside narrows a term, as far as it can, to pods that other terms rule out.
func (s ownedTerm) outside(terms []ownedTerm) ownedTerm {
	for _, other := range terms {
		for _, r := range other.of(ofPod) {
			if !r.negated || !s.owner.mayMeet(other.owner) {
				continue
			}
			if narrower, possible := append(slices.Clone(s.term), r.not()).simplified(); possible {
				s.term = narrower
				break
			}
		}
	}
	return s
}

// mayMeet reports whether two policies could select one pod.
func (p *policy) mayMeet(q *policy) bool {
	return p.namespace == q.namespace || p.namespace == "" || q.namespace == ""
}

// meetingsTried is how many standard rules each rule of Calico's gets a stand-in with.
const meetingsTried = 4

// together returns pods that both a rule of Calico's and a standard one match. Once Calico is gone,
// its denial no longer holds back their allow, and its allow no longer lifts their isolation.
func (w *world) together() (all []ownedTerm) {
	rules := inOrder(w.policies)
	standard := xslices.Filter(rules, func(r *rule) bool { return r.only == "" })
	for _, r := range rules {
		tried := 0
		for _, other := range standard {
			if r.only != aks.Calico || tried == meetingsTried {
				break
			}
			if other.direction != r.direction || (other.action == allow) == (r.action == allow) || !r.policy.mayMeet(other.policy) {
				continue
			}
			if subjects := r.subject.and(other.subject); len(subjects) > 0 {
				tried++
				all = append(all, xslices.Map(append(subjects, r.pods.and(other.pods)...), func(t term) ownedTerm { return ownedTerm{t, r.policy} })...)
			}
		}
	}
	return all
}

// cases returns the term with each value that it lists, and with each label that it rules out.
func (t term) cases() []term {
	all := []term{t}
	for i, r := range t {
		with := func(r requirement) term { return slices.Concat(t[:i], term{r}, t[i+1:]) }
		switch {
		case r.operator == in && (r.negated || len(r.values) > 1):
			all = append(all, xslices.Map(r.values, func(value string) term { return with(r.is(value)) })...)
		case r.negated:
			all = append(all, with(r.not()))
		}
	}
	return all
}

// standInFor returns a pod with the fewest labels that meet a term. A namespace whose object was
// read has its own labels, and any other those that the term asks for.
func (w *world) standInFor(t term) (*endpoint, bool) {
	asked, possible := t.example()
	if !possible {
		return nil, false
	}
	namespace := cmp.Or(asked[namespaceName], anyValue)
	if _, known := w.namespaces[namespace]; known {
		maps.DeleteFunc(asked, func(l label, _ string) bool { return l.scope == ofNamespace })
	}
	e := &endpoint{standIn: true, labels: labels{serviceAccount: anyValue}, ports: map[portName]int{}}
	maps.Copy(e.labels, asked)
	maps.Copy(e.labels, w.labelsOfNamespace(namespace))
	e.name = standInName(namespace, asked, e.labels[serviceAccount])
	if slices.ContainsFunc(asked.term(), func(r requirement) bool { return r.label != namespaceName }) {
		e.asked = t
	}
	return e, t.matches(e.labels)
}

func standInName(namespace string, asked labels, account string) string {
	with := func(s scope) (texts []string) {
		for _, r := range asked.term().of(s) {
			if !r.always() {
				texts = append(texts, r.key+"="+r.values[0])
			}
		}
		return texts
	}
	own, inherited := with(ofPod), with(ofNamespace)
	if account != anyValue {
		own = append(own, "the service account "+account)
	}
	name := anyOtherPod
	if len(own) > 0 {
		name = "any pod with " + strings.Join(own, " and ")
	}
	switch {
	case namespace != anyValue:
		name += " in " + namespace
	case len(inherited) > 0:
		name += " in a namespace"
	case len(own) > 0:
		name += " in any other namespace"
	}
	if len(inherited) > 0 {
		name += " labelled " + strings.Join(inherited, " and ")
	}
	return name
}

// nameStandInPorts gives each stand-in every named port that a policy or a Service uses. It has
// the number on which the workloads like it agree, or else all workloads, or else a made-up one.
func (w *world) nameStandInPorts() {
	var names []portName
	for _, p := range w.policies {
		names = append(names, xslices.FlatMap(p.rules, func(r *rule) []portName { return r.names })...)
	}
	for _, s := range w.services {
		if _, targets := s.targets(0); s.viaNodes {
			names = append(names, targets...)
		}
	}
	names = xslices.Unique(names)
	w.madeUp = map[portRange]portName{}
	numbers := map[portName]int{}
	for i, name := range names {
		numbers[name] = max(lastPort-1-2*i, 1) // Apart from each other, so that no two make a range.
		w.madeUp[name.protocol.port(numbers[name])[0]] = name
	}
	for _, e := range w.endpoints[firstPod:] {
		if !e.standIn || len(names) == 0 {
			continue
		}
		like := agreedNumbers(w.like(e))
		for _, name := range names {
			e.ports[name] = cmp.Or(like[name], w.agreed[name], numbers[name])
		}
	}
}

// like returns the workloads that share a label with a stand-in, in its namespace if it has one.
func (w *world) like(e *endpoint) (workloads []*endpoint) {
	var where term
	if namespace := e.labels[namespaceName]; namespace != anyValue {
		where = term{namespaceName.is(namespace)}
	}
	shared := xslices.Map(e.labels.term().of(ofPod), func(r requirement) term { return append(term{r}, where...) })
	if len(shared) == 0 && where != nil {
		shared = selector{where}
	}
	for i := range w.workloadsOf(shared).EachSet() {
		workloads = append(workloads, w.endpoints[i])
	}
	return workloads
}
