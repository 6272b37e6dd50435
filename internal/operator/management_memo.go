package operator

import (
	"context"
	"fmt"

	"github.com/akshift/akshift/internal/kube"
)

// memo holds the answers of a management cluster, by question.
type memo struct {
	types     map[string]kube.Type
	served    map[string]bool
	listings  map[string][]kube.Object
	named     map[string]map[string]kube.Object
	indexes   map[string]*liveIndex
	outsiders map[string]outsiders
}

// ReadOnce has m ask only once for each list and each type. That is for checking many
// clusters at one stage and in one folder, in a run that writes nothing.
func (m *ManagementCluster) ReadOnce() {
	m.memo = memo{
		types: map[string]kube.Type{}, served: map[string]bool{}, listings: map[string][]kube.Object{},
		named: map[string]map[string]kube.Object{}, indexes: map[string]*liveIndex{}, outsiders: map[string]outsiders{},
	}
}

// recall returns the answer to a question, which it asks unless it is among some answers. Those may be nil.
func recall[T any](answers map[string]T, question string, ask func() (T, error)) (T, error) {
	if answer, known := answers[question]; known {
		return answer, nil
	}
	answer, err := ask()
	if err == nil && answers != nil {
		answers[question] = answer
	}
	return answer, err
}

// List is [kube.Client.List].
func (m *ManagementCluster) List(ctx context.Context, typ kube.Type, namespace string) ([]kube.Object, error) {
	list := func() ([]kube.Object, error) { return m.Client.List(ctx, typ, namespace) }
	return recall(m.memo.listings, fmt.Sprintln("list", typ, namespace), list)
}

// Served is [kube.Client.Served].
func (m *ManagementCluster) Served(ctx context.Context, group, kind string, preferred ...string) (kube.Type, error) {
	return recall(m.memo.types, fmt.Sprintln(group, kind, preferred), func() (kube.Type, error) { return m.Client.Served(ctx, group, kind, preferred...) })
}

// Serves is [kube.Client.Serves].
func (m *ManagementCluster) Serves(ctx context.Context, typ kube.Type) (bool, error) {
	return recall(m.memo.served, fmt.Sprint(typ), func() (bool, error) { return m.Client.Serves(ctx, typ) })
}
