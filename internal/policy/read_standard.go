package policy

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/network"
)

type standardSpec struct {
	PodSelector metav1.LabelSelector `json:"podSelector"`
	PolicyTypes []string             `json:"policyTypes"`
	Ingress     []struct {
		From  []standardPeer `json:"from"`
		Ports []standardPort `json:"ports"`
	} `json:"ingress"`
	Egress []struct {
		To    []standardPeer `json:"to"`
		Ports []standardPort `json:"ports"`
	} `json:"egress"`
}

type standardPeer struct {
	PodSelector       *metav1.LabelSelector `json:"podSelector"`
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector"`
	IPBlock           *ipBlock              `json:"ipBlock"`
}

type standardPort struct {
	Protocol string        `json:"protocol"`
	Port     jsondoc.Value `json:"port"`
	EndPort  int           `json:"endPort"`
}

// readStandard reads a NetworkPolicy, and refuses what the API server would.
func (inv *inventory) readStandard(p *policy) error {
	var spec standardSpec
	if err := decode(p.Object, specField, &spec); err != nil {
		return err
	}
	if !p.Get("spec").Exists() {
		return invalid(specField, "is missing")
	}
	selected, err := readSelector(spec.PodSelector, specField.Join("podSelector"), ofPod.label)
	if err != nil {
		return err
	}
	subject := selector{append(selected, namespaceName.is(p.namespace))}
	for i, r := range spec.Ingress {
		err = cmp.Or(err, inv.readRule(p.add(ingress, allow, subject, item(specField, "ingress", i)), r.From, r.Ports))
	}
	for i, r := range spec.Egress {
		err = cmp.Or(err, inv.readRule(p.add(egress, allow, subject, item(specField, "egress", i)), r.To, r.Ports))
	}
	isolated, typesErr := readTypes(specField.Join("policyTypes"), spec.PolicyTypes, [2]bool{true, len(spec.Egress) > 0})
	for _, d := range directions {
		if isolated[d] {
			p.add(d, isolate, subject, specField.Join("podSelector"))
		} else if p.Get("spec").Get(d.String()).Len() > 0 {
			p.add(d, isolate, subject, specField.Join("policyTypes"))
		}
	}
	// Cilium applies the rules of a direction that policyTypes leaves out.
	for _, r := range p.rules {
		if !isolated[r.direction] {
			r.only = aks.Cilium
		}
	}
	return cmp.Or(err, typesErr)
}

// readTypes returns the directions in which a policy isolates its pods.
func readTypes(field jsondoc.Path, types []string, byDefault [2]bool) (isolated [2]bool, _ error) {
	if len(types) == 0 {
		return byDefault, nil
	}
	for _, name := range types {
		at := slices.IndexFunc(directions, func(d direction) bool { return d.policyType() == name })
		if at < 0 {
			return isolated, invalid(field, "has %q, which is neither Ingress nor Egress", name)
		}
		isolated[at] = true
	}
	return isolated, nil
}

func (inv *inventory) readRule(r *rule, peerList []standardPeer, portList []standardPort) error {
	if len(peerList) == 0 {
		r.peers = anyone
	}
	var blocks []network.Set
	for i, peer := range peerList {
		field := item(r.field, r.direction.preposition(), i)
		switch selects := peer.PodSelector != nil || peer.NamespaceSelector != nil; {
		case selects == (peer.IPBlock != nil):
			return invalid(field, "must have either an ipBlock or selectors")
		case selects:
			t, err := peer.term(field, r.policy.namespace)
			if err != nil {
				return err
			}
			r.pods = append(r.pods, t)
		default:
			block, err := peer.IPBlock.read(field.Join("ipBlock"))
			if err != nil {
				return err
			}
			if blocks = append(blocks, block); r.blockField == nil && inv.reachesIn(block) {
				r.blockField = field.Join("ipBlock", "cidr")
			}
		}
	}
	r.block = r.block.Union(blocks...)
	if len(portList) > 0 {
		r.ports, r.listed = nil, nil
	}
	for i, port := range portList {
		if err := port.addTo(r, item(r.field, "ports", i)); err != nil {
			return err
		}
	}
	return nil
}

// term keeps the requirements that Cilium makes of the selectors, and adds none that it does not.
func (peer standardPeer) term(field jsondoc.Path, namespace string) (t term, err error) {
	t = term{namespaceName.is(namespace)}
	if peer.NamespaceSelector != nil {
		if t, err = readSelector(*peer.NamespaceSelector, field.Join("namespaceSelector"), ofNamespace.label); err != nil {
			return nil, err
		}
	}
	if len(t) == 0 {
		t = term{namespaceName.exists()}
	}
	pods, err := readSelector(*cmp.Or(peer.PodSelector, new(metav1.LabelSelector)), field.Join("podSelector"), ofPod.label)
	return append(t, pods...), err
}

func (port standardPort) addTo(r *rule, field jsondoc.Path) error {
	p := protocol(slices.Index(protocols, cmp.Or(port.Protocol, tcp.String())))
	if p < 0 {
		return invalid(field.Join("protocol"), "is %q, and must be one of %s", port.Protocol, strings.Join(protocols, ", "))
	}
	r.namesSCTP = r.namesSCTP || p == sctp
	switch name := port.Port.Text(); {
	case port.Port.Type() == jsondoc.TypeNumber:
		return r.addPorts(field, p, cmp.Or(port.Port.Int(), -1), port.EndPort) // Here 0 is no port.
	case port.EndPort != 0:
		return invalid(field.Join("endPort"), "needs a number as its port")
	case !port.Port.Exists():
		return r.addPorts(field, p, 0, 0)
	case len(validation.IsValidPortName(name)) > 0:
		return invalid(field.Join("port"), "is %s, which is neither a number without quotes nor a port's name", port.Port)
	default:
		r.names = append(r.names, portName{p, name})
	}
	return nil
}
