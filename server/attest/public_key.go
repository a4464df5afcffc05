package attest

import (
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"strings"

	"github.com/go-jose/go-jose/v4"

	"interlock/server/fault"
)

const maxKeyText = 8 << 10

// PublicKey is a key that statements can be checked against.
type PublicKey struct {
	Algorithm Algorithm
	DER       []byte // PKIX
	KeyID     string // the JWK's kid, or else the RFC 7638 thumbprint
}

var (
	errPrivate = fault.Invalid("publicKey", "is a private key, which must stay with its signer; give the public half")
	errForm    = fault.Invalid("publicKey", "must be a P-256 or Ed25519 public key, as PEM, a JWK or hex")
)

// ParsePublicKey reads a P-256 or Ed25519 public key as PEM, a JWK or hex.
func ParsePublicKey(text string) (PublicKey, error) {
	if len(text) > maxKeyText {
		return PublicKey{}, fault.Invalid("publicKey", "must be at most %d KiB", maxKeyText>>10)
	}
	text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	var jwk jose.JSONWebKey
	var err error
	switch block, _ := pem.Decode([]byte(text)); {
	case strings.Contains(text, "PRIVATE KEY-----"):
		return PublicKey{}, errPrivate
	case block != nil:
		jwk.Key, err = x509.ParsePKIXPublicKey(block.Bytes)
	case strings.HasPrefix(text, "{"):
		if err = jwk.UnmarshalJSON([]byte(text)); err == nil && !jwk.IsPublic() {
			return PublicKey{}, errPrivate
		}
	default:
		jwk.Key, err = parseHex(text)
	}
	if err != nil {
		return PublicKey{}, errForm
	}
	public, err := PublicKeyOf(jwk.Key)
	public.KeyID = cmp.Or(jwk.KeyID, public.KeyID)
	return public, err
}

// parseHex reads Ed25519's 32 bytes, or an uncompressed P-256 point.
func parseHex(text string) (crypto.PublicKey, error) {
	raw, err := hex.DecodeString(text)
	if err != nil || len(raw) == ed25519.PublicKeySize {
		return ed25519.PublicKey(raw), err
	}
	return ecdsa.ParseUncompressedPublicKey(elliptic.P256(), raw)
}

// PublicKeyOf describes a parsed public key, if it is of a kind that may be registered.
func PublicKeyOf(key crypto.PublicKey) (PublicKey, error) {
	algorithm := Ed25519
	if ec, ok := key.(*ecdsa.PublicKey); ok && ec.Curve == elliptic.P256() {
		algorithm = ES256
	} else if _, ok := key.(ed25519.PublicKey); !ok {
		return PublicKey{}, errForm
	}
	der, derErr := x509.MarshalPKIXPublicKey(key)
	thumbprint, thumbprintErr := (&jose.JSONWebKey{Key: key}).Thumbprint(crypto.SHA256)
	if derErr != nil || thumbprintErr != nil {
		return PublicKey{}, errForm
	}
	return PublicKey{Algorithm: algorithm, DER: der, KeyID: base64.RawURLEncoding.EncodeToString(thumbprint)}, nil
}
