package operator

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/gitops"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/verify"
	"github.com/akshift/akshift/internal/xslices"
)

// This file holds the pools and other children that were made outside the manifests.

func kindOf(r aks.Resource) *aso.Kind {
	return xslices.First(aso.Kinds, func(k *aso.Kind) bool { return k.ARM == r.Kind() })
}

// children returns those of a cluster that somebody made, pools first.
func children(c *aks.Cluster) []aks.Resource {
	all := slices.Concat(c.WithPools()[1:], xslices.FlatMap(aso.Children, func(k *aso.Kind) []aks.Resource { return c.All(k.ARM) }))
	return slices.DeleteFunc(all, func(r aks.Resource) bool { return r.InstalledByAKS() || r.Property("mode").Is("ManagedSystem") })
}

// findMissing notes each child that no object stands for.
func (s *survey) findMissing(d *gitops.Draft) {
	if len(s.Resources) == 0 {
		return
	}
	cluster, holdsCluster := s.objectOf(s.cluster.ID())
	s.noteUnlisted()
	around := sync.OnceValue(func() *survey { return &survey{Comparison: verify.Compare(s.cluster, d.Checkout())} })
	for _, r := range children(s.cluster) {
		if _, described := s.objectOf(r.ID()); described {
			continue
		}
		kind := kindOf(r)
		left := editor.LeftAlone{Resource: s.address(), Setting: kind.Name + " " + r.Name(), Reason: editor.Inexpressible}
		switch elsewhere, outside := around().objectOf(r.ID()); {
		case outside:
			s.findings.Add(elsewhere.Source().Finding(finding.InputUnread, "metadata.name", "This object describes %s, "+
				"but is outside the folder that you passed.", r.Name()).
				Fix("Pass a folder that contains all of the cluster's manifests."))
		case !holdsCluster:
			left.Detail = "The manifests do not contain the cluster itself, so another tool may manage this resource. " +
				"Applying the manifests does not change it."
			s.leftAlone = append(s.leftAlone, left)
		case cluster.Legacy() && kind != aso.Pool:
			left.Detail = "CAPZ's legacy API cannot describe this resource exactly. Applying the manifests does not change it."
			s.leftAlone = append(s.leftAlone, left)
		default:
			missing := s.about(cluster, jsondoc.Split("metadata.name"))
			missing.Resource, missing.Name = kind.Name+" "+r.Name(), r.Name()
			missing.Impact, missing.Effect = aks.NoImpact, "This resource was created outside the manifests. "+
				"The operator does not manage it, and would not recreate it."
			missing.key, missing.missing, missing.advice = driftKey{resource: r.ID().Key()}, r, "Add an object for it. `akshift adopt` writes one."
			s.drift = append(s.drift, missing)
		}
	}
}

// noteUnlisted says of which children it is not known whether any was made. That is undecided if Azure refused to tell.
func (s *survey) noteUnlisted() {
	unlisted := slices.DeleteFunc([]aks.Part{aks.PartMaintenance, aks.PartExtensions, aks.PartTrustedAccess, aks.PartFleet}, s.cluster.Knows)
	if len(unlisted) == 0 {
		return
	}
	code := finding.PartUnread
	if slices.ContainsFunc(s.cluster.Unread, func(u aks.Unread) bool { return slices.Contains(unlisted, u.Part) }) {
		code = finding.NotChecked
	}
	s.findings.Add(finding.New(code, s.cluster.Name(), "These child resources were not read, so akshift cannot tell whether the manifests lack any: %s.", xslices.Join(unlisted, ", ")).
		Fix("Read the cluster from Azure with the Reader role, or from a file made by `akshift snapshot`."))
}

// addMissing adds the objects for the children among some drift, and notes why any is refused. Each try renders
// the folder, so once the first child of a kind is there as their model, the others are tried together.
func (d *Draft) addMissing(pending []drift, why map[driftKey]string) {
	missing := xslices.Filter(xslices.Map(pending, func(found drift) aks.Resource { return found.missing }), func(r aks.Resource) bool { return r.Doc.Exists() })
	for _, kind := range xslices.Unique(xslices.Map(missing, aks.Resource.Kind)) {
		children := xslices.Filter(missing, func(r aks.Resource) bool { return r.Kind() == kind })
		for i, r := range children {
			if i == 1 && len(children) > 2 && d.addChildren(children[1:]...) == nil {
				break
			}
			if err := d.addChildren(r); err != nil {
				why[driftKey{resource: r.ID().Key()}] = "akshift cannot add an object for it: " + err.Error() + ". `akshift adopt` writes one."
			}
		}
	}
}

