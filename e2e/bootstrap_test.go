package e2e

import (
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/bootstrap"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/terraform"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/twin"
)

const testCharts = " --context envtest --aso-chart charts/aso --cert-manager-chart charts/cert-manager"

// writeCharts writes charts with the objects that akshift looks at, and a copy of their
// values. Their deployments are paused, as Helm would wait for pods.
func (w *workspace) writeCharts() {
	w.useProviders("azurerm@4.74.0", "helm@3.1.2", "kubernetes@3.1.0")
	const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: %s, annotations: {values: {{ toJson .Values | quote }} }}
spec:
  paused: true
  selector: {matchLabels: {app: a}}
  template:
    metadata: {labels: {app: a}}
    spec:
      serviceAccountName: azureserviceoperator-default
      containers: [{name: manager, image: %s, args: ["--crd-pattern={{ .Values.crdPattern }}"]}]
`
	w.write("charts/cert-manager/Chart.yaml", "{apiVersion: v2, name: cert-manager, version: 1.21.1}")
	w.write("charts/cert-manager/templates/all.yaml", fmt.Sprintf(deployment, "cert-manager", "example.invalid/cert-manager-controller:v1.21.1"))
	w.write("charts/aso/Chart.yaml", "{apiVersion: v2, name: azure-service-operator, version: 2.20.0}")
	w.write("charts/aso/templates/all.yaml", fmt.Sprintf(deployment, operator.Name, "example.invalid/azureserviceoperator:v2.20.0")+`---
apiVersion: v1
kind: ServiceAccount
metadata: {name: azureserviceoperator-default, annotations: {{ toJson .Values.serviceAccount.annotations }} }
---
apiVersion: v1
kind: Secret
metadata: {name: aso-controller-settings}
stringData:
  AZURE_SUBSCRIPTION_ID: {{ .Values.azureSubscriptionID }}
  AZURE_CLIENT_ID: {{ .Values.azureClientID }}
  USE_WORKLOAD_IDENTITY_AUTH: {{ .Values.useWorkloadIdentityAuth | quote }}
