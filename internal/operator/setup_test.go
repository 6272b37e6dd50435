package operator_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/operator"
	"github.com/akshift/akshift/internal/poll"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/ui"
)

// The tests name routes as the command line does. Only this file constructs the package's types.
func route(name string) *operator.Route {
	return operator.Routes[slices.IndexFunc(operator.Routes, func(r *operator.Route) bool { return r.Name == name })]
}

// manager returns a connection whose waits look once, which is enough for controllers that
// are done before the server answers.
func (s *server) manager() *operator.ManagementCluster {
	pace := poll.Pace{Interval: time.Millisecond, Timeout: -1}
	return &operator.ManagementCluster{Client: s.client(), Progress: ui.NewWriter(io.Discard), Pace: pace}
}

// planRelease plans to let go of the cluster shop, in one namespace or with "" in all.
func (s *server) planRelease(from, namespace string) (*operator.Release, error) {
	m := s.manager()
	r, err := m.PlanRelease(s.t.Context(), shop(s.t), route(from), namespace)
	m.Client = s.client() // A client waits between requests after its first hundred.
	return r, err
}

// options returns those for an adoption into the namespace team.
func options(to string, manage bool) operator.Options {
	opts := operator.Options{Route: route(to), Manage: manage}
	opts.Namespace = "team"
	opts.Login.ClientID, opts.Login.TenantID = "client", "tenant"
	return opts
}

// check checks the adoption of the cluster shop.
func (s *server) check(opts operator.Options) (*operator.Adoption, finding.List) {
	s.t.Helper()
	m := s.manager()
	h, found, err := m.Check(s.t.Context(), operator.Generate(shop(s.t), opts))
	if err != nil {
		s.t.Fatal(err)
	}
	m.Client = s.client()
	return h, found
}

func (s *server) client() *kube.Client {
	s.t.Helper()
	path := filepath.Join(s.t.TempDir(), "kubeconfig")
	config := fmt.Sprintf("{clusters: [{name: hub, cluster: {server: %q}}], contexts: [{name: hub, context: {cluster: hub}}]}", s.url)
	if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
		s.t.Fatal(err)
	}
	client, err := kube.Connect(kube.Config{Kubeconfig: path, Context: "hub", Getenv: func(string) string { return "" }})
	if err != nil {
		s.t.Fatal(err)
	}
	return client
}

const subscription = "00000000-0000-4000-8000-000000000001"

// shop returns the cluster under test. Its pool system has 3 nodes, and apps is autoscaled, at 5.
func shop(tb testing.TB) *aks.Cluster {
	tb.Helper()
	return testenv.WithOwnNetwork(testenv.Cluster(tb, "testdata/shop.json"))
}

// add stores the objects in a YAML stream in a namespace, and lets the controllers work.
func (s *server) add(namespace, stream string) {
	s.t.Helper()
	objects, err := manifest.Read("objects.yaml", strings.NewReader(stream))
	if err != nil {
		s.t.Fatal(err)
	}
	if namespace != "" && !s.objects["Namespace /"+namespace].Exists() {
		s.store(kube.New(kube.Namespace.In("", namespace)))
	}
	for _, o := range objects {
		s.store(o.In(namespace))
	}
	s.reconcile()
	s.azure = nil
}

// manages adds the objects by which a route manages a cluster in the group rg-NAME, and
// returns their names.
func (s *server) manages(from, namespace, name string) []string {
	s.t.Helper()
	s.add(namespace, "")
	before := s.names()
	stream := string(testenv.Read(s.t, "testdata/"+from+".yaml"))
	s.add(namespace, strings.NewReplacer("NAMESPACE", namespace, "NAME", name).Replace(stream))
	return slices.DeleteFunc(s.names(), func(name string) bool { return slices.Contains(before, name) })
}

// edit applies a merge patch to a stored object, as somebody else might.
func (s *server) edit(name, patch string) {
	o, ok := s.objects[name]
	if !ok {
		s.t.Errorf("there is no %s to edit", name)
	}
	s.store(kube.Object{Value: o.Merge(jsondoc.MustParse(patch))})
}

// annotation returns the patch that sets one.
func annotation(key, value string) string {
	return fmt.Sprintf(`{"metadata": {"annotations": {%q: %q}}}`, key, value)
}

// credential returns a Secret that ASO can log in to a subscription with.
func credential(name, subscription string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s}, data: {AZURE_SUBSCRIPTION_ID: %s, AZURE_TENANT_ID: eA==, AZURE_CLIENT_ID: eA==}}",
		name, base64.StdEncoding.EncodeToString([]byte(subscription)))
}

// newHub returns a server that is ready for an adoption into the namespace team.
func newHub(tb testing.TB) *server {
	tb.Helper()
	s := newServer(tb)
	s.add("team", credential("aso-credential", subscription))
	s.add("", `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  metadata: {name: resourcegroups.resources.azure.com, labels: {app.kubernetes.io/version: v2.19.0}}}`)
	return s
}

// briefly returns "severity code: subject" for each finding.
func briefly(found finding.List) (lines []string) {
	for _, f := range found {
		lines = append(lines, fmt.Sprintf("%s %s: %s", f.Severity, f.Code, f.Subject))
	}
	return lines
}

// expect requires that a list is as wanted, in order.
func expect(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// succeeds returns a function that requires a step to end with no error and no finding.
func succeeds(tb testing.TB) func(finding.List, error) {
	tb.Helper()
	return func(left finding.List, err error) {
		tb.Helper()
		if err != nil || len(left) > 0 {
			tb.Fatalf("it ended with the error %v and the findings %v", err, left)
		}
	}
}
