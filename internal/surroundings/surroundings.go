// Package surroundings lists the resources that belong to a cluster without being part of it,
// such as identities and role assignments, and says which of them are the cluster's to adopt.
package surroundings

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/xslices"
)

// Item is one resource around a cluster, and what became of it.
type Item struct {
	// ID is spelled as the cluster refers to it.
	ID aks.ID `json:"id"`
	// Description names it, a role assignment by its role, scope and holder.
	Description string `json:"description"`
	// Part is the value of --include that adopts it, and empty if it is not the cluster's to adopt.
	Part    aks.Part `json:"part,omitempty"`
	Adopted bool     `json:"adopted"`
	// As is its address or object in the code if it is adopted. Otherwise Reason says why not.
	As     string `json:"as,omitempty"`
	Reason string `json:"reason,omitempty"`

	// Resource has no document if that was not read.
	Resource aks.Resource `json:"-"`
	// Name is what code may call it. It does not depend on what else there is.
	Name string `json:"-"`
}

// Parts lists those that can be adopted.
var Parts = []aks.Part{aks.PartIdentities, aks.PartAccess, aks.PartMonitoring, aks.PartFlux, aks.PartDNS, aks.PartOutbound}

// Pending reports whether a generator is still to adopt the item, or to say why it cannot.
func (i Item) Pending() bool { return !i.Adopted && i.Reason == "" }

// Adopt records the item's name in the code.
func (i *Item) Adopt(as string) { i.Adopted, i.As, i.Reason = true, as, "" }

// Leave records why the item stays out of the code, whatever is included.
func (i *Item) Leave(format string, args ...any) { i.Part, i.Reason = "", fmt.Sprintf(format, args...) }

// Of returns a cluster's surroundings, each after those that it refers to. The ones that are the
// cluster's own and in an included part are pending. It is never nil.
func Of(c *aks.Cluster, included ...aks.Part) []Item {
	l := newLister(c)
	l.identities()
	l.network()
	l.access()
	l.monitoring()
	for _, r := range c.All(aks.KindFlux) {
		l.add(aks.PartFlux, l.attached(r), "Flux configuration "+r.Name(), "")
	}
	l.shared()
	for i, item := range l.items {
		if item.Pending() && !slices.Contains(included, item.Part) {
			l.items[i].Reason = fmt.Sprintf("Not requested. Pass --include %s to adopt.", item.Part)
		}
	}
	return l.items
}

type lister struct {
	*aks.Cluster
	principals []aks.Principal
	// related holds the cluster's related resources by the key of their ID, and credentials the federated
	// ones by that of their identity.
	related     map[string]aks.Resource
	credentials map[string][]aks.Resource
	// listed has the key of each item's ID.
	items  []Item
	listed map[string]bool
}

func newLister(c *aks.Cluster) *lister {
	l := &lister{
		Cluster: c, principals: c.Principals(), items: []Item{},
		related: map[string]aks.Resource{}, credentials: map[string][]aks.Resource{}, listed: map[string]bool{},
	}
	for _, r := range slices.Backward(c.Related) { // Of two with one ID, the first counts.
		l.related[r.ID().Key()] = r
	}
	for _, r := range c.All(aks.KindFederation) {
		identity := r.ID().Parent().Key()
		l.credentials[identity] = append(l.credentials[identity], r)
	}
	return l
}

// add lists a resource. It is not the cluster's to adopt if foreign gives a reason.
func (l *lister) add(part aks.Part, id aks.ID, description, foreign string) *Item {
	item := Item{ID: id, Description: description, Part: part, Name: id.Name()}
	r, found := l.related[id.Key()]
	switch {
	case foreign != "":
		item.Leave("%s", foreign)
	case !found:
		item.Reason = "Not in the input, or could not be read."
	default:
		item.Resource = r.WithID(id)
	}
	l.items, l.listed[id.Key()] = append(l.items, item), true
	return &l.items[len(l.items)-1]
}

// foreign says why a resource that stands by itself is not the cluster's own, or returns "".
func (l *lister) foreign(id aks.ID) string {
	switch other := l.SharedWith(id); {
	case id.Within(l.NodeGroupID()):
		return madeByAKS
	case other != "":
		return "Also used by " + other.Short() + "."
	case !id.Within(l.ID().SubscriptionID()):
		return "In another subscription, where other clusters may use it."
	}
	return ""
}

const madeByAKS = "In the node resource group, which AKS manages."

// attached returns the ID of a resource on the cluster. Azure Monitor answers with IDs in lower case.
func (l *lister) attached(r aks.Resource) aks.ID {
	name := r.Doc.Get("name")
	if !name.Is(r.Name()) {
		return l.ID().Child("providers", string(r.Kind()), r.Name())
	}
	return l.ID().Child("providers", string(r.Kind()), name.Text())
}

var nouns = map[aks.Kind]string{aks.KindPublicIP: "outbound IP address", aks.KindPublicIPPrefix: "outbound IP prefix"}

func (l *lister) network() {
	if id := l.PrivateZoneID(); id != "" {
		l.add(aks.PartDNS, id, "private DNS zone "+id.Name(), l.foreign(id))
	}
	for _, id := range l.OutboundIDs() {
		l.add(aks.PartOutbound, id, cmp.Or(nouns[id.Kind()], string(id.Kind()))+" "+id.Name(), l.foreign(id))
	}
}

func (l *lister) monitoring() {
	for _, r := range l.All(aks.KindDiagnostics) {
		id := l.attached(r)
		l.add(aks.PartMonitoring, id, "diagnostic setting "+id.Name(), "")
	}
	for _, r := range l.All(aks.KindDCRAssociation) {
		if rule := r.Ref("dataCollectionRuleId"); rule.Valid() && !l.has(rule) {
			l.add(aks.PartMonitoring, rule, "data collection rule "+rule.Name(), l.foreign(rule))
		}
		id := l.attached(r)
		l.add(aks.PartMonitoring, id, "data collection rule association "+id.Name(), "")
	}
}

// shared lists what the cluster, its subnets and its surroundings refer to, and many clusters may.
func (l *lister) shared() {
	documents := append(xslices.Map(l.items, func(i Item) aks.Resource { return i.Resource }), l.Resource)
	for _, id := range l.SubnetIDs() {
		subnet, _ := l.Find(id)
		documents = append(documents, subnet)
	}
	for _, r := range documents {
		for _, leaf := range r.Doc.Leaves() {
			if id := sharedAbove(aks.ID(leaf.Text())); id != "" && !l.has(id) {
				l.add("", id, aks.SharedKinds[id.Kind()]+" "+id.Name(), cmp.Or(l.foreign(id), "May be shared with other clusters."))
			}
		}
	}
}

// sharedAbove returns the resource of a shared kind that id is, or lies below, or else "".
func sharedAbove(id aks.ID) aks.ID {
	if !id.Valid() {
		return ""
	}
	for id != "" && aks.SharedKinds[id.Kind()] == "" {
		id = id.Parent()
	}
	return id.Canonical()
}

func (l *lister) has(id aks.ID) bool { return l.listed[id.Key()] }
