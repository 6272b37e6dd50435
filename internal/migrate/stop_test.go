package migrate

import "testing"

func TestAStepThatAReleasedJournalCallsIgnoredDoesNotStand(t *testing.T) {
	for stored, want := range map[string]bool{
		"the operation succeeded, and the cluster does not show the change": false,
		"the operation failed": true,
	} {
		m := &migration{journal: &Journal{Entries: []Entry{{Action: ToOverlay, Error: stored}}}}
		if got := m.stands(ToOverlay); got != want {
			t.Errorf("after %q: got %t", stored, got)
		}
	}
}
