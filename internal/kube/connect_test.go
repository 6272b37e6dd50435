package kube_test

import (
	"context"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
)

// outcome returns the context that a client uses, or the error.
func outcome(client *kube.Client, err error) string {
	if err != nil {
		return err.Error()
	}
	return "context " + client.Context
}

func TestConnectChoosesAsKubectlDoes(t *testing.T) {
	const server = "=https://127.0.0.1:1"
	flag := write(t, "flag", kubeconfig("flag", "flag"+server, "second"+server))
	listed := write(t, "first", kubeconfig("", "first"+server)) + string(filepath.ListSeparator) + write(t, "last", kubeconfig("last", "last"+server))
	home := filepath.Dir(filepath.Dir(write(t, ".kube/config", kubeconfig("home", "home"+server))))
	both := map[string]string{"KUBECONFIG": listed, "HOME": home}
	for name, tc := range map[string]struct {
		file, context string
		env           map[string]string
		want          string
	}{
		"--kubeconfig first":        {flag, "", both, "context flag"},
		"--context":                 {flag, "second", both, "context second"},
		"then KUBECONFIG":           {"", "", both, "context last"},
		"with its files merged":     {"", "first", both, "context first"},
		"then the home folder":      {"", "", map[string]string{"HOME": home}, "context home"},
		"on Windows too":            {"", "", map[string]string{"USERPROFILE": home}, "context home"},
		"a context of another file": {flag, "home", both, `the kubeconfig has no context "home"`},
		"no current context":        {write(t, "c", kubeconfig("", "a"+server)), "", nil, "the kubeconfig has no current context"},
		"no kubeconfig":             {"", "", nil, "no kubeconfig with a context was found"},
		"a missing file":            {flag + "-typo", "", both, "reading the kubeconfig"},
	} {
		got := outcome(kube.Connect(kube.Config{Kubeconfig: tc.file, Context: tc.context, Getenv: env(tc.env)}))
		if !strings.HasPrefix(got, tc.want) {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func TestClientKnowsItsNamespaceAndFile(t *testing.T) {
	plain := kubeconfig("hub", "hub=https://127.0.0.1:1")
	for content, want := range map[string]string{plain: "default", strings.Replace(plain, "{cluster: hub}", "{cluster: hub, namespace: team}", 1): "team"} {
		file := write(t, "config", content)
		client, err := kube.Connect(kube.Config{Getenv: env(map[string]string{"KUBECONFIG": file})})
		if err != nil {
			t.Fatal(err)
		}
		expect(t, "namespace and file", []string{client.Namespace, client.Kubeconfig}, []string{want, file})
	}
}

func TestErrorsQuoteNoSecretFromAKubeconfig(t *testing.T) {
	valid := kubeconfig("hub", "hub=https://127.0.0.1:1")
	for name, content := range map[string]string{
		"a user twice":      valid + "users: [{name: u, user: {token: hunter2}}, {name: u, user: {token: hunter2}}]",
		"a lost anchor":     valid + "users: [{name: u, user: {token: *hunter2}}]",
		"a null key":        valid + "users: [{name: u, user: {~: hunter2}}]",
		"an unusable proxy": strings.Replace(valid, "{server:", `{proxy-url: "ftp://me:hunter2@127.0.0.1:1", server:`, 1),
	} {
		_, err := kube.Connect(kube.Config{Kubeconfig: write(t, "config", content), Getenv: env(nil)})
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: the error is %v", name, err)
		}
	}
}

// clusterAt returns the cluster shop, whose API server has a host name.
func clusterAt(host string) *aks.Cluster {
	doc := jsondoc.MustParse(fmt.Sprintf(`{"properties": {"fqdn": %q, "nodeResourceGroup": "MC_rg(1)_shop_westeurope"}}`, host))
	return &aks.Cluster{Resource: aks.Resource{Doc: doc}.WithID(aks.ClusterID("00000000-0000-4000-8000-000000000001", "rg(1)", "shop"))}
}

// fakeAzure gives out a kubeconfig, or with "" refuses.
type fakeAzure string

func (a fakeAzure) Kubeconfig(context.Context, aks.ID) ([]byte, error) {
	if a == "" {
		return nil, errors.New("not authorized")
	}
	return []byte(a), nil
}

func (fakeAzure) KubernetesToken(context.Context) (string, time.Time, error) {
	return "from-entra", time.Now().Add(time.Hour), nil
}

// Choosing a context sends no request, so these hosts are never looked up.
func TestConnectToGoesByTheServerAndNeverByTheCurrentContext(t *testing.T) {
	const ours, theirs = "=https://Shop.test:443", "=https://shop.test.other.test:443"
	for name, tc := range map[string]struct {
		file  string
		azure kube.Azure
		want  string
	}{
		"another is current":      {kubeconfig("a", "a"+theirs, "b"+ours), fakeAzure(""), "context b"},
		"the current of two":      {kubeconfig("b", "a"+ours, "b"+ours), nil, "context b"},
		"the first of two":        {kubeconfig("", "b"+ours, "a"+ours), nil, "context a"},
		"none, offline":           {kubeconfig("a", "a"+theirs), nil, "no kubeconfig context points to this cluster's API server"},
		"none, so Azure's":        {kubeconfig("a", "a"+theirs), fakeAzure(kubeconfig("z", "z"+ours)), "context "},
		"Azure refuses":           {kubeconfig("a", "a"+theirs), fakeAzure(""), "not authorized"},
		"Azure's leads elsewhere": {kubeconfig("a", "a"+theirs), fakeAzure(kubeconfig("z", "z"+theirs)), "the kubeconfig from Azure does not point to this cluster's API server"},
	} {
		config := kube.Config{Kubeconfig: write(t, "config", tc.file), Getenv: env(nil)}
		expect(t, name, outcome(kube.ConnectTo(t.Context(), clusterAt("shop.test"), config, tc.azure)), tc.want)
	}
}

func TestNamedContextIsTrustedUnlessItsNodesAreAnotherClusters(t *testing.T) {
	nodesIn := func(group string) string {
		return list(`{"metadata": {"labels": {"kubernetes.azure.com/cluster": "` + group + `"}}}`)
	}
	for name, tc := range map[string]struct {
		nodes any
		want  string
	}{
		"ours, as a label can spell it": {nodesIn("mc_rg1_shop_westeurope"), "context tunnel"},
		"ours, cut short":               {nodesIn("MC_rg1_shop_west"), "context tunnel"},
		"no nodes":                      {list(), "context tunnel"},
		"hidden nodes":                  {http.StatusForbidden, "context tunnel"},
		"another's": {
			nodesIn("MC_rg1_shop2_westeurope"),
			"the context tunnel points to a different cluster than shop: its nodes are in the resource group MC_rg1_shop2_westeurope",
		},
	} {
		s := &server{replies: replies{"/api/v1/nodes": tc.nodes}}
		config := kube.Config{Kubeconfig: write(t, "config", kubeconfig("", "tunnel="+s.listen(t))), Context: "tunnel", Getenv: env(nil)}
		expect(t, name, outcome(kube.ConnectTo(t.Context(), clusterAt("shop.test"), config, nil)), tc.want)
	}
}

func TestKubeconfigFromAzureRunsNoProgram(t *testing.T) {
	listener := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"login": %q}`, r.Header.Get("Authorization"))
	}))
	defer listener.Close()
	authority := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: listener.Certificate().Raw}))
	for user, want := range map[string]string{
		"token: local": "Bearer local",
		"exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: no-such-program}": "Bearer from-entra",
		"auth-provider: {name: azure}": "Bearer from-entra",
	} {
		azure := fakeAzure(fmt.Sprintf(`
clusters: [{name: shop, cluster: {server: %q, certificate-authority-data: %s}}]
contexts: [{name: shop, context: {cluster: shop, user: me}}]
users: [{name: me, user: {%s}}]`, listener.URL, authority, user))
		client, err := kube.ConnectTo(t.Context(), clusterAt("127.0.0.1"), kube.Config{Getenv: env(nil)}, azure)
		if err != nil {
			t.Fatal(err)
		}
		if reply, err := client.Get(t.Context(), kube.Node.In("", "a")); err != nil || reply.Get("login").Text() != want {
			t.Errorf("with %s it logs in as %s (%v), want %s", user, reply, err, want)
		}
	}
}
