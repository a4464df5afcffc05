package facts

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/names"
	"interlock/server/policy"
	"interlock/server/sequencer"
	"interlock/server/wire"
)

// InventoryClassified is the event of a change to an account's rules.
const InventoryClassified audit.Kind = "inventory.classified"

const maxRules = 200

// Rule states facts about every resource that matches it. For each fact, the
// first rule that matches and states it wins.
type Rule struct {
	When Match        `json:"when"`
	Set  policy.Facts `json:"set"`
}

// Match is patterns that must all fit. Case is ignored, and * stands for any text.
type Match struct {
	Name  string `json:"name,omitempty"` // a hostname, whole or its first label, or a username
	OS    string `json:"os,omitempty"`
	Tag   string `json:"tag,omitempty"`
	Group string `json:"group,omitempty"`
}

func classify(rules []Rule, e *Entry) (facts policy.Facts) {
	label, _, _ := strings.Cut(e.Hostname, ".")
	for i := range rules {
		when := &rules[i].When
		if fits(when.Name, e.Hostname, label, e.Username) && fits(when.OS, e.OS) && fits(when.Tag, e.Tags...) && fits(when.Group, e.Groups...) {
			fill(&facts, &rules[i].Set)
		}
	}
	return facts
}

func fits(pattern string, values ...string) bool {
	return pattern == "" || slices.ContainsFunc(values, func(v string) bool { return v != "" && glob(pattern, fold(v)) })
}

// glob has no special character but *, so that names with brackets and slashes match as written.
func glob(pattern, s string) bool {
	part, pattern, more := strings.Cut(pattern, "*")
	s, ok := strings.CutPrefix(s, part)
	if !ok || !more {
		return ok && s == ""
	}
	for {
		if part, pattern, more = strings.Cut(pattern, "*"); !more {
			return strings.HasSuffix(s, part)
		}
		if _, s, ok = strings.Cut(s, part); !ok {
			return false
		}
	}
}

func (r *Rule) normalize(of policy.ResourceType) error {
	for _, pattern := range []*string{&r.When.Name, &r.When.OS, &r.When.Tag, &r.When.Group} {
		*pattern = fold(*pattern)
		if err := wire.Line("when", *pattern, 200); err != nil {
			return err
		}
	}
	if err := normalizeFacts(&r.Set, of); err != nil {
		return err
	}
	switch {
	case r.When == Match{}:
		return fault.Invalid("when", `needs a name, os, tag or group; to match everything, use the name "*"`)
	case !fill(&policy.Facts{}, &r.Set):
		return fault.Invalid("set", "needs at least one fact")
	}
	return nil
}

// Rules returns an account's classification rules.
func Rules(ctx context.Context, q *db.Queries, account uuid.UUID) (rules []Rule, err error) {
	stored, err := q.ClassificationGet(ctx, account)
	if err != nil {
		return nil, fmt.Errorf("read classification rules: %w", err)
	}
	err = json.Unmarshal(stored, &rules)
	return rules, err
}

// Classify replaces an account's rules, and applies them to all its resources.
func Classify(ctx context.Context, d sequencer.Database, by identity.Principal, accountRef string, rules []Rule) error {
	account, err := names.Account(ctx, db.New(d), by.TenantID, accountRef)
	if err != nil {
		return err
	}
	if len(rules) > maxRules {
		return fault.Invalid("rules", "must hold at most %d rules", maxRules)
	}
	for i := range rules {
		if err := rules[i].normalize(policy.ResourceType(account.ResourceType)); err != nil {
			return within(fmt.Sprintf("rules.%d", i), err)
		}
	}
	stored, err := json.Marshal(rules)
	if err != nil {
		return err
	}
	return withInventory(ctx, d, by.TenantID, func(tx pgx.Tx, inv *inventory) error {
		err := cmp.Or(inv.q.ClassificationPut(ctx, account.ID, stored), inv.rewrite(ctx, account.ID, func(*resource) bool { return true }))
		if err != nil {
			return err
		}
		return inv.record(ctx, tx, by.Did(InventoryClassified, map[string]any{"account": account.Name, "rules": rules}))
	})
}

// within says where in a list an invalid field is.
func within(place string, err error) error {
	if f := fault.As(err); f != nil && f.Code == fault.InvalidRequest {
		return &fault.Error{Code: f.Code, Field: place + "." + f.Field, Detail: place + "." + f.Detail}
	}
	return err
}
