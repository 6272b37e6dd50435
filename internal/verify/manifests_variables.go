package verify

import (
	"regexp"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

// variableCheck finds the values that are yet to be filled in, in the objects of one cluster.
type variableCheck struct {
	subscription string
	// literal holds the texts that only look like such values: those that Flux leaves as they are or,
	// where that does not substitute, the cluster's own.
	literal map[string]bool
}

func newVariableCheck(c *aks.Cluster, own []member) variableCheck {
	check := variableCheck{c.ID().Subscription(), map[string]bool{}}
	for _, r := range append(slices.Clip(c.Related), c.Resource) {
		for _, v := range r.Doc.Leaves() {
			if len(check.in(v)) > 0 {
				check.literal[v.Text()] = true
			}
		}
	}
	unset := map[string]bool{}
	for _, m := range own {
		for text, literal := range m.entry.deployment.Literal {
			unset[text] = unset[text] || !literal
			check.literal[text] = !unset[text]
		}
	}
	return check
}

var (
	guid = lazyregexp.New(`^(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$`)
	// withDefault matches a variable's name, and what follows that, which may be a secret.
	withDefault = lazyregexp.New(`^(\$\{\w+)\W.*\}$`)
)

// placeholder reports whether a subscription's ID is one that only examples have.
func placeholder(subscription string) bool {
	return !guid.MatchString(subscription) || strings.Trim(subscription, "-"+subscription[:1]) == ""
}

// in returns the variables and placeholders in a value.
func (check variableCheck) in(v jsondoc.Value) []string {
	text := v.Text()
	switch id := aks.ID(text); {
	case check.literal[text], text == aks.Redaction:
	case strings.ContainsAny(text, "${#<_") && manifest.Variable.MatchString(text):
		found := manifest.Variable.FindAllString(strings.ReplaceAll(aks.RedactText(text), aks.Redaction, ""), -1)
		return xslices.Map(found, func(name string) string { return withDefault.ReplaceAllString(name, "$1}") })
	case id.Valid() && placeholder(id.Subscription()) && !strings.EqualFold(id.Subscription(), check.subscription):
		return []string{string(id.SubscriptionID())}
	}
	return nil
}

// sentFields lists where a value can reach Azure, or decide what does.
var sentFields = []jsondoc.Path{{"spec"}, {"metadata", "name"}, {"metadata", "annotations", aso.PolicyAnnotation}}

// findings returns one for each variable in an object.
func (check variableCheck) findings(o manifest.Object) (found finding.List) {
	for _, use := range xslices.UniqueBy(check.uses(o), func(u use) string { return u.name }) {
		f := finding.New(finding.VariableUnset, subjectOf(o), "%s has the unsubstituted variable %s.", use.path, use.name)
		if !strings.HasPrefix(use.name, "$") {
			f = finding.New(finding.VariableUnset, subjectOf(o), "%s has the placeholder %s.", use.path, use.name).Fix("Replace the placeholder with the real value.")
		}
		f.Change = &finding.Change{Attribute: use.name, Impact: string(aks.Unclassified)}
		found.Add(f.At(use.File, use.Line))
	}
	return found
}

// use is one occurrence of a variable.
type use struct {
	manifest.Place
	name string
	path jsondoc.Path
}

func (check variableCheck) uses(o manifest.Object) (all []use) {
	for path, v := range o.Leaves() {
		if !slices.ContainsFunc(sentFields, path.HasPrefix) || slices.Contains(path, "operatorSpec") {
			continue
		}
		for _, name := range slices.Concat(check.in(v), check.in(jsondoc.String(path[len(path)-1]))) {
			all = append(all, use{o.Place(path), name, path})
		}
	}
	return all
}

// unset returns a resource in which each setting with a variable is unknown.
func (check variableCheck) unset(m capz.Resource) capz.Resource {
	for path, v := range m.Get("spec").Leaves() {
		if len(check.in(v)) > 0 && path[0] != "owner" && path[0] != "azureName" {
			m.Value = m.WithPath(jsondoc.Path{"spec"}.Join(path...), aso.Unset)
		}
	}
	for path := range m.Get("spec").Leaves() { // A key may be any, so its whole mapping is unknown.
		if len(path) > 1 && len(check.in(jsondoc.String(path[len(path)-1]))) > 0 {
			m.Value = m.WithPath(jsondoc.Path{"spec"}.Join(path[:len(path)-1]...), aso.Unset)
		}
	}
	return m
}

// without returns the findings about a resource, but for those that come of taking a variable for
// its value. CAPZ's rules do that, and the legacy API carries a value to other fields.
func (check variableCheck) without(found finding.List, m capz.Resource, sources []*entry) finding.List {
	uses := xslices.FlatMap(sources, func(e *entry) []use { return check.uses(e.Object) })
	return xslices.Filter(found, func(f finding.Finding) bool {
		return !slices.ContainsFunc(uses, func(u use) bool {
			sameLine := f.File == u.File && f.Line == u.Line
			return strings.Contains(f.Message, strings.TrimSuffix(u.name, "}")) || sameLine && (m.Legacy() || f.Code == finding.ValueUnknown)
		})
	})
}

// mayBe reports whether some values of its variables make a text into a name, in any letter case.
func mayBe(text, name string) bool {
	pattern := strings.Join(xslices.Map(manifest.Variable.Split(text, -1), regexp.QuoteMeta), ".*")
	return text == unknown || regexp.MustCompile("(?is)^"+pattern+"$").MatchString(name)
}
