package gitops

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/shell"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// rendering is the build of one folder, as `kustomize build` makes it or as a controller's object has it made.
type rendering struct {
	*loader
	*build
	// kustomization is that of the folder. It is nil where a controller applies plain files.
	kustomization *file
}

// kustomize renders a real folder. The controller's object may be absent.
func (l *loader) kustomize(dir string, by manifest.Object) *build {
	r := rendering{l, &build{Deployment: Deployment{By: by, Rendered: true}, dir: dir}, l.kustomizationIn(dir)}
	switch k, err := r.top(); {
	case err != nil:
		r.fail(err, "", r.listed(k))
	case r.separable(k):
		r.runInParts(k)
		r.checkRepeats()
	default:
		if read, err := r.run(k); err != nil {
			r.fail(err, "", r.listed(k))
			r.pending = append(r.pending, read...)
		}
	}
	if r.kustomization != nil {
		r.build.read = append(r.build.read, r.kustomization)
	}
	r.build.read = xslices.Unique(r.build.read)
	return r.build
}

// top returns the kustomization that kustomize is to start from.
func (r rendering) top() (k types.Kustomization, err error) {
	if r.kustomization == nil {
		k.Resources = r.plainFiles()
	} else if k, err = readKustomization(r.kustomization); err != nil {
		return k, err
	}
	if err := k.CheckEmpty(); err != nil && !r.By.Exists() { // Only controllers let that pass.
		return k, err
	}
	return k, amend(&k, r.By, r.dir)
}

// plainFiles returns what a controller applies from a folder that has no kustomization. Files that
// are surely no manifests are left out, as it works only if it is told to ignore them.
func (r rendering) plainFiles() (names []string) {
	c := controllerOf(r.By)
	r.walk(r.dir, func(e entry) bool {
		switch name := filepath.Base(e.location); {
		case e.err != nil, e.again, e.real == r.exclude, slices.Contains(toolFolders, name):
		case e.folder && c.recurse != "" && !r.By.Get(c.recurse).True():
		case e.folder && r.kustomizationIn(e.real) == nil:
			return true
		case e.folder, e.regular && hasExtension(name, c.extensions) && r.fileAt(e.location).mayHoldObjects():
			names = append(names, "./"+e.rel)
		}
		return false
	})
	return names
}

// listed returns the files that a kustomization of the folder includes, at any depth.
func (r rendering) listed(k types.Kustomization) []*file {
	files := xslices.Map(slices.Concat(k.Resources, k.Components), func(name string) *file { return r.entryAt(filepath.Join(r.dir, name)) })
	if k.CheckEmpty() != nil { // kustomize could not read it, and akshift may.
		files = append(files, r.kustomization)
	}
	return r.closure(xslices.Filter(files, func(f *file) bool { return f != nil })...)
}

// eachObjectAlone lists the fields of a kustomization that treat an object the same with or without the others.
var eachObjectAlone = strings.Fields("apiVersion kind metadata resources namespace labels commonLabels commonAnnotations patches")

// separable reports whether a kustomization gives the same objects of ASO and CAPZ if its resources are rendered apart.
func (r rendering) separable(k types.Kustomization) bool {
	linksObjects := func(f *file) bool {
		return f.isKustomization() && len(f.objects) > 0 && slices.ContainsFunc(strings.Fields("configurations crds vars openapi"), f.objects[0].Has)
	}
	return len(k.Resources) > 1 &&
		!slices.ContainsFunc(jsondoc.From(k).Keys(), func(field string) bool { return !slices.Contains(eachObjectAlone, field) }) &&
		!slices.ContainsFunc(k.Patches, func(p types.Patch) bool { return p.Target == nil }) &&
		!slices.ContainsFunc(r.listed(k), linksObjects)
}

// largestPart is how many resources kustomize gets at a time. Its time grows with the square of their objects.
const largestPart = 32

