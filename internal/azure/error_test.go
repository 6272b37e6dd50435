package azure

import (
	"net/http"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/jsondoc"
)

func TestForbiddenWritesNameTheirOwnCure(t *testing.T) {
	for _, tc := range []struct{ code, message, want string }{
		{"AuthorizationFailed", "No.", "such as Azure Kubernetes Service Contributor Role"},
		{"RequestDisallowedByPolicy", "No.", "ask for an exemption"},
		{
			linkedAuthorizationFailed,
			"The client has permission on scope '" + strings.Repeat("x", maxMessage) + "'; however, it does not have permission to perform action 'subnets/join/action'.",
			"'subnets/join/action'. Ask for a role that grants that action on that resource",
		},
	} {
		e := newError(http.StatusForbidden, jsondoc.Value{}.With("error.code", jsondoc.String(tc.code)).With("error.message", jsondoc.String(tc.message)))
		if e.write = true; !strings.Contains(e.Error(), tc.want) {
			t.Errorf("got %q, want %q in it", e, tc.want)
		}
	}
}
