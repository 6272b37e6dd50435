package policy

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

func run(t *testing.T, m Migration, manifests string) *Result {
	t.Helper()
	r, err := Run(t.Context(), Options{Migration: m, Paths: []string{"-"}}, Deps{Stdin: strings.NewReader(manifests), Progress: ui.NewWriter(io.Discard)})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func sentences(flows []Flow) []string { return xslices.Map(flows, Flow.String) }

func from(peers string) string { return "podSelector: {}, ingress: [{from: [" + peers + "]}]" }
func to(rule string) string    { return "podSelector: {}, policyTypes: [Egress], egress: [" + rule + "]" }
func block(cidr string) string { return "{ipBlock: {cidr: " + cidr + "}}" }

const (
	toOneAddress = "{to: [{ipBlock: {cidr: 203.0.113.9/32}}]}"
	denyIngress  = "podSelector: {}, policyTypes: [Ingress]"
)

var (
	web      = pod("shop/web", "app: web", "", "http 8080")
	balanced = web + serviceOf("shop/web", "type: LoadBalancer, selector: {app: web}, ports: [{port: 80, targetPort: http}]")
	local    = web + serviceOf("shop/web", "type: LoadBalancer, externalTrafficPolicy: Local, selector: {app: web}, ports: [{port: 80, targetPort: http}]")
)

// Each row has policies that differ for a cause, with one of the flows, and a look-alike that must pass in silence.
func TestCauses(t *testing.T) {
	for name, tc := range map[string]struct {
		way              [2]aks.Network
		edits            testenv.Edits
		fires, lookAlike string
		cause            Cause
		flow             string
		whole            bool
	}{
		"a block beside a selector": {
			way: calicoToCilium, cause: IPBlock, whole: true,
			fires:     standard("shop/p", from(block(kubenetRange)+", {podSelector: {matchLabels: {app: probe}}}")),
			lookAlike: standard("shop/p", from(block(kubenetRange)+", {namespaceSelector: {}}")),
			flow:      "cut: Deployment kube-system/coredns, the API server (Deployment kube-system/konnectivity-agent), any other pod, any other pod in shop → any other pod in shop, on all ports",
		},
		"a block whose except leaves the cluster in": {
			way: calicoToCilium, cause: IPBlock, whole: true,
			fires:     standard("shop/p", to("{to: [{ipBlock: {cidr: 0.0.0.0/0, except: [10.244.0.0/16]}}]}")),
			lookAlike: standard("shop/p", to("{to: [{ipBlock: {cidr: 0.0.0.0/0, except: [10.0.0.0/8]}}]}")),
			flow:      "cut: any other pod in shop → its own node, any other node, on all ports",
		},
		"a block that another policy makes up for": {
			way: calicoToCilium, cause: IPBlock, whole: true,
			fires:     standard("shop/p", from(block("10.20.0.0/16"))) + pod("ops/agent", "", "hostNetwork: true"),
			lookAlike: standard("shop/p", from(block("10.20.0.0/16"))) + standard("shop/q", "podSelector: {}, ingress: [{}]"),
			flow:      "cut: any other node, Pod ops/agent (host network) → any other pod in shop, on all ports",
		},
		"a block with some of the pods' addresses": {
			way: calicoToCilium, cause: IPBlock,
			fires:     standard("shop/p", to("{to: ["+block("10.244.3.0/24")+"], ports: [{port: 53, protocol: UDP}]}")),
			lookAlike: standard("shop/p", to("{to: ["+block("10.243.3.0/24")+"], ports: [{port: 53, protocol: UDP}]}")),
			flow:      "cut: any other pod in shop → Deployment kube-system/coredns, Deployment kube-system/konnectivity-agent, any other pod, any other pod in shop (at 10.244.3.0/24), on UDP 53",
		},
		"the pod's own node after NPM": {
			way: npmToCilium, cause: OwnNode, whole: true,
			fires: standard("shop/p", to(toOneAddress)), lookAlike: standard("shop/p", to("{}")),
			flow: "cut: any other pod in shop → its own node, on all ports",
		},
		"LocalDNS after NPM": {
			way: npmToCilium, edits: withLocalDNS, cause: OwnNode, whole: true,
			fires: standard("shop/p", to(toOneAddress)), lookAlike: standard("shop/p", denyIngress),
			flow: "cut: any other pod in shop → LocalDNS, on TCP 53, UDP 53",
		},
		"LocalDNS by its address after Calico": {
			way: calicoToCilium, edits: withLocalDNS, cause: IPBlock, whole: true,
			fires: standard("shop/p", to("{to: ["+block("169.254.10.0/24")+"]}")), lookAlike: standard("shop/p", to(toOneAddress)),
			flow: "cut: any other pod in shop → LocalDNS, on TCP 53, UDP 53",
		},
		"a load balancer after NPM": {
			way: npmToCilium, cause: LoadBalancer, whole: true,
			fires: balanced + standard("shop/p", denyIngress), lookAlike: local + standard("shop/p", denyIngress),
			flow: "cut: clients of Service shop/web → Pod shop/web, on TCP 8080",
		},
		"a load balancer whose clients are allowed, and not the nodes": {
			way: npmToCilium, cause: LoadBalancer, whole: true,
			fires:     balanced + standard("shop/p", from("{ipBlock: {cidr: 0.0.0.0/0, except: [10.20.0.0/23]}}")),
			lookAlike: balanced + standard("shop/p", "podSelector: {}, ingress: [{ports: [{port: 8080}]}]"),
			flow:      "cut (unconfirmed): clients of Service shop/web → Pod shop/web, on TCP 8080",
		},
		"a load balancer after Calico": {
			way: calicoToCilium, cause: LoadBalancer,
			fires: balanced + standard("shop/p", from(block("203.0.113.0/24"))), lookAlike: balanced + standard("shop/p", denyIngress),
			flow: "opened (unconfirmed): clients of Service shop/web → Pod shop/web, on TCP 8080",
		},
		"a port's name with two numbers": {
			way: calicoToCilium, cause: NamedPort, whole: true,
			fires:     web + pod("lab/api", "app: api", "", "http 80") + standard("shop/p", to("{to: [{podSelector: {matchLabels: {app: web}}}], ports: [{port: http}]}")),
			lookAlike: web + pod("lab/api", "app: api", "", "http 8080") + standard("shop/p", to("{to: [{podSelector: {matchLabels: {app: web}}}], ports: [{port: http}]}")),
			flow:      "cut: Pod shop/web, any other pod in shop → Pod shop/web, on TCP 8080",
		},
		"a port's name for a peer that lacks it": {
			way: calicoToCilium, cause: NamedPort,
			fires:     web + standard("lab/p", to("{ports: [{port: http}]}")),
			lookAlike: web + pod("shop/api", "app: api", "", "http 80") + standard("shop/p", "podSelector: {}, ingress: [{ports: [{port: http}]}]"),
			flow:      "opened: any other pod in lab → 0.0.0.0/0 except 10.244.0.0/16, on TCP 8080",
		},
		"a port's name in two containers": {
			way: calicoToCilium, cause: NamedPort,
			fires:     pod("shop/web", "", "", "stats 9090", "stats 9091") + standard("shop/p", "podSelector: {}, ingress: [{ports: [{port: stats}]}]"),
			lookAlike: pod("shop/web", "", "", "stats 9090", "stats 9090") + standard("shop/p", "podSelector: {}, ingress: [{ports: [{port: stats}]}]"),
			flow:      "cut: any other node → Pod shop/web, on TCP 9090",
		},
		"a list as the API server gives it": {
			way: calicoToCilium, cause: IPBlock, whole: true,
			fires:     "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicyList, items: [{metadata: {namespace: shop, name: p}, spec: {" + from(block("10.20.0.0/16")) + "}}]}\n",
			lookAlike: "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicyList, items: [{metadata: {namespace: shop, name: p}, spec: {}}]}\n",
			flow:      "cut: any other node → any other pod in shop, on all ports",
		},
		"a range of ports on an old version": {
			way: calicoToCilium, edits: onOldVersion, cause: EndPort, whole: true,
			fires:     standard("shop/p", to("{to: ["+block("203.0.113.0/24")+"], ports: [{port: 80, endPort: 83}]}")),
			lookAlike: standard("shop/p", to("{to: ["+block("203.0.113.0/24")+"], ports: [{port: 80}, {port: 81}, {protocol: UDP}]}")),
			flow:      "cut: any other pod in shop → 203.0.113.0/24, on TCP 81-83",
		},
		"a label outside the identity": {
			way: calicoToCilium, cause: IdentityLabel,
			fires:     standard("shop/p", "podSelector: {matchLabels: {statefulset.kubernetes.io/pod-name: db-0}}"),
			lookAlike: standard("shop/p", "podSelector: {matchLabels: {app.kubernetes.io/name: db}}"),
			flow:      "opened (unconfirmed): any other node → any pod with statefulset.kubernetes.io/pod-name=db-0 in shop, on all ports",
		},
		"SCTP": {
			way: calicoToCilium, cause: SCTP,
			fires:     standard("shop/p", to("{to: ["+block("203.0.113.0/24")+"], ports: [{port: 3868, protocol: SCTP}]}")),
			lookAlike: standard("shop/p", to("{to: ["+block("203.0.113.0/24")+"]}")),
			flow:      "cut (unconfirmed): any other pod in shop → 203.0.113.0/24, on SCTP 3868",
		},
		"a namespaceSelector that only rules out": {
			way: calicoToCilium, cause: NamespaceSelector,
			fires:     standard("shop/p", from("{namespaceSelector: {matchExpressions: [{key: team, operator: NotIn, values: [x]}]}}")),
			lookAlike: standard("shop/p", from("{namespaceSelector: {matchExpressions: [{key: team, operator: NotIn, values: [x]}, {key: kubernetes.io/metadata.name, operator: Exists}]}}")),
			flow:      "opened (unconfirmed): 0.0.0.0/0 except 10.244.0.0/16 → any other pod in shop, on all ports",
		},
		"rules that policyTypes leaves out": {
			way: calicoToCilium, cause: PolicyTypes,
			fires:     standard("shop/p", denyIngress+", egress: ["+toOneAddress+"]"),
			lookAlike: standard("shop/p", denyIngress+", egress: []"),
			flow:      "cut: any other pod in shop → its own node, any other node, on all ports",
		},
		"the node subnet under Calico": {
			way: subnetToOverlay, cause: PodRange, whole: true,
			fires:     standard("shop/p", to("{to: ["+block("10.20.0.0/23")+"], ports: [{port: 53}]}")),
			lookAlike: standard("shop/p", to("{to: ["+block("0.0.0.0/0")+"]}")),
			flow:      "cut: any other pod in shop → Deployment kube-system/coredns, Deployment kube-system/konnectivity-agent, any other pod, any other pod in shop, on TCP 53",
		},
		"the overlay's range under Calico": {
			way: subnetToOverlay, cause: PodRange,
			fires:     standard("shop/p", to("{to: [{ipBlock: {cidr: 0.0.0.0/0, except: [10.0.0.0/8]}}], ports: [{port: 53}]}")),
			lookAlike: standard("shop/p", to("{to: [{ipBlock: {cidr: 0.0.0.0/0, except: [10.0.0.0/8, 100.64.0.0/10]}}]}")),
			flow:      "opened: any other pod in shop → Deployment kube-system/coredns, Deployment kube-system/konnectivity-agent, any other pod, any other pod in shop, on TCP 53",
		},
		"a denial of Calico's": {
			way: calicoToCilium, cause: CalicoKind, whole: true,
			fires:     calico("p", "egress: [{action: Deny, destination: {nets: [169.254.169.254/32]}}, {action: Allow}]"),
			lookAlike: standard("shop/p", to("{}")) + object("projectcalico.org/v3", "StagedGlobalNetworkPolicy", "p", "", "spec: {egress: [{action: Deny}]}"),
			flow:      "opened: Deployment kube-system/coredns, the API server (Deployment kube-system/konnectivity-agent), any other pod → 169.254.169.254/32, on all ports",
		},
		"an engine where there was none": {
			way: noneToCilium, cause: Enforcement,
			fires: standard("shop/p", denyIngress), lookAlike: standard("shop/p", "podSelector: {}, ingress: [{}]"),
			flow: "cut: any other node → any other pod in shop, on all ports",
		},
		"no engine where there was one": {
			way: calicoToNone, cause: Enforcement,
			fires: standard("shop/p", denyIngress), lookAlike: standard("shop/p", "podSelector: {}, ingress: [{}]"),
			flow: "opened: any other node → any other pod in shop, on all ports",
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := migration(t, tc.way, tc.edits)
			r := run(t, m, tc.fires)
			if got := sentences(xslices.Filter(r.Flows, func(f Flow) bool { return f.Cause == tc.cause })); !slices.Contains(got, tc.flow) {
				t.Errorf("it lacks %q for %s, and has:\n%s", tc.flow, tc.cause, strings.Join(sentences(r.Flows), "\n"))
			}
			if len(r.Findings) != 1 || r.Findings[0].Code != finding.PolicyFlowsDiffer || r.Findings.Verdict() != finding.Unsafe {
				t.Fatalf("want one blocker, and got %v", r.Findings)
			}
			if r.Fix.Whole != tc.whole || !tc.whole && len(r.Fix.Remaining) == 0 {
				t.Errorf("the fix is whole: %t, and leaves %q", r.Fix.Whole, sentences(r.Fix.Remaining))
			}
			if again := run(t, m, tc.fires+textOf(r.Fix)); tc.whole && len(again.Findings) > 0 {
				t.Errorf("with the fix it finds %v", again.Findings)
			}
			if r := run(t, m, tc.lookAlike); len(r.Findings)+len(r.Flows) > 0 || !r.Compared {
				t.Errorf("for the look-alike it finds %v in %q", r.Findings, sentences(r.Flows))
			}
		})
	}
}

