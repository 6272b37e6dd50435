package operator

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/gitops"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// Render returns a cluster's files as they are to be written into dir, and says what is lost by that. A
// kustomization that is there keeps all that it has. It fails if an object would then be in the folder twice.
func (f *Folder) Render(c *aks.Cluster, dir string, generated []manifest.File) (files []safefile.File, lost finding.List, _ error) {
	var replaced, differing []string
	files = manifest.Render(generated)
	for i, file := range files {
		if folder, name := path.Split(file.Name); name == manifest.KustomizationFile {
			listed := xslices.Filter(generated, func(g manifest.File) bool { return len(g.Objects) > 0 && path.Join(g.Later, name) == file.Name })
			name, data, err := listing(filepath.Join(dir, folder), xslices.Map(listed, func(g manifest.File) string { return g.Name }), folder != "")
			if err != nil {
				return nil, nil, err
			}
			files[i] = safefile.File{Name: folder + name, Data: data}
			continue
		}
		target := filepath.Join(dir, file.Name)
		replaced = append(replaced, target)
		if old, err := os.ReadFile(target); err == nil && !bytes.Equal(old, file.Data) {
			differing = append(differing, target)
		}
	}
	if o := f.doubled(c, dir, manifest.Objects(generated), replaced); o.Exists() {
		return nil, nil, fmt.Errorf("%s already contains %s, and is not a file that adopt writes: update it with `%s`, remove that %s, or choose another --dir", o.Place(nil).File, o.Name(), f.syncCommand(c), o.Kind())
	}
	if len(differing) > 0 {
		lost.Add(finding.New(finding.EditsOverwritten, c.Name(), "These files had different content: %s.", ui.Some(differing, 10, "")))
	}
	return files, lost, nil
}

// doubled returns an object that stays when some files in dir are replaced, and that has the name or the
// resource of one that they bring. It is absent if there is none.
func (f *Folder) doubled(c *aks.Cluster, dir string, objects []kube.Object, replaced []string) manifest.Object {
	brought := capz.Graph(manifest.Of(objects...))
	resources := brought.Expand(c)
	for _, m := range f.survey.Compare(c).Resources {
		same := func(other capz.Resource) bool { return other.ID.Equal(m.ID) }
		if aso.KindOf(m.ASO()) != aso.Group && !within(m.Source(), replaced) && slices.ContainsFunc(resources, same) {
			return m.Object
		}
	}
	if gitops.KustomizationIn(dir) == "" {
		return manifest.Object{}
	}
	namesakes := xslices.FlatMap(xslices.FlatMap(brought, capz.Contents), func(o manifest.Object) []manifest.Object { return f.sameName(o.Object) })
	return xslices.First(namesakes, func(o manifest.Object) bool { return within(o, []string{dir}) && !within(o, replaced) })
}

// listing returns the kustomization of a folder with some entries. One that exists keeps its name, and all else that it has.
func listing(dir string, entries []string, later bool) (name string, data []byte, _ error) {
	name = gitops.KustomizationIn(dir)
	if name == "" {
		return manifest.KustomizationFile, manifest.Kustomization(entries, later), nil
	}
	file := filepath.Join(dir, name)
	old, err := os.ReadFile(file)
	if err != nil {
		return "", nil, err
	}
	if len(bytes.TrimSpace(old)) == 0 {
		return name, manifest.Kustomization(entries, later), nil
	}
	if data, err = gitops.Listing(old, entries); err != nil {
		return "", nil, fmt.Errorf("%s cannot be edited, because %w: add %s to its resources", file, err, strings.Join(entries, ", "))
	}
	return name, data, nil
}
