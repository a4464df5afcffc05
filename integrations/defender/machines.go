package defender

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"
)

const pageSize = 10_000 // the most that $top allows

// Machine is a device as Defender lists it.
type Machine struct {
	ID        string `json:"id"`
	RiskScore string `json:"riskScore"` // empty if Defender gives none
}

// Page is machines, and when they were asked for.
type Page struct {
	Machines []Machine
	ReadAt   time.Time
}

// Machines lists the fleet a page at a time, each machine once. It ends at the
// first error. It pages by $skip, and never calls an address that an answer gives it.
func (c *Client) Machines(ctx context.Context) iter.Seq2[Page, error] {
	return func(yield func(Page, error) bool) {
		seen := map[string]bool{}
		for skip := 0; ; {
			page, more, err := c.machinePage(ctx, skip)
			if err != nil {
				yield(page, err)
				return
			}
			skip += len(page.Machines)
			// The order is not promised, so a machine may come again on a later page.
			page.Machines = slices.DeleteFunc(page.Machines, func(m Machine) bool {
				repeated := seen[m.ID]
				seen[m.ID] = true
				return repeated
			})
			if len(page.Machines) == 0 || !yield(page, nil) || !more {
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
	err = persist(ctx, func() (err error) {
		page.ReadAt, err = c.get(ctx, "api/machines", url.Values{"$top": {strconv.Itoa(pageSize)}, "$skip": {strconv.Itoa(skip)}}, &list)
		return err
	})
	switch {
	case statusOf(err) == http.StatusNotFound: // how Defender says that there are none
		return page, false, nil
	case statusOf(err) == http.StatusForbidden:
		return page, false, fmt.Errorf("%w; the application needs Machine.Read.All, with admin consent", err)
	case err == nil && list.Value == nil:
		return page, false, errors.New("the answer from Defender holds no list of machines; check the API's address")
	}
	page.Machines = list.Value
	return page, len(list.Value) >= pageSize || list.NextLink != "", err
}
