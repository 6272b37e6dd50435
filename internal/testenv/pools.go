package testenv

import (
	"fmt"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
)

// WithPoolCount returns a copy of c that has n node pools. Those that it adds are copies of the last.
func WithPoolCount(c *aks.Cluster, n int) *aks.Cluster {
	profiles := slices.Clone(c.Property("agentPoolProfiles").Items())
	for last := profiles[len(profiles)-1]; len(profiles) < n; {
		profiles = append(profiles, last.With("name", jsondoc.String(fmt.Sprint("pool", len(profiles)))))
	}
	return Edit(c, Edits{"agentPoolProfiles": jsondoc.Array(profiles[:n]...).String()})
}
