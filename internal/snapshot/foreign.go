package snapshot

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/shell"
	"github.com/akshift/akshift/internal/xslices"
)

// What people take for a cluster's document, and is none. Each form lacks settings, so it is
// named, with the command that prints the whole cluster.
const (
	powerShellObject = "an Azure PowerShell object (from Get-AzAksCluster, Get-AzResource or the like), which leaves out settings"
	template         = "an ARM deployment template, which has no resource IDs and does not show the live state"
	bicep            = "a Bicep file, which has no resource IDs and does not show the live state"
	terraformState   = "Terraform state, which has only the settings that the provider knows"
)

// foreignDocuments recognises the forms that parse.
var foreignDocuments = []struct {
	what string
	is   func(jsondoc.Value) bool
	// remedy is set for what another command reads.
	remedy string
}{
	{what: powerShellObject, is: func(v jsondoc.Value) bool { return !v.Has("id") && (v.Has("Id") || v.Has("ResourceId")) }},
	// This is the object's ToJsonString, whose keys are those of az.
	{what: powerShellObject, is: func(v jsondoc.Value) bool { return v.Has("resourceGroupName") && v.Has("agentPoolProfiles") }},
	{what: template, is: func(v jsondoc.Value) bool { return templateIn(v).Exists() }},
	{what: "a resource of " + template, is: isTemplateResource},
	{
		what: "a Terraform plan", is: func(v jsondoc.Value) bool { return v.Has("planned_values") },
		remedy: "check it with: akshift verify --plan FILE",
	},
	{what: terraformState, is: func(v jsondoc.Value) bool { return v.Has("terraform_version") }},
	{
		what: "a Kubernetes manifest", is: func(v jsondoc.Value) bool {
			return !v.Has("id") && v.Has("apiVersion") && v.Has("kind")
		},
		remedy: "check ASO or CAPZ manifests with: akshift verify --manifests FILE",
	},
}

// foreignTexts recognises the forms that do not.
var foreignTexts = []struct {
	what    string
	pattern *lazyregexp.Regexp
}{
	{"PowerShell's list output (Format-List), which leaves out settings", lazyregexp.New(`^\s*[A-Z]\w* +:(\s|$)`)},
	{"PowerShell's XML (Export-Clixml), which akshift cannot read", lazyregexp.New(`^\s*(#< CLIXML|<Objs\b)`)},
	{"CSV, which cannot hold a cluster's nested settings", lazyregexp.New(`^(#TYPE |sep=.\s|("?[\w ]+"?[,;])+"?[\w ]+"?\r?\n)`)},
	{bicep, lazyregexp.New(`(?m)^resource \w+ '[\w./]+@`)},
	{"Terraform code, which does not show the live state", lazyregexp.New(`(?m)^(resource "\w+"|module) "[\w-]+" \{`)},
}

// foreignDocument names the form of n, if it is one of the above. after holds the rest of its list.
func foreignDocument(n node, after []node) *inputError {
	for _, form := range foreignDocuments {
		if !form.is(n.Value) {
			continue
		}
		err := n.fault("this is %s", form.what)
		if form.remedy != "" {
			return err.advise(form.remedy)
		}
		if kind := aks.ID(cmp.Or(n.Get("id").Text(), n.Get("ResourceId").Text())).Kind(); kind != aks.KindCluster && forms[kind].command != "" {
			return err.remake(kind)
		}
		if name := templateCluster(n.Value); name != "" {
			return err.advise("save the cluster with: az aks show -g GROUP -n " + shell.Quote(name) + " -o json")
		}
		return err.fetch(xslices.FlatMap(append([]node{n}, after...), func(n node) []aks.ID { return clustersIn(n.Value) }))
	}
	return nil
}

// foreignText names the form of a text that could not be read, if it is one of the above.
func foreignText(text string) *inputError {
	const enough = 1 << 20
	head := text[:min(len(text), enough)]
	for _, form := range foreignTexts {
		if !form.pattern.MatchString(head) {
			continue
		}
		err := start.fault("this is %s", form.what)
		if len(text) > enough {
			return err.advise(listEach)
		}
		found := clusterID.FindAllStringSubmatch(wrappedLine.ReplaceAllString(text, ""), -1)
		return err.fetch(xslices.Map(found, func(match []string) aks.ID { return aks.ID(match[1]) }))
	}
	return nil
}

