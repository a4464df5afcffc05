package audit

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

const originPrefix = "interlock/"

// Checkpoint is a signed statement of a log's size and root, in the C2SP format.
type Checkpoint struct {
	Origin string
	Size   int64
	Root   tlog.Hash
	Note   string // the signed text
}

// Key checks one tenant's checkpoints. Its name is the log's origin, so
// another tenant's log cannot pass for this one.
type Key struct {
	Tenant   uuid.UUID
	text     string
	verifier note.Verifier
}

// ParseKey reads a public key in the form that String gives.
func ParseKey(text string) (Key, error) {
	k := Key{text: strings.TrimSpace(text)}
	var err error
	if k.verifier, err = note.NewVerifier(k.text); err == nil {
		k.Tenant, err = uuid.Parse(strings.TrimPrefix(k.verifier.Name(), originPrefix))
	}
	if err != nil {
		return Key{}, errors.New("it is not a log's public key, which reads interlock/TENANT+HASH+KEY")
	}
	return k, nil
}

func (k Key) String() string { return k.text }

// Open returns the checkpoint in a note that this key signed.
func (k Key) Open(signed string) (Checkpoint, error) {
	text, err := k.signedText(signed)
	if err != nil {
		return Checkpoint{}, err
	}
	c, err := ParseCheckpoint(text)
	if err == nil && c.Origin != k.verifier.Name() {
		err = fmt.Errorf("it is of the log %.100q, and the key is of %s", c.Origin, k.verifier.Name())
	}
	c.Note = signed
	return c, err
}

func (k Key) signedText(signed string) (string, error) {
	n, err := note.Open([]byte(signed), note.VerifierList(k.verifier))
	if _, ok := errors.AsType[*note.UnverifiedNoteError](err); ok {
		return "", errors.New("it was not signed by this key")
	}
	if err != nil {
		return "", errors.New("its signature is not valid")
	}
	return n.Text, nil
}

// ParseCheckpoint reads a checkpoint without checking who signed it.
func ParseCheckpoint(text string) (Checkpoint, error) {
	if lines := strings.SplitN(text, "\n", 4); len(lines) == 4 {
		size, sizeErr := strconv.ParseInt(lines[1], 10, 62)
		root, rootErr := tlog.ParseHash(lines[2])
		if sizeErr == nil && rootErr == nil && size >= 0 {
			return Checkpoint{Origin: lines[0], Size: size, Root: root, Note: text}, nil
		}
	}
	return Checkpoint{}, errors.New("it is not a checkpoint, whose lines are an origin, a size and a root hash")
}

// Signer signs for one tenant's log.
type Signer struct {
	Key
	private ed25519.PrivateKey
}

// NewSigner returns the signer of a tenant's log.
func NewSigner(private ed25519.PrivateKey, tenant uuid.UUID) Signer {
	// Neither call can fail, given an Ed25519 key and this name.
	text, _ := note.NewEd25519VerifierKey(originPrefix+tenant.String(), private.Public().(ed25519.PublicKey))
	key, _ := ParseKey(text)
	return Signer{Key: key, private: private}
}

// Checkpoint signs the tree as it stands.
func (s Signer) Checkpoint(t *Tree) (c Checkpoint, err error) {
	c = Checkpoint{Origin: s.verifier.Name(), Size: t.size}
	if c.Root, err = t.Root(); err == nil {
		c.Note, err = s.sign(fmt.Sprintf("%s\n%d\n%s\n", c.Origin, c.Size, c.Root))
	}
	return c, err
}

func (s Signer) sign(text string) (string, error) {
	signed, err := note.Sign(&note.Note{Text: text}, noteSigner{s.verifier, s.private})
	return string(signed), err
}

type noteSigner struct {
	note.Verifier
	private ed25519.PrivateKey
}

func (s noteSigner) Sign(message []byte) ([]byte, error) {
	return ed25519.Sign(s.private, message), nil
}