// runInParts halves a list of resources that is long or fails, so that an error hides only its own entry.
func (r rendering) runInParts(k types.Kustomization) {
	names := k.Resources
	if len(names) <= largestPart {
		_, err := r.run(k)
		if err != nil && len(names) == 1 {
			r.fail(err, names[0], r.listed(k))
		}
		if err == nil || len(names) == 1 {
			return
		}
	}
	for _, k.Resources = range [][]string{names[:len(names)/2], names[len(names)/2:]} {
		r.runInParts(k)
	}
}

// checkRepeats refuses an object that two parts hold, as kustomize does within one.
func (r rendering) checkRepeats() {
	seen := map[string]bool{}
	for _, o := range r.Objects {
		key := o.Ref().APIVersion + " " + o.Ref().String()
		if seen[key] {
			r.fail(fmt.Errorf("it includes the %s twice", o.Ref()), "", nil)
			return
		}
		seen[key] = true
	}
}

// run adds the objects of one run of kustomize to the build. It returns the files that it read, also if it fails.
func (r rendering) run(k types.Kustomization) ([]*file, error) {
	objects, read, err := r.cachedRun(k)
	if err == nil {
		r.Objects, r.build.read = append(r.Objects, objects...), append(r.build.read, read...)
	}
	return read, err
}

var (
	// quoted matches where kustomize repeats a patch, a value, a literal or a URL's query, which may hold a secret.
	quoted = lazyregexp.New("(?s)with config: `.*`|" + `\[patch: .*|\bfrom \[.*|json patch '.*'|failure on '[^']*:\s.*|\{.*|literal source.*|\?\w+=[^\s,']*`)
	// triedAsFile matches what it says of each base on the way to the error.
	triedAsFile = lazyregexp.New(`accumulating resources: accumulation err='[^']*'[^']*': [^']* is not a file': `)
)

const longestError = 600

// fail records an error about an entry of resources, or with "" about the whole, and the files that it keeps from being read.
func (r rendering) fail(err error, name string, pending []*file) {
	text := strings.ReplaceAll(triedAsFile.ReplaceAllString(err.Error(), ""), r.Options.dir+string(filepath.Separator), "")
	text = strings.TrimSuffix(strings.Join(strings.Fields(aks.RedactText(quoted.ReplaceAllString(text, "[…]"))), " "), ".")
	folder, at := r.shown(r.dir), r.By.Place(jsondoc.Split("spec"))
	if !r.By.Exists() {
		folder, at = path.Dir(r.kustomization.path), manifest.Place{File: r.kustomization.path, Line: 1}
	}
	subject := folder
	if name != "" && exists(filepath.Join(r.dir, name)) {
		subject = path.Join(folder, name)
	}
	r.failure.Add(finding.New(finding.NotRendered, subject, "This kustomization cannot be rendered: %s.", ui.Shorten(text, longestError)).At(at.File, at.Line).
		Fix("Correct the error. If it needs a remote base, a plugin or Helm, pipe `kustomize build %s`, with your flags, into `akshift %s`, "+
			"with - instead of the paths. If it contains no %s, pass --accept %s.", shell.Quote(folder), r.Command, r.Sought, shell.Quote(string(finding.NotRendered)+":"+subject)))

	// So that to accept the first finding does not hide a cluster.
	if hidden := xslices.Filter(pending, (*file).leadsToCluster); len(hidden) > 0 {
		paths := xslices.Map(hidden, func(f *file) string { return f.path })
		r.failure.Add(finding.New(finding.InputUnread, subject, "This kustomization includes files that may describe a %s: %s.", r.Sought, ui.Some(paths, 3, " and %d more")).
			At(at.File, at.Line).Fix("Fix the kustomization so that it can be rendered."))
	}
	r.pending, r.Failed = append(r.pending, pending...), r.Failed || name == ""
}

func readKustomization(f *file) (k types.Kustomization, _ error) {
	data, err := f.content()
	if err == nil {
		err = k.Unmarshal(data)
	}
	if err != nil {
		return k, fmt.Errorf("%s: %w", f.path, err)
	}
	return k, nil
}
