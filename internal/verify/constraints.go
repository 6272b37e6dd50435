package verify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
)

// state is a cluster, and one of its pools if a constraint is about those. Either may be absent, and so may any
// value: it is then not known, and breaks no constraint.
type state struct {
	cluster *aks.Cluster
	pool    aks.Pool
	// added is set for a new pool that has a request of its own.
	added bool
}

// constraint is a state that Azure refuses, whatever it had before.
type constraint struct {
	// pool and cluster name the property that is at fault in each. A constraint without a pool is about the cluster alone.
	pool, cluster string
	// orPool is at fault if pool stays as it is.
	orPool string
	broken func(state) bool
	why    string
	// doubtful is set if the sources disagree on whether Azure still refuses it.
	doubtful bool
	// source is a page of the AKS documentation, unless it says otherwise.
	source string
}

const (
	specification = "the specification of the API"
	correctIt     = "Correct the value. Until then, Azure rejects the whole request."
	noVersion     = "This is not a Kubernetes version. AKS accepts 1.MINOR or 1.MINOR.PATCH."
	mostNodes     = 1000
)

var constraints = []constraint{
	notNegative("count"),
	notNegative("minCount"),
	notNegative("maxCount"),
	notNegative("maxPods"),
	notNegative("osDiskSizeGB"),
	{
		pool: "orchestratorVersion", why: noVersion, source: specification,
		broken: func(s state) bool { return invalidVersion(s.pool.Property("orchestratorVersion")) },
	},
	{
		pool: "minCount", orPool: "maxCount", why: "minCount would be greater than maxCount.", source: "the Azure CLI and azurerm refuse it too",
		broken: func(s state) bool {
			return s.pool.Property("maxCount").Exists() && s.number("minCount") > s.number("maxCount")
		},
	},
	{
		pool: "minCount", why: "A system node pool needs at least one node.", source: "Azure/azure-cli#22442",
		broken: func(s state) bool {
			return s.pool.System() && s.pool.Autoscaled() && s.pool.Property("minCount").Is("0")
		},
	},
	{
		pool: "count", why: "A system node pool needs at least one node.", source: specification,
		broken: func(s state) bool { return s.pool.System() && s.pool.Property("count").Is("0") },
	},
	{
		pool: "count", why: "A node pool can have at most 1,000 nodes.", source: specification,
		broken: func(s state) bool { return s.number("count") > mostNodes },
	},
	{
		pool: "maxCount", why: "A node pool can have at most 1,000 nodes.", source: specification,
		broken: func(s state) bool { return s.number("maxCount") > mostNodes },
	},
	{
		pool: "maxPods", why: "maxPods must be from 10 to 250.", source: "concepts-network-ip-address-planning.md",
		broken: func(s state) bool {
			return s.number("maxPods") > 250 || s.number("maxPods") > 0 && s.number("maxPods") < 10
		},
	},
	{
		pool: "mode", why: "A Spot node pool cannot be a system node pool.", source: "use-system-pools.md",
		broken: func(s state) bool { return s.pool.System() && s.pool.Spot() },
	},
	{
		pool: "mode", why: "A Windows node pool cannot be a system node pool.", source: "use-system-pools.md",
		broken: func(s state) bool { return s.pool.System() && s.pool.Windows() },
	},
	{
		pool: "osType", why: "The name of a Windows node pool can have at most 6 characters.", source: "create-node-pools.md",
		broken: func(s state) bool { return s.pool.Windows() && len(nameOf(s.pool)) > 6 },
	},
	{
		pool: "linuxOSConfig", why: "A Windows node pool cannot have a Linux OS configuration.", source: "custom-node-configuration.md",
		broken: func(s state) bool { return s.pool.Windows() && !s.pool.Property("linuxOSConfig").IsZero() },
	},
	{
		pool: "upgradeSettings.maxUnavailable", why: "A system node pool cannot set maxUnavailable.", source: "upgrade-aks-node-pools-rolling.md",
		broken: func(s state) bool {
			return s.pool.System() && !s.pool.Property("upgradeSettings.maxUnavailable").Is("", "0", "0%")
		},
	},
	{
		pool: "upgradeSettings.maxSurge", why: "If maxSurge is 0, maxUnavailable must be above 0.", source: "upgrade-aks-node-pools-rolling.md",
		broken: func(s state) bool {
			settings := s.pool.Property("upgradeSettings")
			return !s.pool.Spot() && settings.Get("maxSurge").Is("0", "0%") && settings.Get("maxUnavailable").Is("0", "0%")
		},
	},
	localZone("kubeDNSOverrides"),
	localZone("vnetDNSOverrides"),

	{
		pool: "osType", cluster: "networkProfile.networkPlugin", why: "Windows node pools do not run on kubenet.", source: "configure-kubenet.md",
		broken: func(s state) bool { return s.pool.Windows() && s.cluster.Kubenet() },
	},
	{
		pool: "osType", cluster: "networkProfile.networkDataplane",
		why: "Windows node pools do not run on Cilium.", source: "azure-cni-powered-by-cilium.md",
		broken: func(s state) bool { return s.pool.Windows() && s.cluster.Network().Engine == aks.Cilium },
	},
	{
		pool: "orchestratorVersion", cluster: "kubernetesVersion", why: "A node pool cannot run a newer version than its control plane.", source: specification,
		broken: func(s state) bool {
			plane, nodes := s.versions()
			return aks.Older(plane, nodes) && !aks.Alias(plane, nodes)
		},
	},
	{
		pool: "orchestratorVersion", cluster: "kubernetesVersion", source: "upgrade-aks-control-plane.md",
		why: "A node pool can be at most three minor versions behind its control plane.",
		broken: func(s state) bool {
			plane, nodes := s.versions()
			return aks.MinorsBetween(nodes, plane) > 3
		},
	},
	{
		pool: "mode", why: "A cluster with a Basic load balancer can have only one node pool.", source: "create-node-pools.md",
		broken: func(s state) bool { return s.added && s.cluster.Property("networkProfile.loadBalancerSku").Is("basic") },
	},

	{
		cluster: "kubernetesVersion", why: noVersion, source: specification,
		broken: func(s state) bool { return invalidVersion(s.cluster.Property("kubernetesVersion")) },
	},
	{
		cluster: "supportPlan", why: "Long-term support needs the Premium tier.", source: "long-term-support.md",
		broken: func(s state) bool {
			return s.cluster.LongTermSupport() && s.cluster.Doc.Get("sku.tier").Is("Free", "Standard")
		},
	},
	{
		cluster: "metricsProfile.costAnalysis.enabled", why: "Cost analysis is not available in the Free tier.", source: "cost-analysis.md",
		broken: func(s state) bool {
			return s.cluster.Property("metricsProfile.costAnalysis.enabled").True() && s.cluster.Doc.Get("sku.tier").Is("Free")
		},
	},
	{
		cluster: "securityProfile.workloadIdentity.enabled", why: "Workload identity needs the OIDC issuer.", source: "the Azure CLI refuses it too",
		broken: func(s state) bool {
			return s.cluster.Property("securityProfile.workloadIdentity.enabled").True() &&
				s.cluster.Property("oidcIssuerProfile.enabled").Is("false")
		},
	},
	{
		cluster: "ingressProfile.gatewayAPI.installation", doubtful: true, source: "a recorded update, and managed-gateway-api.md",
		why: "In 2025 Azure rejected this setting unless an add-on implemented the Gateway API. Its documentation now says that the add-on is optional.",
		broken: func(s state) bool {
			ingress := s.cluster.Property("ingressProfile")
			return ingress.Get("gatewayAPI.installation").Is("Standard") && !s.cluster.Property("serviceMeshProfile.mode").Is("Istio") &&
				!ingress.Get("webAppRouting.gatewayAPIImplementations.appRoutingIstio.mode").Is("Enabled") &&
				!ingress.Get("applicationLoadBalancer.enabled").True()
		},
	},
}

