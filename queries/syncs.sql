-- name: SyncPrepare :exec
INSERT INTO syncs (account_id) SELECT a.id FROM accounts a
WHERE a.connector = ANY (@connectors::text[]) AND NOT EXISTS (SELECT FROM syncs s WHERE s.account_id = a.id)
ON CONFLICT DO NOTHING;

-- SyncTakeDue starts an attempt for each account that is due, was edited, or whose last attempt died.
-- name: SyncTakeDue :many
UPDATE syncs s SET attempt = s.attempt + 1, revision = a.revision, due_at = now() + interval '1 hour', alive_until = now() + interval '30 seconds'
FROM accounts a
WHERE a.id = s.account_id AND a.connector = ANY (@connectors::text[])
    AND coalesce(s.alive_until <= now(), s.due_at <= now() OR s.revision <> a.revision)
RETURNING a.tenant_id, s.account_id, s.attempt;

-- name: SyncKeepAlive :execrows
UPDATE syncs SET alive_until = now() + interval '30 seconds' WHERE account_id = @account_id AND attempt = @attempt AND alive_until IS NOT NULL;

-- SyncFinish brings the next attempt forward after a failure.
-- name: SyncFinish :exec
UPDATE syncs SET alive_until = NULL, finished_at = now(), problem = @problem,
    listed = @listed, added = @added, changed = @changed, retired = @retired,
    succeeded_at = CASE WHEN @succeeded::boolean THEN now() ELSE succeeded_at END,
    due_at = CASE WHEN @succeeded::boolean THEN due_at ELSE least(due_at, now() + interval '5 minutes') END
WHERE account_id = @account_id AND attempt = @attempt;

-- name: SyncRequest :exec
INSERT INTO syncs (account_id) VALUES (@account_id) ON CONFLICT (account_id) DO UPDATE SET due_at = now();

-- SyncGet counts an attempt that is about to start as running.
-- name: SyncGet :one
SELECT coalesce(s.alive_until IS NOT NULL OR s.due_at <= now() OR s.revision <> a.revision, true)::boolean AS running,
    s.due_at, s.finished_at, s.succeeded_at, coalesce(s.problem, '')::text AS problem, coalesce(s.listed, 0)::integer AS listed,
    coalesce(s.added, 0)::integer AS added, coalesce(s.changed, 0)::integer AS changed, coalesce(s.retired, 0)::integer AS retired
FROM accounts a LEFT JOIN syncs s ON s.account_id = a.id WHERE a.tenant_id = @tenant_id AND a.id = @account_id;
