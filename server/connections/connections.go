// Package connections owns what the gateway reads from a vendor apart from any
// execution: whether an account's credential will do, and its fleet. It never acts.
package connections

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"interlock/db"
	"interlock/server/execute"
	"interlock/server/facts"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/names"
)

const testTimeout = 20 * time.Second

// Vendor is a connector that can be tested and synced.
type Vendor interface {
	execute.Connector
	// Test changes nothing. Its error says why no permission could be checked.
	Test(ctx context.Context) ([]Check, error)
	// List returns the fleet. After an error, what it had read so far still holds.
	List(ctx context.Context) (Listing, error)
}

// Listing is the resources that a vendor can act on.
type Listing struct {
	Entries []facts.Entry
	Caveat  string // what people should know of a listing that is whole
}

// Standing is what is known of a permission.
type Standing string

// The standings.
const (
	Granted   Standing = "GRANTED"
	Missing   Standing = "MISSING"
	Unchecked Standing = "UNCHECKED" // only acting would show
)

// Check is one permission that a connector needs.
type Check struct {
	Permission, Purpose string
	Standing            Standing
}

// Report is what came of a connection test.
type Report struct {
	Checks  []Check
	Problem string // empty if the test passed
}

// Service tests and syncs accounts.
type Service struct {
	DB         *pgxpool.Pool
	Connectors *execute.Connectors
	Vendors    []string // the connectors that are a Vendor
}

// Test signs in to an account's vendor and reads, and names each permission that is missing.
func (s Service) Test(ctx context.Context, by identity.Principal, ref string) (report Report, err error) {
	_, vendor, err := s.find(ctx, by, ref)
	if err != nil {
		return report, err
	}
	ctx, cancel := context.WithTimeout(ctx, testTimeout)
	defer cancel()
	if report.Checks, err = vendor.Test(ctx); err != nil {
		report.Problem = err.Error()
	}
	for _, c := range report.Checks {
		if c.Standing == Missing && report.Problem == "" {
			report.Problem = "The credential lacks " + c.Permission + ", which is needed to " + c.Purpose + "."
		}
	}
	return report, nil
}

func (s Service) find(ctx context.Context, by identity.Principal, ref string) (*db.Account, Vendor, error) {
	account, err := names.Account(ctx, db.New(s.DB), by.TenantID, ref)
	if err != nil {
		return nil, nil, err
	}
	vendor, err := s.open(&account)
	return &account, vendor, err
}

func (s Service) open(account *db.Account) (Vendor, error) {
	connector, err := s.Connectors.Open(account)
	if vendor, ok := connector.(Vendor); ok || err != nil {
		return vendor, err
	}
	return nil, fault.New(fault.InvalidState, "the account %q uses the %s connector, which has no test and no sync", account.Name, account.Connector)
}
