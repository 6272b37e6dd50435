package surroundings

import (
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/xslices"
)

// contents says what each part holds.
var contents = map[aks.Part]string{
	aks.PartIdentities: "identities and federated credentials",
	aks.PartAccess:     "role assignments",
	aks.PartMonitoring: "diagnostic settings and data collection rules",
	aks.PartFlux:       "Flux configurations",
	aks.PartDNS:        "the private DNS zone",
	aks.PartOutbound:   "outbound IP addresses",
}

// Findings says what a list of a cluster's surroundings may lack, and how much of it is left out.
func Findings(c *aks.Cluster, items []Item) (found finding.List) {
	var unlisted []string
	for _, part := range Parts {
		switch named := part == aks.PartDNS || part == aks.PartOutbound; {
		case len(c.Failures(part)) > 0:
			found.Add(Unread(c, part, "Some related resources could not be read: "+contents[part]+"."))
		case !c.Knows(part) && !named: // The cluster's own document lists the others.
			unlisted = append(unlisted, contents[part])
		}
	}
	if len(unlisted) > 0 {
		f := finding.New(finding.PartUnread, c.Name(), "The cluster may have related resources that the input does not include: %s.", strings.Join(unlisted, "; "))
		found.Add(f.Fix("To see them all, give the live cluster's name, or a new snapshot of the cluster."))
	}
	found.Add(unknownUsers(c, items)...)

	var parts []aks.Part
	for _, item := range items {
		if !item.Adopted && item.Part != "" && item.Resource.Doc.Exists() {
			parts = append(parts, item.Part)
		}
	}
	if len(parts) > 0 {
		found.Add(finding.New(finding.SurroundingsLeftOut, c.Name(), "The code leaves out %d of the cluster's related resources.", len(parts)).
			Fix("Keep managing them as you do today, or add --include %s.", xslices.Join(xslices.Unique(parts), ",")))
	}
	return found
}

// unknownUsers warns of adopted resources that other clusters can use, if it is not known that none does.
func unknownUsers(c *aks.Cluster, items []Item) finding.List {
	alone := xslices.Filter(items, func(i Item) bool {
		return i.Adopted && i.Part != aks.PartAccess && i.ID.Parent().Kind() == aks.KindGroup
	})
	if len(alone) == 0 || c.Knows(aks.PartShares) {
		return nil
	}
	names := xslices.Join(xslices.Map(alone, func(i Item) string { return i.ID.Name() }), ", ")
	return finding.List{Unread(c, aks.PartShares, "It is not known whether other clusters use "+names+". Adopt each of these resources with only one cluster.")}
}

// Unread returns the warning that a part of a cluster was not read. If Azure was asked, it has Azure's reason.
func Unread(c *aks.Cluster, part aks.Part, message string) finding.Finding {
	f := finding.New(finding.PartUnread, c.Name(), "%s", message)
	failures := xslices.UniqueBy(c.Failures(part), func(u aks.Unread) string { return u.Permission + u.Reason })
	if len(failures) == 0 {
		return f
	}
	return f.Fix("%s", strings.Join(xslices.Map(failures, func(u aks.Unread) string {
		return "The read needs " + u.Permission + " on " + string(u.Scope) + ". It failed with: " + u.Reason
	}), ". "))
}
