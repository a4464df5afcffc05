-- InstallationClaim returns the fingerprint of the first key ever offered.
-- name: InstallationClaim :one
INSERT INTO installation (key_fingerprint) VALUES (@key_fingerprint)
ON CONFLICT (only_row) DO UPDATE SET only_row = true
RETURNING key_fingerprint;
