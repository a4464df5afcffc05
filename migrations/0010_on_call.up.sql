-- A higher maximum for one limit: proposed, then in force once confirmed, then ended.
CREATE TABLE surges (
    id           uuid PRIMARY KEY,
    tenant_id    uuid NOT NULL REFERENCES tenants,
    space_id     uuid NOT NULL REFERENCES spaces,
    limit_id     text NOT NULL,
    limit_hash   text NOT NULL,
    usual_max    integer NOT NULL,
    max          integer NOT NULL,
    seconds      integer NOT NULL,
    reason       text NOT NULL,
    proposer_id  uuid NOT NULL REFERENCES people,
    proposer     text NOT NULL,
    proposed_at  timestamptz NOT NULL,
    confirmer_id uuid REFERENCES people CHECK (confirmer_id <> proposer_id),
    confirmer    text NOT NULL DEFAULT '',
    confirmed_at timestamptz,
    lapses_at    timestamptz NOT NULL, -- the proposal, until it is confirmed
    ended_at     timestamptz,
    ended_by     text NOT NULL DEFAULT '' -- empty if it lapsed
);
CREATE INDEX surges_tenant ON surges (tenant_id, id);
CREATE INDEX surges_open ON surges (lapses_at) WHERE ended_at IS NULL;

-- A person's request to resubmit or undo some executions.
CREATE TABLE remedies (
    id         uuid PRIMARY KEY,
    tenant_id  uuid NOT NULL REFERENCES tenants,
    kind       text NOT NULL CHECK (kind IN ('RESUBMIT', 'UNDO')),
    person_id  uuid NOT NULL REFERENCES people,
    person     text NOT NULL,
    reason     text NOT NULL,
    arguments  jsonb NOT NULL, -- for the inverse actions
    space_ids  uuid[] NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX remedies_tenant ON remedies (tenant_id, id);

-- An item waits while it has a due_at. Then it has an execution, or a note that says why not.
CREATE TABLE remedy_items (
    remedy_id    uuid NOT NULL REFERENCES remedies,
    number       bigint NOT NULL, -- the original's
    original_id  uuid NOT NULL,
    target_id    uuid NOT NULL,
    due_at       timestamptz,
    execution_id uuid,
    note         text NOT NULL DEFAULT '',
    PRIMARY KEY (remedy_id, number)
);
CREATE INDEX remedy_items_waiting ON remedy_items (remedy_id, due_at) WHERE due_at IS NOT NULL;
