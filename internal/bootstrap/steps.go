package bootstrap

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/shell"
)

// Step is a part of the installation.
type Step struct {
	Title string `json:"title"`
	State State  `json:"state"`
	// Commands do the same in a POSIX shell, if those of every step are run in order. One that needs
	// the output of another does not run if that was empty.
	Commands []string `json:"commands"`
}

// State says whether a part exists.
type State string

// The states.
const (
	Exists  State = "exists"
	Missing State = "missing"
	Unknown State = "unknown"
)

func state(known, exists bool) State {
	switch {
	case !known:
		return Unknown
	case exists:
		return Exists
	}
	return Missing
}

// Steps returns the parts of the installation, and which of them were seen.
func (in *Install) Steps(seen *Seen) []Step {
	id := in.Cluster.ID()
	where := shell.Join("--subscription", id.Subscription(), "-g", id.Group())
	cluster, identity := where+" -n "+shell.Quote(id.Name()), where+" -n "+shell.Quote(in.Identity.Name())
	var steps []Step
	// What is needed whether or not a part exists comes after what makes it.
	add := func(title string, state State, makes string, always ...string) {
		if state != Exists {
			always = slices.Insert(always, 0, makes)
		}
		steps = append(steps, Step{title, state, append([]string{}, always...)})
	}
	shown := func(variable, command, query string) string {
		return fmt.Sprintf("%s=$(az %s --query %s -o tsv)", variable, command, query)
	}

	for _, provider := range in.resourceProviders() {
		registered := slices.ContainsFunc(seen.Providers, func(name string) bool { return strings.EqualFold(name, provider) })
		add("The resource provider "+provider, state(seen.Providers != nil, registered),
			shell.Join("az", "provider", "register", "--subscription", id.Subscription(), "--namespace", provider, "--wait"))
	}
	title, prepare := "The OIDC issuer and workload identity", "az aks update "+cluster+" --enable-oidc-issuer --enable-workload-identity"
	if in.New {
		title, prepare = "A resource group, a network, and a cluster with workload identity", "# Pass --dir for the Terraform that creates these."
	}
	connect := []string{
		// The Azure CLI spells the property otherwise than Azure does, and a query minds letter case.
		shown("issuer", "aks show "+cluster, "oidcIssuerProfile.issuerUrl"),
		// With a kubeconfig of their own, the Helm commands can reach no other cluster.
		"kubeconfig=$(mktemp -d)/config", "az aks get-credentials " + cluster + ` --file "${kubeconfig:?}"`,
	}
	if in.Entra() { // Or Helm would ask for a device code.
		connect = append(connect, `kubelogin convert-kubeconfig --login azurecli --kubeconfig "${kubeconfig:?}"`)
	}
	add(title, state(!in.New || seen.Azure, Prepared(in.Cluster) && (!in.New || seen.Created)), prepare, connect...)
	add("The identity "+in.Identity.Name(), state(seen.Azure, seen.Identity.Doc.Exists()),
		"az identity create "+identity+" -l "+shell.Quote(in.Cluster.Location()),
		shown("client", "identity show "+identity, "clientId"), shown("principal", "identity show "+identity, "principalId"), shown("tenant", "identity show "+identity, "tenantId"))
	for _, g := range in.Grants {
		add(g.String(), state(seen.Azure, seen.assignment(g) != ""),
			`az role assignment create --assignee-object-id "${principal:?}" --assignee-principal-type ServicePrincipal `+
				shell.Join("--role", g.Role, "--scope", string(g.Scope), "--subscription", g.Scope.Subscription()))
	}
	trusted := slices.ContainsFunc(seen.Federations, func(f aks.Resource) bool {
		return trusts(f, in.Cluster) && f.Property("subject").Text() == in.Subject()
	})
	add("A federated credential for "+in.Subject(), state(seen.Azure, trusted), "az identity federated-credential create "+where+" "+
		shell.Join("--identity-name", in.Identity.Name(), "-n", federationName, "--subject", in.Subject(), "--audiences", audience)+` --issuer "${issuer:?}"`)
	add("cert-manager", state(seen.Kubernetes, seen.CertManager), seen.helm("cert-manager", "cert-manager", in.CertManager, certManagerValues))
	add("Azure Service Operator "+in.ASO.Version+", with the CRDs "+in.Pattern(), state(seen.Kubernetes, seen.Operator.Exists() && sameRelease(seen.release(), in.ASO.Version)),
		seen.helm(cmp.Or(seen.Operator.Annotation(helmRelease), releaseName), in.Namespace, in.ASO, in.operatorValues()))
	if id.Subscription() == AnySubscription { // No command would be complete.
		for i := range steps {
			steps[i].Commands = []string{}
		}
	}
	return steps
}

// helm returns the command for a release. An upgrade replaces all the values of one that
// exists, so after too short a look it is an install, which would fail.
func (s *Seen) helm(release, namespace string, c Chart, values []value) string {
	command := "helm install "
	if s.whole() {
		command = "helm upgrade --install "
	}
	from := []string{c.Name, "--repo", c.Repository, "--version", c.Version}
	switch {
	case c.Repository == "":
		from = from[:1]
	case strings.HasPrefix(c.Repository, "oci://"):
		from = []string{c.Repository + "/" + c.Name, "--version", c.Version}
	}
	words := slices.Concat([]string{release}, from, []string{"-n", namespace, "--create-namespace", "--wait", "--timeout", "10m"})
	return command + shell.Join(words...) + ` --kubeconfig "${kubeconfig:?}"` + options(values)
}
