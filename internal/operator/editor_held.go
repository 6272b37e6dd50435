package operator

import (
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/verify"
	"github.com/akshift/akshift/internal/xslices"
)

// This file holds the drift that a copy of the live value would make worse.

const poolStopped = "the node pool is stopped, so its current count is not the count that it runs with"

// whyHeld says why a setting is not to be edited, or returns "".
func (s *survey) whyHeld(m verify.Compared, setting aks.Change) string {
	switch autoscaled := isAutoscaledCount(m, setting.Path); {
	case autoscaled && aso.KindOf(m.By.Object) == aso.Cluster:
		return "The autoscaler sets this count, but a node pool in agentPoolProfiles may need one. " +
			"Move the node pool to a ManagedClustersAgentPool object without a count."
	case !autoscaled && setting.Path.HasPrefix(count) && stopped(s.cluster, m.Live):
		return "The count is not edited: " + poolStopped + ". Run sync again after the node pool has been started."
	case secretTag(setting) != "":
		return "The tag " + secretTag(setting) + " looks like a secret, which akshift does not write to files. " +
			"Remove the tag in Azure, or write the tags by hand."
	case inMigration(setting.Path) && aheadOfMigration(s.cluster, m):
		return "A migration is in progress: the object's reconcile policy is skip, and it already has the new network settings. " +
			"Continue with `akshift migrate`, or revert the migration's commits."
	}
	return ""
}

// stopped reports whether a resource is a pool that has no nodes for now.
func stopped(c *aks.Cluster, r aks.Resource) bool {
	return r.Kind() == aks.KindPool && (c.Stopped() || r.Stopped())
}

// secretName is narrow, as a tag is meant to be read, and an apply removes one that is not written.
var secretName = lazyregexp.New(`(?i)(?:passw(?:or)?d|passphrase|secret|token|(?:api|access|account|private).?key|connection.?string)$`)

// secretTag names a live tag that differs and looks like a secret, or returns "".
func secretTag(setting aks.Change) string {
	at, live, written := setting.Path, setting.From, setting.To
	if last := len(at) - 1; aks.UserEntry(at) {
		at, live, written = at[:last], jsondoc.Value{}.WithField(at[last], live), jsondoc.Value{}
	}
	return xslices.First(live.Keys(), func(key string) bool {
		return at[len(at)-1] == "tags" && !live.Field(key).Equal(written.Field(key)) && secretName.MatchString(key) && !live.Field(key).Is("", "true", "false")
	})
}

var identityPaths = []jsondoc.Path{{"identity"}, {"properties", "servicePrincipalProfile"}}

// inMigration reports whether a setting of a cluster is one that a migration may change.
func inMigration(setting jsondoc.Path) bool {
	return aks.InNetwork(setting) || slices.ContainsFunc(identityPaths, setting.HasPrefix)
}

// aheadOfMigration reports whether a cluster's object is on the skip of a migration, with a network that the cluster is yet to get.
func aheadOfMigration(c *aks.Cluster, m verify.Compared) bool {
	if !isCluster(m) || m.Policy != aso.Skip || m.Annotation(earlierPolicy) == "" {
		return false
	}
	live, written := c.Network(), (&aks.Cluster{Resource: aks.Resource{Doc: aso.Cluster.Request(m.ASO()).Body}}).Network()
	if live.Mode != written.Mode {
		return written.Mode == aks.Overlay
	}
	// A step takes the old policy engine off, and a later one brings the new.
	return written.Engine != live.Engine && written.Engine != aks.NoEngine && live.Engine != aks.Cilium
}
