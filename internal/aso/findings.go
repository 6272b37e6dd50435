package aso

import (
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/surroundings"
	"github.com/akshift/akshift/internal/xslices"
)

// LossFindings reports each setting that the objects lack, as it stands on skip.
func LossFindings(losses []Loss, version string) (found finding.List) {
	var defaults []string
	for _, l := range losses {
		var f finding.Finding
		switch name := l.Resource.Name(); {
		case l.Default:
			defaults = append(defaults, l.Property)
			continue
		case l.Reason == Redacted:
			f = finding.New(finding.SettingRedacted, name, "%s contains a secret, so it is left out of the manifest.", l.Property)
		case l.Reason == NoSpelling:
			f = finding.New(finding.NoSpelling, name, "API version %s has no enum value %s for %s.", version, l.Value, l.Property)
		default:
			f = finding.New(finding.SettingNotExpressed, name, "API version %s has no field for %s, which is %s on the cluster.", version, l.Property, l.Value)
		}
		switch i := slices.IndexFunc(Versions, func(v string) bool { return slices.Contains(l.Elsewhere, v) }); {
		case i >= 0:
			f = f.Fix("%s", UseVersion(Versions[i]))
		case len(l.Elsewhere) > 0:
			f = f.Fix("Only API version %s supports this setting, and akshift does not write that version. "+
				"Keep the cluster's reconcile policy on skip, or adopt the cluster into Terraform.", strings.Join(l.Elsewhere, " and "))
		case l.Reason != Redacted:
			f = f.Fix("No ASO API version supports this setting. Keep the cluster's reconcile policy on skip, or turn the feature off.")
		}
		found.Add(f)
	}
	if len(defaults) > 0 {
		found.Add(finding.New(finding.DefaultNotExpressed, version, "These settings have their default values, and are left out: %s.", strings.Join(xslices.Unique(defaults), ", ")))
	}
	return found
}

// UseVersion is the remedy for a setting that another version has.
func UseVersion(version string) string {
	return "Pass --aso-version " + version + ", which supports this setting."
}

// Harden makes blockers of the findings that are harmless only while on skip.
func Harden(findings finding.List) finding.List {
	findings = slices.Clone(findings)
	for i, f := range findings {
		if f.Code == finding.SettingNotExpressed || f.Code == finding.SettingRedacted || f.Code == finding.ClusterUnsettled {
			findings[i].Severity = finding.Blocker
		}
	}
	return findings
}

func unreadFindings(c *aks.Cluster) (found finding.List) {
	for _, p := range []struct {
		part    aks.Part
		message string
	}{
		{aks.PartGroup, "The resource group was not read. Its ResourceGroup object gets the cluster's location and no tags, " +
			"which is harmless while its reconcile policy is skip."},
		{aks.PartMaintenance, "Maintenance windows were not read. Any that exist are not adopted, and stay as they are."},
		{aks.PartExtensions, "Extensions were not read. Any that exist are not adopted, and stay as they are."},
		{aks.PartTrustedAccess, "Trusted access bindings were not read. Any that exist are not adopted, and stay as they are."},
		{aks.PartFleet, "Fleet membership was not read. If the cluster is a fleet member, the membership is not adopted, and stays as it is."},
	} {
		if !c.Knows(p.part) {
			found.Add(surroundings.Unread(c, p.part, p.message))
		}
	}
	for _, r := range c.WithPools() {
		if r.State() != "" && !r.Succeeded() {
			found.Add(finding.New(finding.ClusterUnsettled, r.Name(), "Its provisioning state is %s.", r.State()))
		}
	}
	if c.Doc.Get("location").Text() == "" {
		found.Add(finding.New(finding.DocumentIncomplete, c.Name(), "The cluster's JSON has no location."))
	}
	return found
}
