package operator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/verify"
	"github.com/akshift/akshift/internal/xslices"
)

// survey is how one version of the manifests differs from the cluster.
type survey struct {
	verify.Comparison
	cluster   *aks.Cluster
	drift     []drift
	leftAlone []editor.LeftAlone
	findings  finding.List
}

// drift is an [editor.Drift] with what it takes to end it.
type drift struct {
	editor.Drift
	key driftKey
	// setting is the path of one that differs, and missing a child that has no object.
	setting jsondoc.Path
	missing aks.Resource
	// advice is for the user, if the edit does not end it.
	advice string
	// held says why no edit is right. It is "" if one is to be tried.
	held string
}

// driftKey stays the same while the manifests are edited.
type driftKey struct{ resource, property string }

func (d drift) is(other drift) bool { return d.key == other.key }

const setByHand = "Set the live value by hand."

func (d *Draft) survey() *survey {
	s := &survey{Comparison: d.Compare(), cluster: d.cluster}
	for _, m := range s.Resources {
		switch {
		case m.Live.Doc.Exists():
			s.compare(m)
		case m.Gone && !unnamed(m):
			s.gone(m)
		}
	}
	s.findMissing(d.Draft)
	return s
}

// unnamed reports whether a variable hides which resource an object stands for.
func unnamed(m verify.Compared) bool { return manifest.Variable.MatchString(m.ID.Name()) }

// address names the cluster's object, or else the first that is about the cluster.
func (s *survey) address() string {
	if len(s.Resources) == 0 {
		return ""
	}
	m, found := s.objectOf(s.cluster.ID())
	if !found {
		m = s.Resources[0]
	}
	return resourceOf(m)
}

func (s *survey) objectOf(id aks.ID) (verify.Compared, bool) {
	return xslices.Find(s.Resources, func(m verify.Compared) bool { return m.ID.Equal(id) })
}

// resourceOf names the object that somebody wrote.
func resourceOf(m verify.Compared) string { return m.Source().Kind() + " " + m.Source().Name() }

func positionOf(at manifest.Place) editor.Position {
	return editor.Position{File: at.File, Line: at.Line}
}

// about returns a drift in an object, at one of its fields.
func (s *survey) about(m verify.Compared, field jsondoc.Path) drift {
	d := drift{Drift: editor.Drift{Resource: resourceOf(m), At: positionOf(m.Place(field))}, key: driftKey{resource: m.ID.Key()}}
	if !m.ID.Equal(s.cluster.ID()) {
		d.Name = m.ID.Name()
	}
	return d
}

// whenApplied says what an object does, and when if that is not now.
func whenApplied(m verify.Compared, effect string) string {
	if m.Policy == aso.Skip {
		return effect + " The object's reconcile policy is skip, so nothing is sent to Azure until that policy changes."
	}
	return effect
}

func (s *survey) compare(m verify.Compared) {
	copier := aso.NewCopier(m.ASO(), m.Live)
	for _, diff := range m.Differences {
		field := copier.Field(diff.Path)
		if isAutoscaledCount(m, diff.Path) && !pinsCount(m) || diff.Kept && filledInByAKS(s.cluster, m, diff.Change) {
			continue
		}
		d := s.about(m, field)
		d.Attribute, d.Property, d.setting, d.advice = attribute(m, field), diff.Property(), diff.Path, "akshift found no edit that removes this drift. "+setByHand
		d.key.property = strings.ToLower(d.Property)
		d.Impact, d.Effect, d.Harmful = diff.Impact, diff.Effect, diff.Harmful
		if d.held = s.whyHeld(m, diff.Change); isAutoscaledCount(m, diff.Path) {
			d.Effect = "The operator sends this count on every reconcile, which undoes the autoscaler's changes."
		}
		if !diff.Kept {
			d.Effect = whenApplied(m, d.Effect)
		}
		if d.Sensitive = aks.IsRedacted(diff.From) || aks.IsRedacted(diff.To) || secretTag(diff.Change) != ""; !d.Sensitive {
			d.Live = editor.JSON(diff.From)
			if m.At(field).Exists() { // Otherwise To is what AKS goes back to.
				d.Code = editor.JSON(diff.To)
			}
		}
		s.drift = append(s.drift, d)
	}
	s.noteFloating(m)
	s.noteLosses(m)
}

func isAutoscaledCount(m verify.Compared, setting jsondoc.Path) bool {
	return m.ID.Kind() == aks.KindPool && setting.HasPrefix(count) && aks.Pool{Resource: m.Live}.Autoscaled()
}

// pinsCount reports whether the operator keeps sending a count for a pool that its object has autoscaled. CAPZ stops that.
func pinsCount(m verify.Compared) bool {
	return m.Get("spec.count").Exists() && !m.Owned && m.Get("spec.enableAutoScaling").True()
}

