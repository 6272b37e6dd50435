package azure

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/twin"
)

// replaying returns a config that asks server for each reply once, in process, and then repeats that
// reply. So a benchmark measures the client alone.
func replaying(server *twin.Server) Config {
	server.Behave(twin.Behaviour{PageSize: 100})
	var replies sync.Map
	return Config{Getenv: server.Getenv, HTTPClient: &http.Client{Transport: roundTripper(func(req *http.Request) (*http.Response, error) {
		body, _ := io.ReadAll(cmp.Or[io.Reader](req.Body, http.NoBody)) // It is in memory.
		req.Body = io.NopCloser(bytes.NewReader(body))
		first, _ := replies.LoadOrStore(req.URL.String()+string(body), sync.OnceValue(func() *httptest.ResponseRecorder {
			reply := httptest.NewRecorder()
			server.ServeHTTP(reply, req)
			return reply
		}))
		reply := first.(func() *httptest.ResponseRecorder)()
		return &http.Response{Request: req, StatusCode: reply.Code, Header: reply.Header(), Body: io.NopCloser(bytes.NewReader(reply.Body.Bytes()))}, nil
	})}}
}

func BenchmarkGrowth(b *testing.B) {
	inOneSubscription := func(n int) []*aks.Cluster { return testenv.Fleet(n, 1, 5) }
	for _, tc := range []struct {
		name     string
		usual    int
		clusters func(size int) []*aks.Cluster
		// read is given the first cluster's ID, and returns how many of the things that grow it found.
		read func(context.Context, *Client, aks.ID) (int, error)
	}{
		{"paged list", 300, inOneSubscription, countListed},
		{"subscriptions", 1000, func(n int) []*aks.Cluster { return testenv.Fleet(n, n, 1) }, countSubscriptions},
		{"estate with many networks", 200, inOneSubscription, countSurrounded},
		{"estate on one network", 200, func(n int) []*aks.Cluster { return testenv.Fleet(n, 1, n) }, countSurrounded},
		{"role assignments of a cluster", 300, withAssignments, countRelated(aks.KindRoleAssignment)},
		{"identities that trust a cluster", 24, withWorkloadIdentities, countRelated(aks.KindFederation)},
	} {
		testenv.Growth(b, tc.name, tc.usual, func(b *testing.B, size int) func() {
			b.Helper()
			clusters := tc.clusters(size)
			id, config := clusters[0].ID(), replaying(serve(b, clusters...))
			config.Surroundings = true
			return func() {
				// A client remembers the lists of a subscription, so each run has its own.
				if found, err := tc.read(b.Context(), connect(b, config), id); err != nil || found != size {
					b.Fatalf("found %d of %d: %v", found, size, err)
				}
			}
		})
	}
}

func countListed(ctx context.Context, c *Client, id aks.ID) (int, error) {
	listed, err := c.List(ctx, id.SubscriptionID(), aks.KindCluster)
	return len(listed), err
}

func countSubscriptions(ctx context.Context, c *Client, _ aks.ID) (int, error) {
	subscriptions, _, err := c.Subscriptions(ctx)
	return len(subscriptions), err
}

// countSurrounded counts the clusters that a scan finds with their subnet.
func countSurrounded(ctx context.Context, c *Client, id aks.ID) (n int, _ error) {
	estate := Estate{Client: c}
	clusters, err := estate.Clusters(ctx, id.SubscriptionID(), everything)
	for _, cluster := range estate.Surround(ctx, clusters) {
		if _, found := cluster.Find(cluster.SubnetIDs()[0]); found {
			n++
		}
	}
	return n, err
}

func countRelated(kind aks.Kind) func(context.Context, *Client, aks.ID) (int, error) {
	return func(ctx context.Context, c *Client, id aks.ID) (int, error) {
		cluster, err := c.Cluster(ctx, id)
		if err != nil {
			return 0, err
		}
		return len(cluster.All(kind)), nil
	}
}

func withProperties(id aks.ID, properties string, args ...any) aks.Resource {
	return aks.Resource{Doc: jsondoc.Value{}.With("properties", jsondoc.MustParse(fmt.Sprintf(properties, args...)))}.WithID(id)
}

func numberedGUID(i int) string { return fmt.Sprintf("90000000-0000-4000-8000-%012d", i) }

// withAssignments returns a cluster on which n principals have a role.
func withAssignments(n int) []*aks.Cluster {
	c := testenv.Fleet(1, 1, 1)[0]
	role := c.ID().SubscriptionID().Child("providers", string(aks.KindRoleDefinition), aks.RoleContributor)
	for i := range n {
		c.Related = append(c.Related, withProperties(c.ID().Child("providers", string(aks.KindRoleAssignment), numberedGUID(i)),
			`{"principalId": %q, "roleDefinitionId": %q, "scope": %q}`, numberedGUID(i), role, c.ID()))
	}
	return []*aks.Cluster{c}
}

// withWorkloadIdentities returns a cluster whose issuer n identities trust.
func withWorkloadIdentities(n int) []*aks.Cluster {
	const issuer = "https://issuer.example/"
	c := testenv.Fleet(1, 1, 1)[0]
	c.Resource = testenv.Edits{"oidcIssuerProfile": `{"enabled": true, "issuerURL": "` + issuer + `"}`}.On(c.Resource)
	for i := range n {
		identity := c.ID().GroupID().Child("providers", string(aks.KindIdentity), fmt.Sprint("id-", i))
		c.Related = append(c.Related,
			withProperties(identity, `{"principalId": %q}`, numberedGUID(i)),
			withProperties(identity.Child("federatedIdentityCredentials", "app"), `{"issuer": %q, "subject": "system:serviceaccount:apps:app-%d"}`, issuer, i))
	}
	return []*aks.Cluster{c}
}
