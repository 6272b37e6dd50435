package cli

import (
	"cmp"

	"github.com/akshift/akshift/internal/adopt"
	"github.com/akshift/akshift/internal/ui"
)

// notLiveVerified ends a second stage that has seen no live objects, or has gone past a finding.
const notLiveVerified = "akshift has not confirmed that the objects in the management cluster change nothing, and Flux or Argo CD may have patched them. " +
	"To confirm that, run this command with --context once stage one is applied, without --accept or --allow-unchecked."

// reportManifests also serves a target that adds nothing to the result.
func (o *adoptCommand) reportManifests(w *ui.Writer, r adopt.Result) {
	name, details := r.ID.Name(), cmp.Or(r.OperatorResult, new(adopt.OperatorResult))
	if len(details.Objects) > 0 {
		w.Heading("%s: %s", name, ui.Count(len(details.Objects), "object"))
		writeList(w, details.Objects)
		writeSurroundings(w, r.Surroundings)
	}
	w.Findings(r.Findings)
	switch done := r.Findings.Err() == nil; {
	case !done && r.Applied:
		w.Heading("The objects are applied, but the adoption is not finished. Run the same command again to continue.")
	case !done:
		w.Heading("Nothing was written.")
	case r.Applied && details.Managed:
		w.Heading("%s is now managed from the management cluster.", name)
	case r.Applied:
		w.Heading("The operator now reads %s, and does not write to it. Next: run the same command with --manage.", name)
	case o.operator.Manage && !r.LiveVerified():
		w.Heading("Next: commit the files. Once they are applied, the operator starts writing to Azure.")
		w.Prose("", notLiveVerified)
	case o.operator.Manage:
		w.Heading("Next: commit the files. Once they are applied, the operator starts writing to Azure, and the cluster stays as it is.")
	case details.InTree:
		o.nextForTree(w)
	case o.opts.Dir != "":
		w.Heading("Next: review the files, then commit them or run the same command with --apply.")
	}
}
