package graph

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"interlock/server/activity"
	"interlock/server/kernel"
	"interlock/server/remedies"
)

func (r *Resolver) desk() remedies.Desk { return remedies.Desk{DB: r.DB, Activity: r.activity()} }

func scopeOf(kind kernel.Remedy, filter activity.Filter, arguments jsontext.Value) (scope remedies.Scope, err error) {
	// The parser lets a variable give an enum in any case.
	scope = remedies.Scope{Kind: kernel.Remedy(strings.ToUpper(string(kind))), Filter: filter}
	if len(arguments) > 0 {
		err = json.Unmarshal(arguments, &scope.Arguments)
	}
	return scope, err
}
