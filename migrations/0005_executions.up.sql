-- Only the sequencer writes executions, requests, charges and resource_versions.
-- They have no foreign keys, because each would cost a lookup per request.

CREATE TABLE executions (
    id             uuid PRIMARY KEY,
    tenant_id      uuid NOT NULL,
    number         bigint NOT NULL, -- shown as EB-n
    first_seq      bigint NOT NULL, -- of the event that holds its plan
    last_seq       bigint NOT NULL,
    created_at     timestamptz NOT NULL,
    updated_at     timestamptz NOT NULL,
    space_id       uuid NOT NULL,
    agent_id       uuid NOT NULL,
    resource_id    uuid NOT NULL,
    action         text NOT NULL,
    path           text NOT NULL,
    target         text NOT NULL, -- the resource's name when it was asked for
    reference      text NOT NULL,
    state          text NOT NULL,
    rule           text NOT NULL, -- the rule or limit chiefly behind its first decision
    approval_id    uuid,
    approval_state text,
    attention      text, -- why a person must look at it
    due_at         timestamptz, -- when a deadline next changes it
    status         bytea NOT NULL, -- JSON; the columns above are copies to search by
    UNIQUE (tenant_id, number)
);
-- The sequencer's lookups never name the tenant, so each has one index that
-- can serve it, whatever the table held when PostgreSQL made the plan.
CREATE UNIQUE INDEX executions_approval ON executions (approval_id) WHERE approval_id IS NOT NULL;
CREATE INDEX executions_unfinished ON executions (resource_id)
    WHERE state IN ('PENDING_APPROVAL', 'DISPATCH_COMMITTED', 'INDETERMINATE');
CREATE INDEX executions_held ON executions (agent_id) WHERE approval_state IN ('PENDING', 'APPROVED');
CREATE INDEX executions_due ON executions (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX executions_attention ON executions (tenant_id, number) WHERE attention IS NOT NULL;
CREATE INDEX executions_approvals ON executions (tenant_id, approval_state, number) WHERE approval_state IS NOT NULL;

-- Which execution answers each request identity, for good. Both digests are
-- the first 128 bits of a SHA-256.
CREATE TABLE requests (
    identity     uuid PRIMARY KEY, -- of the agent and its key or reference
    fingerprint  uuid NOT NULL, -- of the operation, the target as written, and the arguments
    execution_id uuid NOT NULL
);

CREATE TABLE charges (
    execution_id  uuid PRIMARY KEY,
    tenant_id     uuid NOT NULL,
    target_id     uuid NOT NULL,
    state         text NOT NULL CHECK (state IN ('UNRESOLVED', 'CONFIRMED', 'NONEXECUTION', 'OBSERVED')),
    created_at    timestamptz NOT NULL,
    confirmed_at  timestamptz,
    created_seq   bigint NOT NULL,
    settled_seq   bigint, -- when it stopped being unresolved
    changed_seq   bigint NOT NULL, -- later than settled_seq if late evidence took a refund back
    profile       bytea NOT NULL -- JSON: the action, agent, groups, space, account and facts
);
-- An unresolved charge is its target's claim.
CREATE UNIQUE INDEX claims ON charges (target_id) WHERE state = 'UNRESOLVED';
CREATE INDEX charges_changed ON charges (tenant_id, changed_seq);
CREATE INDEX charges_target ON charges (target_id, changed_seq) WHERE state = 'CONFIRMED';

-- The provider's version of a resource, as its last verified journal gave it.
CREATE TABLE resource_versions (
    resource_id uuid PRIMARY KEY,
    version     text NOT NULL,
    at          timestamptz NOT NULL
);

-- How far recovery has got with an execution whose outcome is unknown.
CREATE TABLE recoveries (
    execution_id uuid PRIMARY KEY,
    attempts     integer NOT NULL,
    next_at      timestamptz NOT NULL,
    last_cause   text NOT NULL DEFAULT ''
);
