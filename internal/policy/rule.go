package policy

import (
	"cmp"
	"path"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/network"
)

// policy is a network policy of any kind, read into rules.
type policy struct {
	manifest.Object
	// dialect is the engine whose own kind this is, or "" for a standard NetworkPolicy.
	dialect aks.Engine
	// namespace is "" for a kind that has none.
	namespace string
	// tier and order give its place among Calico's policies.
	tier  tier
	order float64
	rules []*rule
	// fix is set if akshift wrote it for a policy that is there too, and fixed is set on that one.
	fix, fixed bool
	// logs holds the places of Calico's Log rules, which decide nothing.
	logs []jsondoc.Path
}

func (p *policy) String() string { return p.kind() + " " + p.key() }

func (p *policy) kind() string {
	if p.dialect == aks.Calico {
		return "Calico " + p.Kind()
	}
	return p.Kind()
}

func (p *policy) key() string { return path.Join(p.namespace, p.Name()) }

// lacksNamespace reports whether the policy is of a namespaced kind, and its manifest leaves the namespace to whoever applies it.
func (p *policy) lacksNamespace() bool { return p.namespace != "" && p.Namespace() == "" }

// compare orders policies as Calico tries them: at one order, by the names that it stores them under.
func (p *policy) compare(q *policy) int {
	if byOrder := cmp.Or(p.tier.compare(q.tier), cmp.Compare(p.order, q.order)); byOrder != 0 {
		return byOrder
	}
	return cmp.Compare(p.storedName(), q.storedName())
}

func (p *policy) storedName() string {
	prefix := p.tier.name + "."
	if p.dialect != aks.Calico {
		return path.Join(p.namespace, "knp."+prefix+p.Name())
	}
	return path.Join(p.namespace, prefix+strings.TrimPrefix(p.Name(), prefix))
}

// tier is a group of Calico's policies, which are tried before those of the next.
type tier struct {
	name  string
	order float64
	// passes is set if what no rule matches goes on to the next tier, and is not denied.
	passes bool
}

func (t tier) compare(u tier) int {
	return cmp.Or(cmp.Compare(t.order, u.order), cmp.Compare(t.name, u.name))
}

// Calico puts standard policies here.
var defaultTier = tier{name: "default", order: 1_000_000}

const standardOrder = 1000

// direction is that of traffic, as the pod that a policy selects sees it.
type direction int

const (
	ingress direction = iota
	egress
)

var directions = []direction{ingress, egress}

func (d direction) String() string      { return [...]string{"ingress", "egress"}[d] }
func (d direction) policyType() string  { return [...]string{"Ingress", "Egress"}[d] }
func (d direction) preposition() string { return [...]string{"from", "to"}[d] }
func (d direction) opposite() direction { return 1 - d }

// action is what a rule does with the traffic that it matches.
type action int

const (
	allow action = iota
	deny
	// pass leaves it to the next tier.
	pass
	// isolate denies whatever no rule of the tier matches.
	isolate
)

// rule is one thing that a policy says about the traffic of its subjects, the pods that it selects.
type rule struct {
	policy *policy
	// field is where it stands in the policy.
	field     jsondoc.Path
	direction direction
	action    action
	// only is the one engine that applies it, or "" if all do.
	only    aks.Engine
	subject selector
	peers
	ports ports
	names []portName
	// listed holds those of the ports that need no endPort.
	listed ports
	// namesSCTP is set if it asks for that protocol, and does not just leave it in.
	namesSCTP bool
	// blockField is where the first of its ranges that holds pods or nodes stands, if any does.
	blockField jsondoc.Path
	// unread names what akshift cannot evaluate in it. The rule is then left out of the
	// comparison, and its other fields match at least what it does.
	unread string
}

// peers is the other end of the traffic. It is whatever any of the fields matches.
type peers struct {
	pods selector
	// block matches by address. Under Cilium it matches nothing in the cluster.
	block  network.Set
	places places
}

var anyone = peers{pods: everyPod, places: everyPlace}

// matchesAll reports whether the rule leaves nothing of its subjects' traffic to later ones.
func (r *rule) matchesAll() bool { return r.pods.all() && r.places == everyPlace && r.ports.all() }

// add appends a rule, and returns it to be filled in.
func (p *policy) add(d direction, a action, subject selector, field jsondoc.Path) *rule {
	r := &rule{policy: p, field: field, direction: d, action: a, only: p.dialect, subject: subject, ports: allPorts, listed: allPorts}
	if a == isolate {
		r.peers = anyone
	}
	p.rules = append(p.rules, r)
	return r
}

// addPorts adds one port, or with an end a range, or with neither all of a protocol.
func (r *rule) addPorts(field jsondoc.Path, p protocol, port, end int) error {
	some, listed := p.all(), p.all()
	if port != 0 {
		var err error
		if some, err = p.readRange(field, port, cmp.Or(end, port)); err != nil {
			return err
		}
		listed = p.port(port)
	}
	r.ports, r.listed = r.ports.union(some), r.listed.union(listed)
	return nil
}

// place is an end of a flow that is no pod. Each is also the first few endpoints of a [world].
type place = uint

const (
	// ownNode is that of the pod at the other end.
	ownNode place = iota
	otherNodes
	// Cilium has to allow LocalDNS twice: as the pod's node, and by its address.
	localDNSOnNode
	localDNSAddress
	outside
	firstPod
)

// otherHalf leads from each place of LocalDNS to the other. A query needs both.
var otherHalf = map[place]place{localDNSOnNode: localDNSAddress, localDNSAddress: localDNSOnNode}

// places is a set of them.
type places uint

const (
	host       places = 1<<ownNode | 1<<localDNSOnNode
	remoteNode places = 1 << otherNodes
	internet   places = 1<<outside | 1<<localDNSAddress
	everyPlace        = host | remoteNode | internet
)

func (s places) has(p place) bool { return s&(1<<p) != 0 }
