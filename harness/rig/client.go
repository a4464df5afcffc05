package rig

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var httpClient = &http.Client{
	Transport:     &http.Transport{MaxIdleConnsPerHost: 256, IdleConnTimeout: 5 * time.Second},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	Timeout:       90 * time.Second,
}

// Client calls one origin with one credential.
type Client struct {
	URL    string
	Token  string
	Header http.Header // sent with every request, such as Prefer or Cookie
}

// Answer is an HTTP answer, read whole.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte
}

func (a Answer) String() string { return fmt.Sprintf("%d %s", a.Status, a.Body) }

// Do sends body as JSON, unless it is nil. An error means that no whole answer came.
func (c Client) Do(ctx context.Context, method, path string, body any) (Answer, error) {
	var text []byte
	var err error
	if body != nil {
		if text, err = json.Marshal(body, json.Deterministic(true)); err != nil {
			return Answer{}, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.URL+path, bytes.NewReader(text))
	if err != nil {
		return Answer{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	maps.Copy(request.Header, c.Header)
	response, err := httpClient.Do(request)
	if err != nil {
		return Answer{}, err
	}
	defer response.Body.Close()
	text, err = io.ReadAll(response.Body)
	return Answer{Status: response.StatusCode, Header: response.Header, Body: text}, err
}

// fetch decodes a 200 into out. Any other status is an error.
func (c Client) fetch(ctx context.Context, method, path string, body, out any) error {
	answer, err := c.Do(ctx, method, path, body)
	if err != nil {
		return err
	}
	if answer.Status != http.StatusOK {
		return fmt.Errorf("%s %s answered %s", method, path, answer)
	}
	return json.Unmarshal(answer.Body, out)
}

// GraphQL runs one operation and decodes its data into out, unless that is nil.
func (c Client) GraphQL(ctx context.Context, query string, variables map[string]any, out any) error {
	var result struct {
		Data   jsontext.Value `json:"data"`
		Errors jsontext.Value `json:"errors"`
	}
	err := c.fetch(ctx, http.MethodPost, "/graphql", map[string]any{"query": query, "variables": variables}, &result)
	switch {
	case err != nil:
		return err
	case len(result.Errors) > 0:
		return fmt.Errorf("GraphQL errors: %s", result.Errors)
	case out == nil:
		return nil
	}
	return json.Unmarshal(result.Data, out, json.MatchCaseInsensitiveNames(true))
}

// SignIn returns a client that carries a person's cookie.
func SignIn(ctx context.Context, url string, login Login) (Client, error) {
	c := Client{URL: url, Header: http.Header{}}
	answer, err := c.Do(ctx, http.MethodPost, "/auth/login", login)
	if err != nil {
		return c, err
	}
	cookie, err := http.ParseSetCookie(answer.Header.Get("Set-Cookie"))
	if err != nil || answer.Status != http.StatusNoContent {
		return c, fmt.Errorf("signing in as %s answered %s", login.Email, answer)
	}
	c.Header.Set("Cookie", cookie.Name+"="+cookie.Value)
	return c, nil
}
