package verify_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/operator"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/verify"
)

// attributesOf returns code as a plan shows it.
func attributesOf(items []azurerm.Item) jsondoc.Value {
	attributes := jsondoc.Object(nil)
	for _, item := range items {
		v := item.Value
		if item.Block {
			v = jsondoc.Array(append(slices.Clip(attributes.Field(item.Name).Items()), attributesOf(item.Items))...)
		}
		attributes = attributes.WithField(item.Name, v)
	}
	return attributes
}

// plannedImpact returns the class of an update, whose edits are as for [planned].
func plannedImpact(t *testing.T, typ azurerm.Type, before jsondoc.Value, edits ...string) aks.Impact {
	t.Helper()
	start := []string{`/type="` + string(typ) + `"`, "/change.before=" + before.String(), "/change.after=" + before.String()}
	r, err := verify.Plan([]byte(planOf(planned("cluster", "update", append(start, edits...)...)).String()))
	if err != nil {
		t.Fatal(err)
	}
	return impactOf(r)
}

// impactOf is the report's impact, but that an undecided change is not passed over.
func impactOf(r *verify.Report) aks.Impact {
	for _, f := range r.Findings {
		if f.Change != nil && f.Change.Impact == string(aks.Unclassified) {
			return aks.Unclassified
		}
	}
	return r.Impact
}

