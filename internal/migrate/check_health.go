package migrate

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/health"
	"github.com/akshift/akshift/internal/kube"
	"github.com/akshift/akshift/internal/xslices"
)

// These checks ask whether a step has left the cluster as healthy as it was.

var errNoAPIServer = errors.New("the API server was not reached")

// healthChecks each judge a fresh record. An error makes the check unchecked.
var healthChecks = []struct {
	what string
	run  func(*migration, context.Context, *health.Record) (finding.List, error)
}{
	{"the workloads", (*migration).recovered},
	{"the workloads that have no health record", (*migration).unrecorded},
	{"the policy engine's pods", (*migration).engineRuns},
	{"the addresses of pods", (*migration).podsInOverlay},
}

func (m *migration) checkHealth(ctx context.Context) (*health.Record, finding.List) {
	now := m.readHealth(ctx)
	found := m.unread(now)
	for _, check := range healthChecks {
		more, err := check.run(m, ctx, now)
		if found.Add(more...); err != nil {
			found.Add(m.healthUnchecked("Reading failed: "+kube.Reason(err)+".", check.what))
		}
	}
	return now, found
}

// readHealth leaves out what the steps so far have removed by design.
func (m *migration) readHealth(ctx context.Context) *health.Record {
	if m.inside == nil {
		return health.Unreadable(errNoAPIServer.Error())
	}
	return health.Read(ctx, m.inside).Without(m.superseded)
}

func (m *migration) superseded(item health.Item) bool {
	return m.journal.took(RemoveEngine, ToCilium) && item.Superseded(m.displayed.Engine)
}

// previewHealth says what the gates will not be able to hold the steps to.
func (m *migration) previewHealth(ctx context.Context) finding.List {
	if m.inside == nil || m.cluster.Inside.Unread[aks.TopicNodes] != "" || len(m.Steps) == 0 || m.Underway || m.journal.Begun() {
		return nil
	}
	return m.startingHealth(m.readHealth(ctx))
}

// recordHealth takes the record that each step is held to. The journal stores it with the first write.
func (m *migration) recordHealth(ctx context.Context) error {
	record := m.readHealth(ctx)
	if err := ctx.Err(); err != nil {
		return err
	}
	m.journal.Health = record
	if m.NoteNew(m.startingHealth(record)...); len(record.Unread) == 0 {
		m.Progress.Done("recorded the health of the workloads, Services and node pools: %d of %d are healthy", len(record.Items)-len(record.Unhealthy()), len(record.Items))
	}
	return m.Obstacle()
}

func (m *migration) startingHealth(record *health.Record) finding.List {
	found := m.unread(record)
	// The checks before a write name the nodes that are not Ready.
	if ill := record.Without(isPool).Unhealthy(); len(ill) > 0 {
		found.Add(m.about(finding.WorkloadAlreadyUnhealthy, "Unhealthy before the first step: %s.", listItems(ill)))
	}
	return found
}

// unread reports the kinds that a record lacks, once for each reason.
func (m *migration) unread(record *health.Record) (found finding.List) {
	kinds := xslices.Filter(health.Kinds, func(kind health.Kind) bool { return !record.Knows(kind) })
	for _, reason := range xslices.Unique(xslices.Map(kinds, func(kind health.Kind) string { return record.Unread[kind] })) {
		alike := xslices.Filter(kinds, func(kind health.Kind) bool { return record.Unread[kind] == reason })
		found.Add(m.healthUnchecked("Reading from Kubernetes failed: "+reason+".", "the health of each "+xslices.Join(alike, ", ")))
	}
	return found
}

func (m *migration) healthUnchecked(why, what string) finding.Finding {
	return m.about(finding.NotChecked, "%s Not checked: %s.", why, what).
		Fix("Run the same command where the API server can be reached, with permission to list these objects in all namespaces. To continue without this check, pass --allow-unchecked.")
}

func (m *migration) recovered(_ context.Context, now *health.Record) (found finding.List, _ error) {
	if m.journal.Health == nil {
		return nil, nil
	}
	result := m.journal.Health.Without(m.superseded).Compare(now, m.cluster)
	// To accept a workload is to accept the Services in front of it.
	standing := func(key string) bool {
		return !m.Overrides.Accepts(finding.Finding{Code: finding.WorkloadUnhealthy, Subject: key})
	}
	for _, item := range result.Lost {
		if len(item.Backends) == 0 || slices.ContainsFunc(item.Backends, standing) {
			found.Add(m.lost(item))
		}
	}
	if len(result.Worse) > 0 {
		found.Add(m.about(finding.WorkloadAlreadyUnhealthy, "Unhealthy before the first step, and worse now: %s.", listItems(result.Worse)))
	}
	if len(result.Gone) > 0 {
		keys := xslices.Map(result.Gone, health.Item.Key)
		found.Add(m.about(finding.WorkloadGone, "The health gates no longer wait for: %s.", strings.Join(keys, ", ")))
	}
	return found, nil
}

