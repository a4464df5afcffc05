-- name: StopCreate :exec
INSERT INTO stops (tenant_id, scope, subject, reason, created_by, created_at)
VALUES (@tenant_id, @scope, @subject, @reason, @created_by, @created_at);

-- name: StopGet :one
SELECT * FROM stops WHERE tenant_id = @tenant_id AND scope = @scope AND subject = @subject;

-- name: StopDelete :one
DELETE FROM stops WHERE tenant_id = @tenant_id AND scope = @scope AND subject = @subject RETURNING *;

-- name: StopPage :many
SELECT * FROM stops WHERE tenant_id = @tenant_id AND scope || '/' || subject > @after::text
ORDER BY scope || '/' || subject LIMIT @size;

-- StopListBundleFiles gives the active bundles, whose actions can be stopped.
-- name: StopListBundleFiles :many
SELECT files FROM bundles WHERE tenant_id = @tenant_id AND state = 'ACTIVE';
