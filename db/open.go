// Package db owns the way into PostgreSQL: the pool, the migration runner and
// the code that sqlc generates from queries/. It holds no rule of the gateway.
package db

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// OldestPostgres is the lowest major version of PostgreSQL that will do.
const OldestPostgres = 15

const connectTimeout = 10 * time.Second

// Options tunes a pool. The zero value keeps what the URL says.
type Options struct {
	MaxConns int32
	Settings map[string]string // run-time parameters for every session
}

// Open returns a pool that has reached its server. No error shows the password.
func Open(ctx context.Context, url string, opts Options) (*pgxpool.Pool, error) {
	config, err := configure(url, opts)
	if err != nil {
		return nil, err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	if err := checkServer(ctx, pool); err != nil {
		pool.Close()
		return nil, err
	}
	return pool, nil
}

func configure(url string, opts Options) (*pgxpool.Config, error) {
	if url == "" {
		return nil, errors.New("the database URL is empty")
	}
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// pgx quotes the URL, and cannot always tell where the password is in a malformed one.
		return nil, errors.New("the database URL is not valid: write postgres://USER:PASSWORD@HOST:PORT/DATABASE, " +
			"percent-encode special characters, and check its options and the files they name")
	}
	if opts.MaxConns > 0 {
		config.MaxConns = opts.MaxConns
	}
	conn := config.ConnConfig
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = connectTimeout
	}
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = "interlock"
	}
	maps.Copy(conn.RuntimeParams, opts.Settings)
	config.AfterConnect = func(_ context.Context, conn *pgx.Conn) error {
		registerTypes(conn.TypeMap())
		return nil
	}
	return config, nil
}

func checkServer(ctx context.Context, pool *pgxpool.Pool) error {
	var major int
	var encoding string
	err := pool.QueryRow(ctx, `SELECT current_setting('server_version_num')::int / 10000, current_setting('server_encoding')`).
		Scan(&major, &encoding)
	switch {
	case err != nil:
		return fmt.Errorf("reach the database: %w", err)
	case major < OldestPostgres:
		return fmt.Errorf("the database server is PostgreSQL %d: Interlock needs %d or later", major, OldestPostgres)
	case encoding != "UTF8":
		return fmt.Errorf("the database's encoding is %s: create it with ENCODING 'UTF8'", encoding)
	}
	return nil
}
