package gitops

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/xslices"
)

// Change is a repository as it is, and as it was.
type Change struct {
	Head *Repository
	// Base is nil if none was given.
	Base *Repository
}

// LoadChange reads paths as they are, and as they are in a base, if that is not "". A base is a
// revision of their Git repository, a copy of that repository, or a copy of the paths themselves.
func LoadChange(ctx context.Context, paths []string, base string, o Options) (c Change, err error) {
	if base != "" {
		if c.Base, err = loadBase(ctx, paths, base, o); err != nil {
			return c, err
		}
		if exists(base) {
			o.exclude = safefile.RealPath(base)
		}
		// The change may be to delete one of them.
		paths = xslices.Filter(paths, func(path string) bool { return path == Stdin || exists(path) || !c.Base.has(path) })
	}
	if c.Head, err = Load(paths, o); err == nil && c.Base != nil {
		c.Head.compareIgnores(c.Base)
	}
	return c, err
}

const sourceIgnore = ".sourceignore"

// sourceIgnores returns the text of the files that tell Flux what to leave out, in the folders of all files and above.
func (l *loader) sourceIgnores() map[string]string {
	folders := xslices.Unique(xslices.FlatMap(slices.Collect(maps.Values(l.files)), func(f *file) []string { return above(f.location) }))
	locations := xslices.Map(folders, func(dir string) string { return filepath.Join(dir, sourceIgnore) })
	texts := map[string]string{}
	for _, location := range xslices.Filter(locations, safefile.IsFile) {
		text, _ := os.ReadFile(location) // If that fails on one side alone, they differ.
		texts[relative(l.here, l.mirror.toOriginal(location))] = string(text)
	}
	return texts
}

// compareIgnores makes each .sourceignore undecided that is not as in the base.
func (r *Repository) compareIgnores(base *Repository) {
	for _, name := range slices.Sorted(maps.Keys(r.ignores)) {
		if r.ignores[name] != base.ignores[name] {
			r.Files = slices.DeleteFunc(r.Files, func(f File) bool { return f.Original == name })
			r.addUnread(name, "This file has changed, and akshift does not read it. Flux prunes any object that the file now excludes.")
		}
	}
}

func (r *Repository) addUnread(name, message string) {
	f := finding.New(finding.InputUnread, name, "%s", message).At(name, 1).Fix("Check whether the change removes one of a cluster's objects. " +
		"If it does not, accept this finding with --accept.")
	r.Files = append(r.Files, File{Path: name, Original: name, Findings: finding.List{f}})
}

func (r *Repository) has(path string) bool {
	path = safefile.RealPath(path)
	return slices.ContainsFunc(r.Files, func(f File) bool { return safefile.Within(safefile.RealPath(f.Original), path) })
}

func loadBase(ctx context.Context, paths []string, base string, o Options) (*Repository, error) {
	here := safefile.RealPath(".")
	root := cmp.Or(gitRoot(safefile.RealPath(paths[0])), here)
	if !exists(base) {
		return loadRevision(ctx, paths, root, base, o)
	}
	if slices.ContainsFunc(paths, func(path string) bool { return safefile.RealPath(path) == safefile.RealPath(base) }) {
		return nil, fmt.Errorf("the base %s is the same path that is being verified: pass a copy from before the change, or a Git revision", base)
	}
	for _, original := range []string{root, here} {
		o.mirror = mirror{safefile.RealPath(base), original}
		if copies, _ := o.mirror.copies(paths); len(copies) > 0 {
			return loadCopies(paths, o)
		}
	}
	if o.mirror.original = root; o.mirror.isCheckout(paths[0]) { // The paths are new.
		return new(Repository), nil
	}
	o.mirror.original = safefile.RealPath(paths[0])
	return Load([]string{base}, o)
}

// isCheckout reports whether the copy is one of the whole original, and not of one path in it.
func (m mirror) isCheckout(path string) bool {
	entries, _ := os.ReadDir(m.copy) // A file has none.
	return path != Stdin && slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		return e.Name() == ".git" || e.IsDir() && exists(filepath.Join(m.original, e.Name())) && !exists(filepath.Join(path, e.Name()))
	})
}

// loadCopies reads paths from a copy of their repository.
func loadCopies(paths []string, o Options) (*Repository, error) {
	var copies []string
	copies, o.dir = o.mirror.copies(paths)
	r, err := Load(copies, o)
	if err != nil {
		return nil, err
	}
	// A shell's pattern, such as *.yaml, cannot name a file that the change deletes.
	folders := xslices.Unique(xslices.Map(xslices.Filter(paths, safefile.IsFile), func(path string) string { return safefile.RealPath(filepath.Dir(path)) }))
	for _, dir := range folders {
		entries, _ := os.ReadDir(o.mirror.toCopy(dir)) // It may be new.
		for _, e := range entries {
			gone := filepath.Join(dir, e.Name())
			if !hasExtension(gone, manifestExtensions) || exists(gone) || r.has(gone) {
				continue
			}
			if text, err := os.ReadFile(o.mirror.toCopy(gone)); err == nil && o.Relevant(text) {
				r.addUnread(relative(safefile.RealPath("."), gone), "In the base, this file was next to the files that you passed, "+
					"and it has been removed. Pass their folder instead.")
			}
		}
	}
	return r, nil
}

// copies returns those of paths that the copy has, and the folder of the copy that they start in.
func (m mirror) copies(paths []string) (found []string, dir string) {
	from := safefile.RealPath(".")
	if !safefile.Within(from, m.original) {
		from = m.original
	}
	dir = m.toCopy(from)
	for _, path := range paths {
		resolved := safefile.RealPath(path)
		if rel, err := filepath.Rel(from, resolved); err == nil && path != Stdin && safefile.Within(resolved, m.original) && exists(filepath.Join(dir, rel)) {
			found = append(found, rel)
		}
	}
	return found, dir
}
