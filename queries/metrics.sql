-- MetricsByTenant counts up to 10,000 of each, so that a scrape stays quick when things are at their worst.
-- name: MetricsByTenant :many
SELECT t.id, t.name,
    (SELECT count(*) FROM (SELECT FROM executions e WHERE e.tenant_id = t.id AND e.approval_state = 'PENDING' LIMIT 10000) found) AS held,
    (SELECT count(*) FROM (SELECT FROM executions e WHERE e.tenant_id = t.id AND e.attention IS NOT NULL LIMIT 10000) found) AS attention,
    (SELECT count(*) FROM syncs s JOIN accounts a ON a.id = s.account_id
        WHERE a.tenant_id = t.id AND s.finished_at > coalesce(s.succeeded_at, '-infinity')) AS failed_syncs,
    coalesce((SELECT extract(epoch FROM clock_timestamp() - v.at) FROM audit_events v
        WHERE v.tenant_id = t.id AND v.seq = coalesce(c.size, 0) + 1), 0)::float8 AS unsigned_seconds
FROM tenants t LEFT JOIN checkpoints c ON c.tenant_id = t.id;
