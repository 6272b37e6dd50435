package retirement

import (
	"cmp"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
)

// system is an operating system of nodes.
type system struct {
	Notice
	// images are the starts of its nodeImageVersions, and skus the values of osSKU that always mean it.
	images, skus []string
	// replacedAt is the version of Kubernetes from which the unversioned SKU has a supported system.
	replacedAt string
	// refusedAt is the first version of Kubernetes to which its skus cannot be upgraded.
	refusedAt string
	successor successor
}

// successor is a system to move to, with the version of Kubernetes that it needs.
type successor struct {
	action             Action
	title, needs, note string
}

var (
	ubuntu2404     = successor{ChangeOS, "Change the OS SKU to Ubuntu2404", "1.32", "Test the workloads with containerd 2, which it brings."}
	azureLinux3    = successor{ChangeOS, "Change the OS SKU to AzureLinux3", "1.28", "Change it back to AzureLinux before Kubernetes 1.37."}
	azureLinuxFIPS = successor{ChangeOS, "Change the OS SKU to AzureLinux", "1.32", "This is another distribution, chosen because Ubuntu 24.04 has no FIPS image."}
	containerLinux = successor{ChangeOS, "Change the OS SKU to AzureContainerLinux", "1.34", "It needs secure boot and vTPM."}
	windows2022    = successor{
		ReplacePool, "Move to a new node pool with Windows Server 2022", "",
		"Windows Server 2025 needs Kubernetes 1.32, and 2022 runs up to 1.36, so plan a second move in between.",
	}
	windows2025 = successor{
		ReplacePool, "Move to a new node pool with Windows Server 2025", "1.32",
		"It needs FIPS turned on. AKS documents Calico only for Windows Server 2019 and 2022.",
	}
)

// Node pools with these images or SKUs run a system whose end has not been announced.
var (
	currentImages = []string{"AKSUbuntu-2404", "AKSAzureLinux-V3", "AKSWindows-2025"}
	currentSKUs   = []string{"Ubuntu2404", "AzureLinux3", "AzureContainerLinux", "Windows2025"}
)

func imageEnds(feature string, date, removal Date, page string, byDefault bool) Notice {
	return Notice{
		Feature: feature, Date: date, Removal: removal, Source: cmp.Or(page, aksDocs+"upgrade-os-version"), byDefault: byDefault,
		Effect: "Nodes get no more security patches. Once AKS removes the node images, scaling and reimaging fail.",
	}
}

var (
	ubuntu1804 = &system{
		Notice: imageEnds("Ubuntu 18.04", "2025-06-17", "2025-06-17", "https://github.com/Azure/AKS/blob/master/CHANGELOG.md", false),
		images: []string{"AKSUbuntu-1804"}, replacedAt: "1.35", successor: ubuntu2404,
	}
	ubuntu2004 = &system{
		Notice: imageEnds("Ubuntu 20.04", "2027-03-17", "2027-03-17", "", true),
		images: []string{"AKSUbuntu-2004"}, replacedAt: "1.35", successor: ubuntu2404,
	}
	ubuntu2204 = &system{
		Notice: imageEnds("Ubuntu 22.04", "2027-06-30", "2028-04-30", "", true),
		images: []string{"AKSUbuntu-2204"}, skus: []string{"Ubuntu2204"}, replacedAt: "1.35", refusedAt: "1.37", successor: ubuntu2404,
	}
	azureLinux2 = &system{
		Notice: imageEnds("Azure Linux 2.0", "2025-11-30", "2026-03-31", "", true),
		images: []string{"AKSAzureLinux-V2", "AKSCBLMariner-V2"}, replacedAt: "1.32", successor: azureLinux3,
	}
	server2022 = &system{
		Notice: imageEnds("Windows Server 2022", "2028-06-30", "2029-06-30", aksDocs+"upgrade-windows-os", true),
		images: []string{"AKSWindows-2022"}, skus: []string{"Windows2022"}, refusedAt: "1.37", successor: windows2025,
	}
)

var systems = []*system{
	ubuntu1804, ubuntu2004, ubuntu2204, azureLinux2, server2022,
	{
		Notice: imageEnds("Flatcar", "2026-06-08", "2026-09-08", aksDocs+"flatcar-container-linux-for-aks", true),
		images: []string{"AKSFlatcar"}, skus: []string{"Flatcar"}, successor: containerLinux,
	},
	{
		Notice: imageEnds("Azure Linux with OS Guard", "2026-12-10", "2027-03-10", "https://github.com/Azure/AKS/issues/5950", false),
		images: []string{"AKSAzureLinux-OSGuard"}, skus: []string{"AzureLinuxOSGuard", "AzureLinux3OSGuard"}, successor: containerLinux,
	},
	{
		Notice: imageEnds("Windows Server 2019", "2026-03-01", "2027-04-01", aksDocs+"upgrade-windows-os", true),
		images: []string{"AKSWindows-2019"}, skus: []string{"Windows2019"}, refusedAt: "1.33", successor: windows2025,
	},
	{
		Notice: imageEnds("Windows Annual Channel", "2026-05-15", "2027-05-15", aksDocs+"windows-annual-channel", true),
		images: []string{"AKSWindows-23H2"}, skus: []string{"WindowsAnnual"}, successor: windows2025,
	},
}

