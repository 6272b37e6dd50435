package verify_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/verify"
)

func TestEveryInputIsAccountedFor(t *testing.T) {
	extra := func(content string) tree { return clean.with(tree{"m/extra.yaml": content}) }
	work := func(content string) tree { return clean.with(tree{"m/work.yaml": content}) }
	spare := swap(workYAML, "work", "spare")
	owned := func(id string) tree { return extra(swap(spare, "{name: aks}", `{armId: "`+id+`"}`)) }
	chart := clean.with(tree{"m/chart/Chart.yaml": "apiVersion: v2\nname: c\n", "m/chart/values.yaml": "size: 1\n"})
	runScenarios(t, map[string]scenario{
		"clean":                  {clean, "", "ManagedClustersAgentPool aks-work judged"},
		"other files":            {clean.with(tree{"m/README.md": resized, "m/tsconfig.json": "{ // no\n}", "m/.git/x.yaml": resized}), "", "README.md set-aside: This file is not YAML"},
		"other objects":          {extra("apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n---\nreplicas: 2\n"), "", "Deployment web set-aside"},
		"another cluster":        {extra(swap(docs(clusterYAML, resized), "aks", "other", "depot\n", "yard\n")), "", "another cluster, rg-depot/yard"},
		"another tool's version": {extra("apiVersion: 1\ndatasources: []\n"), "", ""},
		"a namesake's kind":      {extra("apiVersion: cluster.open-cluster-management.io/v1\nkind: ManagedCluster\nmetadata: {name: depot}\nspec: {}\n"), "", ""},
		"a hidden folder":        {tree{"m/cluster.yaml": rest, "m/.pools/work.yaml": resized}, "change-rejected", "m/.pools/work.yaml:9"},
		"a linked folder":        {tree{"m/cluster.yaml": rest, "pools/work.yaml": resized, "m/pools": "-> ../pools", "m/loop": "-> ."}, "change-rejected", "m/pools/work.yaml:9"},
		"a file linked twice":    {clean.with(tree{"m/again.yaml": "-> work.yaml"}), "", "another path to"},
		"a link to nowhere":      {clean.with(tree{"m/pools": "-> ../gone"}), "input-unread", "broken symbolic link"},
		"joined without ---":     {work(workYAML + spare), "error", "---"},
		"a repeated key":         {work(resized + "  vmSize: Standard_D4s_v5\n"), "error", `m/work.yaml:10:3: the key "vmSize"`},
		"a broken neighbour":     {extra("kind: [Deployment\n"), "input-unread", "m/extra.yaml"},
		"nested Lists":           {work("kind: List\nitems:\n" + item("kind: List\nitems:\n"+item(resized))), "change-rejected", "m/work.yaml:13"},
		"a misspelt kind":        {extra(swap(spare, "ManagedClustersAgentPool", "ManagedClusterAgentPool")), "manifest-refused", "Write ManagedClustersAgentPool."},
		"a misspelt group":       {extra(swap(spare, "azure.com", "azure.io")), "input-unread", "containerservice.azure.com/"},
		"an unknown kind":        {extra(swap(spare, "ManagedClustersAgentPool", "NodePool")), "input-unread", "its kind"},
		"no kind":                {extra(swap(spare, "kind: ManagedClustersAgentPool\n", "")), "input-unread", "no kind"},
		"a --- too many":         {extra("spec: {owner: {name: aks}, vmSize: x}\n"), "input-unread", "no kind"},
		"no owner":               {extra(swap(spare, "  owner: {name: aks}\n", "")), "manifest-refused", "no spec.owner"},
		"an absent owner":        {extra(swap(spare, "{name: aks}", "{name: prod}")), "value-unknown", "The owner prod"},
		"an owner by ID":         {owned(depotID), "", "would be created"},
		"a placeholder owner":    {owned(swap(depotID, "3c9d1f70-52ab-4e68-9d14-7b20c5e8a6f3", "<subscription-id>")), "variable-unsubstituted", "<subscription-id>"},
		"a subscription of 0s":   {owned("/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/g/providers/Microsoft.ContainerService/managedClusters/c"), "value-unknown", "placeholder"},
		"another subscription":   {owned(swap(depotID, "3c9d", "4c9d")), "value-unknown", "in the subscription 4c9d"},
		"an owner cut short":     {owned(depotSubscription), "value-unknown", "valid resource ID"},
		"a placeholder subnet":   {extra(spare + "  vnetSubnetReference: {armId: " + swap(depotSubnet, depotSubscription, "/subscriptions/SUB") + "}\n"), "variable-unsubstituted", "/subscriptions/SUB"},
		"a copied status":        {work(resized + "status: {id: " + swap(depotID, "depot", "dev") + "/agentPools/work}\n"), "change-rejected", ""},
		"in a ConfigMap":         {extra("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata:\n  pool: |\n" + indent(spare, "    ")), "not-rendered", "m/extra.yaml:5"},
		"in another object":      {extra("apiVersion: template.openshift.io/v1\nkind: Template\nmetadata: {name: t}\nobjects:\n" + item(spare)), "not-rendered", ""},
		"a health check":         {extra(flux("f", "./elsewhere", "healthChecks: [{apiVersion: containerservice.azure.com/v1api20250801, kind: ManagedCluster, name: aks}]\n")), "", ""},
		"Crossplane":             {extra("apiVersion: containerservice.azure.upbound.io/v1beta1\nkind: KubernetesCluster\nmetadata: {name: k}\n"), "input-unread", ""},
		"a Helm template":        {chart.with(tree{"m/chart/templates/p.yaml": swap(spare, "count: 2", `count: "{{ .Values.size }}"`)}), "not-rendered", "`helm template m/chart`"},
		"another chart":          {chart.with(tree{"m/chart/templates/p.yaml": "kind: Pod\n{{- if .Values.size }}\n"}), "", "This file is a template"},
		"a loose template":       {clean.with(tree{"m/p.yaml.j2": spare}), "not-rendered", "m/p.yaml.j2"},
		"a piped template":       {tree{"stdin": swap(clusterYAML, "depot\n", "{{ .Values.name }}\n")}, "not-rendered value-unknown", "helm template"},
		"a piped overlay":        {tree{"stdin": docs(rest, workYAML, "resources: [a.yaml]\n"+resizeYAML)}, "not-rendered", "kustomization.yaml"},
		"a ClusterClass": {
			tree{"m/c.yaml": "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nmetadata: {name: depot}\nspec: {topology: {classRef: {name: aks}}}\n"},
			"not-rendered value-unknown", "ClusterClass",
		},
		"a group that was removed":  {extra(swap(machinePool("spare"), "cluster.x-k8s.io/v1beta2", "exp.cluster.x-k8s.io/v1alpha3")), "api-version-removed input-unread", ""},
		"one namespace spelt out":   {work(swap(resized, "{name: aks-work}", "{name: aks-work, namespace: default}")), "change-rejected", ""},
		"a field of an old version": {clean.with(tree{"m/cluster.yaml": docs(groupYAML, coreYAML, swap(clusterYAML, "20250801", "20240402preview")+"  enablePodSecurityPolicy: false\n")}), "api-version-removed", ""},
		"a slip in operatorSpec":    {work(workYAML + "  operatorSpec: {adminCredentials: {}}\n"), "manifest-refused", "operatorSpec.adminCredentials"},
		"a required field":          {tree{"m/c.yaml": capzYAML(groupYAML, "core", "work")}, "", "warning manifest-refused"},
		"a swappiness of 0":         {work(workYAML + "  linuxOSConfig: {sysctls: {vmSwappiness: 0}}\n"), "change-rejected", "vmSwappiness: not set → 0"},
		"a lone MachinePool":        {extra(machinePool("spare")), "value-unknown", "AzureASOManagedMachinePool spare"},
		"an embedded typo":          {tree{"m/c.yaml": swap(capzYAML(groupYAML, "core", "work"), "kind: ManagedCluster\n", "kind: Managedcluster\n")}, "manifest-refused value-unknown", "Write ManagedCluster."},
		"nothing about it":          {tree{"m/a.yaml": "kind: Pod\n"}, "error", "check the paths"},
	})
}

