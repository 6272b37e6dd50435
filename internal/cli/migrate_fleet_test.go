package cli

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/twin"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

const inWaves = "--wave-tag environment --waves dev,staging,prod"

// migrateAll applies a migration to every cluster of a twin, and returns all that it printed.
func migrateAll(t *testing.T, azure *twin.Server, want int, flags string) string {
	t.Helper()
	code, stdout, stderr := run(t.Context(), append(azure.Env(), "AKSHIFT_STATE_DIR="+t.TempDir()),
		"migrate --all --to overlay --apply --yes --allow-unchecked --poll-interval 1ms "+flags)
	if code != want {
		t.Errorf("%s: the exit code is %d, want %d:\n%s%s", flags, code, want, stdout, stderr)
	}
	return stdout + stderr
}

func TestNoWaveStartsWhilePartOfTheFleetIsUnread(t *testing.T) {
	clusters := testenv.Fleet(3, 3, 1)
	azure := serve(t, clusters...)
	azure.Inject(twin.Fault{Status: http.StatusForbidden, PathContains: clusters[0].ID().Subscription()})
	if out := migrateAll(t, azure, 3, inWaves); len(azure.Writes()) > 0 || !strings.Contains(out, "Nothing is started") {
		t.Errorf("with dev unread, it sent %v:\n%s", azure.Writes(), out)
	}
}

func TestAMisspeltWaveIsRefused(t *testing.T) {
	azure := serve(t, testenv.Fleet(3, 1, 1)...)
	for _, flags := range []string{"--wave-tag env --waves dev,staging,prod", "--wave-tag environment --waves dve,staging,prod"} {
		if out := migrateAll(t, azure, 2, flags); len(azure.Writes()) > 0 || !strings.Contains(out, "no selected cluster has the tag") {
			t.Fatalf("%s sent %v:\n%s", flags, azure.Writes(), out)
		}
	}
	migrateAll(t, azure, 0, "--wave-tag environment --waves dev,qa,staging,prod")
}

func TestReconcileIsOnlyForClustersThatWereBegun(t *testing.T) {
	clusters := testenv.Fleet(3, 1, 1)
	clusters[2] = testenv.Edit(clusters[2], testenv.Edits{"provisioningState": `"Failed"`})
	azure := serve(t, clusters...)
	if out := migrateAll(t, azure, 1, "--reconcile"); len(azure.Updates(clusters[2].ID())) > 0 || len(azure.Writes()) != 2 {
		t.Errorf("it sent %v:\n%s", azure.Writes(), out)
	}
}

func TestSomeoneElsesUpdateDoesNotJumpTheCanary(t *testing.T) {
	clusters := testenv.Fleet(3, 1, 1)
	clusters[2] = testenv.Edit(clusters[2], testenv.Edits{"provisioningState": `"Updating"`})
	azure := serve(t, clusters...)
	if out := migrateAll(t, azure, 3, inWaves+" --timeout 1s"); len(azure.Updates(clusters[0].ID())) != 1 || strings.Contains(out, "resumed") {
		t.Errorf("production went first:\n%s", out)
	}
}

// meanwhile is an input that calls a function before it is first read.
type meanwhile struct {
	io.Reader
	once func()
}

func (m meanwhile) Read(p []byte) (int, error) {
	m.once()
	return m.Reader.Read(p)
}

func TestNoWaveFollowsACanaryThatDidNotRun(t *testing.T) {
	for name, edits := range map[string]testenv.Edits{
		"the canary is blocked": {"powerState.code": `"Stopped"`},
		"the canary is done":    {"networkProfile.networkPlugin": `"azure"`, "networkProfile.networkPluginMode": `"overlay"`},
	} {
		clusters := testenv.Fleet(3, 1, 1)
		azure := serve(t, clusters...)
		var out bytes.Buffer
		answer := meanwhile{strings.NewReader("3\n"), sync.OnceFunc(func() { azure.Put(edits.On(clusters[0].Resource)) })}
		code := Run(t.Context(), strings.Fields("migrate --all --to overlay --apply --allow-unchecked --poll-interval 1ms "+inWaves),
			append(azure.Env(), "AKSHIFT_STATE_DIR="+t.TempDir()), &ui.Terminal{In: answer, Interactive: true, Out: ui.NewWriter(&out), Err: ui.NewWriter(&out)})
		if code == 0 || len(azure.Writes()) > 0 || !strings.Contains(out.String(), "pick another canary") {
			t.Errorf("%s: the exit code is %d, and it sent %v:\n%s", name, code, azure.Writes(), &out)
		}
	}
}

