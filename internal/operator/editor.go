package operator

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/gitops"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/snapshot"
	"github.com/akshift/akshift/internal/verify"
	"github.com/akshift/akshift/internal/xslices"
)

// EditorOptions says where the manifests of a cluster are.
type EditorOptions struct {
	// Dir is their folder as the user typed it.
	Dir string
	// Warner and Cache may be nil. The clusters of one checkout do well to share a cache.
	Warner snapshot.Warner
	Cache  *gitops.Cache
}

// Editor edits the manifests of ASO and CAPZ for one cluster.
type Editor struct {
	EditorOptions
	cluster *aks.Cluster
	// synced has the edit of the last comparison.
	synced *Draft
}

// Open reads the manifests. It fails if all of them were read, and none is about the cluster.
func (o EditorOptions) Open(_ context.Context, c *aks.Cluster) (*Editor, finding.List, error) {
	if o.Cache == nil {
		o.Cache = new(gitops.Cache)
	}
	e := &Editor{EditorOptions: o, cluster: c}
	d, err := e.Draft()
	if err == nil && len(verify.Objects(c, d.Repository)) == 0 {
		_, err = d.Verify(c)
	}
	if err != nil {
		return nil, nil, err
	}
	e.Warner = nil // It has been told.
	return e, nil, nil
}

// Draft is the manifests of a cluster with edits that are not written yet. Pass its Changes to [safefile.Apply].
type Draft struct {
	*gitops.Draft
	cluster *aks.Cluster
}

// Draft reads the manifests as they are on disk.
func (e *Editor) Draft() (*Draft, error) {
	subject := func(r *gitops.Repository) []manifest.Object { return verify.Objects(e.cluster, r) }
	d, err := gitops.NewDraft(e.Dir, gitops.Options{Relevant: verify.Relevant, Warner: e.Warner, Cache: e.Cache}, subject)
	if err != nil {
		return nil, err
	}
	return &Draft{d, e.cluster}, nil
}

// Verify says what the edited manifests would do to the cluster in some state.
func (d *Draft) Verify(c *aks.Cluster) (*verify.Report, error) {
	report, err := verify.Cluster(c, gitops.Change{Head: d.Repository})
	if err == nil {
		report.Findings.Add(d.Overridden(jsondoc.Path{"spec"}, policyPath)...)
	}
	return report, err
}

// Compare returns the cluster's objects as they are edited.
func (d *Draft) Compare() verify.Comparison { return verify.Compare(d.cluster, d.Repository) }

// SetSettings gives the manifests the new values of settings of the cluster and its pools, whatever
// they say now. It returns what is left to the user.
func (d *Draft) SetSettings(settings aks.Changes) (left []editor.ManualEdit) {
	after := &aks.Cluster{Resource: aks.Resource{Doc: settings.Apply(d.cluster.Doc)}}
	comparison := d.Compare()
	var edits []manifest.Edit
	for i, r := range after.WithPools() {
		paths := pathsIn(settings, i-1)
		objects := xslices.Filter(comparison.Resources, func(m verify.Compared) bool { return m.ID.Equal(r.ID()) })
		for _, m := range objects {
			more, manual := copied(comparison, m, r, paths)
			edits, left = append(edits, more...), append(left, manual...)
		}
	}
	return append(left, d.set(edits)...)
}

// pathsIn returns the paths of the settings in the document of the pool with an index, or with -1 of the cluster.
func pathsIn(settings aks.Changes, pool int) (paths []jsondoc.Path) {
	pools := jsondoc.Split("properties.agentPoolProfiles")
	for _, s := range settings {
		switch {
		case pool < 0 && !s.Path.HasPrefix(pools):
			paths = append(paths, s.Path)
		case s.Path.HasPrefix(pools.Join(strconv.Itoa(pool))):
			paths = append(paths, jsondoc.Path{"properties"}.Join(s.Path[len(pools)+1:]...))
		}
	}
	return paths
}

var podCIDR, podCIDRs = jsondoc.Split("properties.networkProfile.podCidr"), jsondoc.Split("properties.networkProfile.podCidrs")

// copied returns the edits that give an object some settings of a resource, and those that cannot be made.
func copied(comparison verify.Comparison, m verify.Compared, from aks.Resource, paths []jsondoc.Path) (_ []manifest.Edit, left []editor.ManualEdit) {
	copier := aso.NewCopier(m.ASO(), from)
	if slices.ContainsFunc(paths, podCIDR.HasPrefix) && m.At(copier.Field(podCIDRs)).Exists() { // The two must agree.
		paths = append(slices.Clip(paths), podCIDRs)
	}
	for _, path := range paths {
		err := copier.Copy(path)
		if m.Rival {
			err = fmt.Errorf("another object also describes %s", m.ID.Name())
		}
		if field := copier.Field(path); err != nil {
			left = append(left, manualEdit(gitops.Refuse(manifest.Edit{Object: m.Object, Path: field, Value: from.Doc.GetPath(path)}, err)))
		}
	}
	if m.Rival {
		return nil, left
	}
	want := copier.Object
	if m.Owned && !m.Legacy() && want.Get("spec.disableLocalAccounts").True() && !m.Get("spec.disableLocalAccounts").True() {
		want = capz.WithCredentials(&aks.Cluster{Resource: from}, want)
	}
	return comparison.Edits(m.Resource, want, from), left
}

// SetPolicy puts the objects of the cluster and its pools on a policy, or with "" takes theirs off.
// It returns what is left to the user.
func (d *Draft) SetPolicy(p aso.Policy) (left []editor.ManualEdit) {
	comparison := d.Compare()
	var edits []manifest.Edit
	for _, m := range comparison.Resources {
		switch kind := aso.KindOf(m.ASO()); {
		case kind != aso.Cluster && kind != aso.Pool, aso.KindOf(m.By.Object) == aso.Cluster:
		case !m.Legacy():
			edits = append(edits, comparison.Edits(m.Resource, aso.WithPolicy(m.ASO(), p), m.Live)...)
		case p != "":
			e := manifest.Edit{Object: m.By, Path: jsondoc.Path{"metadata", "annotations", aso.PolicyAnnotation}, Value: jsondoc.String(p)}
			left = append(left, manualEdit(gitops.Refuse(e, errLegacyPolicy)))
		}
	}
	return append(left, d.set(edits)...)
}

var errLegacyPolicy = fmt.Errorf("the legacy API has only the reconcile policy %s, so pause the Cluster instead", aso.Manage)

func (d *Draft) set(edits []manifest.Edit) []editor.ManualEdit {
	return xslices.Map(d.Set(edits...), manualEdit)
}

func manualEdit(r gitops.Refusal) editor.ManualEdit {
	return editor.ManualEdit{
		At: editor.Position{File: r.At.File, Line: r.At.Line}, Name: r.Path.String(), Value: r.Value.String(), Why: r.Why, Shared: r.Shared,
	}
}
