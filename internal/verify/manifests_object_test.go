package verify_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/testenv"
)

const ledgerID aks.ID = "/subscriptions/s/resourceGroups/rg/providers/Microsoft.ContainerService/managedClusters/ledger"

var ledger = &aks.Cluster{Resource: aks.Resource{Doc: jsondoc.MustParse(`{
	"id": "` + string(ledgerID) + `", "location": "norwayeast", "identity": {"type": "SystemAssigned"}, "sku": {"name": "Base", "tier": "Free"},
	"properties": {
		"kubernetesVersion": "1.35.2", "currentKubernetesVersion": "1.35.2",
		"networkProfile": {"networkPlugin": "azure", "networkPluginMode": "overlay", "outboundType": "loadBalancer"},
		"agentPoolProfiles": [
			{"name": "main", "mode": "System", "count": 3, "osDiskSizeGB": 128, "orchestratorVersion": "1.35.2"},
			{"name": "work", "mode": "User", "count": 4, "enableAutoScaling": true, "minCount": 1, "maxCount": 9, "orchestratorVersion": "1.35.2"}
		]
	}}`)}}

// ledgerCase is the manifests of [ledger] with a change.
type ledgerCase struct {
	// live edits the cluster before its manifests are written, and children holds the properties of its other resources by path.
	live     testenv.Edits
	children map[string]string
	// specs holds a merge patch for the spec of each object, by its name. One for another name makes a new pool.
	specs map[string]string
	// want lists the impact and the grave codes, and says a text that the findings hold.
	want, says string
}

func (s ledgerCase) run(t *testing.T) {
	t.Helper()
	c := testenv.Edit(ledger, s.live)
	for path, properties := range s.children {
		c.Related = append(c.Related, testenv.Edits{"/properties": properties}.On(aks.Resource{}).WithID(ledgerID+"/"+aks.ID(path)))
	}
	objects := map[string]kube.Object{}
	for _, r := range append(c.WithPools(), c.Related...) {
		objects[r.Name()] = objectFor(r.ID(), r.Doc)
	}
	for name, patch := range s.specs {
		o, exists := objects[name]
		if !exists {
			o = kube.New(aso.Pool.In(previewVersion).In("", name)).Set("spec.owner.armId", jsondoc.String(ledgerID))
		}
		objects[name] = o.Set("spec", o.Get("spec").Merge(jsondoc.MustParse(patch)))
	}
	var all []kube.Object
	for _, o := range objects {
		all = append(all, o)
	}
	r := judged(t, c, manifest.Of(all...))
	got, said := strings.Join(append([]string{string(r.Impact)}, grave(r)...), " "), ""
	for _, f := range r.Findings {
		said += fmt.Sprintf("%s: %s\n", f.Subject, f.Message)
	}
	if got != s.want || !strings.Contains(said, s.says) {
		t.Errorf("got %q, want %q and the words %q:\n%s", got, s.want, s.says, said)
	}
}

type (
	edits = testenv.Edits
	specs = map[string]string
)

func runAll(t *testing.T, cases map[string]ledgerCase) {
	t.Helper()
	for name, s := range cases {
		t.Run(name, s.run)
	}
}

const (
	rejected     = "rejected change-rejected"
	irreversible = "irreversible change-irreversible"
)

