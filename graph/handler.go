package graph

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"reflect"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/99designs/gqlgen/graphql/handler/lru"
	"github.com/99designs/gqlgen/graphql/handler/transport"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/vektah/gqlparser/v2/ast"

	"interlock/graph/generated"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/identity"
	"interlock/server/wire"
)

// NewHandler returns the API. It must be served behind signin's Authenticate.
func NewHandler(r Resolver) http.Handler {
	server := handler.New(generated.NewExecutableSchema(generated.Config{Resolvers: &r}))
	server.AddTransport(subscriptions{transport.SSE{KeepAlivePingInterval: 20 * time.Second}})
	server.AddTransport(transport.GET{})
	server.AddTransport(transport.POST{})
	server.SetParserTokenLimit(maxTokens)
	server.SetQueryCache(lru.New[*ast.QueryDocument](200))
	server.SetErrorPresenter(present)
	server.SetRecoverFunc(recovered)
	server.Use(extension.Introspection{})
	server.Use(bounds{})
	server.AroundResponses(r.prepare)
	server.AroundFields(authorize)
	server.AroundFields(hideInternalErrors)
	server.AroundFields(emptyAsNull)

	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if status, refusal := admit(req); refusal != nil {
			refuse(w, status, refusal)
			return
		}
		server.ServeHTTP(w, req)
	})
}

// admit turns away, before any parsing, a stranger or a request that is too
// large. It checks the JSON too, because gqlgen would quote a malformed body
// back, secrets and all.
func admit(req *http.Request) (status int, refusal *fault.Error) {
	switch p, ok := identity.FromContext(req.Context()); {
	case !ok:
		return http.StatusUnauthorized, fault.New(fault.InvalidCredentials, "sign in, or send a valid personal or CI token")
	case p.Kind != audit.ByPerson:
		return http.StatusForbidden, fault.New(fault.InvalidIdentity, "this API is for people, and %s tokens cannot use it", p.Kind)
	}
	params := struct {
		Query         string                    `json:"query"`
		OperationName string                    `json:"operationName"`
		Variables     map[string]jsontext.Value `json:"variables"`
		Extensions    map[string]jsontext.Value `json:"extensions"`
	}{Query: req.URL.Query().Get("query")}
	if req.Method == http.MethodPost {
		body, err := io.ReadAll(io.LimitReader(req.Body, maxBody+1))
		if err != nil {
			return http.StatusBadRequest, fault.Invalid("body", "could not be read")
		}
		if len(body) > maxBody {
			return http.StatusRequestEntityTooLarge, fault.New(fault.TooLarge, "the body must be at most %d MiB", maxBody>>20)
		}
		if err := wire.Decode(body, &params); err != nil {
			return http.StatusBadRequest, fault.As(err)
		}
		req.Body = io.NopCloser(bytes.NewReader(body))
	}
	if len(params.Query) > maxQuery {
		return http.StatusRequestEntityTooLarge,
			fault.New(fault.TooLarge, "the query must be at most %d KiB: pass long values as variables", maxQuery>>10)
	}
	return http.StatusOK, nil
}

// prepare gives each answer its own loaders, and a query its deadline.
func (r *Resolver) prepare(ctx context.Context, next graphql.ResponseHandler) *graphql.Response {
	if graphql.HasOperationContext(ctx) {
		if op := graphql.GetOperationContext(ctx).Operation; op != nil && op.Operation == ast.Query {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, queryTimeout)
			defer cancel()
		}
	}
	return next(r.withLoaders(ctx))
}

// emptyAsNull answers null for a nullable field whose value is an empty string
// or the zero time, which is how the packages below say that there is none.
func emptyAsNull(ctx context.Context, next graphql.Resolver) (any, error) {
	value, err := next(ctx)
	if graphql.GetFieldContext(ctx).Field.Definition.Type.NonNull {
		return value, err
	}
	t, isTime := value.(time.Time)
	if v := reflect.ValueOf(value); isTime && t.IsZero() || v.Kind() == reflect.String && v.IsZero() {
		return nil, err
	}
	return value, err
}
