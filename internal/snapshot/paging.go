package snapshot

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// The keys by which a list says that it has more, as ARM, az, PowerShell and the SDKs spell them.
var (
	nextKeys      = []string{"nextLink", "next_link", "$skipToken", "skipToken", "skip_token"}
	totalKeys     = []string{"totalRecords", "total_records"}
	truncatedKeys = []string{"resultTruncated", "result_truncated"}
)

// The sizes of a page of Resource Graph: that of az and Search-AzGraph by default, and the largest.
const (
	usualPage   = 100
	largestPage = 1000
)

// graphQuery is the command that lists the first page of all clusters.
const graphQuery = `az graph query -q "resources | where type =~ 'microsoft.containerservice/managedclusters' | order by id asc" --first 1000 -o json`

// paging refuses lists that lack items. The pages of a Resource Graph result are counted, so
// they may come in any order and from several inputs. The zero paging is ready to use.
type paging struct {
	results []*result
	byTotal map[int]*result
}

// result is the pages that state one total, and so seem to be of one query.
type result struct {
	// total is 0 for bare arrays of rows, which state none.
	total int
	rows  sets.Set[string]
	// ends counts the pages that do not say that more follow.
	ends int
	// input and at are where the first page is.
	input string
	at    node
}

// add takes note of a list in an input. after holds the documents that follow it there.
func (p *paging) add(input string, list, items node, after []node) *inputError {
	next, total := firstSet(list, nextKeys), firstSet(list, totalKeys)
	if truncated := firstSet(list, truncatedKeys); truncated.True() {
		return truncated.fault("Resource Graph truncated this result after %s", ui.Count(items.Len(), "row")).advise(wholeResult(total.Int()))
	}
	switch {
	case total.Int() > items.Len():
		p.count(input, total, total.Int(), items, !next.Exists())
	case bareRows(list) && list.Len() != usualPage && list.Len() != largestPage:
		p.count(input, list, 0, node{}, true)
	case bareRows(list):
		p.count(input, list, 0, items, false)
	case next.Exists() && !total.Exists() && (len(after) == 0 || !continues(after[0], items, next.Text())):
		err := next.fault("this list is incomplete: it has %s, and the next page does not follow it", ui.Count(items.Len(), "item"))
		if kind := soleKind(items.Items()); forms[kind].part != "" || kind == aks.KindPool {
			return err.remake(kind)
		}
		return err.advise("append the remaining pages to the file, or list the clusters with: " + listCommand(scopeOf(items, next.Text())))
	}
	return nil
}

func (p *paging) count(input string, at node, total int, items node, last bool) {
	if p.byTotal == nil {
		p.byTotal = map[int]*result{}
	}
	r := p.byTotal[total]
	if r == nil {
		at.Value = jsondoc.Value{} // Only its position is needed.
		r = &result{total: total, rows: sets.New[string](), input: input, at: at}
		p.results, p.byTotal[total] = append(p.results, r), r
	}
	for _, id := range items.Pluck("id") {
		r.rows.Insert(aks.ID(id).Key())
	}
	if last {
		r.ends++
	}
}

// check refuses the first result whose pages do not add up, and warns of one that cannot be counted.
func (p *paging) check(warners []Warner) error {
	for _, r := range p.results {
		if fault := r.check(); fault != nil {
			return fmt.Errorf("%s:%w", r.input, fault.advise(wholeResult(r.total)))
		}
	}
	if bare := p.byTotal[0]; bare != nil {
		for _, w := range warners {
			w.Warn("%s has Resource Graph rows without the total count, so akshift cannot tell whether rows are missing: "+
				"prefer the whole output of az graph query", bare.input)
		}
	}
	return nil
}

func (r *result) check() *inputError {
	rows := r.rows.Len()
	switch {
	case r.total == 0 && r.ends == 0:
		return r.at.fault("these %d Resource Graph rows exactly fill their pages and come without the total count, so rows are probably missing", rows)
	case r.total == 0:
		return nil
	case rows < r.total:
		return r.at.fault("this Resource Graph result is incomplete: it has %d of %d rows", rows, r.total)
	case rows%r.total != 0 || r.ends < rows/r.total: // Several queries may have one total, and each has a last page.
		return r.at.fault("the Resource Graph pages that state a total of %d have %d different rows, and do not add up to whole results", r.total, rows)
	}
	return nil
}

// wholeResult says how to get all rows of a result. A total of 0 is unknown.
func wholeResult(total int) string {
	if total > 0 && total <= largestPage {
		return "list all clusters with: " + graphQuery
	}
	return "list all clusters with this command, and append any further pages with --skip 1000, --skip 2000 and so on: " + graphQuery
}

// firstSet returns the first of the fields that has a text.
func firstSet(n node, keys []string) node {
	key, ok := xslices.Find(keys, func(key string) bool { return n.Get(key).Text() != "" })
	if !ok {
		return node{}
	}
	return n.field(key)
}

// bareRows reports whether a list is Resource Graph's rows without their envelope, as Search-AzGraph
// and "az graph query --query data" print them.
func bareRows(list node) bool {
	return len(list.Items()) > 0 && !slices.ContainsFunc(list.Items(), func(row jsondoc.Value) bool {
		return !row.Has("subscriptionId") || !row.Has("properties")
	})
}

// continues reports whether next can be the page after the one with these items and this link.
func continues(next, items node, link string) bool {
	more, ok := listItems(next)
	if !ok || next.Type() == jsondoc.TypeArray {
		return false
	}
	if more.Len() == 0 {
		return true
	}
	// A loop over subscriptions appends the first page of each, and those are different lists.
	scope, first := linkScope(link), aks.ID(more.Get("0.id").Text())
	if scope != "" && first.Kind() == aks.KindCluster && !first.Within(scope) {
		return false
	}
	return items.Len() == 0 || soleKind(more.Items()) == soleKind(items.Items())
}

// linkScope returns the subscription or resource group that the link to a page lists, or "".
func linkScope(link string) aks.ID {
	u, err := url.Parse(link)
	switch {
	case err != nil || aks.ID(u.Path).Subscription() == "":
		return ""
	case aks.ID(u.Path).Group() != "":
		return aks.ID(u.Path).GroupID()
	}
	return aks.ID(u.Path).SubscriptionID()
}

// scopeOf returns an ID in the subscription of a page, or "".
func scopeOf(items node, link string) aks.ID {
	return cmp.Or(linkScope(link), aks.ID(items.Get("0.id").Text()))
}
