// Package policy works out which connections a migration cuts or opens, and writes the policies
// that keep them. It compares flows, and does not match patterns: who may reach whom on which
// port, under the engine before and under the one after.
package policy

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/gitops"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/manifest"
	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// Options says what to compare.
type Options struct {
	Migration
	// Obstacles says why there is no such migration, if there is none.
	Obstacles finding.List
	// Engine, if set, is taken to be the one before, whatever the cluster has.
	Engine aks.Engine
	// Paths are manifests. With none, the objects are the cluster's own.
	Paths []string
	// Namespace is that of the objects in them that name none.
	Namespace string
	// Dir is where to write the fix, or "". Force allows overwriting what differs there.
	Dir       string
	Force     bool
	Overrides finding.Overrides
}

// Deps is what a run needs from its caller.
type Deps struct {
	// Inspect sets the cluster's Inside, if there is a way to its API server.
	Inspect  func(context.Context, *aks.Cluster)
	Stdin    io.Reader
	Progress ui.Progress
}

// Result is the flows that differ.
type Result struct {
	Cluster aks.ID      `json:"cluster"`
	From    aks.Network `json:"from"`
	To      aks.Network `json:"to"`
	// Compared is set if there were policies, and their flows were compared.
	Compared bool `json:"compared"`
	// Steady is set if the migration keeps all that policies depend on.
	Steady   bool       `json:"steady"`
	Read     Read       `json:"read"`
	SetAside []SetAside `json:"setAside"`
	// Assumptions are what the comparison took for granted, and the input cannot show.
	Assumptions []string `json:"assumptions"`
	Flows       []Flow   `json:"flows"`
	// Endpoints describes each name that the flows use.
	Endpoints []Endpoint `json:"endpoints"`
	// Fix is nil if no flow differs, or none could be made.
	Fix *Fix `json:"fix,omitempty"`
	// Dir is where the fix was written.
	Dir string `json:"dir,omitempty"`
	finding.Collector
}

// Read counts what the comparison rests on.
type Read struct {
	// FromFiles is set if the objects are from manifests, and not the cluster's own.
	FromFiles bool `json:"fromFiles"`
	Policies  int  `json:"policies"`
	Workloads int  `json:"workloads"`
	Services  int  `json:"services"`
	StandIns  int  `json:"standIns"`
	// Namespaces names each that has a policy or a workload.
	Namespaces []string `json:"namespaces"`
}

// Run compares the flows, and writes the fix if there is a folder for it. It changes nothing in the cluster.
func Run(ctx context.Context, o Options, deps Deps) (*Result, error) {
	r := &Result{
		Cluster: o.Cluster.ID(), Read: Read{FromFiles: len(o.Paths) > 0, Namespaces: []string{}},
		SetAside: []SetAside{}, Assumptions: []string{}, Flows: []Flow{}, Endpoints: []Endpoint{}, Collector: o.Overrides.Collector(),
	}
	if len(o.Obstacles) > 0 {
		r.From, r.To = o.From, o.To
		r.Note(o.Obstacles...)
		return r, nil
	}
	load := r.readCluster
	if r.Read.FromFiles {
		load = r.readFiles
	}
	inv, err := load(ctx, o, deps)
	if err != nil || inv == nil {
		return r, err
	}
	// The comparison only computes, so an interruption need not wait for it.
	compared := make(chan error, 1)
	go func() { compared <- r.compare(inv, o.Dir) }()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err = <-compared:
	}
	if err == nil && r.Fix != nil && o.Dir != "" {
		err = r.write(o, deps.Progress)
	}
	return r, err
}

// settle decides which engines to compare, given what is known of the cluster's inside.
func (r *Result) settle(o Options, inside aks.Inside) Migration {
	m := o.Migration
	if signs, own := OwnCalico(inside, m.From.Engine); own && o.Engine == "" && m.From.Engine != aks.Cilium {
		m.From.Engine = aks.Calico
		switch m.To.Engine {
		case aks.NoEngine: // AKS leaves that Calico alone.
			m.To.Engine = aks.Calico
		case aks.Cilium:
			r.Note(finding.New(finding.CalicoSelfManaged, m.Cluster.Name(), "%s The flows before are taken to be Calico's.", signs).
				Fix("Uninstall it before the move to Cilium. If it does not run, pass --from none."))
		}
	}
	m.From.Engine = cmp.Or(o.Engine, m.From.Engine)
	r.From, r.To = m.From, m.To
	return m
}

const takeSnapshot = "Read the cluster from Azure, pass --context, use a file made by `akshift snapshot --inside`, or give manifests as a PATH."

