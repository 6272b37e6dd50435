package operator_test

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
)

// server is a management cluster in memory: an API server that records each request, and
// the controllers behind it, which run to a standstill after each write. So a test needs
// no sleep, and sees the same requests each time.
type server struct {
	t   testing.TB
	url string

	// mu is held for the whole of a request. Tests use the fields between requests.
	mu sync.Mutex
	// served holds the kinds of each API version.
	served map[string][]string
	// objects holds what is stored, by [nameOf].
	objects  map[string]kube.Object
	revision int
	log      []request
	// intercept sees each request first. It may change objects, or refuse with a status.
	intercept func(request) (status int)

	controllers
}

// request is an entry of the server's log.
type request struct {
	// verb is discover, get, list, patch, apply, dry-run or delete.
	verb string
	// target is the [nameOf] an object, or for a list "Kind namespace/".
	target      string
	body, reply kube.Object
}

func (r request) String() string { return r.verb + " " + r.target }

func (r request) writes() bool { return r.verb == "patch" || r.verb == "apply" || r.verb == "delete" }

// nameOf returns "Kind namespace/name", which is also the object's UID.
func nameOf(o kube.Object) string { return o.Kind() + " " + o.Key() }

func newServer(tb testing.TB) *server {
	tb.Helper()
	s := &server{
		t:       tb,
		objects: map[string]kube.Object{},
		served: map[string][]string{
			"v1":                                       {"Namespace", "Secret"},
			"apiextensions.k8s.io/v1":                  {"CustomResourceDefinition"},
			"resources.azure.com/v1api20200601":        {"ResourceGroup"},
			"network.azure.com/v1api20201101":          {"VirtualNetwork"},
			"containerservice.azure.com/v1api20250801": {"ManagedCluster", "ManagedClustersAgentPool", "MaintenanceConfiguration"},
			"cluster.x-k8s.io/v1beta2":                 {"Cluster", "MachinePool"},
			"infrastructure.cluster.x-k8s.io/v1beta1": {
				"AzureASOManagedCluster", "AzureASOManagedControlPlane", "AzureASOManagedMachinePool",
				"AzureManagedCluster", "AzureManagedControlPlane", "AzureManagedMachinePool", "AzureClusterIdentity",
			},
		},
	}
	listener := httptest.NewServer(s)
	tb.Cleanup(listener.Close)
	s.url = listener.URL
	return s
}

var resourcePath = regexp.MustCompile(`^/(?:api/(v1)|apis/([^/]+/[^/]+))(?:/namespaces/([^/]+))?/([^/]+)(?:/([^/]+))?$`)

// parse returns a request as it is logged, and the type that it is for, if that is served.
func (s *server) parse(r *http.Request) (request, kube.Type) {
	match := resourcePath.FindStringSubmatch(r.URL.Path)
	if match == nil {
		return request{verb: "discover", target: r.URL.Path}, kube.Type{}
	}
	apiVersion, namespace, resource, name := match[1]+match[2], match[3], match[4], match[5]
	var typ kube.Type
	for _, kind := range s.served[apiVersion] {
		if plural(kind) == resource {
			typ = kube.Type{APIVersion: apiVersion, Kind: kind}
		}
	}
	req := request{verb: strings.ToLower(r.Method), target: typ.Kind + " " + namespace + "/" + name}
	switch {
	case name == "":
		req.verb = "list"
	case r.URL.Query().Has("dryRun"):
		req.verb = "dry-run"
	case r.Header.Get("Content-Type") == "application/apply-patch+yaml":
		req.verb = "apply"
	}
	if data, _ := io.ReadAll(r.Body); len(data) > 0 {
		req.body.Value = jsondoc.MustParse(string(data))
	}
	return req, typ
}

