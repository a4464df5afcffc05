-- A public key whose statements count as evidence for one agent's grants, or
-- for one administrator's settlements.
CREATE TABLE signing_keys (
    id         uuid PRIMARY KEY,
    tenant_id  uuid NOT NULL REFERENCES tenants,
    owner_kind text NOT NULL CHECK (owner_kind IN ('agent', 'person')),
    owner_id   uuid NOT NULL,
    key_id     text NOT NULL, -- the name that its signatures carry
    algorithm  text NOT NULL CHECK (algorithm IN ('ES256', 'Ed25519')),
    public_key bytea NOT NULL, -- PKIX DER
    may_refund boolean NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    retired_at timestamptz,
    UNIQUE (tenant_id, owner_id, key_id),
    UNIQUE (tenant_id, public_key)
);