func TestConstraints(t *testing.T) {
	kubenet := edits{"networkProfile": `{"networkPlugin": "kubenet"}`}
	windows := specs{"win": `{"osType": "Windows", "count": 1}`}
	lagging := edits{"agentPoolProfiles.1.orchestratorVersion": `"1.32.9"`}
	runAll(t, map[string]ledgerCase{
		"nothing":            {want: "none"},
		"a maximum of none":  {specs: specs{"work": `{"maxCount": 0}`}, want: rejected, says: "maxCount: "},
		"a minimum too high": {specs: specs{"work": `{"minCount": 10}`}, want: rejected, says: "greater than maxCount"},
		"a maximum too low": {
			live: edits{"agentPoolProfiles.1.minCount": `4`}, specs: specs{"work": `{"maxCount": 3}`}, want: rejected,
		},
		"equal limits":           {specs: specs{"work": `{"minCount": 9}`}, want: "in-place"},
		"a new Spot system pool": {specs: specs{"new": `{"mode": "System", "scaleSetPriority": "Spot"}`}, want: rejected, says: "Spot"},
		"a new Spot user pool":   {specs: specs{"new": `{"mode": "User", "scaleSetPriority": "Spot"}`}, want: "in-place"},
		"Spot made a system pool": {
			live: edits{"agentPoolProfiles.1.scaleSetPriority": `"Spot"`}, specs: specs{"work": `{"mode": "System"}`}, want: rejected, says: "Spot",
		},
		"a Windows system pool": {specs: specs{"win": `{"mode": "System", "osType": "Windows"}`}, want: rejected, says: "Windows"},
		"a Windows pool":        {specs: windows, want: "in-place"},
		"a long Windows name":   {specs: specs{"windows": `{"osType": "Windows"}`}, want: rejected, says: "6 characters"},
		"Windows on kubenet":    {live: kubenet, specs: windows, want: rejected, says: "kubenet"},
		"Windows on Cilium": {
			live: edits{"networkProfile.networkDataplane": `"cilium"`}, specs: windows, want: rejected, says: "Cilium",
		},
		"an empty system pool":   {specs: specs{"new": `{"mode": "System", "count": 0}`}, want: rejected, says: "needs at least one node"},
		"too many pods":          {specs: specs{"new": `{"maxPods": 251}`}, want: rejected},
		"neither surge nor gaps": {specs: specs{"work": `{"upgradeSettings": {"maxSurge": "0", "maxUnavailable": "0"}}`}, want: rejected},
		"Cilium under Windows": {
			live:  edits{"agentPoolProfiles.1.osType": `"Windows"`},
			specs: specs{"ledger": `{"networkProfile": {"networkDataplane": "cilium", "networkPolicy": "cilium"}}`},
			want:  rejected, says: "See the node pool work",
		},
		"what Azure has accepted": {
			live:  edits{"agentPoolProfiles.1.osType": `"Windows"`, "networkProfile.networkPlugin": `"kubenet"`},
			specs: specs{"work": `{"maxCount": 12}`, "ledger": `{"tags": {"a": "b"}}`}, want: "in-place",
		},

		"a pool ahead":     {specs: specs{"work": `{"orchestratorVersion": "1.36"}`}, want: rejected, says: "newer version than its control plane"},
		"a patch ahead":    {specs: specs{"work": `{"orchestratorVersion": "1.35.3"}`}, want: rejected, says: "newer version than its control plane"},
		"a new pool ahead": {specs: specs{"new": `{"orchestratorVersion": "1.36.1"}`}, want: rejected, says: "newer version than its control plane"},
		"both together": {
			specs: specs{"work": `{"orchestratorVersion": "1.36.1"}`, "ledger": `{"kubernetesVersion": "1.36"}`}, want: irreversible + " change-reimages",
		},
		"a pool left behind": {live: lagging, specs: specs{"ledger": `{"kubernetesVersion": "1.36.1"}`}, want: rejected, says: "behind"},
		"a pool that follows": {
			live: lagging, specs: specs{"ledger": `{"kubernetesVersion": "1.36.1"}`, "work": `{"orchestratorVersion": "1.35.2"}`},
			want: irreversible + " change-reimages",
		},

		"no system pool":    {specs: specs{"main": `{"mode": "User"}`}, want: rejected, says: "needs at least one system node pool"},
		"a new system pool": {specs: specs{"main": `{"mode": "User"}`, "new": `{"mode": "System", "count": 2}`}, want: "in-place"},
		"system pools swap": {specs: specs{"main": `{"mode": "User"}`, "work": `{"mode": "System"}`}, want: "in-place"},
		"both system pools go": {
			live: edits{"agentPoolProfiles.1.mode": `"System"`}, specs: specs{"main": `{"mode": "User"}`, "work": `{"mode": "User"}`}, want: rejected,
		},
		"a new pool with no count": {
			specs: specs{"new": `{"enableAutoScaling": true, "minCount": 1, "maxCount": 2}`}, want: "in-place count-missing",
		},
		"a new pool with a count": {
			specs: specs{"new": `{"enableAutoScaling": true, "minCount": 1, "maxCount": 2, "count": 1}`}, want: "in-place",
		},
		"a new pool inline": {
			specs: specs{"ledger": `{"agentPoolProfiles": [{"name": "new", "count": 1}]}`}, want: rejected, says: "cannot add",
		},
		"long-term support for free": {specs: specs{"ledger": `{"supportPlan": "AKSLongTermSupport"}`}, want: rejected, says: "Premium"},
	})
}

