package azure

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
)

// Subscriptions returns, sorted, those that may hold clusters. Azure Resource Graph says
// which do. If it knows of none or is refused, they are all that the login can see, and
// refusal says why it was.
func (c *Client) Subscriptions(ctx context.Context) (subscriptions []string, refusal, err error) {
	found, refusal := c.askGraph(ctx, "resources | where type =~ '"+string(aks.KindCluster)+"'")
	if refusal != nil || len(found) == 0 {
		visible, err := c.VisibleSubscriptions(ctx)
		if err != nil {
			return nil, nil, err
		}
		found = append(found, visible...)
	}
	if len(found) == 0 {
		return nil, nil, errors.New("this login has access to no subscription: give it the Reader role on one, or log in to another tenant")
	}
	slices.Sort(found)
	return slices.Compact(found), refusal, nil
}

// VisibleSubscriptions returns all those that the login can see.
func (c *Client) VisibleSubscriptions(ctx context.Context) (subscriptions []string, _ error) {
	items, err := c.pages(ctx, c.endpoint.JoinPath("subscriptions").String()+"?api-version=2022-12-01")
	if err != nil {
		return nil, fmt.Errorf("listing subscriptions: %w", err)
	}
	for _, item := range items {
		if !item.Get("state").Is("Deleted") {
			subscriptions = append(subscriptions, strings.ToLower(item.Get("subscriptionId").Text()))
		}
	}
	return subscriptions, nil
}

// askGraph returns the subscription of each resource that a query selects, in the order of their IDs.
// With an error, it returns those found so far. The request is a POST, and changes nothing.
func (c *Client) askGraph(ctx context.Context, selection string) (found []string, _ error) {
	address := c.endpoint.JoinPath("providers/Microsoft.ResourceGraph/resources").String() + "?api-version=2022-10-01"
	// Paging needs the ID, and an order.
	query := jsondoc.Value{}.With("query", jsondoc.String(selection+" | project id | order by id asc")).
		With("options", jsondoc.Object(jsondoc.Fields{"$top": jsondoc.Int(1000), "resultFormat": jsondoc.String("objectArray")}))
	for range maxPages {
		reply, err := exchange(ctx, c.pipeline, http.MethodPost, address, nil, query)
		if err != nil {
			return found, err
		}
		for _, row := range reply.body.Get("data").Items() {
			if id := aks.ID(row.Get("id").Text()); id.Valid() {
				found = append(found, strings.ToLower(id.Subscription()))
			}
		}
		switch next := reply.body.Get("$skipToken"); {
		case reply.body.Get("data").Type() != jsondoc.TypeArray:
			return found, errors.New("the response is not a list")
		case next.Text() != "":
			query = query.With("options.$skipToken", next)
		case reply.body.Get("resultTruncated").True(), reply.header.Get("x-ms-tenant-subscription-limit-hit") == "true":
			return found, errors.New("the result from Azure Resource Graph is truncated")
		default:
			return found, nil
		}
	}
	return found, errors.New("the result from Azure Resource Graph has too many pages")
}
