package source

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/xslices"
)

// pipelines is what the scripts, pipelines and backends of a repository show of how a root is run.
type pipelines struct {
	// options, environment and written hold where each variable is set: by a -var option, by a
	// TF_VAR_ variable, or in a var file that a script writes.
	options, environment, written map[string]editor.Position
	// varFiles is set if there are var files that akshift does not read, such as terraform.tfvars.prod.
	varFiles bool
	// states names the sign that the root has several states, if there is one.
	states string
}

const sampleWord = `example|sample|templ|tmpl|tpl|dist|bak|orig`

var (
	scriptName  = lazyregexp.New(`(?i)(\.(ya?ml|sh|bash|ps1|cmd|bat|groovy|mk|envrc|env)|makefile|jenkinsfile|justfile|^[^.]+)$`)
	backendName = lazyregexp.New(`(?i)\.tfbackend$|backend.*\.(hcl|conf|config|tfvars|txt)$`)
	// oddVarFile matches the name of a var file with a suffix, and sampleFile one that nobody runs.
	oddVarFile = lazyregexp.New(`\.tfvars[._-]\w+$`)
	sampleFile = lazyregexp.New(`(?i)` + sampleWord + `|\.json$`)
)

func (repo *repository) pipelines(root *module, dir string) *pipelines {
	p := &pipelines{options: map[string]editor.Position{}, environment: map[string]editor.Position{}, written: map[string]editor.Position{}, states: workspacesOf(root)}
	serving := func(paths []string) []string {
		return xslices.Filter(paths, func(path string) bool { return repo.serves(path, nil, dir) })
	}
	for _, path := range serving(repo.scripts) {
		src, _ := readFile(path)
		if mayShowValues(src) && (safefile.Within(path, dir) || !repo.runsElsewhere(string(src), dir)) {
			p.read(repo.script(path, src), dir)
		}
		if !strings.HasPrefix(filepath.Base(path), "atlantis.") {
			continue
		}
		project := regexp.MustCompile(`(?m)dir:\s*["']?(\./)?` + regexp.QuoteMeta(filepath.ToSlash(relative(filepath.Dir(path), dir))) + `/?["']?\s*([,}]|$)`)
		if len(project.FindAll(src, 2)) > 1 {
			p.states = "for another project of " + repo.name(path)
		}
	}
	p.varFiles = p.varFiles || len(serving(repo.oddVarFiles)) > 0

	// Backends that are named after folders are one for each.
	backends := serving(repo.backends)
	if own := xslices.Filter(backends, func(path string) bool {
		return strings.Contains(relative(commonFolder(dir, path), path), filepath.Base(dir))
	}); len(own) > 0 {
		backends = own
	}
	if len(backends) > 1 {
		p.states = "with another of the backends, such as " + repo.name(backends[len(backends)-1])
	}
	return p
}

// workspacesOf names the block that gives a root several remote workspaces, or returns "".
func workspacesOf(root *module) string {
	for _, settings := range root.settings {
		for _, b := range append(Blocks(settings.Body, "cloud"), Blocks(settings.Body, "backend", "type")...) {
			if _, several := xslices.Find(Blocks(b.Body, "workspaces"), func(w *hcl.Block) bool { return len(Attributes(w.Body, "tags", "prefix")) > 0 }); several {
				return "in another of the workspaces at " + positionOf(b.DefRange).String()
			}
		}
	}
	return ""
}

// overrides returns where a pipeline gives a variable a value that wins over the one in a deployment's files.
func (p *pipelines) overrides(e *evaluation, name string) (editor.Position, bool) {
	if p == nil || e.unit != nil {
		return editor.Position{}, false
	}
	if at, ok := p.options[name]; ok {
		return at, true
	}
	if at, ok := p.written[name]; ok && !e.inGivenFile(name) {
		return at, true
	}
	at, ok := p.environment[name]
	return at, ok && e.varFileWith(name) < 0
}
