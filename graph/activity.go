package graph

import "interlock/server/activity"

func (r *Resolver) activity() activity.Reader {
	return activity.Reader{Queries: r.read(), Gateway: r.Gateway}
}

// each returns a view of each item.
func each[Item, View any](items []Item, view func(Item) View) []View {
	views := make([]View, len(items))
	for i, item := range items {
		views[i] = view(item)
	}
	return views
}
