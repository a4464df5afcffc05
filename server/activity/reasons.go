package activity

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	lru "github.com/hashicorp/golang-lru/v2"

	"interlock/server/kernel"
	"interlock/server/policy"
)

type bundleKey struct {
	tenant uuid.UUID
	hash   string
}

// compiled spares each refresh of a page the compiling of its bundles. A hash
// names its content, so no entry can go out of date.
var compiled, _ = lru.New[bundleKey, *policy.Bundle](32)

// Bundles returns, by hash, the bundles that decided some executions.
func (r Reader) Bundles(ctx context.Context, tenant uuid.UUID, hashes []string) (map[string]*policy.Bundle, error) {
	found := make(map[string]*policy.Bundle, len(hashes))
	var missing []string
	for _, hash := range hashes {
		if bundle, ok := compiled.Get(bundleKey{tenant, hash}); ok {
			found[hash] = bundle
		} else {
			missing = append(missing, hash)
		}
	}
	if len(missing) == 0 {
		return found, nil
	}
	rows, err := r.Queries.ActivityBundleFiles(ctx, tenant, missing)
	if err != nil {
		return nil, fmt.Errorf("read bundles: %w", err)
	}
	for _, row := range rows {
		var files policy.Files
		if err := json.Unmarshal(row.Files, &files); err != nil {
			return nil, fmt.Errorf("decode bundle %s: %w", row.Hash, err)
		}
		if found[row.Hash], err = policy.Compile(files); err != nil {
			return nil, fmt.Errorf("compile bundle %s: %w", row.Hash, err)
		}
		compiled.Add(bundleKey{tenant, row.Hash}, found[row.Hash])
	}
	return found, nil
}

// Rules returns those of a bundle's rules that matched or failed in a decision, by id.
func Rules(bundle *policy.Bundle, d *kernel.Decision) []policy.Rule {
	ids := slices.Concat(d.Rules, d.Blocking)
	slices.Sort(ids)
	var rules []policy.Rule
	for _, id := range slices.Compact(ids) {
		if rule, ok := bundle.Rules[id]; ok {
			rules = append(rules, *rule)
		}
	}
	return rules
}
