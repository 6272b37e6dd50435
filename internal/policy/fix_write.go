package policy

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/xslices"
)

// draft is an object of the fix.
type draft struct {
	draftKey
	subject term
	// sections holds the rules by their list's name. A direction with none only isolates.
	sections map[string][]jsondoc.Value
	// has holds each rule, with its list's name before it.
	has map[string]bool
}

type draftKey struct {
	// source is nil for a namespace's copy of what global policies allow.
	source *policy
	// when is before for a NetworkPolicy, and after for one of Cilium's kinds.
	when               phase
	namespace, subject string
}

// writer gathers the pieces of a fix into objects.
type writer struct {
	*fixer
	drafts []*draft
	byKey  map[draftKey]*draft
	// isolated holds, by direction, the namespaces that have a policy for it.
	isolated [2]map[string]bool
}

// objects returns those of the fix, by when they are to be applied.
func (f *fixer) objects() (objects [2][]kube.Object) {
	w := &writer{fixer: f, byKey: map[draftKey]*draft{}, isolated: [2]map[string]bool{{}, {}}}
	for _, r := range f.rules {
		if r.action == isolate && r.policy.Namespace() != "" {
			w.isolated[r.direction][r.policy.namespace] = true
		}
	}
	for _, p := range f.pieces {
		for _, subject := range p.subject {
			w.place(p, subject)
		}
	}
	slices.SortStableFunc(w.drafts, func(a, b *draft) int {
		return cmp.Or(cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.stem(), b.stem()))
	})
	taken := map[kube.Ref]bool{}
	for _, p := range f.policies {
		taken[p.Ref().In(p.namespace, p.Name())] = !p.fix
	}
	for _, d := range w.drafts {
		objects[d.when] = append(objects[d.when], d.object(taken))
	}
	return objects
}

// place writes as much of a piece as it can as a NetworkPolicy, and the rest in one of Cilium's kinds.
func (w *writer) place(p piece, subject term) {
	standard := p.action != deny && len(subject.of(ofServiceAccount)) == 0
	namespaces, source := subject.namespaces(), p.rule.policy
	if !standard || namespaces == nil {
		for _, namespace := range orClusterwide(namespaces) {
			w.write(p, draftKey{source: source, when: after, namespace: namespace}, subject, ciliumRules(p, namespace, p.peers))
		}
	}
	if !standard {
		return
	}
	some, rest := w.split(p.peers)
	for _, namespace := range namespaces {
		w.write(p, draftKey{source: source, when: before, namespace: namespace}, subject, standardRules(p, namespace, some))
		if p.action == allow {
			w.write(p, draftKey{source: source, when: after, namespace: namespace}, subject, ciliumRules(p, namespace, rest))
		}
	}
	if namespaces == nil && p.action == allow {
		for _, namespace := range w.needingCopy(p.rule.direction, subject) {
			w.write(p, draftKey{when: before, namespace: namespace}, subject, standardRules(p, namespace, some))
		}
	}
}

// needingCopy returns the namespaces that isolate pods of a clusterwide subject. Its own policy comes
// only after the migration, so those need a copy until then. One whose labels are not known gets none by them.
func (w *writer) needingCopy(d direction, subject term) []string {
	found := map[string]bool{}
	for pod := range w.selected(selector{subject}, false).EachSet() {
		namespace := w.endpoints[pod].labels[namespaceName]
		if w.isolated[d][namespace] && (w.namespaces[namespace] != nil || !subject.byNamespaceLabels()) {
			found[namespace] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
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

func (w *writer) write(p piece, key draftKey, subject term, rules []jsondoc.Value) {
	if len(rules) == 0 && p.action != isolate || key.when == after && !w.toCilium() {
		return
	}
	if key.namespace != "" {
		subject = slices.Concat(subject.of(ofPod), subject.of(ofServiceAccount))
	}
	key.subject = subject.key()
	d := w.byKey[key]
	if d == nil {
		d = &draft{key, subject, map[string][]jsondoc.Value{}, map[string]bool{}}
		w.byKey[key], w.drafts = d, append(w.drafts, d)
	}
	section := p.rule.direction.String()
	if p.action == deny {
		section += "Deny"
	}
	rules = slices.DeleteFunc(rules, func(rule jsondoc.Value) bool { return d.has[section+rule.String()] })
	for _, rule := range rules {
		d.has[section+rule.String()] = true
	}
	d.sections[section] = append(d.sections[section], rules...)
}

// longestStem leaves room in a name's 253 characters for its ending.
const longestStem = 230

var notInAName = lazyregexp.New(`[^a-z0-9.]+`)

// stem returns what the draft's name starts with.
func (d *draft) stem() string {
	if d.source == nil {
		return "global-policies"
	}
	name := notInAName.ReplaceAllString(strings.ToLower(d.source.Name()), "-")
	return cmp.Or(strings.Trim(name[:min(len(name), longestStem)], ".-"), "policy")
}

// object names a draft for its source, with a number if that name is taken.
func (d *draft) object(taken map[kube.Ref]bool) kube.Object {
	typ, spec := kube.NetworkPolicy, d.standardSpec()
	if d.when == after {
		typ, spec = kube.Type{APIVersion: ciliumGroup + "/v2", Kind: ciliumKind}, d.ciliumSpec()
	}
	if d.namespace == "" {
		typ.Kind = ciliumClusterwideKind
	}
	ref := typ.In(d.namespace, d.stem()+fixSuffix)
	for n := 2; taken[ref]; n++ {
		ref.Name = d.stem() + fixSuffix + "-" + strconv.Itoa(n)
	}
	taken[ref] = true
	source := globalSources
	if d.source != nil {
		source = d.source.asSource()
	}
	if d.source != nil && d.source.lacksNamespace() { // It is then applied wherever its source is.
		ref.Namespace = ""
	}
	return kube.New(ref).Annotate(kube.FixAnnotation, source).Set("spec", spec)
}
