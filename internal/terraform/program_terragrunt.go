package terraform

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/ui"
)

const unitFile = "terragrunt.hcl"

// WarnOfHooks says, if dir is a Terragrunt unit, that running the program there runs its hooks.
func (p Program) WarnOfHooks(progress ui.Progress, dir string) {
	if p.terragrunt != "" {
		progress.Warn("starting terragrunt, which runs the hooks and run_cmd calls of %s and of its dependencies", dir)
	}
}

// otherUnits lists the variables that would have terragrunt run other units than that of its folder.
var otherUnits = []string{"TG_ALL=", "TG_GRAPH=", "TG_FILTER", "TG_WORKING_DIR=", "TG_CONFIG=", "TERRAGRUNT_WORKING_DIR=", "TERRAGRUNT_CONFIG="}

// forOneUnit returns p with the variables under which terragrunt runs one unit, asks nothing, and
// passes on what Terraform prints. Unless the user named a program, the unit chooses it.
func (p Program) forOneUnit() Program {
	p = p.without(otherUnits, nil)
	p.Env = append(p.Env, "TG_NON_INTERACTIVE=true", "TG_TF_FORWARD_STDOUT=true", "TG_NO_COLOR=true", "TG_NO_TIPS=true", "TG_LOG_FORMAT=bare", "TG_LOG_LEVEL=error")
	if p.named {
		p.Env = append(p.Env, "TG_TF_PATH="+p.Path)
	}
	return p
}

// document returns the JSON object that a run printed. Terragrunt prints it between the output of
// hooks and of init, so there it is the one with a key, or nil.
func (p Program) document(printed []byte, key string) []byte {
	if p.terragrunt == "" {
		return printed
	}
	for rest := printed; ; rest = rest[1:] {
		start := bytes.IndexByte(rest, '{')
		if start < 0 {
			return nil
		}
		rest = rest[start:]
		var fields map[string]json.RawMessage
		if decoder := json.NewDecoder(bytes.NewReader(rest)); decoder.Decode(&fields) == nil && fields[key] != nil {
			return rest[:decoder.InputOffset()]
		}
	}
}

// workingDir returns the folder in which Terraform itself runs for dir.
func (p Program) workingDir(ctx context.Context, dir string) (string, error) {
	if p.terragrunt == "" {
		return absolute(dir), nil
	}
	printed, err := p.execute(ctx, dir, "info print", []string{"info", "print"})
	if err != nil {
		return "", err
	}
	info, err := jsondoc.Parse(p.document(printed, "working_dir"))
	if err != nil {
		return "", fmt.Errorf("terragrunt did not report its working directory for %s", dir)
	}
	return info.Get("working_dir").Text(), nil
}

// dropRemoteState gives the copy of a unit a local remote_state, which displaces an included one.
// Otherwise terragrunt would hand the real backend's settings to init.
func dropRemoteState(path string) error {
	src, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	file, diags := hclwrite.ParseConfig(src, unitFile, hcl.InitialPos)
	if diags.HasErrors() {
		return diags
	}
	body := file.Body()
	body.RemoveAttribute("remote_state")
	body.RemoveBlock(body.FirstMatchingBlock("remote_state", nil))
	body.AppendNewline()
	local := body.AppendNewBlock("remote_state", nil).Body()
	local.SetAttributeValue("backend", cty.StringVal("local"))
	local.SetAttributeValue("config", cty.EmptyObjectVal)
	return writeFile(path, file.Bytes())
}
