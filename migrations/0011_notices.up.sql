-- A place that notices go to, and which of them it takes.
CREATE TABLE channels (
    id              uuid PRIMARY KEY,
    tenant_id       uuid NOT NULL REFERENCES tenants,
    name            text NOT NULL,
    kind            text NOT NULL,
    settings        jsonb NOT NULL, -- the notifier's, without secrets
    secrets         bytea NOT NULL, -- the notifier's, sealed with the master key
    topics          text[] NOT NULL,
    space_ids       uuid[] NOT NULL, -- none means every space
    approver_groups text[] NOT NULL, -- none means every held request
    addresses       text[] NOT NULL, -- for mail
    mail_approvers  boolean NOT NULL,
    since_seq       bigint NOT NULL, -- the tenant's head when it was added
    since_number    bigint NOT NULL,
    turn            bigint NOT NULL DEFAULT 0, -- only the job that has this number may send
    busy_until      timestamptz NOT NULL DEFAULT now(), -- while a job lives, or for as long as the receiver asked
    created_at      timestamptz NOT NULL DEFAULT now(),
    UNIQUE (tenant_id, name)
);

-- How far a tenant's log has been turned into deliveries. Whoever holds this
-- row's lock is the only writer of its conditions, storms and pages.
CREATE TABLE notice_cursors (
    tenant_id  uuid PRIMARY KEY REFERENCES tenants,
    seq        bigint NOT NULL DEFAULT 0,
    number     bigint NOT NULL DEFAULT 0, -- of the last execution made by then
    checked_at timestamptz NOT NULL DEFAULT 'epoch' -- when its conditions were last looked at
);

-- What has been announced and is still so, such as a source being stale.
CREATE TABLE notice_conditions (
    tenant_id uuid NOT NULL REFERENCES tenants,
    key       text NOT NULL,
    PRIMARY KEY (tenant_id, key)
);

-- Notices of one kind that a channel has lately had.
CREATE TABLE notice_storms (
    channel_id uuid NOT NULL REFERENCES channels ON DELETE CASCADE,
    key        text NOT NULL,
    ends_at    timestamptz NOT NULL,
    state      bytea NOT NULL, -- JSON: how many went out, and the digest of the rest
    PRIMARY KEY (channel_id, key)
);

-- What each open page is about. It is resolved when its last subject closes.
CREATE TABLE notice_pages (
    channel_id uuid NOT NULL REFERENCES channels ON DELETE CASCADE,
    subject    text NOT NULL,
    page       uuid NOT NULL, -- the id of the delivery that triggers it
    PRIMARY KEY (channel_id, subject)
);
CREATE INDEX notice_pages_page ON notice_pages (page);

-- One message, for one channel and at most one mail address.
CREATE TABLE deliveries (
    id         uuid PRIMARY KEY,
    channel_id uuid NOT NULL REFERENCES channels ON DELETE CASCADE,
    message    bytea NOT NULL, -- JSON
    state      text NOT NULL DEFAULT 'PENDING' CHECK (state IN ('PENDING', 'SENT', 'FAILED', 'DROPPED')),
    attempts   integer NOT NULL DEFAULT 0,
    problem    text NOT NULL DEFAULT '', -- of the last attempt
    created_at timestamptz NOT NULL DEFAULT now(),
    due_at     timestamptz NOT NULL DEFAULT now(),
    sent_at    timestamptz
);
CREATE INDEX deliveries_channel ON deliveries (channel_id, id);
CREATE INDEX deliveries_unsent ON deliveries (channel_id, state, due_at, id) WHERE state IN ('PENDING', 'FAILED');
