package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/policy"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/xslices"
)

const guardedShop = `
{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: shop}}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report, namespace: shop}
spec:
  schedule: "0 0 * * *"
  jobTemplate: {spec: {template: {metadata: {labels: {app: report}}, spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}
---
apiVersion: v1
kind: Pod
metadata: {name: hook, namespace: shop, labels: {app: hook}}
spec: {containers: [{name: a, image: a, ports: [{name: https, containerPort: 9443}]}]}
status: {phase: Running, podIP: 10.244.0.7}
---
{apiVersion: v1, kind: Service, metadata: {name: hook, namespace: shop}, spec: {selector: {app: hook}, ports: [{port: 443, targetPort: https}]}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: prices}
webhooks: [{name: prices.shop.example, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {namespace: shop, name: hook}}}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: hook, namespace: shop}
spec: {podSelector: {matchLabels: {app: hook}}, ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8}}], ports: [{port: https}]}]}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: globalnetworkpolicies.crd.projectcalico.org}
spec:
  group: crd.projectcalico.org
  scope: Cluster
  names: {kind: GlobalNetworkPolicy, plural: globalnetworkpolicies}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
`

const noMetadata = `
apiVersion: crd.projectcalico.org/v1
kind: GlobalNetworkPolicy
metadata: {name: default.no-metadata}
spec:
  selector: projectcalico.org/namespace == 'shop' && app != 'hook'
  egress: [{action: Deny, protocol: TCP, destination: {nets: [169.254.169.254/32], ports: ["80:81"]}}, {action: Allow}]
`

func TestPolicyInARealAPIServer(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	server := w.startAPIServer(new(envtest.Environment))
	server.create(guardedShop)
	w.eventually("Calico's type is served", func() bool {
		_, err := server.Apply(t.Context(), w.objects(noMetadata)[0])
		return err == nil
	})
	admin, err := client.New(server.env.Config, client.Options{})
	w.check(err)
	server.useDocumentedPermissions(admin, "In the cluster")
	azure := w.serve(testenv.Edit(testenv.Example(t, "payments-prod"), testenv.Edits{"fqdn": `"127.0.0.1"`}))

	var live, stored, prepared policy.Result
	w.akshift(1, &live, "policy", "payments-prod", "--to", "cilium", "--dir", "fix")
	messages := xslices.Map(live.Findings, func(f finding.Finding) string { return f.Subject + ": " + f.Message })
	if diff := cmp.Diff([]string{
		"default.no-metadata: Flows are opened. Only Calico enforces this kind of policy.",
		"shop/hook: Flows are cut, which breaks the webhook prices. Under Cilium an ipBlock never matches a pod or a node.",
	}, messages); diff != "" || !live.Fix.Whole || !slices.Contains(live.Flows[0].Sources, "CronJob shop/report") {
		t.Errorf("%s\nin %+v, with the fix %+v", diff, live.Flows, live.Fix)
	}

	w.run(0, binary, "snapshot", "payments-prod", "--inside", "--file", "saved.json")
	w.akshift(1, &stored, "policy", "saved.json", "--to", "cilium")
	if diff := cmp.Diff(live.Flows, stored.Flows, cmpopts.IgnoreUnexported(policy.Flow{})); diff != "" {
		t.Errorf("from a snapshot: %s", diff)
	}

	// The server takes the first folder. Then only flows with nodes differ, and the fix is the same.
	server.create(w.read("fix/before/network-policies.yaml"))
	w.akshift(1, &prepared, "policy", "payments-prod", "--to", "cilium", "--dir", "fix")
	for _, f := range prepared.Flows {
		if f.Change != policy.Cut || !slices.Contains(slices.Concat(f.Sources, f.Destinations), "any other node") {
			t.Errorf("with the first folder applied, %s", f)
		}
	}
	if len(azure.Writes()) > 0 {
		t.Errorf("it wrote %v", azure.Writes())
	}

	// akshift reads just the policies that the server takes.
	for _, spec := range []string{
		"{}", "{podSelector: null, ingress: [null]}", "{ingress: [{ports: [{}]}]}", "{ingress: [{from: [{}]}]}", "{podselector: {}}", "{policyTypes: [ingress]}",
		"{ingress: [{ports: [{port: 0}]}]}", "{ingress: [{ports: [{port: '80'}]}]}", "{ingress: [{ports: [{port: a, endPort: 9}]}]}", "{ingress: [{ports: [{port: 9, endPort: 9}]}]}",
		"{ingress: [{from: [{ipBlock: {cidr: 8.8.8.8}}]}]}", "{ingress: [{from: [{ipBlock: {cidr: 8.8.8.0/24, except: [9.9.9.9/32]}}]}]}", "{ingress: [{from: [{ipBlock: {cidr: 'fd00::/8'}}]}]}",
		"{ingress: [{from: [{ipBlock: {cidr: 8.8.8.0/24}, podSelector: {}}]}]}", "{podSelector: {matchLabels: {a: ''}}}", "{podSelector: {matchLabels: {a: 'b c'}}}",
		"{podSelector: {matchExpressions: [{key: a, operator: In}]}}", "{podSelector: {matchExpressions: [{key: a, operator: Exists, values: [b]}]}}",
	} {
		text := "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: p, namespace: shop}, spec: " + spec + "}"
		w.write("one.yaml", text)
		var got policy.Result
		w.akshiftAnyExit(&got, "policy", "saved.json", "one.yaml", "--to", "cilium")
		if refusal := server.DryRun(t.Context(), w.objects(text)[0]); got.Compared != (refusal == nil) {
			t.Errorf("for %s the server says %v, and akshift %v", spec, refusal, got.Findings)
		}
	}
}

