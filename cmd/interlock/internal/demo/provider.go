package demo

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"interlock/integrations/httpconnector"
	"interlock/integrations/mockprovider"
	"interlock/server/protocol"
)

// startProvider serves the mock provider on the last run's port if that is
// free, and reports whether it had to move.
func (d *demo) startProvider(ctx context.Context) (moved bool, stop func(), err error) {
	provider, err := mockprovider.Open(mockprovider.Config{
		JournalPath: d.path("provider.journal"), DispatchToken: d.ProviderToken, ControlToken: d.ProviderControlToken,
		Key: protocol.Key{ID: d.ProviderKeyID, Secret: []byte(d.ProviderJournalKey)},
	})
	if err != nil {
		return false, nil, err
	}
	var listener net.Listener
	if d.ProviderURL != "" {
		listener, _ = new(net.ListenConfig).Listen(ctx, "tcp", strings.TrimPrefix(d.ProviderURL, "http://"))
	}
	if moved = listener == nil; moved {
		if listener, err = new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0"); err != nil {
			return false, nil, errors.Join(err, provider.Close())
		}
	}
	d.ProviderURL = "http://" + listener.Addr().String()
	server := &http.Server{Handler: provider, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }()
	return moved, func() { _, _ = server.Close(), provider.Close() }, nil
}

// connection returns an account's settings and secrets for the mock provider.
func (d *demo) connection() (settings, secrets []byte, err error) {
	settings, settingsErr := json.Marshal(httpconnector.Settings{URL: d.ProviderURL, KeyID: d.ProviderKeyID})
	secrets, secretsErr := json.Marshal(httpconnector.Secrets{
		DispatchToken: d.ProviderToken, ControlToken: d.ProviderControlToken, JournalKey: d.ProviderJournalKey,
	})
	return settings, secrets, errors.Join(settingsErr, secretsErr)
}
