package policy

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/akshift/akshift/internal/xslices"
)

// protocols are those that a NetworkPolicy can name. No other is compared.
var protocols = []string{"TCP", "UDP", "SCTP"}

// protocol is an index of [protocols].
type protocol int

const (
	tcp protocol = iota
	udp
	sctp
	// others stands for ICMP and the rest, so that a fix can tell a rule with no ports from one that lists all.
	others
)

func (p protocol) String() string { return protocols[p] }

const lastPort = 65535

// ports returns a range of the protocol's ports.
func (p protocol) ports(first, last int) ports { return ports{{p, first, last}} }

func (p protocol) port(number int) ports { return p.ports(number, number) }
func (p protocol) all() ports            { return p.ports(1, lastPort) }

// portName is a port that each pod gives its own number.
type portName struct {
	protocol protocol
	name     string
}

func (n portName) String() string { return n.protocol.String() + " " + n.name }

// portRange holds both of its ends.
type portRange struct {
	protocol    protocol
	first, last int
}

func (r portRange) whole() bool { return r.first == 1 && r.last == lastPort }

// ports is a set of ports, as sorted ranges that do not touch.
type ports []portRange

var (
	comparedPorts = tcp.all().union(udp.all(), sctp.all())
	allPorts      = comparedPorts.union(others.all())
	dnsPorts      = tcp.port(53).union(udp.port(53))
)

func (p ports) union(more ...ports) (merged ports) {
	all := slices.Concat(p, slices.Concat(more...))
	slices.SortFunc(all, func(a, b portRange) int { return cmp.Or(int(a.protocol-b.protocol), a.first-b.first) })
	for _, r := range all {
		if n := len(merged) - 1; n >= 0 && merged[n].protocol == r.protocol && r.first <= merged[n].last+1 {
			merged[n].last = max(merged[n].last, r.last)
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

// shared yields the ranges that both sets have.
func (p ports) shared(q ports) iter.Seq[portRange] {
	return func(yield func(portRange) bool) {
		for p, q := p, q; len(p) > 0 && len(q) > 0; {
			a, b := p[0], q[0]
			if r := (portRange{a.protocol, max(a.first, b.first), min(a.last, b.last)}); a.protocol == b.protocol && r.first <= r.last && !yield(r) {
				return
			}
			if a.protocol < b.protocol || a.protocol == b.protocol && a.last < b.last {
				p = p[1:]
			} else {
				q = q[1:]
			}
		}
	}
}

func (p ports) intersect(q ports) ports { return slices.Collect(p.shared(q)) }

func (p ports) overlaps(q ports) bool {
	for range p.shared(q) {
		return true
	}
	return false
}

func (p ports) minus(q ports) ports {
	if !p.overlaps(q) {
		return p
	}
	var rest ports
	for _, whole := range allPorts {
		for r := range q.shared(ports{whole}) {
			if r.first > whole.first {
				rest = append(rest, portRange{r.protocol, whole.first, r.first - 1})
			}
			whole.first = r.last + 1
		}
		if whole.first <= lastPort {
			rest = append(rest, whole)
		}
	}
	return p.intersect(rest)
}

func (p ports) all() bool { return slices.Equal(p, allPorts) }

// describe spells each range. A port that is among the names is spelled by its name.
func (p ports) describe(names map[portRange]portName) []string {
	if len(comparedPorts.minus(p).minus(sctp.all())) == 0 { // Few use SCTP, and Cilium does not carry it.
		return []string{"all ports"}
	}
	return xslices.Map(p, func(r portRange) string {
		switch name, named := names[r]; {
		case named:
			return name.String()
		case r.whole():
			return "all " + r.protocol.String() + " ports"
		case r.first == r.last:
			return r.protocol.String() + " " + strconv.Itoa(r.first)
		}
		return r.protocol.String() + " " + strconv.Itoa(r.first) + "-" + strconv.Itoa(r.last)
	})
}

func (p ports) String() string { return strings.Join(p.describe(nil), ", ") }

// key is the same only for equal sets.
func (p ports) key() string {
	key := make([]byte, 0, 5*len(p))
	for _, r := range p {
		key = append(key, byte(r.protocol), byte(r.first>>8), byte(r.first), byte(r.last>>8), byte(r.last))
	}
	return string(key)
}
