-- name: PersonCreate :one
INSERT INTO people (id, tenant_id, email, name, password_hash, roles, approver_spaces, approver_groups)
VALUES (@id, @tenant_id, @email, @name, @password_hash, @roles, @approver_spaces, @approver_groups)
ON CONFLICT (email) WHERE removed_at IS NULL DO NOTHING RETURNING *;

-- name: PersonFind :one
SELECT * FROM people
WHERE tenant_id = @tenant_id AND removed_at IS NULL AND (email = lower(@ref) OR id::text = lower(@ref));

-- PersonGetByEmail and PersonGetIfSignedIn are how a sign-in learns its tenant.
-- name: PersonGetByEmail :one
SELECT * FROM people WHERE email = @email AND removed_at IS NULL;

-- name: PersonGetIfSignedIn :one
SELECT * FROM people WHERE id = @id AND session_epoch = @session_epoch AND removed_at IS NULL;

-- name: PersonPage :many
SELECT * FROM people WHERE tenant_id = @tenant_id AND removed_at IS NULL AND email > @after ORDER BY email LIMIT @size;

-- name: PersonCountOtherAdmins :one
SELECT count(*) FROM people WHERE tenant_id = @tenant_id AND id <> @id AND removed_at IS NULL AND 'ADMIN' = ANY(roles);

-- name: PersonUpdate :one
UPDATE people SET name = @name, roles = @roles, approver_spaces = @approver_spaces, approver_groups = @approver_groups
WHERE tenant_id = @tenant_id AND id = @id RETURNING *;

-- name: PersonSetPassword :exec
UPDATE people SET password_hash = @password_hash, session_epoch = session_epoch + 1
WHERE tenant_id = @tenant_id AND id = @id;

-- name: PersonEndSessions :exec
UPDATE people SET session_epoch = session_epoch + 1 WHERE tenant_id = @tenant_id AND id = @id;

-- name: PersonRemove :exec
UPDATE people SET removed_at = now(), password_hash = NULL WHERE tenant_id = @tenant_id AND id = @id;
