package entra

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"

	"interlock/integrations/vendorapi"
	"interlock/server/connections"
	"interlock/server/facts"
)

const (
	readPermission      = "User.Read.All"
	rolesPermission     = "RoleManagement.Read.Directory"
	globalAdministrator = "62e90394-69f5-4237-9190-012177145e10"
)

var assignments = vendorapi.Request{Path: []string{"v1.0", "roleManagement", "directory", "roleAssignments"}}

func users(top string) vendorapi.Request {
	return vendorapi.Request{Path: []string{"v1.0", "users"}, Query: url.Values{"$top": {top}, "$select": {"id,userPrincipalName"}}}
}

type page[Item any] struct {
	Value []Item `json:"value"`
	Next  string `json:"@odata.nextLink"`
}

// List marks those who hold a role. Anyone else's class stays unknown, since
// Graph's list leaves out roles held through a group, and those that PIM can activate.
func (c *Connector) List(ctx context.Context) (listing connections.Listing, _ error) {
	// Without the roles nothing is listed, or administrators would lose their marks.
	classes, err := c.roleHolders(ctx)
	if err != nil {
		return listing, vendorapi.Needs(rolesPermission, err)
	}
	type user struct {
		ID   string `json:"id"`
		Name string `json:"userPrincipalName"`
	}
	others := maps.Clone(classes)
	err = vendorapi.Pages(ctx, c.api, users("999"), func(p page[user], _ *vendorapi.Response) (string, bool) {
		for _, u := range p.Value {
			entry := facts.Entry{ProviderID: u.ID, Username: u.Name}
			entry.PrivilegeClass = classes[u.ID]
			listing.Entries = append(listing.Entries, entry)
			delete(others, u.ID)
		}
		return p.Next, p.Value != nil
	})
	if len(others) > 0 {
		listing.Caveat = fmt.Sprintf("Roles are also held by groups or applications (%d). A group's members are not marked as privileged.", len(others))
	}
	return listing, vendorapi.Needs(readPermission, err)
}

func (c *Connector) roleHolders(ctx context.Context) (map[string]string, error) {
	type assignment struct {
		Principal string `json:"principalId"`
		Role      string `json:"roleDefinitionId"`
	}
	classes := map[string]string{}
	err := vendorapi.Pages(ctx, c.api, assignments, func(p page[assignment], _ *vendorapi.Response) (string, bool) {
		for _, a := range p.Value {
			if classes[a.Principal] = cmp.Or(classes[a.Principal], "privileged"); a.Role == globalAdministrator {
				classes[a.Principal] = "tier0"
			}
		}
		return p.Next, p.Value != nil
	})
	if err == nil && len(classes) == 0 {
		err = errors.New("no administrator was listed, and every tenant has one")
	}
	return classes, err
}

// Test reads a user and the role holders, and looks in the token for the permissions to act.
func (c *Connector) Test(ctx context.Context) ([]connections.Check, error) {
	c.api.Credential.Forget()
	read, err := c.api.Probe(ctx, users("1"), readPermission, "list users")
	if err != nil {
		return nil, err
	}
	roles, err := c.api.Probe(ctx, assignments, rolesPermission, "mark administrators")
	return []connections.Check{
		read, roles,
		c.api.HoldsRole(ctx, enablePermission, "disable and enable users", "User.ReadWrite.All", "Directory.ReadWrite.All"),
		c.api.HoldsRole(ctx, revokePermission, "revoke sessions", "User.ReadWrite.All", "Directory.ReadWrite.All"),
	}, err
}
