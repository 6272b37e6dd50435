package migrate

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/health"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/xslices"
)

var numbered = testenv.Numbered

// array spells n numbered items in JSON.
func array(n int, item string) string { return "[" + strings.Join(numbered(n, item), ",") + "]" }

func resources(n int, doc string) []aks.Resource {
	return xslices.Map(numbered(n, doc), func(doc string) aks.Resource { return aks.Resource{Doc: jsondoc.MustParse(doc)} })
}

// growing is a cluster on kubenet with Calico, whose virtual network and route table are its first related resources.
type growing struct {
	*aks.Cluster
	vnet, table string
}

func newGrowing() growing {
	c := testenv.Edit(testenv.Fleet(1, 1, 1)[0], edits{"networkProfile.networkPolicy": `"calico"`})
	return growing{c, string(c.Related[0].ID()), string(c.Related[1].ID())}
}

func (g growing) pools(n int, subnet, more string) {
	g.Resource = edits{"agentPoolProfiles": array(n, `{"name": "p#", "count": 3, "provisioningState": "Succeeded", "vnetSubnetID": "`+g.vnet+`/subnets/`+subnet+`", `+more+`}`)}.On(g.Resource)
}

// addTo appends n numbered items to an array of a related resource.
func (g growing) addTo(related int, property string, n int, item string) {
	r := g.Related[related]
	g.Related[related].Doc = r.Doc.With("properties."+property, jsondoc.Array(slices.Concat(r.Property(property).Items(), jsondoc.MustParse(array(n, item)).Items())...))
}

func (g growing) subnets(n int, more string) {
	g.addTo(0, "subnets", n, `{"id": "`+g.vnet+`/subnets/s#", "properties": {"addressPrefix": "11.@.0/25", `+more+`}}`)
}

// guard gives each of n pools a subnet with a security group and a route table, and the group some rules.
func (g growing) guard(n int, name string, rules ...string) {
	nsg := strings.Replace(g.table, "routeTables", "networkSecurityGroups", 1) + name
	g.pools(n, "s#", `"vmSize": "Standard_D4ds_v5"`)
	g.subnets(n, `"networkSecurityGroup": {"id": "`+nsg+`"}, "routeTable": {"id": "`+g.table+`"}`)
	g.Related = append(g.Related, resources(n, `{"id": "`+nsg+`", "properties": {"securityRules": [`+strings.Join(rules, ",")+`]}}`)...)
}

func inboundRule(priority, access, from, port string) string {
	return fmt.Sprintf(`{"name": "r%s", "properties": {"priority": %[1]s, "access": %q, "direction": "Inbound", "protocol": "*",
		"sourceAddressPrefix": %q, "sourcePortRange": "*", "destinationAddressPrefix": "*", "destinationPortRange": %q}}`, priority, access, from, port)
}

// expectAbout fails unless the findings with a code are at least n, or one of them lists that many.
func expectAbout(b *testing.B, found finding.List, code finding.Code, n int) {
	b.Helper()
	found = xslices.Filter(found, func(f finding.Finding) bool { return f.Code == code })
	lists := func(f finding.Finding) bool {
		return strings.Contains(f.Message, fmt.Sprintf("and %d more", n-8)) || strings.Count(f.Message, ", ") >= n-1
	}
	if len(found) < n && !slices.ContainsFunc(found, lists) {
		b.Fatalf("%d findings of %s do not cover %d cases: %.500v", len(found), code, n, found)
	}
}

