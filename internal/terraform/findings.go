package terraform

import (
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/surroundings"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/xslices"
)

// Obstacles returns the reasons why the provider cannot import c at all.
func Obstacles(c *aks.Cluster) (found finding.List) {
	if c.Automatic() {
		found = append(found, finding.New(finding.AutomaticSKU, c.Name(), "The cluster's SKU is Automatic."))
	}
	if gaps := azurerm.Gaps(c); len(gaps) > 0 {
		found = append(found, finding.New(finding.DocumentIncomplete, c.Name(), "The cluster's JSON has no %s.", strings.Join(gaps, ", no ")))
	}
	if _, ok := azurerm.DefaultPool(c); !ok {
		found = append(found, finding.New(finding.NoSystemPool, c.Name(), "No node pool has the mode System."))
	}
	return found
}

// partsInCode says what comes of each part of a cluster not being read.
var partsInCode = []struct {
	part          aks.Part
	name, message string
}{
	{aks.PartMaintenance, "maintenance windows", "Maintenance windows were not read. The code lists them in ignore_changes, so that no apply deletes them."},
	{aks.PartExtensions, "extensions", "Extensions were not read. Any that exist stay outside Terraform."},
	{aks.PartTrustedAccess, "trusted access bindings", "Trusted access bindings were not read. Any that exist stay outside Terraform."},
	{aks.PartFleet, "fleet membership", "Fleet membership was not read. If the cluster is in a fleet, its membership stays outside Terraform."},
}

func clusterFindings(c *aks.Cluster) (found finding.List) {
	for _, p := range partsInCode {
		if !c.Knows(p.part) {
			found.Add(surroundings.Unread(c, p.part, p.message))
		}
	}
	found.Add(unsettled(c)...)
	if c.Kubenet() {
		found = append(found, finding.New(finding.KubenetRetiring, c.Name(), "The cluster uses kubenet, which retires on %s.", finding.KubenetEnds))
	}
	return found
}

func unsettled(c *aks.Cluster) (found finding.List) {
	for _, r := range c.WithPools() {
		if r.State() != "" && !r.Succeeded() {
			found.Add(finding.New(finding.ClusterUnsettled, r.Name(), "Its provisioning state is %s.", r.State()))
		}
	}
	return found
}

func settingFindings(c *aks.Cluster, settings []azurerm.Setting, variables []variable) (found finding.List) {
	var atRisk []string
	for _, s := range settings {
		if s.AtRisk() {
			atRisk = append(atRisk, s.Property)
		}
	}
	if len(atRisk) > 0 {
		found = append(found, finding.New(finding.SettingAtRisk, c.Name(),
			"The provider has no attribute for these settings, so a later update may reset them: %s.", strings.Join(xslices.Unique(atRisk), ", ")))
	}
	for _, v := range variables {
		found = append(found, finding.New(finding.SecretNotManaged, c.Name(), "%s is left unchanged. var.%s needs no value.", v.Description, v.name))
	}
	return found
}

// folderFindings says why code should not go into this folder.
func folderFindings(folder Folder, code *Code) (found finding.List) {
	if why := folder.unsupportedProvider(); why != "" {
		found = append(found, finding.New(finding.ProviderTooOld, folder.Dir, "%s.", why))
	}
	declared := xslices.FlatMap(code.Files, func(f safefile.File) []declaration { return folder.file(f.Name).resources })
	for _, written := range code.Files {
		for _, old := range folder.file(written.Name).imports {
			if !hasAddress(code.Imports, old.Address) && !slices.ContainsFunc(declared, func(d declaration) bool { return d.address == old.Address }) {
				f := finding.New(finding.ResourceDropped, old.Address, "%s imports this resource, and the new code does not.", written.Name)
				found.Add(f.Fix("Move that import block to a file of your own. If it has been applied, delete it."))
			}
		}
		for _, old := range folder.file(written.Name).resources {
			switch now := xslices.First(code.Imports, func(i Import) bool { return i.Address == old.address }); {
			case now.Address == "":
				found.Add(finding.New(finding.ResourceDropped, old.address, "%s declares this resource, and the new code does not.", written.Name))
			case !old.mayBe(now.ID):
				found.Add(finding.New(finding.ResourceDropped, old.address, "%s and the new code declare different resources at this address.", written.Name))
			}
		}
	}
	return found
}