func TestNothingDiffersWhileEngineAndRangeStay(t *testing.T) {
	r := run(t, migration(t, calicoToCalico, nil), balanced+standard("shop/p", from(block("10.244.3.0/24")))+calico("p", "egress: [{action: Deny, protocol: ICMP}]"))
	if want := "Safe. No flow differs, because Calico still enforces the policies."; r.Conclusion() != want || len(r.Findings) > 0 {
		t.Errorf("it says %q with %v", r.Conclusion(), r.Findings)
	}
}

func TestAFlowThatTheOtherEndDeniesIsNotCut(t *testing.T) {
	r := run(t, migration(t, calicoToCilium, nil), web+pod("lab/api", "", "")+pod("lab/job", "app: job", "")+standard("shop/p", to("{to: ["+block(kubenetRange)+"]}"))+
		standard("lab/closed", denyIngress)+standard("lab/open", "podSelector: {matchLabels: {app: job}}, ingress: [{ports: [{port: 9000}]}]"))
	ports := map[string][]string{}
	for _, f := range r.Flows {
		for _, name := range f.Destinations {
			ports[name] = f.Ports
		}
	}
	if diff := cmp.Diff([][]string{nil, {"TCP 9000"}, {"all ports"}}, [][]string{ports["Pod lab/api"], ports["Pod lab/job"], ports["Pod shop/web"]}); diff != "" {
		t.Error(diff)
	}
}