// BenchmarkGrowthPreflight runs every check on a cluster that has much of one thing.
func BenchmarkGrowthPreflight(b *testing.B) {
	controllers := func(kind aks.ControllerKind, n int) []aks.Controller {
		return xslices.Map(numbered(n, "ns/c#"), func(name string) aks.Controller { return aks.Controller{Kind: kind, Name: name, Version: "1.0.0"} })
	}
	for _, tc := range []struct {
		name  string
		usual int
		code  finding.Code
		grow  func(g growing, n int)
	}{
		{"node pools", 20, finding.NodeImageRemoved, func(g growing, n int) {
			g.pools(n, "nodes", `"vmSize": "Standard_D#s_v3", "maxPods": 30, "nodeImageVersion": "AKSFlatcar"`)
			g.Quotas = xslices.Map(numbered(n, "family#"), func(name string) aks.Quota { return aks.Quota{Name: name} })
		}},
		{"Windows node pools with their nodes", 20, finding.WindowsTooOld, func(g growing, n int) {
			g.pools(n, "nodes", `"osType": "Windows"`)
			g.Inside.Nodes = xslices.Map(slices.Repeat(numbered(n, "p#"), 20), func(pool string) aks.Node { return aks.Node{Pool: pool, Kernel: "10.0.17763.1"} })
		}},
		{"nodes", 5000, finding.NodesNotReady, func(g growing, n int) {
			g.Inside.Nodes = xslices.Map(numbered(n, "node-#"), func(name string) aks.Node { return aks.Node{Name: name, Pool: "work"} })
		}},
		{"node subnets, each with a security group", 20, finding.NetworkRights, func(g growing, n int) {
			g.guard(n, "#", inboundRule("100", "Allow", "VirtualNetwork", "*"), inboundRule("4000", "Deny", "*", "*"))
		}},
		{"node subnets with one security group", 20, finding.NetworkRights, func(g growing, n int) {
			g.guard(n, "", inboundRule("100", "Allow", "11.0.0.0/8", "*"), inboundRule("101", "Allow", "10.244.0.0/16", "*"), inboundRule("4000", "Deny", "*", "*"))
		}},
		{"security rules that deny", 100, finding.NSGDenies, func(g growing, n int) {
			var rules []string
			for i := range n {
				rules = append(rules, inboundRule(fmt.Sprint(101+i), "Deny", "*", fmt.Sprint(1+i)))
			}
			g.guard(1, "", rules...)
		}},
		{"subnets that share the route table", 100, finding.RouteTableShared, func(g growing, n int) { g.subnets(n, `"routeTable": {"id": "`+g.table+`"}`) }},
		{"subnets of application gateways", 100, finding.AGIC, func(g growing, n int) {
			g.subnets(n, `"applicationGatewayIPConfigurations": [{"id": "/gateway#"}]`)
			g.Inside.Controllers = controllers(aks.AGIC, 1)
		}},
		{"peerings", 50, finding.PodCIDROverlap, func(g growing, n int) {
			g.addTo(0, "virtualNetworkPeerings", n, `{"properties": {"remoteVirtualNetwork": {"id": "`+g.vnet+`-#"}}}`)
			g.Related = append(g.Related, resources(n, `{"id": "`+g.vnet+`-#", "properties": {"addressSpace": {"addressPrefixes": ["10.244.@/32"]}}}`)...)
		}},
		{"routes", 100, finding.PodCIDROverlap, func(g growing, n int) {
			g.addTo(1, "routes", n, `{"name": "r#", "properties": {"addressPrefix": "10.244.@/32", "nextHopIpAddress": "10.0.0.4"}}`)
		}},
		{"role assignments", 100, finding.NetworkRights, func(g growing, n int) {
			g.pools(n, "s#", `"vmSize": "Standard_D4ds_v5"`)
			g.Grants = xslices.Map(numbered(n, g.vnet+"/subnets/other#"), func(id string) aks.Grant { return aks.Grant{On: aks.ID(id), Role: aks.RoleOwner} })
		}},
		{"locks", 100, finding.ResourceLocked, func(g growing, n int) {
			g.Related = append(g.Related, resources(n, `{"id": "`+g.table+`/providers/`+string(aks.KindLock)+`/l#", "properties": {"level": "ReadOnly"}}`)...)
		}},
		{"PodDisruptionBudgets", 100, finding.BudgetBlocksDrain, func(g growing, n int) { g.Inside.TightBudgets = numbered(n, "shop/b#") }},
		{"ConfigMaps", 100, finding.MasqConfig, func(g growing, n int) { g.Inside.MasqConfigs = numbered(n, "ip-masq-agent-#") }},
		{"ingress controllers", 100, finding.GatewayForContainers, func(g growing, n int) { g.Inside.Controllers = controllers(aks.ALB, n) }},
		{"node agents", 100, finding.CiliumNodeLocalDNS, func(g growing, n int) { g.Inside.Agents = controllers(aks.NodeLocalDNS, n) }},
		{"image mirrors", 100, finding.ImageMirror, func(g growing, n int) { g.Inside.Mirrors = numbered(n, "mirror-#.test") }},
		{"DNS forwarders", 100, finding.PodCIDROverlap, func(g growing, n int) { g.Inside.Forwarders = numbered(n, "10.244.@") }},
		{"operator objects", 100, finding.ManagedElsewhere, func(g growing, n int) { g.Inside.Managers = numbered(n, "aso/c#") }},
		{"policies and Services", 500, finding.CiliumImplicitAllows, func(g growing, n int) {
			g.Inside.Policies = xslices.Map(numbered(n, "ns#/p"), func(name string) aks.Policy { return aks.Policy{Name: name, Ingress: true} })
			g.Inside.ExposedServices = numbered(n, "ns#/web")
		}},
	} {
		testenv.Growth(b, tc.name, tc.usual, func(b *testing.B, n int) func() {
			b.Helper()
			g := newGrowing()
			tc.grow(g, n)
			return func() { expectAbout(b, NewPlan(g.Cluster, Goal{To: Cilium}, nil).Preflight, tc.code, n) }
		})
	}

	testenv.Growth(b, "maintenance windows", 100, func(b *testing.B, n int) func() {
		b.Helper()
		m := &migration{cluster: newGrowing().Cluster}
		m.cluster.Related = resources(n, `{"id": "`+string(m.cluster.ID())+`/maintenanceConfigurations/w#",
			"properties": {"maintenanceWindow": {"notAllowedDates": [{"start": "2000-01-01", "end": "2999-01-01"}]}}}`)
		return func() { expectAbout(b, m.checkFreezes(time.Now(), time.Now()), finding.MaintenanceForbids, n) }
	})
	testenv.Growth(b, "node pools before and after a write", 20, func(b *testing.B, n int) func() {
		b.Helper()
		before, after := newGrowing(), newGrowing()
		before.pools(n, "nodes", `"maxPods": 30`)
		after.pools(n, "nodes", `"maxPods": 50`)
		return func() {
			if expectAbout(b, sideEffects(Step{}, before.Cluster, after.Cluster), finding.OtherSettingMoved, n); !unmoved(before.Cluster, after.Cluster) {
				b.Fatal("a pool counts as new")
			}
		}
	})
}

