package bundles

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/fault"
	"interlock/server/names"
	"interlock/server/policy"
)

var hashPrefix = regexp.MustCompile(`^[0-9a-f]{6,64}$`)

// Get finds a bundle. An id needs no space, but must agree with one that is given.
func Get(ctx context.Context, q *db.Queries, tenant uuid.UUID, space, ref string) (Bundle, error) {
	in, err := names.Space(ctx, q, tenant, space)
	if err != nil {
		return Bundle{}, err
	}
	// This comes first because 32 digits of a hash also parse as an id.
	if prefix := strings.ToLower(ref); hashPrefix.MatchString(prefix) {
		return byHash(ctx, q, tenant, in, prefix)
	}
	id, err := uuid.Parse(ref)
	if err != nil {
		return Bundle{}, fault.Invalid("bundle", "must be a bundle's id, or the first 6 to 64 digits of its hash")
	}
	b, err := byID(ctx, q, tenant, id)
	if err == nil && space != "" && b.SpaceID != in.ID {
		return Bundle{}, missingIn(in, ref)
	}
	return b, err
}

func byID(ctx context.Context, q *db.Queries, tenant, id uuid.UUID) (Bundle, error) {
	row, err := q.BundleGet(ctx, tenant, id)
	return fromRow(row), explain(err, names.Missing("bundle", id.String()))
}

func byHash(ctx context.Context, q *db.Queries, tenant uuid.UUID, in db.Space, prefix string) (Bundle, error) {
	rows, err := q.BundleFindByHashPrefix(ctx, tenant, in.ID, prefix)
	switch {
	case err != nil:
		return Bundle{}, fmt.Errorf("find bundle %s: %w", prefix, err)
	case len(rows) == 0:
		return Bundle{}, missingIn(in, prefix)
	case len(rows) > 1:
		return Bundle{}, fault.Invalid("bundle", "more than one hash begins with %s; give more digits", prefix)
	}
	return fromRow(db.BundleGetRow(rows[0])), nil
}

// Active returns a space's active bundle, or NO_ACTIVE_BUNDLE.
func Active(ctx context.Context, q *db.Queries, tenant uuid.UUID, space string) (Bundle, error) {
	in, err := names.Space(ctx, q, tenant, space)
	if err != nil {
		return Bundle{}, err
	}
	row, err := q.BundleGetIfActive(ctx, tenant, in.ID)
	return fromRow(db.BundleGetRow(row)), explain(err, fault.New(fault.NoActiveBundle, "space %q has no active bundle", in.Name))
}

// List returns up to size of a space's bundles, newest first. after is empty,
// or the id of the last bundle on the page before.
func List(ctx context.Context, q *db.Queries, tenant uuid.UUID, space, after string, size int32) ([]Bundle, error) {
	in, err := names.Space(ctx, q, tenant, space)
	if err != nil {
		return nil, err
	}
	before := uuid.Max
	if after != "" {
		if before, err = uuid.Parse(after); err != nil {
			return nil, fault.Invalid("after", "is not a cursor from this list")
		}
	}
	rows, err := q.BundlePage(ctx, db.BundlePageParams{TenantID: tenant, SpaceID: in.ID, Before: before, Size: size})
	if err != nil {
		return nil, fmt.Errorf("list bundles: %w", err)
	}
	page := make([]Bundle, len(rows))
	for i, row := range rows {
		page[i] = fromRow(db.BundleGetRow(row))
	}
	return page, nil
}

// Files returns a stored bundle's files.
func Files(ctx context.Context, q *db.Queries, tenant, id uuid.UUID) (policy.Files, error) {
	content, err := q.BundleGetFiles(ctx, tenant, id)
	if err != nil {
		return nil, explain(err, names.Missing("bundle", id.String()))
	}
	var files policy.Files
	if err := json.Unmarshal(content, &files); err != nil {
		return nil, fmt.Errorf("decode the files of bundle %s: %w", id, err)
	}
	return files, nil
}

func fromRow(r db.BundleGetRow) Bundle {
	return Bundle{
		ID: r.ID, SpaceID: r.SpaceID, Hash: r.Hash, State: State(r.State), GitCommit: r.GitCommit,
		CreatedBy: r.CreatedBy, CreatedAt: r.CreatedAt, ActivatedAt: r.ActivatedAt,
	}
}

// explain turns the error of a query for one row into missing, if it found none.
func explain(err, missing error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return missing
	}
	if err != nil {
		return fmt.Errorf("read a bundle: %w", err)
	}
	return nil
}

func missingIn(space db.Space, ref string) error {
	missing := fault.New(fault.NotFound, "there is no bundle %q in space %q", ref, space.Name)
	missing.Field = "bundle"
	return missing
}
