package bootstrap

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/akshift/akshift/internal/azure"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/xslices"
)

// apply installs what the folder holds, and proves that it works.
func (j *job) apply(ctx context.Context) error {
	unlock, err := j.StateDir.Lock(j.ID)
	if err != nil {
		return err
	}
	defer unlock()
	// Whatever would stop Terraform from starting should stop the first write.
	if err := j.prepareLogin(); err != nil {
		return err
	}
	j.Progress.Acting("running %s init in %s", j.program.Name(), j.Dir)
	if err := j.program.Init(ctx, j.Dir); err != nil {
		return err
	}
	prepare := j.prepareCluster
	if j.New {
		prepare = j.makeCluster
	}
	if err := prepare(ctx); err != nil {
		return err
	}
	if err := j.writeImports(ctx); err != nil {
		return err
	}
	if err := j.runTerraform(ctx); err != nil {
		return err
	}
	j.Progress.Acting("testing that ASO can reconcile a resource group in Azure")
	err = j.Check(j.prove(ctx))
	j.Proven = err == nil
	return err
}

// prepareCluster turns on what workload identity needs, or waits for that to end.
func (j *job) prepareCluster(ctx context.Context) error {
	if Prepared(j.Cluster) && j.Cluster.Succeeded() {
		return nil
	}
	j.Progress.Acting("turning on the OIDC issuer and workload identity")
	updater := azure.Updater{Client: j.Azure, Interval: j.Pace.Interval, Note: j.Progress.Warn}
	_, _, err := updater.Apply(ctx, j.ID, azure.Update{Edit: workloadIdentity.Apply, Shown: Prepared})
	if errors.Is(err, azure.ErrUnfinished) {
		j.Note(finding.New(finding.OperationRunning, j.Cluster.Name(), "%v.", err))
		return finding.ErrUndecided
	}
	return err
}

// makeCluster applies the cluster alone, and looks at it once it lets its maker in.
func (j *job) makeCluster(ctx context.Context) error {
	targets := xslices.Map(ClusterTargets, func(address string) string { return "-target=" + address })
	targets = slices.Insert(targets, 0, "-var=subscription_id="+j.ID.Subscription())
	if err := j.runTerraform(ctx, targets...); err != nil {
		return err
	}
	err := j.look(ctx)
	if j.inside == nil {
		return cmp.Or(err, errors.New("the new cluster could not be found after Terraform finished: check that variables.tf has the same subscription, resource group and name as the command line"))
	}
	if err := j.Check(j.admitted(ctx)); err != nil {
		return err
	}
	err = j.look(ctx)
	return j.Check(j.install.Obstacles(&j.seen), err)
}

// writeImports has the code take over what exists and is not in the state.
func (j *job) writeImports(ctx context.Context) error {
	state, err := j.program.State(ctx, j.Dir)
	if err != nil {
		return err
	}
	return safefile.WriteAll(j.Dir, j.install.Found(&j.seen, state))
}

// runTerraform plans, and applies that plan if it destroys nothing.
func (j *job) runTerraform(ctx context.Context, args ...string) (err error) {
	if j.inContext() { // Terraform must reach the server that was looked at.
		args = append(args, "-var=kubeconfig="+j.inside.Kubeconfig, "-var=kube_context="+j.inside.Context)
	}
	j.Progress.Acting("planning with %s in %s", j.program.Name(), j.Dir)
	plan, err := j.program.Plan(ctx, j.Dir, args...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, plan.Discard()) }()
	j.Plan = new(plan.Summary())
	if err := j.Check(j.install.PlanFindings(plan)); err != nil {
		return err
	}
	if len(j.Plan.Changes)+len(j.Plan.Imports) == 0 {
		j.Progress.Done("Terraform has nothing to change")
		return nil
	}
	j.Present(*j.Plan)
	j.Progress.Acting("applying: %s", j.Plan)
	return plan.Apply(ctx)
}
