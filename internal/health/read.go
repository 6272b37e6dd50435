// Package health records how well a cluster's workloads and nodes are, and says what has got
// worse since.
package health

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/kube"
)

// Kind is what an [Item] is. The values are stored in journals.
type Kind string

// The kinds.
const (
	Deployment  Kind = "Deployment"
	StatefulSet Kind = "StatefulSet"
	DaemonSet   Kind = "DaemonSet"
	Service     Kind = "Service"
	Pool        Kind = "Pool"
)

// Kinds lists them all.
var Kinds = []Kind{Deployment, StatefulSet, DaemonSet, Service, Pool}

// Item is a workload with its pods, a Service with its endpoints, or a pool with its nodes.
type Item struct {
	Kind Kind `json:"kind"`
	// Name is namespace/name. That of a pool is empty for the nodes that are in none.
	Name  string `json:"name"`
	Ready int    `json:"ready"`
	// Desired is 1 for a Service that has any endpoints.
	Desired int `json:"desired"`
	// Generation counts the edits of a DaemonSet that is not AKS's own.
	Generation int `json:"generation,omitempty"`
	// Backends are the keys of the workloads whose pods a Service selects.
	Backends []string `json:"backends,omitempty"`
}

// Key names the item among all kinds, as in Deployment/shop/web.
func (i Item) Key() string { return string(i.Kind) + "/" + i.Name }

// Healthy reports whether all that is desired is ready.
func (i Item) Healthy() bool { return i.Ready >= i.Desired }

// Status says how much is ready.
func (i Item) Status() string {
	switch i.Kind {
	case Service:
		return fmt.Sprintf("%d ready endpoints", i.Ready)
	case Pool:
		return fmt.Sprintf("%d of %d nodes Ready", i.Ready, i.Desired)
	}
	return fmt.Sprintf("%d of %d pods ready", i.Ready, i.Desired)
}

func (i Item) String() string { return i.Key() + " (" + i.Status() + ")" }

// Record is the health of a cluster at one time. Its JSON is stored in journals.
type Record struct {
	Taken time.Time `json:"taken"`
	Items []Item    `json:"items"`
	// Unread holds the reason for each kind that could not be read.
	Unread map[Kind]string `json:"unread,omitempty"`
	// LinuxNodes names those that are Ready, and so must run a policy engine's agent.
	LinuxNodes []string `json:"-"`
}

// Unreadable returns the record of a cluster of which nothing could be read.
func Unreadable(reason string) *Record {
	r := &Record{Taken: time.Now().UTC(), Items: []Item{}, Unread: map[Kind]string{}}
	for _, kind := range Kinds {
		r.Unread[kind] = reason
	}
	return r
}

// workloads says where each kind of workload keeps its counts.
var workloads = []struct {
	typ            kube.Type
	ready, desired string
}{
	{kube.Deployment, "status.readyReplicas", "spec.replicas"},
	{kube.StatefulSet, "status.readyReplicas", "spec.replicas"},
	{kube.DaemonSet, "status.numberReady", "status.desiredNumberScheduled"},
}

// reader is the state of one [Read].
type reader struct {
	Record
	client *kube.Client
	// templates holds the workloads that give their pods each label.
	templates map[label][]template
	// jobPods says, by namespace and name, which pods belong to a Job.
	jobPods map[string]map[string]bool
}

// label is one in a namespace.
type label struct{ namespace, key, value string }

// template is the key of a workload, and the labels that it gives its pods.
type template struct {
	workload string
	labels   labels.Set
}

// Read returns the health of a cluster. A kind that cannot be read is recorded so, and the rest goes on.
func Read(ctx context.Context, client *kube.Client) *Record {
	r := reader{client: client, templates: map[label][]template{}, jobPods: map[string]map[string]bool{}}
	r.Record = Record{Taken: time.Now().UTC(), Items: []Item{}, Unread: map[Kind]string{}}
	r.readWorkloads(ctx)
	r.readServices(ctx)
	r.readPools(ctx)
	return &r.Record
}

func (r *reader) list(ctx context.Context, kind Kind, typ kube.Type) []kube.Object {
	objects, err := r.client.List(ctx, typ, "")
	if err != nil {
		r.Unread[kind] = cmp.Or(r.Unread[kind], kube.Reason(err))
	}
	return objects
}

