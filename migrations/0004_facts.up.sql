CREATE TABLE sources (
    id               uuid PRIMARY KEY,
    tenant_id        uuid NOT NULL REFERENCES tenants,
    name             text NOT NULL,
    -- A manual source is built in, has no token, and holds what people enter or import.
    kind             text NOT NULL CHECK (kind IN ('inventory', 'incident', 'signal', 'manual')),
    rank             integer NOT NULL, -- where inventory sources disagree, the higher wins
    fresh_seconds    integer NOT NULL, -- for inventory and incidents; zero means until changed
    account_ids      uuid[] NOT NULL DEFAULT '{}', -- whose resources it may describe; none means all
    agent_ids        uuid[] NOT NULL DEFAULT '{}', -- for whom its signals count; none means all
    attests_liveness boolean NOT NULL DEFAULT false,
    created_at       timestamptz NOT NULL DEFAULT now(),
    revoked_at       timestamptz,
    UNIQUE (tenant_id, name)
);

-- What inventory says of a resource, once its sources are merged. Admission
-- reads this row alone.
CREATE TABLE resources (
    id              uuid PRIMARY KEY,
    tenant_id       uuid NOT NULL,
    account_id      uuid NOT NULL,
    provider_id     text NOT NULL,
    target_id       uuid NOT NULL, -- its own id, unless it is linked to another resource
    hostname        text, -- lower case, no final dot
    short_name      text, -- the hostname's first label
    username        text, -- lower case
    role            text NOT NULL DEFAULT '', -- here and below, empty means unknown
    privilege_class text NOT NULL DEFAULT '',
    environment     text NOT NULL DEFAULT '',
    criticality     smallint CHECK (criticality BETWEEN 0 AND 4),
    tags            text[] NOT NULL DEFAULT '{}', -- sorted
    version         text, -- the provider's, as imported
    version_at      timestamptz, -- when that version was observed
    source_ids      uuid[] NOT NULL, -- the sources that these facts came from
    observed_at     timestamptz NOT NULL, -- the oldest of their observations
    fresh_until     timestamptz, -- null means until changed
    retired_at      timestamptz,
    records         bytea NOT NULL, -- JSON: what each source said, from which the columns above are merged
    UNIQUE (account_id, provider_id)
);
-- PostgreSQL keeps a plan that it made while the table was empty. Each lookup
-- by name therefore has one index that can serve it, and no other index here
-- may lead with tenant_id unless it is partial.
CREATE INDEX resources_target ON resources (target_id);
CREATE INDEX resources_hostname ON resources (tenant_id, hostname) WHERE hostname IS NOT NULL;
CREATE INDEX resources_short_name ON resources (tenant_id, short_name) WHERE short_name IS NOT NULL;
CREATE INDEX resources_username ON resources (tenant_id, username) WHERE username IS NOT NULL;

CREATE TABLE classifications (
    account_id uuid PRIMARY KEY REFERENCES accounts,
    rules      jsonb NOT NULL
);

CREATE TABLE incidents (
    id          uuid PRIMARY KEY,
    tenant_id   uuid NOT NULL,
    name        text NOT NULL, -- the id that callers give, such as INC-1001
    status      text NOT NULL,
    severity    text NOT NULL,
    source_id   uuid NOT NULL REFERENCES sources,
    observed_at timestamptz NOT NULL,
    fresh_until timestamptz, -- null means until changed
    UNIQUE (tenant_id, name)
);

CREATE TABLE incident_resources (
    incident_id uuid NOT NULL,
    resource_id uuid NOT NULL,
    PRIMARY KEY (incident_id, resource_id)
);

-- When a source last sent inventory or an incident. It is apart from sources,
-- whose rows are changed under the tenant's lock.
CREATE TABLE source_writes (
    source_id uuid PRIMARY KEY,
    at        timestamptz NOT NULL
);

-- A signal's tenant is its source's. An hour of a large fleet is millions of
-- rows, so the fixed-width columns come first and need no padding.
CREATE SEQUENCE signal_ids;
CREATE TABLE signals (
    id               bigint NOT NULL, -- from signal_ids; the later wins a tie
    observed_at      timestamptz NOT NULL,
    received_at      timestamptz NOT NULL,
    expires_at       timestamptz,
    source_id        uuid NOT NULL,
    resource_id      uuid NOT NULL,
    digest           uuid NOT NULL, -- 128 bits of the record's hash, to tell a repeat from a conflict
    confidence       smallint NOT NULL CHECK (confidence BETWEEN 0 AND 1000),
    source_event_id  text COLLATE "C" NOT NULL,
    verdict          text NOT NULL,
    producer_name    text NOT NULL,
    producer_version text NOT NULL,
    details          bytea, -- JSON: the optional fields that no decision reads
    PRIMARY KEY (source_event_id, source_id)
) WITH (autovacuum_vacuum_scale_factor = 0.05);
-- A signal dated ahead counts from its receipt, so that it cannot mask later ones.
CREATE INDEX signals_newest ON signals (resource_id, source_id, least(observed_at, received_at), id);
-- Every id is positive. Only a query that says so can use this index, which keeps admission off it.
CREATE INDEX signals_received ON signals (source_id, received_at, id) WHERE id > 0;
