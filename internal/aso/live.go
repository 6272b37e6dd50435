package aso

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/kube"
)

// Release returns that of the installed operator, such as v2.19.0, or "" if it does
// not tell. The operator writes it on each definition that it installs.
func Release(ctx context.Context, client *kube.Client) (string, error) {
	crd, err := client.Get(ctx, kube.CRD.In("", Group.In(Group.own).Plural()+"."+Group.Group))
	release, _, _ := strings.Cut(cmp.Or(crd.Label("app.kubernetes.io/version"), crd.Label("serviceoperator.azure.com/version")), "-")
	return release, err
}

// Unready returns why an object is not ready, or "" if it is.
func Unready(o kube.Object) string {
	ready := o.Condition("Ready")
	switch seen := ready.Get("observedGeneration"); {
	case !o.Exists():
		return "it does not exist yet"
	case !ready.Exists(), seen.Exists() && seen.Int() < o.Get("metadata.generation").Int():
		return "the operator has not reconciled it yet"
	case o.Is("Ready"):
		return ""
	}
	return strings.TrimSuffix(ready.Get("reason").Text()+": "+aks.RedactText(strings.Join(strings.Fields(ready.Get("message").Text()), " ")), ": ")
}

// Failed reports whether the operator has given up on an object.
func Failed(o kube.Object) bool {
	ready := o.Condition("Ready")
	return !o.Is("Ready") && ready.Get("severity").Is("Error") && ready.Get("observedGeneration").Int() >= o.Get("metadata.generation").Int()
}

// Where an installation keeps its credentials.
const (
	// Namespace is the usual one of the operator, and Settings its own Secret there.
	Namespace = "azureserviceoperator-system"
	Settings  = "aso-controller-settings"
	// NamespaceCredential is the Secret for the objects beside it that name none.
	NamespaceCredential = "aso-credential"
	// SubscriptionKey is the key in each. Settings with no value for it holds no credential.
	SubscriptionKey = "AZURE_SUBSCRIPTION_ID"
)

// CredentialFault says why ASO could not reach a subscription with a Secret, or returns "".
func CredentialFault(secret kube.Object, subscription string) string {
	// ASO takes each value byte for byte, with any newline.
	if has := secret.Data(SubscriptionKey); !strings.EqualFold(has, subscription) {
		return fmt.Sprintf("The Secret is for subscription %q, but the cluster is in subscription %s.", has, subscription)
	}
	for _, key := range []string{"AZURE_TENANT_ID", "AZURE_CLIENT_ID"} {
		switch value := secret.Data(key); {
		case value != strings.TrimSpace(value):
			return "The Secret's value for " + key + " starts or ends with white space."
		case value == "" && secret.Name() != Settings: // The operator's own may be a managed identity.
			return "The Secret has no value for " + key + "."
		}
	}
	return ""
}
