-- name: TallyListBehind :many
SELECT h.tenant_id FROM heads h LEFT JOIN tally_cursors c USING (tenant_id) WHERE h.seq > coalesce(c.seq, 0) AND h.executions > 0;

-- TallyLock makes replicas take turns. It must be a statement of its own, so that the next sees what the last holder wrote.
-- name: TallyLock :exec
INSERT INTO tally_cursors (tenant_id) VALUES (@tenant_id) ON CONFLICT (tenant_id) DO UPDATE SET seq = tally_cursors.seq;

-- TallyAdvance counts up to most more executions, and reports whether it has caught up.
-- name: TallyAdvance :one
WITH span AS (
    SELECT least(h.executions, c.number + @most::bigint) AS upto, h.executions <= c.number + @most::bigint AS whole, h.seq
    FROM tally_cursors c JOIN heads h USING (tenant_id) WHERE c.tenant_id = @tenant_id
), met AS MATERIALIZED (
    SELECT e.number, e.created_at, e.space_id, e.agent_id, e.action, e.state, e.rule, e.target, e.reference,
        observed_effect(e.state, e.status) AS would, e.state IN ('PENDING_APPROVAL', 'DISPATCH_COMMITTED', 'INDETERMINATE') AS open
    FROM uncounted_executions(@tenant_id, @most::bigint) e
), keyed AS (
    INSERT INTO execution_keys (number, facet, label, reference)
    SELECT number, facet_key(space_id, agent_id, action, state), label_key(@tenant_id, target, state), search_key(@tenant_id, reference)
    FROM met WHERE NOT open
), minutes AS (
    SELECT date_bin('1 minute', created_at, 'epoch') AS minute, space_id, agent_id, action, state, rule, would, count(*) AS count
    FROM met WHERE NOT open GROUP BY 1, 2, 3, 4, 5, 6, 7
), faceted AS (
    INSERT INTO facets (tenant_id, space_id, agent_id, action, state)
    SELECT @tenant_id, space_id, agent_id, action, state FROM minutes ON CONFLICT DO NOTHING
), counted AS (
    INSERT INTO tallies AS t (tenant_id, grain, bucket, space_id, agent_id, action, state, rule, would, count)
    SELECT @tenant_id, g.grain, date_trunc(g.grain, m.minute, 'UTC'), m.space_id, m.agent_id, m.action, m.state, m.rule, m.would, sum(m.count)
    FROM minutes m CROSS JOIN (SELECT unnest('{minute,hour,day}'::text[]) AS grain) g
    GROUP BY 2, 3, 4, 5, 6, 7, 8, 9
    ON CONFLICT ON CONSTRAINT tallies_pkey DO UPDATE SET count = t.count + excluded.count
)
UPDATE tally_cursors SET
    number = span.upto, seq = CASE WHEN span.whole THEN span.seq ELSE tally_cursors.seq END,
    unfinished = ARRAY(SELECT number FROM met WHERE open)
FROM span WHERE tally_cursors.tenant_id = @tenant_id
RETURNING span.whole::boolean;

-- TallySummary adds what the sweep has not counted yet, so it is exact. A dimension that is not asked for comes back empty.
-- name: TallySummary :many
WITH counts AS (
    SELECT t.bucket, t.space_id, t.agent_id, t.action, t.state, t.rule, t.would, t.count
    FROM tallies t WHERE t.tenant_id = @tenant_id AND t.grain = @grain::text AND t.bucket >= @since::timestamptz AND t.bucket < @until::timestamptz
    UNION ALL
    SELECT date_trunc(@grain::text, e.created_at, 'UTC'), e.space_id, e.agent_id, e.action, e.state, e.rule, observed_effect(e.state, e.status), 1
    FROM uncounted_executions(@tenant_id) e WHERE e.created_at >= @since::timestamptz AND e.created_at < @until::timestamptz
)
SELECT (CASE WHEN 'TIME' = ANY (@by::text[]) THEN counts.bucket ELSE '0001-01-01Z' END)::timestamptz AS bucket,
    (CASE WHEN 'AGENT' = ANY (@by::text[]) THEN counts.agent_id ELSE '00000000-0000-0000-0000-000000000000' END)::uuid AS agent_id,
    (CASE WHEN 'ACTION' = ANY (@by::text[]) THEN counts.action ELSE '' END)::text AS action,
    (CASE WHEN 'STATE' = ANY (@by::text[]) THEN counts.state ELSE '' END)::text AS state,
    (CASE WHEN 'RULE' = ANY (@by::text[]) THEN counts.rule ELSE '' END)::text AS rule,
    (CASE WHEN 'WOULD' = ANY (@by::text[]) THEN counts.would ELSE '' END)::text AS would,
    sum(counts.count)::bigint AS count
FROM counts
WHERE (coalesce(cardinality(@spaces::uuid[]), 0) = 0 OR counts.space_id = ANY (@spaces::uuid[]))
    AND (sqlc.narg(agent_id)::uuid IS NULL OR counts.agent_id = sqlc.narg(agent_id))
    AND (@only_action::text = '' OR counts.action = @only_action)
    AND (coalesce(cardinality(@states::text[]), 0) = 0 OR counts.state = ANY (@states::text[]))
GROUP BY 1, 2, 3, 4, 5, 6 ORDER BY 1, 7 DESC, 2, 3, 4, 5, 6 LIMIT @most;
