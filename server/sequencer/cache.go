package sequencer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/kernel"
)

// chargePage is the most charges that are read while the lock is held.
const chargePage = 5000

// errBehind ends a transaction whose cache has too much to catch up on. That
// is done without the lock, and the batch is tried again.
var errBehind = errors.New("the cache is too far behind")

// cache is a tenant's configuration and ledger. It is valid only once it has
// been brought up to the head that a batch saw under the lock.
type cache struct {
	*config
	kernel *kernel.Kernel
	seen   int64     // the ledger has every charge changed up to this event
	latest time.Time // the last time given to the kernel
	behind bool
}

// warm does the reading that is too long to do under the lock.
func warm(ctx context.Context, conn db.DBTX, tenant uuid.UUID, c *cache) (*cache, error) {
	if c == nil {
		config, err := loadConfig(ctx, db.New(conn), tenant, nil)
		if err != nil {
			return nil, err
		}
		c = &cache{config: config}
	}
	if c.kernel == nil {
		if err := c.openLedger(ctx, db.New(conn), tenant); err != nil {
			return nil, fmt.Errorf("load the ledger: %w", err)
		}
	}
	for c.behind {
		p := db.NewPipeline(conn)
		if err := send(ctx, p, c.catchUp(ctx, p, tenant)); err != nil {
			return nil, fmt.Errorf("load the ledger: %w", err)
		}
	}
	return c, nil
}

// openLedger starts a ledger from before the longest window. A charge that
// changes meanwhile gets a later sequence, so catching up meets it again.
func (c *cache) openLedger(ctx context.Context, q *db.Queries, tenant uuid.UUID) (err error) {
	c.kernel, c.behind = kernel.New(c.longestWindow), true
	if err := c.activate(); err != nil {
		return err
	}
	if c.seen, err = q.ChargeLastSeqBeyond(ctx, tenant, c.longestWindow.Seconds()); err != nil {
		return err
	}
	unresolved, err := q.ChargeListUnresolved(ctx, tenant)
	if err != nil {
		return err
	}
	return c.put(unresolved)
}

// catchUp queues the reading of a page of changed charges, and returns the function that takes it.
func (c *cache) catchUp(ctx context.Context, p *db.Pipeline, tenant uuid.UUID) func() error {
	changed := p.ChargeListChanged(ctx, []db.ChargeListChangedParams{{TenantID: tenant, AfterSeq: c.seen, Most: chargePage}})
	return func() error {
		rows, err := only(changed.Query)
		if err != nil {
			return err
		}
		if c.behind = len(rows) == chargePage; len(rows) > 0 {
			c.seen = rows[len(rows)-1].ChangedSeq
		}
		return c.put(rows)
	}
}

func (c *cache) put(rows []db.Charge) error {
	for i := range rows {
		charge, err := DecodeCharge(&rows[i])
		if err != nil {
			return err
		}
		c.kernel.Ledger.Put(charge)
	}
	return nil
}

// reconfigure reloads the configuration whole.
func (c *cache) reconfigure(ctx context.Context, q *db.Queries, tenant uuid.UUID) error {
	config, err := loadConfig(ctx, q, tenant, c.config)
	if err != nil {
		return err
	}
	c.config = config
	if config.longestWindow > c.kernel.Ledger.Retention() {
		c.kernel = nil
		return errBehind
	}
	return c.activate()
}

func (c *cache) activate() (err error) {
	for space, bundle := range c.bundles {
		c.kernel.Activate(space, bundle)
	}
	c.kernel.Lower(func(*kernel.Surge) bool { return true })
	for i := range c.surges {
		err = errors.Join(err, c.kernel.Raise(DecodeSurge(&c.surges[i])))
	}
	return err
}

// only takes the rows of a batch query that was queued once.
func only[Row any](query func(func(int, []Row, error))) (rows []Row, err error) {
	query(func(_ int, r []Row, e error) { rows, err = r, e })
	return rows, err
}
