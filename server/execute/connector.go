package execute

import (
	"context"

	"interlock/server/protocol"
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

// Result is what a connector learned. With neither Record nor NotSent, the
// outcome is unknown.
type Result struct {
	Record  *protocol.Record // what the provider verifiably said
	Journal []byte           // the signed JSON that Record came from
	NotSent bool             // it is certain that the command never left the gateway
	Cause   string           // why there is no Record, for people; never a secret
}
