// Package fleet works on many clusters at once: it selects them, reports on them, and
// orders their migration in waves.
package fleet

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/azure"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// Filter selects clusters. One must match each list that is not empty, in any letter
// case, and all of Tags. Entries may hold the wildcards of [path.Match].
type Filter struct {
	Subscriptions, Groups, Locations, Names []string
	// Tags holds KEY=VALUE, or KEY for any value.
	Tags []string
}

// Wants reports whether the filter selects a cluster.
func (f Filter) Wants(r aks.Resource) bool {
	for _, tag := range f.Tags {
		key, pattern, valued := strings.Cut(tag, "=")
		if value, has := Tag(r, key); !has || valued && !matches(value, pattern) {
			return false
		}
	}
	if len(f.Subscriptions)+len(f.Groups)+len(f.Names)+len(f.Locations) == 0 {
		return true
	}
	id := r.ID()
	return matches(id.Subscription(), f.Subscriptions...) && matches(id.Group(), f.Groups...) &&
		matches(id.Name(), f.Names...) && matches(r.Location(), f.Locations...)
}

// Tag returns the value of a tag, whose key Azure takes in any letter case.
func Tag(r aks.Resource, key string) (value string, has bool) {
	for name, v := range r.Doc.Get("tags").Fields() {
		if strings.EqualFold(name, key) {
			return v.Text(), true
		}
	}
	return "", false
}

// flat returns text in lower case, and with no slash for a wildcard to stop at.
func flat(text string) string { return strings.ReplaceAll(strings.ToLower(text), "/", "\x00") }

func matches(text string, patterns ...string) bool {
	return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool {
		ok, _ := path.Match(flat(pattern), flat(text)) // What is no pattern is plain text.
		return ok || strings.EqualFold(pattern, text)
	})
}

// Selected is a cluster of a fleet.
type Selected struct {
	*aks.Cluster
	// Live is set if it was read from Azure.
	Live bool
}

// atOnce is how many subscriptions, and how many clusters of each, are worked on at a time.
const atOnce = 8

// Each visits clusters or subscriptions, several at a time.
func Each[T any](items []T, visit func(T)) { Drain(slices.Clone(items), visit) }

// Drain is [Each] for a slice that the caller gives up. It clears each item as it goes, so that a
// cluster does not stay in memory beside its row.
func Drain[T any](items []T, visit func(T)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(atOnce, len(items)) { // A goroutine for each item would spend its life growing its stack.
		workers.Go(func() {
			for n := int(next.Add(1)); n <= len(items); n = int(next.Add(1)) {
				visit(items[n-1])
				clear(items[n-1 : n])
			}
		})
	}
	workers.Wait()
}

// Discover calls visit, from several goroutines, with each cluster in Azure that a filter selects.
// It returns what could not be read at all. Unless deep is set, a cluster comes with its network
// and locks alone.
func Discover(ctx context.Context, client *azure.Client, filter Filter, deep bool, log ui.Progress, visit func(Selected)) ([]Gap, error) {
	subscriptions, err := filter.subscriptions(ctx, client, log)
	if err != nil {
		return nil, err
	}
	log.Acting("reading %s", ui.Count(len(subscriptions), "subscription"))
	var mu sync.Mutex
	var gaps []Gap
	var read, clusters int
	record := func(scope aks.ID, err error, counter *int) {
		mu.Lock()
		defer mu.Unlock()
		*counter++
		if err != nil {
			gaps = append(gaps, Gap{scope, err.Error()})
		}
		log.Status(fmt.Sprintf("%s subscriptions, %s", ui.Bar(read, len(subscriptions)), ui.Count(clusters, "cluster")))
	}
	defer log.Status()

	estate := &azure.Estate{Client: client}
	Each(subscriptions, func(name string) {
		subscription := aks.SubscriptionID(name)
		found, err := estate.Clusters(ctx, subscription, filter.Wants)
		if !deep {
			found = estate.Surround(ctx, found)
		}
		Each(found, func(c *aks.Cluster) {
			whole, err := c, error(nil)
			if deep {
				whole, err = client.Cluster(ctx, c.ID())
			}
			if err == nil {
				visit(Selected{whole, true})
			}
			record(c.ID(), err, &clusters)
		})
		record(subscription, err, &read)
	})
	slices.SortFunc(gaps, func(a, b Gap) int { return cmp.Compare(a.Scope, b.Scope) })
	return gaps, ctx.Err()
}

// subscriptions returns those that the filter names, or else those that may hold a cluster.
func (f Filter) subscriptions(ctx context.Context, client *azure.Client, log ui.Progress) ([]string, error) {
	if len(f.Subscriptions) > 0 {
		return sets.List(sets.New(xslices.Map(f.Subscriptions, strings.ToLower)...)), nil
	}
	all, refusal, err := client.Subscriptions(ctx)
	if err == nil && refusal != nil {
		log.Warn("Azure Resource Graph did not answer, so every subscription is listed: %v", refusal)
	}
	return all, err
}
