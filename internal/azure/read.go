package azure

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

// apiVersions has the version for each kind, and for its children, other than
// clusters.
var apiVersions = map[aks.Kind]string{
	aks.KindDCR:            "2023-03-11",
	aks.KindDCRAssociation: "2023-03-11",
	aks.KindDiagnostics:    "2021-05-01-preview",
	aks.KindFlux:           "2025-04-01",
	aks.KindPrivateZone:    "2024-06-01",
	aks.KindPublicIP:       networkAPIVersion,
	aks.KindPublicIPPrefix: networkAPIVersion,
	aks.KindRoleDefinition: "2022-04-01",
	aks.KindExtension:      "2024-11-01",
	aks.KindFleet:          "2025-03-01",
	aks.KindGroup:          "2023-07-01",
	aks.KindIdentity:       "2024-11-30",
	aks.KindLock:           "2020-05-01",
	aks.KindRegistry:       "2025-11-01",
	aks.KindRoleAssignment: "2022-04-01",
	aks.KindTags:           "2021-04-01",
	aks.KindUsage:          "2024-11-01",
	aks.KindVNet:           networkAPIVersion,
	aks.KindRouteTable:     networkAPIVersion,
	aks.KindNSG:            networkAPIVersion,
}

const networkAPIVersion = "2025-01-01"

// maxPages ends a list whose every page links to a new one.
const maxPages = 1000

// Get reads a resource of one of the kinds in package aks. The document is as
// Azure sent it, and may hold secrets. A refusal wraps an [*Error].
func (c *Client) Get(ctx context.Context, id aks.ID) (aks.Resource, error) {
	r, err := c.get(ctx, id)
	if err != nil {
		return r, fmt.Errorf("reading %s: %w", id, err)
	}
	return r, nil
}

// List is like [Client.Get] for all the resources of a kind in a subscription,
// a resource group or a parent. It returns every page or an error.
func (c *Client) List(ctx context.Context, scope aks.ID, kind aks.Kind) ([]aks.Resource, error) {
	all, err := c.list(ctx, scope, kind)
	if err != nil {
		return nil, fmt.Errorf("listing %s in %s: %w", kind, scope, err)
	}
	return all, nil
}

func (c *Client) get(ctx context.Context, id aks.ID) (aks.Resource, error) {
	address, err := c.address(id, id.Kind())
	if err != nil {
		return aks.Resource{}, err
	}
	body, err := send(ctx, c.pipeline, http.MethodGet, address, nil)
	if err != nil {
		return aks.Resource{}, err
	}
	return identified(body)
}

func (c *Client) list(ctx context.Context, scope aks.ID, kind aks.Kind) ([]aks.Resource, error) {
	items, err := c.items(ctx, scope, kind, collection(scope, kind), "")
	all := make([]aks.Resource, len(items))
	for i := 0; err == nil && i < len(items); i++ {
		all[i], err = identified(items[i])
	}
	if err != nil {
		return nil, err
	}
	return all, nil
}

// items returns those of the list at a path below a scope, in kind's API version. The filter may be "".
func (c *Client) items(ctx context.Context, scope aks.ID, kind aks.Kind, path, filter string) ([]jsondoc.Value, error) {
	address, err := c.address(scope, kind, path)
	if err != nil {
		return nil, err
	}
	if filter != "" {
		address += "&$filter=" + url.QueryEscape(filter)
	}
	return c.pages(ctx, address)
}

// pages returns the items of every page of the list at an address.
func (c *Client) pages(ctx context.Context, next string) ([]jsondoc.Value, error) {
	var all []jsondoc.Value
	for seen := map[string]bool{}; next != ""; {
		if seen[next] || len(seen) == maxPages {
			return nil, errors.New("the paged list never ends: its nextLink repeats, or there are too many pages")
		}
		seen[next] = true
		page, err := send(ctx, c.pipeline, http.MethodGet, next, nil)
		if len(seen) == 1 && unregistered(err) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		// Taken for an empty list, any other object would prove a part complete.
		if page.Get("value").Type() != jsondoc.TypeArray && !page.Without("nextLink").IsZero() {
			return nil, errors.New("the response is not a list")
		}
		all = append(all, page.Get("value").Items()...)
		next = page.Get("nextLink").Text()
	}
	return all, nil
}

// identified refuses a document with no ID, which would belong to nothing and
// so be lost in silence.
func identified(body jsondoc.Value) (aks.Resource, error) {
	r := aks.Resource{Doc: body}
	if !r.ID().Valid() {
		return aks.Resource{}, errors.New("the response contains a resource with no valid ID")
	}
	return r, nil
}

// collection returns the path, below scope, of the resources of a kind.
func collection(scope aks.ID, kind aks.Kind) string {
	if children, ok := strings.CutPrefix(string(kind), string(scope.Kind())+"/"); ok {
		return children
	}
	if kind == aks.KindGroup {
		return "resourceGroups"
	}
	return "providers/" + string(kind)
}

// address returns the URL of id, or of a path below it, in kind's API version.
func (c *Client) address(id aks.ID, kind aks.Kind, below ...string) (string, error) {
	if !id.Valid() {
		return "", errors.New("not a resource ID")
	}
	root := kind
	if steps := strings.Split(string(kind), "/"); len(steps) > 2 && apiVersions[kind] == "" {
		root = aks.Kind(steps[0] + "/" + steps[1])
	}
	version := apiVersions[root]
	if root == aks.KindCluster {
		version = c.apiVersion
	}
	if version == "" {
		return "", fmt.Errorf("no API version is known for %q", kind)
	}
	if len(below) > 0 {
		id = id.Child(below...)
	}
	u := url.URL{Scheme: "https", Host: c.endpoint.Host, Path: string(id), RawQuery: url.Values{"api-version": {version}}.Encode()}
	return u.String(), nil
}

// Contents returns the IDs of the resources in a resource group.
func (c *Client) Contents(ctx context.Context, group aks.ID) ([]aks.ID, error) {
	items, err := c.items(ctx, group, aks.KindGroup, "resources", "")
	if err != nil {
		return nil, fmt.Errorf("listing the resources in %s: %w", group.Name(), err)
	}
	return xslices.Map(items, func(item jsondoc.Value) aks.ID { return aks.Resource{Doc: item}.ID() }), nil
}
