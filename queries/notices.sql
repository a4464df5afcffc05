-- name: NoticeCursorCreate :exec
INSERT INTO notice_cursors (tenant_id) VALUES (@tenant_id) ON CONFLICT DO NOTHING;

-- NoticeListDue finds the tenants whose follower has work. One with no channel never has.
-- name: NoticeListDue :many
SELECT DISTINCT c.tenant_id FROM channels c JOIN notice_cursors n USING (tenant_id) JOIN heads h USING (tenant_id)
WHERE h.seq > n.seq OR n.checked_at <= now() - make_interval(secs => @check_seconds::float8)
    OR EXISTS (SELECT FROM notice_storms s WHERE s.channel_id = c.id AND s.ends_at <= now())
    OR c.busy_until <= now() AND EXISTS (SELECT FROM deliveries d WHERE d.channel_id = c.id AND d.state = 'PENDING' AND d.due_at <= now());

-- name: NoticeCursorLockIfFree :one
SELECT n.seq, n.number, n.checked_at, h.seq AS head_seq, h.executions AS head_number, now()::timestamptz AS now
FROM notice_cursors n JOIN heads h USING (tenant_id) WHERE n.tenant_id = @tenant_id FOR UPDATE OF n SKIP LOCKED;

-- name: NoticeCursorSet :exec
UPDATE notice_cursors SET seq = @seq, number = @number, checked_at = @checked_at WHERE tenant_id = @tenant_id;

-- NoticeNumberAt finds the last execution that had been made by an event.
-- name: NoticeNumberAt :one
SELECT coalesce(max(number), @after::bigint)::bigint FROM executions
WHERE tenant_id = @tenant_id AND number > @after::bigint AND number <= @most::bigint AND first_seq <= @seq;

-- NoticeListAdmissions finds the few admissions that are news by their executions' columns, and so
-- reads no other's event: each that was held, and the first that each full limit denied in each space.
-- name: NoticeListAdmissions :many
SELECT g.last_seq::bigint AS seq, g.count, (SELECT e.body FROM audit_events e WHERE e.tenant_id = @tenant_id AND e.seq = g.first_seq)::bytea AS body
FROM (
    SELECT min(x.first_seq) AS first_seq, max(x.first_seq) AS last_seq, count(*) AS count FROM executions x
    WHERE x.tenant_id = @tenant_id AND x.number > @after AND x.number <= @through
        AND (x.approval_id IS NOT NULL OR x.state = 'DENIED' AND position('"reason":"HARD_LIMIT:'::bytea IN x.status) > 0)
    GROUP BY x.approval_id, x.space_id, x.rule
) g ORDER BY g.first_seq;

-- NoticeListUnknownTargets gives each agent's first such refusal, and their count. An event is
-- canonical, so it opens with its actor's id, and a caller's quotation marks are escaped.
-- name: NoticeListUnknownTargets :many
SELECT g.last_seq::bigint AS seq, g.count, (SELECT e.body FROM audit_events e WHERE e.tenant_id = @tenant_id AND e.seq = g.first_seq)::bytea AS body
FROM (
    SELECT min(r.seq) AS first_seq, max(r.seq) AS last_seq, count(*) AS count FROM audit_events r
    WHERE r.tenant_id = @tenant_id AND r.kind = 'request.refused' AND r.seq > @after AND r.seq <= @through
        AND position('"reason":"INVALID_TARGET"'::bytea IN r.body) > 0
    GROUP BY substring(r.body FOR 52)
) g ORDER BY g.first_seq;

-- NoticeListEvents repeats the condition and the order of audit_events_other, so that the index can serve it.
-- name: NoticeListEvents :many
SELECT e.seq, e.body, (
    SELECT a.body FROM audit_events a WHERE a.tenant_id = e.tenant_id AND a.seq = (SELECT x.first_seq FROM executions x WHERE x.id = e.execution_id)
)::bytea AS admission
FROM audit_events e
WHERE e.tenant_id = @tenant_id AND e.kind = ANY (@kinds::text[]) AND e.kind NOT IN ('execution.admitted', 'execution.settled')
    AND e.seq > @after AND e.seq <= @through
