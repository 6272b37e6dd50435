package azure

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/twin"
)

// A managed identity is only ever chosen here, never used: it would call a
// metadata address.
func TestChooseMethod(t *testing.T) {
	for _, tt := range []struct{ auth, env, want string }{
		{"", "", "cli"},
		{"", "AZURE_CLIENT_ID=a AZURE_TENANT_ID=t IDENTITY_ENDPOINT=x MSI_ENDPOINT=x", "cli"},
		{"", "AZURE_CLIENT_SECRET=x ARM_CLIENT_SECRET=x", "environment"},
		{"", "AZURE_CLIENT_CERTIFICATE_PATH=x", "environment"},
		{"", "ARM_CLIENT_SECRET=x AZURE_FEDERATED_TOKEN_FILE=x", "terraform"},
		{"", "ARM_CLIENT_CERTIFICATE=x", "terraform"},
		{"", "ARM_USE_OIDC=true", "terraform"},
		{"", "ARM_USE_OIDC=false ARM_USE_MSI=false ARM_OIDC_TOKEN=x", "cli"},
		{"", "AZURE_FEDERATED_TOKEN_FILE=x ARM_USE_MSI=true", "workload-identity"},
		{"", "ARM_USE_MSI=true", "managed-identity"},
		{"managed-identity", "AZURE_CLIENT_SECRET=x", "managed-identity"},
		{"cli", "ARM_USE_CLI=false", "cli"},
		{"", "ARM_USE_CLI=false", ""},
		{"default", "", ""},
	} {
		got, err := chooseMethod(tt.auth, variables(strings.Fields(tt.env)...))
		if got.name != tt.want || (err != nil) != (tt.want == "") {
			t.Errorf("--auth %q with %q: got %q, %v; want %q", tt.auth, tt.env, got.name, err, tt.want)
		}
	}
}

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

// certificate returns a new certificate and its key, as PEM.
func certificate(t *testing.T) string {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})) +
		string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
}

// withOnly returns a config for server that has no login but the one in pairs.
func withOnly(t *testing.T, server *twin.Server, pairs ...string) Config {
	t.Helper()
	config := configFor(t, server)
	config.Getenv = variables(slices.Concat(server.Env(), []string{
		"ARM_CLIENT_SECRET=", "ARM_TENANT_ID=arm", "ARM_CLIENT_ID=arm", "AZURE_TENANT_ID=azure", "AZURE_CLIENT_ID=azure",
	}, pairs)...)
	return config
}

func TestLoginSendsTheRightProof(t *testing.T) {
	const signed = "client_assertion=eyJ" // how a token signed with a certificate starts
	keyPair := certificate(t)
	keyFile, textFile := writeFile(t, "key.pem", keyPair), writeFile(t, "text", "from-file\n")
	for _, tt := range []struct{ name, env, family, proof string }{
		{"secret", "AZURE_CLIENT_SECRET=a ARM_CLIENT_SECRET=b", "azure", "client_secret=a"},
		{"certificate", "AZURE_CLIENT_CERTIFICATE_PATH=KEY", "azure", signed},
		{"workload identity", "AZURE_FEDERATED_TOKEN_FILE=TEXT", "azure", "client_assertion=from-file"},
		{"Terraform secret", "ARM_CLIENT_SECRET=b", "arm", "client_secret=b"},
		{"Terraform secret file", "ARM_CLIENT_SECRET_FILE_PATH=TEXT", "arm", "client_secret=from-file"},
		{"Terraform certificate file", "ARM_CLIENT_CERTIFICATE_PATH=KEY ARM_CLIENT_SECRET=b", "arm", signed},
		{"Terraform certificate", "ARM_CLIENT_CERTIFICATE=BASE64", "arm", signed},
		{"OIDC token", "ARM_USE_OIDC=true ARM_OIDC_TOKEN=given", "arm", "client_assertion=given"},
		{"GitHub Actions", "ARM_USE_OIDC=true ACTIONS_ID_TOKEN_REQUEST_URL=ISSUER ACTIONS_ID_TOKEN_REQUEST_TOKEN=job", "arm", "client_assertion=github"},
		{
			"Azure Pipelines", "ARM_USE_OIDC=true SYSTEM_OIDCREQUESTURI=ISSUER SYSTEM_ACCESSTOKEN=job ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID=c",
			"arm", "client_assertion=pipelines",
		},
	} {
		t.Run(tt.name, func(t *testing.T) {
			server := serve(t)
			server.Inject(twin.Fault{Method: "GET", PathEndsWith: "/issuer", Status: 200, Body: `{"value": "github"}`})
			server.Inject(twin.Fault{Method: "POST", PathEndsWith: "/issuer", Status: 200, Body: `{"oidcToken": "pipelines"}`})
			fill := strings.NewReplacer("=KEY", "="+keyFile, "=TEXT", "="+textFile, "=ISSUER", "="+server.URL()+"/issuer",
				"=BASE64", "="+base64.StdEncoding.EncodeToString([]byte(keyPair)))
			pairs := strings.Fields(tt.env)
			for i := range pairs {
				pairs[i] = fill.Replace(pairs[i])
			}
			connect(t, withOnly(t, server, pairs...))

			requests := server.Requests()
			last := requests[len(requests)-1]
			if last.Path != "/"+tt.family+"/oauth2/v2.0/token" || last.Query.Get("client_id") != tt.family || !strings.Contains(last.Query.Encode(), tt.proof) {
				t.Errorf("got %s with %s, want %s from the %s variables", last, last.Query.Encode(), tt.proof, tt.family)
			}
		})
	}
}

