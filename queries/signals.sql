-- SignalFindSubjects finds live resources. The caller has checked that the accounts are the tenant's.
-- name: SignalFindSubjects :many
SELECT (n.position - 1)::int AS lookup, r.id
FROM (
    SELECT unnest(@account_ids::uuid[]) AS account_id, unnest(@provider_ids::text[]) AS provider_id,
        generate_subscripts(@account_ids::uuid[], 1) AS position
) n
CROSS JOIN LATERAL (
    SELECT held.id FROM resources held WHERE held.account_id = n.account_id AND held.provider_id = n.provider_id AND held.retired_at IS NULL LIMIT 1
) r;

-- SignalAddMany numbers the records in the order given, and returns those that
-- were new. It inserts in the order of their keys, so that two batches which
-- overlap cannot deadlock.
-- name: SignalAddMany :many
INSERT INTO signals (
    id, source_id, received_at, source_event_id, resource_id, digest, verdict, confidence,
    producer_name, producer_version, observed_at, expires_at, details
)
SELECT n.id, @source_id::uuid, @received_at::timestamptz, n.event_id, n.resource_id, n.digest, n.verdict, n.confidence,
    n.producer_name, n.producer_version, n.observed_at, nullif(n.expires_at, '0001-01-01Z'), n.details
FROM (
    SELECT nextval('signal_ids') AS id, given.* FROM (
        SELECT unnest(@event_ids::text[]) AS event_id, unnest(@resources::uuid[]) AS resource_id, unnest(@digests::uuid[]) AS digest,
            unnest(@verdicts::text[]) AS verdict, unnest(@confidences::smallint[]) AS confidence,
            unnest(@producer_names::text[]) AS producer_name, unnest(@producer_versions::text[]) AS producer_version,
            unnest(@observed_ats::timestamptz[]) AS observed_at, unnest(@expires_ats::timestamptz[]) AS expires_at, unnest(@details::bytea[]) AS details
    ) given
) n
ORDER BY n.event_id COLLATE "C"
ON CONFLICT DO NOTHING
RETURNING source_event_id;

-- name: SignalGetMany :many
SELECT s.source_event_id, s.digest, s.received_at
FROM (SELECT unnest(@event_ids::text[]) AS event_id) n
CROSS JOIN LATERAL (SELECT * FROM signals o WHERE o.source_event_id = n.event_id AND o.source_id = @source_id LIMIT 1) s;

-- SignalPage merges the newest of each source, so it reads a page a source however many rows there are.
-- name: SignalPage :many
SELECT o.id, o.source_id, s.name AS source_name, o.resource_id, coalesce(r.hostname, r.username, r.provider_id)::text AS resource_name,
    a.name AS account, o.source_event_id, o.verdict, o.confidence::int AS confidence, o.producer_name, o.producer_version, o.observed_at, o.received_at, o.expires_at
FROM sources s
CROSS JOIN LATERAL (
    SELECT * FROM signals n
    WHERE n.source_id = s.id AND n.id > 0 AND (n.received_at, n.id) < (@before::timestamptz, @before_id::bigint)
    ORDER BY n.received_at DESC, n.id DESC LIMIT @size
) o
CROSS JOIN LATERAL (SELECT * FROM resources held WHERE held.id = o.resource_id LIMIT 1) r
JOIN accounts a ON a.id = r.account_id
WHERE s.tenant_id = @tenant_id AND (sqlc.narg(source_id)::uuid IS NULL OR s.id = sqlc.narg(source_id))
ORDER BY o.received_at DESC, o.id DESC LIMIT @size;

-- name: SignalPageByTargets :many
SELECT o.id, o.source_id, s.name AS source_name, o.resource_id, coalesce(r.hostname, r.username, r.provider_id)::text AS resource_name,
    a.name AS account, o.source_event_id, o.verdict, o.confidence::int AS confidence, o.producer_name, o.producer_version, o.observed_at, o.received_at, o.expires_at
FROM resources r
CROSS JOIN LATERAL (
    SELECT * FROM signals n
    WHERE n.resource_id = r.id AND (sqlc.narg(source_id)::uuid IS NULL OR n.source_id = sqlc.narg(source_id))
        AND (n.received_at, n.id) < (@before::timestamptz, @before_id::bigint)
    ORDER BY n.received_at DESC, n.id DESC LIMIT @size
) o
JOIN sources s ON s.id = o.source_id
JOIN accounts a ON a.id = r.account_id
WHERE r.tenant_id = @tenant_id AND r.target_id = ANY (@targets::uuid[])
ORDER BY o.received_at DESC, o.id DESC LIMIT @size;

-- SignalPrune looks at a source's next few old signals, deletes those that are
-- not its newest of their resource, and returns the last that it looked at.
-- name: SignalPrune :one
WITH examined AS MATERIALIZED (
    SELECT o.source_event_id, o.id, o.received_at, o.resource_id FROM signals o
    WHERE o.source_id = @source_id AND o.id > 0 AND (o.received_at, o.id) > (@after::timestamptz, @after_id::bigint)
        AND o.received_at < now() - make_interval(secs => @keep_seconds::float8)
    ORDER BY o.received_at, o.id LIMIT @most
), deleted AS (
    DELETE FROM signals WHERE signals.source_id = @source_id AND signals.source_event_id = ANY (ARRAY(
        SELECT e.source_event_id FROM examined e WHERE e.id <> (
            SELECT n.id FROM signals n WHERE n.resource_id = e.resource_id AND n.source_id = @source_id
            ORDER BY least(n.observed_at, n.received_at) DESC, n.id DESC LIMIT 1
        )
    ))
)
SELECT x.received_at, x.id FROM examined x ORDER BY x.received_at DESC, x.id DESC LIMIT 1;
