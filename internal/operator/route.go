package operator

import (
	"context"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
)

// Route is a way to an operator. What differs between routes is a field here, or reads one.
type Route struct {
	Name string
	// Summary is its line in the help of adopt.
	Summary string
	// Versions are those of a ManagedCluster that it can use, the best first.
	Versions []string

	// capi is set if Cluster API comes to own ASO's objects. It then embeds them in its own,
	// adopts them in place, or generates them from the legacy API, which has no skip.
	capi, embeds, inPlace, legacy bool

	// write makes the files, and observe applies them on skip.
	write   func(*Manifests)
	observe func(*Adoption, context.Context) (finding.List, error)
	// release lists the actions that let go, and deletionOrder the kinds of Cluster API in the
	// order in which they go. A route with no actions is released as the one that it leads to.
	release       []releaseAction
	deletionOrder []string
}

// The routes.
var (
	ASO = &Route{
		Name: "aso", Summary: "manifests for Azure Service Operator (ASO)",
		Versions: aso.Versions,
		write:    (*Manifests).writeASO, observe: (*Adoption).applyOnSkip,
		release: []releaseAction{(*Release).skip, (*Release).deleteASO},
	}
	CAPZ = &Route{
		Name: "capz", Summary: "manifests for Cluster API (CAPZ), with ASO resources embedded",
		Versions: capz.Versions, capi: true, embeds: true,
		write: (*Manifests).writeEmbedded, observe: (*Adoption).takeOver,
		release: []releaseAction{(*Release).skipEmbedded, (*Release).skip, (*Release).deleteCAPI, (*Release).deleteASO},
		// The control plane comes last, as an interrupted release finds the others by it.
		deletionOrder: []string{"Cluster", "MachinePool", capz.Pool.Kind, capz.Infrastructure.Kind, capz.ControlPlane.Kind},
	}
	// On the last two, CAPZ itself chooses the version.
	Annotation = &Route{
		Name: "capz-annotation", Summary: "ASO manifests, with an annotation that makes CAPZ adopt them",
		Versions: []string{aso.DefaultVersion}, capi: true, inPlace: true,
		write: (*Manifests).writeAnnotated, observe: (*Adoption).annotate,
	}
	Legacy = &Route{
		Name: "capz-legacy", Summary: "manifests for CAPZ's deprecated API, which writes to Azure at once",
		Versions: []string{aso.DefaultVersion}, capi: true, legacy: true,
		write: (*Manifests).writeLegacy, observe: (*Adoption).applyOnSkip,
		release: []releaseAction{(*Release).pause, (*Release).skip, (*Release).deleteASO, (*Release).deletePaused},
		// The Cluster comes last, as CAPZ's webhook needs it to update a control plane.
		deletionOrder: []string{capz.LegacyPool.Kind, "MachinePool", capz.LegacyInfrastructure.Kind, capz.LegacyControlPlane.Kind, "Cluster"},
	}
)

// Routes lists them.
var Routes = []*Route{ASO, CAPZ, Annotation, Legacy}

func (r *Route) String() string { return r.Name }

// WritesAtOnce reports whether the operator writes as soon as the objects exist.
func (r *Route) WritesAtOnce() bool { return r.legacy }

// GuardsNamespace reports whether detach-on-delete goes on the Namespace. On an object it would
// keep CAPZ from pausing.
func (r *Route) GuardsNamespace() bool { return r.capi && !r.legacy }

// Releases reports whether a cluster can be released from the route, under that name.
func (r *Route) Releases() bool { return r.release != nil }

// Fits reports whether a cluster is within the limits of the route's own API.
func (r *Route) Fits(c *aks.Cluster) bool {
	if r.capi && capz.Findings(c).Has(finding.Blocker) {
		return false
	}
	return !r.legacy || !capz.LegacyLimits(c).Has(finding.Blocker)
}
