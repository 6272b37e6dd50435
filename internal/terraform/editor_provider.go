package terraform

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/terraform/source"
)

// providerLimit is a reason why code cannot have some azurerm releases.
type providerLimit struct {
	constraint string
	// reason is the start of a sentence.
	reason string
}

// providerLimits returns the locked release, and the constraints of the modules around the cluster.
// What is wrong with those files is for Terraform to say.
func (e *Editor) providerLimits() (limits []providerLimit) {
	root, _ := ReadFolder(e.Root.Dir)
	if root.locked != "" {
		limits = append(limits, providerLimit{root.locked, filepath.Join(e.Root.Dir, lockFile) + " locks azurerm at " + root.locked})
	}
	for _, dir := range e.code.Modules {
		folder := root
		if dir != e.Root.Dir {
			folder, _ = ReadFolder(dir)
		}
		if required, _ := folder.requirement(); required.constraint != ProviderReleases {
			limits = append(limits, providerLimit{required.constraint, "The code in " + dir + " requires azurerm " + required.constraint})
		}
	}
	return limits
}

// olderThan returns the limit that keeps the provider below a release, if there is one.
func olderThan(limits []providerLimit, release string) (providerLimit, bool) {
	for _, limit := range limits {
		if !source.Admits(limit.constraint, ">= "+release) {
			return limit, true
		}
	}
	return providerLimit{}, false
}

// checkProvider finds an azurerm release that cannot describe the cluster as it will be.
func (e *Editor) checkProvider(limits []providerLimit) finding.List {
	// overlaySince is the first stable API version with both the mode and the data plane.
	const overlaySince = "2023-02-01"
	if version := e.code.APIVersion; version != "" && version < overlaySince {
		return finding.List{finding.New(finding.ProviderTooOld, e.code.Address, "Its API version is %s, and networkPluginMode and networkDataplane need %s or later.", version, overlaySince).
			Fix("Before you migrate, raise the API version in the resource's type, and apply until the plan is empty.").At(e.code.At.File, e.code.At.Line)}
	}
	cilium := e.goal.Network.Engine == aks.Cilium
	for _, need := range []struct {
		applies            bool
		attribute, release string
	}{
		{cilium && !e.code.UsesOldDataPlane(), "network_data_plane", "3.108.0"},
		{cilium, `network_policy = "cilium"`, "3.75.0"},
		{e.goal.Network.Mode == aks.Overlay, `network_plugin_mode = "overlay"`, "3.62.0"},
	} {
		if limit, old := olderThan(limits, need.release); old && need.applies && !e.code.Azapi {
			return finding.List{finding.New(finding.ProviderTooOld, e.Root.Dir, "%s, and %s needs %s or later.", limit.reason, need.attribute, need.release).
				Fix("Before you migrate, raise the version in required_providers, run `terraform init -upgrade`, and apply until the plan is empty. akshift is tested with azurerm 4.")}
		}
	}
	return nil
}

// earlyApply says what the edited code would do to the cluster as it is now.
func (e *Editor) earlyApply(limits []providerLimit) string {
	const (
		inPlace = "would send the whole migration to Azure in one irreversible update, without akshift's preflight checks and health gates"
		// inPlaceSince is the first azurerm release that takes kubenet to overlay in place.
		inPlaceSince = "4.66.0"
	)
	from, to := e.cluster.Network(), e.goal.Network
	limit, old := olderThan(limits, inPlaceSince)
	switch leavesKubenet := from.Mode == aks.Kubenet && to.Mode != aks.Kubenet; {
	case from == to:
		return ""
	case e.code.Azapi:
	case from.PodCIDR != "" && from.PodCIDR != to.PodCIDR:
		return "An apply now would replace the cluster, because its pod CIDR changes."
	case from.Engine != aks.NoEngine && to.Engine != from.Engine && to.Engine != aks.Cilium && to.Engine != aks.NoEngine:
		return "An apply now would replace the cluster, because its network policy engine changes."
	case leavesKubenet && old:
		return fmt.Sprintf("An apply now would replace the cluster. %s, and versions before %s cannot migrate from kubenet in place.", limit.reason, inPlaceSince)
	case leavesKubenet && (len(limits) == 0 || !strings.Contains(limits[0].reason, lockFile)):
		return "With azurerm before " + inPlaceSince + ", an apply now would replace the cluster. With a later version, the apply " + inPlace + "."
	}
	return "An apply now " + inPlace + "."
}
