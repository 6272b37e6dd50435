package policy

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"
)

// generator draws small clusters in which most selectors match something, and most blocks split a range.
type generator struct{ *rapid.T }

func (g generator) pick(options ...string) string { return options[g.upTo(len(options)-1)] }
func (g generator) oneIn(n int) bool              { return g.upTo(n-1) == n-1 }

// upTo scrambles what rapid draws, which favours small numbers.
func (g generator) upTo(n int) int { return int(rapid.Uint32().Draw(g.T, "")*2654435761>>8) % (n + 1) }

// list joins up to so many drawn items.
func (g generator) list(most int, draw func() string) string {
	items := make([]string, g.upTo(most))
	for i := range items {
		items[i] = draw()
	}
	return strings.Join(items, ", ")
}

var (
	randomNamespaces = []string{"a", "b", "c"}
	// Cilium's judge needs each name to be used in one direction only.
	randomNames  = [2][]string{ingress: {"web", "admin"}, egress: {"rpc", "sql"}}
	randomBlocks = []string{
		"0.0.0.0/0", "0.0.0.0/0", "10.0.0.0/8", "10.244.0.0/16", "10.244.1.0/24", "10.20.0.0/16", "10.20.0.0/24", "100.64.0.0/10",
		"100.64.1.0/24", "203.0.113.0/24", "10.50.0.0/16", "169.254.0.0/16",
	}
	// These meet every piece that the blocks and ports make.
	samplePorts     = []int{53, 80, 81, 443, 5432, 8000, 8001, 8080, 9000}
	sampleOutside   = []string{"8.8.8.8", "203.0.113.9", "10.50.0.9", "10.99.0.9", "169.254.169.254"}
	sampleAddresses = []string{"10.244.1.5", "10.244.200.5", "10.20.0.5", "10.20.1.5", "100.64.1.5", "100.64.200.5", "169.254.10.10"}
)

const randomPods = 7

func podKey(i int) string { return fmt.Sprintf("%s/p%d", randomNamespaces[i%len(randomNamespaces)], i) }

func (g generator) namespaces() (text string) {
	for _, name := range randomNamespaces {
		text += namespace(name, g.pick("team: x", "team: z", "other: x"))
	}
	return text
}

// pods draws some, numbered from first. With names, they have named ports.
func (g generator) pods(first int, names bool) (text string) {
	for i := first; i < first+randomPods; i++ {
		labels := g.pick("app: web", "app: db", "app: job", "other: x") + g.pick("", ", tier: front", ", tier: back") +
			g.pick("", "", ", statefulset.kubernetes.io/pod-name: db-0")
		var ports []string
		for _, port := range []string{"web " + g.pick("80", "8080"), "admin 9000", "rpc " + g.pick("8000", "8000", "8001"), "sql 5432"} {
			if names && g.oneIn(2) {
				ports = append(ports, port)
			}
		}
		text += pod(podKey(i), labels, "serviceAccountName: "+g.pick("default", "backup"), ports...)
	}
	return text
}

func (g generator) podSelector() string {
	return g.pick("{}", "{}", "{matchLabels: {app: web}}", "{matchLabels: {app: db}}", "{matchLabels: {app: web, tier: front}}",
		"{matchExpressions: [{key: app, operator: In, values: [db, job]}]}", "{matchExpressions: [{key: tier, operator: NotIn, values: [back]}]}",
		"{matchExpressions: [{key: tier, operator: Exists}]}", "{matchExpressions: [{key: app, operator: DoesNotExist}]}",
		"{matchLabels: {statefulset.kubernetes.io/pod-name: db-0}}",
		"{matchExpressions: [{key: statefulset.kubernetes.io/pod-name, operator: NotIn, values: [db-0]}]}")
}

func (g generator) namespaceSelector() string {
	return g.pick("{}", "{}", "{matchLabels: {team: x}}", "{matchLabels: {kubernetes.io/metadata.name: b}}",
		"{matchExpressions: [{key: team, operator: Exists}]}", "{matchExpressions: [{key: team, operator: NotIn, values: [x]}]}")
}

func (g generator) block() string {
	if g.oneIn(4) {
		return fmt.Sprintf("{cidr: 0.0.0.0/0, except: [%s]}", g.pick(randomBlocks[2:]...))
	}
	return "{cidr: " + g.pick(randomBlocks...) + "}"
}