func (r *reader) readWorkloads(ctx context.Context) {
	for _, w := range workloads {
		for _, o := range r.list(ctx, Kind(w.typ.Kind), w.typ) {
			if o.Deleting() {
				continue
			}
			item := Item{Kind: Kind(w.typ.Kind), Name: o.Key(), Ready: o.Get(w.ready).Int(), Desired: o.Get(w.desired).Int()}
			if w.typ == kube.DaemonSet && o.Label("kubernetes.azure.com/managedby")+o.Label("addonmanager.kubernetes.io/mode") == "" {
				item.Generation = o.Get("metadata.generation").Int()
			}
			r.Items = append(r.Items, item)
			t := template{item.Key(), labelSet(o.Get("spec.template.metadata.labels"))}
			for key, value := range t.labels {
				at := label{o.Namespace(), key, value}
				r.templates[at] = append(r.templates[at], t)
			}
		}
	}
}

func (r *reader) readServices(ctx context.Context) {
	services := r.list(ctx, Service, kube.Service)
	endpoints := map[string][]jsondoc.Value{}
	for _, slice := range r.list(ctx, Service, kube.EndpointSlice) {
		service := slice.Namespace() + "/" + slice.Label("kubernetes.io/service-name")
		endpoints[service] = append(endpoints[service], slice.Get("endpoints").Items()...)
	}
	if r.Unread[Service] != "" {
		return
	}
	for _, o := range services {
		selector := labelSet(o.Get("spec.selector"))
		item := Item{Kind: Service, Name: o.Key(), Desired: min(len(endpoints[o.Key()]), 1), Backends: r.selected(o.Namespace(), selector)}
		if o.Deleting() || len(item.Backends) == 0 && r.allOfJobs(ctx, o.Namespace(), endpoints[o.Key()]) {
			continue
		}
		for _, endpoint := range endpoints[o.Key()] {
			if !endpoint.Get("conditions.ready").Is("false") { // The API has an unknown state count as ready.
				item.Ready++
			}
		}
		r.Items = append(r.Items, item)
	}
}

// allOfJobs reports whether there are endpoints, and each is a pod of a Job, which is meant to end.
func (r *reader) allOfJobs(ctx context.Context, namespace string, endpoints []jsondoc.Value) bool {
	pods := jsondoc.Array(endpoints...).Pluck("targetRef.name")
	if len(pods) == 0 {
		return false
	}
	if r.jobPods[namespace] == nil {
		r.jobPods[namespace] = map[string]bool{}
		listed, _ := r.client.List(ctx, kube.Pod, namespace) // Without them, the Service is awaited.
		for _, pod := range listed {
			r.jobPods[namespace][pod.Name()] = slices.Contains(pod.Get("metadata.ownerReferences").Pluck("kind"), "Job")
		}
	}
	return !slices.ContainsFunc(pods, func(name string) bool { return !r.jobPods[namespace][name] })
}

// selected returns the keys of the workloads whose pods have these labels.
func (r *reader) selected(namespace string, set labels.Set) (keys []string) {
	var fewest []template
	for key, value := range set {
		with := r.templates[label{namespace, key, value}]
		if len(with) == 0 {
			return nil
		}
		if fewest == nil || len(with) < len(fewest) {
			fewest = with
		}
	}
	selector := labels.SelectorFromValidatedSet(set)
	for _, t := range fewest {
		if selector.Matches(t.labels) {
			keys = append(keys, t.workload)
		}
	}
	slices.Sort(keys)
	return keys
}

func (r *reader) readPools(ctx context.Context) {
	ready, present := map[string]int{}, map[string]int{}
	for _, node := range slices.DeleteFunc(r.list(ctx, Pool, kube.Node), kube.Deallocated) {
		pool := kube.PoolOf(node)
		present[pool]++
		if !node.Is("Ready") {
			continue
		}
		ready[pool]++
		if node.Label("kubernetes.io/os") != "windows" && node.Label("type") != "virtual-kubelet" {
			r.LinuxNodes = append(r.LinuxNodes, node.Name())
		}
	}
	for _, pool := range slices.Sorted(maps.Keys(present)) {
		r.Items = append(r.Items, Item{Kind: Pool, Name: pool, Ready: ready[pool], Desired: present[pool]})
	}
}

func labelSet(object jsondoc.Value) labels.Set {
	set := labels.Set{}
	for key, value := range object.Fields() {
		set[key] = value.Text()
	}
	return set
}