func notNegative(property string) constraint {
	return constraint{
		pool: property, why: "The value cannot be negative.", source: specification,
		broken: func(s state) bool { return s.number(property) < 0 },
	}
}

func invalidVersion(v jsondoc.Value) bool { return v.Text() != "" && !aks.ValidVersion(v.Text()) }

func localZone(overrides string) constraint {
	return constraint{
		pool: "localDNSProfile." + overrides, why: "The overrides must include the zone cluster.local.", source: "recorded updates",
		broken: func(s state) bool {
			profile := s.pool.Property("localDNSProfile")
			zones := profile.Get(overrides)
			return profile.Get("mode").Is("Required") && !zones.IsZero() && zones.Field("cluster.local").IsZero()
		},
	}
}

func (s state) number(property string) int { return s.pool.Property(property).Int() }

// versions returns those of the control plane and the pool. An alias of the one that runs stands for that.
func (s state) versions() (plane, nodes string) {
	resolved := func(wanted, running jsondoc.Value) string {
		if aks.Alias(wanted.Text(), running.Text()) {
			return running.Text()
		}
		return wanted.Text()
	}
	return resolved(s.cluster.Property("kubernetesVersion"), s.cluster.Property("currentKubernetesVersion")),
		resolved(s.pool.Property("orchestratorVersion"), s.pool.Property("currentOrchestratorVersion"))
}

