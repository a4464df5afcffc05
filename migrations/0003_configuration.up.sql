CREATE TABLE accounts (
    id            uuid PRIMARY KEY,
    tenant_id     uuid NOT NULL REFERENCES tenants,
    name          text NOT NULL,
    provider      text NOT NULL, -- its name in commands and signals
    resource_type text NOT NULL CHECK (resource_type IN ('endpoint', 'identity')),
    connector     text NOT NULL, -- 'none' when the gateway holds nothing of the provider's
    precondition  text NOT NULL CHECK (precondition IN ('ENFORCED_BY_PROVIDER', 'UNAVAILABLE')),
    actions       text[] NOT NULL DEFAULT '{}', -- those that its connector can send; none means any
    sends_per_minute integer NOT NULL DEFAULT 0, -- here and below, zero means no bound
    sends_per_hour   integer NOT NULL DEFAULT 0,
    settings      jsonb NOT NULL, -- the connector's, without secrets
    secrets       bytea NOT NULL, -- the connector's, sealed with the master key
    revision      bigint NOT NULL DEFAULT 1, -- rises with each edit
    created_at    timestamptz NOT NULL DEFAULT now(),
    UNIQUE (tenant_id, name)
);

CREATE TABLE bundles (
    id           uuid PRIMARY KEY,
    tenant_id    uuid NOT NULL REFERENCES tenants,
    space_id     uuid NOT NULL REFERENCES spaces,
    hash         text NOT NULL,
    files        jsonb NOT NULL, -- file name to content
    state        text NOT NULL CHECK (state IN ('DRAFT', 'VALIDATED', 'ACTIVE')),
    git_commit   text NOT NULL DEFAULT '',
    created_by   text NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    activated_at timestamptz,
    UNIQUE (space_id, hash)
);
CREATE UNIQUE INDEX bundles_active ON bundles (tenant_id, space_id) WHERE state = 'ACTIVE';
