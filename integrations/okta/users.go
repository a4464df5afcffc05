package okta

import (
	"context"
	"errors"
	"net/url"
	"regexp"
	"strings"

	"interlock/integrations/vendorapi"
	"interlock/server/connections"
	"interlock/server/facts"
)

const (
	readPermission  = "okta.users.read"
	rolesPermission = "okta.roles.read"
)

var (
	assignees = vendorapi.Request{Path: []string{"api", "v1", "iam", "assignees", "users"}}
	nextLink  = regexp.MustCompile(`<([^>]+)>\s*;\s*rel="?next\b`)
)

func users(limit string) vendorapi.Request {
	return vendorapi.Request{Path: []string{"api", "v1", "users"}, Query: url.Values{"limit": {limit}}}
}

type user struct {
	ID            string `json:"id"`
	Status        string `json:"status"`
	StatusChanged string `json:"statusChanged"`
	Profile       struct {
		Login string `json:"login"`
	} `json:"profile"`
}

// List returns every user who is not deprovisioned. Those who hold an admin role are privileged.
func (c *Connector) List(ctx context.Context) (listing connections.Listing, _ error) {
	// Without the roles nothing is listed, or administrators would lose their marks.
	administrators, err := c.roleHolders(ctx)
	if err != nil {
		return listing, vendorapi.Needs(rolesPermission, err)
	}
	err = vendorapi.Pages(ctx, c.api, users("200"), func(page []user, r *vendorapi.Response) (string, bool) {
		for _, u := range page {
			entry := facts.Entry{ProviderID: u.ID, Username: u.Profile.Login}
			if entry.PrivilegeClass = "standard"; administrators[u.ID] {
				entry.PrivilegeClass = "privileged"
			}
			listing.Entries = append(listing.Entries, entry)
		}
		if link := nextLink.FindStringSubmatch(strings.Join(r.Header.Values("Link"), ",")); link != nil {
			return link[1], page != nil
		}
		return "", page != nil
	})
	return listing, vendorapi.Needs(readPermission, err)
}

func (c *Connector) roleHolders(ctx context.Context) (map[string]bool, error) {
	type page struct {
		Value []user `json:"value"`
		Links struct {
			Next struct {
				Href string `json:"href"`
			} `json:"next"`
		} `json:"_links"`
	}
	holders := map[string]bool{}
	err := vendorapi.Pages(ctx, c.api, assignees, func(p page, _ *vendorapi.Response) (string, bool) {
		for _, u := range p.Value {
			holders[u.ID] = true
		}
		return p.Links.Next.Href, p.Value != nil
	})
	if err == nil && len(holders) == 0 {
		err = errors.New("no administrator was listed, and every organisation has one")
	}
	return holders, err
}

// Test reads a user and the role holders. Nothing that only reads shows whether the token may write.
func (c *Connector) Test(ctx context.Context) ([]connections.Check, error) {
	read, err := c.api.Probe(ctx, users("1"), readPermission, "list users")
	if err != nil {
		return nil, err
	}
	roles, err := c.api.Probe(ctx, assignees, rolesPermission, "mark administrators")
	return []connections.Check{read, roles, {Permission: managePermission, Purpose: "suspend users and clear sessions", Standing: connections.Unchecked}}, err
}
