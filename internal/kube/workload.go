package kube

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

// Workloads returns, in order, the pods among objects, grouped by their controllers. A controller
// that has none there is known by its template.
func Workloads(objects []Object) (all []aks.Workload) {
	at, running := map[string]int{}, map[Ref]bool{}
	ref := func(w aks.Workload) Ref { return Type{Kind: w.Kind}.In(w.Namespace, w.Name) }
	for _, pod := range objects {
		if !pod.IsA(Pod) || pod.Get("status.phase").Is("Succeeded", "Failed") {
			continue
		}
		w := workloadOf(pod, pod.Value)
		w.Kind, w.Name = controllerOf(pod)
		key := fmt.Sprint(w)
		if _, seen := at[key]; !seen {
			at[key], running[ref(w)], all = len(all), true, append(all, w)
		}
		if w := &all[at[key]]; !w.HostNetwork {
			w.Addresses = append(w.Addresses, pod.Get("status.podIPs").Pluck("ip")...)
		}
	}
	for _, o := range objects {
		if w := workloadOf(o, o.PodTemplate()); o.PodTemplate().Exists() && !running[ref(w)] && !madeByWorkload(o) {
			all = append(all, w)
		}
	}
	for _, w := range all {
		slices.Sort(w.Addresses)
	}
	slices.SortStableFunc(all, func(a, b aks.Workload) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
	return all
}

// PodTemplate returns that of a controller of any kind. It is absent for other objects.
func (o Object) PodTemplate() jsondoc.Value {
	templates := []jsondoc.Value{o.Get("spec.template"), o.Get("spec.jobTemplate.spec.template")}
	return xslices.First(templates, func(t jsondoc.Value) bool {
		return t.Get("spec.containers").Exists() || t.Get("metadata.labels").Exists() && o.Get("spec.selector").Exists()
	})
}

func madeByWorkload(o Object) bool {
	return slices.ContainsFunc(o.Owners(), func(owner jsondoc.Value) bool { return owner.Get("kind").Is("Deployment", "CronJob") })
}

// controllerOf names a pod's controller, or else the pod. A ReplicaSet is named for its Deployment and a hash.
func controllerOf(pod Object) (kind, name string) {
	owner, found := xslices.Find(pod.Owners(), func(owner jsondoc.Value) bool { return owner.Get("controller").True() })
	if !found {
		return pod.Kind(), pod.Name()
	}
	kind, name = owner.Get("kind").Text(), owner.Get("name").Text()
	if stem, ok := strings.CutSuffix(name, "-"+pod.Label("pod-template-hash")); ok && kind == "ReplicaSet" {
		return Deployment.Kind, stem
	}
	return kind, name
}

func workloadOf(o Object, pod jsondoc.Value) aks.Workload {
	spec := pod.Get("spec")
	w := aks.Workload{
		Kind: o.Kind(), Namespace: cmp.Or(o.Namespace(), DefaultNamespace), Name: o.Name(), Labels: Texts(pod.Get("metadata.labels")),
		ServiceAccount: cmp.Or(spec.Get("serviceAccountName").Text(), spec.Get("serviceAccount").Text()), HostNetwork: spec.Get("hostNetwork").True(),
	}
	for _, container := range spec.Get("containers").Items() {
		for _, port := range container.Get("ports").Items() {
			if name := port.Get("name").Text(); name != "" {
				w.Ports = append(w.Ports, aks.NamedPort{Name: name, Protocol: cmp.Or(port.Get("protocol").Text(), "TCP"), Number: port.Get("containerPort").Int()})
			}
		}
	}
	return w
}

// DefaultNamespace is that of an object whose manifest names none.
const DefaultNamespace = "default"

// Texts returns a map of labels, or nil if it is empty.
func Texts(v jsondoc.Value) (texts map[string]string) {
	if v.Len() > 0 {
		texts = map[string]string{}
	}
	for key, value := range v.Fields() {
		texts[key] = value.Text()
	}
	return texts
}
