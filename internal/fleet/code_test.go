package fleet

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/azure"
	"github.com/akshift/akshift/internal/codemap"
	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/editor/editortest"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/migrate"
	"github.com/akshift/akshift/internal/poll"
	"github.com/akshift/akshift/internal/statedir"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/twin"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// estate is a twin of three clusters, dev, staging and prod, whose code is in one folder.
type estate struct {
	*testing.T
	azure *twin.Server
	ids   []aks.ID
	code  []*editortest.Editor
	opts  Options
	deps  Deps

	mu sync.Mutex
	// calls holds those of each cluster's editor, and callers the cluster of each call of all.
	calls   [3][]string
	callers []int
}

type silent struct{ *ui.Writer }

func (silent) Schedule([]*Member)                  {}
func (silent) Leave(*Member)                       {}
func (silent) Start(migrate.Step, time.Time)       {}
func (silent) Tick(string, []migrate.PoolProgress) {}
func (silent) End(migrate.Step)                    {}
func (silent) Gate(string)                         {}

func newEstate(t *testing.T) *estate {
	t.Helper()
	clusters := testenv.Fleet(3, 1, 1)
	server, err := twin.Start(clusters...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	client, err := azure.New(t.Context(), azure.Config{Getenv: server.Getenv, HTTPClient: server.Client()})
	if err != nil {
		t.Fatal(err)
	}
	e, dir, state := &estate{T: t, azure: server}, t.TempDir(), statedir.Dir(t.TempDir())
	for i, c := range clusters {
		e.ids = append(e.ids, c.ID())
		e.code = append(e.code, &editortest.Editor{Path: filepath.Join(dir, "main.tf"), Says: c.Network(), Called: func(method string) error {
			time.Sleep(5 * time.Millisecond) // Time for another to come between.
			e.mu.Lock()
			defer e.mu.Unlock()
			e.calls[i], e.callers = append(e.calls[i], method), append(e.callers, i)
			return nil
		}})
	}
	e.opts = Options{
		Code: codemap.Everywhere(codemap.Location{Dir: dir}, e.ids), Parallel: 3,
		Migration: migrate.Options{Goal: migrate.Goal{To: migrate.Overlay}, Apply: true, Overrides: finding.Overrides{AllowUnchecked: true}, Pace: poll.Pace{Interval: time.Millisecond}},
	}
	progress := silent{ui.NewWriter(io.Discard)}
	e.deps = Deps{
		Azure: client, Progress: progress, Confirm: func(context.Context, Result, finding.List) error { return nil },
		Migration: func(m *Member) migrate.Deps {
			return migrate.Deps{
				Azure: client, StateDir: state, Progress: progress, OpenEditor: e.code[slices.IndexFunc(e.ids, m.ID.Equal)].Open,
				Inspect: func(context.Context, *aks.Cluster) *kube.Client { return nil },
			}
		},
	}
	return e
}

// run requires the states in which dev, staging and prod end, and returns those members.
func (e *estate) run(want ...State) []*Member {
	e.Helper()
	e.opts.Clusters, e.calls, e.callers = nil, [3][]string{}, nil
	for _, id := range e.ids {
		c, err := e.deps.Azure.Cluster(e.Context(), id)
		if err != nil {
			e.Fatal(err)
		}
		e.opts.Clusters = append(e.opts.Clusters, Selected{c, true})
	}
	result, err := Run(e.Context(), e.opts, e.deps)
	members := xslices.Map(e.ids, func(id aks.ID) *Member {
		return xslices.First(result.Members, func(m *Member) bool { return m.ID.Equal(id) })
	})
	if got := xslices.Map(members, func(m *Member) State { return m.State }); err != nil || !slices.Equal(got, want) {
		e.Fatalf("the states are %v, want %v: %v", got, want, err)
	}
	return members
}

func (e *estate) called(cluster int, want string) {
	e.Helper()
	if got := strings.Join(e.calls[cluster], " "); got != want {
		e.Errorf("the calls for %s are %q, want %q", e.ids[cluster].Name(), got, want)
	}
}

func TestClustersOfOneFolderTakeTurns(t *testing.T) {
	e := newEstate(t)
	e.run(Migrated, Migrated, Migrated)
	for i := range e.ids {
		e.called(i, "Open ProveAhead Open ProveAhead CheckFiles Write Prove")
	}
	checks, migrations := slices.Compact(e.callers[:6:6]), slices.Compact(e.callers[6:])
	if len(checks) != 3 || len(migrations) != 3 {
		t.Errorf("the checks took the turns %v, and the migrations %v", checks, migrations)
	}
}

func TestARehearsalDoesNotRepeatTheProof(t *testing.T) {
	e := newEstate(t)
	e.opts.Migration.Apply, e.opts.Migration.Rehearse = false, true
	e.code[1].ByHand, e.code[1].Says.Mode = true, aks.Overlay
	e.code[2].ByHand = true
	members := e.run(Rehearsed, Rehearsed, Blocked)
	e.called(0, "Open ProveAhead Open")
	if code := members[0].Code; !code.Proved || code.Rehearsal.WithoutEdit != editortest.Replacement {
		t.Errorf("the code is %+v", code)
	}
}

func TestAFailedProofLeavesItsClusterAlone(t *testing.T) {
	e := newEstate(t)
	e.code[1].Objections = finding.List{finding.New(finding.CodeNotQuiet, "the code", "It is wrong.")}
	e.run(Migrated, Blocked, Migrated)
	if sent := e.azure.Updates(e.ids[1]); len(sent) > 0 {
		t.Errorf("staging got %v", sent)
	}
}

func TestAFailedClosingPlanHoldsTheFleetUntilItPasses(t *testing.T) {
	e := newEstate(t)
	e.code[0].Drifted = true
	e.run(Failed, Ready, Ready)
	e.run(Failed, Ready, Ready)
	e.called(0, "Open Open Prove")
	e.code[0].Drifted = false
	e.run(Migrated, Migrated, Migrated)
	e.run(NotNeeded, NotNeeded, NotNeeded)
	e.called(0, "Open")
}

func TestAClusterThatNeedsOnlyItsCodeIsNoCanary(t *testing.T) {
	e := newEstate(t)
	dev, _ := e.azure.Get(e.ids[0])
	e.azure.Put(testenv.Edits{"networkProfile.networkPlugin": `"azure"`, "networkProfile.networkPluginMode": `"overlay"`}.On(dev))
	members := e.run(Migrated, Migrated, Migrated)
	if members[0].Wave != Resumed || members[1].Wave != Canary || e.code[0].Says.Mode != aks.Overlay {
		t.Errorf("dev is in the wave %s, staging in %s, and dev's code says %s", members[0].Wave, members[1].Wave, e.code[0].Says)
	}
}

func TestWriteEditsEachClusterThatIsNotBlocked(t *testing.T) {
	e := newEstate(t)
	e.opts.Migration = migrate.Options{Goal: e.opts.Migration.Goal, Write: true}
	e.code[1].ByHand = true
	members := e.run(Unchecked, Blocked, Unchecked)
	e.called(0, "Open Open CheckFiles Write")
	e.called(1, "Open")
	if code := members[2].Code; len(code.Edited) != 1 || !strings.Contains(code.Warning, "has not migrated") || len(e.azure.Writes()) > 0 {
		t.Errorf("prod's code is %+v, and Azure got %v", code, e.azure.Writes())
	}
}

func TestWhichClustersShareCode(t *testing.T) {
	member := func(dir, edited string, varFiles ...string) *Member {
		preview := editor.Preview{Diff: "--- " + edited + "\n+++ " + edited + "\n"}
		return &Member{location: resolve(codemap.Location{Dir: dir, VarFiles: varFiles}), Code: &migrate.CodeResult{Preview: preview}}
	}
	dev := member("envs/dev", "envs/dev/main.tf", "vars/common.tfvars")
	for name, tc := range map[string]struct {
		other *Member
		want  bool
	}{
		"its own folder":              {member("envs/prod", "envs/prod/main.tf"), false},
		"its own var file":            {member("envs/prod", "vars/prod.tfvars", "vars/prod.tfvars"), false},
		"no code":                     {&Member{}, false},
		"the folder, spelt otherwise": {member("envs/prod/../dev/", "vars/prod.tfvars", "vars/prod.tfvars"), true},
		"a module":                    {member("envs/prod", "modules/aks/main.tf"), true},
		"a var file of both":          {member("envs/prod", "vars/common.tfvars", "vars/common.tfvars"), true},
	} {
		if dev.sharesCode(tc.other) != tc.want || tc.other.sharesCode(dev) != tc.want {
			t.Errorf("%s: want %t", name, tc.want)
		}
	}
}
