package cli

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestOnlyTheFirstCollectionIsDelayed(t *testing.T) {
	t.Setenv("GOGC", "")
	percent := func() uint64 {
		sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	usual := percent()
	runtime.GC() // So that the next one is far off.
	delayFirstCollection()
	if percent() == usual {
		t.Fatal("the first collection is not delayed")
	}
	runtime.GC()
	for deadline := time.Now().Add(time.Minute); percent() != usual; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("GOGC stays at %d after a collection, want %d", percent(), usual)
		}
	}
}
