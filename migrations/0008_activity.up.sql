-- What keeps people's lists and charts as quick at a million executions as at ten thousand.

-- A search key is a hash, since an index of integers costs a third as much to keep as one of text. A key
-- finds candidates, which are then read and filtered, so a collision costs a row and shows nothing.
CREATE FUNCTION search_key(tenant uuid, name text) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT hashtextextended(name, uuid_hash_extended(tenant, 0))
$$;

CREATE FUNCTION facet_key(space uuid, agent uuid, action text, state text) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT hashtextextended(state, hashtextextended(action, uuid_hash_extended(agent, uuid_hash_extended(space, 0))))
$$;

CREATE FUNCTION label_key(tenant uuid, target text, state text) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT hashtextextended(state, search_key(tenant, split_part(target, '.', 1)))
$$;

-- What lists search by, for each execution that is in tallies. The same sweep
-- writes both, so that no request waits for these indexes.
CREATE TABLE execution_keys (
    number    bigint NOT NULL,
    facet     bigint NOT NULL,
    label     bigint NOT NULL,
    reference bigint NOT NULL
);
CREATE INDEX execution_keys_facet ON execution_keys (facet, number);
CREATE INDEX execution_keys_label ON execution_keys (label, number);
CREATE INDEX execution_keys_reference ON execution_keys (reference, number);

-- Each combination that has a key.
CREATE TABLE facets (
    tenant_id uuid NOT NULL,
    space_id  uuid NOT NULL,
    agent_id  uuid NOT NULL,
    action    text NOT NULL,
    state     text NOT NULL,
    PRIMARY KEY (tenant_id, space_id, agent_id, action, state)
);

-- Numbers rise with time, so a binary search turns a time into a number, and time needs no index.
CREATE FUNCTION first_execution_at(tenant uuid, moment timestamptz) RETURNS bigint LANGUAGE plpgsql STABLE STRICT AS $$
DECLARE
    low  bigint := 1;
    high bigint := (SELECT executions + 1 FROM heads WHERE tenant_id = tenant);
BEGIN
    WHILE low < high LOOP
        IF (SELECT created_at < moment FROM executions WHERE tenant_id = tenant AND number = (low + high) / 2) THEN
            low := (low + high) / 2 + 1;
        ELSE
            high := (low + high) / 2;
        END IF;
    END LOOP;
    RETURN low;
END
$$;

-- Counts of final executions by when they were made, kept by a sweep. They can be rebuilt from executions.
CREATE TABLE tallies (
    tenant_id uuid NOT NULL,
    grain     text NOT NULL, -- minute, hour or day, in UTC
    bucket    timestamptz NOT NULL,
    space_id  uuid NOT NULL,
    agent_id  uuid NOT NULL,
    action    text NOT NULL,
    state     text NOT NULL,
    rule      text NOT NULL,
    would     text NOT NULL, -- an observed execution's effect
    count     bigint NOT NULL,
    PRIMARY KEY (tenant_id, grain, bucket, space_id, agent_id, action, state, rule, would)
) WITH (fillfactor = 80);

CREATE FUNCTION observed_effect(state text, status bytea) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN state = 'OBSERVED' THEN convert_from(status, 'utf8')::json #>> '{decision,effect}' ELSE '' END
$$;

-- Every execution up to number is in tallies, but for those that were unfinished when the sweep met them.
CREATE TABLE tally_cursors (
    tenant_id  uuid PRIMARY KEY REFERENCES tenants,
    seq        bigint NOT NULL DEFAULT 0, -- the head that it had caught up with
    number     bigint NOT NULL DEFAULT 0,
    unfinished bigint[] NOT NULL DEFAULT '{}'
);

-- The executions that the sweep has yet to count: the newest, and the unfinished.
CREATE FUNCTION uncounted_executions(tenant uuid, most bigint DEFAULT 1e15) RETURNS SETOF executions LANGUAGE sql STABLE AS $$
    SELECT * FROM executions x
    WHERE x.tenant_id = tenant AND x.number > coalesce((SELECT c.number FROM tally_cursors c WHERE c.tenant_id = tenant), 0)
        AND x.number <= coalesce((SELECT c.number FROM tally_cursors c WHERE c.tenant_id = tenant), 0) + most
    UNION ALL
    -- With ANY, a plan made while the table was small would read the whole tenant.
    SELECT one.* FROM unnest((SELECT c.unfinished FROM tally_cursors c WHERE c.tenant_id = tenant)) AS kept (number)
    CROSS JOIN LATERAL (SELECT * FROM executions y WHERE y.tenant_id = tenant AND y.number = kept.number LIMIT 1) one
$$;

-- The fullest allowance of each limit, once a minute while it is in use.
CREATE TABLE limit_samples (
    space_id uuid NOT NULL,
    limit_id text NOT NULL,
    at       timestamptz NOT NULL,
    used     integer NOT NULL,
    PRIMARY KEY (space_id, limit_id, at)
);

-- Refunds are rare among charges.
CREATE INDEX charges_refunded ON charges (tenant_id, changed_seq) WHERE state = 'NONEXECUTION';
