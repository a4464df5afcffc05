// Package keyring owns the master key, which lives outside the database, and
// everything derived from it: sealing secrets, tagging continuations and
// signing the log.
package keyring

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"interlock/db"
)

const keySize = 32

const keyAdvice = "use the first gateway's master.key, or give its content in INTERLOCK_MASTER_KEY"

// Ring is the keys of one installation.
type Ring struct {
	master []byte
	sealer cipher.AEAD
}

// Generate returns a new master key, as hex.
func Generate() string {
	key := make([]byte, keySize)
	_, _ = rand.Read(key) // It never fails.
	return hex.EncodeToString(key)
}

// Parse returns the ring of a master key given as hex.
func Parse(text string) (*Ring, error) {
	master, err := hex.DecodeString(strings.TrimSpace(text))
	if err != nil || len(master) != keySize {
		return nil, errors.New("the master key must be 64 hex digits, as from `openssl rand -hex 32`")
	}
	r := &Ring{master: master}
	block, err := aes.NewCipher(r.Tag("seal"))
	if err != nil {
		return nil, err
	}
	r.sealer, err = cipher.NewGCMWithRandomNonce(block)
	return r, err
}

// Tag returns a MAC of parts for one purpose. The parts of a purpose must have
// fixed lengths, but for the last.
func (r *Ring) Tag(purpose string, parts ...[]byte) []byte {
	mac := hmac.New(sha256.New, r.master)
	mac.Write([]byte(purpose + "\x00"))
	for _, part := range parts {
		mac.Write(part)
	}
	return mac.Sum(nil)
}

// Seal encrypts a secret. It opens only for the same owner, so a sealed value
// copied to another row is useless there.
func (r *Ring) Seal(secret, owner []byte) []byte {
	return r.sealer.Seal(nil, nil, secret, owner)
}

// Open decrypts what Seal made.
func (r *Ring) Open(sealed, owner []byte) ([]byte, error) {
	secret, err := r.sealer.Open(nil, nil, sealed, owner)
	if err != nil {
		return nil, fmt.Errorf("open a stored secret: %w", err)
	}
	return secret, nil
}

// LogKey returns the key that signs checkpoints.
func (r *Ring) LogKey() ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(r.Tag("log"))
}

// Claim ties a new database to this ring, and refuses one tied to another.
func (r *Ring) Claim(ctx context.Context, q *db.Queries) error {
	ours := r.Tag("fingerprint")
	stored, err := q.InstallationClaim(ctx, ours)
	if err != nil {
		return fmt.Errorf("check the master key: %w", err)
	}
	if !bytes.Equal(stored, ours) {
		return errors.New("this database was set up with another master key: " + keyAdvice)
	}
	return nil
}
