package verify

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
)

// This file holds what the azapi provider makes of its attributes.

const bodyVersions = "sensitive_body_version"

// azapiTarget returns the kind and the ID of the resource that the attributes name.
func azapiTarget(values jsondoc.Value) (aks.Kind, aks.ID) {
	typ, _, _ := strings.Cut(values.Field("type").Text(), "@")
	id := cmp.Or(idIn(values, "resource_id"), idIn(values, "id"))
	if parent, name := idIn(values, "parent_id"), values.Field("name").Text(); id == "" && parent != "" && name != "" {
		switch steps := strings.Split(typ, "/"); {
		case spelt(aks.Kind(typ)) == aks.KindGroup:
			id = parent.Child("resourceGroups", name)
		case len(steps) > 2:
			id = parent.Child(steps[len(steps)-1], name)
		default:
			id = parent.Child("providers", typ, name)
		}
	}
	return spelt(cmp.Or(id.Kind(), aks.Kind(typ))), id
}

// partOfCluster reports whether a kind is that of a cluster, or of something that configures one.
func partOfCluster(kind aks.Kind) bool {
	return slices.Contains(clusterKinds, kind) || kind == kindFlux ||
		strings.HasPrefix(strings.ToLower(string(kind)), strings.ToLower(string(aks.KindCluster)+"/")) ||
		strings.EqualFold(string(kind), "Microsoft.ContainerService/deploymentSafeguards")
}

// azapiForm narrows the form of an azapi resource by its kind.
func (r *resource) azapiForm() form {
	switch {
	case r.kind == "", r.kind == aks.KindFleetMember, slices.Contains(networkKinds, r.kind):
		return r.form
	case r.kind == kindDeployment, r.kind == kindStack:
		return deployment
	case !partOfCluster(r.kind), r.id != "" && r.cluster == "": // Other services take extensions too.
		return unrelated
	case r.form == generic && !slices.Contains(clusterKinds, r.kind):
		return opaque
	}
	return r.form
}

// beside lists the parts of a request that have an attribute of their own, beside body.
var beside = []string{"location", "tags", "identity"}

// azapiBody returns the request that the attributes stand for. In azapi 1, body is a string of JSON.
func azapiBody(attributes document) document {
	body := attributes.apply(func(attributes jsondoc.Value) jsondoc.Value {
		body := embedded(attributes.Field("body"))
		for _, key := range beside {
			v := attributes.Field(key)
			if key == "identity" {
				v = armIdentity(v.Get("0"))
			}
			if !body.Get(key).Exists() && (v.Len() > 0 || v.Text() != "") {
				body = body.With(key, v)
			}
		}
		return body
	})
	body.whole = merged(body.whole, attributes.whole.Field("sensitive_body"))
	return body
}

func armIdentity(block jsondoc.Value) jsondoc.Value {
	assigned := jsondoc.Fields{}
	for _, id := range block.Field("identity_ids").Texts() {
		if id != "" {
			assigned[id] = jsondoc.Object(nil)
		}
	}
	return jsondoc.Of(jsondoc.Fields{"type": block.Field("type"), "userAssignedIdentities": jsondoc.Of(assigned)})
}

// azapiOutput returns what the code exports of the live resource.
func azapiOutput(attributes jsondoc.Value) jsondoc.Value {
	output := embedded(attributes.Field("output"))
	return jsondoc.Of(jsondoc.Fields{"properties": output.Field("properties"), "sku": output.Field("sku")})
}

// armState returns what the attributes before the change configure and export.
func (r *resource) armState() document {
	before := r.prior()
	return before.apply(azapiOutput).merge(azapiBody(before))
}

// pairsByName reports whether a patch keeps the items that one of its lists lacks. Before 2.5, azapi
// dropped them. A plan does not name the release, but lists each attribute that this has.
func (v values) pairsByName() bool { return v.after.Has(bodyVersions) }

// body returns the request that the apply sends, without what is not known yet.
func (v values) body() document { return azapiBody(concealed(v.after, v.masks[1])) }

// unknownPaths returns those in the request whose values are not known yet.
func (v values) unknownPaths() (paths []jsondoc.Path) {
	for path, leaf := range v.unknown.Field("body").Leaves() {
		if leaf.True() {
			paths = append(paths, slices.Clone(path))
		}
	}
	// Any unknown in body makes tags unknown too. An unknown location of its own plans a replacement.
	if marked(v.unknown, jsondoc.Path{"tags"}) && !v.after.Get("body.tags").Exists() {
		paths = append(paths, jsondoc.Path{"tags"})
	}
	if marked(v.unknown, jsondoc.Split("identity.0.type")) {
		paths = append(paths, jsondoc.Path{"identity"})
	} else if marked(v.unknown, jsondoc.Split("identity.0.identity_ids")) {
		paths = append(paths, jsondoc.Split("identity.userAssignedIdentities"))
	}
	return paths
}

