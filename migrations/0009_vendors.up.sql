-- The sequencer writes sends and pending_effects, in the commit of the step that they record.

-- When each of the last hour's commands went through an account that has a send rate.
CREATE TABLE sends (
    account_id uuid NOT NULL,
    at         timestamptz NOT NULL
);
CREATE INDEX sends_recent ON sends (account_id, at);

-- Approved requests that wait for a send rate. A query that says IS TRUE can use no other partial index.
CREATE INDEX executions_queued ON executions (due_at) WHERE (approval_state = 'APPROVED' AND path = 'execute') IS TRUE;

-- Commands that a vendor has taken and not finished.
CREATE TABLE pending_effects (
    execution_id uuid PRIMARY KEY,
    account_id   uuid NOT NULL,
    since        timestamptz NOT NULL
);
CREATE INDEX pending_effects_account ON pending_effects (account_id, since);

-- When an account's vendor was last asked about them.
CREATE TABLE effect_polls (
    account_id uuid PRIMARY KEY,
    at         timestamptz NOT NULL
);

-- The state of an account's inventory sync.
CREATE TABLE syncs (
    account_id   uuid PRIMARY KEY REFERENCES accounts,
    attempt      bigint NOT NULL DEFAULT 0, -- only the job that has this number may go on
    revision     bigint NOT NULL DEFAULT 0, -- of the account, when the last attempt began
    due_at       timestamptz NOT NULL DEFAULT now(),
    alive_until  timestamptz, -- set while an attempt runs; once it has passed, that attempt has died
    finished_at  timestamptz,
    succeeded_at timestamptz,
    problem      text NOT NULL DEFAULT '',
    listed       integer NOT NULL DEFAULT 0,
    added        integer NOT NULL DEFAULT 0,
    changed      integer NOT NULL DEFAULT 0,
    retired      integer NOT NULL DEFAULT 0
);
