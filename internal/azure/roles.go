package azure

import (
	"context"
	"fmt"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/xslices"
)

// Role is a role assignment. Its GUIDs are in lower case.
type Role struct {
	aks.Grant
	// Principal is the object ID of its holder.
	Principal string
	// Personal is set if that is a user or a group.
	Personal bool
}

// RolesOn returns everyone's roles on a resource, those that it inherits included.
func (c *Client) RolesOn(ctx context.Context, scope aks.ID) ([]Role, error) {
	return c.roles(ctx, scope, atScope)
}

// RolesIn returns everyone's roles anywhere in a subscription, and above it.
func (c *Client) RolesIn(ctx context.Context, subscription aks.ID) ([]Role, error) {
	return c.roles(ctx, subscription, "")
}

func (c *Client) roles(ctx context.Context, scope aks.ID, filter string) ([]Role, error) {
	all, err := c.assignments(ctx, scope, filter)
	if err != nil {
		return nil, fmt.Errorf("listing the role assignments on %s: %w", scope.Name(), err)
	}
	return xslices.Map(all, roleOf), nil
}

// Assignments returns the role assignments of a principal in a subscription, and above it.
func (c *Client) Assignments(ctx context.Context, subscription aks.ID, principal string) ([]aks.Resource, error) {
	all, err := c.assignments(ctx, subscription, "principalId eq '"+principal+"'")
	if err != nil {
		return nil, fmt.Errorf("listing the role assignments in %s: %w", subscription.Name(), err)
	}
	return heldBy(principal, all), nil
}

// atScope is the filter that leaves out the assignments below a scope.
const atScope = "atScope()"

func (c *Client) assignments(ctx context.Context, scope aks.ID, filter string) ([]aks.Resource, error) {
	items, err := c.items(ctx, scope, aks.KindRoleAssignment, collection(scope, aks.KindRoleAssignment), filter)
	return xslices.Map(items, func(item jsondoc.Value) aks.Resource { return aks.Resource{Doc: item} }), err
}

func heldBy(principal string, assignments []aks.Resource) []aks.Resource {
	return xslices.Filter(assignments, func(a aks.Resource) bool { return a.Property("principalId").Is(principal) })
}

func roleOf(a aks.Resource) Role {
	return Role{
		Grant:     aks.Grant{On: a.Ref("scope"), Role: strings.ToLower(a.Ref("roleDefinitionId").Name())},
		Principal: strings.ToLower(a.Property("principalId").Text()),
		Personal:  !a.Property("principalType").Is("", "ServicePrincipal"),
	}
}
