-- name: RequestGetMany :batchmany
SELECT * FROM requests WHERE identity = ANY (@identities::uuid[]);

-- name: RequestInsertMany :batchexec
INSERT INTO requests (identity, fingerprint, execution_id)
SELECT unnest(@identities::uuid[]), unnest(@fingerprints::uuid[]), unnest(@execution_ids::uuid[]);
