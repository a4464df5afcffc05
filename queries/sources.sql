-- name: SourceCreate :one
INSERT INTO sources (id, tenant_id, name, kind, rank, fresh_seconds, account_ids, agent_ids, attests_liveness)
VALUES (@id, @tenant_id, @name, @kind, @rank, @fresh_seconds, @account_ids, @agent_ids, @attests_liveness)
ON CONFLICT DO NOTHING
RETURNING *;

-- name: SourceGetByRef :one
SELECT * FROM sources WHERE tenant_id = @tenant_id AND (name = @ref::text OR id::text = lower(@ref::text));

-- name: SourceListAll :many
SELECT * FROM sources WHERE tenant_id = @tenant_id ORDER BY name;

-- name: SourceUpdate :one
UPDATE sources
SET rank = @rank, fresh_seconds = @fresh_seconds, account_ids = @account_ids, agent_ids = @agent_ids, attests_liveness = @attests_liveness
WHERE tenant_id = @tenant_id AND id = @id
RETURNING *;

-- name: SourceRevoke :one
UPDATE sources SET revoked_at = coalesce(revoked_at, now()) WHERE tenant_id = @tenant_id AND id = @id RETURNING *;
