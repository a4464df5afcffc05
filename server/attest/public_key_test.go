package attest_test

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"strings"
	"testing"

	"github.com/go-jose/go-jose/v4"

	"interlock/server/attest"
)

func asPEM(key crypto.PublicKey) string {
	der, _ := x509.MarshalPKIXPublicKey(key)
	return string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}))
}

func asJWK(key any, id string) string {
	text, _ := jose.JSONWebKey{Key: key, KeyID: id}.MarshalJSON()
	return string(text)
}

func TestAKeyIsTheSameInEveryForm(t *testing.T) {
	t.Parallel()
	ed, _, _ := ed25519.GenerateKey(nil)
	ec, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	point, _ := ec.PublicKey.Bytes()
	for algorithm, c := range map[attest.Algorithm]struct {
		key crypto.PublicKey
		raw []byte
	}{attest.Ed25519: {ed, ed}, attest.ES256: {&ec.PublicKey, point}} {
		want, _ := attest.PublicKeyOf(c.key)
		for _, text := range []string{
			asPEM(c.key), "\ufeff" + strings.ReplaceAll(asPEM(c.key), "\n", "\r\n"), asJWK(c.key, ""), " " + strings.ToUpper(hex.EncodeToString(c.raw)) + "\n",
		} {
			if got, err := attest.ParsePublicKey(text); err != nil || got.Algorithm != algorithm || got.KeyID != want.KeyID || string(got.DER) != string(want.DER) {
				t.Errorf("%s gave %+v, %v", text, got, err)
			}
		}
		if got, _ := attest.ParsePublicKey(asJWK(c.key, "story-1")); got.KeyID != "story-1" {
			t.Errorf("the JWK's kid became %q", got.KeyID)
		}
	}
}

func TestAPrivateOrUnsuitableKeyIsRefusedWithoutBeingRepeated(t *testing.T) {
	t.Parallel()
	_, private, _ := ed25519.GenerateKey(nil)
	der, _ := x509.MarshalPKCS8PrivateKey(private)
	p384, _ := ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
	for text, want := range map[string]string{
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})): "is a private key",
		asJWK(private, ""):           "is a private key",
		hex.EncodeToString(private):  "must be a P-256 or Ed25519",
		asPEM(&p384.PublicKey):       "must be a P-256 or Ed25519",
		"ssh-ed25519 AAAAC3NzaC1lZD": "must be a P-256 or Ed25519",
		strings.Repeat("a", 9000):    "at most 8 KiB",
	} {
		if _, err := attest.ParsePublicKey(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), text[len(text)/2:][:10]) {
			t.Errorf("%.40s: %v", text, err)
		}
	}
}
