package bootstrap

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/shell"
	"github.com/akshift/akshift/internal/xslices"
)

// unknownRole stands for one that is not in builtInRoles.
const unknownRole = "another role"

// roleOf returns the name of an assignment's role.
func roleOf(assignment aks.Resource) string {
	for name, guid := range builtInRoles {
		if strings.EqualFold(assignment.Ref("roleDefinitionId").Name(), guid) {
			return name
		}
	}
	return unknownRole
}

// includes reports whether a role allows all that another does.
func includes(role, other string) bool {
	return role == other || role == "Owner" || role == DefaultRole && other != "Owner" && builtInRoles[other] != ""
}

// held returns the roles that the identity has.
func (s *Seen) held() (held []Grant) {
	for subscription, listed := range s.Assignments {
		for _, a := range listed {
			g := Grant{a.Ref("scope"), roleOf(a)}
			if !g.Scope.Valid() { // It is on a management group above the subscription.
				g.Scope = subscription
			}
			held = append(held, g)
		}
	}
	return held
}

func (c *chain) unknownRights(has string) verdict {
	return unknown(fmt.Errorf("%s %s, but akshift does not know which permissions that role includes", c.Seen.Identity.Name(), has)).
		fix("Check that the role can write the resources that ASO manages. To see the role, run `az role assignment list --subscription %s --all --assignee %s`.",
			shell.Quote(c.Seen.Identity.ID().Subscription()), c.Seen.Identity.Property("principalId").Text())
}

func (c *chain) roles(context.Context) verdict {
	if c.noIdentity != nil {
		return unknown(c.noIdentity)
	}
	if clientID := c.Settings.Data("AZURE_CLIENT_ID"); c.hasSecret() && !c.Seen.Identity.Property("clientId").Is(clientID) {
		return unknown(fmt.Errorf("ASO logs in as %s, which is not a managed identity", clientID))
	}
	held := c.held()
	names := sets.New(xslices.Map(held, Grant.String)...)
	result := ok("%s", strings.Join(sets.List(names), ", "))
	// With no flag to say what it is for, any role that writes will do, wherever it is.
	if len(c.For) == 0 && !c.Subscription {
		if slices.ContainsFunc(held, func(h Grant) bool { return h.Role != reader && h.Role != unknownRole }) {
			return result
		}
		if slices.ContainsFunc(held, func(h Grant) bool { return h.Role == unknownRole }) {
			return c.unknownRights("has a role")
		}
	}
	for _, g := range c.Grants {
		has := func(fits func(role, wanted string) bool) bool {
			return slices.ContainsFunc(held, func(h Grant) bool { return g.Scope.Within(h.Scope) && fits(h.Role, g.Role) })
		}
		switch {
		case has(includes), g.Role == reader && c.Role != reader: // Only the proof needs that one.
		case has(func(role, _ string) bool { return role == unknownRole }):
			result = c.unknownRights("has a role on " + g.Where())
		default:
			return broken("%s does not have the %s role on %s", c.Seen.Identity.Name(), g.Role, g.Where()).fix("Assign the role. Anyone who can create ASO objects in the cluster can then act with it: `az role assignment create %s`", shell.Join(
				"--assignee-object-id", c.Seen.Identity.Property("principalId").Text(), "--assignee-principal-type", "ServicePrincipal", "--role", g.Role, "--scope", string(g.Scope)))
		}
	}
	return result
}
