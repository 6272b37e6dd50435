package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// delayFirstCollection lets the heap reach 16 MB, not Go's 4 MB, before garbage is first collected. Most
// commands end sooner, and would spend a fifth of their time on collections. Later ones are paced as usual.
func delayFirstCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(400) // The smallest heap goal grows with the percentage.
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

// collectLessOften is for the scan of a large file, once that is read. The file's text is garbage by then,
// and the rest a third of what reading took. Letting the heap grow back to that size, and not just double,
// halves the collections without raising the peak.
func collectLessOften(clusters int) {
	if clusters >= 1000 && os.Getenv("GOGC") == "" {
		runtime.GC()
		debug.SetGCPercent(230)
	}
}
