package gitops

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/snapshot"
	"github.com/akshift/akshift/internal/xslices"
)

const chartFile = "Chart.yaml"

var (
	manifestExtensions = strings.Fields(".yaml .yml .json")
	templateExtensions = strings.Fields(".tpl .tmpl .template .gotmpl .tftpl .j2 .jinja .jinja2 .erb .in .envsubst .jsonnet .libsonnet .cue")
	// templateAction matches one of Go's templates or of Jinja.
	templateAction = lazyregexp.New(`\{\{[^{}]+\}\}|\{%.+%\}`)
)

func hasExtension(name string, extensions []string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

// file is a file that has been looked at.
type file struct {
	// path is as it is shown, and inPath relative to the path that it was found under.
	path, inPath string
	// location has the links of its folder resolved, and real its own too.
	location, real string
	// named is set if the user named this very file.
	named bool
	// ignored says why it was not opened.
	ignored string

	data []byte
	parsed
}

// parsed is what a file's content comes to.
type parsed struct {
	objects []manifest.Object
	err     error
	// relevant is what [Options.Relevant] says of its text.
	relevant bool
	// foreignJSON is set for a JSON file of another tool, which may allow comments.
	foreignJSON bool
	// template is set for what must be rendered first, and chart is the folder of its Helm chart, if any.
	template bool
	chart    string
}

func (f *file) isKustomization() bool {
	return f.ignored == "" && slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(f.location))
}

func (f *file) isComponent() bool {
	return f.isKustomization() && len(f.objects) > 0 && f.objects[0].Kind() == types.ComponentKind
}

func (f *file) holdsManifests() bool {
	return f.ignored == "" && f.err == nil && !f.template && !f.isKustomization()
}

// mayHoldObjects reports whether a file has a Kubernetes object, or is not known to have none.
func (f *file) mayHoldObjects() bool {
	return f.relevant || !f.template && f.err != nil ||
		f.holdsManifests() && slices.ContainsFunc(f.objects, func(o manifest.Object) bool { return o.Kind() != "" })
}

// leadsToCluster reports whether a file is relevant, or has a controller apply others.
func (f *file) leadsToCluster() bool {
	return f.relevant || slices.ContainsFunc(f.objects, func(o manifest.Object) bool { return controllerOf(o).Kind != "" })
}

// content returns that of a file that is within the limits.
func (f *file) content() ([]byte, error) {
	if f.data == nil || errors.Is(f.err, snapshot.ErrLimit) {
		return nil, f.err
	}
	return f.data, nil
}

// folderName returns the file's folder, relative to the path that it was found under.
func (f *file) folderName() string { return path.Dir(f.inPath) }

func (l *loader) open(f *file) {
	if edit, edited := l.edits[f.real]; edited {
		l.read(f, bytes.NewReader(edit.New))
		return
	}
	in, err := os.Open(f.location)
	if err != nil {
		f.err = fmt.Errorf("%s: %w", f.path, err)
		return
	}
	defer in.Close()
	l.read(f, in)
}

func (l *loader) read(f *file, in io.Reader) {
	data, err := safefile.ReadAll(in, snapshot.MaxBytes)
	if errors.Is(err, safefile.ErrTooLarge) {
		f.err = fmt.Errorf("%s: the input is %w of %d MiB; split it", f.path, snapshot.ErrLimit, snapshot.MaxBytes>>20)
		return
	} else if err != nil {
		f.err = fmt.Errorf("%s: %w", f.path, err)
		return
	}
	f.data = data
	l.cachedParse(f)
}

func (l *loader) parse(f *file) {
	text, err := snapshot.UTF8(f.data)
	if err != nil {
		text = f.data // Its ASCII still tells what it is.
	}
	f.relevant = l.Relevant(text)
	f.foreignJSON = strings.EqualFold(path.Ext(f.path), ".json") && !bytes.Contains(text, []byte("apiVersion"))
	if !f.named && hasExtension(f.path, templateExtensions) {
		f.template = true
		return
	}
	f.objects, f.err = manifest.Read(f.path, bytes.NewReader(f.data), l.warners()...)
	if bytes.Contains(text, []byte("{{")) || bytes.Contains(text, []byte("{%")) {
		f.chart = chartOf(f.location)
		f.template = f.chart != "" || f.err != nil && !f.isKustomization() && templateAction.Match(text)
	}
}

func (l *loader) warners() []snapshot.Warner {
	if l.Warner == nil {
		return nil
	}
	return []snapshot.Warner{l.Warner}
}

// chartOf returns the folder of the Helm chart that has a file among its templates, or "".
func chartOf(location string) string {
	templates, found := xslices.Find(above(location), func(dir string) bool {
		return filepath.Base(dir) == "templates" && exists(filepath.Join(dir, "..", chartFile))
	})
	if !found {
		return ""
	}
	return filepath.Dir(templates)
}

// fileAt returns the file at a path that a kustomization or a controller names. It is opened once.
func (l *loader) fileAt(name string) *file {
	resolved := safefile.RealPath(name)
	f := l.files[resolved]
	if f == nil {
		f = &file{path: l.shown(resolved), location: name, real: resolved}
		l.files[resolved] = f
	} else if f.ignored == "" {
		return f
	}
	f.ignored = ""
	l.open(f)
	return f
}

// fileOf returns the file in which an object is written.
func (l *loader) fileOf(o manifest.Object) *file {
	name := filepath.FromSlash(o.Place(nil).File)
	if name == stdinName {
		return l.files[Stdin]
	}
	return l.fileAt(l.absolute(name))
}

func (l *loader) absolute(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(l.dir, name)
}

// shown returns how to write a real path that the user did not give.
func (l *loader) shown(resolved string) string { return relative(l.dir, resolved) }
