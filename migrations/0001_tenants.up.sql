-- One row, which lets a replica see that it was given the wrong master key.
CREATE TABLE installation (
    only_row        boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    key_fingerprint bytea NOT NULL
);

CREATE TABLE tenants (
    id                    uuid PRIMARY KEY,
    name                  text NOT NULL UNIQUE,
    approval_seconds      integer NOT NULL DEFAULT 900 CHECK (approval_seconds BETWEEN 1 AND 86400),
    send_seconds          integer NOT NULL DEFAULT 30 CHECK (send_seconds BETWEEN 1 AND 30),
    act_seconds           integer NOT NULL DEFAULT 900 CHECK (act_seconds BETWEEN 1 AND 86400),
    report_seconds        integer NOT NULL DEFAULT 86400 CHECK (report_seconds BETWEEN 1 AND 604800),
    max_pending_approvals integer NOT NULL DEFAULT 1000 CHECK (max_pending_approvals BETWEEN 1 AND 100000),
    max_open_grants       integer NOT NULL DEFAULT 100 CHECK (max_open_grants BETWEEN 1 AND 100000),
    created_at            timestamptz NOT NULL DEFAULT now(),
    CHECK (report_seconds >= act_seconds)
);

-- A tenant's place in its own order. Whoever holds this row's lock is the
-- tenant's only writer of executions, charges and events.
CREATE TABLE heads (
    tenant_id      uuid PRIMARY KEY REFERENCES tenants,
    seq            bigint NOT NULL DEFAULT 0, -- of the last event
    executions     bigint NOT NULL DEFAULT 0, -- the last EB number
    config_version bigint NOT NULL DEFAULT 0,
    at             timestamptz NOT NULL DEFAULT now()
) WITH (fillfactor = 10);

-- No timeout removes a client that froze while it held a head, so a waiter
-- calls this. A locked row's xmax is the transaction that holds it.
CREATE FUNCTION evict_head_holder(tenant uuid, older_than interval) RETURNS bigint LANGUAGE sql AS $$
    SELECT count(*) FILTER (WHERE pg_terminate_backend(a.pid))
    FROM heads h JOIN pg_stat_activity a ON a.backend_xid = h.xmax
    WHERE h.tenant_id = tenant AND a.xact_start < clock_timestamp() - older_than
$$;

CREATE TABLE spaces (
    id         uuid PRIMARY KEY,
    tenant_id  uuid NOT NULL REFERENCES tenants,
    name       text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (tenant_id, name)
);

-- A stop in force. Its subject is empty for the tenant, an id for a space or
-- an agent, and a name for an action.
CREATE TABLE stops (
    tenant_id  uuid NOT NULL REFERENCES tenants,
    scope      text NOT NULL CHECK (scope IN ('tenant', 'space', 'agent', 'action')),
    subject    text NOT NULL,
    reason     text NOT NULL,
    created_by text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (tenant_id, scope, subject)
);
