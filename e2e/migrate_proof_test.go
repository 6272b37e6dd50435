package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/testenv"
)

// proofCase is some code, and what the proof must say of it.
type proofCase struct {
	// programs is nil for all three. Those in quick run in every build.
	programs, quick []string
	// before comes before init. Then the cluster is imported, unless setState stands in for that.
	before, setState, after func(*team)
	// code is that of a finding with the words in says. With none, there must be no finding of the proof.
	code finding.Code
	says string
	exit int
}

var (
	plain          = []string{withTerraform, withTofu}
	onlyTerraform  = []string{withTerraform}
	onlyTofu       = []string{withTofu}
	onlyTerragrunt = []string{withTerragrunt}
	allThree       = []string{withTerraform, withTofu, withTerragrunt}
)

const (
	teamSecret = "hunter2-hunter2"
	notPatched = "lacks the new network_profile.0.network_plugin"
	// failingRead is a data source that has nothing to do with the cluster.
	failingRead = `data "azurerm_resource_group" "gone" { name = "gone" }`
	// onPlugin is a resource that is replaced when the plugin changes.
	onPlugin = `resource "terraform_data" "agent" { triggers_replace = ` + teamCluster + `.network_profile[0].network_plugin }`
)

func setenv(variable string) func(*team) { return func(m *team) { m.env = append(m.env, variable) } }
func addCode(text string) func(*team)    { return func(m *team) { m.add(m.code, text) } }
func intercept(script string) func(*team) {
	return func(m *team) { m.intercept(script) }
}

// overrule gives a variable a value in every plan, where akshift's editor cannot see it.
func overrule(assignment string) func(*team) {
	return intercept(`[ "$1" = plan ] && set -- "$@" -var=` + assignment)
}

var plantWrongEdit = overrule("plugin=kubenet")

func both(first, second func(*team)) func(*team) { return func(m *team) { first(m); second(m) } }

func writeEdit(m *team) { m.run(0, binary, m.migrate("--write")...) }

func tagInAzure(m *team) { m.changeInAzure(testenv.Edits{"/tags": `{"owner": "portal"}`}) }

// toLocalState gives up the remote state.
func toLocalState(m *team) { m.useBackend("") }

