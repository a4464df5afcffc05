// Package mockprovider is a stand-in vendor that speaks the provider protocol.
// It keeps its own journal file and shares no state with the gateway, so its
// counts are independent evidence of what was sent and what took effect.
package mockprovider

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"interlock/server/protocol"
)

// Config describes a provider.
type Config struct {
	JournalPath   string
	DispatchToken string
	ControlToken  string
	Key           protocol.Key
	// Accounts lists the provider ids of each account's resources. An account
	// with an empty list holds any resource, and an empty map serves any account.
	Accounts map[uuid.UUID][]string
}

// Stats counts by provider id. A repeated send is a dispatch, and never a mutation.
type Stats struct {
	Dispatches map[string]int `json:"dispatches"`
	Mutations  map[string]int `json:"mutations"`
}

// Provider serves the provider protocol. Every resource starts at version "1",
// and each mutation adds one.
type Provider struct {
	http.Handler
	config Config
	listed map[resource]bool

	mu         sync.Mutex // makes each call atomic
	file       *journalFile
	operations map[uuid.UUID]span
	changes    map[resource]int
	stats      Stats
}

type resource struct {
	account uuid.UUID
	id      string
}

// verb is what a caller wants done with a command that has no record yet.
type verb int

const (
	lookup verb = iota
	dispatch
	cancel
)

var (
	errNoRecord = errors.New("there is no record of this operation")
	errConflict = errors.New("this operation_id was used for another command")
)

// Open returns a provider with the state that its journal file holds.
func Open(config Config) (*Provider, error) {
	switch {
	case config.DispatchToken == "" || config.ControlToken == "" || config.DispatchToken == config.ControlToken:
		return nil, errors.New("the mock provider needs a dispatch token and a different control token")
	case config.Key.ID == "" || len(config.Key.Secret) == 0:
		return nil, errors.New("the mock provider needs a journal key and its id")
	}
	p := &Provider{
		config:     config,
		listed:     map[resource]bool{},
		operations: map[uuid.UUID]span{},
		changes:    map[resource]int{},
		stats:      Stats{Dispatches: map[string]int{}, Mutations: map[string]int{}},
	}
	for account, ids := range config.Accounts {
		for _, id := range ids {
			p.listed[resource{account, id}] = true
		}
	}
	var err error
	if p.file, err = openJournalFile(config.JournalPath, p.apply); err != nil {
		return nil, fmt.Errorf("open the mock provider's journal %s: %w", config.JournalPath, err)
	}
	p.Handler = p.routes()
	return p, nil
}

// Close releases the journal file.
func (p *Provider) Close() error { return p.file.Close() }

// answer returns the command's journal, making one first if the verb calls for it.
func (p *Provider) answer(v verb, command protocol.Command) ([]byte, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	e := entry{Operation: command.OperationID, Account: command.AccountID, Resource: command.ResourceProviderID, Dispatched: v == dispatch}

	if at, seen := p.operations[command.OperationID]; seen {
		journal, err := p.recall(at, command)
		if err == nil && e.Dispatched {
			err = p.commit(e)
		}
		return journal, err
	}
	if v == lookup {
		return nil, errNoRecord
	}
	record := p.decide(v, command)
	journal, err := protocol.Sign(p.config.Key, record)
	if err != nil {
		return nil, err
	}
	e.Mutated, e.Journal = record.Outcome == protocol.Executed, journal
	return journal, p.commit(e)
}

func (p *Provider) decide(v verb, command protocol.Command) protocol.Record {
	target := resource{command.AccountID, command.ResourceProviderID}
	held := p.listed[target] || len(p.config.Accounts[target.account]) == 0
	version := 1 + p.changes[target]

	record := protocol.Record{Command: command, OccurredAt: time.Now().Truncate(time.Microsecond)}
	switch {
	case v == cancel:
		record.Outcome = protocol.CancelledNotExecuted
	case !held:
		record.Outcome = protocol.TargetNotFound
	case command.ExpectedVersion != nil && *command.ExpectedVersion != strconv.Itoa(version):
		record.Outcome = protocol.VersionMismatch
	default:
		record.Outcome = protocol.Executed
		version++
	}
	if held {
		record.ResultingVersion = new(strconv.Itoa(version))
	}
	return record
}

// recall reads an earlier journal back from the file, which keeps memory small.
func (p *Provider) recall(at span, command protocol.Command) ([]byte, error) {
	e, err := p.file.read(at)
	if err != nil {
		return nil, err
	}
	var earlier struct {
		Record struct {
			CommandHash string `json:"command_hash"`
		} `json:"record"`
	}
	if err := json.Unmarshal(e.Journal, &earlier); err != nil {
		return nil, err
	}
	hash, err := command.Hash()
	if err == nil && hash != earlier.Record.CommandHash {
		err = errConflict
	}
	return e.Journal, err
}

// commit writes before it changes anything, so no caller hears of an effect that a restart would forget.
func (p *Provider) commit(e entry) error {
	at, err := p.file.append(e)
	if err == nil {
		p.apply(e, at)
	}
	return err
}

func (p *Provider) apply(e entry, at span) {
	if len(e.Journal) > 0 {
		p.operations[e.Operation] = at
	}
	if e.Dispatched {
		p.stats.Dispatches[e.Resource]++
	}
	if e.Mutated {
		p.stats.Mutations[e.Resource]++
		p.changes[resource{e.Account, e.Resource}]++
	}
}
