package verify

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// Plan says what a Terraform plan, in JSON, would do to the clusters in it. The data may hold
// several, one after the other or in Terragrunt's log. They are then judged together.
func Plan(data []byte) (*Report, error) {
	plans, gaps, err := readPlans(data)
	if err != nil {
		return nil, err
	}
	report := newReport()
	if gaps.Has(finding.Unchecked) {
		report.judge(Input{Type: File, Name: gaps[0].Subject}, gaps...)
	} else {
		report.add(gaps...)
	}
	var entries, unplanned []*resource
	for i, plan := range plans {
		if len(plans) == 1 {
			plan.unit = ""
		} else if plan.unit == "" {
			plan.unit = fmt.Sprint("plan ", i+1)
		}
		listed, others := plan.resources()
		report.add(plan.findings(others)...)
		entries, unplanned = append(entries, listed...), append(unplanned, others...)
	}

	all := slices.Concat(unplanned, entries)
	inParallel(all, (*resource).identify)
	g := newGraph(all)
	inParallel(entries, func(r *resource) { r.verdict = g.judge(r) })
	for _, r := range entries {
		if !r.deferred && g.concerns(r) {
			report.Checked = append(report.Checked, r.subject)
		}
		if in := (Input{Type: Resource, Name: r.subject}); r.aside != "" {
			report.setAside(in, r.aside)
		} else {
			report.judge(in, r.findings...)
		}
	}
	return report, nil
}

// batch is how many resources a goroutine takes, as one is too little work.
const batch = 64

func inParallel(resources []*resource, do func(*resource)) {
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for some := range slices.Chunk(resources, batch) {
		workers.Go(func() error {
			for _, r := range some {
				do(r)
			}
			return nil
		})
	}
	_ = workers.Wait() // None fails.
}

// verdict is the findings on an entry, or the reason to set it aside.
type verdict struct {
	findings finding.List
	aside    string
}

func judged(found ...finding.Finding) verdict { return verdict{findings: found} }
func aside(reason string) verdict             { return verdict{aside: reason} }

const (
	notAKS    = "This resource is not a cluster or a part of one."
	notUsed   = "No cluster in this plan uses this resource."
	onlyReads = "This entry only reads."
)

func (g *graph) judge(r *resource) verdict {
	switch {
	case r.flaw != "":
		return judged(finding.New(finding.PlanUnreadable, r.subject, "%s", r.flaw))
	case r.form == action:
		return g.action(r)
	case r.Mode != managed:
		return aside(onlyReads)
	case objectAttributes[r.Type] != "":
		return r.kubernetesObject()
	case r.deferred && (r.form != unrelated || r.wired()):
		return judged(finding.New(finding.PlanIncomplete, r.subject, "The change to this resource is deferred."))
	case r.cascades:
		return judged()
	case r.form == deployment:
		return g.deployment(r)
	case !g.concerns(r):
		return g.bystander(r)
	case r.form == patch && r.does("delete") && !r.writes():
		return aside("Deleting this resource sends nothing to Azure.")
	case !r.writes() && !r.does("delete"):
		return judged()
	case slices.Contains(workloadKinds, r.kind) && !r.does("delete"):
		return aside("This resource manages workloads, and changes no cluster setting.")
	case r.wired():
		return judged(append(g.withRoutes(g.rewiring(r), g.change(r)), g.natChanges(r)...)...)
	}
	return judged(g.change(r)...)
}

// bystander judges a resource that is no part of a cluster or of its network.
func (g *graph) bystander(r *resource) verdict {
	deleted, egress := r.deletes(), g.natChanges(r)
	switch key := r.id.Key(); {
	case deleted && len(g.referrers[key]) > 0:
		return judged(r.dependency(g.referrers[key]))
	case len(egress) > 0:
		return judged(egress...)
	case deleted && r.form == unrelated && g.inUse[key]: // An association has the ID of what it is attached to.
		return judged(r.unclassified("Deleting this resource changes a network or a resource group that a cluster uses."))
	case deleted && r.owns() && slices.Contains([]aks.Kind{aks.KindGroup, aks.KindVNet, aks.KindSubnet}, r.kind):
		return judged(finding.New(finding.HolderDeleted, r.subject, "This resource would be deleted. No cluster in this plan uses it."))
	case r.form == unrelated:
		return aside(notAKS)
	}
	return aside(notUsed)
}

