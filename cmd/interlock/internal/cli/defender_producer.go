package cli

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"time"

	"interlock/cmd/interlock/internal/build"
	"interlock/integrations/defender"
	"interlock/integrations/vendorapi"
	"interlock/server/wire"
)

const defenderSecretVariable = "INTERLOCK_DEFENDER_CLIENT_SECRET"

type defenderProducerCommand struct {
	URL       string `default:"http://127.0.0.1:8080" help:"The gateway's address."`
	TokenFile string `placeholder:"FILE" help:"File that holds the signal source's token, if it is not in INTERLOCK_TOKEN."`

	TenantID         string        `env:"INTERLOCK_DEFENDER_TENANT_ID" required:"" placeholder:"ID" help:"The Entra tenant."`
	ClientID         string        `env:"INTERLOCK_DEFENDER_CLIENT_ID" required:"" placeholder:"ID" help:"An application that has the permission Machine.Read.All."`
	ClientSecretFile string        `env:"INTERLOCK_DEFENDER_CLIENT_SECRET_FILE" placeholder:"FILE" help:"File that holds its secret, if that is not in INTERLOCK_DEFENDER_CLIENT_SECRET."`
	Account          string        `env:"INTERLOCK_DEFENDER_ACCOUNT" placeholder:"NAME" help:"The account that holds the machines, if the source may describe several."`
	Mapping          string        `env:"INTERLOCK_DEFENDER_MAPPING" placeholder:"FILE" help:"CSV of machine_id and provider_id, for machines that inventory knows by another id."`
	Interval         time.Duration `env:"INTERLOCK_DEFENDER_INTERVAL" default:"1m" help:"How often to read the fleet."`
	Once             bool          `env:"-" help:"Run one cycle, and exit."`
	APIURL           string        `name:"api-url" env:"INTERLOCK_DEFENDER_API_URL" placeholder:"URL" help:"A regional Defender API, such as https://eu.api.security.microsoft.com."`
	LoginURL         string        `env:"INTERLOCK_DEFENDER_LOGIN_URL" placeholder:"URL" help:"Entra's address, if it is not https://login.microsoftonline.com."`
	CAFile           string        `env:"SSL_CERT_FILE" placeholder:"FILE" help:"PEM certificates of a private authority to trust."`
}

func (c *defenderProducerCommand) Run(ctx context.Context, term *Terminal) error {
	if c.Interval < time.Second {
		return errors.New("--interval must be at least 1s")
	}
	producer, err := c.producer(term)
	if err != nil {
		return err
	}
	if c.Once {
		_, err = producer.Cycle(ctx)
	} else {
		err = producer.Run(ctx, c.Interval)
	}
	if errors.Is(err, defender.ErrInvalidSource) {
		return needsOperator{err}
	}
	return err
}

func (c *defenderProducerCommand) producer(term *Terminal) (*defender.Producer, error) {
	token, tokenErr := term.secret(c.TokenFile, "INTERLOCK_TOKEN")
	secret, secretErr := term.secret(c.ClientSecretFile, defenderSecretVariable)
	transport, caErr := trusting(c.CAFile)
	mapping, mappingErr := readMapping(c.Mapping)
	switch err := errors.Join(tokenErr, secretErr, caErr, mappingErr); {
	case err != nil:
		return nil, err
	case token == "":
		return nil, errors.New("no token: put a signal source's token in INTERLOCK_TOKEN, or name its file with --token-file")
	case secret == "":
		return nil, errors.New("no client secret: put it in " + defenderSecretVariable + ", or name its file with --client-secret-file")
	}
	version, _ := build.Info()
	gateway, gatewayErr := defender.NewGateway(c.URL, token, transport)
	settings := vendorapi.MicrosoftSettings{TenantID: c.TenantID, ClientID: c.ClientID, APIURL: c.APIURL, LoginURL: c.LoginURL}
	client, clientErr := defender.NewClient(settings, vendorapi.ClientSecret{ClientSecret: secret}, transport)
	return &defender.Producer{Defender: client, Gateway: gateway, Account: c.Account, Mapping: mapping, Version: version, Log: slog.Default()},
		errors.Join(gatewayErr, clientErr)
}

func readMapping(path string) (mapping defender.Mapping, err error) {
	if path == "" {
		return mapping, nil
	}
	f, err := os.Open(path)
	if err != nil {
		return mapping, fmt.Errorf("--mapping: %w", err)
	}
	defer f.Close()
	if mapping, err = defender.ReadMapping(f); err != nil {
		return mapping, fmt.Errorf("--mapping %s: %w", path, err)
	}
	return mapping, nil
}

// trusting returns a transport that trusts the authorities in a file as well as the system's.
func trusting(path string) (http.RoundTripper, error) {
	if path == "" {
		return http.DefaultTransport, nil
	}
	pem, readErr := wire.ReadFile(path, 4<<20)
	roots, err := x509.SystemCertPool()
	if err := errors.Join(readErr, err); err != nil {
		return nil, fmt.Errorf("--ca-file: %w", err)
	}
	if !roots.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("--ca-file: %s holds no PEM certificate", path)
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	return transport, nil
}
