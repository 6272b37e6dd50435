package aks

import (
	"cmp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

// Pool is a node pool, in the form that ARM returns for agentPools/NAME.
type Pool struct {
	Resource
}

// Pools returns the node pools in Azure's order, which decides the one that
// Terraform takes for the default pool.
func (c *Cluster) Pools() []Pool {
	id := c.ID()
	return xslices.Map(c.Profiles(), func(p jsondoc.Value) Pool { return poolOf(id, p) })
}

// Profiles returns the name and properties of each pool. Reading them there costs far less than making its document.
func (c *Cluster) Profiles() []jsondoc.Value { return c.Property("agentPoolProfiles").Items() }

// FirstSystemPool returns the first pool whose mode is System.
func (c *Cluster) FirstSystemPool() (Pool, bool) {
	profile, ok := xslices.Find(c.Profiles(), func(profile jsondoc.Value) bool { return profile.Get("mode").Is("System") })
	if !ok {
		return Pool{}, false
	}
	return poolOf(c.ID(), profile), true
}

func poolOf(cluster ID, profile jsondoc.Value) Pool {
	name := profile.Get("name")
	return Pool{Resource{jsondoc.ObjectOf(
		jsondoc.Member{Key: "id", Value: jsondoc.String(cluster + "/agentPools/" + ID(name.Text()))},
		jsondoc.Member{Key: "name", Value: name},
		jsondoc.Member{Key: "properties", Value: profile.Without("name")},
		jsondoc.Member{Key: "type", Value: jsondoc.String(KindPool)},
	)}}
}

// WithPool returns the cluster document r with each pool in its agentPoolProfiles,
// in the place of the profile of that name, or else at the end.
func (r Resource) WithPool(pools ...Pool) Resource {
	return r.withItems("agentPoolProfiles", "name", xslices.Map(pools, func(pool Pool) jsondoc.Value {
		return pool.Doc.Get("properties").With("name", jsondoc.String(pool.Name()))
	}))
}

// System reports whether the pool's mode is System.
func (p Pool) System() bool { return p.Property("mode").Is("System") }

// Autoscaled reports whether the cluster autoscaler sets the node count.
func (p Pool) Autoscaled() bool { return p.Property("enableAutoScaling").True() }

// Spot reports whether the pool runs on Spot machines.
func (p Pool) Spot() bool { return p.Property("scaleSetPriority").Is("Spot") }

// InAvailabilitySet reports whether the pool's nodes are in one.
func (p Pool) InAvailabilitySet() bool { return p.Property("type").Is("AvailabilitySet") }

// Windows reports whether the pool's nodes run Windows.
func (p Pool) Windows() bool { return p.Property("osType").Is("Windows") }

// Count returns how many nodes Azure has on record.
func (p Pool) Count() int { return nodesIn(p.Property("")) }

func nodesIn(profile jsondoc.Value) int {
	count := func(v jsondoc.Value) int { return v.Get("count").Int() }
	return max(xslices.Sum(profile.Get("virtualMachineNodesStatus").Items(), count), profile.Get("count").Int())
}

// MaxCount returns how many nodes the pool may grow to by itself.
func (p Pool) MaxCount() int {
	if p.Autoscaled() {
		return max(p.Property("maxCount").Int(), p.Count())
	}
	ranges := p.Property("virtualMachinesProfile.scale.autoscale")
	most := func(v jsondoc.Value) int { return v.Get("maxCount").Int() }
	return max(most(ranges)+xslices.Sum(ranges.Items(), most), p.Count()) // Previews have one range, and later versions a list.
}

// Sizes returns the VM sizes of the pool's nodes. A Virtual Machines pool has no
// vmSize, and may have several.
func (p Pool) Sizes() []string {
	sizes := append(p.Property("virtualMachineNodesStatus").Pluck("size"), p.Property("vmSize").Text())
	sizes = append(sizes, p.Property("virtualMachinesProfile.scale.manual").Pluck("size")...)
	return sets.List(sets.New(xslices.FlatMap(sizes, strings.Fields)...))
}

// Surge returns how many extra nodes AKS adds to reimage a pool of n nodes.
func (p Pool) Surge(n int) int {
	usual := "10%"
	if Older(p.Version(), "1.32") {
		usual = "1"
	}
	if p.Spot() {
		return 0
	}
	return nodesOf(cmp.Or(p.Property("upgradeSettings.maxSurge").Text(), usual), n)
}

// Unavailable returns how many of its nodes AKS may take at once out of a pool that has no surge.
func (p Pool) Unavailable() int {
	return nodesOf(p.Property("upgradeSettings.maxUnavailable").Text(), p.Count())
}

// nodesOf returns how many of n nodes a setting names: a number, or a percentage that rounds up.
func nodesOf(setting string, n int) int {
	digits, percent := strings.CutSuffix(setting, "%")
	amount, _ := strconv.Atoi(digits)
	if percent {
		return (n*amount + 99) / 100
	}
	return min(amount, n)
}

// Nodes returns how many nodes the cluster has on record.
func (c *Cluster) Nodes() int { return xslices.Sum(c.Profiles(), nodesIn) }

// SetByAKS reports whether a node label or taint is one that AKS adds by itself.
func SetByAKS(key string) bool { return strings.HasPrefix(key, "kubernetes.azure.com/") }

// Version returns the Kubernetes version that the nodes run.
func (p Pool) Version() string {
	return cmp.Or(p.Property("currentOrchestratorVersion").Text(), p.Property("orchestratorVersion").Text())
}

// LocalDNS reports whether its nodes run that DNS cache. The mode Preferred installs it in some
// versions only, which the state tells.
func (p Pool) LocalDNS() bool {
	return p.Property("localDNSProfile.mode").Is("Required") || p.Property("localDNSProfile.state").Is("Enabled")
}
