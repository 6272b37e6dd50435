package migrate

import (
	"fmt"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/xslices"
)

// manager asks whether an operator would send the old network again.
func (i *inspection) manager() {
	if i.CAPZOwner() != "" {
		i.add(ownedByCAPZ(i.Cluster))
	}
	for _, claim := range writers(i.Cluster) {
		i.add(claimed(i.Cluster, claim))
	}
	if i.Inside != nil {
		i.inside(aks.TopicManagers, "whether an operator manages the cluster")
		i.inside(aks.TopicClaims, "operator objects with the reconcile policy skip")
	}
}

func ownedByCAPZ(c *aks.Cluster) finding.Finding {
	return finding.New(finding.ManagedElsewhere, c.Name(), "The cluster's tags name the Cluster API cluster %s as its owner.", c.CAPZOwner()).
		Fix("CAPZ's legacy API cannot change the network settings. Release the cluster first, with `akshift release --from capz-legacy`.")
}

// writers returns the claims through which the operator writes, or may at any time.
func writers(c *aks.Cluster) []aks.Claim {
	if c.Inside == nil {
		return nil
	}
	if len(c.Inside.Claims) == 0 { // An older snapshot has only their names.
		return xslices.Map(c.Inside.Managers, func(object string) aks.Claim { return aks.Claim{Object: object} })
	}
	return xslices.Filter(c.Inside.Claims, aks.Claim.Writes)
}

// claimed returns the blocker for one of the [writers].
func claimed(c *aks.Cluster, claim aks.Claim) finding.Finding {
	message := fmt.Sprintf("Azure Service Operator reconciles the cluster from the ManagedCluster %s.", claim.Object)
	switch {
	case claim.ByHand:
		message = fmt.Sprintf("The ManagedCluster %s has the reconcile policy skip, but not from its manifest. The object is applied by %s, which may remove the policy at any time: "+
			"Azure Service Operator then sends Azure the old network from the spec.", claim.Object, claim.AppliedBy)
	case claim.AppliedBy != "":
		message += fmt.Sprintf(" The object is applied by %s, so setting its reconcile policy to skip by hand would not last.", claim.AppliedBy)
	}
	return finding.New(finding.ManagedElsewhere, c.Name(), "%s", message)
}

// staleManifests warns of the objects that are on skip for good, and whose manifests no editor follows.
func staleManifests(c *aks.Cluster) (found finding.List) {
	if c.Inside == nil {
		return nil
	}
	for _, claim := range c.Inside.Claims {
		if !claim.Writes() {
			found.Add(finding.New(finding.ManifestsNotGiven, c.Name(), "The ManagedCluster %s describes this cluster, and has the reconcile policy skip.", claim.Object))
		}
	}
	return xslices.Unique(found)
}
