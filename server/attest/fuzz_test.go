package attest

import (
	"bytes"
	"crypto/ed25519"
	"encoding/hex"
	"encoding/pem"
	"fmt"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"interlock/server/fault"
	"interlock/server/wire"
)

var fuzzKey = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))

func FuzzAnAcceptedKeyIsTheSameAsPEM(f *testing.F) {
	f.Add(hex.EncodeToString(fuzzKey.Public().(ed25519.PublicKey)))
	f.Add(`{"kty":"OKP","crv":"Ed25519","x":"O2onvM62pC1io6jQKm8Nc2UyFXcd4kOmOsBIoYtZ2ik","kid":"k"}`)
	f.Add("-----BEGIN PUBLIC KEY-----\nMCowBQYDK2VwAyEAO2onvM62pC1io6jQKm8Nc2UyFXcd4kOmOsBIoYtZ2ik=\n-----END PUBLIC KEY-----\n")
	f.Fuzz(func(t *testing.T, text string) {
		key, err := ParsePublicKey(text)
		if err != nil {
			if fault.As(err).Field != "publicKey" {
				t.Fatalf("the error names no field: %v", err)
			}
			return
		}
		again, err := ParsePublicKey(string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: key.DER})))
		if err != nil || again.Algorithm != key.Algorithm || !bytes.Equal(again.DER, key.DER) {
			t.Fatalf("%+v became %+v: %v", key, again, err)
		}
	})
}

func FuzzOnlyTheSignedStatementOpens(f *testing.F) {
	const statement = `{"outcome":"EXECUTED"}`
	message, err := (&signedRecord{Version: 1, KeyID: "k", Record: jsontext.Value(statement)}).message()
	if err != nil {
		f.Fatal(err)
	}
	f.Add(fmt.Appendf(nil, `{"version":1,"key_id":"k","record":%s,"signature":"%x"}`, statement, ed25519.Sign(fuzzKey, message)))
	f.Add([]byte(`"eyJhbGciOiJFUzI1NiIsImtpZCI6ImsifQ.e30.AAAA"`))
	f.Fuzz(func(t *testing.T, signed []byte) {
		for _, parse := range []func(jsontext.Value) (*envelope, error){parseRecord, parseJWS} {
			var opened []byte
			e, err := parse(signed)
			if err == nil {
				opened, err = e.open(fuzzKey.Public())
			}
			if canonical, _ := wire.Canonicalize(opened); err == nil && (string(canonical) != statement || e.keyID != "k") {
				t.Fatalf("it opens: %s", signed)
			}
			if err != nil && !fault.Is(err, fault.InvalidRecord) {
				t.Fatal(err)
			}
		}
	})
}
