package aso

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
)

// Request is what ASO sends to Azure for an object.
type Request struct {
	Body jsondoc.Value
	// Faults are the fields for which the API server refuses the object.
	Faults []Fault
	// Unknown holds the paths in Body whose values come from other objects, or whose
	// fields akshift does not know.
	Unknown []jsondoc.Path

	schema *field
}

// Unset stands in an object for a value that is not known, whatever its type.
var Unset = jsondoc.String("(not known)")

// Fault is a field that the schema does not allow.
type Fault struct {
	Path    jsondoc.Path
	Problem string
	// Cure is what to write instead, if that is known.
	Cure string
}

// Origin returns the path in the object that a path in Body comes from, or would.
func (r Request) Origin(body jsondoc.Path) jsondoc.Path {
	origin, f := jsondoc.Path{"spec"}, r.schema
	for i, step := range body {
		if i == 0 && step == "properties" {
			continue
		}
		if named := f.forProperty(step); named != nil {
			f, step = named, named.name
		} else {
			f = cmp.Or(f.child(eachEntry), f.child(eachItem), new(field))
		}
		origin = origin.Join(step)
	}
	if f.typ == typeReference {
		return origin.Join("armId")
	}
	return origin
}

// alwaysSent lists the collections that ASO sends as empty when a spec omits them.
var alwaysSent = map[*Kind]jsondoc.Fields{
	Cluster: {"tags": jsondoc.Object(nil)},
	Pool:    {"properties.tags": jsondoc.Object(nil), "properties.nodeLabels": jsondoc.Object(nil), "properties.nodeTaints": jsondoc.Array()},
	// A group's tags are left out, which removes them just the same.
	Group: {"tags": jsondoc.Object(nil)},
}

var operatorFields = strings.Fields("configMapExpressions configMaps secretExpressions secrets")

// Request returns what ASO sends for an object of this kind.
func (k *Kind) Request(o kube.Object) Request {
	version := o.Ref().Version()
	c := toARM{strict: k.Knows(version)}
	c.schema = schemas[k]()[k.nearest(version)]
	c.Body = jsondoc.Object(jsondoc.Fields{"properties": jsondoc.Object(nil)})
	for path, empty := range alwaysSent[k] {
		c.Body = c.Body.With(path, empty)
	}
	for _, name := range o.Get("spec.operatorSpec").Keys() {
		if !slices.Contains(operatorFields, name) {
			c.fault(jsondoc.Path{"spec", "operatorSpec", name}, "", "operatorSpec allows only the fields %s", strings.Join(operatorFields, ", "))
		}
	}
	c.checkReference(jsondoc.Split("spec.owner"), o.Get("spec.owner"))
	for name, v := range o.Get("spec").Fields() {
		var parent jsondoc.Path
		if !slices.Contains(k.top, name) {
			parent = jsondoc.Path{"properties"}
		}
		if slices.Contains([]string{"azureName", "owner", "operatorSpec", "agentPoolProfiles"}, name) {
			continue
		}
		if sent := c.field(c.schema, jsondoc.Path{"spec"}, parent, name, v); sent.Exists() {
			c.Body = c.Body.WithPath(parent.Join(property(name)), sent)
		}
	}
	return c.Request
}

// toARM converts one spec. Each method takes the value's path in the object and in the body.
type toARM struct {
	Request
	// strict is set if the schema is that of the object's own version.
	strict bool
}

func (c *toARM) fault(from jsondoc.Path, cure, format string, args ...any) {
	c.Faults = append(c.Faults, Fault{from, fmt.Sprintf(format, args...), cure})
}

// checkReference refuses one that has both an ID and a name, as ASO's webhook does.
func (c *toARM) checkReference(from jsondoc.Path, v jsondoc.Value) {
	given := func(key string) bool { return v.Field(key).Text() != "" }
	if given("armId") && slices.ContainsFunc([]string{"group", "kind", "name"}, given) {
		c.fault(from, "only one of the two", "The reference has both an armId and the name of an object")
	}
}

func (c *toARM) field(parent *field, from, to jsondoc.Path, name string, v jsondoc.Value) jsondoc.Value {
	from, to = from.Join(name), to.Join(property(strings.TrimSuffix(name, "FromConfig")))
	f := parent.child(name)
	switch {
	case !v.Exists():
	case f == nil && c.strict:
		c.fault(from, cmp.Or(parent.forProperty(property(name)), new(field)).name, "This API version has no field %s", name)
	case f == nil && !v.Equal(Unset) && !strings.Contains(name+v.String(), "Reference") && !strings.HasSuffix(name, "FromConfig"):
		return v // ASO gives any other field the name and the value that it has in Azure.
	case f == nil, f.typ == typeConfig:
		c.Unknown = append(c.Unknown, to)
	case f.typ != typeSecret:
		return c.value(f, from, to, v)
	}
	return jsondoc.Value{}
}

