package cli

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/operator"
)

// operatorFlags are those of adopt for the routes to ASO and CAPZ.
type operatorFlags struct {
	operator.Options
	kube kubeFlags
	pace pace
}

func (f *operatorFlags) declare(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.Manage, "manage", false, "run stage two: let the operator write to Azure, provided that this changes nothing; needs --apply, "+
		"or --dir for GitOps")
	flags.StringVarP(&f.Namespace, "namespace", "n", "", "the `NAMESPACE` of the objects; by default the manifests have none, "+
		"and the context's namespace applies")
	flags.StringToStringVar(&f.Labels, "label", nil, "add a label to every object: `KEY=VALUE`; can be repeated")
	flags.Lookup("label").DefValue = "" // Or help says "default []".
	flags.StringVar(&f.Credential, "credential-secret", "", "the `SECRET` with the operator's Azure credential; by default aso-credential, "+
		"or else the operator's global credential")
	flags.BoolVar(&f.OmitSecrets, "omit-secrets", false, "do not add Secret references for passwords, which Azure never returns")
	oneOf(cmd, &f.Version, "aso-version", "the ASO API `VERSION` of the objects, by default the first that the management cluster serves", aso.Versions...)
	flags.StringVar(&f.Login.ClientID, "client-id", "", "with capz-legacy, the client `ID` of CAPZ's workload identity")
	flags.StringVar(&f.Login.TenantID, "tenant-id", "", "with capz-legacy, the tenant `ID` of CAPZ's workload identity")
	f.kube.declare(cmd, "the management cluster, by default the current one")
	f.pace.declare(cmd, 2*time.Second, 10*time.Minute, "the operators")
}

func (f *operatorFlags) check(o *adoptCommand) error {
	f.Route = o.to.Route
	if f.Route == nil {
		return only(o.cmd, false, "ASO and CAPZ", "manage", "namespace", "label", "credential-secret", "omit-secrets", "aso-version", "client-id", "tenant-id", "own")
	}
	legacy := f.Route.WritesAtOnce()
	switch {
	case f.Manage && legacy:
		return usagef("capz-legacy has no read-only stage, and manages the cluster from the start: remove --manage")
	case f.Manage && !o.consent.apply && o.opts.Dir == "":
		return usagef("--manage needs --apply, or --dir for GitOps")
	case f.Version != "" && !slices.Contains(f.Route.Versions, f.Version):
		return usagef("--to %s cannot use %s: choose %s, or pass --to aso", o.to.Name, f.Version, strings.Join(f.Route.Versions, " or "))
	case legacy && o.consent.apply && (f.Login.ClientID == "" || f.Login.TenantID == ""):
		return usagef("--apply needs the identity that CAPZ logs in with: pass --client-id and --tenant-id")
	}
	errs := []error{
		only(o.cmd, legacy, "--to capz-legacy", "client-id", "tenant-id", "own"),
		only(o.cmd, !legacy, "targets other than capz-legacy, which logs in with --client-id", "credential-secret"),
		kubeName("name", o.opts.Name, validation.IsDNS1123Label), kubeName("namespace", f.Namespace, validation.IsDNS1123Label),
		kubeName("credential-secret", f.Credential, validation.IsDNS1123Subdomain), f.pace.check(),
	}
	for key, value := range f.Labels {
		errs = append(errs, kubeName("label", key, validation.IsQualifiedName), kubeName("label", value, validation.IsValidLabelValue))
	}
	return cmp.Or(errs...)
}

// kubeName refuses a flag's value that Kubernetes would.
func kubeName(flag, value string, problems func(string) []string) error {
	if found := problems(value); value != "" && len(found) > 0 {
		rule, _, _ := strings.Cut(found[0], " (e.g.")
		return usagef("--%s %s is not valid in Kubernetes: %s", flag, value, rule)
	}
	return nil
}
