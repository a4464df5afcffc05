-- name: RecoveryListDueAccounts :many
SELECT DISTINCT e.tenant_id, (SELECT x.account_id FROM resources x WHERE x.id = e.resource_id)::uuid AS account_id
FROM executions e LEFT JOIN recoveries r ON r.execution_id = e.id
WHERE e.attention IS NOT NULL AND e.state = 'INDETERMINATE' AND e.path = 'execute' AND (r.next_at IS NULL OR r.next_at <= now());

-- RecoveryTakeDue picks an account's executions of unknown outcome whose next lookup is due,
-- and puts off the one after it: twice as long each time, up to five minutes.
-- Two replicas never take the same one.
-- name: RecoveryTakeDue :many
INSERT INTO recoveries AS taken (execution_id, attempts, next_at)
SELECT e.id, 1, now() + interval '1 second'
FROM executions e LEFT JOIN recoveries r ON r.execution_id = e.id
WHERE e.attention IS NOT NULL AND e.state = 'INDETERMINATE' AND e.path = 'execute' AND (r.next_at IS NULL OR r.next_at <= now())
    AND e.tenant_id = @tenant_id AND (SELECT x.account_id FROM resources x WHERE x.id = e.resource_id) = @account_id::uuid
ORDER BY r.next_at NULLS FIRST, e.id
LIMIT @most
ON CONFLICT (execution_id) DO UPDATE
SET attempts = taken.attempts + 1, next_at = now() + make_interval(secs => least(2 ^ least(taken.attempts, 9), 300))
WHERE taken.next_at <= now()
RETURNING execution_id;

-- name: RecoveryNoteCause :exec
UPDATE recoveries SET last_cause = @cause WHERE execution_id = @execution_id;

-- name: RecoveryPrune :exec
DELETE FROM recoveries r USING executions e WHERE e.id = r.execution_id AND e.state <> 'INDETERMINATE';

-- name: RecoveryGetMany :many
SELECT r.* FROM recoveries r JOIN executions e ON e.id = r.execution_id
WHERE e.tenant_id = @tenant_id AND r.execution_id = ANY (@ids::uuid[]);
