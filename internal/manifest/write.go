package manifest

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/xslices"
)

// File is a named list of objects.
type File struct {
	Name string
	// Comment says what the file is for.
	Comment string
	Objects []kube.Object
	// Shared is set if other clusters may need the same objects. A fleet's tree has each of those once.
	Shared bool
	// Later is the folder that the file goes into, if it must be applied after the others.
	Later string
}

// Objects returns the objects of all the files, in order.
func Objects(files []File) []kube.Object {
	return xslices.FlatMap(files, func(f File) []kube.Object { return f.Objects })
}

// KustomizationFile is the name of the file that lists the others.
const KustomizationFile = "kustomization.yaml"

// LaterAnnotation marks a kustomization that is applied by itself, after the one around it.
const LaterAnnotation = "akshift/applied-later"

// Render returns the files that have any object, as YAML, and the kustomizations of them.
func Render(files []File) (rendered []safefile.File) {
	files = xslices.Filter(files, func(f File) bool { return len(f.Objects) > 0 })
	for _, folder := range xslices.Unique(append([]string{""}, xslices.Map(files, func(f File) string { return f.Later })...)) {
		var names []string
		for _, f := range xslices.Filter(files, func(f File) bool { return f.Later == folder }) {
			rendered, names = append(rendered, safefile.File{Name: path.Join(folder, f.Name), Data: f.YAML()}), append(names, f.Name)
		}
		rendered = append(rendered, safefile.File{Name: path.Join(folder, KustomizationFile), Data: Kustomization(names, folder != "")})
	}
	return rendered
}

// YAML returns the file's content.
func (f File) YAML() []byte {
	head := "# " + strings.ReplaceAll(f.Comment, "\n", "\n# ") + "\n"
	documents := xslices.Map(f.Objects, func(o kube.Object) []byte { return YAML(o.Value) })
	return append([]byte(head), bytes.Join(documents, []byte("---\n"))...)
}

// Kustomization returns one that lists some resources. If later is set, it has the [LaterAnnotation].
func Kustomization(resources []string, later bool) []byte {
	k := kube.Object{Value: jsondoc.Object(jsondoc.Fields{
		"apiVersion": jsondoc.String("kustomize.config.k8s.io/v1beta1"), "kind": jsondoc.String("Kustomization"), "resources": jsondoc.Strings(resources...),
	})}
	if later {
		k = k.Annotate(LaterAnnotation, "true")
	}
	return YAML(k.Value)
}

// YAML returns a document with its keys in the order in which people read them.
func YAML(v jsondoc.Value) []byte {
	var out bytes.Buffer
	enc := yaml.NewEncoder(&out)
	enc.SetIndent(2)
	if err := cmp.Or(enc.Encode(Node(v, "")), enc.Close()); err != nil {
		panic(err) // Every node is well formed, and a buffer takes all.
	}
	return out.Bytes()
}

var (
	// leading lists the keys that come first. The others follow by name.
	leading = []string{"apiVersion", "apiGroup", "kind", "metadata", "name", "namespace", "labels", "annotations", "azureName", "owner", "location", "enabled", "target"}
	// usersKeys lists the maps whose keys mean nothing to us.
	usersKeys = []string{"tags", "additionalTags", "nodeLabels", "configurationSettings", "config"}

	// plainText needs no quotes in YAML 1.1, which Kubernetes reads, nor in 1.2.
	plainText = lazyregexp.New(`^(?:[A-Za-z/][\w./=-]*|\d+(?:\.\d+){2,}(?:/\d+)?)$`)
	keywords  = []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
)

// Node returns the value of a key as [YAML] writes it.
func Node(v jsondoc.Value, key string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Value: v.String()}
	switch v.Type() {
	case jsondoc.TypeString:
		n.Tag, n.Value = "!!str", v.Text()
		switch {
		case strings.HasSuffix(key, "Patches"), key == "patch":
			n.Style = yaml.LiteralStyle
		case !plainText.MatchString(n.Value) || v.Is(keywords...):
			n.Style = yaml.DoubleQuotedStyle
		}
	case jsondoc.TypeArray:
		n.Kind = yaml.SequenceNode
		n.Content = xslices.Map(v.Items(), func(item jsondoc.Value) *yaml.Node { return Node(item, key) })
	case jsondoc.TypeObject:
		n.Kind = yaml.MappingNode
		rank := func(name string) uint { return uint(slices.Index(leading, name)) } // Not found is last.
		names := v.Keys()
		if !slices.Contains(usersKeys, key) {
			slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
		}
		for _, name := range names {
			n.Content = append(n.Content, Node(jsondoc.String(name), ""), Node(v.Field(name), name))
		}
	}
	return n
}