var jsonTypes = map[string]jsondoc.Type{
	"string": jsondoc.TypeString, typeEnum: jsondoc.TypeString, "boolean": jsondoc.TypeBool, "integer": jsondoc.TypeNumber, "number": jsondoc.TypeNumber,
}

var typeNames = map[jsondoc.Type]string{
	jsondoc.TypeString: "a string", jsondoc.TypeBool: "true or false", jsondoc.TypeNumber: "a number", jsondoc.TypeArray: "a list", jsondoc.TypeObject: "a mapping",
}

func (c *toARM) value(f *field, from, to jsondoc.Path, v jsondoc.Value) jsondoc.Value {
	want := cmp.Or(jsonTypes[f.typ], jsondoc.TypeObject)
	if f.child(eachItem) != nil {
		want = jsondoc.TypeArray
	}
	switch {
	case v.Equal(Unset):
		c.Unknown = append(c.Unknown, to)
		return jsondoc.Value{}
	case v.Type() != want && want == jsondoc.TypeString && v.Len() == 0:
		c.fault(from, "the value in quotes", "The value must be a string") // The value may be a secret.
		return jsondoc.String(v.Text())
	case v.Type() != want:
		c.fault(from, "", "The value must be %s", typeNames[want])
		c.Unknown = append(c.Unknown, to)
		return jsondoc.Value{}
	case f.typ == typeReference:
		if c.checkReference(from, v); v.Has("armId") && !v.Get("armId").Equal(Unset) {
			return v.Get("armId")
		}
		c.Unknown = append(c.Unknown, to)
		return jsondoc.Value{}
	case f.typ == typeEnum && (c.strict || f.spelling(v) != "") && !slices.Contains(f.words, v.Text()): // All versions spell a word alike.
		c.fault(from, f.spelling(v), "%s is not one of %s", v, strings.Join(f.words, ", "))
	case want == jsondoc.TypeArray:
		return c.array(f, from, to, v)
	case want == jsondoc.TypeObject:
		fields := jsondoc.Fields{}
		for name, child := range v.Fields() {
			if entry := f.child(eachEntry); entry != nil {
				fields[name] = c.value(entry, from.Join(name), to.Join(name), child)
			} else if sent := c.field(f, from, to, name, child); sent.Exists() {
				fields[property(name)] = sent
			}
		}
		return jsondoc.Object(fields)
	}
	return v
}

func (c *toARM) array(f *field, from, to jsondoc.Path, v jsondoc.Value) jsondoc.Value {
	unknown := len(c.Unknown)
	items, identities := make([]jsondoc.Value, v.Len()), jsondoc.Fields{}
	for i, item := range v.Items() {
		items[i] = c.value(f.child(eachItem), from.Join(strconv.Itoa(i)), to.Join(strconv.Itoa(i)), item)
		identities[items[i].Get("id").Text()] = jsondoc.Object(nil)
	}
	switch {
	case len(c.Unknown) > unknown:
		c.Unknown = append(c.Unknown[:unknown], to)
		return jsondoc.Value{}
	case to.HasPrefix(jsondoc.Split("identity.userAssignedIdentities")):
		return jsondoc.Object(identities)
	}
	return jsondoc.Array(items...)
}

// renamed maps the values that Azure has retired to their successors.
var renamed = map[string]string{"sku.name Basic": "Base", "sku.tier Paid": "Standard"}

// Comparable returns a live resource as a request can be compared with it: without
// retired spellings, and without the placeholder that stands beside an identity.
func Comparable(r aks.Resource) aks.Resource {
	for retired, successor := range renamed {
		if at, word, _ := strings.Cut(retired, " "); r.Doc.Get(at).Is(word) {
			r.Doc = r.Doc.With(at, jsondoc.String(successor))
		}
	}
	if r.Kind() == aks.KindCluster && (&aks.Cluster{Resource: r}).HasIdentity() {
		r.Doc = r.Doc.With("properties.servicePrincipalProfile.clientId", jsondoc.String("msi"))
	}
	return r
}
