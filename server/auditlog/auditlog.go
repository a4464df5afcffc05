// Package auditlog reads the stored log for people, and keeps its Merkle tree
// and checkpoints. It never appends an event, and takes no lock that a request needs.
package auditlog

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/mod/sumdb/tlog"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/keyring"
	"interlock/server/names"
)

// hashPage is the most events that one transaction adds to a tree.
const hashPage = 64 * audit.TileWidth

// Log is every tenant's log.
type Log struct {
	writes *pgxpool.Pool
	reads  *db.Queries
	ring   *keyring.Ring
	trials chan struct{} // the turn to run a what-if
}

// New returns the logs in a database. It writes only trees and checkpoints.
func New(writes, reads *pgxpool.Pool, ring *keyring.Ring) *Log {
	return &Log{writes: writes, reads: db.New(reads), ring: ring, trials: make(chan struct{}, 1)}
}

// Key returns the public key of a tenant's log.
func (l *Log) Key(tenant uuid.UUID) audit.Key { return l.signer(tenant).Key }

func (l *Log) signer(tenant uuid.UUID) audit.Signer { return audit.NewSigner(l.ring.LogKey(), tenant) }

// Signed is a checkpoint, with when it was made and the key that checks it.
type Signed struct {
	audit.Checkpoint
	SignedAt  time.Time
	PublicKey string
}

// Sweep signs a checkpoint for each log that has grown. Any replica may call it at any time.
func (l *Log) Sweep(ctx context.Context) error {
	behind, err := db.New(l.writes).CheckpointListBehind(ctx)
	if err != nil {
		return fmt.Errorf("list the logs that have grown: %w", err)
	}
	var failures []error
	for _, log := range behind {
		_, err := l.cover(ctx, log.TenantID, log.Seq)
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// Checkpoint returns one that covers every event committed before the call.
func (l *Log) Checkpoint(ctx context.Context, tenant uuid.UUID) (Signed, error) {
	head, err := l.reads.HeadGet(ctx, tenant)
	if errors.Is(err, pgx.ErrNoRows) {
		return Signed{}, names.Missing("tenant", tenant.String())
	}
	if err != nil {
		return Signed{}, fmt.Errorf("read the log's head: %w", err)
	}
	return l.cover(ctx, tenant, head.Seq)
}

// Latest returns the newest checkpoint, and makes one only if there is none.
func (l *Log) Latest(ctx context.Context, tenant uuid.UUID) (Signed, error) {
	row, err := l.reads.CheckpointGet(ctx, tenant)
	if errors.Is(err, pgx.ErrNoRows) {
		return l.Checkpoint(ctx, tenant)
	}
	if err != nil {
		return Signed{}, fmt.Errorf("read the checkpoint: %w", err)
	}
	return open(l.Key(tenant), row)
}

func (l *Log) cover(ctx context.Context, tenant uuid.UUID, seq int64) (s Signed, err error) {
	for signer := l.signer(tenant); ; {
		err := pgx.BeginFunc(ctx, l.writes, func(tx pgx.Tx) (err error) {
			s, err = extend(ctx, db.New(tx), signer, seq)
			return err
		})
		if err != nil {
			return s, fmt.Errorf("sign the log of tenant %s: %w", tenant, err)
		}
		if s.Size >= seq {
			return s, nil
		}
	}
}

// extend takes a tree one page towards seq. Replicas take turns on the
// checkpoint's row, and each goes on from where the last one stopped.
func extend(ctx context.Context, q *db.Queries, signer audit.Signer, seq int64) (last Signed, err error) {
	if err := q.CheckpointSetUp(ctx); err != nil {
		return last, err
	}
	if err := q.CheckpointPrepare(ctx, signer.Tenant); err != nil {
		return last, err
	}
	row, err := q.CheckpointLock(ctx, signer.Tenant)
	if err != nil {
		return last, err
	}
	tree := audit.NewTree(row.Size, tiles{ctx, q, signer.Tenant})
	if row.Note != "" {
		if last, err = open(signer.Key, row); err != nil || last.Size >= seq {
			return last, err
		}
	}
	// Never sign a tree that did not grow from the last one signed.
	if root, err := tree.Root(); err != nil || row.Size != last.Size || last.Size > 0 && root != last.Root {
		return last, errors.Join(err, errors.New("the stored tree is not the one that was last signed"))
	}

	through := min(seq, row.Size+hashPage)
	leaves, err := q.AuditEventHashes(ctx, signer.Tenant, row.Size, through)
	if err != nil {
		return last, err
	}
	if int64(len(leaves)) != (through-row.Size)*tlog.HashSize {
		return last, fmt.Errorf("an event between %d and %d is missing from the database", row.Size+1, through)
	}
	if err := tree.Append(leaves); err != nil {
		return last, err
	}
	next := Signed{PublicKey: signer.String()}
	if next.Checkpoint, err = signer.Checkpoint(tree); err != nil {
		return last, err
	}
	next.SignedAt, err = q.CheckpointPut(ctx, next.Size, next.Note, signer.Tenant)
	return next, err
}

func open(key audit.Key, row db.Checkpoint) (Signed, error) {
	c, err := key.Open(row.Note)
	if err != nil {
		return Signed{}, fmt.Errorf("the stored checkpoint: %w", err)
	}
	return Signed{Checkpoint: c, SignedAt: row.SignedAt, PublicKey: key.String()}, nil
}

// tiles is a tenant's stored tree, for the length of one call.
type tiles struct {
	ctx    context.Context
	q      *db.Queries
	tenant uuid.UUID
}

func (t tiles) Tile(id audit.TileID) ([]byte, error) {
	hashes, err := t.q.AuditTileGet(t.ctx, t.tenant, int16(id.Level), id.Index)
	if err != nil {
		return nil, fmt.Errorf("read tile %d of level %d: %w", id.Index, id.Level, err)
	}
	return hashes, nil
}

func (t tiles) PutTile(id audit.TileID, hashes []byte) error {
	return t.q.AuditTilePut(t.ctx, db.AuditTilePutParams{TenantID: t.tenant, Level: int16(id.Level), Index: id.Index, Hashes: hashes})
}
