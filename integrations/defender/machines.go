package defender

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"interlock/integrations/vendorapi"
	"interlock/server/connections"
	"interlock/server/facts"
)

const pageSize = 10_000 // the most that $top allows

// Machine is a device as Defender lists it.
type Machine struct {
	ID         string   `json:"id"`
	RiskScore  string   `json:"riskScore"` // empty if Defender gives none
	Name       string   `json:"computerDnsName"`
	Platform   string   `json:"osPlatform"`
	Group      string   `json:"rbacGroupName"`
	Tags       []string `json:"machineTags"`
	Onboarding string   `json:"onboardingStatus"`
	FirstSeen  string   `json:"firstSeen"`
	LastSeen   string   `json:"lastSeen"`
}

// Page is machines, and when they were asked for.
type Page struct {
	Machines []Machine
	ReadAt   time.Time
	Shifted  bool // the list has moved since the page before, so a machine may have been missed
}

// Machines lists the fleet a page at a time, each machine once. It ends at the
// first error. It pages by $skip, and never calls an address that an answer gives it.
func (c *Client) Machines(ctx context.Context) iter.Seq2[Page, error] {
	return func(yield func(Page, error) bool) {
		seen := map[string]bool{}
		for skip, last := 0, ""; ; {
			page, more, err := c.machinePage(ctx, skip)
			if err != nil {
				yield(page, err)
				return
			}
			// Each page starts with the last machine of the one before. Otherwise one that left the list would hide another, unnoticed.
			if len(page.Machines) > 0 && page.Machines[0].ID == last {
				page.Machines, skip = page.Machines[1:], skip+1
			} else {
				page.Shifted = last != ""
			}
			if n := len(page.Machines); n > 0 {
				skip, last = skip+n-1, page.Machines[n-1].ID
			}
			// The order is not promised, so a machine may come again on a later page.
			page.Machines = slices.DeleteFunc(page.Machines, func(m Machine) bool {
				repeated := seen[m.ID]
				seen[m.ID], page.Shifted = true, page.Shifted || repeated
				return repeated
			})
			if !yield(page, nil) || !more || len(page.Machines) == 0 {
				return
			}
		}
	}
}

func (c *Client) machinePage(ctx context.Context, skip int) (page Page, more bool, err error) {
	var list struct {
		Value    []Machine `json:"value"`
		NextLink string    `json:"@odata.nextLink"`
	}
	query := url.Values{"$top": {strconv.Itoa(pageSize)}, "$skip": {strconv.Itoa(skip)}}
	response, err := c.machines.Read(ctx, vendorapi.Request{Path: []string{"api", "machines"}, Query: query}, &list)
	switch {
	case noMachines(err):
		return page, false, nil
	case err != nil:
		return page, false, vendorapi.Needs(readPermission, err)
	case list.Value == nil:
		return page, false, errors.New("the answer from Defender holds no list of machines; check the API's address")
	}
	return Page{Machines: list.Value, ReadAt: response.Asked}, len(list.Value) >= pageSize || list.NextLink != "", nil
}

// noMachines reports whether an error is Defender's way of giving an empty list.
func noMachines(err error) bool {
	e, ok := errors.AsType[*vendorapi.Error](err)
	return ok && e.Status == http.StatusNotFound && e.Code != ""
}

// List returns the machines that are onboarded, since Defender can act on no other.
func (c *Client) List(ctx context.Context) (connections.Listing, error) {
	var hosts []vendorapi.Host
	var failure error
	for page, err := range c.Machines(ctx) {
		if failure = cmp.Or(err, failure); page.Shifted {
			failure = errors.New("the list changed order while it was read, so some machines may have been missed")
		}
		for _, m := range page.Machines {
			if m.Onboarding == "" || strings.EqualFold(m.Onboarding, "onboarded") {
				entry := facts.Entry{ProviderID: m.ID, Hostname: m.Name, OS: m.Platform, Groups: []string{m.Group}}
				entry.Role, entry.Tags = facts.RoleOfPlatform(m.Platform), m.Tags
				hosts = append(hosts, vendorapi.Host{Entry: entry, FirstSeen: vendorapi.Time(m.FirstSeen), LastSeen: vendorapi.Time(m.LastSeen)})
			}
		}
		if len(hosts) > facts.MaxEntries {
			break
		}
	}
	return connections.Listing{Entries: vendorapi.Current(hosts)}, failure
}

// Test reads one machine, and looks in the token for the permission to isolate.
func (c *Client) Test(ctx context.Context) ([]connections.Check, error) {
	c.machines.Credential.Forget()
	read, err := c.machines.Probe(ctx, vendorapi.Request{Path: []string{"api", "machines"}, Query: url.Values{"$top": {"1"}}},
		readPermission, "list machines and follow actions")
	if noMachines(err) {
		read.Standing, err = connections.Granted, nil
	}
	if err != nil {
		return nil, err
	}
	return []connections.Check{read, c.machines.HoldsRole(ctx, isolatePermission, "isolate and release machines")}, nil
}
