package aso

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
)

func TestCredentialFault(t *testing.T) {
	for _, tc := range []struct{ name, subscription, tenant, client, want string }{
		{NamespaceCredential, "S", "t", "c", ""},
		{NamespaceCredential, "s\n", "t", "c", `"s\n"`},
		{NamespaceCredential, "s", "t\n", "c", "white space"},
		{NamespaceCredential, "s", "t", "", "has no value for AZURE_CLIENT_ID"},
		{Settings, "s", "", "", ""},
	} {
		secret := kube.New(kube.Secret.In("default", tc.name))
		for key, value := range map[string]string{SubscriptionKey: tc.subscription, "AZURE_TENANT_ID": tc.tenant, "AZURE_CLIENT_ID": tc.client} {
			secret = secret.Set("data."+key, jsondoc.String(base64.StdEncoding.EncodeToString([]byte(value))))
		}
		if got := CredentialFault(secret, "s"); !strings.Contains(got, tc.want) || (got == "") != (tc.want == "") {
			t.Errorf("%q: got %q", tc, got)
		}
	}
}
