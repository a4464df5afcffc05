-- What the sequencer caches of a tenant, until its configuration version moves.

-- name: ConfigTenant :one
SELECT h.config_version, t.approval_seconds, t.send_seconds, t.act_seconds, t.report_seconds,
    t.max_pending_approvals, t.max_open_grants
FROM tenants t JOIN heads h ON h.tenant_id = t.id
WHERE t.id = @tenant_id;

-- ConfigTokens includes tokens that have lately expired, since a request made
-- with one may still be held.
-- name: ConfigTokens :many
SELECT id, expires_at, principal_id FROM tokens
WHERE tenant_id = @tenant_id AND kind = 'agent' AND revoked_at IS NULL AND expires_at > now() - interval '2 days';

-- name: ConfigAgents :many
SELECT a.id, a.name, a.groups, a.paths, a.observing_since, a.space_id, s.name AS space
FROM agents a JOIN spaces s ON s.id = a.space_id WHERE a.tenant_id = @tenant_id AND a.disabled_at IS NULL;

-- name: ConfigPeople :many
SELECT id, 'ADMIN' = ANY (roles) AS admin, 'HUMAN_APPROVER' = ANY (roles) AS approver, approver_spaces, approver_groups FROM people
WHERE tenant_id = @tenant_id AND removed_at IS NULL AND roles && '{ADMIN,HUMAN_APPROVER}';

-- name: ConfigSurges :many
SELECT * FROM surges WHERE tenant_id = @tenant_id AND confirmed_at IS NOT NULL AND ended_at IS NULL;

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
