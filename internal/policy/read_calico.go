package policy

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/network"
	"github.com/akshift/akshift/internal/xslices"
)

type calicoSpec struct {
	Tier                   string       `json:"tier"`
	Order                  *float64     `json:"order"`
	Selector               string       `json:"selector"`
	NamespaceSelector      string       `json:"namespaceSelector"`
	ServiceAccountSelector string       `json:"serviceAccountSelector"`
	Types                  []string     `json:"types"`
	Ingress                []calicoRule `json:"ingress"`
	Egress                 []calicoRule `json:"egress"`
	DoNotTrack             bool         `json:"doNotTrack"`
	PreDNAT                bool         `json:"preDNAT"`
	ApplyOnForward         bool         `json:"applyOnForward"`
	PerformanceHints       []string     `json:"performanceHints"`
}

type calicoRule struct {
	Action      string        `json:"action"`
	IPVersion   int           `json:"ipVersion"`
	Protocol    jsondoc.Value `json:"protocol"`
	NotProtocol jsondoc.Value `json:"notProtocol"`
	Source      calicoEntity  `json:"source"`
	Destination calicoEntity  `json:"destination"`
	ICMP        jsondoc.Value `json:"icmp"`
	NotICMP     jsondoc.Value `json:"notICMP"`
	HTTP        jsondoc.Value `json:"http"`
	Metadata    jsondoc.Value `json:"metadata"`
}

// calicoEntity matches one end of the traffic: what meets all of its fields.
type calicoEntity struct {
	Nets              []string        `json:"nets"`
	NotNets           []string        `json:"notNets"`
	Selector          string          `json:"selector"`
	NotSelector       string          `json:"notSelector"`
	NamespaceSelector string          `json:"namespaceSelector"`
	Ports             []jsondoc.Value `json:"ports"`
	NotPorts          []jsondoc.Value `json:"notPorts"`
	Domains           []string        `json:"domains"`
	ServiceAccounts   *struct {
		Names    []string `json:"names"`
		Selector string   `json:"selector"`
	} `json:"serviceAccounts"`
	Services *struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	} `json:"services"`
}

const accountLabels = "the labels of service accounts"

var calicoActions = map[string]action{"Allow": allow, "Deny": deny, "Pass": pass}

func (inv *inventory) readCalico(p *policy) error {
	var spec calicoSpec
	if err := decode(p.Object, specField, &spec); err != nil {
		return err
	}
	subject, err := spec.subject(p.namespace)
	if err != nil {
		return err
	}
	var known bool
	if p.tier, known = inv.tiers[cmp.Or(spec.Tier, defaultTier.name)]; !known {
		return invalid(specField.Join("tier"), "is %s, and the input has no Tier of that name", spec.Tier)
	}
	p.order = *cmp.Or(spec.Order, new(math.Inf(1)))
	// Calico's API fills in the types by the rules. What is stored without them applies in both directions.
	byDefault := [2]bool{len(spec.Ingress) > 0 || len(spec.Egress) == 0, len(spec.Egress) > 0}
	if p.Ref().Group() == kube.CalicoGroup {
		byDefault = [2]bool{true, true}
	}
	isolated, err := readTypes(specField.Join("types"), spec.Types, byDefault)
	if spec.DoNotTrack || spec.PreDNAT {
		inv.skip(p.Object, "With doNotTrack or preDNAT it applies to host endpoints only.")
		return err
	}
	for d, rules := range [][]calicoRule{spec.Ingress, spec.Egress} {
		if isolated[d] {
			err = cmp.Or(err, inv.readCalicoRules(p, direction(d), subject, rules))
		}
	}
	if strings.TrimSpace(spec.ServiceAccountSelector) != "" {
		for _, r := range p.rules {
			r.field, r.unread = specField.Join("serviceAccountSelector"), accountLabels
		}
	}
	return err
}

func (spec calicoSpec) subject(namespace string) (selector, error) {
	e := calicoEntity{Selector: cmp.Or(spec.Selector, "all()"), NamespaceSelector: spec.NamespaceSelector}
	selected, err := e.selects(specField, namespace)
	return selected.and(everyPod), err
}

