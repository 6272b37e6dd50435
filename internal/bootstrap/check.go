package bootstrap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/azure"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/shell"
	"github.com/akshift/akshift/internal/xslices"
)

// Link is one of those between a cluster and an operator that works.
type Link struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
}

// Status is the result of checking a link.
type Status string

// The statuses.
const (
	Holds     Status = "ok"
	Broken    Status = "broken"
	Unchecked Status = "unchecked"
	// Unused is for a link that an operator with a client secret does without.
	Unused Status = "unused"
)

// chain is the work of [Install.Check].
type chain struct {
	*Install
	Seen
	azure *azure.Client
	kube  *kube.Client
	// account is the operator's ServiceAccount.
	account kube.Object
	// noInside and noIdentity say why that side is not known.
	noInside, noIdentity error
}

// verdict is the result of a link, with a remedy for this very case if it is broken.
type verdict struct {
	Status
	detail, remedy string
}

func ok(format string, args ...any) verdict { return verdict{Holds, fmt.Sprintf(format, args...), ""} }
func broken(format string, args ...any) verdict {
	return verdict{Broken, fmt.Sprintf(format, args...), ""}
}
func unknown(err error) verdict { return verdict{Unchecked, err.Error(), ""} }

func (v verdict) fix(format string, args ...any) verdict {
	v.remedy = fmt.Sprintf(format, args...)
	return v
}

// Check follows the chain of any installation, and writes nothing. Either client may be
// nil, with the reason in unreached.
func (in *Install) Check(ctx context.Context, az *azure.Client, inside *kube.Client, unreached error) (links []Link, found finding.List) {
	c := &chain{Install: in, azure: az, kube: inside, noInside: unreached}
	c.read(ctx)
	for _, link := range []struct {
		name  string
		code  finding.Code
		check func(context.Context) verdict
		// federated is set for a link that only workload identity needs.
		federated bool
	}{
		{"issuer", finding.LinkIssuer, c.issuer, true},
		{"federated credential", finding.LinkFederation, c.federation, true},
		{"subject", finding.LinkSubject, c.subject, true},
		{"client ID", finding.LinkClientID, c.clientID, true},
		{"roles", finding.LinkRoles, c.roles, false},
		{"pods", finding.LinkPods, c.pods, false},
		{"CRDs", finding.LinkCRDs, c.definitions, false},
	} {
		v := verdict{Status: Unused, detail: "ASO logs in with a client secret or a certificate"}
		if !link.federated || !c.hasSecret() {
			v = link.check(ctx)
		}
		links = append(links, Link{link.name, v.Status, v.detail})
		switch v.Status {
		case Broken:
			f := finding.New(link.code, link.name, "This check failed: %s.", v.detail)
			found.Add(f.Fix("%s", cmp.Or(v.remedy, f.Remedy)))
		case Unchecked:
			f := finding.New(finding.LinkUnchecked, link.name, "Not checked: %s.", v.detail)
			if c.azure == nil {
				v.remedy = "Give the cluster's name instead of a file, so that akshift can read Azure and the cluster."
			}
			// Links that one cause hides share a finding.
			if i := slices.IndexFunc(found, func(g finding.Finding) bool { return g.Message == f.Message }); i >= 0 {
				found[i].Subject += ", " + link.name
			} else {
				found.Add(f.Fix("%s", cmp.Or(v.remedy, f.Remedy)))
			}
		case Holds, Unused:
		}
	}
	return links, found
}

// kubectl returns a kubectl command that names the cluster.
func (c *chain) kubectl(args ...string) string {
	return kube.Command(c.kube.Kubectl(), c.Cluster.ID(), args...)
}

// hasSecret reports whether ASO logs in with a client secret or a certificate.
func (c *chain) hasSecret() bool {
	return c.Settings.Data("AZURE_CLIENT_SECRET")+c.Settings.Data("AZURE_CLIENT_CERTIFICATE") != ""
}

func (c *chain) read(ctx context.Context) {
	if c.kube != nil {
		c.noInside = c.LookInside(ctx, c.kube, "")
	}
	if c.noInside == nil && c.Operator.Exists() {
		c.account, c.noInside = c.kube.Get(ctx, kube.ServiceAccount.In(c.Operator.Namespace(), c.accountName()))
	}
	if c.azure == nil {
		c.noIdentity = azure.ErrOffline
		return
	}
	identity, err := c.findIdentity(ctx)
	if c.noIdentity = err; err == nil {
		c.noIdentity = c.LookInAzure(ctx, c.azure, identity, append(c.Scopes(), c.operatorSubscription()))
	}
}

