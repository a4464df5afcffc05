-- name: SpaceCreate :one
INSERT INTO spaces (id, tenant_id, name) VALUES (@id, @tenant_id, @name)
ON CONFLICT (tenant_id, name) DO NOTHING RETURNING *;

-- name: SpaceFind :one
SELECT * FROM spaces WHERE tenant_id = @tenant_id AND (name = @ref OR id::text = lower(@ref));

-- name: SpaceGetMany :many
SELECT * FROM spaces WHERE tenant_id = @tenant_id AND id = ANY(@ids::uuid[]);

-- name: SpacePage :many
SELECT * FROM spaces WHERE tenant_id = @tenant_id AND name > @after ORDER BY name LIMIT @size;
