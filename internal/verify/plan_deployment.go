package verify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/finding"
	"github.com/akshift/akshift/internal/jsondoc"
)

// deployment judges the deployment of an ARM template, which Bicep compiles to. akshift does
// not evaluate templates, so it only tells those that may touch a cluster from those that do not.
func (g *graph) deployment(r *resource) verdict {
	v := r.values()
	// Unless it is told otherwise, azurerm deletes what such a deployment made. A stack may too.
	destroys := r.does("delete") && r.Type == "azurerm_resource_group_template_deployment"
	var t template
	if destroys || r.kind == kindStack {
		t.read(v.before, jsondoc.Value{})
	}
	held := t.cluster
	if r.writes() {
		t.read(v.after, v.unknown)
	}
	complete := v.after.Field("deployment_mode").Is("Complete") || embedded(v.after.Field("body")).Get("properties.mode").Is("Complete")
	const lookUp = "If a what-if of the deployment shows no harmful change, pass --accept change-unclassified."
	switch {
	case !r.writes() && !destroys && (r.kind != kindStack || !r.does("delete")):
		return aside("This deployment deploys and deletes nothing in this plan.")
	case destroys && held:
		return judged(r.whole(finding.ChangeReplaces, aks.Replaces, "This deployment would be deleted, and with it the cluster or node pool in its template.").
			Fix("To keep those resources, use a removed block with destroy = false."))
	case t.cluster:
		return judged(r.unclassified("The deployment's template contains a cluster or a part of one, and akshift does not evaluate templates.").Fix(lookUp))
	case t.unseen:
		return judged(r.unclassified("The plan does not show all of the deployment's template, which may contain a cluster.").Fix(lookUp))
	case complete && g.groupInUse(v.after):
		return judged(r.unclassified("In Complete mode, this deployment deletes everything else in a resource group that a cluster uses.").Fix(lookUp))
	}
	return aside("The deployment's template contains no cluster.")
}

// groupInUse reports whether a cluster uses the group that a deployment is for. azurerm gives only its name.
func (g *graph) groupInUse(attributes jsondoc.Value) bool {
	return g.groups[strings.ToLower(cmp.Or(attributes.Field("resource_group_name").Text(), idIn(attributes, "parent_id").Group()))]
}

// template is what is known of the resources in ARM templates.
type template struct {
	// cluster is set if one is a cluster or a part of one, and unseen if some are not shown.
	cluster, unseen bool
}

// read takes in the template in a deployment's attributes.
func (t *template) read(attributes, unknown jsondoc.Value) {
	content := embedded(attributes.Field("body")).Get("properties.template")
	for _, name := range []string{"template_content", "template_body"} {
		if attributes.Field(name).Exists() {
			content = embedded(attributes.Field(name))
		}
	}
	t.unseen = t.unseen || marked(unknown, jsondoc.Split("body.properties.template"))
	t.walk(content)
}

func (t *template) walk(content jsondoc.Value) {
	t.unseen = t.unseen || content.Type() != jsondoc.TypeObject
	for _, r := range content.Get("resources").Children() {
		typ := r.Get("type").Text()
		switch kind := spelt(aks.Kind(typ)); {
		case r.Get("existing").True():
		case strings.HasPrefix(typ, "["):
			t.unseen = true
		case partOfCluster(kind) && !slices.Contains(workloadKinds, kind) && !strings.Contains(strings.ToLower(typ), "/providers/"):
			t.cluster = true
		case kind == kindDeployment:
			t.walk(r.Get("properties.template"))
		}
		t.walk(r) // It may have children of its own.
	}
}
