package e2e

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/fleet"
	"github.com/akshift/akshift/internal/shell"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/twin"
	"github.com/akshift/akshift/internal/xslices"
)

// TestReport uses the report as a team lead would. What it expects comes from the clusters
// themselves, or from the scan's JSON.
func TestReport(t *testing.T) {
	for name, clusters := range map[string]func(*testing.T) []*aks.Cluster{"recorded": recordedFleet, "5000 with long names": longNamedFleet} {
		t.Run(name, func(t *testing.T) {
			r := openReport(newWorkspace(t), clusters(t))
			for _, step := range []struct {
				name string
				run  func(*reportPage)
			}{
				{"a blocker comes before any command", (*reportPage).blockerFirst},
				{"filters are exact and combine", (*reportPage).exactFilters},
				{"the view is in the URL", (*reportPage).viewInURL},
				{"the export is the view", (*reportPage).export},
				{"nothing scrolls sideways", (*reportPage).narrow},
				{"the printout is the view", (*reportPage).print},
				{"it says how it was made", (*reportPage).provenance},
				{"unread scopes are grouped", (*reportPage).unread},
				{"the timeline filters", (*reportPage).timeline},
				{"by keyboard", (*reportPage).keyboard},
			} {
				t.Run(step.name, func(t *testing.T) {
					page := *r
					page.browser = r.forTest(t)
					page.visit("")
					step.run(&page)
				})
			}
		})
	}
}

func (r *reportPage) blockerFirst() {
	top := r.scan.Blockers[0]
	r.click("#blockers button")
	r.wantCount(top.Clusters)
	r.click("tbody th button")
	row := xslices.First(r.scan.Clusters, func(row fleet.Row) bool { return slices.Contains(row.Blockers, top.Code) })
	text := r.eval(textOf(".detail"))
	blocker, remedy, command := strings.Index(text, string(top.Code)), strings.Index(text, "Remedy:"), strings.Index(text, "akshift migrate "+string(row.ID)+" --to overlay")
	if !strings.HasPrefix(strings.TrimSpace(text), "Blockers") || blocker < 0 || remedy < blocker || command < remedy {
		r.Errorf("want the blocker, its remedy and then the command:\n%s", text)
	}
	r.screenshot("blocked")

	for _, row := range xslices.UniqueBy(r.scan.Clusters, func(row fleet.Row) fleet.State { return row.Verdict }) {
		r.visit("name=" + row.Name + "&open=" + string(row.ID))
		text := r.eval("document.querySelector('.detail').textContent") // Closed parts too.
		if raw := strings.Contains(text, "--network-plugin azure"); raw != (row.Verdict == fleet.Ready) {
			r.Errorf("a cluster that is %s has a raw step: %t", row.Verdict, raw)
		}
		if offered := strings.Contains(text, "akshift migrate "+shell.Quote(row.ID)); offered != (row.Verdict != fleet.NotNeeded) {
			r.Errorf("a cluster that is %s has a command: %t", row.Verdict, offered)
		}
	}
}

func (r *reportPage) exactFilters() {
	r.typeTag("PROD")
	rows := r.where(r.scan.Clusters, func(row fleet.Row) bool { return row.Tags["stage"] == "prod" })
	r.wantFigures(rows)
	r.typeTag("owner = web")
	rows = r.where(rows, func(row fleet.Row) bool { return row.Tags["owner"] == "web" })
	r.wantFigures(rows)

	first := rows[0] // It is blocked.
	for _, f := range []struct {
		facet string
		of    func(fleet.Row) string
	}{
		{"subscription", func(row fleet.Row) string { return row.Subscription }},
		{"network", func(row fleet.Row) string { return string(row.Network.Mode) }},
		{"location", func(row fleet.Row) string { return row.Location }},
	} {
		r.choose(f.facet, f.of(first))
		rows = xslices.Filter(rows, func(row fleet.Row) bool { return f.of(row) == f.of(first) })
		r.wantFigures(rows)
	}
	// Under any filter, each bar's count is that of the list that it leads to.
	r.visit("tag=owner%3Dweb")
	for range 2 {
		const last = "#blockers li:last-child "
		counted := r.eval(textOf(last + ".number"))
		if r.eval("document.querySelector('"+last+"button').ariaPressed") == "false" {
			r.click(last + "button")
		}
		r.after(noAction, "'count ' + "+textOf("#count"), "count "+counted+" of ")
	}
	r.click("#applied button:last-child")
	r.wantFigures(r.scan.Clusters)

	r.visit("tag=pro")
	r.wantCount(0)
	r.after(noAction, textOf("#applied"), "Tag: pro")
	r.after(noAction, textOf("#blockers"), "No cluster matches")

	// A tag that is typed and not yet entered does not swallow the next click.
	r.visit("")
	r.check(chromedp.Do(r.tab, chromedp.SendKeys(chromedp.CSS("[name=tag]"), "owner=web")))
	r.click("#blockers button")
	r.after(noAction, textOf("#count"), "Blocker: "+string(r.scan.Blockers[0].Code)+"; Tag: owner=web.")
}

