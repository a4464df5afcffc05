-- ResourceLockInventory makes a tenant's inventory writers take turns. Take it before the tenant's head.
-- name: ResourceLockInventory :one
SELECT clock_timestamp()::timestamptz AS now FROM pg_advisory_xact_lock(hashtextextended('inventory ' || (@tenant_id::uuid)::text, 0));

-- name: ResourceGet :one
SELECT * FROM resources WHERE tenant_id = @tenant_id AND id = @id;

-- name: ResourceGetByProviderIDs :many
SELECT r.id, r.provider_id, r.target_id, r.retired_at, r.records
FROM (SELECT unnest(@provider_ids::text[]) AS provider_id) n
CROSS JOIN LATERAL (SELECT * FROM resources WHERE account_id = @account_id AND resources.provider_id = n.provider_id LIMIT 1) r;

-- name: ResourceListRecords :many
SELECT id, provider_id, target_id, retired_at, records FROM resources
WHERE account_id = @account_id AND provider_id > @after ORDER BY provider_id LIMIT @most;

-- Arrays cannot carry nulls or other arrays, so the zero of each type stands
-- for null, and a list is one text with a line for each item.
-- name: ResourcePutMany :exec
INSERT INTO resources (
    tenant_id, account_id, id, target_id, provider_id, hostname, short_name, username, role, privilege_class, environment,
    criticality, tags, version, version_at, source_ids, observed_at, fresh_until, retired_at, records
)
SELECT @tenant_id, @account_id, unnest(@ids::uuid[]), unnest(@ids::uuid[]), unnest(@provider_ids::text[]),
    nullif(unnest(@hostnames::text[]), ''), nullif(split_part(unnest(@hostnames::text[]), '.', 1), ''), nullif(unnest(@usernames::text[]), ''),
    unnest(@roles::text[]), unnest(@privilege_classes::text[]), unnest(@environments::text[]),
    nullif(unnest(@criticalities::smallint[]), -1), string_to_array(unnest(@tags::text[]), chr(10)),
    nullif(unnest(@versions::text[]), ''), nullif(unnest(@version_ats::timestamptz[]), '0001-01-01Z'),
    string_to_array(unnest(@source_ids::text[]), chr(10))::uuid[], unnest(@observed_ats::timestamptz[]),
    nullif(unnest(@fresh_untils::timestamptz[]), '0001-01-01Z'), nullif(unnest(@retired_ats::timestamptz[]), '0001-01-01Z'),
    unnest(@records::bytea[])
ON CONFLICT (account_id, provider_id) DO UPDATE SET
    hostname = excluded.hostname, short_name = excluded.short_name, username = excluded.username, role = excluded.role,
    privilege_class = excluded.privilege_class, environment = excluded.environment, criticality = excluded.criticality,
    tags = excluded.tags, version = excluded.version, version_at = excluded.version_at, source_ids = excluded.source_ids,
    observed_at = excluded.observed_at, fresh_until = excluded.fresh_until, retired_at = excluded.retired_at, records = excluded.records;

-- name: ResourceListByTarget :many
SELECT id, account_id, retired_at FROM resources WHERE target_id = @target_id ORDER BY id;

-- name: ResourceSetTarget :exec
UPDATE resources SET target_id = @target_id WHERE id = ANY (@ids::uuid[]);

-- ResourceFindClaimed returns one of these resources whose target is claimed, and by which execution.
-- name: ResourceFindClaimed :one
SELECT coalesce(r.hostname, r.username, r.provider_id)::text AS name, e.number
FROM charges c JOIN resources r ON r.target_id = c.target_id JOIN executions e ON e.id = c.execution_id
WHERE c.state = 'UNRESOLVED' AND r.id = ANY (@ids::uuid[])
LIMIT 1;

-- name: ResourceListClaimed :many
SELECT r.id FROM charges c JOIN resources r ON r.target_id = c.target_id WHERE c.state = 'UNRESOLVED' AND r.account_id = @account_id;

-- name: ResourcePage :many
SELECT sqlc.embed(r), ARRAY(
    SELECT a.name || '/' || coalesce(o.hostname, o.username, o.provider_id)
    FROM resources o JOIN accounts a ON a.id = o.account_id WHERE o.target_id = r.target_id AND o.id <> r.id ORDER BY 1
)::text[] AS linked
FROM resources r
WHERE r.account_id = @account_id AND r.provider_id > @after
    AND (sqlc.narg(id)::uuid IS NULL OR r.id = sqlc.narg(id))
    AND (@name::text = '' OR r.provider_id = @name OR lower(@name) IN (r.hostname, r.short_name, r.username))
    AND (sqlc.narg(retired)::boolean IS NULL OR (r.retired_at IS NOT NULL) = sqlc.narg(retired))
    AND (NOT @unknown::boolean OR r.role = '' AND r.privilege_class = '')
    AND (@search::text = '' OR strpos(coalesce(r.hostname, r.username, ''), lower(@search)) > 0 OR strpos(lower(r.provider_id), lower(@search)) > 0)
ORDER BY r.provider_id LIMIT @size;

-- name: ResourceCountByAccount :many
SELECT a.id, count(r.id) FILTER (WHERE r.retired_at IS NULL) AS live, count(r.retired_at) AS retired,
    count(*) FILTER (WHERE r.retired_at IS NULL AND r.role = '' AND r.privilege_class = '') AS unknown,
    count(*) FILTER (WHERE r.retired_at IS NULL AND r.fresh_until <= now()) AS stale
FROM accounts a LEFT JOIN resources r ON r.account_id = a.id
WHERE a.tenant_id = @tenant_id AND a.id = ANY (@ids::uuid[])
GROUP BY a.id;

-- ResourceListLinkable returns these accounts' live resources, and all that are linked to them.
-- name: ResourceListLinkable :many
SELECT id, account_id, target_id, coalesce(hostname, username, '')::text AS name, (retired_at IS NULL)::boolean AS live
FROM resources
WHERE target_id IN (SELECT own.target_id FROM resources own WHERE own.account_id = ANY (@account_ids::uuid[]) AND own.retired_at IS NULL)
ORDER BY id;

-- name: ResourceSetTargetMany :exec
UPDATE resources SET target_id = n.target_id
FROM (SELECT unnest(@ids::uuid[]) AS id, unnest(@targets::uuid[]) AS target_id) n
WHERE resources.id = n.id;

-- name: ResourceListClaimedTargets :many
SELECT c.target_id, e.number FROM charges c JOIN executions e ON e.id = c.execution_id
WHERE c.state = 'UNRESOLVED' AND c.tenant_id = @tenant_id ORDER BY e.number;