// clientsOf returns a function that makes a new client each time, so that no rate limit carries over.
func clientsOf(b *testing.B, lists testenv.Lists) func() *kube.Client {
	b.Helper()
	config := kube.Config{Kubeconfig: lists.Serve(b), Getenv: func(string) string { return "" }}
	return func() *kube.Client {
		client, err := kube.Connect(config)
		if err != nil {
			b.Fatal(err)
		}
		return client
	}
}

// BenchmarkGrowthGates reads the health of a cluster that has reached Cilium, and runs every gate on it.
func BenchmarkGrowthGates(b *testing.B) {
	deployments := func(n int, ready string) []string {
		return numbered(n, object("shop/web-#", `"spec": {"replicas": 1, "template": {"metadata": {"labels": {"team": "shop", "app": "web-#"}}}}, "status": {"readyReplicas": `+ready+`}`))
	}
	nodes := func(n int, pool, ready string) []string {
		return numbered(n, object("node-#", `"status": {"conditions": [{"type": "Ready", "status": "`+ready+`"}]}`, `"agentpool": "`+pool+`"`))
	}
	for _, tc := range []struct {
		name  string
		usual int
		code  finding.Code
		// lists returns the objects before the first write, which may be nil, and now.
		lists func(g growing, n int) (before, now testenv.Lists)
	}{
		{"workloads", 1000, finding.WorkloadUnhealthy, func(_ growing, n int) (_, _ testenv.Lists) {
			return testenv.Lists{"deployments": deployments(n, "1")}, testenv.Lists{"deployments": deployments(n, "0")}
		}},
		{"workloads with no record", 1000, finding.NotChecked, func(_ growing, n int) (_, _ testenv.Lists) {
			return nil, testenv.Lists{"deployments": deployments(n, "0")}
		}},
		{"Services with their workloads", 1000, finding.WorkloadUnhealthy, func(_ growing, n int) (_, _ testenv.Lists) {
			serving := func(ready string) testenv.Lists {
				return testenv.Lists{
					"deployments": deployments(n, "1"), "services": numbered(n, object("shop/web-#", `"spec": {"selector": {"team": "shop", "app": "web-#"}}`)),
					"endpointslices": numbered(n, object("shop/web-#", `"endpoints": [{"conditions": {"ready": `+ready+`}}]`, `"kubernetes.io/service-name": "web-#"`)),
				}
			}
			return serving("true"), serving("false")
		}},
		{"node pools", 100, finding.NodesNotReady, func(g growing, n int) (_, _ testenv.Lists) {
			g.pools(n, "nodes", `"mode": "User"`)
			return testenv.Lists{"nodes": nodes(n, "p#", "True")}, testenv.Lists{"nodes": nodes(n, "p#", "False")}
		}},
		{"nodes without the policy engine", 1000, finding.EngineNotRunning, func(_ growing, n int) (_, _ testenv.Lists) {
			return nil, testenv.Lists{"nodes": nodes(n, "work", "True"), "pods": numbered(n, object("kube-system/cilium-#", `"spec": {"nodeName": "node-#"}`, `"k8s-app": "cilium"`))}
		}},
		{"pods outside the overlay", 1000, finding.PodsOutsideOverlay, func(_ growing, n int) (_, _ testenv.Lists) {
			return nil, testenv.Lists{"pods": numbered(n, object("shop/web-#", `"status": {"phase": "Running", "podIP": "10.20.@"}`))}
		}},
	} {
		testenv.Growth(b, tc.name, tc.usual, func(b *testing.B, n int) func() {
			b.Helper()
			g := newGrowing()
			before, now := tc.lists(g, n)
			m, client := &migration{cluster: g.Cluster, journal: &Journal{Entries: []Entry{{Action: ToCilium}}}}, clientsOf(b, now)
			m.displayed = aks.Network{Mode: aks.Overlay, Engine: aks.Cilium, PodCIDR: "10.244.0.0/16"}
			if before != nil {
				m.journal.Health = health.Read(b.Context(), clientsOf(b, before)())
			}
			return func() {
				m.inside = client()
				record, found := m.checkHealth(b.Context())
				if expectAbout(b, found, tc.code, n); len(m.journal.Health.Extended(record).Items) < len(record.Items) {
					b.Fatal("the extended record lacks items")
				}
			}
		})
	}
}

