CREATE TABLE audit_events (
    tenant_id    uuid NOT NULL,
    seq          bigint NOT NULL, -- from 1, without gaps
    at           timestamptz NOT NULL,
    execution_id uuid,
    kind         text NOT NULL,
    body         bytea NOT NULL, -- canonical JSON, as hashed
    PRIMARY KEY (tenant_id, seq)
) WITH (toast_tuple_target = 4000); -- compressing an ordinary event would cost more than deciding it
CREATE INDEX audit_events_execution ON audit_events (execution_id, seq) WHERE execution_id IS NOT NULL;
-- The two kinds that every request writes are left out: they are common enough to find without it.
CREATE INDEX audit_events_other ON audit_events (tenant_id, kind, seq) WHERE kind NOT IN ('execution.admitted', 'execution.settled');

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;
END
$$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_events
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- A log's Merkle tree, up to 256 hashes to a row. Level 0 holds the events'
-- hashes, and each level above holds the roots of the full rows below it.
CREATE TABLE audit_tiles (
    tenant_id uuid NOT NULL,
    level     smallint NOT NULL,
    index     bigint NOT NULL,
    hashes    bytea NOT NULL,
    PRIMARY KEY (tenant_id, level, index)
);
ALTER TABLE audit_tiles ALTER hashes SET STORAGE EXTERNAL; -- hashes do not compress

-- A log's latest checkpoint. Whoever holds this row's lock may extend the tree.
-- It has no foreign key, whose check would lock the tenant's row.
CREATE TABLE checkpoints (
    tenant_id uuid PRIMARY KEY,
    size      bigint NOT NULL DEFAULT 0,
    note      text NOT NULL DEFAULT '',
    signed_at timestamptz NOT NULL DEFAULT now()
);
