package e2e

import (
	"context"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

// attack is text that must stay text on a page.
const attack = `</script><script>document.title = "taken"</script><img src="//127.0.0.1:1/x" onerror="document.title = 'taken'">`

// browser is a tab of Chromium that can reach no host.
type browser struct {
	*workspace
	tab      context.Context
	requests atomic.Int32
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
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	w.Cleanup(cancel)
	b := &browser{workspace: w, tab: ctx}
	w.check(chromedp.Do(ctx))
	w.check(chromedp.Listen(ctx, func(event any) {
		if sent, ok := event.(*network.EventRequestWillBeSent); ok && !strings.HasPrefix(sent.Request.URL, "data:") {
			b.requests.Add(1)
		}
	}))
	return b
}

var noAction = chromedp.Sleep(0)

func textOf(selector string) string { return "document.querySelector('" + selector + "').innerText" }

// after does something, and requires that an expression then gives text.
func (b *browser) after(action chromedp.Action[chromedp.Void], expression, want string) {
	b.Helper()
	b.check(chromedp.Do(b.tab, action))
	got, err := chromedp.Run(b.tab, chromedp.Evaluate[string]("String("+expression+")"))
	if b.check(err); !strings.Contains(got, want) {
		b.Errorf("%s is %.300q, want %q in it", expression, got, want)
	}
}

func (b *browser) wantDarkModeAndNoRequests() {
	b.Helper()
	dark := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}
	for media, want := range map[string]string{"screen": "rgb(18, 22, 27)", "print": "rgb(255, 255, 255)"} {
		_, err := chromedp.Call(b.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: media, Features: dark})
		b.check(err)
		b.after(noAction, "getComputedStyle(document.body).backgroundColor", want)
	}
	if b.requests.Load() != 1 {
		b.Errorf("the page made %d requests, want only its own", b.requests.Load())
	}
}
