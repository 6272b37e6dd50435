// Package retirement is the table of what Azure has announced the end of. It tells which entries
// affect a cluster, and in what order to move off them.
package retirement

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/xslices"
)

// TableDate is the date of the AKS documentation that the table was last checked against.
const TableDate Date = "2026-08-21"

// Date is a day in the form 2028-03-31, so that dates compare as strings do.
type Date string

// DateOf returns the day of a time.
func DateOf(t time.Time) Date { return Date(t.Format(time.DateOnly)) }

// Compare orders dates. The empty one, of what never ends, comes last.
func (d Date) Compare(other Date) int {
	const never = "9999"
	return cmp.Compare(cmp.Or(d, never), cmp.Or(other, never))
}

// Notice is an entry of the table.
type Notice struct {
	Feature string `json:"feature"`
	// Date is when support ends. It is empty for a legacy feature whose end has not been announced.
	Date Date `json:"date,omitempty"`
	// Removal is when Azure removes the node images or the machines, if that is known.
	Removal Date `json:"removal,omitempty"`
	// Effect says what happens to a cluster that still uses the feature.
	Effect string `json:"effect"`
	Source string `json:"source"`

	// byDefault marks the fixed list that a gate with no horizon fails on. Users rely on it.
	byDefault bool
}

// Table returns every entry, in order of date.
func Table() []*Notice {
	var all []*Notice
	for _, r := range calendar {
		all = append(all, r.community, r.lts)
	}
	for _, s := range systems {
		all = append(all, &s.Notice)
	}
	for i := range allSeries {
		all = append(all, &allSeries[i].Notice)
	}
	for i := range features {
		all = append(all, &features[i].Notice)
	}
	for i := range revisions {
		all = append(all, &revisions[i])
	}
	all = slices.DeleteFunc(all, func(n *Notice) bool { return n == nil })
	slices.SortStableFunc(all, func(a, b *Notice) int { return a.Date.Compare(b.Date) })
	return all
}

// Retirement is a cluster's use of a feature in the table.
type Retirement struct {
	Feature string `json:"feature"`
	Date    Date   `json:"date,omitempty"`
	// Pools is empty if the feature is one of the whole cluster.
	Pools []string `json:"nodePools,omitempty"`
	// Caveat is set if the cluster's document suggests the use, and does not prove it.
	Caveat string `json:"caveat,omitempty"`

	Notice *Notice `json:"-"`
}

// String returns the feature, with the node pools.
func (r Retirement) String() string { return withPoolNames(r.Feature, r.Pools) }

func (r Retirement) doubt() string { return r.Feature + ": " + r.Caveat }

// Unknown is a part of a cluster whose retirements could not be checked.
type Unknown struct {
	Reason string `json:"reason"`
	// SafeUntil is a date up to which the part is surely supported, or "".
	SafeUntil Date `json:"safeUntil,omitempty"`
}

// Outlook is what the table says of one cluster.
type Outlook struct {
	// Retirements is in order of date.
	Retirements []Retirement `json:"retirements"`
	// Legacy holds the features that have no end date.
	Legacy  []Retirement `json:"legacyFeatures"`
	Unknown []Unknown    `json:"retirementsUnchecked"`
	// Moves is in the order in which to make them.
	Moves []Move `json:"moves"`
}

// Within returns the features whose support ends by a horizon, and the reasons why there may be more.
// With no horizon it returns those of a fixed list that the cluster surely uses.
func (o Outlook) Within(horizon Date) (ending []Retirement, doubts []string) {
	for _, r := range o.Retirements {
		switch {
		case horizon != "" && r.Date <= horizon, horizon == "" && r.Notice.byDefault && r.Caveat == "":
			ending = append(ending, r)
		case horizon == "" && r.Notice.byDefault:
			doubts = append(doubts, r.doubt())
		}
	}
	for _, u := range o.Unknown {
		if u.SafeUntil == "" || u.SafeUntil < horizon {
			doubts = append(doubts, u.Reason)
		}
	}
	return ending, doubts
}

