package gateway

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"interlock/server/signin"
)

// Options is how a gateway faces the network.
type Options struct {
	Listen          string
	PublicURL       string   // empty means the address that it listens on
	RateLimit       int      // requests a second for each token; zero is no limit
	TLSCert, TLSKey string   // files; empty means plain HTTP
	TrustedProxies  []string // addresses and networks
	MetricsListen   string   // empty means that metrics are not served
}

// listen checks the options, and binds their addresses.
func (g *Gateway) listen(ctx context.Context, o Options) (err error) {
	if g.rateLimit = o.RateLimit; o.RateLimit < 0 {
		return errors.New("--rate-limit must be 0, for none, or more")
	}
	if err := checkOrigin(o.PublicURL); err != nil {
		return err
	}
	if g.proxies, err = signin.ParseProxies(o.TrustedProxies); err != nil {
		return fmt.Errorf("--trusted-proxies: %w", err)
	}
	if g.certificate, err = openCertificate(ctx, o.TLSCert, o.TLSKey); err != nil {
		return err
	}
	if g.certificate != nil && strings.HasPrefix(o.PublicURL, "http:") {
		return errors.New("--public-url must be https when --tls-cert is given")
	}

	if g.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", o.Listen); err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	g.LocalURL = "http://" + localAddress(g.listener)
	if g.certificate != nil {
		g.listener, g.LocalURL = tls.NewListener(g.listener, g.certificate.config()), "https://"+localAddress(g.listener)
	}
	g.PublicURL = cmp.Or(strings.TrimSuffix(o.PublicURL, "/"), g.LocalURL)

	if o.MetricsListen != "" {
		if g.metricsListener, err = new(net.ListenConfig).Listen(ctx, "tcp", o.MetricsListen); err != nil {
			return fmt.Errorf("%w; choose another address with --metrics-listen", err)
		}
		g.MetricsURL = "http://" + localAddress(g.metricsListener) + "/metrics"
	}
	return nil
}

func newServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 2 * time.Minute, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 32 << 10, ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
}

func checkOrigin(origin string) error {
	u, err := url.Parse(strings.TrimSuffix(origin, "/"))
	if origin != "" && (err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.String() != u.Scheme+"://"+u.Host) {
		return errors.New("--public-url must be an origin with no path, such as https://interlock.example.com")
	}
	return nil
}

// localAddress reaches a listener from this machine.
func localAddress(l net.Listener) string {
	addr, _ := l.Addr().(*net.TCPAddr)
	if addr.IP.IsUnspecified() {
		return "127.0.0.1:" + strconv.Itoa(addr.Port)
	}
	return addr.String()
}
