-- name: PasswordAttemptCount :one
INSERT INTO password_attempts AS a (digest, attempts, resets_at)
VALUES (@digest, 1, now() + make_interval(secs => @window_seconds::float8))
ON CONFLICT (digest) DO UPDATE SET attempts = a.attempts + 1
RETURNING attempts, extract(epoch FROM resets_at - now())::float8 AS seconds_left;

-- name: PasswordAttemptRefund :exec
UPDATE password_attempts SET attempts = attempts - 1 WHERE digest = @digest AND attempts > 0;

-- name: PasswordAttemptPrune :exec
DELETE FROM password_attempts WHERE resets_at <= now();