// Doubts returns all that was inferred or could not be checked, as sentences.
func (o Outlook) Doubts() []string {
	inferred := xslices.Filter(o.Retirements, func(r Retirement) bool { return r.Caveat != "" })
	return append(xslices.Map(o.Unknown, func(u Unknown) string { return u.Reason }), xslices.Map(inferred, Retirement.doubt)...)
}

// assessment is the work on one cluster.
type assessment struct {
	*aks.Cluster
	pools []aks.Pool
	today Date

	found   []Retirement
	unknown []Unknown
	moves   []*Move
	// next is the oldest version of Kubernetes to upgrade to, or "" if the calendar has none.
	next string
	// unsupported is set if the control plane's version is out of support.
	unsupported bool
	// catchUp is the upgrade of the node pools that trail the control plane, if some do.
	catchUp *Move
}

// Of returns the outlook of a cluster on a day.
func Of(c *aks.Cluster, today Date) Outlook {
	a := &assessment{Cluster: c, pools: c.Pools(), today: today, unknown: []Unknown{}}
	a.checkDocument()
	a.checkVersions()
	a.checkSystems() // An upgrade may change them, so the versions go first.
	a.checkSizes()
	a.checkFeatures()
	a.checkMesh() // It may add to the upgrade, so it goes last.

	slices.SortStableFunc(a.found, func(x, y Retirement) int { return x.Date.Compare(y.Date) })
	return Outlook{
		Retirements: xslices.Filter(a.found, func(r Retirement) bool { return r.Date != "" }),
		Legacy:      xslices.Filter(a.found, func(r Retirement) bool { return r.Date == "" }),
		Unknown:     a.unknown, Moves: a.orderedMoves(),
	}
}

// checkDocument notes what is missing, in which no other check would find anything.
func (a *assessment) checkDocument() {
	if len(a.pools) == 0 {
		a.cannotTell("", "The cluster's document lists no node pool.")
	}
	if a.Network().Mode == "" {
		a.cannotTell("", "The cluster's document names no network plugin that akshift knows.")
	}
	if routing := a.Property("ingressProfile.webAppRouting"); routing.Get("enabled").True() && !routesByNGINX(a) &&
		!routing.Get("gatewayAPIImplementations.appRoutingIstio.mode").Is("Enabled") {
		a.cannotTell("", "Application routing has no default NGINX controller. akshift did not check for others, whose patches end on 2026-11-30.")
	}
	if a.AutoProvisions() {
		a.cannotTell("", "Node auto-provisioning is on. Its nodes are in no node pool, so their OS and VM sizes were not checked.")
	}
}

func (a *assessment) cannotTell(safeUntil Date, format string, args ...any) {
	a.unknown = append(a.unknown, Unknown{fmt.Sprintf(format, args...), safeUntil})
}

// use notes that a node pool uses a feature, or with no pool the cluster, and that a move resolves it.
func (a *assessment) use(n *Notice, pool, caveat string, m *Move) {
	at := slices.IndexFunc(a.found, func(r Retirement) bool { return r.Notice == n })
	if at < 0 {
		at, a.found = len(a.found), append(a.found, Retirement{Feature: n.Feature, Date: n.Date, Caveat: caveat, Notice: n})
	}
	r := &a.found[at]
	r.Pools = withPool(r.Pools, pool)
	if caveat == "" { // One node pool proves it.
		r.Caveat = ""
	}
	m.resolve(n, pool, a.today)
}

// withPool adds a name to a list that is built one node pool after the other.
func withPool(pools []string, pool string) []string {
	if pool == "" || len(pools) > 0 && pools[len(pools)-1] == pool {
		return pools
	}
	return append(pools, pool)
}

const aksDocs = "https://learn.microsoft.com/azure/aks/"