func TestAChangeHasOneClassInPlansAndManifests(t *testing.T) {
	const (
		cluster, pool = "ManagedCluster", "ManagedClustersAgentPool system"
		network       = "network_profile.0."
	)
	overlay := testenv.Edits{
		"networkProfile.networkPlugin": `"azure"`, "networkProfile.networkPluginMode": `"overlay"`,
		"networkProfile.networkPolicy": `"none"`,
	}
	principal := testenv.Edits{"/identity": `null`, "identityProfile": `null`, "servicePrincipalProfile.clientId": `"app"`}
	identity := `identity=[{"type": "SystemAssigned"}]`
	for name, tc := range map[string]struct {
		live     testenv.Edits
		plan     []string
		manifest []edit
		want     aks.Impact
	}{
		"leaving a service principal": {
			principal, []string{identity, `service_principal=[]`},
			[]edit{{cluster, "spec.identity.type", `"SystemAssigned"`}, {cluster, "spec.servicePrincipalProfile", `null`}},
			aks.Reimages,
		},
		"an identity beside a service principal": {
			principal, []string{identity}, []edit{{cluster, "spec.identity.type", `"SystemAssigned"`}}, aks.Reimages,
		},
		"no system node": {
			nil, []string{`default_node_pool.0.node_count=0`}, []edit{{pool, "spec.count", `0`}}, aks.Rejected,
		},
		"a negative count": {
			nil, []string{`default_node_pool.0.node_count=-1`}, []edit{{pool, "spec.count", `-1`}}, aks.Rejected,
		},
		"a negative minimum": {
			nil, []string{`default_node_pool.0.min_count=-1`}, []edit{{pool, "spec.minCount", `-1`}}, aks.Rejected,
		},
		"another major version": {
			nil, []string{`kubernetes_version="2.33.5"`}, []edit{{cluster, "spec.kubernetesVersion", `"2.33.5"`}}, aks.Rejected,
		},
		"a major version alone": {
			nil, []string{`kubernetes_version="1"`}, []edit{{cluster, "spec.kubernetesVersion", `"1"`}}, aks.Rejected,
		},
		"a word for a version": {
			nil, []string{`kubernetes_version="latest"`}, []edit{{cluster, "spec.kubernetesVersion", `"latest"`}}, aks.Rejected,
		},
		"a word for a pool's version": {
			nil, []string{`default_node_pool.0.orchestrator_version="latest"`},
			[]edit{{pool, "spec.orchestratorVersion", `"latest"`}}, aks.Rejected,
		},
		"a larger pod range on kubenet": {
			nil, []string{network + `pod_cidr="10.0.0.0/8"`},
			[]edit{{cluster, "spec.networkProfile.podCidr", `"10.0.0.0/8"`}}, aks.Rejected,
		},
		"a larger pod range on overlay": {
			overlay, []string{network + `pod_cidr="10.0.0.0/8"`},
			[]edit{{cluster, "spec.networkProfile.podCidr", `"10.0.0.0/8"`}}, aks.Irreversible,
		},
		"overlay with another pod range": {
			testenv.Edits{"networkProfile.networkPolicy": `"none"`},
			[]string{network + `network_plugin="azure"`, network + `network_plugin_mode="overlay"`, network + `pod_cidr="10.9.0.0/16"`},
			[]edit{
				{cluster, "spec.networkProfile.networkPlugin", `"azure"`}, {cluster, "spec.networkProfile.networkPluginMode", `"overlay"`},
				{cluster, "spec.networkProfile.podCidr", `"10.9.0.0/16"`},
			},
			aks.Irreversible,
		},
		"private mode": {
			nil, []string{`private_cluster_enabled=false`},
			[]edit{{cluster, "spec.apiServerAccessProfile.enablePrivateCluster", `false`}}, aks.Rejected,
		},
		"private mode with an integrated API server": {
			testenv.Edits{"apiServerAccessProfile.enableVnetIntegration": `true`}, []string{`private_cluster_enabled=false`},
			[]edit{{cluster, "spec.apiServerAccessProfile.enablePrivateCluster", `false`}}, aks.InPlace,
		},
		"no default pools to provision": {
			testenv.Edits{"nodeProvisioningProfile": `{"mode": "Auto", "defaultNodePools": "Auto"}`},
			[]string{`/change.before.node_provisioning_profile.0.default_node_pools="Auto"`, `node_provisioning_profile.0.default_node_pools="None"`},
			[]edit{{cluster, "spec.nodeProvisioningProfile.defaultNodePools", `"None"`}}, aks.Reimages,
		},
		"no default pools and no provisioning": {
			testenv.Edits{"nodeProvisioningProfile": `{"mode": "Manual", "defaultNodePools": "Auto"}`},
			[]string{`/change.before.node_provisioning_profile.0.default_node_pools="Auto"`, `node_provisioning_profile.0.default_node_pools="None"`},
			[]edit{{cluster, "spec.nodeProvisioningProfile.defaultNodePools", `"None"`}}, aks.InPlace,
		},
		"the running version": {
			testenv.Edits{"kubernetesVersion": `"1.40"`, "currentKubernetesVersion": `"1.40.2"`},
			[]string{`/change.before.kubernetes_version="1.40"`, `kubernetes_version="1.40.2"`},
			[]edit{{cluster, "spec.kubernetesVersion", `"1.40.2"`}}, aks.NoImpact,
		},
		"the version of an unfinished upgrade": {
			testenv.Edits{"kubernetesVersion": `"1.41.1"`, "currentKubernetesVersion": `"1.40.2"`},
			[]string{`/change.before.kubernetes_version="1.41.1"`, `kubernetes_version="1.41"`},
			[]edit{{cluster, "spec.kubernetesVersion", `"1.41"`}}, aks.Irreversible,
		},

		"an unknown key": {
			nil, []string{`/change.after_unknown={"disk_encryption_set_id": true}`},
			[]edit{{cluster, "spec.diskEncryptionSetReference", `{"name": "d"}`}}, aks.Unclassified,
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := testenv.Edit(testenv.Example(t, "payments-prod"), tc.live)
			before := attributesOf(azurerm.NewTranslator(c, 4).Translate(azurerm.Cluster, c.Resource).Items).
				With("current_kubernetes_version", jsondoc.String(c.Version()))
			objects := written(t, c, operator.ASO)
			for _, e := range tc.manifest {
				objects = e.on(objects)
			}
			inPlan, inManifest := plannedImpact(t, azurerm.Cluster, before, tc.plan...), impactOf(judged(t, c, objects))
			if inPlan != tc.want || inManifest != tc.want {
				t.Errorf("got %s in a plan and %s in a manifest, want %s", inPlan, inManifest, tc.want)
			}
		})
	}
}

// In a plan an unknown value is one that will change. In a manifest it is a reference that was not followed.
func TestAHarmlessReferenceIsNoChange(t *testing.T) {
	c := testenv.Example(t, "payments-prod")
	byName := edit{"ManagedCluster", "spec.securityProfile.defender.logAnalyticsWorkspaceResourceReference", `{"name": "w"}`}
	if got := impactOf(judged(t, c, byName.on(written(t, c, operator.ASO)))); got != aks.NoImpact {
		t.Errorf("the impact is %s", got)
	}
}

