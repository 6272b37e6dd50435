package capz

import (
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

// Versions lists the versions of a ManagedCluster that CAPZ can embed.
var Versions = []string{aso.DefaultVersion, aso.OldestVersion}

// OldSign is served by the ASO of every CAPZ before 1.26, whose controllers use it, and
// by none that a later CAPZ brings.
var OldSign = aso.Cluster.In("v1api20231001")

const (
	poolsComment = "The node pools. A MachinePool with no replicas has one node."
	// unpinnedComment is for pools of which the autoscaled have no replicas.
	unpinnedComment = poolsComment + "\nAn autoscaled one keeps its nodes, if the management cluster first gets it on skip."
)

// Scaffold returns the objects of Cluster API around those of ASO.
//
// It names no Kubernetes version and no address range outside the embedded objects,
// so CAPZ's mutators leave those alone.
func Scaffold(c *aks.Cluster, objects *aso.Objects, opts aso.Options) []manifest.File {
	b := builder{opts, objects.Cluster.Name()}
	infra := b.embedding(Infrastructure, b.cluster, objects.Group)
	if objects.Cluster.Get("spec.owner.armId").Exists() { // The group's object is then not the Cluster's to own.
		infra = b.embedding(Infrastructure, b.cluster)
	}
	controlPlane := b.embedding(ControlPlane, b.cluster, slices.Concat([]kube.Object{WithCredentials(c, objects.Cluster)}, objects.Children)...)

	var pools []kube.Object
	for i, pool := range c.Pools() {
		// CAPZ sets the count from replicas, and refuses an embedded one that differs.
		o := b.embedding(Pool, objects.Pools[i].Name(), objects.Pools[i].Set("spec.count", jsondoc.Value{}))
		pools = append(pools, b.machinePool(pool, o), o)
	}
	return []manifest.File{
		{
			Name:    "cluster.yaml",
			Comment: "The cluster. Keep its ResourceGroup on skip, or deleting the Cluster deletes all that is in the group.",
			Objects: []kube.Object{b.capiCluster(infra, controlPlane), infra, controlPlane},
		},
		{Name: "pools.yaml", Comment: unpinnedComment, Objects: pools},
	}
}

// Annotate marks ASO's objects for CAPZ to build its own around.
func Annotate(c *aks.Cluster, objects *aso.Objects) {
	objects.Cluster = WithCredentials(c, objects.Cluster).Annotate(AdoptAnnotation, "true")
	for i, pool := range c.Pools() {
		objects.Pools[i] = objects.Pools[i].Annotate(AdoptAnnotation, "true")
		// CAPZ takes replicas from the count, and one node if there is none. On skip, it corrects
		// that for an autoscaled pool before anything is sent.
		if !pool.Autoscaled() {
			objects.Pools[i] = objects.Pools[i].Set("spec.count", jsondoc.Int(pool.Count()))
		}
	}
}

// Where a ManagedCluster asks for a kubeconfig.
const (
	userCredentials  = "spec.operatorSpec.secrets.userCredentials"
	adminCredentials = "spec.operatorSpec.secrets.adminCredentials"
)

// WithCredentials keeps CAPZ from asking for an admin's kubeconfig where there is none.
func WithCredentials(c *aks.Cluster, o kube.Object) kube.Object {
	if !c.Property("disableLocalAccounts").True() || o.Get(userCredentials).Exists() {
		return o
	}
	// CAPZ itself writes the Secret NAME-kubeconfig from this one.
	return o.Set(userCredentials, jsondoc.Object(jsondoc.Fields{"name": jsondoc.String(o.Name() + "-user-kubeconfig"), "key": jsondoc.String("value")}))
}

// Findings returns what the owner of a cluster must know on any route to CAPZ.
func Findings(c *aks.Cluster) (found finding.List) {
	if c.Property("disableLocalAccounts").True() {
		found.Add(finding.New(finding.LocalAccountsOff, c.Name(), "Local accounts are disabled, so CAPZ must log in to the cluster with its own Entra ID identity."))
	}
	for _, pool := range c.Profiles() {
		if pool.Get("type").Is("VirtualMachines") {
			found.Add(finding.New(finding.PoolUnsupported, pool.Get("name").Text(), "This is a VirtualMachines node pool, which has no count field, "+
				"but CAPZ would send one."))
		}
	}
	return found
}

// builder makes the objects of one Cluster.
type builder struct {
	aso.Options
	cluster string
}

func (b builder) object(typ kube.Type, name string) kube.Object {
	o := b.Meta(typ, name)
	return o.Set("metadata.labels", o.Get("metadata.labels").WithField(ClusterLabel, jsondoc.String(b.cluster)))
}

func (b builder) embedding(typ kube.Type, name string, resources ...kube.Object) kube.Object {
	items := xslices.Map(resources, func(r kube.Object) jsondoc.Value { return r.Without("metadata.namespace") })
	return b.object(typ, name).Set(Resources, jsondoc.Array(items...))
}

func (b builder) capiCluster(infra, controlPlane kube.Object) kube.Object {
	return b.object(Cluster, b.cluster).Set(infrastructureRef, refTo(infra)).Set(controlPlaneRef, refTo(controlPlane))
}

func (b builder) machinePool(pool aks.Pool, infra kube.Object) kube.Object {
	o := b.object(MachinePool, infra.Name()).
		Set("spec.clusterName", jsondoc.String(b.cluster)).
		Set("spec.replicas", jsondoc.Int(pool.Count())).
		Set("spec.template.spec.clusterName", jsondoc.String(b.cluster)).
		Set("spec.template.spec.bootstrap.dataSecretName", jsondoc.String("")).
		Set(poolRef, refTo(infra))
	if pool.Autoscaled() && infra.IsA(Pool) {
		return withoutReplicas(o)
	}
	return o
}
