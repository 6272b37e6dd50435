package bootstrap

import (
	"fmt"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/terraform/syntax"
)

// The addresses in the code.
const (
	identityAddress    = "azurerm_user_assigned_identity.aso"
	federationAddress  = "azurerm_federated_identity_credential.aso"
	grantsAddress      = "azurerm_role_assignment.aso"
	namespaceAddress   = "kubernetes_namespace_v1.aso"
	certManagerAddress = "helm_release.cert_manager"
	operatorAddress    = "helm_release.aso"
)

// Files returns the installation as Terraform, with a sample manifest. They depend on
// the options alone; what was seen is in [Install.Found].
func (in *Install) Files() []safefile.File {
	stack, stackVariables := in.stack()
	files := []safefile.File{
		{Name: "providers.tf", Data: in.providers().Bytes()},
		{Name: "variables.tf", Data: declare(append(in.variables(), stackVariables...))},
		{Name: "aso.tf", Data: in.operator().Bytes()},
	}
	if in.New {
		files = append(files, safefile.File{Name: "cluster.tf", Data: stack})
	}
	if in.firstRelease { // Terraform does not read the sample, so the folder's own stays, whatever it says.
		return files
	}
	sample := "# To try the operator, apply this file to the cluster that runs it.\n" + string(manifest.YAML(in.sample("aso-sample").Value))
	return append(files, safefile.File{Name: "sample.yaml", Data: []byte(sample)})
}

// Ignore keeps a local state out of the user's repository.
var Ignore = safefile.File{Name: ".gitignore", Data: []byte("# The state holds the cluster's credentials.\n*.tfstate\n*.tfstate.*\n.terraform/\n")}

// cluster returns an attribute of the cluster.
func (in *Install) cluster(attribute string) syntax.Expr {
	if in.New {
		return syntax.Expr(clusterAddress + "." + attribute)
	}
	return syntax.Expr("data.azurerm_kubernetes_cluster.management." + attribute)
}

func body() *syntax.Body { return new(syntax.Body) }

// key returns that of a grant in the code. It does not change when others come and go.
func (in *Install) key(g Grant) string {
	switch scope := g.Scope; {
	case scope.Equal(in.Cluster.ID().SubscriptionID()):
		return g.Role + " on the subscription"
	case scope.Equal(in.Cluster.ID().GroupID()):
		return g.Role + " on the cluster's group"
	case scope.Kind() == aks.KindGroup && scope.Subscription() == in.Cluster.ID().Subscription():
		return g.Role + " on " + scope.Name()
	}
	return fmt.Sprintf("%s on %s/%s/%s", g.Role, g.Scope.Subscription(), g.Scope.Group(), strings.TrimPrefix(g.Scope.Parent().Name()+"/", g.Scope.Group()+"/")+g.Scope.Name())
}

func (in *Install) scope(id aks.ID) syntax.Expr {
	const subscription = "data.azurerm_client_config.current.subscription_id"
	switch {
	case id.Equal(in.Cluster.ID().SubscriptionID()):
		return syntax.Template("/subscriptions/", subscription, "")
	case id.Equal(in.Cluster.ID().GroupID()):
		return syntax.Template("/subscriptions/", subscription+"}/resourceGroups/${"+in.cluster("resource_group_name"), "")
	}
	return syntax.String(id)
}

func (in *Install) operator() *syntax.Body {
	f := body()
	f.Block("data", "azurerm_client_config", "current")
	if !in.New {
		f.Block("data", "azurerm_kubernetes_cluster", "management").Set("name", "var.cluster_name").Set("resource_group_name", "var.resource_group_name").
			Block("lifecycle").Block("postcondition").Set("condition", "self.oidc_issuer_enabled").
			Set("error_message", `"The OIDC issuer is off. Turn it on with akshift bootstrap --apply, or in the code that owns the cluster."`)
	}
	identity := f.Block("resource", "azurerm_user_assigned_identity", "aso").
		Set("name", "var.identity_name").Set("resource_group_name", in.cluster("resource_group_name")).Set("location", "var.location")

	grants := body()
	for _, g := range in.Grants {
		grants.Set(in.key(g), syntax.Object(body().Set("role", syntax.String(g.Role)).Set("scope", in.scope(g.Scope))))
	}
	assignments := syntax.Map(grants)
	if !in.firstRelease {
		identity.Set("tags", "var.tags")
		assignments = syntax.Call("merge", "var.role_assignments", assignments)
	}
	f.Block("resource", "azurerm_role_assignment", "aso").Set("for_each", assignments).Gap().
		Set("scope", "each.value.scope").Set("role_definition_name", "each.value.role").Set("principal_id", identityAddress+".principal_id").Gap().
		Comment("Without this, Azure refuses an identity that Entra ID has not replicated yet.").Set("principal_type", `"ServicePrincipal"`)

	f.Block("resource", "azurerm_federated_identity_credential", "aso").
		Set("name", syntax.String(federationName)).Set("user_assigned_identity_id", identityAddress+".id").
		Set("issuer", in.cluster("oidc_issuer_url")).Set("audience", syntax.Strings(audience)).
		Set("subject", syntax.Template("system:serviceaccount:", "var.namespace", ":"+serviceAccount))

	var admitted []syntax.Expr
	if in.New {
		admitted = append(admitted, adminAddress)
	}
	after := func(b *syntax.Body, addresses ...syntax.Expr) {
		if addresses = append(addresses, admitted...); len(addresses) > 0 {
			b.Gap().Set("depends_on", syntax.List(addresses...))
		}
	}
	release := func(b *syntax.Body, name, namespace, chart syntax.Expr) *syntax.Body {
		return b.Set("name", name).Set("namespace", namespace).
			Set("repository", chart+".repository").Set("chart", chart+".name").Set("version", chart+".version").Gap().
			Comment("With this, an install that failed goes on where it stopped.").Set("upgrade_install", "var.take_over_releases").Set("timeout", "600").Gap()
	}
	certManager := f.Block("resource", "helm_release", "cert_manager").Set("count", "var.install_cert_manager ? 1 : 0").Gap()
	release(certManager, `"cert-manager"`, `"cert-manager"`, "var.cert_manager_chart").Set("create_namespace", "true").Gap().
		Set("values", in.encoded("var.cert_manager_values", certManagerValues))
	after(certManager)

	namespace := f.Block("resource", "kubernetes_namespace_v1", "aso").Set("count", "var.create_namespace ? 1 : 0")
	namespace.Block("metadata").Set("name", "var.namespace")
	after(namespace)

	operator := release(f.Block("resource", "helm_release", "aso"), "var.release_name", "var.namespace", "var.aso_chart").
		Set("values", in.encoded("var.aso_values", in.operatorValues()))
	after(operator, certManagerAddress, namespaceAddress, federationAddress, grantsAddress)

	f.Block("output", "client_id").Set("description", `"The operator's identity, for credential Secrets"`).Set("value", identityAddress+".client_id")
	return f
}