`)
}

var operator = kube.Deployment.In(aso.Namespace, "azureserviceoperator-controller-manager")

// actPod does what the operator's pod would, once Helm has returned: it installs the
// definitions, and fails each ResourceGroup for a while before it succeeds.
func (s *apiServer) actPod() {
	definitions, tries := s.w.currentASO(), 0
	s.w.meanwhile(func(ctx context.Context) {
		if d, _ := s.Get(ctx, operator); !d.Exists() { // The test may be over.
			return
		}
		for _, crd := range definitions {
			if slices.Contains([]string{aso.Group.Name, aso.FleetMember.Name, aso.Extension.Name}, crd.Spec.Names.Kind) {
				_ = s.createDefinition(crd)
			}
		}
		if definitions != nil {
			_, definitions = s.setStatus(operator, jsondoc.MustParse(`{"replicas": 2, "readyReplicas": 2, "availableReplicas": 2}`)), nil
		}
		groups, _ := s.List(ctx, aso.Group.Beside(""), aso.Namespace)
		for _, o := range groups {
			status := condition("True", "Succeeded", "", o)
			if tries++; tries < 10 {
				status = condition("False", "Failed", "Warning", o).With("conditions.0.message", jsondoc.String("AADSTS70021: No matching federated identity record"))
			}
			_ = s.setStatus(o.Ref(), status)
		}
	})
}

type installed struct {
	Steps    []bootstrap.Step
	Links    []bootstrap.Link
	Plan     terraform.Summary
	Proven   bool
	Findings finding.List
}

func (w *workspace) bootstrap(exit int, flags string) (result installed) {
	w.Helper()
	w.akshift(exit, &result, strings.Fields("bootstrap --yes --poll-interval 100ms --timeout 2m "+flags)...)
	return result
}

func TestBootstrapCodeIsValid(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.writeCharts()
	example := func(name string) string { return testenv.Repo(t, "examples/"+name+".json")[0] }
	for dir, flags := range map[string]string{
		"local": example("sandbox-az"), "entra": example("platform-cilium") + " --for " + example("payments-prod"),
		"new": "management --new --location westeurope --scope subscription",
	} {
		w.bootstrap(0, flags+" --dir "+dir)
		w.run(0, "terraform", "-chdir="+dir, "init")
		w.run(0, "terraform", "-chdir="+dir, "fmt", "-check", "-diff")
		if verdict := jsondoc.MustParse(w.run(0, "terraform", "-chdir="+dir, "validate", "-json")); verdict.Get("diagnostics").Len() > 0 {
			t.Errorf("%s: %s", dir, verdict)
		}
	}
}

func TestBootstrap(t *testing.T) {
	t.Parallel()
	w, c := newWorkspace(t), testenv.Example(t, "sandbox-az")
	azure, s := w.serve(c), w.startAPIServer(new(envtest.Environment))
	w.writeCharts()
	s.actPod()
	const apply = "sandbox --dir aso --apply" + testCharts
	w.write("aso/team.auto.tfvars", `memory_limit_mib = 1000
		tags = { team = "platform" }
		aso_values = { replicaCount = 3, azureClientID = "mistaken", resources = { limits = { cpu = "1" } } }`)

	if first := w.bootstrap(0, apply); !first.Proven || !hasCode(first.Findings, finding.IssuerTurnsOn) || !strings.Contains(w.stderr, "the federated credential has not propagated") {
		t.Errorf("got %+v\n%s", first, w.stderr)
	}
	if updates := azure.Updates(c.ID()); len(updates) != 1 || len(aks.Diff(aks.KindCluster, aso.Comparable(c.Resource).Doc, updates[0])) != 2 {
		t.Errorf("the cluster got %v", updates)
	}
	writes := len(azure.Writes())
	second := w.bootstrap(0, apply)
	if len(second.Plan.Changes) > 0 || len(azure.Writes()) > writes || len(s.policies(aso.Namespace)) > 0 ||
		slices.ContainsFunc(second.Steps, func(s bootstrap.Step) bool { return s.State != bootstrap.Exists }) {
		t.Errorf("the second run gave %+v, and sent %v", second, azure.Writes()[writes:])
	}

	values := func(ref kube.Ref) jsondoc.Value { return jsondoc.MustParse(s.get(ref).Annotation("values")) }
	t.Run("a team's variables reach the operator", func(t *testing.T) {
		identity, _ := azure.Get(c.ID().GroupID().Child("providers", string(aks.KindIdentity), "id-aso-sandbox"))
		for path, want := range map[string]string{
			"resources.limits.memory": `"1000Mi"`, "go.memLimit": `"800MiB"`, "resources.limits.cpu": `"1"`, "replicaCount": "3",
			"azureClientID": identity.Property("clientId").String(),
		} {
			if got := values(operator).Get(path).String(); got != want {
				t.Errorf("%s is %s, want %s", path, got, want)
			}
		}
		if !identity.Doc.Get("tags.team").Is("platform") {
			t.Errorf("the identity is %s", identity.Doc)
		}
	})
	t.Run("the charts take the values", func(t *testing.T) {
		upstream := w.objects(string(testenv.Read(t, testenv.Shared(t, "chart-values/azure-service-operator-"+bootstrap.ASOChart.Version+".yaml")[0])))[0]
		for path, v := range values(operator).Leaves() {
			if known := upstream.At(path[:min(len(path), 2)]); !known.Exists() || len(path) == 1 && known.Type() != v.Type() {
				t.Errorf("the operator's chart has no %s like %s", path, v)
			}
		}
		schema := jsondoc.MustParse(string(testenv.Read(t, testenv.Shared(t, "chart-values/cert-manager.schema.json")[0])))
		for path, v := range values(kube.Deployment.In("cert-manager", "cert-manager")).Leaves() {
			if !schema.Field("$defs").Field("helm-values."+path.String()).Get("type").Is("boolean") || v.Type() != jsondoc.TypeBool {
				t.Errorf("cert-manager's chart has no %s like %s", path, v)
			}
		}
	})
	t.Run("a lost state is taken up again", func(t *testing.T) {
		w := w.forTest(t)
		w.write("other/team.auto.tfvars", w.read("aso/team.auto.tfvars"))
		if again := w.bootstrap(0, "sandbox --dir other --apply"+testCharts); len(again.Plan.Imports) != 3 || len(again.Plan.Changes) > 2 {
			t.Errorf("got %+v", again.Plan)
		}
	})
	t.Run("nothing is destroyed", func(t *testing.T) {
		if result := w.forTest(t).bootstrap(1, apply+" --force --role Owner"); !hasCode(result.Findings, finding.PlanDestroys) {
			t.Errorf("got %+v", result)
		}
	})
	t.Run("each link", func(t *testing.T) { s.in(w.forTest(t)).breakEachLink(azure, c.ID()) })
	t.Run("a pod out of memory", func(t *testing.T) {
		s := s.in(w.forTest(t))
		s.w.check(s.setStatus(operator, jsondoc.MustParse(`{"availableReplicas": 0}`)))
		s.create(fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s-1, namespace: %s}, spec: {containers: [{name: manager, image: i}]},
			status: {containerStatuses: [{name: manager, state: {waiting: {reason: CrashLoopBackOff}},
			lastState: {terminated: {reason: OOMKilled, exitCode: 137}}}]}}`, operator.Name, operator.Namespace))
		if found := s.w.bootstrap(1, "sandbox --check --context envtest").Findings; !strings.Contains(found[0].Remedy, "memory_limit_mib") {
			t.Errorf("got %v", found)
		}
	})
}

