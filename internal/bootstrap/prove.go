package bootstrap

import (
	"context"
	"crypto/rand"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aso"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/xslices"
)

// sample returns a ResourceGroup that the operator's roles suffice for: one that makes
// a group of its own name, or else one that observes a group that exists.
func (in *Install) sample(name string) kube.Object {
	o := kube.New(aso.Group.Beside("").In(in.Namespace, name)).Set("spec.location", jsondoc.String(in.Cluster.Location()))
	if in.Subscription {
		return aso.WithPolicy(o, aso.Manage)
	}
	return aso.WithPolicy(o, aso.Skip).Set("spec.azureName", jsondoc.String(in.observable(in.Grants).Name()))
}

// until calls lacks until that returns "". At the time limit it returns a finding.
func (j *job) until(ctx context.Context, subject string, lacks func() string) (finding.List, error) {
	var why string
	err := j.Pace.Until(ctx, func() (bool, error) {
		said := why
		why = lacks()
		if why != "" && why != said && ctx.Err() == nil {
			j.Progress.Waiting("%s", why)
		}
		return why == "", ctx.Err()
	})
	if err != nil || why == "" {
		return nil, err
	}
	return finding.List{finding.New(finding.NotReady, subject, "After %s, %s.", j.Pace.Timeout, why).
		Fix("Run the same command again, or find the cause with `akshift bootstrap --check`.")}, nil
}

// admitted waits until a new cluster lets its maker in.
func (j *job) admitted(ctx context.Context) (finding.List, error) {
	return j.until(ctx, j.Cluster.Name(), func() string {
		if _, err := j.inside.List(ctx, kube.Namespace, ""); err != nil {
			return "you cannot access the cluster yet, because a new role assignment takes a few minutes to propagate: " + err.Error()
		}
		return ""
	})
}

// proofLabel marks the object of a proof, so that an interrupted one is taken up again.
const proofLabel = "akshift/proof"

// prove waits for the operator, and has it log in to Azure and act on a resource group.
// It leaves neither the object nor a group that it made.
func (j *job) prove(ctx context.Context) (finding.List, error) {
	sample := j.install.sample("akshift-proof-"+strings.ToLower(rand.Text()[:10])).Set("metadata.labels", jsondoc.Object(jsondoc.Fields{proofLabel: jsondoc.String("true")}))
	// The pod installs the definitions after Helm has returned, and then starts anew.
	left, err := j.until(ctx, j.Cluster.Name(), func() string {
		missing, err := missingDefinitions(ctx, j.inside, j.install.Pattern())
		if err == nil && len(missing) > 0 {
			return "ASO has not installed the CRDs for " + strings.Join(missing, ", ") + " yet"
		}
		if err == nil {
			err = j.inside.DryRun(ctx, sample)
		}
		if err != nil {
			return "ASO's webhook is not responding yet: " + err.Error()
		}
		return ""
	})
	if err != nil || len(left) > 0 {
		return left, err
	}
	earlier, err := j.inside.List(ctx, sample.Ref().Type, j.install.Namespace)
	if err != nil {
		return nil, err
	}
	for _, o := range earlier {
		if o.Label(proofLabel) != "" && strings.HasPrefix(o.Name(), "akshift-proof-") {
			if left, err := j.remove(ctx, o.Ref()); err != nil || len(left) > 0 {
				return left, err
			}
		}
	}

	if _, err := j.inside.Apply(ctx, sample); err != nil {
		return nil, err
	}
	left, err = j.until(ctx, sample.Ref().String(), func() string {
		o, err := j.inside.Get(ctx, sample.Ref())
		if err != nil {
			return err.Error()
		}
		return unproven(o)
	})
	if err != nil || len(left) > 0 {
		return left, err
	}
	return j.remove(ctx, sample.Ref())
}

// unproven says why the test ResourceGroup has not reached Succeeded, or returns "".
func unproven(o kube.Object) string {
	switch problem := aso.Unready(o); {
	case o.Is("Ready") && o.Condition("Ready").Get("reason").Is("Succeeded"):
		return ""
	case strings.Contains(problem, "AADSTS70021"):
		return "the federated credential has not propagated in Entra ID yet (AADSTS70021), which can take a few minutes"
	case strings.Contains(problem, "AuthorizationFailed"):
		return "ASO's role assignment has not propagated yet (AuthorizationFailed), which can take half an hour"
	default:
		return fmt.Sprintf("the test ResourceGroup has not reached Succeeded: %s", problem)
	}
}

func (j *job) remove(ctx context.Context, ref kube.Ref) (finding.List, error) {
	if err := j.inside.Delete(ctx, kube.New(ref)); err != nil {
		return nil, err
	}
	return j.until(ctx, ref.String(), func() string {
		if o, err := j.inside.Get(ctx, ref); err != nil || o.Exists() {
			return "ASO is still deleting the test ResourceGroup"
		}
		return ""
	})
}

// missingDefinitions returns the parts of a crdPattern that no served type matches.
func missingDefinitions(ctx context.Context, client *kube.Client, pattern string) ([]string, error) {
	types, err := client.Types(ctx, aso.IsGroup)
	if pattern == "*" {
		pattern = strings.Join(basePatterns, ";")
	}
	parts := strings.FieldsFunc(pattern, func(r rune) bool { return r == ';' || r == ' ' })
	return xslices.Filter(parts, func(part string) bool {
		return !slices.ContainsFunc(types, func(t kube.Type) bool {
			matches, _ := path.Match(strings.ToLower(part), strings.ToLower(t.Group()+"/"+t.Kind))
			return matches
		})
	}), err
}
