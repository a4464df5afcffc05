package facts

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/semaphore"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/policy"
)

// MaxSignalBatch is the most records that one batch holds.
const MaxSignalBatch = 1000

// intakeSlots is how many batches are stored at once. The rest of the pool is left to admission.
const intakeSlots = 4

// Intake stores signals, beside the sequencer and without the tenant's lock.
type Intake struct {
	q     *db.Queries
	slots *semaphore.Weighted
}

// NewIntake returns an intake over a pool.
func NewIntake(pool db.DBTX) *Intake {
	return &Intake{q: db.New(pool), slots: semaphore.NewWeighted(intakeSlots)}
}

// Sender is a signal source, as it stood when its request arrived.
type Sender struct {
	SourceID uuid.UUID        `json:"source_id"`
	Name     string           `json:"name"`
	Accounts []SubjectAccount `json:"accounts"`

	now time.Time // the database's, which decisions go by too
}

// SubjectAccount is an account that a source may describe, in the words of a signal's subject.
type SubjectAccount struct {
	ID           uuid.UUID           `json:"account_id"`
	Name         string              `json:"name"`
	Provider     string              `json:"provider"`
	ResourceType policy.ResourceType `json:"resource_type"`
}

// Receipt is what came of one record.
type Receipt struct {
	EventID    string // empty if the record has no valid one
	ReceivedAt time.Time
	Duplicate  bool
	Refusal    *fault.Error
}

// arrival is one record on its way in.
type arrival struct {
	signal
	receipt          *Receipt
	resource, digest uuid.UUID
	details          []byte
}

// Sender returns the signal source that a caller is, or an INVALID_SOURCE.
func (in *Intake) Sender(ctx context.Context, by identity.Principal) (*Sender, error) {
	if by.Kind != audit.BySource {
		return nil, fault.New(fault.InvalidSource, "signals need a signal source's token, and this token is of kind %s", by.Credential.Kind)
	}
	rows, err := in.q.SourceGetWithAccounts(ctx, by.TenantID, by.ID)
	if err != nil {
		return nil, fmt.Errorf("read the source: %w", err)
	}
	sender := &Sender{SourceID: by.ID, Name: by.Name}
	for _, row := range rows {
		if SourceKind(row.Kind) != SignalSource {
			return nil, fault.New(fault.InvalidSource, "signals need a signal source's token, and %q is of kind %s", by.Name, row.Kind)
		}
		if sender.now = row.Now; row.AccountID != nil {
			sender.Accounts = append(sender.Accounts, SubjectAccount{*row.AccountID, *row.Name, *row.Provider, policy.ResourceType(*row.ResourceType)})
		}
	}
	return sender, nil
}

// Receive answers for each record, in order, with at most three statements. A
// record that is refused has no effect on the others.
func (in *Intake) Receive(ctx context.Context, from *Sender, records [][]byte) ([]Receipt, error) {
	if err := in.slots.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer in.slots.Release(1)

	receipts := make([]Receipt, len(records))
	arrivals := make([]*arrival, 0, len(records))
	for i, raw := range records {
		a := &arrival{receipt: &receipts[i]}
		err := from.read(a, raw)
		if a.hasEventID() {
			a.receipt.EventID = a.EventID
		}
		if a.receipt.Refusal = fault.As(err); err == nil {
			arrivals = append(arrivals, a)
		} else if a.receipt.Refusal == nil {
			return nil, err
		}
	}
	arrivals, err := in.resolve(ctx, arrivals)
	if err != nil || len(arrivals) == 0 {
		return receipts, err
	}
	repeats, err := in.add(ctx, from, arrivals)
	if err != nil || len(repeats) == 0 {
		return receipts, err
	}
	return receipts, in.compare(ctx, from, repeats)
}

func (s *Sender) read(a *arrival, raw []byte) (err error) {
	if err := a.decode(raw, s.now); err != nil {
		return err
	}
	i := slices.IndexFunc(s.Accounts, func(account SubjectAccount) bool { return account.ID == a.Subject.AccountID })
	if i < 0 {
		return fault.New(fault.SubjectRefused, "subject.account_id: is not one of the accounts of %q; GET /v1/signals/accounts lists them", s.Name)
	}
	if account := s.Accounts[i]; account.Provider != a.Subject.Provider || account.ResourceType != a.Subject.ResourceType {
		return fault.New(fault.InvalidSubject, "subject: the account %q has provider %q and resource_type %q", account.Name, account.Provider, account.ResourceType)
	}
	a.details, a.digest, err = a.stored()
	return err
}

