package capz_test

import (
	"testing"

	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/testenv"
)

func TestScaffold(t *testing.T) {
	c, opts := shop(t), aso.Options{Namespace: "team"}
	g := graphOf(capz.Scaffold(c, aso.Generate(c, opts), opts))
	expectFields(t, asWritten(g), fields{
		// With no version and no range here, the mutators leave the embedded ones alone.
		"Cluster spec": `{
			controlPlaneRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureASOManagedControlPlane, name: shop},
			infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureASOManagedCluster, name: shop}}`,
		"AzureASOManagedControlPlane spec.version": "null",
		"MachinePool spec": `{clusterName: shop, replicas: 3, template: {spec: {clusterName: shop, bootstrap: {dataSecretName: ""},
			infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureASOManagedMachinePool, name: shop-system}}}}`,
		inPool + "spec.count":         "null",
		inPool + "metadata.namespace": "null",
	})
	var scalers, replicas, sent []string
	for _, o := range g.All(capz.MachinePool) {
		scalers = append(scalers, o.Annotation(scalerKey))
		replicas = append(replicas, o.Get("spec.replicas").Text())
	}
	expect(t, "replicas of system and apps", replicas, []string{"3", ""})
	expect(t, "who scales system and apps", scalers, []string{"", "aks"})

	resources := g.Expand(c)
	for _, r := range resources {
		sent = append(sent, r.ID.Name()+" "+string(r.Policy)+" "+r.Get("spec.count").Text())
	}
	expect(t, "resources, policies and counts", sent, []string{"rg skip ", "shop skip ", "system skip 3", "apps skip "})
	expectFinding(t, findings(resources), "", "")
}

func TestAnnotateGivesACountToEachPoolThatIsNotAutoscaled(t *testing.T) {
	c := shop(t)
	objects := aso.Generate(c, aso.Options{})
	capz.Annotate(c, objects)
	var got []string
	for _, o := range objects.All() {
		got = append(got, o.Name()+" "+o.Annotation("sigs.k8s.io/cluster-api-provider-azure-adopt")+" "+o.Get("spec.count").Text())
	}
	expect(t, "objects, annotations and counts", got, []string{"rg  ", "shop true ", "shop-system true 3", "shop-apps true "})
}

func TestOnlyAPoolThatWasOnSkipMayLackReplicas(t *testing.T) {
	c := shop(t)
	objects := aso.Generate(c, aso.Options{})
	objects.Lift("")
	g := graphOf(capz.Scaffold(c, objects, aso.Options{}))
	countOfApps := func() []string { return []string{g.Expand(c)[3].Get("spec.count").Text()} }
	expect(t, "the count that is sent", countOfApps(), []string{""})
	for i, o := range g {
		g[i].Object = o.Annotate("akshift/first-applied-on", "")
	}
	expect(t, "the count that is sent without the note", countOfApps(), []string{"1"})
}

func TestAVirtualMachinesPoolIsBlockedByName(t *testing.T) {
	found := capz.Findings(testenv.Edit(shop(t), testenv.Edits{"agentPoolProfiles.1.type": `"VirtualMachines"`}))
	expectFinding(t, found, finding.PoolUnsupported, "VirtualMachines node pool")
	expect(t, "its subject", []string{found[0].Subject}, []string{"apps"})
}

func TestUserCredentialsOnlyWithoutLocalAccounts(t *testing.T) {
	for disabled, want := range map[string]struct {
		secrets string
		code    finding.Code
	}{
		"false": {"null", ""},
		"true":  {"{userCredentials: {name: shop-user-kubeconfig, key: value}}", finding.LocalAccountsOff},
	} {
		c := testenv.Edit(shop(t), testenv.Edits{"disableLocalAccounts": disabled})
		resources := graphOf(capz.Scaffold(c, aso.Generate(c, aso.Options{}), aso.Options{})).Expand(c)
		expectFields(t, resources, fields{cluster + "operatorSpec.secrets": want.secrets})
		expectFinding(t, append(findings(resources), capz.Findings(c)...), want.code, "Local accounts")
	}
}
