package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/akshift/akshift/internal/testenv"
)

func TestReportInABrowser(t *testing.T) {
	w := newWorkspace(t)
	clusters := testenv.Fleet(5000, 20, 1)
	clusters[30] = testenv.Edit(clusters[30], testenv.Edits{"/tags.note": `"` + strings.ReplaceAll(attack, `"`, `\"`) + `"`, "networkProfile.podCidr": `"10.0.0.0/16"`})
	w.write("report.html", w.run(0, binary, "scan", w.save(clusters...), "-o", "html"))

	b := w.openBrowser()
	after := b.after
	after(chromedp.Navigate("file://"+filepath.Join(w.dir, "report.html")), textOf("#figures"), "on kubenet\n5,000\nready\n4,999\nblocked\n1")
	after(noAction, "document.querySelectorAll('tbody tr').length", "200")
	after(chromedp.Click(chromedp.CSS("#more")), "document.querySelectorAll('tbody tr').length", "400")
	nodes := chromedp.Click(chromedp.CSS("thead th:nth-child(6) button"))
	after(nodes, textOf("tbody td.number"), "3")
	after(nodes, textOf("tbody td.number"), "28")
	after(chromedp.SendKeys(chromedp.CSS("#find"), "search PROD"), textOf("#count"), "209 of 5000")
	after(chromedp.Click(chromedp.CSS("#hurdles button")), textOf("#count"), "1 of 5000")
	// By keyboard: past the verdict and the ten headings to the first cluster.
	after(chromedp.KeyEvent(strings.Repeat(kb.Tab, 12)+kb.Enter), textOf(".detail"), "note="+attack)
	after(noAction, textOf(".ranges"), "peered network vnet-hub (overlaps)")
	after(noAction, textOf(".command"), "az aks update")
	after(noAction, "document.title + document.images.length", "kubenet0")

	b.wantDarkModeAndNoRequests()
}
