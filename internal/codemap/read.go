package codemap

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"go.yaml.in/yaml/v3"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/safefile"
)

const (
	// version rises only when an older release would misread the file.
	version    = 1
	versionKey = "akshiftCode"
	// maxSize holds some 50,000 clusters.
	maxSize = 16 << 20
)

// Load reads the file at path. Its error names every mistake, and never the value of a variable.
func Load(path string) (*File, error) {
	top, err := parse(path)
	if err != nil {
		return nil, err
	}
	r := reader{File: &File{path: path}}
	r.document(top)
	if err := errors.Join(r.mistakes...); err != nil {
		return nil, err
	}
	return r.File, nil
}

// anchorName matches what the parser quotes of a value that starts with "*", which may be a secret.
var anchorName = lazyregexp.New(`anchor '.*' `)

func parse(path string) (*yaml.Node, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w: give --code a YAML file that says where each cluster's code is", err)
	}
	defer file.Close()
	data, err := safefile.ReadAll(file, maxSize)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && len(documents) == 0:
			return nil, fmt.Errorf("%s is empty: start it with `%s: %d`, and list the clusters", path, versionKey, version)
		case errors.Is(err, io.EOF):
			return documents[0], nil
		case err != nil:
			cause := anchorName.ReplaceAllString(strings.TrimPrefix(err.Error(), "yaml: "), "anchor ")
			return nil, fmt.Errorf("%s is not YAML (%s): indent with spaces, and put quotes around a value with punctuation in it", path, cause)
		case isNull(document.Content[0]):
		case len(documents) > 0:
			return nil, fmt.Errorf("%s:%d: a second YAML document starts here: list all clusters in the first document", path, document.Line)
		default:
			documents = append(documents, document.Content[0])
		}
	}
}

// reader fills a file from its nodes. It goes on past a mistake, so that one run shows them all.
type reader struct {
	*File
	mistakes []error
}

func (r *reader) fail(at *yaml.Node, format string, args ...any) {
	r.mistakes = append(r.mistakes, r.errorAt(at.Line, format, args...))
}

func (r *reader) document(top *yaml.Node) {
	if !r.hasVersion(top) {
		return
	}
	clusters := r.fields(top, "the file", versionKey, "clusters")["clusters"]
	if clusters == nil || isNull(clusters) || clusters.Kind == yaml.MappingNode && len(clusters.Content) == 0 {
		r.fail(cmp.Or(clusters, top), "the file lists no cluster: add each cluster under `clusters:`")
		return
	}
	r.entries = map[string]entry{}
	for _, p := range r.pairs(clusters, "clusters", normalName) {
		name := normalName(p.key.Value)
		if !isClusterName(name) {
			r.fail(p.key, "%q does not identify a cluster: give its name, resource-group/name or resource ID", p.key.Value)
		}
		r.entries[name] = entry{name, p.key.Line, r.cluster(p)}
	}
}

// normalName returns the name of a cluster as it is compared.
func normalName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// isClusterName reports whether text is a name, group/name or the resource ID of a cluster.
func isClusterName(text string) bool {
	if parts := strings.Split(text, "/"); len(parts) <= 2 {
		return !slices.Contains(parts, "")
	}
	id := aks.ID(text)
	return id.Valid() && id.Kind() == aks.KindCluster
}

// hasVersion comes first, since another version may have other keys.
func (r *reader) hasVersion(top *yaml.Node) bool {
	i := slices.IndexFunc(top.Content, func(key *yaml.Node) bool { return key.Value == versionKey })
	if top.Kind != yaml.MappingNode || i < 0 || i%2 != 0 {
		r.fail(top, "the file has no version: start it with `%s: %d`", versionKey, version)
		return false
	}
	switch n, _ := strconv.Atoi(top.Content[i+1].Value); {
	case n > version:
		r.fail(top.Content[i], "the file has version %d, and this akshift reads up to version %d: upgrade akshift", n, version)
	case n != version:
		r.fail(top.Content[i], "%s is not a version: write `%[1]s: %d`", versionKey, version)
	}
	return len(r.mistakes) == 0
}

// cluster reads an entry, which has a key for each kind of code.
func (r *reader) cluster(p pair) Location {
	before := len(r.mistakes)
	kinds := r.fields(p.value, p.key.Value, "terraform", "manifests")
	switch terraform, manifests := kinds["terraform"], kinds["manifests"]; {
	case terraform != nil && manifests != nil:
		r.fail(p.key, "%s has both terraform and manifests: keep the one that manages the cluster", p.key.Value)
	case terraform != nil:
		return r.terraform(terraform)
	case manifests != nil:
		_, dir := r.code(manifests, "manifests", "that is applied for this cluster")
		return Location{Manifests: dir}
	case len(r.mistakes) == before:
		r.fail(p.key, "%s has no code: add `terraform:` or `manifests:`, with `dir:` below it", p.key.Value)
	}
	return Location{}
}

// code reads the keys for a kind of code, and the folder among them. Which says what folder that is.
func (r *reader) code(node *yaml.Node, kind, which string, more ...string) (fields map[string]*yaml.Node, path string) {
	before := len(r.mistakes)
	fields = r.fields(node, kind, append([]string{"dir"}, more...)...)
	if dir := fields["dir"]; dir != nil {
		if path = r.relative(dir, "dir"); path != "" && !safefile.IsFolder(path) {
			r.fail(dir, "there is no folder %s: give the folder %s, relative to this file", path, which)
		}
	} else if len(r.mistakes) == before {
		r.fail(node, "%s has no dir: give the folder %s", kind, which)
	}
	return fields, path
}

func (r *reader) terraform(node *yaml.Node) Location {
	fields, dir := r.code(node, "terraform", "in which you run terraform plan", "varFiles", "vars", "workspace")
	l := Location{Dir: dir}
	for _, item := range r.items(fields["varFiles"], "varFiles") {
		path := r.relative(item, "a var file")
		if info, err := os.Stat(path); path != "" && (err != nil || info.IsDir()) {
			r.fail(item, "there is no file %s: give its path relative to this file", path)
		}
		l.VarFiles = append(l.VarFiles, path)
	}
	l.Vars = r.vars(fields["vars"])
	if workspace := fields["workspace"]; workspace != nil {
		l.Workspace = r.word(workspace, "workspace")
	}
	return l
}

func (r *reader) vars(node *yaml.Node) (vars []string) {
	for _, p := range r.pairs(node, "vars", strings.TrimSpace) {
		switch name := strings.TrimSpace(p.key.Value); {
		case !hclsyntax.ValidIdentifier(name): // It may be NAME=VALUE, and so is not shown.
			r.fail(p.key, "this is not a valid variable name: write `NAME: VALUE`")
		case p.value.Kind != yaml.ScalarNode || isNull(p.value) || !strings.HasPrefix(p.value.ShortTag(), "!!"):
			r.fail(p.key, "%s needs a single value: write it as you would for --var, in quotes unless it is one word", name)
		default:
			vars = append(vars, name+"="+p.value.Value)
		}
	}
	return vars
}

// relative returns a path that is given relative to the file, or "" after a mistake.
func (r *reader) relative(node *yaml.Node, what string) string {
	path := filepath.FromSlash(r.word(node, what))
	switch {
	case path == "":
		return ""
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(r.path), path)
}
