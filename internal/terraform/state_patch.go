package terraform

import (
	"fmt"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/xslices"
)

// attribute is a value in a resource, at its path in a plan.
type attribute struct {
	path  jsondoc.Path
	value jsondoc.Value
}

// patch is how a cluster's resource differs once the cluster has some settings.
type patch []attribute

// networkAttributes maps the fields of networkProfile to the attributes of network_profile.
var networkAttributes = map[string]string{
	"networkPlugin":     "network_plugin",
	"networkPluginMode": "network_plugin_mode",
	"networkDataplane":  "network_data_plane",
	"networkPolicy":     "network_policy",
	"podCidr":           "pod_cidr",
}

var (
	networkProfile = jsondoc.Split("network_profile.0")
	azapiBody      = jsondoc.Path{"body"}
)

// patchFor returns what the provider will read once a cluster has settings that it lacks now.
func (s State) patchFor(c *aks.Cluster, settings aks.Changes) (patch, error) {
	h, ok := s.holder(c.ID())
	if !ok {
		return nil, fmt.Errorf("%s is not in the scratch state, and was not imported into it", c.Name())
	}
	now, missing := s.doc.Get(h.path+".attributes"), settings.Missing(c)
	var p patch
	for _, d := range missing {
		name := networkAttributes[d.Path[len(d.Path)-1]]
		switch {
		case inIdentity(d):
		case h.typ == azurerm.Generic && now.Get("body.value").Exists():
			p = append(p, attribute{azapiBody.Join(d.Path...), d.To})
		case h.typ != azurerm.Generic && aks.InNetwork(d.Path) && name != "":
			p = append(p, networkPatch(now.At(networkProfile), name, d.To.Text())...)
		default:
			return nil, fmt.Errorf("akshift does not know which attribute of %s stores %s", h.Address, d.Property())
		}
	}
	if slices.ContainsFunc(missing, inIdentity) {
		p = append(p, identityPatch(now, c, identityOf(settings.Apply(c.Doc)).ID)...)
	}
	return p, nil
}

func (s State) holder(cluster aks.ID) (held, bool) {
	return xslices.Find(s.of(cluster), func(h held) bool { return h.ID.Equal(cluster) })
}

// networkPatch sets an attribute of a network_profile, and those that say the same.
func networkPatch(profile jsondoc.Value, name, value string) patch {
	p := patch{{networkProfile.Join(name), jsondoc.String(value)}}
	switch {
	case name == "pod_cidr" && profile.Has("pod_cidrs"):
		ranges := profile.Get("pod_cidrs").Texts()
		ranges = append([]string{value}, ranges[min(1, len(ranges)):]...)
		p = append(p, attribute{networkProfile.Join("pod_cidrs"), jsondoc.Strings(ranges...)})
	case name == "network_data_plane" && profile.Has("ebpf_data_plane"):
		// azurerm 3 has this name, and its last releases both. It holds nothing but "cilium".
		if !profile.Has(name) {
			p = nil
		}
		if value == string(aks.Cilium) {
			p = append(p, attribute{networkProfile.Join("ebpf_data_plane"), jsondoc.String(value)})
		}
	}
	return p
}

// newGUID stands for one that Azure has yet to choose.
const newGUID = "00000000-0000-4000-8000-000000000000"

// identityPatch gives a resource a user-assigned identity. A cluster that leaves a service principal
// also gets a new identity for its kubelet, and what the code builds on that must show as changed.
func identityPatch(now jsondoc.Value, c *aks.Cluster, identity aks.ID) patch {
	block := func(name string, fields jsondoc.Fields) attribute {
		return attribute{jsondoc.Path{name}, jsondoc.Array(jsondoc.Object(fields))}
	}
	p := patch{block("identity", jsondoc.Fields{
		"type": jsondoc.String("UserAssigned"), "identity_ids": jsondoc.Strings(identity.Canonical()),
		"principal_id": jsondoc.String(""), "tenant_id": jsondoc.String(""),
	})}
	if now.Get("service_principal").Len() == 0 {
		return p
	}
	kubelet := c.NodeGroupID().Child("providers", string(aks.KindIdentity), c.Name()+"-agentpool")
	return append(p, attribute{jsondoc.Path{"service_principal"}, jsondoc.Array()}, block("kubelet_identity", jsondoc.Fields{
		"client_id": jsondoc.String(newGUID), "object_id": jsondoc.String(newGUID), "user_assigned_identity_id": jsondoc.String(kubelet),
	}))
}

// patched returns the state's document with the cluster's resource patched.
func (s State) patched(cluster aks.ID, p patch) jsondoc.Value {
	h, _ := s.holder(cluster)
	attributes := s.doc.Get(h.path + ".attributes")
	for _, a := range p {
		if !a.path.HasPrefix(azapiBody) {
			attributes = attributes.WithPath(a.path, a.value)
			continue
		}
		// The body has no fixed type, so a state holds its type beside it.
		inBody := a.path[len(azapiBody):]
		attributes = attributes.WithPath(azapiBody.Join("value").Join(inBody...), a.value)
		attributes = attributes.With("body.type", withStringAt(attributes.Get("body.type"), inBody))
	}
	return s.doc.With(h.path+".attributes", attributes)
}

// withStringAt returns a type, in Terraform's JSON for one, with a string at a path of objects.
func withStringAt(typ jsondoc.Value, path jsondoc.Path) jsondoc.Value {
	switch {
	case len(path) == 0:
		return jsondoc.String("string")
	case typ.Get("0").Is("map"):
		return typ
	}
	fields := typ.Get("1")
	return jsondoc.Array(jsondoc.String("object"), fields.WithField(path[0], withStringAt(fields.Field(path[0]), path[1:])))
}

// lostIn returns the paths at which a resource in a plan lacks the patch's values.
func (p patch) lostIn(resource jsondoc.Value) []string {
	lost := xslices.Filter(p, func(a attribute) bool { return !resource.At(a.path).Equal(a.value) })
	return xslices.Map(lost, func(a attribute) string { return a.path.String() })
}

// covers reports whether the patch sets the attribute at a dotted path.
func (p patch) covers(dotted string) bool {
	return slices.ContainsFunc(p, func(a attribute) bool { return jsondoc.Split(dotted).HasPrefix(a.path) })
}

// applyTo returns a resource of a plan with the patch's values.
func (p patch) applyTo(resource jsondoc.Value) jsondoc.Value {
	for _, a := range p {
		resource = resource.WithPath(a.path, a.value)
	}
	return resource
}
