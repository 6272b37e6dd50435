package verify

import (
	"cmp"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
)

// change is what would be done to one setting, and the verdict on that.
type change struct {
	aks.Change
	kind aks.Kind
	// unknown is set if To is not known yet, and deliberate if what it lacks was taken out by choice.
	unknown, deliberate bool
	// reset is set if To is not in the request, but is the default that Azure goes back to without it.
	reset bool

	// subject and attribute name the origin, and sensitive keeps both values out of sight.
	subject, attribute string
	sensitive          bool

	impact aks.Impact
	// code, why and remedy replace those of the impact.
	code        finding.Code
	why, remedy string
}

var outcomes = map[aks.Impact]struct {
	code        finding.Code
	consequence string
}{
	aks.InPlace:      {finding.ChangeInPlace, "This is an in-place update."},
	aks.Reimages:     {finding.ChangeReimages, "This change reimages nodes."},
	aks.Rebuilds:     {finding.ChangeRebuilds, "The node pool is deleted and recreated."},
	aks.Irreversible: {finding.ChangeIrreversible, "This change cannot be undone."},
	aks.Rejected:     {finding.ChangeRejected, "Azure rejects this change."},
	aks.Replaces:     {finding.ChangeReplaces, "This change replaces the resource."},
	aks.Unclassified: {finding.ChangeUnclassified, "akshift does not know the impact of this change."},
}

// longestValue is how much of a value a sentence holds.
const longestValue = 120

// shown returns a value as JSON, or "" if there is none that may be shown.
func (c change) shown(v jsondoc.Value) string {
	if c.sensitive || !v.Exists() {
		return ""
	}
	return v.String()
}

// said returns a value for a sentence.
func (c change) said(v jsondoc.Value) string {
	switch text := []rune(c.shown(v)); {
	case c.sensitive:
		return "a sensitive value"
	case len(text) == 0 || string(text) == `""`:
		return "not set"
	case len(text) > longestValue: // Keys differ at their ends.
		return string(text[:longestValue/2]) + "…" + string(text[len(text)-longestValue/2:])
	default:
		return string(text)
	}
}

func (c change) finding() finding.Finding {
	outcome, wanted := outcomes[c.impact], c.said(c.To)
	if c.unknown {
		wanted = "a value that is not known yet"
	}
	f := finding.New(cmp.Or(c.code, outcome.code), c.subject, "%s: %s → %s. %s", c.attribute, c.said(c.From), wanted, cmp.Or(c.why, outcome.consequence))
	f.Change = &finding.Change{Attribute: c.attribute, Live: c.shown(c.From), Wanted: c.shown(c.To), Impact: string(c.impact), Effect: cmp.Or(c.why, outcome.consequence)}
	f.Remedy = cmp.Or(c.remedy, f.Remedy)
	return f
}

// noting returns c with one more sentence about what it does.
func (c change) noting(sentence string) change {
	c.why = cmp.Or(c.why, outcomes[c.impact].consequence) + " " + sentence
	return c
}

// keeping returns c with the remedy of writing the live value in a field.
func (c change) keeping(field string) change {
	switch {
	case c.remedy != "" || c.impact == aks.Unclassified && c.code == "":
	case c.sensitive || len(c.shown(c.From)) > longestValue:
		c.remedy = "To avoid it, give " + field + " its live value."
	case c.From.Text() == "" && c.From.Len() == 0:
		c.remedy = "To avoid it, leave out " + field + "."
	default:
		c.remedy = "To avoid it, set " + field + " to " + c.shown(c.From) + "."
	}
	return c
}
