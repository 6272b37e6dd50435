package e2e

import (
	"context"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// attack is text that must stay text on a page.
const attack = `</script><script>document.title = "taken"</script><img src="//127.0.0.1:1/x" onerror="document.title = 'taken'">`

// browser is a tab of Chromium that can reach no host.
type browser struct {
	*workspace
	tab      context.Context
	requests *atomic.Int32
}

func (w *workspace) openBrowser() *browser {
	w.Helper()
	chromium, err := exec.LookPath("chromium")
	w.check(err)
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(w.Context()), append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium),
		chromedp.ProxyServer("127.0.0.1:1"), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"), chromedp.WSURLReadTimeout(time.Minute))...)
	w.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	w.Cleanup(closeTab)
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	w.Cleanup(cancel)
	b := &browser{workspace: w, tab: ctx, requests: new(atomic.Int32)}
	w.check(chromedp.Do(ctx))
	w.check(chromedp.Listen(ctx, func(event any) {
		if sent, ok := event.(*network.EventRequestWillBeSent); ok && !strings.HasPrefix(sent.Request.URL, "data:") {
			b.requests.Add(1)
		}
	}))
	b.resize(1280)
	return b
}

// forTest returns the browser for the use of a subtest.
func (b *browser) forTest(t *testing.T) *browser {
	t.Helper()
	return &browser{b.workspace.forTest(t), b.tab, b.requests}
}

var noAction = chromedp.Sleep(0)

func textOf(selector string) string { return "document.querySelector('" + selector + "').innerText" }

// after does something, and requires that an expression then gives text.
func (b *browser) after(action chromedp.Action[chromedp.Void], expression, want string) {
	b.Helper()
	b.check(chromedp.Do(b.tab, action))
	if got := b.eval(expression); !strings.Contains(got, want) {
		b.Errorf("%s is %.300q, want %.300q in it", expression, got, want)
	}
}

func (b *browser) eval(expression string) string {
	b.Helper()
	got, err := chromedp.Run(b.tab, chromedp.Evaluate[string]("String("+expression+")"))
	b.check(err)
	return got
}

func (b *browser) click(selector string) {
	b.Helper()
	b.check(chromedp.Do(b.tab, chromedp.Click(chromedp.CSS(selector))))
}

func (b *browser) resize(width int64) {
	b.Helper()
	b.check(chromedp.Do(b.tab, chromedp.EmulateViewport(width, 844)))
}

func (b *browser) emulate(media, scheme string) {
	b.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	_, err := chromedp.Call(b.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: media, Features: features})
	b.check(err)
}

// allowDownloads returns the folder that they go into.
func (b *browser) allowDownloads() string {
	b.Helper()
	dir := b.TempDir()
	_, err := chromedp.Call(b.tab, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir})
	b.check(err)
	return dir
}

func (b *browser) printToPDF() {
	b.Helper()
	_, err := chromedp.Call(b.tab, page.PrintToPDF, page.PrintToPDFParams{})
	b.check(err)
}

var screenshots = flag.String("screenshots", "", "save pictures of the pages in this `folder`")

func (b *browser) screenshot(name string) {
	b.Helper()
	if *screenshots == "" {
		return
	}
	picture, err := chromedp.Run(b.tab, chromedp.CaptureScreenshot())
	b.check(err)
	b.check(os.WriteFile(filepath.Join(*screenshots, strings.ReplaceAll(b.Name(), "/", "-")+"-"+name+".png"), picture, 0o644))
}

func (b *browser) wantDarkModeAndNoRequests() {
	b.Helper()
	for media, want := range map[string]string{"screen": "rgb(18, 22, 27)", "print": "rgb(255, 255, 255)"} {
		b.emulate(media, "dark")
		b.after(noAction, "getComputedStyle(document.body).backgroundColor", want)
	}
	if b.requests.Load() != 1 {
		b.Errorf("the page made %d requests, want only its own", b.requests.Load())
	}
}
