package verify_test

import (
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/verify"
)

func TestBaseShowsWhatIsRemoved(t *testing.T) {
	change := func(before, after string) tree { return tree{"base/all.yaml": before, "m/all.yaml": after} }
	annotated := func(annotation string) string {
		return swap(workYAML, "{name: aks-work}", "{name: aks-work, annotations: {"+annotation+"}}")
	}
	const detach = "serviceoperator.azure.com/reconcile-policy: detach-on-delete"
	all := docs(rest, workYAML)
	namespace := func(annotation string) string {
		return "apiVersion: v1\nkind: Namespace\nmetadata: {name: prod, annotations: {" + annotation + "}}\n"
	}
	inProd := func(text string) string { return swap(text, "metadata: {", "metadata: {namespace: prod, ") }
	inCopies := func(before, after tree) tree {
		files := tree{}
		for name, content := range before {
			files["base/"+name] = content
		}
		return files.with(before).with(after)
	}
	const release = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: east}\nspec: {chart: {spec: {chart: aks}}, values: {size: Standard_D4s_v5}}\n"
	unsized := swap(capzYAML(groupYAML, "core", "work"), machinePool("work"), swap(machinePool("work"), "  replicas: 2\n", ""),
		"mode: User\n      count: 2", "mode: User\n      enableAutoScaling: true")
	argo := tree{
		"m/aks/all.yaml": all,
		"m/app.yaml":     "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: aks}\nspec: {source: {path: m/aks}, destination: {namespace: prod}}\n",
	}
	nested := tree{"m/top.yaml": flux("infra", "m/infra", ""), "m/infra/aks.yaml": flux("aks", "m/aks", ""), "m/aks/all.yaml": all}
	fluxed := tree{"m/flux.yaml": docs(flux("aks", "m/aks", ""), flux("pools", "m/pools", "")), "m/aks/all.yaml": rest, "m/pools/work.yaml": workYAML}
	runScenarios(t, map[string]scenario{
		"no change":                    {change(all, all), "", ""},
		"no base":                      {tree{"m/all.yaml": rest}, "pool-missing", "--base"},
		"no pool at all":               {tree{"m/all.yaml": clusterYAML}, "", "warning pool-missing"},
		"never managed":                {change(rest, rest), "", "warning pool-missing"},
		"a base of others":             {change("kind: Pod\n", rest), "pool-missing", ""},
		"a pool":                       {change(all, rest), "change-replaces", "deletes work in Azure"},
		"the last pool":                {change(docs(clusterYAML, workYAML), clusterYAML), "change-replaces", ""},
		"a pool not there":             {change(docs(all, swap(workYAML, "work", "spare")), all), "", ""},
		"a pool of no known name":      {change(docs(rest, swap(workYAML, "azureName: work", "azureName: ${pool}")), rest), "change-replaces", "${pool}"},
		"detached":                     {change(docs(rest, annotated(detach)), rest), "", "warning object-removed"},
		"not pruned":                   {change(docs(rest, annotated("kustomize.toolkit.fluxcd.io/prune: disabled")), rest), "", "not pruned"},
		"renamed":                      {change(all, swap(all, "aks-work", "work")), "change-replaces", "is now the ManagedClustersAgentPool work"},
		"renamed too late":             {change(all, docs(rest, swap(annotated(detach), "aks-work", "work"))), "change-replaces", ""},
		"a new namespace":              {change(inProd(all), swap(inProd(all), "prod", "live")), "change-replaces", "deletes depot"},
		"a first namespace":            {change(all, inProd(all)), "value-unknown", "now has prod"},
		"the default one":              {change(all, swap(inProd(all), "prod", "default")), "", ""},
		"what was never known":         {change(docs(all, swap(clusterYAML, "aks", "t", "azureName: depot", "azureName: ${name}")), all), "not-rendered", "${name}"},
		"an exclusion":                 {inCopies(argo, tree{"m/app.yaml": swap(argo["m/app.yaml"], "m/aks}", "m/aks, directory: {exclude: '*'}}")}), "not-rendered", "in a way that akshift cannot render"},
		"a folder too deep":            {inCopies(argo, tree{"m/aks/all.yaml": rest, "m/aks/pools/work.yaml": workYAML}), "change-replaces value-unknown", "deletes work"},
		"a parent renamed":             {inCopies(nested, tree{"m/top.yaml": flux("platform", "m/infra", "")}), "value-unknown", "moves from Kustomization infra"},
		"a parent removed":             {inCopies(nested, tree{"m/top.yaml": "#\n"}), "change-replaces", "The Kustomization infra no longer applies the Kustomization aks"},
		"a parent that does not prune": {inCopies(nested.with(tree{"m/top.yaml": flux("infra", "m/infra", "prune: false\n")}), tree{"m/top.yaml": "#\n"}), "", "not pruned"},
		"a controller's file moved":    {inCopies(nested, tree{"m/top.yaml": "#\n", "m/flux/top.yaml": nested["m/top.yaml"]}), "", ""},
		"pruning turned off": {
			inCopies(fluxed, tree{"m/flux.yaml": docs(flux("aks", "m/aks", ""), flux("pools", "m/pools", "prune: false\n")), "m/pools/work.yaml": "#\n"}), "change-replaces", "",
		},
		"out of a generator's reach": {
			inCopies(tree{
				"m/set.yaml":                "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: s}\nspec: {generators: [{git: {directories: [{path: clusters/*}]}}]}\n",
				"m/clusters/depot/all.yaml": all,
			}, tree{"m/clusters/depot/all.yaml": "#\n", "m/archive/all.yaml": all}),
			"value-unknown", "to m/archive",
		},
		"a malformed base":            {change(all+"kind: Again\n", all), "input-unread", "In the base"},
		"a checkout without the path": {tree{"base/other/all.yaml": all, "other/all.yaml": all, "m/all.yaml": all}, "", ""},
		"orphans":                     {inCopies(fluxed.with(tree{"m/flux.yaml": flux("all", "m/pools", "deletionPolicy: Orphan\n")}), tree{"m/flux.yaml": "#\n"}), "", "not pruned"},
		"no orphans":                  {inCopies(fluxed.with(tree{"m/flux.yaml": flux("all", "m/pools", "prune: false\ndeletionPolicy: Delete\n")}), tree{"m/flux.yaml": "#\n"}), "change-replaces", ""},
		"pruning turned on": {
			inCopies(fluxed.with(tree{"m/flux.yaml": flux("all", "m/pools", "prune: false\n")}), tree{"m/flux.yaml": flux("all", "m/pools", "prune: true\n"), "m/pools/work.yaml": "#\n"}),
			"change-replaces", "",
		},
		"a .sourceignore": {inCopies(fluxed, tree{"m/.sourceignore": "work.yaml\n"}), "input-unread", "m/.sourceignore"},
		"the only overlay": {
			inCopies(tree{"m/common/all.yaml": all, "m/common/kustomization.yaml": "resources: [all.yaml]\n"}, nil).with(tree{"base/m/prod/kustomization.yaml": "resources: [../common]\n"}),
			"value-unknown", "moves from m/prod",
		},
		"a HelmRelease":             {change(docs(all, release), all), "not-rendered", "This object is removed"},
		"an Application":            {inCopies(argo, tree{"m/app.yaml": "#\n"}), "change-replaces", "The Application aks no longer applies"},
		"its destination":           {inCopies(argo, tree{"m/app.yaml": swap(argo["m/app.yaml"], "prod", "live")}), "change-replaces", "live/aks"},
		"a new version":             {change(swap(all, "20250801", "20240901"), all), "", ""},
		"a new azureName":           {change(all, swap(all, "azureName: work", "azureName: spare")), "manifest-refused", "This object described work"},
		"everything":                {change(all, "# Nothing is left.\n"), "change-replaces", "deletes depot"},
		"the owner":                 {change(all, docs(clusterYAML, coreYAML, workYAML)), "change-replaces", "belongs to the ResourceGroup rg-depot"},
		"a subnet":                  {change(docs(all, networkYAML), all), "change-replaces", "deletes yard"},
		"the Namespace":             {change(docs(namespace(""), inProd(all)), inProd(all)), "change-replaces", "Namespace prod"},
		"its policy too":            {change(docs(namespace(detach), inProd(all)), docs(namespace(""), inProd(rest))), "change-replaces", "deletes work"},
		"its policy stays":          {change(docs(namespace(detach), inProd(all)), docs(namespace(detach), inProd(rest))), "", "stays"},
		"CAPZ has the pool already": {change(unsized, unsized), "", ""},
		"CAPZ first gets it":        {change(capzYAML(groupYAML, "core"), unsized), "scaled-down-by-default", "first sees the object"},
		"a pool of CAPZ":            {change(capzYAML(groupYAML, "core", "work"), capzYAML(groupYAML, "core")), "change-replaces", "deletes work"},
		"a MachinePool": {
			change(capzYAML(groupYAML, "core", "work"), swap(capzYAML(groupYAML, "core", "work"), machinePool("work"), swap(machinePool("work"), "metadata: {name: work}", "metadata: {name: new}"))),
			"change-replaces", "MachinePool work",
		},
		"another file":    {tree{"base/all.yaml": all, "m/all.yaml": rest, "m/pools/work.yaml": workYAML}, "", ""},
		"one environment": {inCopies(tree{"m/dev/all.yaml": swap(all, "azureName: depot", "azureName: dev"), "m/prod/all.yaml": all}, tree{"m/prod/all.yaml": rest}), "change-replaces", ""},
		"unlisted":        {inCopies(clean.with(tree{"m/kustomization.yaml": "resources: [cluster.yaml, work.yaml]\n"}), tree{"m/kustomization.yaml": "resources: [cluster.yaml]\n"}), "change-replaces", ""},
		"a base unlisted": {
			inCopies(tree{
				"m/aks/all.yaml": rest, "m/aks/kustomization.yaml": "resources: [all.yaml, ../pools]\n", "m/pools/work.yaml": workYAML, "m/pools/kustomization.yaml": "resources: [work.yaml]\n",
			}, tree{"m/aks/kustomization.yaml": "resources: [all.yaml]\n"}),
			"value-unknown", "moves from m/aks",
		},
		"a Kustomization of Flux": {inCopies(fluxed, tree{"m/flux.yaml": flux("aks", "m/aks", "")}), "change-replaces", "deletes work"},
		"one that does not prune": {inCopies(fluxed.with(tree{"m/flux.yaml": flux("all", "m/pools", "prune: false\n")}), tree{"m/pools/work.yaml": "#\n"}), "", "not pruned"},
		"Flux in a plain copy":    {tree{"base/all.yaml": all, "base/flux.yaml": flux("aks", "./m", ""), "m/all.yaml": rest, "m/flux.yaml": flux("aks", "./m", "")}, "change-replaces", ""},
		"a broken base":           {tree{"base/kustomization.yaml": "resources: [gone.yaml]\n", "m/all.yaml": all}, "not-rendered", "In the base"},
		"a broken head":           {inCopies(tree{"m/all.yaml": all, "m/kustomization.yaml": "resources: [all.yaml]\n"}, tree{"m/kustomization.yaml": "resources: [gone.yaml]\n"}), "not-rendered value-unknown", ""},
		"a base that is shared": {
			tree{"common/all.yaml": rest, "common/kustomization.yaml": "resources: [all.yaml]\n", "base/kustomization.yaml": "resources: [../common]\n", "m/kustomization.yaml": "resources: [../common]\n"},
			"pool-missing", "",
		},
	})
}

func TestBaseOfFilesThatAPatternNames(t *testing.T) {
	change, err := loaded(t, tree{"base/m/cluster.yaml": rest, "base/m/work.yaml": workYAML, "m/cluster.yaml": rest}, "m/cluster.yaml")
	if err != nil {
		t.Fatal(err)
	}
	r, err := verify.Cluster(depot(t), change)
	if err != nil || strings.Join(grave(r), " ") != "input-unread pool-missing" || !strings.Contains(transcript(r), "m/work.yaml") {
		t.Errorf("got %v, %v", r, err)
	}
}
