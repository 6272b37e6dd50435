package migrate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/shell"
	"github.com/akshift/akshift/internal/xslices"
)

// Action is a kind of step. The values are stored in journals.
type Action string

// The actions. Each is one write to Azure.
const (
	Reconcile     Action = "reconcile"
	ToIdentity    Action = "identity"
	RemoveEngine  Action = "remove-engine"
	ToOverlay     Action = "overlay"
	ToCilium      Action = "cilium"
	InstallCalico Action = "install-calico"
)

// finalAction is one from which AKS has no way back, with what it leads to.
type finalAction struct {
	action Action
	what   string
}

var finalActions = []finalAction{{ToIdentity, "the user-assigned identity"}, {ToOverlay, "overlay"}, {ToCilium, "Cilium"}}

// Final reports whether AKS has no way back from the action.
func (a Action) Final() bool {
	return slices.ContainsFunc(finalActions, func(f finalAction) bool { return f.action == a })
}

// Step is one update of the cluster.
type Step struct {
	Action Action `json:"action"`
	Title  string `json:"title"`
	// Reason says why the plan has a step that was not asked for, or what comes with one that was.
	Reason string `json:"reason,omitempty"`
	// Settings is what the step changes, and what must stay as it is meanwhile. The step may be
	// sent while the cluster shows the old values, and is done when it shows the new ones.
	Settings aks.Changes `json:"-"`
	// Sets names those that it changes.
	Sets       []Field `json:"sets"`
	Reimages   int     `json:"reimages"`
	Reversible bool    `json:"reversible"`
	// Unenforced is set if, in a cluster that has or had a policy engine, policy
	// is not enforced while the step runs.
	Unenforced bool     `json:"policyUnenforced"`
	Duration   Estimate `json:"duration"`
	// Command does the same with the Azure CLI.
	Command string `json:"command"`
	// Before and After sum the network up.
	Before aks.Network `json:"before"`
	After  aks.Network `json:"after"`
}

// Field is a change as people read it. A field of networkProfile goes by its own name.
type Field struct {
	Name string `json:"name"`
	From string `json:"from"`
	To   string `json:"to"`
}

func (f Field) String() string { return f.Name + ": " + cmp.Or(f.From, "unset") + " → " + f.To }

// NewStep returns the step that takes an action on c when its network is before.
// Only [ToOverlay] uses podCIDR.
func NewStep(c *aks.Cluster, action Action, before aks.Network, podCIDR string) Step {
	s := Step{Action: action, Sets: []Field{}, Reimages: c.Nodes(), Duration: reimageTime(c), Command: az(c, "aks update"), Before: before, After: before}
	switch action {
	case Reconcile:
		s.Title = "Finish the last operation"
	case RemoveEngine:
		s.Title, s.Reversible, s.After.Engine = "Remove "+before.Engine.Title(), true, aks.NoEngine
	case InstallCalico:
		s.Title, s.Reversible, s.After.Engine = "Install Calico", true, aks.Calico
	case ToCilium:
		s.Title, s.After.Engine = "Move to Cilium", aks.Cilium
	case ToOverlay:
		s.Title, s.After.Mode, s.After.PodCIDR = "Move to Azure CNI Overlay", aks.Overlay, podCIDR
	}
	network := before.To(s.After)
	for _, d := range network.Differing() { // The Azure CLI names these flags after their fields.
		s.Command += " --" + strings.ToLower(capital.ReplaceAllString(d.Path[len(d.Path)-1], "-$0")) + " " + d.To.Text()
	}
	s.add(network...)
	return s
}

// newIdentityStep returns the step that gives c a user-assigned identity.
func newIdentityStep(c *aks.Cluster, network aks.Network, identity aks.ID) Step {
	s := NewStep(c, ToIdentity, network, "")
	s.Title = "Move to the user-assigned identity " + identity.Name()
	s.Command += " --enable-managed-identity --assign-identity " + shell.Quote(identity)
	s.add(identitySettings(c, identity)...)
	s.Sets[len(s.Sets)-1] = Field{Name: "identity.userAssignedIdentities", To: string(identity)}
	if c.HasIdentity() { // The kubelet keeps its own.
		s.Reimages, s.Duration = 0, updateTime
	}
	return s
}

var identityType = jsondoc.Split("identity.type")

// identitySettings returns those that take c to a user-assigned identity, or keep it there.
func identitySettings(c *aks.Cluster, identity aks.ID) aks.Changes {
	named := aks.Change{Path: jsondoc.Path{"identity", "userAssignedIdentities", string(identity)}, To: jsondoc.Object(nil)}
	if c.UserIdentity().Equal(identity) {
		named.From = named.To
	}
	return aks.Changes{{Path: identityType, From: c.Doc.GetPath(identityType), To: jsondoc.String("UserAssigned")}, named}
}

var capital = lazyregexp.New(`[A-Z]`)

// add gives the step more settings.
func (s *Step) add(settings ...aks.Change) {
	s.Settings = append(s.Settings, settings...)
	for _, d := range aks.Changes(settings).Differing() {
		s.Sets = append(s.Sets, Field{strings.TrimPrefix(d.Property(), "networkProfile."), text(d.From), text(d.To)})
	}
}

// text returns a scalar as it is typed, and anything else as JSON.
func text(v jsondoc.Value) string {
	if v.Len() > 0 {
		return v.String()
	}
	return v.Text()
}

// besidesNetwork returns the settings that an [aks.Network] does not sum up.
func besidesNetwork(settings aks.Changes) aks.Changes {
	return xslices.Filter(settings, func(d aks.Change) bool { return !aks.InNetwork(d.Path) })
}

// outcome says what settings lead to, given the network among them.
func outcome(n aks.Network, settings aks.Changes) string {
	others := xslices.Map(besidesNetwork(settings), func(d aks.Change) string { return ", " + d.Property() + " " + d.To.String() })
	return n.String() + strings.Join(others, "")
}
