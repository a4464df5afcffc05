-- name: AccountCreate :one
INSERT INTO accounts (id, tenant_id, name, provider, resource_type, connector, precondition, actions, sends_per_minute, sends_per_hour, settings, secrets)
VALUES (@id, @tenant_id, @name, @provider, @resource_type, @connector, @precondition, @actions, @sends_per_minute, @sends_per_hour, @settings, @secrets)
ON CONFLICT (tenant_id, name) DO NOTHING RETURNING *;

-- name: AccountFind :one
SELECT * FROM accounts WHERE tenant_id = @tenant_id AND (name = @ref OR id::text = lower(@ref));

-- name: AccountPage :many
SELECT * FROM accounts WHERE tenant_id = @tenant_id AND name > @after ORDER BY name LIMIT @size;

-- name: AccountSetConnection :one
UPDATE accounts SET connector = @connector, precondition = @precondition, settings = @settings, secrets = @secrets,
    actions = @actions, sends_per_minute = @sends_per_minute, sends_per_hour = @sends_per_hour, revision = revision + 1
WHERE tenant_id = @tenant_id AND id = @id RETURNING *;
