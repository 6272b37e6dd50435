package migrate

import (
	"regexp"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/xslices"
)

func TestPrintedCommandsAreCompleteAndNameTheirTarget(t *testing.T) {
	quoted := regexp.MustCompile("`((az|kubectl) [^`]*)`")
	placeholder := regexp.MustCompile(`\b[A-Z]+(_[A-Z]+)+\b|\b(CLUSTER|GROUP|NAME|DIR)\b`)
	named := regexp.MustCompile(`^az aks .* --subscription \S+ -g rg-payments-prod (-n|--cluster-name) payments-prod|` +
		`^az (network|vm) .* --subscription |^az .* --(ids|scope) /subscriptions/|^az ad .* --id `)
	for _, tc := range cases {
		for _, f := range findingsOf(t, tc.fires) {
			for _, match := range quoted.FindAllStringSubmatch(f.Remedy, -1) {
				if command := match[1]; !named.MatchString(command) || placeholder.MatchString(command) {
					t.Errorf("%s prints %s", f.Code, command)
				}
			}
		}
	}
}

func TestWhatFindingsSay(t *testing.T) {
	var (
		shared      = related(vnet, "subnets.1.properties.routeTable.id", `"`+networkGroup+"routeTables/"+table+`"`)
		onlyPods    = all(shared, related(table, "routes", "[]"), related(table, "disableBgpRoutePropagation", "false"))
		gateway     = related(vnet, "subnets.1.properties.applicationGatewayIPConfigurations", `[{"id": "gateway"}]`)
		otherNodes  = all(gatewaySubnet("10.20.4.0/24", ""), related(table, "routes", `[{"name": "aks-other", "properties": {"addressPrefix": "10.9.0.0/24", "nextHopIpAddress": "10.20.4.5"}}]`))
		ownAddress  = set("networkProfile.loadBalancerProfile.outboundIPs.publicIPs", `[{"id": "address"}]`)
		withContext = inside(aks.Inside{Kubectl: "kubectl --context shop", MasqConfigs: []string{"ip-masq-agent"}})
	)
	const detach = "--remove routeTable"
	for name, tc := range map[string]struct {
		change
		code       finding.Code
		has, lacks string
	}{
		"a table with a route to a firewall":     {shared, finding.RouteTableShared, "for 0.0.0.0/0 to 10.0.0.4", detach},
		"one whose name starts as a node's does": {all(onlyPods, related(table, "routes", `[{"name": "aks-egress-1", "properties": {"addressPrefix": "0.0.0.0/0", "nextHopIpAddress": "10.0.0.4"}}]`)), finding.RouteTableShared, "aks-egress-1", detach},
		"the loss of pod routes":                 {shared, finding.RouteTableShared, "snet-private-endpoints also uses this route table, and loses its routes to pods", detach},
		"a table that serves a gateway":          {all(onlyPods, gateway), finding.RouteTableShared, "application gateway's routes to pods", detach},
		"a table that serves the add-on":         {all(onlyPods, agic("10.20.4.0/24", gatewayRole)), finding.RouteTableShared, "application gateway's routes to pods", detach},
		"a table that blocks BGP":                {all(onlyPods, related(table, "disableBgpRoutePropagation", "true")), finding.RouteTableShared, "disables gateway route propagation", detach},
		"a table of two clusters":                {all(onlyPods, otherNodes), finding.RouteTableShared, "another cluster", detach},
		"a table that was not read":              {all(shared, without(table)), finding.RouteTableShared, "its own route table", detach},
		"a table with only pod routes":           {onlyPods, finding.RouteTableShared, "snet-private-endpoints " + detach, "also lose"},

		"a closed series": {all(machines("Standard_D64s_v3"), quota("standardDSv3Family")), finding.QuotaShort, "no more quota", "Ask for"},
		"another":         {all(machines("Standard_F64s_v2"), quota("standardFSv2Family")), finding.QuotaShort, "no more quota", "Ask for"},
		"an open series":  {all(machines("Standard_D64s_v4"), quota("standardDSv4Family")), finding.QuotaShort, "Request more quota", "no more quota"},

		"managed addresses": {balancer(1400), finding.OutboundPortsShort, "--load-balancer-managed-outbound-ip-count 2`", "outbound-ips"},
		"own addresses":     {all(balancer(1400), ownAddress), finding.OutboundPortsShort, "IP addresses to 2", "`"},
		"missing nodes":     {nodes("system", 2, true), finding.NodeCountDiffers, "missing", "`"},

		"a context":  {withContext, finding.MasqConfig, "`kubectl --context shop delete configmap -n kube-system ip-masq-agent`", "invoke"},
		"no context": {tightBudget, finding.BudgetBlocksDrain, "-n payments-prod --command 'kubectl describe pdb -n shop db'`", "edit"},

		"typha on overlay":      {from(aks.Overlay, aks.Calico), finding.CalicoChanges, "--to overlay --policy none", "permanently"},
		"typha on a pod subnet": {from(aks.PodSubnet, aks.Calico), finding.CalicoChanges, "calico-typha", "--to overlay"},
		"dual stack":            {with(dualStack), finding.DualStackGap, "IPv6 traffic fails until the last node is reimaged", "`"},
		"ambient":               {all(agent(aks.Ztunnel), isolated), finding.CiliumAmbient, "from 169.254.7.127", "`"},
		"a DNS cache":           {agent(aks.NodeLocalDNS), finding.CiliumNodeLocalDNS, "CiliumLocalRedirectPolicy", "`"},
		"a DNS server":          {dnsServer("10.244.9.4"), finding.PodCIDROverlap, "The pod range contains 10.244.9.4, the DNS server of vnet-payments-prod", "overlaps the"},
	} {
		f := xslices.First(findingsOf(t, tc.change), func(f finding.Finding) bool { return f.Code == tc.code })
		if said := f.Message + " " + f.Remedy; !strings.Contains(said, tc.has) || strings.Contains(said, tc.lacks) {
			t.Errorf("%s: want %q and not %q in: %s", name, tc.has, tc.lacks, said)
		}
	}
}

// Whether there is a way back depends on the cluster.
func TestRefusalAdvisesNoEngine(t *testing.T) {
	if remedy := finding.New(finding.StepRefused, "shop", "").Remedy; strings.Contains(strings.ToLower(remedy), "calico") {
		t.Errorf("the remedy is %s", remedy)
	}
}