func TestKustomizations(t *testing.T) {
	base := tree{"common/cluster.yaml": rest, "common/work.yaml": workYAML, "common/kustomization.yaml": "resources: [cluster.yaml, work.yaml]\n"}
	overlay := func(name, more string) tree { return base.with(tree{"m/" + name: "resources: [../common]\n" + more}) }
	listed := clean.with(tree{"m/kustomization.yaml": "resources: [cluster.yaml, work.yaml]\n"})
	many, names := listed.with(tree{"m/work.yaml": resized}), []string{"cluster.yaml"}
	for i := range 40 {
		name := fmt.Sprint(i, ".yaml")
		many["m/"+name], names = fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d}}", i), append(names, name)
	}
	many["m/kustomization.yaml"] = "resources: [" + strings.Join(names, ", ") + ", work.yaml]\n"
	const dev = "patches: [{target: {kind: ManagedCluster}, patch: '- {op: replace, path: /spec/azureName, value: dev}'}]\n"
	environments := tree{
		"m/common/all.yaml": docs(rest, workYAML), "m/common/kustomization.yaml": "resources: [all.yaml]\n",
		"m/dev/kustomization.yaml": "resources: [../common]\n" + dev, "m/prod/kustomization.yaml": "resources: [../common]\n",
	}
	runScenarios(t, map[string]scenario{
		"a base outside":    {overlay("kustomization.yaml", ""), "", "common/work.yaml judged"},
		"a JSON patch":      {overlay("kustomization.yml", resizeYAML), "change-rejected", "m/kustomization.yml:7: vmSize"},
		"the third name":    {overlay("Kustomization", resizeYAML), "change-rejected", "m/Kustomization:7"},
		"a patch in a file": {overlay("kustomization.yaml", "patches: [{path: p.yaml}]\n").with(tree{"m/p.yaml": "# Larger.\n" + resized}), "change-rejected", "m/p.yaml:10: vmSize"},
		"a value of a base": {overlay("kustomization.yaml", "namespace: prod\n").with(tree{"common/work.yaml": resized}), "change-rejected", "common/work.yaml:9"},
		"a component": {
			overlay("kustomization.yaml", "components: [../large]\n").with(tree{"large/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n" + resizeYAML}),
			"change-rejected", "large/kustomization.yaml:8",
		},
		"a prefix breaks owners":   {overlay("kustomization.yaml", "namePrefix: prod-\n"), "value-unknown", "common/work.yaml:6: The owner aks"},
		"a file left out":          {listed.with(tree{"m/old.yaml": resized}), "", "warning file-not-applied m/old.yaml"},
		"a pool left out":          {listed.with(tree{"m/kustomization.yaml": "resources: [cluster.yaml]\n"}), "pool-missing", "the node pool work"},
		"a folder left out":        {listed.with(tree{"m/more/kustomization.yaml": "resources: [p.yaml]\n", "m/more/p.yaml": resized}), "input-unread", "does not list this file"},
		"a missing file":           {listed.with(tree{"m/kustomization.yaml": "resources: [cluster.yaml, gone.yaml]\n"}), "not-rendered pool-missing", "gone.yaml"},
		"a misspelt field":         {listed.with(tree{"m/kustomization.yaml": "resource: [cluster.yaml]\n"}), "not-rendered value-unknown", `unknown field "resource"`},
		"a repeated key":           {listed.with(tree{"m/work.yaml": resized + "  vmSize: Standard_D4s_v5\n"}), "input-unread not-rendered pool-missing", "vmSize"},
		"a secret's literal":       {overlay("kustomization.yaml", "secretGenerator: [{name: s, literals: [KEY=hunter2, DEBUG]}]\n"), "input-unread not-rendered value-unknown", ""},
		"a secret in an old patch": {overlay("kustomization.yaml", "patchesStrategicMerge: ['password: hunter2']\n"), "input-unread not-rendered value-unknown", ""},
		"a token in a URL":         {overlay("kustomization.yaml", "components: ['http://127.0.0.1:1/x?token=hunter2']\n"), "input-unread not-rendered value-unknown", "does not fetch remote resources"},
		"a long list":              {many, "change-rejected", "m/work.yaml:9"},
		"twice in a long list":     {many.with(tree{"m/0.yaml": resized}), "change-rejected not-rendered", "aks-work twice"},
		"old line ends":            {listed.with(tree{"m/cluster.yaml": swap(rest, "\n", "\r")}), "input-unread not-rendered value-unknown", "only 1 of the 3 objects"},
		"two names":                {listed.with(tree{"m/kustomization.yml": "resources: [cluster.yaml]\n"}), "input-unread not-rendered value-unknown", "multiple kustomization"},
		"a cycle":                  {clean.with(tree{"m/a/kustomization.yaml": "resources: [../b]\n", "m/b/kustomization.yaml": "resources: [../a]\n"}), "not-rendered", "cycle"},
		"a broken patch":           {overlay("kustomization.yaml", "patches: [{patch: 'password: hunter2'}]\n"), "input-unread not-rendered value-unknown", "unable to parse"},
		"Helm":                     {overlay("kustomization.yaml", "helmCharts: [{name: c}]\n"), "input-unread not-rendered value-unknown", "enable-helm"},
		"two environments":         {environments, "", "another cluster, rg-depot/dev"},
		"harm in one of them":      {environments.with(tree{"m/prod/kustomization.yaml": "resources: [../common]\n" + resizeYAML}), "change-rejected", "m/prod/"},
		"harm in the other":        {environments.with(tree{"m/dev/kustomization.yaml": "resources: [../common]\n" + dev, "m/dev/unused.yaml": resized}), "", ""},
		"two for one cluster":      {environments.with(tree{"m/dev/kustomization.yaml": "resources: [../common]\n" + swap(resizeYAML, "vmSize", "count", "Standard_E8s_v5", "1")}), "value-unknown", "m/dev and m/prod"},
	})
}

