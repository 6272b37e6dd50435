package policy

import (
	"fmt"
	"maps"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/xslices"
)

// compare fills in the flows and the fix, with one finding for each policy whose flows differ.
func (r *Result) compare(inv *inventory, dir string) error {
	a, err := analyse(inv)
	if err != nil {
		return fmt.Errorf("%w: give the manifests of some namespaces at a time", err)
	}
	n := a.namer()
	r.Compared, r.Steady, r.Flows = len(a.policies) > 0, a.steady(), n.flows(a.differences)
	r.SetAside, r.Assumptions = append(r.SetAside, a.setAside...), a.assumptions()
	r.count(a.world)
	r.Note(a.caveats()...)
	// With a folder, an earlier fix in it is made again or emptied, even if no flow differs.
	needed := r.noteCalico(a) || len(r.Flows) > 0
	if needed || dir != "" && r.Compared && !r.Steady {
		r.makeFix(a, n, dir)
	}
	// A cluster that has lost its engine halfway still needs the fix from before.
	if r.Fix != nil && r.From.Engine != aks.NoEngine && (needed || len(r.Fix.files) > 0 || r.Findings.Verdict() == finding.Safe) {
		r.toWrite = r.Fix
	}
	if !needed && r.Fix != nil && len(r.Fix.files) == 0 {
		r.Fix = nil
	}
	remaining := map[string][]Flow{}
	if r.Fix != nil {
		for _, flows := range byPolicy(r.Fix.Remaining) {
			remaining[flows[0].Policy] = flows
		}
	}
	r.Note(xslices.Map(byPolicy(r.Flows), func(flows []Flow) finding.Finding {
		first := flows[0]
		return finding.New(finding.PolicyFlowsDiffer, first.Policy, "%s", explain(flows)).At(first.File, first.Line).
			Fix("%s", remedy(flows, remaining[first.Policy], r.Fix.promise(first, dir)))
	})...)
	r.Endpoints = xslices.Map(slices.Sorted(maps.Keys(n.named)), func(name string) Endpoint { return n.named[name] })
	return nil
}

// noteCalico warns of Calico's policies that have no finding for their flows, and yet will not be
// read. It reports whether any of them stops applying, with no translation beside it.
func (r *Result) noteCalico(a *analysis) (stops bool) {
	isCalico := func(p *policy) bool { return p.dialect == aks.Calico }
	if ignored := xslices.Filter(a.ignored, isCalico); len(ignored) > 0 {
		r.Note(finding.New(finding.CalicoOnlyPolicies, r.Cluster.Name(), "These Calico policies are not enforced before or after the migration: %s.", some(xslices.Map(ignored, (*policy).key))).
			Fix("To compare with the time when Calico enforced them, pass --from calico."))
	}
	mentioned := map[string]bool{}
	for _, f := range r.Flows {
		mentioned[f.Kind+" "+f.Policy] = true
	}
	silent := xslices.Filter(a.policies, func(p *policy) bool { return isCalico(p) && len(p.rules) > 0 && !p.fixed && !mentioned[p.String()] })
	if len(silent) == 0 || a.engines[after] != aks.Cilium {
		return false
	}
	r.Note(finding.New(finding.CalicoOnlyPolicies, r.Cluster.Name(), "Cilium will not read these Calico policies, though no flow was found to depend on them: %s.", some(xslices.Map(silent, (*policy).key))).
		Fix("The fix translates them anyway."))
	return true
}

func (r *Result) makeFix(a *analysis, n *namer, dir string) {
	err := a.noFix
	if err == nil {
		r.Fix, err = a.fix(n, dir)
	}
	switch {
	case err != nil:
		r.Note(finding.New(finding.NotChecked, r.Cluster.Name(), "No fix was made: %v.", err).Fix("Clear the other findings first."))
	case r.Findings.Has(finding.Unchecked) || r.Findings.Contains(finding.NotChecked):
		r.Fix.Whole, r.Fix.Cautions = false, append(r.Fix.Cautions, "The fix does not cover the unchecked findings.")
	}
}

// promise says that the fix keeps the flows of a policy, given one of them. It is "" if the fix omits some of its rules.
func (f *Fix) promise(flow Flow, dir string) string {
	switch {
	case f == nil || flow.Cause == TheFix || slices.ContainsFunc(f.Omitted, func(o Omitted) bool { return o.Policy == flow.Policy && !o.harmless }):
		return ""
	case dir == "":
		return "With the fix, these flows stay as they are. Pass --dir to write the policies of the fix."
	}
	return "With the fix, these flows stay as they are."
}

func (r *Result) count(w *world) {
	r.Read.Policies, r.Read.Workloads = len(w.policies), len(xslices.UniqueBy(w.workloads, nameOfWorkload))
	r.Read.Services = len(xslices.Filter(w.services, func(s *service) bool { return s != kubeDNS }))
	namespaces := map[string]bool{}
	for _, e := range w.endpoints[firstPod:] {
		namespaces[e.labels[namespaceName]] = true
		if e.standIn {
			r.Read.StandIns++
		}
	}
	r.Read.Namespaces = slices.DeleteFunc(slices.Sorted(maps.Keys(namespaces)), invented)
}
