package identity

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/names"
	"interlock/server/sequencer"
	"interlock/server/wire"
)

const (
	maxEmail      = 254
	maxPersonName = 100
)

// NewPerson describes a person to add.
type NewPerson struct {
	Email          string
	Name           string // defaults to the address
	Password       string // with none, they cannot sign in until one is set
	Roles          []Role
	ApproverSpaces []string // by name or id; none means every space
	ApproverGroups []string
}

// PersonChange holds what to change. A nil field stays as it is.
type PersonChange struct {
	Name           *string
	Roles          []Role
	ApproverSpaces []string
	ApproverGroups []string
}

// CreatePerson adds a person. An address can belong to only one tenant.
func CreatePerson(ctx context.Context, d sequencer.Database, by Principal, in NewPerson) (person db.Person, err error) {
	email := normalEmail(in.Email)
	if err := wire.MailAddress("email", email); err != nil {
		return person, err
	}
	var hash *string
	if in.Password != "" {
		if hash, err = hashPassword(ctx, "password", in.Password); err != nil {
			return person, err
		}
	}
	change := PersonChange{Roles: in.Roles, ApproverSpaces: in.ApproverSpaces, ApproverGroups: in.ApproverGroups}
	if in.Name != "" {
		change.Name = &in.Name
	}
	err = sequencer.Change(ctx, d, by.TenantID, func(q *db.Queries, _ time.Time) (audit.Entry, error) {
		blank := db.Person{TenantID: by.TenantID, Name: email, ApproverSpaces: []uuid.UUID{}, ApproverGroups: []string{}}
		p, err := change.apply(ctx, q, blank)
		if err != nil {
			return audit.Entry{}, err
		}
		person, err = q.PersonCreate(ctx, db.PersonCreateParams{
			ID: names.NewID(), TenantID: by.TenantID, Email: email, Name: p.Name, PasswordHash: hash,
			Roles: p.Roles, ApproverSpaces: p.ApproverSpaces, ApproverGroups: p.ApproverGroups,
		})
		return by.Did(PersonCreated, describePerson(person)), names.Taken(err, "email", "person", email)
	})
	return person, err
}

// UpdatePerson changes a person's name or authority. The last administrator stays one.
func UpdatePerson(ctx context.Context, d sequencer.Database, by Principal, ref string, change PersonChange) (person db.Person, err error) {
	_, err = changePerson(ctx, d, by, ref, func(q *db.Queries, before db.Person) (audit.Entry, error) {
		p, err := change.apply(ctx, q, before)
		if err == nil && !isAdmin(p) {
			err = keepAnAdmin(ctx, q, before)
		}
		if err != nil {
			return audit.Entry{}, err
		}
		person, err = q.PersonUpdate(ctx, db.PersonUpdateParams{
			TenantID: p.TenantID, ID: p.ID, Name: p.Name,
			Roles: p.Roles, ApproverSpaces: p.ApproverSpaces, ApproverGroups: p.ApproverGroups,
		})
		return by.Did(PersonUpdated, Revision[PersonEvent]{describePerson(before), describePerson(person)}), err
	})
	return person, err
}

// RemovePerson ends a person's sign-ins, tokens and authority for good. The
// last administrator cannot be removed.
func RemovePerson(ctx context.Context, d sequencer.Database, by Principal, ref string) (db.Person, error) {
	return changePerson(ctx, d, by, ref, func(q *db.Queries, p db.Person) (audit.Entry, error) {
		if err := keepAnAdmin(ctx, q, p); err != nil {
			return audit.Entry{}, err
		}
		if err := q.TokenRevokeByHolder(ctx, p.TenantID, p.ID); err != nil {
			return audit.Entry{}, err
		}
		return by.Did(PersonRemoved, describePerson(p)), q.PersonRemove(ctx, p.TenantID, p.ID)
	})
}

// changePerson makes an audited change to one person, and returns them as they were.
func changePerson(ctx context.Context, d sequencer.Database, by Principal, ref string, change func(*db.Queries, db.Person) (audit.Entry, error)) (person db.Person, err error) {
	err = sequencer.Change(ctx, d, by.TenantID, func(q *db.Queries, _ time.Time) (audit.Entry, error) {
		if person, err = names.Person(ctx, q, by.TenantID, ref); err != nil {
			return audit.Entry{}, err
		}
		return change(q, person)
	})
	return person, err
}

func (c PersonChange) apply(ctx context.Context, q *db.Queries, p db.Person) (_ db.Person, err error) {
	if c.Name != nil {
		p.Name = cmp.Or(strings.TrimSpace(*c.Name), p.Name)
		if err := wire.Line("name", *c.Name, maxPersonName); err != nil {
			return p, err
		}
	}
	if c.Roles != nil || p.Roles == nil {
		if p.Roles, err = choose("roles", c.Roles, Admin, Approver, Analyst); err != nil {
			return p, err
		}
	}
	if c.ApproverGroups != nil {
		if p.ApproverGroups, err = names.Set("approverGroups", c.ApproverGroups); err != nil {
			return p, err
		}
	}
	if c.ApproverSpaces != nil {
		p.ApproverSpaces, err = spaceIDs(ctx, q, p.TenantID, c.ApproverSpaces)
	}
	return p, err
}

func spaceIDs(ctx context.Context, q *db.Queries, tenant uuid.UUID, refs []string) ([]uuid.UUID, error) {
	if len(refs) > names.MaxSet {
		return nil, fault.Invalid("approverSpaces", "must hold at most %d spaces", names.MaxSet)
	}
	ids := []uuid.UUID{}
	for _, ref := range refs {
		space, err := names.Find(ctx, "space", q.SpaceFind, tenant, ref)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(ids, space.ID) {
			ids = append(ids, space.ID)
		}
	}
	return ids, nil
}

// choose returns the chosen values as a sorted set, which must not be empty.
func choose[T ~string](field string, chosen []T, allowed ...T) ([]string, error) {
	set := make([]string, len(chosen))
	for i, value := range chosen {
		if !slices.Contains(allowed, value) {
			return nil, fault.Invalid(field, "%.40q is not one of %v", value, allowed)
		}
		set[i] = string(value)
	}
	if len(set) == 0 {
		return nil, fault.Invalid(field, "must hold at least one of %v", allowed)
	}
	slices.Sort(set)
	return slices.Compact(set), nil
}

func isAdmin(p db.Person) bool { return slices.Contains(p.Roles, string(Admin)) }

// keepAnAdmin refuses to let the tenant's last administrator stop being one.
func keepAnAdmin(ctx context.Context, q *db.Queries, leaving db.Person) error {
	if !isAdmin(leaving) {
		return nil
	}
	others, err := q.PersonCountOtherAdmins(ctx, leaving.TenantID, leaving.ID)
	if err == nil && others == 0 {
		return fault.New(fault.InvalidState, "%s is the last administrator: make someone else one first", leaving.Email)
	}
	return err
}

func normalEmail(email string) string { return strings.ToLower(strings.TrimSpace(email)) }
