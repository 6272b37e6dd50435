package verify_test

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/operator"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/verify"
)

// written returns the manifests that adopt writes, as a user has them.
func written(t *testing.T, c *aks.Cluster, route *operator.Route) []manifest.Object {
	t.Helper()
	var objects []manifest.Object
	for _, f := range manifest.Render(operator.Generate(c, operator.Options{Route: route}).Files) {
		found, err := manifest.Read(f.Name, bytes.NewReader(f.Data))
		if err != nil {
			t.Fatal(err)
		}
		objects = append(objects, found...)
	}
	return objects
}

func judged(t *testing.T, c *aks.Cluster, objects []manifest.Object) *verify.Report {
	t.Helper()
	r, err := verify.Manifests(c, objects)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// grave returns the codes of the findings that keep the exit code from 0.
func grave(r *verify.Report) (codes []string) {
	for _, f := range r.Findings {
		if f.Severity == finding.Blocker || f.Severity == finding.Unchecked {
			codes = append(codes, string(f.Code))
		}
	}
	slices.Sort(codes)
	return slices.Compact(codes)
}

func TestWhatAdoptWritesIsClean(t *testing.T) {
	clean := 0
	check := func(name string, c *aks.Cluster) {
		for _, route := range operator.Routes {
			for _, c := range []*aks.Cluster{c, testenv.WithOwnNetwork(c)} {
				refusals := operator.Generate(c, operator.Options{Route: route}).Findings
				if slices.ContainsFunc(refusals, func(f finding.Finding) bool { return f.Severity == finding.Blocker && f.Change == nil }) {
					continue
				}
				if r := judged(t, c, written(t, c, route)); len(grave(r)) > 0 || r.Impact != aks.NoImpact {
					t.Errorf("%s, %s: %v", name, route, r.Findings)
				}
				clean++
			}
		}
	}
	for name, c := range testenv.Examples(t) {
		check(name, c)
	}
	for name, c := range testenv.Corpus(t) {
		check(name, c)
	}
	if clean != 431 {
		t.Errorf("%d sets of manifests were checked, and docs/testing.md says 431", clean)
	}
}

// edit changes the first object of a kind: a dotted path and a value in JSON.
type edit struct{ kind, path, value string }

func (e edit) on(objects []manifest.Object) []manifest.Object {
	objects = slices.Clone(objects)
	kind, name, _ := strings.Cut(e.kind, " ")
	i := slices.IndexFunc(objects, func(o manifest.Object) bool { return o.Kind() == kind && strings.HasSuffix(o.Name(), name) })
	switch e.path {
	case "drop":
		return slices.Delete(objects, i, i+1)
	case "copy":
		twin := objects[i]
		twin.Object = twin.Set("metadata.name", jsondoc.String("twin"))
		return append(objects, twin)
	}
	objects[i].Object = objects[i].Set(e.path, jsondoc.MustParse(e.value))
	return objects
}

var secrets = regexp.MustCompile("hunter2|27182818")

func TestPitfalls(t *testing.T) {
	const (
		cluster, pool, legacy, legacyPool = "ManagedCluster", "ManagedClustersAgentPool system", "AzureManagedControlPlane", "AzureManagedMachinePool system"
		newest                            = `"containerservice.azure.com/v20260501"`
		annotations                       = "metadata.annotations"
		patches, poolPatches              = "spec.asoManagedClusterPatches", "spec.asoManagedClustersAgentPoolPatches"
	)
	policy := func(p string) string { return `{"` + aso.PolicyAnnotation + `": "` + p + `"}` }
	c := testenv.WithOwnNetwork(testenv.Edit(testenv.Example(t, "payments-prod"), testenv.Edits{"agentPoolProfiles.0.nodeLabels": `{"tier": "system"}`}))
	for name, tc := range map[string]struct {
		route *operator.Route
		edits []edit
		// want lists the grave codes, and says a text that one of all the findings holds.
		want, says string
	}{
		"a new tag":             {operator.ASO, []edit{{cluster, "spec.tags.new", `"x"`}}, "", "in-place update"},
		"the running version":   {operator.ASO, []edit{{cluster, "spec.kubernetesVersion", jsondoc.String(c.Version()).String()}}, "", ""},
		"a default left out":    {operator.ASO, []edit{{cluster, "spec.supportPlan", `null`}}, "", ""},
		"no Entra profile":      {operator.ASO, []edit{{cluster, "spec.aadProfile", `null`}}, "", ""},
		"no Entra groups":       {operator.ASO, []edit{{cluster, "spec.aadProfile", `{"managed": true}`}}, "setting-omitted", "aadProfile."},
		"a group on skip":       {operator.ASO, []edit{{"ResourceGroup", "spec.tags", `{"a": "b"}`}}, "", ""},
		"a missing pool":        {operator.ASO, []edit{{pool, "drop", ""}}, "pool-missing", "the node pool system"},
		"no tags":               {operator.ASO, []edit{{cluster, "spec.tags", `null`}}, "wiped-by-omission", "team"},
		"one tag less":          {operator.ASO, []edit{{cluster, "spec.tags.team", `null`}}, "wiped-by-omission", "removes team."},
		"no labels":             {operator.ASO, []edit{{pool, "spec.nodeLabels", `null`}}, "wiped-by-omission", "tier"},
		"no taints":             {operator.ASO, []edit{{pool, "spec.nodeTaints", `null`}}, "wiped-by-omission", "CriticalAddonsOnly"},
		"a setting left out":    {operator.ASO, []edit{{cluster, "spec.autoUpgradeProfile", `null`}}, "setting-omitted", "upgradeChannel"},
		"a misspelt policy":     {operator.ASO, []edit{{pool, annotations, policy("Skip")}}, "policy-misspelt", "Skip"},
		"a misspelt annotation": {operator.ASO, []edit{{pool, annotations, `{"serviceoperator.azure.com/reconcilePolicy": "skip"}`}}, "policy-misspelt", ""},
		"two objects":           {operator.ASO, []edit{{cluster, "copy", ""}}, "already-claimed", "cluster.yaml:"},
		"letter case":           {operator.ASO, []edit{{cluster, "spec.networkProfile.loadBalancerSku", `"Standard"`}}, "manifest-refused", "Write standard."},
		"a subnet by reference": {operator.ASO, []edit{{pool, "spec.vnetSubnetReference", `{"name": "s"}`}}, "value-unknown", "vnetSubnet"},
		"no system pool":        {operator.ASO, []edit{{pool, "spec.mode", `"User"`}}, "change-rejected", "needs at least one system node pool"},
		"a new pod subnet":      {operator.ASO, []edit{{pool, "spec.podSubnetReference", `{"name": "s"}`}}, "value-unknown", "podSubnet"},
		"overlay with Calico": {
			operator.ASO, []edit{{cluster, "spec.networkProfile.networkPlugin", `"azure"`}, {cluster, "spec.networkProfile.networkPluginMode", `"overlay"`}},
			"change-rejected", "akshift migrate",
		},
		"an inline pool":    {operator.ASO, []edit{{pool, "drop", ""}, {cluster, "spec.agentPoolProfiles", `[{"name": "system", "vmSize": "x"}]`}}, "change-rejected setting-omitted wiped-by-omission", "vmSize"},
		"a secret":          {operator.ASO, []edit{{cluster, "spec.httpProxyConfig.httpProxy", `"http://u:hunter2@proxy"`}}, "change-reimages", aks.Redaction},
		"no replicas":       {operator.CAPZ, []edit{{"MachinePool system", "spec.replicas", `null`}}, "scaled-down-by-default", "spec.replicas"},
		"fewer replicas":    {operator.CAPZ, []edit{{"MachinePool system", "spec.replicas", `2`}}, "", "3 → 2"},
		"no MachinePool":    {operator.CAPZ, []edit{{"MachinePool system", "drop", ""}}, "setting-omitted value-unknown", ""},
		"a short version":   {operator.CAPZ, []edit{{"MachinePool system", "spec.template.spec.version", `"v1.99"`}}, "change-rejected manifest-refused", "full version"},
		"two counts":        {operator.CAPZ, []edit{{"AzureASOManagedMachinePool system", "spec.resources.0.spec.count", `9`}}, "manifest-refused", "spec.replicas"},
		"another pod range": {operator.CAPZ, []edit{{"Cluster", "spec.clusterNetwork.pods.cidrBlocks", `["10.9.0.0/16"]`}}, "manifest-refused", "podCidr"},
		"a pool too new":    {operator.CAPZ, []edit{{"AzureASOManagedMachinePool system", "spec.resources.0.apiVersion", newest}}, "manifest-refused", "can embed"},
		"too new to adopt":  {operator.Annotation, []edit{{pool, "apiVersion", newest}}, "setting-omitted", "rewrites"},
		"manage, spelt out": {operator.CAPZ, []edit{{"AzureASOManagedMachinePool system", "spec.resources.0." + annotations, policy("manage")}}, "", "cannot be paused"},
		"another scaler": {
			operator.CAPZ, []edit{{"MachinePool system", annotations, `{"cluster.x-k8s.io/replicas-managed-by": "other"}`}, {"MachinePool system", "spec.replicas", `1`}}, "setting-omitted", "count: 3 → not set",
		},
		"no admin to ask": {
			operator.CAPZ, []edit{{"AzureASOManagedControlPlane", "spec.resources.0.spec.disableLocalAccounts", `true`}, {"AzureASOManagedControlPlane", "spec.resources.0.spec.operatorSpec.secrets", `{"userCredentials": {"name": "u"}, "adminCredentials": {"name": "a"}}`}},
			"manifest-refused", "adminCredentials",
		},
		"a managed group":    {operator.CAPZ, []edit{{"AzureASOManagedCluster", "spec.resources.0." + annotations, `null`}}, "group-deleted-with-cluster", ""},
		"a group taken over": {operator.Annotation, []edit{{"ResourceGroup", annotations, `null`}}, "group-deleted-with-cluster", ""},
		"no count to adopt":  {operator.Annotation, []edit{{pool, "spec.count", `null`}}, "scaled-down-by-default", ""},
		"an owner by ID":     {operator.Annotation, []edit{{cluster, "spec.owner", `{"armId": "` + string(c.ID().GroupID()) + `"}`}}, "manifest-refused", "by name"},
		"a secret in digits": {operator.ASO, []edit{{cluster, "spec.addonProfiles.azurepolicy.config.password", `27182818`}}, "manifest-refused", "in quotes"},
		"a stopped pool":     {operator.ASO, []edit{{pool, "spec.powerState.code", `"Stopped"`}}, "change-reimages", "stops every node"},
		"a running pool":     {operator.ASO, []edit{{pool, "spec.powerState.code", `"Running"`}}, "", ""},
		"a node image":       {operator.ASO, []edit{{pool, "apiVersion", `"containerservice.azure.com/v20260501"`}, {pool, "spec.nodeImageVersion", `"old"`}}, "change-reimages", "nodeImageVersion"},
		"no name in Azure":   {operator.ASO, []edit{{pool, "spec.azureName", `null`}}, "manifest-refused pool-missing", "payments-prod-system"},
		"a new pool":         {operator.ASO, []edit{{pool, "spec.azureName", `"system2"`}}, "pool-missing", "would be created"},
		"no system node":     {operator.ASO, []edit{{pool, "spec.count", `0`}}, "change-rejected", "needs at least one node"},
		"an inline pool to adopt": {
			operator.Annotation, []edit{{cluster, annotations, `{"` + capz.AdoptAnnotation + `": "true"}`}, {cluster, "spec.agentPoolProfiles", `[{"name": "system", "vmSize": "x"}]`}},
			"change-rejected setting-omitted wiped-by-omission", "vmSize",
		},
		"another cluster's name": {operator.ASO, []edit{{cluster, "spec.azureName", `"payments"`}, {pool, "spec.owner", `{"armId": "` + string(c.ID()) + `"}`}}, "pool-missing value-unknown", "rg-payments-prod/payments, so"},
		"an absent owner":        {operator.ASO, []edit{{pool, "spec.owner.name", `"aks"`}}, "pool-missing value-unknown", "The owner aks"},
		"a version between":      {operator.ASO, []edit{{pool, "apiVersion", `"containerservice.azure.com/v1api20250301"`}}, "manifest-refused", "no API version"},
		"a version to come":      {operator.ASO, []edit{{pool, "apiVersion", `"containerservice.azure.com/v20270101"`}}, "input-unread", "upgrade akshift"},
		"an old Cluster":         {operator.CAPZ, []edit{{"Cluster", "apiVersion", `"cluster.x-k8s.io/v1alpha4"`}}, "api-version-removed", ""},
		"no such Cluster":        {operator.CAPZ, []edit{{"Cluster", "apiVersion", `"cluster.x-k8s.io/v1"`}}, "input-unread", ""},
		"an old preview":         {operator.ASO, []edit{{pool, "apiVersion", `"containerservice.azure.com/v1api20240402preview"`}}, "api-version-removed", "ASO 2.19"},
		"letter case of old": {
			operator.ASO, []edit{{pool, "apiVersion", `"containerservice.azure.com/v1api20231001"`}, {pool, "spec.securityProfile", `null`}, {pool, "spec.osType", `"linux"`}},
			"api-version-removed manifest-refused", "Write Linux.",
		},

		"legacy as written":     {operator.Legacy, nil, "", "lacks the tags"},
		"legacy name":           {operator.Legacy, []edit{{legacy, "metadata.name", `"payments"`}}, "capz-legacy-mismatch value-unknown", "a new cluster"},
		"legacy network":        {operator.Legacy, []edit{{legacy, "spec.virtualNetwork", `null`}}, "capz-legacy-mismatch change-rejected", "name: own"},
		"legacy range":          {operator.Legacy, []edit{{legacy, "spec.virtualNetwork.cidrBlock", `null`}}, "capz-legacy-mismatch", "10.224.0.0/12"},
		"legacy random key":     {operator.Legacy, []edit{{legacy, "spec.sshPublicKey", `""`}}, "capz-legacy-mismatch change-reimages", "random"},
		"legacy no key":         {operator.Legacy, []edit{{legacy, "spec.sshPublicKey", `null`}}, "capz-legacy-mismatch", "sshPublicKey: c3No"},
		"legacy no ranges":      {operator.Legacy, []edit{{"Cluster", "spec.clusterNetwork", `null`}}, "capz-legacy-mismatch manifest-refused", "10.245.0.0/16"},
		"legacy DNS address":    {operator.Legacy, []edit{{legacy, "spec.dnsServiceIP", `"10.245.1.10"`}}, "change-rejected", "spec.dnsServiceIP"},
		"legacy plugin":         {operator.Legacy, []edit{{legacy, "spec.networkPlugin", `null`}}, "change-rejected", "node-subnet"},
		"legacy node group":     {operator.Legacy, []edit{{legacy, "spec.nodeResourceGroupName", `null`}}, "change-rejected", "MC_rg-payments-prod_payments-prod_westeurope"},
		"legacy issuer":         {operator.Legacy, []edit{{legacy, "spec.oidcIssuerProfile", `null`}}, "change-rejected manifest-refused", "oidcIssuerProfile"},
		"legacy tier":           {operator.Legacy, []edit{{legacy, "spec.sku", `null`}}, "changed-by-default", `"Standard" → "Free"`},
		"legacy tier by choice": {operator.Legacy, []edit{{legacy, "spec.sku.tier", `"Free"`}}, "", `"Standard" → "Free"`},
		"legacy autoscaler":     {operator.Legacy, []edit{{legacy, "spec.autoscalerProfile", `{}`}}, "changed-by-default", `"least-waste" → "random"`},
		"legacy tags":           {operator.Legacy, []edit{{legacy, "spec.additionalTags", `null`}}, "wiped-by-omission", "additionalTags"},
		"legacy user":           {operator.Legacy, []edit{{legacy, patches, `null`}}, "change-rejected setting-omitted", "azureuser"},
		"legacy broken patch":   {operator.Legacy, []edit{{legacyPool, poolPatches + ".0", `"spec: {"`}}, "manifest-refused", "not an object"},
		"legacy YAML patch":     {operator.Legacy, []edit{{legacyPool, poolPatches + ".0", `"spec:\n  osType: Windows"`}}, "change-rejected", "Windows"},
		"legacy sysctls":        {operator.Legacy, []edit{{legacyPool, "spec.kubeletConfig.allowedUnsafeSysctls", `["net.*"]`}}, "change-rejected", "allowedUnsafeSysctls"},
		"legacy bare address":   {operator.Legacy, []edit{{legacy, "spec.apiServerAccessProfile.authorizedIPRanges", `["192.0.2.1"]`}}, "manifest-refused", "/32"},
		"legacy stray subnet":   {operator.Legacy, []edit{{legacy, "spec.virtualNetwork.cidrBlock", `"172.16.0.0/12"`}}, "capz-legacy-mismatch manifest-refused", "a subnet outside"},
		"legacy swap":           {operator.Legacy, []edit{{legacyPool, "spec.linuxOSConfig.swapFileSizeMB", `1`}}, "change-rejected manifest-refused", "failSwapOn"},
		"legacy extension":      {operator.Legacy, []edit{{legacy, "spec.extensions", `[{"name": "e", "extensionType": "t", "version": "1"}]`}}, "manifest-refused value-unknown", "autoUpgradeMinorVersion"},
		"legacy stray pool":     {operator.Legacy, []edit{{legacyPool, "metadata.namespace", `"other"`}}, "pool-missing value-unknown", "pool system"},
		"legacy disk":           {operator.Legacy, []edit{{legacyPool, "spec.osDiskSizeGB", `null`}}, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			objects := written(t, c, tc.route)
			for _, e := range tc.edits {
				objects = e.on(objects)
			}
			r := judged(t, c, objects)
			said := fmt.Sprint(r.Findings)
			for _, f := range r.Findings {
				if f.File == "" || f.Line == 0 {
					t.Errorf("no place in %v", f)
				}
			}
			if got := strings.Join(grave(r), " "); got != tc.want || !strings.Contains(said, tc.says) || secrets.MatchString(jsondoc.From(r).String()) {
				t.Errorf("got %q, want %q and the words %q:\n%s", got, tc.want, tc.says, said)
			}
		})
	}
}

