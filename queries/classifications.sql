-- name: ClassificationGet :one
SELECT coalesce((SELECT rules FROM classifications WHERE account_id = @account_id), '[]')::jsonb;

-- name: ClassificationPut :exec
INSERT INTO classifications (account_id, rules) VALUES (@account_id, @rules)
ON CONFLICT (account_id) DO UPDATE SET rules = excluded.rules;

-- name: ClassificationGetMany :many
SELECT a.id, coalesce(c.rules, '[]')::jsonb AS rules
FROM accounts a LEFT JOIN classifications c ON c.account_id = a.id
WHERE a.tenant_id = @tenant_id AND a.id = ANY (@ids::uuid[]);
