package aso

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/surroundings"
	"github.com/akshift/akshift/internal/xslices"
)

// Options says how to name and mark the objects.
type Options struct {
	// Name is that of the cluster's object, and starts those of its children. By
	// default it follows the cluster's name in Azure.
	Name      string
	Namespace string
	Labels    map[string]string
	// Credential is the Secret that ASO logs in with, if not its default.
	Credential string
	// Version is that of the cluster's object, by default [DefaultVersion].
	Version string
	// OmitSecrets leaves out the references to secrets that Azure never returns.
	OmitSecrets bool
	// Without lists kinds to leave out, each with the reason.
	Without map[*Kind]string
	// Include lists the parts of the cluster's surroundings to write objects for.
	Include []aks.Part
	// Fleet is set if the objects join those of other clusters. See [Options.NameOf].
	Fleet bool
}

// Objects is the ASO objects of one cluster, all on [Skip].
type Objects struct {
	Group, Cluster kube.Object
	// Pools are in the order of the cluster's.
	Pools, Children []kube.Object
	// Around is the objects for the cluster's surroundings, which stay on [Skip]. Surroundings says what became of each.
	Around       []kube.Object
	Surroundings []surroundings.Item
	Losses       []Loss
	// Secrets lists the Secrets that the objects refer to.
	Secrets  []kube.Ref
	Findings finding.List
}

// Generate returns the objects that describe a cluster.
func Generate(c *aks.Cluster, opts Options) *Objects {
	opts.Name, opts.Version = cmp.Or(opts.Name, opts.NameOf(c.ID())), cmp.Or(opts.Version, DefaultVersion)
	g := generator{Objects: new(Objects), Options: opts, cluster: c}
	g.Group = g.object(Group, opts.NameOf(c.ID().GroupID()), groupOf(c), jsondoc.Value{})
	g.Cluster = g.object(Cluster, opts.Name, c.Resource, jsondoc.Of(jsondoc.Fields{"name": jsondoc.String(g.Group.Name())}))
	if !c.HasIdentity() && c.Property("servicePrincipalProfile").Exists() {
		g.Cluster = g.secret(g.Cluster, "servicePrincipalProfile.secret", "clientSecret")
	}
	// Many clusters have a Windows profile that AKS made up, and no use for its password.
	if c.Property("windowsProfile").Exists() && slices.ContainsFunc(c.Pools(), aks.Pool.Windows) {
		g.Cluster = g.secret(g.Cluster, "windowsProfile.adminPassword", "windowsPassword")
	}

	owner := jsondoc.Of(jsondoc.Fields{"name": jsondoc.String(opts.Name)})
	for _, pool := range c.Pools() {
		g.Pools = append(g.Pools, g.child(Pool, pool.Resource, owner))
	}
	for _, kind := range Children {
		for _, r := range c.All(kind.ARM) {
			g.addChild(kind, r, owner)
		}
	}
	g.surround()
	g.Findings = slices.Concat(LossFindings(g.Losses, opts.Version), g.Findings, unreadFindings(c))
	return g.Objects
}

// groupOf returns the cluster's resource group, or what is known of it.
func groupOf(c *aks.Cluster) aks.Resource {
	if group, ok := c.Find(c.ID().GroupID()); ok {
		return group
	}
	return aks.Resource{Doc: jsondoc.Of(jsondoc.Fields{"location": c.Doc.Get("location")})}.WithID(c.ID().GroupID())
}

type generator struct {
	*Objects
	Options
	cluster *aks.Cluster
	names   []string
}

// Meta returns an object with the chosen namespace and labels.
func (o Options) Meta(typ kube.Type, name string) kube.Object {
	labels := jsondoc.Fields{}
	for key, value := range o.Labels {
		labels[key] = jsondoc.String(value)
	}
	return kube.New(typ.In(o.Namespace, name)).Set("metadata.labels", jsondoc.Of(labels))
}

func (g *generator) object(kind *Kind, name string, r aks.Resource, owner jsondoc.Value) kube.Object {
	o, losses := g.describe(kind, name, r, owner)
	g.Losses = append(g.Losses, losses...)
	return o
}

func (g *generator) describe(kind *Kind, name string, r aks.Resource, owner jsondoc.Value) (kube.Object, []Loss) {
	version := kind.beside(g.Version)
	spec, losses := kind.Pinned(g.cluster, r, version)
	o := g.Meta(kind.In(version), name).Set("spec", spec.With("owner", owner))
	return WithPolicy(o, Skip).Annotate(CredentialAnnotation, g.Credential), losses
}