// dependency judges the deletion of a resource that clusters or pools refer to.
func (r *resource) dependency(referrers []*resource) finding.Finding {
	if r.does("create") {
		return r.whole(finding.DependencyDeleted, aks.Replaces, "This resource would be replaced, and "+referrers[0].subject+" depends on it.")
	}
	user, found := xslices.Find(referrers, func(user *resource) bool {
		return slices.ContainsFunc(idsIn(parsed(user.Change.After)), func(id aks.ID) bool { return id.Within(r.id) })
	})
	if found {
		return r.whole(finding.DependencyDeleted, aks.Replaces, "This resource would be deleted, and "+user.subject+" depends on it.")
	}
	f := finding.New(finding.DependencyDeleted, r.subject, "This resource would be deleted in the same apply that removes it from %s.", referrers[0].subject)
	return f.Soften()
}

// change judges a write to a cluster, a part of one, or its network.
func (g *graph) change(r *resource) finding.List {
	switch {
	case r.kind == kindRoute:
		return finding.List{r.whole(finding.ChangeInPlace, aks.InPlace, "This resource changes the routes of a subnet that a cluster uses.")}
	case r.form == patch:
		return g.patch(r)
	case r.does("delete", "create"):
		return r.replacement()
	case r.does("delete"):
		return finding.List{g.deletion(r)}
	case r.isLink() && r.does("create"):
		return finding.List{r.unclassified("This resource would change the routes or the security rules of a subnet that a cluster uses.")}
	case r.form == opaque && (r.does("update") || !r.isClusterOrPool() && !g.forNewCluster(r)):
		return finding.List{r.unclassified("This resource writes to a cluster, and akshift does not read the attributes of this " + string(r.Type) + ".")}
	case r.does("create"):
		return append(finding.List{r.creation()}, g.violations(r)...)
	case r.form == generic:
		return g.put(r)
	}
	return g.update(r)
}

// violations returns what Azure refuses in a new resource.
func (g *graph) violations(r *resource) finding.List {
	switch v := r.values(); r.form {
	case typed:
		return findingsOf(g.violationsOf(v, Request{Live: absent, Body: v.document(v.after)}))
	case generic:
		return findingsOf(g.newBody(v).violations())
	}
	return nil
}

func findingsOf(changes []change) finding.List {
	return xslices.Map(changes, func(c change) finding.Finding { return c.keeping(c.attribute).finding() })
}

func (r *resource) creation() finding.Finding {
	if r.drift != nil && r.drift.does("delete") {
		return r.whole(finding.CreatesResource, aks.InPlace, "This resource no longer exists in Azure, and would be recreated.").Soften()
	}
	return r.whole(finding.CreatesResource, aks.InPlace, "This resource would be created.").Fix("If it already exists in Azure, add an import block.")
}

// cascade says what goes with the resource.
func (r *resource) cascade() string {
	if len(r.dependents) == 0 {
		return ""
	}
	return " That also deletes " + ui.Some(r.dependents, 5, " and more") + "."
}

func (g *graph) deletion(r *resource) finding.Finding {
	f := r.whole(finding.ChangeReplaces, aks.Replaces, "This resource would be deleted."+r.cascade())
	if other := g.created[creation{r.plan, r.kind, strings.ToLower(r.id.Name())}]; other != "" {
		return f.Fix("If it is only renamed in the code, add a moved block from %s to %s.", r.Address, other)
	}
	return f.Fix("To stop managing it without deleting it, use `akshift release`, or a removed block with destroy = false.")
}
