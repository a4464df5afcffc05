package defender

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"interlock/integrations/vendorapi"
	"interlock/server/facts"
	"interlock/server/fault"
	"interlock/server/policy"
	"interlock/server/wire"
)

// Failures that no later cycle would mend.
var (
	ErrInvalidSource = errors.New(string(fault.InvalidSource))
	ErrNoAccount     = errors.New("cannot choose the account that holds the machines")
)

const maxRateLimited = 30 // times that one call waits its turn

// Gateway is the signal routes of a gateway, as one source.
type Gateway struct {
	base  *url.URL
	token string
	http  *http.Client
}

// NewGateway checks an address and a token, and calls nothing. A nil transport is the default one.
func NewGateway(address, token string, transport http.RoundTripper) (*Gateway, error) {
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("the gateway's address must be one such as https://interlock.example.com")
	}
	if len(strings.Fields(token)) != 1 {
		return nil, errors.New("the source's token must be one word, as `interlock source register` printed it")
	}
	return &Gateway{base: base, token: strings.TrimSpace(token), http: vendorapi.HTTPClient(transport)}, nil
}

// gatewayError is the gateway's answer to a call, or to one record of a batch.
type gatewayError struct {
	Status int        `json:"status"`
	Code   fault.Code `json:"code"`
	Detail string     `json:"detail"`

	retryAfter time.Duration
}

func (e *gatewayError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("the gateway answered %d %.80s %.300s", e.Status, e.Code, e.Detail))
}

func (e *gatewayError) HTTPStatus() int { return e.Status }

func (e *gatewayError) Is(target error) bool {
	return target == ErrInvalidSource && e.Code == fault.InvalidSource
}

// account returns the account with this name or id or, given none, the source's only account of endpoints.
func (g *Gateway) account(ctx context.Context, ref string) (facts.SubjectAccount, error) {
	var source facts.Sender
	if err := g.call(ctx, http.MethodGet, "v1/signals/accounts", nil, &source); err != nil {
		return facts.SubjectAccount{}, err
	}
	accounts := slices.DeleteFunc(source.Accounts, func(a facts.SubjectAccount) bool { return a.ResourceType != policy.Endpoint })
	var listed []string
	for _, a := range accounts {
		if a.Name == ref || strings.EqualFold(a.ID.String(), ref) || ref == "" && len(accounts) == 1 {
			return a, nil
		}
		listed = append(listed, a.Name)
	}
	if len(listed) == 0 {
		return facts.SubjectAccount{}, fmt.Errorf("%w: the source %q may describe no account of endpoints", ErrNoAccount, source.Name)
	}
	return facts.SubjectAccount{}, fmt.Errorf("%w: give --account as one of %q", ErrNoAccount, listed)
}

// post returns the answer for each record. Each has an id, so sending it again is harmless.
func (g *Gateway) post(ctx context.Context, records []record) ([]gatewayError, error) {
	body, err := json.Marshal(map[string][]record{"records": records})
	if err != nil {
		return nil, err
	}
	var answer struct {
		Results []gatewayError `json:"results"`
	}
	if err := g.call(ctx, http.MethodPost, "v1/signals/batch", body, &answer); err != nil {
		return nil, err
	}
	if len(answer.Results) != len(records) {
		return nil, fmt.Errorf("the gateway answered for %d of %d records", len(answer.Results), len(records))
	}
	return answer.Results, nil
}

func (g *Gateway) call(ctx context.Context, method, path string, body []byte, out any) error {
	for try := 1; ; try++ {
		err := vendorapi.Persist(ctx, func() error { return g.send(ctx, method, path, body, out) })
		refused, ok := errors.AsType[*gatewayError](err)
		if !ok || refused.Status != http.StatusTooManyRequests || try == maxRateLimited || vendorapi.Pause(ctx, refused.retryAfter) != nil {
			return err
		}
	}
}

func (g *Gateway) send(ctx context.Context, method, path string, body []byte, out any) error {
	request, err := http.NewRequestWithContext(ctx, method, g.base.JoinPath(path).String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+g.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := g.http.Do(request)
	if err != nil {
		return fmt.Errorf("reach the gateway: %w", err)
	}
	defer response.Body.Close()
	answer := wire.Bounded(response.Body, vendorapi.MaxAnswer)
	if response.StatusCode != http.StatusOK {
		wait, _ := vendorapi.RetryAfterSeconds(response.Header)
		refused := &gatewayError{retryAfter: max(wait, time.Second)}
		_ = json.UnmarshalRead(answer, refused) // A proxy may answer in HTML, and then the status is all there is.
		refused.Status = response.StatusCode
		return refused
	}
	if err := json.UnmarshalRead(answer, out); err != nil {
		return fmt.Errorf("read the gateway's answer: %w", err)
	}
	return nil
}
