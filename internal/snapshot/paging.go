package snapshot

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

// graphQuery is the command that lists the first page of all clusters.
const graphQuery = `az graph query -q "resources | where type =~ 'microsoft.containerservice/managedclusters' | order by id asc" --first 1000 -o json`

// paging refuses lists that lack items, and warns of those that may. The pages of a Resource Graph
// result are counted, so they may come in any order and from several inputs. Any other page must be
// followed by the next. The zero paging is ready to use.
type paging struct {
	// picked is that of [Set].
	picked bool

	// results holds the pages that have a part of their total, grouped by it, and whole the rows of
	// the pages that have all of it.
	results []*result
	byTotal map[int]*result
	whole   map[int][]aks.ID
	// uncounted holds the pages of rows that state no total.
	uncounted []uncounted
	warnings  []string
}

// place is where a page is.
type place struct {
	input string
	at    node
}

func placeOf(input string, at node) place {
	at.Value = jsondoc.Value{} // Only its position is needed.
	return place{input, at}
}

// result is the pages that state one total, and so seem to be of one query.
type result struct {
	place
	total int
	// rows has a row as often as it came.
	rows []aks.ID
	// ends counts the pages that do not say that more follow.
	ends int
	// related is set if a page has only other resources than clusters.
	related bool
	// across is set if a page has rows of several subscriptions, which shows that the query was over several.
	across bool
}

type uncounted struct {
	place
	rows []aks.ID
	// cut is set for a full page that the next does not follow.
	cut bool
}

// add takes note of the lists among some documents of an input, and returns how many of them are
// a part of a result that other inputs may complete.
func (p *paging) add(input string, documents []node) (parts int, err *inputError) {
	pages := pagesOf(documents)
	for i, page := range pages {
		total, after := page.total.Int(), pages[i+1:]
		switch truncated := firstSet(page.node, truncatedKeys); {
		case truncated.True():
			fault := truncated.fault("Resource Graph truncated this result after %s", ui.Count(len(page.items), "row"))
			err = p.refuse(input, fault.advise(wholeResult(total)), hasCluster(page.ids()))
		case total > len(page.items):
			p.count(input, page)
			parts++
		case page.next.Exists():
			err = p.follow(input, page, page.following(after))
		case total > 0:
			if p.whole == nil {
				p.whole = map[int][]aks.ID{}
			}
			p.whole[total] = append(p.whole[total], page.ids()...)
		case page.uncounted():
			cut := page.full() && !page.continuedBy(page.following(after))
			p.uncounted = append(p.uncounted, uncounted{placeOf(input, page.node), page.ids(), cut})
		}
		if err != nil {
			return 0, err
		}
	}
	return parts, nil
}

func hasCluster(ids []aks.ID) bool {
	return slices.ContainsFunc(ids, func(id aks.ID) bool { return id.Kind() == aks.KindCluster })
}

// refuse returns the fault of a list that lacks items, unless those are clusters and one is picked.
func (p *paging) refuse(input string, fault *inputError, ofClusters bool) *inputError {
	if !p.picked || !ofClusters {
		return fault
	}
	p.warn("%s: %s; only the chosen cluster is used", input, fault.problem)
	return nil
}

func (p *paging) warn(format string, args ...any) {
	p.warnings = append(p.warnings, fmt.Sprintf(format, args...))
}

// follow checks a page that has a link or a token against the one that follows it.
func (p *paging) follow(input string, this, next page) *inputError {
	if this.continuedBy(next) {
		if len(next.items) == 0 && !next.next.Exists() {
			p.warn("%s has a list that ends in an empty page, so akshift cannot tell whether that is the last page or another list: "+
				"check that no page is missing", input)
		}
		return nil
	}
	fault := this.next.fault("this list is incomplete: it has %s, and the next page does not follow it", ui.Count(len(this.items), "item"))
	if kind := soleKind(this.items); kind != aks.KindCluster && forms[kind].command != "" {
		return fault.remake(kind)
	}
	remedy := "append the remaining pages to the file, or list the clusters with: " + listCommand(this.inSubscription())
	if this.wrapper == graphResult {
		remedy = wholeResult(0)
	}
	return p.refuse(input, fault.advise(remedy), hasCluster(this.ids()))
}

