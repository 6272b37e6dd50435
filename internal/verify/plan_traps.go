package verify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/xslices"
)

// reasons explains the replacements that no attribute forces.
var reasons = map[string][2]string{
	"replace_because_tainted": {"The resource is tainted.", "If the resource is healthy, run `terraform untaint`."},
	"replace_by_request":      {"The plan was made with -replace.", "Plan again without -replace."},
	"replace_by_triggers":     {"The resource's replace_triggered_by was triggered.", "Remove replace_triggered_by from its lifecycle block."},
}

// replacement returns a finding for each cause of a replacement.
func (r *resource) replacement() (found finding.List) {
	v := r.values()
	var paths []jsondoc.Path
	var causes []string
	for _, steps := range r.Change.ReplacePaths {
		// The provider may name a whole block for one attribute in it.
		path := jsondoc.Path(steps.Texts())
		if len(path) == 0 {
			continue
		}
		if r.form != typed { // Its values may hold secrets that no table marks.
			causes = append(causes, path[0])
			continue
		}
		if inner := v.differences(path.Join("0")); v.before.At(path).Get("0").Type() == jsondoc.TypeObject && v.after.At(path).Len() == 1 && len(inner) > 0 {
			paths = append(paths, inner...)
		} else {
			paths = append(paths, path)
		}
	}
	told := map[string]bool{}
	// A trap comes first, since it may account for other causes.
	slices.SortStableFunc(paths, func(a, b jsondoc.Path) int { return cmp.Compare(v.trapAt(a), v.trapAt(b)) })
	for _, path := range paths {
		c := v.changeAt(path)
		c.impact, c.why = aks.Replaces, "This change replaces the resource."
		if i := v.trapAt(path); i < len(traps) {
			c.why, c.remedy = traps[i].why+" "+c.why, traps[i].remedy
		}
		if told[path[0]] {
			continue
		}
		if len(found) == 0 {
			c.why += r.cascade()
		}
		told[path[0]] = v.trapAt(path) < len(traps) && traps[v.trapAt(path)].wholeBlock
		found.Add(c.keeping(c.attribute).finding())
	}
	if reason, ok := reasons[r.Reason]; ok || len(found) == 0 {
		if len(causes) > 0 && !ok {
			reason[0] = "A change to " + strings.Join(xslices.Unique(causes), " and ") + " cannot be made in place."
		}
		f := r.whole(finding.ChangeReplaces, aks.Replaces, strings.TrimSpace(reason[0]+" The resource would be replaced."+r.cascade()))
		found.Add(f.Fix("%s", cmp.Or(reason[1], f.Remedy)))
	}
	return found
}

// trap is a known way of replacing a resource by accident.
type trap struct {
	// attributes end the names of those that it shows in.
	attributes  string
	when        func(values, change) bool
	why, remedy string
	// wholeBlock is set if it explains every cause in the same block.
	wholeBlock bool
}

// trapAt returns the index of the first trap that explains a cause, or len(traps).
func (v values) trapAt(path jsondoc.Path) int {
	bare, _ := key(path)
	for i, t := range traps {
		if slices.ContainsFunc(strings.Fields(t.attributes), func(end string) bool { return strings.HasSuffix(bare, end) }) && t.when(v, v.changeAt(path)) {
			return i
		}
	}
	return len(traps)
}

func removed(_ values, c change) bool { return !c.unknown && azurerm.Blank(c.To) }

// networkOf reads the network in the attributes of a cluster.
func networkOf(attributes jsondoc.Value) aks.Network {
	return cluster(azurerm.Document(azurerm.Cluster, attributes)).Network()
}

func leavesOverlay(v values, _ change) bool {
	return networkOf(v.before).Mode == aks.Overlay && networkOf(v.after).Mode != aks.Overlay
}

const mendCode = "To fix the code, run `akshift migrate --to overlay` with the cluster, --terraform and --apply. " +
	`It sends nothing to a cluster that is already on overlay. Or set network_plugin = "azure" and network_plugin_mode = "overlay".`

const (
	tooOldForOverlay = "This provider is too old to migrate in place, which needs azurerm 4.66 or later."
	upgradeOrMigrate = "Use azurerm 4.66 or later. Or migrate with `akshift migrate --to overlay` and --terraform, which works with any provider release."
)

var traps = []trap{
	{
		attributes: "network_plugin network_plugin_mode", wholeBlock: true, remedy: mendCode,
		when: func(v values, c change) bool {
			return leavesOverlay(v, c) && v.drift != nil && networkOf(parsed(v.drift.Change.Before)).Mode != aks.Overlay
		},
		why: "The cluster was migrated to overlay outside Terraform, and the code still has the old network.",
	},
	{
		attributes: "network_plugin network_plugin_mode", when: leavesOverlay, wholeBlock: true, remedy: mendCode,
		why: "The cluster is on overlay, but the code has different network settings.",
	},
	{
		attributes: "network_plugin network_plugin_mode", why: tooOldForOverlay, remedy: upgradeOrMigrate,
		when: func(v values, _ change) bool {
			return networkOf(v.before).Mode == aks.Kubenet && networkOf(v.after).Mode == aks.Overlay
		},
	},
	{
		attributes: "pod_cidr pod_cidrs", why: tooOldForOverlay, remedy: upgradeOrMigrate,
		when: func(v values, c change) bool { return azurerm.Blank(c.From) && networkOf(v.after).Mode == aks.Overlay },
	},
	{
		attributes: "network_data_plane",
		when:       func(_ values, c change) bool { return c.From.Is("cilium") },
		why:        `When omitted, this attribute defaults to "azure", and a cluster cannot move back from Cilium.`,
	},
	{
		attributes: "network_policy", wholeBlock: true,
		when:   func(_ values, c change) bool { return c.From.Is("calico") && c.To.Is("cilium") },
		why:    "This provider is too old to move from Calico to Cilium in place, which needs azurerm 4.59 or later.",
		remedy: "Migrate with `akshift migrate --to cilium` and --terraform, which works with any provider release.",
	},
	{
		attributes: "pod_cidr pod_cidrs",
		when:       func(_ values, c change) bool { return !azurerm.Blank(c.From) },
		why:        "The provider cannot change an existing pod CIDR, even during a migration to overlay; `akshift migrate --pod-cidr` can.",
	},
	{
		attributes: "drain_timeout_in_minutes undrainable_node_behavior upgrade_settings", when: removed,
		why: "The code leaves out an upgrade setting, which the provider cannot unset.",
	},
	{
		attributes: "api_server_access_profile.subnet_id api_server_access_profile", when: removed,
		why: "The code leaves out the API server's subnet, which the provider cannot unset.",
	},
	{
		attributes: "key_data",
		when: func(_ values, c change) bool {
			return strings.TrimSpace(c.From.Text()) == strings.TrimSpace(c.To.Text())
		},
		why:    "The two SSH keys differ only in a newline or a space at the end.",
		remedy: "Write the key byte for byte as Azure has it. file() keeps a final newline, and trimspace() or chomp() drops it.",
	},
	{
		attributes: "linux_profile", when: removed,
		why: "The code leaves out the cluster's SSH key.",
	},
	{
		attributes: azurerm.DefaultPoolBlock + ".name", wholeBlock: true,
		when: func(values, change) bool { return true },
		why:  "The code names the wrong default node pool: on import, the provider takes the first node pool whose mode is System, whatever the code names.",
	},
}
