package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"interlock/server/attest"
	"interlock/server/kernel"
)

type settleCommand struct {
	Client
	Execution string `arg:"" help:"Its id, or EB-n."`
	Reason    string `env:"-" required:"" help:"Why, for the log."`

	Ask         bool   `env:"-" xor:"how" help:"Ask the provider again. This is the default."`
	Cancel      bool   `env:"-" xor:"how" help:"Ask the provider, and if it has no record have it promise never to act."`
	Record      string `env:"-" xor:"how" placeholder:"FILE" help:"Settle by a provider's journal, or a statement that you signed elsewhere."`
	Executed    bool   `env:"-" xor:"how" help:"Sign, with --key, that it happened."`
	NotExecuted bool   `env:"-" xor:"how" help:"Sign, with --key, that it did not happen. This refunds its charge."`
	WriteOff    bool   `env:"-" xor:"how" help:"Give up finding out. The charge stays, and the target is freed."`
	Key         string `env:"-" placeholder:"FILE" help:"Your private key."`
}

var settledView = view{
	selection: executionSummary + " charge dispatch { outcome tier }",
	columns:   []column{{"Ref", "ref"}, {"State", "state"}, {"Why", "explanation"}, {"Evidence", "dispatch.tier"}, {"Charge", "charge"}},
}

func (s *settleCommand) Run(ctx context.Context) (err error) {
	var signed string
	switch signs := s.Executed || s.NotExecuted; {
	case signs != (s.Key != ""):
		return errors.New("--key goes with --executed or --not-executed, and they need it")
	case signs:
		signed, err = s.sign(ctx)
	case s.Record != "":
		signed, err = s.term.secret(s.Record, "a record")
	}
	if err != nil {
		return err
	}
	return s.change(ctx, settledView, "settleExecution", byID(s.Execution), arg{"input", "SettlementInput!", object{
		"reason": s.Reason, "record": signed, "cancelIfMissing": s.Cancel, "writeOff": s.WriteOff,
	}})
}

func (s *settleCommand) sign(ctx context.Context) (string, error) {
	key, err := s.term.privateKey(s.Key)
	if err != nil {
		return "", err
	}
	public, err := attest.PublicKeyOf(key.Public())
	if err != nil {
		return "", errors.New("--key must be an Ed25519 or P-256 key")
	}
	keyID, err := s.registeredName(ctx, public)
	if err != nil {
		return "", err
	}
	var execution struct {
		State   string `json:"state"`
		Binding *struct {
			OperationID uuid.UUID `json:"operationId"`
			AccountID   uuid.UUID `json:"accountId"`
			IntentHash  string    `json:"intentHash"`
			PlanHash    string    `json:"planHash"`
		} `json:"binding"`
	}
	if err := s.call(ctx, "query", "execution", "state binding { operationId accountId intentHash planHash }", []arg{byID(s.Execution)}, &execution); err != nil {
		return "", err
	}
	if execution.Binding == nil {
		return "", fmt.Errorf("%s is %s and was never sent or granted, so there is nothing to settle", s.Execution, execution.State)
	}

	outcome := kernel.Cancelled
	if s.Executed {
		outcome = kernel.Done
	}
	signed, err := attest.Sign(key, keyID, attest.Statement{
		Version: 1, Binding: attest.Binding(*execution.Binding), Outcome: string(outcome.State()), Reason: string(outcome), ReportedAt: time.Now().UTC(),
	})
	return string(signed), err
}

// registeredName finds the name under which the caller registered a key.
func (s *settleCommand) registeredName(ctx context.Context, public attest.PublicKey) (string, error) {
	keys, _, err := s.fetchAll(ctx, "signingKeys", "keyId publicKey", 0, []arg{{"filter", "SigningKeyFilter!", object{"mine": true}}})
	if err != nil {
		return "", err
	}
	for _, key := range keys {
		fields, _ := key.(record)
		if registered, _ := attest.ParsePublicKey(fmt.Sprint(fields["publicKey"])); bytes.Equal(registered.DER, public.DER) {
			return fmt.Sprint(fields["keyId"]), nil
		}
	}
	return "", fmt.Errorf("that key is not one of your live keys; register it with: interlock key register %s.pub", s.Key)
}
