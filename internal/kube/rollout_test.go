package kube_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/akshift/akshift/internal/kube"
)

func TestRollout(t *testing.T) {
	node := func(name, pool, joined, ready string, cordoned bool) string {
		return fmt.Sprintf(`{"metadata": {"name": %q, "labels": {"agentpool": %q}, "creationTimestamp": "2026-05-01T%sZ"},
			"status": {"conditions": [{"type": "Ready", "status": %q}]}, "spec": {"unschedulable": %t}}`, name, pool, joined, ready, cordoned)
	}
	client, _ := serve(t, replies{nodesPath: list(
		node("waiting", "apps", "11:59:59", "True", false),
		node("draining", "apps", "11:59:59", "True", true),
		node("same-second", "apps", "12:00:00", "True", false), // Kubernetes keeps no fraction.
		node("done", "apps", "12:05:00", "True", false),
		node("starting", "system", "12:05:00", "False", true),
		node("done-too", "system", "12:05:00", "True", false),
	)})
	got, err := client.Rollout(t.Context(), time.Date(2026, 5, 1, 12, 0, 0, 5e8, time.UTC))
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "progress", got, kube.Rollout{Reimaged: map[string]int{"apps": 2, "system": 1}, Draining: []string{"draining"}})
}

func TestHoldouts(t *testing.T) {
	const podsPath = "/api/v1/namespaces/shop/pods"
	pod := func(name, app, node string) string {
		return fmt.Sprintf(`{"metadata": {"namespace": "shop", "name": %q, "labels": {"app": %q}}, "spec": {"nodeName": %q}}`, name, app, node)
	}
	r := replies{
		budgetsPath: list(
			budget("shop/db", 2, 0, `{"matchLabels": {"app": "db"}}`),
			budget("shop/queue", 1, 0, `{"matchExpressions": [{"key": "app", "operator": "In", "values": ["queue"]}]}`),
			budget("shop/web", 2, 1, `{"matchLabels": {"app": "web"}}`),
			budget("blog/web", 1, 0, `{"matchLabels": {"app": "web"}}`),
		),
		podsPath: list(pod("db-0", "db", "a"), pod("db-1", "db", "b"), pod("queue-0", "queue", "a"), pod("web-0", "web", "a")),
	}
	client, _ := serve(t, r)
	got, err := client.Holdouts(t.Context(), []string{"a"})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "holdouts", fmt.Sprintf("%q", got),
		`["the drain of a is stuck: the PodDisruptionBudget shop/db blocks the eviction of the pod shop/db-0" `+
			`"the drain of a is stuck: the PodDisruptionBudget shop/queue blocks the eviction of the pod shop/queue-0"]`)

	r[podsPath] = http.StatusForbidden
	if _, err := client.Holdouts(t.Context(), []string{"a"}); !apierrors.IsForbidden(err) {
		t.Errorf("with the pods hidden, the error is %v", err)
	}
}
