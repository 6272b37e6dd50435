package snapshot

import (
	"net/url"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

// The keys by which a list says that it has more, as ARM, az, PowerShell and the SDKs spell them.
var (
	nextKeys      = keySet{"nextLink", "next_link", "@odata.nextLink", "$skipToken", "skipToken", "skip_token"}
	totalKeys     = keySet{"totalRecords", "total_records"}
	truncatedKeys = keySet{"resultTruncated", "result_truncated"}
)

// The sizes of a page of Resource Graph: that of az and Search-AzGraph by default, and the largest.
const (
	usualPage   = 100
	largestPage = 1000
)

// wrapper is what surrounds the items of a page. All pages of one list have the same.
type wrapper int

const (
	notAPage wrapper = iota
	unwrapped
	armList
	graphResult
)

// page is a list, or a part of one.
type page struct {
	node
	wrapper wrapper
	items   []jsondoc.Value
	// next is the link or token of the following page, and total the size of the whole list. Both may be absent.
	next, total node
}

// pagesOf returns a page for each document, except that Resource Graph rows which follow each
// other at the top level, as JSON lines do, make one page.
func pagesOf(documents []node) []page {
	var pages []page
	inRows := false
	for _, n := range documents {
		items, isList := listItems(n)
		row := !isList && len(n.path) == 0 && isRow(n.Value)
		switch {
		case isList:
			pages = append(pages, page{n, wrapperOf(n), items.Items(), firstSet(n, nextKeys), firstSet(n, totalKeys)})
		case row && inRows:
			last := &pages[len(pages)-1]
			last.items = append(last.items, n.Value)
		case row:
			pages = append(pages, page{node: n, wrapper: unwrapped, items: []jsondoc.Value{n.Value}})
		case len(pages) > 0 && pages[len(pages)-1].wrapper != notAPage:
			pages = append(pages, page{})
		}
		inRows = row
	}
	return pages
}

func wrapperOf(list node) wrapper {
	switch {
	case list.Type() == jsondoc.TypeArray, list.Len() == 2 && list.Has("value") && list.Has("Count"): // So Windows PowerShell prints an array.
		return unwrapped
	case list.Get("value").Exists():
		return armList
	}
	return graphResult
}

// firstSet returns the first of the fields that has a text.
func firstSet(n node, keys keySet) node {
	for key, v := range n.Fields() {
		if keys.has(key) && v.Text() != "" {
			return n.child(key, v)
		}
	}
	return node{}
}

func isRow(v jsondoc.Value) bool { return v.Has("subscriptionId") && v.Has("properties") }

// uncounted reports whether p is Resource Graph's rows without their total, as Search-AzGraph and
// "az graph query --query data" print them. One row outside a list is just a resource.
func (p page) uncounted() bool {
	return p.wrapper != armList && !p.total.Exists() && len(p.items) > 0 && (len(p.items) > 1 || !isRow(p.Value)) &&
		!slices.ContainsFunc(p.items, func(v jsondoc.Value) bool { return !isRow(v) })
}

// full reports whether only its size says that p has a next page. A null token says that it has none.
func (p page) full() bool {
	return (len(p.items) == usualPage || len(p.items) == largestPage) && p.uncounted() && !slices.ContainsFunc(p.Keys(), nextKeys.has)
}

func (p page) ids() []aks.ID {
	return xslices.Map(p.items, func(item jsondoc.Value) aks.ID { return aks.Resource{Doc: item}.ID() })
}

func keysOf(ids []aks.ID) sets.Set[string] { return sets.New(xslices.Map(ids, aks.ID.Key)...) }

// following returns the first of the pages after p. If p has items, that passes over the empty
// pages that only link to another.
func (p page) following(after []page) page {
	return xslices.First(after, func(q page) bool { return len(p.items) == 0 || len(q.items) > 0 || !q.next.Exists() })
}

// continuedBy reports whether q can be the page after p.
func (p page) continuedBy(q page) bool {
	switch {
	case q.wrapper == notAPage, p.next.Exists() && q.wrapper != p.wrapper:
		return false
	case len(q.items) == 0:
		return true
	case !p.next.Exists() && (q.total.Exists() || !isRow(q.items[0])):
		return false
	case len(p.items) > 0 && p.next.Exists() && soleKind(q.items) != soleKind(p.items), p.isOtherList(q):
		return false
	}
	// A page that only repeats p starts the list again, so it must go on itself.
	return q.next.Exists() || q.full() || !keysOf(p.ids()).IsSuperset(keysOf(q.ids()))
}

// isOtherList reports whether q is outside the scope of p's link. A loop over subscriptions or
// clusters appends the first page of each.
func (p page) isOtherList(q page) bool {
	switch link, first := p.linkPath(), q.ids()[0]; {
	case link.Subscription() == "":
		return false
	case first.Kind() == aks.KindCluster && link.Group() != "":
		return !first.Within(link.GroupID())
	case first.Kind() == aks.KindCluster:
		return !first.Within(link.SubscriptionID())
	case len(p.items) > 0 && (isChild(first.Kind()) || first.Kind() == aks.KindFlux):
		return !first.Parent().Equal(p.ids()[0].Parent())
	}
	return false
}

// linkPath returns the path of the link to the next page.
func (p page) linkPath() aks.ID {
	u, err := url.Parse(p.next.Text())
	if err != nil {
		return ""
	}
	return aks.ID(u.Path)
}

// inSubscription returns an ID in the subscription that p lists, or "".
func (p page) inSubscription() aks.ID {
	return xslices.First(append([]aks.ID{p.linkPath()}, p.ids()...), func(id aks.ID) bool { return id.Subscription() != "" })
}
