package verify

import (
	"cmp"
	"slices"
	"sync"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/gitops"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

// Comparison is the manifests of one cluster beside it, setting by setting, for those who edit them.
type Comparison struct {
	*capz.Index
	// Resources holds the objects of the cluster, of its children and of its resource group, and the pools in agentPoolProfiles.
	Resources []Compared
}

// Compared is an object of ASO beside its resource.
type Compared struct {
	capz.Resource
	// Live is absent if the resource was not read, or if it is Gone from Azure.
	Live        aks.Resource
	Gone        bool
	Differences []Difference
	// Losses lists the live settings that the object's API version cannot hold.
	Losses []aso.Loss
	// Rival is set if another object, which differs, stands for the same resource.
	Rival bool
}

// Difference is a setting whose live value, From, is not what an object sends, To.
type Difference struct {
	aks.Change
	Impact aks.Impact
	// Effect says in sentences what applying the object would do. Harmful is set if verify stops that.
	Effect  string
	Harmful bool
	// Kept is set for a setting that the object leaves out, to no effect.
	Kept bool
}

// Survey is a repository that is arranged once, for those who ask about many clusters.
type Survey struct {
	sorted *survey
	focus  func() *focus
}

// NewSurvey returns that of a repository.
func NewSurvey(r *gitops.Repository) *Survey {
	s := newSurvey(r)
	return &Survey{s, sync.OnceValue(func() *focus { return newFocus(s) })}
}

// Objects returns those of a repository that make up a cluster, as somebody wrote them.
func Objects(c *aks.Cluster, r *gitops.Repository) []manifest.Object { return NewSurvey(r).Objects(c) }

// Objects is [Objects] in the surveyed repository.
func (v *Survey) Objects(c *aks.Cluster) []manifest.Object {
	s := v.sorted
	return xslices.FlatMap(s.about(c).own, func(m member) []manifest.Object { return append(s.Owners(m.Resource), m.Source()) })
}

// Compare returns what a repository holds about a cluster. [Cluster] says what it could not read.
func Compare(c *aks.Cluster, r *gitops.Repository) Comparison { return NewSurvey(r).Compare(c) }

// Compare is [Compare] in the surveyed repository.
func (v *Survey) Compare(c *aks.Cluster) Comparison {
	s := v.sorted
	members := s.about(c).own
	variables := newVariableCheck(c, members)
	own := xslices.Map(members, func(m member) capz.Resource { return m.Resource })
	family, rivals := newFamily(c, xslices.Map(own, variables.unset)), byID(own)
	comparison := Comparison{Index: s.Index}
	for _, m := range slices.Concat(own, xslices.FlatMap(own, inline)) {
		compared := newObject(variables.unset(m), family).compared()
		compared.Resource = m
		compared.Rival = aso.KindOf(m.By.Object) != aso.Cluster &&
			slices.ContainsFunc(rivals[m.ID.Key()], func(other capz.Resource) bool { return !other.Equal(m.Value) })
		comparison.Resources = append(comparison.Resources, compared)
	}
	return comparison
}

func (o object) compared() (c Compared) {
	live, exists := o.live[o.ID.Key()]
	c.Live, c.Gone = live, !exists && (o.ID.Kind() == aks.KindPool || o.cluster.Knows(parts[o.ID.Kind()]))
	if !exists || o.ID.Kind() == aks.KindGroup && o.Policy == aso.Skip {
		return c
	}
	live = aso.Comparable(live)
	c.Losses = o.losses(live)
	r := o.request(live, c.Losses)
	judged := o.judged(r)
	network := xslices.First(judged, func(j change) bool { return j.kind == aks.KindCluster && aks.InNetwork(j.Path) && !j.unknown })
	for _, raw := range xslices.Filter(r.changes, func(raw change) bool { return !raw.unknown }) {
		about := xslices.Filter(judged, func(j change) bool { return slices.Equal(j.Path, raw.Path) })
		if len(about) == 0 && network.impact != "" && aks.InNetwork(raw.Path) { // One of the network's fields is judged for all.
			about = []change{network}
		}
		if len(about) > 0 {
			c.Differences = append(c.Differences, o.difference(raw.Change, about))
		}
	}
	// A rule of Azure's may name a setting that does not differ itself.
	for _, j := range judged {
		if len(c.Differences) > 0 && !slices.ContainsFunc(r.changes, func(raw change) bool { return slices.Equal(j.Path, raw.Path) }) {
			first := &c.Differences[0]
			*first = first.with(o.difference(j.Change, []change{j}))
		}
	}
	c.Differences = append(c.Differences, o.kept(live, c)...)
	return c
}

// judged returns the changes of an update that have an impact.
func (o object) judged(r Request) []change {
	changes := r.judge()
	if len(changes) > 0 { // Azure has accepted the resource as it is.
		changes = superseded(changes, o.amongPools(r).violations())
	}
	return changes
}

func (o object) difference(setting aks.Change, about []change) Difference {
	d := Difference{Change: setting}
	for _, c := range xslices.Map(about, o.caveat) {
		d = d.with(Difference{Impact: c.impact, Effect: cmp.Or(c.why, outcomes[c.impact].consequence), Harmful: c.finding().Severity == finding.Blocker})
	}
	return d
}

// with returns d with one more verdict.
func (d Difference) with(other Difference) Difference {
	if d.Effect != "" {
		other.Effect = d.Effect + " " + other.Effect
	}
	if d.Impact == "" || other.Impact.AtLeast(d.Impact) {
		d.Impact = other.Impact
	}
	d.Effect, d.Harmful = other.Effect, d.Harmful || other.Harmful
	return d
}

// kept returns the settings that are no defaults, that the object leaves out, and that Azure keeps all the same.
func (o object) kept(live aks.Resource, c Compared) (all []Difference) {
	for _, d := range aks.Diff(live.Kind(), live.Doc, o.Body) {
		outcome, _ := aks.OutcomeOf(live, o.Body, d.Path)
		judged := slices.ContainsFunc(c.Differences, func(other Difference) bool { return d.Path.HasPrefix(other.Path) })
		lost := slices.ContainsFunc(c.Losses, func(l aso.Loss) bool { return d.Path.HasPrefix(l.Path) || l.Path.HasPrefix(d.Path) })
		if omits(d) && outcome == aks.Kept && !judged && !lost && !slices.ContainsFunc(o.Unknown, d.Path.HasPrefix) && !aks.IsDefault(live.Kind(), d.Path, d.From) {
			all = append(all, Difference{Change: d, Impact: aks.NoImpact, Effect: "AKS keeps the live value, " +
				"but a new cluster created from the manifests would not have it.", Kept: true})
		}
	}
	return all
}
