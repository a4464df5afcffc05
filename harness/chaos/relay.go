package chaos

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"
)

// relay stands between the gateways and PostgreSQL, and can hang up on a commit that has succeeded.
type relay struct {
	url             string
	listener        net.Listener
	toDrop, dropped atomic.Int64
}

func startRelay(ctx context.Context, databaseURL string) (*relay, error) {
	database, err := pgconn.ParseConfig(databaseURL)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	r := &relay{listener: listener, url: fmt.Sprintf("postgres://%s@%s/%s?sslmode=disable", database.User, listener.Addr(), database.Database)}
	network, address := pgconn.NetworkAddress(database.Host, database.Port)
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if server, err := new(net.Dialer).DialContext(context.WithoutCancel(ctx), network, address); err == nil {
				r.join(client, server)
			} else {
				client.Close()
			}
		}
	}()
	return r, nil
}

// join drops only the commits that dispatch or settle something, since a lost denial proves little.
func (r *relay) join(client, server net.Conn) {
	var acting atomic.Bool
	go pipe(server, client, func(sent []byte) bool {
		if bytes.Contains(sent, []byte(`"dispatch":{`)) {
			acting.Store(true)
		}
		return true
	})
	go pipe(client, server, func(answer []byte) bool {
		if bytes.Contains(answer, []byte("COMMIT\x00")) && acting.Swap(false) && r.toDrop.Add(-1) >= 0 {
			r.dropped.Add(1)
			return false
		}
		return true
	})
}

// pipe copies until either end closes or pass refuses something, and then closes both.
func pipe(to, from net.Conn, pass func([]byte) bool) {
	defer to.Close()
	defer from.Close()
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		if err != nil || !pass(buffer[:n]) {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}