func (s *apiServer) breakEachLink(azure *twin.Server, cluster aks.ID) {
	w := s.w
	inAzure := func(id aks.ID, edits testenv.Edits) func() func() {
		return func() func() {
			sound, _ := azure.Get(id)
			azure.Put(edits.On(sound))
			return func() { azure.Put(sound) }
		}
	}
	inside := func(ref kube.Ref, patch string) func() func() {
		return func() func() {
			sound := s.get(ref)
			changed, err := s.Patch(w.Context(), ref, jsondoc.MustParse(patch))
			w.check(err)
			return func() {
				_, err := s.Patch(w.Context(), ref, changed.PatchTo(sound.With("metadata.resourceVersion", changed.Get("metadata.resourceVersion"))).Without("metadata.managedFields"))
				w.check(err)
			}
		}
	}
	available := func(n int) {
		w.check(s.setStatus(operator, jsondoc.Value{}.With("availableReplicas", jsondoc.Int(n))))
	}
	written := func(kind aks.Kind) aks.ID {
		writes := azure.Writes()
		return aks.ID(writes[slices.IndexFunc(writes, func(r twin.Request) bool { return aks.ID(r.Path).Kind() == kind })].Path)
	}
	federation, account := written(aks.KindFederation), kube.ServiceAccount.In(aso.Namespace, "azureserviceoperator-default")
	before := len(azure.Writes())
	for _, tc := range []struct {
		link  string
		spoil func() (mend func())
	}{
		{"", func() func() { return func() {} }},
		{"issuer", inAzure(cluster, testenv.Edits{"oidcIssuerProfile.enabled": "false"})},
		{"federated credential", inAzure(federation, testenv.Edits{"issuer": `"https://another/"`})},
		{"federated credential", inAzure(federation, testenv.Edits{"audiences": `["another"]`})},
		{"subject", inAzure(federation, testenv.Edits{"subject": `"system:serviceaccount:default:default"`})},
		{"client ID", inside(account, `{"metadata": {"annotations": {"azure.workload.identity/client-id": "another"}}}`)},
		{"client ID", inside(kube.Secret.In(aso.Namespace, aso.Settings), `{"stringData": {"AZURE_CLIENT_ID": "another"}}`)},
		{"roles", inAzure(written(aks.KindRoleAssignment), testenv.Edits{"principalId": `"another"`})},
		{"pods", func() func() { available(0); return func() { available(2) } }},
		{"CRDs", inside(operator, `{"spec": {"template": {"spec": {"containers": [{"name": "manager", "image": "i", "args": ["--crd-pattern=network.azure.com/*"]}]}}}}`)},
	} {
		mend := tc.spoil()
		var broken []string
		for _, link := range w.bootstrap(min(len(tc.link), 1), "sandbox --check --context envtest").Links {
			if link.Status == bootstrap.Broken {
				broken = append(broken, link.Name)
			}
		}
		if mend(); strings.Join(broken, ", ") != tc.link || len(azure.Writes()) > before {
			w.Errorf("broken are %q, want %q", broken, tc.link)
		}
	}
}

func TestBootstrapLooksFirst(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	azure, s := w.serve(testenv.Example(t, "sandbox-az")), w.startAPIServer(new(envtest.Environment))
	w.writeCharts()
	for _, tc := range []struct {
		labels, release string
		want            finding.Code
	}{
		{"{}", "v2.18.0", finding.UpgradeSkips},
		{"{}", "v2.21.0", finding.UpgradeSkips},
		{"{}", "v2.19.0", finding.OperatorInstalled},
		{"{cluster.x-k8s.io/provider: infrastructure-azure}", "v2.19.0", finding.OperatorOfCAPZ},
	} {
		s.create(fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s, namespace: default, labels: %s, annotations: {meta.helm.sh/release-name: theirs}},
			spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: m, image: "azureserviceoperator:%s"}]}}}}`,
			operator.Name, tc.labels, tc.release))
		if result := w.bootstrap(1, "sandbox --dir aso --apply"+testCharts); result.Findings[0].Code != tc.want || len(azure.Writes()) > 0 {
			t.Errorf("%s: got %v, and sent %v", tc.release, result.Findings, azure.Writes())
		}
	}
}

func TestBootstrapMakesACluster(t *testing.T) {
	slow(t)
	t.Parallel()
	w := newWorkspace(t)
	azure, s := w.serve(), w.startAPIServer(new(envtest.Environment))
	w.writeCharts()
	s.actPod()
	s.create(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: theirs, namespace: default},
		spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: m, image: cert-manager-controller}]}}}}`)
	const command = "hub --new --location westeurope --dir hub" + testCharts
	w.bootstrap(0, command)
	w.write("hub/terraform.tfvars", "service_cidr = \"172.20.0.0/20\"\ntags = { team = \"platform\" }")
	if result := w.bootstrap(0, command+" --apply"); !result.Proven || s.get(kube.Namespace.In("", "cert-manager")).Exists() {
		t.Errorf("got %+v, or a second cert-manager", result)
	}
	made, _ := azure.Get(aks.ClusterID(azure.Getenv("ARM_SUBSCRIPTION_ID"), "rg-hub", "hub"))
	if c := (&aks.Cluster{Resource: made}); !bootstrap.Prepared(c) || c.Network().Mode != aks.Overlay || c.Network().Engine != aks.Cilium {
		t.Errorf("made %s", made.Doc)
	}
	if !made.Property("networkProfile.dnsServiceIP").Is("172.20.0.10") || !made.Doc.Get("tags.team").Is("platform") {
		t.Errorf("the variables did not reach %s", made.Doc)
	}
}

