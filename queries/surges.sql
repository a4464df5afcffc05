-- name: SurgeCreate :one
INSERT INTO surges (id, tenant_id, space_id, limit_id, limit_hash, usual_max, max, seconds, reason, proposer_id, proposer, proposed_at, lapses_at)
VALUES (@id, @tenant_id, @space_id, @limit_id, @limit_hash, @usual_max, @max, @seconds, @reason, @proposer_id, @proposer, @proposed_at, @lapses_at)
RETURNING *;

-- name: SurgeFind :one
SELECT * FROM surges WHERE tenant_id = @tenant_id AND id::text = lower(@ref);

-- name: SurgePage :many
SELECT * FROM surges
WHERE tenant_id = @tenant_id AND (sqlc.narg(before)::uuid IS NULL OR id < sqlc.narg(before))
    AND (NOT @open::boolean OR ended_at IS NULL AND lapses_at > now())
    AND coalesce(space_id = ANY (nullif(@visible_spaces::uuid[], '{}')), true)
ORDER BY id DESC LIMIT @size;

-- name: SurgeConfirm :one
UPDATE surges SET confirmer_id = @confirmer_id, confirmer = @confirmer, confirmed_at = @confirmed_at, lapses_at = @lapses_at
WHERE id = @id RETURNING *;

-- name: SurgeEndIfOpen :one
UPDATE surges SET ended_at = least(@ended_at::timestamptz, lapses_at), ended_by = @ended_by WHERE id = @id AND ended_at IS NULL RETURNING *;

-- name: SurgeListLapsed :many
SELECT id, tenant_id FROM surges WHERE ended_at IS NULL AND lapses_at <= now();
