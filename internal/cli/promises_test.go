package cli

import (
	"encoding/base64"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/twin"
)

// readOnly holds each command without --apply, in each format, for the cluster CLUSTER.
func readOnly() []string {
	lines := []string{
		"snapshot CLUSTER", "snapshot CLUSTER --inside --file saved.json", "snapshot CLUSTER --all --dir all",
		"adopt CLUSTER --all --to aso --dir all", "migrate CLUSTER --abort",
	}
	each := func(line string, formats ...string) {
		for _, format := range append(formats, "text", "json") {
			lines = append(lines, line+" -o "+format)
		}
	}
	for _, to := range []string{"terraform", "aso", "capz", "capz-annotation", "capz-legacy"} {
		each("adopt CLUSTER --to " + to)
		each("adopt CLUSTER --accept wiped-by-omission --to " + to + " --dir " + to)
	}
	each("adopt CLUSTER --to aso --manage --dir managed")
	each("verify CLUSTER aso", "markdown", "sarif")
	each("verify CLUSTER capz")
	for _, code := range []string{"--terraform terraform", "--terraform stale", "--manifests aso", "--manifests capz", "--manifests stale"} {
		each("sync CLUSTER "+code, "markdown")
		each("sync CLUSTER --write " + code)
	}
	each("policy CLUSTER --to cilium --dir fix", "markdown", "html")
	each("policy CLUSTER aso --to overlay")
	each("scan CLUSTER", "csv", "markdown", "html")
	each("scan CLUSTER --deep")
	each("migrate CLUSTER --to overlay --terraform terraform")
	each("migrate CLUSTER --to overlay --rehearse --allow-unchecked")
	each("migrate CLUSTER --all --to overlay")
	each("release CLUSTER --from terraform --terraform terraform")
	each("bootstrap CLUSTER")
	each("bootstrap CLUSTER --dir operator")
	each("bootstrap CLUSTER --check")
	return lines
}

// secret matches all that is planted, and the twin's own tokens, login and signatures.
var secret = regexp.MustCompile(`(?i).{0,60}(planted|eyJhbG|twin-takes-any-secret|twin-signature).{0,20}`)

// withSecrets returns a cluster that has one in every place that can hold one.
func withSecrets(t *testing.T) *aks.Cluster {
	t.Helper()
	c := testenv.Edit(testenv.WithOwnNetwork(testenv.Example(t, "sandbox-az")), testenv.Edits{
		"/identity":               `{"type": "UserAssigned"}`,
		"fqdn":                    `"127.0.0.1"`,
		"servicePrincipalProfile": `{"clientId": "11111111-2222-3333-4444-555555555555", "secret": "planted-1"}`,
		"windowsProfile":          `{"adminUsername": "admin", "adminPassword": "planted-2"}`,
		"httpProxyConfig":         `{"httpProxy": "http://me:planted-3@proxy:3128/", "httpsProxy": "me:planted@4/x@proxy:3128"}`,
		"addonProfiles.custom":    `{"enabled": true, "config": {"apiKey": "planted-5"}}`,
		"/tags.backup":            `"https://store.blob.core.windows.net/c?sv=1&sig=planted-6"`,
	})
	c.Related = append(c.Related, testenv.Edits{
		"extensionType":                  `"microsoft.flux"`,
		"configurationProtectedSettings": `{"innocent": "planted-7"}`,
		"configurationSettings":          `{"db.password": "planted-8", "repo": "https://planted-9@git.example/x", "db": "Server=x;Password=planted-10"}`,
	}.On(aks.Resource{}).WithID(c.ID().Child("providers", string(aks.KindExtension), "flux")))
	return c
}

// kubeconfigWithSecrets leads to a port that nothing listens on.
const kubeconfigWithSecrets = `{current-context: c, contexts: [{name: c, context: {cluster: c, user: u}}],
  clusters: [{name: c, cluster: {server: "https://127.0.0.1:1"}}], users: [{name: u, user: {token: planted-11}}]}`

// serveSecrets returns a twin that gives them out, and an environment that leads to it,
// in a new working directory.
func serveSecrets(t *testing.T) (c *aks.Cluster, azure *twin.Server, env []string) {
	t.Helper()
	c = withSecrets(t)
	azure = serve(t, c)
	azure.Inject(twin.Fault{PathEndsWith: "listClusterUserCredential", Status: http.StatusOK,
		Body: `{"kubeconfigs": [{"name": "clusterUser", "value": "` + base64.StdEncoding.EncodeToString([]byte(kubeconfigWithSecrets)) + `"}]}`})
	t.Chdir(t.TempDir())
	return c, azure, append(azure.Env(), "AKSHIFT_STATE_DIR="+t.TempDir())
}

var debugLine = regexp.MustCompile(`(?m)^[A-Z]+ https://.*\n`)

// keepsSecrets runs a command line with --debug, and requires that it shows none. It
// returns the exit code, and what was said besides the log.
func keepsSecrets(t *testing.T, env []string, line string) (code int, said string) {
	t.Helper()
	code, stdout, stderr := run(t.Context(), env, line+" --debug")
	if leak := secret.FindString(stdout + stderr); leak != "" {
		t.Errorf("%s shows %s", line, leak)
	}
	return code, debugLine.ReplaceAllString(stderr, "") + stdout
}

