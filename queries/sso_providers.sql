-- name: SSOGet :one
SELECT * FROM sso_providers WHERE tenant_id = @tenant_id;

-- SSOList gives two at most: enough to tell whether a person must name their tenant.
-- name: SSOList :many
SELECT p.* FROM sso_providers p JOIN tenants t ON t.id = p.tenant_id WHERE @tenant::text = '' OR t.name = @tenant LIMIT 2;

-- name: SSOPut :exec
INSERT INTO sso_providers (tenant_id, issuer, client_id, client_secret) VALUES (@tenant_id, @issuer, @client_id, @client_secret)
ON CONFLICT (tenant_id) DO UPDATE SET issuer = excluded.issuer, client_id = excluded.client_id, client_secret = excluded.client_secret;

-- name: SSODelete :exec
DELETE FROM sso_providers WHERE tenant_id = @tenant_id;