func TestFluxAndArgo(t *testing.T) {
	repository := func(more string, work string) tree {
		return tree{"m/flux.yaml": flux("aks", "./infra/aks", more), "infra/aks/cluster.yaml": rest, "infra/aks/pools/work.yaml": work}
	}
	sized := swap(workYAML, "Standard_D4s_v5", "${size}", "count: 2", "count: ${nodes:=2}")
	const from = "postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}\n"
	vars := func(kind, size string) string {
		return "apiVersion: v1\nkind: " + kind + "\nmetadata: {name: vars}\ndata: {size: " + size + "}\n"
	}
	runScenarios(t, map[string]scenario{
		"a path elsewhere": {repository("", workYAML), "", "infra/aks/pools/work.yaml judged"},
		"a patch":          {repository(resizeYAML, workYAML), "change-rejected", "m/flux.yaml:12: vmSize"},
		"its own folder":   {clean.with(tree{"m/flux.yaml": flux("aks", "./m", resizeYAML)}), "change-rejected", "m/flux.yaml:12"},
		"a patch that mends": {
			tree{"m/aks/all.yaml": docs(rest, resized), "m/flux.yaml": flux("aks", "m/aks", swap(resizeYAML, "E8s", "D4s"))}, "", "",
		},
		"a parent's patch": {
			repository("", workYAML).with(tree{"m/sync.yaml": flux("root", "./m", "patches:\n- target: {name: aks}\n  patch: |\n"+indent(flux("aks", "./infra/aks", resizeYAML), "    "))}),
			"change-rejected", "vmSize",
		},
		"a variable":          {repository("postBuild: {substitute: {size: Standard_D4s_v5}}\n", sized), "", ""},
		"a harmful value":     {repository("postBuild: {substitute: {size: Standard_E8s_v5}}\n", sized), "change-rejected", "infra/aks/pools/work.yaml:9"},
		"no value":            {repository("postBuild: {substitute: {other: x}}\n", sized), "variable-unsubstituted", "${size}"},
		"no Flux":             {clean.with(tree{"m/work.yaml": sized}), "variable-unsubstituted", "m/work.yaml:8: spec.count has the unsubstituted variable ${nodes}"},
		"harm beside it":      {clean.with(tree{"m/work.yaml": swap(resized, "count: 2", "count: ${nodes}")}), "change-rejected variable-unsubstituted", ""},
		"a secret default":    {clean.with(tree{"m/work.yaml": workYAML + "  tags: {a: '${key:=hunter2}'}\n"}), "variable-unsubstituted", "${key}"},
		"a name":              {tree{"m/c.yaml": swap(rest, "azureName: depot", "azureName: ${name}")}, "value-unknown variable-unsubstituted", "${name}"},
		"a name of others":    {clean.with(tree{"m/t.yaml": swap(clusterYAML, "aks", "t", "azureName: depot", "azureName: dev-${name}")}), "", ""},
		"a ConfigMap":         {repository(from, sized).with(tree{"m/vars.yaml": vars("ConfigMap", "Standard_E8s_v5")}), "change-rejected", ""},
		"an absent ConfigMap": {repository(from, sized), "variable-unsubstituted", "${nodes}"},
		"a ConfigMap that comes later": {
			tree{
				"m/flux.yaml": docs(flux("first", "./first", ""), flux("second", "./second", "")), "first/aks.yaml": flux("aks", "./aks", from),
				"second/inner.yaml": flux("inner", "./vars", ""), "vars/vars.yaml": vars("ConfigMap", "Standard_E8s_v5"), "aks/all.yaml": docs(rest, sized),
			},
			"change-rejected", "",
		},
		"a ConfigMap next door": {tree{"m/flux/aks.yaml": flux("aks", "./aks", from), "m/config/vars.yaml": vars("ConfigMap", "Standard_D4s_v5"), "aks/all.yaml": docs(rest, sized)}, "", ""},
		"a remote base beside it": {
			repository("", resized).with(tree{"m/sync.yaml": flux("root", "./m", ""), "m/web/kustomization.yaml": "resources: ['http://127.0.0.1:1/x']\n"}),
			"change-rejected not-rendered", "--accept not-rendered:m/web.",
		},
		"the same path elsewhere": {
			repository("", workYAML).with(tree{"m/sync.yaml": flux("root", "./m", ""), "m/web.yaml": swap(flux("web", "./infra/aks", "targetNamespace: web\n"), "fleet", "web")}), "", "",
		},
		"several sources": {
			clean.with(tree{"m/app.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: aks}\nspec: {sources: [{path: m, kustomize: {namePrefix: a-}}]}\n"}),
			"not-rendered", "in a way that akshift cannot render",
		},
		"a Secret":             {repository(swap(from, "ConfigMap", "Secret"), sized).with(tree{"m/vars.yaml": vars("Secret", "hunter2")}), "variable-unsubstituted", "${size}"},
		"another's ConfigMap":  {tree{"m/prod/flux.yaml": flux("aks", "./aks", from), "m/dev/flux.yaml": flux("web", "./web", ""), "m/dev/vars.yaml": vars("ConfigMap", "Standard_D4s_v5"), "aks/all.yaml": docs(rest, sized)}, "variable-unsubstituted", "${size}"},
		"patches from afar":    {clean.with(tree{"m/flux.yaml": flux("aks", "./elsewhere", resizeYAML)}), "not-rendered", "was not found"},
		"patches for an app":   {clean.with(tree{"m/flux.yaml": flux("web", "./elsewhere", swap(resizeYAML, "ManagedClustersAgentPool", "Deployment"))}), "", ""},
		"only another's root":  {clean.with(tree{"m/web.yaml": docs(flux("a", "./", "targetNamespace: a\n"), flux("b", "./", "targetNamespace: b\n"))}), "", ""},
		"its own root":         {clean.with(tree{"m/flux.yaml": flux("aks", "./", resizeYAML)}), "change-rejected", ""},
		"another's root":       {repository("", workYAML).with(tree{"m/web.yaml": swap(flux("web", "./", "namePrefix: web-\n"), "fleet", "web")}), "", ""},
		"a patch that is void": {repository(swap(resizeYAML, "vmSize", "absent/size"), workYAML), "input-unread not-rendered pool-missing", "m/flux.yaml"},
		"Argo CD": {
			tree{
				"aks/all.yaml": docs(rest, workYAML), "aks/kustomization.yaml": "resources: [all.yaml]\n",
				"m/app.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: aks}\nspec:\n  source:\n    path: aks\n    kustomize:\n" + indent(resizeYAML, "      "),
			},
			"change-rejected", "m/app.yaml:13",
		},
	})
}

