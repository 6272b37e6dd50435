package verify

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/gitops"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/xslices"
)

// This file finds what may change a cluster, in a form that akshift does not read.

const kindPattern = `ManagedCluster(?:sAgentPool)?|Azure(?:ASO)?Managed(?:Cluster|ControlPlane|MachinePool)(?:Template)?`

var (
	mention = lazyregexp.New(`(?:containerservice|kubernetesconfiguration)\.azure\.com/[v{$]|\b(?:` + kindPattern + `|MachinePool)\b`)
	// clusterKind matches the name of a kind that describes a cluster, and objectInText such an object in YAML or JSON.
	clusterKind  = lazyregexp.New(`^(?:` + kindPattern + `)$`)
	objectInText = lazyregexp.New(`apiVersion\W+containerservice\.azure\.com/|\bkind["']?\s*:\s*["']?(?:` + kindPattern + `)\b`)
	// otherTool matches the types by which Crossplane describes a cluster.
	otherTool = lazyregexp.New(`^(?:containerservice\.azure\.(?:m\.)?upbound\.io KubernetesCluster\w*|compute\.azure\.crossplane\.io AKSCluster)$`)
)

// Relevant reports whether a text names a kind that can change a cluster.
func Relevant(text []byte) bool { return mention.Match(text) }

// readTypes lists those that akshift reads.
var readTypes = append(xslices.Map(aso.Kinds, func(k *aso.Kind) kube.Type { return k.Beside(aso.DefaultVersion) }), capz.Types...)

// unreadKinds are the other kinds of ASO's group for AKS. None changes a cluster by being applied.
var unreadKinds = strings.Fields("Fleet FleetsAutoUpgradeProfile FleetsUpdateRun FleetsUpdateStrategy IdentityBinding")

// controllerKey identifies an object of Flux or Argo CD, also after another has patched it.
type controllerKey struct {
	manifest.Name
	file string
}

func controllerKeyOf(o manifest.Object) controllerKey {
	return controllerKey{manifest.NameOf(o.Object), o.Place(nil).File}
}

// follows reports whether an entry is a controller's object whose folder was rendered.
func (s *survey) follows(e *entry) bool { return s.followed[controllerKeyOf(e.Object)] }

// appliesClusters reports whether an object of Flux or Argo CD names a folder that has a cluster's objects, or one above that.
func (s *survey) appliesClusters(o manifest.Object) bool {
	return slices.ContainsFunc(gitops.Folders(o), func(folder string) bool {
		return slices.ContainsFunc(s.clusterFolders, func(own string) bool { return inFolder(own, folder) })
	})
}

// inFolder reports whether a path on this disk may be in a folder that is named from the root of its repository.
func inFolder(path, folder string) bool { return strings.Contains("/"+path+"/", "/"+folder+"/") }

// unreadFindings says what an entry holds that may change a cluster, and that nothing else looks at.
func (s *survey) unreadFindings(e *entry) (found finding.List) {
	for _, o := range capz.Contents(e.Object) {
		found.Add(s.unreadObject(o)...)
	}
	return found
}