var proofCases = map[string]proofCase{
	"the right edit": {quick: onlyTerragrunt},
	"a wrong edit": {
		quick: allThree, after: plantWrongEdit,
		exit: 1, code: finding.CodeNotQuiet, says: "replace " + teamCluster + " (network_profile.0.network_plugin)",
	},
	"a wrong edit under prevent_destroy": {
		before: func(m *team) { m.addToCluster("lifecycle { prevent_destroy = true }") }, after: plantWrongEdit,
		exit: 1, code: finding.CodeNotQuiet, says: "(network_profile.0.network_plugin), blocked by prevent_destroy",
	},
	"stale code under prevent_destroy, and a pool that drifted": {
		before: func(m *team) { m.addToCluster("lifecycle { prevent_destroy = true }") },
		after: func(m *team) {
			m.changeInAzure(testenv.Edits{"networkProfile.networkPlugin": `"azure"`, "networkProfile.networkPluginMode": `"overlay"`, "agentPoolProfiles.1.maxCount": "9"})
		},
		exit: 1, code: finding.CodeNotQuiet, says: "update " + teamPool + " (max_count)",
	},
	"an edit that a condition refuses": {
		before: func(m *team) {
			m.addToCluster("lifecycle {\npostcondition {\ncondition = self.network_profile[0].network_plugin == \"kubenet\"\nerror_message = \"Only kubenet is approved.\"\n}\n}")
		},
		exit: 1, code: finding.CodeDoesNotPlan, says: "Only kubenet is approved.",
	},
	"another resource is replaced": {
		quick: onlyTerraform, before: addCode(onPlugin),
		exit: 1, code: finding.CodeDestroys, says: "replace terraform_data.agent (triggers_replace)",
	},
	"another resource is replaced, and the edit is written already": {
		quick: onlyTerraform, before: addCode(onPlugin), after: writeEdit,
		exit: 1, code: finding.CodeDestroys, says: "replace terraform_data.agent (triggers_replace)",
	},
	"a variable from the environment that an error quotes": {
		after: both(addCode("variable \"token\" {}\n"+`output "broken" { value = file(var.token) }`), setenv("TF_VAR_token="+teamSecret)),
		exit:  3, code: finding.NotChecked, says: "no file exists",
	},
	"another resource was to be deleted anyway": {
		before: addCode(onPlugin), after: func(m *team) { m.edit(m.code, onPlugin, "") },
	},
	"variables on the command line": {
		before: func(m *team) {
			m.add(m.code, "variable \"token\" {}\n"+`resource "terraform_data" "agent" { triggers_replace = var.token }`)
		},
		setState: func(m *team) { m.adopt("-var", "token="+teamSecret) },
		after:    func(m *team) { m.args = append(m.args, "--var", "token="+teamSecret) },
	},
	"a variable that an error quotes": {
		after: func(m *team) {
			m.add(m.code, "variable \"token\" {}\n"+`output "broken" { value = file(var.token) }`)
			m.args = append(m.args, "--var", "token="+teamSecret)
		},
		exit: 3, code: finding.NotChecked, says: "no file exists",
	},

	"a computed name, and no state": {
		programs: plain, setState: func(*team) {},
		before: func(m *team) {
			m.add(m.code, `resource "terraform_data" "name" { input = "sandbox" }`)
			m.edit(m.code, `name                      = "sandbox"`, "name = terraform_data.name.output")
		},
		exit: 3, code: finding.NotChecked, says: "nothing else confirms that " + teamCluster + " is that cluster",
	},

	// Ways to a false pass.
	"-state in TF_CLI_ARGS_plan": {
		// Obeyed, it would have the plan read a state that is not patched.
		programs: plain, before: toLocalState,
		after: func(m *team) {
			m.env = append(m.env, "TF_CLI_ARGS_plan=-state="+filepath.Join(m.dir, "infra/terraform.tfstate"))
		},
	},
	"a key of the patch is dropped": {
		after: intercept(`[ "$2" = push ] && for last; do :; done && sed -i 's/"network_plugin_mode":/"network_plugin_mod":/' "$last"`),
		exit:  3, code: finding.NotChecked, says: "lacks the new network_profile.0.network_plugin_mode",
	},
	"a refresh undoes the patch": {
		quick: onlyTerraform, after: intercept(`[ "$1" = plan ] && set -- "$@" -refresh=true`),
		exit: 3, code: finding.NotChecked, says: notPatched,
	},
	"no state at all": {
		setState: func(*team) {},
	},
	"a pending import": {
		setState: func(m *team) { m.write("infra/import.tf", m.importBlocks()) },
	},
	"a pending import, and a wrong edit": {
		quick: onlyTofu, setState: func(m *team) { m.write("infra/import.tf", m.importBlocks()) }, after: plantWrongEdit,
		exit: 1, code: finding.CodeNotQuiet, says: "replace " + teamCluster,
	},
	"a mistyped -target": {
		after: intercept(`case " $* " in *" -refresh=false "*) set -- "$@" -target=azurerm_kubernetes_cluster.typo;; esac`),
		exit:  3, code: finding.NotChecked, says: "the plan does not include " + teamCluster,
	},
	"a -target that hides the pools": {
		after: intercept(`[ "$1" = plan ] && set -- "$@" -target=` + teamCluster),
		exit:  3, code: finding.NotChecked, says: "the plan does not include " + teamPool,
	},
	"drift since the last apply": {
		quick: onlyTerraform, after: tagInAzure,
		exit: 1, code: finding.CodeNotQuiet, says: "update " + teamCluster + " (tags). This drift existed before the edit.",
	},
	"an override that sorts later": {
		programs: plain,
		before: func(m *team) {
			m.write("infra/zzzzz_override.tf", m.read("infra/backend.tf"))
		},
	},
	"a generated override that sorts later": {
		programs: onlyTerragrunt,
		before: func(m *team) {
			m.add(m.values, "generate \"backend\" {\npath = \"zzzzz_override.tf\"\nif_exists = \"overwrite\"\ncontents = <<EOF\nterraform {\nbackend \"http\" {\n"+m.backendConfig+"}\n}\nEOF\n}")
		},
		exit: 3, code: finding.NotChecked, says: "still uses the code's own backend (http)",
	},

	// Other traps.
	"a selected workspace": {
		programs: plain, quick: onlyTofu,
		before: both(toLocalState, func(m *team) {
			m.changeInAzure(testenv.Edits{"/tags": `{"stage": "blue"}`})
			m.addToCluster("tags = { stage = terraform.workspace }")
		}),
		setState: func(m *team) {
			m.tf("workspace", "new", "blue")
			m.adopt()
		},
	},
	"a data source on the cluster": {
		before: addCode("data \"azurerm_kubernetes_cluster\" \"self\" {\nname = \"sandbox\"\nresource_group_name = \"sandbox_group\"\n}"),
		code:   finding.CodeReadsCluster, says: "that sandbox has before the migration",
	},
	"a data source that depends_on defers": {
		after: func(m *team) {
			m.add(m.code, "data \"azurerm_resource_group\" \"own\" {\nname = \"sandbox_group\"\ndepends_on = [terraform_data.note]\n}")
			m.edit(m.code, `"westus2"`, "data.azurerm_resource_group.own.location")
			m.add(m.code, `resource "terraform_data" "note" {}`)
		},
		exit: 1, code: finding.CodeNotQuiet, says: "replace " + teamCluster + " (location)",
	},
	"a broken data source elsewhere": {
		after: addCode(failingRead),
		exit:  3, code: finding.NotChecked, says: "Only the cluster and its node pools were planned",
	},
	"a broken data source elsewhere, and a wrong edit": {
		after: both(addCode(failingRead), plantWrongEdit),
		exit:  1, code: finding.CodeNotQuiet, says: "replace " + teamCluster,
	},
	"a new pod range": {
		before: onNodeSubnet,
	},
	"a new pod range, and the old one in the code": {
		before: onNodeSubnet, after: overrule("pod_cidr=10.244.0.0/16"),
		exit: 1, code: finding.CodeNotQuiet, says: "replace " + teamCluster + " (network_profile.0.pod_cidr)",
	},
	"an absolute path in a tag": {
		programs: plain,
		before: func(m *team) {
			m.changeInAzure(testenv.Edits{"/tags": fmt.Sprintf(`{"code": %q}`, filepath.Join(m.dir, "infra"))})
			m.addToCluster("tags = { code = abspath(path.root) }")
		},
	},
	"TF_DATA_DIR": {
		before: func(m *team) { m.env = append(m.env, "TF_DATA_DIR="+m.TempDir()) },
	},
	"-backend-config in TF_CLI_ARGS_init": {
		programs: plain,
		before: func(m *team) {
			m.useBackend(`backend "http" {}`)
			m.write("infra/remote.tfbackend", m.backendConfig)
			m.env = append(m.env, "TF_CLI_ARGS_init=-backend-config remote.tfbackend")
		},
	},
	"an encrypted state and plan": {
		programs: onlyTofu, before: encrypt,
	},
	"an encrypted state and plan, and drift": {
		programs: onlyTofu, before: encrypt, after: tagInAzure,
		exit: 1, code: finding.CodeNotQuiet, says: "This drift existed before the edit.",
	},
	"a scratch state that others could read": {
		// The script fails any run that finds a folder of akshift's open to others.
		after: intercept(`find "$TMPDIR" -maxdepth 1 -name 'akshift-*' -perm /077 | grep . >&2 && exit 9`),
	},

	// Terragrunt's own.
	"a generated backend": {
		programs: onlyTerragrunt,
		before: func(m *team) {
			m.useBackend("")
			m.edit("root.hcl", "config = {", "generate = { path = \"remote.tf\", if_exists = \"overwrite\" }\nconfig = {")
		},
	},
	"a dependency": {
		programs: onlyTerragrunt, before: dependOnNames,
	},
	"a dependency, and TF_DATA_DIR": {
		programs: onlyTerragrunt, before: both(setenv("TF_DATA_DIR=.data"), dependOnNames),
	},
	"hooks that print": {
		programs: onlyTerragrunt,
		before: func(m *team) {
			m.edit(m.values, "terraform {", "terraform {\nbefore_hook \"say\" {\ncommands = [\"state\", \"show\", \"plan\"]\nexecute = [\"echo\", \"{\\\"hook\\\": 1}\"]\n}")
		},
	},
	"get_repo_root() outside Git": {
		programs: onlyTerragrunt, after: both(intercept(`[ "$2" = pull ] && rm -rf "$REPOSITORY/.git"`), func(m *team) { m.env = append(m.env, "REPOSITORY="+m.dir) }),
		exit: 3, code: finding.NotChecked, says: "get_repo_root",
	},
}

