-- name: SigningKeyGetByName :one
SELECT * FROM signing_keys WHERE tenant_id = @tenant_id AND owner_id = @owner_id AND key_id = @key_id;