// attributeFor returns the attribute that holds a path of the request.
func (v values) attributeFor(path jsondoc.Path) jsondoc.Path {
	if slices.Contains(beside, path[0]) && v.form == generic && !embedded(v.after.Field("body")).Get(path[0]).Exists() {
		if path[0] == "identity" {
			return path[:1]
		}
		return path
	}
	return jsondoc.Path{"body"}.Join(path...)
}

// writeOnly returns the paths in sensitive_body that the apply sends anew. The plan has only their versions.
func (v values) writeOnly() (paths []jsondoc.Path) {
	for key, version := range v.after.Field(bodyVersions).Fields() {
		if key != "" && !version.Equal(v.before.Field(bodyVersions).Field(key)) {
			paths = append(paths, jsondoc.Split(strings.NewReplacer("[", ".", "]", "").Replace(key)))
		}
	}
	return paths
}

// hidden returns a finding if the plan does not show what the request changes.
func (v values) hidden() finding.List {
	unreadable := func(attributes jsondoc.Value) bool {
		body := embedded(attributes.Field("body"))
		return body.Exists() && body.Type() != jsondoc.TypeObject || ambiguous(body)
	}
	unchanged := v.does("update") && v.before.Without("output").Equal(v.after.Without("output")) && v.unknown.Without("output").IsZero()
	switch {
	case v.unknown.Field("body").True():
		return finding.List{v.whole(finding.ValueUnknown, aks.Unclassified, "The whole body is not known until the apply.")}
	case unreadable(v.before), unreadable(v.after):
		f := finding.New(finding.PlanUnreadable, v.subject, "The body is not a JSON object, or has a duplicate key.")
		return finding.List{f.Fix("Correct the body.")}
	case marked(v.unknown, jsondoc.Path{bodyVersions}),
		unchanged && v.unknown.Field("output").True(),
		v.form == patch && v.body().whole.Len() == 0 && len(v.unknownPaths())+len(v.writeOnly()) == 0:
		return finding.List{v.unclassified("This resource sends values that a plan does not show, such as a new sensitive_body.").
			Fix("List each path of sensitive_body in sensitive_body_version.")}
	}
	return nil
}

// ambiguous reports whether two properties differ only in letter case, which Azure ignores.
func ambiguous(v jsondoc.Value) bool {
	seen := map[string]bool{}
	for key, child := range v.Children() {
		folded := strings.ToLower(key)
		if seen[folded] || !slices.Contains([]string{"tags", "nodelabels", "configurationsettings"}, folded) && ambiguous(child) {
			return true
		}
		seen[folded] = true
	}
	return false
}

// newBody returns the request of an entry, with nothing known of the live resource.
func (g *graph) newBody(v values) armRequest {
	a := armRequest{values: v, graph: g, kind: v.kind, body: v.body(), unknown: v.unknownPaths(), attribute: v.attributeFor}
	a.written = a.body.whole
	if v.kind == aks.KindPool {
		a.cluster = g.clusterFor(v.resource)
	}
	return a
}

// put judges an update of an azapi_resource, which sends its body in the place of the resource.
func (g *graph) put(r *resource) finding.List {
	v := r.values()
	if found := v.hidden(); found != nil {
		return found
	}
	a := g.newBody(v)
	a.live, a.configured = r.live(), azapiBody(document{whole: v.before}).whole
	a.body = a.body.apply(func(body jsondoc.Value) jsondoc.Value {
		if !body.Get("location").Exists() {
			body = body.With("location", a.configured.Get("location"))
		}
		if v.before.Field("identity").Len() > 0 && !body.Get("identity").Exists() && !marked(v.unknown, jsondoc.Path{"identity"}) {
			body = body.With("identity.type", jsondoc.String("None"))
		}
		return body
	})
	return findingsOf(a.judge())
}

// patch judges an azapi_update_resource, which reads the resource, merges its body into that, and sends the result.
func (g *graph) patch(r *resource) finding.List {
	v := r.values()
	if o := g.owners[r.id.Key()]; g.forNewCluster(r) || o != nil && o.does("create") {
		return finding.List{r.whole(finding.ChangeInPlace, aks.InPlace, "This entry updates a resource that the same plan creates.")}
	}
	if found := v.hidden(); found != nil {
		return found
	}
	a := g.newBody(v)
	a.live = g.state(r.kind, r.id)
	a.blind = !a.live.whole.Exists()
	if _, earlier := azapiTarget(v.before); earlier.Equal(r.id) {
		a.live = a.live.merge(r.live())
	}
	a.body, a.configured = a.live.merge(a.body), a.live.whole
	return findingsOf(a.judge())
}

func isIndex(step string) bool {
	_, err := strconv.Atoi(step)
	return err == nil
}