func plural(kind string) string {
	return strings.Replace(strings.ToLower(kind), "identity", "identitie", 1) + "s"
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	req, typ := s.parse(r)
	status := 0
	if s.intercept != nil {
		status = s.intercept(req)
	}
	if status == 0 {
		req.reply.Value, status = s.answer(req, typ)
	}
	s.log = append(s.log, req)
	if req.writes() {
		s.reconcile()
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	if status == http.StatusOK {
		fmt.Fprint(w, req.reply.String())
		return
	}
	fmt.Fprint(w, jsondoc.From(map[string]any{
		"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": status, "message": http.StatusText(status),
	}).String())
}

func (s *server) answer(req request, typ kube.Type) (reply jsondoc.Value, status int) {
	live, exists := s.objects[req.target]
	expected := cmp.Or(req.body.Get("metadata.resourceVersion").Text(), req.body.Get("preconditions.resourceVersion").Text())
	switch {
	case req.verb == "discover":
		return s.discover(strings.Trim(strings.TrimPrefix(req.target, "/apis"), "/"))
	case typ == kube.Type{}:
		return reply, http.StatusNotFound
	case req.verb == "list":
		return s.list(strings.TrimSuffix(req.target, " /")), http.StatusOK
	case req.verb == "dry-run":
		return req.body.Value, http.StatusOK
	case req.verb == "apply" && typ != kube.Namespace && !s.objects["Namespace /"+req.body.Namespace()].Exists():
		return reply, http.StatusNotFound
	case !exists && req.verb != "apply":
		return reply, http.StatusNotFound
	case expected != "" && expected != live.Get("metadata.resourceVersion").Text():
		return reply, http.StatusConflict
	case !s.admits(req, live):
		return reply, http.StatusForbidden
	case req.verb == "delete":
		s.remove(live)
	case req.verb == "patch", req.verb == "apply":
		live = s.store(kube.Object{Value: live.Merge(req.body.Value)})
	}
	return live.Value, http.StatusOK
}

// discover returns the document of an API version, of a group, or with "" of all groups.
func (s *server) discover(path string) (jsondoc.Value, int) {
	type entry = map[string]any
	var resources, groups []entry
	for _, kind := range s.served[path] {
		resources = append(resources, entry{"name": plural(kind), "kind": kind})
	}
	versions := map[string][]entry{}
	for _, apiVersion := range slices.Sorted(maps.Keys(s.served)) {
		if group, version, ok := strings.Cut(apiVersion, "/"); ok {
			versions[group] = append(versions[group], entry{"version": version})
		}
	}
	switch {
	case resources != nil:
		return jsondoc.From(entry{"resources": resources}), http.StatusOK
	case versions[path] != nil:
		return jsondoc.From(entry{"versions": versions[path]}), http.StatusOK
	case path != "":
		return jsondoc.Value{}, http.StatusNotFound
	}
	for _, group := range slices.Sorted(maps.Keys(versions)) {
		groups = append(groups, entry{"name": group, "versions": versions[group]})
	}
	return jsondoc.From(entry{"groups": groups}), http.StatusOK
}

// list returns the objects of "Kind" or of "Kind namespace/".
func (s *server) list(scope string) jsondoc.Value {
	var items []jsondoc.Value
	for _, name := range s.names() {
		if o := s.objects[name]; scope == o.Kind() || scope == o.Kind()+" "+o.Namespace()+"/" {
			items = append(items, o.Value)
		}
	}
	return jsondoc.Value{}.With("items", jsondoc.Array(items...))
}

func (s *server) names() []string { return slices.Sorted(maps.Keys(s.objects)) }

// store writes an object, unless it is as it was. One that is being deleted goes with its
// last finalizer.
func (s *server) store(o kube.Object) kube.Object {
	name := nameOf(o)
	old := s.objects[name]
	if o.Equal(old.Value) {
		return o
	}
	if !old.Exists() || !o.Get("spec").Equal(old.Get("spec")) {
		o = o.Set("metadata.generation", jsondoc.Int(old.Get("metadata.generation").Int()+1))
	}
	s.revision++
	o = o.Set("metadata.uid", jsondoc.String(name)).Set("metadata.resourceVersion", jsondoc.String(strconv.Itoa(s.revision)))
	s.objects[name] = o
	if deleting(o) && o.Get("metadata.finalizers").Len() == 0 {
		delete(s.objects, name)
	}
	return o
}

func (s *server) remove(o kube.Object) {
	s.store(o.Set("metadata.deletionTimestamp", jsondoc.String("2026-01-01T00:00:00Z")))
}

func deleting(o kube.Object) bool { return o.Get("metadata.deletionTimestamp").Exists() }

// sent returns the targets of the requests with a verb, in order.
func (s *server) sent(verb string) (targets []string) {
	for _, req := range s.log {
		if req.verb == verb {
			targets = append(targets, req.target)
		}
	}
	return targets
}

// writes returns the requests that could change something.
func (s *server) writes() []request {
	return slices.DeleteFunc(slices.Clone(s.log), func(req request) bool { return !req.writes() })
}

// refuse returns an interceptor that answers one kind of request with a status.
func refuse(which string, status int) func(request) int {
	return func(req request) int {
		if req.String() == which {
			return status
		}
		return 0
	}
}

// failAt returns an interceptor that fails the request that will be the log's entry n.
func (s *server) failAt(n int) func(request) int {
	return func(request) int {
		if len(s.log) == n {
			return http.StatusInternalServerError
		}
		return 0
	}
}
