package adopt

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/azure"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/operator"
	"github.com/akshift/akshift/internal/surroundings"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// OperatorResult is what [Operator] adds to a [Result].
type OperatorResult struct {
	// Objects names what the files hold, and Unexpressed the settings that they lack.
	Objects     []string   `json:"objects"`
	Unexpressed []aso.Loss `json:"unexpressed"`
	// Managed is set if the operator now writes, or will once the files are applied.
	Managed bool `json:"managed"`
	// InTree is set if the cluster has joined the folder of a fleet.
	InTree bool `json:"-"`
	// Adoption is nil unless the management cluster was checked.
	Adoption *operator.Adoption `json:"-"`
}

// Operator returns the [Generator] of manifests for a route to ASO or CAPZ.
func Operator(route *operator.Route) Generator {
	return func(ctx context.Context, j *Job) (Code, error) {
		o := &operatorJob{Job: j, opts: j.Operator}
		o.opts.Route, o.opts.Name = route, j.Name
		return o.generate(ctx)
	}
}

type operatorJob struct {
	*Job
	opts      operator.Options
	manifests *operator.Manifests
	// management is nil if it was not asked for, or could not be reached. Unreached then says why.
	management *operator.ManagementCluster
	unreached  error
}

func (j *operatorJob) generate(ctx context.Context) (Code, error) {
	j.OperatorResult = &OperatorResult{Objects: []string{}}
	folder, err := operator.OpenFolder(j.Dir)
	if err != nil && (j.opts.Manage || folder.IsTree()) { // A lone first stage needs none of it, and --force may be what mends it.
		return Code{}, err
	}
	j.opts.GitOps = !j.Apply
	if j.Dir != "" {
		j.opts.Folder = folder
	}
	if err := j.prepare(ctx); err != nil {
		return Code{}, err
	}
	if j.opts.Manage && folder.Place(j.Cluster) != "" {
		return j.edit(ctx)
	}
	if folder.IsTree() {
		return j.join(ctx, folder)
	}
	if j.opts.Manage { // The first stage may be in there.
		j.Note(folder.Unrendered()...)
	}
	return j.write(ctx, folder)
}

// write returns the code for a cluster, generated anew.
func (j *operatorJob) write(ctx context.Context, folder *operator.Folder) (Code, error) {
	if err := j.judge(ctx, operator.Generate(j.Cluster, j.opts)); err != nil || j.Findings.Err() != nil {
		return Code{}, err
	}
	code := Code{Files: manifest.Render(j.manifests.Files), Apply: j.apply, Describe: j.describe}
	if j.Dir == "" {
		return code, nil
	}
	files, lost, err := folder.Render(j.Cluster, j.Dir, j.manifests.Files)
	code.Supersedes = len(lost) == 0 // Only kustomizations change, and those keep all that they have.
	code.Files, code.Describe = files, func() {
		j.describe()
		j.conceal(manifest.Render(j.manifests.Files))
		j.Note(lost...)
	}
	return code, err
}

// prepare completes the options, and connects to the management cluster if that has a say.
func (j *operatorJob) prepare(ctx context.Context) error {
	j.opts.Include = j.Include
	j.chooseOwned()
	// The namespace is all that protects such a cluster, so it is checked if that can be done.
	guarded := j.opts.Manage && j.opts.Route.GuardsNamespace()
	if j.Apply || guarded || j.AskManagement {
		j.management, j.unreached = j.fit(ctx)
	}
	if j.Apply || !guarded {
		return j.unreached
	}
	return nil
}

// judge notes the findings of manifests, and what the management cluster has against them.
func (j *operatorJob) judge(ctx context.Context, m *operator.Manifests) error {
	j.manifests, j.Unexpressed = m, append([]aso.Loss{}, m.Losses...)
	j.Surroundings = m.Surroundings()
	wanted := func(i surroundings.Item) bool {
		return !i.Adopted && i.Resource.Doc.Exists() && slices.Contains(j.Include, i.Part)
	}
	if left := xslices.Filter(j.Surroundings, wanted); len(left) > 0 {
		j.Note(finding.New(finding.SurroundingsNotAdded, j.Cluster.Name(), "The cluster's folder has no manifest for %s.", ui.Count(len(left), "related resource")))
	}
	j.NoteNew(m.Findings...)
	j.Note(j.groupContents(ctx)...)
	switch {
	case j.Findings.Verdict() != finding.Safe:
	case j.management == nil:
		j.Note(j.unchecked())
	default:
		return finding.Failure(j.check(ctx))
	}
	return nil
}

