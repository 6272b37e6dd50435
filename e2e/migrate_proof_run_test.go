package e2e

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/terraform"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

func TestProofThenEditThenRelease(t *testing.T) {
	t.Parallel()
	forPrograms(t, allThree, onlyTerragrunt, func(m *team) {
		ran := filepath.Join(m.TempDir(), "ran")
		isUnit := m.program == withTerragrunt
		proofCase{}.setUp(m)
		if isUnit {
			m.add(m.values, fmt.Sprintf("locals { ran = run_cmd(\"touch\", %q) }", ran))
		}
		release := []string{"release", "sandbox", "--from", "terraform", "--terraform", "infra", "--terraform-bin", m.bin}
		m.run(0, binary, m.migrate()...)
		if _, err := os.Stat(ran); err == nil {
			m.Error("terragrunt was started without --apply")
		}

		m.run(0, binary, m.migrate("--apply", "--yes")...)
		if _, err := os.Stat(ran); (err == nil) != isUnit || strings.Contains(m.stderr, "runs the hooks") != isUnit {
			m.Errorf("terragrunt did not run (%v), or akshift does not say so:\n%s", err, m.stderr)
		}
		m.tf("plan", "-detailed-exitcode", "-refresh=false")
		if isUnit {
			// The module is not the unit's own, so its release is left to the user.
			m.check(os.Remove(ran))
			m.run(1, binary, release...)
			if _, err := os.Stat(ran); err == nil {
				m.Error("release started terragrunt without --apply")
			}
			if printed := m.run(1, binary, append(release, "--apply", "--yes")...); !strings.Contains(printed, teamPool) || !strings.Contains(m.stderr, "runs the hooks") {
				m.Errorf("release did not read the state, or does not say that hooks run:\n%s%s", m.stderr, printed)
			}
			return
		}
		m.run(0, binary, append(release, "--apply", "--yes")...)
		if held := m.tf("state", "list"); held != "" || len(m.azure.Writes()) != 1 {
			m.Errorf("the state holds %q, and Azure got %v", held, m.azure.Writes())
		}
	})
}

// A pending moved block makes every plan with -target fail, which must not come out after the write.
func TestProofWithAPendingMove(t *testing.T) {
	t.Parallel()
	forPrograms(t, allThree, nil, func(m *team) {
		proofCase{before: addCode(`resource "terraform_data" "old" {}`)}.setUp(m)
		m.edit(m.code, `"old" {}`, "\"new\" {}\nmoved {\nfrom = terraform_data.old\nto = terraform_data.new\n}")
		m.run(0, binary, m.migrate("--apply", "--yes")...)
		if held := m.tf("state", "list"); !strings.Contains(held, "terraform_data.old") {
			m.Errorf("the move was applied: the state holds %s", held)
		}
	})
}

func TestProofOfAHandEdit(t *testing.T) {
	t.Parallel()
	forPrograms(t, allThree, onlyTerraform, func(m *team) {
		// akshift cannot follow a value through a resource, and Terraform can.
		proofCase{before: func(m *team) {
			m.add(m.code, `resource "terraform_data" "plugin" { input = "kubenet" }`)
			m.edit(m.code, "= var.plugin", "= terraform_data.plugin.input")
		}}.setUp(m)
		var got migrated
		if m.akshift(1, &got, m.migrate("--apply", "--yes")...); !hasCode(got.Findings, finding.CodeNotQuiet) || len(m.azure.Writes()) > 0 {
			m.Fatalf("before the edit it finds %+v, and Azure gets %v", got.Findings, m.azure.Writes())
		}
		m.edit(m.code, `input = "kubenet"`, `input = "azure"`)
		m.edit(m.code, "= var.mode", `= "overlay"`)
		if m.akshift(0, &got, m.migrate("--apply", "--yes")...); !got.Terraform.Proved || len(m.azure.Writes()) != 1 {
			m.Errorf("after the edit it finds %+v, and Azure gets %v", got.Findings, m.azure.Writes())
		}
	})
}

