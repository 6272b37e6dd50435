package operator

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/gitops"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/shell"
	"github.com/akshift/akshift/internal/surroundings"
	"github.com/akshift/akshift/internal/verify"
	"github.com/akshift/akshift/internal/xslices"
)

// Folder is the manifests that a team has where adopt writes, as they are rendered.
type Folder struct {
	dir     string
	options gitops.Options
	*gitops.Repository
	survey *verify.Survey
	// named holds the objects, embedded ones too, by their names with no namespace.
	named map[manifest.Name][]manifest.Object
	// written holds those that are not embedded by their names, and namesakes by their names in Azure, in lower case.
	written, namesakes map[string][]manifest.Object
	// owned holds the objects of ASO, embedded ones too, by the names of their owners' objects.
	owned map[string][]manifest.Object
	// deployed holds each file with an object, and the folders above those.
	deployed sets.Set[string]
}

// OpenFolder reads a folder, which need not exist. With an error, it returns one that has no objects.
func OpenFolder(dir string) (*Folder, error) {
	f := &Folder{dir: dir, options: gitops.Options{Relevant: verify.Relevant, Cache: new(gitops.Cache)}}
	if !safefile.IsFolder(dir) {
		return f.showing(new(gitops.Repository)), nil
	}
	r, err := gitops.Load([]string{dir}, f.options)
	if err != nil {
		r = new(gitops.Repository)
	}
	return f.showing(r), err
}

// showing returns the folder with another content.
func (f *Folder) showing(r *gitops.Repository) *Folder {
	next := &Folder{
		dir: f.dir, options: f.options, Repository: r, survey: verify.NewSurvey(r), named: map[manifest.Name][]manifest.Object{},
		namesakes: map[string][]manifest.Object{}, written: map[string][]manifest.Object{}, owned: map[string][]manifest.Object{}, deployed: sets.Set[string]{},
	}
	for _, o := range next.objects() {
		next.index(o)
	}
	return next
}

// index enters an object in the tables, which spare each cluster of a fleet a search through all the others.
func (f *Folder) index(o manifest.Object) {
	enter := func(table map[string][]manifest.Object, key string, o manifest.Object) {
		table[key] = append(table[key], o)
	}
	enter(f.namesakes, strings.ToLower(aso.AzureName(o.Object)), o)
	enter(f.written, o.Name(), o)
	contents := capz.Contents(o)
	for _, inner := range contents {
		if aso.IsGroup(inner.Ref().Group()) {
			enter(f.owned, inner.Get("spec.owner.name").Text(), inner)
		}
	}
	for _, o := range append(contents, o) {
		name := manifest.NameOf(o.In(""))
		f.named[name] = append(f.named[name], o)
	}
	f.deployed.Insert(pathsOf(o)...)
}

// pathsOf returns the file of an object, and each folder that it is in.
func pathsOf(o manifest.Object) []string {
	paths := []string{filepath.Clean(filepath.FromSlash(o.Place(nil).File))}
	for last := paths[0]; filepath.Dir(last) != last && filepath.Base(last) != ".."; last = filepath.Dir(last) {
		paths = append(paths, filepath.Dir(last))
	}
	return paths
}

func (f *Folder) objects() []manifest.Object {
	return xslices.FlatMap(f.Deployments, func(d gitops.Deployment) []manifest.Object { return d.Objects })
}

// has reports whether the folder, which may be nil, has an object of the same name.
func (f *Folder) has(o kube.Object) bool {
	return f != nil && len(f.sameName(o)) > 0
}

// sameName returns the objects, embedded ones too, that may end up with the name and the namespace of another.
func (f *Folder) sameName(o kube.Object) []manifest.Object {
	return xslices.Filter(f.named[manifest.NameOf(o.In(""))], func(other manifest.Object) bool { return mayMeet(other.Namespace(), o.Namespace()) })
}

// mayMeet reports whether objects of two namespaces may end up in the same. One that names none may go to any.
func mayMeet(a, b string) bool { return a == b || a == "" || b == "" }

// mayBeOne reports whether two objects may end up with the same name in the same namespace.
func mayBeOne(a, b kube.Object) bool {
	return a.IsA(b.Ref().Type) && a.Name() == b.Name() && mayMeet(a.Namespace(), b.Namespace())
}

// within reports whether an object is written in one of some files or folders.
func within(o manifest.Object, paths []string) bool {
	return slices.ContainsFunc(paths, func(p string) bool { return safefile.Within(filepath.FromSlash(o.Place(nil).File), p) })
}

// deploys reports whether any rendered object is written in a file or a folder.
func (f *Folder) deploys(path string) bool { return f.deployed.Has(filepath.Clean(path)) }

// hasOutside reports whether the folder has an object of the same name, other than in some files or folders.
func (f *Folder) hasOutside(o kube.Object, paths ...string) bool {
	return slices.ContainsFunc(f.written[o.Name()], func(other manifest.Object) bool { return mayBeOne(other.Object, o) && !within(other, paths) })
}

