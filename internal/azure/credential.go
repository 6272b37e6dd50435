package azure

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
)

// The variables from which azurerm takes a certificate or a secret.
var (
	armCertificate = []string{"ARM_CLIENT_CERTIFICATE", "ARM_CLIENT_CERTIFICATE_PATH"}
	armSecret      = []string{"ARM_CLIENT_SECRET", "ARM_CLIENT_SECRET_FILE_PATH"}
)

// azureVariables follows the Azure SDKs: a secret, else a certificate.
func (l login) azureVariables() (azcore.TokenCredential, error) {
	p, err := l.principal("AZURE")
	switch {
	case err != nil:
		return nil, err
	case l.env.has("AZURE_CLIENT_SECRET"):
		return p.withSecret()
	case l.env.has("AZURE_CLIENT_CERTIFICATE_PATH"):
		return p.withCertificate()
	}
	return nil, errors.New("neither AZURE_CLIENT_SECRET nor AZURE_CLIENT_CERTIFICATE_PATH is set")
}

// terraformVariables follows azurerm: a certificate, else a secret, else OIDC.
func (l login) terraformVariables() (azcore.TokenCredential, error) {
	p, err := l.principal("ARM")
	switch {
	case err != nil:
		return nil, err
	case l.env.has(armCertificate...):
		return p.withCertificate()
	case l.env.has(armSecret...):
		return p.withSecret()
	case l.env.is("ARM_USE_OIDC", true):
		return p.withAssertion(l.oidcToken)
	}
	return nil, errors.New("none of ARM_CLIENT_SECRET, ARM_CLIENT_CERTIFICATE_PATH and ARM_USE_OIDC is set")
}

func (l login) workloadIdentity() (azcore.TokenCredential, error) {
	p, err := l.principal("AZURE")
	if err != nil {
		return nil, err
	}
	// The kubelet rotates the file, so it is read again for each token.
	return p.withAssertion(func(context.Context) (string, error) {
		data, err := l.env.file("AZURE_FEDERATED_TOKEN_FILE")
		return string(bytes.TrimSpace(data)), err
	})
}

func (l login) managedIdentity() (azcore.TokenCredential, error) {
	options := azidentity.ManagedIdentityCredentialOptions{ClientOptions: l.options}
	if id := l.env.first("AZURE_CLIENT_ID", "ARM_CLIENT_ID"); id != "" {
		options.ID = azidentity.ClientID(id)
	}
	return azidentity.NewManagedIdentityCredential(&options)
}

func (l login) azureCLI() (azcore.TokenCredential, error) {
	tenant, subscription := l.cliScope()
	return azidentity.NewAzureCLICredential(&azidentity.AzureCLICredentialOptions{TenantID: tenant, Subscription: subscription})
}

// cliScope returns what az is asked a token for. It takes a tenant or a subscription, but not both.
func (l login) cliScope() (tenant, subscription string) {
	if tenant := l.env.first("AZURE_TENANT_ID", "ARM_TENANT_ID"); tenant != "" {
		return tenant, ""
	}
	return "", l.subscription
}

// principal is an application in a tenant, named by one family of variables.
type principal struct {
	login
	prefix         string // AZURE or ARM
	tenant, client string
}

func (l login) principal(prefix string) (principal, error) {
	tenant, err := l.env.require(prefix + "_TENANT_ID")
	if err != nil {
		return principal{}, err
	}
	client, err := l.env.inlineOrFile(prefix + "_CLIENT_ID")
	return principal{login: l, prefix: prefix, tenant: tenant, client: client}, err
}

func (p principal) withSecret() (azcore.TokenCredential, error) {
	secret, err := p.env.inlineOrFile(p.prefix + "_CLIENT_SECRET")
	if err != nil {
		return nil, err
	}
	return azidentity.NewClientSecretCredential(p.tenant, p.client, secret, &azidentity.ClientSecretCredentialOptions{
		ClientOptions:            p.options,
		DisableInstanceDiscovery: p.cloud.custom,
	})
}

func (p principal) withCertificate() (azcore.TokenCredential, error) {
	name := p.prefix + "_CLIENT_CERTIFICATE"
	data, err := base64.StdEncoding.DecodeString(p.env.first(name))
	if err != nil {
		return nil, fmt.Errorf("%s is not base64", name)
	}
	if len(data) == 0 {
		if data, err = p.env.file(name + "_PATH"); err != nil {
			return nil, err
		}
	}
	chain, key, err := azidentity.ParseCertificates(data, []byte(p.env(name+"_PASSWORD")))
	if err != nil {
		return nil, fmt.Errorf("the certificate must be PEM or legacy PKCS #12, and include its private key: %w", err)
	}
	return azidentity.NewClientCertificateCredential(p.tenant, p.client, chain, key, &azidentity.ClientCertificateCredentialOptions{
		ClientOptions:            p.options,
		DisableInstanceDiscovery: p.cloud.custom,
		SendCertificateChain:     p.env.is(p.prefix+"_CLIENT_SEND_CERTIFICATE_CHAIN", true),
	})
}

func (p principal) withAssertion(assertion func(context.Context) (string, error)) (azcore.TokenCredential, error) {
	return azidentity.NewClientAssertionCredential(p.tenant, p.client, assertion, &azidentity.ClientAssertionCredentialOptions{
		ClientOptions:            p.options,
		DisableInstanceDiscovery: p.cloud.custom,
	})
}
