package kube

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/xslices"
)

const systemNamespace = "kube-system"

// topics has the reader of each topic. Each sets its own fields of the result.
var topics = map[aks.Topic]func(*Client, context.Context, *aks.Inside) error{
	aks.TopicNodes:       (*Client).readNodes,
	aks.TopicBudgets:     (*Client).readBudgets,
	aks.TopicMasq:        (*Client).readMasq,
	aks.TopicPolicies:    (*Client).readPolicies,
	aks.TopicServices:    (*Client).readServices,
	aks.TopicControllers: (*Client).readControllers,
	aks.TopicCalico:      (*Client).readCalico,
	aks.TopicAgents:      (*Client).readAgents,
	aks.TopicMirrors:     (*Client).readMirrors,
	aks.TopicForwarders:  (*Client).readForwarders,
	aks.TopicRemnants:    (*Client).readRemnants,
	aks.TopicInventory:   (*Client).readInventory,
}

// Inside reads what the checks need from a cluster's own API server. A topic that
// cannot be read is recorded so, and the rest goes on.
func (c *Client) Inside(ctx context.Context) *aks.Inside {
	inside := new(aks.Inside)
	var mu sync.Mutex
	var reading sync.WaitGroup
	for topic, read := range topics {
		reading.Go(func() {
			err := read(c, ctx, inside)
			mu.Lock()
			defer mu.Unlock()
			MarkUnread(inside, err, topic)
		})
	}
	reading.Wait()
	return inside
}

// MarkUnread records an error, if there is one, for some topics or else for all.
func MarkUnread(inside *aks.Inside, err error, some ...aks.Topic) {
	if err == nil {
		return
	}
	if len(some) == 0 {
		some = slices.Collect(maps.Keys(topics))
	}
	if inside.Unread == nil {
		inside.Unread = map[aks.Topic]string{}
	}
	for _, topic := range some {
		inside.Unread[topic] = Reason(err)
	}
}

// PoolOf returns the pool that a node belongs to.
func PoolOf(node Object) string {
	return cmp.Or(node.Label("kubernetes.azure.com/agentpool"), node.Label("agentpool"))
}

// Deallocated reports whether a node's machine is shut down, as a pool that scales down by
// deallocating leaves it. Such a node is never Ready, and nothing is wrong with it.
func Deallocated(node Object) bool {
	return !node.Is("Ready") && slices.Contains(node.Get("spec.taints").Pluck("key"), "node.cloudprovider.kubernetes.io/shutdown")
}

func (c *Client) readNodes(ctx context.Context, inside *aks.Inside) error {
	nodes, err := c.List(ctx, Node, "")
	for _, node := range nodes {
		n := aks.Node{Name: node.Name(), Pool: PoolOf(node), Ready: node.Is("Ready"), Deallocated: Deallocated(node)}
		if info := node.Get("status.nodeInfo"); info.Get("operatingSystem").Is("windows") {
			n.Kernel, n.Runtime = info.Get("kernelVersion").Text(), info.Get("containerRuntimeVersion").Text()
		}
		inside.Nodes = append(inside.Nodes, n)
	}
	return err
}

// tight reports whether a budget covers pods, and lets none of them go.
func tight(budget Object) bool {
	return budget.Get("status.expectedPods").Int() > 0 && budget.Get("status.disruptionsAllowed").Int() == 0
}

func (c *Client) readBudgets(ctx context.Context, inside *aks.Inside) error {
	budgets, err := c.List(ctx, Budget, "")
	inside.TightBudgets = xslices.Map(xslices.Filter(budgets, tight), Object.Key)
	return err
}

func (c *Client) readMasq(ctx context.Context, inside *aks.Inside) error {
	configs, err := c.List(ctx, ConfigMap, systemNamespace)
	names := xslices.Map(configs, Object.Name)
	inside.MasqConfigs = xslices.Filter(names, func(name string) bool { return strings.Contains(name, "ip-masq-agent") })
	return err
}

func (c *Client) readServices(ctx context.Context, inside *aks.Inside) error {
	services, err := c.List(ctx, Service, "")
	inside.ExposedServices = xslices.Map(xslices.Filter(services, ViaNodes), Object.Key)
	return err
}

// ViaNodes reports whether a Service takes traffic from outside on any node, which passes it on.
func ViaNodes(service Object) bool {
	return service.Get("spec.type").Is("LoadBalancer", "NodePort") && !service.Get("spec.externalTrafficPolicy").Is("Local")
}
