package migrate

import (
	"slices"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

// stored gives the cluster one policy, shop/p, whose summary has every pattern that the first release looked for.
func stored(spec string) change {
	policy := jsondoc.MustParse(`{"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "metadata": {"namespace": "shop", "name": "p"}, "spec": ` + spec + `}`)
	return func(s *scene) {
		s.c.Inside = &aks.Inside{
			Policies:  []aks.Policy{{Name: "shop/p", IPBlocks: []string{"0.0.0.0/0"}, NamedPort: true, Egress: true}},
			Inventory: &aks.Inventory{Objects: []jsondoc.Value{policy}},
		}
	}
}

func TestFlowsAreComparedInThePlaceOfPatterns(t *testing.T) {
	aboutPolicy := []finding.Code{
		finding.CiliumIPBlock, finding.CiliumPorts, finding.CiliumImplicitAllows, finding.CiliumSelectors, finding.PolicyPodRange, finding.NotChecked,
	}
	var (
		besideASelector = stored(`{"ingress": [{"from": [{"ipBlock": {"cidr": "10.244.0.0/16"}}, {"podSelector": {"matchLabels": {"app": "probe"}}}]}]}`)
		internetOnly    = stored(`{"policyTypes": ["Egress"], "egress": [{"to": [{"ipBlock": {"cidr": "0.0.0.0/0", "except": ["10.0.0.0/8"]}}]}]}`)
		fromTheSubnet   = stored(`{"ingress": [{"from": [{"ipBlock": {"cidr": "10.20.0.0/16"}}]}]}`)
		forget          = func(s *scene) { s.c.Inside.Inventory = nil }
		hide            = func(s *scene) { s.c.Inside.Inventory.Unread = []string{"listing Namespace: Forbidden"} }
	)
	for name, tc := range map[string]struct {
		change
		want []finding.Code
		says string
	}{
		"a block beside a selector":       {besideASelector, []finding.Code{finding.CiliumIPBlock}, "Affected policies: shop/p."},
		"an except for the cluster":       {internetOnly, nil, ""},
		"the same after NPM":              {all(from(aks.NodeSubnet, aks.NPM), internetOnly), []finding.Code{finding.CiliumImplicitAllows}, "its own node"},
		"a block that nothing enforced":   {all(from(aks.Kubenet, aks.NoEngine), besideASelector), []finding.Code{finding.CiliumIPBlock}, "--to cilium --from calico`"},
		"kubenet's range kept for Calico": {all(toOverlay, besideASelector), nil, ""},
		"a new range for Calico": {
			all(from(aks.NodeSubnet, aks.Calico), fromTheSubnet, to(Goal{To: Overlay, Engine: aks.Calico})), []finding.Code{finding.PolicyPodRange}, "--policy calico --pod-cidr ",
		},
		"a kind that could not be listed": {all(internetOnly, hide), []finding.Code{finding.NotChecked}, "without some objects: listing Namespace: Forbidden."},
		"a snapshot of the first release": {
			all(internetOnly, forget), []finding.Code{finding.NotChecked, finding.CiliumIPBlock, finding.CiliumPorts, finding.CiliumImplicitAllows}, "The flows were not compared",
		},
	} {
		found := xslices.Filter(findingsOf(t, tc.change), func(f finding.Finding) bool { return slices.Contains(aboutPolicy, f.Code) })
		if !slices.Equal(found.Codes(finding.Warning), tc.want) || len(found) != len(tc.want) || len(found) > 0 && !strings.Contains(found[0].Message+found[0].Remedy, tc.says) {
			t.Errorf("%s gives %v", name, found)
		}
	}
}

func TestServicesThatCannotBeListedStayUnchecked(t *testing.T) {
	hidden := func(s *scene) {
		s.c.Inside.Unread = map[aks.Topic]string{aks.TopicServices: "listing Service: Forbidden"}
	}
	if found := findingsOf(t, all(stored("{}"), hidden)); !found.Has(finding.Unchecked) {
		t.Errorf("got %v", found)
	}
}

func TestACalicoThatAKSDidNotInstall(t *testing.T) {
	kinds := inside(aks.Inside{CalicoPolicies: []string{"guard"}})
	found := findingsOf(t, all(from(aks.Overlay, aks.NoEngine), kinds))
	if !found.Contains(finding.CalicoOnlyPolicies) || !found.Contains(finding.CalicoSelfManaged) || found.Contains(finding.PolicyEnforcement) {
		t.Errorf("its policies give %v", found)
	}
	if found := findingsOf(t, all(from(aks.NodeSubnet, aks.NPM), agent(aks.CalicoNode))); !found.Contains(finding.CalicoSelfManaged) {
		t.Errorf("its agent gives %v", found)
	}
	if found := findingsOf(t, all(kinds, agent(aks.CalicoNode))); found.Contains(finding.CalicoSelfManaged) {
		t.Errorf("AKS's own gives %v", found)
	}
}
