package operator

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/gitops"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/xslices"
)

// sharedFolder holds the objects that several clusters of a tree may need.
const sharedFolder = "shared"

// Tree adds the first stage of clusters to a folder, so that all of it builds as one. Each cluster gets a
// folder, and each shared object a file. Nothing is taken out of a kustomization.
type Tree struct {
	folder *Folder
	files  []safefile.File
	// entries holds what each kustomization above the clusters' own is to list, by its folder.
	entries map[string][]string
	// added holds the names of the objects in files, and written the paths of the clusters' own files.
	added   map[manifest.Name]bool
	written []string
	// shared waits until written is complete: an object that is in one of those files now will not stay there.
	shared []manifest.File
}

// Tree returns one to which nothing has been added.
func (f *Folder) Tree() *Tree {
	return &Tree{folder: f, entries: map[string][]string{}, added: map[manifest.Name]bool{}}
}

// memberFolder matches the name of the folder that a cluster gets.
var memberFolder = lazyregexp.New(`-[0-9a-f]{12}$`)

// IsTree reports whether the folder is that of a fleet, and has no cluster of its own.
func (f *Folder) IsTree() bool {
	entries, _ := os.ReadDir(f.dir) // One that cannot be read holds nothing.
	return !safefile.IsFile(filepath.Join(f.dir, "cluster.yaml")) && slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		return memberFolder.MatchString(e.Name()) && gitops.KustomizationIn(filepath.Join(f.dir, e.Name())) != ""
	})
}

// Files returns those that [Tree.Write] has written.
func (t *Tree) Files() []safefile.File { return t.files }

// Path returns the folder that a cluster gets.
func (t *Tree) Path(c *aks.Cluster) string { return filepath.Join(t.folder.dir, c.ID().Slug()) }

// Add adds a cluster's files, unless it returns a blocker or an error. Files that differ are overwritten only by force.
func (t *Tree) Add(m *Manifests, force bool) (finding.List, error) {
	own := xslices.Filter(m.Files, func(f manifest.File) bool { return !f.Shared })
	slug, dir := m.cluster.ID().Slug(), t.Path(m.cluster)
	if taken := t.taken(m.cluster, manifest.Objects(own)); len(taken) > 0 {
		return taken, nil
	}
	files, lost, err := t.folder.Render(m.cluster, dir, own)
	if err != nil {
		return nil, err
	}
	if _, err := safefile.Prepare(dir, files, force); err != nil {
		return nil, err
	}

	for _, f := range files {
		t.files = append(t.files, safefile.File{Name: path.Join(slug, f.Name), Data: f.Data})
		t.written = append(t.written, filepath.Join(dir, f.Name))
	}
	for _, o := range manifest.Objects(own) {
		t.added[manifest.NameOf(o)] = true
	}
	t.shared = append(t.shared, xslices.Filter(m.Files, func(f manifest.File) bool { return f.Shared })...)
	if t.folder.Place(m.cluster) == "" {
		t.entries["."] = append(t.entries["."], slug)
	}
	for _, f := range xslices.Filter(own, func(f manifest.File) bool { return f.Later != "" }) {
		t.entries[f.Later] = append(t.entries[f.Later], path.Join("..", slug, f.Later))
	}
	return lost, nil
}

// Keep notes a cluster that the folder holds already, which a new root must list too.
func (t *Tree) Keep(c *aks.Cluster) {
	if gitops.KustomizationIn(t.Path(c)) != "" {
		t.list(".", c.ID().Slug())
	}
}

// taken returns a blocker for each of a cluster's objects whose name another cluster's has.
func (t *Tree) taken(c *aks.Cluster, objects []kube.Object) (found finding.List) {
	for _, o := range objects {
		if t.added[manifest.NameOf(o)] || t.folder.hasOutside(o, t.Path(c)) {
			f := finding.New(finding.AlreadyClaimed, o.Ref().String(), "Another object in %s has this name.", t.folder.dir)
			found.Add(f.Fix("Adopt %s with another --namespace.", c.ID().Short()))
		}
	}
	return found
}