func TestARunningPodHasItsOwnAddress(t *testing.T) {
	at := func(key, address string) string {
		return object("v1", "Pod", key, "", "spec: {containers: []}, status: {podIPs: [{ip: "+address+"}]}")
	}
	objects := at("lab/in", "10.244.3.7") + at("lab/out", "10.244.9.7") + standard("shop/p", from(block("10.244.3.0/24")))
	m := migration(t, calicoToCilium, nil)
	a := analysed(t, m, objects)
	if got := a.namer().flows(a.differences)[0].Sources; !slices.Contains(got, "Pod lab/in") || slices.Contains(got, "Pod lab/out") {
		t.Errorf("in a cluster the sources are %q", got)
	}
	if got := run(t, m, objects).Flows[0].Sources; !slices.Contains(got, "Pod lab/out") {
		t.Errorf("from a file the sources are %q", got)
	}
}

func TestAWebhookThatBreaksIsNamed(t *testing.T) {
	hook := web + serviceOf("shop/hook", "selector: {app: web}, ports: [{port: 443, targetPort: http}]") +
		object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "prices", "", "webhooks: [{clientConfig: {service: {namespace: shop, name: hook}}}]")
	on := func(port string) string {
		return hook + standard("shop/p", "podSelector: {}, ingress: [{from: ["+block(kubenetRange)+"], ports: [{port: "+port+"}]}]")
	}
	integrated := testenv.Edits{"apiServerAccessProfile.enableVnetIntegration": "true"}
	for name, tc := range map[string]struct {
		*Result
		breaks bool
	}{
		"its port":       {run(t, migration(t, calicoToCilium, nil), on("8080")), true},
		"another port":   {run(t, migration(t, calicoToCilium, nil), on("9090")), false},
		"with no tunnel": {run(t, migration(t, calicoToCilium, integrated), on("8080")), false},
	} {
		if message := tc.Findings[0].Message; strings.HasPrefix(message, "Flows are cut, which breaks the webhook prices.") != tc.breaks {
			t.Errorf("%s: %s", name, message)
		}
	}
}

