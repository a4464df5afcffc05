package cli

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"

	"interlock/server/attest"
)

type keyCommand struct {
	Client
	Generate keyGenerate `cmd:"" help:"Make a key pair on this machine. It needs no gateway."`
	Register keyRegister `cmd:"" help:"Register a public key for an agent, or for your own settlements."`
	List     keyList     `cmd:"" help:"List signing keys."`
	Retire   keyRetire   `cmd:"" help:"Stop accepting a key."`
}

var keyView = view{
	selection: "id keyId owner ownerKind algorithm mayRefund publicKey createdAt retiredAt",
	columns: []column{
		{"Key id", "keyId"}, {"Owner", "owner"}, {"Algorithm", "algorithm"}, {"May refund", "mayRefund"},
		{"Created", "createdAt"}, {"Retired", "retiredAt"}, {"ID", "id"},
	},
	empty: "No signing keys. Make one with: interlock key generate",
}

type keyGenerate struct {
	Out       string `env:"-" default:"signing.key" help:"File for the private key. The public key goes beside it, in FILE.pub." placeholder:"FILE"`
	Algorithm string `env:"-" default:"ed25519" enum:"ed25519,es256" help:"ed25519, or es256 for a Tines story."`
}

func (g keyGenerate) Run(c *Client) (err error) {
	var key crypto.Signer
	if g.Algorithm == "es256" {
		key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	} else {
		_, key, err = ed25519.GenerateKey(nil)
	}
	if err != nil {
		return err
	}
	public, publicErr := attest.PublicKeyOf(key.Public())
	private, privateErr := x509.MarshalPKCS8PrivateKey(key)
	if err := errors.Join(publicErr, privateErr); err != nil {
		return err
	}
	if err := createPEM(g.Out, "PRIVATE KEY", private, 0o600); err != nil {
		return err
	}
	if err := createPEM(g.Out+".pub", "PUBLIC KEY", public.DER, 0o644); err != nil {
		return errors.Join(err, os.Remove(g.Out))
	}

	made := record{"private": g.Out, "public": g.Out + ".pub", "keyId": public.KeyID, "algorithm": string(public.Algorithm)}
	if c.JSON {
		return c.term.printJSON(made)
	}
	c.term.printFields([]column{{"Private key", "private"}, {"Public key", "public"}, {"Algorithm", "algorithm"}, {"Key id", "keyId"}}, made)
	c.term.notef("Register it with: interlock key register %s.pub [--agent NAME]", g.Out)
	return nil
}

// createPEM never replaces a file, which could be a key in use.
func createPEM(path, kind string, der []byte, mode os.FileMode) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return fmt.Errorf("%w; choose another name with --out", err)
	}
	return errors.Join(pem.Encode(f, &pem.Block{Type: kind, Bytes: der}), f.Close())
}

func (t *Terminal) privateKey(file string) (crypto.Signer, error) {
	text, err := t.secret(file, "a private key")
	if err != nil {
		return nil, err
	}
	var key any
	if block, _ := pem.Decode([]byte(text)); block != nil {
		key, _ = x509.ParsePKCS8PrivateKey(block.Bytes)
	}
	signer, ok := key.(crypto.Signer)
	if !ok {
		return nil, errors.New("--key must be a private key in PKCS #8 PEM, as `interlock key generate` writes")
	}
	return signer, nil
}

type keyRegister struct {
	File      string `arg:"" help:"The public key, as PEM, a JWK or hex; - reads standard input."`
	Agent     string `env:"-" help:"The agent that signs with it. Without this, it is your own."`
	KeyID     string `env:"-" help:"The name that its signatures carry. By default, its thumbprint."`
	MayRefund bool   `env:"-" help:"Believe the agent when it signs that nothing happened."`
}

func (r keyRegister) Run(ctx context.Context, c *Client) error {
	text, err := c.term.secret(r.File, "a public key")
	if err != nil {
		return err
	}
	// A private key given by mistake must not leave this machine.
	if _, err := attest.ParsePublicKey(text); err != nil {
		return err
	}
	return c.change(ctx, keyView, "registerSigningKey", arg{"input", "NewSigningKeyInput!", object{
		"publicKey": text, "agent": r.Agent, "keyId": r.KeyID, "mayRefund": r.MayRefund,
	}})
}

type keyList struct {
	Agent string `env:"-" help:"Only this agent's."`
	All   bool   `env:"-" help:"Retired ones too."`
}

func (l keyList) Run(ctx context.Context, c *Client) error {
	return c.list(ctx, keyView, "signingKeys", 0, arg{"filter", "SigningKeyFilter!", object{"agent": l.Agent, "includeRetired": l.All}})
}

type keyRetire struct {
	Key string `arg:"" help:"Its id, or the name that its signatures carry."`
}

func (r keyRetire) Run(ctx context.Context, c *Client) error {
	return c.change(ctx, keyView, "retireSigningKey", byID(r.Key))
}
