-- name: ClassificationGet :one
SELECT coalesce((SELECT rules FROM classifications WHERE account_id = @account_id), '[]')::jsonb;

-- name: ClassificationPut :exec
INSERT INTO classifications (account_id, rules) VALUES (@account_id, @rules)
ON CONFLICT (account_id) DO UPDATE SET rules = excluded.rules;
