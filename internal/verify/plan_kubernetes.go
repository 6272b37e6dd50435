package verify

import (
	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/terraform/azurerm"
)

// objectAttributes holds the types that write any Kubernetes object, and the attribute that tells which.
var objectAttributes = map[azurerm.Type]string{
	"kubernetes_manifest":    "manifest",
	"kubernetes_annotations": "api_version",
	"kubectl_manifest":       "yaml_body",
	"k8s_manifest":           "content",
	"kustomization_resource": "manifest",
}

// kubernetesObject judges an entry of such a type. An operator may carry its object to a
// cluster, and a plan does not hold the live cluster to compare that with.
func (r *resource) kubernetesObject() verdict {
	v := r.values()
	before, after := v.before.Field(objectAttributes[r.Type]), v.after.Field(objectAttributes[r.Type])
	const lookUp = "Write the object to a file, and run `akshift verify` on that. If it is safe, pass --accept change-unclassified."
	switch {
	case !r.writes() && !r.deletes():
		return aside("This resource sends nothing in this plan.")
	case !before.Exists() && !after.Exists():
		return judged(r.whole(finding.ValueUnknown, aks.Unclassified, "The Kubernetes object is not known yet, and may describe a cluster."))
	case !namesClusterKind(before) && !namesClusterKind(after):
		return aside("The Kubernetes object does not describe a cluster.")
	case r.deletes():
		return judged(r.unclassified("This resource deletes an ASO or CAPZ object, which may delete a cluster or a part of one.").
			Fix("To keep the object, use a removed block with destroy = false."))
	}
	return judged(r.unclassified("This resource writes an ASO or CAPZ object, which may change a cluster.").Fix(lookUp))
}

func namesClusterKind(object jsondoc.Value) bool {
	for _, leaf := range object.Leaves() {
		if Relevant([]byte(leaf.Text())) {
			return true
		}
	}
	return false
}
