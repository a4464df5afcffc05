-- name: SigningKeyGetByName :one
SELECT * FROM signing_keys WHERE tenant_id = @tenant_id AND owner_id = @owner_id AND key_id = @key_id;

-- name: SigningKeyCreate :one
INSERT INTO signing_keys (id, tenant_id, owner_kind, owner_id, key_id, algorithm, public_key, may_refund)
VALUES (@id, @tenant_id, @owner_kind, @owner_id, @key_id, @algorithm, @public_key, @may_refund)
ON CONFLICT DO NOTHING
RETURNING *;

-- name: SigningKeyFind :many
SELECT * FROM signing_keys WHERE tenant_id = @tenant_id AND (key_id = @ref::text OR id::text = lower(@ref::text)) ORDER BY id;

-- name: SigningKeyRetire :one
UPDATE signing_keys SET retired_at = now() WHERE tenant_id = @tenant_id AND id = @id RETURNING *;

-- name: SigningKeyPage :many
SELECT * FROM signing_keys
WHERE tenant_id = @tenant_id AND (sqlc.narg(owner_id)::uuid IS NULL OR owner_id = sqlc.narg(owner_id))
    AND (@include_retired::boolean OR retired_at IS NULL) AND (sqlc.narg(before)::uuid IS NULL OR id < sqlc.narg(before))
ORDER BY id DESC LIMIT @size;
