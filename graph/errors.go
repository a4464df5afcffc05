package graph

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"

	"github.com/99designs/gqlgen/graphql"
	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"interlock/server/fault"
	"interlock/server/policy"
)

// internal is the code of a failure that is the gateway's, not the caller's.
const internal fault.Code = "INTERNAL"

// hideInternalErrors lets only expected failures out of a resolver.
func hideInternalErrors(ctx context.Context, next graphql.Resolver) (any, error) {
	value, err := next(ctx)
	switch {
	case err == nil, fault.As(err) != nil:
		return value, err
	case ctx.Err() != nil:
		return nil, fault.New(fault.Unavailable, "the query took too long: narrow it and try again")
	default:
		return nil, hide(ctx, err)
	}
}

func recovered(ctx context.Context, cause any) error {
	return hide(ctx, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
}

// hide logs an error, and returns one that tells the caller only how to find it in the log.
func hide(ctx context.Context, err error) error {
	id := uuid.NewString()
	slog.ErrorContext(ctx, "a GraphQL field failed", "error", err, "error_id", id, "path", graphql.GetPath(ctx).String())
	return fault.New(internal, "the gateway failed; its log has the cause under error_id %s", id)
}

// present gives every error a code. What is not a fault by now is gqlgen's
// complaint about the query or its arguments.
func present(ctx context.Context, err error) *gqlerror.Error {
	shown := graphql.DefaultErrorPresenter(ctx, err)
	if known := fault.As(err); known != nil {
		e := expected(known)
		shown.Message, shown.Extensions = e.Message, e.Extensions
		if problems, ok := errors.AsType[policy.Problems](err); ok {
			shown.Extensions["problems"] = problems
		}
		return shown
	}
	if shown.Extensions["code"] == nil {
		shown.Extensions = map[string]any{"code": fault.InvalidRequest}
		if n := len(shown.Path); n > 0 {
			if name, ok := shown.Path[n-1].(ast.PathName); ok {
				shown.Extensions["field"] = name
			}
		}
	}
	return shown
}

func expected(f *fault.Error) *gqlerror.Error {
	extensions := map[string]any{"code": f.Code}
	if f.Field != "" {
		extensions["field"] = f.Field
	}
	return &gqlerror.Error{Message: f.Detail, Extensions: extensions}
}

// refuse answers a request that never reached the executor.
func refuse(w http.ResponseWriter, status int, f *fault.Error) {
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, map[string]any{"errors": gqlerror.List{expected(f)}})
}
