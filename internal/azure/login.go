package azure

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

// method is one way to log in.
type method struct {
	name   string // for --auth
	title  string // completes "logging in with"
	remedy string
	// setUp reports whether the environment asks for this method.
	setUp      func(environment) bool
	credential func(login) (azcore.TokenCredential, error)
}

const (
	authTerraform = "terraform"
	authCLI       = "cli"
)

// methods is in order of preference. Only the first that is set up is tried: a
// failure must never lead to acting as someone else. The SDK's default chain is
// of no use here, since it probes a metadata address unasked.
var methods = []method{
	{
		name: "environment", title: "the AZURE_* variables", remedy: "Correct the variables, or choose another login method with --auth",
		setUp:      func(env environment) bool { return env.has("AZURE_CLIENT_SECRET", "AZURE_CLIENT_CERTIFICATE_PATH") },
		credential: login.azureVariables,
	},
	{
		name: authTerraform, title: "the ARM_* variables", remedy: "Correct the variables, or choose another login method with --auth",
		setUp: func(env environment) bool {
			return env.has(armCertificate...) || env.has(armSecret...) || env.is("ARM_USE_OIDC", true)
		},
		credential: login.terraformVariables,
	},
	{
		name: "workload-identity", title: "workload identity", remedy: "Check the service account and its federated credential",
		setUp:      func(env environment) bool { return env.has("AZURE_FEDERATED_TOKEN_FILE") },
		credential: login.workloadIdentity,
	},
	{
		name: "managed-identity", title: "a managed identity", remedy: "Check that this machine has a managed identity. For a user-assigned identity, set AZURE_CLIENT_ID to its client ID",
		setUp:      func(env environment) bool { return env.is("ARM_USE_MSI", true) },
		credential: login.managedIdentity,
	},
	{
		name: authCLI, title: "the Azure CLI", remedy: `Run "az login", or set the AZURE_* or ARM_* variables of a service principal`,
		setUp:      func(env environment) bool { return !env.is("ARM_USE_CLI", false) },
		credential: login.azureCLI,
	},
}

// AuthMethods are the values of [Config.Auth], in order of preference.
var AuthMethods = xslices.Map(methods, func(m method) string { return m.name })

func chooseMethod(name string, env environment) (method, error) {
	i := slices.IndexFunc(methods, func(m method) bool { return m.name == name || name == "" && m.setUp(env) })
	switch {
	case i >= 0:
		return methods[i], nil
	case name != "":
		return method{}, fmt.Errorf("unknown login method %q: choose from %s", name, strings.Join(AuthMethods, ", "))
	}
	return method{}, errors.New("no Azure login: ARM_USE_CLI is false, and no service principal is set in the environment. Set ARM_TENANT_ID, ARM_CLIENT_ID and ARM_CLIENT_SECRET, or pass --auth cli")
}

// login is what a method needs to make its credential.
type login struct {
	env     environment
	cloud   cloud
	options policy.ClientOptions
	// subscription is the one that the user named, if any.
	subscription string
}

// loginTimeout replaces the SDK's ten seconds, which a cold az can exceed.
const loginTimeout = time.Minute

// start gets the first token.
func (l login) start(ctx context.Context, m method) (*session, error) {
	l.options.Cloud.ActiveDirectoryAuthorityHost = l.cloud.authority
	s := &session{login: l, method: m}
	if err := s.renew(); err != nil {
		return nil, m.failed(err)
	}
	token, err := s.GetToken(ctx, policy.TokenRequestOptions{Scopes: l.cloud.scopes(), EnableCAE: true})
	if err != nil {
		return nil, err
	}
	s.unused.Store(&token)
	return s, nil
}

// session is a credential that is known to have worked. The pipeline caches and
// renews its tokens.
type session struct {
	login      login
	method     method
	credential atomic.Pointer[azcore.TokenCredential]
	// unused holds the first token until the pipeline asks for one.
	unused atomic.Pointer[azcore.AccessToken]
	// limit is the answer of [Client.LoginLimit].
	limit string

	mu         sync.Mutex
	kubernetes azcore.AccessToken
}

// renew makes the credential anew, which empties its cache of tokens.
func (s *session) renew() error {
	credential, err := s.method.credential(s.login)
	if err == nil {
		s.credential.Store(&credential)
	}
	return err
}

// GetToken implements [azcore.TokenCredential].
func (s *session) GetToken(ctx context.Context, options policy.TokenRequestOptions) (azcore.AccessToken, error) {
	if token := s.unused.Swap(nil); token != nil && time.Now().Before(token.ExpiresOn) {
		return *token, nil
	}
	return s.token(ctx, options)
}

// kubernetesToken returns the token for AKS API servers, and renews it when it is about to expire.
func (s *session) kubernetesToken(ctx context.Context) (azcore.AccessToken, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Until(s.kubernetes.ExpiresOn) > time.Minute {
		return s.kubernetes, nil
	}
	token, err := s.token(ctx, policy.TokenRequestOptions{Scopes: []string{AKSServer + "/.default"}})
	if err == nil {
		s.kubernetes = token
	}
	return token, err
}

func (s *session) token(ctx context.Context, options policy.TokenRequestOptions) (azcore.AccessToken, error) {
	limited, cancel := context.WithTimeout(ctx, loginTimeout)
	defer cancel()
	token, err := (*s.credential.Load()).GetToken(limited, options)
	switch {
	case err == nil:
		return token, nil
	case ctx.Err() != nil:
		return token, ctx.Err()
	}
	return token, s.method.failed(err)
}

// failed makes one line of an error, which from the SDK may be a page of HTTP.
func (m method) failed(err error) error {
	cause := err.Error()
	if refusal, ok := errors.AsType[*azidentity.AuthenticationFailedError](err); ok && refusal.RawResponse != nil {
		cause = "the login service answered " + refusal.RawResponse.Status
		data, _ := runtime.Payload(refusal.RawResponse) // An unreadable body explains nothing.
		if body, err := jsondoc.Parse(data); err == nil && body.Get("error_description").Exists() {
			cause = body.Get("error_description").Text()
		}
	}
	for _, noise := range []string{"\n", " Trace ID:", " To troubleshoot, visit"} {
		cause, _, _ = strings.Cut(cause, noise)
	}
	if sdkType, rest, ok := strings.Cut(cause, "Credential: "); ok && !strings.Contains(sdkType, " ") {
		cause = rest
	}
	return loginError{fmt.Errorf("logging in with %s: %s. %s", m.title, tidy(cause), m.remedy)}
}

// loginError is a failure to get a token. The request that needed it was not sent.
type loginError struct{ error }