func TestWhatCannotBeComparedIsSaid(t *testing.T) {
	plain := standard("shop/plain", denyIngress)
	for want, manifests := range map[string]string{
		"no network policy was found in -":                                           web,
		"spec.podselector is not a field that akshift knows":                         standard("shop/p", "podselector: {}"),
		"spec.ingress[0].from must be a list":                                        standard("shop/p", "ingress: [{from: {podSelector: {}}}]"),
		"spec.podSelector.matchLabels.canary must be a string":                       standard("shop/p", "podSelector: {matchLabels: {canary: true}}"),
		`"Is" is not a valid label selector operator`:                                standard("shop/p", "podSelector: {matchExpressions: [{key: a, operator: Is}]}"),
		`ipBlock.cidr has "${RANGE}", which is not a CIDR range`:                     standard("shop/p", from(block(`"${RANGE}"`))),
		"ipBlock.except must be within 10.0.0.0/8":                                   standard("shop/p", from("{ipBlock: {cidr: 10.0.0.0/8, except: [11.0.0.0/8]}}")),
		"from[0] must have either an ipBlock or selectors":                           standard("shop/p", from("{}")),
		`port is "80", which is neither a number without quotes`:                     standard("shop/p", to(`{ports: [{port: "80"}]}`)),
		"ports[0] is not a port or range of ports":                                   standard("shop/p", to("{ports: [{port: 80, endPort: 79}]}")),
		`protocol is "tcp", and must be one of`:                                      standard("shop/p", to("{ports: [{protocol: tcp}]}")),
		`policyTypes has "ingress"`:                                                  standard("shop/p", "policyTypes: [ingress]"),
		"This policy differs from the policy with the same name":                     plain + standard("shop/plain", to("{}")),
		"No destination in the input declares the port":                              standard("shop/p", to("{to: [{podSelector: {}}], ports: [{port: http}]}")),
		"expected an operator such as ==, and found =":                               calico("p", `selector: "app = 'x'"`),
		"expected ), and found the end":                                              calico("p", `selector: "(has(a)"`),
		"it has more than 128 alternatives":                                          calico("p", `selector: "`+strings.Repeat("(has(a) || has(b)) && ", 8)+`all()"`),
		"spec.tier is guard, and the input has no Tier of that name":                 calico("p", "tier: guard"),
		"spec.egress[0] was not compared, because akshift does not evaluate ":        calico("p", "egress: [{action: Allow, protocol: ICMP}, {action: Allow}]"),
		"akshift does not evaluate toFQDNs":                                          cilium("shop/p", "endpointSelector: {}, egress: [{toFQDNs: [{matchName: a.example}]}, {toEntities: [all]}]"),
		"has an address with no prefix length":                                       standard("shop/p", from(block("8.8.8.8"))),
		"metadata.name is missing":                                                   "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {}}",
		"This object deploys a folder that is not among the paths":                   plain + object("argoproj.io/v1alpha1", "Application", "argocd/a", "", "spec: {source: {path: elsewhere}}"),
		"This object embeds a network policy that a controller may create":           plain + object("kyverno.io/v1", "ClusterPolicy", "a", "", "spec: {generate: {kind: NetworkPolicy, data: {spec: {podSelector: {}}}}}"),
		"This object deploys a folder that is not among the paths, ":                 plain + object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "flux-system/a", "", "spec: {sourceRef: {kind: OCIRepository, name: a}}"),
		"This object installs a Helm chart":                                          plain + object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "shop/db", "", "spec: {}"),
		`akshift knows no kind NetworkPolicy in the apiVersion "extensions/v1beta1"`: plain + object("extensions/v1beta1", "NetworkPolicy", "shop/old", "", "spec: {}"),
		"A HostEndpoint makes Calico apply policy to a node itself":                  plain + object("projectcalico.org/v3", "HostEndpoint", "node-0", "", "spec: {}"),
	} {
		r := run(t, migration(t, calicoToCilium, nil), manifests)
		said := func(f finding.Finding) bool {
			return f.Severity == finding.Unchecked && strings.Contains(f.Message, want)
		}
		if !slices.ContainsFunc(r.Findings, said) || r.Fix != nil && r.Fix.Whole {
			t.Errorf("want %q, and got %v", want, r.Findings)
		}
	}
}

