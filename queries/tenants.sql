-- name: TenantCreate :one
INSERT INTO tenants (id, name) VALUES (@id, @name) ON CONFLICT (name) DO NOTHING RETURNING *;

-- name: TenantGet :one
SELECT * FROM tenants WHERE id = @id;

-- name: TenantFind :one
SELECT * FROM tenants WHERE name = @ref OR id::text = lower(@ref);

-- name: TenantSetSettings :one
UPDATE tenants SET approval_seconds = @approval_seconds, send_seconds = @send_seconds, act_seconds = @act_seconds,
    report_seconds = @report_seconds, max_pending_approvals = @max_pending_approvals, max_open_grants = @max_open_grants
WHERE id = @id RETURNING *;

-- TenantListFitting returns enough to tell whether a name, or none, picks out one tenant.
-- name: TenantListFitting :many
SELECT id, name FROM tenants WHERE @ref::text IN ('', name) OR id::text = lower(@ref) ORDER BY name LIMIT 2;