func TestProofOfSharedCodeAddsNoImportBlock(t *testing.T) {
	t.Parallel()
	forPrograms(t, plain, onlyTerraform, func(m *team) {
		proofCase{setState: func(*team) {}, before: func(m *team) {
			m.edit(m.code, `= "sandbox"`, "= var.name")
			m.add(m.code, `variable "name" {}`)
			m.write("infra/dev.tfvars", teamValues+`name = "sandbox"`+"\n")
			m.write("infra/prod.tfvars", teamValues+`name = "prod"`+"\n")
			m.args = append(m.args, "--var-file", "infra/dev.tfvars")
			m.tfArgs = []string{"-var-file=dev.tfvars"}
		}}.setUp(m)
		before := m.files()
		var got migrated
		m.akshift(0, &got, m.migrate("--apply", "--yes")...)
		after := m.files()
		delete(before, "infra/dev.tfvars")
		delete(after, "infra/dev.tfvars")
		if result := got.Terraform.Result; !maps.Equal(before, after) || len(m.backend.takeWrites()) > 0 || len(result.Plan.Imports) != 2 {
			m.Errorf("the result is %+v, or the state or another file than dev.tfvars changed", result)
		}
		for _, f := range xslices.Filter(got.Findings, func(f finding.Finding) bool { return f.Code == finding.ImportByHand }) {
			m.run(0, "sh", "-c", strings.Split(f.Remedy, "`")[1])
		}
		m.tf("plan", "-detailed-exitcode")
	})
}

// Code that is edited by hand says at every stop what the last step leads to.
func TestProofWarnsOfCodeThatIsAhead(t *testing.T) {
	t.Parallel()
	forPrograms(t, plain, nil, func(m *team) {
		proofCase{before: addCode(`resource "terraform_data" "engine" { input = "cilium" }`), after: func(m *team) {
			m.edit(m.code, "= var.plugin", `= "azure"`)
			m.edit(m.code, "= var.mode", "= \"overlay\"\nnetwork_data_plane = terraform_data.engine.output\nnetwork_policy = terraform_data.engine.output")
		}}.setUp(m)
		dir, from := filepath.Join(m.dir, "infra"), m.cluster.Network()
		overlay, cilium := from, from
		overlay.Mode, cilium.Mode, cilium.Engine = aks.Overlay, aks.Overlay, aks.Cilium
		stops := []editor.Stop{{After: "overlay", Settings: from.To(overlay)}, {After: "Cilium", Settings: from.To(cilium)}}

		prove := func(stops []editor.Stop) finding.List {
			e, _, err := terraform.EditorOptions{
				Root: source.Root{Dir: dir, Getenv: func(string) string { return "" }}, Dir: dir, Live: true, WillApply: true, Progress: ui.NewWriter(io.Discard),
				FindProgram: func() (terraform.Program, error) { return terraform.FindProgram(m.bin, m.env) },
			}.Open(m.Context(), m.cluster)
			m.check(err)
			_, _, err = e.Preview(stops[len(stops)-1].Settings)
			m.check(err)
			_, found, err := e.ProveAhead(m.Context(), stops)
			m.check(err)
			return found
		}
		if found := prove(stops); len(found) != 1 || found[0].Code != finding.CodeAhead || !strings.Contains(found[0].Message, "network_data_plane") {
			m.Errorf("on the way to Cilium it finds %+v", found)
		}
		if found := prove(stops[:1]); len(found) != 1 || found[0].Code != finding.CodeNotQuiet {
			m.Errorf("with no step to Cilium it finds %+v", found)
		}
		m.addToCluster(`tags = { owner = "code" }`)
		if found := prove(stops); found.Contains(finding.CodeAhead) || !found.Contains(finding.CodeNotQuiet) {
			m.Errorf("with a new tag as well it finds %+v", found)
		}
	})
}
