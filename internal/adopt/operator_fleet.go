package adopt

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/operator"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/surroundings"
	"github.com/akshift/akshift/internal/xslices"
)

// Member is a cluster of a fleet, with what its adoption works with.
type Member struct {
	Cluster *aks.Cluster
	Deps    Deps
}

// Outcome is what has become of a [Member].
type Outcome struct {
	ID aks.ID
	// Path is the folder that holds the cluster at the stage that was asked for, or "".
	Path         string
	Findings     finding.List
	Surroundings []surroundings.Item
	// LiveVerified is [Result.LiveVerified].
	LiveVerified bool
	// Err says why its files could not be written.
	Err error
}

// OperatorFleet takes clusters through one stage of a route to ASO or CAPZ, in a folder that builds as one
// tree. A cluster that is blocked stops no other. The list holds the findings about the whole tree.
func OperatorFleet(ctx context.Context, opts Options, members []Member) ([]Outcome, finding.List, error) {
	folder, err := operator.OpenFolder(opts.Dir)
	if err != nil || len(members) == 0 {
		return nil, nil, err
	}
	opts.Operator.Fleet, opts.Operator.Folder, opts.Operator.GitOps = true, folder, true
	open := sync.OnceValues(func() (*operator.ManagementCluster, error) {
		management, err := members[0].Deps.OpenManagement()
		if err == nil {
			management.ReadOnce()
		}
		return management, err
	})
	var jobs []*operatorJob
	for _, m := range members {
		opts.Cluster, m.Deps.OpenManagement = m.Cluster, open
		result := Result{ID: m.Cluster.ID(), Collector: opts.Overrides.Collector(), OperatorResult: new(OperatorResult)}
		result.Surroundings = surroundings.Of(m.Cluster)
		j := &operatorJob{Job: &Job{Options: opts, Deps: m.Deps, Result: result}, opts: opts.Operator}
		if len(jobs) > 0 && jobs[0].unreached != nil { // Each try may take as long as a timeout.
			j.unreached = jobs[0].unreached
		} else if err := j.prepare(ctx); err != nil {
			return nil, nil, err
		}
		jobs = append(jobs, j)
	}

	stage := addToTree
	if opts.Operator.Manage {
		stage = liftTree
	}
	outcomes, found, err := stage(ctx, folder, jobs)
	return outcomes, opts.Overrides.Apply(append(found, sharedCredentials(jobs)...)), err
}

// addToTree writes the first stage of the clusters that the folder lacks.
func addToTree(ctx context.Context, folder *operator.Folder, jobs []*operatorJob) ([]Outcome, finding.List, error) {
	tree := folder.Tree()
	var outcomes []Outcome
	for _, j := range jobs {
		path, failure, err := j.addTo(ctx, tree)
		if err != nil {
			return nil, nil, err
		}
		outcomes = append(outcomes, j.outcome(path, failure))
	}
	found, err := tree.Write()
	return outcomes, found, err
}

// addTo adds the cluster to a tree, unless that holds it or a finding is in the way. A failure stops no other cluster.
func (j *operatorJob) addTo(ctx context.Context, tree *operator.Tree) (path string, failure, err error) {
	folder := j.opts.Folder
	place := folder.Place(j.Cluster)
	if place != "" {
		tree.Keep(j.Cluster)
	}
	if place != "" && !j.Force {
		j.Note(finding.New(finding.AlreadyInFolder, j.Cluster.Name(), "The cluster's manifests are already in %s.", place))
		return filepath.Dir(place), nil, j.judge(ctx, folder.Manifests(j.Cluster, j.opts))
	}
	j.Note(folder.Unrendered()...)
	if err := j.judge(ctx, operator.Generate(j.Cluster, j.opts)); err != nil || j.Findings.Err() != nil {
		return "", nil, err
	}
	return tree.Path(j.Cluster), finding.Failure(j.Check(tree.Add(j.manifests, j.Force))), nil
}

// join returns the code that adds one cluster to the folder of a fleet.
func (j *operatorJob) join(ctx context.Context, folder *operator.Folder) (Code, error) {
	if j.Apply || j.Name != "" {
		return Code{}, fmt.Errorf("%s contains a fleet, and --apply and --name cannot be used for a cluster of a fleet: "+
			"remove those flags, or choose another --dir", j.Dir)
	}
	if j.opts.Manage {
		j.noteAbsence()
		return Code{}, nil
	}
	j.opts.Fleet, j.InTree = true, true
	tree := folder.Tree()
	_, failure, err := j.addTo(ctx, tree)
	write := func() error { return j.Check(tree.Write()) }
	return Code{Edit: write, Describe: func() {
		j.describe()
		j.Files = safefile.Texts(tree.Files()...)
		j.conceal(manifest.Render(j.manifests.Files))
		for _, f := range j.Files {
			j.Progress.Done("wrote %s", filepath.Join(j.Dir, f.Name))
		}
	}}, cmp.Or(err, failure)
}

// noteAbsence blocks the second stage of a cluster that the tree lacks.
func (j *operatorJob) noteAbsence() {
	j.Note(j.opts.Folder.Unrendered()...)
	j.Note(finding.New(finding.NotInFolder, j.Cluster.Name(), "The manifests rendered from %s do not describe %s.", j.Dir, j.ID.Short()))
}

// liftTree edits the folder to the second stage. A cluster that is not in it yet may not skip the first.
func liftTree(ctx context.Context, folder *operator.Folder, jobs []*operatorJob) ([]Outcome, finding.List, error) {
	var held []*operatorJob
	for _, j := range jobs {
		if folder.Place(j.Cluster) != "" {
			held = append(held, j)
			continue
		}
		j.noteAbsence()
	}
	changes, err := liftInPlace(ctx, held)
	if err != nil {
		return nil, nil, err
	}
	outcomes := xslices.Map(jobs, func(j *operatorJob) Outcome {
		if j.Findings.Err() == nil {
			j.describe()
		}
		return j.outcome(filepath.Dir(folder.Place(j.Cluster)), nil)
	})
	return outcomes, nil, safefile.Apply(changes...)
}

func (j *operatorJob) outcome(path string, err error) Outcome {
	if err != nil || j.Findings.Err() != nil {
		return Outcome{ID: j.ID, Findings: j.Findings, Err: err}
	}
	j.Note(surroundings.Findings(j.Cluster, j.Surroundings)...)
	return Outcome{ID: j.ID, Path: path, Findings: j.Findings, Surroundings: j.Surroundings, LiveVerified: j.LiveVerified()}
}

// sharedCredentials warns of each credential that clusters of several subscriptions would be reached with.
func sharedCredentials(jobs []*operatorJob) (found finding.List) {
	jobs = xslices.Filter(jobs, func(j *operatorJob) bool {
		return j.manifests != nil && j.Findings.Err() == nil && j.manifests.Credential() != ""
	})
	for _, credential := range xslices.Unique(xslices.Map(jobs, func(j *operatorJob) string { return j.manifests.Credential() })) {
		var subscriptions []string
		for _, j := range jobs {
			if subscription := strings.ToLower(j.ID.Subscription()); j.manifests.Credential() == credential && !slices.Contains(subscriptions, subscription) {
				subscriptions = append(subscriptions, subscription)
			}
		}
		if len(subscriptions) > 1 {
			f := finding.New(finding.CredentialMissing, credential, "A credential is valid for one subscription only, "+
				"but the clusters that use this one are in %s.", strings.Join(subscriptions, ", "))
			found.Add(f.Soften().Fix("Adopt each subscription separately into the same --dir, with --subscription and its own --credential-secret."))
		}
	}
	return found
}
