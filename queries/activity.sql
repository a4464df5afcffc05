-- The read side of executions. The best plan depends on which filters are
-- given, so the reading pool plans each call afresh.

-- name: ActivityPage :many
SELECT status, now()::timestamptz AS now,
    (SELECT e.body FROM audit_events e WHERE e.tenant_id = executions.tenant_id AND e.seq = first_seq)::bytea AS admission
FROM executions
WHERE executions.tenant_id = @tenant_id
    AND (@before::bigint = 0 OR number < @before)
    AND (coalesce(cardinality(@numbers::bigint[]), 0) = 0 OR number = ANY (@numbers::bigint[]))
    AND number >= @from_number::bigint
    AND (sqlc.narg(id)::uuid IS NULL OR id = sqlc.narg(id))
    AND (sqlc.narg(number)::bigint IS NULL OR number = sqlc.narg(number))
    AND (sqlc.narg(approval_id)::uuid IS NULL OR approval_id = sqlc.narg(approval_id))
    -- No index can serve these, so none draws the plan away from the ones above.
    AND coalesce(space_id = ANY (nullif(@visible_spaces::uuid[], '{}')), true)
    AND coalesce(space_id = sqlc.narg(space_id)::uuid, true)
    AND coalesce(agent_id = sqlc.narg(agent_id)::uuid, true)
    AND coalesce(action = nullif(@action::text, ''), true)
    AND coalesce(state = ANY (nullif(@states::text[], '{}')), true)
    AND (NOT @with_approval::boolean OR approval_state IS NOT NULL)
    AND (@approval_state::text = '' OR approval_state = @approval_state)
    AND (NOT @needs_attention::boolean OR attention IS NOT NULL)
    AND (@search::text = '' OR reference = @search OR target IN (@search, lower(@search))
        OR starts_with(target, lower(@search) || '.') AND strpos(@search, '.') = 0)
ORDER BY number DESC LIMIT @size;

-- ActivityTimelines keeps the first 50 events of each kind, since an agent can
-- join an execution any number of times.
-- name: ActivityTimelines :many
SELECT e.execution_id::uuid AS execution_id, e.body FROM (
    SELECT tenant_id, execution_id, seq, body, row_number() OVER (PARTITION BY execution_id, kind ORDER BY seq) AS nth
    FROM audit_events WHERE execution_id = ANY (@ids::uuid[])
) e WHERE e.tenant_id = @tenant_id::uuid AND e.nth <= 50 ORDER BY e.seq;

-- name: ActivityCountWaiting :one
SELECT (SELECT count(*) FROM (
    SELECT 1 FROM executions e WHERE e.tenant_id = @tenant_id AND e.approval_state = 'PENDING'
        AND (coalesce(cardinality(@visible_spaces::uuid[]), 0) = 0 OR e.space_id = ANY (@visible_spaces::uuid[])) LIMIT 1000
) held) AS approvals, (SELECT count(*) FROM (
    SELECT 1 FROM executions e WHERE e.tenant_id = @tenant_id AND e.attention IS NOT NULL
        AND (coalesce(cardinality(@visible_spaces::uuid[]), 0) = 0 OR e.space_id = ANY (@visible_spaces::uuid[])) LIMIT 1000
) flagged) AS attention;

-- Spaces may hold the same bundle, and any copy will do.
-- name: ActivityBundleFiles :many
SELECT DISTINCT ON (hash) hash, files FROM bundles WHERE tenant_id = @tenant_id AND hash = ANY (@hashes::text[]);

-- name: ActivityChoices :one
SELECT ARRAY(
    SELECT a.name FROM agents a WHERE a.tenant_id = @tenant_id
        AND (coalesce(cardinality(@visible_spaces::uuid[]), 0) = 0 OR a.space_id = ANY (@visible_spaces::uuid[]))
    UNION SELECT 'undo' FROM remedies m WHERE m.tenant_id = @tenant_id AND m.kind = 'UNDO'
    ORDER BY 1 LIMIT 1000
)::text[] AS agents, ARRAY(
    SELECT b.hash FROM bundles b WHERE b.tenant_id = @tenant_id AND b.state = 'ACTIVE'
        AND (coalesce(cardinality(@visible_spaces::uuid[]), 0) = 0 OR b.space_id = ANY (@visible_spaces::uuid[]))
    ORDER BY b.space_id
)::text[] AS bundles;