func (r *reportPage) viewInURL() {
	const view = "location.hash + document.querySelector('#figures').innerText + document.querySelector('#clusters').innerText"
	r.typeTag("owner=web")
	filtered := r.eval(view)
	r.click("thead th:nth-child(8) button")
	r.click("thead th:nth-child(8) button")
	r.click("tbody tr:nth-child(2) th button")
	most := slices.Max(xslices.Map(r.where(r.scan.Clusters, func(row fleet.Row) bool { return row.Tags["owner"] == "web" }), func(row fleet.Row) int { return row.Nodes }))
	r.after(noAction, "'['+"+textOf("tbody td:nth-child(8)")+"+']'", fmt.Sprintf("[%d]", most))
	whole, fragment := r.eval(view), r.eval("location.hash.slice(1)")

	r.eval("history.go(-2)")
	r.eventually("Back undoes the sorting", func() bool { return r.eval(view) == filtered })
	r.eval("history.go(2)")
	r.eventually("Forward redoes it", func() bool { return r.eval(view) == whole })
	r.after(chromedp.Reload(), view, whole)
	r.visit(fragment) // As a colleague would.
	r.after(noAction, view, whole)
}

func (r *reportPage) export() {
	r.visit("tag=owner%3Dweb&sort=-name")
	saved := filepath.Join(r.allowDownloads(), "aks-fleet-"+scanDay+".csv")
	r.click("#export")
	r.eventually("the export is saved", func() bool { _, err := os.Stat(saved); return err == nil })
	lines, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(string(testenv.Read(r, saved)), "\ufeff"))).ReadAll()
	r.check(err)
	want := r.where(r.scan.Clusters, func(row fleet.Row) bool { return row.Tags["owner"] == "web" })
	if len(lines) != 1+len(want) || lines[0][0] != "Cluster" || lines[1][0] != r.eval(textOf("tbody th button")) {
		r.Errorf("got %d lines that start %.2q, want a header and %d in the order shown", len(lines), lines, len(want))
	}
	if !slices.ContainsFunc(lines, func(cells []string) bool { return cells[1] == "'"+formulaGroup }) {
		r.Errorf("the group %s is not there as text", formulaGroup)
	}
}

func (r *reportPage) narrow() {
	// It names the first element that reaches past an edge of the window.
	const overflow = `'[' + ([...document.querySelectorAll('main *')].find((e) => {
		const box = e.getBoundingClientRect();
		return box.width > 0 && (box.left < 0 || box.right > document.documentElement.clientWidth);
	})?.outerHTML ?? '') + ']'`
	for _, width := range []int64{390, 720, 1040, 1280} {
		r.resize(width)
		r.visit("")
		r.screenshot(fmt.Sprint("top-", width))
		r.click("#unread summary")
		r.click("#unread details summary")
		r.click("tbody th button")
		r.after(noAction, overflow, "[]")
		r.after(noAction, textOf("tbody tr"), "blocked") // Hidden cells have no innerText.
		r.screenshot(fmt.Sprint("cluster-", width))
	}
}

func (r *reportPage) print() {
	r.visit("tag=owner%3Dweb&tag=prod")
	want := r.where(r.scan.Clusters, func(row fleet.Row) bool { return row.Tags["owner"] == "web" && row.Tags["stage"] == "prod" })
	r.eval("addEventListener('beforeprint', () => { window.printedRows = document.querySelectorAll('tbody tr').length })")
	r.printToPDF()
	r.after(noAction, "'[' + printedRows + ']'", fmt.Sprintf("[%d]", len(want)))
	r.emulate("print", "dark")
	r.after(noAction, "document.body.innerText", "as of "+scanDay+". Tag: owner=web; Tag: prod.")
	r.emulate("screen", "light")
}

func (r *reportPage) provenance() {
	version, _, _ := strings.Cut(r.run(0, binary, "version"), " (linux")
	for _, want := range []string{scanDay + ", by " + version, "from fleet.jsonl", "--accept virtual-nodes --as-of " + scanDay, "Without --deep"} {
		r.after(noAction, textOf("#about"), want)
	}
}

func (r *reportPage) unread() {
	r.after(noAction, textOf("#unread"), "300 scopes could not be read, for 2 reasons")
	r.after(noAction, "document.querySelector('#figures').getBoundingClientRect().bottom < innerHeight", "true")
	r.click("#unread summary")
	r.after(noAction, textOf("#unread details"), "200 scopes: 403 AuthorizationFailed")
	r.after(noAction, textOf("#unread details + details"), "100 scopes: 409 Conflict: … is busy")
	r.click("#unread details summary")
	r.after(noAction, "document.querySelectorAll('#unread details[open] li').length", "200")
}

