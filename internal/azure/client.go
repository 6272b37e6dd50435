// Package azure logs in to Azure and talks to Azure Resource Manager (ARM).
// Bodies stay raw JSON, so that no field is lost to a typed model.
package azure

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"os"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"github.com/akshift/akshift/internal/aks"
)

// DefaultAPIVersion is the version of the AKS API that is used unless another is asked for.
const DefaultAPIVersion = aks.APIVersion

// Config says how to reach Azure. The zero Config follows the environment.
type Config struct {
	// Auth is one of [AuthMethods], or "" for the first that is set up.
	Auth string
	// Subscription is where a cluster's name is looked up. It defaults to that
	// of the variables, and then to that of the Azure CLI.
	Subscription string
	// APIVersion is for clusters and their children. See [DefaultAPIVersion].
	APIVersion string
	// Surroundings has [Client.Cluster] read the parts in [aks.Surroundings] too.
	Surroundings bool
	// Getenv defaults to [os.Getenv].
	Getenv func(string) string
	// HTTPClient may be nil. Whatever it says, no redirect is followed.
	HTTPClient *http.Client
	// Debug, if not nil, gets one line for each request, with no secret in it.
	Debug io.Writer
}

// Client works in one cloud as one identity. It is safe for concurrent use.
type Client struct {
	endpoint     *url.URL
	pipeline     runtime.Pipeline
	session      *session
	subscription string // may be ""
	apiVersion   string
	surroundings bool
	// common holds the replies that every cluster of a subscription needs for its surroundings.
	common replies
}

// New logs in, so that a login that fails is reported once and as such.
func New(ctx context.Context, config Config) (*Client, error) {
	env := environment(config.Getenv)
	if env == nil {
		env = os.Getenv
	}
	method, err := chooseMethod(config.Auth, env)
	if err != nil {
		return nil, err
	}
	transport, err := newTransport(config, env)
	if err != nil {
		return nil, err
	}
	l := login{
		env:          env,
		options:      policy.ClientOptions{Transport: transport, Retry: retries},
		subscription: cmp.Or(config.Subscription, env.first("AZURE_SUBSCRIPTION_ID", "ARM_SUBSCRIPTION_ID")),
	}
	account := cliAccount(env, l.subscription)
	if method.name != authCLI {
		account.Cloud = "" // The CLI's cloud says nothing about another login's.
	}
	if l.cloud, err = l.findCloud(ctx, account.Cloud); err != nil {
		return nil, err
	}
	session, err := l.startLasting(ctx, method)
	if err != nil {
		return nil, err
	}
	return &Client{
		endpoint:     l.cloud.endpoint,
		pipeline:     newPipeline(l.cloud, session, l.options),
		session:      session,
		subscription: cmp.Or(l.subscription, account.Subscription),
		apiVersion:   cmp.Or(config.APIVersion, DefaultAPIVersion),
		surroundings: config.Surroundings,
	}, nil
}

// LoginLimit says why the login will expire within about an hour, and how to have one
// that lasts. It returns "" if the login can be renewed.
func (c *Client) LoginLimit() string { return c.session.limit }

// Subscription returns the one in which names are looked up, or "".
func (c *Client) Subscription() string { return c.subscription }
