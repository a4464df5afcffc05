-- name: SourceCreate :one
INSERT INTO sources (id, tenant_id, name, kind, rank, fresh_seconds, account_ids, agent_ids, attests_liveness)
VALUES (@id, @tenant_id, @name, @kind, @rank, @fresh_seconds, @account_ids, @agent_ids, @attests_liveness)
ON CONFLICT DO NOTHING
RETURNING *;

-- name: SourceGetByRef :one
SELECT * FROM sources WHERE tenant_id = @tenant_id AND (name = @ref::text OR id::text = lower(@ref::text));

-- name: SourceListAll :many
SELECT * FROM sources WHERE tenant_id = @tenant_id ORDER BY name;

-- name: SourceUpdate :one
UPDATE sources
SET rank = @rank, fresh_seconds = @fresh_seconds, account_ids = @account_ids, agent_ids = @agent_ids, attests_liveness = @attests_liveness
WHERE tenant_id = @tenant_id AND id = @id
RETURNING *;

-- name: SourceRevoke :one
UPDATE sources SET revoked_at = coalesce(revoked_at, now()) WHERE tenant_id = @tenant_id AND id = @id RETURNING *;

-- name: SourceNoteWrite :exec
INSERT INTO source_writes (source_id, at) VALUES (@source_id, now()) ON CONFLICT (source_id) DO UPDATE SET at = excluded.at;

-- SourcePage gives a time that is missing as Go's zero.
-- name: SourcePage :many
SELECT sqlc.embed(s), now()::timestamptz AS now,
    ARRAY(SELECT a.name FROM accounts a WHERE a.id = ANY (s.account_ids) ORDER BY a.name)::text[] AS accounts,
    ARRAY(SELECT a.name FROM agents a WHERE a.id = ANY (s.agent_ids) ORDER BY a.name)::text[] AS agents,
    coalesce(
        (SELECT w.at FROM source_writes w WHERE w.source_id = s.id),
        (SELECT max(o.received_at) FROM signals o WHERE o.source_id = s.id AND o.id > 0),
        '0001-01-01Z'
    )::timestamptz AS last_wrote_at,
    coalesce((
        SELECT max(t.expires_at) FROM tokens t
        WHERE t.tenant_id = s.tenant_id AND t.principal_id = s.id AND t.revoked_at IS NULL AND s.revoked_at IS NULL
    ), '0001-01-01Z')::timestamptz AS token_expires_at
FROM sources s
WHERE s.tenant_id = @tenant_id AND s.name > @after AND (sqlc.narg(id)::uuid IS NULL OR s.id = sqlc.narg(id))
ORDER BY s.name LIMIT @size;

-- SourceGetWithAccounts gives a row for each account in a source's scope, or one with none.
-- name: SourceGetWithAccounts :many
SELECT s.kind, now()::timestamptz AS now, a.id AS account_id, a.name, a.provider, a.resource_type
FROM sources s
LEFT JOIN accounts a ON a.tenant_id = s.tenant_id AND (s.account_ids = '{}' OR a.id = ANY (s.account_ids))
WHERE s.tenant_id = @tenant_id AND s.id = @id
ORDER BY a.name;

-- name: SourceListSignalling :many
SELECT id FROM sources WHERE kind = 'signal' ORDER BY id;
