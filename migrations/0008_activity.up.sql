-- What keeps people's lists and charts as quick at a million executions as at ten thousand.

-- Every first_seq is positive. Only a query that says so can use these three, which keeps
-- lookups by number off them, whatever the table held when PostgreSQL made the plan.
CREATE INDEX executions_facets ON executions (tenant_id, space_id, agent_id, action, state, number) WHERE first_seq > 0;
CREATE INDEX executions_target ON executions (tenant_id, lower(split_part(target, '.', 1)), state, number) WHERE first_seq > 0;
CREATE INDEX executions_reference ON executions (tenant_id, reference, number) WHERE first_seq > 0;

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
    count     bigint NOT NULL,
    PRIMARY KEY (tenant_id, grain, bucket, space_id, agent_id, action, state, rule)
) WITH (fillfactor = 80);

-- Every execution up to number is in tallies, but for those that were unfinished when the sweep met them.
CREATE TABLE tally_cursors (
    tenant_id  uuid PRIMARY KEY REFERENCES tenants,
    seq        bigint NOT NULL DEFAULT 0, -- the head that it had caught up with
    number     bigint NOT NULL DEFAULT 0,
    unfinished bigint[] NOT NULL DEFAULT '{}'
);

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