func TestLegacyAPIUpgradesAPoolThatLagsBehindAChannel(t *testing.T) {
	for channel, upgrades := range map[string]bool{`"patch"`: true, `"node-image"`: false} {
		c := testenv.WithOwnNetwork(testenv.Edit(testenv.Example(t, "payments-prod"), testenv.Edits{
			"autoUpgradeProfile.upgradeChannel":       channel,
			"agentPoolProfiles.1.orchestratorVersion": `"1.20.1"`, "agentPoolProfiles.1.currentOrchestratorVersion": `"1.20.1"`,
		}))
		found := operator.Generate(c, operator.Options{Route: operator.Legacy}).Findings
		if slices.ContainsFunc(found, func(f finding.Finding) bool { return f.Code == finding.ChangeReimages }) != upgrades {
			t.Errorf("%s: got %v", channel, found)
		}
	}
}

// AKS allows each of these, and CAPZ's webhooks do not, so they must go in a patch.
func TestLegacyObjectsPassTheWebhooks(t *testing.T) {
	const zone = "/subscriptions/7e000000-0000-4000-8000-000000000009/resourceGroups/g/providers/Microsoft.Network/privateDnsZones/privatelink.chinanorth3.cx.prod.service.azk8s.cn"
	for name, edits := range map[string]testenv.Edits{
		"a bare address":  {"apiServerAccessProfile": `{"authorizedIPRanges": ["192.0.2.1"]}`},
		"a zone in China": {"apiServerAccessProfile": `{"enablePrivateCluster": true, "privateDNSZone": "` + zone + `"}`},
		"no issuer":       {"oidcIssuerProfile.enabled": `false`, "securityProfile.workloadIdentity.enabled": `false`},
		"a short prefix":  {"dnsPrefix": `"a"`},
		"a swap file":     {"agentPoolProfiles.1.linuxOSConfig.swapFileSizeMB": `1500`},
		"a second range":  {},
	} {
		c := testenv.WithOwnNetwork(testenv.Edit(testenv.Example(t, "payments-prod"), edits))
		c.Related[1] = testenv.Edits{"addressSpace.addressPrefixes": `["172.16.0.0/12", "10.224.0.0/12"]`}.On(c.Related[1])
		if r := judged(t, c, written(t, c, operator.Legacy)); len(grave(r)) > 0 || r.Impact != aks.NoImpact {
			t.Errorf("%s: %v", name, r.Findings)
		}
	}
}

