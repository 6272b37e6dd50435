package twin

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
)

// guid returns a made-up GUID that is the same for the same words.
func guid(words ...string) string {
	sum := sha256.Sum256([]byte(strings.ToLower(strings.Join(words, " "))))
	return fmt.Sprintf("7e%x-%x-4000-8000-%x", sum[:3], sum[3:5], sum[5:11])
}

// completed returns a resource with the values that Azure itself gives it.
func completed(r aks.Resource) aks.Resource {
	id := string(r.ID())
	given := map[string]string{}
	switch r.Kind() {
	case aks.KindIdentity:
		given = map[string]string{"properties.clientId": guid(id, "client"), "properties.principalId": guid(id), "properties.tenantId": tenantID}
	case aks.KindRoleAssignment:
		given["properties.scope"] = string(r.ID().Parent())
	case aks.KindCluster:
		if r.Property("oidcIssuerProfile.enabled").True() {
			given["properties.oidcIssuerProfile.issuerURL"] = "https://issuer.twin.invalid/" + guid(id) + "/"
		}
		if r.Doc.Get("identity.type").Is("SystemAssigned") {
			given["identity.principalId"], given["identity.tenantId"] = guid(id), tenantID
		}
		given["properties.nodeResourceGroup"] = "MC_" + r.ID().Group() + "_" + r.Name()
	}
	for path, value := range given {
		if r.Doc.Get(path).Text() == "" {
			r.Doc = r.Doc.With(path, jsondoc.String(value))
		}
	}
	return r
}

// withIdentities returns an updated cluster with what Azure adds to a user-assigned identity. One
// that leaves a service principal also gets an identity for its kubelet.
func (s *Server) withIdentities(old, next aks.Resource) aks.Resource {
	was, is := &aks.Cluster{Resource: old}, &aks.Cluster{Resource: next}
	if id := is.UserIdentity(); id != "" && !id.Equal(was.UserIdentity()) {
		identity, _ := s.store.get(id)
		shown := jsondoc.Object(nil).With("clientId", identity.Property("clientId")).With("principalId", identity.Property("principalId"))
		next.Doc = next.Doc.Without("identity.principalId").Without("identity.tenantId").WithPath(jsondoc.Path{"identity", "userAssignedIdentities", string(id)}, shown)
	}
	if is.HasIdentity() && !was.HasIdentity() && !next.Property("identityProfile.kubeletidentity").Exists() {
		kubelet := completed(aks.Resource{Doc: blank(is.NodeGroupID().Child("providers", string(aks.KindIdentity), next.Name()+"-agentpool"))})
		s.store.put(kubelet)
		next.Doc = next.Doc.With("properties.identityProfile.kubeletidentity", jsondoc.Object(jsondoc.Fields{
			"resourceId": jsondoc.String(kubelet.ID()), "clientId": kubelet.Property("clientId"), "objectId": kubelet.Property("principalId"),
		}))
	}
	return next
}

func (s *Server) describeSubscription(id aks.ID) jsondoc.Value {
	return jsondoc.Object(jsondoc.Fields{"id": jsondoc.String(id), "subscriptionId": jsondoc.String(id.Name()), "tenantId": jsondoc.String(s.tenant), "state": jsondoc.String("Enabled")})
}

// roles holds the built-in roles that the twin knows, by GUID.
var roles = map[string]string{
	"b24988ac-6180-42a0-ab88-20f7382dd24c": "Contributor",
	"8e3af657-a8ff-443c-a75c-2fe8c4bcb635": "Owner",
	"acdd72a7-3385-48ef-bd42-f606fba81ae7": "Reader",
	"4d97b98b-1d4f-4787-a291-c67834d212e7": "Network Contributor",
	"f1a07417-d97a-45cb-824c-7a7467783830": "Managed Identity Operator",
	"b1ff04bb-8a4e-4dc4-8eb5-8693973ce19b": "Azure Kubernetes Service RBAC Cluster Admin",
}

// roleDefinitions serves one by its GUID, or those that a filter names.
func roleDefinitions(req Request) reply {
	var items []jsondoc.Value
	for key, name := range roles {
		id := req.id().SubscriptionID().Child("providers", string(aks.KindRoleDefinition), key)
		role := blank(id).With("properties.roleName", jsondoc.String(name))
		switch {
		case req.id().Name() == key:
			return success(role)
		case strings.HasSuffix(req.Query.Get("$filter"), "'"+name+"'"):
			items = append(items, role)
		}
	}
	return collectionOf(items)
}

// deleteGroup removes a resource group with all that is in it.
func (s *Server) deleteGroup(id aks.ID) reply {
	for _, shelf := range s.store {
		maps.DeleteFunc(shelf, func(key string, _ aks.Resource) bool { return aks.ID(key).Within(id) })
	}
	return reply{status: http.StatusOK}
}