func TestSkippedVersions(t *testing.T) {
	upgrade := func(from, to, plan, want, says string) ledgerCase {
		version := jsondoc.String(from).String()
		live := edits{
			"kubernetesVersion": version, "currentKubernetesVersion": version, "supportPlan": `"` + plan + `"`, "/sku.tier": `"Premium"`,
			"agentPoolProfiles.0.orchestratorVersion": version, "agentPoolProfiles.1.orchestratorVersion": version,
		}
		return ledgerCase{live: live, specs: specs{"ledger": `{"kubernetesVersion": "` + to + `"}`}, want: want, says: says}
	}
	const community, longTerm, doubtful = "KubernetesOfficial", "AKSLongTermSupport", irreversible + " change-unclassified"
	runAll(t, map[string]ledgerCase{
		"one minor":                 upgrade("1.35.2", "1.36.1", community, irreversible, ""),
		"supported":                 upgrade("1.35.2", "1.37.1", community, rejected, "December 2026"),
		"long-term support":         upgrade("1.32.4", "1.34", longTerm, irreversible, "allows"),
		"to the oldest supported":   upgrade("1.33.4", "1.35.2", community, irreversible, "out of support"),
		"past the oldest supported": upgrade("1.33.4", "1.36.1", community, rejected, "that is 1.35"),
		"before the calendar":       upgrade("1.28.4", "1.30.1", community, doubtful, "does not show whether"),
		"after the calendar":        upgrade("1.40.4", "1.42.1", community, doubtful, "does not show whether"),
	})
}

func TestOmissions(t *testing.T) {
	const window = `{"maintenanceWindow": {"startDate": "2026-02-01", "startTime": "03:00", "schedule": {"daily": {"intervalDays": 2}}}}`
	windows := map[string]string{"maintenanceConfigurations/nightly": window}
	addon := edits{"addonProfiles.omsagent": `{"enabled": true, "config": {"logAnalyticsWorkspaceResourceID": "/w"}}`}
	identity := func(name string) string {
		return string(ledgerID.GroupID().Child("providers", string(aks.KindIdentity), name))
	}
	runAll(t, map[string]ledgerCase{
		"a disk size of 0": {specs: specs{"main": `{"osDiskSizeGB": 0}`}, want: "none"},
		"no start date":    {children: windows, specs: specs{"nightly": `{"maintenanceWindow": {"startDate": null}}`}, want: "none"},
		"another schedule": {
			children: windows, want: "in-place",
			specs: specs{"nightly": `{"maintenanceWindow": {"schedule": {"daily": null, "weekly": {"dayOfWeek": "Sunday", "intervalWeeks": 1}}}}`},
		},
		"a storage driver": {
			live: edits{"storageProfile.blobCSIDriver.enabled": `true`}, specs: specs{"ledger": `{"storageProfile": null}`}, want: "none",
		},
		"the autoscaler's profile": {
			live: edits{"autoScalerProfile.expander": `"priority"`}, specs: specs{"ledger": `{"autoScalerProfile": {"expander": null}}`},
			want: "in-place reset-by-omission", says: `"priority" → "random". This is an in-place update. The request omits this setting`,
		},
		"an add-on": {live: addon, specs: specs{"ledger": `{"addonProfiles": null}`}, want: "none setting-omitted"},
		"an add-on turned off": {
			live: addon, specs: specs{"ledger": `{"addonProfiles": {"omsagent": {"enabled": false, "config": null}}}`}, want: "in-place",
		},
		"the limits of a pool": {
			specs: specs{"work": `{"enableAutoScaling": false, "minCount": null, "maxCount": null}`}, want: "in-place",
		},
		"host routing with its feature": {
			live:  edits{"networkProfile.advancedNetworking": `{"enabled": true, "performance": {"accelerationMode": "BpfVeth"}}`},
			specs: specs{"ledger": `{"networkProfile": {"advancedNetworking": {"enabled": false, "performance": null}}}`},
			want:  "in-place setting-omitted",
		},
		"another identity": {
			live:  edits{"/identity": `{"type": "UserAssigned", "userAssignedIdentities": {"` + identity("a") + `": {}}}`},
			specs: specs{"ledger": `{"identity": {"userAssignedIdentities": [{"reference": {"armId": "` + identity("b") + `"}}]}}`},
			want:  "in-place",
		},
	})
}

