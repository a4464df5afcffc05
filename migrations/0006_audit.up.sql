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
CREATE INDEX audit_events_other ON audit_events (tenant_id, kind, seq) WHERE execution_id IS NULL;

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;
END
$$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_events
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
