// Package snapshot reads clusters from files, in every form that Azure and its
// tools print them, and writes the one form that akshift saves.
//
// Reading has four stages: bytes to text, text to documents, documents to ARM
// resources, and resources to clusters. The first three each remove one way in
// which files differ, so that all forms of a cluster give the same result.
package snapshot

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/xslices"
)

// The limits on one input. YAML aliases count as what they expand to.
const (
	// MaxBytes is that of its size.
	MaxBytes  = 256 << 20
	maxDepth  = 200
	maxValues = 16_000_000 // bounds memory: a value costs far more than its text
	// The YAML library builds a whole document before its values can be counted.
	maxYAMLMarks = 4_000_000
)

// Read returns the clusters in r, in the order in which they come. There is at
// least one, or else an error. The name stands for r in errors, which also give
// the position of the fault and the command that makes a right file. The warners
// are told if the encoding is a guess.
func Read(name string, r io.Reader, warners ...Warner) ([]*aks.Cluster, error) {
	var set Set
	clusters, err := set.Parse(name, r, warners...)
	if err == nil {
		err = set.paging.check(warners)
	}
	if err != nil {
		return nil, err
	}
	return clusters, nil
}

func load(name string, r io.Reader, warners []Warner) ([]byte, error) {
	data, err := safefile.ReadAll(r, MaxBytes)
	if errors.Is(err, safefile.ErrTooLarge) {
		return nil, fmt.Errorf("%s:%w", name, tooLarge(start))
	} else if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	for _, w := range warners {
		WarnIfGuessed(w, name, data)
	}
	return data, nil
}

func (in *inventory) read(r io.Reader, warners []Warner) ([]*aks.Cluster, error) {
	data, err := load(in.name, r, warners)
	if err != nil {
		return nil, err
	}
	text, err := plainText(data, dialect{incomplete: func(fault *inputError) *inputError { return in.paging.refuse(in.name, fault, true) }})
	if err == nil {
		err = in.addText(text)
	}
	if err == nil {
		return in.clusters(), nil
	}
	if fault := foreignText(text); fault != nil {
		err = fault
	}
	return nil, fmt.Errorf("%s:%w", in.name, err)
}

func (in *inventory) addText(text string) error {
	documents, err := parse(text, dialect{})
	if err != nil {
		return unparsedTemplate(text, err)
	}
	if len(documents) == 0 {
		return start.fault("the input is empty")
	}
	if err := in.add(documents, ""); err != nil {
		return err
	}
	if err := in.reconcileSnapshots(); err != nil {
		return err
	}
	if err := in.checkOwners(); err != nil {
		return err
	}
	return nil
}

// parse turns text into documents.
func parse(text string, d dialect) ([]node, error) {
	body := strings.TrimLeft(text, whitespace)
	if strings.HasPrefix(body, "{") || strings.HasPrefix(body, "[") {
		documents, err := parseJSON(text, new(int))
		if err == nil || !d.kubectl || strings.HasPrefix(strings.TrimLeft(body[1:], whitespace), `"`) {
			return documents, err
		}
		return parseYAML(text, d) // It is in YAML's flow style.
	}
	if what := lookAlike(body); what != "" {
		return nil, positionIn(text, len(text)-len(body)).fault("this is %s", what)
	}
	return parseYAML(text, d)
}

// node is a value that knows where in the input it came from.
type node struct {
	jsondoc.Value
	path jsondoc.Path
	// locate finds a path of the node's document in the text, or as much of the
	// path as exists. It is slow, and only errors need it.
	locate func(jsondoc.Path) position
}

// child returns the node for v, which is at step below n.
func (n node) child(step string, v jsondoc.Value) node {
	return node{v, n.path.Join(step), n.locate}
}

// field returns the field with this key, in any letter case.
func (n node) field(key string) node { return n.child(key, n.Get(key)) }

// children returns the items of an array, or the fields of an object.
func (n node) children() []node {
	children := make([]node, 0, n.Len())
	for step, v := range n.Children() {
		children = append(children, n.child(step, v))
	}
	return children
}

// fault returns an error that points at n.
func (n node) fault(format string, args ...any) *inputError {
	return n.locate(n.path).fault(format, args...)
}

// Document is any JSON or YAML document.
type Document struct {
	jsondoc.Value
	// Line returns the line of a path, or of as much of it as exists.
	Line func(jsondoc.Path) int
}

// Documents reads a stream of documents as kubectl does, but refuses a repeated key. It takes the
// encodings and has the limits of [Read]. An error ends with the remedy.
func Documents(name string, r io.Reader, remedy string, warners ...Warner) ([]Document, error) {
	data, err := load(name, r, warners)
	if err != nil {
		return nil, err
	}
	var nodes []node
	text, err := plainText(data, dialect{kubectl: true})
	if err == nil {
		nodes, err = parse(text, dialect{kubectl: true})
	}
	if errors.Is(err, errRepeatedKey) {
		remedy = "remove one, or put a line with --- between two objects"
	}
	if fault, ok := errors.AsType[*inputError](err); ok {
		err = fault.advise(remedy)
	}
	if err != nil {
		return nil, fmt.Errorf("%s:%w", name, err)
	}
	return xslices.Map(nodes, func(n node) Document {
		return Document{n.Value, func(path jsondoc.Path) int { return n.locate(path).line }}
	}), nil
}
