package terraform

import (
	"cmp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/xslices"
)

// Outcome is what a plan of the cluster and its pools showed.
type Outcome struct {
	Summary
	// Stopped is set if prevent_destroy ended the plan.
	Stopped bool `json:"stoppedByPreventDestroy"`

	// plan is the whole of it in JSON, secrets included.
	plan []byte
}

// Empty reports whether the plan changes nothing.
func (o Outcome) Empty() bool { return !o.Stopped && len(o.Changes) == 0 }

func (o Outcome) String() string {
	changes := strings.Join(xslices.Map(o.Changes, Change.String), "; ")
	if o.Stopped {
		return cmp.Or(changes, "a replacement") + ", blocked by prevent_destroy"
	}
	return cmp.Or(changes, "no change to the cluster or its node pools")
}

// outcome returns what a plan would do to a cluster, to its pools, and at the addresses that stand
// for them in the code.
func (p *Plan) outcome(cluster aks.ID, resources []Import) Outcome {
	o := Outcome{Summary{Imports: p.Summary().Imports, Changes: []Change{}}, p.stopped != nil, p.JSON}
	for _, r := range p.content.ResourceChanges {
		listed := slices.ContainsFunc(resources, func(i Import) bool { return i.Address == r.Address })
		if change, ok := changeOf(r); ok && change.Action != "move" && (listed || manages(r, cluster)) {
			o.Changes = append(o.Changes, change)
		}
	}
	return o
}

// manages reports whether a resource of a plan is a cluster, or one of its pools.
func manages(r *tfjson.ResourceChange, cluster aks.ID) bool {
	return r.Mode == tfjson.ManagedResourceMode && isPartOf(cluster, azurerm.Type(r.Type), idBefore(r))
}

func idBefore(r *tfjson.ResourceChange) aks.ID {
	return aks.ID(jsondoc.From(r.Change.Before).Get("id").Text())
}