func (s *survey) unreadObject(o manifest.Object) finding.List {
	report := func(code finding.Code, path jsondoc.Path, message, remedy string) finding.List {
		at := o.Place(path)
		return finding.List{finding.New(code, subjectOf(o), "%s", message).At(at.File, at.Line).Fix("%s", remedy)}
	}
	const render = "Render it, and pipe the result into `akshift verify`, with - instead of the paths."
	typ, misspelt := intendedType(o)
	switch group := o.Ref().Group(); {
	case s.needsClass(o):
		return report(finding.NotRendered, nil, "akshift does not render a ClusterClass, its templates, or a Cluster that is based on one.",
			"Have Cluster API render it: apply it to a management cluster that has no credentials for Azure, save the Cluster, the MachinePools "+
				"and the objects that those refer to with `kubectl get --output yaml`, and verify that file.")
	case slices.ContainsFunc(readTypes, o.IsA), o.IsA(kube.CRD), group == aso.ContainerService && slices.Contains(unreadKinds, o.Kind()):
		return nil
	case misspelt && group == "exp."+typ.Group():
		return append(report(finding.VersionRemoved, nil, "Current releases of Cluster API and CAPZ do not serve "+group+".", "Move to "+typ.APIVersion+"."),
			report(finding.InputUnread, nil, "akshift does not read that API.", "Move to "+typ.APIVersion+".")...)
	case installsCluster(o):
		return report(finding.NotRendered, nil, "This object installs a Helm chart that seems to describe a cluster, and akshift does not render charts.",
			"Pipe `helm template` of the chart, with these values, into `akshift verify`, with - instead of the paths.")
	case misspelt && o.Kind() != "" && group == typ.Group():
		return report(finding.ManifestRefused, jsondoc.Path{"kind"}, group+" has no kind "+o.Kind()+".", "Write "+typ.Kind+".")
	case misspelt:
		return report(finding.InputUnread, nil, "This object looks like a "+typ.Kind+", but its apiVersion or kind is missing or wrong.",
			"Write apiVersion: "+typ.APIVersion+" and kind: "+typ.Kind+".")
	case isFragment(o):
		return report(finding.InputUnread, nil, "This document has no kind, and may be a fragment of an object.", "Check whether the file is truncated, "+
			"or has an extra --- separator.")
	case group == aso.ContainerService, otherTool.MatchString(group + " " + o.Kind()):
		return report(finding.InputUnread, nil, "This object may change a cluster, and akshift does not support its kind.", "Check the kind. If it is right, review the object yourself.")
	case transforms(o):
		return report(finding.NotRendered, nil, "This is a kustomization, but kustomize does not read a file with this name.", "Name the file kustomization.yaml, and pass its folder.")
	case s.followed[controllerKeyOf(o)]:
		return nil
	case s.appliesClusters(o) && strings.Contains(o.String(), `"kustomize":`):
		return report(finding.NotRendered, jsondoc.Path{"spec"}, "This object adds kustomize settings to a cluster's manifests in a way that akshift cannot render.", render)
	case slices.ContainsFunc(gitops.Patches(o), mayPatchCluster):
		return report(finding.NotRendered, jsondoc.Path{"spec"}, "This object's patches may change a cluster, but the folder that it applies was not found.",
			"Pass a checkout of the repository that contains both this object and that folder.")
	}
	if path, holds := nestedObject(o.Without("metadata"), nil); holds && len(gitops.Patches(o)) == 0 {
		return report(finding.NotRendered, path, "This object contains an ASO or CAPZ object, or a patch for one, in a place where akshift does not read it.", render)
	}
	return nil
}

var clusterClass = kube.Type{APIVersion: capz.Cluster.APIVersion, Kind: "ClusterClass"}

// needsClass reports whether an object is a part of a ClusterClass that may be for AKS, or a Cluster that is yet to be made from one.
func (s *survey) needsClass(o manifest.Object) bool {
	switch {
	case o.IsA(clusterClass):
		return Relevant([]byte(o.String()))
	case o.IsA(capz.Cluster) && o.Get("spec.topology").Exists() && !o.Get("spec.controlPlaneRef").Exists():
		class := s.Find(clusterClass, cmp.Or(o.Get("spec.topology.classRef.name").Text(), o.Get("spec.topology.class").Text()), o)
		return !class.Exists() || s.needsClass(class)
	}
	return strings.HasSuffix(o.Kind(), "Template") && clusterKind.MatchString(o.Kind())
}

