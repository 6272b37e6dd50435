package bootstrap

import (
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/terraform"
	"github.com/akshift/akshift/internal/verify"
)

// addresses lists all the resources that the code holds.
func (in *Install) addresses() []string {
	all := []string{identityAddress, federationAddress, grantsAddress, namespaceAddress, certManagerAddress, operatorAddress}
	if !in.New {
		return all
	}
	return slices.Concat(all, ClusterTargets, []string{"azurerm_resource_group.management", "azurerm_virtual_network.management", "azurerm_subnet.nodes"})
}

// strays returns the variables of a plan that differ from what was looked at.
func (in *Install) strays(variables jsondoc.Value) (found finding.List) {
	id := in.Cluster.ID()
	for _, v := range []struct{ name, field, want string }{
		{"subscription_id", "value", id.Subscription()},
		{"resource_group_name", "value", id.Group()},
		{"cluster_name", "value", id.Name()},
		{"identity_name", "value", in.Identity.Name()},
		{"namespace", "value", in.Namespace},
		{"aso_chart", "value.version", in.ASO.Version},
	} {
		if got := variables.Field(v.name).Get(v.field); !got.Is(v.want) {
			found.Add(finding.New(finding.PlanStrays, "var."+v.name, "The plan sets this variable to %q, but akshift ran its checks for %q.", got.Text(), v.want))
		}
	}
	return found
}

// PlanFindings returns the reasons not to apply a plan.
func (in *Install) PlanFindings(plan *terraform.Plan) (finding.List, error) {
	content, err := jsondoc.Parse(plan.JSON)
	if err != nil {
		return nil, err
	}
	found := in.strays(content.Get("variables"))
	for _, c := range plan.Summary().Changes {
		block, _, _ := strings.Cut(c.Address, "[")
		switch {
		case c.Action == "delete", c.Action == "replace":
			found.Add(finding.New(finding.PlanDestroys, c.Address, "The plan would %s.", c))
		case !slices.Contains(in.addresses(), block) && !strings.HasPrefix(block, "output."):
			found.Add(finding.New(finding.PlanDestroys, c.Address, "The plan would %s, which is not part of the installation.", c))
		}
	}
	// What Terraform calls an update can still rebuild a pool.
	report, err := verify.Plan(plan.JSON)
	if err != nil || len(found) > 0 {
		return found, err
	}
	return slices.DeleteFunc(report.Findings, func(f finding.Finding) bool { return f.Severity != finding.Blocker }), nil
}
