package retirement

import (
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/xslices"
)

// release is a minor version of Kubernetes, with the end of each support plan.
type release struct {
	minor          string
	community, lts *Notice
}

// calendar is in order. Where AKS names only a month, the date is its last day.
var calendar = []release{
	{"1.21", versionEnds("1.21 or older", "2022-07-31"), nil},
	newRelease("1.22", "2022-12-31", ""),
	newRelease("1.23", "2023-04-30", ""),
	newRelease("1.24", "2023-07-31", ""),
	newRelease("1.25", "2024-01-14", ""),
	newRelease("1.26", "2024-03-31", ""),
	newRelease("1.27", "2024-07-31", "2025-07-31"),
	newRelease("1.28", "2025-01-31", "2026-02-28"),
	newRelease("1.29", "2025-03-31", "2026-04-30"),
	newRelease("1.30", "2025-08-22", "2026-07-31"),
	newRelease("1.31", "2025-11-01", "2026-11-30"),
	newRelease("1.32", "2026-03-31", "2027-03-31"),
	newRelease("1.33", "2026-07-31", "2027-07-31"),
	newRelease("1.34", "2026-11-30", "2027-11-30"),
	newRelease("1.35", "2027-03-31", "2028-03-31"),
	newRelease("1.36", "2027-06-30", "2028-06-30"),
	newRelease("1.37", "2027-10-31", "2028-10-31"),
}

func newRelease(minor string, community, lts Date) release {
	r := release{minor: minor, community: versionEnds(minor, community)}
	if lts != "" {
		r.lts = versionEnds(minor+" LTS", lts)
	}
	return r
}

func versionEnds(version string, date Date) *Notice {
	return &Notice{
		Feature: "Kubernetes " + version, Date: date, Source: aksDocs + "supported-kubernetes-versions",
		Effect: "The version gets no more fixes or security patches, and AKS may upgrade a cluster that falls far behind.",
	}
}

// SupportedVersions returns the oldest minor version that has community support on a day, and the
// newest in the calendar.
func SupportedVersions(day Date) (oldest, newest string) {
	return xslices.First(calendar, func(r release) bool { return r.community.Date > day }).minor, calendar[len(calendar)-1].minor
}

// end returns the notice of a release under the cluster's support plan.
func (a *assessment) end(r release) *Notice {
	if r.lts != nil && a.LongTermSupport() {
		return r.lts
	}
	return r.community
}

// releaseOf returns the index of a version in the calendar, which is past its end for a newer one.
func releaseOf(version string) (index int, ok bool) {
	oldest := calendar[0].minor
	return max(aks.MinorsBetween(oldest, version), 0), strings.HasPrefix(strings.TrimPrefix(version, "v"), "1.") && aks.Older(version, "2")
}

func (a *assessment) checkVersions() {
	own, ok := releaseOf(a.Version())
	if !ok {
		a.cannotTell("", "The cluster's document gives no Kubernetes version.")
		return
	}
	if own >= len(calendar) {
		a.cannotTell(a.end(calendar[len(calendar)-1]).Date, "Kubernetes %s is newer than the release calendar in this akshift.", a.Version())
	} else {
		a.unsupported = a.end(calendar[own]).Date <= a.today
		a.next = xslices.First(calendar[own+1:], func(r release) bool { return a.end(r).Date > a.today }).minor
		a.use(a.end(calendar[own]), "", "", a.upgrade())
	}
	for _, pool := range a.pools {
		trailing, ok := releaseOf(pool.Version())
		if !ok || trailing >= own || trailing >= len(calendar) {
			continue
		}
		if a.unsupported { // It can be upgraded only as a whole.
			a.catchUp = a.upgrade()
		} else {
			a.catchUp = a.move(UpgradePools, "Upgrade the node pools to the version of the control plane")
		}
		a.use(a.end(calendar[trailing]), pool.Name(), "", a.catchUp)
	}
}

// upgrade returns the move to a supported version.
func (a *assessment) upgrade() *Move {
	target := "a later version"
	if a.next != "" {
		target = a.next + " or later"
	}
	const offerLTS = " Long-term support (LTS, on the Premium tier) gives a version about a year more, and from 1.33 needs Ubuntu 24.04 first."
	path := "Go one minor version at a time." + offerLTS
	switch {
	case a.unsupported && a.LongTermSupport():
		path = "Out of support, the cluster may skip versions, but only with all of its node pools at once."
	case a.unsupported:
		path = "Out of support, the cluster may skip to the oldest supported version, but only with all of its node pools at once." + offerLTS
	case a.LongTermSupport():
		path = "From one LTS version to another, minor versions may be skipped."
	}
	m := a.move(Upgrade, "Upgrade Kubernetes to "+target)
	m.Note = guides[Upgrade].note + " " + path
	return m
}

// upgradePast returns the planned upgrade that first takes a node pool to a version or past it, or nil.
func (a *assessment) upgradePast(version string, pool aks.Pool) *Move {
	switch {
	case aks.Older(pool.Version(), version) && !aks.Older(a.Version(), version):
		return a.catchUp
	case a.upgradeReaches(version):
		return a.upgrade()
	}
	return nil
}

// upgradeReaches reports whether [assessment.upgrade] leads to a version, or past it.
func (a *assessment) upgradeReaches(version string) bool {
	return slices.ContainsFunc(a.moves, func(m *Move) bool { return m.Action == Upgrade }) && !aks.Older(a.next, version)
}

// upgradeTo has the upgrade lead to a version at least.
func (a *assessment) upgradeTo(version string) {
	if aks.Older(a.next, version) {
		a.next = version
	}
}
