-- Arrays cannot carry nulls from Go, so the zero of each type stands for one.

-- name: ExecutionInsertMany :batchexec
INSERT INTO executions (
    tenant_id, created_at, updated_at, id, number, first_seq, space_id, agent_id, resource_id, action, path, target,
    reference, rule, approval_id, last_seq, state, approval_state, attention, due_at, status
)
SELECT @tenant_id, @at, @at, unnest(@ids::uuid[]), unnest(@numbers::bigint[]), unnest(@first_seqs::bigint[]),
    unnest(@space_ids::uuid[]), unnest(@agent_ids::uuid[]), unnest(@resource_ids::uuid[]), unnest(@actions::text[]),
    unnest(@paths::text[]), unnest(@targets::text[]), unnest(@labels::text[]), unnest(@rules::text[]),
    nullif(unnest(@approval_ids::uuid[]), '00000000-0000-0000-0000-000000000000'),
    unnest(@last_seqs::bigint[]), unnest(@states::text[]), nullif(unnest(@approval_states::text[]), ''),
    nullif(unnest(@attentions::text[]), ''), nullif(unnest(@due_ats::timestamptz[]), '0001-01-01Z'), unnest(@statuses::bytea[]);

-- ExecutionUpdateMany joins by position, since a join on the id could be planned as a scan of the table.
-- name: ExecutionUpdateMany :batchexec
UPDATE executions x SET updated_at = @at, last_seq = n.last_seq, state = n.state, approval_state = nullif(n.approval_state, ''),
    attention = nullif(n.attention, ''), due_at = nullif(n.due_at, '0001-01-01Z'), status = n.status
FROM (
    SELECT generate_subscripts(@ids::uuid[], 1) AS position, unnest(@last_seqs::bigint[]) AS last_seq, unnest(@states::text[]) AS state,
        unnest(@approval_states::text[]) AS approval_state, unnest(@attentions::text[]) AS attention,
        unnest(@due_ats::timestamptz[]) AS due_at, unnest(@statuses::bytea[]) AS status
) n
WHERE x.id = ANY (@ids::uuid[]) AND n.position = array_position(@ids::uuid[], x.id);

-- ExecutionLoadMany leaves the tenant for the caller to check, and skips the plans that it already has.
-- name: ExecutionLoadMany :batchmany
SELECT x.id, x.tenant_id, x.last_seq, x.status, (
    SELECT e.body FROM audit_events e WHERE x.id = ANY (@unknown::uuid[]) AND e.tenant_id = x.tenant_id AND e.seq = x.first_seq
)::bytea AS admission
FROM executions x WHERE x.id = ANY (@ids::uuid[]);

-- name: ExecutionLoad :one
SELECT x.tenant_id, x.last_seq, x.status, clock_timestamp()::timestamptz AS now,
    (SELECT e.body FROM audit_events e WHERE e.tenant_id = x.tenant_id AND e.seq = x.first_seq)::bytea AS admission
FROM executions x WHERE x.id = @id;

-- name: ExecutionOfApproval :one
SELECT id FROM executions WHERE approval_id = @approval_id::uuid;

-- name: ExecutionCountHeld :one
SELECT count(*) FROM executions WHERE agent_id = @agent_id AND approval_state IN ('PENDING', 'APPROVED');

-- name: ExecutionListDue :many
SELECT id, tenant_id FROM executions WHERE due_at <= now() ORDER BY due_at LIMIT @most;

-- name: ExecutionListSeqs :many
SELECT id, last_seq FROM executions WHERE id = ANY (@ids::uuid[]);

-- ExecutionListMaybeOpenAt finds those made by an event that are still open or
-- have changed since. The latest event that each had by then says which were open.
-- name: ExecutionListMaybeOpenAt :many
SELECT (SELECT e.body FROM audit_events e WHERE e.tenant_id = x.tenant_id AND e.seq = x.first_seq)::bytea AS admission,
    (SELECT e.body FROM audit_events e WHERE e.execution_id = x.id AND e.seq <= @seq ORDER BY e.seq DESC LIMIT 1)::bytea AS latest
FROM executions x
WHERE x.tenant_id = @tenant_id AND x.number > @after AND x.number <= @through AND x.first_seq <= @seq
    AND (x.last_seq > @seq OR x.due_at IS NOT NULL OR x.state = 'INDETERMINATE')
ORDER BY x.number;
