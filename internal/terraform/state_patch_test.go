package terraform

import (
	"fmt"
	"testing"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/testenv"
)

// migratedAttributes returns those of a kubenet cluster's resource once it is on Cilium, with a new pod range.
func migratedAttributes(t *testing.T, typ, attributes string) (jsondoc.Value, error) {
	t.Helper()
	c := testenv.Example(t, "sandbox-az")
	state := stateOf(jsondoc.MustParse(fmt.Sprintf(
		`{"resources": [{"mode": "managed", "type": %q, "name": "it", "instances": [{"attributes": {"id": %q, %s}}]}]}`, typ, c.ID(), attributes)))
	p, err := state.patchFor(c, c.Network().To(aks.Network{Mode: aks.Overlay, Engine: aks.Cilium, PodCIDR: "10.9.0.0/16"}))
	return state.patched(c.ID(), p).Get("resources.0.instances.0.attributes"), err
}

func TestPatchUsesTheNamesOfEachProviderRelease(t *testing.T) {
	const common = `"network_plugin": "azure", "network_plugin_mode": "overlay", "network_policy": "cilium", "pod_cidr": "10.9.0.0/16"`
	for name, tc := range map[string]struct{ before, want string }{
		"4":          {`"network_data_plane": "azure"`, `"network_data_plane": "cilium"`},
		"early 3":    {`"ebpf_data_plane": ""`, `"ebpf_data_plane": "cilium"`},
		"late 3":     {`"ebpf_data_plane": "", "network_data_plane": "azure"`, `"ebpf_data_plane": "cilium", "network_data_plane": "cilium"`},
		"dual-stack": {`"pod_cidrs": ["10.244.0.0/16", "fd00::/64"]`, `"pod_cidrs": ["10.9.0.0/16", "fd00::/64"], "network_data_plane": "cilium"`},
	} {
		got, err := migratedAttributes(t, "azurerm_kubernetes_cluster", `"network_profile": [{"network_plugin": "kubenet", `+tc.before+`}]`)
		if want := jsondoc.MustParse("{" + common + ", " + tc.want + "}"); err != nil || !got.At(networkProfile).Equal(want) {
			t.Errorf("%s: the profile is %s (%v), want %s", name, got.At(networkProfile), err, want)
		}
	}
}

func TestPatchedAzapiBodyMatchesItsType(t *testing.T) {
	body := func(profile map[string]string) cty.Value {
		fields := map[string]cty.Value{}
		for name, value := range profile {
			fields[name] = cty.StringVal(value)
		}
		return cty.ObjectVal(map[string]cty.Value{"properties": cty.ObjectVal(map[string]cty.Value{"enableRBAC": cty.True, "networkProfile": cty.ObjectVal(fields)})})
	}
	stored, err := ctyjson.Marshal(body(map[string]string{"networkPlugin": "kubenet"}), cty.DynamicPseudoType)
	if err != nil {
		t.Fatal(err)
	}
	attributes, err := migratedAttributes(t, "azapi_resource", `"body": `+string(stored))
	if err != nil {
		t.Fatal(err)
	}
	got, err := ctyjson.Unmarshal([]byte(attributes.Get("body").String()), cty.DynamicPseudoType)
	want := body(map[string]string{
		"networkPlugin": "azure", "networkPluginMode": "overlay", "networkDataplane": "cilium", "networkPolicy": "cilium", "podCidr": "10.9.0.0/16",
	})
	if err != nil || !got.RawEquals(want) {
		t.Errorf("the body is %#v (%v), want %#v", got, err, want)
	}
}

func TestAzapiBodyAsAStringIsNotPatched(t *testing.T) {
	if _, err := migratedAttributes(t, "azapi_resource", `"body": "{}"`); err == nil {
		t.Error("the patch claims to have reached into a string")
	}
}
