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
UPDATE people SET password_hash = @password_hash, session_epoch = session_epoch + 1, link_digest = NULL
WHERE tenant_id = @tenant_id AND id = @id;

-- name: PersonEndSessions :exec
UPDATE people SET session_epoch = session_epoch + 1 WHERE tenant_id = @tenant_id AND id = @id;

-- name: PersonRemove :exec
UPDATE people SET removed_at = now(), password_hash = NULL, totp_secret = NULL, link_digest = NULL WHERE tenant_id = @tenant_id AND id = @id;

-- name: PersonSetLink :exec
UPDATE people SET link_digest = @link_digest, link_expires_at = @link_expires_at WHERE id = @id;

-- name: PersonGetByLink :one
SELECT * FROM people WHERE link_digest = @link_digest AND link_expires_at > now() AND removed_at IS NULL;

-- name: PersonSetTOTP :exec
UPDATE people SET totp_secret = @totp_secret, totp_step = NULL WHERE id = @id;

-- name: PersonUseTOTPIfNewer :execrows
UPDATE people SET totp_step = @step::bigint WHERE id = @id AND totp_secret = @totp_secret AND coalesce(totp_step, 0) < @step::bigint;

-- name: PersonGetBySubject :one
SELECT * FROM people WHERE tenant_id = @tenant_id AND sso_subject = @subject::text AND removed_at IS NULL;

-- PersonBindSubjectIfFree ties an address to the first subject that signs in with it.
-- name: PersonBindSubjectIfFree :one
UPDATE people SET sso_subject = @subject::text
WHERE tenant_id = @tenant_id AND email = @email AND sso_subject IS NULL AND removed_at IS NULL
RETURNING *;

-- name: PersonForgetSubjects :exec
UPDATE people SET sso_subject = NULL, session_epoch = session_epoch + 1 WHERE tenant_id = @tenant_id AND sso_subject IS NOT NULL;
