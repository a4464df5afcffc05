-- name: ResourceVersionPutMany :batchexec
INSERT INTO resource_versions (at, resource_id, version)
SELECT @at, unnest(@resource_ids::uuid[]), unnest(@versions::text[])
ON CONFLICT (resource_id) DO UPDATE SET version = excluded.version, at = excluded.at;
