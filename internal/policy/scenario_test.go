package policy

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/xslices"
)

// The cluster of these tests has its nodes in 10.20.0.0/23.
const (
	kubenetRange = "10.244.0.0/16"
	overlayRange = "100.64.0.0/16"
)

// The migrations.
var (
	calicoToCilium  = [2]aks.Network{{Mode: aks.Kubenet, Engine: aks.Calico, PodCIDR: kubenetRange}, {Mode: aks.Overlay, Engine: aks.Cilium, PodCIDR: kubenetRange}}
	calicoToCalico  = [2]aks.Network{calicoToCilium[0], {Mode: aks.Overlay, Engine: aks.Calico, PodCIDR: kubenetRange}}
	noneToCilium    = [2]aks.Network{{Mode: aks.Kubenet, Engine: aks.NoEngine, PodCIDR: kubenetRange}, calicoToCilium[1]}
	calicoToNone    = [2]aks.Network{calicoToCilium[0], {Mode: aks.Overlay, Engine: aks.NoEngine, PodCIDR: kubenetRange}}
	npmToCilium     = [2]aks.Network{{Mode: aks.NodeSubnet, Engine: aks.NPM}, {Mode: aks.NodeSubnet, Engine: aks.Cilium}}
	subnetToOverlay = [2]aks.Network{{Mode: aks.NodeSubnet, Engine: aks.Calico}, {Mode: aks.Overlay, Engine: aks.Calico, PodCIDR: overlayRange}}
	subnetToCilium  = [2]aks.Network{subnetToOverlay[0], {Mode: aks.Overlay, Engine: aks.Cilium, PodCIDR: overlayRange}}
	npmToOverlay    = [2]aks.Network{npmToCilium[0], subnetToCilium[1]}
	npmToCalico     = [2]aks.Network{npmToCilium[0], subnetToOverlay[1]}
)

// Changes to the cluster.
var (
	withLocalDNS = testenv.Edits{"agentPoolProfiles.0.localDNSProfile.mode": `"Required"`}
	onOldVersion = testenv.Edits{"currentKubernetesVersion": `"1.31.9"`}
)

func migration(tb testing.TB, way [2]aks.Network, edits testenv.Edits) Migration {
	tb.Helper()
	c := testenv.Edit(testenv.Example(tb, "payments-prod"), edits)
	c.Inside = nil
	return Migration{c, way[0], way[1]}
}

// analysed reads manifests as it would a cluster, whose pods have their addresses.
func analysed(tb interface{ Fatal(...any) }, m Migration, manifests string) *analysis {
	objects, err := manifest.Read("in.yaml", strings.NewReader(manifests))
	if err != nil {
		tb.Fatal(err)
	}
	inv := read(m.topology(), objects, kube.Workloads(xslices.Map(objects, func(o manifest.Object) kube.Object { return o.Object })))
	inv.complete = true
	a, err := analyse(inv)
	if err != nil {
		tb.Fatal(err)
	}
	return a
}

// end is one end of a flow: an endpoint at an address.
type end struct {
	endpoint uint
	at       netip.Addr
}

// end finds a pod by namespace/name, a node by its entity, or else takes an outside address.
func (w *world) end(name, address string) end {
	if at, err := netip.ParseAddr(name); err == nil {
		return end{outside, at}
	}
	at := netip.MustParseAddr(address)
	if node, ok := map[string]place{"host": ownNode, "remote-node": otherNodes}[name]; ok {
		return end{node, at}
	}
	for i := range w.pods.EachSet() {
		if strings.HasSuffix(w.endpoints[i].name, " "+name) {
			return end{i, at}
		}
	}
	panic(fmt.Sprint("no endpoint ", name))
}

// allows judges one flow by itself, with no grouping.
func (e *engine) allows(from, to end, port ports) bool {
	return e.admits(from.endpoint, egress, to, port) && e.admits(to.endpoint, ingress, from, port)
}

// admits judges a flow by the policies of one of its ends.
func (e *engine) admits(subject uint, d direction, peer end, port ports) bool {
	if subject < firstPod {
		return true
	}
	return !slices.ContainsFunc(peer.halves(), func(half uint) bool {
		matched := xslices.Filter(e.clauses(subject, d), func(c clause) bool { return c.matches(half, peer.at) })
		return !e.allowed(matched, half, d).overlaps(port)
	})
}

// halves returns the endpoint, or both places of LocalDNS.
func (e end) halves() []uint {
	if half, ok := otherHalf[e.endpoint]; ok {
		return []uint{e.endpoint, half}
	}
	return []uint{e.endpoint}
}

// These spell objects in a line each.

func object(apiVersion, kind, key, metadata, rest string) string {
	namespace, name, namespaced := strings.Cut(key, "/")
	if !namespaced {
		namespace, name = "", key
	}
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: %q, labels: {%s}}, %s}\n", apiVersion, kind, name, namespace, metadata, rest)
}

func standard(key, spec string) string {
	return object("networking.k8s.io/v1", "NetworkPolicy", key, "", "spec: {"+spec+"}")
}

// calico spells a GlobalNetworkPolicy if the key has no namespace, and cilium likewise.
func calico(key, spec string) string {
	return object("projectcalico.org/v3", map[bool]string{false: "Global"}[strings.Contains(key, "/")]+"NetworkPolicy", key, "", "spec: {"+spec+"}")
}

func cilium(key, spec string) string {
	return object("cilium.io/v2", map[bool]string{true: ciliumKind, false: ciliumClusterwideKind}[strings.Contains(key, "/")], key, "", "spec: {"+spec+"}")
}

func namespace(name, labels string) string {
	return object("v1", "Namespace", name, "kubernetes.io/metadata.name: "+name+", "+labels, "spec: {}")
}

// pod takes its ports as "name number", and more of its spec.
func pod(key, labels, spec string, ports ...string) string {
	list := xslices.Map(ports, func(port string) string {
		name, number, _ := strings.Cut(port, " ")
		return fmt.Sprintf("{name: %s, containerPort: %s, protocol: TCP}", name, number)
	})
	return object("v1", "Pod", key, labels, fmt.Sprintf("spec: {%s, containers: [{name: main, ports: [%s]}]}", cmp.Or(spec, "serviceAccountName: default"), strings.Join(list, ", ")))
}

func serviceOf(key, spec string) string { return object("v1", "Service", key, "", "spec: {"+spec+"}") }
