-- name: AuditEventAppendMany :batchexec
INSERT INTO audit_events (tenant_id, at, seq, execution_id, kind, body)
SELECT @tenant_id, @at, unnest(@seqs::bigint[]),
    nullif(unnest(@execution_ids::uuid[]), '00000000-0000-0000-0000-000000000000'),
    unnest(@kinds::text[]), unnest(@bodies::bytea[]);

-- AuditEventHashes returns RFC 6962 leaf hashes end to end, so that no body leaves the database.
-- name: AuditEventHashes :one
SELECT string_agg(sha256('\x00'::bytea || body), ''::bytea ORDER BY seq)::bytea FROM audit_events
WHERE tenant_id = @tenant_id AND seq > @after AND seq <= @through;

-- name: AuditEventBodies :many
SELECT body FROM audit_events WHERE tenant_id = @tenant_id AND seq > @after AND seq <= @through ORDER BY seq;

-- name: AuditEventTime :one
SELECT at FROM audit_events WHERE tenant_id = @tenant_id AND seq = @seq;

-- name: AuditEventPage :many
SELECT body FROM audit_events
WHERE tenant_id = @tenant_id AND seq >= @first AND seq <= @last
    AND (@kind::text = '' OR kind = @kind)
    AND (sqlc.narg(execution_id)::uuid IS NULL OR execution_id = sqlc.narg(execution_id))
ORDER BY seq DESC LIMIT @size;

-- AuditEventListOfExecution keeps only the first 100 joins, which change
-- nothing and of which an agent can make any number. The tenant is checked
-- outside, where it cannot tempt PostgreSQL to walk the primary key.
-- name: AuditEventListOfExecution :many
SELECT e.seq, e.body FROM (
    SELECT tenant_id, seq, kind, body, row_number() OVER (PARTITION BY kind ORDER BY seq) AS nth
    FROM audit_events WHERE execution_id = @execution_id::uuid AND seq <= @through
) e WHERE e.tenant_id = @tenant_id::uuid AND (e.kind <> 'execution.joined' OR e.nth <= 100) ORDER BY e.seq;

-- name: AuditEventListActivationsInForce :many
SELECT e.body FROM audit_events e WHERE e.tenant_id = @tenant_id AND e.seq IN (
    SELECT max(a.seq) FROM audit_events a WHERE a.tenant_id = @tenant_id AND a.kind = 'bundle.activated' AND a.seq <= @through
    GROUP BY convert_from(a.body, 'utf8')::json #>> '{data,space_id}'
) ORDER BY e.seq;

-- AuditEventListSurgesInForce gives each surge whose last word was its confirmation.
-- name: AuditEventListSurgesInForce :many
SELECT e.body FROM audit_events e WHERE e.tenant_id = @tenant_id AND e.kind = 'surge.confirmed' AND e.seq IN (
    SELECT max(s.seq) FROM audit_events s WHERE s.tenant_id = @tenant_id AND s.kind IN ('surge.confirmed', 'surge.ended') AND s.seq <= @through
    GROUP BY convert_from(s.body, 'utf8')::json #>> '{data,id}'
) ORDER BY e.seq;
