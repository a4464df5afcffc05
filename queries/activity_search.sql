-- These find the numbers of a page of executions through an index, for ActivityPage to read.

-- ActivityNumberAt is the number of the first execution made at or after a time.
-- name: ActivityNumberAt :one
SELECT first_execution_at(@tenant_id, @moment::timestamptz)::bigint;

-- ActivityFindByFacets steps through the index to each combination that exists, and takes the newest few of each that fits.
-- name: ActivityFindByFacets :many
WITH RECURSIVE facets AS (
    (SELECT x.space_id, x.agent_id, x.action, x.state FROM execution_keys x WHERE x.tenant_id = @tenant_id
        ORDER BY x.space_id, x.agent_id, x.action, x.state LIMIT 1)
    UNION ALL
    SELECT following.space_id, following.agent_id, following.action, following.state FROM facets CROSS JOIN LATERAL (
        -- An equality on the tenant here would make the scan start from the tenant's first entry.
        SELECT y.tenant_id, y.space_id, y.agent_id, y.action, y.state FROM execution_keys y
        WHERE (y.tenant_id, y.space_id, y.agent_id, y.action, y.state) > (@tenant_id, facets.space_id, facets.agent_id, facets.action, facets.state)
        ORDER BY y.tenant_id, y.space_id, y.agent_id, y.action, y.state LIMIT 1
    ) following WHERE following.tenant_id = @tenant_id
)
SELECT found.number::bigint FROM (
    SELECT f.space_id, f.agent_id, f.action, f.state, newest.number FROM facets f CROSS JOIN LATERAL (
        -- Ordering by state too means that no other index can serve this.
        SELECT e.number FROM execution_keys e
        WHERE e.tenant_id = @tenant_id AND e.space_id = f.space_id AND e.agent_id = f.agent_id AND e.action = f.action
            AND e.state BETWEEN f.state AND f.state AND e.number < @high::bigint
        ORDER BY e.state DESC, e.number DESC LIMIT @size
    ) newest
    UNION ALL
    SELECT u.space_id, u.agent_id, u.action, u.state, u.number FROM uncounted_executions(@tenant_id) u WHERE u.number < @high::bigint
) found
WHERE (coalesce(cardinality(@spaces::uuid[]), 0) = 0 OR found.space_id = ANY (@spaces::uuid[]))
    AND (sqlc.narg(agent_id)::uuid IS NULL OR found.agent_id = sqlc.narg(agent_id)::uuid)
    AND (@only_action::text = '' OR found.action = @only_action::text)
    AND (coalesce(cardinality(@states::text[]), 0) = 0 OR found.state = ANY (@states::text[]))
ORDER BY found.number DESC LIMIT @size;

-- ActivityFindByName orders by whole keys, so that only the index of each name can serve it.
-- name: ActivityFindByName :many
SELECT found.number::bigint FROM (
    (SELECT newest.number FROM unnest(@states::text[]) AS asked (state) CROSS JOIN LATERAL (
        SELECT t.number FROM execution_keys t
        WHERE t.tenant_id = @tenant_id AND t.label = lower(split_part(@search::text, '.', 1))
            AND t.state BETWEEN asked.state AND asked.state AND t.number < @high::bigint
        ORDER BY t.state DESC, t.number DESC LIMIT @size
    ) newest)
    UNION
    (SELECT r.number FROM execution_keys r
    WHERE r.tenant_id = @tenant_id AND r.reference BETWEEN @search::text AND @search::text AND r.number < @high::bigint
    ORDER BY r.reference DESC, r.number DESC LIMIT @size)
    UNION
    (SELECT u.number FROM uncounted_executions(@tenant_id) u
    WHERE u.number < @high::bigint AND u.state = ANY (@states::text[])
        AND (u.reference = @search::text OR lower(split_part(u.target, '.', 1)) = lower(split_part(@search::text, '.', 1)))
    ORDER BY u.number DESC LIMIT @size)
) found ORDER BY found.number DESC LIMIT @size;
