package kube_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

func runningPod(name, owner, address string) string {
	return `{"metadata": {"namespace": "shop", "name": "` + name + `", "labels": {"app": "web", "pod-template-hash": "7d"},
	           "ownerReferences": [{"controller": true, "kind": "ReplicaSet", "name": "` + owner + `"}]},
	         "spec": {"serviceAccountName": "web", "containers": [{"env": [{"value": "hunter2"}], "ports": [{"containerPort": 1}, {"name": "http", "containerPort": 80}]}]},
	         "status": {"podIPs": [{"ip": "` + address + `"}]}}`
}

func TestInventory(t *testing.T) {
	const template = `{"metadata": {"labels": {"app": "x"}}, "spec": {"hostNetwork": true, "containers": []}}`
	client, _ := serve(t, replies{
		policiesPath:         list(item("shop/p", `"spec": {"podSelector": {}}, "status": {"note": "hunter2"}`)),
		"/api/v1/namespaces": list(`{"metadata": {"name": "shop", "labels": {"team": "a"}, "annotations": {"note": "hunter2"}}}`),
		"/api/v1/pods": list(runningPod("b", "web-7d", "10.244.1.9"), runningPod("a", "web-7d", "10.244.0.4"),
			item("shop/done", `"status": {"phase": "Succeeded"}`)),
		"/apis/apps/v1/deployments": list(item("shop/web", `"spec": {"template": `+template+`}`), item("shop/idle", `"spec": {"template": `+template+`}`)),
		"/apis/batch/v1/cronjobs":   http.StatusForbidden,
		"/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations": list(item("hook",
			`"webhooks": [{"clientConfig": {"service": {"name": "web", "path": "/hunter2"}}}, {"clientConfig": {"url": "https://a.example/hunter2"}}]`)),
	})
	got := client.Inside(t.Context()).Inventory
	expect(t, "the workloads", got.Workloads, []aks.Workload{
		{Kind: "Deployment", Namespace: "shop", Name: "idle", Labels: map[string]string{"app": "x"}, HostNetwork: true},
		{
			Kind: "Deployment", Namespace: "shop", Name: "web", Labels: map[string]string{"app": "web", "pod-template-hash": "7d"}, ServiceAccount: "web",
			Ports: []aks.NamedPort{{Name: "http", Protocol: "TCP", Number: 80}}, Addresses: []string{"10.244.0.4", "10.244.1.9"},
		},
	})
	expect(t, "the objects", xslices.Map(got.Objects, jsondoc.Value.String), []string{
		`{"apiVersion":"networking.k8s.io/v1","kind":"NetworkPolicy","metadata":{"name":"p","namespace":"shop"},"spec":{"podSelector":{}}}`,
		`{"apiVersion":"v1","kind":"Namespace","metadata":{"labels":{"team":"a"},"name":"shop"}}`,
		`{"apiVersion":"admissionregistration.k8s.io/v1","kind":"MutatingWebhookConfiguration","metadata":{"name":"hook"},"webhooks":[{"clientConfig":{"service":{"name":"web"}}},{}]}`,
	})
	expect(t, "what is unread", got.Unread, []string{"listing CronJob: Forbidden"})
}

func TestAClusterWithNoPolicyOfItsUsersNeedsNoInventory(t *testing.T) {
	client, s := serve(t, replies{policiesPath: list(item("kube-system/konnectivity-agent"))})
	asksForPods := func(sent string) bool { return strings.HasPrefix(sent, "GET /api/v1/pods") }
	if got := client.Inside(t.Context()).Inventory; got != nil || slices.ContainsFunc(s.sent, asksForPods) {
		t.Errorf("it has %v after %q", got, s.sent)
	}
}
