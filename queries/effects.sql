-- name: EffectInsertMany :batchexec
INSERT INTO pending_effects (execution_id, account_id, since)
SELECT unnest(@execution_ids::uuid[]), unnest(@account_ids::uuid[]), @since;

-- EffectTakeDueAccounts picks the accounts to ask: every 5 seconds while an effect is new, and
-- then once a minute, which leaves most of any vendor's quota free. Two replicas never take the same one.
-- name: EffectTakeDueAccounts :many
WITH taken AS (
    INSERT INTO effect_polls AS poll (account_id, at)
    SELECT p.account_id, now() FROM pending_effects p LEFT JOIN effect_polls last USING (account_id)
    GROUP BY p.account_id, last.at
    HAVING last.at IS NULL OR last.at <= now() - CASE WHEN max(p.since) > now() - interval '5 minutes' THEN interval '5 seconds' ELSE interval '1 minute' END
    ON CONFLICT (account_id) DO UPDATE SET at = now() WHERE poll.at <= now() - interval '5 seconds'
    RETURNING account_id
)
SELECT a.* FROM accounts a JOIN taken ON taken.account_id = a.id;

-- name: EffectListPending :many
SELECT x.status, (SELECT e.body FROM audit_events e WHERE e.tenant_id = x.tenant_id AND e.seq = x.first_seq)::bytea AS admission,
    now()::timestamptz AS now
FROM pending_effects p JOIN executions x ON x.id = p.execution_id WHERE p.account_id = @account_id ORDER BY p.since DESC;

-- name: EffectDelete :exec
DELETE FROM pending_effects WHERE execution_id = @execution_id;
