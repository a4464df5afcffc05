package facts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/names"
	"interlock/server/sequencer"
)

// AccountsLinked is the event of linking two accounts' resources by name.
const AccountsLinked audit.Kind = "inventory.linked"

// Linking is what came of each of an account's live resources.
type Linking struct {
	Linked        int `json:"linked"`
	AlreadyLinked int `json:"already_linked"`
	Unmatched     int `json:"unmatched"`
	Ambiguous     int `json:"ambiguous"`
}

// LinkAccounts links each live resource of an account to the one live resource
// of another that has the same full name. It links all of them or none.
func LinkAccounts(ctx context.Context, d sequencer.Database, by identity.Principal, account, to string, dryRun bool) (done Linking, err error) {
	ours, err := names.Account(ctx, db.New(d), by.TenantID, account)
	if err != nil {
		return done, err
	}
	theirs, err := names.Account(ctx, db.New(d), by.TenantID, to)
	switch {
	case err != nil:
		return done, err
	case ours.ID == theirs.ID:
		return done, fault.Invalid("to", "must be another account than %q", ours.Name)
	case ours.ResourceType != theirs.ResourceType:
		return done, fault.Invalid("to", "%q holds another type of resource than %q", theirs.Name, ours.Name)
	}
	err = withInventory(ctx, d, by.TenantID, func(tx pgx.Tx, inv *inventory) error {
		rows, err := inv.q.ResourceListLinkable(ctx, []uuid.UUID{ours.ID, theirs.ID})
		if err != nil {
			return fmt.Errorf("read resources: %w", err)
		}
		plan := planLinks(rows, ours.ID, theirs.ID)
		if done = plan.Linking; dryRun || done.Linked == 0 {
			return cmp.Or(plan.refuseClaimed(ctx, inv), errDryRun)
		}
		// The rows are written before the tenant's lock is taken, so that admission
		// does not wait for them. Claims are read after it, so that none is missed.
		if err := inv.q.ResourceSetTargetMany(ctx, plan.ids, plan.targets); err != nil {
			return fmt.Errorf("link resources: %w", err)
		}
		if err := inv.record(ctx, tx, by.Did(AccountsLinked, map[string]any{"account": ours.Name, "to": theirs.Name, "summary": done})); err != nil {
			return err
		}
		return plan.refuseClaimed(ctx, inv)
	})
	if errors.Is(err, errDryRun) {
		err = nil
	}
	return done, err
}

type linkable = db.ResourceListLinkableRow

// linkPlan gives each of ids the target at the same position.
type linkPlan struct {
	Linking
	ids, targets []uuid.UUID
	joined       map[uuid.UUID]string // the targets that gain or lose resources, and the name that joined them
}

func planLinks(rows []linkable, ours, theirs uuid.UUID) linkPlan {
	type naming struct {
		account uuid.UUID
		name    string
	}
	named, members := map[naming][]linkable{}, map[uuid.UUID][]linkable{}
	for _, r := range rows {
		members[r.TargetID] = append(members[r.TargetID], r)
		if key := (naming{r.AccountID, r.Name}); r.Live && r.Name != "" {
			named[key] = append(named[key], r)
		}
	}
	plan := linkPlan{joined: map[uuid.UUID]string{}}
	for _, r := range rows {
		if r.AccountID != ours || !r.Live {
			continue
		}
		switch twins := named[naming{theirs, r.Name}]; {
		case slices.ContainsFunc(members[r.TargetID], func(m linkable) bool { return m.Live && m.AccountID == theirs }):
			plan.AlreadyLinked++
		case len(twins) == 0:
			plan.Unmatched++
		case len(twins) > 1, len(named[naming{ours, r.Name}]) > 1, shareAnAccount(members[r.TargetID], members[twins[0].TargetID]):
			plan.Ambiguous++
		default:
			plan.Linked++
			target := twins[0].TargetID
			plan.joined[r.TargetID], plan.joined[target] = r.Name, r.Name
			for _, m := range members[r.TargetID] {
				plan.ids, plan.targets = append(plan.ids, m.ID), append(plan.targets, target)
			}
			members[target] = append(members[target], members[r.TargetID]...)
		}
	}
	return plan
}

// shareAnAccount reports whether two targets are different things, because one account has a live resource for each.
func shareAnAccount(these, those []linkable) bool {
	return slices.ContainsFunc(these, func(a linkable) bool {
		return a.Live && slices.ContainsFunc(those, func(b linkable) bool { return b.Live && a.AccountID == b.AccountID })
	})
}

func (p *linkPlan) refuseClaimed(ctx context.Context, inv *inventory) error {
	claims, err := inv.q.ResourceListClaimedTargets(ctx, inv.tenant)
	if err != nil {
		return fmt.Errorf("look for claims: %w", err)
	}
	for _, claim := range claims {
		if name, ok := p.joined[claim.TargetID]; ok {
			return claimedFault(name, claim.Number)
		}
	}
	return nil
}
