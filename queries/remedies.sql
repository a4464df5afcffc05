-- name: RemedyCreate :one
WITH items AS (
    INSERT INTO remedy_items (remedy_id, number, original_id, target_id, note, due_at)
    SELECT sqlc.arg(id)::uuid, p.number, p.original_id, p.target_id, p.note, CASE WHEN p.note = '' THEN now() END
    FROM (
        SELECT unnest(@numbers::bigint[]) AS number, unnest(@original_ids::uuid[]) AS original_id,
            unnest(@target_ids::uuid[]) AS target_id, unnest(@notes::text[]) AS note
    ) p
)
INSERT INTO remedies (id, tenant_id, kind, person_id, person, reason, arguments, space_ids)
VALUES (sqlc.arg(id)::uuid, @tenant_id, @kind, @person_id, @person, @reason, @arguments, @space_ids) RETURNING *;

-- name: RemedyPage :many
SELECT * FROM remedies
WHERE tenant_id = @tenant_id AND (sqlc.narg(before)::uuid IS NULL OR id < sqlc.narg(before))
    AND (sqlc.narg(id)::uuid IS NULL OR id = sqlc.narg(id))
    AND coalesce(space_ids <@ nullif(@visible_spaces::uuid[], '{}'), true)
ORDER BY id DESC LIMIT @size;

-- name: RemedyCountMany :many
SELECT r.id, count(*) AS total,
    count(*) FILTER (WHERE i.due_at IS NOT NULL) AS waiting,
    count(*) FILTER (WHERE i.due_at IS NULL AND i.execution_id IS NULL) AS skipped,
    count(*) FILTER (WHERE x.state = 'DISPATCH_COMMITTED') AS sending,
    count(*) FILTER (WHERE x.state = 'PENDING_APPROVAL') AS held,
    count(*) FILTER (WHERE x.state = 'EXECUTED') AS executed,
    count(*) FILTER (WHERE x.state = 'DENIED') AS denied,
    count(*) FILTER (WHERE x.state NOT IN ('DISPATCH_COMMITTED', 'PENDING_APPROVAL', 'EXECUTED', 'DENIED')) AS failed
FROM remedies r JOIN remedy_items i ON i.remedy_id = r.id
LEFT JOIN LATERAL (SELECT e.state FROM executions e WHERE e.id = i.execution_id LIMIT 1) x ON true
WHERE r.tenant_id = @tenant_id AND r.id = ANY (@ids::uuid[]) GROUP BY r.id;

-- name: RemedyItemPage :many
SELECT i.number, o.target, o.action, (i.due_at IS NOT NULL)::boolean AS waiting, i.note, x.number AS sequel, x.state
FROM remedy_items i JOIN executions o ON o.id = i.original_id LEFT JOIN executions x ON x.id = i.execution_id
WHERE i.remedy_id = @remedy_id AND i.number > @after AND (NOT @unexecuted::boolean OR x.state IS DISTINCT FROM 'EXECUTED')
ORDER BY i.number LIMIT @size;

-- name: RemedyListDue :many
SELECT * FROM remedies WHERE id IN (SELECT remedy_id FROM remedy_items WHERE due_at <= now());

-- name: RemedyItemCountSending :one
SELECT count(*) FROM remedy_items i
WHERE i.remedy_id = @remedy_id AND (SELECT e.state FROM executions e WHERE e.id = i.execution_id) = 'DISPATCH_COMMITTED';

-- RemedyItemLease takes some due items. If their taker dies, they fall due again. Those on
-- one target go one after another, since the claim of each would deny the next.
-- name: RemedyItemLease :many
UPDATE remedy_items SET due_at = now() + make_interval(secs => @seconds::float8)
WHERE remedy_items.remedy_id = @remedy_id AND due_at <= now() AND number = ANY (ARRAY(
    SELECT next.number FROM (
        SELECT DISTINCT ON (i.target_id) i.number, i.due_at FROM remedy_items i
        WHERE i.remedy_id = @remedy_id
            AND (i.due_at IS NOT NULL OR (SELECT e.state FROM executions e WHERE e.id = i.execution_id) = 'DISPATCH_COMMITTED')
        ORDER BY i.target_id, i.number
    ) next WHERE next.due_at <= now() ORDER BY next.number LIMIT @most
)) RETURNING number, original_id;

-- name: RemedyItemFinish :exec
UPDATE remedy_items SET due_at = NULL, execution_id = @execution_id, note = @note
WHERE remedy_id = @remedy_id AND number = @number AND execution_id IS NULL;

-- name: RemedyItemPostponeIfWaiting :exec
UPDATE remedy_items SET due_at = now() + make_interval(secs => @seconds::float8)
WHERE remedy_id = @remedy_id AND number = @number AND due_at IS NOT NULL;

-- name: RemedyItemCancelWaiting :execrows
UPDATE remedy_items SET due_at = NULL, note = @note WHERE remedy_id = @remedy_id AND due_at IS NOT NULL;