// TestEachSettingHasOneClassInPlansAndManifests changes, in turn, each plain value of the
// examples that both an attribute and a field of ASO hold.
func TestEachSettingHasOneClassInPlansAndManifests(t *testing.T) {
	properties, differ := map[string]bool{}, map[string]bool{}
	index := regexp.MustCompile(`\[(\d+)\]`)
	for _, c := range testenv.Examples(t) {
		objects := written(t, c, operator.ASO)
		defaultPool, _ := azurerm.DefaultPool(c)
		for _, r := range c.WithPools() {
			if r.ID().Equal(defaultPool.ID()) { // It is a block of the cluster.
				continue
			}
			typ := map[aks.Kind]azurerm.Type{aks.KindCluster: azurerm.Cluster, aks.KindPool: azurerm.Pool}[r.Kind()]
			translator := azurerm.NewTranslator(c, 4)
			code := attributesOf(translator.Translate(typ, r).Items)
			for _, s := range translator.Settings() {
				changed, inSpec := mutated(objects, s)
				if !s.Managed() || !inSpec {
					continue
				}
				attribute := index.ReplaceAllString(s.Attribute, ".$1")
				if p, _ := azurerm.PropertyOf(typ, index.ReplaceAllString(s.Attribute, "")); p.Block { // The setting switches it on.
					continue
				}
				inPlan := plannedImpact(t, typ, code.With(attribute, s.Value), attribute+"="+mutate(s.Path, s.Value).String())
				report := judged(t, c, changed)
				inManifest := impactOf(report)
				properties[s.Property] = true
				// Only the provider rebuilds a pool. A constraint may rest on other resources, which this plan lacks.
				if inPlan != inManifest && inPlan != aks.Rebuilds && !slices.ContainsFunc(report.Findings, violatesAConstraint) {
					differ[s.Property+": "+string(inPlan)+" in a plan, "+string(inManifest)+" in a manifest"] = true
				}
			}
		}
	}
	byTheProvider := []string{
		"enableAutoScaling: rejected in a plan, in-place in a manifest",              // It refuses limits that do not suit the switch.
		"windowsProfile.licenseType: unclassified in a plan, in-place in a manifest", // It sends an empty password with it.
	}
	if diff := cmp.Diff(byTheProvider, slices.Sorted(maps.Keys(differ))); diff != "" {
		t.Error(diff)
	}
	if len(properties) != 197 {
		t.Errorf("%d properties were compared, and docs/testing.md says 197", len(properties))
	}
}

func violatesAConstraint(f finding.Finding) bool {
	return strings.Contains(f.Remedy, "rejects the whole request")
}

// mutated returns the objects with another value for a setting, if one of them holds it.
func mutated(objects []manifest.Object, s azurerm.Setting) ([]manifest.Object, bool) {
	for i, o := range objects {
		kind := aso.KindOf(o.Object)
		if kind == nil || kind.ARM != s.Resource.Kind() || !o.Get("spec.azureName").Is(s.Resource.Name()) {
			continue
		}
		if at := kind.Request(o.Object).Origin(s.Path); s.Value.Text() != "" && o.At(at).Is(s.Value.Text()) {
			objects = slices.Clone(objects)
			objects[i].Value = o.WithPath(at, mutate(s.Path, s.Value))
			return objects, true
		}
	}
	return nil, false
}

func TestAPlanSaysThatTheEgressAddressChanges(t *testing.T) {
	const profile = "network_profile.0."
	before := jsondoc.MustParse(`{"network_profile": [{
		"outbound_type": "loadBalancer", "load_balancer_profile": [{"managed_outbound_ip_count": 2, "idle_timeout_in_minutes": 30}]
	}]}`).String()
	for change, want := range map[string]bool{
		`outbound_type="managedNATGateway"`:                      true,
		`load_balancer_profile.0.managed_outbound_ip_count=1`:    true,
		`load_balancer_profile.0.outbound_ip_address_ids=["/a"]`: true,
		`load_balancer_profile.0.managed_outbound_ip_count=3`:    false,
		`load_balancer_profile.0.idle_timeout_in_minutes=10`:     false,
	} {
		plan := planOf(planned("cluster", "update", "/change.before="+before, "/change.after="+before, profile+change))
		r, err := verify.Plan([]byte(plan.String()))
		if err != nil {
			t.Fatal(err)
		}
		if len(r.Findings) != 1 || strings.Contains(r.Findings[0].Message, "egress address changes, and open connections drop") != want {
			t.Errorf("%s: got %v", change, r.Findings)
		}
	}
}
