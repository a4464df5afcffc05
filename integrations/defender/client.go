// Package defender owns the way to Microsoft Defender for Endpoint: the
// connector that isolates machines, and the producer that turns their risk
// scores into signals. The producer reaches the gateway over HTTP, as any other would.
package defender

import (
	"net/http"
	"time"

	"golang.org/x/time/rate"

	"interlock/integrations/vendorapi"
)

// API is Microsoft's public cloud. The token's audience is not the host that is called.
var API = vendorapi.MicrosoftAPI{Name: "Defender", URL: "https://api.security.microsoft.com", Scope: "https://api.securitycenter.microsoft.com/.default"}

// Each of Defender's routes allows this many calls.
const (
	PerMinute = 100
	PerHour   = 1500
)

// This pace of reads makes at most 70 a minute and 1,250 an hour.
const (
	readBurst = 50
	readEvery = 3 * time.Second
)

const readPermission = "Machine.Read.All"

// Client calls the Defender API within its quotas. It is safe for concurrent use.
type Client struct {
	machines, actions *vendorapi.Client // apart, so that a full quota of one does not stall the other
}

// NewClient checks a configuration, and calls nothing. A nil transport is the default one.
func NewClient(settings vendorapi.MicrosoftSettings, secret vendorapi.ClientSecret, through http.RoundTripper) (*Client, error) {
	c := &Client{}
	for _, route := range []**vendorapi.Client{&c.machines, &c.actions} {
		client, err := API.Client(settings, secret, through)
		if err != nil {
			return nil, err
		}
		client.Pace, *route = rate.NewLimiter(rate.Every(readEvery), readBurst), client
	}
	return c, nil
}

// New returns an account's connector.
func New(settings vendorapi.MicrosoftSettings, secret vendorapi.ClientSecret) (*Client, error) {
	return NewClient(settings, secret, nil)
}
