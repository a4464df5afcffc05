package protocol

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"interlock/server/wire"
)

const maxVersionLength = 256

// Outcome is what a provider did with a command.
type Outcome string

// The outcomes. Only Executed had an effect.
const (
	Executed             Outcome = "EXECUTED"
	VersionMismatch      Outcome = "VERSION_MISMATCH"
	TargetNotFound       Outcome = "TARGET_NOT_FOUND"
	CancelledNotExecuted Outcome = "CANCELLED_NOT_EXECUTED"
)

var mutationCounts = map[Outcome]int{Executed: 1, VersionMismatch: 0, TargetNotFound: 0, CancelledNotExecuted: 0}

// Record is a provider's final word on one command. The other fields of its
// JSON form follow from these.
type Record struct {
	Command          Command
	Outcome          Outcome
	OccurredAt       time.Time
	ResultingVersion *string
	Journal          []byte // set by Verify: the canonical form of the journal that it came in
}

// recordJSON lists its fields in canonical order, so that it marshals to canonical JSON.
type recordJSON struct {
	Command          jsontext.Value `json:"command"`
	CommandHash      string         `json:"command_hash"`
	MutationCount    *int           `json:"mutation_count"`
	OccurredAt       time.Time      `json:"occurred_at"`
	Outcome          Outcome        `json:"outcome"`
	ResultingVersion *string        `json:"resulting_version"`
	Version          int            `json:"version"`
}

func (r Record) canonical() ([]byte, error) {
	count, known := mutationCounts[r.Outcome]
	if !known {
		return nil, fmt.Errorf("%q is not an outcome", r.Outcome)
	}
	command, err := r.Command.canonical()
	if err != nil {
		return nil, err
	}
	return json.Marshal(recordJSON{
		Command: command, CommandHash: wire.Hash(command), MutationCount: &count,
		OccurredAt: r.OccurredAt.UTC(), Outcome: r.Outcome, ResultingVersion: r.ResultingVersion, Version: Version,
	})
}

// parseRecord reads a canonical record, which must be about command.
func parseRecord(command Command, canonical []byte) (Record, error) {
	frozen, err := command.canonical()
	if err != nil {
		return Record{}, err
	}
	var r recordJSON
	if json.Unmarshal(canonical, &r) != nil {
		return Record{}, errors.New("its record has a field of the wrong type")
	}
	count, known := mutationCounts[r.Outcome]
	switch {
	case r.Version != Version:
		err = fmt.Errorf("its record's version is not %d", Version)
	case !bytes.Equal(r.Command, frozen):
		err = errors.New("it records another command")
	case r.CommandHash != wire.Hash(frozen):
		err = errors.New("its command_hash is not the hash of its command")
	case !known:
		err = errors.New("its outcome is not one of the protocol's four")
	case r.MutationCount == nil || *r.MutationCount != count:
		err = fmt.Errorf("its mutation_count must be %d for %s", count, r.Outcome)
	case r.OccurredAt.IsZero():
		err = errors.New("its record has no occurred_at")
	case r.ResultingVersion != nil:
		err = wire.Line("resulting_version", *r.ResultingVersion, maxVersionLength)
	}
	if err != nil {
		return Record{}, err
	}
	return Record{Command: command, Outcome: r.Outcome, OccurredAt: r.OccurredAt.UTC(), ResultingVersion: r.ResultingVersion}, nil
}
