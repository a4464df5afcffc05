package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"interlock/integrations/mockprovider"
	"interlock/server/protocol"
)

type mockProviderCommand struct {
	Listen        string   `default:"127.0.0.1:8081" env:"INTERLOCK_MOCK_LISTEN" help:"Address to listen on."`
	Journal       string   `default:"mock-provider.jsonl" env:"INTERLOCK_MOCK_JOURNAL" help:"File that keeps its records." type:"path"`
	DispatchToken string   `env:"INTERLOCK_MOCK_DISPATCH_TOKEN" help:"Token that may send commands." required:""`
	ControlToken  string   `env:"INTERLOCK_MOCK_CONTROL_TOKEN" help:"Token that may cancel commands and read the counts." required:""`
	JournalKey    string   `env:"INTERLOCK_MOCK_JOURNAL_KEY" help:"Secret that signs its journals." required:""`
	KeyID         string   `default:"mock" env:"INTERLOCK_MOCK_KEY_ID" help:"Id of that secret."`
	Hold          []string `env:"INTERLOCK_MOCK_HOLD" help:"Serve only these accounts, or only these resources of them. By default it holds everything." placeholder:"ACCOUNT_ID[/PROVIDER_ID]"`
}

func (c *mockProviderCommand) Run(ctx context.Context, term *Terminal) error {
	accounts, err := c.accounts()
	if err != nil {
		return err
	}
	provider, err := mockprovider.Open(mockprovider.Config{
		JournalPath: c.Journal, DispatchToken: c.DispatchToken, ControlToken: c.ControlToken,
		Key: protocol.Key{ID: c.KeyID, Secret: []byte(c.JournalKey)}, Accounts: accounts,
	})
	if err != nil {
		return err
	}
	defer provider.Close()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.Listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	term.Printf("The mock provider is listening on http://%s\n", listener.Addr())

	// Every answered call is already in the journal, so there is nothing to drain.
	server := &http.Server{Handler: provider, ReadTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (c *mockProviderCommand) accounts() (map[uuid.UUID][]string, error) {
	accounts := map[uuid.UUID][]string{}
	for _, held := range c.Hold {
		account, resource, named := strings.Cut(held, "/")
		id, err := uuid.Parse(account)
		if err != nil || (named && resource == "") {
			return nil, fmt.Errorf("--hold: %q must be an account's UUID, alone or followed by /PROVIDER_ID", held)
		}
		resources := accounts[id]
		if named {
			resources = append(resources, resource)
		}
		accounts[id] = resources
	}
	return accounts, nil
}