// BenchmarkGrowthRoles runs the checks of a move from a service principal, which ask Azure.
func BenchmarkGrowthRoles(b *testing.B) {
	testenv.Growth(b, "registries, role assignments and pods", 200, func(b *testing.B, n int) func() {
		b.Helper()
		g := newGrowing()
		registry := string(g.ID().GroupID().Child("providers", string(aks.KindRegistry), "acr#"))
		lists := map[string]string{
			"registries": array(n, `{"id": "`+registry+`"}`),
			"roleAssignments": array(n, `{"id": "`+registry+`/providers/`+string(aks.KindRoleAssignment)+`/a#", "properties": {"scope": "`+registry+`",
				"principalId": "app", "principalType": "ServicePrincipal", "roleDefinitionId": "/providers/`+string(aks.KindRoleDefinition)+`/`+acrPull+`"}}`),
		}
		m := &migration{cluster: g.Cluster}
		client := clientsOf(b, testenv.Lists{"pods": numbered(n, object("shop/web-#", `"spec": {"containers": [{"image": "acr#.azurecr.io/web"}]}`))})
		m.Azure = connect(b, serve(b), func(req *http.Request) (*http.Response, error) {
			return reply(req, http.StatusOK, `{"value": `+cmp.Or(lists[path.Base(req.URL.Path)], "[]")+`}`), nil
		})
		return func() {
			m.inside, m.needs = client(), nil
			if needs, unchecked := m.registryNeeds(b.Context(), true); len(needs) != n || len(unchecked) > 0 {
				b.Fatalf("%d roles are needed, want %d: %v", len(needs), n, unchecked)
			}
		}
	})
}

func BenchmarkGrowthStoredFiles(b *testing.B) {
	testenv.Growth(b, "workloads in a journal", 500, func(b *testing.B, n int) func() {
		b.Helper()
		c, file := newGrowing().Cluster, filepath.Join(b.TempDir(), "journal.json")
		items := xslices.Map(numbered(n, "shop/web-#"), func(name string) health.Item { return health.Item{Kind: health.Deployment, Name: name} })
		j := &Journal{Version: journalVersion, UID: c.UID(), EngineBefore: aks.Calico, Health: &health.Record{Items: items}, Entries: []Entry{{Action: ToOverlay, State: EntryDone}}}
		return func() {
			saveErr := j.Save(file)
			if read, err := LoadJournal(file, c); saveErr != nil || err != nil || len(read.Health.Items) != n {
				b.Fatal(saveErr, err)
			}
		}
	})
	testenv.Growth(b, "clusters in a saved plan", 50, func(b *testing.B, n int) func() {
		b.Helper()
		clusters, file := testenv.Fleet(n, 1, 1), filepath.Join(b.TempDir(), "plan.json")
		plan := NewSavedPlan(Gates{}, xslices.Map(clusters, func(c *aks.Cluster) Approval { return approve(c, NewPlan(c, Goal{To: Cilium}, nil)) })...)
		return func() {
			saveErr := plan.Save(file)
			read, err := LoadSavedPlan(file)
			if saveErr != nil || err != nil {
				b.Fatal(saveErr, err)
			}
			for _, c := range clusters {
				if approval, _ := read.For(c.ID()); len(approval.Steps) != 2 {
					b.Fatalf("%s has the steps %v", c.Name(), approval.Steps)
				}
			}
		}
	})
}