func (r *reportPage) timeline() {
	r.after(noAction, textOf("#timeline"), "announced by 2026-")
	r.click("#timeline li:has(time):has(.striped) button")
	r.after(noAction, textOf("#count"), "Retirement: Ubuntu 22.04")
	r.wantCount(xslices.First(r.scan.Timeline, func(d fleet.Deadline) bool { return d.Feature == "Ubuntu 22.04" }).Clusters)
	r.click("tbody th button")
	r.after(noAction, textOf(".retirements"), "Removal from Azure: 2028-04-30")
	r.after(noAction, textOf(".moves"), "Move to Azure CNI Overlay")
}

func (r *reportPage) keyboard() {
	r.emulate("screen", "dark")
	const focused = "document.activeElement.name || document.activeElement.innerText"
	r.after(chromedp.KeyEvent(kb.Tab+kb.Enter), "document.querySelector('#unread').open", "true")
	r.after(chromedp.KeyEvent(kb.Enter+kb.Tab+kb.Tab+"owner=web"+kb.Enter), textOf("#count"), "Tag: owner=web.")
	r.after(chromedp.KeyEvent(kb.Tab+kb.ArrowDown), textOf("#count"), "Verdict: blocked.")
	r.after(noAction, focused, "verdict")
	// Past six lists, two filters and "Clear all".
	r.after(chromedp.KeyEvent(strings.Repeat(kb.Tab, 10)), focused, "Skip to the clusters")
	r.after(chromedp.KeyEvent(kb.Enter+kb.Tab+kb.Tab+kb.Enter), "document.activeElement.parentNode.ariaSort", "ascending")
	r.after(chromedp.KeyEvent(strings.Repeat(kb.Tab, 10)+kb.Enter), textOf(".detail"), "Blockers")
	r.screenshot("dark")
	r.emulate("screen", "light")
}

func TestReportOffersNoRawStepPastAnAcceptedBlocker(t *testing.T) {
	w := newWorkspace(t)
	c := testenv.Fleet(1, 1, 1)[0]
	c.Inside.TightBudgets = []string{"shop/db"}
	w.write("report.html", w.run(0, binary, "scan", w.save(c), "--accept", "pdb-blocks-drain", "-o", "html"))

	b := w.openBrowser()
	b.after(chromedp.Navigate("file://"+filepath.Join(w.dir, "report.html")+"#verdict=ready"), textOf("#blockers"), "--accept overrode, in 1 cluster")
	b.click("tbody th button")
	b.after(noAction, textOf(".detail h3"), "Overridden with --accept")
	b.after(noAction, "document.querySelector('.detail').textContent.includes('--network-plugin')", "false")
}

func TestReportOfALiveScan(t *testing.T) {
	w := newWorkspace(t)
	clusters := testenv.Fleet(3, 1, 1)
	clusters[1] = testenv.Edit(clusters[1], testenv.Edits{"/tags.note": fmt.Sprintf("%q", attack), "networkProfile.podCidr": `"172.30.0.0/15"`})
	azure := w.serve(clusters...)
	subscriptions := []string{clusters[0].ID().Subscription()}
	for i := range 250 {
		id := fmt.Sprintf("de41ed00-0000-4000-8000-%012d", i)
		subscriptions = append(subscriptions, id)
		azure.Inject(twin.Fault{PathContains: id, Status: http.StatusForbidden, Body: fmt.Sprintf(`{"error": {"code": "AuthorizationFailed", "message":
			"The client 'ci' may not perform 'managedClusters/read' over scope '/subscriptions/%s'."}}`, id)})
	}
	w.write("report.html", w.run(3, binary, "scan", "--deep", "--subscription", strings.Join(subscriptions, ","), "-o", "html"))

	b := w.openBrowser()
	b.after(chromedp.Navigate("file://"+filepath.Join(w.dir, "report.html")), textOf("#about"), "With --deep")
	b.after(noAction, textOf("#about"), "3 clusters in 1 subscription, from a search of the subscriptions in the flags")
	b.after(noAction, "document.querySelector('#unread').textContent", "250 scopes: ")
	b.after(noAction, "document.querySelector('#figures').getBoundingClientRect().bottom < innerHeight", "true")
	b.screenshot("top")
	b.click("tbody th button")
	b.after(noAction, textOf(".detail"), "note="+attack)
	b.after(noAction, textOf(".ranges"), "172.30.0.0/15 pods (overlaps)")
	b.after(noAction, textOf(".ranges"), "192.0.2.0/24 reserved by AKS\n172.30.0.0/16 reserved by AKS (overlaps)")
	b.after(noAction, "document.title + document.images.length", "report0")
	b.wantDarkModeAndNoRequests()
}
