package source

import (
	"cmp"
	"embed"
	"fmt"
	"sync"

	"github.com/hashicorp/go-version"

	"github.com/akshift/akshift/internal/lazyregexp"
)

//go:embed models
var modelFiles embed.FS

var (
	aksModule      = published("Azure/aks/azurerm", "Azure/terraform-azurerm-aks")
	verifiedModule = published("Azure/avm-res-containerservice-managedcluster/azurerm", "Azure/terraform-azurerm-avm-res-containerservice-managedcluster")
)

// published returns a pattern for the sources of a module, in the registry and on GitHub.
func published(name, repository string) *lazyregexp.Regexp {
	return lazyregexp.New(`(?i)((^|/)` + name + `|github\.com[/:]` + repository + `(\.git)?)(//v4|//\.?)?($|\?)`)
}

// models stand in for published modules that have not been downloaded. The first whose releases a
// call admits is taken.
var models = []struct {
	source *lazyregexp.Regexp
	// since is the first release that the model is true of, and lacks lists the inputs in its file that came later.
	since, file string
	lacks       []string
}{
	{aksModule, "10.0.0", "aks.hcl", nil},
	{aksModule, "7.2.0", "aks.hcl", []string{"net_profile_pod_cidrs"}},
	{aksModule, "7.1.0", "aks.hcl", []string{"net_profile_pod_cidrs", "ebpf_data_plane"}},
	{aksModule, "4.5.0", "aks.hcl", []string{"net_profile_pod_cidrs", "ebpf_data_plane", "network_plugin_mode"}},
	{verifiedModule, "0.4.0", "verified_azapi.hcl", nil},
	{verifiedModule, "0.1.0", "verified_azurerm.hcl", nil},
}

var modelModules = sync.OnceValue(func() (all []*module) {
	for _, row := range models {
		src, _ := modelFiles.ReadFile("models/" + row.file)
		body, err := Parse(row.file, src)
		if err != nil {
			panic(err)
		}
		m := newModule("", nil, body)
		for _, input := range row.lacks {
			m.blocks["var."+input].kind = fixedVariable
		}
		all = append(all, m)
	}
	return all
})

// fixedVariable is the kind of a model's variable that no call can set.
const fixedVariable = "fixed variable"

// model returns the one for a module, or nil.
func model(from origin) *module {
	for i, row := range models {
		if row.source.MatchString(from.source) && Admits(cmp.Or(from.version, releaseTag.FindString(from.ref())), ">= "+row.since) {
			return modelModules()[i]
		}
	}
	return nil
}

var (
	versionNumber = lazyregexp.New(`\d+(\.\d+)*`)
	releaseTag    = lazyregexp.New(`^v?\d+\.\d+\.\d+$`)
)

// Admits reports whether some release meets all of the constraints. If one does, then so does a
// version that they name, or the patch after one. What is no constraint admits every release.
func Admits(constraints ...string) bool {
	var all version.Constraints
	for _, text := range constraints {
		parsed, _ := version.NewConstraint(text)
		all = append(all, parsed...)
	}
	for _, named := range versionNumber.FindAllString("0 "+all.String(), -1) {
		for _, candidate := range []string{named, nextPatch(named)} {
			if v, err := version.NewVersion(candidate); err == nil && all.Check(v) {
				return true
			}
		}
	}
	return false
}

func nextPatch(text string) string {
	v, err := version.NewVersion(text)
	if err != nil {
		return ""
	}
	n := v.Segments()
	return fmt.Sprintf("%d.%d.%d", n[0], n[1], n[2]+1)
}
