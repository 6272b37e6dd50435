package azurerm

import (
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

// Setting says what became of one property of a live resource.
type Setting struct {
	Resource aks.ID `json:"resource"`
	// Path is where the property is in the resource's document.
	Path     jsondoc.Path  `json:"-"`
	Property string        `json:"property"`
	Value    jsondoc.Value `json:"value"`
	// Attribute is the attribute that holds the property or would, if any.
	Attribute string `json:"attribute,omitempty"`

	// Reason is empty if the code manages the property. The rest is then too.
	Reason Reason `json:"reason,omitempty"`
	Detail string `json:"detail,omitempty"`
	Effect Effect `json:"effect,omitempty"`
	// Until names the attributes whose change ends an effect of KeptUntil.
	Until string `json:"until,omitempty"`
	// Default is set if the value is what Azure would choose anyway.
	Default bool `json:"default"`
}

// Managed reports whether the code holds the setting, so that a plan shows drift in it.
func (s Setting) Managed() bool { return s.Reason == "" }

// AtRisk reports whether a later apply could lose a value that someone chose.
func (s Setting) AtRisk() bool { return !s.Managed() && !s.Default && s.Effect != Kept }

// Reason says why the code does not manage a setting.
type Reason string

// The reasons.
const (
	Unpinned         Reason = "unpinned"          // Azure moves it
	Unreadable       Reason = "unreadable"        // a secret, or never read back
	Unreported       Reason = "unreported"        // the document lacks it
	UnsupportedValue Reason = "unsupported-value" // the attribute cannot take the value
	NoAttribute      Reason = "no-attribute"      // the provider has no attribute for it
	Inactive         Reason = "inactive"          // an option of a feature that is off
)

// Effect says what an apply that updates the resource does to a setting that
// the code does not manage. The import itself changes nothing.
type Effect string

// The effects.
const (
	// Kept is sent back as it was read, or not touched.
	Kept Effect = "kept"
	// KeptUntil is kept until a change makes the provider rebuild the object
	// that holds it from the code alone.
	KeptUntil Effect = "kept-until"
	// Dropped is unknown to the provider, and so left out of any update that it
	// sends. Azure may keep it or reset it.
	Dropped Effect = "dropped"
)

type omission struct {
	reason Reason
	detail string
}

// claim is a row's statement on the property at path and all below it.
type claim struct {
	id        aks.ID
	path      jsondoc.Path
	attribute string
	why       *omission // nil if the attribute manages it
}

// ledger matches the rows' claims against the documents, so that no property
// goes unmentioned.
type ledger struct {
	accounts []*account
	byID     map[aks.ID]*account
}

type account struct {
	id       aks.ID
	resource aks.Resource
	claims   []claim
}

func (l *ledger) open(id aks.ID, r aks.Resource) {
	if l.byID[id] != nil {
		return
	}
	l.byID[id] = &account{id: id, resource: r}
	l.accounts = append(l.accounts, l.byID[id])
}

func (l *ledger) enter(claims []claim) {
	for _, c := range claims {
		l.byID[c.id].claims = append(l.byID[c.id].claims, c)
	}
}

func (l *ledger) settings(defaultPool aks.Pool) []Setting {
	var all []Setting
	for _, a := range l.accounts {
		w := walk{id: a.id, kind: a.id.Kind(), defaultPool: a.id == defaultPool.ID(), found: all}
		w.visit(nil, a.resource.Doc, a.claims, nil)
		all = w.found
	}
	return all
}

// walk goes through one document.
type walk struct {
	id          aks.ID
	kind        aks.Kind
	defaultPool bool
	found       []Setting
}

// visit accounts for the value at path. The claims are those at or below it,
// and nearest is the closest one above.
func (w *walk) visit(path jsondoc.Path, v jsondoc.Value, claims []claim, nearest *claim) {
	var below []claim
	for i, c := range claims {
		if len(c.path) > len(path) {
			below = append(below, c)
		} else {
			nearest = &claims[i]
		}
	}
	left := leftoverAt(w.kind, path)
	class := aks.ClassOf(w.kind, path)
	switch {
	case class == aks.ReadOnly || left.separate:
	case len(below) > 0 && v.Len() > 0, nearest == nil && !left.whole && v.Type() == jsondoc.TypeObject:
		w.descend(path, v, below, nearest)
	case v.Exists() && v.Text() == "" && v.Len() == 0 && (nearest == nil || nearest.why != nil):
		// An empty string, array or object that no attribute holds sets nothing.
	default:
		w.record(path, v, nearest, class, left)
	}
}

// descend visits v's children, and those that a row misses in it.
func (w *walk) descend(path jsondoc.Path, v jsondoc.Value, claims []claim, nearest *claim) {
	for step, child := range v.Children() {
		inside := xslices.Filter(claims, func(c claim) bool { return strings.EqualFold(c.path[len(path)], step) })
		w.visit(path.Join(step), child, inside, nearest)
	}
	for _, c := range claims {
		secretOrIgnored := c.why != nil && slices.Contains([]Reason{Unreadable, Unreported}, c.why.reason)
		if secretOrIgnored && !v.Get(c.path[len(path)]).Exists() && !v.Field(c.path[len(path)]).Exists() {
			w.record(c.path, jsondoc.Value{}, &c, aks.Setting, leftover{})
		}
	}
}

func (w *walk) record(path jsondoc.Path, v jsondoc.Value, c *claim, class aks.Class, left leftover) {
	s := Setting{Resource: w.id, Path: path, Property: strings.TrimPrefix(path.String(), "properties."), Value: v}
	switch {
	case c != nil && c.why == nil:
		s.Attribute = c.attribute
		w.found = append(w.found, s)
		return
	case c != nil:
		s.Attribute, s.Reason, s.Detail, s.Effect = c.attribute, c.why.reason, c.why.detail, Kept
	case class == aks.Moved:
		s.Reason, s.Detail, s.Effect = Unpinned, "Azure changes this value during normal operation.", Kept
	case class == aks.Secret:
		s.Reason, s.Detail, s.Effect = Unreadable, "Azure never returns this value.", Kept
	default:
		s.Reason, s.Detail = NoAttribute, "The provider has no attribute for this setting."
		s.Effect, s.Until = left.effect(w.defaultPool)
	}
	s.Default = v.Exists() && (left.implied || aks.IsDefault(w.kind, path, v))
	w.found = append(w.found, s)
}
