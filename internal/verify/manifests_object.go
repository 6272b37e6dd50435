package verify

import (
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

// object is an object of ASO, with what the operator would send for it.
type object struct {
	capz.Resource
	aso.Request
	*family
}

func newObject(m capz.Resource, f *family) object {
	return object{m, aso.KindOf(m.ASO()).Request(m.ASO()), f}
}

// parts says which list tells whether a child exists.
var parts = map[aks.Kind]aks.Part{
	aks.KindGroup: aks.PartGroup, aks.KindMaintenance: aks.PartMaintenance, aks.KindExtension: aks.PartExtensions,
	aks.KindTrustedAccess: aks.PartTrustedAccess, aks.KindFleetMember: aks.PartFleet,
}

var poolName = lazyregexp.New(`^[a-z][a-z0-9]{0,11}$`)

func (o object) findings() (found finding.List) {
	kind := o.ID.Kind()
	for _, fault := range o.Faults {
		at := o.Place(fault.Path)
		f := finding.New(finding.ManifestRefused, o.subject(), "%s: %s.", o.field(fault.Path), fault.Problem).At(at.File, at.Line)
		if fault.Cure != "" {
			f = f.Fix("Write %s.", fault.Cure)
		}
		found.Add(f)
	}
	live, exists := o.live[o.ID.Key()]
	switch {
	case kind == aks.KindGroup && o.Policy == aso.Skip:
	case exists:
		found.Add(o.update(aso.Comparable(live))...)
	case kind != aks.KindPool && !o.cluster.Knows(parts[kind]):
		found.Add(o.Finding(finding.ValueUnknown, "metadata.name", "%s was not read from Azure, so there is nothing to compare this object with.", o.ID.Name()).
			Fix("Read the cluster from Azure, or from a file made by `akshift snapshot`."))
	case kind == aks.KindFleetMember && len(o.cluster.All(kind)) > 0:
		found.Add(o.Finding(finding.ChangeRejected, "spec.azureName", "The cluster is already the fleet member %s, and can belong to only one fleet.", o.cluster.All(kind)[0].ID()))
	case kind == aks.KindPool && !poolName.MatchString(o.ID.Name()):
		found.Add(o.Finding(finding.ManifestRefused, "spec.azureName", "%s is not a valid node pool name: AKS accepts up to 12 lower-case letters and digits.", o.ID.Name()).
			Fix("Set the node pool's name in Azure explicitly. It defaults to the name of the object."))
	default:
		f := o.Finding(finding.CreatesResource, "spec.azureName", "%s does not exist, and would be created.", o.ID.Name())
		f.Change = &finding.Change{Impact: string(aks.InPlace)}
		found.Add(f)
		found.Add(o.creation()...)
	}
	return append(found, o.inlinePools()...)
}

// creation returns the reasons why Azure would not make the resource.
func (o object) creation() finding.List {
	pool := aks.Pool{Resource: aks.Resource{Doc: o.Body}.WithID(o.ID)}
	r := Request{
		Live:    absent,
		Body:    func() aks.Resource { return pool.Resource },
		Cluster: o.wantedCluster,
	}
	found := o.report(r.violations())
	if aso.KindOf(o.By.Object) == aso.Cluster && len(o.described[o.ID.Key()]) == 0 {
		f := o.Finding(finding.ChangeRejected, "spec.azureName", "A cluster update cannot add the node pool %s.", o.ID.Name())
		f.Change = &finding.Change{Impact: string(aks.Rejected)}
		found.Add(f.Fix("Add a ManagedClustersAgentPool object for the node pool."))
	}
	// CAPZ sends a count until the pool exists.
	if pool.Autoscaled() && !pool.Property("count").Exists() && !o.Owned {
		found.Add(o.Finding(finding.CountMissing, "spec.enableAutoScaling", "The new node pool %s is autoscaled, and has no count.", o.ID.Name()))
	}
	return found
}

// inlinePools judges the pools that a ManagedCluster sends in its own request.
func (o object) inlinePools() (found finding.List) {
	for _, m := range inline(o.Resource) {
		found.Add(newObject(m, o.family).findings()...)
	}
	return found
}

// inline returns the pools that a ManagedCluster sends in its own request, as if each were an object.
func inline(cluster capz.Resource) []capz.Resource {
	// CAPZ refuses embedded ones. It removes those of an object that it adopts, but
	// unless that is on skip, ASO has sent them by then.
	if aso.KindOf(cluster.ASO()) != aso.Cluster || cluster.By.Exists() || cluster.Owned && cluster.Policy == aso.Skip {
		return nil
	}
	return xslices.Map(cluster.Embedded("spec.agentPoolProfiles"), func(profile manifest.Object) capz.Resource {
		name := profile.Get("name").Text()
		pool := kube.New(aso.Pool.In(cluster.Ref().Version()).In("", name)).Set("spec", profile.Without("name"))
		m := capz.Resource{ID: cluster.ID.Child("agentPools", name), Policy: cluster.Policy, By: cluster.Object}
		m.Object = manifest.Object{Object: pool, Locate: func(p jsondoc.Path) manifest.Place { return profile.Place(p[1:]) }}
		return m
	})
}

func (o object) subject() string { return o.Source().Kind() + " " + o.Source().Name() }

// field returns the path by which the user knows a field. That of an inline pool is in its cluster.
func (o object) field(path jsondoc.Path) jsondoc.Path {
	if aso.KindOf(o.By.Object) == aso.Cluster {
		return o.Place(path).Field
	}
	return path
}

// place returns where a setting is written, or would be.
func (o object) place(setting jsondoc.Path) manifest.Place { return o.Place(o.Origin(setting)) }

// update returns a finding for each way in which the object differs from a resource.
func (o object) update(live aks.Resource) finding.List {
	losses := o.losses(live)
	found := append(o.report(o.judged(o.request(live, losses))), o.unresolved(live)...)
	losses = slices.DeleteFunc(losses, func(l aso.Loss) bool {
		return l.Default || l.Reason == aso.NoSpelling || o.Body.Get(l.Path.String()).Exists()
	})
	for _, l := range losses {
		unexpressed := aso.LossFindings([]aso.Loss{l}, o.Ref().Version())
		if outcome, _ := aks.OutcomeOf(live, o.Body, l.Path); o.Policy != aso.Skip && outcome != aks.Kept && outcome != aks.Unused {
			unexpressed = aso.Harden(unexpressed)
		}
		found.Add(unexpressed...)
	}
	return found
}

// unresolved warns of each value that comes from an object that is not at hand, where any value would be harmless.
func (o object) unresolved(live aks.Resource) (found finding.List) {
	if len(o.Faults) > 0 {
		return nil
	}
	for _, path := range xslices.Filter(o.Unknown, func(path jsondoc.Path) bool { return !aks.Dangerous(live.Kind(), path) }) {
		at := o.place(path)
		found.Add(finding.New(finding.ValueUnknown, o.subject(), "The value of %s is not known. "+
			"If it differs from the live value, the result is an in-place update.", aks.Change{Path: path}.Property()).
			At(at.File, at.Line).Soften().Fix("Verify this object together with the object that the value comes from."))
	}
	return found
}

// report returns a finding for each change, at its place in the object.
func (o object) report(changes []change) finding.List {
	return xslices.Map(changes, func(c change) finding.Finding {
		c.subject = o.subject()
		at := o.place(c.Path)
		field := at.Field.String()
		if strings.HasSuffix(field, ".sshPublicKey") {
			c.remedy = "To avoid it, give " + field + " the cluster's key, in base64."
		}
		if o.Legacy() && strings.Contains(field, "Patches") {
			field = o.Origin(c.Path).String() + ", through a patch in " + field + ","
		}
		return o.caveat(c).keeping(field).finding().At(at.File, at.Line)
	})
}

// request returns the update that the operator would send for a live resource.
func (o object) request(live aks.Resource, losses []aso.Loss) Request {
	lost := xslices.Map(losses, func(l aso.Loss) jsondoc.Path { return l.Path })
	r := put{live: live, body: o.Body, subject: o.subject(), unknown: o.Unknown, inexpressible: lost}.request()
	if live.Kind() == aks.KindPool {
		r.Cluster = o.wantedCluster
		r.LastSystemPool = aks.Pool{Resource: live}.System() && !o.Body.Get("properties.mode").Is("", "System") && !o.otherSystemPool()
	}
	return r
}

// caveat marks a change in place that CAPZ chose, and not the author.
func (o object) caveat(c change) change {
	field := o.place(c.Path).Field
	defaulted := o.Legacy() && (!o.By.At(field).Exists() || strings.HasSuffix(field.String(), "Patches"))
	switch {
	case c.impact != aks.InPlace || c.code != "":
	case c.attribute == "count" && o.CountDefaulted && c.From.Int() > c.To.Int():
		c.code, c.why = finding.ScaledDown, "No count is given, so the node pool scales down to one node."
		if o.Get("spec.enableAutoScaling").True() {
			c.why += " That happens only when CAPZ first sees the object; pass --base to show whether it is already deployed."
		}
	case c.attribute != "count" && defaulted:
		c.code, c.why = finding.ChangedByDefault, "The manifest does not set this value: CAPZ chooses it."
	}
	return c
}

// losses returns the live settings that the object's API version cannot hold.
func (o object) losses(live aks.Resource) []aso.Loss {
	kind, version := aso.KindOf(o.ASO()), o.Ref().Version()
	if !kind.Knows(version) {
		return nil
	}
	_, losses := kind.Spec(live, version)
	return slices.DeleteFunc(losses, func(l aso.Loss) bool { return l.Reason == aso.NoSpelling && !l.Default })
}
