package graph

import (
	"encoding/base64"
	"strings"

	"github.com/go-json-experiment/json"

	"interlock/graph/model"
	"interlock/server/fault"
)

// page returns one page of a list that is ordered by key. Fetch gets the key to
// start after, which is the zero Key for the first page, and how many rows to
// return. The size of a page has already been checked, by bounds.
func page[Node, Key any](first int, after *string, key func(Node) Key, fetch func(after Key, size int32) ([]Node, error)) (*model.Connection[Node], error) {
	var start Key
	resumed := after != nil && *after != ""
	if resumed {
		text, err := base64.RawURLEncoding.DecodeString(*after)
		if err != nil || strings.Contains(string(text), `\u0000`) || json.Unmarshal(text, &start) != nil {
			return nil, fault.Invalid("after", "must be a cursor from this list")
		}
	}
	nodes, err := fetch(start, int32(first)+1) // the extra row shows whether more follow
	if err != nil {
		return nil, err
	}
	c := &model.Connection[Node]{PageInfo: model.PageInfo{HasNextPage: len(nodes) > first, HasPreviousPage: resumed}}
	for _, node := range nodes[:min(len(nodes), first)] {
		text, err := json.Marshal(key(node))
		if err != nil {
			return nil, err
		}
		c.Edges = append(c.Edges, model.Edge[Node]{Cursor: base64.RawURLEncoding.EncodeToString(text), Node: node})
	}
	if n := len(c.Edges); n > 0 {
		c.PageInfo.StartCursor, c.PageInfo.EndCursor = c.Edges[0].Cursor, c.Edges[n-1].Cursor
	}
	return c, nil
}
