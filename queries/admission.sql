-- What the sequencer reads of the fact tables. Every subquery here is one that
-- PostgreSQL cannot flatten into a join, so each stays an index lookup however
-- small the tables were when it was planned. A null time is given as Go's zero.

-- name: AdmissionFindResources :batchmany
SELECT (n.position - 1)::int AS lookup,
    r.id, r.account_id, r.provider_id, r.target_id, coalesce(r.hostname, r.username, r.provider_id)::text AS name,
    r.role, r.privilege_class, r.environment, r.criticality, r.tags, r.source_ids, r.observed_at, r.fresh_until,
    coalesce((
        SELECT v.version FROM resource_versions v
        WHERE v.resource_id = r.id AND (r.version IS NULL OR r.version_at IS NULL OR r.version_at <= v.at)
    ), r.version, '')::text AS version,
    ARRAY(
        SELECT e.id FROM executions e
        WHERE e.resource_id = r.id AND e.state IN ('PENDING_APPROVAL', 'DISPATCH_COMMITTED', 'INDETERMINATE')
    )::uuid[] AS unfinished,
    coalesce(i.status, '')::text AS incident_status,
    coalesce(i.severity, '')::text AS incident_severity,
    coalesce(i.source_id, '00000000-0000-0000-0000-000000000000')::uuid AS incident_source_id,
    coalesce(i.observed_at, '0001-01-01Z')::timestamptz AS incident_observed_at,
    coalesce(i.fresh_until, '0001-01-01Z')::timestamptz AS incident_fresh_until
FROM (
    SELECT unnest(@kinds::text[]) AS kind, unnest(@names::text[]) AS name, unnest(@incidents::text[]) AS incident,
        generate_subscripts(@kinds::text[], 1) AS position
) n
CROSS JOIN LATERAL (
    SELECT * FROM (
        SELECT * FROM resources a WHERE n.kind = 'hostname' AND a.tenant_id = @tenant_id AND a.hostname = n.name
        UNION ALL
        SELECT * FROM resources b WHERE n.kind = 'short_name' AND b.tenant_id = @tenant_id AND b.short_name = n.name
        UNION ALL
        SELECT * FROM resources c WHERE n.kind = 'username' AND c.tenant_id = @tenant_id AND c.username = n.name
        UNION ALL
        SELECT d.* FROM accounts CROSS JOIN LATERAL (
            SELECT * FROM resources held WHERE held.account_id = accounts.id AND held.provider_id = n.name LIMIT 1
        ) d
        WHERE n.kind = 'provider_id' AND accounts.tenant_id = @tenant_id
        UNION ALL
        SELECT * FROM resources f
        WHERE n.kind = 'canonical' AND f.tenant_id = @tenant_id AND f.id = CASE WHEN n.kind = 'canonical' THEN n.name::uuid END
    ) found
    WHERE found.retired_at IS NULL
    LIMIT @most::int
) r
LEFT JOIN LATERAL (
    SELECT named.* FROM incidents named
    WHERE n.incident <> '' AND named.tenant_id = @tenant_id AND named.name = n.incident AND (
        SELECT true FROM resources linked
        WHERE linked.target_id = r.target_id AND (
            SELECT true FROM incident_resources covered WHERE covered.incident_id = named.id AND covered.resource_id = linked.id
        )
        LIMIT 1
    )
    LIMIT 1
) i ON true;

-- AdmissionFindSignals gives a source's newest word on any resource of a target.
-- name: AdmissionFindSignals :many
SELECT (n.position - 1)::int AS lookup, s.account_id, s.source_event_id, s.verdict, s.confidence,
    s.producer_name, s.producer_version, s.observed_at, s.received_at, s.expires_at
FROM (
    SELECT unnest(@target_ids::uuid[]) AS target_id, unnest(@source_ids::uuid[]) AS source_id,
        generate_subscripts(@target_ids::uuid[], 1) AS position
) n
CROSS JOIN LATERAL (
    SELECT r.account_id, newest.*
    FROM resources r CROSS JOIN LATERAL (
        SELECT * FROM signals o WHERE o.resource_id = r.id AND o.source_id = n.source_id
        ORDER BY least(o.observed_at, o.received_at) DESC, o.id DESC LIMIT 1
    ) newest
    WHERE r.target_id = n.target_id AND r.retired_at IS NULL
    ORDER BY least(newest.observed_at, newest.received_at) DESC, newest.id DESC LIMIT 1
) s;
