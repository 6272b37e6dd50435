package capz

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
)

// legacySchema has a line for each field of the legacy API: a kind and a path, with [] for the items
// of a list and {} for the entries of a map. A test writes it from CAPZ's definitions.
//
//go:embed legacy_schema.txt
var legacySchema string

var legacyPaths = sync.OnceValue(func() sets.Set[string] { return sets.New(strings.Fields(legacySchema)...) })

// required lists the fields that the definitions demand, and that no webhook fills in.
var required = map[kube.Type]string{
	LegacyControlPlane: "spec.identityRef spec.location",
	LegacyPool:         "spec.mode spec.sku",
	MachinePool:        "spec.clusterName spec.template.spec.clusterName spec.template.spec.bootstrap",
}

// MissingFields warns of the required fields that an object lacks. None reaches Azure by being left
// out, older releases need fewer, and an object that exists may have them from another writer.
func MissingFields(o manifest.Object) (found finding.List) {
	for typ, fields := range required {
		if !o.IsA(typ) {
			continue
		}
		if missing := slices.DeleteFunc(strings.Fields(fields), func(field string) bool { return o.Get(field).Exists() }); len(missing) > 0 {
			found.Add(o.Finding(finding.ManifestRefused, missing[0], "Current releases of Cluster API and CAPZ reject a new object without %s.", strings.Join(missing, " and ")).Soften())
		}
	}
	return found
}

// UnknownFields returns a finding for each field that the definition of an object of the legacy API lacks.
func UnknownFields(o manifest.Object) (found finding.List) {
	var check func(known string, at jsondoc.Path)
	check = func(known string, at jsondoc.Path) {
		v := o.At(at)
		for step, child := range v.Children() {
			switch {
			case v.Type() == jsondoc.TypeArray:
				check(known+".[]", at.Join(step))
			case legacyPaths().Has(known + "." + step):
				check(known+"."+step, at.Join(step))
			case child.Exists() && !legacyPaths().Has(known+".{}"):
				place := o.Place(at.Join(step))
				found.Add(o.Finding(finding.ManifestRefused, "", "%s: This API has no field %s.", at.Join(step), step).At(place.File, place.Line).
					Fix("Correct the field, or set it through a patch. The API server rejects an unknown field, or drops it if Helm applies the object."))
			}
		}
	}
	check(o.Kind(), jsondoc.Path{"spec"})
	return found
}
