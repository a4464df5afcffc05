package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/alecthomas/kong"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"interlock/server/policy"
	"interlock/server/wire"
)

const (
	callTimeout = time.Minute
	maxAnswer   = 64 << 20
	pageSize    = 200
)

// Client is the flags and the GraphQL connection of the commands that call a
// gateway. A command that embeds it, and each below that, may ask for a *Client.
//
// Flags that say what to change have no environment equivalents: a forgotten
// variable must not narrow a stop or move an agent.
type Client struct {
	URL       string `default:"http://127.0.0.1:8700" help:"The gateway's address."`
	TokenFile string `placeholder:"FILE" help:"File that holds a personal or CI token, if it is not in INTERLOCK_TOKEN."`
	JSON      bool   `help:"Print JSON, for scripts."`

	term   *Terminal
	token  string
	prefer string // the Prefer header, if any
}

// AfterApply offers the client to the command that is about to run.
func (c *Client) AfterApply(command *kong.Context, term *Terminal) error {
	c.term = term
	command.Bind(c)
	return nil
}

// arg is one argument of a root field, with its GraphQL type. Nil is sent as null.
type arg struct {
	name, kind string
	value      any
}

// object is a GraphQL input object.
type object = map[string]any

func byID(ref string) arg { return arg{"id", "ID!", ref} }

var errTokenRefused = errors.New("the gateway refused the token: it is wrong, expired or revoked")

// apiError is a failure that the gateway reported.
type apiError struct {
	Message    string `json:"message"`
	Extensions struct {
		Code     string          `json:"code"`
		Problems policy.Problems `json:"problems"`
	} `json:"extensions"`
}

func (e *apiError) Error() string { return e.Message }

// call runs one root field and decodes its value into out.
func (c *Client) call(ctx context.Context, operation, field, selection string, args []arg, out any) error {
	var declared, passed []string
	variables := object{}
	for _, a := range args {
		declared, passed = append(declared, "$"+a.name+": "+a.kind), append(passed, a.name+": $"+a.name)
		variables[a.name] = a.value
	}
	if len(args) > 0 {
		operation, field = operation+"("+strings.Join(declared, ", ")+")", field+"("+strings.Join(passed, ", ")+")"
	}
	if selection != "" {
		field += " { " + selection + " }"
	}
	query := fmt.Sprintf("%s { value: %s }", operation, field)
	body, err := json.Marshal(object{"query": query, "variables": variables}, json.FormatNilSliceAsNull(true))
	if err != nil {
		return fmt.Errorf("encode the request: %w", err)
	}
	value, err := c.post(ctx, body)
	if err != nil {
		return err
	}
	return json.Unmarshal(value, out)
}

func (c *Client) post(ctx context.Context, body []byte) (jsontext.Value, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	response, err := c.send(ctx, http.MethodPost, "graphql", nil, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	var answer struct {
		Data   map[string]jsontext.Value `json:"data"`
		Errors []*apiError               `json:"errors"`
		Detail string                    `json:"detail"` // from in front of the API
	}
	err = json.UnmarshalRead(wire.Bounded(response.Body, maxAnswer), &answer)
	switch {
	case err == nil && len(answer.Errors) > 0 && answer.Errors[0] != nil:
		return nil, answer.Errors[0]
	case err == nil && answer.Detail != "":
		return nil, errors.New(answer.Detail)
	case err != nil || answer.Data["value"] == nil:
		return nil, notAGateway(response)
	}
	return answer.Data["value"], nil
}

func notAGateway(response *http.Response) error {
	return fmt.Errorf("%s answered %s, and not as a gateway does: check INTERLOCK_URL", response.Request.URL.Redacted(), response.Status)
}

// send calls one of the gateway's routes with the token. Any answer but a 401 is the caller's to read and close.
func (c *Client) send(ctx context.Context, method, path string, query url.Values, body io.Reader) (*http.Response, error) {
	request, err := c.request(ctx, method, path, body)
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery = query.Encode()
	// A redirect could carry the token, or a secret in the body, somewhere else.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the gateway at %s (set INTERLOCK_URL or --url): %w", request.URL.Host, errors.Unwrap(err))
	}
	if response.StatusCode == http.StatusUnauthorized {
		_ = response.Body.Close()
		return nil, errTokenRefused
	}
	return response, nil
}

func (c *Client) request(ctx context.Context, method, path string, body io.Reader) (_ *http.Request, err error) {
	base, err := url.Parse(c.URL)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("--url must be an address such as https://interlock.example.com")
	}
	if c.token == "" {
		if c.token, err = c.term.secret(c.TokenFile, "INTERLOCK_TOKEN"); err != nil {
			return nil, err
		}
	}
	if c.token == "" {
		return nil, errors.New("no token: put a personal or CI token in INTERLOCK_TOKEN, or name its file with --token-file")
	}
	if len(strings.Fields(c.token)) != 1 {
		return nil, errors.New("the token must be one word, as `interlock token create` printed it")
	}
	request, err := http.NewRequestWithContext(ctx, method, base.JoinPath(path).String(), body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.prefer != "" {
		request.Header.Set("Prefer", c.prefer)
	}
	request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(c.token))
	return request, nil
}

// fetchAll follows a connection's cursors until it has limit nodes, or all if that is zero.
func (c *Client) fetchAll(ctx context.Context, field, selection string, limit int, args []arg) (nodes []any, more bool, err error) {
	selection = "edges { node { " + selection + " } } pageInfo { hasNextPage endCursor }"
	for after := ""; ; {
		var page struct {
			Edges []struct {
				Node record `json:"node"`
			} `json:"edges"`
			PageInfo struct {
				HasNextPage bool   `json:"hasNextPage"`
				EndCursor   string `json:"endCursor"`
			} `json:"pageInfo"`
		}
		first := pageSize
		if limit > 0 {
			first = min(first, limit-len(nodes))
		}
		paging := []arg{{"first", "Int!", first}, {"after", "String", after}}
		if err := c.call(ctx, "query", field, selection, append(paging, args...), &page); err != nil {
			return nil, false, err
		}
		for _, edge := range page.Edges {
			nodes = append(nodes, edge.Node)
		}
		if !page.PageInfo.HasNextPage || len(nodes) == limit {
			return nodes, page.PageInfo.HasNextPage, nil
		}
		after = page.PageInfo.EndCursor
	}
}