func onNodeSubnet(m *team) {
	m.changeInAzure(testenv.Edits{"networkProfile.networkPlugin": `"azure"`, "networkProfile.podCidr": "null", "networkProfile.podCidrs": "null"})
	m.edit(m.values, `"kubenet"`, `"azure"`)
	m.args = append(m.args, "--pod-cidr", "192.168.0.0/16")
}

// encrypt has OpenTofu encrypt with a passphrase that only a var file holds.
func encrypt(m *team) {
	m.write("infra/encryption.tf", `
variable "passphrase" {}
terraform {
  encryption {
    key_provider "pbkdf2" "key" { passphrase = var.passphrase }
    method "aes_gcm" "all" { keys = key_provider.pbkdf2.key }
    state { method = method.aes_gcm.all }
    plan { method = method.aes_gcm.all }
  }
}`)
	m.write("keys/live.tfvars", "passphrase = \""+teamSecret+"-and-more\"\n")
	m.args = append(m.args, "--var-file", "keys/live.tfvars")
	m.tfArgs = []string{"-var-file=../keys/live.tfvars"}
}

// dependOnNames takes the DNS prefix, which replaces the cluster, from the state of another unit.
func dependOnNames(m *team) {
	m.write("names/main.tf", "terraform {\nbackend \"local\" {}\n}\n"+`output "prefix" { value = "sandbox-dns" }`)
	m.write("names/terragrunt.hcl", "remote_state {\nbackend = \"local\"\nconfig = { path = \"${get_terragrunt_dir()}/terraform.tfstate\" }\n}\n")
	m.run(0, withTerragrunt, "run", "--working-dir", "names", "--", "apply", "-auto-approve")
	m.edit(m.code, "file(var.prefix_file)", "var.prefix_file")
	m.edit(m.values, `"${get_repo_root()}/dns-prefix"`, "dependency.names.outputs.prefix")
	m.add(m.values, "dependency \"names\" {\nconfig_path = \"../names\"\nmock_outputs = { prefix = \"mock\" }\n}")
}

