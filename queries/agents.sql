-- name: AgentCreate :one
INSERT INTO agents (id, tenant_id, space_id, name, groups, paths, observing_since)
VALUES (@id, @tenant_id, @space_id, @name, @groups, @paths, @observing_since)
ON CONFLICT (tenant_id, name) DO NOTHING RETURNING *;

-- name: AgentFind :one
SELECT * FROM agents WHERE tenant_id = @tenant_id AND (name = @ref OR id::text = lower(@ref));

-- name: AgentPage :many
SELECT * FROM agents WHERE tenant_id = @tenant_id AND name > @after ORDER BY name LIMIT @size;

-- name: AgentUpdate :one
UPDATE agents SET space_id = @space_id, groups = @groups, paths = @paths, disabled_at = @disabled_at, observing_since = @observing_since
WHERE tenant_id = @tenant_id AND id = @id RETURNING *;
