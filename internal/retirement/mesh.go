package retirement

import (
	"strconv"
	"strings"
)

// The revisions of the Istio add-on are asm-1-N. AKS gives the month in which each ends, and
// from firstEstimated on only the month that it expects.
const firstRevision, firstEstimated = 17, 28

var revisions = revisionsEnd(
	"2024-01-31", "2024-02-29", "2024-06-30", "2024-09-30", "2024-10-31", "2025-03-31", "2025-06-30",
	"2025-09-30", "2026-01-31", "2026-04-30", "2026-05-31", "2026-08-31", "2026-09-30", "2026-12-31",
)

func revisionsEnd(dates ...Date) (notices []Notice) {
	for i, date := range dates {
		effect := "The revision gets no more patches."
		if firstRevision+i >= firstEstimated {
			effect += " The date is an estimate by AKS."
		}
		notices = append(notices, Notice{Feature: "Istio asm-1-" + strconv.Itoa(firstRevision+i), Date: date, Effect: effect, Source: aksDocs + "istio-support-policy"})
	}
	return notices
}

func (a *assessment) checkMesh() {
	if !a.Property("serviceMeshProfile.mode").Is("Istio") {
		return
	}
	installed := a.Property("serviceMeshProfile.istio.revisions").Texts()
	if len(installed) == 0 {
		a.cannotTell("", "The Istio add-on is on, and the cluster's document names no revision.")
	}
	for _, revision := range installed {
		switch n, _ := strconv.Atoi(strings.TrimPrefix(strings.ToLower(revision), "asm-1-")); {
		case n < firstRevision:
			a.cannotTell("", "akshift does not know the Istio revision %s.", revision)
		case n >= firstRevision+len(revisions):
			a.cannotTell(revisions[len(revisions)-1].Date, "The Istio revision %s is newer than the release calendar in this akshift.", revision)
		default:
			a.use(&revisions[n-firstRevision], "", "", a.meshUpgrade())
		}
	}
}

// meshUpgrade returns the move to a supported revision. None runs on an old version of Kubernetes.
func (a *assessment) meshUpgrade() *Move {
	if !a.unsupported {
		return a.move(UpgradeMesh, "Upgrade the Istio add-on to a supported revision")
	}
	m := a.upgrade()
	m.Title += ", in turns with the Istio add-on"
	m.Note += " " + guides[UpgradeMesh].note
	return m
}
