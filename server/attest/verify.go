package attest

import (
	"context"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"interlock/db"
	"interlock/server/fault"
	"interlock/server/kernel"
	"interlock/server/wire"
)

// Algorithm is how a key signs. It comes from the registered key, never from a message.
type Algorithm string

// The algorithms.
const (
	ES256   Algorithm = "ES256"   // signs a compact JWS, as Tines' JWT_SIGN does
	Ed25519 Algorithm = "Ed25519" // signs a record
)

// Verified is a statement whose signature holds.
type Verified struct {
	Binding    Binding
	Outcome    kernel.Outcome
	ReportedAt time.Time
	Key        uuid.UUID
	MayRefund  bool
}

// envelope is a statement in either form, not yet trusted.
type envelope struct {
	keyID     string
	algorithm Algorithm
	// open checks the signature and returns the statement's JSON.
	open func(publicKey any) ([]byte, error)
}

// Verify checks a statement against the live keys of one agent or person.
// It is either a JWS in a JSON string, or a signed record.
func Verify(ctx context.Context, q *db.Queries, tenant, owner uuid.UUID, signed jsontext.Value) (*Verified, error) {
	parse := parseRecord
	if signed.Kind() == '"' {
		parse = parseJWS
	}
	e, err := parse(signed)
	if err != nil {
		return nil, err
	}
	key, err := liveKey(ctx, q, tenant, owner, e)
	if err != nil {
		return nil, err
	}
	public, err := x509.ParsePKIXPublicKey(key.PublicKey)
	if err != nil {
		return nil, fmt.Errorf("read the stored key %s: %w", key.ID, err)
	}
	payload, err := e.open(public)
	if err != nil {
		return nil, err
	}

	var s Statement
	if err := json.Unmarshal(payload, &s); err != nil || s.Version != 1 || s.ReportedAt.IsZero() {
		return nil, invalid("the statement must have version 1, the binding's four fields, outcome, reason, and reported_at as an RFC 3339 time")
	}
	outcome, err := ParseOutcome(s.Outcome, s.Reason)
	if err != nil || outcome == kernel.Unknown || outcome == kernel.ReportedFailure {
		return nil, invalid("the statement must say EXECUTED or FAILED_NOT_EXECUTED, with a reason that fits")
	}
	return &Verified{Binding: s.Binding, Outcome: outcome, ReportedAt: s.ReportedAt, Key: key.ID, MayRefund: key.MayRefund}, nil
}

func liveKey(ctx context.Context, q *db.Queries, tenant, owner uuid.UUID, e *envelope) (db.SigningKey, error) {
	if e.keyID == "" || wire.Line("key id", e.keyID, maxKeyID) != nil {
		return db.SigningKey{}, invalid("the statement must name its key, in kid or key_id")
	}
	key, err := q.SigningKeyGetByName(ctx, tenant, owner, e.keyID)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return key, invalid("no key %q is registered to the sender", e.keyID)
	case err != nil:
		return key, fmt.Errorf("read a signing key: %w", err)
	case key.RetiredAt != nil:
		return key, invalid("the key %q was retired", e.keyID)
	case Algorithm(key.Algorithm) != e.algorithm:
		return key, invalid("the key %q is %s; an attestation needs an ES256 key, and a record an Ed25519 key", e.keyID, key.Algorithm)
	}
	return key, nil
}

func parseJWS(signed jsontext.Value) (*envelope, error) {
	var compact string
	if err := json.Unmarshal(signed, &compact); err != nil {
		return nil, invalid("the attestation is not a string")
	}
	jws, err := jose.ParseSignedCompact(compact, []jose.SignatureAlgorithm{jose.ES256})
	if err != nil {
		return nil, invalid("the attestation must be a compact JWS whose alg is ES256")
	}
	return &envelope{keyID: jws.Signatures[0].Protected.KeyID, algorithm: ES256, open: func(public any) ([]byte, error) {
		claims, err := jws.Verify(public)
		if err != nil {
			return nil, errSignature
		}
		var c struct {
			Domain string `json:"domain"`
		}
		if json.Unmarshal(claims, &c) != nil || c.Domain != Domain {
			return nil, invalid("the attestation's domain claim must be %q", Domain)
		}
		return claims, nil
	}}, nil
}

// signedRecord is a statement in its Ed25519 form.
type signedRecord struct {
	Version   int            `json:"version"`
	KeyID     string         `json:"key_id"`
	Record    jsontext.Value `json:"record"`
	Signature string         `json:"signature"`
}

// message returns the bytes that are signed.
func (r *signedRecord) message() ([]byte, error) {
	record, err := wire.Canonicalize(r.Record)
	if err != nil {
		return nil, err
	}
	return wire.Canonical(map[string]any{"domain": Domain, "version": r.Version, "key_id": r.KeyID, "record": jsontext.Value(record)})
}

func parseRecord(signed jsontext.Value) (*envelope, error) {
	var r signedRecord
	if err := wire.Decode(signed, &r); err != nil || r.Version != 1 || r.Record.Kind() != '{' {
		return nil, invalid("the record must have exactly version 1, key_id, record and signature")
	}
	return &envelope{keyID: r.KeyID, algorithm: Ed25519, open: func(public any) ([]byte, error) {
		key, isEd25519 := public.(ed25519.PublicKey)
		signature, hexErr := hex.DecodeString(r.Signature)
		message, messageErr := r.message()
		if !isEd25519 || hexErr != nil || messageErr != nil || !ed25519.Verify(key, message, signature) {
			return nil, errSignature
		}
		return r.Record, nil
	}}, nil
}

var errSignature = invalid("the statement's signature does not match its key")

func invalid(format string, args ...any) error {
	return fault.New(fault.InvalidRecord, format, args...)
}
