package kube

import (
	"context"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

// FixAnnotation marks a policy that akshift wrote, and names the one whose flows it keeps.
const FixAnnotation = "akshift/keeps-flows-of"

// SourceRangeAnnotations limit the clients of a load balancer, as its loadBalancerSourceRanges do.
var SourceRangeAnnotations = []string{"service.beta.kubernetes.io/azure-allowed-ip-ranges", "service.beta.kubernetes.io/load-balancer-source-ranges"}

// stock is a kind that an inventory holds, with the fields that it keeps besides the name.
type stock struct {
	// An APIVersion with no version stands for a group that a cluster may lack.
	Type
	keep []string
}

func calico(kind string) Type { return Type{CalicoGroup + "/", kind} }

var (
	policyStock = []stock{
		{NetworkPolicy, []string{"spec"}},
		{calico("NetworkPolicy"), []string{"spec"}},
		{calico("GlobalNetworkPolicy"), []string{"spec"}},
	}
	// calicoStock matters only beside a policy of Calico's.
	calicoStock = []stock{
		{calico("Tier"), []string{"spec"}},
		{calico("NetworkSet"), []string{"metadata.labels", "spec"}},
		{calico("GlobalNetworkSet"), []string{"metadata.labels", "spec"}},
		{calico("HostEndpoint"), nil},
	}
	otherStock = []stock{
		{Namespace, []string{"metadata.labels"}},
		{Service, []string{"spec.type", "spec.selector", "spec.ports", "spec.externalTrafficPolicy", "spec.loadBalancerSourceRanges"}},
		{Type{"admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration"}, nil},
		{Type{"admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration"}, nil},
		{Type{"policy.networking.k8s.io/", "AdminNetworkPolicy"}, nil},
		{Type{"policy.networking.k8s.io/", "BaselineAdminNetworkPolicy"}, nil},
	}
	workloadTypes = []Type{Pod, Deployment, StatefulSet, DaemonSet, {"batch/v1", "CronJob"}}
)

// readInventory fails if it cannot list the policies. Any other kind that it cannot list, it notes.
// A cluster with no policy has no flow that could differ, so nothing more is read of it.
func (c *Client) readInventory(ctx context.Context, inside *aks.Inside) error {
	var policies []Object
	for _, s := range policyStock {
		objects, err := c.take(ctx, s)
		if err != nil {
			return err
		}
		policies = append(policies, objects...)
	}
	if !slices.ContainsFunc(policies, func(o Object) bool { return !OwnPolicy(o) }) {
		return nil
	}
	inventory := new(aks.Inventory)
	note := func(objects []Object, err error) []Object {
		if err != nil {
			inventory.Unread = append(inventory.Unread, Reason(err))
		}
		return objects
	}
	more := otherStock
	if slices.ContainsFunc(policies, func(o Object) bool { return o.Ref().Group() == CalicoGroup }) {
		more = slices.Concat(calicoStock, more)
	}
	objects := slices.Concat(policies, xslices.FlatMap(more, func(s stock) []Object { return note(c.take(ctx, s)) }))
	inventory.Objects = xslices.Map(objects, func(o Object) jsondoc.Value { return o.Value })
	inventory.Workloads = Workloads(xslices.FlatMap(workloadTypes, func(t Type) []Object { return note(c.List(ctx, t, "")) }))
	inside.Inventory = inventory
	return nil
}

func (c *Client) take(ctx context.Context, s stock) (objects []Object, err error) {
	if s.APIVersion == s.Group()+"/" {
		objects, err = c.ListAny(ctx, s.Group(), s.Kind, "")
	} else {
		objects, err = c.List(ctx, s.Type, "")
	}
	return xslices.Map(objects, s.trim), err
}

func (s stock) trim(o Object) Object {
	kept := New(o.Ref())
	for _, key := range append([]string{FixAnnotation}, SourceRangeAnnotations...) {
		if value := o.Annotation(key); value != "" {
			kept = kept.Annotate(key, value)
		}
	}
	for _, path := range s.keep {
		if v := o.Get(path); v.Exists() {
			kept = kept.Set(path, v)
		}
	}
	// A webhook's URL may hold a secret.
	if hooks := o.Get("webhooks"); hooks.Exists() {
		kept = kept.Set("webhooks", hooks.Map(func(hook jsondoc.Value) jsondoc.Value {
			return jsondoc.Object(nil).With("clientConfig.service", hook.Get("clientConfig.service").Without("path"))
		}))
	}
	return kept
}