func TestReferencesByName(t *testing.T) {
	byName := clean.with(tree{"m/work.yaml": workYAML + bySubnetName, "m/network.yaml": networkYAML})
	network := func(pairs ...string) tree { return byName.with(tree{"m/network.yaml": swap(networkYAML, pairs...)}) }
	runScenarios(t, map[string]scenario{
		"the live subnet":   {byName, "", ""},
		"another subnet":    {network("nodes", "spare", "{name: rg-net}", "{armId: "+depotSubscription+"/resourceGroups/rg-net}"), "change-rejected", "subnets/spare"},
		"a group not known": {network("rg-net", "network"), "value-unknown", "vnetSubnet"},
		"no such object":    {network("name: pool-subnet", "name: other"), "value-unknown", "vnetSubnet"},
		"a value in a ConfigMap": {
			byName.with(tree{"m/ids.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ids}\ndata: {client: other}\n", "m/cluster.yaml": docs(groupYAML, coreYAML,
				clusterYAML+"  identityProfile: {kubeletidentity: {clientIdFromConfig: {name: ids, key: client}}}\n")}),
			"change-reimages", `"other"`,
		},
		"a table left out":   {network("routeTable:", "other:"), "wiped-by-omission", "pods would be detached"},
		"a group of its own": {tree{"m/c.yaml": capzYAML(swap(groupYAML, "skip", "manage"), "core", "work")}, "", "warning group-deleted-with-cluster"},
		"a shared group": {
			tree{"m/c.yaml": capzYAML(swap(groupYAML, "skip", "manage"), "core", "work"), "m/o.yaml": swap(clusterYAML, "aks", "o", "depot\n", "other\n")},
			"group-deleted-with-cluster", "",
		},
	})
}

