package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/testenv"
)

const oldPrincipal = `service_principal {
    client_id     = "5e111ce0-0000-4000-8000-000000000001"
    client_secret = "hunter2"
  }

  lifecycle { ignore_changes = [service_principal[0].client_secret] }`

func TestCodeFollowsTheMoveToAnIdentity(t *testing.T) {
	t.Parallel()
	const systemAssigned = `identity { type = "SystemAssigned" }`
	for name, tc := range map[string]struct {
		cluster testenv.Edits
		block   string
		// stalePlan is what Terraform says of the cluster once it has moved, if the block stays.
		stalePlan string
	}{
		"system-assigned": {nil, systemAssigned, "will be updated in-place"},
		"service principal": {
			testenv.Edits{"/identity": "null", "identityProfile": "null", "servicePrincipalProfile.clientId": `"5e111ce0-0000-4000-8000-000000000001"`},
			oldPrincipal, "must be replaced",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			slowUnless(t, tc.block == oldPrincipal)
			w, c := newWorkspace(t), testenv.Edit(calicoSandbox(t), tc.cluster)
			// It keeps the cluster's "resourcegroups", which azurerm refuses.
			identity := c.ID().Parent().Child("providers", string(aks.KindIdentity), "sandbox")
			azure := w.serve(c)
			azure.Put(testenv.Edits{"principalId": `"1de00000-0000-4000-8000-000000000001"`}.On(aks.Resource{}).WithID(identity))
			w.withOldCode(c, false)
			w.edit("aks/main.tf", systemAssigned, tc.block)
			w.write("import.tf", "import {\n to = module.aks.azurerm_kubernetes_cluster.this\n id = \""+string(c.ID().Canonical())+"\"\n}\n")
			w.run(0, "terraform", "init")
			w.run(0, "terraform", "apply", "-auto-approve")
			stale, writes := w.read("aks/main.tf"), len(azure.Writes())

			args := slices.Concat(toCilium, []string{"--identity", string(identity), "--apply", "--yes"})
			for _, format := range []string{"text", "json"} {
				// The second run finds the cluster there, and the code stale again.
				w.write("aks/main.tf", stale)
				printed := w.run(0, binary, append(args, "-o", format)...) + w.stderr
				if strings.Contains(printed, "hunter2") || !strings.Contains(printed, "identity_ids") || strings.Contains(printed, "could not be tested with a plan") {
					t.Errorf("it prints the secret or no edit, or cannot prove that:\n%s", printed)
				}
				w.run(0, "terraform", "plan", "-detailed-exitcode")
			}
			if len(azure.Writes()) != writes+4 {
				t.Errorf("the writes are %v, want four of akshift's", azure.Writes())
			}

			oldIdentity, _, _ := strings.Cut(stale, "network_profile")
			_, newNetwork, _ := strings.Cut(w.read("aks/main.tf"), "network_profile")
			w.write("aks/main.tf", oldIdentity+"network_profile"+newNetwork)
			if plan := w.run(2, "terraform", "plan", "-detailed-exitcode", "-no-color"); !strings.Contains(plan, tc.stalePlan) {
				t.Errorf("with the old identity alone, the plan is:\n%s", plan)
			}
		})
	}
}
