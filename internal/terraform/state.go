package terraform

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/lazyregexp"
	"github.com/akshift/akshift/internal/terraform/azurerm"
	"github.com/akshift/akshift/internal/terraform/source"
	"github.com/akshift/akshift/internal/terraform/syntax"
	"github.com/akshift/akshift/internal/xslices"
)

// State is a copy of Terraform's state. It holds secrets.
type State struct {
	// Raw is empty if there is no state yet.
	Raw []byte
	doc jsondoc.Value
	// managed lists the managed resources. The maps index them by address, and by the key of their ID.
	managed   []held
	byAddress map[string]aks.ID
	byID      map[string][]held
}

// stateOf indexes the document of a state.
func stateOf(doc jsondoc.Value) State {
	s := State{doc: doc, byAddress: map[string]aks.ID{}, byID: map[string][]held{}}
	s.managed = slices.Clip(s.inMode("managed"))
	for _, h := range s.managed {
		if !s.Holds(h.Address) { // A deposed object follows the current one at its address.
			s.byAddress[h.Address] = h.ID
		}
		s.byID[h.ID.Key()] = append(s.byID[h.ID.Key()], h)
	}
	return s
}

// State reads the state of dir, and changes nothing.
func (p Program) State(ctx context.Context, dir string) (State, error) {
	printed, err := p.run(ctx, dir, "state pull")
	if err != nil {
		return State{}, err
	}
	return parseState(p.document(printed, "lineage"), dir)
}

func parseState(raw []byte, origin string) (State, error) {
	if len(bytes.TrimSpace(raw)) == 0 {
		return State{}, nil
	}
	content, err := jsondoc.Parse(raw)
	if err != nil {
		return State{}, fmt.Errorf("the state of %s is not JSON", origin)
	}
	s := stateOf(content)
	s.Raw = raw
	return s, nil
}

// held is a resource instance in a state.
type held struct {
	Import
	typ azurerm.Type
	// path is where the instance is in the state's document.
	path string
}

// instances returns the managed resources of the state.
func (s State) instances() []held { return s.managed }

// inMode returns the managed resources, or the data sources.
func (s State) inMode(mode string) (all []held) {
	for i, r := range s.doc.Get("resources").Items() {
		address := r.Get("type").Text() + "." + r.Get("name").Text()
		if mode == "data" {
			address = "data." + address
		}
		if module := r.Get("module").Text(); module != "" {
			address = module + "." + address
		}
		for j, instance := range r.Get("instances").Items() {
			at := syntax.Expr(address)
			switch key := instance.Get("index_key"); key.Type() {
			case jsondoc.TypeString:
				at = at.Index(syntax.String(key.Text()))
			case jsondoc.TypeNumber:
				at = at.Index(syntax.Expr(key.Text()))
			}
			if r.Get("mode").Is(mode) {
				id := aks.ID(instance.Get("attributes.id").Text())
				all = append(all, held{Import{string(at), id}, azurerm.Type(r.Get("type").Text()), fmt.Sprintf("resources.%d.instances.%d", i, j)})
			}
		}
	}
	return all
}

// of returns the instances that hold a cluster and its pools.
func (s State) of(cluster aks.ID) []held {
	return xslices.Filter(s.instances(), func(h held) bool { return isPartOf(cluster, h.typ, h.ID) })
}

// under returns the managed resources in a module, at any depth.
func (s State) under(module string) []held {
	return xslices.Filter(s.instances(), func(h held) bool { return source.Within(h.Address, module) })
}

// attributes returns those of an instance, secrets included.
func (s State) attributes(h held) jsondoc.Value { return s.doc.Get(h.path + ".attributes") }

var providerAddress = lazyregexp.New(`provider\["[^/"]+/([^"]+)"\]\.?(.*)`)

// providerOf returns the provider of an instance, such as hashicorp/azurerm, and the alias of its configuration.
func (s State) providerOf(h held) (name, alias string) {
	resource, _, _ := strings.Cut(h.path, ".instances.")
	// OpenTofu notes it for each instance if the configuration has for_each.
	address := cmp.Or(s.doc.Get(h.path+".provider").Text(), s.doc.Get(resource+".provider").Text())
	if match := providerAddress.FindStringSubmatch(address); match != nil {
		return match[1], match[2]
	}
	return "", ""
}

var instanceKey = lazyregexp.New(`\[(\d+|"(\\.|[^"\\])*")\]`)

// withoutKeys returns the address of an instance's block.
func withoutKeys(address string) string { return instanceKey.ReplaceAllString(address, "") }

// isPartOf reports whether a managed resource is a cluster or one of its pools.
func isPartOf(cluster aks.ID, typ azurerm.Type, id aks.ID) bool {
	if typ == azurerm.Generic {
		return id.Equal(cluster) || id.Within(cluster) && id.Kind() == aks.KindPool
	}
	return id.Within(cluster) && (typ == azurerm.Cluster || typ == azurerm.Pool)
}

// addressOf returns the address under which the state holds a cluster or a child of one, or "".
func (s State) addressOf(id aks.ID) string {
	return xslices.First(s.byID[id.Key()], func(h held) bool { return h.typ == azurerm.Generic || azurerm.Kinds[h.typ] != "" }).Address
}

// idAt returns the ID of what the state holds at an address, or "".
func (s State) idAt(address string) aks.ID { return s.byAddress[address] }

// public matches the attributes that code builds a cluster's settings on, and that hold no secret.
var public = lazyregexp.New(`^(id|name|location|tags|hex|dec|(latest|default)_version|public_key(_openssh)?|\w+_ids?|ip_address|ip_prefix|address_prefixes)$`)

// applied returns what the state knows of each resource and data source, by its address. It leaves out whatever may be secret.
func (s State) applied() map[string]map[string]cty.Value {
	all := map[string]map[string]cty.Value{}
	for _, h := range append(s.instances(), s.inMode("data")...) {
		all[h.Address] = map[string]cty.Value{}
		for name, v := range s.attributes(h).Fields() {
			random := name == "result" && slices.Contains([]azurerm.Type{"random_string", "random_integer"}, h.typ)
			if v.Exists() && (random || public.MatchString(name) && h.typ != "random_password") {
				all[h.Address][name] = azurerm.Value(v)
			}
		}
	}
	return all
}

// Holds reports whether the state has a resource at an address.
func (s State) Holds(address string) bool {
	_, ok := s.byAddress[address]
	return ok
}
