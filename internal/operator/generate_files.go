package operator

import (
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

func (m *Manifests) write() {
	opts, objects := m.opts, m.objects
	switch {
	case opts.Manage && opts.Route.GuardsNamespace():
		objects.Lift("")
	case opts.Manage:
		objects.Lift(aso.Detach)
	}
	// Clusters that share a group's object would be deleted with it. CAPZ's own routes need the name.
	if opts.Fleet && !opts.Route.inPlace && !opts.Route.legacy {
		objects.Cluster = aso.OwnedByID(objects.Cluster, m.cluster.ID().GroupID())
	}
	opts.Route.write(m)
	if len(m.Files) > 0 && len(objects.Around) > 0 {
		m.Files = append(m.Files, manifest.File{
			Name: "surroundings.yaml", Objects: objects.Around,
			Comment: "What is around the cluster. These stay on skip, so that Azure Service Operator only reads them.",
		})
	}
	if name := opts.Namespace; opts.Route.GuardsNamespace() && name != "" && name != "default" {
		m.Files = slices.Insert(m.Files, 0, namespaceFile(name, opts.Manage))
	}
	m.Findings.Add(m.countFindings()...)
}

// namespaceFile has the Namespace on skip in the first stage. Should others be in it, no other policy is
// sure to start no write, and nor is none: an apply would then take theirs off.
func namespaceFile(name string, manage bool) manifest.File {
	namespace := aso.WithPolicy(kube.New(kube.Namespace.In("", name)), aso.Skip).
		Annotate("kustomize.toolkit.fluxcd.io/prune", "disabled").
		Annotate("argocd.argoproj.io/sync-options", "Prune=false,Delete=false")
	if manage {
		namespace = aso.WithPolicy(namespace, aso.Detach)
	}
	return manifest.File{
		Name: "namespace.yaml", Objects: []kube.Object{namespace}, Shared: true,
		Comment: "Its policy holds for each object in it that has none, so keep nothing else in it.\n" +
			"It is never pruned, as that would delete those objects.",
	}
}

// countFindings warns that the second stage has no count for the pools that CAPZ and AKS scale.
func (m *Manifests) countFindings() finding.List {
	if !m.opts.Manage || !m.opts.Route.embeds || !slices.ContainsFunc(m.cluster.Pools(), aks.Pool.Autoscaled) {
		return nil
	}
	const risk = "If these files are applied to a management cluster that has not had stage one, CAPZ sends a count of 1 for each autoscaled node pool."
	return finding.List{finding.New(finding.CountNeedsSkip, "MachinePool", risk)}
}

func (m *Manifests) writeASO() { m.Files = m.objects.Files() }

func (m *Manifests) writeEmbedded() {
	m.Files = capz.Scaffold(m.cluster, m.objects, m.opts.Options)
	if m.opts.Fleet {
		m.Files = append(m.Files, xslices.First(m.objects.Files(), m.holdsGroup))
	}
}

func (m *Manifests) holdsGroup(f manifest.File) bool {
	return slices.ContainsFunc(f.Objects, func(o kube.Object) bool { return sameObject(o, m.objects.Group) })
}

func (m *Manifests) writeAnnotated() {
	objects := m.objects
	objects.Cluster = capz.WithCredentials(m.cluster, objects.Cluster)
	if m.opts.Fleet { // CAPZ takes the group's object over, so each cluster needs its own.
		name := jsondoc.String(m.Name())
		objects.Group, objects.Cluster = objects.Group.Set("metadata.name", name), objects.Cluster.Set("spec.owner.name", name)
	}
	if !m.opts.Manage { // Once CAPZ has built its objects, it sets the counts.
		capz.Annotate(m.cluster, objects)
	}
	m.Findings.Add(finding.New(finding.AnnotationRoute, m.cluster.Name(), "CAPZ will generate its own objects for these ASO objects."))
	m.writeASO()
	for i, f := range m.Files {
		m.Files[i].Shared = f.Shared && !m.holdsGroup(f)
		if len(f.Objects) > 0 && aso.KindOf(f.Objects[0]) == aso.Pool {
			m.Files[i].Comment += "\nApply them only once CAPZ has adopted the cluster."
			if m.opts.Folder != nil {
				m.Files[i].Later = "pools"
			}
		}
	}
}

func (m *Manifests) writeLegacy() {
	c, login := m.cluster, m.opts.Login
	limits := capz.LegacyLimits(c)
	if limits.Contains(finding.LegacyUnsupported) {
		m.Findings = limits
		return
	}
	m.Findings.Add(limits...)
	m.Findings.Add(finding.New(finding.LegacyDeprecated, c.Name(), "CAPZ writes to the cluster as soon as these objects exist."))
	if login.ClientID == "" || login.TenantID == "" {
		m.Findings.Add(finding.New(finding.LegacyIdentity, c.Name(), "The clientID or tenantID is a placeholder."))
	}
	for _, id := range m.opts.Own {
		if _, known := c.Find(id); !known {
			m.Findings.Add(finding.New(finding.ValueUnknown, id.Name(), "This resource was not read, so akshift cannot tell what CAPZ would change in it.").
				Fix("Read the cluster from Azure, or remove --own."))
		}
	}
	for _, pool := range xslices.Filter(c.Pools(), aks.Pool.Autoscaled) {
		if m.opts.GitOps {
			pinned := finding.New(finding.CountPinned, pool.Name(), "The legacy API has no skip policy, "+
				"so this node pool's MachinePool must set replicas, which CAPZ then keeps updating.")
			m.Findings.Add(pinned.Fix("Once the files are applied, configure Flux or Argo CD to ignore spec.replicas. Or pass --to capz."))
		}
	}
	m.Files = capz.Legacy(c, m.objects, m.opts.Options, login)
}
