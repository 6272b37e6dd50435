package verify

import (
	"cmp"
	"encoding/json"
	"runtime"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/parallel"
	"github.com/akshift/akshift/internal/terraform/azurerm"
)

// Plan says what a Terraform plan, in JSON, would do to the clusters in it.
func Plan(data []byte) (*Report, error) {
	file, err := readPlan(data)
	if err != nil {
		return nil, err
	}
	r := newReport()
	if file.Errored {
		r.add(finding.New(finding.PlanErrored, "the plan", "Terraform did not finish it, so it may do more than it shows."))
	}
	for _, deferred := range file.Deferred {
		if deferred.Change.relevant() {
			r.add(finding.New(finding.PlanIncomplete, deferred.Change.Address, "Its change is deferred."))
		}
	}
	e := newEstate(file)
	findings := parallel.Map(e.resources, runtime.GOMAXPROCS(0), e.judge)
	for i, res := range e.resources {
		if e.holds(res) {
			r.Checked = append(r.Checked, res.Address)
		}
		r.add(findings[i]...)
	}
	return r, nil
}

// resource is a planned change, with what ties the resource to others.
type resource struct {
	*planned
	ties
	// drift is what the refresh found changed outside Terraform, or nil.
	drift *planned
	// followers are the resources that go because this one does, and follows is set
	// for one of those.
	followers []string
	follows   bool
}

// ties holds the attributes, before the change, by which resources hold each other.
type ties struct {
	ID           aks.ID  `json:"id"`
	Cluster      aks.ID  `json:"kubernetes_cluster_id"`
	Subnet       aks.ID  `json:"subnet_id"`
	NodeSubnet   aks.ID  `json:"vnet_subnet_id"`
	PodSubnet    aks.ID  `json:"pod_subnet_id"`
	RouteTable   aks.ID  `json:"route_table_id"`
	NSG          aks.ID  `json:"network_security_group_id"`
	DefaultPool  []*ties `json:"default_node_pool"`
	ServerAccess []*ties `json:"api_server_access_profile"`
}

func (t *ties) subnets() []aks.ID {
	if t == nil {
		return nil
	}
	ids := []aks.ID{t.Subnet, t.NodeSubnet, t.PodSubnet}
	for _, block := range slices.Concat(t.DefaultPool, t.ServerAccess) {
		ids = append(ids, block.subnets()...)
	}
	return ids
}

// estate is the resources of a plan that akshift knows.
type estate struct {
	resources []*resource
	// inUse holds, by key, each cluster and pool, what they use, and all above those.
	inUse map[string]bool
	// made holds the addresses of the clusters and pools to create, by type and name.
	made map[string]string
}

func newEstate(file *planFile) *estate {
	e := &estate{inUse: map[string]bool{}, made: map[string]string{}}
	drift, going := map[string]*planned{}, map[string]*resource{}
	for _, p := range file.Drift {
		if p.relevant() {
			drift[p.Address] = p
		}
	}
	for _, p := range file.Changes {
		if !p.relevant() {
			continue
		}
		r := &resource{planned: p, drift: drift[p.Address]}
		_ = json.Unmarshal(p.Change.Before, &r.ties) // What is missing ties nothing.
		e.resources = append(e.resources, r)
		if r.ofCluster() {
			e.use(append(r.subnets(), r.ID)...)
		}
		if r.does("delete") && !r.isLink() && !r.acts() {
			going[r.ID.Key()] = r
		} else if r.ofCluster() && r.does("create") {
			e.made[string(r.Type)+strings.ToLower(parsed(p.Change.After).Get("name").Text())] = r.Address
		}
	}
	for _, r := range e.resources {
		if r.isLink() && e.inUse[r.Subnet.Key()] {
			e.use(r.RouteTable, r.NSG)
		}
	}
	for _, r := range e.resources {
		if cause := r.cause(going); cause != nil {
			r.follows, cause.followers = true, append(cause.followers, r.Address)
		}
	}
	return e
}

func (e *estate) use(ids ...aks.ID) {
	for _, id := range ids {
		for ; id.Valid() && !e.inUse[id.Key()]; id = id.Parent() {
			e.inUse[id.Key()] = true
		}
	}
}

