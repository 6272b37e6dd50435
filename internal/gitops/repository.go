// Package gitops reads a repository of manifests as it is deployed: through kustomize, and with
// what Flux and Argo CD add. It accounts for every file, and reaches no network.
package gitops

import (
	"cmp"
	"io"
	"path"
	"path/filepath"
	"slices"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/snapshot"
	"github.com/akshift/akshift/internal/xslices"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Repository is what some paths lead to.
type Repository struct {
	Files       []File
	Deployments []Deployment
	// ignores holds the text of each .sourceignore, by [File.Original].
	ignores map[string]string
	// builds holds what each of the deployments comes from.
	builds []*build
	loader *loader
	// rendered holds the objects of the builds. It is filled on first use, which only a draft makes.
	rendered map[identity]located
}

// File is a file or a folder, and what became of it.
type File struct {
	Path string
	// Real is its path from the root of the file system, with links resolved.
	Real string
	// Original is its path from the working directory, or for a file of the base that of its counterpart in the head.
	Original string
	// SetAside says, in a sentence, why nothing in it is applied. It is "" for a file that was read.
	SetAside string
	// Pending is set if it is a part of something that could not be rendered.
	Pending bool
	// Findings says why it could not be read, or what is surprising about it.
	Findings finding.List
}

// Deployment is objects that are applied together.
type Deployment struct {
	// Name stays the same from one revision to the next. It is a folder, or a controller's object and its folder.
	Name    string
	Objects []manifest.Object
	// Rendered is set if kustomize made the objects, and Failed if it could not make any.
	Rendered, Failed bool
	// By is the object of Flux or Argo CD that applies them. It is absent if none is known to.
	By manifest.Object
	// Through holds the controllers' objects by which that one is applied, the outermost first.
	Through []manifest.Object
	// Literal holds each text with ${ that comes out of Flux's substitution. It is true if that is sent as
	// it stands, as after an escape, and false if it has a variable whose value is not known.
	Literal map[string]bool
}

// Options says how to read a repository.
type Options struct {
	// Relevant reports whether a text may hold an object that the caller cares about. A
	// template, or a file that is not applied, counts only if it does.
	Relevant func(text []byte) bool
	// Command is the one of akshift's that reads, and Sought what it looks for. Messages name
	// them, by default as verify and a cluster.
	Command, Sought string
	Stdin           io.Reader
	Warner          snapshot.Warner
	// Cache may be nil.
	Cache *Cache

	// edits stand in for the disk.
	edits edits
	// dir is where relative paths start, if not in the working directory, and exclude a real folder to pass over.
	dir, exclude string
	// mirror is set for a base.
	mirror mirror
}

// loader reads one repository. Its maps go by real paths.
type loader struct {
	Options
	// here is the working directory.
	here string
	// found holds the files under the paths that were given, and files those and all that they lead to.
	found []*file
	files map[string]*file
	// kustomizations holds, by its folder, each kustomization among found.
	kustomizations map[string]*file
}

// Load reads files, folders and standard input. It fails for a relevant file that is malformed.
func Load(paths []string, o Options) (*Repository, error) {
	l, builds, err := load(paths, o)
	if err != nil {
		return nil, err
	}
	return l.account(builds)
}

func load(paths []string, o Options) (*loader, []*build, error) {
	o.dir, o.Command, o.Sought = safefile.RealPath(cmp.Or(o.dir, ".")), cmp.Or(o.Command, "verify"), cmp.Or(o.Sought, "cluster")
	l := &loader{Options: o, here: safefile.RealPath("."), files: map[string]*file{}, kustomizations: map[string]*file{}}
	for _, given := range xslices.Unique(paths) {
		if err := l.find(given); err != nil {
			return nil, nil, err
		}
	}
	return l, l.withControllers(slices.Concat(l.roots(), l.loose())), nil
}

// build is a deployment with the files that it comes from.
type build struct {
	Deployment
	// entry is the file at which it starts. It is nil if a controller starts it.
	entry *file
	// parent is then the build that has the controller's object.
	parent *build
	// read holds the files that went into it, and pending those that would have, had it not failed.
	read, pending []*file
	// failure says why objects are missing.
	failure finding.List
	// dir is the real folder that kustomize started in.
	dir string
	// templates holds the objects as they were before a controller's variables went in.
	templates []manifest.Object
	variables variables
}

// roots renders each kustomization that no other one includes.
func (l *loader) roots() (builds []*build) {
	all := xslices.Filter(l.found, func(f *file) bool { return f.isKustomization() && !f.isComponent() })
	included := map[*file]bool{}
	for _, f := range xslices.FlatMap(all, l.includes) {
		included[f] = true
	}
	taken := map[*file]bool{}
	// What is left for the second round is in a cycle, and kustomize says so.
	for _, inner := range []bool{false, true} {
		for _, k := range all {
			if included[k] != inner || taken[k] {
				continue
			}
			b := l.kustomize(filepath.Dir(k.location), manifest.Object{})
			b.entry, b.Name = k, l.folderOf(k)
			builds = append(builds, b)
			for _, f := range slices.Concat(b.read, b.pending) {
				taken[f] = true
			}
		}
	}
	return builds
}

// loose returns a build for each manifest that no kustomization has a say over.
func (l *loader) loose() (builds []*build) {
	for _, f := range l.found {
		if f.holdsManifests() && l.governor(f) == nil {
			builds = append(builds, &build{Deployment: Deployment{Name: l.folderOf(f), Objects: f.objects}, entry: f, read: []*file{f}})
		}
	}
	return builds
}

// governor returns the nearest kustomization, other than f, in whose folder f lies, or nil.
func (l *loader) governor(f *file) *file {
	for _, dir := range above(f.location) {
		if k := l.kustomizations[dir]; k != nil && f.real != Stdin && (dir != filepath.Dir(f.location) || !f.isKustomization()) {
			return k
		}
	}
	return nil
}

// originalOf names a file, or the file that it is a copy of.
func (l *loader) originalOf(f *file) string { return relative(l.here, l.mirror.toOriginal(f.location)) }

func (l *loader) folderOf(f *file) string { return path.Dir(l.originalOf(f)) }
