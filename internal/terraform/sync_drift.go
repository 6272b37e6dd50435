package terraform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/verify"
	"github.com/akshift/akshift/internal/xslices"
)

// describe returns the drift for each difference of a resource, with what an apply would do about it.
func (c *comparison) describe(p pair, differences []azurerm.Difference) []editor.Drift {
	verdicts := map[string]finding.List{}
	return xslices.Map(differences, func(d azurerm.Difference) editor.Drift {
		if verdicts[d.Family] == nil {
			verdicts[d.Family] = c.judge(p, xslices.Filter(differences, func(other azurerm.Difference) bool { return other.Family == d.Family }))
		}
		drift := editor.Drift{Resource: p.Address, Attribute: d.String(), Property: d.PropertyName(), Sensitive: c.isSensitive(d) || c.comesFromSecret(p, d)}
		if !d.Resource.Equal(c.cluster.ID()) {
			drift.Name = d.Resource.Name()
		}
		if !drift.Sensitive {
			drift.Code, drift.Live = editor.JSON(d.Code), editor.JSON(d.Live)
		}
		drift.At, _ = c.found.Origin(p.Address, d.Location)
		drift.Impact, drift.Effect = aks.NoImpact, "An apply changes nothing in Azure."
		if f, found := verdictOn(d, verdicts[d.Family]); found && !d.Companion {
			drift.Impact, drift.Effect, drift.Harmful = aks.Impact(f.Change.Impact), cmp.Or(f.Change.Effect, f.Message), f.Severity == finding.Blocker
		}
		if d.Impact != "" {
			drift.Impact, drift.Effect, drift.Harmful = d.Impact, "", true
		}
		drift.Effect = strings.TrimSpace(drift.Effect + " " + d.Note)
		return drift
	})
}

// isSensitive reports whether one of the values is or holds a secret.
func (c *comparison) isSensitive(d azurerm.Difference) bool {
	inDocument := aks.Redact(d.Resource.Kind(), jsondoc.Value{}.WithPath(d.Property, d.Code))
	return d.Sensitive || aks.IsRedacted(inDocument) || aks.IsRedacted(d.Live) || slices.ContainsFunc(leavesOf(d.Code), c.holdsSecret)
}

// comesFromSecret reports whether the code computes its value from an input that is sensitive.
func (c *comparison) comesFromSecret(p pair, d azurerm.Difference) bool {
	return c.masked.Knows(p.Address, d.Location) < c.found.Knows(p.Address, d.Location)
}

// holdsSecret reports whether text has the value of an input that is sensitive. A short one counts only as the whole.
func (c *comparison) holdsSecret(text string) bool {
	return slices.ContainsFunc(c.secrets, func(secret string) bool {
		return text == secret || len(secret) >= shortestSecret && strings.Contains(text, secret)
	})
}

func leavesOf(v jsondoc.Value) (texts []string) {
	for _, leaf := range v.Leaves() {
		texts = append(texts, leaf.Text())
	}
	return texts
}

// judge has verify say what a plan would do that has some differences of a resource, and no others.
func (c *comparison) judge(p pair, differences []azurerm.Difference) finding.List {
	before, typ := p.live.State(), p.Type
	if typ == azurerm.Patch { // It sends the live resource with its own values.
		typ = azurerm.Generic
	}
	if name := c.rotation(p); name != "" {
		before = before.With(rotationPath[p.Type], jsondoc.String(name))
	}
	after := before
	for _, d := range differences {
		after = d.Planned(after)
	}
	actions, causes := jsondoc.Strings("update"), azurerm.ReplacePaths(p.Type, before, after)
	if len(causes) > 0 {
		actions = jsondoc.Strings("delete", "create")
	}
	change := jsondoc.Object(jsondoc.Fields{
		"actions": actions, "before": before, "after": after, "replace_paths": jsondoc.From(causes),
		"importing": jsondoc.Object(nil), // As after an import, what the code lacks was never in it.
	})
	entry := jsondoc.Of(jsondoc.Fields{"address": jsondoc.String(p.Address), "mode": jsondoc.String("managed"), "type": jsondoc.String(typ), "change": change})
	plan := jsondoc.MustParse(`{"format_version": "1.2", "planned_values": {}}`).With("resource_changes", jsondoc.Array(entry))
	return changesIn([]byte(plan.String()))
}

