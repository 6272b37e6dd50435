package verify_test

import (
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
)

const (
	vnet       = group + "/providers/Microsoft.Network/virtualNetworks/v"
	table      = group + "-net/providers/Microsoft.Network/routeTables/t"
	toPods     = "aks-work-20417733-vmss00000a____102443024"
	podRoute   = `{"name": "` + toPods + `", "address_prefix": "10.244.3.0/24", "next_hop_in_ip_address": "10.0.0.7"}`
	toFirewall = `{"name": "aks-egress", "address_prefix": "0.0.0.0/0", "next_hop_in_ip_address": "10.1.0.4"}`
)

func routeTable(actions string, edits ...string) jsondoc.Value {
	attributes := `{"id": "` + table + `", "route": [` + podRoute + `, ` + toFirewall + `], "subnets": ["` + subnet + `"]}`
	return entry("azurerm_route_table", jsondoc.MustParse(attributes), actions, edits...)
}

func link(actions string) jsondoc.Value {
	return entry("azurerm_subnet_route_table_association",
		jsondoc.MustParse(`{"id": "`+subnet+`", "subnet_id": "`+subnet+`", "route_table_id": "`+table+`"}`), actions)
}

// patchOf merges properties into a resource, as azapi 2.5 and later plan it.
func patchOf(id aks.ID, properties string) jsondoc.Value {
	attributes := `{"resource_id": "` + string(id) + `", "type": "` + string(id.Kind()) + `@2025-01-01",
		"sensitive_body_version": null, "body": {"properties": ` + properties + `}}`
	return entry("azapi_update_resource", jsondoc.MustParse(attributes), "create")
}

// oldPatchOf is [patchOf] for an earlier release.
func oldPatchOf(id aks.ID, properties string) jsondoc.Value {
	return patchOf(id, properties).Without("change.after.sensitive_body_version")
}

func deletionOf(id, path string) jsondoc.Value {
	return armAction(path, "create", `method="DELETE"`, `resource_id="`+id+`"`)
}

