package terraform

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/shell"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/terraform/syntax"
	"github.com/akshift/akshift/internal/xslices"
)

// resources returns the cluster and its pools, in the state or else in the code. Those that are
// missing are in neither the state nor an import block.
func (e *Editor) resources() (all, missing []Import) {
	imported := e.code.Imported
	if e.Root.IsUnit() { // Terragrunt lays the files of its folder over the module.
		imported = slices.Concat(imported, importedIn(e.Root.Dir))
	}
	children := e.children
	if children == nil {
		children = xslices.Map(e.cluster.Pools(), func(p aks.Pool) child { return child{Import: Import{e.code.Pools[p.Name()], p.ID()}} })
	}
	for _, r := range append([]child{{Import: Import{e.code.Address, e.cluster.ID()}}}, children...) {
		inState := e.state.addressOf(r.ID)
		if address := cmp.Or(inState, r.Address); address != "" {
			all = append(all, Import{address, r.ID})
		}
		if inState == "" && r.Address != "" && !r.noImport && !slices.Contains(imported, r.Address) {
			missing = append(missing, r.Import)
		}
	}
	return all, missing
}

// child is a resource of the cluster's, and its address in the code, which may be "".
type child struct {
	Import
	// noImport is set if it has an import block, or is not in Azure.
	noImport bool
}

// importedIn returns the addresses that a folder has an import block for. What is wrong with its
// files is for Terraform to say.
func importedIn(dir string) (addresses []string) {
	names, _ := source.Files(dir)
	for _, name := range names {
		src, _ := os.ReadFile(filepath.Join(dir, name))
		body, err := source.Parse(name, src)
		if err != nil {
			continue
		}
		for _, b := range source.Blocks(body, "import") {
			if to := source.Attributes(b.Body, "to")["to"]; to != nil {
				addresses = append(addresses, strings.Trim(string(to.Expr.Range().SliceBytes(src)), `"`))
			}
		}
	}
	return addresses
}

// targets returns the options that limit a plan to the cluster and its pools.
func (e *Editor) targets() []string {
	all, _ := e.resources()
	return xslices.Map(all, Import.target)
}

func (e *Editor) outcomeOf(plan *Plan) Outcome {
	all, _ := e.resources()
	return plan.outcome(e.cluster.ID(), all)
}

func (e *Editor) clusterIsMissing() bool {
	_, missing := e.resources()
	return slices.ContainsFunc(missing, func(i Import) bool { return i.Address == e.code.Address })
}

// willImport reports whether --apply adds an import block for the cluster.
func (e *Editor) willImport() bool { return e.clusterIsMissing() && e.whyNoImportBlock() == "" }

// whyNoImportBlock says why the user's folder must not get an import block, or returns "".
func (e *Editor) whyNoImportBlock() string {
	switch {
	case e.code.SharedWith != "":
		return e.code.SharedWith + " would import it too"
	case e.code.Assumed && e.clusterIsMissing():
		return "nothing confirms that " + e.code.Address + " is this cluster"
	}
	return ""
}

// addImports writes import blocks for what is missing and for some more, and returns the file's path if there is any.
func (e *Editor) addImports(dir string, more ...Import) (string, error) {
	_, missing := e.resources()
	if missing = append(missing, more...); len(missing) == 0 {
		return "", nil
	}
	file := new(syntax.Body).Comment("These exist in Azure and not yet in the state. Delete this file once the imports are applied: any other state that lacks these addresses would import them too.").Gap()
	for _, i := range missing {
		file.Block("import").Set("to", syntax.Expr(i.Address)).Set("id", syntax.String(i.ID))
	}
	name := unique(identifier(e.cluster.Name())+"_imports", func(name string) bool { return exists(filepath.Join(dir, codeFile(name))) })
	path := filepath.Join(dir, codeFile(name))
	return path, safefile.Apply(safefile.Change{Path: path, New: file.Bytes()})
}

// importsByHand returns a finding for each missing resource, if it can get no import block.
func (e *Editor) importsByHand() finding.List {
	why := e.whyNoImportBlock()
	if why == "" {
		return nil
	}
	_, missing := e.resources()
	return xslices.Map(missing, func(i Import) finding.Finding { return e.importByHand(i, why) })
}

func (e *Editor) importByHand(i Import, why string) finding.Finding {
	return finding.New(finding.ImportByHand, i.Address, "The state does not contain %s. akshift adds no import block, because %s.", i.ID.Name(), why).
		Fix("If no other state contains the resource, run `%s`. Until then, an apply tries to create it.", e.importCommand(i))
}

// importCommand returns the command line that imports a resource. It takes the value of each -var
// from the shell's variable TF_VAR_name, and fails without that.
func (e *Editor) importCommand(i Import) string {
	root := e.code.Root
	words := []string{e.program.commandLine(root, "import")}
	for _, path := range root.VarFiles {
		words = append(words, shell.Quote("-var-file="+absolute(path)))
	}
	for _, v := range root.Vars {
		name, _, _ := strings.Cut(v, "=")
		words = append(words, `"-var=`+name+`=${TF_VAR_`+name+`:?}"`)
	}
	return strings.Join(append(words, shell.Join(i.Address, string(i.ID))), " ")
}
