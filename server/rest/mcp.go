package rest

import (
	"net/http"

	"interlock/server/fault"
	"interlock/server/mcp"
)

// mcp puts a message through the checks of every agent route: token, rate and size.
func (a *API) mcp(w http.ResponseWriter, r *http.Request) error {
	caller, err := a.agent(r)
	if err != nil {
		return err
	}
	body, err := readBody(w, r, mcp.MaxMessage)
	if err != nil {
		return err
	}
	id := w.Header().Get("X-Request-Id") // Tools run on another goroutine than the one that writes headers.
	return a.MCP.Serve(w, r, mcp.Message{Caller: caller, Body: body, Expected: func(err error) *fault.Error {
		known := expectedOf(r, id, err)
		floods.apply(r.Context(), known)
		return known
	}})
}
