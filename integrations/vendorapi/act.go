package vendorapi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"interlock/server/execute"
	"interlock/server/kernel"
	"interlock/server/protocol"
)

// callRoom is how much of a deadline a call needs, or it would likely be cut off with its outcome unknown.
const callRoom = 2 * time.Second

// refusals are the statuses that prove a command was not taken. A timeout, a
// redirect or a server's error may come after the effect.
var refusals = []int{
	http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed,
	http.StatusConflict, http.StatusUnprocessableEntity, http.StatusTooManyRequests,
}

// Act sends a command, and has sort read the answer. It sends again only after
// a 401, once, and after a 429 that ends within the deadline: both prove that
// the command was not taken. It also outlasts a brief fault in signing in.
func (c *Client) Act(ctx context.Context, r Request, sort func(*Response) execute.Result) execute.Result {
	for renewed, try := false, 1; ; try++ {
		response, connected, err := c.call(ctx, r)
		switch {
		case issuerBusy(err) && try < maxTries && fits(ctx, backOff(try)) && Pause(ctx, backOff(try)) == nil:
		case err != nil && !connected:
			return execute.Result{NotSent: true, Cause: err.Error()}
		case err != nil:
			return Unknown("No whole answer came: %v.", err)
		case response.Status == http.StatusUnauthorized && !renewed && c.Credential.Forget():
			renewed = true
		case response.Status == http.StatusTooManyRequests && fits(ctx, response.Err.RetryAfter) && Pause(ctx, response.Err.RetryAfter) == nil:
		default:
			return sort(response)
		}
	}
}

func issuerBusy(err error) bool {
	refused, ok := errors.AsType[*SignInError](err)
	return ok && (refused.Status == http.StatusTooManyRequests || passing(refused))
}

func fits(ctx context.Context, wait time.Duration) bool {
	deadline, bounded := ctx.Deadline()
	return !bounded || wait+callRoom < time.Until(deadline)
}

// IsSuccess reports whether an answer is the API's own success. A proxy's sign-in page has status 200 too.
func (r *Response) IsSuccess() bool {
	return r.Err == nil && (len(bytes.TrimSpace(r.Body)) == 0 || jsontext.Value(r.Body).IsValid())
}

// Failure sorts an answer that does not show the command to be done. The permission is the one that a 403 would mean.
func (r *Response) Failure(permission string) execute.Result {
	switch {
	case r.Err == nil:
		return Unknown("The answer, with status %d, does not show that the command was taken.", r.Status)
	case !slices.Contains(refusals, r.Status):
		return Unknown("%v.", r.Err)
	case r.Status == http.StatusNotFound && r.Err.Code != "":
		return execute.Result{Answer: &execute.Answer{Outcome: kernel.TargetNotFound, Detail: r.Err.Error()}}
	default:
		return execute.Result{Answer: &execute.Answer{Outcome: kernel.Refused, Detail: Needs(permission, r.Err).Error()}}
	}
}

// Done is the result of a command that the vendor took.
func Done(a execute.Answer) execute.Result {
	a.Outcome = kernel.Done
	return execute.Result{Answer: &a}
}

// Unknown is a result that proves nothing.
func Unknown(format string, args ...any) execute.Result {
	return execute.Result{Cause: fmt.Sprintf(format, args...)}
}

// Hint is the result of a lookup that can see only the target's state, which anyone may have changed.
func Hint(state string, err error) execute.Result {
	if err != nil {
		return Unknown("The target's state could not be read: %v.", err)
	}
	return Unknown("%s That does not prove whether this command ran.", state)
}

// Unsupported is the result of an action that a connector lacks.
func Unsupported(command protocol.Command) execute.Result {
	return execute.Result{NotSent: true, Cause: "The account's connector cannot send " + command.Action + "."}
}

// Remark is what a vendor's own console shows beside a command.
func Remark(command protocol.Command) string {
	return "Interlock operation " + command.OperationID.String()
}