func TestNothingAboutTheClusterIsAnError(t *testing.T) {
	other := written(t, testenv.Example(t, "platform-cilium"), operator.CAPZ)
	if _, err := verify.Manifests(testenv.Example(t, "payments-prod"), other); err == nil || !strings.Contains(err.Error(), "platform-cilium") {
		t.Errorf("got the error %v", err)
	}
}

// mutate returns another value of the same type.
func mutate(path jsondoc.Path, v jsondoc.Value) jsondoc.Value {
	switch {
	case v.Type() == jsondoc.TypeBool:
		return jsondoc.Bool(!v.True())
	case v.Type() == jsondoc.TypeNumber:
		return jsondoc.Int(v.Int() + 1)
	case strings.HasSuffix(path.String(), "Version"):
		return jsondoc.String("1.99.0")
	}
	return jsondoc.String(v.Text() + "x")
}

// TestEveryFieldReachesTheTable changes each field of the manifests in turn. The property
// table says which changes must be blockers, so this shows that none gets lost on the way
// there, and not that the table is right. The tests of package aks are for that.
func TestEveryFieldReachesTheTable(t *testing.T) {
	mutations, properties := 0, map[string]bool{}
	try := func(c *aks.Cluster) {
		objects := written(t, c, operator.ASO)
		for i, o := range objects {
			kind := aso.KindOf(o.Object)
			if kind != aso.Cluster && kind != aso.Pool {
				continue
			}
			before := kind.Request(o.Object).Body
			for path, v := range o.Leaves() {
				if path[0] != "spec" {
					continue
				}
				changed := slices.Clone(objects)
				changed[i].Value = o.WithPath(path, mutate(path, v))
				for _, d := range aks.Diff(kind.ARM, before, kind.Request(changed[i].Object).Body) {
					if impact := aks.ImpactOf(kind.ARM, d); impact == aks.InPlace {
						continue
					}
					mutations, properties[d.Property()] = mutations+1, true
					if !slices.ContainsFunc(judged(t, c, changed).Findings, func(f finding.Finding) bool {
						return f.Severity == finding.Blocker && f.Change != nil && strings.EqualFold(f.Change.Attribute, d.Property()) ||
							f.Code == finding.ManifestRefused && strings.Contains(f.Message, path.String())
					}) {
						t.Errorf("%s: a change of %s is missed", c.Name(), path)
					}
				}
			}
		}
	}
	for _, c := range testenv.Examples(t) {
		try(c)
	}
	for _, c := range testenv.Corpus(t) {
		if !operator.Generate(c, operator.Options{Route: operator.ASO}).Findings.Has(finding.Blocker) {
			try(c)
		}
	}
	if mutations != 2610 || len(properties) != 121 {
		t.Errorf("%d mutations of %d properties, and docs/testing.md says 2,610 of 121", mutations, len(properties))
	}
}
