-- name: RefusalPage :many
SELECT body FROM audit_events
WHERE tenant_id = @tenant_id AND execution_id IS NULL AND kind = 'request.refused' AND (@before::bigint = 0 OR seq < @before)
ORDER BY seq DESC LIMIT @size;
