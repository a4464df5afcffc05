-- name: LimitSampleListTenants :many
SELECT tenant_id FROM heads WHERE executions > 0 AND at > now() - interval '8 days';

-- name: LimitSamplePutMany :exec
INSERT INTO limit_samples (at, space_id, limit_id, used)
SELECT date_trunc('minute', now()), unnest(@space_ids::uuid[]), unnest(@limit_ids::text[]), unnest(@used::integer[])
ON CONFLICT (space_id, limit_id, at) DO UPDATE SET used = greatest(limit_samples.used, excluded.used);

-- name: LimitSamplePrune :exec
DELETE FROM limit_samples WHERE at < now() - interval '8 days';

-- name: LimitSampleHistory :many
SELECT s.space_id, s.limit_id, date_bin(make_interval(mins => @minutes::integer), s.at, 'epoch')::timestamptz AS at, max(s.used)::integer AS used
FROM limit_samples s JOIN spaces p ON p.id = s.space_id
WHERE p.tenant_id = @tenant_id AND s.at >= @since
GROUP BY 1, 2, 3 ORDER BY 3;
