package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/lazyregexp"
)

// Config chooses a kubeconfig and a context, as kubectl's flags do.
type Config struct {
	Kubeconfig, Context string
	Getenv              func(string) string
	// Warn, if not nil, is told when another login takes the place of a credential plugin.
	Warn func(format string, args ...any)
}

func (c Config) load() (*api.Config, error) {
	rules := clientcmd.ClientConfigLoadingRules{ExplicitPath: c.Kubeconfig, Precedence: filepath.SplitList(c.Getenv("KUBECONFIG"))}
	if home := cmp.Or(c.Getenv("HOME"), c.Getenv("USERPROFILE")); len(rules.Precedence) == 0 && home != "" {
		rules.Precedence = []string{filepath.Join(home, ".kube", "config")}
	}
	file, err := rules.Load()
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %s", quotation.ReplaceAllString(err.Error(), ""))
	}
	return file, nil
}

// quotation matches where client-go goes on to quote a kubeconfig, with its keys and tokens.
var quotation = lazyregexp.New(`(?s)( in list: | '[^']*' referenced|, key: |, value: ).*`)

// Connect returns a client for the chosen context, or else the current one.
func Connect(c Config) (*Client, error) {
	e, err := c.chosen()
	if err != nil {
		return nil, err
	}
	return e.connect(nil)
}

func (c Config) chosen() (*endpoint, error) {
	file, err := c.load()
	if err != nil {
		return nil, err
	}
	name := cmp.Or(c.Context, file.CurrentContext)
	switch {
	case len(file.Contexts) == 0:
		return nil, errors.New("no kubeconfig with a context was found: pass --kubeconfig, or have the Azure CLI write one for the cluster")
	case name == "":
		return nil, errors.New("the kubeconfig has no current context: pass --context")
	case file.Contexts[name] == nil:
		return nil, fmt.Errorf("the kubeconfig has no context %q: `kubectl config get-contexts` lists them", name)
	}
	return newEndpoint(file, name)
}

// Azure gives out credentials for AKS clusters.
type Azure interface {
	Kubeconfig(context.Context, aks.ID) ([]byte, error)
	// KubernetesToken is called for each request, and so should keep its token.
	KubernetesToken(context.Context) (token string, expires time.Time, err error)
}

// ConnectTo returns a client for an AKS cluster itself. It takes the chosen
// context, or one whose server is that cluster, or else asks Azure, which may be
// nil, for credentials that stay in memory. It never takes a context for being
// the current one.
//
// If the context's credential plugin fails, now or later, the client logs in through Azure.
func ConnectTo(ctx context.Context, cluster *aks.Cluster, c Config, azure Azure) (*Client, error) {
	e, err := c.endpointOf(ctx, cluster, azure)
	if err != nil {
		return nil, err
	}
	var spare *fallback
	if azure != nil {
		spare = &fallback{cluster: cluster, azure: azure, warn: c.Warn}
	}
	client, err := e.connect(spare)
	if err != nil {
		return nil, err
	}
	if e.plugin != nil {
		// A person may take longer over a prompt than a request may last. Each request sees the error.
		if e.plugin.login(ctx) != nil && spare != nil {
			client.Context = "" // It is not used, so nothing shows that it leads to this cluster.
		}
	}
	if c.Context != "" {
		if err := client.checkIs(ctx, cluster); err != nil {
			return nil, err
		}
	}
	return client, nil
}

func (c Config) endpointOf(ctx context.Context, cluster *aks.Cluster, azure Azure) (*endpoint, error) {
	if c.Context != "" {
		return c.chosen()
	}
	file, err := c.load()
	if err != nil {
		return nil, err
	}
	if name := contextFor(cluster, file); name != "" {
		return newEndpoint(file, name)
	}
	if azure == nil {
		return nil, errors.New("no kubeconfig context points to this cluster's API server")
	}
	return endpointFromAzure(ctx, cluster, azure)
}