func TestPodRoutes(t *testing.T) {
	const cut = "would not reach each other"
	kubenet := planned("cluster", "no-op")
	route := func(name, actions string, edits ...string) jsondoc.Value {
		return entry("azurerm_route", jsondoc.MustParse(podRoute).With("id", jsondoc.String(table+"/routes/"+name)), actions, edits...)
	}
	inline := func(edits ...string) jsondoc.Value {
		attributes := `{"id": "` + vnet + `", "subnet": [{"name": "nodes", "route_table_id": "` + table + `"}]}`
		return entry("azurerm_virtual_network", jsondoc.MustParse(attributes), "update", edits...)
	}
	armTable := func(body string, edits ...string) jsondoc.Value {
		return armOther(string(aks.KindRouteTable), table, body, "update", edits...)
	}
	armSubnet := armOther(string(aks.KindSubnet), subnet, `{"properties": {"routeTable": {"id": "`+table+`"}}}`, "update", `body.properties.routeTable.id="`+table+`2"`)
	wipe := routeTable("update", `route=[`+toFirewall+`]`)
	planCases{
		"wiped":               {planOf(kubenet, wipe), "wiped-by-omission", toPods},
		"with the link":       {planOf(kubenet, link("no-op"), wipe), "wiped-by-omission", cut},
		"with no cluster":     {planOf(wipe), "wiped-by-omission", cut},
		"redirected":          {planOf(routeTable("update", `route.0.next_hop_in_ip_address="10.1.0.4"`)), "wiped-by-omission", cut},
		"beside an unknown":   {planOf(routeTable("update", `route=[{"name": "fw"}]`, `/change.after_unknown.route=[{"next_hop_in_ip_address": true}]`)), "wiped-by-omission", cut},
		"all unknown":         {planOf(routeTable("update", `route=null`, `/change.after_unknown.route=true`)), "value-unknown", ""},
		"another route goes":  {planOf(kubenet, routeTable("update", `route=[`+podRoute+`]`)), "", "in-place update"},
		"another table":       {planOf(kubenet, routeTable("update", `/change.before.route=[`+toFirewall+`]`, `/change.before.subnets=[]`, `route=[]`)), "", "set-aside"},
		"the table goes":      {planOf(routeTable("delete")), "change-replaces", cut},
		"it is replaced":      {planOf(routeTable("delete create", `name="u"`, `/change.replace_paths=[["name"]]`)), "change-replaces", cut},
		"its group goes":      {planOf(routeTable("delete"), planned("resource_group", "delete", `/change.before.id="`+group+`-net"`)), "change-replaces", "route_table"},
		"a pod route goes":    {planOf(route(toPods, "delete")), "change-replaces", cut},
		"it moves":            {planOf(route(toPods, "update", `address_prefix="10.9.0.0/24"`)), "wiped-by-omission", cut},
		"one's own goes":      {planOf(routeTable("no-op"), route("aks-egress", "delete")), "", "changes the routes"},
		"the link goes":       {planOf(kubenet, link("delete")), "change-replaces", cut},
		"it, with no cluster": {planOf(routeTable("no-op"), link("delete create")), "change-replaces", cut},
		"a link elsewhere":    {planOf(link("delete")), "", "set-aside"},
		"inline, detached":    {planOf(kubenet, inline(`subnet.0.route_table_id=""`)), "change-unclassified pod-routes-detached", "nodes"},
		"inline, no cluster":  {planOf(routeTable("no-op"), inline(`subnet=[]`)), "change-unclassified pod-routes-detached", cut},
		"inline, untouched":   {planOf(kubenet, inline(`tags={"a": "1"}`)), "", ""},
		"azapi's subnet":      {planOf(kubenet, armSubnet), "change-unclassified pod-routes-detached", cut},
		"azapi's routes":      {planOf(armTable(`{"properties": {"routes": [{"name": "`+toPods+`"}]}}`, `body.properties.routes=[]`)), "wiped-by-omission", cut},
		"azapi shows none":    {planOf(kubenet, link("no-op"), armTable(`{}`, `tags={"a": "1"}`)), "change-unclassified", "whole route table"},
	}.run(t)
}

func TestPodRoutesUnderPatchesAndActions(t *testing.T) {
	const (
		cut, wiped = "would not reach each other", "wiped-by-omission"
		own        = `{"routes": [{"name": "hub", "properties": {"addressPrefix": "10.9.0.0/16"}}]}`
		dropped    = `{"nextHopType": "None"}`
		oneRoute   = table + "/routes/" + toPods
	)
	held := func(e jsondoc.Value) jsondoc.Value { return planOf(routeTable("no-op"), e) }
	unseen := func(e jsondoc.Value) jsondoc.Value { return planOf(planned("cluster", "no-op"), link("no-op"), e) }
	planCases{
		"a hop of None":       {planOf(routeTable("update", `route.0.next_hop_type="None"`)), wiped, cut},
		"it, in a patch":      {held(patchOf(table, `{"routes": [{"name": "`+toPods+`", "properties": `+dropped+`}]}`)), wiped, toPods},
		"it, on the route":    {planOf(patchOf(oneRoute, dropped)), wiped, cut},
		"an unknown patch":    {planOf(patchOf(oneRoute, `null`).With("change.after_unknown.body", jsondoc.Bool(true))), "value-unknown", "pod routes"},
		"the hop that it has": {held(patchOf(oneRoute, `{"nextHopIpAddress": "10.0.0.7"}`)), "", ""},
		"no routes":           {held(patchOf(table, `{"routes": []}`)), wiped, toPods},
		"null":                {held(patchOf(table, `{"Routes": null}`)), wiped, toPods},
		"no routes, unseen":   {unseen(patchOf(table, `{"routes": []}`)), "change-unclassified", "whole route table"},
		"one more":            {held(patchOf(table, own)), "", ""},
		"one more, unseen":    {unseen(patchOf(table, own)), "", ""},
		"an old azapi":        {held(oldPatchOf(table, own)), wiped, toPods},
		"it, unseen":          {unseen(oldPatchOf(table, own)), "change-unclassified", "whole route table"},
		"another property":    {unseen(oldPatchOf(table, `{"disableBgpRoutePropagation": true}`)), "", ""},
		"no table":            {held(patchOf(subnet, `{"routeTable": null}`)), "change-unclassified pod-routes-detached", cut},
		"no table, unseen":    {planOf(planned("cluster", "no-op"), patchOf(subnet, `{"routeTable": null}`)), "change-unclassified", "routeTable"},
		"the subnet besides":  {held(patchOf(subnet, `{"privateEndpointNetworkPolicies": "Enabled"}`)), "", ""},
		"a PUT without it":    {unseen(armOther(string(aks.KindSubnet), subnet, `{}`, "update")), "pod-routes-detached", cut},
		"a DELETE":            {planOf(deletionOf(oneRoute, "")), "change-replaces", cut},
		"it, by its path":     {planOf(deletionOf(table, "routes/"+toPods)), "change-replaces", ""},
		"of another route":    {planOf(deletionOf(table, "routes/hub")), "", "set-aside"},
		"another's secret":    {planOf(routeTable("no-op", `/change.before_sensitive.route=true`), patchOf(table, `{"routes": []}`)), wiped, "(sensitive)"},
	}.run(t)
}

