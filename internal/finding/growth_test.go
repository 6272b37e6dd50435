package finding_test

import (
	"fmt"
	"testing"

	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/testenv"
)

func BenchmarkGrowth(b *testing.B) {
	overrides := finding.Overrides{Cases: []finding.Case{{Code: finding.LinkRoles, What: "subject-0"}}}
	// Each job returns how many blockers stand.
	for _, tc := range []struct {
		name string
		job  func(finding.List) int
	}{
		{"overrides", func(found finding.List) int { return overrides.Apply(found).Count(finding.Blocker) }},
		{"noted twice", func(found finding.List) int {
			c := overrides.Collector()
			c.NoteNew(found...)
			c.NoteNew(found...)
			return c.Findings.Count(finding.Blocker)
		}},
	} {
		testenv.Growth(b, tc.name, 1000, func(b *testing.B, size int) func() {
			b.Helper()
			var found finding.List
			for i := range size {
				code := []finding.Code{finding.LinkRoles, finding.OperatorRights, finding.AllCRDs, finding.LinkUnchecked}[i%4]
				found.Add(finding.New(code, fmt.Sprint("subject-", i), "Evidence."))
			}
			return func() {
				if got, want := tc.job(found), size/4-1; got != want {
					b.Fatalf("%d blockers stand, want %d", got, want)
				}
			}
		})
	}
}