func (inv *inventory) readCalicoRules(p *policy, d direction, subject selector, rules []calicoRule) error {
	for i, written := range rules {
		field := item(specField, d.String(), i)
		a, known := calicoActions[written.Action]
		switch {
		case written.Action == "Log":
			p.logs = append(p.logs, field)
			continue
		case !known:
			return invalid(field.Join("action"), "is %q, and must be Allow, Deny, Pass or Log", written.Action)
		case a == pass && p.tier == inv.lastTier:
			a = allow // After the last tier comes the namespace's profile, which allows all.
		}
		r := p.add(d, a, subject, field)
		if err := inv.readCalicoRule(r, written); err != nil {
			return err
		}
		if a == pass && r.matchesAll() && r.unread == "" && slices.EqualFunc(r.subject, subject, func(a, b term) bool { return a.key() == b.key() }) {
			return nil // Nothing gets to the end of the tier.
		}
	}
	if !p.tier.passes {
		p.add(d, isolate, subject, specField.Join("selector"))
	}
	return nil
}

func (inv *inventory) readCalicoRule(r *rule, written calicoRule) error {
	ends, fields := [2]calicoEntity{written.Source, written.Destination}, [2]string{"source", "destination"}
	remote, local := ends[r.direction], ends[r.direction.opposite()]
	own, err := local.selects(r.field.Join(fields[r.direction.opposite()]), r.policy.namespace)
	r.subject = r.subject.and(own)
	err = cmp.Or(err, readCalicoPorts(r, written), inv.readCalicoPeers(r, remote, r.field.Join(fields[r.direction])))
	for _, feature := range []struct {
		name string
		used bool
	}{
		{"source ports", len(written.Source.Ports)+len(written.Source.NotPorts) > 0},
		{"HTTP matches", written.HTTP.Exists()},
		{"an ipVersion, unless it is the cluster's only IP family", written.IPVersion != 0 && (written.IPVersion != 4 || inv.universe.Overlaps(network.IPv6))},
		{"nets or services for the policy's own pods", local.hasNets() || local.Services != nil},
		{"domains", len(remote.Domains) > 0},
		{accountLabels, local.labelledAccounts() || remote.labelledAccounts()},
	} {
		if feature.used {
			r.unread = feature.name
		}
	}
	return err
}

func (e calicoEntity) hasNets() bool { return len(e.Nets)+len(e.NotNets) > 0 }

func (e calicoEntity) labelledAccounts() bool {
	return e.ServiceAccounts != nil && e.ServiceAccounts.Selector != ""
}

// byLabel reports whether the entity matches only pods and network sets.
func (e calicoEntity) byLabel(namespace string) bool {
	return e.Selector+e.NamespaceSelector != "" || e.ServiceAccounts != nil || e.NotSelector != "" && namespace != ""
}

// selects returns what an entity's selectors match, in a policy of a namespace or with "" in a global one.
func (e calicoEntity) selects(field jsondoc.Path, namespace string) (s selector, err error) {
	s = everyPod
	narrow := func(name, text string, of scope) {
		if strings.TrimSpace(text) == "" {
			return
		}
		if name == "notSelector" {
			text = "!(" + text + ")"
		}
		parsed, problem := parseSelector(text, of)
		if s = s.product(parsed); len(s) > maxTerms {
			s, problem = nil, errTooIntricate
		}
		if problem != nil {
			err = cmp.Or(err, invalid(field.Join(name), "cannot be read: %v", problem))
		}
	}
	narrow("selector", e.Selector, ofPod)
	narrow("notSelector", e.NotSelector, ofPod)
	narrow("namespaceSelector", e.NamespaceSelector, ofNamespace)
	if e.ServiceAccounts != nil && len(e.ServiceAccounts.Names) > 0 {
		s = s.product(selector{{serviceAccount.is(e.ServiceAccounts.Names...)}})
	}
	if namespace != "" && e.NamespaceSelector == "" && e.byLabel(namespace) {
		s = s.product(selector{{namespaceName.is(namespace)}})
	}
	return s, err
}

func (inv *inventory) readCalicoPeers(r *rule, e calicoEntity, field jsondoc.Path) error {
	selected, err := e.selects(field, r.policy.namespace)
	nets, netsErr := readRanges(field.Join("nets"), e.Nets...)
	notNets, notNetsErr := readRanges(field.Join("notNets"), e.NotNets...)
	if len(e.Nets) == 0 {
		nets = inv.universe
	}
	sets := xslices.Filter(inv.sets, func(set networkSet) bool { return selected.matches(set.labels) })
	pods := selected.and(everyPod)
	switch byLabel := e.byLabel(r.policy.namespace); {
	case e.Services != nil:
		inv.readCalicoService(r, cmp.Or(e.Services.Namespace, r.policy.namespace), e.Services.Name)
	case byLabel && (!e.hasNets() || !nets.Minus(notNets).Overlaps(inv.podRanges[before].Set)):
		inSets := r.block.Union(xslices.Map(sets, func(set networkSet) network.Set { return set.addresses })...)
		r.block = inSets.Intersect(nets).Minus(notNets)
		if !e.hasNets() {
			r.pods = pods
		}
	case !byLabel && e.NotSelector == "" && e.hasNets():
		r.block, r.blockField = nets.Minus(notNets), field.Join("nets")
	case !byLabel && !e.hasNets() && len(sets) == len(inv.sets):
		r.peers = peers{pods: pods, places: everyPlace}
	default:
		r.peers, r.unread = anyone, "selectors together with nets, or a notSelector of network sets"
	}
	return cmp.Or(err, netsErr, notNetsErr)
}