// readCluster returns nil if the cluster has no policy, or they are not known.
func (r *Result) readCluster(ctx context.Context, o Options, deps Deps) (*inventory, error) {
	c := o.Cluster
	deps.Inspect(ctx, c)
	inside := *cmp.Or(c.Inside, new(aks.Inside))
	m := r.settle(o, inside)
	notCompared := func(format string, args ...any) finding.Finding {
		return finding.New(finding.NotChecked, c.Name(), "The flows were not compared: "+format, args...).Fix(takeSnapshot)
	}
	switch failure := cmp.Or(inside.Unread[aks.TopicInventory], inside.Unread[aks.TopicPolicies], inside.Unread[aks.TopicCalico]); {
	case inside.Inventory != nil:
		for _, reason := range inside.Inventory.Unread {
			r.Note(finding.New(finding.NotChecked, c.Name(), "The flows were compared without some objects. Reading from Kubernetes failed: %s.", reason).
				Fix("Use a --context that may list them in all namespaces."))
		}
		return readStored(m.topology(), inside.Inventory), ctx.Err()
	case c.Inside == nil:
		r.Note(notCompared("the inside of the cluster was not read."))
	case failure != "":
		r.Note(notCompared("reading from Kubernetes failed: %s.", failure).
			Fix("Run where the API server can be reached, with a --context that may list policies in all namespaces. Or give manifests as a PATH."))
	case len(inside.Policies)+len(inside.CalicoPolicies) > 0:
		r.Read.Policies = len(inside.Policies) + len(inside.CalicoPolicies)
		r.Note(notCompared("%s.", OnlySummaries))
	}
	r.Note(m.FromSummaries(inside)...)
	if m.From.Engine == aks.Calico && m.To.Engine != aks.Calico && len(inside.CalicoPolicies) > 0 {
		r.Note(CalicoOnly(c, inside.CalicoPolicies))
	}
	return nil, ctx.Err()
}

// mention matches the kinds without which flows cannot be judged.
var mention = regexp.MustCompile(`\bkind["']?\s*:\s*["']?(\w*Network(Policy|Set)|Service)\b`)

func (r *Result) readFiles(_ context.Context, o Options, deps Deps) (*inventory, error) {
	repository, err := gitops.Load(o.Paths, gitops.Options{
		Relevant: mention.Match, Command: "policy", Sought: "network policy", Stdin: deps.Stdin, Warner: deps.Progress,
	})
	if err != nil {
		return nil, err
	}
	for _, f := range repository.Files {
		if r.Note(f.Findings...); f.SetAside != "" {
			r.SetAside = append(r.SetAside, SetAside{f.Path, f.SetAside})
		}
	}
	objects := deployed(repository, o.Namespace)
	workloads := kube.Workloads(xslices.Map(objects, func(o manifest.Object) kube.Object { return o.Object }))
	for i := range workloads {
		workloads[i].Addresses = nil // They were true only when the file was made.
	}
	inside := *cmp.Or(o.Cluster.Inside, new(aks.Inside))
	for _, object := range objects {
		if policyKinds[kindOf(object.Object)].dialect == aks.Calico {
			inside.CalicoPolicies = []string{object.Name()}
		}
	}
	inv := read(r.settle(o, inside).topology(), objects, workloads)
	if inside.Inventory != nil {
		inv.elsewhere = notAmong(inside.Inventory.Workloads, workloads)
	}
	if inv.declared == 0 {
		r.Note(finding.New(finding.NotChecked, o.Cluster.Name(), "The flows were not compared: no network policy was found in %s.", ui.Some(o.Paths, 3, " and %d more")).
			Fix("Check the paths. To compare the cluster's own policies, give none."))
	}
	return inv, nil
}

// deployed returns the objects of a repository, but for those of Flux or Argo CD whose folder was read.
func deployed(repository *gitops.Repository, namespace string) []manifest.Object {
	followed := map[manifest.Name]bool{}
	for _, d := range repository.Deployments {
		followed[manifest.NameOf(d.By.Object)] = d.By.Exists()
	}
	objects := xslices.FlatMap(repository.Deployments, func(d gitops.Deployment) []manifest.Object { return d.Objects })
	objects = slices.DeleteFunc(objects, func(o manifest.Object) bool { return followed[manifest.NameOf(o.Object)] })
	for i, o := range objects {
		if kind, isPolicy := policyKinds[kindOf(o.Object)]; namespace != "" && o.Namespace() == "" && o.Kind() != "" && (kind.namespaced || !isPolicy) {
			objects[i].Object = o.In(namespace)
		}
	}
	return objects
}

func notAmong(stored, given []aks.Workload) []aks.Workload {
	isGiven := map[workloadName]bool{}
	for _, w := range given {
		isGiven[nameOfWorkload(w)] = true
	}
	return xslices.Filter(stored, func(w aks.Workload) bool { return !isGiven[nameOfWorkload(w)] && !w.HostNetwork })
}

type workloadName struct{ kind, namespace, name string }

func nameOfWorkload(w aks.Workload) workloadName { return workloadName{w.Kind, w.Namespace, w.Name} }

func (r *Result) write(o Options, progress ui.Progress) error {
	files := r.Fix.toWrite(func(name string) bool { return safefile.IsFile(filepath.Join(o.Dir, name)) })
	batch, err := safefile.Prepare(o.Dir, files, o.Force)
	if err == nil {
		err = batch.Commit(progress.Done)
	}
	if err == nil && len(files) > 0 {
		r.Dir = o.Dir
	}
	return err
}

func some(names []string) string { return ui.Some(names, 8, " and %d more") }