func TestMatrixInABrowser(t *testing.T) {
	w := newWorkspace(t)
	testenv.CopyExamples(t, w.dir)
	w.edit("examples/payments-manifests/workloads.yaml", "name: gateway\n  namespace", "name: "+strconv.Quote(attack)+"\n  namespace")
	w.write("flows.html", w.run(1, binary, "policy", "examples/payments-prod.json", "examples/payments-manifests", "--to", "cilium", "-o", "html"))

	b := w.openBrowser()
	b.after(chromedp.Navigate("file://"+filepath.Join(w.dir, "flows.html")), textOf("#verdict"), "Unsafe. Flows are cut by 1 policy.")
	headers := "[...document.querySelectorAll('th[scope]')].map((th) => th.innerText)"
	b.after(noAction, headers, "ingress,kube-system,payments,any other namespace,the nodes,payments")
	// By keyboard: past the two controls to the first cell.
	b.after(chromedp.KeyEvent(strings.Repeat(kb.Tab, 3)+kb.Enter), "location.hash", "#from=payments&to=ingress")
	b.after(chromedp.WaitVisible(chromedp.CSS("#flows")), textOf("#flows"), "To\nDeployment ingress/"+attack+"\nPorts\nall ports\nRule\nexamples/payments-manifests/policies.yaml:53")
	b.after(noAction, "document.title + document.images.length", "changes0")
	b.after(chromedp.Click(chromedp.CSS("#unchanged")), "document.querySelectorAll('tbody tr').length", "6")
	b.after(chromedp.SendKeys(chromedp.CSS("#stage select"), kb.ArrowDown), "[...document.querySelectorAll('td a')].map((a) => a.ariaLabel) + '.'", "From payments to the nodes: 1 cut.")
	b.after(chromedp.KeyEvent(kb.ArrowDown), textOf("#matrix"), "No flow differs.")
	b.wantDarkModeAndNoRequests()
}

func TestAFolderOfAnotherRepositoryIsNotTakenForRead(t *testing.T) {
	t.Parallel()
	const (
		argo = "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}, spec: {source: {repoURL: '%s', path: deploy}}}"
		flux = "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: a, namespace: team}, spec: {sourceRef: {name: a, namespace: flux}, path: ./deploy}}\n---\n" +
			"{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: a, namespace: flux}, spec: {url: '%s'}}"
	)
	w := newWorkspace(t)
	cluster := w.save(testenv.Example(t, "payments-prod"))
	w.write("repository/deploy/p.yaml", "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: p, namespace: shop}, spec: {}}")
	w.run(0, "git", "-C", "repository", "init", "--quiet")
	w.run(0, "git", "-C", "repository", "remote", "add", "origin", "git@git.example.com:fork/Platform.git")
	for _, controller := range []string{argo, flux} {
		for url, exit := range map[string]int{"https://git.example.com/team/platform": 0, "https://git.example.com/team/billing.git": 3} {
			w.write("repository/controller.yaml", fmt.Sprintf(controller, url))
			w.run(exit, binary, "policy", cluster, "repository", "--to", "cilium")
		}
	}
}
