package source

import (
	"bytes"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
)

// FuzzEditIdentity requires that an edit gives code that parses and says what was asked, and
// that the lines of its diff have their true numbers.
func FuzzEditIdentity(f *testing.F) {
	for _, block := range []string{
		`identity { type = "SystemAssigned" }`,
		"identity {\n type = \"UserAssigned\" # a\n identity_ids = [\n\"old\",\n]\n}",
		"service_principal {\r\n client_secret = <<EOT\r\nsecret\r\nEOT\r\n client_id = var.app\r\n}",
		"dynamic \"identity\" {\n for_each = []\n content {}\n}",
	} {
		f.Add(strings.Replace(plain, "network_profile", block+"\nnetwork_profile", 1))
	}
	goal := Goal{Network: cilium, Identity: Identity{"UserAssigned", prod.GroupID().Child("providers", string(aks.KindIdentity), "own")}}
	f.Fuzz(func(t *testing.T, content string) {
		c := fuzzed(t, content)
		edit := c.Edit(goal)
		if len(edit.Files) == 0 {
			return
		}
		file := edit.Files[0]
		if lines := []byte("\n"); bytes.Count(Redact(file.Path, file.Old), lines) != bytes.Count(file.Old, lines) {
			t.Error("redaction moves lines")
		}
		write(t, edit)
		if again := again(t, c, goal); again.Needed() {
			t.Errorf("the edit is incomplete: %+v", again)
		}
	})
}