func (g generator) standardRule(d direction) string {
	peers := g.list(3, func() string {
		switch g.upTo(4) {
		case 0:
			return "{podSelector: " + g.podSelector() + "}"
		case 1:
			return "{namespaceSelector: " + g.namespaceSelector() + "}"
		case 2:
			return "{namespaceSelector: " + g.namespaceSelector() + ", podSelector: " + g.podSelector() + "}"
		}
		return "{ipBlock: " + g.block() + "}"
	})
	ports := g.list(2, func() string {
		return g.pick("{port: 80}", "{port: 5432}", "{port: 53, protocol: UDP}", "{protocol: UDP}", "{protocol: TCP}", "{port: 8000, endPort: 8080}",
			"{port: "+g.pick(randomNames[d]...)+"}")
	})
	return fmt.Sprintf("{%s: [%s], ports: [%s]}", d.preposition(), peers, ports)
}

func (g generator) standardPolicies(most int) (text string) {
	for i := range 1 + g.upTo(most-1) {
		spec := []string{"podSelector: " + g.podSelector()}
		types := g.pick("", "Ingress", "Egress", "Ingress, Egress")
		for _, d := range directions {
			if types == "" || strings.Contains(types, d.policyType()) || g.oneIn(10) {
				spec = append(spec, fmt.Sprintf("%s: [%s]", d, g.list(2, func() string { return g.standardRule(d) })))
			}
		}
		text += standard(fmt.Sprintf("%s/s%d", g.pick(randomNamespaces...), i), strings.Join(spec, ", ")+", policyTypes: ["+types+"]")
	}
	return text
}

func (g generator) calicoSelector() string {
	return fmt.Sprintf("%q", g.pick("all()", "all()", "app == 'web'", "app == 'db'", "app != 'job'", "has(tier) || app in {'db', 'job'}",
		"!has(app)", "!(app == 'web' && tier == 'front')", "projectcalico.org/serviceaccount == 'backup'", "tier == 'back'", "app starts with 'w'"))
}

func (g generator) calicoRule(d direction) string {
	var peer string
	switch g.upTo(6) {
	case 0, 1:
		peer = "selector: " + g.calicoSelector()
	case 2:
		peer = "namespaceSelector: " + g.pick(`"all()"`, `"team == 'x'"`, `"projectcalico.org/name != 'a'"`) + ", selector: " + g.calicoSelector()
	case 3, 4:
		peer = "nets: [" + g.pick(randomBlocks...) + "]" + g.pick("", "", ", notNets: [169.254.169.254/32]")
	case 5:
		peer = g.pick("notSelector: "+g.calicoSelector(), "serviceAccounts: {names: [backup]}")
	}
	protocol, ports := "", ""
	if g.oneIn(2) {
		protocol = ", protocol: " + g.pick("TCP", "TCP", "UDP")
		ports = g.pick("", "ports: [80]", "ports: [53, '8000:8080']", "notPorts: [5432]", "ports: ["+g.pick(randomNames[d]...)+"]")
	}
	action := g.pick("Allow", "Allow", "Allow", "Deny", "Deny", "Pass", "Log")
	if d == ingress {
		return fmt.Sprintf("{action: %s%s, source: {%s}, destination: {%s}}", action, protocol, peer, ports)
	}
	return fmt.Sprintf("{action: %s%s, destination: {%s}}", action, protocol, strings.Trim(peer+", "+ports, ", "))
}

func (g generator) calicoPolicies() (text string) {
	text = object("projectcalico.org/v3", "Tier", "security", "", "spec: {order: 10}")
	for i := range g.upTo(3) {
		d := direction(g.upTo(1))
		spec := fmt.Sprintf("%s%sselector: %s, types: [%s], %s: [%s]", g.pick("", "order: 10, ", "order: 2000, "), map[bool]string{true: "tier: security, "}[g.oneIn(8)],
			g.calicoSelector(), d.policyType(), d, g.list(3, func() string { return g.calicoRule(d) }))
		text += calico(g.pick("", "a/", "b/")+fmt.Sprint("c", i), spec)
	}
	return text
}

func (g generator) services() (text string) {
	for i := range g.upTo(2) {
		text += serviceOf(fmt.Sprintf("%s/lb%d", g.pick(randomNamespaces...), i), fmt.Sprintf("type: LoadBalancer, selector: {app: %s}, ports: [{port: 443, targetPort: %s}]",
			g.pick("web", "db"), g.pick("80", "web")))
	}
	return text
}
