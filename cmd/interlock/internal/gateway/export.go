package gateway

import (
	"context"
	"fmt"
	"io"

	"interlock/db"
	"interlock/graph"
	"interlock/server/auditlog"
)

// Export writes a range of a tenant's log, with no gateway running. The tenant
// may be left out if there is only one.
func (s *Store) Export(ctx context.Context, w io.Writer, tenant string, r auditlog.Range, since int64) error {
	reads, err := db.Open(ctx, s.DatabaseURL, graph.ReadOptions)
	if err != nil {
		return err
	}
	defer reads.Close()
	found, err := db.New(reads).TenantListFitting(ctx, tenant)
	switch {
	case err != nil:
		return fmt.Errorf("find the tenant: %w", err)
	case len(found) == 0:
		return fmt.Errorf("the database has no tenant %q", tenant)
	case len(found) > 1:
		return fmt.Errorf("the database has several tenants, such as %q and %q: choose one with --tenant", found[0].Name, found[1].Name)
	}
	x, err := auditlog.New(s.DB, reads, s.Ring).Export(ctx, found[0].ID, r)
	if err != nil {
		return err
	}
	x.Since = since
	return x.Write(ctx, w)
}
