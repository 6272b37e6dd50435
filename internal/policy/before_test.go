package policy

import (
	"strconv"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
)

// verdicts holds flows, each as "from to protocol port", by whether they are allowed.
type verdicts struct{ allowed, denied []string }

func (v verdicts) check(t *testing.T, e *engine) {
	t.Helper()
	for want, flows := range map[bool][]string{true: v.allowed, false: v.denied} {
		for _, flow := range flows {
			words := strings.Fields(flow)
			port, _ := strconv.Atoi(words[3])
			if got := (judgedFlow{From: words[0], To: words[1], Protocol: words[2], Port: port}).under(e); got != want {
				t.Errorf("under %s, %s is allowed: %t", e.kind.Title(), flow, got)
			}
		}
	}
}

var shop = namespace("shop", "") + namespace("lab", "project: research, owner: kim") + namespace("ops", "project: tools") +
	pod("shop/db", "role: db", "", "sql 5432") + pod("shop/front", "role: front", "", "sql 1433") + pod("shop/client", "role: client", "serviceAccountName: backup") +
	pod("lab/client", "role: client", "") + pod("lab/batch", "role: batch", "") + pod("ops/client", "role: client", "") + pod("ops/front", "role: front", "")

// The policies follow the examples of Kubernetes's page on network policies, and the verdicts what it says of them.
func TestBeforeIsAsKubernetesDocumentsIt(t *testing.T) {
	const denyAll = "podSelector: {}, policyTypes: [Ingress, Egress]"
	for name, tc := range map[string]struct {
		policies string
		verdicts
	}{
		"no policy isolates nothing": {"", verdicts{allowed: []string{"lab/batch shop/db TCP 1", "shop/db 8.8.8.8 UDP 53", "8.8.8.8 shop/db SCTP 9"}}},
		"a database with three sources and one destination": {
			standard("shop/db", `podSelector: {matchLabels: {role: db}}, policyTypes: [Ingress, Egress],
				ingress: [{from: [{ipBlock: {cidr: 172.20.0.0/16, except: [172.20.1.0/24]}}, {namespaceSelector: {matchLabels: {project: research}}},
					{podSelector: {matchLabels: {role: front}}}], ports: [{protocol: TCP, port: 6379}]}],
				egress: [{to: [{ipBlock: {cidr: 192.168.7.0/24}}], ports: [{protocol: TCP, port: 5978}]}]`),
			verdicts{
				[]string{"shop/front shop/db TCP 6379", "lab/batch shop/db TCP 6379", "172.20.0.255 shop/db TCP 6379", "172.20.2.0 shop/db TCP 6379", "shop/db 192.168.7.9 TCP 5978", "shop/front shop/client TCP 1"},
				[]string{"ops/front shop/db TCP 6379", "shop/client shop/db TCP 6379", "172.20.1.0 shop/db TCP 6379", "shop/front shop/db UDP 6379", "shop/front shop/db TCP 6380", "shop/db 192.168.8.9 TCP 5978", "shop/db shop/front TCP 5978"},
			},
		},
		"two selectors in one peer must both match": {
			standard("shop/p", "podSelector: {}, ingress: [{from: [{namespaceSelector: {matchLabels: {owner: kim}}, podSelector: {matchLabels: {role: client}}}]}]"),
			verdicts{[]string{"lab/client shop/db TCP 80"}, []string{"lab/batch shop/db TCP 80", "shop/client shop/db TCP 80", "ops/client shop/db TCP 80"}},
		},
		"of two peers either may": {
			standard("shop/p", "podSelector: {}, ingress: [{from: [{namespaceSelector: {matchLabels: {owner: kim}}}, {podSelector: {matchLabels: {role: client}}}]}]"),
			verdicts{[]string{"lab/batch shop/db TCP 80", "shop/client shop/db TCP 80"}, []string{"ops/client shop/db TCP 80"}},
		},
		"deny all ingress, but for the pod's node": {
			standard("shop/p", "podSelector: {}, policyTypes: [Ingress]"),
			verdicts{[]string{"shop/db lab/batch TCP 80", "host shop/db TCP 80"}, []string{"shop/front shop/db TCP 80", "8.8.8.8 shop/db UDP 80", "remote-node shop/db TCP 80"}},
		},
		"deny all egress": {
			standard("shop/p", "podSelector: {}, policyTypes: [Egress]"),
			verdicts{[]string{"lab/batch shop/db TCP 80"}, []string{"shop/db kube-system/coredns UDP 53", "shop/db 8.8.8.8 TCP 443"}},
		},
		"allow all ingress beats a denial": {
			standard("shop/p", denyAll) + standard("shop/q", "podSelector: {}, ingress: [{}], policyTypes: [Ingress]"),
			verdicts{[]string{"lab/batch shop/db TCP 80", "8.8.8.8 shop/db UDP 9", "remote-node shop/db TCP 80"}, []string{"shop/front shop/db TCP 80"}},
		},
		"allow all egress beats a denial": {
			standard("shop/p", denyAll) + standard("shop/q", "podSelector: {}, egress: [{}], policyTypes: [Egress]"),
			verdicts{[]string{"shop/db lab/batch TCP 80", "shop/db 8.8.8.8 UDP 9"}, []string{"shop/front shop/db TCP 80"}},
		},
		"with no policyTypes, ingress is isolated always and egress if it has rules": {
			standard("shop/p", "podSelector: {matchLabels: {role: db}}, egress: [{ports: [{port: 443}]}]") + standard("lab/p", "podSelector: {}"),
			verdicts{[]string{"shop/db 8.8.8.8 TCP 443", "lab/batch 8.8.8.8 TCP 80"}, []string{"shop/front shop/db TCP 443", "shop/db 8.8.8.8 TCP 80", "shop/db 8.8.8.8 UDP 443", "shop/front lab/batch TCP 80"}},
		},
		"a range of ports": {
			standard("shop/p", "podSelector: {}, policyTypes: [Egress], egress: [{to: [{ipBlock: {cidr: 192.168.7.0/24}}], ports: [{port: 32000, endPort: 32768}]}]"),
			verdicts{[]string{"shop/db 192.168.7.1 TCP 32000", "shop/db 192.168.7.1 TCP 32768"}, []string{"shop/db 192.168.7.1 TCP 31999", "shop/db 192.168.7.1 TCP 32769"}},
		},
		"several namespaces by a label, and one by its name": {
			standard("shop/p", "podSelector: {}, policyTypes: [Egress], egress: [{to: [{namespaceSelector: {matchExpressions: [{key: project, operator: In, values: [research, tools]}]}}]}]") +
				standard("ops/p", "podSelector: {}, ingress: [{from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: shop}}}]}]"),
			verdicts{[]string{"shop/db lab/batch TCP 80", "shop/db ops/front TCP 80"}, []string{"shop/db shop/front TCP 80", "lab/batch ops/front TCP 80"}},
		},
		"a port's name is the destination's": {
			standard("lab/p", "podSelector: {}, policyTypes: [Egress], egress: [{ports: [{port: sql}]}]") + standard("shop/p", "podSelector: {}, ingress: [{ports: [{port: sql}]}]"),
			verdicts{[]string{"lab/batch shop/db TCP 5432", "lab/batch shop/front TCP 1433"}, []string{"ops/front shop/db TCP 1433", "lab/batch ops/front TCP 5432", "lab/batch 8.8.8.8 TCP 5432"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := analysed(t, migration(t, calicoToCilium, nil), shop+tc.policies)
			for _, kind := range []aks.Engine{aks.Calico, aks.NPM} {
				tc.check(t, a.engine(kind, before, a.policies))
			}
		})
	}
}

// The verdicts are what Calico's reference says of each field.
func TestBeforeIsAsCalicoDocumentsIt(t *testing.T) {
	toDB := func(rules string) string { return calico("shop/p", `selector: "role == 'db'", ingress: [`+rules+`]`) }
	tier := func(spec string) string {
		return object("projectcalico.org/v3", "Tier", "guard", "", "spec: {"+spec+"}")
	}
	allowFront := standard("shop/s", "podSelector: {}, ingress: [{from: [{podSelector: {matchLabels: {role: front}}}]}]")
	for name, tc := range map[string]struct {
		policies string
		verdicts
	}{
		"a selector keeps to the policy's namespace": {
			toDB(`{action: Allow, source: {selector: "role == 'client'"}}`),
			verdicts{[]string{"shop/client shop/db TCP 1", "shop/db 8.8.8.8 TCP 1", "lab/client shop/front TCP 1"}, []string{"lab/client shop/db TCP 1", "8.8.8.8 shop/db TCP 1"}},
		},
		"a namespaceSelector widens it": {
			toDB(`{action: Allow, source: {namespaceSelector: "has(project)", selector: "role != 'front'"}}`),
			verdicts{[]string{"lab/batch shop/db TCP 1", "ops/client shop/db TCP 1"}, []string{"ops/front shop/db TCP 1", "shop/client shop/db TCP 1"}},
		},
		"in a global policy it is for all namespaces, and all() is no outside address": {
			calico("p", `namespaceSelector: "projectcalico.org/name == 'shop'", ingress: [{action: Allow, source: {selector: "all()"}}]`),
			verdicts{[]string{"lab/batch shop/db TCP 1", "8.8.8.8 lab/batch TCP 1"}, []string{"8.8.8.8 shop/db TCP 1", "remote-node shop/db TCP 1"}},
		},
		"a notSelector matches outside addresses, and a negated selector does not": {
			calico("p", `selector: "role == 'db'", ingress: [{action: Allow, source: {notSelector: "has(role)"}}]`) +
				calico("q", `selector: "role == 'front'", ingress: [{action: Allow, source: {selector: "!has(role)"}}]`),
			verdicts{[]string{"8.8.8.8 shop/db TCP 1", "kube-system/coredns shop/front TCP 1"}, []string{"8.8.8.8 shop/front TCP 1", "lab/batch shop/db TCP 1"}},
		},
		"&& binds before ||": {
			toDB(`{action: Allow, source: {namespaceSelector: "all()", selector: "role starts with 'ba' || role in {'client', 'x'} && !(projectcalico.org/namespace notin {'ops'})"}}`),
			verdicts{[]string{"lab/batch shop/db TCP 1", "ops/client shop/db TCP 1"}, []string{"lab/client shop/db TCP 1", "ops/front shop/db TCP 1"}},
		},
		"the first rule that matches decides, and Log does not": {
			toDB(`{action: Log}, {action: Deny, protocol: TCP, destination: {ports: [22, "100:200"]}}, {action: Allow, notProtocol: UDP}, {action: Deny}`),
			verdicts{[]string{"lab/batch shop/db TCP 23", "lab/batch shop/db SCTP 22"}, []string{"lab/batch shop/db TCP 22", "lab/batch shop/db TCP 200", "lab/batch shop/db UDP 23"}},
		},
		"an order below 1000 comes before standard policies": {
			allowFront + calico("p", "order: 999, ingress: [{action: Deny, protocol: 6}]"),
			verdicts{[]string{"shop/front shop/db UDP 1"}, []string{"shop/front shop/db TCP 1"}},
		},
		"at 1000, the tier's name comes before theirs": {
			allowFront + calico("shop/z", "order: 1000, ingress: [{action: Deny}]"), verdicts{denied: []string{"shop/front shop/db TCP 1"}},
		},
		"no order comes after them": {
			allowFront + calico("p", "ingress: [{action: Deny}]"),
			verdicts{[]string{"shop/front shop/db TCP 1"}, []string{"shop/client shop/db TCP 1"}},
		},
		"types follows the rules": {
			calico("shop/p", "egress: [{action: Allow, destination: {nets: [8.8.0.0/16], notNets: [8.8.4.4]}}]") + calico("lab/p", "selector: all()"),
			verdicts{[]string{"ops/front shop/db TCP 1", "shop/db 8.8.8.8 TCP 1", "lab/batch 1.1.1.1 TCP 1"}, []string{"shop/db 8.8.4.4 TCP 1", "ops/front lab/batch TCP 1", "shop/db host TCP 1"}},
		},
		"a tier denies what it does not pass": {
			allowFront + tier("order: 1") + calico("p", "tier: guard, ingress: [{action: Pass, protocol: TCP}, {action: Allow, protocol: SCTP}]"),
			verdicts{[]string{"shop/front shop/db TCP 1", "lab/batch shop/db SCTP 1", "shop/db lab/batch TCP 1"}, []string{"shop/front shop/db UDP 1", "lab/batch shop/db TCP 1"}},
		},
		"unless its defaultAction is Pass": {
			allowFront + tier("order: 1, defaultAction: Pass") + calico("p", "tier: guard, ingress: [{action: Deny, protocol: TCP}]"),
			verdicts{[]string{"shop/front shop/db UDP 1"}, []string{"shop/front shop/db TCP 1", "lab/batch shop/db UDP 1"}},
		},
		"Pass in the last tier allows": {toDB("{action: Pass, protocol: TCP}"), verdicts{[]string{"lab/batch shop/db TCP 1"}, []string{"lab/batch shop/db UDP 1"}}},
		"network sets, service accounts and Services": {
			object("projectcalico.org/v3", "GlobalNetworkSet", "bank", "role: bank", "spec: {nets: [203.0.113.0/24]}") +
				object("projectcalico.org/v3", "NetworkSet", "lab/bank", "role: bank", "spec: {nets: [198.51.100.0/24]}") +
				serviceOf("shop/db", "selector: {role: db}, ports: [{port: 1, targetPort: sql}]") + toDB("{action: Allow, source: {namespaceSelector: all(), serviceAccounts: {names: [backup, default]}}}") +
				calico("ops/p", `egress: [{action: Allow, destination: {namespaceSelector: global(), selector: "role == 'bank'"}}, {action: Allow, destination: {services: {namespace: shop, name: db}}}]`) +
				calico("lab/p", `egress: [{action: Allow, destination: {selector: "role == 'bank'"}}]`),
			verdicts{
				[]string{"ops/front 203.0.113.1 TCP 1", "lab/batch 198.51.100.1 TCP 1", "ops/front shop/db TCP 5432", "shop/client shop/db TCP 1"},
				[]string{"ops/front 198.51.100.1 TCP 1", "lab/batch 203.0.113.1 TCP 1", "ops/front shop/db TCP 1", "ops/front shop/front TCP 1433", "kube-system/coredns shop/db TCP 1"},
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := analysed(t, migration(t, calicoToCilium, nil), shop+tc.policies)
			if tc.check(t, a.was); len(a.unread) > 0 {
				t.Error(a.unread)
			}
		})
	}
}
