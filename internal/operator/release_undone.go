package operator

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/xslices"
)

// Cluster API's topology controller leaves these on the objects that it makes from a ClusterClass.
const (
	topologyLabel   = "topology.cluster.x-k8s.io/owned"
	topologyManager = "capi-topology"
)

// checkTopology blocks if a ClusterClass would undo skip in the embedded objects. Its controller
// stops for a Cluster that is being deleted, and for one that is paused, as the legacy route has it.
func (r *Release) checkTopology() {
	for _, cluster := range r.CAPI {
		if r.from.legacy || !cluster.IsA(capz.Cluster) || !cluster.Get("spec.topology").Exists() || cluster.Deleting() {
			continue
		}
		rewritten := xslices.Filter(r.CAPI, func(o kube.Object) bool {
			// A pool can be added beside the topology.
			ofTopology := !o.IsA(capz.Pool) || o.Get("metadata.labels").Has(topologyLabel)
			return o.Namespace() == cluster.Namespace() && ofTopology && !skipComesFromClass(o)
		})
		if len(rewritten) > 0 {
			class := cluster.Get("spec.topology.classRef.name").Text() + cluster.Get("spec.topology.class").Text() // By API version.
			r.Findings.Add(finding.New(finding.TopologyRewrites, cluster.Ref().String(),
				"This Cluster has spec.topology, so Cluster API rewrites the embedded objects of %s from the ClusterClass %s. "+
					"That would revert the reconcile policy skip, and deleting the objects would then delete the resources in Azure.", strings.Join(kube.Names(rewritten), ", "), class))
		}
	}
}

// skipComesFromClass reports whether all that an object embeds is on skip, and was not put so by hand.
func skipComesFromClass(o kube.Object) bool {
	embedded := o.Get(capz.Resources).Items()
	writes := func(v jsondoc.Value) bool { return aso.PolicyOf(kube.Object{Value: v}, kube.Object{}) != aso.Skip }
	applied := slices.Contains(o.FieldManagers(jsondoc.Split(capz.Resources)), topologyManager)
	return len(embedded) == 0 || applied && !slices.ContainsFunc(embedded, writes)
}

// checkAppliers adds a finding for each thing that would make any of the objects again.
func (r *Release) checkAppliers(ctx context.Context) {
	if r.Empty() {
		return
	}
	sources := r.Sources(ctx)
	var appliers []kube.Applier
	objects := map[string][]string{}
	for _, o := range slices.Concat(r.CAPI, r.ASO) {
		for _, a := range append(sources.Appliers(o), foreignController(o)...) {
			if a.State == kube.Possible && capzOwner(o) != "" {
				continue // CAPZ has copied the label from the embedded object.
			}
			key := fmt.Sprint(a.Name, a.State)
			if objects[key] == nil {
				appliers = append(appliers, a)
			}
			objects[key] = append(objects[key], o.Ref().String())
		}
	}
	for _, a := range appliers {
		r.Findings.Add(r.recreatedBy(a, objects[fmt.Sprint(a.Name, a.State)]))
	}
}

// foreignController returns the object that controls o, if that is neither ASO's nor Cluster API's.
func foreignController(o kube.Object) (found []kube.Applier) {
	for _, owner := range o.Owners() {
		typ := kube.Object{Value: owner}.Ref()
		if owner.Get("controller").True() && !aso.IsGroup(typ.Group()) && !strings.HasSuffix(typ.Group(), capz.Cluster.Group()) {
			found = append(found, kube.Applier{Name: "the controller of the " + typ.In(o.Namespace(), owner.Get("name").Text()).String(), State: kube.Unseen})
		}
	}
	return found
}

const (
	// Pruning an object that is not on skip deletes its resource.
	removeAfterwards = "Remove the manifests only after the release, because pruning them now could delete the cluster."
	acceptRecreation = "pass --accept gitops-recreates. " + removeAfterwards
)

// recreatedBy returns the finding for what applies some objects.
func (r *Release) recreatedBy(a kube.Applier, objects []string) finding.Finding {
	these := "This object is"
	if len(objects) > 1 {
		these = fmt.Sprintf("This object and %d more are", len(objects)-1)
	}
	say := func(format string, args ...any) finding.Finding {
		return finding.New(finding.GitOpsRecreates, objects[0], "%s %s", these, fmt.Sprintf(format, args...))
	}
	unseen := "which akshift cannot look up in " + r.Context
	if a.Err != nil {
		unseen = "which could not be read: " + kube.Reason(a.Err)
	}
	switch {
	case a.State == kube.Suspended:
		return say("applied by %s, which is not reconciling at the moment. Its next resume, sync or upgrade would recreate the objects.", a.Name).
			Soften().Fix("Make sure that nobody resumes, syncs or upgrades it until the manifests are removed. %s", removeAfterwards)
	case a.State == kube.Gone:
		return say("marked by %s, but nothing of that kind in %s applies it any more.", a.Name, r.Context).
			Soften().Fix("If another cluster runs one with that name, suspend it first. Otherwise continue.")
	case a.State == kube.Unseen:
		return say("applied by %s, %s.", a.Name, unseen).Fix("Suspend it where it runs, then %s", acceptRecreation)
	case a.State == kube.Possible:
		f := say("labelled %s, a label that Argo CD and other tools set. The label may refer to %s, %s.", a.Label, a.Name, unseen).
			Fix("If it exists, turn its automatic sync off. Either way, %s", acceptRecreation)
		f.Severity = finding.Unchecked
		return f
	case a.Suspend == "":
		return say("applied by %s.", a.Name).
			Fix("Suspend it, or turn its automatic sync off, in the source that defines it, because a manual change would be reverted. "+
				"Then run this command again. %s", removeAfterwards)
	}
	return say("applied by %s.", a.Name).
		Fix("Run `%s`, which also stops it from applying anything else until you revert that setting. Then run this command again. %s", a.Suspend, removeAfterwards)
}