var proofCodes = []finding.Code{finding.CodeNotQuiet, finding.CodeDestroys, finding.CodeDoesNotPlan, finding.CodeAhead, finding.CodeReadsCluster, finding.NotChecked}

// A case that must stop the run has --apply, and one that must pass has --rehearse. So none may
// write to Azure, the state or the code.
func TestProofCases(t *testing.T) {
	t.Parallel()
	for name, tc := range proofCases {
		if tc.programs == nil {
			tc.programs = allThree
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			forPrograms(t, tc.programs, tc.quick, tc.run)
		})
	}
}

// forPrograms runs a test with the quick programs, and in `make e2e-slow` with all.
func forPrograms(t *testing.T, all, quick []string, test func(*team)) {
	t.Helper()
	if *runSlow {
		quick = all
	}
	slowUnless(t, len(quick) > 0)
	for _, program := range quick {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			test(newTeam(t, program))
		})
	}
}

func (tc proofCase) setUp(m *team) {
	if tc.before != nil {
		tc.before(m)
	}
	m.tf("init")
	if tc.setState != nil {
		tc.setState(m)
	} else {
		m.adopt()
	}
	if tc.after != nil {
		tc.after(m)
	}
	m.backend.takeWrites()
}

func (tc proofCase) run(m *team) {
	tc.setUp(m)
	files, args := m.files(), m.migrate("--rehearse", "-o", "json")
	if tc.exit != 0 {
		args = m.migrate("--apply", "--yes", "-o", "json")
	}
	printed := m.run(tc.exit, binary, args...)
	var got migrated
	m.check(json.Unmarshal([]byte(printed), &got))

	found := slices.DeleteFunc(got.Findings, func(f finding.Finding) bool { return f.Accepted || !slices.Contains(proofCodes, f.Code) })
	says := func(f finding.Finding) bool { return f.Code == tc.code && strings.Contains(f.Message, tc.says) }
	if tc.code == "" && len(found) > 0 || tc.code != "" && !slices.ContainsFunc(found, says) {
		m.Errorf("the proof finds %+v, want %s %q", found, tc.code, tc.says)
	}
	if got.Terraform.Proved != (tc.exit == 0) {
		m.Errorf("proved is %t", got.Terraform.Proved)
	}
	if without := got.Terraform.Rehearsal.WithoutEdit; tc.exit == 0 && (without == nil || without.Empty()) {
		m.Errorf("without the edit the plan is %v, so the state was not the migrated one", without)
	}
	if azure, state := m.azure.Writes(), m.backend.takeWrites(); len(azure)+len(state) > 0 || !maps.Equal(files, m.files()) {
		m.Errorf("Azure got %v and the backend %v, or the files changed", azure, state)
	}
	if left, _ := filepath.Glob(filepath.Join(m.temp, "akshift-*")); len(left) > 0 || strings.Contains(printed+m.stderr, teamSecret) {
		m.Errorf("it leaves %v behind, or prints a secret:\n%s%s", left, printed, m.stderr)
	}
}
