package gitops

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/safefile"
)

const stdinName = "stdin"

// toolFolders are those in which other programs keep their own files.
var toolFolders = strings.Fields(".git .github .terraform .terragrunt-cache node_modules")

// find adds the files at and below a path that the user gave.
func (l *loader) find(given string) error {
	if given == Stdin {
		f := &file{path: stdinName, location: l.absolute(stdinName), real: Stdin, named: true}
		l.read(f, l.Stdin)
		l.add(f)
		return nil
	}
	name := l.absolute(given)
	shown := filepath.ToSlash(filepath.Clean(given))
	switch {
	case !exists(name):
		return fmt.Errorf("there is no file or folder %s", given)
	case safefile.IsFolder(name):
		l.walk(safefile.RealPath(name), func(e entry) bool { return l.visit(shown, e) })
	default:
		location := filepath.Join(safefile.RealPath(filepath.Dir(name)), filepath.Base(name))
		f := &file{path: shown, inPath: path.Base(shown), location: location, real: safefile.RealPath(name), named: true}
		if known := l.files[f.real]; known == nil || known.ignored != "" {
			l.open(f)
			l.add(f)
		}
	}
	return nil
}

// visit adds an entry that was found under a path, and reports whether to enter it.
func (l *loader) visit(under string, e entry) bool {
	f := &file{path: path.Join(under, e.rel), inPath: e.rel, location: e.location, real: e.real}
	name := path.Base(e.rel)
	switch known := l.files[e.real]; {
	case known != nil && known.location == e.location:
		if known.isKustomization() && path.Dir(e.rel) == "." {
			known.inPath = e.rel // Its folder was named too.
		}
		return false
	case e.real == l.exclude:
		f.ignored = "This is the path given as --base."
	case e.folder && slices.Contains(toolFolders, name):
		f.ignored = "This folder belongs to another tool."
	case e.err != nil:
		f.err = fmt.Errorf("%s: %w", f.path, e.err)
	case e.again, known != nil && known.ignored == "" && !f.isKustomization():
		f.ignored = "This is another path to " + l.shown(e.real) + "."
	case e.folder:
		return true
	case !e.regular || !f.isKustomization() && !hasExtension(name, manifestExtensions) && !hasExtension(name, templateExtensions):
		f.ignored = "This file is not YAML or JSON."
	default:
		l.open(f)
	}
	l.add(f)
	return false
}

func (l *loader) add(f *file) {
	l.found = append(l.found, f)
	if known := l.files[f.real]; known == nil || known.ignored != "" && f.ignored == "" {
		l.files[f.real] = f
	}
	if f.isKustomization() {
		l.kustomizations[filepath.Dir(f.location)] = f
	}
}

// entry is a file or a folder that a walk has come to.
type entry struct {
	// rel is its path from the start of the walk, with slashes.
	rel, location, real string
	folder, regular     bool
	// again is set for a folder that the walk has entered by another name.
	again bool
	err   error
}

// walk visits all that is below a real folder, in order and through links. It enters a folder
// if visit returns true, and visits it once more if it cannot be listed.
func (l *loader) walk(root string, visit func(entry) bool) {
	entered := map[string]bool{}
	var enter func(dir entry)
	enter = func(dir entry) {
		entered[dir.real] = true
		children, err := os.ReadDir(dir.real)
		if err != nil {
			dir.err = err
			visit(dir)
		}
		for _, child := range children {
			e := entry{rel: path.Join(dir.rel, child.Name()), location: filepath.Join(dir.real, child.Name())}
			e.real = safefile.RealPath(e.location)
			info, err := os.Stat(e.location)
			if err != nil {
				e.err = errors.New("it is a broken symbolic link")
			} else {
				e.folder, e.regular = info.IsDir(), info.Mode().IsRegular()
				// What a link leads to inside the root is visited under its own name.
				e.again = e.folder && (entered[e.real] || e.real != e.location && safefile.Within(e.real, root) && !inToolFolder(e.real, root))
			}
			if visit(e) && e.folder && !e.again {
				enter(e)
			}
		}
		for _, location := range l.edits.newIn(dir.real) {
			visit(entry{rel: path.Join(dir.rel, filepath.Base(location)), location: location, real: location, regular: true})
		}
	}
	enter(entry{rel: ".", location: root, real: root, folder: true})
}

func inToolFolder(resolved, root string) bool {
	steps := strings.Split(strings.TrimPrefix(resolved, root), string(filepath.Separator))
	return slices.ContainsFunc(steps, func(step string) bool { return slices.Contains(toolFolders, step) })
}