func TestDefaultRoute(t *testing.T) {
	const changed, egress, outbound = "egress-changed", "egress traffic would take another path", `network_profile.0.outbound_type="userDefinedRouting"`
	const plugin = `network_profile.0.network_plugin="azure"`
	udr := planned("cluster", "no-op", outbound, "/change.before."+outbound, plugin, "/change.before."+plugin)
	with := func(entries ...jsondoc.Value) jsondoc.Value { return planOf(append(entries, udr, link("no-op"))...) }
	route := func(actions string, edits ...string) jsondoc.Value {
		return entry("azurerm_route", jsondoc.MustParse(toFirewall).With("id", jsondoc.String(table+"/routes/aks-egress")), actions, edits...)
	}
	const moved = `{"nextHopIpAddress": "10.1.0.5"}`
	planCases{
		"deleted":           {with(route("delete")), changed, egress},
		"replaced":          {with(route("delete create")), changed, egress},
		"redirected":        {with(route("update", `next_hop_in_ip_address="10.1.0.5"`)), changed, egress},
		"narrowed":          {with(route("update", `address_prefix="10.0.0.0/8"`)), changed, egress},
		"to a new firewall": {with(route("update", `next_hop_in_ip_address=null`, `/change.after_unknown.next_hop_in_ip_address=true`)), changed, ""},
		"another route":     {with(route("delete", `/change.before.address_prefix="10.9.0.0/16"`)), "", "changes the routes"},
		"out of the table":  {with(routeTable("update", `route=[`+podRoute+`]`)), changed, "aks-egress"},
		"renamed in it":     {with(routeTable("update", `route.1.name="out"`)), "", ""},
		"with pod routes":   {with(routeTable("update", `route=[]`)), changed + " wiped-by-omission", egress},
		"the link goes":     {planOf(udr, link("delete")), "change-replaces", egress},
		"no table":          {with(patchOf(subnet, `{"routeTable": null}`)), "change-unclassified " + changed, egress},
		"a patch":           {with(route("no-op"), patchOf(table+"/routes/aks-egress", moved)), changed, egress},
		"a patch, unseen":   {with(patchOf(table+"/routes/aks-egress", moved)), "change-unclassified", "default route"},
		"a DELETE":          {with(route("no-op"), deletionOf(table, "routes/aks-egress")), "change-replaces", egress},
		"a load balancer":   {planOf(planned("cluster", "no-op"), link("no-op"), route("delete")), "", "changes the routes"},
	}.run(t)
}