// readCalicoService matches a Service's backends, and as a destination only its ports.
func (inv *inventory) readCalicoService(r *rule, namespace, name string) {
	s := inv.service(namespace, name)
	if s == nil {
		r.peers, r.unread = anyone, "a Service that has no selector or is not in the input, such as "+namespace+"/"+name
		return
	}
	r.pods = selector{s.backends}
	if r.direction == egress {
		numbers, names := s.targets(0)
		r.ports, r.names = numbers.intersect(r.ports), names
	}
}

// protocolNumbers holds IANA's, which Calico takes in the place of names.
var protocolNumbers = [...]string{tcp: "6", udp: "17", sctp: "132"}

func readCalicoPorts(r *rule, written calicoRule) error {
	field := r.field.Join("destination")
	r.ports = nil
	for _, p := range []protocol{tcp, udp, sctp} {
		asked := written.Protocol.Is(p.String(), protocolNumbers[p])
		if written.Protocol.Exists() && !asked || written.NotProtocol.Is(p.String(), protocolNumbers[p]) {
			continue
		}
		some, names, err := p.readCalicoPorts(field.Join("ports"), written.Destination.Ports)
		not, notNames, notErr := p.readCalicoPorts(field.Join("notPorts"), written.Destination.NotPorts)
		if err := cmp.Or(err, notErr); err != nil {
			return err
		}
		if len(written.Destination.Ports) == 0 {
			some = p.all()
		}
		if len(notNames) > 0 || len(names) > 0 && len(not) > 0 {
			r.unread = "notPorts together with named ports"
		}
		r.ports, r.names, r.namesSCTP = r.ports.union(some.minus(not)), append(r.names, names...), asked && p == sctp
	}
	switch compared := slices.Concat(protocols, protocolNumbers[:]); {
	case written.Protocol.Exists() && !written.Protocol.Is(compared...):
		r.ports, r.unread = others.all(), "the protocol "+written.Protocol.Text()
	case !written.Protocol.Exists() && len(written.Destination.Ports) == 0 && (r.action != allow || !written.NotProtocol.Exists()):
		r.ports = r.ports.union(others.all())
	}
	return nil
}

// readCalicoPorts reads numbers, ranges such as "8000:8080", and names.
func (p protocol) readCalicoPorts(field jsondoc.Path, list []jsondoc.Value) (numbers ports, names []portName, _ error) {
	for _, port := range list {
		from, to, _ := strings.Cut(port.Text(), ":")
		first, err := strconv.Atoi(from)
		if err != nil && !manifest.Variable.MatchString(port.Text()) {
			names = append(names, portName{p, port.Text()})
			continue
		}
		last, _ := strconv.Atoi(cmp.Or(to, from)) // What is no number is no port either.
		some, err := p.readRange(field, max(first, min(last, 1)), last)
		if err != nil {
			return nil, nil, err
		}
		numbers = numbers.union(some)
	}
	return numbers, names, nil
}

func (inv *inventory) readTier(o manifest.Object) error {
	var spec struct {
		Order         *float64 `json:"order"`
		DefaultAction string   `json:"defaultAction"`
	}
	err := decode(o, specField, &spec)
	inv.tiers[o.Name()] = tier{o.Name(), *cmp.Or(spec.Order, new(math.Inf(1))), spec.DefaultAction == "Pass"}
	return err
}

// networkSet is addresses that Calico's selectors match by labels, as they do pods.
type networkSet struct {
	labels    labels
	addresses network.Set
}

func (inv *inventory) readNetworkSet(o manifest.Object) error {
	addresses, err := readRanges(specField.Join("nets"), o.Get("spec.nets").Texts()...)
	set := networkSet{labelsOf(ofPod, kube.Texts(o.Get("metadata.labels"))), addresses}
	if o.Kind() == "NetworkSet" {
		maps.Copy(set.labels, inv.labelsOfNamespace(namespaceOf(o)))
	}
	inv.sets = append(inv.sets, set)
	return err
}
