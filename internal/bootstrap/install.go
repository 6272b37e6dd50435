// Package bootstrap installs Azure Service Operator (ASO) on a cluster with workload
// identity, proves that it works, and checks installations that others made.
package bootstrap

import (
	"cmp"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

// What the chart and Entra ID fix.
const (
	serviceAccount     = "azureserviceoperator-default"
	audience           = "api://AzureADTokenExchange"
	clientIDAnnotation = "azure.workload.identity/client-id"
	releaseName        = "aso2"
	federationName     = "aso"
)

// basePatterns name the definitions that adopting a cluster needs.
var basePatterns = []string{"resources.azure.com/*", "containerservice.azure.com/*", "kubernetesconfiguration.azure.com/*"}

// Spec says what to install.
type Spec struct {
	Namespace string
	// For lists the clusters that the operator is to manage.
	For []*aks.Cluster
	// Subscription grants Role on the whole subscription.
	Subscription bool
	Role         string
	// Patterns name more definitions to install.
	Patterns         []string
	ASO, CertManager Chart
	// New is set if the cluster is to be made too, and NewIn if the user named its subscription.
	New   bool
	NewIn string
}

// Install is an installation on one cluster.
type Install struct {
	Spec
	Cluster *aks.Cluster
	// Identity is the operator's. Each cluster has its own, as one can trust only 20 issuers.
	Identity aks.ID
	Grants   []Grant

	// firstRelease is set to give the code as akshift's first release wrote it.
	firstRelease bool
}

// New returns the installation for a cluster.
func New(c *aks.Cluster, spec Spec) *Install {
	spec.Namespace = cmp.Or(spec.Namespace, aso.Namespace)
	in := &Install{Spec: spec, Cluster: c, Identity: c.ID().GroupID().Child("providers", string(aks.KindIdentity), "id-aso-"+c.Name())}
	in.Grants = in.grants()
	return in
}

func subject(namespace, account string) string {
	return "system:serviceaccount:" + namespace + ":" + account
}

// Subject returns the operator's name in the tokens of the cluster.
func (in *Install) Subject() string { return subject(in.Namespace, serviceAccount) }

// Pattern returns the chart's crdPattern.
func (in *Install) Pattern() string {
	asked := strings.FieldsFunc(strings.Join(in.Patterns, ";"), func(r rune) bool { return r == ';' })
	if slices.Contains(asked, "*") {
		return "*"
	}
	return strings.Join(xslices.Unique(slices.Concat(basePatterns, asked)), ";")
}

// workloadIdentity is the settings that workload identity needs.
var workloadIdentity = aks.Changes{
	{Path: jsondoc.Split("properties.oidcIssuerProfile.enabled"), To: jsondoc.Bool(true)},
	{Path: jsondoc.Split("properties.securityProfile.workloadIdentity.enabled"), To: jsondoc.Bool(true)},
}

// Prepared reports whether a cluster has the OIDC issuer and workload identity.
func Prepared(c *aks.Cluster) bool { return workloadIdentity.ShownBy(c) }

// Findings returns what to know before installing.
func (in *Install) Findings() (found finding.List) {
	c := in.Cluster
	if !Prepared(c) {
		message := "The OIDC issuer will be turned on. That cannot be undone, and restarts the API server. If Terraform manages the cluster, make the same change in its code, or its next plan will replace the cluster."
		if c.Issuer() != "" {
			message = "Workload identity will be turned on. If code manages the cluster, make the same change there, or its next apply will turn workload identity off again."
		}
		found.Add(finding.New(finding.IssuerTurnsOn, c.Name(), "%s", message))
		if owner := c.CAPZOwner(); owner != "" {
			found.Add(finding.New(finding.ManagedElsewhere, c.Name(), "The cluster's tags show that the Cluster API cluster %s manages it.", owner).
				Fix("Set oidcIssuerProfile.enabled and securityProfile.workloadIdentity.enabled in its CAPZ control plane object, and run this command again."))
		}
	}
	if in.Pattern() == "*" && c.Doc.Get("sku.tier").Is("Free", "") {
		found.Add(finding.New(finding.AllCRDs, c.Name(), "The CRD pattern is *, and the cluster is on the Free tier."))
	}
	return append(found, in.rights()...)
}
