package policy

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// These sentences are in each view of a result.

// Title names the cluster and its migration.
func (r *Result) Title() string {
	title := fmt.Sprintf("%s: %s → %s", r.Cluster.Name(), r.From, r.To)
	if r.To.PodCIDR != r.From.PodCIDR {
		title += ", with pods in " + r.To.PodCIDR
	}
	return title
}

// Basis says what was compared, or is "" if nothing was.
func (r *Result) Basis() string {
	if !r.Compared {
		return ""
	}
	from, rest := "the cluster", ""
	if r.Read.FromFiles {
		from, rest = "the manifests", " Other workloads and policies in the cluster were not read."
	}
	if len(r.SetAside) > 0 {
		rest += fmt.Sprintf(" `-o json` lists %s that akshift skipped.", ui.Count(len(r.SetAside), "input"))
	}
	return fmt.Sprintf("Compared %s from %s, with %s, %s and %s.%s", ui.Count(r.Read.Policies, "policy"), from,
		ui.Count(r.Read.Workloads, "workload"), ui.Count(r.Read.Services, "Service"), ui.Count(r.Read.StandIns, "hypothetical pod"), rest)
}

// Conclusion gives the verdict.
func (r *Result) Conclusion() string {
	verdict := r.Findings.Verdict()
	lead := string(verdict)
	if verdict == finding.Safe && slices.ContainsFunc(r.Findings, func(f finding.Finding) bool { return f.Accepted }) {
		lead = "Passed, with findings accepted"
	}
	var parts []string
	for _, change := range changes {
		if n := len(byPolicy(xslices.Filter(r.Flows, func(f Flow) bool { return f.Change == change }))); n > 0 {
			parts = append(parts, fmt.Sprintf("%s by %s", change, ui.Count(n, "policy")))
		}
	}
	switch {
	case len(parts) > 0:
		return lead + ". Flows are " + strings.Join(parts, ", and ") + "."
	case verdict == finding.Unsafe:
		return "Unsafe. The cluster cannot make this migration."
	case slices.ContainsFunc(r.Findings, func(f finding.Finding) bool { return f.Severity == finding.Unchecked }):
		return lead + ". Not all flows could be compared."
	case !r.Compared:
		return "Safe. No network policy is enforced."
	case r.Steady && r.To.Engine == aks.NoEngine:
		return "Safe. Nothing enforces the policies, before or after the migration."
	case r.Steady:
		return "Safe. No flow differs, because " + r.To.Engine.Title() + " still enforces the policies."
	}
	return "Safe. No flow differs."
}

// Summary says what the fix consists of, and what the check of it showed.
func (r *Result) Summary() string {
	f := r.Fix
	if f.Before+f.After == 0 {
		return "akshift cannot write a policy that keeps these flows as they are."
	}
	where := func(when phase) string {
		if r.Dir == "" {
			return ""
		}
		return " in " + filepath.ToSlash(filepath.Join(r.Dir, path.Dir(fixFiles[when].Name)))
	}
	var parts []string
	if f.Before > 0 {
		parts = append(parts, fmt.Sprintf("%s%s to apply before the migration", ui.Count(f.Before, "NetworkPolicy"), where(before)))
	}
	if f.After > 0 {
		parts = append(parts, fmt.Sprintf("%s%s to apply as soon as Cilium runs", ui.Count(f.After, "Cilium policy"), where(after)))
	}
	check := "With the fix applied, no flow differs."
	if !f.Whole {
		check = "The fix is incomplete."
	}
	return "The fix has " + strings.Join(parts, ", and ") + ". " + check
}
