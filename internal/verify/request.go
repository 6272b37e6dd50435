package verify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/migrate"
)

// Request is what a plan or a manifest would send to Azure for one resource. Its reader
// knows what the tool does on the way, and [Request.judge] what Azure makes of it.
type Request struct {
	// Live is the resource as it is, and Body as the request has it, with what Azure keeps filled in.
	// They are made on demand, as few rules read them and a plan may hold thousands. Live is absent for a new resource.
	Live, Body func() aks.Resource
	// Cluster is, for a pool, its cluster as the same plan or manifests leave it. It is nil if that is not known.
	Cluster func() aks.Resource
	// LastSystemPool is set for a system pool if it is known that its cluster would have no other.
	LastSystemPool bool
	// changes holds each setting that differs or is unknown, with its origin.
	changes []change
}

// judge returns the changes that have an impact. Those that the reader has classified stay as they are.
func (r Request) judge() (judged []change) {
	moved := false
	for _, c := range r.changes {
		switch {
		case c.impact != "":
		case c.kind != aks.KindCluster || !aks.InNetwork(c.Path) || aks.InPodRange(c.Path) || c.unknown:
			c = r.classify(c)
		case moved: // The first of the network's fields stands for all.
			continue
		default:
			c, moved = r.networkMove(c), true
		}
		if c.impact != aks.NoImpact {
			judged = append(judged, r.withVersionSkip(withTraffic(withReset(c)))...)
		}
	}
	return judged
}

func (r Request) classify(c change) change {
	switch {
	case c.unknown && aks.Dangerous(c.kind, c.Path):
		return c.undecided()
	case c.unknown:
		c.impact = aks.InPlace
	case c.wipes():
		return c.wiping()
	case c.is("kubernetesVersion") && r.runs(c, "currentKubernetesVersion"),
		c.is("orchestratorVersion") && r.runs(c, "currentOrchestratorVersion"):
		c.impact = aks.NoImpact
	case aks.InPodRange(c.Path) && cluster(r.Live()).Network().Mode != cluster(r.Body()).Network().Mode:
		c.impact = aks.NoImpact // The range may change with the mode.
	case c.is("identity.type") && r.leavesServicePrincipal():
		c.impact, c.why = aks.Reimages, "The cluster moves from its service principal to a managed identity, which reimages nodes."
	case c.is("apiServerAccessProfile.enablePrivateCluster") && r.Body().Property("apiServerAccessProfile.enableVnetIntegration").True():
		c.impact = aks.InPlace // The integration that allows it may come with the same request.
	case c.is("count") && c.To.Exists() && c.To.Int() == 0 && r.systemPool():
		c.impact, c.why = aks.Rejected, "A system node pool needs at least one node."
	case c.is("mode") && r.LastSystemPool:
		c.impact, c.why = aks.Rejected, "A cluster needs at least one system node pool."
	case c.is("powerState.code") && c.To.Is("Running"):
		c.impact, c.why = aks.InPlace, "This change starts the node pool."
	case c.is("powerState.code"):
		c.impact, c.why = aks.Reimages, "This change stops every node in the node pool."
	case c.is("nodeImageVersion"):
		c.impact, c.remedy = aks.Reimages, "Omit this field, because AKS updates it."
	case !aks.Dangerous(c.kind, c.Path): // As below, without making Live.
		c.impact = aks.InPlace
	default:
		c.impact = aks.ImpactOf(c.kind, c.In(r.Live().Doc))
	}
	return c
}

// is reports whether c is to a property, in any letter case.
func (c change) is(property string) bool {
	return strings.TrimPrefix(strings.ToLower(c.Path.String()), "properties.") == strings.ToLower(property)
}

func cluster(r aks.Resource) *aks.Cluster { return &aks.Cluster{Resource: r} }

// runs reports whether the wanted version is the one that runs, or its alias.
func (r Request) runs(c change, current string) bool {
	running := cmp.Or(r.Live().Property(current).Text(), c.From.Text())
	return aks.Alias(c.To.Text(), running)
}

// leavesServicePrincipal reports whether a new identity displaces a service principal
// that the request leaves as it is. One that it changes is a change of its own.
func (r Request) leavesServicePrincipal() bool {
	const clientID = "servicePrincipalProfile.clientId"
	live := r.Live().Property(clientID)
	return !live.Is("", "msi") && r.Body().Property(clientID).Is(live.Text()) &&
		!cluster(r.Live()).HasIdentity() && cluster(r.Body()).HasIdentity()
}

// systemPool reports whether the request is for a system pool, or for a cluster with one inside.
func (r Request) systemPool() bool {
	_, inside := cluster(r.Body()).FirstSystemPool()
	return inside || aks.Pool{Resource: r.Body()}.System()
}

func (r Request) networkMove(c change) change {
	from, to := cluster(r.Live()).Network(), cluster(r.Body()).Network()
	if from.Mode == "" {
		c.impact, c.why = aks.Rejected, "This setting was not set when the cluster was created, and cannot be set now."
		return c
	}
	c.impact, c.why = migrate.OneWrite(from, to)
	if !c.sensitive {
		c.why = "The cluster goes from " + from.String() + " to " + to.String() + ". " + c.why
	}
	target := migrate.Overlay
	if to.Engine == aks.Cilium {
		target = migrate.Cilium
	}
	if to.Mode == aks.Overlay && from.Mode != to.Mode || to.Engine == aks.Cilium && from.Engine != to.Engine {
		c.remedy = "Keep the live network settings here, and migrate with `akshift migrate --to " + string(target) +
			"`, which runs preflight checks first."
	}
	return c
}

// withReset makes an accident of a change that nobody asked for.
func withReset(c change) change {
	if !c.reset {
		return c
	}
	c.code = finding.ResetByOmission
	return c.noting("The request omits this setting, so AKS resets it to the default.")
}

// undecided returns c for a wanted value that is not known.
func (c change) undecided() change {
	c.impact, c.code, c.why = aks.Unclassified, finding.ValueUnknown, "Any value other than the live one would be disruptive."
	return c
}

// wipes reports whether c leaves out entries of a collection, and not by choice.
func (c change) wipes() bool {
	whole := func(collection jsondoc.Path) bool { return slices.Equal(collection, c.Path) }
	return !c.deliberate && slices.ContainsFunc(aks.Collections(c.kind), whole) && len(lostEntries(c.From, c.To)) > 0
}

func (c change) wiping() change {
	c.impact, c.code, c.why = aks.InPlace, finding.WipedByOmission, "This change removes entries."
	if !c.sensitive {
		c.why = "This change removes " + strings.Join(lostEntries(c.From, c.To), ", ") + "."
	}
	return c
}

// lostEntries returns the keys of tags, labels, taints or routes that wanted lacks, but for
// those that AKS puts back.
func lostEntries(live, wanted jsondoc.Value) []string {
	keys := func(v jsondoc.Value) []string {
		all := v.Keys()
		for _, item := range v.Items() {
			key, _, _ := strings.Cut(cmp.Or(item.Text(), item.Get("name").Text()), ":")
			key, _, _ = strings.Cut(key, "=")
			all = append(all, key)
		}
		return all
	}
	kept := keys(wanted)
	return slices.DeleteFunc(keys(live), func(key string) bool { return aks.SetByAKS(key) || slices.Contains(kept, key) })
}
