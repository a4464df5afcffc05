package graphtest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"

	"github.com/go-json-experiment/json"
)

// Caller is a browser or a script.
type Caller struct {
	Header http.Header // sent with every request
	Client *http.Client
	server *Server
}

// Stranger returns a browser that has not signed in.
func (s *Server) Stranger() *Caller {
	jar, err := cookiejar.New(nil)
	s.must(err)
	return &Caller{Header: http.Header{"Content-Type": {"application/json"}}, Client: &http.Client{Jar: jar}, server: s}
}

// Bearer returns a script that sends a token.
func (s *Server) Bearer(token string) *Caller {
	c := s.Stranger()
	c.Header.Set("Authorization", "Bearer "+token)
	return c
}

// SignIn returns a browser in which a person has signed in with Password.
func (s *Server) SignIn(email string) *Caller {
	s.t.Helper()
	c := s.Stranger()
	if a := c.Login(email, Password); a.Status != http.StatusNoContent {
		s.t.Fatalf("sign in as %s: %d %s", email, a.Status, a.Body)
	}
	return c
}

// Answer is an HTTP answer, read as GraphQL if it is.
type Answer struct {
	Status int         `json:"-"`
	Header http.Header `json:"-"`
	Body   string      `json:"-"`
	Data   any         `json:"data"`
	Errors []struct {
		Message    string         `json:"message"`
		Extensions map[string]any `json:"extensions"`
	} `json:"errors"`
}

// Login tries a password.
func (c *Caller) Login(email, password string) Answer {
	return c.Post("/auth/login", c.server.json(map[string]string{"email": email, "password": password}))
}

// Query sends an operation, formatted as by Sprintf.
func (c *Caller) Query(format string, args ...any) Answer {
	return c.Post("/graphql", c.server.json(map[string]string{"query": fmt.Sprintf(format, args...)}))
}

// Must is Query for an operation that has to succeed.
func (c *Caller) Must(format string, args ...any) Answer {
	c.server.t.Helper()
	a := c.Query(format, args...)
	if a.Code() != "" || a.Data == nil {
		c.server.t.Fatalf("%s: %s", fmt.Sprintf(format, args...), a.Body)
	}
	return a
}

// Post sends a body as it is.
func (c *Caller) Post(path, body string) Answer {
	s := c.server
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.URL+path, strings.NewReader(body))
	s.must(err)
	request.Header = c.Header.Clone()
	response, err := c.Client.Do(request)
	s.must(err)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	s.must(err)
	a := Answer{Status: response.StatusCode, Header: response.Header, Body: string(text)}
	if len(text) > 0 {
		s.must(json.Unmarshal(text, &a))
	}
	return a
}

// Code returns the first error's code, or "" if there is no error.
func (a Answer) Code() string { return a.extension("code") }

// Field returns the input that the first error blames.
func (a Answer) Field() string { return a.extension("field") }

func (a Answer) extension(name string) string {
	if len(a.Errors) == 0 {
		return ""
	}
	return fmt.Sprint(a.Errors[0].Extensions[name])
}

// Get returns the value at a dotted path as text. A list on the way gives its items, joined by commas.
func (a Answer) Get(path string) string { return get(a.Data, path) }

func get(value any, path string) string {
	switch v := value.(type) {
	case nil:
		return "null"
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = get(item, path)
		}
		return strings.Join(items, ",")
	case map[string]any:
		key, rest, _ := strings.Cut(path, ".")
		if _, ok := v[key]; !ok {
			return "no field " + key
		}
		return get(v[key], rest)
	default:
		return fmt.Sprint(v)
	}
}

func (s *Server) json(v any) string {
	text, err := json.Marshal(v)
	s.must(err)
	return string(text)
}