// resolve returns the arrivals whose subjects are live resources, and refuses the rest.
func (in *Intake) resolve(ctx context.Context, arrivals []*arrival) ([]*arrival, error) {
	accounts, providerIDs := make([]uuid.UUID, len(arrivals)), make([]string, len(arrivals))
	for i, a := range arrivals {
		accounts[i], providerIDs[i] = a.Subject.AccountID, a.Subject.ProviderID
	}
	found, err := in.q.SignalFindSubjects(ctx, accounts, providerIDs)
	if err != nil {
		return nil, fmt.Errorf("find the signals' subjects: %w", err)
	}
	for _, row := range found {
		arrivals[row.Lookup].resource = row.ID
	}
	return slices.DeleteFunc(arrivals, func(a *arrival) bool {
		if a.resource == uuid.Nil {
			a.receipt.Refusal = fault.New(fault.InvalidSubject, "subject.provider_id: the account's inventory has no live resource %q", a.Subject.ProviderID)
		}
		return a.receipt.Refusal != nil
	}), nil
}

// add stores the first arrival of each event id that is new, and returns all the others.
func (in *Intake) add(ctx context.Context, from *Sender, arrivals []*arrival) ([]*arrival, error) {
	first := make(map[string]*arrival, len(arrivals))
	unique := make([]*arrival, 0, len(arrivals))
	for _, a := range arrivals {
		if first[a.EventID] == nil {
			first[a.EventID], unique = a, append(unique, a)
		}
	}
	// Records that are dated ahead all count from one receipt, and then their ids order them.
	slices.SortStableFunc(unique, func(a, b *arrival) int { return a.ObservedAt.Compare(b.ObservedAt) })
	c := db.SignalAddManyParams{SourceID: from.SourceID, ReceivedAt: from.now}
	for _, a := range unique {
		c.EventIDs, c.Resources, c.Digests = append(c.EventIDs, a.EventID), append(c.Resources, a.resource), append(c.Digests, a.digest)
		c.Verdicts, c.Confidences = append(c.Verdicts, a.Verdict), append(c.Confidences, int16(*a.Confidence)) // Its range was checked.
		c.ProducerNames, c.ProducerVersions = append(c.ProducerNames, a.Producer.Name), append(c.ProducerVersions, a.Producer.Version)
		c.ObservedAts, c.ExpiresAts = append(c.ObservedAts, a.ObservedAt), append(c.ExpiresAts, a.ExpiresAt.OrZero())
		c.Details = append(c.Details, a.details)
	}
	added, err := in.q.SignalAddMany(ctx, c)
	if err != nil {
		return nil, fmt.Errorf("store signals: %w", err)
	}
	for _, id := range added {
		first[id].receipt.ReceivedAt = from.now
	}
	return slices.DeleteFunc(arrivals, func(a *arrival) bool { return !a.receipt.ReceivedAt.IsZero() }), nil
}

// compare holds each repeat against the record that was stored first.
func (in *Intake) compare(ctx context.Context, from *Sender, repeats []*arrival) error {
	ids := make([]string, len(repeats))
	for i, a := range repeats {
		ids[i] = a.EventID
	}
	rows, err := in.q.SignalGetMany(ctx, ids, from.SourceID)
	if err != nil {
		return fmt.Errorf("read repeated signals: %w", err)
	}
	stored := make(map[string]db.SignalGetManyRow, len(rows))
	for _, row := range rows {
		stored[row.SourceEventID] = row
	}
	for _, a := range repeats {
		if original := stored[a.EventID]; original.Digest == a.digest {
			a.receipt.Duplicate, a.receipt.ReceivedAt = true, original.ReceivedAt
		} else {
			a.receipt.Refusal = fault.New(fault.ConflictingDuplicate, "source_event_id: this source has sent another record with this id; give each observation its own")
		}
	}
	return nil
}
