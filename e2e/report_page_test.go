package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/fleet"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/xslices"
)

const (
	scanDay = "2027-01-15"
	// formulaGroup is a valid name of a resource group that a spreadsheet would evaluate.
	formulaGroup = "-SUM(A1)"
)

// reportPage is a fleet's report in a browser, with the same scan as JSON.
type reportPage struct {
	*browser
	scan fleet.Report
}

// recordedFleet names each recorded cluster for its file, since the recordings reuse IDs.
func recordedFleet(t *testing.T) (clusters []*aks.Cluster) {
	t.Helper()
	for name, c := range testenv.Corpus(t) {
		clusters = append(clusters, renamed(c, fmt.Sprintf("f1ee7000-0000-4000-8000-%012d", len(clusters)%5), c.ID().Group(), name))
	}
	return clusters
}

// longNamedFleet has names and groups of 60 characters with nowhere to break, and every verdict.
func longNamedFleet(*testing.T) []*aks.Cluster {
	clusters := testenv.Fleet(5000, 20, 1)
	for i, c := range clusters {
		c = renamed(c, c.ID().Subscription(), fmt.Sprintf("group%055d", i), fmt.Sprintf("cluster%053d", i))
		if i%7 == 0 {
			c = testenv.Edit(c, testenv.Edits{"networkProfile.podCidr": `"10.0.0.0/16"`})
		}
		switch i % 11 {
		case 1:
			c.Inside.TightBudgets = []string{"shop/" + strings.Repeat("budget", 10)}
		case 2:
			c.Inside = nil
		case 3:
			c = testenv.Edit(c, testenv.Edits{"networkProfile.networkPlugin": `"azure"`, "networkProfile.networkPluginMode": `"overlay"`})
		}
		clusters[i] = c
	}
	return clusters
}

func renamed(c *aks.Cluster, subscription, group, name string) *aks.Cluster {
	return testenv.Edit(c, testenv.Edits{"/id": fmt.Sprintf("%q", aks.ClusterID(subscription, group, name)), "/name": fmt.Sprintf("%q", name)})
}

// openReport gives the clusters tags that hold one another, and 300 failed reads, and scans them.
func openReport(w *workspace, clusters []*aks.Cluster) *reportPage {
	w.Helper()
	clusters[2] = renamed(clusters[2], clusters[2].ID().Subscription(), formulaGroup, clusters[2].Name())
	for i, c := range clusters {
		stage, owner := []string{"prod", "nonprod", "prod-eu"}[i%3], []string{"web", "webhooks"}[i%2]
		clusters[i] = testenv.Edit(c, testenv.Edits{"/tags": fmt.Sprintf(`{"stage": %q, "owner": %q}`, stage, owner)})
	}
	for i := range 300 {
		c := clusters[i%len(clusters)]
		scope := c.ID().GroupID().Child("providers", string(aks.KindVNet), fmt.Sprint("vnet", i))
		reason := []string{"403 AuthorizationFailed", "403 AuthorizationFailed", fmt.Sprintf("409 Conflict: %s is busy", scope)}[i%3]
		c.Unread = append(c.Unread, aks.Unread{Part: aks.PartFleet, Scope: scope, Permission: "read", Reason: reason})
	}
	w.check(os.Rename(w.save(clusters...), filepath.Join(w.dir, "fleet.jsonl")))
	scan := func(format string) string {
		return w.run(3, binary, "scan", "fleet.jsonl", "--as-of", scanDay, "--accept", "virtual-nodes", "-o", format)
	}
	w.write("report.html", scan("html"))
	r := &reportPage{browser: w.openBrowser()}
	w.check(json.Unmarshal([]byte(scan("json")), &r.scan))
	if len(r.scan.Clusters) != len(clusters) {
		w.Fatalf("the scan has %d of %d clusters", len(r.scan.Clusters), len(clusters))
	}
	return r
}

// visit loads the page afresh, with a fragment.
func (r *reportPage) visit(fragment string) {
	r.Helper()
	r.check(chromedp.Do(r.tab, chromedp.Navigate("about:blank"), chromedp.Navigate("file://"+filepath.Join(r.dir, "report.html")+"#"+fragment)))
}

func (r *reportPage) typeTag(tag string) {
	r.Helper()
	r.check(chromedp.Do(r.tab, chromedp.SendKeys(chromedp.CSS("[name=tag]"), tag+kb.Enter)))
}

// choose picks an option of a filter's list.
func (r *reportPage) choose(facet, value string) {
	r.Helper()
	r.eval(fmt.Sprintf("Object.assign(document.querySelector('[name=%s]'), {value: %q}).dispatchEvent(new Event('change'))", facet, value))
}

// where returns the rows that match, which must be some and not all.
func (r *reportPage) where(rows []fleet.Row, match func(fleet.Row) bool) []fleet.Row {
	r.Helper()
	kept := xslices.Filter(rows, match)
	if len(kept) == 0 || len(kept) == len(rows) {
		r.Fatalf("a filter that keeps %d of %d tests nothing", len(kept), len(rows))
	}
	return kept
}

func (r *reportPage) wantCount(n int) {
	r.Helper()
	r.after(noAction, "'[' + "+textOf("#count")+".replace(',', '')", fmt.Sprintf("[%d of ", n))
	r.after(noAction, "'[' + document.querySelectorAll('tbody th').length + ']'", fmt.Sprintf("[%d]", min(n, 200)))
}

// wantFigures requires that the list and the figures are those of some rows.
func (r *reportPage) wantFigures(rows []fleet.Row) {
	r.Helper()
	r.wantCount(len(rows))
	counts := map[string]int{}
	for _, row := range rows {
		counts[string(row.Verdict)]++
		counts[string(row.Network.Mode)]++
	}
	r.after(noAction, textOf("#figures")+".replaceAll(',', '')", fmt.Sprintf("\n%d\non kubenet\n%d\nready\n%d\nblocked\n%d\nunchecked\n%d\n",
		len(rows), counts["kubenet"], counts["ready"], counts["blocked"], counts["unchecked"]))
}