// changesIn returns verify's findings about the changes in a plan, the gravest first.
func changesIn(plan []byte) finding.List {
	report, err := verify.Plan(plan)
	if err != nil {
		return finding.List{{Message: sentence(err), Severity: finding.Unchecked, Change: &finding.Change{Impact: string(aks.Unclassified)}}}
	}
	found := xslices.Filter(report.Findings, func(f finding.Finding) bool { return f.Change != nil })
	slices.SortStableFunc(found, func(a, b finding.Finding) int {
		return slices.Index(aks.Scale, aks.Impact(b.Change.Impact)) - slices.Index(aks.Scale, aks.Impact(a.Change.Impact))
	})
	return finding.Overrides{}.Apply(found)
}

// verdictOn returns the gravest finding about a difference or, if there is none, about its family.
func verdictOn(d azurerm.Difference, found finding.List) (finding.Finding, bool) {
	own := xslices.Filter(found, func(f finding.Finding) bool { return finding.Names(d.String(), f.Change.Attribute) })
	return xslices.Find(append(own, found...), func(finding.Finding) bool { return true })
}

var rotationPath = map[azurerm.Type]string{azurerm.Cluster: azurerm.DefaultPoolBlock + ".0." + rotation, azurerm.Pool: rotation}

const rotation = "temporary_name_for_rotation"

// rotation returns the name of the pool that stands in while the provider rebuilds one, or "".
func (c *comparison) rotation(p pair) string {
	pool := c.edited.Config(p.Address)
	if blocks, _ := pool.Blocks(azurerm.DefaultPoolBlock); len(blocks) > 0 {
		pool = blocks[0]
	}
	name, _ := pool.Attribute(rotation)
	return azurerm.JSON(name).Text()
}

// instruction says in sentences what a person must do about a difference, which is alone if no other goes with it.
func (c *comparison) instruction(d azurerm.Difference, m editor.ManualEdit, alone bool) string {
	switch {
	case m.Module != "" && c.adopts && d.OnlyIgnorable():
		return fmt.Sprintf("No input can remove this difference. In the code of %s, add %s to ignore_changes.", m.Module, d)
	case m.Module != "" && c.adopts && alone:
		return m.Module + " has no input for this setting. Add an input, and run the same command again."
	case m.Module != "" && c.adopts:
		return fmt.Sprintf("%s has no input for %s. Add an input, and run the same command again.", m.Module, d)
	case m.Module != "":
		return fmt.Sprintf("%s: %s has no input that akshift can use for %s. Set an input by hand, or upgrade to a version of the module that has one.", m.At, m.Module, d)
	}
	var what string
	switch fix := d.Fixes[0]; {
	case fix.Action == azurerm.AddBlock:
		what = "add the block " + d.Name
	case fix.Action == azurerm.RemoveBlock:
		what = "remove the block " + d.Name
	case fix.Action == azurerm.IgnoreChanges:
		what = "add " + d.String() + " to ignore_changes"
	case m.Value != "":
		what = "set " + m.Name + " to " + m.Value
	case fix.Value.IsNull():
		what = "unset " + m.Name
	default:
		what = "set " + m.Name + " to the live value"
	}
	return fmt.Sprintf("%s: %s, for this cluster only. akshift cannot make this edit, because %s.", m.At, what, m.Why)
}

// public returns the values that a diff may show wherever they are: Azure's, and those of the drift.
func (c *comparison) public() (texts []string) {
	for _, p := range c.pairs {
		texts = append(texts, publicIn(p.live.State())...)
	}
	for _, d := range c.drift {
		if code, err := jsondoc.Parse([]byte(d.Code)); err == nil {
			texts = append(texts, leavesOf(code)...)
		}
	}
	ca := c.cluster.Property("httpProxyConfig.trustedCa").Text()
	return slices.DeleteFunc(texts, func(text string) bool { return text == ca || slices.Contains(c.secrets, text) })
}

// publicIn returns the values in the state of a live resource that a diff may show.
func publicIn(state jsondoc.Value) []string {
	ca := state.Get("http_proxy_config.0.trusted_ca").Text()
	return slices.DeleteFunc(leavesOf(state), func(text string) bool { return text == ca })
}
