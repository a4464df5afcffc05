CREATE TABLE people (
    id              uuid PRIMARY KEY,
    tenant_id       uuid NOT NULL REFERENCES tenants,
    email           text NOT NULL, -- lower case
    name            text NOT NULL,
    password_hash   text,
    roles           text[] NOT NULL CHECK (roles <@ '{ADMIN,HUMAN_APPROVER,ANALYST}'),
    approver_spaces uuid[] NOT NULL DEFAULT '{}', -- none means every space
    approver_groups text[] NOT NULL DEFAULT '{}',
    session_epoch   bigint NOT NULL DEFAULT 0, -- a sign-in lasts only while this stays the same
    totp_secret     bytea, -- sealed; it counts once totp_step is set
    totp_step       bigint, -- of the last code used, so that none is used twice
    sso_subject     text, -- their issuer and subject, from their first single sign-on
    link_digest     bytea UNIQUE, -- of the link with which they may set a password
    link_expires_at timestamptz,
    created_at      timestamptz NOT NULL DEFAULT now(),
    removed_at      timestamptz
);
CREATE UNIQUE INDEX people_email ON people (email) WHERE removed_at IS NULL;
CREATE INDEX people_tenant ON people (tenant_id);

-- A tenant's OpenID Connect provider.
CREATE TABLE sso_providers (
    tenant_id     uuid PRIMARY KEY REFERENCES tenants,
    issuer        text NOT NULL,
    client_id     text NOT NULL,
    client_secret bytea NOT NULL -- sealed
);

-- Sign-in state, in the shape that scs expects.
CREATE TABLE sessions (
    token  text PRIMARY KEY,
    data   bytea NOT NULL,
    expiry timestamptz NOT NULL
);
CREATE INDEX sessions_expiry ON sessions (expiry);

-- Recent tries at a password, whether or not the address is anyone's.
CREATE TABLE password_attempts (
    digest    bytea PRIMARY KEY, -- of what is being counted
    attempts  integer NOT NULL,
    resets_at timestamptz NOT NULL
);
CREATE INDEX password_attempts_reset ON password_attempts (resets_at);

CREATE TABLE agents (
    id          uuid PRIMARY KEY,
    tenant_id   uuid NOT NULL REFERENCES tenants,
    space_id    uuid NOT NULL REFERENCES spaces,
    name        text NOT NULL,
    groups      text[] NOT NULL DEFAULT '{}',
    paths       text[] NOT NULL DEFAULT '{execute}' CHECK (paths <@ '{execute,gate}'),
    created_at  timestamptz NOT NULL DEFAULT now(),
    disabled_at timestamptz,
    observing_since timestamptz,
    UNIQUE (tenant_id, name)
);

-- The principal is an agent, a source or, for personal and ci tokens, a person.
CREATE TABLE tokens (
    id           uuid PRIMARY KEY,
    tenant_id    uuid NOT NULL REFERENCES tenants,
    kind         text NOT NULL CHECK (kind IN ('agent', 'source', 'personal', 'ci')),
    principal_id uuid NOT NULL,
    digest       bytea NOT NULL UNIQUE,
    label        text NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    expires_at   timestamptz NOT NULL,
    revoked_at   timestamptz
);
CREATE INDEX tokens_principal ON tokens (tenant_id, principal_id);
