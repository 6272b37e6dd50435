package source

import (
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/xslices"
)

// This file finds where a cluster may be held out of sight: in another workspace, or in a module that is not at hand.

// otherWorkspaces returns a deployment in each workspace that the code names, or that may give a cluster its name or its
// resource group. There are none if the workspace does not matter to the clusters.
func (e *evaluation) otherWorkspaces(id aks.ID) []*evaluation {
	unnamed := e.inWorkspace(another)
	if len(e.clusters().changed(unnamed.clusters())) == 0 && unnamed.choices.Len() == 0 {
		return nil
	}
	var fitting []string
	for in := range unnamed.root.walkToClusters() {
		fitting = append(fitting, standsFor(text(in.get("name")), id.Name()), standsFor(in.group(), id.Group()))
	}
	// A function may have changed the workspace's name on its way into the cluster's.
	parts := strings.Fields(words(id.Name() + " " + id.Group()))
	names := xslices.Unique(slices.Concat(fitting, sets.List(unnamed.choices), parts))
	return xslices.Map(xslices.Filter(names, func(name string) bool { return name != "" && name != e.workspace }), e.inWorkspace)
}

func (e *evaluation) inWorkspace(name string) *evaluation {
	d := *e.deployment
	d.supposed = map[string]string{workspaceInput: name}
	return e.evaluate(&d)
}

// standsFor returns the part of a name that is in the place of [another] in a pattern, or "".
func standsFor(pattern, name string) string {
	match := regexp.MustCompile("(?i)^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), another, "(.+)") + "$").FindStringSubmatch(name)
	if len(match) < 2 {
		return ""
	}
	return match[1]
}

var (
	// clusterModule matches the source of a module that seems to make a cluster, and kubernetes-namespace is none.
	clusterModule = lazyregexp.New(`(?i)(^|[^a-z])aks($|[^a-z])|managed.?cluster|(k8s|kubernetes)($|[/?.]|.?(cluster|service($|[/?.])))`)
	// inClusterModule matches the registry address of one for a provider that works inside a cluster.
	inClusterModule = lazyregexp.New(`^(\w[\w.-]*/)?[\w-]+/[\w-]+/(kubernetes|helm)($|//)`)
	// clusterInput matches an input that only a cluster needs.
	clusterInput = lazyregexp.New(`(^|_)(kubernetes_version|(node|agent)_?pools?|network_plugin|dns_prefix)$`)
	// clusterLabel matches a name in the code that says that its value is about a cluster.
	clusterLabel = lazyregexp.New(`(?i)(^|[^a-z])aks($|[^a-z])|k8s|kubernetes|cluster`)
)

// suggests reports whether a call whose module is not at hand may well make a cluster of some name. The name alone
// says little, as a team's database and network often have it too.
func (in *instance) suggests(name string) (likely bool) {
	from := in.block.origin().source
	if inClusterModule.MatchString(from) {
		return false
	}
	isName := func(text string) bool { return strings.EqualFold(text, name) }
	for input, attr := range in.block.attrs {
		labels := append([]string{in.block.typ, input}, in.analyse(attr.Expr).attributes...)
		leaves(in.value(attr), []string{input}, func(path []string, v cty.Value) {
			named := slices.ContainsFunc(slices.Concat(path[1:], texts(v), []string{text(v)}), isName)
			labelled := slices.ContainsFunc(slices.Concat(labels, slices.DeleteFunc(slices.Clone(path), isName)), clusterLabel.MatchString)
			likely = likely || named && labelled || slices.ContainsFunc(path, clusterInput.MatchString)
		})
	}
	return likely || clusterModule.MatchString(from)
}
