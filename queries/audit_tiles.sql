-- name: AuditTileGet :one
SELECT hashes FROM audit_tiles WHERE tenant_id = @tenant_id AND level = @level AND index = @index;

-- name: AuditTilePut :exec
INSERT INTO audit_tiles (tenant_id, level, index, hashes) VALUES (@tenant_id, @level, @index, @hashes)
ON CONFLICT (tenant_id, level, index) DO UPDATE SET hashes = excluded.hashes;