var (
	// clusterID matches the whole of one, and not what a narrow column or an interpolation has cut short.
	clusterID = lazyregexp.New(`(?i)(/subscriptions/[\w-]+/resourceGroups/[^/\s"'<{]+/providers/` + string(aks.KindCluster) + `/[\w-]+)(?:[\s"'<,;/]|$)`)
	// Format-List wraps a long value under its own start, and pads a short name to do so.
	wrappedLine = lazyregexp.New(`\r?\n {5,}`)
)

// clustersIn returns the IDs of the clusters that are anywhere in v.
func clustersIn(v jsondoc.Value) (ids []aks.ID) {
	if id := aks.ID(v.Text()); plainID(id) && id.Kind() == aks.KindCluster {
		return []aks.ID{id}
	}
	for _, child := range v.Children() {
		ids = append(ids, clustersIn(child)...)
	}
	return ids
}

// templateIn returns the deployment template that v is or, as ARM's export does, wraps.
func templateIn(v jsondoc.Value) jsondoc.Value {
	return xslices.First([]jsondoc.Value{v, v.Field("template")}, func(t jsondoc.Value) bool { return t.Has("contentVersion") })
}

func isTemplateResource(v jsondoc.Value) bool {
	return !v.Has("id") && v.Has("apiVersion") && strings.HasPrefix(strings.ToLower(v.Get("type").Text()), "microsoft.")
}

// unparsedTemplate names a template that is not valid JSON, as ARM allows comments and strings of
// several lines. For any other text it returns err.
func unparsedTemplate(text string, err error) error {
	if errors.Is(err, ErrLimit) || !strings.Contains(text, `"contentVersion"`) {
		return err
	}
	return start.fault("this is %s", template)
}

// templateCluster returns the name of the only cluster in a template or in one resource of a template,
// or "". An export puts it in a parameter.
func templateCluster(v jsondoc.Value) string {
	t := templateIn(v)
	resources := t.Get("resources")
	if isTemplateResource(v) {
		resources = jsondoc.Array(v)
	}
	var names []string
	for _, resource := range resources.Children() {
		if resource.Get("type").Is(string(aks.KindCluster)) {
			names = append(names, resource.Get("name").Text())
		}
	}
	if len(names) != 1 {
		return ""
	}
	name := names[0]
	if parameter, ok := strings.CutPrefix(name, "[parameters('"); ok {
		name = t.Get("parameters").Field(strings.TrimSuffix(parameter, "')]")).Get("defaultValue").Text()
	}
	if strings.HasPrefix(name, "[") { // Only ARM can evaluate it.
		return ""
	}
	return name
}

const listEach = "list the clusters of each subscription with: az aks list --subscription ID -o json"

// fetch sets the remedy to the command that prints these clusters, if there are any.
func (e *inputError) fetch(ids []aks.ID) *inputError {
	ids = xslices.UniqueBy(ids, aks.ID.Key)
	switch {
	case len(ids) == 0:
		return e
	case len(ids) == 1:
		return e.advise("save the cluster with: " + showCommand(ids[0]) + inPowerShell(ids[0]))
	case slices.ContainsFunc(ids, func(id aks.ID) bool { return !id.Within(ids[0].SubscriptionID()) }):
		return e.advise(listEach)
	}
	return e.advise("list the clusters with: " + listCommand(ids[0]))
}

func showCommand(id aks.ID) string {
	return shell.Join("az", "aks", "show", "--subscription", id.Subscription(), "-g", id.Group(), "-n", id.Name(), "-o", "json")
}

// listCommand lists the clusters in the subscription of id.
func listCommand(id aks.ID) string {
	return shell.Join("az", "aks", "list", "--subscription", cmp.Or(id.Subscription(), "ID"), "-o", "json")
}

var plainInPowerShell = lazyregexp.New(`^[\w/.()-]+$`)

// inPowerShell returns a second line, with the command for those who have no az.
func inPowerShell(id aks.ID) string {
	if !plainInPowerShell.MatchString(string(id)) {
		return ""
	}
	return "\nOr, in PowerShell: (Invoke-AzRestMethod -Path '" + string(id) + "?api-version=" + aks.APIVersion + "').Content"
}