func TestAnUnknownNodeSubnetLeavesPrivateRangesUndecided(t *testing.T) {
	m := migration(t, calicoToCilium, nil)
	m.Cluster.Related = nil
	for cidr, want := range map[string]finding.Verdict{"10.50.0.0/16": finding.Undecided, "0.0.0.0/0": finding.Unsafe, "203.0.113.0/24": finding.Safe} {
		if r := run(t, m, standard("shop/p", from(block(cidr)))); r.Findings.Verdict() != want {
			t.Errorf("%s gives %v", cidr, r.Findings)
		}
	}
}

func TestAPodRangeThatIsNoneIsNotKnown(t *testing.T) {
	for _, cidr := range []string{"", "ten", "0.0.0.0/0", "fd00::/48"} {
		m := migration(t, calicoToCilium, nil)
		m.From.PodCIDR, m.To.PodCIDR = cidr, cidr
		if r := run(t, m, standard("shop/p", from(block("10.50.0.0/16")))); r.Findings.Verdict() != finding.Undecided {
			t.Errorf("%q gives %v", cidr, r.Findings)
		}
	}
}

func TestAnUnknownPodRangeMayBeTheProposedOne(t *testing.T) {
	m := migration(t, calicoToCilium, nil)
	m.From.PodCIDR = ""
	if r := run(t, m, standard("shop/p", from(block(kubenetRange)))); r.Findings.Verdict() != finding.Undecided {
		t.Errorf("it finds %v", r.Findings)
	}
}

