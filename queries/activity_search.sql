-- These find the numbers of a page of executions through an index, for ActivityPage to read.

-- ActivityNumberAt is the number of the first execution made at or after a time.
-- name: ActivityNumberAt :one
SELECT first_execution_at(@tenant_id, @moment::timestamptz)::bigint;

-- ActivityFindByFacets takes the newest few of each combination that fits.
-- name: ActivityFindByFacets :many
SELECT found.number::bigint FROM (
    SELECT f.space_id, f.agent_id, f.action, f.state, newest.number FROM facets f CROSS JOIN LATERAL (
        SELECT e.number FROM execution_keys e
        WHERE e.facet = facet_key(f.space_id, f.agent_id, f.action, f.state) AND e.number < @high::bigint
        ORDER BY e.number DESC LIMIT @size
    ) newest
    WHERE f.tenant_id = @tenant_id
    UNION ALL
    SELECT u.space_id, u.agent_id, u.action, u.state, u.number FROM uncounted_executions(@tenant_id) u WHERE u.number < @high::bigint
) found
WHERE (coalesce(cardinality(@spaces::uuid[]), 0) = 0 OR found.space_id = ANY (@spaces::uuid[]))
    AND (sqlc.narg(agent_id)::uuid IS NULL OR found.agent_id = sqlc.narg(agent_id)::uuid)
    AND (@only_action::text = '' OR found.action = @only_action::text)
    AND (coalesce(cardinality(@states::text[]), 0) = 0 OR found.state = ANY (@states::text[]))
ORDER BY found.number DESC LIMIT @size;

-- name: ActivityFindByName :many
SELECT found.number::bigint FROM (
    (SELECT newest.number FROM (
        SELECT DISTINCT label_key(@tenant_id, spelling, state) AS label
        FROM unnest(ARRAY[@search::text, lower(@search::text)]) AS spelling, unnest(@states::text[]) AS state
    ) asked CROSS JOIN LATERAL (
        SELECT t.number FROM execution_keys t
        WHERE t.label = asked.label AND t.number < @high::bigint ORDER BY t.number DESC LIMIT @size
    ) newest)
    UNION
    (SELECT r.number FROM execution_keys r
    WHERE r.reference = search_key(@tenant_id, @search::text) AND r.number < @high::bigint ORDER BY r.number DESC LIMIT @size)
    UNION
    (SELECT u.number FROM uncounted_executions(@tenant_id) u
    WHERE u.number < @high::bigint AND u.state = ANY (@states::text[])
        AND (u.reference = @search::text OR lower(split_part(u.target, '.', 1)) = lower(split_part(@search::text, '.', 1)))
    ORDER BY u.number DESC LIMIT @size)
) found ORDER BY found.number DESC LIMIT @size;
