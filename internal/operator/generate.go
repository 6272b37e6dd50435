// Package operator gives a running cluster to Azure Service Operator (ASO) or Cluster
// API (CAPZ), and takes it back, in an order in which nothing in Azure changes.
package operator

import (
	"cmp"
	"maps"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/surroundings"
	"github.com/akshift/akshift/internal/verify"
	"github.com/akshift/akshift/internal/xslices"
)

// Options says how to hand a cluster over.
type Options struct {
	aso.Options
	Route *Route
	// Manage lets the operator write.
	Manage bool
	// GitOps is set if others apply the files, and akshift applies nothing.
	GitOps bool
	// Folder is where the files go, or nil.
	Folder *Folder
	// Login and Own are for the legacy route. Own lists what else CAPZ is to own.
	Login capz.Login
	Own   []aks.ID
}

// Writes reports whether the operator is to write once it has the objects.
func (o Options) Writes() bool { return o.Manage || o.Route.WritesAtOnce() }

// Manifests is the objects for one cluster.
type Manifests struct {
	// Files is empty if the route cannot describe the cluster.
	Files    []manifest.File
	Losses   []aso.Loss
	Findings finding.List

	cluster *aks.Cluster
	opts    Options
	// objects is those of ASO, whether they are written, embedded or made by CAPZ.
	objects *aso.Objects
	// inFolder is set if they were read from a [Folder], and not generated.
	inFolder bool
}

// Generate returns the objects for a cluster, verified against it.
func Generate(c *aks.Cluster, opts Options) *Manifests {
	if opts.Route.legacy {
		const why = "CAPZ's legacy API cannot describe it exactly"
		without := map[*aso.Kind]string{}
		maps.Copy(without, opts.Without)
		for _, kind := range aso.Children {
			without[kind] = why
		}
		opts.Without = without
	}
	objects := aso.Generate(c, opts.Options)
	m := &Manifests{Losses: objects.Losses, Findings: objects.Findings, cluster: c, opts: opts, objects: objects}
	if opts.Writes() {
		m.Findings = aso.Harden(m.Findings)
	}
	m.adviseVersions()
	if opts.Route.capi {
		m.Findings.Add(capz.Findings(c)...)
	}
	m.write()
	if len(m.Files) > 0 && !m.Findings.Has(finding.Blocker) {
		m.Findings.Add(m.verified(manifest.Objects(m.Files))...)
	}
	return m
}

// adviseVersions keeps a remedy from naming a version that the route cannot use.
func (m *Manifests) adviseVersions() {
	for i, f := range m.Findings {
		for _, version := range aso.Versions {
			if f.Remedy == aso.UseVersion(version) && !slices.Contains(m.opts.Route.Versions, version) {
				m.Findings[i] = f.Fix("API version %s supports this setting, but CAPZ cannot use that version. Pass --to aso --aso-version %[1]s.", version)
			}
		}
	}
}

// Name returns that of the cluster's object.
func (m *Manifests) Name() string { return m.objects.Cluster.Name() }

// Surroundings says what became of each resource around the cluster.
func (m *Manifests) Surroundings() []surroundings.Item { return m.objects.Surroundings }

// Credential names the Secret that the operator first tries for the cluster. It is "" if CAPZ makes that.
func (m *Manifests) Credential() string {
	if m.opts.Route.legacy {
		return ""
	}
	return kube.Secret.In(m.opts.Namespace, cmp.Or(m.opts.Credential, aso.NamespaceCredential)).String()
}

// Unchecked says what is not known of manifests that no management cluster has seen.
func (m *Manifests) Unchecked() finding.Finding {
	unknown := "whether the management cluster accepts the objects, has a credential for their subscription, or has other objects for the same resources"
	if namespace := m.namespaceObject(); namespace.Exists() {
		unknown += ". It also did not check whether the namespace " + namespace.Name() + " contains other objects, which would inherit its reconcile policy"
	}
	return finding.New(finding.ManagerNotAsked, "management cluster", "akshift did not check %s.", unknown)
}

// namespaceObject returns the Namespace in the files, or an absent one.
func (m *Manifests) namespaceObject() kube.Object {
	return xslices.First(manifest.Objects(m.Files), func(o kube.Object) bool { return o.IsA(kube.Namespace) })
}

// Tagged returns what gets CAPZ's tags before its objects are applied.
func (m *Manifests) Tagged() []aks.ID {
	if !m.opts.Route.legacy {
		return nil
	}
	return append([]aks.ID{m.cluster.ID()}, m.opts.Own...)
}

// verified returns a blocker for each change that objects would make, and whatever
// else stands in their way that generating has not said.
func (m *Manifests) verified(objects []kube.Object) finding.List {
	c := *m.cluster
	c.Related = slices.Clone(c.Related)
	for i, r := range c.Related {
		if slices.ContainsFunc(m.opts.Own, r.ID().Equal) {
			c.Related[i].Doc = r.Doc.With("tags", r.Doc.Get("tags").Merge(capz.OwnerTags(m.Name())))
		}
	}
	report, err := verify.Manifests(&c, manifest.Of(objects...))
	if err != nil {
		return finding.List{finding.New(finding.ManifestRefused, c.Name(), "The objects do not describe the cluster: %v.", err)}
	}
	report.FailOn(aks.InPlace)
	var found finding.List
	for _, f := range report.Findings {
		switch {
		case f.Code == finding.SettingNotExpressed, f.Code == finding.SettingRedacted:
		case f.Code == finding.GroupDeleted && len(m.opts.Own) > 0:
			found.Add(finding.New(finding.LegacyOwns, f.Subject, "%s", f.Message))
		case f.Code == finding.CreatesResource, f.Code == finding.GroupDeleted:
			f.Severity = finding.Blocker
			found.Add(f)
		case f.Severity == finding.Blocker, f.Severity == finding.Unchecked:
			found.Add(f)
		}
	}
	return found
}

// OtherManager says what to turn off once the operator writes.
func OtherManager(c *aks.Cluster) finding.Finding {
	message := "Azure does not record which tool managed the cluster before."
	if tools := slices.DeleteFunc(c.Managers(), func(t aks.Tool) bool { return t == aks.LegacyCAPZ || t == aks.Operator }); len(tools) > 0 {
		message = "The cluster's tags say that " + string(tools[0]) + " manages it."
	}
	return finding.New(finding.OtherManager, c.Name(), "%s", message)
}