func TestADualStackWithUnknownRangesLeavesPrivateOnesUndecided(t *testing.T) {
	m := migration(t, calicoToCilium, testenv.Edits{"networkProfile.ipFamilies": `["IPv4", "IPv6"]`})
	for cidr, want := range map[string]finding.Verdict{`"fd12::/16"`: finding.Undecided, `"2001:db8::/32"`: finding.Safe} {
		if r := run(t, m, standard("shop/p", from(block(cidr)))); r.Findings.Verdict() != want {
			t.Errorf("%s gives %v", cidr, r.Findings)
		}
	}
}

func TestAMissingNamespaceIsUncheckedWhereItMatters(t *testing.T) {
	cut := standard("p", from(block(kubenetRange)))
	peerIn := func(namespace string) string {
		return standard("q", from("{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: "+namespace+"}}}, {podSelector: {}}"))
	}
	global := func(selector string) string {
		return object("projectcalico.org/v3", "GlobalNetworkPolicy", "g", "", "spec: {"+selector+", egress: [{action: Allow}]}")
	}
	for name, tc := range map[string]struct {
		manifests        string
		unchecked, fixed bool
	}{
		"nothing has one":                    {cut + pod("web", "", ""), false, true},
		"a peer is in another":               {cut + peerIn("kube-system"), false, true},
		"a policy is for all namespaces":     {cut + global("selector: has(a)"), false, true},
		"a peer is in the default one":       {cut + peerIn("default"), true, false},
		"a policy is for some namespaces":    {cut + global("namespaceSelector: has(a)"), true, false},
		"a policy denies some namespaces":    {cut + calico("p", "egress: [{action: Deny, destination: {namespaceSelector: has(a)}}]"), true, false},
		"a network set has none":             {standard("shop/p", from(block(kubenetRange))) + object("projectcalico.org/v3", "NetworkSet", "s", "", "spec: {nets: [203.0.113.0/24]}"), true, false},
		"another policy has one":             {cut + standard("default/q", denyIngress), true, false},
		"a workload has one":                 {cut + web, true, false},
		"the policy has one, a Service none": {standard("shop/p", from(block(kubenetRange))) + serviceOf("web", "selector: {app: web}"), true, true},
	} {
		r := run(t, migration(t, calicoToCilium, nil), tc.manifests)
		if r.Findings.Has(finding.Unchecked) != tc.unchecked || (r.Fix != nil) != tc.fixed {
			t.Errorf("%s: it finds %v, with the fix %v", name, r.Findings, r.Fix)
		}
	}
}

