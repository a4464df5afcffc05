-- name: ChannelCreate :one
INSERT INTO channels (id, tenant_id, name, kind, settings, secrets, topics, space_ids, approver_groups, addresses, mail_approvers, since_seq, since_number)
SELECT @id, h.tenant_id, @name, @kind, @settings, @secrets, @topics, @space_ids, @approver_groups, @addresses, @mail_approvers, h.seq, h.executions
FROM heads h WHERE h.tenant_id = @tenant_id
ON CONFLICT (tenant_id, name) DO NOTHING RETURNING *;

-- name: ChannelFind :one
SELECT * FROM channels WHERE tenant_id = @tenant_id AND (name = @ref::text OR id::text = lower(@ref::text));

-- name: ChannelFindToChange :one
SELECT * FROM channels WHERE tenant_id = @tenant_id AND (name = @ref::text OR id::text = lower(@ref::text)) FOR NO KEY UPDATE;

-- name: ChannelCount :one
SELECT count(*) FROM channels WHERE tenant_id = @tenant_id;

-- name: ChannelPage :many
SELECT * FROM channels WHERE tenant_id = @tenant_id AND name > @after ORDER BY name LIMIT @size;

-- ChannelListAndKeep keeps them from being removed until the transaction ends.
-- name: ChannelListAndKeep :many
SELECT * FROM channels WHERE tenant_id = @tenant_id ORDER BY name FOR KEY SHARE;

-- name: ChannelSpaceNames :many
SELECT name FROM spaces WHERE id = ANY (@ids::uuid[]) ORDER BY name;

-- name: ChannelUpdate :exec
UPDATE channels SET settings = @settings, secrets = @secrets, topics = @topics, space_ids = @space_ids,
    approver_groups = @approver_groups, addresses = @addresses, mail_approvers = @mail_approvers
WHERE id = @id;

-- name: ChannelDelete :exec
DELETE FROM channels WHERE id = @id;

-- ChannelTakeDue starts a turn for each channel that has something to send, and no job alive.
-- name: ChannelTakeDue :many
UPDATE channels c SET turn = c.turn + 1, busy_until = now() + make_interval(secs => @seconds::float8)
WHERE c.tenant_id = @tenant_id AND c.busy_until <= now()
    AND EXISTS (SELECT FROM deliveries d WHERE d.channel_id = c.id AND d.state = 'PENDING' AND d.due_at <= now())
RETURNING c.id, c.turn;

-- name: ChannelHoldIfTurn :one
UPDATE channels SET busy_until = now() + make_interval(secs => @seconds::float8) WHERE id = @id AND turn = @turn RETURNING *;