// unchecked says what is not known without the management cluster.
func (j *operatorJob) unchecked() finding.Finding {
	if j.unreached == nil {
		return j.manifests.Unchecked()
	}
	return finding.New(finding.ManagerUnread, j.Cluster.Name(),
		"akshift did not check that stage one has finished, that the namespace contains no other cluster, or that its reconcile policy "+
			"protects this cluster from deletion. The management cluster could not be read: %v.", j.unreached)
}

// chooseOwned lists what CAPZ is to own besides the cluster.
func (j *operatorJob) chooseOwned() {
	if j.Group {
		j.opts.Own = append(j.opts.Own, j.Cluster.ID().GroupID())
	}
	if subnets := j.Cluster.NodeSubnetIDs(); j.Network && len(subnets) > 0 {
		j.opts.Own = append(j.opts.Own, subnets[0].Parent()) // A subnet has no tags, and follows its network.
	}
}

// fit suits the options to what the management cluster serves.
func (j *operatorJob) fit(ctx context.Context) (*operator.ManagementCluster, error) {
	management, err := j.OpenManagement()
	if err != nil {
		return nil, err
	}
	fitted, err := management.Fit(ctx, j.opts)
	if err != nil {
		return nil, err
	}
	j.opts = fitted
	return management, nil
}

// check looks for obstacles in the management cluster. If others will apply the second
// stage, the namespace must protect the cluster meanwhile.
func (j *operatorJob) check(ctx context.Context) error {
	adoption, found, err := j.management.Check(ctx, j.manifests)
	j.Adoption = adoption
	if err := j.Check(found, err); err != nil || j.Apply || !j.opts.Manage {
		return err
	}
	return j.Check(adoption.Guarded(ctx))
}

// groupContents lists what would be deleted with a resource group that CAPZ is to own.
func (j *operatorJob) groupContents(ctx context.Context) finding.List {
	if !j.Group || len(j.manifests.Files) == 0 {
		return nil
	}
	group := j.Cluster.ID().GroupID()
	ids, err := []aks.ID(nil), azure.ErrOffline
	if j.Azure != nil {
		ids, err = j.Azure.Contents(ctx, group)
	}
	if err != nil {
		return finding.List{finding.New(finding.ValueUnknown, group.Name(), "The other resources in this resource group could not be listed: %v.", err).
			Fix("Read the cluster from Azure with the Reader role on its resource group, or remove --own group.")}
	}
	names := xslices.Map(slices.DeleteFunc(ids, j.Cluster.ID().Equal), func(id aks.ID) string { return string(id.Kind()) + "/" + id.Name() })
	return finding.List{finding.New(finding.LegacyOwns, group.Name(), "Deleting the Cluster object would delete the AKS cluster and also %s.",
		cmp.Or(strings.Join(names, ", "), "the resource group, which contains nothing else"))}
}

// apply has the operator observe the cluster and then, if asked, manage it as it now is.
func (j *operatorJob) apply(ctx context.Context) error {
	if err := j.Confirm(ctx, j.Result); err != nil {
		return err
	}
	if err := j.tag(ctx); err != nil {
		return err
	}
	found, err := j.Adoption.Observe(ctx)
	j.Applied = err == nil
	if err := j.Check(found, err); err != nil || !j.opts.Manage {
		return err
	}
	now, err := j.Azure.Cluster(ctx, j.Cluster.ID())
	if err != nil {
		return err
	}
	return j.Check(j.Adoption.Manage(ctx, now, j.Overrides))
}

// tag marks in Azure what CAPZ is to own.
func (j *operatorJob) tag(ctx context.Context) error {
	updater := azure.Updater{Client: j.Azure, Interval: j.Adoption.Interval}
	for _, id := range j.manifests.Tagged() {
		operation, err := j.Azure.MergeTags(ctx, id, capz.OwnerTags(j.manifests.Name()))
		if err == nil && id.Kind() == aks.KindCluster {
			_, err = updater.Await(ctx, id, operation)
		}
		if err != nil {
			return err
		}
		j.Progress.Done("tagged %s", id.Name())
	}
	return nil
}

func (j *operatorJob) describe() {
	j.Objects = kube.Names(manifest.Objects(j.manifests.Files))
	j.Managed = j.opts.Writes()
	if j.Managed && (j.Apply || j.opts.Manage) {
		j.Note(operator.OtherManager(j.Cluster))
	}
}

// LiveVerified reports whether the objects in the management cluster are known to change nothing, with no finding accepted.
func (r Result) LiveVerified() bool {
	overridden := slices.ContainsFunc(r.Findings, func(f finding.Finding) bool { return f.Accepted })
	return r.OperatorResult != nil && r.Adoption != nil && r.Adoption.LiveVerified && !overridden
}