func TestALoadBalancerWithNoWorkloadLeavesANamedPortUndecided(t *testing.T) {
	manifests := serviceOf("shop/web", "type: LoadBalancer, selector: {app: web}, ports: [{port: 8080}]") + standard("shop/p", "podSelector: {}, ingress: [{ports: [{port: http}]}]")
	for workload, want := range map[string]finding.Verdict{"": finding.Undecided, web: finding.Safe, pod("shop/web", "app: web", "", "http 80"): finding.Unsafe} {
		if r := run(t, migration(t, npmToCilium, nil), workload+manifests); r.Findings.Verdict() != want {
			t.Errorf("with %q it finds %v", workload, r.Findings)
		}
	}
}

func TestWarnings(t *testing.T) {
	agent := pod("shop/agent", "app: agent", "hostNetwork: true")
	own := calico("p", "egress: [{action: Allow}]")
	for name, tc := range map[string]struct {
		way       [2]aks.Network
		manifests string
		want      []finding.Code
	}{
		"a policy on the host's network":         {calicoToCilium, agent + standard("shop/p", denyIngress), []finding.Code{finding.PolicyHostNetwork}},
		"a named port that a selected pod lacks": {calicoToCilium, standard("shop/p", to("{to: [{namespaceSelector: {}}], ports: [{port: dns, protocol: UDP}]}")), []finding.Code{finding.CiliumPorts}},
		"a policy beside it":                     {calicoToCilium, agent + standard("shop/p", "podSelector: {matchLabels: {app: web}}"), []finding.Code{}},
		"Calico's kinds with no engine":          {noneToCilium, own, []finding.Code{finding.CalicoSelfManaged, finding.CalicoOnlyPolicies}},
		"Calico's kinds beside Azure NPM":        {npmToCilium, own, []finding.Code{finding.CalicoOnlyPolicies}},
	} {
		if r := run(t, migration(t, tc.way, nil), tc.manifests); !slices.Equal(r.Findings.Codes(finding.Warning), tc.want) || r.Findings.Err() != nil {
			t.Errorf("%s gives %v", name, r.Findings)
		}
	}
}

func TestTooManyEndpointsAreRefused(t *testing.T) {
	values := make([]string, maxEndpoints)
	for i := range values {
		values[i] = "v" + strconv.Itoa(i)
	}
	manifests := standard("shop/p", "podSelector: {matchExpressions: [{key: a, operator: In, values: ["+strings.Join(values, ", ")+"]}]}")
	_, err := Run(t.Context(), Options{Migration: migration(t, calicoToCilium, nil), Paths: []string{"-"}}, Deps{Stdin: strings.NewReader(manifests)})
	if !errors.Is(err, errTooLarge) {
		t.Errorf("got %v", err)
	}
}
