package operator

import (
	"context"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/akshift/akshift/internal/capz"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/ui"
)

// checkObjects has the server judge each object, so that none is applied unless all can be.
func (a *Adoption) checkObjects(ctx context.Context) (found finding.List, _ error) {
	var unjudged []error
	for _, o := range slices.DeleteFunc(a.Objects(), func(o kube.Object) bool { return o.Get("metadata.uid").Exists() }) {
		switch err := a.dryRun(ctx, o); {
		case err == nil:
		case apierrors.IsNotFound(err) && !a.serves(ctx, o): // That is a blocker already.
		case !refusesObject(err):
			unjudged = append(unjudged, err)
		case o.IsA(capz.LegacyControlPlane):
			f := finding.New(finding.NotChecked, o.Ref().String(), "CAPZ's webhook rejects this object until its Cluster exists: %s.", kube.Reason(err))
			found.Add(f.Soften().Fix("If the error has another cause, correct the field that it names."))
		default:
			f := finding.New(finding.ManifestRefused, o.Ref().String(), "%s.", kube.Reason(err))
			found.Add(f.Fix("Write the objects with --dir, correct the field, and check them with `akshift verify`."))
		}
	}
	if len(unjudged) > 0 {
		found.Add(a.dryRunFailed(unjudged))
	}
	return found, ctx.Err()
}

// dryRun has an object judged in the default namespace, if its own is missing and comes with it.
func (a *Adoption) dryRun(ctx context.Context, o kube.Object) error {
	err := a.DryRun(ctx, o)
	if lacksNamespace(err) && (!a.opts.GitOps || a.namespaceObject().Exists()) {
		return a.DryRun(ctx, o.In("default"))
	}
	return err
}

func lacksNamespace(err error) bool {
	return apierrors.IsNotFound(err) && strings.Contains(err.Error(), "namespaces")
}

func (a *Adoption) serves(ctx context.Context, o kube.Object) bool {
	served, err := a.Serves(ctx, o.Ref().Type)
	return served || err != nil
}

// refusesObject reports whether the error of a dry run is the server's verdict on the object. The
// status does not tell: a webhook chooses its own, and an unknown field is an internal error.
func refusesObject(err error) bool {
	says := func(text string) bool { return strings.Contains(err.Error(), text) }
	switch {
	case says("does not support dry run"):
		return false
	case says("denied the request"), says("denied request"), says("failed to create typed patch object"):
		return true
	}
	return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err)
}

func (a *Adoption) dryRunFailed(errs []error) finding.Finding {
	f := finding.New(finding.NotChecked, a.Context, "The server-side dry run could not check %s: %s.", ui.Count(len(errs), "object"), kube.Reason(errs[0]))
	switch {
	case lacksNamespace(errs[0]):
		return f.Fix("Create the namespace with `%s create namespace %s`, or pass --allow-unchecked.", a.Kubectl(), a.namespace)
	case apierrors.IsForbidden(errs[0]):
		return f.Fix("A dry run needs permission to create and patch the objects. Run as a user who has that permission, or pass --allow-unchecked.")
	}
	return f.Fix("Run the same command again once the API server and its webhooks respond, or pass --allow-unchecked.")
}