func endpointFromAzure(ctx context.Context, cluster *aks.Cluster, azure Azure) (*endpoint, error) {
	data, err := azure.Kubeconfig(ctx, cluster.ID())
	if err != nil {
		return nil, err
	}
	file, err := clientcmd.Load(data)
	if err != nil || contextFor(cluster, file) == "" {
		return nil, errors.New("the kubeconfig from Azure does not point to this cluster's API server")
	}
	// Run no program that a reply names. For Entra ID, akshift's own login serves.
	entra := false
	for _, user := range file.AuthInfos {
		entra = entra || user.Exec != nil || user.AuthProvider != nil
		user.Exec, user.AuthProvider = nil, nil
	}
	e, err := newEndpoint(file, contextFor(cluster, file))
	if err != nil {
		return nil, err
	}
	if e.context = ""; entra {
		e = e.withEntra(azure)
	}
	return e, nil
}

// contextFor returns a context whose server is the cluster, the current one first.
func contextFor(cluster *aks.Cluster, file *api.Config) string {
	for _, name := range append([]string{file.CurrentContext}, slices.Sorted(maps.Keys(file.Contexts))...) {
		if entry := file.Contexts[name]; entry != nil && file.Clusters[entry.Cluster] != nil {
			server, err := url.Parse(file.Clusters[entry.Cluster].Server)
			if err == nil && serves(server, cluster) {
				return name
			}
		}
	}
	return ""
}

// serves reports whether a server is at one of the cluster's own host names.
func serves(server *url.URL, cluster *aks.Cluster) bool {
	return slices.Contains(cluster.Hosts(), strings.ToLower(server.Hostname()))
}

// checkIs trusts a context that the user named, which may be a tunnel,
// unless its nodes are those of another cluster.
func (c *Client) checkIs(ctx context.Context, cluster *aks.Cluster) error {
	page, err := c.do(ctx, "listing", Node.In("", ""), c.rest.Get().Param("limit", "1"))
	if err != nil {
		return nil //nolint:nilerr // Each later read will say what is wrong.
	}
	// The label holds the node resource group, as far as a label can.
	letters := func(s string) string { return notLetters.ReplaceAllString(strings.ToLower(s), "") }
	group := Object{page.Get("items.0")}.Label("kubernetes.azure.com/cluster")
	if !strings.HasPrefix(letters(cluster.NodeGroupID().Name()), letters(group)) {
		return fmt.Errorf("the context %s points to a different cluster than %s: its nodes are in the resource group %s", c.Context, cluster.Name(), group)
	}
	return nil
}

var notLetters = lazyregexp.New(`[^a-z0-9]`)

// endpoint is an API server, and a way to log in to it.
type endpoint struct {
	context, namespace, kubeconfig string

	server *url.URL
	config *rest.Config
	plugin *plugin // may be nil
}

func newEndpoint(file *api.Config, name string) (*endpoint, error) {
	chosen := clientcmd.NewNonInteractiveClientConfig(*file, name, &clientcmd.ConfigOverrides{}, nil)
	config, err := chosen.ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("the context %s: %s", name, aks.RedactText(err.Error())) // It may quote a proxy's URL.
	}
	config.UserAgent, config.Timeout, config.QPS, config.Burst = FieldManager, 30*time.Second, 50, 100
	config.WarningHandler = rest.NoWarnings{}
	e := &endpoint{context: name, namespace: cmp.Or(file.Contexts[name].Namespace, "default"), config: dynamic.ConfigFor(config)}
	e.kubeconfig, _ = filepath.Abs(file.Contexts[name].LocationOfOrigin) // It fails only with no working directory.
	if e.server, _, err = rest.DefaultServerUrlFor(config); err != nil {
		return nil, err
	}
	e.plugin, err = pluginOf(config)
	return e, err
}

// connect returns a client of the endpoint. The fallback may be nil.
func (e *endpoint) connect(spare *fallback) (*Client, error) {
	next, err := rest.TransportFor(e.config)
	if err != nil {
		return nil, err
	}
	if e.plugin != nil {
		next = pluginTransport{e, next, spare}
	}
	client := &Client{Context: e.context, Namespace: e.namespace, Kubeconfig: e.kubeconfig}
	client.rest, err = rest.UnversionedRESTClientForConfigAndClient(e.config, &http.Client{Transport: next, Timeout: e.config.Timeout})
	return client, err
}