ORDER BY e.kind, e.seq;

-- name: NoticeListHalfway :many
SELECT id FROM executions WHERE tenant_id = @tenant_id AND approval_state = 'PENDING' AND now() - created_at >= due_at - now() ORDER BY number;

-- NoticeListAttention says which have stood for a moment, in which recovery may yet settle them.
-- name: NoticeListAttention :many
SELECT id, attention::text, (updated_at < now() - interval '3 seconds')::boolean AS lasting
FROM executions WHERE tenant_id = @tenant_id AND attention IS NOT NULL ORDER BY number;

-- name: NoticeListFailedSyncs :many
SELECT a.id, a.name, s.problem FROM accounts a JOIN syncs s ON s.account_id = a.id
WHERE a.tenant_id = @tenant_id AND s.finished_at IS DISTINCT FROM s.succeeded_at;

-- NoticeListExpiringTokens finds those in their last week and the last quarter of their life, unless they have been replaced.
-- name: NoticeListExpiringTokens :many
SELECT t.id, t.kind, t.label, t.expires_at, coalesce(a.name, s.name, p.email)::text AS holder, a.space_id
FROM tokens t
LEFT JOIN agents a ON a.id = t.principal_id AND a.disabled_at IS NULL
LEFT JOIN sources s ON s.id = t.principal_id AND s.revoked_at IS NULL
LEFT JOIN people p ON p.id = t.principal_id AND p.removed_at IS NULL
WHERE t.tenant_id = @tenant_id AND t.revoked_at IS NULL AND t.expires_at > now() AND coalesce(a.id, s.id, p.id) IS NOT NULL
    AND t.expires_at - now() < least(interval '7 days', (t.expires_at - t.created_at) / 4)
    AND NOT EXISTS (
        SELECT FROM tokens n WHERE n.tenant_id = t.tenant_id AND n.principal_id = t.principal_id AND n.kind = t.kind AND n.label = t.label
            AND n.revoked_at IS NULL AND n.id > t.id AND n.expires_at > t.expires_at
    );

-- name: NoticeListApprovers :many
SELECT email FROM people
WHERE tenant_id = @tenant_id AND removed_at IS NULL AND 'HUMAN_APPROVER' = ANY (roles) AND id <> @asker
    AND (approver_spaces = '{}' OR @space_id::uuid = ANY (approver_spaces))
    AND (coalesce(cardinality(@groups::text[]), 0) = 0 OR approver_groups && @groups::text[]);

-- name: NoticeConditionList :many
SELECT key FROM notice_conditions WHERE tenant_id = @tenant_id;

-- name: NoticeConditionChangeMany :exec
WITH ended AS (DELETE FROM notice_conditions c WHERE c.tenant_id = @tenant_id AND c.key = ANY (@ended::text[]))
INSERT INTO notice_conditions (tenant_id, key) SELECT @tenant_id, unnest(@begun::text[]);

-- name: NoticeStormList :many
SELECT * FROM notice_storms WHERE channel_id = @channel_id;

-- name: NoticeStormPut :exec
INSERT INTO notice_storms (channel_id, key, ends_at, state) VALUES (@channel_id, @key, @ends_at, @state)
ON CONFLICT (channel_id, key) DO UPDATE SET ends_at = excluded.ends_at, state = excluded.state;

-- name: NoticeStormDelete :exec
DELETE FROM notice_storms WHERE channel_id = @channel_id AND key = @key;

-- name: NoticePageJoinIfNew :execrows
INSERT INTO notice_pages (channel_id, subject, page) VALUES (@channel_id, @subject, @page) ON CONFLICT DO NOTHING;

-- name: NoticePageLeave :one
DELETE FROM notice_pages WHERE channel_id = @channel_id AND subject = @subject RETURNING page;

-- name: NoticePageIsOpen :one
SELECT EXISTS (SELECT FROM notice_pages WHERE page = @page);
