package gitops

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

// controller is a kind of object that has a folder of a repository rendered and applied.
type controller struct {
	kube.Type
	// source is the field that names the repository, and path the folder in it.
	source, path string
	// settings is the block that adds to the folder's kustomization, with the keys for two of those additions.
	settings, namespace, annotations string
	// extensions are those of the files that it applies from a folder with no kustomization. It takes
	// the folders below too if the field recurse is true, or if it has no such field.
	extensions []string
	recurse    string
	// patchesPlainFiles is set if its settings work on such a folder too.
	patchesPlainFiles bool
	// destination is the field that gives a namespace to the objects that have none.
	destination string
	// others lists the fields that have it read a folder in some other way.
	others []string
}

var controllers = []controller{
	{
		Type:   kube.Type{APIVersion: "kustomize.toolkit.fluxcd.io/v1", Kind: "Kustomization"},
		source: "spec.sourceRef.name", path: "spec.path", extensions: []string{".yaml", ".yml"}, patchesPlainFiles: true,
		settings: "spec", namespace: "targetNamespace", annotations: "commonMetadata.annotations",
	},
	{
		Type:   kube.Type{APIVersion: "argoproj.io/v1alpha1", Kind: "Application"},
		source: "spec.source.repoURL", path: "spec.source.path", extensions: manifestExtensions,
		recurse: "spec.source.directory.recurse", destination: "spec.destination.namespace",
		others:   strings.Fields("spec.sources spec.source.chart spec.source.helm spec.source.plugin spec.source.directory.include spec.source.directory.exclude"),
		settings: "spec.source.kustomize", namespace: "namespace", annotations: "commonAnnotations",
	},
}

// controllerOf returns the zero controller for any other object.
func controllerOf(o manifest.Object) controller {
	return xslices.First(controllers, func(c controller) bool { return o.IsA(c.Type) })
}

// amend adds to a folder's kustomization what a controller's object says, if there is one.
func amend(k *types.Kustomization, by manifest.Object, dir string) error {
	if !by.Exists() {
		return nil
	}
	c := controllerOf(by)
	settings := by.Get(c.settings)
	var more struct {
		NamePrefix, NameSuffix  string
		Patches                 []types.Patch
		Components              []string
		IgnoreMissingComponents bool
		// Older versions of Flux's API have these, with objects where kustomize has text.
		PatchesStrategicMerge []json.RawMessage
		PatchesJSON6902       []struct {
			Patch  json.RawMessage
			Target *types.Selector
		}
	}
	if err := json.Unmarshal([]byte(settings.String()), &more); err != nil {
		return fmt.Errorf("%s of %s is malformed: %w", c.settings, by.Ref(), err)
	}
	k.Namespace = cmp.Or(settings.Get(c.namespace).Text(), k.Namespace)
	k.NamePrefix, k.NameSuffix = cmp.Or(more.NamePrefix, k.NamePrefix), cmp.Or(more.NameSuffix, k.NameSuffix)
	k.Patches = append(k.Patches, more.Patches...)
	for _, p := range more.PatchesStrategicMerge {
		k.Patches = append(k.Patches, types.Patch{Patch: string(p)})
	}
	for _, p := range more.PatchesJSON6902 {
		k.Patches = append(k.Patches, types.Patch{Patch: string(p.Patch), Target: p.Target})
	}
	k.Components = append(k.Components, slices.DeleteFunc(more.Components, func(name string) bool {
		return more.IgnoreMissingComponents && !exists(filepath.Join(dir, name))
	})...)
	annotations := map[string]string{}
	maps.Copy(annotations, k.CommonAnnotations)
	for key, value := range settings.Get(c.annotations).Fields() {
		annotations[key] = value.Text()
	}
	k.CommonAnnotations = annotations
	return nil
}

// placed returns an object in the namespace that a controller's object gives it, if it has none.
func placed(o, by manifest.Object) manifest.Object {
	if field := controllerOf(by).destination; field != "" && o.Namespace() == "" && !o.IsA(kube.Namespace) {
		o.Object = o.In(by.Get(field).Text())
	}
	return o
}

// Patches returns those that a controller's object adds to what it applies, or none for any other object.
func Patches(o manifest.Object) (all []manifest.Object) {
	if c := controllerOf(o); c.Kind != "" {
		for _, field := range []string{"patches", "patchesStrategicMerge", "patchesJson6902"} {
			all = append(all, o.Embedded(c.settings+"."+field)...)
		}
	}
	return all
}

// Controllers returns the objects through which the deployment is applied, the outermost first.
func (d Deployment) Controllers() []manifest.Object {
	if !d.By.Exists() {
		return nil
	}
	return append(slices.Clip(d.Through), d.By)
}

// Prunes reports whether an object is deleted when a controller's object no longer applies it. Next is
// what that has become, and is absent if it is gone. Without a controller, the object may be deleted.
func Prunes(by, next manifest.Object, o kube.Object) bool {
	const flux, argo = "kustomize.toolkit.fluxcd.io/prune", "argocd.argoproj.io/sync-options"
	prunes := func(by manifest.Object) bool { return !by.Get("spec.prune").Is("false") }
	switch policy := by.Get("spec.deletionPolicy"); {
	case cmp.Or(o.Annotation(flux), o.Label(flux)) == "disabled":
		return false
	case next.Exists(), !by.Exists(): // Either version may be the one that sees the change.
		return !strings.Contains(o.Annotation(argo), "Prune=false") && (prunes(by) || prunes(next))
	case !policy.Is("", "MirrorPrune"):
		return !policy.Is("Orphan")
	}
	return !strings.Contains(o.Annotation(argo), "Delete=false") && prunes(by)
}

// Deploys reports whether an object has Flux or Argo CD apply a folder.
func Deploys(o manifest.Object) bool { return controllerOf(o).Kind != "" || o.IsA(applicationSet) }

// Folders returns the paths that an object of Flux or Argo CD names, each up to its first pattern or variable.
func Folders(o manifest.Object) (all []string) {
	if !Deploys(o) {
		return nil
	}
	for at, v := range o.Get("spec").Leaves() {
		if slices.Contains(at, "patches") || len(at) == 0 || at[len(at)-1] != "path" {
			continue
		}
		folder := v.Text()
		if i := strings.IndexAny(folder, "*{$"); i >= 0 {
			folder = path.Dir(folder[:i] + "x")
		}
		if folder = path.Clean(folder); folder != "." {
			all = append(all, folder)
		}
	}
	return all
}

var applicationSet = kube.Type{APIVersion: "argoproj.io/v1alpha1", Kind: "ApplicationSet"}
