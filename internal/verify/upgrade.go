package verify

import (
	"cmp"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/retirement"
)

// The clock is not asked, so that the same input always gets the same verdict.
const calendar = "AKS's calendar of December 2026"

var oldestSupported, newestSupported = retirement.SupportedVersions("2026-12-01")

// withVersionSkip returns c as AKS takes it if it is an upgrade of the control plane that skips a minor version.
// Where that cannot be told, a second change says so.
func (r Request) withVersionSkip(c change) []change {
	if !c.is("kubernetesVersion") || c.impact != aks.Irreversible {
		return []change{c}
	}
	from, to := cmp.Or(r.Live().Property("currentKubernetesVersion").Text(), c.From.Text()), c.To.Text()
	supported, beyond := aks.MinorsBetween(oldestSupported, from) >= 0, aks.MinorsBetween(newestSupported, from) > 0
	pastOldest := aks.MinorsBetween(oldestSupported, to)
	switch {
	case aks.MinorsBetween(from, to) < 2:
	case r.Body().LongTermSupport() && r.Live().LongTermSupport():
		c = c.noting("This upgrade skips a minor version, which long-term support allows.")
	case !supported && (r.Body().LongTermSupport() || pastOldest == 0):
		c = c.noting("This upgrade skips a minor version. According to " + calendar + ", the cluster is out of support and so may skip versions, " +
			"if its node pools are upgraded with it.")
	case r.Body().LongTermSupport(), beyond, pastOldest < 0:
		doubt := c
		doubt.impact, doubt.why = aks.Unclassified, "This upgrade skips a minor version, and "+calendar+" does not show whether this cluster is allowed to."
		doubt.remedy = "Upgrade one minor version at a time, or check whether `az aks get-upgrades` offers this version."
		return []change{c, doubt}
	case supported:
		c.impact, c.remedy = aks.Rejected, "Upgrade one minor version at a time."
		c.why = "A supported cluster cannot skip a minor version without long-term support. According to " + calendar + ", this cluster's version is supported."
	default:
		c.impact, c.remedy = aks.Rejected, "Upgrade to that version first."
		c.why = "An unsupported cluster can skip only to the oldest supported version. According to " + calendar + ", that is " + oldestSupported + "."
	}
	return []change{c}
}