// operatorSubscription returns the one in which the operator makes resources.
func (c *chain) operatorSubscription() aks.ID {
	return aks.SubscriptionID(cmp.Or(c.Settings.Data("AZURE_SUBSCRIPTION_ID"), c.Cluster.ID().Subscription()))
}

// findIdentity returns the managed identity that the operator names in its Secret or
// its service account, or else the one that akshift would have made.
func (c *chain) findIdentity(ctx context.Context) (aks.ID, error) {
	named := []string{c.Settings.Data("AZURE_CLIENT_ID"), c.account.Annotation(clientIDAnnotation)}
	var identities []aks.Resource
	for _, subscription := range slices.CompactFunc([]aks.ID{c.Cluster.ID().SubscriptionID(), c.operatorSubscription()}, aks.ID.Equal) {
		more, err := c.azure.List(ctx, subscription, aks.KindIdentity)
		if err != nil {
			return "", err
		}
		identities = append(identities, more...)
	}
	for _, clientID := range named {
		has := func(identity aks.Resource) bool { return clientID != "" && identity.Property("clientId").Is(clientID) }
		if identity, found := xslices.Find(identities, has); found {
			return identity.ID(), nil
		}
	}
	if _, found := aks.Among(identities, c.Install.Identity); found {
		return c.Install.Identity, nil
	}
	if clientID := cmp.Or(named...); clientID != "" {
		return "", fmt.Errorf("no managed identity in the subscription has the client ID %s, which may belong to an app registration", clientID)
	}
	return "", errors.New("ASO has no client ID in its settings Secret or on its service account")
}

func (c *chain) issuer(context.Context) verdict {
	if c.Cluster.Issuer() == "" {
		return broken("the cluster's OIDC issuer is off")
	}
	return ok("%s", c.Cluster.Issuer())
}

// wantedSubject returns the operator's name in its tokens.
func (c *chain) wantedSubject() string {
	if !c.Operator.Exists() {
		return c.Subject()
	}
	return subject(c.Operator.Namespace(), c.accountName())
}

func (c *chain) accountName() string {
	return cmp.Or(c.Operator.Get("spec.template.spec.serviceAccountName").Text(), "default")
}

// federate returns the remedy of one more federated credential. The command overwrites
// one of the same name, which another cluster may depend on.
func (c *chain) federate() string {
	id, name := c.Seen.Identity.ID(), federationName
	for n := 2; slices.ContainsFunc(c.Federations, func(f aks.Resource) bool { return strings.EqualFold(f.Name(), name) }); n++ {
		name = fmt.Sprintf("%s-%d", federationName, n)
	}
	return "Add a federated credential. Anyone who can run a pod with that service account can then act as the identity: `az identity federated-credential create " + shell.Join("--subscription", id.Subscription(), "-g", id.Group(), "--identity-name", id.Name(),
		"-n", name, "--issuer", c.Cluster.Issuer(), "--subject", c.wantedSubject(), "--audiences", audience) + "`"
}

func (c *chain) trusting() []aks.Resource {
	return xslices.Filter(c.Federations, func(f aks.Resource) bool { return trusts(f, c.Cluster) })
}

func (c *chain) federation(context.Context) verdict {
	switch {
	case c.Cluster.Issuer() == "":
		return unknown(errors.New("the cluster has no OIDC issuer"))
	case c.noIdentity != nil:
		return unknown(c.noIdentity)
	case len(c.trusting()) == 0:
		return broken("%s has no federated credential for the cluster's issuer with the audience %s", c.Seen.Identity.Name(), audience).fix("%s", c.federate())
	}
	return ok("%s trusts the issuer", c.Seen.Identity.Name())
}

func (c *chain) subject(context.Context) verdict {
	subjects := xslices.Map(c.trusting(), func(f aks.Resource) string { return f.Property("subject").Text() })
	switch {
	case c.noInside != nil:
		return unknown(c.noInside)
	case len(subjects) == 0:
		return unknown(errors.New("no federated credential for the cluster's issuer was found"))
	case !slices.Contains(subjects, c.wantedSubject()):
		return broken("ASO runs as %s, but the federated credential is for %s", c.wantedSubject(), strings.Join(subjects, ", ")).fix("%s", c.federate())
	}
	return ok("%s", c.wantedSubject())
}