func (m *migration) lost(item health.Item) finding.Finding {
	if isPool(item) {
		return finding.New(finding.NodesNotReady, cmp.Or(item.Name, m.cluster.Name()), "The node pool has %s.", item.Status()).
			Fix("Find the cause with `%s`, fix it, then run the same command.", kubectl(m.cluster, "get", "nodes", "-o", "wide"))
	}
	namespace, name, _ := strings.Cut(item.Name, "/")
	return finding.New(finding.WorkloadUnhealthy, item.Key(), "It was healthy before the migration, and now has %s.", item.Status()).
		Fix("Find the cause with `%s`, and fix it. To continue although it is unhealthy, pass --accept %s:%s.",
			kubectl(m.cluster, "describe", strings.ToLower(string(item.Kind)), "-n", namespace, name), finding.WorkloadUnhealthy, item.Key())
}

// unrecorded judges the kinds that were not read before the first write, as by an earlier release.
// Every node must then be Ready, and of an unhealthy workload nobody knows whether a step did it.
func (m *migration) unrecorded(_ context.Context, now *health.Record) (found finding.List, _ error) {
	var unknown []health.Item
	for _, item := range now.Unhealthy() {
		switch {
		case m.journal.Health.Knows(item.Kind):
		case isPool(item):
			found.Add(m.lost(item))
		default:
			unknown = append(unknown, item)
		}
	}
	if len(unknown) > 0 {
		found.Add(m.about(finding.NotChecked, "There is no health record from before the last operation. Not checked: whether the operation made these unhealthy: %s.", listItems(unknown)).
			Fix("Fix them. If they were already unhealthy before the operation, pass --allow-unchecked."))
	}
	return found, nil
}

func (m *migration) engineRuns(ctx context.Context, now *health.Record) (finding.List, error) {
	engine := m.displayed.Engine
	m.engineSeen = false
	// With no record, an operation that akshift only waited for may have installed it.
	installed := m.journal.took(ToCilium, InstallCalico) || !m.journal.Health.Knows(health.DaemonSet)
	if !installed || engine == aks.NoEngine || !now.Knows(health.Pool) {
		return nil, nil
	}
	nodes, err := now.NodesWithout(ctx, m.inside, engine)
	if m.engineSeen = err == nil && len(nodes) == 0; len(nodes) == 0 {
		return nil, err
	}
	agent := health.Agent(engine)
	return finding.List{finding.New(finding.EngineNotRunning, engine.Title(), "No %s pod is ready on these nodes: %s.", agent, some(nodes)).
		Fix("Find the cause with `%s`, fix it, then run the same command.", kubectl(m.cluster, "get", "pods", "-A", "-o", "wide", "-l", "k8s-app="+agent))}, nil
}

func (m *migration) podsInOverlay(ctx context.Context, now *health.Record) (finding.List, error) {
	overlay, _ := netip.ParsePrefix(m.displayed.PodCIDR)
	if !overlay.IsValid() || m.displayed.Mode != aks.Overlay || !now.Knows(health.Pool) {
		return nil, nil
	}
	pods, err := m.inside.List(ctx, kube.Pod, "")
	strays := xslices.Filter(pods, func(pod kube.Object) bool {
		address, _ := netip.ParseAddr(pod.Get("status.podIP").Text())
		return address.Is4() && pod.Get("status.phase").Is("Running") && !pod.Deleting() && !pod.Get("spec.hostNetwork").True() && !overlay.Contains(address)
	})
	if len(strays) == 0 {
		return nil, err
	}
	return finding.List{m.about(finding.PodsOutsideOverlay, "These pods are not in %s: %s.", overlay, some(xslices.Map(strays, kube.Object.Key)))}, nil
}

func isPool(item health.Item) bool { return item.Kind == health.Pool }

func listItems(items []health.Item) string {
	return strings.Join(xslices.Map(items, health.Item.String), ", ")
}
