-- NameGetMany names whatever can hold a token or be stopped, and the undo agent, which has its tenant's id.
-- name: NameGetMany :many
SELECT a.id, a.name FROM agents a WHERE a.tenant_id = @tenant_id AND a.id = ANY(@ids::uuid[])
UNION ALL SELECT t.id, 'undo' FROM tenants t WHERE t.id = @tenant_id AND t.id = ANY(@ids::uuid[])
UNION ALL SELECT s.id, s.name FROM sources s WHERE s.tenant_id = @tenant_id AND s.id = ANY(@ids::uuid[])
UNION ALL SELECT p.id, p.email FROM people p WHERE p.tenant_id = @tenant_id AND p.id = ANY(@ids::uuid[])
UNION ALL SELECT n.id, n.name FROM accounts n WHERE n.tenant_id = @tenant_id AND n.id = ANY(@ids::uuid[])
UNION ALL SELECT c.id, c.name FROM spaces c WHERE c.tenant_id = @tenant_id AND c.id = ANY(@ids::uuid[]);