// intendedType returns the type that an object was surely meant to have.
func intendedType(o manifest.Object) (kube.Type, bool) {
	const slips = 2
	near := func(a, b string) bool {
		return max(len(a)-len(b), len(b)-len(a)) <= slips && levenshtein.Distance(strings.ToLower(a), strings.ToLower(b), nil) <= slips
	}
	group := o.Ref().Group()
	return xslices.Find(readTypes, func(typ kube.Type) bool {
		// Other projects have kinds of the same names, but no such spec.
		distinct := clusterKind.MatchString(typ.Kind) && (group == "" || o.Get("spec.owner").Exists() || strings.HasPrefix(typ.Kind, "Azure"))
		return near(o.Kind(), typ.Kind) && (near(strings.TrimPrefix(group, "exp."), typ.Group()) || distinct || group == "" && o.Get("spec.owner").Exists())
	})
}

var (
	clusterChart = lazyregexp.New(`(?i)\b(?:aks|capz|capi|managed-?cluster|azure.*cluster|cluster.*azure)\b`)
	azureValue   = lazyregexp.New(`Standard_[A-Z]|(?i:resourceGroup|agentPool|controlPlane)`)
)

// installsCluster reports whether an object of Flux or Argo CD installs a chart whose name and values both speak of AKS.
func installsCluster(o manifest.Object) bool {
	chart := o.Get("spec.chart.spec.chart").Text() + o.Get("spec.chartRef.name").Text() + o.Get("spec.source.chart").Text() + o.Get("spec.source.path").Text()
	return clusterChart.MatchString(chart) && azureValue.MatchString(o.Get("spec.values").String()+o.Get("spec.source.helm").String())
}

// isFragment reports whether a document has no kind, and looks like the start of an object or the rest of one of ASO's.
func isFragment(o manifest.Object) bool {
	version := o.Get("apiVersion").Text()
	ours := version != "" && slices.ContainsFunc(readTypes, func(typ kube.Type) bool {
		return strings.HasPrefix(version, typ.Group()) || len(version) > len("v1") && strings.HasPrefix(typ.Group(), version)
	})
	return o.Kind() == "" && (ours || o.Get("spec.owner").Exists() || o.Get("spec.azureName").Exists())
}

// transforms reports whether a document is a kustomization that would change other objects, if kustomize read it.
func transforms(o manifest.Object) bool {
	kustomization := o.Ref().Group() == "kustomize.config.k8s.io" || o.Kind() == "" && (o.Get("resources.0").Type() == jsondoc.TypeString || o.Has("bases"))
	return kustomization && slices.ContainsFunc(transformers, o.Has)
}

var transformers = strings.Fields("patches patchesStrategicMerge patchesJson6902 replacements vars components transformers namePrefix nameSuffix commonAnnotations")

func mayPatchCluster(patch manifest.Object) bool {
	target := patch.Get("target")
	if kind := target.Get("kind").Text(); kind != "" {
		pattern, err := regexp.Compile("^(?:" + kind + ")$")
		return err != nil || slices.ContainsFunc(readTypes, func(typ kube.Type) bool { return pattern.MatchString(typ.Kind) })
	}
	return target.Exists() || Relevant([]byte(patch.String()))
}

// nestedObject returns where a value holds an object that describes a cluster, as such or as text, or a patch for one.
func nestedObject(v jsondoc.Value, at jsondoc.Path) (jsondoc.Path, bool) {
	typed := clusterKind.MatchString(v.Get("kind").Text()) || strings.HasPrefix(v.Get("apiVersion").Text(), aso.ContainerService+"/")
	object := typed && slices.ContainsFunc([]string{"metadata", "spec", "data"}, v.Has) // A reference has none of these.
	patch := v.Has("patch") && clusterKind.MatchString(v.Get("target.kind").Text())
	if len(at) > 0 && (object || patch) || v.Type() == jsondoc.TypeString && objectInText.MatchString(v.Text()) {
		return at, true
	}
	for step, child := range v.Children() {
		if path, holds := nestedObject(child, append(at, step)); holds {
			return path, true
		}
	}
	return nil, false
}
