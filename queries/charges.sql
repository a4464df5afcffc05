-- ChargeInsertMany must come after ChargeUpdateMany, which may free the claims that it takes.
-- name: ChargeInsertMany :batchexec
INSERT INTO charges (tenant_id, created_at, execution_id, target_id, state, confirmed_at, created_seq, settled_seq, changed_seq, profile)
SELECT @tenant_id, @at, unnest(@ids::uuid[]), unnest(@target_ids::uuid[]), unnest(@states::text[]),
    nullif(unnest(@confirmed_ats::timestamptz[]), '0001-01-01Z'), unnest(@created_seqs::bigint[]),
    nullif(unnest(@settled_seqs::bigint[]), 0), unnest(@changed_seqs::bigint[]), unnest(@profiles::bytea[]);

-- name: ChargeUpdateMany :batchexec
UPDATE charges c SET state = n.state, confirmed_at = nullif(n.confirmed_at, '0001-01-01Z'),
    settled_seq = coalesce(c.settled_seq, n.settled_seq), changed_seq = n.changed_seq
FROM (
    SELECT generate_subscripts(@ids::uuid[], 1) AS position, unnest(@states::text[]) AS state, unnest(@confirmed_ats::timestamptz[]) AS confirmed_at,
        unnest(@settled_seqs::bigint[]) AS settled_seq, unnest(@changed_seqs::bigint[]) AS changed_seq
) n
WHERE c.execution_id = ANY (@ids::uuid[]) AND n.position = array_position(@ids::uuid[], c.execution_id);

-- name: ChargeListChanged :batchmany
SELECT * FROM charges WHERE tenant_id = @tenant_id AND changed_seq > @after_seq ORDER BY changed_seq LIMIT @most;

-- ChargeListUnresolved reads the claims index, which is small, and not the tenant's whole ledger.
-- name: ChargeListUnresolved :many
SELECT * FROM charges WHERE state = 'UNRESOLVED' AND tenant_id::text = (@tenant_id::uuid)::text;

-- ChargeLastSeqBeyond finds the newest confirmation that no window reaches.
-- name: ChargeLastSeqBeyond :one
SELECT coalesce((
    SELECT c.changed_seq FROM charges c
    WHERE c.tenant_id = @tenant_id
        AND c.confirmed_at <= (SELECT h.at FROM heads h WHERE h.tenant_id = @tenant_id) - make_interval(secs => @seconds::float8)
    ORDER BY c.changed_seq DESC LIMIT 1
), 0)::bigint;

-- name: ChargeListConfirmed :many
SELECT * FROM charges WHERE tenant_id = @tenant_id AND changed_seq >= @first AND changed_seq <= @last AND state IN ('CONFIRMED', 'OBSERVED')
ORDER BY changed_seq;

-- ChargePage is for people. Unresolved charges come from the claims index. Given a time, the others
-- are read only back to the last execution made before it, since none settled earlier can be in its window.
-- name: ChargePage :many
SELECT sqlc.embed(c), e.number, e.target, e.reference
FROM (
    (SELECT u.execution_id FROM charges u
    WHERE u.state = 'UNRESOLVED' AND @state::text IN ('', 'UNRESOLVED') AND u.tenant_id::text = (@tenant_id::uuid)::text
        AND (@before::bigint = 0 OR u.changed_seq < @before)
    ORDER BY u.changed_seq DESC LIMIT @size)
    UNION ALL
    (SELECT s.execution_id FROM charges s
    WHERE s.tenant_id = @tenant_id AND s.state NOT IN ('UNRESOLVED', 'OBSERVED') AND @state::text <> 'UNRESOLVED' AND (@state::text = '' OR s.state = @state)
        AND (@before::bigint = 0 OR s.changed_seq < @before)
        AND s.changed_seq >= coalesce((
            SELECT x.first_seq FROM executions x
            WHERE x.tenant_id = @tenant_id AND x.number = first_execution_at(@tenant_id, sqlc.narg(since)::timestamptz) - 1
        ), 0)
    ORDER BY s.changed_seq DESC LIMIT @size)
) page JOIN charges c USING (execution_id) JOIN executions e ON e.id = c.execution_id
ORDER BY c.changed_seq DESC LIMIT @size;

-- ChargeListSince gives what has been done to each execution's target since it acted or, if it never did, since it was
-- asked for: the latest of each action by each agent on each resource. The target may have been linked to another meanwhile.
-- One that never acted was asked for after whatever was then under way, which overtakes it only by doing the same.
-- An undo that the vendor failed overtakes nothing, so that it can be tried again.
-- name: ChargeListSince :many
SELECT n.id::uuid AS original, later.execution_id, later.number, later.action, later.agent_id, later.resource_id
FROM (SELECT unnest(@ids::uuid[]) AS id, unnest(@target_ids::uuid[]) AS target_id) n
CROSS JOIN LATERAL (
    SELECT coalesce(own.created_seq, o.first_seq) AS seq, own.created_seq IS NOT NULL AS acted, o.action,
        (SELECT r.target_id FROM resources r WHERE r.id = o.resource_id) AS target_id
    FROM executions o LEFT JOIN charges own ON own.execution_id = o.id WHERE o.id = n.id LIMIT 1
) original
CROSS JOIN LATERAL (
    SELECT DISTINCT ON (x.action, x.agent_id, x.resource_id) c.execution_id, x.number, x.action, x.agent_id, x.resource_id
    FROM charges c CROSS JOIN LATERAL (SELECT * FROM executions e WHERE e.id = c.execution_id LIMIT 1) x
    WHERE c.state = 'CONFIRMED' AND c.target_id = ANY (ARRAY[n.target_id, original.target_id]) AND c.changed_seq > original.seq
        AND c.execution_id <> n.id AND (original.acted OR c.created_seq > original.seq OR x.action = original.action)
        AND (x.agent_id <> x.tenant_id OR convert_from(x.status, 'utf8')::json #>> '{dispatch,effect}' IS DISTINCT FROM 'failed')
    ORDER BY x.action, x.agent_id, x.resource_id, c.changed_seq DESC
) later
ORDER BY later.number;

-- ChargeListRepeated gives, for each execution whose action was the last of it and its inverse to be
-- done to its resource beforehand, the execution that did so.
-- name: ChargeListRepeated :many
SELECT n.id::uuid AS execution_id, earlier.number
FROM (SELECT unnest(@ids::uuid[]) AS id, unnest(@actions::text[]) AS action, unnest(@inverses::text[]) AS inverse) n
CROSS JOIN LATERAL (
    SELECT x.number, x.action
    FROM charges own JOIN charges c ON c.target_id = own.target_id JOIN executions x ON x.id = c.execution_id
    WHERE own.execution_id = n.id AND c.state = 'CONFIRMED' AND c.changed_seq < own.created_seq AND x.action IN (n.action, n.inverse)
        AND x.resource_id = (SELECT o.resource_id FROM executions o WHERE o.id = n.id)
    ORDER BY c.changed_seq DESC LIMIT 1
) earlier
WHERE earlier.action = n.action;
