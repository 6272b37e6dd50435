package fleet

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/migrate"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/xslices"
)

func TestFilter(t *testing.T) {
	for want, f := range map[int]Filter{
		24: {Tags: []string{"TEAM"}},
		8:  {Tags: []string{"environment=PROD"}},
		1:  {Tags: []string{"environment=prod", "team=s*"}},
		6:  {Names: []string{"search-*", "Media-*"}},
		2:  {Groups: []string{"rg-search-dev", "rg-media-dev", "["}},
		9:  {Locations: []string{"westeurope"}},
		0:  {Subscriptions: []string{"another"}},
	} {
		if got := slices.DeleteFunc(testenv.Fleet(24, 3, 1), func(c *aks.Cluster) bool { return !f.Wants(c.Resource) }); len(got) != want {
			t.Errorf("%+v selects %d, want %d", f, len(got), want)
		}
	}
}

func TestAWildcardMatchesASlash(t *testing.T) {
	c := testenv.Edit(testenv.Fleet(1, 1, 1)[0], testenv.Edits{"/tags.repo": `"example/platform/aks"`})
	for _, tag := range []string{"repo=*", "repo=example/*", "repo=*/aks"} {
		if !(Filter{Tags: []string{tag}}).Wants(c.Resource) {
			t.Errorf("%s leaves the cluster out", tag)
		}
	}
}

func TestTargets(t *testing.T) {
	for name, want := range map[string]string{
		"kubenet-basic-lb-vmas":              "[terraform aso capz capz-annotation]",
		"kubenet-byo-vnet-service-principal": "[terraform aso capz capz-annotation capz-legacy]",
	} {
		row := Describe(testenv.Cluster(t, testenv.Shared(t, "corpus/clusters/"+name+".json")[0]), Criteria{})
		if got := fmt.Sprint(row.Targets); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestTheCommandRepeatsTheScanOfItsCluster(t *testing.T) {
	const id = "/subscriptions/s/resourceGroups/rg(1)/providers/Microsoft.ContainerService/managedClusters/shop"
	c := testenv.Edit(testenv.Fleet(1, 1, 1)[0], testenv.Edits{"/id": `"` + id + `"`, "networkProfile.podCidr": `"10.0.0.0/16"`})
	accept := finding.Overrides{
		Codes: []finding.Code{finding.PodCIDROverlap, finding.VirtualNodes},
		Cases: []finding.Case{{Code: finding.PodCIDROverlap, What: "10.0.0.0/16"}, {Code: finding.PodCIDROverlap, What: "another"}},
	}
	for want, by := range map[string]Criteria{
		"--to overlay": {},
		"--to cilium":  {To: migrate.Cilium},
		"--to overlay --accept pod-cidr-overlap --accept pod-cidr-overlap:10.0.0.0/16": {Overrides: accept},
	} {
		if got := Describe(c, by).Command; got != "akshift migrate '"+id+"' "+want {
			t.Errorf("got %s, want it to end in %s", got, want)
		}
	}
	if got := Describe(testenv.Example(t, "platform-cilium"), Criteria{}).Command; got != "" {
		t.Errorf("a cluster with nothing to migrate gets %s", got)
	}
}

func TestAFailedMigrationIsNotTakenForDone(t *testing.T) {
	c := testenv.Edit(testenv.Fleet(1, 1, 1)[0], testenv.Edits{
		"networkProfile.networkPlugin": `"azure"`, "networkProfile.networkPluginMode": `"overlay"`, "provisioningState": `"Failed"`,
	})
	if row := Describe(c, Criteria{}); row.Verdict != Blocked {
		t.Errorf("it is %s", row.Verdict)
	}
}

func TestAnUnknownNetworkIsNotTakenForDone(t *testing.T) {
	if row := Describe(testenv.Edit(testenv.Fleet(1, 1, 1)[0], testenv.Edits{"networkProfile": "{}"}), Criteria{}); row.Verdict != Blocked {
		t.Errorf("it is %s", row.Verdict)
	}
}

func TestTheSummaryAddsUp(t *testing.T) {
	for want, s := range map[string]Summary{
		"No cluster is selected.":                                      {},
		"0 of 5 clusters on kubenet.":                                  {Clusters: 5},
		"2 of 5 clusters on kubenet: 1 ready, 1 blocked, 0 unchecked.": {Clusters: 5, Kubenet: 2, Ready: 1, Blocked: 1},
		"2 of 5 clusters on kubenet. Of the 4 that were checked for a migration: 3 ready, 1 blocked, 0 unchecked.": {Clusters: 5, Kubenet: 2, Ready: 3, Blocked: 1},
	} {
		if !strings.HasPrefix(s.String(), want) {
			t.Errorf("got %q, want %q", s, want)
		}
	}
}

func members(n, sharing int) (all []*Member) {
	for _, c := range testenv.Fleet(n, 1, sharing) {
		all = append(all, &Member{ID: c.ID(), Selected: Selected{Cluster: c}, routing: routingOf(c)})
	}
	return all
}

func TestWaves(t *testing.T) {
	all := members(9, 1)
	all[5].begun = true
	var got []string
	for _, wave := range arrange(all, "Environment", []string{"qa", "staging", "DEV"}) {
		got = append(got, wave.name+": "+strings.Join(xslices.Map(wave.members, (*Member).Name), ", "))
	}
	const want = "resumed: search-prod; canary: checkout-staging; staging: ledger-staging, search-staging; " +
		"DEV: checkout-dev, ledger-dev, search-dev; others: checkout-prod, ledger-prod"
	if strings.Join(got, "; ") != want {
		t.Errorf("got %q", got)
	}
}

func TestAClusterWhoseRouteTableIsUnknownRunsAlone(t *testing.T) {
	all := members(2, 1)
	if all[0].shares(all[1]) {
		t.Fatal("they have a network each")
	}
	all[0].Related = nil
	if all[0].routing = routingOf(all[0].Cluster); !all[0].shares(all[1]) || !all[1].shares(all[0]) {
		t.Error("a subnet that was not read is taken to have no route table")
	}
}

func TestRunKeepsItsLimits(t *testing.T) {
	for _, fails := range []string{"", "checkout-dev", "media-staging"} {
		synctest.Test(t, func(t *testing.T) {
			var mu sync.Mutex
			var running []*Member
			started, most, failed := 0, 0, false
			dispatch(t.Context(), arrange(members(48, 6), "environment", []string{"dev", "staging", "prod"}), 4, func(m *Member) bool {
				mu.Lock()
				stage, _ := Tag(m.Resource, "environment")
				for _, other := range running {
					if theirs, _ := Tag(other.Resource, "environment"); theirs != stage || other.NodeSubnetIDs()[0] == m.NodeSubnetIDs()[0] || started == 1 {
						t.Errorf("%s runs beside %s", m.Name(), other.Name())
					}
				}
				if failed {
					t.Errorf("%s starts after a failure", m.Name())
				}
				running, started = append(running, m), started+1
				most = max(most, len(running))
				pause := time.Duration(m.Nodes())*time.Minute + time.Duration(started)
				mu.Unlock()
				time.Sleep(pause)
				mu.Lock()
				defer mu.Unlock()
				running, failed = slices.DeleteFunc(running, func(other *Member) bool { return other == m }), failed || m.Name() == fails
				return m.Name() != fails
			})
			if len(running) > 0 || most > 4 || fails == "" && (started != 48 || most != 4) || fails != "" && started == 48 {
				t.Errorf("failing at %q: %d started, at most %d at a time", fails, started, most)
			}
		})
	}
}
