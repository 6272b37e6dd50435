package policy

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/network"
	"github.com/akshift/akshift/internal/xslices"
)

// Cilium's kinds are read as far as layers 3 and 4, which takes in all that a fix has.

const (
	ciliumKind            = "CiliumNetworkPolicy"
	ciliumClusterwideKind = "CiliumClusterwideNetworkPolicy"
)

// ciliumKeys are Cilium's names for two labels, and namespacePrefix starts those for a namespace's others.
var ciliumKeys = map[label]string{namespaceName: "io.kubernetes.pod.namespace", serviceAccount: "io.cilium.k8s.policy.serviceaccount"}

const namespacePrefix = "io.cilium.k8s.namespace.labels."

func ciliumLabel(key string) label {
	key = strings.TrimPrefix(strings.TrimPrefix(key, "k8s:"), "any:")
	for l, known := range ciliumKeys {
		if key == known {
			return l
		}
	}
	if own, ok := strings.CutPrefix(key, namespacePrefix); ok {
		return label{ofNamespace, own}
	}
	return label{ofPod, key}
}

// ciliumSections are the lists of rules in a spec.
var ciliumSections = []struct {
	name      string
	direction direction
	action    action
}{{"ingress", ingress, allow}, {"ingressDeny", ingress, deny}, {"egress", egress, allow}, {"egressDeny", egress, deny}}

// entities holds those whose meaning does not depend on the cluster.
var entities = map[string]peers{
	"all": anyone, "cluster": {pods: everyPod, places: host | remoteNode}, "world": {places: internet},
	"host": {places: host}, "remote-node": {places: remoteNode},
}

func (inv *inventory) readCilium(p *policy) (err error) {
	if p.Get("spec").Exists() {
		err = readCiliumSpec(p, specField)
	}
	for i := range p.Get("specs").Items() {
		err = cmp.Or(err, readCiliumSpec(p, item(nil, "specs", i)))
	}
	return err
}

func readCiliumSpec(p *policy, field jsondoc.Path) error {
	spec := p.At(field)
	if !spec.Get("endpointSelector").Exists() {
		return invalid(field, "has no endpointSelector, and akshift evaluates policies for pods only")
	}
	selected, err := readEndpointSelector(p, field.Join("endpointSelector"))
	if p.namespace != "" {
		selected = append(selected, namespaceName.is(p.namespace))
	}
	for _, section := range ciliumSections {
		rules := spec.Get(section.name).Items()
		for i := range rules {
			err = cmp.Or(err, readCiliumRule(p.add(section.direction, section.action, selector{selected}, item(field, section.name, i))))
		}
		if len(rules) > 0 && !spec.Get("enableDefaultDeny").Get(section.direction.String()).Is("false") {
			p.add(section.direction, isolate, selector{selected}, field.Join("endpointSelector"))
		}
	}
	return err
}

func readEndpointSelector(p *policy, field jsondoc.Path) (term, error) {
	var s metav1.LabelSelector
	if err := decode(p.Object, field, &s); err != nil {
		return nil, err
	}
	return readSelector(s, field, ciliumLabel)
}

func readCiliumRule(r *rule) (err error) {
	written := r.policy.At(r.field)
	var blocks []network.Set
	for key, list := range written.Fields() {
		for i := range list.Items() {
			block, problem := readCiliumItem(r, key, item(r.field, key, i))
			blocks, err = append(blocks, block), cmp.Or(err, problem)
		}
	}
	r.block = r.block.Union(blocks...)
	// A rule with only ports is for anyone, and an empty one for no one.
	if slices.Equal(written.Keys(), []string{"toPorts"}) {
		r.peers = anyone
	}
	if written.Get("toPorts").Len() > 0 {
		r.ports, r.listed = nil, nil
	}
	for i, section := range written.Get("toPorts").Items() {
		for j := range section.Get("ports").Items() {
			err = cmp.Or(err, readCiliumPort(r, item(item(r.field, "toPorts", i), "ports", j)))
		}
		if section.Get("ports").Len() == 0 || section.Len() > 1 {
			r.unread = "rules above layer 4"
		}
	}
	return err
}

// readCiliumItem returns the addresses of an item, and adds any other peer to the rule.
func readCiliumItem(r *rule, key string, field jsondoc.Path) (block network.Set, _ error) {
	value := r.policy.At(field)
	switch what := strings.TrimPrefix(key, r.direction.preposition()); {
	case key == "toPorts":
	case what == "Endpoints":
		t, err := readEndpointSelector(r.policy, field)
		if r.policy.namespace != "" && len(t.of(ofNamespace)) == 0 {
			t = append(t, namespaceName.is(r.policy.namespace))
		} else if r.policy.namespace == "" && len(t.on(namespaceName)) == 0 {
			t = append(t, namespaceName.exists())
		}
		r.pods = append(r.pods, t)
		return block, err
	case what == "CIDR":
		return readRanges(field, value.Text())
	case what == "CIDRSet" && value.Get("cidr").Exists():
		return ipBlock{value.Get("cidr").Text(), value.Get("except").Texts()}.read(field)
	case what == "Entities":
		entity, known := entities[value.Text()]
		r.pods, r.places = append(r.pods, entity.pods...), r.places|entity.places
		if !known {
			r.unread = "the entity " + value.Text()
		}
	default:
		r.unread = key
	}
	return block, nil
}

func readCiliumPort(r *rule, field jsondoc.Path) error {
	port := r.policy.At(field)
	text, name := cmp.Or(port.Get("port").Text(), "0"), cmp.Or(strings.ToUpper(port.Get("protocol").Text()), "ANY")
	named := xslices.Filter([]protocol{tcp, udp, sctp}, func(p protocol) bool { return name == "ANY" || name == p.String() })
	for _, p := range named {
		if number, err := strconv.Atoi(text); err != nil {
			r.names = append(r.names, portName{p, text})
		} else if err := r.addPorts(field, p, number, port.Get("endPort").Int()); err != nil {
			return err
		}
	}
	return nil
}
