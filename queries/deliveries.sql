-- name: DeliveryCreate :exec
INSERT INTO deliveries (id, channel_id, message) VALUES (@id, @channel_id, @message);

-- name: DeliveryNextDue :one
SELECT * FROM deliveries WHERE channel_id = @channel_id AND state = 'PENDING' AND due_at <= now() ORDER BY due_at, id LIMIT 1;

-- name: DeliverySetSent :exec
UPDATE deliveries SET state = 'SENT', attempts = attempts + 1, problem = '', sent_at = now() WHERE id = @id;

-- name: DeliverySetProblemIfPending :exec
UPDATE deliveries SET state = @state, attempts = attempts + 1, problem = @problem, due_at = now() + make_interval(secs => @seconds::float8)
WHERE id = @id AND state = 'PENDING';

-- name: DeliveryDropIfUnsent :exec
UPDATE deliveries SET state = 'DROPPED' WHERE id = @id AND state IN ('PENDING', 'FAILED');

-- name: DeliveryRetryFailing :exec
UPDATE deliveries SET state = 'PENDING', due_at = now() WHERE channel_id = @channel_id AND state IN ('PENDING', 'FAILED') AND problem <> '';

-- name: DeliveryDropFailing :exec
UPDATE deliveries SET state = 'DROPPED' WHERE channel_id = @channel_id AND state IN ('PENDING', 'FAILED') AND problem <> '';

-- name: DeliveryCountFailing :one
SELECT count(*) FROM deliveries WHERE channel_id = @channel_id AND state IN ('PENDING', 'FAILED') AND problem <> '';

-- DeliveryPage lists the newest first, since ids rise with time.
-- name: DeliveryPage :many
SELECT * FROM deliveries
WHERE channel_id = @channel_id AND (sqlc.narg(before)::uuid IS NULL OR id < sqlc.narg(before))
    AND (NOT @only_failing::boolean OR state IN ('PENDING', 'FAILED') AND problem <> '')
ORDER BY id DESC LIMIT @size;

-- name: DeliveryPrune :exec
DELETE FROM deliveries WHERE state <> 'PENDING' AND created_at < now() - interval '30 days';
