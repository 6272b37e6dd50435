// Package policy works out which connections a migration cuts or opens, and writes the policies
// that keep them. It compares flows, and does not match patterns: who may reach whom on which
// port, under the engine before and under the one after.
package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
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
	Flows    []Flow     `json:"flows"`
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
		SetAside: []SetAside{}, Flows: []Flow{}, Endpoints: []Endpoint{}, Collector: o.Overrides.Collector(),
	}
	if len(o.Obstacles) > 0 {
		r.From, r.To = o.From, o.To
		r.Note(o.Obstacles...)
		return r, nil
	}
	read := r.readCluster
	if r.Read.FromFiles {
		read = r.readFiles
	}
	inv, err := read(ctx, o, deps)
	if err != nil || inv == nil {
		return r, err
	}
	a, err := analyse(inv)
	if err != nil {
		return r, fmt.Errorf("%w: give the manifests of some namespaces at a time", err)
	}
	r.report(a, o.Dir)
	if r.Fix != nil && o.Dir != "" {
		return r, r.write(o, deps.Progress)
	}
	return r, nil
}

// settle decides which engines to compare, given what is known of the cluster's inside.
func (r *Result) settle(o Options, inside aks.Inside) Migration {
	m := o.Migration
	if signs, own := OwnCalico(inside, m.From.Engine); own && o.Engine == "" && m.From.Engine != aks.Cilium {
		m.From.Engine = aks.Calico
		if m.To.Engine == aks.NoEngine {
			m.To.Engine = aks.Calico
		} else if m.To.Engine == aks.Cilium {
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
		r.Note(notCompared("the snapshot is from a release that stored only a summary of each policy."))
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
	objects := xslices.FlatMap(repository.Deployments, func(d gitops.Deployment) []manifest.Object { return d.Objects })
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
	if inv.declared == 0 {
		r.Note(finding.New(finding.NotChecked, o.Cluster.Name(), "The flows were not compared: no network policy was found in %s.", ui.Some(o.Paths, 3, " and %d more")).
			Fix("Check the paths. To compare the cluster's own policies, give none."))
	}
	return inv, nil
}

// report fills in the flows and the fix, with one finding for each policy whose flows differ.
func (r *Result) report(a *analysis, dir string) {
	n := a.namer()
	r.Compared, r.Steady, r.Flows = len(a.policies) > 0, a.steady(), n.flows(a.differences)
	r.SetAside = append(r.SetAside, a.setAside...)
	r.count(a.world)
	r.Note(a.caveats()...)
	if ignored := xslices.Filter(a.ignored, func(p *policy) bool { return p.dialect == aks.Calico }); len(ignored) > 0 {
		r.Note(finding.New(finding.CalicoOnlyPolicies, r.Cluster.Name(), "Nothing enforces these, before or after: %s.", some(xslices.Map(ignored, (*policy).key))).
			Fix("To compare with a time when Calico did, pass --from calico."))
	}
	if len(r.Flows) > 0 {
		r.makeFix(a, n)
	}
	remaining := map[string][]Flow{}
	if r.Fix != nil {
		for _, f := range r.Fix.Remaining {
			remaining[f.Policy] = append(remaining[f.Policy], f)
		}
	}
	var found finding.List
	for _, flows := range byPolicy(r.Flows) {
		first := flows[0]
		found.Add(finding.New(finding.PolicyFlowsDiffer, first.Policy, "%s", explain(flows)).At(first.File, first.Line).
			Fix("%s", remedy(flows, remaining[first.Policy], r.Fix.promise(first.Policy, dir))))
	}
	r.Note(found...)
	r.Endpoints = xslices.Map(slices.Sorted(maps.Keys(n.named)), func(name string) Endpoint { return n.named[name] })
}

func (r *Result) makeFix(a *analysis, n *namer) {
	var err error
	if a.calicoUnread {
		err = errCalicoUnread
	} else {
		r.Fix, err = a.fix(n)
	}
	if err != nil {
		r.Note(finding.New(finding.NotChecked, r.Cluster.Name(), "No fix was made: %v.", err).Fix("Change the policies as their findings say."))
		return
	}
	r.Fix.Whole = r.Fix.Whole && !r.Findings.Has(finding.Unchecked) && !r.Findings.Contains(finding.NotChecked)
}

var errCalicoUnread = errors.New("a policy of Calico's could not be read, and may deny what a fix would allow")

// promise says that the fix keeps a policy's flows, or is "" if it omits some of its rules.
func (f *Fix) promise(policy, dir string) string {
	switch {
	case f == nil || slices.ContainsFunc(f.Omitted, func(o Omitted) bool { return o.Policy == policy && !o.harmless }):
		return ""
	case dir == "":
		return "The fix keeps these flows. --dir writes it."
	}
	return "The fix keeps these flows."
}

func (r *Result) count(w *world) {
	r.Read.Policies, r.Read.Services = len(w.policies), len(w.services)
	r.Read.Workloads = len(xslices.UniqueBy(w.workloads, func(w aks.Workload) [3]string { return [3]string{w.Kind, w.Namespace, w.Name} }))
	namespaces := map[string]bool{}
	for _, e := range w.endpoints[firstPod:] {
		namespaces[e.labels[namespaceName]] = true
		if e.standIn {
			r.Read.StandIns++
		}
	}
	r.Read.Namespaces = slices.DeleteFunc(slices.Sorted(maps.Keys(namespaces)), madeUp)
}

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