func TestBootstrapAppliesOnlyWhatItLookedAt(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	azure, _ := w.serve(testenv.Example(t, "sandbox-az")), w.startAPIServer(new(envtest.Environment))
	w.writeCharts()
	for _, tc := range []struct {
		file, content string
		want          finding.Code
	}{
		{"terraform.tfvars", `namespace = "elsewhere"`, finding.PlanStrays},
		// --new would write this address, and so may the user.
		{"own.tf", "resource \"azurerm_resource_group\" \"management\" {\nname = \"own\"\nlocation = \"westeurope\"\n}", finding.PlanDestroys},
	} {
		dir := string(tc.want)
		w.write(dir+"/"+tc.file, tc.content)
		if result := w.bootstrap(1, "sandbox --apply --timeout 1s --dir "+dir+testCharts); !hasCode(result.Findings, tc.want) || len(azure.Writes()) > 1 {
			t.Errorf("%s: got %v, and sent %v", tc.file, result.Findings, azure.Writes())
		}
	}
}

func TestBootstrapWantsKubeloginBeforeAnyWrite(t *testing.T) {
	w := newWorkspace(t)
	azure := w.serve(testenv.Example(t, "sandbox-az"))
	terraform, err := exec.LookPath("terraform")
	w.check(err)
	w.env = append(w.env, "PATH="+t.TempDir())
	w.run(2, binary, "bootstrap", "hub", "--new", "--location", "westeurope", "--dir", "hub", "--apply", "--yes", "--terraform-bin", terraform)
	if !strings.Contains(w.stderr, "needs kubelogin") || len(azure.Writes()) > 0 {
		t.Errorf("Azure got %v: %s", azure.Writes(), w.stderr)
	}
}

// TestBootstrap shows that a login need not register a resource provider that is registered: the twin would refuse that.
func TestBootstrapRegistersOnlyWhatItNeeds(t *testing.T) {
	slow(t)
	t.Parallel()
	w := newWorkspace(t)
	azure, _ := w.serve(testenv.Example(t, "platform-cilium")), w.startAPIServer(new(envtest.Environment))
	w.env = append(w.env, "ARM_RESOURCE_PROVIDER_REGISTRATIONS=legacy") // As azurerm 4 has it by default.
	w.writeCharts()
	azure.Inject(twin.Fault{PathEndsWith: "/providers", Status: http.StatusOK, Body: `{"value": [
		{"namespace": "Microsoft.ManagedIdentity", "registrationState": "NotRegistered"},
		{"namespace": "Microsoft.Sql", "registrationState": "NotRegistered"}]}`})
	azure.Inject(twin.Fault{PathEndsWith: "/register", Status: http.StatusForbidden})
	command := testenv.Example(t, "platform-cilium").Name() + " --dir aso" + testCharts
	if steps := w.bootstrap(0, command).Steps; steps[0].State != bootstrap.Missing || len(azure.Writes()) > 0 {
		t.Errorf("the first step is %v, and Azure got %v", steps[0], azure.Writes())
	}
	w.run(2, binary, strings.Fields("bootstrap --apply --yes "+command)...)
	writes := azure.Writes()
	if len(writes) != 1 || !strings.HasSuffix(writes[0].Path, "/Microsoft.ManagedIdentity/register") || !strings.Contains(w.stderr, "permissions to register") {
		t.Errorf("Azure got %v: %s", writes, w.stderr)
	}
}
