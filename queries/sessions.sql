-- scs reads and writes this table by itself.

-- name: SessionPrune :exec
DELETE FROM sessions WHERE expiry < now();
