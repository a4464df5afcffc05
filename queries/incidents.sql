-- IncidentPut returns no row if another live source owns the incident and this one may not take it over.
-- name: IncidentPut :one
INSERT INTO incidents (id, tenant_id, name, status, severity, source_id, observed_at, fresh_until)
VALUES (@id, @tenant_id, @name, @status, @severity, @source_id, now(),
    now() + make_interval(secs => nullif(@fresh_seconds::integer, 0)))
ON CONFLICT (tenant_id, name) DO UPDATE SET
    status = excluded.status, severity = excluded.severity, source_id = excluded.source_id,
    observed_at = excluded.observed_at, fresh_until = excluded.fresh_until
WHERE incidents.source_id = excluded.source_id OR @take_over::boolean
    OR (SELECT s.revoked_at IS NOT NULL FROM sources s WHERE s.id = incidents.source_id)
RETURNING *;

-- name: IncidentUncover :exec
DELETE FROM incident_resources WHERE incident_id = @incident_id;

-- name: IncidentCover :exec
INSERT INTO incident_resources (incident_id, resource_id) SELECT @incident_id, unnest(@resource_ids::uuid[]) ON CONFLICT DO NOTHING;

-- name: IncidentPage :many
SELECT i.id, i.name, i.status, i.severity, i.observed_at, i.fresh_until, s.name AS source,
    (SELECT count(*) FROM incident_resources c WHERE c.incident_id = i.id) AS covered
FROM incidents i JOIN sources s ON s.id = i.source_id
WHERE i.tenant_id = @tenant_id AND (sqlc.narg(before)::uuid IS NULL OR i.id < sqlc.narg(before))
ORDER BY i.id DESC LIMIT @size;
