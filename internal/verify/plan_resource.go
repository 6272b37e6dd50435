package verify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/xslices"
)

// resource is an entry of a plan, with its place among the others.
type resource struct {
	*planned
	plan *planFile
	// subject is its address, after its unit if the input has several.
	subject  string
	deferred bool
	// drift is what the refresh found changed outside Terraform, or nil.
	drift *planned
	// flaw says why the entry cannot be read.
	flaw string

	form form
	// kind and id are those of the Azure resource that it stands for or writes to, and cluster
	// is the one that this belongs to. Each is empty if it is not known.
	kind        aks.Kind
	id, cluster aks.ID
	name        string
	// refers holds the IDs in the values of a cluster or pool before the change.
	refers []aks.ID

	// dependents are the resources that are deleted because this one is, and cascades is
	// set for one of those.
	dependents []string
	cascades   bool
	verdict
}

// form says how the values of a resource are read.
type form int

const (
	unrelated  form = iota
	typed           // an azurerm type whose attributes akshift knows
	opaque          // a cluster or a part of one, whose attributes it does not know
	generic         // azapi_resource, which holds an ARM body
	patch           // azapi_update_resource, which merges one into a resource
	action          // azapi_resource_action, or an action block
	deployment      // an ARM template
)

const (
	routeType   azurerm.Type = "azurerm_route"
	genericType azurerm.Type = "azapi_resource"
	patchType   azurerm.Type = "azapi_update_resource"
	actionType  azurerm.Type = "azapi_resource_action"

	kindRoute      = aks.KindRouteTable + "/routes"
	kindNATGateway = aks.Kind("Microsoft.Network/natGateways")
	kindNamespace  = aks.KindCluster + "/managedNamespaces"
	kindFlux       = aks.Kind("Microsoft.KubernetesConfiguration/fluxConfigurations")
	kindDeployment = aks.Kind("Microsoft.Resources/deployments")
	kindStack      = aks.Kind("Microsoft.Resources/deploymentStacks")
)

var (
	// clusterKinds and networkKinds are those that the table of properties has rows for.
	clusterKinds = []aks.Kind{aks.KindCluster, aks.KindPool, aks.KindMaintenance, aks.KindExtension, aks.KindTrustedAccess, aks.KindFleetMember}
	networkKinds = []aks.Kind{aks.KindGroup, aks.KindVNet, aks.KindSubnet, aks.KindRouteTable, kindRoute, aks.KindNSG}
	// workloadKinds put something into a cluster, and change none of its settings.
	workloadKinds = []aks.Kind{kindFlux, kindNamespace}
	knownKinds    = slices.Concat(clusterKinds, networkKinds, workloadKinds, []aks.Kind{kindNATGateway, kindDeployment, kindStack})
)

// otherTypes holds the types that are known, and not in [azurerm.Kinds].
var otherTypes = map[azurerm.Type]struct {
	form form
	kind aks.Kind
}{
	genericType: {form: generic}, patchType: {form: patch}, actionType: {form: action},
	routeType:                                  {typed, kindRoute},
	"azurerm_kubernetes_automatic_cluster":     {opaque, aks.KindCluster},
	"azurerm_kubernetes_flux_configuration":    {opaque, kindFlux},
	"azurerm_kubernetes_fleet_manager":         {},
	"azurerm_kubernetes_fleet_update_strategy": {},
}

func (i instance) inAzure() bool {
	return strings.HasPrefix(string(i.Type), "azurerm_") || strings.HasPrefix(string(i.Type), "azapi_")
}

// classify returns what the type alone tells.
func (i instance) classify() (form, aks.Kind) {
	other, listed := otherTypes[i.Type]
	switch typ := string(i.Type); {
	case listed:
		return other.form, other.kind
	case azurerm.Kinds[i.Type] != "":
		return typed, azurerm.Kinds[i.Type]
	case i.Mode == invoked:
		return action, ""
	case strings.HasPrefix(typ, "azurerm_kubernetes_"):
		return opaque, ""
	case i.inAzure() && strings.HasSuffix(typ, "_template_deployment"):
		return deployment, kindDeployment
	case i.inAzure() && strings.Contains(typ, "deployment_stack"):
		return deployment, kindStack
	}
	return unrelated, ""
}

