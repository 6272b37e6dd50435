package snapshot

import (
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
)

// keySet is a few keys, in any letter case.
type keySet []string

func (s keySet) has(key string) bool {
	return slices.ContainsFunc(s, func(k string) bool { return len(k) == len(key) && strings.EqualFold(k, key) })
}

var (
	// envelope holds the keys that ARM puts beside "properties".
	envelope = keySet{
		"id", "name", "type", "location", "tags", "etag", "kind", "sku", "identity", "systemData", "extendedLocation", "managedBy", "plan", "zones",
	}
	// A pool keeps its tags and eTag among its properties.
	poolEnvelope = keySet{"id", "name", "type", "systemData"}
	// graphColumns are what Resource Graph adds to a resource, and Search-AzGraph to that.
	graphColumns = []string{"apiVersion", "subscriptionId", "tenantId", "ResourceId"}
)

// toARM returns the resource at n as ARM would return it, whether ARM, az or
// Resource Graph printed it.
func (s *speller) toARM(n node, kind aks.Kind) (aks.Resource, *inputError) {
	v, err := s.respell(n)
	if err != nil {
		return aks.Resource{}, err
	}
	for _, column := range graphColumns {
		if kind != aks.KindIdentity || v.Has("properties") { // As az prints an identity, tenantId is its own.
			v = v.WithField(column, jsondoc.Value{})
		}
	}
	// Resource Graph fills these in where a resource has none, and az drops them.
	for _, key := range []string{"kind", "managedBy", "tags"} {
		if field := v.Field(key); field.Equal(jsondoc.String("")) || field.Type() == jsondoc.TypeObject && field.Len() == 0 {
			v = v.WithField(key, jsondoc.Value{})
		}
	}
	if v.Field("type").Exists() {
		v = v.WithField("type", jsondoc.String(armType(kind)))
	}
	if kind == aks.KindPool {
		return aks.Resource{Doc: unflattenPool(v)}, nil
	}
	return aks.Resource{Doc: forms[kind].unflatten(v)}, nil
}

// armType returns kind in the letter case of ARM's answers, which Resource
// Graph loses.
func armType(kind aks.Kind) aks.Kind {
	if kind == aks.KindCluster {
		return "Microsoft.ContainerService/ManagedClusters"
	}
	return kind
}

// unflatten gives v and the resources nested in it their "properties" back.
func (f form) unflatten(v jsondoc.Value) jsondoc.Value {
	v = gather(v, envelope)
	for key, nested := range f.nested {
		if items := v.Field("properties").Field(key).Map(nested.unflatten); items.Len() > 0 {
			v = v.With("properties."+key, items)
		}
	}
	return v
}

// unflattenPool also undoes the name that az gives to a pool's own "type",
// which would clash with the resource's.
func unflattenPool(v jsondoc.Value) jsondoc.Value {
	v = gather(v, poolEnvelope)
	for printed, arm := range map[string]string{"typePropertiesType": "type", "etag": "eTag"} {
		if properties := v.Field("properties"); properties.Field(printed).Exists() {
			v = v.WithField("properties", properties.WithField(printed, jsondoc.Value{}).WithField(arm, properties.Field(printed)))
		}
	}
	return v
}

// gather moves the fields of v into "properties", apart from those that stay
// outside. It leaves alone a document that has them there already.
func gather(v jsondoc.Value, outside keySet) jsondoc.Value {
	if v.Get("properties").Exists() {
		return v
	}
	var top []jsondoc.Member
	properties := make([]jsondoc.Member, 0, v.Len())
	for _, m := range v.Members() {
		if outside.has(m.Key) {
			top = append(top, m)
		} else {
			properties = append(properties, m)
		}
	}
	if len(properties) == 0 {
		return v
	}
	return jsondoc.ObjectOf(append(top, jsondoc.Member{Key: "properties", Value: jsondoc.ObjectOf(properties...)})...)
}
