package verify

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/gitops"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

// unknown stands for a part of an ID that the manifests do not tell.
const unknown = "*"

// anyCluster is assumed while it is not known which cluster an object is about.
var anyCluster = &aks.Cluster{Resource: aks.Resource{Doc: jsondoc.Value{}.With("id", jsondoc.String(aks.ClusterID(unknown, unknown, unknown)))}}

// survey is the objects of a repository, sorted by what they are about.
type survey struct {
	*gitops.Repository
	*capz.Index
	entries []*entry
	// written holds each entry under its own name and those of the objects that it embeds.
	written map[writtenName]*entry
	// subjects holds the entries about each cluster, by [clusterKey], and about each other resource, by [aso.Unplaced].
	subjects map[string][]*entry
	// followed holds the objects of controllers whose folders were rendered, and clusterFolders those with a cluster's objects.
	followed       map[controllerKey]bool
	clusterFolders []string
	// tenants holds the names of the clusters in each resource group.
	tenants map[string]sets.Set[string]
}

type writtenName struct {
	manifest.Name
	scope string
}

// entry is an object as it is deployed, and what has been found about it.
type entry struct {
	manifest.Object
	deployment *gitops.Deployment
	position   int
	// resources are those that it leads to, in [anyCluster].
	resources []capz.Resource

	judged   bool
	findings finding.List
}

// newSurvey takes nil for an empty repository.
func newSurvey(r *gitops.Repository) *survey {
	s := &survey{
		Repository: cmp.Or(r, new(gitops.Repository)),
		written:    map[writtenName]*entry{}, subjects: map[string][]*entry{}, tenants: map[string]sets.Set[string]{},
		followed: map[controllerKey]bool{},
	}
	var graph capz.Graph
	for i, d := range s.Deployments {
		s.followed[controllerKeyOf(d.By)] = d.By.Exists()
		for _, o := range d.Objects {
			s.entries = append(s.entries, &entry{Object: o, deployment: &s.Deployments[i], position: len(graph)})
			graph = append(graph, o)
		}
	}
	s.Index = graph.Index()
	expand, originals := s.Expander(anyCluster), map[string]string{}
	for _, f := range s.Files {
		originals[f.Path] = f.Original
	}
	for _, e := range s.entries {
		e.resources = expand(e.Object)
		s.file(e, originals)
	}
	s.clusterFolders = xslices.Unique(s.clusterFolders)
	return s
}

// file enters an entry in the survey's tables. Originals has [gitops.File.Original] by path.
func (s *survey) file(e *entry, originals map[string]string) {
	for _, o := range append(capz.Contents(e.Object), e.Object) {
		s.written[writtenName{manifest.NameOf(o.Object), o.Scope}] = e
	}
	for _, key := range xslices.Unique(xslices.Map(e.resources, subjectKey)) {
		s.subjects[key] = append(s.subjects[key], e)
	}
	for _, m := range xslices.Filter(e.resources, func(m capz.Resource) bool { return m.Cluster() != "" }) {
		s.clusterFolders = append(s.clusterFolders, e.deployment.Name, path.Dir(originals[e.Place(nil).File]))
		if group := aso.KubeName(m.ID.Group()); m.ID.Kind() == aks.KindCluster {
			s.tenants[group] = s.tenants[group].Union(sets.New(m.ID.Name()))
		}
	}
}

func (s *survey) entryOf(o manifest.Object) *entry {
	return s.written[writtenName{manifest.NameOf(o.Object), o.Scope}]
}

func subjectKey(m capz.Resource) string {
	if cluster := m.Cluster(); cluster != "" {
		return clusterKey(cluster.Group(), cluster.Name())
	}
	if m.ID.Kind() == aks.KindGroup {
		return clusterKey(m.ID.Name(), "")
	}
	return aso.Unplaced(m.ID)
}

// clusterKey has names as objects have them, since an owner may be known by that alone.
func clusterKey(group, name string) string { return aso.KubeName(group) + " " + aso.KubeName(name) }

// member is an ASO object of a cluster, or of something that the cluster uses, with the entry that it comes from.
type member struct {
	capz.Resource
	entry *entry
}

// description is what a repository holds about one cluster.
type description struct {
	// own holds the objects of the cluster and its children, then of its resource group.
	own []member
	// used holds those of its networks, identities and the like.
	used []member
}

func (d description) has(id aks.ID) bool {
	return slices.ContainsFunc(d.own, func(m member) bool { return m.ID.Equal(id) })
}

// about returns what the repository holds about a cluster.
func (s *survey) about(c *aks.Cluster) (d description) {
	if len(s.entries) == 0 {
		return d
	}
	id, used := c.ID(), aso.UsedBy(c)
	keys := slices.AppendSeq([]string{clusterKey(id.Group(), id.Name()), clusterKey(unknown, id.Name()), clusterKey(id.Group(), "")}, maps.Keys(used))
	for _, resource := range used {
		keys = append(keys, clusterKey(resource.Group(), ""))
	}
	entries := xslices.FlatMap(xslices.Unique(keys), func(key string) []*entry { return s.subjects[key] })
	var groups []member
	expand := s.Expander(c)
	for _, e := range inOrder(entries) {
		for _, m := range expand(e.Object) {
			switch {
			case aso.Concerns(m.ASO(), m.ID, id) && aso.KindOf(m.ASO()) != nil:
				d.own = append(d.own, member{m, e})
			case aso.KindOf(m.ASO()) == aso.Group && id.Within(m.ID):
				groups = append(groups, member{m, e})
			case used[aso.Unplaced(m.ID)] != "":
				m.ID = used[aso.Unplaced(m.ID)]
				d.used = append(d.used, member{m, e})
			}
		}
	}
	if len(d.own) == 0 {
		d.used, groups = append(d.used, groups...), nil
	}
	d.own = append(d.own, groups...)
	return d
}

// inOrder returns entries as the repository has them, each once.
func inOrder(entries []*entry) []*entry {
	slices.SortFunc(entries, func(a, b *entry) int { return a.position - b.position })
	return slices.Compact(entries)
}

// clusters returns, for a [Reader], those that the objects are about.
func (s *survey) clusters() (refs []string) {
	for _, e := range s.entries {
		refs = append(refs, xslices.Map(e.resources, refOf)...)
	}
	return xslices.UniqueBy(xslices.Filter(refs, func(ref string) bool { return ref != "" }), strings.ToLower)
}

// refOf names the cluster of a resource as far as the manifests do. It returns "" if they name none.
func refOf(m capz.Resource) string {
	switch id := m.Cluster(); {
	case !id.Valid() || id.Kind() != aks.KindCluster || manifest.Variable.MatchString(string(id)):
		return ""
	case id.Group() == unknown:
		return id.Name()
	case id.Subscription() == unknown:
		return id.Short()
	default:
		return string(id)
	}
}
