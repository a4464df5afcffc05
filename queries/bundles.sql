-- name: BundleCreateIfNew :execrows
INSERT INTO bundles (id, tenant_id, space_id, hash, files, state, created_by)
VALUES (@id, @tenant_id, @space_id, @hash, @files, 'DRAFT', @created_by)
ON CONFLICT (space_id, hash) DO NOTHING;

-- The next four select the same columns, and leave out the files, which may be large.
-- name: BundleGet :one
SELECT id, space_id, hash, state, git_commit, created_by, created_at, activated_at FROM bundles
WHERE tenant_id = @tenant_id AND id = @id;

-- name: BundleGetIfActive :one
SELECT id, space_id, hash, state, git_commit, created_by, created_at, activated_at FROM bundles
WHERE tenant_id = @tenant_id AND space_id = @space_id AND state = 'ACTIVE';

-- Two rows are enough to show that a prefix is ambiguous.
-- name: BundleFindByHashPrefix :many
SELECT id, space_id, hash, state, git_commit, created_by, created_at, activated_at FROM bundles
WHERE tenant_id = @tenant_id AND space_id = @space_id AND starts_with(hash, @prefix::text) LIMIT 2;

-- name: BundlePage :many
SELECT id, space_id, hash, state, git_commit, created_by, created_at, activated_at FROM bundles
WHERE tenant_id = @tenant_id AND space_id = @space_id AND id < @before ORDER BY id DESC LIMIT @size;

-- name: BundleGetFiles :one
SELECT files FROM bundles WHERE tenant_id = @tenant_id AND id = @id;

-- name: BundleValidateIfDraft :execrows
UPDATE bundles SET state = 'VALIDATED' WHERE tenant_id = @tenant_id AND id = @id AND state = 'DRAFT';

-- name: BundleRetireActive :exec
UPDATE bundles SET state = 'VALIDATED' WHERE tenant_id = @tenant_id AND space_id = @space_id AND state = 'ACTIVE';

-- A rollback that names no commit keeps the one that the same content came from.
-- name: BundleActivate :exec
UPDATE bundles SET state = 'ACTIVE', activated_at = @now::timestamptz, git_commit = coalesce(nullif(@git_commit::text, ''), git_commit)
WHERE tenant_id = @tenant_id AND id = @id;

-- BundleNames lists, by kind, what a space's bundle may refer to. A resource is
-- listed under the name that rules see if it answers to one of the names asked
-- for, so that a rule which uses another of its names can be told the right one.
-- name: BundleNames :many
WITH named AS (
    SELECT r.account_id, coalesce(r.hostname, r.username, r.provider_id) AS name FROM resources r
    WHERE r.tenant_id = @tenant_id
      AND (r.hostname = ANY(@resources::text[]) OR r.short_name = ANY(@resources::text[]) OR r.username = ANY(@resources::text[]))
    UNION
    SELECT r.account_id, coalesce(r.hostname, r.username, r.provider_id) FROM resources r
    WHERE r.provider_id = ANY(@resources::text[]) AND r.tenant_id = @tenant_id
)
SELECT 'agent'::text AS kind, a.name::text AS name FROM agents a WHERE a.tenant_id = @tenant_id
UNION SELECT 'group', unnest(a.groups) FROM agents a WHERE a.tenant_id = @tenant_id
UNION SELECT 'space', s.name FROM spaces s WHERE s.tenant_id = @tenant_id
UNION SELECT 'signal source', s.name FROM sources s WHERE s.tenant_id = @tenant_id AND s.kind = 'signal' AND s.revoked_at IS NULL
UNION SELECT 'approver group', unnest(p.approver_groups) FROM people p
    WHERE p.tenant_id = @tenant_id AND p.removed_at IS NULL AND 'HUMAN_APPROVER' = ANY(p.roles)
      AND (cardinality(p.approver_spaces) = 0 OR @space_id::uuid = ANY(p.approver_spaces))
UNION SELECT c.resource_type, named.name FROM named JOIN accounts c ON c.id = named.account_id
ORDER BY name;

-- name: BundleListActive :many
SELECT space_id, hash FROM bundles WHERE tenant_id = @tenant_id AND state = 'ACTIVE';
