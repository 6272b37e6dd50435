package gitops

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/xslices"
)

// home is the evidence of what controllers call this repository. A path may exist in another one too.
type home struct {
	// repositories holds the results of [follower.repositoryOf] that mean this one, and folders what they apply.
	repositories, folders map[string]bool
}

// findHome takes the word of the objects that apply themselves, or else of all whose paths are here.
func (f *follower) findHome(all []pointer) {
	here := xslices.Filter(all, func(p pointer) bool { return !appliesRoot(p.Object) && f.candidate(p.Object) != "" })
	if self := xslices.Filter(here, func(p pointer) bool { return safefile.Within(p.entry.location, f.candidate(p.Object)) }); len(self) > 0 {
		for _, p := range self {
			f.home.repositories[f.repositoryOf(p.Object)] = true
		}
		here = xslices.Filter(here, func(p pointer) bool { return f.home.repositories[f.repositoryOf(p.Object)] })
	}
	for _, p := range here {
		f.home.repositories[f.repositoryOf(p.Object)], f.home.folders[f.candidate(p.Object)] = true, true
	}
}

// repositoryOf returns the owner and name in the URL of an object's source, or else the name of that source.
func (f *follower) repositoryOf(o manifest.Object) string {
	source := repositoryRef(o)
	return ownerAndName(cmp.Or(f.objects.Find(source, o).Get("spec.url").Text(), source.Name))
}

// repositoryRef names the GitRepository that an object of Flux takes its folder from.
func repositoryRef(o manifest.Object) manifest.Name {
	namespace := cmp.Or(o.Get("spec.sourceRef.namespace").Text(), o.Namespace())
	return manifest.Name{Group: gitRepository.Group(), Kind: gitRepository.Kind, Namespace: namespace, Name: o.Get(controllerOf(o).source).Text()}
}

func ownerAndName(url string) string {
	steps := strings.FieldsFunc(strings.TrimSuffix(strings.TrimRight(strings.ToLower(url), "/"), ".git"), func(r rune) bool { return r == '/' || r == ':' })
	steps = slices.DeleteFunc(steps, func(step string) bool { return step == "_git" }) // Azure DevOps has it only over HTTPS.
	return path.Join(steps[max(len(steps)-2, 0):]...)
}

// folder returns the real folder that a controller's object applies, or "" if that is not in this repository.
func (f *follower) folder(o manifest.Object) string {
	dir, repository := f.candidate(o), f.repositoryOf(o)
	switch {
	case f.home.repositories[repository]:
		return dir
	case len(f.home.repositories) == 0 && (!appliesRoot(o) || f.seemsOurs(o)):
		return dir
	}
	byURL := strings.Contains(repository, "/")
	for known := range f.home.repositories {
		byURL = byURL && strings.Contains(known, "/")
	}
	if byURL || appliesRoot(o) || f.home.folders[dir] {
		return ""
	}
	return dir
}

// seemsOurs is for an object that applies the root, which any repository has. It looks for the
// source that `flux bootstrap` makes, or for something that the object adds to a cluster's objects.
func (f *follower) seemsOurs(o manifest.Object) bool {
	return o.Get(controllerOf(o).source).Is("flux-system") || f.Relevant([]byte(o.String())) ||
		o.Get("spec.postBuild").Exists() && !o.Get("spec.targetNamespace").Exists()
}

func appliesRoot(o manifest.Object) bool {
	return path.Join("/", o.Get(controllerOf(o).path).Text()) == "/"
}

// candidate returns the real folder here that has the path of a controller's object, or "".
func (l *loader) candidate(o manifest.Object) string {
	c, in := controllerOf(o), l.fileOf(o)
	if slices.ContainsFunc(c.others, func(field string) bool { return o.Get(field).Exists() }) {
		return ""
	}
	location := l.mirror.toOriginal(in.location)
	roots := rootsOf(location)
	if appliesRoot(o) {
		roots = []string{cmp.Or(gitRoot(location), in.givenFolder())}
	}
	for _, root := range roots {
		dir := l.mirror.toCopy(filepath.Join(root, path.Join("/", o.Get(c.path).Text())))
		if dir != "" && safefile.IsFolder(dir) && (l.kustomizationIn(dir) != nil || !exists(filepath.Join(dir, chartFile))) {
			return safefile.RealPath(dir)
		}
	}
	return ""
}

// rootsOf returns the folders that may be the root of a file's repository. An object does not
// say where that is on this disk, so they are all above it, within its checkout.
func rootsOf(location string) []string {
	root := gitRoot(location)
	if root == "" {
		return above(location)
	}
	return append([]string{root}, xslices.Filter(above(location), func(dir string) bool { return safefile.Within(dir, root) })...)
}

// givenFolder returns the real folder under which a file was found.
func (f *file) givenFolder() string {
	up, _ := filepath.Rel(filepath.FromSlash(f.folderName()), ".") // Both are relative.
	return filepath.Join(filepath.Dir(f.location), up)
}
