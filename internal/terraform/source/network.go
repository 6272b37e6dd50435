package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/lazyregexp"
)

const profileBlock = "network_profile"

// setting is what one attribute of one resource must say.
type setting struct {
	// address is the resource's, and name is azurerm's for the attribute.
	address, name string
	// The value is at path in an attribute. That is in a nested block, unless block is "".
	block, attribute string
	path             []string
	// value is "" for one that must not be set.
	value string
	// assumed is what it means to leave it unset.
	assumed string
	// computed means that the provider accepts any live value while it is unset.
	computed bool
	// wanted means that it is worth writing all the same, beside other changes.
	wanted bool
	// kept means that the code is known to have the value already, however it computes it.
	kept bool
}

// networkFields lists the attributes of azurerm's network_profile, and their names in ARM.
var networkFields = []struct{ name, property string }{
	{"network_plugin", "networkPlugin"}, {"network_plugin_mode", "networkPluginMode"}, {"network_data_plane", "networkDataplane"},
	{"network_policy", "networkPolicy"}, {"pod_cidr", "podCidr"}, {"pod_cidrs", "podCidrs"},
}

// settingPath matches the path of any setting among a resource's [fingerprints].
var settingPath = lazyregexp.New(`network_?[pP]rofile\.(\d+\.)?(content\.)?(network_?[pP](lugin(_?[mM]ode)?|olicy)|(network|ebpf)_?[dD]ata_?plane|pod_?[cC]idrs?)(\.\d+)?$`)

// settingsFor returns what a resource must say for a goal.
func settingsFor(in *instance, goal Goal) (all []setting) {
	profile := aks.Network{}.To(goal.Network).Apply(jsondoc.Value{}).Get("properties.networkProfile")
	for _, field := range networkFields {
		s := setting{address: in.address(), name: field.name, block: profileBlock, attribute: field.name, value: profile.Get(field.property).Text()}
		if in.isAzapi() {
			s.block, s.attribute, s.path = "", "body", []string{"properties", "networkProfile", field.property}
		}
		switch field.name {
		case "network_plugin":
			s.value = cmp.Or(s.value, "azure")
		case "network_data_plane":
			if s.assumed = "azure"; in.hasOldDataPlane() {
				s.attribute = oldDataPlane
			}
		case "network_policy":
			s.assumed, s.computed, s.wanted = string(aks.NoEngine), true, goal.Network.Engine != aks.NoEngine
		case "pod_cidr":
			s.computed, s.kept = true, goal.KeepsPodCIDR
			s.wanted = goal.Network.Mode == aks.Overlay && s.value != "10.244.0.0/16" && s.value != ""
		case "pod_cidrs":
			s.value, s.computed, s.kept, s.path = goal.Network.PodCIDR, true, goal.KeepsPodCIDR, append(s.path, "0")
		}
		all = append(all, s)
	}
	// Code that names no network takes any but one with Cilium. A patch changes only what it names.
	if in.is(patchType) || all[0].current(in).IsNull() && goal.Network.Engine != aks.Cilium {
		for i := range all {
			all[i].computed, all[i].wanted = true, false
		}
	}
	return slices.DeleteFunc(all, func(s setting) bool {
		return in.ignores(slices.DeleteFunc(slices.Concat([]string{s.block, s.attribute}, s.path), func(step string) bool { return step == "" || step == "0" }))
	})
}

// oldDataPlane is the name that network_data_plane had until azurerm 3.108.
const oldDataPlane = "ebpf_data_plane"

func (in *instance) hasOldDataPlane() bool {
	return slices.ContainsFunc(in.nested(profileBlock), func(b nestedBlock) bool { return attribute(b.body, oldDataPlane) != nil })
}

// values returns the ways to say the setting, the best first.
func (s setting) values(place) []cty.Value {
	spelt := cty.StringVal(s.value)
	switch {
	case s.value == "":
		return []cty.Value{null}
	case s.value != s.assumed:
		return []cty.Value{spelt}
	case s.block == "":
		return []cty.Value{spelt, null}
	case s.name == "network_policy", s.attribute == oldDataPlane:
		return []cty.Value{null} // The provider has no word for it.
	}
	return []cty.Value{spelt, null}
}

// holders returns the bodies that may have the attribute.
func (s setting) holders(in *instance) []nestedBlock {
	if s.block == "" {
		return []nestedBlock{{in: in, body: in.block.bodyWith(s.attribute)}}
	}
	return in.nested(s.block)
}

// current returns what a resource's code says for the setting.
func (s setting) current(in *instance) cty.Value {
	holders := s.holders(in)
	switch len(holders) {
	case 0:
		return null
	case 1:
		v := holders[0].in.value(unencoded(attribute(holders[0].body, s.attribute)))
		if s.block == "" && isSet(v) && v.Type() == cty.String {
			return cty.DynamicVal // A body in JSON text.
		}
		return valueAt(v, s.path...)
	}
	return cty.DynamicVal
}

// spelt reports whether a resource has the attribute, even as null.
func (s setting) spelt(in *instance) bool {
	return s.block != "" && slices.ContainsFunc(s.holders(in), func(b nestedBlock) bool { return attribute(b.body, s.attribute) != nil })
}

// said reports whether a resource's code says the setting, or leaves it to a default that does.
func (s setting) said(in *instance) bool {
	v := s.current(in)
	return v.IsKnown() && strings.EqualFold(cmp.Or(text(v), s.assumed), s.value)
}

// met reports whether a resource's code plans no change to the setting.
func (s setting) met(in *instance) bool {
	v := s.current(in)
	return s.said(in) || s.computed && v.IsNull() || s.kept && !v.IsKnown()
}

func (s setting) trace(in *instance) *trail {
	t := newTracer(s.current(in)).through(in, in.block.at, s.name)
	holders := s.holders(in)
	if s.block != "" {
		// A value for it may be what a dynamic block waits for.
		holders = in.nestedOrNot(s.block)
	}
	for _, d := range dynamicBlocks(in.block.bodyWithBlock(s.block), s.block) {
		t.generators(in, d)
	}
	for _, h := range holders {
		t.attribute(h.in, h.body, s.attribute, s.path)
	}
	return t.trail
}

// lacksProfile reports whether an azurerm resource has no network_profile, not even a dynamic one.
func (in *instance) lacksProfile() bool {
	body := in.block.bodyWithBlock(profileBlock)
	return !in.isAzapi() && len(Blocks(body, profileBlock))+len(dynamicBlocks(body, profileBlock)) == 0
}

// UsesOldDataPlane reports whether the resource has ebpf_data_plane.
func (c *Cluster) UsesOldDataPlane() bool { return c.resource(c.original).hasOldDataPlane() }
