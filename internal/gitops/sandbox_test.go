package gitops_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/akshift/akshift/internal/gitops"
)

// failures returns what is said of the files of a folder that holds a kustomization and one more file.
func failures(t *testing.T, kustomization, other string) string {
	t.Helper()
	t.Chdir(t.TempDir())
	files := fstest.MapFS{
		"m/kustomization.yaml": {Data: []byte(kustomization)}, "m/other.yaml": {Data: []byte(other)},
		"inner/kustomization.yaml": {Data: []byte(other)},
	}
	if err := os.CopyFS(".", files); err != nil {
		t.Fatal(err)
	}
	r, err := gitops.Load([]string{"m"}, gitops.Options{Relevant: func([]byte) bool { return false }})
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(r.Files)
}

func TestKustomizeFetchesNothing(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	const plugin = "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: URL}"
	for name, tc := range map[string]struct{ kustomization, other string }{
		"a resource":         {"resources: [URL]", ""},
		"in capitals":        {"Resources: [URL]", ""},
		"a repository":       {"bases: ['git::URL.git//dir?ref=main']", ""},
		"a local repository": {"components: ['file:///no/such.git']", ""},
		"in a base":          {"resources: [../inner]", "resources: [URL]"},
		"a patch":            {"patches: [{path: URL}]", ""},
		"an old patch":       {"patchesStrategicMerge: [URL]", ""},
		"a replacement":      {"replacements: [{path: URL}]", ""},
		"a generated file":   {"configMapGenerator: [{name: c, files: [key=URL]}]", ""},
		"a schema":           {"openapi: {path: URL}", ""},
		"a plugin's file":    {"transformers: [other.yaml]", plugin},
		"an inline plugin":   {"transformers: ['" + plugin + "']", ""},
	} {
		t.Run(name, func(t *testing.T) {
			url := strings.NewReplacer("URL", `"`+strings.Replace(server.URL, "://", "://user:hunter2@", 1)+`/x"`)
			if strings.Contains(tc.kustomization, "=URL") || strings.Contains(tc.kustomization, ":URL") {
				url = strings.NewReplacer("URL", server.URL+"/x")
			}
			said := failures(t, url.Replace(tc.kustomization), url.Replace(tc.other))
			if !strings.Contains(said, "akshift does not fetch remote resources") || strings.Contains(said, "hunter2") || requests.Load() > 0 {
				t.Errorf("after %d requests: %s", requests.Load(), said)
			}
		})
	}
}

func TestURLsInValuesAreNotFetches(t *testing.T) {
	const kustomization = "resources: [other.yaml]\ncommonAnnotations: {path: 'https://example.com'}\nconfigMapGenerator: [{name: c, literals: ['env=https://example.com']}]"
	if said := failures(t, kustomization, "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {path: 'https://example.com'}}"); strings.Contains(said, "not-rendered") {
		t.Error(said)
	}
}

func TestKustomizeIsGivenNoBomb(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\na0: &a0 x\n")
	for i := range 12 {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	if said := failures(t, "resources: [other.yaml]", bomb.String()); !strings.Contains(said, "over the limit") {
		t.Error(said)
	}
}
