package aso

import (
	"slices"
	"strconv"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

// Spells reports whether an API version has every enum value that a cluster and its pools need: whether
// [Kind.Spec] would have no loss for [NoSpelling] but of a default. A scan asks this of every
// cluster, so it builds no spec.
func Spells(c *aks.Cluster, version string) bool {
	cluster, pool := schemas[Cluster]()[version], schemas[Pool]()[version]
	properties := append(make(jsondoc.Path, 0, 8), "properties")
	poolLacks := func(profile jsondoc.Value) bool { return pool.lacks(aks.KindPool, properties, profile) }
	if cluster.lacks(aks.KindCluster, properties, c.Property("")) || slices.ContainsFunc(c.Profiles(), poolLacks) {
		return false
	}
	// The values that Azure has renamed are all outside the properties.
	return !cluster.lacks(aks.KindCluster, nil, c.Doc) || !cluster.lacks(aks.KindCluster, nil, Comparable(c.Resource).Doc)
}

// lacks reports whether v, the value at path whose schema is f, needs an enum value that the schema does not have.
func (f *field) lacks(kind aks.Kind, path jsondoc.Path, v jsondoc.Value) bool {
	if f == nil {
		return false
	}
	if v.Len() == 0 {
		return f.typ == typeEnum && v.Text() != "" && f.spelling(v) == "" &&
			aks.ClassOf(kind, path) == aks.Setting && !aks.IsRedacted(v) && !aks.IsDefault(kind, path, v)
	}
	for i, item := range v.Items() {
		if f.child(eachItem).lacks(kind, append(path, strconv.Itoa(i)), item) {
			return true
		}
	}
	entry := forProperty(f.enums, eachEntry)
	for _, m := range v.Members() {
		child := entry
		if child == nil && m.Key != "agentPoolProfiles" { // Those are documents of their own.
			child = forProperty(f.enums, m.Key)
		}
		if child != nil && child.lacks(kind, append(path, m.Key), m.Value) {
			return true
		}
	}
	return false
}

// findEnums fills in enums, here and below, and reports whether f is an enum or has one.
func (f *field) findEnums() bool {
	f.enums = xslices.Filter(f.children, (*field).findEnums)
	return f.typ == typeEnum || len(f.enums) > 0
}
