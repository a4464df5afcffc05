package facts

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/fault"
	"interlock/server/names"
	"interlock/server/policy"
	"interlock/server/wire"
)

// Resource is a resource as people see it.
type Resource struct {
	ID, TargetID              uuid.UUID
	Name, ProviderID, Account string
	Facts                     policy.Facts
	Records                   []Record
	Linked                    []string
	ObservedAt                time.Time
	FreshUntil, RetiredAt     *time.Time
}

// ResourceFilter says which resources to list.
type ResourceFilter struct {
	Account, Search  string
	Unknown, Retired bool
}

// Position is a place in the list of resources: an account's name and a provider id.
type Position [2]string

// Resources returns the resources after a position.
func Resources(ctx context.Context, q *db.Queries, tenant uuid.UUID, f ResourceFilter, after Position, size int32) ([]Resource, error) {
	if err := wire.Line("search", f.Search, 320); err != nil {
		return nil, err
	}
	return browse(ctx, q, tenant, f.Account, after, db.ResourcePageParams{Search: strings.TrimSpace(f.Search), Unknown: f.Unknown, Retired: &f.Retired, Size: size})
}

// FindResource finds one by its id, name or provider id, with ACCOUNT/ in front if need be.
// A live resource is preferred to a retired one of the same name.
func FindResource(ctx context.Context, q *db.Queries, tenant uuid.UUID, ref string) (Resource, error) {
	if err := wire.Line("resource", ref, 400); err != nil {
		return Resource{}, err
	}
	account, name, qualified := strings.Cut(ref, "/")
	if !qualified {
		account, name = "", ref
	}
	searches := []db.ResourcePageParams{{Name: name, Retired: new(false), Size: 2}, {Name: name, Retired: new(true), Size: 2}}
	if id, err := uuid.Parse(name); err == nil {
		searches = slices.Insert(searches, 0, db.ResourcePageParams{ID: &id, Size: 1})
	}
	for i := 0; name != "" && i < len(searches); i++ {
		switch found, err := browse(ctx, q, tenant, account, Position{}, searches[i]); {
		case err != nil:
			return Resource{}, err
		case len(found) == 1:
			return found[0], nil
		case len(found) > 1:
			return Resource{}, fault.Invalid("resource", "%q fits several, such as %s/%s and %s/%s; give one like that",
				ref, found[0].Account, found[0].ProviderID, found[1].Account, found[1].ProviderID)
		}
	}
	return Resource{}, names.Missing("resource", ref)
}

// browse goes account by account, so that each query walks one index in order.
func browse(ctx context.Context, q *db.Queries, tenant uuid.UUID, accountRef string, after Position, params db.ResourcePageParams) (found []Resource, err error) {
	accounts := make([]db.Account, 1)
	if accountRef != "" {
		accounts[0], err = names.Account(ctx, q, tenant, accountRef)
	} else {
		accounts, err = q.ConfigAccounts(ctx, tenant)
	}
	if err != nil {
		return nil, err
	}
	slices.SortFunc(accounts, func(a, b db.Account) int { return cmp.Compare(a.Name, b.Name) })
	for i := 0; i < len(accounts) && params.Size > 0; i++ {
		account := &accounts[i]
		if params.AccountID, params.After = account.ID, ""; account.Name < after[0] {
			continue
		} else if account.Name == after[0] {
			params.After = after[1]
		}
		rows, err := q.ResourcePage(ctx, params)
		if err != nil {
			return nil, fmt.Errorf("read resources: %w", err)
		}
		for j := range rows {
			r, err := present(&rows[j], account.Name)
			if err != nil {
				return nil, err
			}
			found, params.Size = append(found, r), params.Size-1
		}
	}
	return found, nil
}

func present(row *db.ResourcePageRow, account string) (Resource, error) {
	s := &row.Resource
	r := Resource{
		ID: s.ID, TargetID: s.TargetID, Name: *cmp.Or(s.Hostname, s.Username, &s.ProviderID), ProviderID: s.ProviderID, Account: account,
		Facts:  policy.Facts{Role: s.Role, PrivilegeClass: s.PrivilegeClass, Environment: s.Environment, Tags: s.Tags},
		Linked: row.Linked, ObservedAt: s.ObservedAt, FreshUntil: s.FreshUntil, RetiredAt: s.RetiredAt,
	}
	if s.Criticality != nil {
		r.Facts.Criticality = new(int(*s.Criticality))
	}
	err := json.Unmarshal(s.Records, &r.Records)
	return r, err
}
