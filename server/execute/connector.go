package execute

import (
	"context"
	"time"

	"interlock/server/kernel"
	"interlock/server/protocol"
	"interlock/server/wire"
)

// Connector talks to one account's provider. Its methods return no error:
// whatever goes wrong is a Result that says how much is known.
type Connector interface {
	// Send delivers the command at most once, and gives up when ctx ends.
	Send(ctx context.Context, command protocol.Command) Result
	// Lookup asks what became of a command, and changes nothing. Finding no
	// record is Unknown, since the command may yet arrive.
	Lookup(ctx context.Context, command protocol.Command) Result
}

// Canceller is a Connector whose provider can promise that a command which it
// has not yet taken will never run.
type Canceller interface {
	Cancel(ctx context.Context, command protocol.Command) Result
}

// Limited is a Connector that may lack the credential to send, as a Gate-only account's does.
type Limited interface {
	CanSend() bool
}

// Verifier is a Connector that can check a journal which someone else fetched.
type Verifier interface {
	Verify(command protocol.Command, journal []byte) (protocol.Record, error)
}

// Follower is a Connector whose vendor queues the commands that it takes.
type Follower interface {
	// Follow says how far each has got, in order, with as few calls as it can.
	// What it cannot learn stays pending.
	Follow(ctx context.Context, queued []Queued) ([]Answer, error)
}

// Queued is a command that a vendor has taken and not finished.
type Queued struct {
	protocol.Command
	At      time.Time
	Ticket  string
	Already bool
}

// Answer is what a vendor said to the gateway itself.
type Answer struct {
	Outcome kernel.Outcome // Done, TargetNotFound or Refused
	Effect  kernel.Progress
	Already bool   // the target was in that state before
	Changed bool   // it is certain that it was not
	Ticket  string // the vendor's id for the work, if it gives one
	Detail  string // for people; never a secret
}

// Result is what a connector learned. With no Record, Answer or NotSent, the
// outcome is unknown.
type Result struct {
	Record  *protocol.Record // what the provider verifiably said
	Answer  *Answer
	NotSent bool   // it is certain that the command never left the gateway
	Cause   string // why nothing is proved, for people; never a secret
}

// proof returns what the result proves of the command, if anything.
func (r *Result) proof(witness kernel.Witness) (kernel.Finding, bool) {
	switch a := r.Answer; {
	case r.Record != nil:
		return journalFinding(witness, r.Record), true
	case a != nil:
		return kernel.Finding{
			Witness: witness, Tier: kernel.ProviderVerified, Outcome: a.Outcome,
			Effect: a.Effect, Already: a.Already, Changed: a.Changed, Ticket: wire.Storable(a.Ticket), Note: wire.Storable(a.Detail),
		}, true
	default:
		return kernel.Finding{}, false
	}
}
