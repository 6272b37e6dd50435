package gitops

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

var (
	// loadedFields are those of a kustomization or a built-in plugin that name something to load.
	loadedFields = strings.Fields(`resources bases components crds configurations generators transformers validators
		patchesStrategicMerge path paths files envs env targetFilePath`)
	// userData lists the blocks whose keys users choose.
	userData = strings.Fields("commonAnnotations commonLabels annotations labels metadata")
	// remote matches what kustomize takes for a URL or a Git repository, also after the key of a generated file.
	remote = lazyregexp.New(`(?i)^(?:[^=\s]*=)?(?:git::)?(?:https?:|ssh://|file://|[a-z][a-z0-9-]*@|github\.com[/:])`)
)

// local returns an error if a kustomization, or the settings of a built-in plugin, name something to fetch.
func local(name string, settings jsondoc.Value) error {
	for at, v := range settings.Leaves() {
		// The last step may be an index.
		if len(at) == 0 || slices.Contains(userData, at[0]) || !slices.ContainsFunc(at[max(len(at)-2, 0):], func(step string) bool { return jsondoc.String(step).Is(loadedFields...) }) {
			continue
		}
		if remote.MatchString(v.Text()) {
			return fmt.Errorf("%s refers to %s, and akshift does not fetch remote resources", name, withoutLogin.ReplaceAllString(v.Text(), "://"))
		}
		inline, _ := manifest.Read(name, strings.NewReader(v.Text())) // Most are only paths.
		if err := localPlugins(name, inline); err != nil {
			return err
		}
	}
	return nil
}

// localPlugins is [local] for those of some objects that set up built-in plugins.
func localPlugins(name string, objects []manifest.Object) error {
	for _, o := range xslices.Filter(objects, func(o manifest.Object) bool { return o.Get("apiVersion").Is(konfig.BuiltinPluginApiVersion) }) {
		if err := local(name, o.Value); err != nil {
			return err
		}
	}
	return nil
}

var withoutLogin = lazyregexp.New(`://[^/]*@`)
