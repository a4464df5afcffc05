-- name: AuditEventAppendMany :batchexec
INSERT INTO audit_events (tenant_id, at, seq, execution_id, kind, body)
SELECT @tenant_id, @at, unnest(@seqs::bigint[]),
    nullif(unnest(@execution_ids::uuid[]), '00000000-0000-0000-0000-000000000000'),
    unnest(@kinds::text[]), unnest(@bodies::bytea[]);