// nameOf also reads a document that has no ID, as those of a plan.
func nameOf(pool aks.Pool) string { return cmp.Or(pool.Doc.Get("name").Text(), pool.Name()) }

// violations returns what Azure refuses in the body of a request, whatever it had before. A state that the live
// resource is in already is not among them, since Azure has accepted it. Each has a kind, a path, a value and an
// impact; the reader adds its origin. In a cluster's request, one of the kind of a pool is about a pool inside it.
func (r Request) violations() (found []change) {
	var live aks.Resource
	if r.Live != nil {
		live = r.Live()
	}
	body := r.Body()
	if body.Kind() != aks.KindCluster && !body.Property("agentPoolProfiles").Exists() {
		owner := cluster(aks.Resource{})
		if r.Cluster != nil {
			owner = cluster(r.Cluster())
		}
		return newlyBroken(state{owner, aks.Pool{Resource: live}, false}, state{owner, aks.Pool{Resource: body}, !live.Doc.Exists()})
	}
	found = newlyBroken(state{cluster: cluster(live)}, state{cluster: cluster(body)})
	livePools := map[string]aks.Pool{}
	for _, pool := range slices.Backward(cluster(live).Pools()) {
		livePools[strings.ToLower(nameOf(pool))] = pool
	}
	for _, pool := range cluster(body).Pools() {
		was := livePools[strings.ToLower(nameOf(pool))]
		found = append(found, newlyBroken(state{cluster: cluster(live), pool: was}, state{cluster: cluster(body), pool: pool})...)
	}
	return found
}

// newlyBroken returns a violation for each constraint that one state meets and the next breaks.
func newlyBroken(before, after state) (found []change) {
	for _, rule := range constraints {
		if (rule.pool != "") == after.pool.Doc.Exists() && rule.broken(after) && !rule.broken(before) {
			found = append(found, rule.violation(before, after))
		}
	}
	return found
}

// violation blames the pool, unless it is the cluster that changes under it.
func (rule constraint) violation(before, after state) change {
	at := func(kind aks.Kind, property string, from, to aks.Resource) change {
		path := jsondoc.Split("properties." + property)
		d := aks.Change{Path: path, From: from.Doc.GetPath(path), To: to.Doc.GetPath(path)}
		return change{Change: d, kind: kind, attribute: d.Property(), impact: aks.Rejected, why: rule.why, remedy: correctIt}
	}
	c := at(aks.KindPool, rule.pool, before.pool.Resource, after.pool.Resource)
	if rule.orPool != "" && c.From.Equal(c.To) {
		c = at(aks.KindPool, rule.orPool, before.pool.Resource, after.pool.Resource)
	}
	if rule.pool == "" || rule.cluster != "" && c.From.Equal(c.To) {
		c = at(aks.KindCluster, rule.cluster, before.cluster.Resource, after.cluster.Resource)
		if name := nameOf(after.pool); name != "" {
			c.why += " See the node pool " + name + "."
		}
	}
	if rule.doubtful {
		c.impact, c.remedy = aks.Unclassified, ""
	}
	return c
}

// superseded returns the changes with each violation in the place of a milder verdict on its attribute.
func superseded(changes, violations []change) []change {
	for _, violation := range violations {
		switch i := slices.IndexFunc(changes, func(c change) bool { return strings.EqualFold(c.attribute, violation.attribute) }); {
		case i < 0:
			changes = append(changes, violation)
		case !changes[i].impact.AtLeast(violation.impact):
			changes[i] = violation
		}
	}
	return changes
}
