package tenants

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/fault"
	"interlock/server/policy"
)

// checkAction refuses an action that no active bundle knows. A misspelt one,
// or an operation's name, would look stopped and stop nothing.
func checkAction(ctx context.Context, q *db.Queries, tenant uuid.UUID, action string) error {
	stored, err := q.StopListBundleFiles(ctx, tenant)
	if err != nil {
		return fmt.Errorf("read the active bundles: %w", err)
	}
	known := map[string]*policy.Action{}
	for _, text := range stored {
		var files policy.Files
		if err := json.Unmarshal(text, &files); err != nil {
			return fmt.Errorf("decode an active bundle: %w", err)
		}
		bundle, err := policy.Compile(files)
		if err != nil {
			return err
		}
		if maps.Copy(known, bundle.Actions); known[action] != nil {
			return nil
		}
	}
	if len(known) == 0 {
		return fault.Invalid("subject", "no bundle is active, so there is no action to stop")
	}
	return fault.Invalid("subject", "%.80q is not an action; these are: %s", action, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
}
