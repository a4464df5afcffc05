-- name: SendInsertMany :batchexec
INSERT INTO sends (account_id, at) SELECT unnest(@account_ids::uuid[]), @at;

-- name: SendCount :one
SELECT count(*) FILTER (WHERE s.at > sqlc.arg(now)::timestamptz - interval '1 minute') AS last_minute, count(*) AS last_hour,
    coalesce(min(s.at) FILTER (WHERE s.at > sqlc.arg(now)::timestamptz - interval '1 minute'), sqlc.arg(now))::timestamptz AS first_of_minute,
    coalesce(min(s.at), sqlc.arg(now))::timestamptz AS first_of_hour
FROM sends s WHERE s.account_id = @account_id::uuid AND s.at > sqlc.arg(now)::timestamptz - interval '1 hour';

-- name: SendCountQueued :many
SELECT e.space_id, e.agent_id, e.action, count(*) FROM executions e
WHERE (e.approval_state = 'APPROVED' AND e.path = 'execute') IS TRUE
    AND (SELECT r.account_id FROM resources r WHERE r.id = e.resource_id) = @account_id::uuid
GROUP BY 1, 2, 3;

-- SendListQueued lists the approved requests that wait for a send rate, soonest deadline first.
-- name: SendListQueued :many
SELECT e.id, e.tenant_id, (SELECT r.account_id FROM resources r WHERE r.id = e.resource_id)::uuid AS account_id
FROM executions e WHERE (e.approval_state = 'APPROVED' AND e.path = 'execute') IS TRUE ORDER BY e.due_at;

-- name: SendPrune :exec
DELETE FROM sends WHERE at < now() - interval '2 hours';
