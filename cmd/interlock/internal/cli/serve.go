package cli

import (
	"context"
	"errors"
	"log/slog"
	"os"

	"interlock/cmd/interlock/internal/demo"
	"interlock/cmd/interlock/internal/gateway"
	"interlock/db"
	"interlock/server/signin"
)

// storeFlags are for the few commands that open the database themselves.
type storeFlags struct {
	DataDir     string `default:"${data_dir=.interlock/data}" type:"path" help:"Folder for the master key and the private database."`
	DatabaseURL string `help:"PostgreSQL 15 or later. Without it, a private one runs in the data folder."`
}

// options takes the master key from the environment alone, since other users can read a process's flags.
func (f storeFlags) options() gateway.StoreOptions {
	return gateway.StoreOptions{DataDir: f.DataDir, DatabaseURL: f.DatabaseURL, MasterKey: os.Getenv("INTERLOCK_MASTER_KEY")}
}

func (f storeFlags) with(ctx context.Context, use func(*gateway.Store) error) error {
	store, err := gateway.OpenStore(ctx, f.options())
	if err != nil {
		return err
	}
	return errors.Join(use(store), store.Close())
}

type listenFlags struct {
	Listen    string `default:"127.0.0.1:8700" help:"Address to listen on."`
	PublicURL string `help:"Origin to use in links, if it is not the address listened on."`
	RateLimit int    `default:"500" help:"Requests a second for each token; 0 is no limit."`

	TrustedProxies []string `placeholder:"CIDR" help:"Addresses or networks of your proxies, whose X-Forwarded-For is believed."`
	MetricsListen  string   `placeholder:"ADDR" help:"Address to serve Prometheus metrics on, such as 127.0.0.1:8701. It asks for no credential."`
}

func (f listenFlags) network() gateway.Options {
	return gateway.Options{Listen: f.Listen, PublicURL: f.PublicURL, RateLimit: f.RateLimit, TrustedProxies: f.TrustedProxies, MetricsListen: f.MetricsListen}
}

type serveCommand struct {
	storeFlags
	listenFlags
	TLSCert string `placeholder:"FILE" help:"Serve HTTPS with this PEM certificate chain. A renewed file is picked up."`
	TLSKey  string `placeholder:"FILE" help:"The certificate's PEM private key."`
}

func (c *serveCommand) Run(ctx context.Context, term *Terminal) error {
	return c.with(ctx, func(store *gateway.Store) error {
		network := c.network()
		network.TLSCert, network.TLSKey = c.TLSCert, c.TLSKey
		g, err := gateway.New(ctx, store, network)
		if err != nil {
			return err
		}
		if c.DatabaseURL == "" {
			slog.InfoContext(ctx, "using a private PostgreSQL", "database_url", store.DatabaseURL) // It holds no password.
		}
		if empty, _ := db.New(store.DB).InstallationIsEmpty(ctx); empty {
			term.Printf("\nNobody has set this gateway up yet. Open this link to become its first administrator:\n\n  %s\n\n", signin.SetupLink(store.Ring, g.PublicURL))
		}
		return g.Serve(ctx)
	})
}

type migrateCommand struct{ storeFlags }

func (c *migrateCommand) Run(ctx context.Context, term *Terminal) error {
	if err := gateway.Migrate(ctx, c.options()); err != nil {
		return err
	}
	term.Printf("The schema is at version %d.\n", db.SchemaVersion())
	return nil
}

type demoCommand struct {
	storeFlags `set:"data_dir=.interlock/demo"`
	listenFlags
	Hosts     *int `placeholder:"200" help:"Number of workstations."`
	Limit     *int `placeholder:"20" help:"Hosts that may be isolated in 15 minutes."`
	NoSamples bool `help:"Send no sample requests or signals."`
}

func (c *demoCommand) Run(ctx context.Context, term *Terminal) error {
	return demo.Run(ctx, demo.Options{
		Store: c.options(), Gateway: c.network(), Hosts: c.Hosts, Limit: c.Limit, Samples: !c.NoSamples, Out: term.Out,
	})
}
