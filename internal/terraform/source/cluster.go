package source

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/editor"
)

const (
	clusterType = "azurerm_kubernetes_cluster"
	poolType    = "azurerm_kubernetes_cluster_node_pool"
)

// Cluster is the resource in a root module that stands for one AKS cluster.
type Cluster struct {
	Address string
	// At is the resource block, or the user's call of the module that holds it.
	At editor.Position
	// Guarded is set if it has prevent_destroy.
	Guarded bool
	// Pools maps the names of its pools in the code to their addresses.
	Pools map[string]string
	// Imported lists the addresses that the root module has an import block for.
	Imported []string
	// Root has the var files under which the code describes this cluster.
	Root Root
	// Repository is the absolute path of a folder that holds all that the code reads.
	Repository string
	// SharedWith names another environment that is run from the same root module, if there may be one.
	SharedWith string
	// AppliedPodCIDR, which the caller may set, is the pod range in the state. A
	// computed range is taken to be this one.
	AppliedPodCIDR string

	id aks.ID
	// asked is the root as the user gave it.
	asked Root
}

// NotFoundError says why no one resource stands for a cluster.
type NotFoundError struct {
	Reason string
	// Several is set if the code may well hold the cluster, in one of several places.
	Several bool
}

func (e *NotFoundError) Error() string { return e.Reason }

// Find returns the resource for a cluster. It goes by its address in state if
// that is not "", else by an import block, else by its name and resource group.
func (r Root) Find(id aks.ID, address string) (*Cluster, error) {
	r.Dir = filepath.Clean(r.Dir)
	c, err := r.load(nil)
	if err != nil {
		return nil, err
	}
	found := &Cluster{id: id, asked: r, Root: r, Address: address, Pools: map[string]string{}}
	for _, b := range c.scopes[0].imports {
		attrs := Attributes(b.Body, "to", "id")
		if attrs["to"] == nil {
			continue
		}
		to := strings.Trim(string(attrs["to"].Expr.Range().SliceBytes(c.sources[b.DefRange.Filename])), `"`)
		found.Imported = append(found.Imported, to)
		if found.Address == "" && id.Equal(aks.ID(text(c.scopes[0].top().value(attrs["id"])))) {
			found.Address = to
		}
	}

	matches := found.instances(c)
	if len(matches) == 0 {
		return nil, found.missing(c)
	}
	in := matches[len(matches)-1]
	if err := ambiguity(matches); err != nil {
		return nil, err
	}
	if found.Address == "" {
		found.Address = in.address()
	}
	if found.Root.VarFiles = in.env.varFiles; strings.Contains(found.Address, "[*]") {
		return nil, &NotFoundError{"The keys of " + found.Address + " are computed, and the state does not hold the cluster", true}
	}
	if lifecycle := in.block.nested("lifecycle"); lifecycle != nil {
		guard := in.value(Attributes(lifecycle, "prevent_destroy")["prevent_destroy"])
		found.Guarded = guard.RawEquals(cty.True)
	}
	found.addPools(in)
	found.Repository = filepath.Dir(realPath(r.Dir))
	found.At = positionOf(in.unit().block.at)
	return found, nil
}

// ambiguity returns an error unless the instances can all be one cluster.
func ambiguity(matches []*instance) error {
	for i, a := range matches {
		for _, b := range matches[i+1:] {
			switch {
			case a.address() != b.address():
				return &NotFoundError{fmt.Sprintf("Both %s and %s have its name", a.address(), b.address()), true}
			case a.apartFrom(b):
				return &NotFoundError{fmt.Sprintf("Both %s and %s give a cluster its name", cmp.Or(a.env.lastPath, "the defaults"), b.env.lastPath), true}
			}
		}
	}
	return nil
}

// instances returns the cluster's resource in each environment that the user may mean.
func (c *Cluster) instances(config *config) []*instance {
	var named, unnamed []*instance
	for _, s := range config.scopes {
		for _, in := range s.walk() {
			if !s.env.chosen || !in.is(clusterType) || c.Address != "" && !in.mayBeAt(c.Address) {
				continue
			}
			name, group := text(in.value(in.block.attr("name"))), text(in.value(in.block.attr("resource_group_name")))
			switch {
			case strings.EqualFold(name, c.id.Name()) && (group == "" || strings.EqualFold(group, c.id.Group())):
				named = append(named, in)
			case c.Address != "" && s == config.scopes[0]:
				unnamed = append(unnamed, in)
			}
		}
	}
	// With var files to choose from, the address alone does not tell which is meant.
	if len(named) > 0 || slices.ContainsFunc(config.scopes[1:], func(s *scope) bool { return s.env.chosen }) {
		return named
	}
	return unnamed
}

func (in *instance) is(typ string) bool { return in.block.kind == "resource" && in.block.typ == typ }

// mayBeAt compares addresses, where a key that is unknown matches any.
func (in *instance) mayBeAt(address string) bool {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(in.address()), `\[\*\]`, `\[.*\]`)
	return regexp.MustCompile("^" + pattern + "$").MatchString(address)
}

func (c *Cluster) missing(config *config) error {
	var others []string
	for _, in := range config.scopes[0].walk() {
		if in.is(clusterType) {
			others = append(others, fmt.Sprintf("%s (%s)", in.address(), cmp.Or(text(in.value(in.block.attr("name"))), "name not known")))
		}
	}
	if len(others) == 0 {
		return &NotFoundError{Reason: "The code has no " + clusterType}
	}
	return &NotFoundError{"None of these is known to be " + c.id.Name() + ": " + strings.Join(others, ", "), true}
}

// addPools finds the pools beside a cluster that refer to it.
func (c *Cluster) addPools(cluster *instance) {
	for _, b := range cluster.sorted() {
		owner := b.attr("kubernetes_cluster_id")
		if b.typ != poolType || b.kind != "resource" || cluster.key != cty.NilVal || !cluster.block.usedIn(owner) {
			continue
		}
		for _, pool := range cluster.instances(b) {
			if name := text(pool.value(b.attr("name"))); name != "" {
				c.Pools[name] = pool.address()
			}
		}
	}
}
