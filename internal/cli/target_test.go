package cli

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/adopt"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/target"
	"github.com/akshift/akshift/internal/testenv"
)

// This follows the architecture page's recipe for a target.
func TestARowIsAllThatTheCommandsNeedOfATarget(t *testing.T) {
	table := target.All
	t.Cleanup(func() { target.All = table })
	target.All = append(slices.Clip(table), target.Target{
		Name: "label", Summary: "the cluster's name alone",
		Fits: func(c *target.Candidate) bool { return c.Kubenet() },
		Generate: func(_ context.Context, j *adopt.Job) (adopt.Code, error) {
			return adopt.Code{Files: []safefile.File{{Name: "name.txt", Data: []byte("it is " + j.Cluster.Name())}}}, nil
		},
	})
	cluster, dir := testenv.Repo(t, "examples/payments-prod.json")[0], t.TempDir()
	for _, tc := range []struct {
		line string
		code int
		want string
	}{
		{"adopt --help", 0, "the cluster's name alone"},
		{"adopt " + cluster + " --to label", 0, "it is payments-prod"},
		{"adopt " + cluster + " --to label --dir " + dir, 0, "wrote " + filepath.Join(dir, "name.txt")},
		{"adopt " + cluster + " --to label --manage", 2, "--manage is only for ASO and CAPZ"},
		{"adopt " + cluster + " --to label --rehearse", 2, "--rehearse is only for --to terraform"},
		{"adopt " + cluster + " --to label --apply --yes", 2, "remove --apply"},
		{"scan " + cluster + " -o json", 0, `"label"`},
		{"release " + cluster + " --from label", 2, "choose from terraform, aso, capz, capz-legacy"},
	} {
		if code, stdout, stderr := run(t.Context(), nil, tc.line); code != tc.code || !strings.Contains(stdout+stderr, tc.want) {
			t.Errorf("%s: exit code %d, want %d and %q:\n%s%s", tc.line, code, tc.code, tc.want, stdout, stderr)
		}
	}
}