// share adds an object that is to be in the tree once. One that is there already stays as it is.
func (t *Tree) share(o kube.Object, comment string) {
	name := path.Join(strings.ToLower(o.Kind()), o.Namespace(), o.Name())
	name = strings.ReplaceAll(name, "/", ".") + ".yaml"
	switch file := path.Join(sharedFolder, name); {
	case safefile.IsFile(filepath.Join(t.folder.dir, file)):
	case t.added[manifest.NameOf(o)], t.folder.hasOutside(o, t.written...):
		return
	default:
		t.files = append(t.files, safefile.File{Name: file, Data: manifest.File{Comment: comment, Objects: []kube.Object{o}}.YAML()})
		t.added[manifest.NameOf(o)] = true
	}
	t.list(sharedFolder, name)
	t.list(".", sharedFolder)
}

// list has the kustomization of a folder list an entry, unless that is deployed in some other way.
func (t *Tree) list(folder, entry string) {
	dir := filepath.Join(t.folder.dir, folder)
	if gitops.KustomizationIn(dir) == "" || !t.folder.deploys(filepath.Join(dir, entry)) {
		t.entries[folder] = append(t.entries[folder], entry)
	}
}

// Write writes all that was added, or nothing. Its findings are about the whole tree.
func (t *Tree) Write() (finding.List, error) {
	for _, f := range t.shared {
		for _, o := range f.Objects {
			t.share(o, f.Comment)
		}
	}
	found := t.rootObstacle()
	if len(found) > 0 {
		delete(t.entries, ".")
	} else if gitops.KustomizationIn(filepath.Join(t.folder.dir, sharedFolder)) != "" {
		t.list(".", sharedFolder)
	}
	// The root comes last, so that an interruption leaves none that lists what is missing.
	for _, folder := range slices.Backward(slices.Sorted(maps.Keys(t.entries))) {
		file, err := t.kustomization(folder)
		if err != nil {
			return nil, err
		}
		t.files = append(t.files, file)
	}
	if len(t.files) == 0 {
		return found, nil
	}
	batch, err := safefile.Prepare(t.folder.dir, t.files, true)
	if err != nil {
		return nil, err
	}
	if err := batch.Commit(func(string, ...any) {}); err != nil {
		return nil, err
	}
	if err := t.builds(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s would not build with these clusters, so it is left as it was: %w", t.folder.dir, err), batch.Undo())
	}
	return found, nil
}

// builds has kustomize render the folder as it now is, if it could before.
func (t *Tree) builds() error {
	now, err := OpenFolder(t.folder.dir)
	if err != nil || len(t.folder.Unrendered()) > 0 || len(now.Unrendered()) == 0 {
		return err
	}
	return errors.New(now.Unrendered()[0].Message)
}

// rootObstacle says why the folder is not to get its first kustomization.
func (t *Tree) rootObstacle() finding.List {
	if gitops.KustomizationIn(t.folder.dir) != "" {
		return nil
	}
	listed := xslices.Map(append([]string{sharedFolder}, t.entries["."]...), func(entry string) string { return filepath.Join(t.folder.dir, entry) })
	seen, written, inRoot := maps.Clone(t.added), sets.New(t.written...), sets.New(listed...)
	for _, o := range t.folder.objects() {
		name, file := manifest.NameOf(o.Object), o.Place(nil).File
		switch {
		case o.Kind() == "", written.HasAny(pathsOf(o)...):
			continue
		case !inRoot.HasAny(pathsOf(o)...):
			return finding.List{finding.New(finding.RootNotWritten, t.folder.dir, "A new kustomization would leave out %s.", file)}
		case seen[name]:
			return finding.List{finding.New(finding.RootNotWritten, t.folder.dir, "A new kustomization would include the %s twice, once from %s.", o.Ref(), file)}
		}
		seen[name] = true
	}
	return nil
}

// kustomization returns that of a folder with the new entries.
func (t *Tree) kustomization(folder string) (safefile.File, error) {
	entries, dir := slices.Compact(slices.Sorted(slices.Values(t.entries[folder]))), filepath.Join(t.folder.dir, folder)
	later := folder != "." && folder != sharedFolder
	name, data, err := listing(dir, entries, later)
	return safefile.File{Name: path.Join(folder, name), Data: data}, err
}
