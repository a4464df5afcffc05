package graph

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"interlock/server/fault"
	"interlock/server/identity"
)

// authorize enforces @role on every root field.
func authorize(ctx context.Context, next graphql.Resolver) (any, error) {
	fc := graphql.GetFieldContext(ctx)
	isRoot := fc.Object == "Query" || fc.Object == "Mutation" || fc.Object == "Subscription"
	if isRoot && !strings.HasPrefix(fc.Field.Name, "__") {
		if err := mayUse(caller(ctx), fc.Field.Definition); err != nil {
			return nil, err
		}
	}
	return next(ctx)
}

func mayUse(p identity.Principal, field *ast.FieldDefinition) error {
	directive := field.Directives.ForName("role")
	if directive == nil {
		return fault.New(fault.Forbidden, "%s names no role, so nobody may use it", field.Name)
	}
	rule := directive.ArgumentMap(nil)
	var roles []string
	for _, role := range rule["any"].([]any) {
		roles = append(roles, fmt.Sprint(role))
	}
	switch {
	case p.Credential.Kind == identity.CIToken && rule["ci"] != true:
		return fault.New(fault.Forbidden, "a CI token can only manage bundles")
	case !slices.ContainsFunc(identity.RolesOf(roles), p.Has):
		return fault.New(fault.Forbidden, "%s needs the role %s", field.Name, strings.Join(roles, " or "))
	case rule["signedIn"] == true && !p.Cookie:
		return fault.New(fault.Forbidden, "%s needs a person who is signed in: no token will do", field.Name)
	}
	return nil
}
