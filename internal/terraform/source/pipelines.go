package source

import (
	"bytes"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/xslices"
)

// pipelines is what the scripts, pipelines and backends of a repository show of how a root is run.
type pipelines struct {
	// options and environment hold where a -var option or a TF_VAR_ variable sets each variable.
	options, environment map[string]editor.Position
	// varFiles is set if there are var files that akshift does not read, such as terraform.tfvars.prod.
	varFiles bool
	// states names the sign that the root has several states, if there is one.
	states string
}

var (
	scriptName  = regexp.MustCompile(`(?i)(\.(ya?ml|sh|ps1|groovy|mk|envrc|env)|makefile|jenkinsfile|justfile)$`)
	backendName = regexp.MustCompile(`(?i)\.tfbackend$|backend.*\.(hcl|conf|config|tfvars|txt)$`)
	// oddVarFile matches the name of a var file with a suffix, and sampleFile one that nobody runs.
	oddVarFile = regexp.MustCompile(`\.tfvars[._-]\w+$`)
	sampleFile = regexp.MustCompile(`(?i)example|sample|templ|tmpl|tpl|dist|bak|orig|\.json$`)

	varSetting    = regexp.MustCompile(`TF_VAR_(\w+)["']?\s*[=:]|-var[= ]+["']?([\w-]+)=`)
	varFileOption = regexp.MustCompile(`-var-file[= ]+(\S+)`)
)

func (repo *repository) pipelines(root *module, dir string) *pipelines {
	p := &pipelines{options: map[string]editor.Position{}, environment: map[string]editor.Position{}, states: workspacesOf(root)}
	serving := func(paths []string) []string {
		return xslices.Filter(paths, func(path string) bool { return repo.serves(path, nil, dir) })
	}
	for _, path := range serving(repo.scripts) {
		src, _ := readFile(path)
		setsValues := bytes.Contains(src, []byte("TF_VAR_")) || bytes.Contains(src, []byte("-var"))
		if setsValues && (inside(dir, path) || !repo.runsElsewhere(string(src), dir)) {
			p.read(repo.name(path), src)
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

// runsElsewhere reports whether a script names the folder of other code, and neither dir nor its parent.
func (repo *repository) runsElsewhere(script, dir string) bool {
	names := func(folder string) bool {
		return folder != repo.top && strings.Contains(script, filepath.ToSlash(relative(repo.top, folder)))
	}
	return !names(dir) && !names(filepath.Dir(dir)) && slices.ContainsFunc(slices.Collect(maps.Keys(repo.folders)), names)
}

func (p *pipelines) read(path string, src []byte) {
	for i, line := range strings.Split(string(src), "\n") {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		for _, match := range varSetting.FindAllStringSubmatch(line, -1) {
			p.environment[match[1]], p.options[match[2]] = editor.Position{File: path, Line: i + 1}, editor.Position{File: path, Line: i + 1}
		}
		for _, match := range varFileOption.FindAllStringSubmatch(line, -1) {
			p.varFiles = p.varFiles || !isAutomatic(strings.Trim(match[1], `"'`))
		}
	}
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
	at, ok := p.environment[name]
	return at, ok && e.varFileWith(name) < 0
}