func (g *generator) child(kind *Kind, r aks.Resource, owner jsondoc.Value) kube.Object {
	return g.object(kind, g.childName(kind, r.Name(), r.Name()), r, owner)
}

// childName returns a name that no other object of a kind has. The key tells it from those whose own names are alike.
func (g *generator) childName(kind *Kind, own, key string) string {
	name := KubeName(g.Name + "-" + own)
	if slices.Contains(g.names, kind.Name+name) { // Two names can differ only in what Kubernetes does not allow.
		name = hashed(name, key)
	}
	g.names = append(g.names, kind.Name+name)
	return name
}

func (g *generator) addChild(kind *Kind, r aks.Resource, owner jsondoc.Value) {
	switch {
	case r.InstalledByAKS():
		g.Findings.Add(finding.New(finding.ResourceLeftAlone, r.Name(), "AKS installs and manages this extension."))
		return
	case g.Without[kind] != "":
		g.Findings.Add(finding.New(finding.ResourceNotAdopted, r.Name(), "This %s is left out: %s.", kind.Name, g.Without[kind]))
		return
	}
	o := g.child(kind, r, kind.OwnerOf(r, owner))
	if r.Property("configurationProtectedSettings").Len() > 0 {
		o = g.secret(o, "configurationProtectedSettings", "")
	}
	g.Children = append(g.Children, o)
}

// OwnerOf returns the owner in the spec of a cluster's child, given that in the spec of a pool.
func (k *Kind) OwnerOf(r aks.Resource, cluster jsondoc.Value) jsondoc.Value {
	switch {
	case k == Extension && !cluster.Has("armId"):
		return cluster.With("group", jsondoc.String(ContainerService)).With("kind", jsondoc.String(Cluster.Name))
	case k == FleetMember:
		return reference(r.ID().Parent())
	}
	return cluster
}

// secret makes a field refer to a key of a Secret, or with no key to all of it.
func (g *generator) secret(o kube.Object, field, key string) kube.Object {
	if g.OmitSecrets {
		return o
	}
	secret := kube.Secret.In(g.Namespace, o.Name()+"-secrets")
	g.Secrets = xslices.Unique(append(g.Secrets, secret))
	g.Findings.Add(finding.New(finding.SecretReferenced, o.Kind()+" "+o.Name(), "spec.%s comes from %s of the Secret %s.", field, cmp.Or(key, "every key"), secret.Name))
	return o.Set("spec."+field, jsondoc.Of(jsondoc.Fields{"name": jsondoc.String(secret.Name), "key": jsondoc.Optional(key)}))
}

// Lift puts every object but the resource group on a policy, or on none.
func (o *Objects) Lift(p Policy) {
	lift := func(object kube.Object) kube.Object { return WithPolicy(object, p) }
	o.Cluster, o.Pools, o.Children = lift(o.Cluster), xslices.Map(o.Pools, lift), xslices.Map(o.Children, lift)
}

// All returns the objects, owners first.
func (o *Objects) All() []kube.Object {
	return slices.Concat([]kube.Object{o.Group, o.Cluster}, o.Pools, o.Children)
}

// Files returns the objects by file.
func (o *Objects) Files() []manifest.File {
	return []manifest.File{
		{Name: "resource-group.yaml", Comment: "Keep this on skip. Managed, the group and all in it would be deleted with the object.", Objects: []kube.Object{o.Group}, Shared: true},
		{Name: "cluster.yaml", Comment: "The cluster. On skip, Azure Service Operator only reads it.", Objects: []kube.Object{o.Cluster}},
		{Name: "pools.yaml", Comment: "The node pools. Each needs a policy of its own, as none is inherited.", Objects: o.Pools},
		{Name: "children.yaml", Comment: "Maintenance windows, extensions, trusted access and fleet membership.", Objects: o.Children},
	}
}

var notInName = lazyregexp.New(`[^a-z0-9]+`)

// longestName leaves room for suffixes within the 63 characters of a label.
const longestName = 50

// KubeName returns a name in Azure as a valid name in Kubernetes.
func KubeName(name string) string {
	valid := strings.Trim(notInName.ReplaceAllString(strings.ToLower(name), "-"), "-")
	if valid == "" || len(valid) > longestName {
		return hashed(valid, name)
	}
	return valid
}

func hashed(valid, original string) string {
	sum := sha256.Sum256([]byte(original))
	return fmt.Sprintf("%s-%x", strings.TrimRight(cmp.Or(valid[:min(len(valid), longestName-7)], "aks"), "-"), sum[:3])
}
