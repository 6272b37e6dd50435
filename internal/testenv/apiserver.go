package testenv

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
)

// Lists holds Kubernetes objects in JSON by the plural of their kind.
type Lists map[string][]string

// Serve starts an API server that answers with the lists in any namespace, and has no other
// kind. It returns the path of a kubeconfig for it.
func (l Lists) Serve(tb testing.TB) string {
	tb.Helper()
	bodies := map[string]string{}
	for plural, objects := range l {
		bodies[plural] = `{"items": [` + strings.Join(objects, ",") + `]}`
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, served := bodies[path.Base(r.URL.Path)]
		if !served {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, body) // The client reports a reply that is cut short.
	}))
	tb.Cleanup(server.Close)
	file := filepath.Join(tb.TempDir(), "kubeconfig")
	config := fmt.Sprintf("{current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q}}]}", server.URL)
	if err := os.WriteFile(file, []byte(config), 0o600); err != nil {
		tb.Fatal(err)
	}
	return file
}

// Numbered returns n copies of a text, each with its number in the place of every #, and with the
// two last octets of an IPv4 address of its own in the place of every @.
func Numbered(n int, text string) []string {
	all := make([]string, n)
	for i := range all {
		all[i] = strings.ReplaceAll(strings.ReplaceAll(text, "#", fmt.Sprint(i)), "@", fmt.Sprintf("%d.%d", i/256, i%256))
	}
	return all
}
