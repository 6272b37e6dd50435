package twin

import (
	"cmp"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
)

// ImplyNamedBy makes up what a cluster and its related resources name by ID and the twin lacks, such
// as identities, subnets and workspaces, so that data sources find them. They have their ID, the
// cluster's location, and what else the cluster says of them. Later logins are to the cluster's tenant.
func (s *Server) ImplyNamedBy(id aks.ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	cluster, _ := s.store.get(id)
	s.tenant = cmp.Or(cluster.Doc.Get("identity.tenantId").Text(), cluster.Property("aadProfile.tenantID").Text(), s.tenant)
	s.token = newToken(s.tenant)

	documents := []aks.Resource{cluster}
	for _, c := range s.facts {
		if c.ID().Equal(id) {
			documents = append(documents, c.Related...)
		}
	}
	for _, r := range documents {
		for path, leaf := range r.Doc.Leaves() {
			// An ID is a value beside the other facts about it, or a key above them.
			s.implyNamed(aks.ID(leaf.Text()), r.Doc.At(path[:len(path)-1]), cluster)
			for i, key := range path {
				s.implyNamed(aks.ID(key), r.Doc.At(path[:i+1]), cluster)
			}
		}
	}
}

// implyNamed makes up one resource, and those that it is in.
func (s *Server) implyNamed(id aks.ID, facts jsondoc.Value, cluster aks.Resource) {
	if !id.Valid() || id.Group() == "" {
		return
	}
	s.implyNamed(id.Parent(), jsondoc.Value{}, cluster)
	if s.store.has(id) {
		return
	}
	id = id.Canonical()
	r := aks.Resource{Doc: blank(id).With("location", cluster.Doc.Get("location"))}
	switch id.Kind() {
	case aks.KindIdentity:
		r.Doc = r.Doc.With("properties", jsondoc.Of(jsondoc.Fields{
			"clientId":    facts.Get("clientId"),
			"principalId": jsondoc.Optional(cmp.Or(facts.Get("principalId").Text(), facts.Get("objectId").Text())),
			"tenantId":    jsondoc.String(s.tenant),
		}))
	case aks.KindSubnet: // azurerm crashes without these.
		r.Doc = r.Doc.With("properties.privateEndpointNetworkPolicies", jsondoc.String("Disabled"))
		r.Doc = r.Doc.With("properties.privateLinkServiceNetworkPolicies", jsondoc.String("Enabled"))
	case aks.KindVNet: // Its subnets may be known without it.
		r = r.WithNested(nestedIn[aks.KindSubnet], s.store.list(id, aks.KindSubnet)...)
	}
	s.store.put(completed(r))
}
