package graph

import (
	"context"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"interlock/server/fault"
)

const (
	maxBody      = 2 << 20 // a whole bundle fits in the variables
	maxQuery     = 32 << 10
	maxTokens    = 2000
	maxDepth     = 16 // the usual introspection query needs 15
	maxPage      = 200
	queryTimeout = 15 * time.Second

	// A field costs one for each time that it could be resolved.
	maxCost  = 50_000
	rootCost = 1000 // each root field goes to the database
	textCost = 1000 // each bundle's files do too, and may be large
	listSize = 5    // what a list that is not paged is taken to hold
)

// bounds refuses an operation that is too deep or costly, before any of it runs.
type bounds struct{}

func (bounds) ExtensionName() string                   { return "Bounds" }
func (bounds) Validate(graphql.ExecutableSchema) error { return nil }

func (bounds) MutateOperationContext(_ context.Context, op *graphql.OperationContext) *gqlerror.Error {
	m := meter{variables: op.Variables}
	if refusal := m.add(op.Operation.SelectionSet, 1, 1); refusal != nil {
		return expected(refusal)
	}
	return nil
}

// meter stops at the first excess, so fragments that multiply cannot keep it busy.
type meter struct {
	variables map[string]any
	cost      int
}

func (m *meter) add(set ast.SelectionSet, depth, times int) *fault.Error {
	for _, selection := range set {
		m.cost += times
		var refusal *fault.Error
		switch s := selection.(type) {
		case *ast.Field:
			refusal = m.addField(s, depth, times)
		case *ast.FragmentSpread:
			refusal = m.add(s.Definition.SelectionSet, depth, times)
		case *ast.InlineFragment:
			refusal = m.add(s.SelectionSet, depth, times)
		}
		if refusal != nil {
			return refusal
		}
	}
	return nil
}

func (m *meter) addField(f *ast.Field, depth, times int) *fault.Error {
	if depth == 1 {
		m.cost += rootCost
	}
	if f.Definition.Type.Name() == "BundleFile" {
		m.cost += textCost * times
	}
	switch {
	case depth > maxDepth:
		return fault.New(fault.TooLarge, "the query must be at most %d fields deep", maxDepth)
	case m.cost > maxCost:
		return fault.New(fault.TooLarge, "the query costs more than %d: ask for fewer fields or smaller pages", maxCost)
	case f.Definition.Arguments.ForName("first") != nil:
		first, err := graphql.UnmarshalInt(f.ArgumentMap(m.variables)["first"])
		if err != nil || first < 1 || first > maxPage {
			return fault.Invalid("first", "must be between 1 and %d", maxPage)
		}
		times *= first
	case f.Definition.Type.Elem != nil && f.Name != "edges":
		times *= listSize
	}
	return m.add(f.SelectionSet, depth+1, times)
}
