package migrate

import (
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/shell"
)

// These checks ask whether the cluster may be updated at all.

var stateChecks = checks{func(*Plan) bool { return true }, []func(*inspection){
	(*inspection).state, (*inspection).lostEngine,
}}

var updateChecks = checks{hasSteps, []func(*inspection){
	(*inspection).power, (*inspection).manager, (*inspection).version, (*inspection).enforcement, (*inspection).calico, (*inspection).flows,
	(*inspection).locks, (*inspection).disruptionPolicy, (*inspection).servicePrincipal, (*inspection).images,
}}

func (i *inspection) state() {
	if i.plan.Underway {
		i.add(i.about(finding.OperationRunning, "Azure is still working on the cluster, and already reports its network as %s.", i.plan.From))
		return
	}
	for _, r := range i.WithPools() {
		switch {
		case r.State() == "":
			i.skip("the last operation", "The input has no provisioningState.", readFromAzure)
		case r.Busy():
			i.add(finding.New(finding.ClusterBusy, r.Name(), "Its provisioning state is %s.", r.State()))
		case !r.Succeeded() && !i.plan.Takes(Reconcile):
			i.add(finding.New(finding.ClusterFailed, r.Name(), "Its provisioning state is %s, so its nodes may not run %s.", r.State(), i.plan.From).
				Fix("Fix the cause, then add --reconcile. akshift then starts with an update that changes nothing, so that AKS finishes the operation. That may reimage nodes."))
		}
	}
}

func (i *inspection) power() {
	if i.Stopped() {
		i.add(stoppedCluster(i.Cluster))
		return
	}
	for _, pool := range i.pools {
		if pool.Stopped() {
			i.add(finding.New(finding.ClusterStopped, pool.Name(), "The node pool is stopped, so its nodes cannot be reimaged.").
				Fix("Start the node pool, which also starts its workloads and its billing: `%s -n %s`", az(i.Cluster, "aks nodepool start"), shell.Quote(pool.Name())))
		}
	}
}

func stoppedCluster(c *aks.Cluster) finding.Finding {
	return finding.New(finding.ClusterStopped, c.Name(), "The cluster is stopped.").Fix("Start the cluster, which also starts its workloads and its billing: `%s`", az(c, "aks start"))
}

func (i *inspection) version() {
	for _, need := range []struct {
		applies       bool
		version, what string
	}{
		{i.plan.Takes(RemoveEngine, InstallCalico), "1.30", "Installing or removing a policy engine"},
		{i.plan.Takes(ToCilium) && i.DualStack(), "1.29", "Cilium with dual stack"},
		{i.plan.Takes(ToOverlay), "1.27", "The move to overlay"},
	} {
		if i.Version() == "" {
			i.skip("the version", "The input has no Kubernetes version.", readFromAzure)
		}
		if need.applies && aks.Older(i.Version(), need.version) {
			i.add(i.about(finding.VersionTooOld, "%s needs Kubernetes %s, and the cluster runs %s.", need.what, need.version, i.Version()).
				Fix("Upgrade first, which reimages every node and cannot be undone. `%s` lists the versions.", az(i.Cluster, "aks get-upgrades")))
			return
		}
	}
}

func (i *inspection) locks() {
	if !i.knows(aks.PartLocks, "locks") && len(i.All(aks.KindLock)) == 0 {
		return
	}
	// AKS writes to the cluster, and to the subnets as nodes join. It deletes
	// from the node resource group and from kubenet's route tables.
	written, deleted := append([]aks.ID{i.ID()}, i.subnetIDs...), []aks.ID{i.nodeGroup}
	for _, id := range i.subnetIDs {
		if subnet, _ := i.related.Find(id); i.Kubenet() && subnet.Ref("routeTable.id") != "" {
			deleted = append(deleted, subnet.Ref("routeTable.id"))
		}
	}
	for _, lock := range i.All(aks.KindLock) {
		scope, level := lock.ID().Parent(), lock.Property("level")
		covered := func(id aks.ID) bool { return id.Within(scope) }
		if scope.Within(i.nodeGroup) || slices.ContainsFunc(deleted, covered) || level.Is("ReadOnly") && slices.ContainsFunc(written, covered) {
			i.add(finding.New(finding.ResourceLocked, lock.Name(), "This %s lock is on %s.", level.Text(), scope).
				Fix("Remove the lock until the migration ends. Meanwhile, everything in its scope can be changed or deleted: `az lock delete --ids %s`", shell.Quote(lock.ID())))
		}
	}
}

func (i *inspection) disruptionPolicy() {
	const window = "aksManagedNodeOSUpgradeSchedule"
	policy := i.Property("nodeDisruptionProfile.nodeDisruptionPolicy")
	if !policy.Exists() {
		return
	}
	_, scheduled := i.related.Find(i.ID().Child("maintenanceConfigurations", window))
	f := i.about(finding.DisruptionPolicy, "The node disruption policy is %s.", policy.Text()).
		Fix("Set the policy to Allow until the migration ends, which also lets any other change reimage nodes. With the aks-preview extension: `%s --node-disruption-policy Allow`", az(i.Cluster, "aks update"))
	switch {
	case policy.Is("Block"):
		i.add(f)
	case policy.Is("AllowDuringMaintenanceWindow") && (scheduled || !i.Knows(aks.PartMaintenance)):
		f.Message += " Each step must start during the maintenance window " + window + "."
		i.add(f.Soften())
	}
}
