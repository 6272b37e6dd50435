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
