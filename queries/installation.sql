-- InstallationClaim returns the fingerprint of the first key ever offered.
-- name: InstallationClaim :one
INSERT INTO installation (key_fingerprint) VALUES (@key_fingerprint)
ON CONFLICT (only_row) DO UPDATE SET only_row = true
RETURNING key_fingerprint;

-- name: InstallationIsClaimed :one
SELECT EXISTS (SELECT FROM installation);

-- name: InstallationIsEmpty :one
SELECT NOT EXISTS (SELECT FROM tenants);

-- InstallationLock makes those who would set it up take turns.
-- name: InstallationLock :exec
SELECT pg_advisory_xact_lock(hashtextextended('setup', 0));
