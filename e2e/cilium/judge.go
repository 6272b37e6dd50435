package main

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/netip"
	"sync"

	"github.com/cilium/cilium/pkg/identity"
	"github.com/cilium/cilium/pkg/identity/identitymanager"
	"github.com/cilium/cilium/pkg/k8s"
	ciliumv2 "github.com/cilium/cilium/pkg/k8s/apis/cilium.io/v2"
	"github.com/cilium/cilium/pkg/k8s/apis/cilium.io/v2/validator"
	corev1 "github.com/cilium/cilium/pkg/k8s/slim/k8s/api/core/v1"
	networkingv1 "github.com/cilium/cilium/pkg/k8s/slim/k8s/api/networking/v1"
	k8sutils "github.com/cilium/cilium/pkg/k8s/utils"
	"github.com/cilium/cilium/pkg/labels"
	"github.com/cilium/cilium/pkg/labelsfilter"
	"github.com/cilium/cilium/pkg/option"
	"github.com/cilium/cilium/pkg/policy"
	"github.com/cilium/cilium/pkg/policy/api"
	testpolicy "github.com/cilium/cilium/pkg/testutils/policy"
	"github.com/cilium/cilium/pkg/types"
	"github.com/cilium/cilium/pkg/u8proto"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

var logger = slog.New(slog.DiscardHandler)

// anyCluster is the default of Cilium 1.18, under which a selector is not tied to a cluster's name.
const anyCluster = ""

// configure sets Cilium's globals as an agent on Kubernetes with IPv4 has them.
func configure() error {
	option.Config.EnableIPv4, option.Config.EnableIPv6 = true, false
	option.Config.AllowLocalhost = option.AllowLocalhostAlways
	policy.SetPolicyEnabled(option.DefaultEnforcement)
	api.InitEntities("default")
	return labelsfilter.ParseLabelPrefixCfg(logger, nil, nil, "")
}

// cluster is what an agent would know of a scenario.
type cluster struct {
	namespaces map[string]*corev1.Namespace
	identities map[string]*identity.Identity
	ports      map[string]types.NamedPortMap
	rules      api.Rules
}

// judge sets the verdict of each flow.
func judge(s scenario) error {
	c := cluster{
		namespaces: map[string]*corev1.Namespace{},
		ports:      map[string]types.NamedPortMap{},
		identities: map[string]*identity.Identity{
			"host":        identity.LookupReservedIdentity(identity.ReservedIdentityHost),
			"remote-node": identity.LookupReservedIdentity(identity.ReservedIdentityRemoteNode),
		},
	}
	for _, object := range s.Objects {
		if err := c.add(object); err != nil {
			return fmt.Errorf("%s: %w", object, err)
		}
	}
	for _, f := range s.Flows {
		c.addAddress(f.From)
		c.addAddress(f.To)
	}
	all := identity.IdentityMap{}
	for _, id := range c.identities {
		all[id.ID] = id.LabelArray
	}
	manager := identitymanager.NewIDManager(logger)
	repo := policy.NewPolicyRepository(logger, all, nil, nil, manager, testpolicy.NewPolicyMetricsNoop())
	repo.MustAddList(c.rules)

	for i, f := range s.Flows {
		protocol, err := u8proto.ParseProtocol(f.Protocol)
		if err != nil {
			return err
		}
		lookup := policy.Flow{From: c.identities[f.From], To: c.identities[f.To], Proto: protocol, Dport: f.Port}
		verdict, _, _, err := policy.LookupFlow(logger, repo, manager, lookup, nil, c.destination(f.To))
		if err != nil {
			return err
		}
		s.Flows[i].Allowed = verdict == api.Allowed
	}
	return nil
}

// decode hands an object to a function that takes its type.
func decode[T any](object json.RawMessage, use func(*T) error) error {
	var typed T
	if err := json.Unmarshal(object, &typed); err != nil {
		return err
	}
	return use(&typed)
}

