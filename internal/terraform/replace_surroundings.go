package terraform

import (
	"github.com/akshift/akshift/internal/surroundings"
	"github.com/akshift/akshift/internal/xslices"
)

// Surroundings says of each resource around the cluster whether the state will hold it.
func (r *Replacement) Surroundings() []surroundings.Item {
	items := surroundings.Of(r.cluster)
	for i := range items {
		item := &items[i]
		holder := r.state.surroundingHolder(item.ID)
		switch in := xslices.First(r.Instances, func(in Instance) bool { return in.Address == holder }); {
		case in.Fate == Moved:
			item.Adopt(in.To)
		case in.Fate == Forgotten:
			item.Leave("Managed by the module as %s, which is removed from the state.", holder)
		case holder != "":
			item.Leave("Already managed in this folder as %s.", holder)
		case item.Part != "":
			item.Leave("Not created by the module.")
		}
	}
	return items
}
