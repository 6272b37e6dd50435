package kube

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/xslices"
)

// Rollout is how far the reimaging of nodes has come.
type Rollout struct {
	// Reimaged counts, by pool, the Ready nodes that joined since the start. AKS
	// deletes a node's object when it reimages the machine.
	Reimaged map[string]int
	// Draining names the old nodes that take no new pods.
	Draining []string
}

// Rollout reads the progress of a roll that started at a given time.
func (c *Client) Rollout(ctx context.Context, since time.Time) (Rollout, error) {
	nodes, err := c.List(ctx, Node, "")
	r := Rollout{Reimaged: map[string]int{}}
	for _, node := range nodes {
		joined, _ := time.Parse(time.RFC3339, node.Get("metadata.creationTimestamp").Text())
		switch fresh := !joined.Before(since.Truncate(time.Second)); {
		case fresh && node.Is("Ready"):
			r.Reimaged[PoolOf(node)]++
		case !fresh && node.Get("spec.unschedulable").True():
			r.Draining = append(r.Draining, node.Name())
		}
	}
	return r, err
}

// Holdout is a pod that a budget keeps on its node.
type Holdout struct{ Node, Pod, Budget string }

func (h Holdout) String() string {
	return fmt.Sprintf("the drain of %s is stuck: the PodDisruptionBudget %s blocks the eviction of the pod %s", h.Node, h.Budget, h.Pod)
}

func nodeOf(pod Object) string { return pod.Get("spec.nodeName").Text() }

// Holdouts returns the pods that cannot be evicted from these nodes.
func (c *Client) Holdouts(ctx context.Context, nodes []string) ([]Holdout, error) {
	budgets, err := c.List(ctx, Budget, "")
	if err != nil {
		return nil, err
	}
	var holdouts []Holdout
	draining, podsIn := sets.New(nodes...), map[string][]Object{}
	for _, budget := range xslices.Filter(budgets, tight) {
		var spelled metav1.LabelSelector
		if err := budget.Get("spec.selector").Into(&spelled); err != nil {
			return nil, err
		}
		selector, err := metav1.LabelSelectorAsSelector(&spelled)
		if err != nil {
			return nil, err
		}
		namespace := budget.Namespace()
		if podsIn[namespace] == nil {
			pods, err := c.List(ctx, Pod, namespace)
			if err != nil {
				return nil, err
			}
			podsIn[namespace] = xslices.Filter(pods, func(pod Object) bool { return draining.Has(nodeOf(pod)) })
		}
		for _, pod := range podsIn[namespace] {
			if selector.Matches(labels.Set(Texts(pod.Get("metadata.labels")))) {
				holdouts = append(holdouts, Holdout{nodeOf(pod), pod.Key(), budget.Key()})
			}
		}
	}
	return holdouts, nil
}
