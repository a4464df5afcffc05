package gateway_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"math/big"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"interlock/cmd/interlock/internal/gateway"
	"interlock/server/identity"
)

// selfSigned returns a certificate for loopback, its key, and a client that trusts it alone.
func selfSigned() (cert, key []byte, _ *http.Client) {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	cert = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, public, private))})
	key = pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))})
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(cert)
	return cert, key, &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true, ForceAttemptHTTP2: true}}
}

func TestARenewedCertificateIsPickedUpAndHalfARenewalIsNot(t *testing.T) {
	s := newSite(t)
	o := gateway.Options{TLSCert: filepath.Join(t.TempDir(), "cert.pem"), TLSKey: filepath.Join(t.TempDir(), "key.pem"), MetricsListen: "127.0.0.1:0"}
	put := func(name string, content []byte) {
		if err := os.WriteFile(name, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cert, key, trustsOld := selfSigned()
	put(o.TLSCert, cert)
	put(o.TLSKey, key)
	g, _ := s.serve(s.options, o)

	email := s.signIn("reviewer", identity.Approver).email
	signedIn := s.call(trustsOld, "POST", g.LocalURL+"/auth/login", object{"email": email, "password": password}).is(204)
	if cookie := signedIn.header.Get("Set-Cookie"); !strings.Contains(cookie, "; Secure") {
		t.Errorf("the cookie is %q", cookie)
	}

	cert, key, trustsNew := selfSigned()
	put(o.TLSCert, cert)
	s.awaitMetrics(g, `interlock_sweep_failing{sweep="certificate"} 1`)
	s.call(trustsOld, "GET", g.LocalURL+"/health/live", nil).is(200)
	put(o.TLSKey, key)
	s.awaitMetrics(g, `interlock_sweep_failing{sweep="certificate"} 0`, "interlock_certificate_expiry_timestamp_seconds ")
	s.call(trustsNew, "GET", g.LocalURL+"/health/live", nil).is(200)

	for want, bad := range map[string]gateway.Options{
		"go together":       {TLSCert: o.TLSCert},
		"no such file":      {TLSCert: o.TLSCert, TLSKey: o.TLSKey + ".missing"},
		"must be https":     {TLSCert: o.TLSCert, TLSKey: o.TLSKey, PublicURL: "http://interlock.example.com"},
		"--trusted-proxies": {TrustedProxies: []string{"0.0.0.0/0"}},
		"--metrics-listen":  {MetricsListen: strings.TrimPrefix(s.one, "http://")},
	} {
		bad.Listen = "127.0.0.1:0"
		if _, err := gateway.New(t.Context(), s.store, bad); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestClientsOfATrustedProxyAreThrottledApart(t *testing.T) {
	s := newSite(t)
	email := s.signIn("reviewer", identity.Approver).email
	behind, _ := s.serve(s.options, gateway.Options{TrustedProxies: []string{"127.0.0.1"}})
	try := func(replica, client, password string) answer {
		return s.call(&http.Client{Transport: transport}, "POST", replica+"/auth/login", object{"email": email, "password": password}, "X-Forwarded-For", client)
	}
	for range 10 {
		try(behind.LocalURL, "192.0.2.1", "a wrong password").is(401)
	}
	try(behind.LocalURL, "192.0.2.1", password).is(429)
	try(behind.LocalURL, "192.0.2.2", password).is(204)
	// A replica that trusts no proxy does not read the header.
	try(s.one, "192.0.2.1", password).is(204)
}
