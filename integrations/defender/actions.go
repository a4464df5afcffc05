package defender

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"interlock/integrations/vendorapi"
	"interlock/server/execute"
	"interlock/server/kernel"
	"interlock/server/protocol"
)

const (
	isolatePermission = "Machine.Isolate"
	fullIsolation     = "Full"
	// clockSkew is how far before its dispatch Defender may date an action.
	clockSkew = 5 * time.Minute
)

// actionTypes maps each action to Defender's name for it, which in lower case is its route.
var actionTypes = map[string]string{"endpoint.isolate": "Isolate", "endpoint.lift_isolation": "Unisolate"}

// Actions are those that the connector can send.
var Actions = []string{"endpoint.isolate", "endpoint.lift_isolation"}

type machineAction struct {
	ID      string `json:"id"`
	Type    string `json:"type"`
	Scope   string `json:"scope"`
	Status  string `json:"status"`
	Comment string `json:"requestorComment"`
}

func (a *machineAction) answer() execute.Answer {
	answer := execute.Answer{Ticket: a.ID, Effect: kernel.Pending, Detail: "Defender's machine action " + a.ID + " is " + a.Status + "."}
	switch a.Status {
	case "Succeeded":
		answer.Effect = kernel.Finished
	case "Failed", "TimeOut", "Cancelled":
		answer.Effect = kernel.Failed
	}
	return answer
}

// isDoing reports whether the action is under way and amounts to a command of this kind. A selective isolation is less than a full one.
func (a *machineAction) isDoing(kind string) bool {
	whole := kind != "Isolate" || a.Scope == "" || strings.EqualFold(a.Scope, fullIsolation)
	return a.Type == kind && whole && a.answer().Effect == kernel.Pending
}

// Send puts the operation's id in the comment, by which Lookup can find it.
func (c *Client) Send(ctx context.Context, command protocol.Command) execute.Result {
	kind, ok := actionTypes[command.Action]
	if !ok {
		return vendorapi.Unsupported(command)
	}
	body := map[string]string{"Comment": vendorapi.Remark(command)}
	if kind == "Isolate" {
		body["IsolationType"] = fullIsolation
	}
	request := vendorapi.Request{Method: http.MethodPost, Path: []string{"api", "machines", command.ResourceProviderID, strings.ToLower(kind)}, Body: body}
	return c.actions.Act(ctx, request, func(r *vendorapi.Response) execute.Result {
		var action machineAction
		if r.Err == nil && r.Decode(&action) == nil && action.ID != "" {
			return vendorapi.Done(action.answer())
		}
		if r.Status == http.StatusBadRequest {
			// Its code and words for a repeat are not promised, so ask what is under way.
			running, _ := c.find(ctx, command, func(a machineAction) bool { return a.isDoing(kind) })
			if running != nil {
				answer := running.answer()
				answer.Already = true
				return vendorapi.Done(answer)
			}
		}
		return r.Failure(isolatePermission)
	})
}

// Lookup finds the action that carries the operation's id.
func (c *Client) Lookup(ctx context.Context, command protocol.Command) execute.Result {
	ours, err := c.find(ctx, command, func(a machineAction) bool {
		return a.Type == actionTypes[command.Action] && strings.Contains(a.Comment, command.OperationID.String())
	})
	switch {
	case err != nil:
		return vendorapi.Unknown("Defender's actions could not be read: %v.", err)
	case ours == nil:
		return vendorapi.Unknown("Defender lists no action of this operation. It may still arrive.")
	default:
		return vendorapi.Done(ours.answer())
	}
}

// Follow reads every action made since the oldest that is pending.
func (c *Client) Follow(ctx context.Context, queued []execute.Queued) ([]execute.Answer, error) {
	since := slices.MinFunc(queued, func(a, b execute.Queued) int { return a.At.Compare(b.At) }).At.Add(-clockSkew)
	listed, err := c.list(ctx, "creationDateTimeUtc ge "+since.UTC().Format(time.RFC3339))
	byID := make(map[string]machineAction, len(listed))
	for _, a := range listed {
		byID[a.ID] = a
	}
	answers := make([]execute.Answer, len(queued))
	var older []int
	for i := range queued {
		if a, ok := byID[queued[i].Ticket]; ok {
			answers[i] = a.answer()
		} else if queued[i].Already {
			older = append(older, i)
		}
	}
	// An action that someone else started may be older than that. Each poll asks after one, by chance.
	if len(older) > 0 && err == nil {
		i := older[rand.N(len(older))]
		var found *machineAction
		if found, err = c.find(ctx, queued[i].Command, func(a machineAction) bool { return a.ID == queued[i].Ticket }); found != nil {
			answers[i] = found.answer()
		}
	}
	return answers, err
}

func (c *Client) find(ctx context.Context, command protocol.Command, fits func(machineAction) bool) (*machineAction, error) {
	listed, err := c.list(ctx, "machineId eq '"+strings.ReplaceAll(command.ResourceProviderID, "'", "''")+"'")
	if i := slices.IndexFunc(listed, fits); i >= 0 {
		return &listed[i], nil
	}
	return nil, err
}

func (c *Client) list(ctx context.Context, filter string) (all []machineAction, _ error) {
	const maxPages = 10
	for range maxPages {
		var page struct {
			Value []machineAction `json:"value"`
		}
		query := url.Values{"$filter": {filter}, "$top": {strconv.Itoa(pageSize)}, "$skip": {strconv.Itoa(len(all))}}
		_, err := c.actions.Read(ctx, vendorapi.Request{Path: []string{"api", "machineactions"}, Query: query}, &page)
		if all = append(all, page.Value...); err != nil || len(page.Value) < pageSize {
			return all, vendorapi.Needs(readPermission, err)
		}
	}
	return all, errors.New("there are too many machine actions to read")
}
