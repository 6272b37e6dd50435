package azure

import (
	"encoding/base64"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/akshift/akshift/internal/twin"
)

// loggedInCLI puts a stand-in for az on PATH, logged in as the client "app" with an entry
// of these fields, or none. It returns the CLI's folder, where "asked" logs each start.
func loggedInCLI(t *testing.T, userType, entry string) string {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for az is a shell script")
	}
	dir := filepath.Dir(writeFile(t, "az", "#!/bin/sh\n"+`echo "$@" >> "${0%/*}/asked"; echo '{"accessToken": "from-az", "expires_on": 4102444800}'`))
	t.Setenv("PATH", dir)
	files := map[string]string{"asked": "", "azureProfile.json": `{"subscriptions": [
		{"id": "mine", "tenantId": "home", "isDefault": true, "user": {"name": "app", "type": "` + userType + `"}},
		{"id": "theirs", "tenantId": "home", "user": {"name": "other", "type": "servicePrincipal"}}]}`}
	if entry != "" {
		files["service_principal_entries.json"] = `[{"client_id": "other", "tenant": "home", "client_secret": "s"},
			{"client_id": "app", "tenant": "away", "client_assertion": "old"}, {"client_id": "app", "tenant": "home", ` + entry + `}]`
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// job returns a config in which az is the login unless more variables say otherwise, and
// server also issues OIDC tokens.
func job(t *testing.T, server *twin.Server, cliDir, more string) Config {
	t.Helper()
	server.Inject(twin.Fault{Method: "GET", PathEndsWith: "/issuer", Status: 200, Body: `{"value": "github"}`})
	server.Inject(twin.Fault{Method: "POST", PathEndsWith: "/issuer", Status: 200, Body: `{"oidcToken": "pipelines"}`})
	server.Inject(twin.Fault{PathEndsWith: "/closed", Status: 403})
	config := configFor(t, server)
	config.Getenv = variables(slices.Concat(server.Env(),
		strings.Fields("ARM_CLIENT_SECRET= ARM_TENANT_ID= ARM_CLIENT_ID=stranger ARM_SUBSCRIPTION_ID= ARM_USE_CLI=true"),
		[]string{"AZURE_CONFIG_DIR=" + cliDir}, strings.Fields(strings.ReplaceAll(more, "=/", "="+server.URL()+"/")))...)
	return config
}

// grants returns each login at server, as "tenant client assertion".
func grants(server *twin.Server) (all []string) {
	for _, req := range server.Requests() {
		if tenant, ok := strings.CutSuffix(req.Path, "/oauth2/v2.0/token"); ok {
			all = append(all, tenant[1:]+" "+req.Query.Get("client_id")+" "+req.Query.Get("client_assertion"))
		}
	}
	return all
}

const (
	federated = `"client_assertion": "first"`
	onGitHub  = " ACTIONS_ID_TOKEN_REQUEST_URL=/issuer ACTIONS_ID_TOKEN_REQUEST_TOKEN=job "
)

func TestAFixedLoginIsRenewedAsTheSameClientOrHasALimit(t *testing.T) {
	const (
		principal = "servicePrincipal"
		task      = " SYSTEM_OIDCREQUESTURI=/issuer AZURESUBSCRIPTION_SERVICE_CONNECTION_ID=c AZURESUBSCRIPTION_CLIENT_ID=app "
		given     = " ARM_USE_OIDC=true ARM_TENANT_ID=arm ARM_CLIENT_ID=tf ARM_OIDC_TOKEN=given "
	)
	for name, tc := range map[string]struct {
		userType, entry, env string
		// grant is the first login that akshift itself makes, and limit a part of LoginLimit.
		grant, limit string
	}{
		"GitHub Actions":       {principal, federated, onGitHub, "home app github", ""},
		"Azure Pipelines":      {principal, federated, task + "SYSTEM_ACCESSTOKEN=job", "home app pipelines", ""},
		"an encrypted store":   {principal, "", task + "SYSTEM_ACCESSTOKEN=job", "home app pipelines", ""},
		"no job token":         {principal, federated, task, "", "Azure Pipelines needs SYSTEM_ACCESSTOKEN"},
		"the issuer refuses":   {principal, federated, onGitHub + "ACTIONS_ID_TOKEN_REQUEST_URL=/closed", "", "refused to issue an OIDC token: 403"},
		"a person":             {"user", federated, onGitHub, "", ""},
		"a secret":             {principal, `"client_secret": "s"`, onGitHub, "", ""},
		"az renews it":         {principal, `"client_assertion": "FEDERATED_IDENTITY"`, onGitHub, "", ""},
		"another's account":    {principal, federated, onGitHub + "ARM_SUBSCRIPTION_ID=theirs", "", ""},
		"an unknown account":   {principal, federated, onGitHub + "ARM_SUBSCRIPTION_ID=unknown", "", ""},
		"another tenant":       {principal, federated, onGitHub + "ARM_TENANT_ID=away", "", ""},
		"ARM_OIDC_TOKEN":       {"user", "", given, "arm tf given", "the ARM_* variables uses a single OIDC token"},
		"the same, in a job":   {"user", "", given + onGitHub, "arm tf github", ""},
		"a secret comes first": {"user", "", given + onGitHub + "ARM_CLIENT_SECRET=s", "arm tf ", ""},
	} {
		t.Run(name, func(t *testing.T) {
			server := serve(t)
			limit := connect(t, job(t, server, loggedInCLI(t, tc.userType, tc.entry), tc.env)).LoginLimit()
			if got := append(grants(server), "")[0]; got != tc.grant {
				t.Errorf("it logged in as %q, want %q", got, tc.grant)
			}
			if (limit == "") != (tc.limit == "") || !strings.Contains(limit, tc.limit) {
				t.Errorf("the limit is %q, want %q", limit, tc.limit)
			}
		})
	}
}

func TestAFederatedLoginLastsForHours(t *testing.T) {
	c := example(t, "payments-prod.json")
	server := serve(t, c)
	claims := base64.RawURLEncoding.EncodeToString([]byte(`{"aud": "api://AzureADTokenExchangeChina"}`))
	config := job(t, server, loggedInCLI(t, "servicePrincipal", `"client_assertion": "h.`+claims+`.s"`), onGitHub)
	config.HTTPClient = &http.Client{Transport: direct{server}}
	synctest.Test(t, func(t *testing.T) {
		client := connect(t, config)
		for range 3 {
			time.Sleep(2 * time.Hour)
			_, err := client.Get(t.Context(), c.ID())
			checkError(t, err, "<nil>")
			if _, expires, err := client.KubernetesToken(t.Context()); err != nil || time.Until(expires) < 30*time.Minute {
				t.Errorf("the token for Kubernetes expires in %s: %v", time.Until(expires), err)
			}
		}
	})
	var audiences []string
	for _, req := range server.Requests() {
		if req.Path == "/issuer" {
			audiences = append(audiences, req.Query.Get("audience"))
		}
	}
	if want := slices.Repeat([]string{"api://AzureADTokenExchangeChina"}, 1+3*2); !slices.Equal(audiences, want) {
		t.Errorf("it asked the job for %q, want %q", audiences, want)
	}
}

func TestALimitedLoginGetsTheKubernetesTokenWhileItCan(t *testing.T) {
	dir := loggedInCLI(t, "servicePrincipal", federated)
	client := connect(t, job(t, serve(t), dir, ""))
	if err := os.Remove(filepath.Join(dir, "az")); err != nil {
		t.Fatal(err)
	}
	asked, _ := os.ReadFile(filepath.Join(dir, "asked"))
	if token, _, err := client.KubernetesToken(t.Context()); token != "from-az" || !strings.Contains(string(asked), "6dae42f8-") {
		t.Errorf("got %q and %v, after az was asked:\n%s", token, err, asked)
	}
}
