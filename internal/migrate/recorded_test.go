package migrate

import (
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/azure"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/twin"
)

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// connect logs in to a twin. Requests for resources go through intercept.
func connect(tb testing.TB, server *twin.Server, intercept roundTripper) *azure.Client {
	tb.Helper()
	transport := roundTripper(func(req *http.Request) (*http.Response, error) {
		if strings.HasPrefix(req.URL.Path, "/subscriptions/") {
			return intercept(req)
		}
		return server.Client().Transport.RoundTrip(req)
	})
	client, err := azure.New(tb.Context(), azure.Config{Getenv: server.Getenv, HTTPClient: &http.Client{Transport: transport}})
	if err != nil {
		tb.Fatal(err)
	}
	return client
}

func serve(tb testing.TB) *twin.Server {
	tb.Helper()
	server, err := twin.Start()
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(server.Close)
	return server
}

func reply(req *http.Request, status int, body string) *http.Response {
	header := http.Header{"Retry-After-Ms": {"1"}}
	return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(strings.NewReader(body)), Request: req}
}

func TestRecordedMigrations(t *testing.T) {
	actions := map[string]Action{"remove-azure-npm": RemoveEngine, "remove-calico": RemoveEngine, "overlay-to-cilium": ToCilium}
	for _, dir := range testenv.Shared(t, "corpus/migration/*") {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			file := func(name string) jsondoc.Value {
				return jsondoc.MustParse(string(testenv.Read(t, filepath.Join(dir, name))))
			}
			before, after := &aks.Cluster{Resource: aks.Resource{Doc: file("before.json")}}, &aks.Cluster{Resource: aks.Resource{Doc: file("after.json")}}
			action := ToOverlay
			if a, ok := actions[filepath.Base(dir)]; ok {
				action = a
			}

			// The twin only logs in. Every other reply is the next recorded one.
			server, exchanges := serve(t), file("exchange.json").Items()
			var sent jsondoc.Value
			client := connect(t, server, func(req *http.Request) (*http.Response, error) {
				if len(exchanges) == 0 {
					t.Fatalf("%s %s comes after the end of the recording", req.Method, req.URL.Path)
				}
				next := exchanges[0]
				if exchanges = exchanges[1:]; !next.Get("request.method").Is(req.Method) || !strings.Contains(next.Get("request.url").Text(), req.URL.Path+"?") {
					t.Fatalf("got %s %s where the recording has %s", req.Method, req.URL.Path, next.Get("request"))
				}
				if req.Method == http.MethodPut {
					body, _ := io.ReadAll(req.Body)
					sent = jsondoc.MustParse(string(body))
				}
				resp := reply(req, next.Get("response.status").Int(), next.Get("response.body").String())
				for name, value := range next.Get("response.headers").Fields() {
					resp.Header.Set(name, strings.Replace(value.Text(), "https://management.azure.com", server.URL(), 1))
				}
				return resp, nil
			})

			step := NewStep(before, action, before.Network(), after.Network().PodCIDR)
			runner := Runner{Updater: azure.Updater{Client: client, Interval: time.Microsecond}, Save: func(*Journal) error { return nil }}
			if err := runner.Open(before, &Plan{From: step.Before, To: step.After}, nil); err != nil {
				t.Fatal(err)
			}
			findings, err := runner.Take(t.Context(), before, step)
			if err != nil || len(findings) > 0 || len(exchanges) > 0 {
				t.Errorf("ended with %v and %v, and %d replies to go", err, findings, len(exchanges))
			}

			recorded := file("put-request.json")
			for _, d := range aks.Diff(aks.KindCluster, recorded, sent) {
				if strings.HasPrefix(d.Property(), "networkProfile.") && !d.From.Equal(before.Doc.Get(d.Path.String())) && d.From.Exists() {
					t.Errorf("%s is sent as %s, and was recorded as %s", d.Property(), d.To, d.From)
				}
			}
			for _, d := range aks.Diff(aks.KindCluster, before.Doc, sent) {
				if want := recorded.Get(d.Path.String()); !d.To.Equal(want) {
					t.Errorf("%s is changed to %s, and the recording has %s", d.Property(), d.To, want)
				}
			}
			for path, want := range before.Doc.Without("properties.networkProfile").Leaves() {
				// The Azure CLI leaves these two settings to Azure to keep.
				if !slices.Contains(path, "storageProfile") && !slices.Contains(path, "supportPlan") {
					want = recorded.At(path)
				}
				if got := sent.At(path); !got.Equal(want) {
					t.Errorf("%s is sent as %s, want %s", path, got, want)
				}
			}
		})
	}
}
