package snapshot

import (
	"bytes"
	"slices"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/ui"
	"github.com/akshift/akshift/internal/xslices"
)

const (
	// versionKey marks a document as a snapshot, and sorts first in it.
	versionKey = "akshiftSnapshot"
	// version rises only when an older release would misread the file. Readers
	// pass over top-level keys that they do not know.
	version = 1
)

// Marshal returns the snapshot of c: indented JSON with sorted keys, and nothing
// that depends on when or where it was made. [Read] gives c back.
func Marshal(c *aks.Cluster) ([]byte, error) {
	var out bytes.Buffer
	err := ui.NewWriter(&out).JSON(encode(c))
	return out.Bytes(), err
}

func encode(c *aks.Cluster) jsondoc.Value {
	related := xslices.Map(c.Related, func(r aks.Resource) jsondoc.Value { return r.Doc })
	snapshot := jsondoc.Fields{
		versionKey: jsondoc.Int(version),
		"cluster":  c.Doc,
		"listed":   jsondoc.Strings(c.Listed...),
		"related":  jsondoc.Array(related...),
		"unread":   jsondoc.From(append([]aks.Unread{}, c.Unread...)),
	}
	if known := jsondoc.From(factsOf(c)); known.Len() > 0 {
		snapshot["facts"] = known
	}
	return jsondoc.Object(snapshot)
}

// facts is what a snapshot holds besides ARM documents.
type facts struct {
	Grants []aks.Grant `json:"grants,omitempty"`
	Quotas []aks.Quota `json:"quotas,omitempty"`
	Shares []aks.Share `json:"shares,omitempty"`
	Inside *aks.Inside `json:"inside,omitempty"`
	// Asked names those of [addedTopics] that Inside covers.
	Asked []aks.Topic `json:"asked,omitempty"`
}

// addedTopics are those that the first release did not read. Unless a snapshot names one,
// finding nothing under it proves nothing.
var addedTopics = []aks.Topic{aks.TopicForwarders, aks.TopicAgents, aks.TopicMirrors, aks.TopicRemnants, aks.TopicClaims}

// addedBesides returns the added topics that are not among some.
func addedBesides(some []aks.Topic) (others []aks.Topic) {
	for _, topic := range addedTopics {
		if !slices.Contains(some, topic) {
			others = append(others, topic)
		}
	}
	return others
}

func factsOf(c *aks.Cluster) facts {
	f := facts{Grants: c.Grants, Quotas: c.Quotas, Shares: c.Shares, Inside: c.Inside}
	if c.Inside != nil {
		f.Asked = addedBesides(c.Inside.Unasked)
	}
	return f
}

// unmarshal reads the snapshot at n.
func unmarshal(n node) (*aks.Cluster, *inputError) {
	if v := n.field(versionKey); v.Int() > version {
		return nil, v.fault("this snapshot has format version %d, and this akshift reads up to version %d", v.Int(), version).
			advise("upgrade akshift")
	}
	c, err := decodeSnapshot(n)
	if err != nil {
		return nil, err.advise("take the snapshot again with: akshift snapshot CLUSTER")
	}
	return c, nil
}

var snapshotShape = shape{
	jsondoc.TypeArray:  {"listed", "related", "unread"},
	jsondoc.TypeObject: {"unread.*"},
	jsondoc.TypeString: {"listed.*"},
}

func decodeSnapshot(n node) (*aks.Cluster, *inputError) {
	if v := n.field(versionKey); v.Int() < 1 {
		return nil, v.fault("the format version must be a whole number from 1 up")
	}
	// Without "related", a listed part would pass for one that is empty.
	for _, key := range []string{"cluster", "listed", "related"} {
		if !n.Get(key).Exists() {
			return nil, n.fault("this snapshot has no %q", key)
		}
	}
	if err := snapshotShape.check(n); err != nil {
		return nil, err
	}
	r, err := savedResource(n.field("cluster"))
	if err != nil {
		return nil, err
	}
	if r.Kind() != aks.KindCluster {
		return nil, n.field("cluster").fault("%s is not a cluster", r.ID())
	}
	var f facts
	if err := n.Get("facts").Into(&f); err != nil {
		return nil, n.field("facts").fault("the facts of this snapshot are malformed")
	}
	if f.Inside != nil {
		f.Inside.Unasked = addedBesides(f.Asked)
	}
	c := &aks.Cluster{Resource: r, Grants: f.Grants, Quotas: f.Quotas, Shares: f.Shares, Inside: f.Inside}
	for _, item := range n.field("related").children() {
		if r, err = savedResource(item); err != nil {
			return nil, err
		}
		c.Related = append(c.Related, r)
	}
	for _, part := range n.Get("listed").Texts() {
		c.Listed = append(c.Listed, aks.Part(part))
	}
	for _, u := range n.Get("unread").Items() {
		c.Unread = append(c.Unread, aks.Unread{
			Part:       aks.Part(u.Get("part").Text()),
			Scope:      aks.ID(u.Get("scope").Text()),
			Permission: u.Get("permission").Text(),
			Reason:     aks.RedactText(u.Get("reason").Text()),
		})
	}
	return c, nil
}

// savedResource returns a resource of a snapshot as it stands. It is checked
// and redacted all the same, since people edit snapshots.
func savedResource(n node) (aks.Resource, *inputError) {
	kind, err := identify(n)
	if err != nil {
		return aks.Resource{}, err
	}
	r := aks.Resource{Doc: n.Value}.Redacted()
	return r, check(n, r, kind)
}
