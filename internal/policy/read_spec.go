package policy

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/network"
)

// This file has what the readers of all dialects share.

// fieldError says what is wrong with a field of an object.
type fieldError struct {
	field   jsondoc.Path
	problem string
}

func (e *fieldError) Error() string { return fieldName(e.field) + " " + e.problem }

func invalid(field jsondoc.Path, format string, args ...any) error {
	return &fieldError{field, fmt.Sprintf(format, args...)}
}

func fieldOf(err error) jsondoc.Path {
	if e, ok := errors.AsType[*fieldError](err); ok {
		return e.field
	}
	return nil
}

var indexStep = lazyregexp.New(`\.(\d+)\b`)

// fieldName spells a path as Kubernetes does in its messages.
func fieldName(field jsondoc.Path) string {
	return indexStep.ReplaceAllString(strings.Join(field, "."), "[$1]")
}

var specField = jsondoc.Path{"spec"}

// item returns the path of an item of a list.
func item(field jsondoc.Path, list string, i int) jsondoc.Path {
	return field.Join(list, strconv.Itoa(i))
}

// decode reads a field as strictly as kubectl has it read: a misspelt key would change what a policy allows.
func decode(o manifest.Object, field jsondoc.Path, into any) error {
	if !o.At(field).Exists() {
		return nil
	}
	err := json.Unmarshal([]byte(o.At(field).String()), into, json.RejectUnknownMembers(true))
	e, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	field = field.Join(slices.Collect(e.JSONPointer.Tokens())...)
	if errors.Is(err, json.ErrUnknownName) {
		return invalid(field, "is not a field that akshift knows")
	}
	kinds := map[reflect.Kind]string{reflect.String: "a string", reflect.Slice: "a list", reflect.Struct: "a mapping", reflect.Map: "a mapping", reflect.Bool: "true or false"}
	if e.GoType != nil && kinds[e.GoType.Kind()] != "" {
		return invalid(field, "must be %s", kinds[e.GoType.Kind()])
	}
	return invalid(field, "must be a number")
}

// readSelector reads a label selector of Kubernetes. The function says which label a key means.
func readSelector(s metav1.LabelSelector, field jsondoc.Path, labelOf func(key string) label) (term, error) {
	all := labels{}
	for key, value := range s.MatchLabels {
		all[labelOf(key)] = value
	}
	t := all.term()
	for _, e := range s.MatchExpressions {
		r := labelOf(e.Key).exists()
		if len(e.Values) > 0 {
			r = r.is(e.Values...)
		}
		r.negated = e.Operator == metav1.LabelSelectorOpNotIn || e.Operator == metav1.LabelSelectorOpDoesNotExist
		t = append(t, r)
	}
	return t, validate(s, field, labelOf)
}

// validate has apimachinery judge a selector, with the keys that it stands for.
func validate(s metav1.LabelSelector, field jsondoc.Path, labelOf func(key string) label) error {
	requirements := slices.Clone(s.MatchExpressions)
	for _, r := range labelsOf(ofPod, s.MatchLabels).term() {
		requirements = append(requirements, metav1.LabelSelectorRequirement{Key: r.key, Operator: metav1.LabelSelectorOpIn, Values: r.values})
	}
	for _, r := range requirements {
		if variable := manifest.Variable.FindString(strings.Join(r.Values, " ")); variable != "" {
			return invalid(field, "has the variable %s", variable)
		}
		r.Key = labelOf(r.Key).key
		if _, err := metav1.LabelSelectorAsSelector(&metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{r}}); err != nil {
			problem, _, _ := strings.Cut(err.Error(), " (e.g. ")
			return invalid(field, "is not a valid selector: %s", problem)
		}
	}
	return nil
}

func (s scope) label(key string) label { return label{s, key} }

// readRanges reads addresses and ranges.
func readRanges(field jsondoc.Path, texts ...string) (network.Set, error) {
	for _, text := range texts {
		if _, err := network.ParseRange(text); err != nil {
			return network.Set{}, invalid(field, "has %q, which is not a CIDR range such as 10.0.0.0/16", text)
		}
	}
	return network.ParseSet(texts...), nil
}

// ipBlock is a range with holes, in a standard policy or in one of Cilium's.
type ipBlock struct {
	CIDR   string   `json:"cidr"`
	Except []string `json:"except"`
}

func (b ipBlock) read(field jsondoc.Path) (network.Set, error) {
	whole, err := readRanges(field.Join("cidr"), b.CIDR)
	if err != nil {
		return whole, err
	}
	holes, err := readRanges(field.Join("except"), b.Except...)
	switch {
	case err != nil:
	case slices.ContainsFunc(append(b.Except, b.CIDR), func(text string) bool { return !strings.Contains(text, "/") }):
		err = invalid(field, "has an address with no prefix length, such as /32")
	case !whole.Covers(holes) || slices.Contains(b.Except, b.CIDR):
		err = invalid(field.Join("except"), "must be within %s", b.CIDR)
	}
	return whole.Minus(holes), err
}

// readRange returns a range of ports, if it is one.
func (p protocol) readRange(field jsondoc.Path, first, last int) (ports, error) {
	if first < 1 || last < first || last > lastPort {
		return nil, invalid(field, "is not a port or range of ports from 1 to %d", lastPort)
	}
	return p.ports(first, last), nil
}
