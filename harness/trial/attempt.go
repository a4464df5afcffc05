package trial

import (
	"context"
	"errors"

	"interlock/harness/rig"
)

// Attempt runs steps that belong to no suite, on a rig that is already running, and returns their failure.
func Attempt(ctx context.Context, r *rig.Rig, steps func(*T)) error {
	t := &T{ctx: ctx, Rig: r, secrets: &secrets{}}
	t.try(steps)
	if t.cleanUp(); t.Failed() {
		return errors.New(t.secrets.redact(t.failure))
	}
	return nil
}
