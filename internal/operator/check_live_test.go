package operator_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/operator"
	"github.com/akshift/akshift/internal/safefile"
)

// commitFirstStage writes that into a folder and has it applied. It returns the options of the second stage.
func (s *server) commitFirstStage(to string) operator.Options {
	s.t.Helper()
	first, _ := s.check(options(to, false))
	succeeds(s.t)(first.Observe(s.t.Context()))
	opts := options(to, true)
	opts.GitOps, opts.Folder = true, folderOf(s.t, first.Files)
	return opts
}

func folderOf(tb testing.TB, files []manifest.File) *operator.Folder {
	tb.Helper()
	dir := tb.TempDir()
	if err := safefile.WriteAll(dir, manifest.Render(files)); err != nil {
		tb.Fatal(err)
	}
	folder, err := operator.OpenFolder(dir)
	if err != nil {
		tb.Fatal(err)
	}
	return folder
}

// checkLifted checks the second stage of the folder in the options.
func (s *server) checkLifted(opts operator.Options) (*operator.Adoption, finding.List) {
	s.t.Helper()
	lifted, _, err := opts.Folder.Lift([]*aks.Cluster{shop(s.t)}, opts)
	if err != nil || lifted[0].Findings.Err() != nil {
		s.t.Fatalf("the files do not pass: %v, %v", err, lifted)
	}
	a, found, err := s.manager().Check(s.t.Context(), lifted[0])
	if err != nil {
		s.t.Fatal(err)
	}
	return a, found
}

func TestSecondStageByCommitVerifiesTheLiveObjects(t *testing.T) {
	const differs = "unchecked live-object-differs: "
	edits := func(object, patch string) func(*server) { return func(s *server) { s.edit(object, patch) } }
	oneNode := edits(systemObject, `{"spec": {"count": 1}}`)
	for name, tc := range map[string]struct {
		to     string
		change func(*server)
		want   []string
	}{
		"as committed":                 {"aso", func(*server) {}, nil},
		"a count is patched":           {"aso", oneNode, []string{differs + "ManagedClustersAgentPool shop-system"}},
		"a sync is not applied yet":    {"aso", edits(clusterObject, `{"spec": {"sku": {"tier": "Free"}}}`), []string{differs + "ManagedCluster shop"}},
		"a patch that changes nothing": {"aso", edits(appsObject, `{"spec": {"count": 5}}`), nil},
		"adopted by CAPZ":              {"capz-annotation", func(*server) {}, nil},
		"adopted, and then edited":     {"capz-annotation", oneNode, []string{differs + "ManagedClustersAgentPool shop-system"}},
		"edited behind CAPZ's back":    {"capz", oneNode, []string{differs + "ManagedClustersAgentPool shop-system"}},
		"CAPZ has not set a count yet": {"capz", edits(systemObject, `{"spec": {"count": null}}`), nil},
		"replicas are patched": {
			"capz", edits("MachinePool team/shop-system", `{"spec": {"replicas": 1}}`), []string{differs + "AzureASOManagedMachinePool shop-system"},
		},
		"the first stage has pinned an autoscaled count": {"capz", func(s *server) {
			s.edit("MachinePool team/shop-apps", `{"spec": {"replicas": 2}}`)
			s.edit(appsObject, `{"spec": {"count": 2}}`)
			s.reconcile()
		}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newHub(t)
			opts := s.commitFirstStage(tc.to)
			tc.change(s)
			a, found := s.checkLifted(opts)
			expect(t, "findings", briefly(found), tc.want...)
			if tc.want == nil && !a.LiveVerified {
				t.Error("the live objects do not count as verified")
			}
		})
	}
}

func TestLiveObjectsThatWereNotSeenAreNotVerified(t *testing.T) {
	for name, change := range map[string]func(*server){
		"one is missing":  func(s *server) { delete(s.objects, systemObject) },
		"they are hidden": func(s *server) { s.intercept = refuse("list ManagedClustersAgentPool team/", http.StatusForbidden) },
	} {
		s := newHub(t)
		opts := s.commitFirstStage("aso")
		change(s)
		if a, _ := s.checkLifted(opts); a.LiveVerified {
			t.Errorf("%s, and they count as verified", name)
		}
	}
}

func TestLiveObjectsAreVerifiedInTheNamespaceThatTheyWentTo(t *testing.T) {
	s := newHub(t)
	opts := s.commitFirstStage("aso")
	s.edit(systemObject, `{"spec": {"count": 1}}`)
	elsewhere := options("aso", false)
	elsewhere.Namespace = "written"
	opts.Folder = folderOf(t, operator.Generate(shop(t), elsewhere).Files)
	if _, found := s.checkLifted(opts); !found.Contains(finding.LiveDiffers) {
		t.Errorf("the findings are %v", briefly(found))
	}
}

func TestARemedySaysHowAFlagReachesAFolder(t *testing.T) {
	s := newHub(t)
	opts := s.commitFirstStage("capz")
	s.served[oldest] = s.served[current]
	_, edited := s.checkLifted(opts)
	_, generated := s.check(opts)
	for want, found := range map[bool]finding.List{true: edited, false: generated} {
		expect(t, "findings", briefly(found), "blocker capz-too-old: hub")
		if got := strings.Contains(found[0].Remedy, "stage one with that flag and --force"); got != want {
			t.Errorf("in a folder: %t, and the remedy is %q", want, found[0].Remedy)
		}
	}
}