// renamed returns a copy of the depot under another name, in a group of its own.
func renamed(c *aks.Cluster, name string) *aks.Cluster {
	return &aks.Cluster{Resource: aks.Resource{Doc: jsondoc.MustParse(swap(c.Doc.String(), "depot", name))}}
}

func TestRepositoryJudgesEveryCluster(t *testing.T) {
	live := map[string]*aks.Cluster{"rg-depot/depot": depot(t), "rg-dock/dock": renamed(depot(t), "dock"), "rg-old/old": renamed(depot(t), "old")}
	of := func(name string, objects ...string) string { return swap(docs(objects...), "depot", name) }
	change, err := loaded(t, tree{
		"m/depot.yaml": of("depot", rest, workYAML), "m/dock.yaml": of("dock", rest, resized), "m/new.yaml": of("new", rest),
		"base/old.yaml": of("old", rest), "base/depot.yaml": of("depot", rest, workYAML),
	})
	if err != nil {
		t.Fatal(err)
	}
	r, err := verify.Repository(t.Context(), change, func(_ context.Context, ref string) (*aks.Cluster, error) {
		if live[ref] == nil {
			return nil, errors.New("not found")
		}
		return live[ref], nil
	})
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, f := range r.Findings {
		if f.Severity == "blocker" || f.Severity == "unchecked" {
			got[string(f.Code)] += aks.ID(f.Cluster).Name() + " " + f.Subject + ";"
		}
	}
	want := map[string]string{"change-rejected": "dock ManagedClustersAgentPool aks-work;", "change-replaces": "old ManagedCluster aks;", "cluster-not-read": " rg-new/new;"}
	if !maps.Equal(got, want) || len(r.Clusters) != 3 {
		t.Errorf("got %v for %v, want %v", got, r.Clusters, want)
	}
}
