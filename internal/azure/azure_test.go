package azure

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/snapshot"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/twin"
)

// example returns the cluster in a file of the examples folder.
func example(t *testing.T, name string) *aks.Cluster {
	t.Helper()
	clusters, err := snapshot.Read(name, bytes.NewReader(testenv.Read(t, testenv.Repo(t, "examples/"+name)[0])))
	if err != nil {
		t.Fatal(err)
	}
	return clusters[0]
}

func serve(tb testing.TB, clusters ...*aks.Cluster) *twin.Server {
	tb.Helper()
	server, err := twin.Start(clusters...)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(server.Close)
	return server
}

// variables is an environment of KEY=VALUE pairs, in which the last one wins.
func variables(pairs ...string) environment {
	values := map[string]string{}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		values[key] = value
	}
	return func(key string) string { return values[key] }
}

// roundTripper is a function that sends requests.
type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// configFor points at server. A request for any other place fails the test, and
// is not sent.
func configFor(t *testing.T, server *twin.Server) Config {
	t.Helper()
	return Config{
		Getenv: variables(server.Env()...),
		HTTPClient: &http.Client{Transport: roundTripper(func(req *http.Request) (*http.Response, error) {
			if !strings.HasPrefix(req.URL.String(), server.URL()+"/") {
				t.Errorf("a request was made for %s", req.URL)
				return nil, finalError{fmt.Errorf("%s is not the twin", req.URL.Host)}
			}
			return server.Client().Transport.RoundTrip(req)
		})},
	}
}

func connect(tb testing.TB, config Config) *Client {
	tb.Helper()
	client, err := New(tb.Context(), config)
	if err != nil {
		tb.Fatal(err)
	}
	return client
}

// fetch logs in to server and reads a cluster.
func fetch(t *testing.T, server *twin.Server, id aks.ID) *aks.Cluster {
	t.Helper()
	c, err := connect(t, configFor(t, server)).Cluster(t.Context(), id)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// atOnce is the header by which Azure asks for a retry with no real wait.
var atOnce = http.Header{"Retry-After-Ms": {"1"}}

func checkError(t *testing.T, err error, want string) {
	t.Helper()
	if got := fmt.Sprint(err); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}