func writeFile(tb testing.TB, content string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

func fileOf(t *testing.T, c *aks.Cluster) string {
	t.Helper()
	documents := []jsondoc.Value{c.Doc}
	for _, r := range c.Related {
		documents = append(documents, r.Doc)
	}
	return writeFile(t, jsondoc.Array(documents...).String())
}

func filesBelow(t *testing.T, dir string) (paths []string) {
	t.Helper()
	if err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return paths
}

func TestWithoutApplyNoWriteAndNoSecret(t *testing.T) {
	c, azure, env := serveSecrets(t)
	stale := fileOf(t, testenv.WithOwnNetwork(testenv.Example(t, "sandbox-az")))
	for _, ref := range []string{string(c.ID()), fileOf(t, c)} {
		t.Chdir(t.TempDir())
		for _, to := range []string{"terraform", "aso"} { // This code is from before the secrets.
			run(t.Context(), nil, "adopt "+stale+" --dir stale --to "+to)
		}
		for _, line := range readOnly() {
			code, stderr := keepsSecrets(t, env, strings.ReplaceAll(line, "CLUSTER", ref))
			if code == exitFailed || len(azure.Writes()) > 0 {
				t.Errorf("%s: exit code %d, writes %v: %s", line, code, azure.Writes(), stderr)
			}
		}
		for _, path := range filesBelow(t, ".") {
			if leak := secret.Find(testenv.Read(t, path)); leak != nil {
				t.Errorf("%s holds %s", path, leak)
			}
		}
	}
}

func TestAMigrationShowsNoSecret(t *testing.T) {
	for name, fault := range map[string]twin.Fault{
		"none":          {PathContains: "nothing"},
		"poll refused":  {PathContains: "/operations/", Status: http.StatusForbidden},
		"poll hangs up": {PathContains: "/operations/", HangUp: true, Times: 1},
		"write refused": {Method: http.MethodPut, Status: http.StatusBadRequest, Body: `{"error": {"code": "Bad", "message": "http://me:planted-3@proxy:3128/ is wrong"}}`},
	} {
		t.Run(name, func(t *testing.T) {
			c, azure, env := serveSecrets(t)
			azure.Behave(twin.Behaviour{Reads: 2})
			azure.Inject(fault)
			_, stderr := keepsSecrets(t, env, "migrate "+c.Name()+" --to overlay --apply --yes --allow-unchecked --poll-interval 1ms")
			if writes := azure.Writes(); len(writes) != 1 || aks.IsRedacted(writes[0].Body) {
				t.Errorf("Azure got %v, or a redacted value: %s", writes, stderr)
			}
		})
	}
}

func TestErrorsShowNoSecret(t *testing.T) {
	c, _, env := serveSecrets(t)
	release := "release " + c.Name() + " --from aso --kubeconfig "
	for _, line := range []string{
		release + writeFile(t, kubeconfigWithSecrets),
		release + writeFile(t, strings.Replace(kubeconfigWithSecrets, `:1"`, `:1", proxy-url: "ftp://me:planted@proxy"`, 1)),
		release + writeFile(t, strings.Replace(kubeconfigWithSecrets, "planted", "*planted", 1)),
		release + writeFile(t, strings.Replace(kubeconfigWithSecrets, "users: [", "users: [{name: u, user: {token: planted}}, ", 1)),
		"snapshot " + writeFile(t, `{"secret": planted}`),
		"snapshot " + writeFile(t, kubeconfigWithSecrets),
		"verify --plan " + writeFile(t, `{"secret": planted}`),
		"verify " + c.Name() + " " + writeFile(t, "kind: Secret\nstringData: {a: *planted}"),
	} {
		if code, stderr := keepsSecrets(t, env, line); code != exitFailed {
			t.Errorf("%s: exit code %d: %s", line, code, stderr)
		}
	}
}

func TestNamesStayInTheFolder(t *testing.T) {
	for _, name := range []string{`..\..\x`, "..x", "a:b", "con", " ", "${x}"} {
		c := testenv.Example(t, "sandbox-az")
		c = &aks.Cluster{Resource: c.WithID(aks.ClusterID("s", name, name))}
		file, top := fileOf(t, c), t.TempDir()
		dir := filepath.Join(top, "a", "b", "out")
		for _, line := range []string{"snapshot --all", "adopt --all --to terraform", "adopt --to terraform", "adopt --to aso", "adopt --to capz", "bootstrap"} {
			run(t.Context(), nil, line+" "+file+" --force --dir "+dir)
		}
		paths := filesBelow(t, top)
		if len(paths) == 0 || slices.ContainsFunc(paths, func(path string) bool {
			return !strings.HasPrefix(path, dir) || strings.ContainsAny(path[len(dir):], "\\:\n")
		}) {
			t.Errorf("for %q the files are %q", name, paths)
		}
	}
}
