package kube_test

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/kube"
)

const (
	nodesPath    = "/api/v1/nodes"
	budgetsPath  = "/apis/policy/v1/poddisruptionbudgets"
	policiesPath = "/apis/networking.k8s.io/v1/networkpolicies"
	configsPath  = "/api/v1/namespaces/kube-system/configmaps"
	calicoPath   = "/apis/crd.projectcalico.org"
)

// calico serves Calico's two kinds of policy, beside one of Kubernetes.
func calico(global, namespaced any) replies {
	return replies{
		policiesPath:                             list(item("shop/plain")),
		calicoPath:                               `{"versions": [{"version": "v1"}]}`,
		calicoPath + "/v1":                       `{"resources": [{"name": "globalnetworkpolicies", "kind": "GlobalNetworkPolicy"}, {"name": "networkpolicies", "kind": "NetworkPolicy"}]}`,
		calicoPath + "/v1/globalnetworkpolicies": global,
		calicoPath + "/v1/networkpolicies":       namespaced,
	}
}

func systemPod(managedBy, image string) string {
	return fmt.Sprintf(`{"metadata": {"labels": {"kubernetes.azure.com/managedby": %q}}, "spec": {"containers": [{"image": %q}]}}`, managedBy, image)
}

func budget(key string, pods, allowed int, selector string) string {
	return item(key, fmt.Sprintf(`"spec": {"selector": %s}, "status": {"expectedPods": %d, "disruptionsAllowed": %d}`, selector, pods, allowed))
}

func deployment(key string, replicas int, image string) string {
	return item(key, fmt.Sprintf(`"spec": {"replicas": %d, "template": {"spec": {"containers": [{"image": "proxy:1"}, {"image": %q}]}}}`, replicas, image))
}

