-- name: TokenCreate :one
INSERT INTO tokens (id, tenant_id, kind, principal_id, digest, label, created_at, expires_at)
VALUES (@id, @tenant_id, @kind, @principal_id, @digest, @label, @created_at, @expires_at) RETURNING *;

-- TokenAuthenticate finds a live token whose holder is live too.
-- name: TokenAuthenticate :one
SELECT t.id, t.tenant_id, t.kind, t.principal_id, t.expires_at,
    coalesce(a.name, s.name, p.email)::text AS name, coalesce(p.roles, '{}')::text[] AS roles
FROM tokens t
LEFT JOIN agents a ON t.kind = 'agent' AND a.id = t.principal_id AND a.disabled_at IS NULL
LEFT JOIN sources s ON t.kind = 'source' AND s.id = t.principal_id AND s.revoked_at IS NULL
LEFT JOIN people p ON t.kind IN ('personal', 'ci') AND p.id = t.principal_id AND p.removed_at IS NULL
WHERE t.digest = @digest AND t.revoked_at IS NULL AND t.expires_at > now() AND coalesce(a.id, s.id, p.id) IS NOT NULL;

-- name: TokenGet :one
SELECT * FROM tokens WHERE tenant_id = @tenant_id AND id = @id;

-- name: TokenFindSource :one
SELECT id, name FROM sources
WHERE tenant_id = @tenant_id AND revoked_at IS NULL AND (name = @ref OR id::text = lower(@ref));

-- TokenPage lists the newest first, since ids rise with time.
-- name: TokenPage :many
SELECT * FROM tokens
WHERE tenant_id = @tenant_id
    AND (sqlc.narg(before)::uuid IS NULL OR id < sqlc.narg(before))
    AND (sqlc.narg(principal_id)::uuid IS NULL OR principal_id = sqlc.narg(principal_id))
    AND (sqlc.narg(kind)::text IS NULL OR kind = sqlc.narg(kind))
    AND (@include_ended::boolean OR (revoked_at IS NULL AND expires_at > now()))
ORDER BY id DESC LIMIT @size;

-- name: TokenShorten :one
UPDATE tokens SET expires_at = least(expires_at, @expires_at) WHERE tenant_id = @tenant_id AND id = @id RETURNING *;

-- name: TokenRevoke :one
UPDATE tokens SET revoked_at = now() WHERE tenant_id = @tenant_id AND id = @id RETURNING *;

-- name: TokenRevokeByHolder :exec
UPDATE tokens SET revoked_at = now() WHERE tenant_id = @tenant_id AND principal_id = @principal_id AND revoked_at IS NULL;

-- name: TokenShortenByHolder :many
UPDATE tokens SET expires_at = @expires_at
WHERE tenant_id = @tenant_id AND principal_id = @principal_id AND revoked_at IS NULL AND expires_at > @expires_at
RETURNING id;
