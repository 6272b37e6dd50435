package kube

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

// These readers ask about network policies and their engines.

// CalicoGroup is the API group in which Calico stores its objects.
const CalicoGroup = "crd.projectcalico.org"

func (c *Client) readPolicies(ctx context.Context, inside *aks.Inside) error {
	policies, err := c.List(ctx, NetworkPolicy, "")
	inside.Policies = xslices.Map(slices.DeleteFunc(policies, OwnPolicy), summarize)
	return err
}

// OwnPolicy reports whether AKS ships a policy for its own agent, as it does even with no engine.
func OwnPolicy(policy Object) bool { return policy.Key() == "kube-system/konnectivity-agent" }

func summarize(policy Object) aks.Policy {
	spec := policy.Get("spec")
	types := spec.Get("policyTypes").Texts()
	p := aks.Policy{Name: policy.Key(), Ingress: slices.Contains(types, "Ingress"), Egress: slices.Contains(types, "Egress")}
	for _, rule := range slices.Concat(spec.Get("ingress").Items(), spec.Get("egress").Items()) {
		peers := slices.Concat(rule.Get("from").Items(), rule.Get("to").Items())
		if !slices.ContainsFunc(peers, func(peer jsondoc.Value) bool { return !peer.Has("ipBlock") }) {
			p.IPBlocks = append(p.IPBlocks, jsondoc.Array(peers...).Pluck("ipBlock.cidr")...)
		}
		for _, port := range rule.Get("ports").Items() {
			p.NamedPort = p.NamedPort || port.Get("port").Type() == jsondoc.TypeString
			p.EndPort = p.EndPort || port.Has("endPort")
		}
	}
	return p
}

// readCalico asks discovery first. To a user who may not list a kind, the server says so even if
// the kind is not installed.
func (c *Client) readCalico(ctx context.Context, inside *aks.Inside) (first error) {
	for _, kind := range []string{"GlobalNetworkPolicy", "NetworkPolicy"} {
		policies, err := c.ListAny(ctx, CalicoGroup, kind, "")
		for _, policy := range policies {
			inside.CalicoPolicies = append(inside.CalicoPolicies, path.Join(policy.Namespace(), policy.Name()))
		}
		first = cmp.Or(first, err)
	}
	return first
}

// readRemnants looks for Calico's definitions, which AKS keeps when it removes Calico, and for
// the configuration of NPM, which has no definitions.
func (c *Client) readRemnants(ctx context.Context, inside *aks.Inside) error {
	for _, group := range []string{CalicoGroup, "operator.tigera.io"} {
		found, err := c.discover(ctx, group)
		if err != nil {
			return err
		}
		if found.Exists() {
			inside.Remnants = append(inside.Remnants, group)
		}
	}
	config, err := c.Get(ctx, ConfigMap.In(systemNamespace, "azure-npm-config"))
	if config.Exists() {
		inside.Remnants = append(inside.Remnants, config.Key())
	}
	return err
}
