package gateway

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"

	"interlock/server/wire"
)

// certificate is the last good pair that was found in two files.
type certificate struct {
	certFile, keyFile string
	pair              atomic.Pointer[tls.Certificate]
}

// openCertificate returns nil if neither file is given.
func openCertificate(ctx context.Context, certFile, keyFile string) (*certificate, error) {
	switch {
	case certFile == "" && keyFile == "":
		return nil, nil //nolint:nilnil // plain HTTP needs none
	case certFile == "" || keyFile == "":
		return nil, errors.New("--tls-cert and --tls-key go together: give both, or neither")
	}
	c := &certificate{certFile: certFile, keyFile: keyFile}
	return c, c.reload(ctx)
}

func (c *certificate) read() (tls.Certificate, error) {
	const most = 1 << 20
	cert, certErr := wire.ReadFile(c.certFile, most)
	key, keyErr := wire.ReadFile(c.keyFile, most)
	if err := errors.Join(certErr, keyErr); err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(cert, key)
}

// reload keeps the old pair if it fails, as it does midway through a renewal.
func (c *certificate) reload(ctx context.Context) error {
	pair, err := c.read()
	if err != nil {
		return fmt.Errorf("read --tls-cert and --tls-key: %w", err)
	}
	if old := c.pair.Swap(&pair); old == nil || !old.Leaf.Equal(pair.Leaf) {
		slog.InfoContext(ctx, "using a certificate", "names", pair.Leaf.DNSNames, "expires", pair.Leaf.NotAfter)
	}
	return nil
}

func (c *certificate) config() *tls.Config {
	return &tls.Config{
		MinVersion: tls.VersionTLS12, NextProtos: []string{"h2", "http/1.1"},
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return c.pair.Load(), nil },
	}
}

func (c *certificate) expiry() float64 { return float64(c.pair.Load().Leaf.NotAfter.Unix()) }