// addChildren adds the objects for children of one kind, of a cluster whose own object is in the manifests. It adds all or none.
func (d *Draft) addChildren(children ...aks.Resource) error {
	s := &survey{Comparison: d.Compare(), cluster: d.cluster}
	cluster, _ := s.objectOf(d.cluster.ID())
	model, found := s.modelFor(children[0], cluster)
	if !found || cluster.Rival {
		return errors.New("the manifests have no single object to use as a template")
	}
	if slices.ContainsFunc(children, func(r aks.Resource) bool { return stopped(d.cluster, r) && !(aks.Pool{Resource: r}).Autoscaled() }) {
		return errors.New(poolStopped)
	}
	if doubt := d.doubt(s); doubt != "" {
		return fmt.Errorf("%s could not be checked, and may already describe it", doubt)
	}
	var additions []manifest.Addition
	versions := map[string]string{} // The API version of each child's object, by the key of its ID.
	before := *d.Draft
	for _, r := range children {
		child, err := s.objectFor(r, model, cluster)
		if err != nil {
			return err
		}
		versions[r.ID().Key()] = child.Ref().Version()
		if addition, edits := s.Beside(model.Resource, child, r); len(edits) == 0 {
			additions = append(additions, addition)
		} else if len(children) > 1 {
			return errors.New("each child edits the list that the next is added to")
		} else if refused := d.Set(edits...); len(refused) > 0 {
			return refused[0].Err
		}
	}
	if len(additions) > 0 {
		if err := d.Add(additions...); err != nil {
			return err
		}
	}
	// A child that the operator leaves alone is better than one that it would change.
	if change, found := xslices.Find(d.survey().drift, func(found drift) bool {
		return versions[found.key.resource] != "" && (found.Impact != aks.NoImpact || found.setting == nil)
	}); found {
		*d.Draft = before
		return fmt.Errorf("an object in API version %s would not match its %s", versions[change.key.resource], cmp.Or(change.Property, "owner"))
	}
	return nil
}

// doubt names an input that may describe a child, for all that could be read of it, or returns "".
func (d *Draft) doubt(s *survey) string {
	if m, found := xslices.Find(s.Resources, unnamed); found {
		return resourceOf(m)
	}
	report, err := d.Verify(d.cluster)
	if err != nil {
		return "the folder"
	}
	own := xslices.Map(verify.Objects(d.cluster, d.Repository), func(o manifest.Object) string { return o.Kind() + " " + o.Name() })
	return xslices.First(report.Inputs, func(in verify.Input) bool {
		return in.Outcome == verify.Undecided && !slices.Contains(own, in.Name) && !strings.HasPrefix(in.Name, aso.Cluster.Name+" ")
	}).Name
}

// modelFor returns the object that is most like a new child's: the last of its kind, another child, or the cluster's.
func (s *survey) modelFor(r aks.Resource, cluster verify.Compared) (verify.Compared, bool) {
	kind := kindOf(r)
	candidates := xslices.Filter(s.Resources, func(m verify.Compared) bool {
		if kind == aso.Pool {
			return s.CanModelPool(m.Resource)
		}
		return m.ID.Equal(cluster.ID) || slices.Contains(aso.Children, aso.KindOf(m.ASO()))
	})
	likeness := func(m verify.Compared) int {
		switch inline := aso.KindOf(m.By.Object) == aso.Cluster; {
		case m.ID.Kind() == r.Kind() && !inline:
			return 2
		case m.ID.Kind() != aks.KindCluster:
			return 1
		}
		return 0
	}
	if len(candidates) == 0 {
		return verify.Compared{}, false
	}
	slices.Reverse(candidates)
	return slices.MaxFunc(candidates, func(a, b verify.Compared) int { return likeness(a) - likeness(b) }), true
}

// objectFor returns a child as an object of ASO, in the API version of its siblings.
func (s *survey) objectFor(r aks.Resource, model, cluster verify.Compared) (kube.Object, error) {
	kind := kindOf(r)
	typ, owner := kind.Beside(cluster.Ref().Version()), jsondoc.Value{}.With("name", jsondoc.String(cluster.Name()))
	like := kube.New(typ.In("", ""))
	if aso.KindOf(model.ASO()) == kind {
		typ, like = model.Ref().Type, model.ASO()
	}
	if byID := model.Get("spec.owner.armId"); byID.Is(string(cluster.ID)) {
		owner = model.Get("spec.owner")
	}
	if !kind.Knows(typ.Version()) && !like.Has("spec") {
		return kube.Object{}, fmt.Errorf("akshift has no schema for %s in API version %s", kind.Name, typ.Version())
	}
	spec, losses := kind.PinnedLike(s.cluster, r, like)
	if r.Property("configurationProtectedSettings").Len() > 0 {
		return kube.Object{}, errors.New("it has protected settings, which need a Secret")
	}
	// Once it has an object, the operator would send the resource without these.
	for _, l := range losses {
		if !l.Default && !aks.KeptIfOmitted(r.Kind(), l.Path) {
			return kube.Object{}, fmt.Errorf("API version %s cannot express its %s", typ.Version(), l.Property)
		}
	}
	return kube.New(typ.In("", aso.KubeName(cluster.Name()+"-"+r.Name()))).Set("spec", spec.With("owner", kind.OwnerOf(r, owner))), nil
}