// Unrendered says why some of the folder could not be rendered. That part may hold any cluster.
func (f *Folder) Unrendered() finding.List {
	if !slices.ContainsFunc(f.Deployments, func(d gitops.Deployment) bool { return d.Failed }) {
		return nil
	}
	return xslices.FlatMap(f.Files, func(file gitops.File) finding.List { return file.Findings })
}

// Place returns the file with a cluster's object, or "" if the folder has none.
func (f *Folder) Place(c *aks.Cluster) string {
	return xslices.First(f.survey.Compare(c).Resources, isCluster).Place(nil).File
}

func (f *Folder) syncCommand(c *aks.Cluster) string {
	return shell.Join("akshift", "sync", string(c.ID()), "--manifests", f.dir, "--write")
}

// Manifests returns the objects that the folder has for a cluster, to be checked in the place of generated ones.
func (f *Folder) Manifests(c *aks.Cluster, opts Options) *Manifests {
	comparison := f.survey.Compare(c)
	cluster := xslices.First(comparison.Resources, isCluster)
	objects := &aso.Objects{Group: comparison.Owner(cluster.Object).Object, Cluster: cluster.ASO(), Surroundings: f.surroundings(c)}
	written := append(comparison.Family(cluster.By), comparison.Namespace(cluster.Object))
	for _, m := range comparison.Resources {
		switch kind := aso.KindOf(m.ASO()); {
		case aso.KindOf(m.By.Object) == aso.Cluster, kind == aso.Group && !sameObject(m.ASO(), objects.Group):
			continue
		case kind == aso.Pool:
			objects.Pools = append(objects.Pools, m.ASO())
		case kind != aso.Group && kind != aso.Cluster:
			objects.Children = append(objects.Children, m.ASO())
		}
		written = append(written, comparison.Find(m.Source().Ref().Type, m.Source().Name(), m.Source()))
		objects.Secrets, objects.Losses = append(objects.Secrets, secretsOf(m.ASO())...), append(objects.Losses, m.Losses...)
	}
	all := xslices.Map(xslices.Filter(written, manifest.Object.Exists), func(o manifest.Object) kube.Object { return o.Object })

	opts.Namespace, opts.Version = cmp.Or(cluster.Namespace(), opts.Namespace), cluster.Ref().Version()
	opts.Credential = cluster.Annotation(aso.CredentialAnnotation)
	files := []manifest.File{{Objects: xslices.UniqueBy(all, kube.Object.Ref)}}
	m := &Manifests{Files: files, Losses: objects.Losses, cluster: c, opts: opts, objects: objects, inFolder: true}
	route := routeOf(cluster.Resource)
	// The second stage takes the annotation off, and leaves plain objects.
	if route == ASO && (cluster.Owned || opts.Route.inPlace) {
		route = Annotation
	}
	if route != opts.Route {
		mismatch := cluster.Source().Finding(finding.RouteMismatch, "kind", "The folder contains this cluster's manifests for --to %s.", route)
		m.Findings.Add(mismatch.Fix("Pass --to %s, or choose another --dir.", route))
	}
	return m
}

// generatorFlags matches those that shape generated objects, and have no say over those of a folder.
var generatorFlags = lazyregexp.New(`--(aso-version|omit-secrets|credential-secret|namespace|name)\b`)

// adviseRewriting completes each remedy that names a flag which the folder's manifests do not follow.
func (m *Manifests) adviseRewriting(found finding.List) finding.List {
	for i, f := range found {
		if flag := generatorFlags.FindString(f.Remedy); m.inFolder && flag != "" {
			found[i] = f.Fix("%s Existing files pick up %s only when they are regenerated: "+
				"run stage one with that flag and --force, without --manage, and commit the result first. "+
				"That overwrites your edits, so you may prefer to change the files by hand.", f.Remedy, flag)
		}
	}
	return found
}

// surroundings says of each resource around a cluster whether the folder has an object for it.
func (f *Folder) surroundings(c *aks.Cluster) []surroundings.Item {
	items := surroundings.Of(c)
	for i, item := range items {
		objects := f.namesakes[strings.ToLower(item.ID.Name())]
		switch o := xslices.First(objects, func(o manifest.Object) bool { return aso.StandsFor(o.Object, item) }); {
		case o.Exists():
			items[i].Adopt(o.Ref().String())
		case item.Resource.Doc.Exists():
			items[i].Reason = "The folder already contains the cluster, without this resource."
		}
	}
	return items
}

// secretsOf returns the Secrets that hold what Azure never returns for an object.
func secretsOf(o kube.Object) (secrets []kube.Ref) {
	for _, field := range []string{"servicePrincipalProfile.secret", "windowsProfile.adminPassword", "configurationProtectedSettings"} {
		if name := o.Get("spec." + field + ".name").Text(); name != "" {
			secrets = append(secrets, kube.Secret.In(o.Namespace(), name))
		}
	}
	return secrets
}
