package rig

import (
	"context"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"
)

// Provider asks a mock provider what really happened. It needs the control token.
type Provider struct{ Client }

// Provider returns a client of the demo's mock provider.
func (r *Rig) Provider() Provider {
	return Provider{Client{URL: r.ProviderURL, Token: r.ProviderControlToken}}
}

// Stats counts by provider id. A repeated send is a dispatch, and never a mutation.
type Stats struct {
	Dispatches map[string]int `json:"dispatches"`
	Mutations  map[string]int `json:"mutations"`
}

// Stats returns the provider's counts.
func (p Provider) Stats(ctx context.Context) (Stats, error) {
	var stats Stats
	err := p.fetch(ctx, http.MethodGet, "/v1/stats", nil, &stats)
	return stats, err
}

// Journal asks for a command's signed journal. The answer is 404 if it has none.
func (p Provider) Journal(ctx context.Context, command jsontext.Value) (Answer, error) {
	return p.Do(ctx, http.MethodPost, "/v1/journal", command)
}
