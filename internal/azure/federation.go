package azure

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"

	"github.com/akshift/akshift/internal/jsondoc"
)

// A federated login trades an OIDC token, which lives for minutes, for an access token, which
// lives for about an hour. Whoever holds only the first OIDC token, as az does, gets no
// access token after those minutes (AADSTS700024, Azure/azure-cli#28708). This file asks the
// pipeline for new ones.

// The variables by which a job of GitHub Actions or Azure Pipelines requests an OIDC token.
var (
	issuerURL         = []string{"ARM_OIDC_REQUEST_URL", "ACTIONS_ID_TOKEN_REQUEST_URL", "SYSTEM_OIDCREQUESTURI"}
	issuerToken       = []string{"ARM_OIDC_REQUEST_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN", "SYSTEM_ACCESSTOKEN"}
	serviceConnection = []string{"ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID", "ARM_OIDC_AZURE_SERVICE_CONNECTION_ID", "AZURESUBSCRIPTION_SERVICE_CONNECTION_ID"}
)

const issuerNeeds = `GitHub Actions needs "id-token: write", Azure Pipelines needs SYSTEM_ACCESSTOKEN`

func (l login) hasIssuer() bool { return l.env.has(issuerURL...) && l.env.has(issuerToken...) }

// fixedLogin is a login that rests on one OIDC token.
type fixedLogin struct {
	tenant, client string
	// assertion is that token, or "" if it cannot be read.
	assertion string
}

// fixed reports whether a method's login rests on one OIDC token, and as whom it logs in.
func (l login) fixed(m method) (fixedLogin, bool) {
	switch m.name {
	case authCLI:
		return l.cliFederation()
	case authTerraform:
		p, err := l.principal("ARM")
		usesOIDC := !l.env.has(armCertificate...) && !l.env.has(armSecret...) && l.env.is("ARM_USE_OIDC", true)
		return fixedLogin{p.tenant, p.client, l.env.first("ARM_OIDC_TOKEN")}, err == nil && usesOIDC && l.env.has("ARM_OIDC_TOKEN")
	}
	return fixedLogin{}, false
}

// startLasting is [login.start], but replaces a fixed login by one that can be renewed, for
// the same client in the same tenant. Where that does not work, the session has a limit.
func (l login) startLasting(ctx context.Context, m method) (*session, error) {
	fixed, expires := l.fixed(m)
	if !expires {
		return l.start(ctx, m)
	}
	remedy := "Allow the job to request new OIDC tokens: " + issuerNeeds
	if l.hasIssuer() {
		s, err := l.start(ctx, fixed.renewable())
		if err == nil {
			return s, nil
		}
		remedy = "Renewing the login failed while " + err.Error()
	}
	s, err := l.start(ctx, m)
	if err != nil {
		return nil, err
	}
	s.limit = fmt.Sprintf("The login with %s uses a single OIDC token, so it cannot be renewed and ends when its access token expires, by default after an hour. %s.", m.title, remedy)
	// This needs the OIDC token too, so it is now or never. Whoever needs it will see the error.
	_, _ = s.kubernetesToken(ctx)
	return s, nil
}

// renewable returns the method that logs in as f does, with a new OIDC token each time.
func (f fixedLogin) renewable() method {
	return method{
		title: "an OIDC token from this pipeline job", remedy: "Check that the client " + f.client + " has a federated credential for this job",
		credential: func(l login) (azcore.TokenCredential, error) {
			p := principal{login: l, tenant: f.tenant, client: f.client}
			return p.withAssertion(func(ctx context.Context) (string, error) { return l.requestOIDCToken(ctx, f.audience()) })
		},
	}
}

// audience returns that of the OIDC token, which the federated credential is known to accept, or "".
func (f fixedLogin) audience() string {
	_, rest, _ := strings.Cut(f.assertion, ".")
	payload, _, _ := strings.Cut(rest, ".")
	data, _ := base64.RawURLEncoding.DecodeString(payload) // What is no JWT has no claims.
	claims, _ := jsondoc.Parse(data)
	return cmp.Or(claims.Get("aud").Text(), claims.Get("aud.0").Text())
}

// oidcToken returns the federated token that azurerm would use: one that is
// given, else a fresh one from the job.
func (l login) oidcToken(ctx context.Context) (string, error) {
	switch {
	case l.env.has("ARM_OIDC_TOKEN", "ARM_OIDC_TOKEN_FILE_PATH"):
		return l.env.inlineOrFile("ARM_OIDC_TOKEN")
	case !l.hasIssuer():
		return "", errors.New("ARM_USE_OIDC is true, but ARM_OIDC_TOKEN is not set and the job cannot request a token (" + issuerNeeds + ")")
	}
	return l.requestOIDCToken(ctx, "")
}

// requestOIDCToken asks Azure Pipelines or GitHub Actions for one. The audience may be "".
func (l login) requestOIDCToken(ctx context.Context, audience string) (string, error) {
	issuer, err := parseHTTPS(l.env.first(issuerURL...))
	if err != nil {
		return "", fmt.Errorf("the OIDC request URL %w", err)
	}

	verb, field, query := http.MethodGet, "value", issuer.Query()
	header := http.Header{"Authorization": {"Bearer " + l.env.first(issuerToken...)}}
	if connection := l.env.first(serviceConnection...); connection != "" {
		verb, field = http.MethodPost, "oidcToken"
		query.Set("api-version", "7.1")
		query.Set("serviceConnectionId", connection)
		header.Set("X-TFS-FedAuthRedirect", "Suppress") // Refuse with 401, not with a sign-in page.
	} else if !query.Has("audience") {
		query.Set("audience", cmp.Or(audience, "api://AzureADTokenExchange"))
	}
	issuer.RawQuery = query.Encode()

	body, err := send(ctx, l.plainPipeline(), verb, issuer.String(), header)
	if refusal, ok := errors.AsType[*Error](err); ok {
		return "", fmt.Errorf("%s refused to issue an OIDC token: %s", issuer.Host, refusal.summary())
	}
	if err != nil {
		return "", fmt.Errorf("requesting an OIDC token: %w", err)
	}
	token := body.Get(field).Text()
	if token == "" {
		return "", fmt.Errorf("the response from %s contains no OIDC token", issuer.Host)
	}
	return token, nil
}