func TestInside(t *testing.T) {
	plain := []aks.Policy{{Name: "shop/plain"}}
	for name, tc := range map[string]struct {
		replies
		want aks.Inside
	}{
		"nodes": {
			replies{nodesPath: list(
				`{"metadata": {"name": "a", "labels": {"kubernetes.azure.com/agentpool": "apps", "agentpool": "old"}},
				  "status": {"conditions": [{"type": "DiskPressure", "status": "False"}, {"type": "Ready", "status": "True"}],
				             "nodeInfo": {"operatingSystem": "linux", "kernelVersion": "6.8"}}}`,
				`{"metadata": {"name": "b", "labels": {"agentpool": "win"}},
				  "status": {"conditions": [{"type": "Ready", "status": "Unknown"}],
				             "nodeInfo": {"operatingSystem": "windows", "kernelVersion": "10.0.20348.1", "containerRuntimeVersion": "containerd://1.7"}}}`,
				item("c", `"spec": {"taints": [{"key": "node.cloudprovider.kubernetes.io/shutdown"}]}`),
			)},
			aks.Inside{Nodes: []aks.Node{{Name: "a", Pool: "apps", Ready: true}, {Name: "b", Pool: "win", Kernel: "10.0.20348.1", Runtime: "containerd://1.7"}, {Name: "c", Deallocated: true}}},
		},
		"budgets": {
			replies{budgetsPath: list(budget("shop/tight", 2, 0, "{}"), budget("shop/loose", 2, 1, "{}"), budget("shop/unused", 0, 0, "{}"))},
			aks.Inside{TightBudgets: []string{"shop/tight"}},
		},
		"masquerading": {
			replies{configsPath: list(item("kube-system/azure-ip-masq-agent-config"), item("kube-system/coredns"))},
			aks.Inside{MasqConfigs: []string{"azure-ip-masq-agent-config"}},
		},
		"policies": {
			replies{policiesPath: list(
				item("kube-system/konnectivity-agent"),
				item("shop/konnectivity-agent", `"spec": {"policyTypes": ["Ingress"], "ingress": [{"from": [{"podSelector": {}}], "ports": [{"port": 80}]}]}`),
				item("shop/named", `"spec": {"policyTypes": ["Ingress"], "ingress": [{"from": [{"ipBlock": {"cidr": "10.1.0.0/16"}}], "ports": [{"port": "http"}, {"port": 81}]}]}`),
				item("shop/ranged", `"spec": {"policyTypes": ["Egress"], "egress": [{"to": [{"ipBlock": {"cidr": "10.2.0.0/16"}}], "ports": [{"port": 80, "endPort": 90}]}]}`),
			)},
			aks.Inside{Policies: []aks.Policy{
				{Name: "shop/konnectivity-agent", Ingress: true},
				{Name: "shop/named", Ingress: true, IPBlocks: []string{"10.1.0.0/16"}, NamedPort: true},
				{Name: "shop/ranged", Egress: true, IPBlocks: []string{"10.2.0.0/16"}, EndPort: true},
			}},
		},
		"Calico's policies": {
			calico(list(item("deny-all")), list(item("shop/web"))),
			aks.Inside{Policies: plain, CalicoPolicies: []string{"deny-all", "shop/web"}, Remnants: []string{"crd.projectcalico.org"}},
		},
		"a forbidden kind of Calico's hides no other policy": {
			calico(http.StatusForbidden, list(item("shop/web"))),
			aks.Inside{
				Policies: plain, CalicoPolicies: []string{"shop/web"}, Remnants: []string{"crd.projectcalico.org"},
				Unread: map[aks.Topic]string{aks.TopicCalico: "listing GlobalNetworkPolicy: Forbidden", aks.TopicInventory: "listing GlobalNetworkPolicy: Forbidden"},
			},
		},
		"without Calico its kinds need no permission": {
			replies{calicoPath + "/v1/globalnetworkpolicies": http.StatusForbidden, calicoPath + "/v1/networkpolicies": http.StatusForbidden},
			aks.Inside{},
		},
		"remnants": {
			replies{"/apis/operator.tigera.io": `{"versions": [{"version": "v1"}]}`, configsPath + "/azure-npm-config": item("kube-system/azure-npm-config")},
			aks.Inside{Remnants: []string{"operator.tigera.io", "kube-system/azure-npm-config"}},
		},
		"agents": {
			replies{"/apis/apps/v1/daemonsets": list(
				deployment("dns/cache", 0, "registry.test/dns/k8s-dns-node-cache:1.26.4"),
				deployment("mesh/tunnel", 0, "registry.test/istio/ztunnel:1.27.1"),
				deployment("auth/nmi", 0, "registry.test/aad-pod-identity/nmi:v1.8.17"),
				deployment("mesh/cni", 0, "registry.test/istio/install-cni:1.27.1"),
			)},
			aks.Inside{Agents: []aks.Controller{
				{Kind: aks.NodeLocalDNS, Name: "dns/cache", Version: "1.26.4"},
				{Kind: aks.Ztunnel, Name: "mesh/tunnel", Version: "1.27.1"},
				{Kind: aks.PodIdentity, Name: "auth/nmi", Version: "v1.8.17"},
			}},
		},
		"mirrors": {
			replies{"/api/v1/namespaces/kube-system/pods": list(
				systemPod("aks", "mcr.microsoft.com/oss/coredns:1"), systemPod("aks", "mcr.azure.cn/oss/coredns:1"), systemPod("", "other.test/tool:1"),
				systemPod("aks", "mirror.test/mcr.microsoft.com/oss/kube-proxy:1"), systemPod("aks", "mirror.test/oss/coredns:1"),
			)},
			aks.Inside{Mirrors: []string{"mirror.test"}},
		},
		"forwarders": {
			replies{configsPath + "/coredns-custom": item("kube-system/coredns-custom", `"data": {
				"corp.server": "corp.test:53 {\n  forward . 10.9.0.4 10.9.0.5:5353 # was 10.9.0.6\n  # forward . 10.9.0.7\n  hosts 10.9.0.8\n}",
				"other.server": "a.test { forward . tls://10.8.0.4:853 }\nb.test {\n  forward . /etc/resolv.conf\n}"}`)},
			aks.Inside{Forwarders: []string{"10.8.0.4", "10.9.0.4", "10.9.0.5"}},
		},
		"services": {
			replies{"/api/v1/services": list(
				item("shop/public", `"spec": {"type": "LoadBalancer", "externalTrafficPolicy": "Cluster"}`),
				item("shop/port", `"spec": {"type": "NodePort"}`),
				item("shop/local", `"spec": {"type": "LoadBalancer", "externalTrafficPolicy": "Local"}`),
				item("shop/inner", `"spec": {"type": "ClusterIP"}`),
			)},
			aks.Inside{ExposedServices: []string{"shop/public", "shop/port"}},
		},
		"controllers": {
			replies{"/apis/apps/v1/deployments": list(
				deployment("edge/agic", 1, "registry.test/azure-application-gateway/kubernetes-ingress:1.7.2"),
				deployment("edge/haproxy", 1, "registry.test/haproxytech/kubernetes-ingress:3.0"),
				deployment("edge/alb", 2, "registry.test:5000/alb-controller:1.0.2@sha256:abc"),
				deployment("ops/scaler", 1, "registry.test:5000/cluster-autoscaler"),
				deployment("ops/stopped", 0, "registry.test/cluster-autoscaler:v1.30.0"),
			)},
			aks.Inside{Controllers: []aks.Controller{
				{Kind: aks.AGIC, Name: "edge/agic", Version: "1.7.2"},
				{Kind: aks.ALB, Name: "edge/alb", Version: "1.0.2"},
				{Kind: aks.Autoscaler, Name: "ops/scaler"},
			}},
		},
		"a hidden topic does not stop the others": {
			replies{
				nodesPath:    http.StatusForbidden,
				budgetsPath:  list(budget("shop/tight", 2, 0, "{}")),
				policiesPath: http.StatusForbidden,
			},
			aks.Inside{TightBudgets: []string{"shop/tight"}, Unread: map[aks.Topic]string{
				aks.TopicNodes: "listing Node: Forbidden", aks.TopicPolicies: "listing NetworkPolicy: Forbidden", aks.TopicInventory: "listing NetworkPolicy: Forbidden",
			}},
		},
	} {
		client, s := serve(t, tc.replies)
		got := *client.Inside(t.Context())
		got.Inventory = nil // It has a test of its own.
		expect(t, name, got, tc.want)
		for _, sent := range s.sent {
			if !strings.HasPrefix(sent, "GET ") || strings.Contains(sent, "secrets") {
				t.Errorf("%s: it sent %s", name, sent)
			}
		}
	}
}

func TestUnreachableClusterHasEveryTopicUnread(t *testing.T) {
	listener := httptest.NewUnstartedServer(nil)
	listener.Config.ErrorLog = log.New(io.Discard, "", 0)
	listener.StartTLS() // The client does not trust its certificate.
	defer listener.Close()
	inside := clientOf(t, listener.URL).Inside(t.Context())
	marked := new(aks.Inside)
	kube.MarkUnread(marked, errors.New("no context"))

	want := "cannot reach " + listener.Listener.Addr().String() + ": "
	for _, topic := range []aks.Topic{"nodes", "poddisruptionbudgets", "configmaps", "networkpolicies", "services", "deployments", "projectcalico.org", "daemonsets", "pods", "coredns", "remnants"} {
		if why := inside.Unread[topic]; !strings.HasPrefix(why, want) {
			t.Errorf("%s is unread for %q, want %q and the cause", topic, why, want)
		}
		expect(t, "the reason marked for "+string(topic), marked.Unread[topic], "no context")
	}
}
