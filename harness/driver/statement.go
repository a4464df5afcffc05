package driver

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"maps"
	"time"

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

// SignRecord signs a statement with an Ed25519 key, given as PEM.
func SignRecord(t *trial.T, keyID, key string, statement trial.Object) string {
	message, err := json.Marshal(trial.Object{"domain": domain, "version": 1, "key_id": keyID, "record": statement})
	t.Must(err)
	t.Must((*jsontext.Value)(&message).Canonicalize())
	block, _ := pem.Decode([]byte(key))
	private, err := x509.ParsePKCS8PrivateKey(block.Bytes)
	t.Must(err)
	signature := ed25519.Sign(private.(ed25519.PrivateKey), message)
	record, err := json.Marshal(trial.Object{"version": 1, "key_id": keyID, "record": statement, "signature": hex.EncodeToString(signature)})
	t.Must(err)
	return string(record)
}
