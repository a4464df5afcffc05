package crowdstrike

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"

	"interlock/integrations/vendorapi"
	"interlock/server/connections"
	"interlock/server/facts"
)

type device struct {
	ID        string   `json:"device_id"`
	Hostname  string   `json:"hostname"`
	Domain    string   `json:"machine_domain"`
	Status    string   `json:"status"`
	OS        string   `json:"os_version"`
	Type      string   `json:"product_type_desc"`
	Tags      []string `json:"tags"`
	Groups    []string `json:"groups"`
	Units     []string `json:"ou"`
	FirstSeen string   `json:"first_seen"`
	LastSeen  string   `json:"last_seen"`
}

func (d *device) host() vendorapi.Host {
	entry := facts.Entry{ProviderID: d.ID, Hostname: facts.FullName(d.Hostname, d.Domain), OS: d.OS, Groups: slices.Concat(d.Groups, d.Units)}
	entry.Role, entry.Tags = facts.RoleNamed(d.Type), d.Tags
	return vendorapi.Host{Entry: entry, FirstSeen: vendorapi.Time(d.FirstSeen), LastSeen: vendorapi.Time(d.LastSeen)}
}

func devices(query url.Values) vendorapi.Request {
	return vendorapi.Request{Path: []string{"devices", "combined", "devices", "v1"}, Query: query}
}

// List returns every host that Falcon shows.
func (c *Connector) List(ctx context.Context) (connections.Listing, error) {
	hosts, err := c.hosts(ctx)
	return connections.Listing{Entries: vendorapi.Current(hosts)}, vendorapi.Needs(readPermission, err)
}

// hosts holds its count against Falcon's own total, since the sign of the last page is not documented.
func (c *Connector) hosts(ctx context.Context) (hosts []vendorapi.Host, _ error) {
	seen, total := map[string]bool{}, 0
	for query := (url.Values{"limit": {"5000"}}); ; {
		var page envelope[device]
		if _, err := c.api.Read(ctx, devices(query), &page); err != nil {
			return hosts, err
		}
		before, paging := len(hosts), page.Meta.Pagination
		total = cmp.Or(paging.Total, total) // An empty page may give none.
		for i := range page.Resources {
			if d := &page.Resources[i]; !seen[d.ID] {
				hosts, seen[d.ID] = append(hosts, d.host()), true
			}
		}
		switch {
		case len(page.Errors) > 0:
			return hosts, fmt.Errorf("a page of hosts came with an error: %.300s", page.Errors[0].Message)
		case paging.Next != "" && len(hosts) > before && len(hosts) <= facts.MaxEntries:
			query.Set("offset", paging.Next)
		case len(hosts) < total:
			return hosts, fmt.Errorf("the pages held %d of the %d hosts that Falcon counts", len(hosts), total)
		default:
			return hosts, nil
		}
	}
}

// Test reads one host. Nothing that only reads shows whether the client may write.
func (c *Connector) Test(ctx context.Context) ([]connections.Check, error) {
	c.api.Credential.Forget()
	read, err := c.api.Probe(ctx, devices(url.Values{"limit": {"1"}}), readPermission, "list hosts and follow containment")
	if err != nil {
		return nil, err
	}
	return []connections.Check{read, {Permission: writePermission, Purpose: "contain hosts and lift containment", Standing: connections.Unchecked}}, nil
}
