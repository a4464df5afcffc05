// Package crowdstrike is the connector for CrowdStrike Falcon. Falcon gives no
// id for an action, so a lost answer can never be proved either way.
package crowdstrike

import (
	"cmp"
	"net/url"
	"strconv"

	"github.com/go-json-experiment/json"
	"golang.org/x/oauth2/clientcredentials"

	"interlock/integrations/vendorapi"
)

const (
	usOne           = "https://api.crowdstrike.com"
	readPermission  = "Hosts: Read"
	writePermission = "Hosts: Write"
)

// Settings is an API client, and where to use it.
type Settings struct {
	ClientID  string `json:"client_id"`
	APIURL    string `json:"api_url"`    // us-1, if empty
	MemberCID string `json:"member_cid"` // a child of the client's own customer, if any
}

// Connector talks to one Falcon customer.
type Connector struct{ api *vendorapi.Client }

// New checks an account's settings, and calls nothing.
func New(s Settings, secret vendorapi.ClientSecret) (*Connector, error) {
	base, err := vendorapi.Address("settings.api_url", cmp.Or(s.APIURL, usOne))
	if err := cmp.Or(vendorapi.CheckWord("settings.client_id", s.ClientID), vendorapi.CheckWord("secrets.client_secret", secret.ClientSecret), err); err != nil {
		return nil, err
	}
	config := clientcredentials.Config{ClientID: s.ClientID, ClientSecret: secret.ClientSecret, TokenURL: base.JoinPath("oauth2/token").String()}
	if s.MemberCID != "" {
		config.EndpointParams = url.Values{"member_cid": {s.MemberCID}}
	}
	client := vendorapi.HTTPClient(nil)
	return &Connector{&vendorapi.Client{
		Name: "Falcon", Base: base, Credential: vendorapi.NewOAuth("Falcon", config, client), HTTP: client,
		Explain: explain, RetryAfter: vendorapi.RetryAtEpoch("X-RateLimit-RetryAfter"),
	}}, nil
}

// envelope is every answer. One can hold both resources and errors.
type envelope[Resource any] struct {
	Meta struct {
		Pagination struct {
			Total int    `json:"total"`
			Next  string `json:"next"`
		} `json:"pagination"`
	} `json:"meta"`
	Resources []Resource `json:"resources"`
	Errors    []struct {
		Code    int    `json:"code"`
		Message string `json:"message"`
	} `json:"errors"`
}

func explain(body []byte) (code, message string) {
	var answer envelope[any]
	if json.Unmarshal(body, &answer) != nil || len(answer.Errors) == 0 {
		return "", ""
	}
	return strconv.Itoa(answer.Errors[0].Code), answer.Errors[0].Message
}