func (a *assessment) checkSystems() {
	for _, pool := range a.pools {
		if s, caveat := a.systemOf(pool); s != nil {
			a.use(&s.Notice, pool.Name(), caveat, a.leave(s, pool))
		} else if pool.Property("osSKU").Is("AzureLinux3") && a.upgradeReaches("1.37") {
			unpin := a.move(ChangeOS, "Change the OS SKU from AzureLinux3 to AzureLinux")
			unpin.Note, unpin.Pools = "AzureLinux3 cannot be upgraded to Kubernetes 1.37.", withPool(unpin.Pools, pool.Name())
			a.upgrade().follow(unpin)
		}
	}
}

// systemOf returns the retiring system that a node pool runs, or nil.
func (a *assessment) systemOf(pool aks.Pool) (_ *system, caveat string) {
	image, sku := pool.Property("nodeImageVersion").Text(), pool.Property("osSKU")
	starts := func(prefix string) bool { return strings.EqualFold(image[:min(len(prefix), len(image))], prefix) }
	for _, s := range systems {
		if slices.ContainsFunc(s.images, starts) || sku.Is(s.skus...) {
			return s, ""
		}
	}
	if slices.ContainsFunc(currentImages, starts) || sku.Is(currentSKUs...) {
		return nil, ""
	}
	if image != "" {
		a.cannotTell("", "Node pool %s has a node image that akshift does not know: %s.", pool.Name(), image)
		return nil, ""
	}
	s, known := defaultSystem(pool, cmp.Or(pool.Version(), a.Version()))
	if !known {
		a.cannotTell("", "Node pool %s reports no node image, so its OS is not known.", pool.Name())
	}
	return s, "Inferred from the OS SKU and the Kubernetes version, as the node pool reports no node image."
}

// defaultSystem returns the retiring system, if any, that AKS gives a node pool with an unversioned SKU.
func defaultSystem(pool aks.Pool, version string) (_ *system, known bool) {
	sku, fips := pool.Property("osSKU"), pool.Property("enableFIPS").True()
	_, valid := releaseOf(version)
	switch ubuntu := sku.Is("", "Ubuntu"); {
	case !valid, pool.Windows(), !ubuntu && !sku.Is("AzureLinux", "CBLMariner", "Mariner"):
		return nil, false
	case !ubuntu && aks.Older(version, azureLinux2.replacedAt):
		return azureLinux2, true
	case ubuntu && aks.Older(version, "1.25"):
		return ubuntu1804, true
	case ubuntu && fips && aks.Older(version, ubuntu2004.replacedAt):
		return ubuntu2004, true
	case ubuntu && (fips || aks.Older(version, ubuntu2204.replacedAt)):
		return ubuntu2204, true
	}
	return nil, true
}

// leave returns the move that takes a node pool off a system.
func (a *assessment) leave(s *system, pool aks.Pool) *Move {
	next, pinned := s.successor, pool.Windows() || pool.Property("osSKU").Is(s.skus...)
	switch {
	case next == ubuntu2404 && pool.Property("enableFIPS").True():
		next = azureLinuxFIPS
	case next == windows2025 && s != server2022 && aks.Older(a.Version(), next.needs):
		next = windows2022
	case !pinned && s.replacedAt != "":
		if upgrade := a.upgradePast(s.replacedAt, pool); upgrade != nil && upgrade.Due <= max(s.Date, a.today) {
			return upgrade // It comes in time, and saves a reimage.
		}
	}
	m := a.move(next.action, next.title)
	m.Note = guides[next.action].note + " " + next.note
	switch {
	case pinned && s.refusedAt != "" && a.upgradeReaches(s.refusedAt):
		a.upgrade().follow(m)
	case aks.Older(a.Version(), next.needs):
		a.upgradeTo(next.needs)
		m.follow(a.upgrade())
	case aks.Older(pool.Version(), next.needs) && a.catchUp != nil:
		m.follow(a.catchUp)
	case next == ubuntu2404 && a.LongTermSupport() && a.upgradeReaches("1.33"): // From there on, LTS needs it.
		a.upgrade().follow(m)
	}
	return m
}
