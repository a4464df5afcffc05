// Package graph is the GraphQL API. Its resolvers decode, call and encode; every
// rule lives in the packages below.
//
// To add a topic, write schema/TOPIC.graphqls with @role on each root field,
// regenerate as gqlgen.yml says, fill in TOPIC.resolvers.go, and give each root
// field a line in the access matrix of the tests. Helpers go in files of their
// own, since gqlgen rewrites the resolver files.
package graph

import (
	"context"
	"math"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"interlock/db"
	"interlock/server/accounts"
	"interlock/server/activity"
	"interlock/server/auditlog"
	"interlock/server/connections"
	"interlock/server/execute"
	"interlock/server/identity"
	"interlock/server/notices"
	"interlock/server/sequencer"
	"interlock/server/sso"
)

// Resolver is what the API is built on.
type Resolver struct {
	DB        *pgxpool.Pool // for changes
	Reads     *pgxpool.Pool // a pool of its own, so that no query can starve admission
	Accounts  accounts.Store
	Vendors   connections.Service
	Notices   notices.Service
	Gateway   *execute.Gateway
	Log       *auditlog.Log
	Sequencer *sequencer.Sequencer
	Changes   *activity.Changes
	PublicURL string // the origin used in links
}

func (r *Resolver) read() *db.Queries { return db.New(r.Reads) }

func (r *Resolver) sso() sso.Store {
	return sso.Store{DB: r.DB, Ring: r.Accounts.Ring, PublicURL: r.PublicURL}
}

// caller returns who is calling. The handler admits no request without one.
func caller(ctx context.Context) identity.Principal {
	p, _ := identity.FromContext(ctx)
	return p
}

// result fits a function's answer to the pointer that gqlgen wants.
func result[T any](value T, err error) (*T, error) {
	if err != nil {
		return nil, err
	}
	return &value, nil
}

// seconds returns a caller's count of seconds as a duration, without overflowing.
func seconds(n int) time.Duration { return time.Duration(max(min(n, math.MaxInt32), -1)) * time.Second }

// ReadOptions are what to open Resolver.Reads with.
var ReadOptions = db.Options{MaxConns: 6, Settings: map[string]string{
	"default_transaction_read_only": "on",
	"statement_timeout":             queryTimeout.String(),
	// Lists take optional filters, and no one plan suits every choice of them.
	"plan_cache_mode": "force_custom_plan",
	"jit":             "off",
}}

// optional returns a code as a nullable string.
func optional[Code ~string](code Code) *string {
	if code == "" {
		return nil
	}
	return new(string(code))
}