func TestTextThatLooksLikeZero(t *testing.T) {
	extension := map[string]string{"providers/Microsoft.KubernetesConfiguration/extensions/flux": `{"configurationSettings": {"a": "false"}}`}
	hours := map[string]string{"maintenanceConfigurations/default": `{"timeInWeek": [{"day": "Monday"}]}`}
	runAll(t, map[string]ledgerCase{
		"a new tag":     {specs: specs{"ledger": `{"tags": {"backup": "false"}}`}, want: "in-place", says: "tags.backup"},
		"an empty tag":  {specs: specs{"ledger": `{"tags": {"backup": ""}}`}, want: "in-place", says: "tags.backup"},
		"a tag emptied": {live: edits{"/tags": `{"a": "0"}`}, specs: specs{"ledger": `{"tags": {"a": ""}}`}, want: "in-place"},
		"a new label":   {specs: specs{"work": `{"nodeLabels": {"rank": "0"}}`}, want: "in-place", says: "rank"},
		"no surge":      {specs: specs{"work": `{"upgradeSettings": {"maxSurge": "0"}}`}, want: "in-place", says: "maxSurge"},
		"a new switch":  {specs: specs{"ledger": `{"autoScalerProfile": {"skip-nodes-with-system-pods": "false"}}`}, want: "in-place"},
		"the first hour": {
			children: hours, specs: specs{"default": `{"timeInWeek": [{"day": "Monday", "hourSlots": [0]}]}`}, want: "in-place",
		},
		"an add-on's setting": {
			live:  edits{"addonProfiles.other": `{"enabled": true, "config": {"limit": "0"}}`},
			specs: specs{"ledger": `{"addonProfiles": {"other": {"config": null}}}`}, want: "none setting-omitted", says: "limit",
		},
		"an extension's new setting": {
			children: extension, specs: specs{"flux": `{"configurationSettings": {"b": "0"}}`}, want: "in-place",
		},
		"an extension's lost setting": {
			children: extension, specs: specs{"flux": `{"configurationSettings": null}`}, want: "none setting-omitted",
		},
		"a taint beside one of AKS": {
			live:  edits{"agentPoolProfiles.1.nodeTaints": `["kubernetes.azure.com/scalesetpriority=spot:NoSchedule", "a=true:NoSchedule"]`},
			specs: specs{"work": `{"nodeTaints": ["a=false:NoSchedule"]}`}, want: "in-place",
		},
	})
}

func TestEgress(t *testing.T) {
	const changes, grows = "egress address changes, and open connections drop", "gains an egress address"
	balancer := func(profile string) specs {
		return specs{"ledger": `{"networkProfile": {"loadBalancerProfile": ` + profile + `}}`}
	}
	managed := edits{"networkProfile.loadBalancerProfile.managedOutboundIPs.count": `2`}
	own := edits{"networkProfile.loadBalancerProfile.outboundIPs.publicIPs": `[{"id": "/a"}]`}
	runAll(t, map[string]ledgerCase{
		"another type": {
			live: managed, specs: specs{"ledger": `{"networkProfile": {"outboundType": "userDefinedRouting", "loadBalancerProfile": null}}`},
			want: "reimages change-reimages", says: changes,
		},
		"fewer addresses": {live: managed, specs: balancer(`{"managedOutboundIPs": {"count": 1}}`), want: "in-place", says: changes},
		"more addresses":  {live: managed, specs: balancer(`{"managedOutboundIPs": {"count": 3}}`), want: "in-place", says: grows},
		"another address": {
			live: own, specs: balancer(`{"outboundIPs": {"publicIPs": [{"reference": {"armId": "/b"}}]}}`), want: "in-place", says: changes,
		},
		"back to AKS's": {
			live: own, specs: balancer(`{"outboundIPs": null, "managedOutboundIPs": {"count": 1}}`), want: "in-place", says: changes,
		},
		"off availability sets": {
			live: edits{"agentPoolProfiles.0.type": `"AvailabilitySet"`}, specs: specs{"main": `{"type": "VirtualMachines", "count": null}`},
			want: irreversible, says: changes,
		},
	})
}
