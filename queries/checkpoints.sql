-- name: CheckpointGet :one
SELECT * FROM checkpoints WHERE tenant_id = @tenant_id;

-- name: CheckpointListBehind :many
SELECT h.tenant_id, h.seq FROM heads h LEFT JOIN checkpoints c USING (tenant_id) WHERE h.seq > coalesce(c.size, 0);

-- CheckpointPrepare makes a row to lock. It has its first note by the time it commits.
-- name: CheckpointPrepare :exec
INSERT INTO checkpoints (tenant_id) VALUES (@tenant_id) ON CONFLICT DO NOTHING;

-- CheckpointSetUp keeps a frozen replica from holding the row for long, and a
-- plan made while the log was empty from being used when it is not.
-- name: CheckpointSetUp :exec
SELECT set_config('idle_in_transaction_session_timeout', '5s', true), set_config('plan_cache_mode', 'force_custom_plan', true),
    set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true);

-- name: CheckpointLock :one
SELECT * FROM checkpoints WHERE tenant_id = @tenant_id FOR UPDATE;

-- name: CheckpointPut :one
UPDATE checkpoints SET size = @size, note = @note, signed_at = clock_timestamp() WHERE tenant_id = @tenant_id RETURNING signed_at;
