-- What the sequencer caches of a tenant, until its configuration version moves.

-- name: ConfigTenant :one
SELECT h.config_version, t.approval_seconds, t.send_seconds, t.act_seconds, t.report_seconds,
    t.max_pending_approvals, t.max_open_grants
FROM tenants t JOIN heads h ON h.tenant_id = t.id
WHERE t.id = @tenant_id;

-- ConfigTokens includes tokens that have lately expired, since a request made
-- with one may still be held.
-- name: ConfigTokens :many
SELECT t.id, t.expires_at, a.id AS agent_id, a.name, a.groups, a.paths, a.space_id, s.name AS space
FROM tokens t JOIN agents a ON a.id = t.principal_id JOIN spaces s ON s.id = a.space_id
WHERE t.tenant_id = @tenant_id AND t.kind = 'agent' AND t.revoked_at IS NULL AND a.disabled_at IS NULL
    AND t.expires_at > now() - interval '2 days';

-- name: ConfigApprovers :many
SELECT id, approver_spaces, approver_groups FROM people
WHERE tenant_id = @tenant_id AND removed_at IS NULL AND 'HUMAN_APPROVER' = ANY (roles);

-- name: ConfigAccounts :many
SELECT * FROM accounts WHERE tenant_id = @tenant_id;

-- name: ConfigSources :many
SELECT id, name, account_ids, agent_ids, attests_liveness, revoked_at FROM sources WHERE tenant_id = @tenant_id;

-- name: ConfigStops :many
SELECT scope, subject FROM stops WHERE tenant_id = @tenant_id;

-- name: ConfigBundles :many
SELECT space_id, hash, files FROM bundles WHERE tenant_id = @tenant_id AND state = 'ACTIVE';

-- name: ConfigAccount :one
SELECT * FROM accounts WHERE tenant_id = @tenant_id AND id = @id;