func (c *cluster) add(object json.RawMessage) error {
	return decode(object, func(head *struct{ Kind string }) error {
		switch head.Kind {
		case "Namespace":
			return decode(object, func(n *corev1.Namespace) error { c.namespaces[n.Name] = n; return nil })
		case "Pod":
			return decode(object, c.addPod)
		case "NetworkPolicy":
			return decode(object, func(p *networkingv1.NetworkPolicy) error {
				return c.addRules(k8s.ParseNetworkPolicy(logger, anyCluster, p))
			})
		case "CiliumNetworkPolicy", "CiliumClusterwideNetworkPolicy":
			if err := decode(object, validate); err != nil {
				return err
			}
			return decode(object, func(p *ciliumv2.CiliumNetworkPolicy) error { return c.addRules(p.Parse(logger, anyCluster)) })
		}
		return fmt.Errorf("unknown kind %q", head.Kind)
	})
}

var schemas = sync.OnceValues(func() (*validator.NPValidator, error) { return validator.NewNPValidator(logger) })

// validate holds a policy to its definition, as the API server would.
func validate(p *unstructured.Unstructured) error {
	v, err := schemas()
	switch {
	case err != nil:
		return err
	case p.GetNamespace() == "":
		err = v.ValidateCCNP(p)
	default:
		err = v.ValidateCNP(p)
	}
	// The validator also gives this error, with no field in it, for each policy that leaves an optional one out.
	if err != nil && err.Error() == (validator.ErrUnknownFields{}).Error() {
		return nil
	}
	return err
}

func (c *cluster) addRules(rules api.Rules, err error) error {
	c.rules = append(c.rules, rules...)
	return err
}

// addPod makes a pod's identity with the agent's own functions.
func (c *cluster) addPod(pod *corev1.Pod) error {
	all := k8sutils.SanitizePodLabels(pod.Labels, c.namespaces[pod.Namespace], pod.Spec.ServiceAccountName, "default")
	kept, _ := labelsfilter.Filter(labels.Map2Labels(all, labels.LabelSourceK8s))
	name := pod.Namespace + "/" + pod.Name
	c.identities[name] = identity.NewIdentity(identity.NumericIdentity(1000+len(c.identities)), kept)
	c.ports[name] = types.NamedPortMap{}
	for _, container := range pod.Spec.Containers {
		for _, port := range container.Ports {
			if err := c.ports[name].AddPort(port.Name, int(port.ContainerPort), string(port.Protocol)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *cluster) addAddress(end string) {
	if address, err := netip.ParseAddr(end); err == nil && c.identities[end] == nil {
		id := identity.IdentityScopeLocal + identity.NumericIdentity(len(c.identities))
		c.identities[end] = identity.NewIdentity(id, labels.GetCIDRLabels(netip.PrefixFrom(address, address.BitLen())))
	}
}

// destination returns the named ports of a flow's destination. LookupFlow resolves every name
// there, but an agent resolves those of egress rules in one table of all pods. So such names are
// looked up in that table here, and a scenario must not use them in ingress rules too.
func (c *cluster) destination(name string) *policy.EndpointInfo {
	info := &policy.EndpointInfo{ID: uint64(c.identities[name].ID), TCPNamedPorts: map[string]uint16{}, UDPNamedPorts: map[string]uint16{}}
	byProtocol := map[u8proto.U8proto]map[string]uint16{u8proto.TCP: info.TCPNamedPorts, u8proto.UDP: info.UDPNamedPorts}
	for portName, port := range c.ports[name] {
		byProtocol[port.Proto][portName] = port.Port
	}
	table := types.NewNamedPortMultiMap()
	for _, ports := range c.ports {
		table.Update(nil, ports)
	}
	for _, portName := range c.egressPorts() {
		for protocol, numbers := range byProtocol {
			numbers[portName], _ = table.GetNamedPort(portName, protocol) // With 0 the rule is skipped, as by the agent.
		}
	}
	return info
}

func (c *cluster) egressPorts() (ports []string) {
	for _, rule := range c.rules {
		for _, egress := range rule.Egress {
			for _, to := range egress.ToPorts {
				for _, port := range to.Ports {
					ports = append(ports, port.Port)
				}
			}
		}
	}
	return ports
}
