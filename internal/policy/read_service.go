package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/network"
)

// service is a Service that selects pods.
type service struct {
	namespace, name string
	backends        term
	ports           []servicePort
	// viaNodes is set if it takes traffic from outside on any node, which passes that on.
	viaNodes bool
	// clients are the addresses that may use it from outside.
	clients network.Set
}

func (s *service) String() string { return "Service " + s.namespace + "/" + s.name }

// kubeDNS is on every cluster, and Calico's rules may name it.
var kubeDNS = &service{
	namespace: systemNamespace, name: "kube-dns", backends: selectorOf(coreDNS)[0],
	ports: []servicePort{{53, 53, portName{protocol: udp}}, {53, 53, portName{protocol: tcp}}},
}

// servicePort leads to a port of the backends, by its number or else by its name.
type servicePort struct {
	port, number int
	portName
}

// targets returns the backends' ports behind the Service's port of a number, or with 0 behind all.
func (s *service) targets(port int) (numbers ports, names []portName) {
	for _, p := range s.ports {
		switch {
		case port != 0 && p.port != port:
		case p.name != "":
			names = append(names, p.portName)
		default:
			numbers = numbers.union(p.protocol.port(p.number))
		}
	}
	return numbers, names
}

func (inv *inventory) readService(o manifest.Object) error {
	spec := o.Get("spec")
	if spec.Get("selector").Len() == 0 {
		return nil
	}
	s := &service{
		namespace: namespaceOf(o), name: o.Name(), clients: inv.outside.Minus(inv.podRanges[before].Set),
		backends: append(labelsOf(ofPod, kube.Texts(spec.Get("selector"))).term(), namespaceName.is(namespaceOf(o))),
		viaNodes: kube.ViaNodes(o.Object),
	}
	ranges := spec.Get("loadBalancerSourceRanges").Texts()
	for _, key := range kube.SourceRangeAnnotations {
		ranges = append(ranges, strings.Fields(strings.ReplaceAll(o.Annotation(key), ",", " "))...)
	}
	if len(ranges) > 0 && s.viaNodes {
		allowed, err := readRanges(specField.Join("loadBalancerSourceRanges"), ranges...)
		if err != nil {
			return err
		}
		s.clients = s.clients.Intersect(allowed)
	}
	for i, port := range spec.Get("ports").Items() {
		p := servicePort{port: port.Get("port").Int(), number: cmp.Or(port.Get("targetPort").Int(), port.Get("port").Int())}
		p.protocol = protocol(max(0, slices.Index(protocols, port.Get("protocol").Text())))
		if target := port.Get("targetPort"); target.Type() == jsondoc.TypeString && target.Int() == 0 {
			p.name = target.Text()
		} else if _, err := p.protocol.readRange(item(specField, "ports", i), p.number, p.number); err != nil {
			return err
		}
		s.ports = append(s.ports, p)
	}
	inv.addService(s)
	return nil
}

// serviceName is a Service's namespace and name.
type serviceName [2]string

func (inv *inventory) addService(s *service) {
	inv.services = append(inv.services, s)
	if inv.service(s.namespace, s.name) == nil {
		inv.serviceNamed[serviceName{s.namespace, s.name}] = s
	}
}

// service returns the first with a name, or nil.
func (inv *inventory) service(namespace, name string) *service {
	return inv.serviceNamed[serviceName{namespace, name}]
}

// webhook is an admission webhook that a Service serves.
type webhook struct {
	configuration, namespace, service string
	port                              int
}

func (inv *inventory) readWebhooks(o manifest.Object) error {
	for _, hook := range o.Get("webhooks").Items() {
		if s := hook.Get("clientConfig.service"); s.Exists() {
			inv.webhooks = append(inv.webhooks, webhook{o.Name(), s.Get("namespace").Text(), s.Get("name").Text(), cmp.Or(s.Get("port").Int(), 443)})
		}
	}
	return nil
}
