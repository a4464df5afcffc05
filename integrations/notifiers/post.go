package notifiers

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"interlock/integrations/vendorapi"
	"interlock/server/fault"
	"interlock/server/notices"
	"interlock/server/wire"
)

var client = vendorapi.HTTPClient(nil)

// errorWord is the only kind of answer that is repeated, such as Slack's channel_not_found. Any other could echo a secret.
var errorWord = regexp.MustCompile(`^[a-z]+(_[a-z]+){1,5}$`)

// secretURL is the secrets of a receiver whose address is its credential.
type secretURL struct {
	URL string `json:"url"`
}

// checkURL is the guard of accounts' addresses, but allows a query, in which Teams puts its signature.
func checkURL(field, address string) error {
	base, query, _ := strings.Cut(address, "?")
	if len(query) > 2000 || strings.ContainsFunc(query, func(r rune) bool { return r <= ' ' || r == '#' || r > '~' }) {
		return fault.Invalid(field, "must have no fragment, and a query of at most 2000 plain characters")
	}
	return wire.Address(field, base)
}

func postJSON(ctx context.Context, address string, payload object) error {
	body, err := json.Marshal(payload, json.Deterministic(true))
	if err != nil {
		return err
	}
	return post(ctx, address, body, nil)
}

// post makes one attempt, and follows no redirect. Its error never holds the address's path or query.
func post(ctx context.Context, address string, body []byte, header http.Header) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return &notices.Refusal{Cause: "its address is not valid", Final: true}
	}
	request.Header.Set("Content-Type", "application/json")
	maps.Copy(request.Header, header)
	response, err := client.Do(request)
	if err != nil {
		if failure, ok := errors.AsType[*url.Error](err); ok {
			err = failure.Err
		}
		return fmt.Errorf("it could not be reached: %w", err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode/100 == 2 {
		return nil
	}
	return refusal(response)
}

func refusal(response *http.Response) *notices.Refusal {
	status := response.StatusCode
	r := &notices.Refusal{
		Cause: fmt.Sprint("it answered ", status, " ", http.StatusText(status)),
		Final: status < http.StatusInternalServerError && status != http.StatusTooManyRequests && status != http.StatusRequestTimeout,
	}
	if word, _ := io.ReadAll(io.LimitReader(response.Body, 64)); errorWord.Match(word) {
		r.Cause += " (" + string(word) + ")"
	}
	if wait, ok := vendorapi.RetryAfterSeconds(response.Header); ok {
		r.RetryAfter = wait
	} else if at, err := http.ParseTime(response.Header.Get("Retry-After")); err == nil {
		r.RetryAfter = min(max(time.Until(at), 0), time.Hour)
	}
	return r
}
