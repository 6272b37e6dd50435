package terraform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/xslices"
)

// This file accounts for what a comparison does not compare.

const readInFull = "Read the cluster from Azure, or from a file made by `akshift snapshot`."

// openQuestions returns a finding for each part of the code that could not be compared.
func (c *comparison) openQuestions() (found finding.List) {
	for _, p := range c.pairs {
		if p.At == (editor.Position{}) {
			continue // The edit adds it.
		}
		compared := c.compare(c.found, p)
		for _, l := range compared.Unknown {
			at, why := c.found.Origin(p.Address, l)
			f := finding.New(finding.CodeValueUnknown, p.Address, "%s was not compared, because %s.", l, why).At(at.File, at.Line)
			f.Change = &finding.Change{Attribute: l.String(), Impact: string(aks.Unclassified)}
			found.Add(f)
		}
		for _, l := range compared.Unread {
			found.Add(finding.New(finding.NotChecked, p.Address, "%s was not compared, because maintenance windows were not read.", l).Fix(readInFull))
		}
	}
	for _, r := range c.unlisted {
		found.Add(finding.New(finding.NotChecked, r.Address, "This resource was not compared, because the input does not include resources of its type.").Fix(readInFull).At(r.At.File, r.At.Line))
	}
	found.Add(xslices.Map(c.unpaired, c.notCompared)...)
	if limit, old := olderThan(c.limits, "4.0.0"); old && len(c.pairs) > 0 && !c.code.Azapi {
		found.Add(finding.New(finding.CodeValueUnknown, c.Dir, "%s, but akshift knows only the defaults of azurerm 4 and 5.", limit.reason).
			Fix("Add --rehearse: a plan with no changes shows that there is no drift."))
	}
	return slices.Concat(found, c.assumptions(), c.inputFindings())
}

// assumptions says what the comparison rests on that the user did not say, or that the code does not show.
func (c *comparison) assumptions() (found finding.List) {
	if guessed := c.code.Root.VarFiles; len(c.Root.VarFiles) == 0 && len(guessed) > 0 {
		found.Add(finding.New(finding.VarFileAssumed, c.Dir, "akshift read the code with %s, because the code describes this cluster only with those variables.", strings.Join(guessed, " and ")))
	}
	if len(c.code.Unused) > 0 {
		found.Add(finding.New(finding.VarFileUnused, c.Dir, "akshift read the code without a var file. With %s, the code gives the cluster different settings.", strings.Join(c.code.Unused, " or ")))
	}
	for _, p := range xslices.Filter(c.pairs, func(p pair) bool { return p.Type == azurerm.Cluster || p.Type == azurerm.Pool }) {
		id := cmp.Or(c.state.idAt(p.Address), p.id)
		for _, name := range [][2]string{{"name", id.Name()}, {"resource_group_name", id.Group()}} {
			code, _ := c.edited.Config(p.Address).Attribute(name[0])
			if spelt := azurerm.JSON(code).Text(); spelt != name[1] && strings.EqualFold(spelt, name[1]) {
				found.Add(finding.New(finding.CodeValueUnknown, p.Address, "%s is %q in the code, but %q in the resource ID. If the state has the ID's spelling, an apply replaces the resource.", name[0], spelt, name[1]).
					At(p.At.File, p.At.Line))
			}
		}
	}
	return found
}

func (c *comparison) notCompared(r source.Resource) finding.Finding {
	var f finding.Finding
	switch {
	case r.Unread != "":
		f = finding.New(finding.NotChecked, r.Address, "This resource was not compared, because the code of %s is not on disk.", r.Unread).
			Fix("Run `terraform init` or `terragrunt init` in %s, or check out the repository's submodules.", c.Dir)
	case r.Doubt != "":
		f = finding.New(finding.NotChecked, r.Address, "This resource was not compared, because %s.", r.Doubt).
			Fix("Pass the --var-file and --var that you plan with. Give the live cluster's name instead of a file, so that akshift reads the state.")
	default:
		f = finding.New(finding.NotChecked, r.Address, "This resource was not compared, because akshift does not know the settings of %s.", cmp.Or(string(r.Kind), string(r.Type))).
			Fix("Make a plan, and check it with `akshift verify --plan`.")
	}
	if held := xslices.Filter(c.missing, func(live aks.Resource) bool { holder, _ := c.mayHold(live); return holder == r }); len(held) > 0 {
		f.Message += " It may manage " + xslices.Join(xslices.Map(held, aks.Resource.Name), ", ") + "."
	}
	return f.At(r.At.File, r.At.Line)
}

// inputFindings says what there is to know of the cluster as it was read.
func (c *comparison) inputFindings() (found finding.List) {
	var parts []string
	for _, p := range partsInCode {
		if !c.cluster.Knows(p.part) {
			parts = append(parts, p.name)
		}
	}
	if len(parts) > 0 {
		found.Add(finding.New(finding.PartUnread, c.cluster.Name(), "These were not read, so akshift cannot tell whether the code is missing any: %s.", strings.Join(parts, ", ")))
	}
	return append(found, unsettled(c.cluster)...)
}

var applyEffects = map[azurerm.Effect]string{
	azurerm.Kept:      "An apply keeps the live value.",
	azurerm.KeptUntil: "An apply keeps the live value, but omits it from the request when it changes ",
	azurerm.Dropped:   "An apply that updates the resource omits this setting, and Azure may then keep it or reset it.",
}

// leftAlone lists the live settings that the code does not pin: what floats, what is secret, and what
// someone chose that the provider cannot hold.
func (c *comparison) leftAlone() (all []editor.LeftAlone) {
	addresses := map[aks.ID]string{}
	for _, p := range c.pairs {
		addresses[p.id] = p.Address
		for _, s := range c.compare(c.edited, p).Skipped {
			reason := editor.Floating
			if s.Reason == azurerm.NoAttribute {
				reason = editor.Inexpressible
			}
			all = append(all, editor.LeftAlone{Resource: p.Address, Setting: s.String(), Live: editor.JSON(s.Live), Reason: reason, Detail: s.Detail})
		}
	}
	for _, s := range c.translator.Settings() {
		left := editor.LeftAlone{Resource: cmp.Or(addresses[s.Resource], c.code.Address), Setting: cmp.Or(s.Attribute, s.Property), Detail: s.Detail}
		switch {
		case s.Reason == azurerm.Unreadable && (!s.Value.Exists() || aks.IsRedacted(s.Value)):
			left.Reason = editor.Secret
		case s.Default || !slices.Contains([]azurerm.Reason{azurerm.NoAttribute, azurerm.UnsupportedValue, azurerm.Unreadable}, s.Reason):
			continue
		default:
			left.Reason, left.Live, left.Detail = editor.Inexpressible, editor.JSON(s.Value), s.Detail+" "+applyEffects[s.Effect]
			if s.Until != "" {
				left.Detail += s.Until + "."
			}
		}
		all = append(all, left)
	}
	return all
}