// calicoFleet returns a twin of one cluster for each wave. Each needs three steps.
func calicoFleet(t *testing.T) (*twin.Server, []*aks.Cluster) {
	t.Helper()
	clusters := xslices.Map(testenv.Fleet(3, 1, 1), func(c *aks.Cluster) *aks.Cluster {
		return testenv.Edit(c, testenv.Edits{"networkProfile.networkPolicy": `"calico"`})
	})
	return serve(t, clusters...), clusters
}

// written names the cluster of each write, in order.
func written(azure *twin.Server) string {
	return strings.Join(xslices.Map(azure.Writes(), func(r twin.Request) string { return strings.TrimPrefix(path.Base(r.Path), "checkout-") }), " ")
}

// sameState returns a function that migrates all clusters of a twin, always with one state folder.
func sameState(t *testing.T, azure *twin.Server) func(want int, flags string) string {
	t.Helper()
	env := append(azure.Env(), "AKSHIFT_STATE_DIR="+t.TempDir())
	return func(want int, flags string) string {
		t.Helper()
		code, stdout, stderr := run(t.Context(), env, "migrate --all --allow-unchecked --poll-interval 1ms "+flags)
		if code != want {
			t.Fatalf("%s: the exit code is %d, want %d:\n%s%s", flags, code, want, stdout, stderr)
		}
		return stdout + stderr
	}
}

func TestConsentCoversEachClustersExactSteps(t *testing.T) {
	azure, clusters := calicoFleet(t)
	var out bytes.Buffer
	// The number of steps stays the same.
	moved := testenv.Edits{"networkProfile.podCidr": `"10.250.0.0/16"`}.On(clusters[1].Resource)
	answer := meanwhile{strings.NewReader("3\n"), sync.OnceFunc(func() { azure.Put(moved) })}
	code := Run(t.Context(), strings.Fields("migrate --all --to overlay --apply --allow-unchecked --poll-interval 1ms "+inWaves),
		append(azure.Env(), "AKSHIFT_STATE_DIR="+t.TempDir()), &ui.Terminal{In: answer, Interactive: true, Out: ui.NewWriter(&out), Err: ui.NewWriter(&out)})
	if code != 1 || written(azure) != "dev dev dev" || !strings.Contains(out.String(), "plan-differs") {
		t.Errorf("the exit code is %d, and it wrote to %s:\n%s", code, written(azure), &out)
	}
}

func TestAFleetKeepsToItsSavedPlan(t *testing.T) {
	azure, clusters := calicoFleet(t)
	migrate, plan := sameState(t, azure), filepath.Join(t.TempDir(), "plan.json")
	azure.Put(testenv.Edits{"powerState.code": `"Stopped"`}.On(clusters[1].Resource))
	record := migrate(1, "--to overlay --wave-tag environment --waves prod,staging,dev -o markdown --save-plan "+plan)
	if !strings.Contains(record, "## rg-checkout-prod/checkout-prod") || strings.Count(record, "Point of no return") != 3 {
		t.Errorf("the record is:\n%s", record)
	}

	// Nothing starts while any cluster differs.
	azure.Put(clusters[1].Resource, testenv.Edits{"resourceUID": `"another"`}.On(clusters[0].Resource))
	if out := migrate(1, "--apply --yes --from-plan "+plan); written(azure) != "" {
		t.Fatalf("it wrote to %s:\n%s", written(azure), out)
	}
	// The waves are the plan's, and what was blocked in it is left alone.
	azure.Put(clusters[0].Resource)
	if out := migrate(1, "--apply --yes --from-plan "+plan); written(azure) != "prod prod prod dev dev dev" || !strings.Contains(out, "not-approved") {
		t.Errorf("it wrote to %s:\n%s", written(azure), out)
	}
}