func (c *chain) clientID(context.Context) verdict {
	want, inSecret, onAccount := c.Seen.Identity.Property("clientId"), c.Settings.Data("AZURE_CLIENT_ID"), c.account.Annotation(clientIDAnnotation)
	switch {
	case cmp.Or(c.noInside, c.noIdentity) != nil:
		return unknown(cmp.Or(c.noInside, c.noIdentity))
	case !c.Operator.Exists():
		return unknown(errors.New("ASO is not installed"))
	case !c.account.Exists():
		return broken("the service account of ASO's pods does not exist")
	// The chart needs no annotation, so only where akshift wrote one is it missed.
	case !want.Is(onAccount) && (onAccount != "" || c.Seen.Identity.ID().Equal(c.Install.Identity)):
		return broken("the service account is annotated with the client ID %q, but the client ID of %s is %s", onAccount, c.Seen.Identity.Name(), want.Text()).
			fix("Correct the annotation. Every pod that starts with this service account then gets that identity, until the next Helm upgrade overwrites the annotation: `%s`",
				c.kubectl("annotate", "--overwrite", "serviceaccount", "-n", c.account.Namespace(), c.account.Name(), clientIDAnnotation+"="+want.Text()))
	case inSecret == "":
		return unknown(fmt.Errorf("the Secret %s has no AZURE_CLIENT_ID, so each namespace or object needs its own credential", aso.Settings))
	case !want.Is(inSecret):
		return broken("the Secret %s has the client ID %s, but the client ID of %s is %s", aso.Settings, inSecret, c.Seen.Identity.Name(), want.Text())
	case c.Settings.Data("USE_WORKLOAD_IDENTITY_AUTH") != "true":
		return broken("the Secret %s does not set USE_WORKLOAD_IDENTITY_AUTH to true", aso.Settings)
	}
	return ok("%s", want.Text())
}

func (c *chain) pods(ctx context.Context) verdict {
	switch available := c.Operator.Get("status.availableReplicas").Int(); {
	case c.noInside != nil:
		return unknown(c.noInside)
	case !c.Operator.Exists():
		return broken("ASO's Deployment was not found in any namespace")
	case available > 0:
		return ok("%d available in %s", available, c.Operator.Namespace())
	}
	why := "no pod is available"
	pods, _ := c.kube.List(ctx, kube.Pod, c.Operator.Namespace()) // They only add the reason.
	for _, pod := range pods {
		if reason := pod.Get("status.containerStatuses.0.state.waiting.reason").Text(); reason != "" && strings.HasPrefix(pod.Name(), c.Operator.Name()) {
			why = "the pod " + pod.Name() + " is in " + reason
			if pod.Get("status.containerStatuses.0.lastState.terminated.reason").Is("OOMKilled") {
				return broken("%s, because it ran out of memory", why).
					fix("Raise the Terraform variable memory_limit_mib, or the chart's resources.limits.memory and go.memLimit.")
			}
		}
	}
	if !c.CertManager {
		why += ", and cert-manager is not installed"
	}
	return broken("%s", why).fix("Read ASO's log with `%s`, and check the events of its pods.", c.kubectl("logs", "-n", c.Operator.Namespace(), "deployment/"+c.Operator.Name()))
}

func (c *chain) definitions(ctx context.Context) verdict {
	if c.noInside != nil {
		return unknown(c.noInside)
	}
	// Whatever the operator was told to install, or else what adopting a cluster needs.
	patterns := c.Patterns
	for _, container := range c.Operator.Get("spec.template.spec.containers").Items() {
		for _, arg := range container.Get("args").Texts() {
			if pattern, is := strings.CutPrefix(arg, "--crd-pattern="); is && pattern != "" {
				patterns = append(slices.Clip(patterns), pattern)
			}
		}
	}
	pattern := cmp.Or(strings.Join(patterns, ";"), aso.Group.Group+"/"+aso.Group.Name+";"+aso.Cluster.Group+"/"+aso.Cluster.Name)
	switch missing, err := missingDefinitions(ctx, c.kube, pattern); {
	case err != nil:
		return unknown(err)
	case len(missing) > 0:
		return broken("no installed CRD matches %s", strings.Join(missing, ", "))
	}
	return ok("%s", pattern)
}