// attribute returns a field of an ASO object as the user knows it. The legacy API and Cluster API have names of their own.
func attribute(m verify.Compared, field jsondoc.Path) string {
	written := m.Place(field).Field
	if strings.Contains(written.String(), "Patches") || len(written) == 0 || written.HasPrefix(jsondoc.Split("spec.resources")) {
		return field.String()
	}
	return written.String()
}

// gone notes an object whose resource Azure does not have.
func (s *survey) gone(m verify.Compared) {
	d := s.about(m, jsondoc.Split("spec.azureName"))
	d.Impact, d.Effect = aks.InPlace, fmt.Sprintf("%s does not exist in Azure, and the operator would create it.", m.ID.Name())
	if m.Policy == aso.Skip {
		d.Effect = fmt.Sprintf("%s does not exist in Azure. The object's reconcile policy is skip, so it is not ready, "+
			"and the operator would create the resource once that policy changes.", m.ID.Name())
	}
	if aso.KindOf(m.By.Object) == aso.Cluster {
		d.Impact, d.Harmful = aks.Rejected, true
		d.Effect = whenApplied(m, fmt.Sprintf("%s does not exist in Azure, and Azure rejects a cluster update that adds a node pool.", m.ID.Name()))
	}
	d.advice = "akshift does not delete manifests. If the resource was deleted on purpose, remove its object."
	s.drift = append(s.drift, d)
}

// versions are the fields that AKS keeps or moves if the manifests leave them out.
var versions = []string{"kubernetesVersion", "orchestratorVersion", "version"}

// noteFloating lists the count that the autoscaler sets, and the versions that an object does not pin.
func (s *survey) noteFloating(m verify.Compared) {
	floating := aso.KindOf(m.ASO()).Floating(s.cluster, m.Live)
	for _, field := range append([]string{"count"}, versions...) {
		live, pinned := m.Live.Property(field), m.Get("spec."+field)
		var detail string
		switch floats := slices.Contains(floating, field); {
		case !live.Exists(), field == "count" && !floats, field != "count" && pinned.Exists():
			continue
		case field != "count" && floats:
			detail = "AKS upgrades it automatically."
		case field != "count":
			detail = "The manifests set no version, so the cluster keeps its current one."
		case pinsCount(m) && slices.ContainsFunc(m.Differences, func(d verify.Difference) bool { return d.Path.HasPrefix(count) }):
			continue // It is drift.
		case pinsCount(m):
			at := m.Place(jsondoc.Split("spec.count"))
			s.findings.Add(finding.New(finding.CountPinned, resourceOf(m), "The object sets a count of %s, and the node pool's current count is %s.", pinned, live).At(at.File, at.Line))
			fallthrough
		default:
			detail = "The autoscaler sets it."
		}
		s.leftAlone = append(s.leftAlone, editor.LeftAlone{Resource: resourceOf(m), Setting: "spec." + field, Live: editor.JSON(live), Reason: editor.Floating, Detail: detail})
	}
}

// fates says what an apply does to a setting that it cannot send.
var fates = map[aks.Outcome]string{
	aks.Kept:   "Applying the manifests keeps it.",
	aks.Unused: "It has no effect with the other settings.",
	aks.Reset:  "Applying the manifests resets it.",
	aks.Wiped:  "Applying the manifests removes it.",
}

// noteLosses lists the live settings that an object cannot hold.
func (s *survey) noteLosses(m verify.Compared) {
	if len(m.Losses) == 0 {
		return
	}
	body := aso.KindOf(m.ASO()).Request(m.ASO()).Body
	for _, l := range xslices.Filter(m.Losses, func(l aso.Loss) bool { return !l.Default }) {
		outcome, _ := aks.OutcomeOf(m.Live, body, l.Path)
		fate := cmp.Or(fates[outcome], "The operator omits it, and AKS may either keep it or reset it.")
		left := editor.LeftAlone{Resource: resourceOf(m), Setting: l.Property, Reason: editor.Secret, Detail: "It contains a secret."}
		if l.Reason != aso.Redacted {
			left.Reason, left.Detail = editor.Inexpressible, m.Ref().Version()+" has no field for it."
		}
		if !aks.IsRedacted(l.Value) {
			left.Live = editor.JSON(l.Value)
		}
		if !body.GetPath(l.Path).Exists() {
			left.Detail += " " + fate
		}
		if len(l.Elsewhere) > 0 {
			left.Detail += " These API versions have the field: " + strings.Join(l.Elsewhere, ", ") + "."
		}
		s.leftAlone = append(s.leftAlone, left)
	}
}
