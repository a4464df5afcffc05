package crowdstrike

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"interlock/integrations/vendorapi"
	"interlock/server/execute"
	"interlock/server/kernel"
	"interlock/server/protocol"
)

const maxIDs = 5000 // in one request for devices

// Actions are those that the connector can send.
var Actions = []string{"endpoint.isolate", "endpoint.lift_isolation"}

// actions is fixed here, and never taken from a bundle: the same route also deletes hosts.
var actions = map[string]struct{ name, finished string }{
	"endpoint.isolate":        {"contain", "contained"},
	"endpoint.lift_isolation": {"lift_containment", "normal"},
}

// Send counts as taken only if the answer names the host.
func (c *Connector) Send(ctx context.Context, command protocol.Command) execute.Result {
	action, ok := actions[command.Action]
	if !ok {
		return vendorapi.Unsupported(command)
	}
	request := vendorapi.Request{
		Method: http.MethodPost, Path: []string{"devices", "entities", "devices-actions", "v2"}, Query: url.Values{"action_name": {action.name}},
		Body: map[string]any{
			"ids":               []string{command.ResourceProviderID},
			"action_parameters": []map[string]string{{"name": "note", "value": vendorapi.Remark(command)}},
		},
	}
	return c.api.Act(ctx, request, func(r *vendorapi.Response) execute.Result { return sort(r, command.ResourceProviderID) })
}

func sort(r *vendorapi.Response, host string) execute.Result {
	type accepted struct {
		ID string `json:"id"`
	}
	var answer envelope[accepted]
	switch {
	case r.Status >= http.StatusInternalServerError || r.Decode(&answer) != nil:
	case slices.Contains(answer.Resources, accepted{host}):
		return vendorapi.Done(execute.Answer{Effect: kernel.Pending, Changed: true})
	case len(answer.Errors) == 0:
	case answer.Errors[0].Code == http.StatusConflict:
		return vendorapi.Done(execute.Answer{Effect: kernel.Pending, Already: true, Detail: "Falcon said: " + answer.Errors[0].Message})
	case r.Err == nil:
		// The request as a whole was accepted, and its only host was not.
		code, message := explain(r.Body)
		r.Status = answer.Errors[0].Code
		r.Err = &vendorapi.Error{Vendor: "Falcon", Status: r.Status, Code: code, Message: message}
	}
	return r.Failure(writePermission)
}

// Lookup can only say what state the host is in.
func (c *Connector) Lookup(ctx context.Context, command protocol.Command) execute.Result {
	statuses, err := c.statuses(ctx, []string{command.ResourceProviderID})
	status, known := statuses[command.ResourceProviderID]
	if err == nil && !known {
		err = errors.New("the host is not among Falcon's")
	}
	return vendorapi.Hint("Falcon shows the host as "+status+".", err)
}

// Follow confirms each effect once its host has reached the state. Falcon reports no failure.
func (c *Connector) Follow(ctx context.Context, queued []execute.Queued) ([]execute.Answer, error) {
	ids := make([]string, len(queued))
	for i := range queued {
		ids[i] = queued[i].ResourceProviderID
	}
	statuses, err := c.statuses(ctx, slices.Compact(slices.Sorted(slices.Values(ids))))
	answers := make([]execute.Answer, len(queued))
	for i := range queued {
		if status := statuses[ids[i]]; status == actions[queued[i].Action].finished {
			answers[i] = execute.Answer{Effect: kernel.Finished, Detail: "Falcon shows the host as " + status + "."}
		}
	}
	return answers, err
}

func (c *Connector) statuses(ctx context.Context, ids []string) (map[string]string, error) {
	statuses := map[string]string{}
	for some := range slices.Chunk(ids, maxIDs) {
		var answer envelope[device]
		request := vendorapi.Request{Method: http.MethodPost, Path: []string{"devices", "entities", "devices", "v2"}, Body: map[string]any{"ids": some}}
		response, err := c.api.Read(ctx, request, &answer)
		if vendorapi.StatusOf(err) == http.StatusNotFound {
			err = response.Decode(&answer) // A host that has gone must not hide the others.
		}
		if err != nil {
			return statuses, vendorapi.Needs(readPermission, err)
		}
		for i := range answer.Resources {
			statuses[answer.Resources[i].ID] = answer.Resources[i].Status
		}
	}
	return statuses, nil
}