func TestPausedClustersKeepTheirWaves(t *testing.T) {
	azure, _ := calicoFleet(t)
	migrate, flags := sameState(t, azure), "--to overlay --apply --yes --wave-tag environment --waves prod,staging,dev"
	migrate(3, flags+" --not-after 2020-01-01T00:00:00Z")
	if out := migrate(3, flags+" --steps 1"); !strings.Contains(out, "stop-leaves-policy-unenforced") || strings.Count(out, "To revert:") != 3 {
		t.Errorf("it says:\n%s", out)
	}
	if migrate(0, flags); written(azure) != "prod staging dev prod prod staging staging dev dev" {
		t.Errorf("it wrote to %s", written(azure))
	}
}

func TestAGateThatFailsStopsTheFleet(t *testing.T) {
	azure, _ := calicoFleet(t)
	gate := writeFile(t, `[ "$AKSHIFT_CLUSTER $AKSHIFT_STEP" != "checkout-staging overlay" ]`)
	if err := os.Chmod(gate, 0o700); err != nil {
		t.Fatal(err)
	}
	migrate := sameState(t, azure)
	for range 2 {
		if out := migrate(1, "--to overlay --apply --yes --gate "+gate+" "+inWaves); written(azure) != "dev dev dev staging staging" {
			t.Fatalf("it wrote to %s:\n%s", written(azure), out)
		}
	}
}

func TestARefusedWriteDoesNotJumpTheCanary(t *testing.T) {
	clusters := testenv.Fleet(3, 1, 1)
	azure := serve(t, clusters...)
	migrate := sameState(t, azure)
	azure.Inject(twin.Fault{Method: http.MethodPut, Status: http.StatusBadRequest, Times: 1})
	migrate(1, "--to overlay --apply --yes --match *-prod")
	if migrate(0, "--to overlay --apply --yes "+inWaves); written(azure) != "prod dev staging prod" {
		t.Errorf("it wrote to %s", written(azure))
	}
}

func TestAnOwnerTagAfterThePromptKeepsAClusterOut(t *testing.T) {
	clusters := testenv.Fleet(3, 1, 1)
	azure := serve(t, clusters...)
	var out bytes.Buffer
	tagged := testenv.Edits{"/tags.managed-by": `"terraform"`}.On(clusters[1].Resource)
	answer := meanwhile{strings.NewReader("3\n"), sync.OnceFunc(func() { azure.Put(tagged) })}
	code := Run(t.Context(), strings.Fields("migrate --all --to overlay --apply --allow-unchecked --poll-interval 1ms "+inWaves),
		append(azure.Env(), "AKSHIFT_STATE_DIR="+t.TempDir()), &ui.Terminal{In: answer, Interactive: true, Out: ui.NewWriter(&out), Err: ui.NewWriter(&out)})
	if code != 1 || written(azure) != "dev prod" || !strings.Contains(out.String(), "cluster-changed") {
		t.Errorf("the exit code is %d, and it wrote to %s:\n%s", code, written(azure), &out)
	}
}

func TestAFailureStopsTheClustersBesideItBetweenSteps(t *testing.T) {
	azure, _ := calicoFleet(t)
	// Production's gate outlasts the one that fails, by a second.
	gate := writeFile(t, `case "$AKSHIFT_CLUSTER $AKSHIFT_PHASE" in
		"checkout-staging after") until [ -e "$0.prod" ]; do sleep 0.01; done; touch "$0.staging"; exit 1 ;;
		"checkout-prod after") touch "$0.prod"; until [ -e "$0.staging" ]; do sleep 0.01; done; sleep 1 ;;
	esac`)
	if err := os.Chmod(gate, 0o700); err != nil {
		t.Fatal(err)
	}
	out := sameState(t, azure)(1, "--to overlay --apply --yes --parallel 2 --timeout 1m --gate "+gate)
	if strings.Count(written(azure), "prod") != 1 || !strings.Contains(out, "Another cluster has stopped the run") {
		t.Errorf("it wrote to %s:\n%s", written(azure), out)
	}
}

func TestAFleetIsWarnedOfItsOwnLength(t *testing.T) {
	azure, _ := calicoFleet(t)
	// The largest cluster alone needs up to 168 minutes.
	out := sameState(t, azure)(0, "--to overlay "+inWaves+" --not-after "+time.Now().Add(3*time.Hour).Format(time.RFC3339))
	if !strings.Contains(out, "step-overruns: every cluster") || !strings.Contains(out, "stop-leaves-policy-unenforced: every cluster") {
		t.Errorf("it says:\n%s", out)
	}
}
