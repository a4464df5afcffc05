package cli

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"interlock/server/execute"
	"interlock/server/kernel"
	"interlock/server/policy"
	"interlock/server/wire"
)

type executeCommand struct {
	Client
	Operation     string            `arg:"" help:"The operation, such as endpoint.isolate."`
	Target        string            `arg:"" help:"A hostname or a username."`
	Kind          string            `env:"-" help:"The kind of name, if it is provider_id or canonical."`
	Arg           map[string]string `env:"-" mapsep:"none" placeholder:"NAME=VALUE" help:"An argument of the action. Repeat for more."`
	Reference     string            `env:"-" help:"The request's reference. By default it is a new one, so that each run is a new request."`
	Incident      string            `env:"-" help:"The id of a trusted incident that covers the target."`
	Justification string            `env:"-" help:"Why, for a reviewer."`
	Wait          bool              `env:"-" help:"If it is held, wait until it is decided."`
}

func (e *executeCommand) Run(ctx context.Context) error {
	request, err := e.compose(ctx)
	if err != nil {
		return err
	}
	var view record
	if err := e.agentCall(ctx, http.MethodPost, "v1/execute", request, &view); err != nil {
		return err
	}
	if e.Wait && view["state"] == string(kernel.PendingApproval) {
		e.term.notef("%s waits for a person at %s", view["request_ref"], view["approval_url"])
	}
	e.prefer = "wait=30"
	for err == nil && e.Wait && view["approval_state"] == string(kernel.ApprovalPending) {
		view = nil
		err = e.agentCall(ctx, http.MethodPost, "v1/execute", request, &view)
	}
	switch {
	case err != nil:
		return err
	case e.JSON:
		err = e.term.printJSON(view)
	default:
		e.term.printFields([]column{
			{"Ref", "request_ref"}, {"State", "state"}, {"Would be", "observed.effect"}, {"Notice", "notice"}, {"Decide at", "approval_url"},
			{"Evidence", "tier"}, {"Grant", "checkpoint.grant"}, {"ID", "execution_id"},
		}, view)
	}
	if state := kernel.State(fmt.Sprint(view["state"])); state.Final() && state != kernel.Executed {
		return cmp.Or(err, fmt.Errorf("%s was not executed", view["request_ref"]))
	}
	return err
}

// compose gives each argument the type that its action declares.
func (e *executeCommand) compose(ctx context.Context) (*kernel.Request, error) {
	r := &kernel.Request{
		Operation: e.Operation, Target: kernel.Target{Kind: kernel.TargetKind(e.Kind), Value: e.Target}, Arguments: policy.Arguments{},
		Reference: cmp.Or(e.Reference, "cli-"+rand.Text()[:10]), Claims: kernel.Claims{IncidentID: e.Incident, Justification: e.Justification},
	}
	if e.Kind == "" {
		r.Target.Kind = kindOfName(e.Target)
	}
	var listed struct {
		Actions []execute.Action `json:"actions"`
	}
	if err := e.agentCall(ctx, http.MethodGet, "v1/actions", nil, &listed); err != nil {
		return nil, err
	}
	types := map[string]string{}
	for _, action := range listed.Actions {
		for _, parameter := range action.Arguments {
			types[action.OperationRef+" "+parameter.Name] = parameter.Type
		}
	}
	for name, text := range e.Arg {
		var err error
		switch kind := types[e.Operation+" "+name]; kind {
		case "integer":
			r.Arguments[name], err = strconv.ParseInt(text, 10, 64)
		case "boolean":
			r.Arguments[name], err = strconv.ParseBool(text)
		default:
			r.Arguments[name] = text
		}
		if err != nil {
			return nil, fmt.Errorf("--arg %s must be of type %s", name, types[e.Operation+" "+name])
		}
	}
	return r, nil
}

func kindOfName(name string) kernel.TargetKind {
	if strings.Contains(name, "@") {
		return kernel.ByUsername
	}
	return kernel.ByHostname
}

// agentCall calls one of the agents' routes, which take an agent's token.
func (c *Client) agentCall(ctx context.Context, method, path string, in, out any) error {
	body, err := json.Marshal(in)
	if err != nil {
		return err
	}
	response, err := c.send(ctx, method, path, nil, bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var refusal struct {
		Detail string `json:"detail"`
	}
	if response.StatusCode >= http.StatusBadRequest {
		out = &refusal
	}
	switch err := json.UnmarshalRead(wire.Bounded(response.Body, maxAnswer), out); {
	case refusal.Detail != "":
		return errors.New(refusal.Detail)
	case err != nil || response.StatusCode >= http.StatusMultipleChoices:
		return notAGateway(response)
	}
	return nil
}