func (p *paging) count(input string, page page) {
	if p.byTotal == nil {
		p.byTotal = map[int]*result{}
	}
	total, rows := page.total.Int(), page.ids()
	r := p.byTotal[total]
	if r == nil {
		r = &result{place: placeOf(input, page.total), total: total}
		p.results, p.byTotal[total] = append(p.results, r), r
	}
	r.rows = append(r.rows, rows...)
	r.related = r.related || len(rows) > 0 && !hasCluster(rows)
	r.across = r.across || len(perSubscription(rows)) > 1
	if !page.next.Exists() {
		r.ends++
	}
}

// perSubscription returns how many rows each subscription has.
func perSubscription(rows []aks.ID) []int {
	counts := map[string]int{}
	for _, id := range rows {
		counts[id.SubscriptionID().Key()]++
	}
	return slices.Collect(maps.Values(counts))
}

// check refuses the first result that lacks rows, and tells the warners of those that may.
func (p *paging) check(warners []Warner) error {
	for _, r := range p.results {
		if err := p.checkResult(r); err != nil {
			return fmt.Errorf("%s:%w", r.input, err)
		}
	}
	if err := p.checkUncounted(); err != nil {
		return err
	}
	for _, text := range xslices.Unique(p.warnings) {
		for _, w := range warners {
			w.Warn("%s", text)
		}
	}
	return nil
}

func (p *paging) checkResult(r *result) *inputError {
	rows, whole := keysOf(r.rows), keysOf(p.whole[r.total])
	queries := (rows.Len() + r.total - 1) / r.total // Several may have one total, and each has a last page.
	var fault *inputError
	switch {
	case whole.Len() > 0 && whole.IsSuperset(rows):
		return nil
	case rows.Len() < r.total:
		fault = r.at.fault("this Resource Graph result is incomplete: it has %d of %d rows", rows.Len(), r.total)
	case r.ends < queries, len(r.rows) < queries*r.total:
		fault = r.at.fault("the Resource Graph pages that state a total of %d have %d different rows, and do not add up to whole results", r.total, rows.Len())
	case rows.Len() < queries*r.total:
		p.warn("%s has pages of Resource Graph results that overlap, so akshift cannot tell whether rows are missing: prefer the output of one query", r.input)
		return nil
	case !r.across && slices.Min(perSubscription(r.rows)) < r.total:
		p.warn("%s has Resource Graph pages that add up only with those of another subscription, so they may be parts of different results: "+
			"check that one query made them all", r.input)
		return nil
	default:
		return nil
	}
	return p.refuse(r.input, fault.advise(wholeResult(r.total)), rows.Len() > 0 && !r.related)
}

// checkUncounted passes over the rows that came again with a total.
func (p *paging) checkUncounted() error {
	if len(p.uncounted) == 0 {
		return nil
	}
	counted := sets.New[string]()
	for _, r := range p.results {
		counted.Insert(xslices.Map(r.rows, aks.ID.Key)...)
	}
	for _, rows := range p.whole {
		counted.Insert(xslices.Map(rows, aks.ID.Key)...)
	}
	for _, u := range p.uncounted {
		switch {
		case !slices.ContainsFunc(u.rows, func(id aks.ID) bool { return !counted.Has(id.Key()) }):
		case u.cut:
			fault := u.at.fault("these %d Resource Graph rows exactly fill a page and come without the total count, so rows are probably missing", len(u.rows)).
				advise("append the next page to this file, or a line with [] if there are no more rows, or " + wholeResult(0))
			if err := p.refuse(u.input, fault, hasCluster(u.rows)); err != nil {
				return fmt.Errorf("%s:%w", u.input, err)
			}
		default:
			p.warn("%s has Resource Graph rows without the total count, so akshift cannot tell whether rows are missing: "+
				"prefer the whole output of az graph query", u.input)
		}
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
