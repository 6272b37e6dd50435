package terraform

import (
	"slices"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/terraform/source"
)

func TestScratchKeepsOnlyTheInputsOfExtraArguments(t *testing.T) {
	for given, want := range map[string]string{
		`TF_CLI_ARGS_init=-backend-config=a.hcl -backend-config "key=a b" -plugin-dir=/p`: `TF_CLI_ARGS_init=-plugin-dir=/p`,
		`TF_CLI_ARGS_plan=-state real -var 'a=-state b' -target=x --var-file=v.tfvars`:    `TF_CLI_ARGS_plan=-var 'a=-state b' --var-file=v.tfvars`,
		`TF_CLI_ARGS="-var=a=b c" -refresh=true -variant=1`:                               `TF_CLI_ARGS="-var=a=b c"`,
		`OTHER=-state=real`: `OTHER=-state=real`,
	} {
		if got := (Program{Env: []string{given}}).withInputArgsOnly().Env[0]; got != want {
			t.Errorf("%s becomes %s, want %s", given, got, want)
		}
	}
}

func TestWorkspaceAndVariablesBeatThoseOfTheEnvironment(t *testing.T) {
	root := source.Root{Dir: t.TempDir(), Workspace: "blue", Vars: []string{"stage=a=b"}}
	p, err := Program{Env: []string{"TF_WORKSPACE=green", "TF_VAR_stage=old"}}.For(root)
	if err != nil {
		t.Fatal(err)
	}
	run := Program{Env: p.environment()}
	if run.getenv("TF_WORKSPACE") != "blue" || run.getenv("TF_VAR_stage") != "a=b" || !slices.Equal(p.variablesFor(t.Context(), root.Dir, "plan"), []string{"-var=stage=a=b"}) {
		t.Errorf("it runs with %v", run.Env)
	}
}

func TestErrorsHideVariablesAndQuotedSecrets(t *testing.T) {
	p := Program{vars: []string{"pin=123", "part=hunter", "token=hunter2"}}
	got := p.redact("Failed to execute \"tofu plan -var=pin=123\"\nvar.token is \"hunter2\"\n  12: client_secret = \"swordfish\"\non line 123")
	for _, secret := range []string{"pin=123", "hunter", "2\"", "swordfish"} {
		if strings.Contains(got, secret) || !strings.HasSuffix(got, "on line 123") {
			t.Errorf("the message shows %s, or has lost its line number:\n%s", secret, got)
		}
	}
}

func TestDocumentIsFoundAmongTheOutputOfHooks(t *testing.T) {
	const state = "{\n\"lineage\": \"x\"\n}"
	for printed, want := range map[string]string{
		"{oops\n{\"hook\": 1}\n" + state + "\ndone }": state,
		"Initializing the backend...\n":               "",
	} {
		if got := (Program{terragrunt: "terragrunt"}).document([]byte(printed), "lineage"); string(got) != want {
			t.Errorf("in %q it finds %q, want %q", printed, got, want)
		}
	}
}
