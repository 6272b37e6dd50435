package snapshot

import (
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

// inventory takes in the documents of one input and makes clusters of them.
type inventory struct {
	// name stands for the input in errors.
	name    string
	paging  *paging
	speller speller
	catalog aks.Catalog
	entries []entry        // in input order
	byID    map[string]int // positions in entries
	// subnets holds those of each virtual network, both by key.
	subnets map[string]map[string]aks.Resource
	// embedded counts the values in the bodies of responses.
	embedded int
	// partial is set if the input has a page of a result that other inputs may complete.
	partial bool
}

func newInventory(name string, pages *paging) *inventory {
	return &inventory{name: name, paging: pages, byID: map[string]int{}, subnets: map[string]map[string]aks.Resource{}}
}

// entry is one resource of the input.
type entry struct {
	aks.Resource
	id     aks.ID
	kind   aks.Kind
	source node
	// listed says that it came in a list of its own kind alone, which shows that
	// it has no siblings but those in the list.
	listed bool
	// saved is the whole cluster, if it came as a snapshot.
	saved *aks.Cluster
	// again holds the later snapshots of the same cluster.
	again []entry
}

// add takes in documents, of which those of listedKind make up a whole list. It clears each as it
// goes, so that a fleet is not in memory both as it was written and as ARM spells it.
func (in *inventory) add(documents []node, listedKind aks.Kind) *inputError {
	for i, n := range documents {
		var err *inputError
		if documents[i], err = in.unwrap(n); err != nil {
			return err
		}
	}
	parts, err := in.paging.add(in.name, documents)
	if err != nil {
		return err
	}
	in.partial = in.partial || parts > 0
	for i, n := range documents {
		documents[i] = node{}
		if items, ok := listItems(n); ok {
			kind := soleKind(items.Items())
			err = in.add(items.children(), kind)
		} else if n.Has(versionKey) {
			err = in.addSnapshot(n)
		} else if err = foreignDocument(n, documents[i+1:]); err == nil {
			err = in.addResource(n, listedKind)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// unwrap returns the body of a response of PowerShell's Invoke-AzRestMethod, which is ARM's own
// text. It returns any other document as it is.
func (in *inventory) unwrap(n node) (node, *inputError) {
	if !n.Has("StatusCode") || !n.Has("Content") {
		return n, nil
	}
	content := n.field("Content")
	body, err := parseJSON(content.Text(), &in.embedded)
	if err != nil || len(body) != 1 {
		return n, content.fault("the Content of this response is not one valid JSON document")
	}
	return node{Value: body[0].Value, locate: func(jsondoc.Path) position { return content.locate(content.path) }}, nil
}

func (in *inventory) addSnapshot(n node) *inputError {
	c, err := unmarshal(n)
	if err != nil {
		return err
	}
	return in.put(entry{Resource: c.Resource, id: c.ID(), kind: aks.KindCluster, source: n, saved: c})
}

func (in *inventory) addResource(n node, listedKind aks.Kind) *inputError {
	if err := armFailure(n); err != nil {
		return err
	}
	if aboveSubscriptions(n) {
		return nil
	}
	kind, err := identify(n)
	if err != nil {
		return err
	}
	if _, known := forms[kind]; !known {
		if len(n.path) > 0 || passedOver(kind) {
			return nil // a list, such as all of a resource group, may hold anything
		}
		return n.fault("%s is neither a cluster nor a related resource that akshift reads", n.Field("id"))
	}
	r, err := in.speller.toARM(n, kind)
	if err == nil {
		err = check(n, r, kind)
	}
	if err != nil {
		return err.remake(kind)
	}
	return in.put(entry{Resource: r, id: r.ID(), kind: kind, source: n, listed: kind == listedKind})
}

// aboveSubscriptions reports whether a document is a role assignment or definition of a management group
// or the tenant. A subscription's lists have those that it inherits.
func aboveSubscriptions(n node) bool {
	id := aks.ID(n.Field("id").Text())
	return id.Within("/providers") && strings.Contains(id.Key(), "/providers/microsoft.authorization/role")
}

// armFailure reports a document that is Azure's answer to a failed request.
func armFailure(n node) *inputError {
	for _, body := range []jsondoc.Value{n.Get("error"), n.Value} {
		code, message := body.Get("code").Text(), body.Get("message").Text()
		if code != "" && message != "" {
			return n.fault("this is an error from Azure: %q", code+": "+aks.RedactText(message))
		}
	}
	return nil
}

// put records a resource. It may come more than once, but the copies must agree.
func (in *inventory) put(e entry) *inputError {
	if len(in.entries) > 0 && (in.entries[0].saved == nil) != (e.saved == nil) {
		return e.source.fault("this file mixes snapshots with other documents").
			advise("put them in separate files, or take one snapshot with: akshift snapshot CLUSTER")
	}
	e.source.Value = jsondoc.Value{} // Only its position is needed from here on.
	key := e.id.Key()
	i, seen := in.byID[key]
	if !seen {
		in.byID[key] = len(in.entries)
		in.entries = append(in.entries, e)
		if e.saved == nil {
			in.catalog.Add(e.Resource)
		}
		return nil
	}
	first := &in.entries[i]
	first.listed = first.listed || e.listed
	if e.saved != nil {
		first.again = append(first.again, e)
	} else if where := firstDifference(first.Redacted(), e.Redacted()); where != "" {
		return e.conflictsWith(*first, outOfDate(where))
	}
	return nil
}

func (e entry) conflictsWith(earlier entry, c conflict) *inputError {
	return e.source.fault("%s is also on line %d, and %s", e.id, earlier.source.locate(earlier.source.path).line, c.problem).advise(c.remedy)
}

// reconcileSnapshots keeps one snapshot of each cluster.
func (in *inventory) reconcileSnapshots() *inputError {
	for i, e := range in.entries {
		if len(e.again) == 0 {
			continue
		}
		copies := append([]entry{e}, e.again...)
		used, c := reconcile(xslices.Map(copies, func(e entry) *aks.Cluster { return e.saved }))
		if c != nil {
			return copies[c.second].conflictsWith(copies[c.first], *c)
		}
		in.entries[i].saved = copies[used].saved
	}
	return nil
}

// clusters puts each cluster together with what belongs to it.
func (in *inventory) clusters() []*aks.Cluster {
	var clusters []*aks.Cluster
	for _, e := range in.entries {
		switch {
		case e.saved != nil:
			clusters = append(clusters, e.saved)
		case e.kind == aks.KindCluster:
			c := in.catalog.Cluster(e.id)
			c.Listed = in.listedParts(c)
			clusters = append(clusters, c)
		}
	}
	return clusters
}

// checkOwners refuses an input without a cluster, or with a cluster's child but
// not that cluster. Networks, groups and locks are shared, so they may be spare.
func (in *inventory) checkOwners() *inputError {
	for _, e := range in.entries {
		owner := e.owner()
		if _, present := in.byID[owner.Key()]; owner != "" && !present {
			return e.source.fault("%s belongs to %s, which is not in the input", e.id, owner).
				advise("remove it, or add the output of: " + showCommand(owner))
		}
	}
	switch {
	case slices.ContainsFunc(in.entries, func(e entry) bool { return e.kind == aks.KindCluster }):
		return nil
	case len(in.entries) > 0:
		return in.entries[0].source.fault("the input contains no cluster, only other resources such as %s", in.entries[0].id)
	case in.partial: // The page after the last row is empty.
		return nil
	}
	return start.fault("the input contains no cluster")
}

// owner returns the cluster without which e makes no sense, or "".
func (e entry) owner() aks.ID {
	switch {
	case isChild(e.kind):
		return e.id.Parent()
	case e.kind == aks.KindFleetMember && !e.listed: // a fleet's list is bound to name other clusters
		return e.Ref("clusterResourceId")
	}
	return ""
}

// isChild reports whether resources of a kind are a part of one cluster.
func isChild(kind aks.Kind) bool {
	return kind == aks.KindPool || kind == aks.KindMaintenance || kind == aks.KindExtension || kind == aks.KindTrustedAccess
}
