package capz

import (
	"slices"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/manifest"
)

// VersionFindings says if the API version of an object of Cluster API or CAPZ is not served.
func VersionFindings(o manifest.Object) finding.List {
	i := slices.IndexFunc(Types, o.IsA)
	if i < 0 {
		return nil
	}
	switch version, current := o.Ref().Version(), Types[i].Version(); {
	case version == current, version == "v1beta1", version == "v1alpha1" && embeds(o):
		return nil
	case !embeds(o) && (version == "v1alpha3" || version == "v1alpha4"):
		return finding.List{o.Finding(finding.VersionRemoved, "apiVersion", "Current releases of Cluster API and CAPZ do not serve %s.", version).
			Fix("Move to %s. While you still run older releases, pass --accept %s.", current, finding.VersionRemoved)}
	default:
		return finding.List{o.Finding(finding.InputUnread, "apiVersion", "akshift knows of no release that has API version %s of %s.", version, o.Kind()).
			Fix("Write %s, or upgrade akshift.", current)}
	}
}
