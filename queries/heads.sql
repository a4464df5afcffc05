-- name: HeadCreate :exec
INSERT INTO heads (tenant_id) VALUES (@tenant_id);

-- name: HeadGet :one
SELECT * FROM heads WHERE tenant_id = @tenant_id;

-- HeadLock must be a statement of its own: one that also read other tables
-- would miss what the last holder of the lock committed.
-- name: HeadLock :batchone
WITH locked AS MATERIALIZED (SELECT * FROM heads WHERE tenant_id = @tenant_id FOR NO KEY UPDATE)
SELECT seq, executions, config_version, greatest(at, clock_timestamp())::timestamptz AS now FROM locked;

-- name: HeadAdvance :batchexec
UPDATE heads SET seq = @seq, executions = @executions, config_version = @config_version, at = @at
WHERE tenant_id = @tenant_id;

-- name: HeadEvictHolder :one
SELECT evict_head_holder(@tenant_id, make_interval(secs => @older_than_seconds::float8));

-- name: HeadSetPatience :exec
SELECT set_config('lock_timeout', @timeout::text, true);