func (r *resource) ofCluster() bool {
	return r.Type == azurerm.Cluster || r.Type == azurerm.Pool || r.foreign()
}
func (r *resource) isLink() bool {
	return r.Type == azurerm.RouteTableLink || r.Type == azurerm.NSGLink
}

// surrounds reports whether the resource is a group or part of a network.
func (r *resource) surrounds() bool {
	kind := azurerm.Kinds[r.Type]
	return kind == aks.KindGroup || strings.HasPrefix(string(kind), "Microsoft.Network/")
}

// holds reports whether a resource is a cluster, part of one, or used by one.
func (e *estate) holds(r *resource) bool { return !r.surrounds() || e.inUse[r.ID.Key()] }

// cause returns the outermost resource that goes and takes r along, or nil.
func (r *resource) cause(going map[string]*resource) (cause *resource) {
	if !r.does("delete") {
		return nil
	}
	above := r.ID.Parent()
	switch {
	case r.isLink():
		above = r.Subnet
	case r.Type == azurerm.FleetMember:
		above = r.Cluster
	}
	for ; above != ""; above = above.Parent() {
		cause = cmp.Or(going[above.Key()], cause)
	}
	return cause
}

func (e *estate) judge(r *resource) finding.List {
	switch {
	case r.follows:
		return nil
	case !e.holds(r) && r.does("delete") && slices.Contains([]azurerm.Type{azurerm.Group, azurerm.VNet, azurerm.Subnet}, r.Type):
		return finding.List{finding.New(finding.HolderDeleted, r.Address, "It would be deleted. No cluster of this plan is in it.")}
	case r.isLink() && r.does("create") && e.inUse[aks.ID(parsed(r.Change.After).Get("subnet_id").Text()).Key()] && !r.does("delete"):
		return finding.List{r.whole(finding.ChangeUnclassified, aks.Unclassified, "It would change the routes or the rules of a subnet that a cluster uses.")}
	case !e.holds(r):
		return nil
	case r.acts() && !r.does("create") && !r.does("update") && parsed(r.Change.Before).Get("when").Text() != "destroy", r.does("no-op"):
		return nil
	case r.acts(), r.does("update") && r.foreign():
		return finding.List{r.whole(finding.ChangeUnclassified, aks.Unclassified, "It writes to a cluster or a pool, and akshift does not read the attributes of "+string(r.Type)+".")}
	case r.does("delete", "create") && r.foreign(): // Its values may hold secrets that no table marks.
		return finding.List{r.whole(finding.ChangeReplaces, aks.Replaces, "It would be replaced."+r.along())}
	case r.does("delete", "create"):
		return r.replacement()
	case r.does("delete"):
		return finding.List{e.deletion(r)}
	case r.does("update"):
		return r.update()
	case r.does("create") && r.drift != nil && r.drift.does("delete"):
		return finding.List{r.whole(finding.CreatesResource, aks.InPlace, "It is gone from Azure, and would be made again.").Soften()}
	case r.does("create"):
		return finding.List{r.whole(finding.CreatesResource, aks.InPlace, "It would be made.").Fix("If it exists in Azure, add an import block.")}
	case r.does("forget"), r.does("read"):
		return nil
	}
	return finding.List{r.whole(finding.ChangeUnclassified, aks.Unclassified, "The action is "+strings.Join(r.Change.Actions, ", ")+".")}
}

// whole returns a finding about a resource as a whole.
func (r *resource) whole(code finding.Code, impact aks.Impact, message string) finding.Finding {
	f := finding.New(code, r.Address, "%s", message)
	f.Change = &finding.Change{Impact: string(impact)}
	return f
}

// along says what goes with the resource.
func (r *resource) along() string {
	if len(r.followers) == 0 {
		return ""
	}
	const most = 5
	names := strings.Join(r.followers[:min(len(r.followers), most)], ", ")
	if len(r.followers) > most {
		names += " and more"
	}
	return " With it go " + names + "."
}

func (e *estate) deletion(r *resource) finding.Finding {
	f := r.whole(finding.ChangeReplaces, aks.Replaces, "It would be deleted."+r.along())
	if other := e.made[string(r.Type)+strings.ToLower(r.ID.Name())]; other != "" {
		return f.Fix("If it is only renamed in the code, add a moved block from %s to %s.", r.Address, other)
	}
	return f.Fix("To stop managing it and keep it, use `akshift release`, or a removed block with destroy = false.")
}
