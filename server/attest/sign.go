package attest

import (
	"cmp"
	"crypto"
	"crypto/ed25519"
	"encoding/hex"
	"fmt"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Sign returns a statement in the form that its key calls for: a record for
// Ed25519, and for P-256 a JWS as a JSON string.
func Sign(key crypto.Signer, keyID string, s Statement) (jsontext.Value, error) {
	if private, ok := key.(ed25519.PrivateKey); ok {
		return signRecord(private, keyID, s)
	}
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: jose.JSONWebKey{Key: key, KeyID: keyID}}, nil)
	claims, claimsErr := json.Marshal(struct {
		Statement
		Domain string `json:"domain"`
	}{s, Domain})
	if err := cmp.Or(err, claimsErr); err != nil {
		return nil, fmt.Errorf("sign a statement: %w", err)
	}
	jws, err := signer.Sign(claims)
	if err != nil {
		return nil, fmt.Errorf("sign a statement: %w", err)
	}
	compact, err := jws.CompactSerialize()
	if err != nil {
		return nil, fmt.Errorf("sign a statement: %w", err)
	}
	return json.Marshal(compact)
}

func signRecord(key ed25519.PrivateKey, keyID string, s Statement) (_ jsontext.Value, err error) {
	r := signedRecord{Version: 1, KeyID: keyID}
	if r.Record, err = json.Marshal(s); err != nil {
		return nil, err
	}
	message, err := r.message()
	if err != nil {
		return nil, err
	}
	r.Signature = hex.EncodeToString(ed25519.Sign(key, message))
	return json.Marshal(r)
}
