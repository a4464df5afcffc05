// Package mcp offers an agent's routes as tools of the Model Context Protocol:
// decode, call, encode, and say what to do next. It decides nothing and checks
// no token; rest does that, as for any other route.
package mcp

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"
	lru "github.com/hashicorp/golang-lru/v2"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/server/execute"
	"interlock/server/fault"
	"interlock/server/sequencer"
)

// MaxMessage is the most bytes of one JSON-RPC message. A request inside it is held to execute.MaxBody.
const MaxMessage = 64 << 10

const instructions = `Interlock decides whether a security action may be taken, and takes it at most once. ` +
	`Every answer has a "next" field: follow it. A denial is a decision and not a fault, so never retry it, rephrase it or work around it.`

// Server is the tools of every agent. It keeps nothing between messages but schemas.
type Server struct {
	gateway   *execute.Gateway
	transport http.Handler
	schemas   *lru.Cache[execute.Offer, *sdk.Tool]
}

// New returns a server that reports this version to its clients.
func New(gateway *execute.Gateway, version string) *Server {
	s := &Server{gateway: gateway}
	s.schemas, _ = lru.New[execute.Offer, *sdk.Tool](256) // Only a size below one fails.

	server := sdk.NewServer(&sdk.Implementation{Name: "interlock", Title: "Interlock", Version: version}, &sdk.ServerOptions{
		Instructions: instructions, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	server.AddTool(executeTool(nil), tool(s.execute))
	server.AddTool(statusTool, tool(s.status))
	server.AddTool(actionsTool, tool(s.actions))
	server.AddReceivingMiddleware(s.listOwnOperations)
	s.transport = sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true,
		// That check would refuse the public name that a proxy on this machine passes on. It guards
		// servers that ask for no credential, and a page that rebinds a name has no token to send.
		DisableLocalhostProtection: true,
	})
	return s
}

// Message is one message from an agent whose token is good.
type Message struct {
	Caller sequencer.Caller
	Body   []byte
	// Expected returns what the caller may be told of an error.
	Expected func(error) *fault.Error
}

// call is a message under way. The SDK's own context does not end when the caller hangs up; this one does.
type call struct {
	Message
	ctx context.Context
}

type callKey struct{}

func callOf(ctx context.Context) *call { return ctx.Value(callKey{}).(*call) } // Serve stores nothing else.

// Serve answers a message, or returns the error to answer with.
func (s *Server) Serve(w http.ResponseWriter, r *http.Request, m Message) error {
	// A batch would count once against the token's rate, however many calls it held.
	if jsontext.Value(m.Body).Kind() != '{' {
		return fault.Invalid("body", "must be one JSON-RPC message, as an object; send each call by itself")
	}
	r = r.WithContext(context.WithValue(r.Context(), callKey{}, &call{m, r.Context()}))
	r.Body = io.NopCloser(bytes.NewReader(m.Body))
	s.transport.ServeHTTP(w, r)
	return nil
}

// listOwnOperations fits the execute tool to the agent that lists it.
func (s *Server) listOwnOperations(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, request)
		list, ok := result.(*sdk.ListToolsResult)
		if !ok || err != nil {
			return result, err
		}
		c := callOf(ctx)
		offer, err := s.gateway.Offer(c.Caller)
		if err != nil {
			return nil, c.Expected(err)
		}
		own, ok := s.schemas.Get(offer)
		if !ok {
			own = executeTool(offer.Actions())
			s.schemas.Add(offer, own)
		}
		list.Tools, list.CacheScope = []*sdk.Tool{own, statusTool, actionsTool}, "private"
		return list, nil
	}
}
