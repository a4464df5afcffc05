package sequencer

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"interlock/db"
	"interlock/server/audit"
	"interlock/server/fault"
	"interlock/server/kernel"
	"interlock/server/policy"
)

// ErrNoExecution is also the answer for another tenant's or agent's execution.
var ErrNoExecution = fault.New(fault.NotFound, "there is no such execution")

// on runs a command about one execution, after its deadlines are applied.
func on(execution uuid.UUID, run func(*batch, *row) (Result, error)) *job {
	return &job{execution: execution, run: func(b *batch) (Result, error) {
		r, err := b.execution(execution)
		if err != nil {
			return Result{}, err
		}
		return run(b, r)
	}}
}

// Decide takes a person's vote on a held execution.
func (s *Sequencer) Decide(tenant, execution uuid.UUID, vote kernel.Vote) (Result, error) {
	return s.do(tenant, on(execution, func(b *batch, r *row) (Result, error) {
		if err := b.stop(&r.Plan.Agent, r.Plan.Action); err != nil && vote.Approve && r.State == kernel.PendingApproval {
			return Result{}, err
		}
		command := b.recheck(kernel.Decide, r, vote.Person)
		command.Vote, command.Queue = &vote, r.Plan.Path == policy.PathExecute && b.paceOf(r.Plan).wait(b.Now, 0) > 0
		return b.step(r, command, audit.Actor{Kind: audit.ByPerson, ID: vote.Person, Name: vote.Name})
	}))
}

// Dequeue dispatches an approved Execute request, or answers BUSY if its account still has no room.
func (s *Sequencer) Dequeue(tenant, execution uuid.UUID) (Result, error) {
	return s.do(tenant, on(execution, func(b *batch, r *row) (Result, error) {
		if result := b.result(r); result.Stopped {
			return result, nil
		}
		return b.step(r, b.recheck(kernel.Use, r), audit.System)
	}))
}

// Follow takes the latest word on a pending effect.
func (s *Sequencer) Follow(e *kernel.Execution, latest kernel.Progress, note string) (Result, error) {
	finding := &kernel.Finding{Witness: kernel.Gateway, Outcome: kernel.Done, Effect: latest, Note: note}
	return s.do(e.Plan.TenantID, on(e.Plan.ExecutionID, func(b *batch, r *row) (Result, error) {
		return b.step(r, kernel.Command{Kind: kernel.Follow, Finding: finding}, audit.System)
	}))
}

// Withdraw ends a held execution at its own agent's wish.
func (s *Sequencer) Withdraw(caller Caller, execution uuid.UUID) (Result, error) {
	return s.do(caller.Tenant, on(execution, func(b *batch, r *row) (Result, error) {
		agent, err := b.caller(caller.Token, b.Now)
		if err != nil {
			return Result{}, err
		}
		if agent.ID != r.Plan.Agent.ID {
			return Result{}, ErrNoExecution
		}
		return b.step(r, kernel.Command{Kind: kernel.Withdraw}, actorOf(agent))
	}))
}

// Settle applies a finding whose evidence has been verified. Repeating one changes nothing.
func (s *Sequencer) Settle(e *kernel.Execution, finding kernel.Finding, actor audit.Actor) (Result, error) {
	j := on(e.Plan.ExecutionID, func(b *batch, r *row) (Result, error) {
		return b.step(r, kernel.Command{Kind: kernel.Settle, Finding: &finding}, actor)
	})
	j.known = e
	return s.do(e.Plan.TenantID, j)
}

// Standing returns an agent as it is now, and its space's active bundle, if any.
func (s *Sequencer) Standing(caller Caller) (agent *kernel.Agent, bundle *policy.Bundle, err error) {
	_, err = s.do(caller.Tenant, &job{sheddable: true, run: func(b *batch) (Result, error) {
		var err error
		if agent, err = b.caller(caller.Token, b.Now); err == nil {
			bundle = b.bundles[agent.SpaceID]
		}
		return Result{}, err
	}})
	return agent, bundle, err
}

// Inspect shows a tenant's kernel as it is now. Admission waits meanwhile, and look must change nothing.
func (s *Sequencer) Inspect(tenant uuid.UUID, look func(k *kernel.Kernel, now time.Time)) error {
	_, err := s.do(tenant, &job{sheddable: true, run: func(b *batch) (Result, error) {
		look(b.kernel, b.Now)
		return Result{}, nil
	}})
	return err
}

func expire(execution uuid.UUID) *job {
	return on(execution, func(b *batch, r *row) (Result, error) { return b.result(r), nil })
}

// Expire applies an execution's deadline, if it has passed.
func (s *Sequencer) Expire(tenant, execution uuid.UUID) (Result, error) {
	return s.do(tenant, expire(execution))
}

// ExpireDue applies every tenant's passed deadlines. Any replica may call it at any time.
func (s *Sequencer) ExpireDue(ctx context.Context) error {
	const page = 2000
	for {
		due, err := db.New(s.pool).ExecutionListDue(ctx, page)
		if err != nil {
			return fmt.Errorf("list passed deadlines: %w", err)
		}
		jobs := make([]*job, len(due))
		for i, e := range due {
			jobs[i] = expire(e.ID)
			s.lane(e.TenantID).enqueue(jobs[i])
		}
		for _, j := range jobs {
			if <-j.done; err == nil {
				err = j.err
			}
		}
		if err != nil || len(due) < page {
			return err
		}
	}
}
