package driver

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"maps"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"interlock/harness/trial"
)

const domain = "execbound.executor.outcome"

// NotExecuted returns the statement that a grant was never acted on, dated as Tines would.
func NotExecuted(binding trial.Object) trial.Object {
	statement := trial.Object{
		"version": 1, "outcome": "FAILED_NOT_EXECUTED", "reason": "CANCELLED_NOT_EXECUTED",
		"reported_at": time.Now().UTC().Format("2006-01-02T15:04:05-07:00"),
	}
	maps.Copy(statement, binding)
	return statement
}

func privateKey(t *trial.T, text string) any {
	block, _ := pem.Decode([]byte(text))
	key, err := x509.ParsePKCS8PrivateKey(block.Bytes)
	t.Must(err)
	return key
}

// Attest signs a statement as a compact ES256 JWS.
func Attest(t *trial.T, vendor trial.Vendor, statement trial.Object) string {
	statement["domain"] = domain
	claims, err := json.Marshal(statement)
	t.Must(err)
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: jose.JSONWebKey{Key: privateKey(t, vendor.PrivateKey), KeyID: vendor.KeyID}}, nil)
	t.Must(err)
	signed, err := signer.Sign(claims)
	t.Must(err)
	compact, err := signed.CompactSerialize()
	t.Must(err)
	return compact
}

// SignRecord signs a statement with an Ed25519 key, given as PEM.
func SignRecord(t *trial.T, keyID, key string, statement trial.Object) string {
	message, err := json.Marshal(trial.Object{"domain": domain, "version": 1, "key_id": keyID, "record": statement})
	t.Must(err)
	t.Must((*jsontext.Value)(&message).Canonicalize())
	signature := ed25519.Sign(privateKey(t, key).(ed25519.PrivateKey), message)
	record, err := json.Marshal(trial.Object{"version": 1, "key_id": keyID, "record": statement, "signature": hex.EncodeToString(signature)})
	t.Must(err)
	return string(record)
}
