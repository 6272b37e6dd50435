package policy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/xslices"
)

// Kubernetes, Calico and Cilium each select pods in a language of their own. All three are read into
// one form, which can also be negated, and tested for whether any pod could match.

// scope says whose label a key is.
type scope int

const (
	ofNamespace scope = iota
	ofPod
	ofServiceAccount
)

// label is a key by which a pod can be selected.
type label struct {
	scope scope
	key   string
}

// Every pod has these two.
var (
	namespaceName  = label{ofNamespace, "kubernetes.io/metadata.name"}
	serviceAccount = label{ofServiceAccount, "name"}
)

func (l label) always() bool { return l == namespaceName || l == serviceAccount }

func (l label) compare(m label) int { return cmp.Or(int(l.scope-m.scope), cmp.Compare(l.key, m.key)) }

// notInIdentity matches the keys that Cilium leaves out of a pod's identity by default.
var notInIdentity = lazyregexp.New(`^(io\.kubernetes|kubernetes\.io|k8s\.io|.*beta\.kubernetes\.io|topology\.kubernetes\.io|` +
	`statefulset\.kubernetes\.io/pod-name|apps\.kubernetes\.io/pod-index|batch\.kubernetes\.io/(job-completion-index|controller-uid)|` +
	`pod-template-generation|pod-template-hash|controller-revision-hash|controller-uid|annotation|etcd_node)`)

// hidden reports whether Cilium takes every pod to lack the label.
func (l label) hidden() bool { return l.scope == ofPod && notInIdentity.MatchString(l.key) }

// labels is all that a selector can see of a pod.
type labels map[label]string

func labelsOf(s scope, values map[string]string) labels {
	all := labels{}
	for key, value := range values {
		all[label{s, key}] = value
	}
	return all
}

// term returns the term that asks for each of the labels.
func (all labels) term() term {
	return xslices.Map(slices.SortedFunc(maps.Keys(all), label.compare), func(l label) requirement { return l.is(all[l]) })
}

// operator tests the value of a label that is there.
type operator string

const (
	exists operator = "exists"
	in     operator = "in"
	// Only Calico has these.
	contains   operator = "contains"
	startsWith operator = "starts with"
	endsWith   operator = "ends with"
)

var substringTests = map[operator]func(value, part string) bool{
	contains: strings.Contains, startsWith: strings.HasPrefix, endsWith: strings.HasSuffix,
}

// requirement is a test of one label. A pod that lacks the label passes just the negated ones.
type requirement struct {
	label
	operator operator
	values   []string
	negated  bool
}

func (l label) is(values ...string) requirement { return requirement{l, in, values, false} }
func (l label) exists() requirement             { return requirement{label: l, operator: exists} }

func (r requirement) not() requirement {
	r.negated = !r.negated
	return r
}

func (r requirement) substring() bool { return r.operator != exists && r.operator != in }

// test applies the operator, without the negation.
func (r requirement) test(value string) bool {
	if r.substring() {
		return substringTests[r.operator](value, r.values[0])
	}
	return r.operator == exists || slices.Contains(r.values, value)
}

func (r requirement) matches(all labels) bool {
	value, has := all[r.label]
	return (has && r.test(value)) != r.negated
}

// term selects the pods that meet all of its requirements.
type term []requirement

func (t term) matches(all labels) bool {
	return !slices.ContainsFunc(t, func(r requirement) bool { return !r.matches(all) })
}

func (t term) of(s scope) term {
	return xslices.Filter(t, func(r requirement) bool { return r.scope == s })
}

func (t term) on(l label) term {
	return xslices.Filter(t, func(r requirement) bool { return r.label == l })
}

func (t term) labels() []label {
	return slices.SortedFunc(slices.Values(xslices.Unique(xslices.Map(t, func(r requirement) label { return r.label }))), label.compare)
}

func (t term) key() string { return fmt.Sprint([]requirement(t)) }

// anyValue stands for a value that no selector names. No real label can have it.
const anyValue = "*"

func invented(value string) bool { return strings.Contains(value, anyValue) }

// example returns the fewest labels that meet the term, if it finds any.
func (t term) example() (labels, bool) {
	found := labels{}
	for _, l := range t.labels() {
		tests := t.on(l)
		if !l.always() && tests.matches(nil) {
			continue
		}
		value, ok := xslices.Find(tests.candidates(), func(v string) bool { return tests.matches(labels{l: v}) })
		if !ok {
			return nil, false
		}
		found[l] = value
	}
	return found, true
}

// candidates returns values to try for the requirements on one label.
func (t term) candidates() []string {
	valuesOf := func(op operator) []string {
		return xslices.FlatMap(t, func(r requirement) []string {
			if r.operator != op || r.negated {
				return nil
			}
			return r.values
		})
	}
	pattern := slices.Concat(valuesOf(startsWith), valuesOf(contains), []string{anyValue}, valuesOf(endsWith))
	return append(valuesOf(in), strings.Join(pattern, ""))
}

// simplified returns the term in a standard form, unless no pod can meet it.
func (t term) simplified() (simple term, possible bool) {
	for _, l := range t.labels() {
		tests := term(xslices.UniqueBy(t.on(l), func(r requirement) string { return term{r}.key() }))
		if listed, ok := xslices.Find(tests, func(r requirement) bool { return r.operator == in && !r.negated }); ok {
			values := xslices.Filter(listed.values, func(v string) bool { return tests.matches(labels{l: v}) })
			tests = term{l.is(slices.Compact(slices.Sorted(slices.Values(values)))...)}
		}
		if _, found := tests.example(); !found && !slices.ContainsFunc(tests, requirement.substring) {
			return nil, false
		}
		simple = append(simple, slices.DeleteFunc(tests, func(r requirement) bool { return l.always() && r.operator == exists })...)
	}
	return simple, true
}

// selector selects the pods that meet any of its terms. The zero selector selects none.
type selector []term

var everyPod = selector{{}}

// maxTerms bounds a selector. Each negation may multiply its terms.
const maxTerms = 128

func (s selector) matches(all labels) bool {
	return slices.ContainsFunc(s, func(t term) bool { return t.matches(all) })
}

func (s selector) all() bool {
	return slices.ContainsFunc(s, func(t term) bool { return len(t) == 0 })
}

func (s selector) has(match func(requirement) bool) bool {
	return slices.ContainsFunc(s, func(t term) bool { return slices.ContainsFunc(t, match) })
}

// product returns the selector for what both select, as it comes.
func (s selector) product(other selector) selector {
	return xslices.FlatMap(s, func(a term) selector {
		return xslices.Map(other, func(b term) term { return slices.Concat(a, b) })
	})
}

// and returns the selector for the pods that both select, in a standard form.
func (s selector) and(other selector) (both selector) {
	for _, t := range s.product(other) {
		if simple, possible := t.simplified(); possible {
			both = append(both, simple)
		}
	}
	if both.all() {
		return everyPod
	}
	return xslices.UniqueBy(both, term.key)
}

func (s selector) overlaps(other selector) bool { return len(s.and(other)) > 0 }

// without returns the selector for what the other does not select, unless that takes too many terms.
// It joins with [selector.and] for pods, or with [selector.product] for anything that has labels.
func (s selector) without(other selector, join func(a, b selector) selector) (_ selector, ok bool) {
	for _, t := range other {
		if s = join(s, xslices.Map(t, func(r requirement) term { return term{r.not()} })); len(s) > maxTerms {
			return nil, false
		}
	}
	return s, true
}
