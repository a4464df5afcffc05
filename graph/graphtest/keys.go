package graphtest

import (
	"crypto/ed25519"
	"encoding/hex"

	"interlock/db"
	"interlock/server/attest"
)

// NewPublicKey returns an Ed25519 public key, as hex.
func NewPublicKey() string {
	public, _, _ := ed25519.GenerateKey(nil) // The system's randomness never fails.
	return hex.EncodeToString(public)
}

// NewSigningKey registers a key for the tenant's agent.
func (t *Tenant) NewSigningKey() db.SigningKey {
	key, err := attest.Register(t.server.t.Context(), t.server.DB, t.system, attest.NewKey{Agent: t.Agent.Name, PublicKey: NewPublicKey()})
	t.server.must(err)
	return key
}
