package graph

import (
	"interlock/server/activity"
	"interlock/server/kernel"
)

func (r *Resolver) activity() activity.Reader {
	return activity.Reader{Queries: r.read(), Gateway: r.Gateway}
}

// each returns a view of each execution.
func each[View any](executions []*kernel.Execution, view func(*kernel.Execution) View) []View {
	views := make([]View, len(executions))
	for i, e := range executions {
		views[i] = view(e)
	}
	return views
}