// identify finds out what the entry is about.
func (r *resource) identify() {
	if r.flaw = cmp.Or(r.flaw, r.malformed()); r.flaw != "" {
		return
	}
	if r.form, r.kind = r.classify(); r.form == unrelated && !r.does("update") && !r.does("delete") {
		return
	}
	before := parsed(r.Change.Before)
	values := before
	if !before.Exists() || r.form == patch && r.writes() {
		values = parsed(r.Change.After)
	}
	r.id, r.name = idIn(values, "id"), strings.Clone(values.Field("name").Text())
	switch {
	case r.form == generic, r.form == patch, r.form == action:
		r.kind, r.id = azapiTarget(values)
	case r.isLink():
		r.id = idIn(values, "subnet_id")
	case r.form == unrelated && slices.Contains([]aks.Kind{aks.KindCluster, aks.KindPool}, r.id.Kind()):
		r.form, r.kind = opaque, r.id.Kind()
	}
	r.cluster = cmp.Or(clusterOf(r.id), idIn(values, "kubernetes_cluster_id"), idIn(values, "cluster_id"))
	if r.form == generic || r.form == patch {
		r.form = r.azapiForm()
	}
	if r.isClusterOrPool() {
		r.refers = idsIn(before)
	}
	needsID := r.form != action && slices.Contains(networkKinds, r.kind) && (r.does("update") || r.deletes())
	switch {
	case r.Mode != managed || r.deferred:
	case needsID && r.id == "":
		r.flaw = "This resource has no ID, so akshift cannot tell whether a cluster uses it."
	case r.kind == "" && (r.form == generic || r.form == patch):
		r.flaw = "This resource does not specify an Azure resource type."
	}
}

func (r *resource) isClusterOrPool() bool { return r.kind == aks.KindCluster || r.kind == aks.KindPool }
func (r *resource) isLink() bool {
	return r.Type == azurerm.RouteTableLink || r.Type == azurerm.NSGLink
}

// hasBody reports whether the entry describes its resource by an ARM body.
func (r *resource) hasBody() bool { return r.Type == genericType || r.Type == patchType }

// deletes reports whether the apply deletes what the entry stands for. The end of a patch sends nothing.
func (r *resource) deletes() bool { return r.does("delete") && r.Type != patchType }

// owns reports whether deleting the entry deletes the Azure resource.
func (r *resource) owns() bool {
	return r.Mode == managed && (r.form == typed && !r.isLink() || r.form == generic || r.form == opaque)
}

// whole returns a finding about a resource as a whole.
func (r *resource) whole(code finding.Code, impact aks.Impact, message string) finding.Finding {
	f := finding.New(code, r.subject, "%s", message)
	f.Change = &finding.Change{Impact: string(impact)}
	return f
}

func (r *resource) unclassified(message string) finding.Finding {
	return r.whole(finding.ChangeUnclassified, aks.Unclassified, message)
}

// idIn returns the resource ID in an attribute, or "".
func idIn(values jsondoc.Value, attribute string) aks.ID {
	return validID(values.Field(attribute).Text())
}

// keyURL matches the ID of a key in a vault, which is not an ARM resource.
var keyURL = lazyregexp.New(`^https://[^/]+/keys/[^/]+/[^/]+$`)

// validID returns text if it is an ID. azurerm makes up others by joining two with a bar.
func validID(text string) aks.ID {
	if !aks.ID(text).Valid() && !keyURL.MatchString(text) || strings.Contains(text, "|") {
		return ""
	}
	return aks.ID(strings.Clone(text)) // It would keep the whole of the parsed text in memory.
}

// idsIn returns every resource ID in v, those in embedded JSON too.
func idsIn(v jsondoc.Value) (ids []aks.ID) {
	if id := validID(v.Text()); id != "" {
		return []aks.ID{id}
	}
	for key, child := range embedded(v).Children() {
		if id := validID(key); id != "" {
			ids = append(ids, id)
		}
		ids = append(ids, idsIn(child)...)
	}
	return ids
}

// embedded returns the object that a string holds as JSON, or else v.
func embedded(v jsondoc.Value) jsondoc.Value {
	if text := strings.TrimSpace(v.Text()); strings.HasPrefix(text, "{") && jsontext.Value(text).IsValid() {
		return parsed([]byte(text))
	}
	return v
}

// clusterOf returns the cluster that id is or lies in, or "".
func clusterOf(id aks.ID) aks.ID {
	// An ID has the form /subscriptions/s/resourceGroups/g/providers/namespace/type/name.
	steps := strings.SplitN(string(id), "/", 10)
	if len(steps) < 9 || !strings.EqualFold(steps[6]+"/"+steps[7], string(aks.KindCluster)) {
		return ""
	}
	return aks.ID(strings.Join(steps[:9], "/"))
}

// spelt returns a kind in the letter case that akshift knows it by.
func spelt(kind aks.Kind) aks.Kind {
	return cmp.Or(xslices.First(knownKinds, func(k aks.Kind) bool { return strings.EqualFold(string(k), string(kind)) }), kind)
}