func TestLoginFailures(t *testing.T) {
	for _, tt := range []struct{ env, want string }{
		{"ARM_CLIENT_SECRET=hunter2", "AADSTS7000215: Invalid client secret"},
		{"ARM_CLIENT_SECRET=hunter2 ARM_TENANT_ID=", "ARM_TENANT_ID is not set"},
		{"ARM_CLIENT_CERTIFICATE=hunter2!", "ARM_CLIENT_CERTIFICATE is not base64"},
		{"ARM_USE_OIDC=true ARM_OIDC_REQUEST_URL=http://hunter2 ARM_OIDC_REQUEST_TOKEN=job", "the OIDC request URL is not an https URL"},
	} {
		t.Run(tt.want, func(t *testing.T) {
			server := serve(t)
			server.Inject(twin.Fault{PathEndsWith: "/token", Status: 401, Body: `{
				"error": "invalid_client", "error_description": "AADSTS7000215: Invalid client secret.\r\nTrace ID: 1"}`})
			_, err := New(t.Context(), withOnly(t, server, strings.Fields(tt.env)...))
			checkError(t, err, "logging in with the ARM_* variables: "+tt.want+". Correct the variables, or choose another login method with --auth")
		})
	}
}

func TestTrustsTheTwinThroughItsVariablesAlone(t *testing.T) {
	server := serve(t)
	connect(t, Config{Getenv: variables(server.Env()...)})

	_, err := New(t.Context(), Config{Getenv: variables(append(server.Env(), "SSL_CERT_FILE=")...)})
	if err == nil || !strings.Contains(err.Error(), "cannot verify the TLS certificate of 127.0.0.1") {
		t.Errorf("without SSL_CERT_FILE: got %v, want a refusal", err)
	}
}

func TestAzureCLIGivesTheCloudAndSubscription(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for az is a shell script")
	}
	az := writeFile(t, "az", "#!/bin/sh\n"+`echo '{"accessToken": "t", "expires_on": 4102444800}'`)
	t.Setenv("PATH", filepath.Dir(az))
	profile := writeFile(t, "azureProfile.json", "\ufeff"+`{"subscriptions": [
		{"id": "gov", "environmentName": "AzureUSGovernment", "isDefault": true},
		{"id": "china", "environmentName": "AzureChinaCloud"}]}`)

	for named, want := range map[string]string{
		"":      "gov at management.usgovcloudapi.net",
		"china": "china at management.chinacloudapi.cn",
	} {
		config := configFor(t, serve(t))
		config.Subscription, config.Getenv = named, variables("AZURE_CONFIG_DIR="+filepath.Dir(profile))
		client := connect(t, config)
		if got := client.subscription + " at " + client.endpoint.Host; got != want {
			t.Errorf("--subscription %q: got %s, want %s", named, got, want)
		}
	}
}

func TestFindCloud(t *testing.T) {
	for env, want := range map[string]string{
		"":                                  "management.azure.com",
		"ARM_ENVIRONMENT=usgovernment":      "management.usgovcloudapi.net",
		"AZURE_ENVIRONMENT=AzureChinaCloud": "management.chinacloudapi.cn",
		"AZURE_AUTHORITY_HOST=https://login.microsoftonline.us/": "management.usgovcloudapi.net",
	} {
		if got, err := (login{env: variables(env)}).findCloud(t.Context(), ""); err != nil || got.endpoint.Host != want {
			t.Errorf("%q: got %v, %v; want %s", env, got.endpoint, err, want)
		}
	}
	_, err := login{env: variables("ARM_ENVIRONMENT=german")}.findCloud(t.Context(), "")
	checkError(t, err, `unknown Azure cloud "german": set ARM_ENVIRONMENT to public, usgovernment or china, or set ARM_METADATA_HOSTNAME to the ARM host of a custom cloud`)
}
