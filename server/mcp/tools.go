package mcp

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"interlock/server/execute"
	"interlock/server/fault"
	"interlock/server/wire"
)

// Each answer is REST's, and what to do next.
type (
	execution struct {
		*execute.View
		Next string `json:"next"`
	}
	catalogue struct {
		Actions []execute.Action `json:"actions"`
		Next    string           `json:"next"`
	}
	refusal struct {
		Detail     string     `json:"detail"`
		Code       fault.Code `json:"code"`
		Reason     string     `json:"reason,omitzero"`
		RetryAfter int        `json:"retry_after_seconds,omitzero"`
		Next       string     `json:"next"`
	}
)

// tool parses arguments as strictly as a REST body. A refusal is a result and
// not a protocol error, since clients show only results to their model.
func tool[Arguments any](run func(*call, Arguments) (any, error)) sdk.ToolHandler {
	return func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		c := callOf(ctx)
		var arguments Arguments
		var answer any
		var failure error
		if raw := request.Params.Arguments; len(raw) > 0 {
			failure = wire.Decode(raw, &arguments)
		}
		if failure == nil {
			answer, failure = run(c, arguments)
		}
		if failure != nil {
			e := c.Expected(failure)
			answer = refusal{Detail: e.Detail, Code: e.Code, Reason: e.Reason, RetryAfter: e.RetrySeconds(), Next: afterRefusal(e)}
		}
		text, err := json.Marshal(answer)
		if err != nil {
			return nil, c.Expected(err)
		}
		return &sdk.CallToolResult{
			Content: []sdk.Content{&sdk.TextContent{Text: string(text)}}, StructuredContent: jsontext.Value(text), IsError: failure != nil,
		}, nil
	}
}

type executeArguments struct {
	Request jsontext.Value `json:"request"`
}

func (s *Server) execute(c *call, in executeArguments) (any, error) {
	switch {
	case in.Request.Kind() != '{':
		return nil, fault.Invalid("request", "must be an object with operation_ref, target and reference")
	case len(in.Request) > execute.MaxBody:
		return nil, fault.New(fault.TooLarge, "request: must be at most %d KiB", execute.MaxBody>>10)
	}
	request, err := execute.ParseRequest(in.Request)
	if err != nil {
		return nil, err
	}
	return advised(s.gateway.Execute(c.ctx, c.Caller, request, 0))
}

type statusArguments struct {
	ID           string                `json:"execution_id"`
	Continuation string                `json:"continuation"`
	Wait         wire.Optional[uint32] `json:"wait_seconds"`
}

func (s *Server) status(c *call, in statusArguments) (any, error) {
	id, err := uuid.Parse(in.ID)
	if err != nil {
		return nil, fault.Invalid("execution_id", "must be the execution_id that execute returned, which is a UUID")
	}
	return advised(s.gateway.Status(c.ctx, c.Caller, id, in.Continuation, time.Duration(in.Wait.OrZero())*time.Second))
}

func advised(view *execute.View, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return execution{view, afterExecution(view)}, nil
}

func (s *Server) actions(c *call, _ struct{}) (any, error) {
	actions, err := s.gateway.Actions(c.Caller)
	return catalogue{actions, afterListing(actions)}, err
}
